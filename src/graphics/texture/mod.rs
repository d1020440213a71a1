//! Textures and render targets.

mod array;
mod cube;
#[cfg(feature = "gltf")]
mod data_texture;
mod format;
#[cfg(feature = "image")]
mod mip_chain;
#[cfg(feature = "image")]
mod mipmaps;
mod plane;
#[cfg(feature = "gltf")]
mod srgb;
mod storage;
mod target;
mod volume;

pub use array::TextureArray;
pub use cube::{CubeMapFace, TextureCube};
#[cfg(feature = "gltf")]
pub(crate) use data_texture::DataTexture;
pub use format::SurfaceFormat;
#[cfg(feature = "image")]
pub(crate) use mip_chain::MipChain;
#[cfg(feature = "image")]
pub(crate) use mipmaps::AlphaUse;
pub use plane::Texture2D;
pub(super) use storage::MAX_TEXTURE_SIDE;
pub(crate) use storage::Storage;
pub use storage::{Texture, TextureOptions};
pub use target::{
    DepthFormat, RenderTarget2D, RenderTargetArray, RenderTargetBinding, RenderTargetCube,
    RenderTargetOptions, RenderTargetUsage,
};
pub(super) use target::{MAX_TARGETS, TargetKey};
pub use volume::Texture3D;
