//! Textures as DDS and XNB files store them.

mod convert;
mod dds_file;
mod dds_masks;
mod upload;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use dds::{ColorFormat, Format, PixelInfo, Size};
use glam::UVec3;

pub(super) use dds_file::read as read_dds;
pub(super) use upload::Formats;

use super::image::decode::{DDS_SIGNATURE, check_size};
use super::xnb::{self, Xnb, XnbReaders};
use crate::error::{Result, ensure};
use crate::fallible::try_collect;
use crate::file;
use crate::graphics::Color;

/// As for a texture on the device, though counted as `Color`.
const MAX_TEXELS: u64 = 1 << 28;
const MAX_DEPTH: u32 = 2048;

/// The kind of texture that a [`TextureData`] becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureShape {
    /// A `Texture2D`.
    Texture2D,
    /// A `TextureCube`, whose faces are its six layers.
    Cube,
    /// A `Texture3D`.
    Volume,
    /// A `TextureArray`.
    Array,
}

/// The texels and mip levels of a DDS or XNB file, as they are stored. It needs no device, and clones
/// share it.
#[derive(Clone)]
pub struct TextureData {
    pub(super) header: Header,
    /// For each layer, its levels from the largest. A volume's slices are one image.
    images: Arc<[Vec<u8>]>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Header {
    pub shape: TextureShape,
    pub format: Format,
    pub size: UVec3,
    pub layers: u32,
    pub levels: u32,
    pub alpha: StoredAlpha,
}

/// How a file's colours relate to its alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StoredAlpha {
    Straight,
    /// Straight in an XNB file, which a game expects to be ready for the default blend state.
    Xna3,
    Premultiplied,
    /// The fourth channel is no opacity, or the texels are already as they were asked for.
    Data,
}

impl Header {
    pub fn check(&self, file_kind: &str) -> Result<()> {
        let Self { size, layers, levels, .. } = *self;
        check_size(file_kind, size.truncate())?;
        let depth = size.z.saturating_mul(layers);
        ensure!(
            (1..=MAX_DEPTH).contains(&depth),
            OutOfRange,
            "{depth} slices or layers are outside the limit of 1 to {MAX_DEPTH}"
        );
        let texels = size.extend(layers).to_array().map(u64::from).into_iter().product::<u64>();
        ensure!(
            texels <= MAX_TEXELS,
            OutOfRange,
            "a texture of {texels} texels is over the limit of {MAX_TEXELS}"
        );
        let most = size.max_element().ilog2() + 1;
        ensure!(
            (1..=most).contains(&levels),
            Content,
            "{levels} mip levels are outside the limit of 1 to {most} for a size of {size}"
        );
        Ok(())
    }

    fn level_size(&self, level: u32) -> UVec3 {
        (self.size >> level).max(UVec3::ONE)
    }

    /// Of one layer. The header has been checked.
    pub fn level_bytes(&self, level: u32) -> usize {
        let UVec3 { x, y, z } = self.level_size(level);
        let slice = PixelInfo::from(self.format).surface_bytes(Size::new(x, y));
        slice.expect("the size is within its limit") as usize * z as usize
    }
}

impl TextureData {
    /// Each image has the length that the header gives it.
    pub(super) fn new(header: Header, images: Vec<Vec<u8>>) -> Self {
        Self { header, images: images.into() }
    }

    /// Reads a file, as [`from_bytes`](Self::from_bytes) does.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes), or if the file is unreadable or over 2 GiB. The
    /// message starts with the path.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        file::load(path.as_ref(), |bytes| Self::from_bytes(&bytes))
    }

    /// Reads a DDS file, or an XNB file of a texture.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if it is damaged or holds something else.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a format that cannot be decoded.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) past 16384 texels a side, 2048 slices or layers,
    ///   or 2²⁸ texels.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        file::check_content(bytes)?;
        if bytes.starts_with(xnb::SIGNATURE) {
            return Xnb::from_bytes(bytes, &XnbReaders::new())?.asset().get();
        }
        ensure!(bytes.starts_with(DDS_SIGNATURE), Content, "this is not a DDS or XNB file");
        read_dds(bytes)
    }

    /// The kind of texture that it is.
    pub fn shape(&self) -> TextureShape {
        self.header.shape
    }

    /// Columns, rows and, of a volume, slices.
    pub fn size(&self) -> UVec3 {
        self.header.size
    }

    /// 6 for a cube, any number for an array, and otherwise 1.
    pub fn layer_count(&self) -> u32 {
        self.header.layers
    }

    /// The number of mip levels that the file has.
    pub fn level_count(&self) -> u32 {
        self.header.levels
    }

    /// One level of one layer as colours, in rows from the top and slices from the front.
    ///
    /// One channel becomes grey, or alpha if it is that. Floats are held to 0…1, signed values have
    /// their 0 at 128, and sRGB is not converted.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if there is no such layer or level.
    pub fn colors(&self, layer: u32, level: u32) -> Result<Vec<Color>> {
        let Header { layers, levels, .. } = self.header;
        ensure!(layer < layers, OutOfRange, "layer {layer} is not in a texture of {layers}");
        ensure!(level < levels, OutOfRange, "level {level} is not in a texture of {levels}");
        let texels = self.decode((layer * levels + level) as usize, ColorFormat::RGBA_U8)?;
        try_collect(texels.as_chunks().0.iter().map(|&[r, g, b, a]| Ok(Color::rgba(r, g, b, a))))
    }
}

impl fmt::Debug for TextureData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Header { shape, format, size, layers, levels, .. } = self.header;
        write!(f, "TextureData({shape:?} {size} {format:?}, {layers} layers, {levels} levels)")
    }
}
