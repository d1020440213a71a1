//! Antialiased shapes, filled and stroked.
//!
//! A shape is flattened to polygons, as finely as the batch's zoom requires (`flatten`). A stroke is expanded to its
//! outline polygon (`stroke`). A scanline sweep then decomposes the interior under the fill rule into non-overlapping
//! trapezoids in the target's pixels, with a coverage at each vertex (`coverage`). They join the batch as ordinary
//! triangles whose vertex colours fade at the edge, so any fragment shader and any sort mode works.
//!
//! A triangulation with an antialiasing fringe would be simpler, but the fringe overlaps itself wherever a shape is
//! thinner than a pixel or self-intersects, which is visible with a translucent colour.
//!
//! Circles, rounded rectangles and single lines are most of what a game draws. Where the batch's states allow, each is
//! one quad whose coverage the sprite shader computes from a signed distance (`rounded_box`).

mod coverage;
mod draw;
mod flatten;
mod path;
mod rounded_box;
mod shape;
mod stroke;
mod style;

pub use path::Path2D;
pub use shape::Shape2D;
pub use style::{FillRule, LineCap, LineJoin, StrokeStyle};
