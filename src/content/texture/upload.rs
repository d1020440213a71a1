//! Converts a file's texels to a format that the device supports, and uploads them.

use std::rc::Rc;

use dds::Format;

use super::{Header, StoredAlpha, TextureData, TextureShape};
use crate::content::image::{ImageOptions, TextureAlpha};
use crate::descriptor::TextureType;
use crate::error::{Result, ensure};
use crate::graphics::{
    Capability, GraphicsDevice, MipChain, Storage, SurfaceFormat, Texture2D, Texture3D,
    TextureArray, TextureCube, TextureOptions,
};

/// The texture formats that a device supports, for use on threads that do not have the device.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::content) struct Formats {
    uncompressed: bool,
    pub compressed: bool,
}

impl Formats {
    pub fn of(device: &GraphicsDevice) -> Self {
        Self {
            uncompressed: device.supports(Capability::SurfaceFormats),
            compressed: device.supports(Capability::CompressedFormats),
        }
    }

    /// The surface format that matches the file's bytes, if the device supports it.
    fn surface_format(self, header: &Header) -> Option<SurfaceFormat> {
        let compressed = self.compressed && header.shape != TextureShape::Volume;
        Some(match header.format {
            Format::R8G8B8A8_UNORM => SurfaceFormat::Color,
            Format::BC1_UNORM if compressed => SurfaceFormat::Dxt1,
            Format::BC2_UNORM if compressed => SurfaceFormat::Dxt3,
            Format::BC3_UNORM if compressed => SurfaceFormat::Dxt5,
            Format::BC4_UNORM if compressed => SurfaceFormat::Bc4,
            Format::BC5_UNORM if compressed => SurfaceFormat::Bc5,
            _ if !self.uncompressed => return None,
            Format::B5G6R5_UNORM => SurfaceFormat::Bgr565,
            Format::B5G5R5A1_UNORM => SurfaceFormat::Bgra5551,
            Format::B4G4R4A4_UNORM => SurfaceFormat::Bgra4444,
            Format::R8G8_SNORM => SurfaceFormat::NormalizedByte2,
            Format::R8G8B8A8_SNORM => SurfaceFormat::NormalizedByte4,
            Format::R10G10B10A2_UNORM => SurfaceFormat::Rgba1010102,
            Format::R16G16_UNORM => SurfaceFormat::Rg32,
            Format::R16G16B16A16_UNORM => SurfaceFormat::Rgba64,
            Format::A8_UNORM => SurfaceFormat::Alpha8,
            Format::R32_FLOAT => SurfaceFormat::Single,
            Format::R32G32_FLOAT => SurfaceFormat::Vector2,
            Format::R32G32B32A32_FLOAT => SurfaceFormat::Vector4,
            Format::R16_FLOAT => SurfaceFormat::HalfSingle,
            Format::R16G16_FLOAT => SurfaceFormat::HalfVector2,
            Format::R16G16B16A16_FLOAT => SurfaceFormat::HalfVector4,
            _ => return None,
        })
    }
}

impl TextureShape {
    fn native(self) -> TextureType {
        match self {
            Self::Texture2D => TextureType::Texture2D,
            Self::Cube => TextureType::TextureCube,
            Self::Volume => TextureType::Texture3D,
            Self::Array => TextureType::Texture2DArray,
        }
    }
}

impl From<MipChain> for TextureData {
    fn from(image: MipChain) -> Self {
        let format = match image.format {
            SurfaceFormat::Dxt1 => Format::BC1_UNORM,
            SurfaceFormat::Dxt5 => Format::BC3_UNORM,
            _ => Format::R8G8B8A8_UNORM,
        };
        let (size, levels) = (image.size.extend(1), image.levels.len() as u32);
        let shape = TextureShape::Texture2D;
        Self::new(
            Header { shape, format, size, layers: 1, levels, alpha: StoredAlpha::Data },
            image.levels,
        )
    }
}

impl TextureData {
    pub(in crate::content) fn of_shape(self, wanted: TextureShape) -> Result<Self> {
        let own = self.shape();
        ensure!(
            own == wanted || (own, wanted) == (TextureShape::Texture2D, TextureShape::Array),
            Content,
            "it contains a {:?}, not a {:?}",
            own.native(),
            wanted.native()
        );
        Ok(Self { header: Header { shape: wanted, ..self.header }, ..self })
    }

    /// Keeps the format if the device supports it, and otherwise converts to floats or to `Color`.
    pub(in crate::content) fn converted_for(self, formats: Formats) -> Result<Self> {
        let is_signed = matches!(self.header.format, Format::BC4_SNORM | Format::BC5_SNORM);
        match formats.surface_format(&self.header) {
            Some(_) => Ok(self),
            None if formats.compressed && is_signed && self.shape() != TextureShape::Volume => {
                self.to_unsigned_blocks()
            }
            None if formats.uncompressed && self.has_floats() => self.to_floats(),
            None => self.to_colors(),
        }
    }

    /// Premultiplies an XNA 3.1 texture, as XNA 4.0 would have built it.
    pub(in crate::content) fn upgraded(self) -> Result<Self> {
        if self.header.alpha == StoredAlpha::Xna3 { self.premultiplied() } else { Ok(self) }
    }

    /// Like `converted_for`, but also applies the options' alpha mode, and decompresses if mipmaps must be generated.
    pub(in crate::content) fn converted_as_image(
        self,
        options: ImageOptions,
        mut formats: Formats,
    ) -> Result<Self> {
        formats.compressed &= !options.mipmaps || self.header.levels > 1;
        match options.alpha {
            TextureAlpha::Straight => self.converted_for(formats),
            TextureAlpha::Premultiplied => self.premultiplied()?.converted_for(formats),
        }
    }

    /// Uploads the texture. With `mipmaps`, a texture that has one level gets the others generated.
    pub(in crate::content) fn upload(
        &self,
        device: &mut GraphicsDevice,
        mipmaps: bool,
    ) -> Result<Rc<Storage>> {
        let formats = Formats::of(device);
        let Self { header, images } = self.clone().converted_for(formats)?;
        let format = formats.surface_format(&header).unwrap_or_default();
        let options =
            TextureOptions::new().with_format(format).with_mipmaps(mipmaps && header.levels == 1);
        let depth = if header.shape == TextureShape::Array { header.layers } else { header.size.z };
        let extent = header.size.with_z(depth).into();
        Storage::from_images(device, header.shape.native(), extent, options, &images)
    }

    /// Overwrites `old` and returns true, if it has the size, format and levels that [`upload`](Self::upload) would
    /// produce.
    pub(in crate::content) fn replace(
        &self,
        device: &mut GraphicsDevice,
        mipmaps: bool,
        old: &Storage,
    ) -> Result<bool> {
        let Header { size, layers, levels, .. } = self.header;
        let levels = if mipmaps && levels == 1 { size.max_element().ilog2() + 1 } else { levels };
        let own = old.descriptor;
        let fits = Formats::of(device).surface_format(&self.header) == Some(old.format)
            && (own.extent, own.array_layers, own.mip_levels) == (size.into(), layers, levels);
        if fits { old.write_images(device, &self.images).map(|()| true) } else { Ok(false) }
    }

    /// Uploads the data as a 2D texture, with its mip levels.
    ///
    /// The format is kept if the device's profile supports it. Otherwise float data becomes RGBA floats if the
    /// profile has those, and anything else is decoded as by [`colors`](Self::colors). An XNA 3.1 texture is
    /// premultiplied.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if the data has another [shape](Self::shape).
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if it has a float outside 0…1, and the profile
    ///   has no float formats.
    /// - The errors of [`Texture2D::empty`].
    pub fn to_texture_2d(&self, device: &mut GraphicsDevice) -> Result<Texture2D> {
        let data = self.clone().of_shape(TextureShape::Texture2D)?.upgraded()?;
        data.upload(device, false).map(Texture2D)
    }

    /// Uploads the data as a cube map, choosing the format as [`to_texture_2d`](Self::to_texture_2d) does.
    ///
    /// # Errors
    ///
    /// As for [`to_texture_2d`](Self::to_texture_2d).
    pub fn to_cube(&self, device: &mut GraphicsDevice) -> Result<TextureCube> {
        self.clone().of_shape(TextureShape::Cube)?.upload(device, false).map(TextureCube)
    }

    /// Uploads the data as a 3D texture, choosing the format as [`to_texture_2d`](Self::to_texture_2d) does.
    ///
    /// # Errors
    ///
    /// As for [`to_texture_2d`](Self::to_texture_2d).
    pub fn to_volume(&self, device: &mut GraphicsDevice) -> Result<Texture3D> {
        self.clone().of_shape(TextureShape::Volume)?.upload(device, false).map(Texture3D)
    }

    /// Uploads the data as a texture array, choosing the format as [`to_texture_2d`](Self::to_texture_2d) does.
    ///
    /// A 2D texture becomes an array of one layer.
    ///
    /// # Errors
    ///
    /// As for [`to_texture_2d`](Self::to_texture_2d) and [`TextureArray::empty`].
    pub fn to_array(&self, device: &mut GraphicsDevice) -> Result<TextureArray> {
        self.clone().of_shape(TextureShape::Array)?.upload(device, false).map(TextureArray)
    }
}
