//! Clustered decals. They are assigned to the view's clusters as lights are, and each surface's shader applies them
//! before lighting. Their images are copied into one atlas, so any number of decals takes one texture slot.

mod atlas;
mod decal;
mod list;

pub use decal::Decal;
pub(super) use list::{DecalLists, Decals};
