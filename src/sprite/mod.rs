//! Batched 2D drawing.

mod batch;
mod camera;
mod description;
mod mesh;
mod nine_slice;
mod options;
mod pixel_canvas;
mod prepare;
mod quad;
mod queue;
mod seamless;
mod shading;
mod shapes;
mod sort;
mod submit;
mod triangles;
mod trigonometry;
mod tuning;
mod vector;
mod view;

pub use batch::SpriteBatch;
pub use camera::Camera2D;
pub use description::{Sprite, SpriteEffects};
pub use mesh::{Mesh2D, Vertex2D};
pub use nine_slice::{NineSlice, SliceFill};
pub use options::{SpriteOptions, SpriteSortMode};
pub use pixel_canvas::PixelCanvas;
pub use vector::{FillRule, LineCap, LineJoin, Path2D, Shape2D, StrokeStyle};
