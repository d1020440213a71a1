//! Decals. They are listed for each cell of the view as the lights are, and a surface's own shader paints them
//! on before it lights the surface. Their images are copied into one atlas, so that any number takes one
//! texture slot.

mod atlas;
mod decal;
mod list;

pub use decal::Decal;
pub(super) use list::{DecalLists, Decals};
