//! Antialiased shapes, filled and stroked.
//!
//! A shape is flattened to polygons, as finely as the batch's zoom calls for (`flatten`). A stroke becomes the
//! polygon around it (`stroke`). A scanline sweep then cuts what the fill rule leaves inside into trapezoids
//! that never overlap, in the target's own pixels, with each corner's coverage (`coverage`). They join the
//! batch as ordinary triangles whose colours fade at the edge, so any fragment shader and any sort mode works.
//!
//! A triangulation with a fringe around it would be simpler, but the fringe overlaps wherever a shape is
//! thinner than a pixel or crosses itself, which shows as soon as the colour is translucent.
//!
//! Circles, rounded rectangles and single lines are most of what a game draws. Where nothing stands in the
//! way, each is one quad whose coverage the sprites' shader works out (`rounded_box`).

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
