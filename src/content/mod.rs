//! Asset loading and caching, including XNA's XNB files and DDS textures. `docs/assets.md` is the guide. Needs the
//! feature `content`.
//!
//! | To | Use |
//! |---|---|
//! | Load any asset by name, now or in the background | [`Content`] |
//! | Load from an archive, from embedded files, or with mods on top | [`ContentSource`] |
//! | Add an asset type | [`Asset`] |
//! | Draw a model as XNA does | [`XnaModel`] |
//! | Read the game's own types from XNB | [`XnbReaders`] |
//! | Inspect a file without a device | [`Xnb`], [`TextureData`], [`SoundData`] |

#[cfg(feature = "font")]
mod bmfont;
#[cfg(feature = "content")]
mod compiled_effect;
#[cfg(feature = "gltf")]
pub(crate) mod gltf;
#[cfg(feature = "image")]
pub(crate) mod image;
#[cfg(feature = "content")]
mod manager;
#[cfg(feature = "content")]
mod pipeline;
#[cfg(feature = "gltf")]
mod radiance;
#[cfg(any(feature = "font", feature = "gltf"))]
mod resolver;
#[cfg(feature = "content")]
mod sources;
#[cfg(feature = "content")]
mod texture;
#[cfg(feature = "font")]
mod xml;
#[cfg(feature = "content")]
mod xna_model;
#[cfg(feature = "content")]
mod xna_to_model;
#[cfg(feature = "content")]
mod xna_upload;
#[cfg(feature = "content")]
mod xnb;

#[cfg(feature = "content")]
pub use self::{
    manager::{
        Asset, AssetFile, Bytes, Content, Dependencies, Dependency, LoadProgress, ShaderSource,
        Text,
    },
    sources::ContentSource,
    texture::{TextureData, TextureShape},
    xna_model::{XnaBone, XnaEffect, XnaMesh, XnaMeshPart, XnaModel},
    xnb::{
        SoundData, XnaVertex, Xnb, XnbInput, XnbKind, XnbObject, XnbPrimitive, XnbReaders,
        XnbReference, XnbValue,
    },
};
#[cfg(feature = "content")]
#[doc(hidden)]
pub use include_dir as __include_dir;
