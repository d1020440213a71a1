//! Batched 2D drawing.

mod batch;
mod camera;
mod description;
mod options;
mod prepare;
mod quad;
mod queue;
mod shading;
mod shapes;
mod sort;
mod submit;
mod tuning;

pub use batch::SpriteBatch;
pub use camera::Camera2D;
pub use description::{Sprite, SpriteEffects};
pub use options::{SpriteOptions, SpriteSortMode};
