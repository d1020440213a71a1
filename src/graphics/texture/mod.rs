//! Textures and render targets.

mod array;
mod cube;
mod format;
#[cfg(feature = "image")]
mod levels;
#[cfg(feature = "image")]
mod mipmaps;
mod plane;
#[cfg(feature = "gltf")]
mod srgb;
mod storage;
#[cfg(feature = "gltf")]
mod table;
mod target;
mod volume;

pub use array::TextureArray;
pub use cube::{CubeMapFace, TextureCube};
pub use format::SurfaceFormat;
#[cfg(feature = "image")]
pub(crate) use levels::Levels;
#[cfg(feature = "image")]
pub(crate) use mipmaps::AlphaUse;
pub use plane::Texture2D;
pub(super) use storage::MAX_TEXTURE_SIDE;
pub(crate) use storage::Storage;
pub use storage::{Texture, TextureOptions};
#[cfg(feature = "gltf")]
pub(crate) use table::Table;
pub use target::{
    DepthFormat, RenderTarget2D, RenderTargetArray, RenderTargetBinding, RenderTargetCube,
    RenderTargetOptions, RenderTargetUsage,
};
pub(super) use target::{MAX_TARGETS, TargetKey};
pub use volume::Texture3D;
