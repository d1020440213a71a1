//! Compiled effects from files, with or without an XNB around them.

use std::path::Path;

use super::xnb::{self, Xnb, XnbReaders};
use crate::effects::{CompiledEffect, CompiledEffectData};
use crate::error::Result;
use crate::file;

impl CompiledEffectData {
    /// Parses a compiled effect: an XNB file (XNA 3.0 to 4.0, or MonoGame), `fx_2_0` bytecode, or MGFX for OpenGL.
    /// The format is detected from the contents.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if the file is damaged, or is an XNB file of another type.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for HLSL source, and for effects of the Xbox 360
    ///   or of MonoGame's other platforms. The message says what to do.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the effect exceeds 16 MiB or another of the limits in
    ///   `docs/compiled-effects.md`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        if bytes.starts_with(xnb::SIGNATURE) {
            return Xnb::from_bytes(bytes, &XnbReaders::new())?.asset().get();
        }
        file::check_content(bytes).and_then(|()| Self::read(bytes))
    }

    /// Reads a compiled effect from a file in any format that [`from_bytes`](Self::from_bytes) accepts.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes), or if the file is unreadable. The message starts with
    /// the path.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        file::load(path.as_ref(), |bytes| Self::from_bytes(&bytes))
    }
}

impl CompiledEffect {
    /// Loads a compiled effect from XNB, `fx_2_0` or MGFX data in memory.
    ///
    /// # Errors
    ///
    /// The errors of [`CompiledEffectData::from_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        CompiledEffectData::from_bytes(bytes).map(Self::new)
    }

    /// Loads a compiled effect from an XNB, `fx_2_0` or MGFX file.
    ///
    /// # Errors
    ///
    /// The errors of [`CompiledEffectData::from_file`].
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        CompiledEffectData::from_file(path).map(Self::new)
    }
}
