//! Textures from image files, and PNG files from textures.

pub(super) mod decode;
#[cfg(feature = "ktx2")]
mod ktx2;
#[cfg(feature = "ktx2")]
mod ktx2_layout;

use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

pub(super) use decode::{Encoded, compressed};

use crate::error::{Result, ensure, error};
use crate::file;
use crate::graphics::{
    AlphaUse, Capability, Color, GraphicsDevice, MipChain, SurfaceFormat, Texture2D,
};

/// Whether a texture has premultiplied or straight alpha.
///
/// Image files are assumed to have straight alpha unless they declare otherwise.
///
/// Needs the feature `image`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureAlpha {
    /// Colours are multiplied by alpha, as the default sprite blend state expects.
    #[default]
    Premultiplied,
    /// Colours are not multiplied by alpha: they stay as they are in the file.
    Straight,
}

/// Options for loading an image as a texture.
///
/// Needs the feature `image`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct ImageOptions {
    pub(super) alpha: TextureAlpha,
    pub(super) mipmaps: bool,
}

impl ImageOptions {
    /// The default options: premultiplied alpha, and no mipmaps.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether the texture gets premultiplied or straight alpha. The default is premultiplied.
    pub fn with_alpha(self, alpha: TextureAlpha) -> Self {
        Self { alpha, ..self }
    }

    /// Sets whether to generate a full mip chain. The default is `false`.
    pub fn with_mipmaps(self, mipmaps: bool) -> Self {
        Self { mipmaps, ..self }
    }
}

impl Texture2D {
    /// Loads an image file in any format that [`from_bytes`](Self::from_bytes) accepts.
    ///
    /// Needs the feature `image`.
    ///
    /// ```
    /// # use cna_llgl::*;
    /// # let mut device = GraphicsDevice::hidden(DeviceOptions::new(8, 8))?;
    /// # let path = std::env::temp_dir().join(format!("hero-{}.png", std::process::id()));
    /// let made = Texture2D::new(&mut device, 2, 1, &[Color::RED, Color::BLUE])?;
    /// made.save_png(&mut device, &path, TextureAlpha::Premultiplied)?;
    ///
    /// let loaded = Texture2D::from_file(&mut device, &path, ImageOptions::new())?;
    /// assert_eq!(loaded.data::<Color>(&mut device)?, [Color::RED, Color::BLUE]);
    /// # std::fs::remove_file(path)?;
    /// # Ok::<(), anyhow::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes), or if the file is unreadable or over 2 GiB. The
    /// message starts with the path.
    pub fn from_file(
        device: &mut GraphicsDevice,
        path: impl AsRef<Path>,
        options: ImageOptions,
    ) -> Result<Self> {
        file::load(path.as_ref(), |bytes| Self::from_bytes(device, &bytes, options))
    }

    /// Decodes a PNG, JPEG, WebP, BMP, TGA or GIF image into an 8-bit RGBA texture.
    ///
    /// The format is detected from the contents. Exif orientation is applied, and gamma and colour profiles are
    /// not. Only the first frame of an animation is loaded.
    ///
    /// With the cargo feature `content`, a DDS or XNB file loads too, with its mipmaps. A texture that is
    /// stored premultiplied, as XNA 4.0 builds them, stays as it is.
    ///
    /// With the cargo feature `ktx2`, a KTX2 file loads too, and keeps its mipmaps, or has them generated if its
    /// level count is 0. Its orientation, swizzle and premultiplied alpha flag are honoured. Basis ETC1S is
    /// transcoded to DXT if the device supports that, unless its texels would have to change.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if the image is damaged or of another format.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a side is over 16384 or the device's
    ///   limit.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a KTX2 file with the feature off, or
    ///   one that is not a single 2D image of Basis, RGB or RGBA; and for floats outside 0…1 in a
    ///   profile that has no float formats.
    #[doc(alias = "FromStream")]
    pub fn from_bytes(
        device: &mut GraphicsDevice,
        bytes: &[u8],
        options: ImageOptions,
    ) -> Result<Self> {
        #[cfg(feature = "content")]
        if is_stored_texture(bytes) {
            use super::texture::{Formats, TextureData, TextureShape};
            let data = TextureData::from_bytes(bytes)?.of_shape(TextureShape::Texture2D)?;
            let data = data.converted_as_image(options, Formats::of(device))?;
            return data.upload(device, options.mipmaps).map(Self);
        }
        let image = prepare(bytes, options, device.supports(Capability::CompressedFormats))?;
        image.upload(device, image.wants_mipmaps)
    }

    /// Saves the top mip level of a texture or render target as an RGBA PNG.
    ///
    /// `alpha` says what the texture contains. Premultiplied colours are converted to straight alpha for the file.
    ///
    /// Needs the feature `image`.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) unless the format is
    ///   [`SurfaceFormat::Color`].
    /// - [`Content`](crate::ErrorKind::Content) if the file cannot be written.
    /// - The errors of [`data`](Self::data).
    #[doc(alias = "SaveAsPng")]
    pub fn save_png(
        &self,
        device: &mut GraphicsDevice,
        path: impl AsRef<Path>,
        alpha: TextureAlpha,
    ) -> Result<()> {
        ensure!(
            self.format() == SurfaceFormat::Color,
            Unsupported,
            "only a texture of format Color can be saved as PNG, not {:?}",
            self.format()
        );
        let mut pixels = self.data::<Color>(device)?;
        if alpha == TextureAlpha::Premultiplied {
            pixels.iter_mut().for_each(|pixel| *pixel = straight(*pixel));
        }
        let size = [self.width(), self.height()];
        write_png(path.as_ref(), size, bytemuck::cast_slice(&pixels), ExtendedColorType::Rgba8)
    }
}

impl GraphicsDevice {
    /// Saves the back buffer as the window would show it: an RGB PNG, without alpha. Call it
    /// before [`present`](Self::present).
    ///
    /// Needs the feature `image`.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if the file cannot be written, or the back buffer
    ///   has no pixels.
    /// - The errors of [`back_buffer_data`](Self::back_buffer_data).
    pub fn save_back_buffer_png(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let bytes: Vec<u8> =
            self.back_buffer_data()?.iter().flat_map(|c| [c.r, c.g, c.b]).collect();
        write_png(path.as_ref(), self.back_buffer_size().into(), &bytes, ExtendedColorType::Rgb8)
    }
}

/// Decodes an image file, ready for upload.
pub(super) fn prepare(bytes: &[u8], options: ImageOptions, may_compress: bool) -> Result<MipChain> {
    if may_compress
        && let Some(image) = compressed(bytes, options.alpha).transpose()?
        && (image.wants_mipmaps || !options.mipmaps)
    {
        return Ok(image);
    }
    with_mipmaps(Encoded::open(bytes)?.decode_for(options.alpha)?, options)
}

/// Requests mipmaps if the options do. With straight alpha they are generated here, because the driver's would
/// bleed colour from transparent texels.
pub(super) fn with_mipmaps(mut image: MipChain, options: ImageOptions) -> Result<MipChain> {
    image.wants_mipmaps |= options.mipmaps;
    if image.wants_mipmaps && options.alpha == TextureAlpha::Straight {
        image.levels.extend(image.mipmaps_for(AlphaUse::Blend)?);
    }
    Ok(image)
}

#[cfg(feature = "content")]
fn is_stored_texture(bytes: &[u8]) -> bool {
    bytes.starts_with(decode::DDS_SIGNATURE) || bytes.starts_with(super::xnb::SIGNATURE)
}

pub(super) fn straight(color: Color) -> Color {
    let alpha = u32::from(color.a);
    let divide = |channel: u8| {
        (u32::from(channel) * 255 + alpha / 2).checked_div(alpha).unwrap_or(0).min(255) as u8
    };
    Color::rgba(divide(color.r), divide(color.g), divide(color.b), color.a)
}

fn write_png(path: &Path, size: [u32; 2], bytes: &[u8], layout: ExtendedColorType) -> Result<()> {
    let [width, height] = size;
    let mut png = Vec::new();
    PngEncoder::new(&mut png)
        .write_image(bytes, width, height, layout)
        .map_err(|e| {
            error!(Content, "cannot encode {width}x{height} pixels as PNG: {e}").caused_by(e)
        })
        .and_then(|()| {
            std::fs::write(path, png)
                .map_err(|e| error!(Content, "cannot write the file: {e}").caused_by(e))
        })
        .map_err(|e| e.in_file(path))
}
