//! XNA's compiled content: a table of readers, the asset, and the resources that its parts share.

mod adpcm;
mod container;
mod curve;
pub(super) mod effect;
pub(super) mod font;
mod input;
pub(super) mod model;
mod multi_array;
mod names;
mod object;
mod primitives;
mod readers;
mod sound;
mod texture;
mod vertices;

use std::path::Path;

pub(super) use container::SIGNATURE;
pub use input::XnbInput;
pub use object::{XnbObject, XnbReference, XnbValue};
pub use primitives::XnbPrimitive;
pub use readers::XnbReaders;
pub(super) use sound::SongFile;
pub use sound::SoundData;
pub use vertices::XnaVertex;

use super::texture::TextureData;
use crate::effects::CompiledEffectData;
use crate::error::{Result, error};
use crate::file;

/// A parsed XNB file. It needs no device; [`Content`](super::Content) is the usual way to load one.
#[derive(Clone, Debug)]
pub struct Xnb {
    asset: XnbObject,
    shared: Vec<XnbObject>,
}

/// The kind of asset in an XNB file, which determines the type to load it as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum XnbKind {
    /// A texture of any shape, or [`TextureData`].
    Texture,
    /// A `SpriteFont`.
    SpriteFont,
    /// An [`XnaModel`](super::XnaModel), or a `Model`.
    Model,
    /// A `SoundEffect`, or [`SoundData`].
    SoundEffect,
    /// A `Song`.
    Song,
    /// A [`CompiledEffect`](crate::CompiledEffect), or its [data](CompiledEffectData).
    Effect,
    /// Anything else, such as a list or a type of the game's own.
    Other,
}

impl Xnb {
    /// Reads and parses an XNB file, as [`from_bytes`](Self::from_bytes) does.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes), or if the file is unreadable or over 2 GiB. The
    /// message starts with the path.
    pub fn from_file(path: impl AsRef<Path>, readers: &XnbReaders) -> Result<Self> {
        file::load(path.as_ref(), |bytes| Self::from_bytes(&bytes, readers))
    }

    /// Parses an XNB file of version 4 or 5, or a version 3 effect, uncompressed or compressed with LZX or LZ4.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if the file is damaged.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for an effect of another platform, or a reader
    ///   that is neither built in nor among `readers`. The message names it.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) above 1 GiB decompressed, 4,194,304 objects or 64 levels of
    ///   nesting.
    pub fn from_bytes(bytes: &[u8], readers: &XnbReaders) -> Result<Self> {
        let container = container::open(bytes)?;
        let (mut input, shared_count) = XnbInput::open(&container, readers)?;
        let asset = input.any_object()?;
        let shared = input.several(shared_count, XnbInput::any_object)?;
        Ok(Self { asset, shared })
    }

    /// The kind of the file's primary asset.
    pub fn kind(&self) -> XnbKind {
        match &self.asset {
            asset if asset.is::<TextureData>() => XnbKind::Texture,
            asset if asset.is::<font::FontData>() => XnbKind::SpriteFont,
            asset if asset.is::<model::ModelFile>() => XnbKind::Model,
            asset if asset.is::<SoundData>() => XnbKind::SoundEffect,
            asset if asset.is::<SongFile>() => XnbKind::Song,
            asset if asset.is::<CompiledEffectData>() => XnbKind::Effect,
            _ => XnbKind::Other,
        }
    }

    /// The file's primary asset.
    pub fn asset(&self) -> &XnbObject {
        &self.asset
    }

    /// Returns the shared resource at an index from [`XnbInput::shared`].
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if the index is out of range.
    pub fn shared(&self, index: usize) -> Result<&XnbObject> {
        self.shared.get(index).ok_or_else(|| {
            error!(
                OutOfRange,
                "there is no shared resource {index}; the file has {}",
                self.shared.len()
            )
        })
    }
}
