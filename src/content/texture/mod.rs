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

/// The limit for a device texture, counted as if the format were `Color`.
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

/// The texels and mip levels of a DDS or XNB texture, in their stored format.
///
/// It needs no device, and clones share the data.
#[derive(Clone)]
pub struct TextureData {
    pub(super) header: Header,
    /// The mip levels of each layer, largest first. All the slices of a volume's level are one image.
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

/// The alpha mode of a file's texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StoredAlpha {
    Straight,
    /// Straight alpha in an XNA 3.1 file, which is premultiplied on loading to suit the default blend state.
    Xna3,
    Premultiplied,
    /// The fourth channel is not opacity, or the texels already have the requested alpha mode.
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

    /// The size in bytes of one mip level of one layer. The header must have been checked.
    pub fn level_bytes(&self, level: u32) -> usize {
        let UVec3 { x, y, z } = self.level_size(level);
        let slice = PixelInfo::from(self.format).surface_bytes(Size::new(x, y));
        slice.expect("the size is within its limit") as usize * z as usize
    }
}

impl TextureData {
    /// Each image must have the length that the header implies.
    pub(super) fn new(header: Header, images: Vec<Vec<u8>>) -> Self {
        Self { header, images: images.into() }
    }

    /// Reads a DDS file, or an XNB file that contains a texture.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes), or if the file is unreadable or over 2 GiB. The
    /// message starts with the path.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        file::load(path.as_ref(), |bytes| Self::from_bytes(&bytes))
    }

    /// Parses a DDS file, or an XNB file that contains a texture, from memory.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if the file is damaged or contains something else.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a format that cannot be decoded.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) above 16384 texels a side, 2048 slices or layers, or 2²⁸
    ///   texels.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        file::check_content(bytes)?;
        if bytes.starts_with(xnb::SIGNATURE) {
            return Xnb::from_bytes(bytes, &XnbReaders::new())?.asset().get();
        }
        ensure!(bytes.starts_with(DDS_SIGNATURE), Content, "this is not a DDS or XNB file");
        read_dds(bytes)
    }

    /// Whether the texture is 2D, a cube map, a volume or an array.
    pub fn shape(&self) -> TextureShape {
        self.header.shape
    }

    /// The width, height and depth of the top mip level, in texels. The depth is 1 except for a volume.
    pub fn size(&self) -> UVec3 {
        self.header.size
    }

    /// The number of layers: 6 for a cube map, the length of an array, and otherwise 1.
    pub fn layer_count(&self) -> u32 {
        self.header.layers
    }

    /// The number of mip levels that the file has.
    pub fn level_count(&self) -> u32 {
        self.header.levels
    }

    /// Decodes one mip level of one layer to colours, in rows from the top and slices from the front.
    ///
    /// A single channel becomes grey, or alpha in an alpha-only format. Floats are clamped to 0…1, signed values
    /// have their 0 at 128, and sRGB is not converted.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if there is no such layer or level.
    pub fn colors(&self, layer: u32, level: u32) -> Result<Vec<Color>> {
        let Header { layers, levels, .. } = self.header;
        ensure!(
            layer < layers,
            OutOfRange,
            "layer {layer} is out of range for a texture of {layers} layers"
        );
        ensure!(
            level < levels,
            OutOfRange,
            "level {level} is out of range for a texture of {levels} mip levels"
        );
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
