//! Images, fonts and glTF files.

#[cfg(feature = "font")]
mod bmfont;
#[cfg(feature = "font")]
mod folder;
#[cfg(feature = "gltf")]
mod gltf;
#[cfg(feature = "image")]
mod image;
#[cfg(feature = "gltf")]
mod radiance;

#[cfg(feature = "gltf")]
pub use self::gltf::ModelOptions;
#[cfg(feature = "image")]
pub use self::image::{ImageOptions, TextureAlpha};
