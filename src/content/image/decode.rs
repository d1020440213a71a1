//! Image files to straight-alpha pixels.

use std::borrow::Cow;
use std::io::Cursor;

use bytemuck::Pod;
use glam::UVec2;
use image::codecs::tga::TgaDecoder;
use image::metadata::Orientation;
use image::{
    ColorType, DynamicImage, ImageBuffer, ImageDecoder, ImageError, ImageFormat, ImageReader,
    Limits, Pixel, RgbaImage,
};

use super::TextureAlpha;
#[cfg(feature = "content")]
use crate::content::texture::{TextureData, TextureShape, read_dds};
use crate::error::{Error, Result, bail, ensure, error};
use crate::fallible::{try_to_vec, try_zeroed};
use crate::file;
use crate::graphics::{Color, MipChain, SurfaceFormat};

const MAX_SIDE: u32 = 16384;
/// The most that a decoder may allocate besides the pixels.
const MAX_WORKING_BYTES: u64 = 1 << 30;

const KTX2_SIGNATURE: &[u8] = b"\xABKTX 20\xBB";
pub(in crate::content) const DDS_SIGNATURE: &[u8] = b"DDS ";
const FORMATS: &str = "PNG, JPEG, WebP, BMP, TGA or GIF";

/// An image whose header has been read, so that its size is known before its pixels are allocated.
pub(in crate::content) enum Encoded<'a> {
    Raster(Raster<'a>),
    #[cfg(feature = "ktx2")]
    Ktx2(super::ktx2::Ktx2<'a>),
    #[cfg(feature = "content")]
    Dds(TextureData),
}

impl<'a> Encoded<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let is_ktx2 = bytes.starts_with(KTX2_SIGNATURE);
        #[cfg(feature = "ktx2")]
        if is_ktx2 {
            return super::ktx2::Ktx2::open(bytes).map(Self::Ktx2);
        }
        ensure!(!is_ktx2, Unsupported, "a KTX2 image needs cna-llgl's cargo feature `ktx2`");
        #[cfg(feature = "content")]
        if bytes.starts_with(DDS_SIGNATURE) {
            return read_dds(bytes)?.of_shape(TextureShape::Texture2D).map(Self::Dds);
        }
        ensure!(
            !bytes.starts_with(DDS_SIGNATURE),
            Unsupported,
            "a DDS image needs cna-llgl's cargo feature `content`"
        );
        Raster::open(bytes).map(Self::Raster)
    }

    #[cfg(feature = "gltf")]
    pub fn size(&self) -> UVec2 {
        match self {
            Self::Raster(raster) => raster.decoder.dimensions().into(),
            #[cfg(feature = "ktx2")]
            Self::Ktx2(image) => image.size,
            #[cfg(feature = "content")]
            Self::Dds(image) => image.size().truncate(),
        }
    }

    /// Decodes the pixels in stored order, ignoring orientation metadata, as glTF requires.
    #[cfg(feature = "gltf")]
    pub fn decode(self) -> Result<MipChain> {
        self.decode_by(false)
    }

    /// Decodes the pixels and applies the Exif or KTX2 orientation.
    pub fn decode_upright(self) -> Result<MipChain> {
        self.decode_by(true)
    }

    /// Decodes the image upright, and converts it to `alpha`. A file that is already premultiplied is left
    /// unchanged.
    pub fn decode_for(self, alpha: TextureAlpha) -> Result<MipChain> {
        #[cfg(feature = "ktx2")]
        if let Self::Ktx2(image) = &self
            && image.is_premultiplied()
        {
            return image.colors(true);
        }
        let mut image = self.decode_upright()?;
        for level in image.levels.iter_mut().filter(|_| alpha == TextureAlpha::Premultiplied) {
            let pixels: &mut [Color] = bytemuck::cast_slice_mut(level);
            pixels.iter_mut().for_each(|pixel| *pixel = pixel.premultiplied());
        }
        Ok(image)
    }

    fn decode_by(self, is_upright: bool) -> Result<MipChain> {
        let decode = if is_upright { Raster::decode_upright } else { Raster::decode };
        match self {
            Self::Raster(raster) => decode(raster).map(|image| MipChain {
                format: SurfaceFormat::Color,
                size: image.dimensions().into(),
                levels: vec![image.into_raw()],
                wants_mipmaps: false,
            }),
            #[cfg(feature = "ktx2")]
            Self::Ktx2(image) => image.straight_colors(is_upright),
            #[cfg(feature = "content")]
            Self::Dds(image) => Ok(MipChain {
                format: SurfaceFormat::Color,
                size: image.size().truncate(),
                levels: vec![image.straight_texels()?],
                wants_mipmaps: false,
            }),
        }
    }
}

/// Transcodes an image file to DXT, if that is nearly lossless and needs no conversion to `alpha`.
#[cfg_attr(not(feature = "ktx2"), expect(unused_variables))]
pub(in crate::content) fn compressed(
    bytes: &[u8],
    alpha: TextureAlpha,
) -> Option<Result<MipChain>> {
    #[cfg(feature = "ktx2")]
    if bytes.starts_with(KTX2_SIGNATURE) {
        return super::ktx2::Ktx2::open(bytes).ok()?.compressed(alpha);
    }
    None
}

pub(in crate::content) fn check_size(format: &str, size: UVec2) -> Result<()> {
    ensure!(
        size.min_element() > 0 && size.max_element() <= MAX_SIDE,
        OutOfRange,
        "a {format} image of {}x{} is outside the limit of 1 to {MAX_SIDE} a side",
        size.x,
        size.y
    );
    Ok(())
}

/// A file of one of the `image` crate's formats.
pub(in crate::content) struct Raster<'a> {
    decoder: Box<dyn ImageDecoder + 'a>,
    format: ImageFormat,
    /// Whether a TGA header declares no alpha bits, although its pixels may have an alpha channel.
    alpha_in_doubt: bool,
}

impl<'a> Raster<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self> {
        file::check_content(bytes)?;
        // TGA alone has no signature.
        let format = image::guess_format(bytes).unwrap_or(ImageFormat::Tga);
        use ImageFormat::{Bmp, Gif, Jpeg, Png, Tga, WebP};
        ensure!(
            matches!(format, Png | Jpeg | WebP | Bmp | Tga | Gif),
            Content,
            "{} images are not supported; use {FORMATS}",
            name(format)
        );
        ensure!(format != Jpeg || jpeg_is_whole(bytes), Content, "the JPEG image is truncated");
        ensure!(format != WebP || riff_is_whole(bytes), Content, "the WEBP image is truncated");

        let alpha_in_doubt = format == Tga && tga_alpha_bits(bytes) == Some(0);
        let decoder: Box<dyn ImageDecoder> = if format == Tga {
            let decoder = TgaDecoder::new(Cursor::new(with_corrected_alpha_bits(bytes)?));
            Box::new(
                decoder
                    .map_err(|e| error!(Content, "this is not a {FORMATS} image").caused_by(e))?,
            )
        } else {
            // `image` has compiled its decoders for this type of reader already.
            let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
            let mut limits = Limits::no_limits();
            limits.max_alloc = Some(MAX_WORKING_BYTES);
            reader.limits(limits);
            Box::new(reader.into_decoder().map_err(|e| undecodable(format, e))?)
        };
        check_size(&name(format), decoder.dimensions().into())?;
        Ok(Self { decoder, format, alpha_in_doubt })
    }

    fn decode(self) -> Result<RgbaImage> {
        let image = read_pixels(self.decoder, self.format)?;
        let mut image = image.into_rgba8();
        // Some programs store real alpha there anyway, and others zeros.
        if self.alpha_in_doubt && image.pixels().all(|pixel| pixel[3] == 0) {
            image.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
        }
        Ok(image)
    }

    fn decode_upright(mut self) -> Result<RgbaImage> {
        let orientation = self.decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let mut image = DynamicImage::from(self.decode()?);
        image.apply_orientation(orientation);
        Ok(image.into_rgba8())
    }
}

/// Like `DynamicImage::from_decoder`, but returns an error instead of aborting if the pixels cannot be allocated.
fn read_pixels(decoder: impl ImageDecoder, format: ImageFormat) -> Result<DynamicImage> {
    fn read<P: Pixel<Subpixel: Pod>>(
        decoder: impl ImageDecoder,
        format: ImageFormat,
    ) -> Result<ImageBuffer<P, Vec<P::Subpixel>>> {
        let (width, height) = decoder.dimensions();
        let mut samples = try_zeroed(decoder.total_bytes() as usize / size_of::<P::Subpixel>())?;
        decoder
            .read_image(bytemuck::cast_slice_mut(&mut samples))
            .map_err(|e| undecodable(format, e))?;
        Ok(ImageBuffer::from_raw(width, height, samples).expect("the decoder gave the length"))
    }
    Ok(match decoder.color_type() {
        ColorType::L8 => DynamicImage::ImageLuma8(read(decoder, format)?),
        ColorType::La8 => DynamicImage::ImageLumaA8(read(decoder, format)?),
        ColorType::Rgb8 => DynamicImage::ImageRgb8(read(decoder, format)?),
        ColorType::Rgba8 => DynamicImage::ImageRgba8(read(decoder, format)?),
        ColorType::L16 => DynamicImage::ImageLuma16(read(decoder, format)?),
        ColorType::La16 => DynamicImage::ImageLumaA16(read(decoder, format)?),
        ColorType::Rgb16 => DynamicImage::ImageRgb16(read(decoder, format)?),
        ColorType::Rgba16 => DynamicImage::ImageRgba16(read(decoder, format)?),
        other => bail!(Content, "{} images of {other:?} are not supported", name(format)),
    })
}

fn name(format: ImageFormat) -> String {
    format!("{format:?}").to_uppercase()
}

pub(in crate::content) fn undecodable(format: ImageFormat, cause: ImageError) -> Error {
    let format = name(format);
    match cause {
        // The bytes are in memory, so reading fails only at their end.
        ImageError::IoError(_) => error!(Content, "the {format} image is truncated"),
        _ => error!(Content, "cannot decode the {format} image: {cause}"),
    }
    .caused_by(cause)
}

const TGA_DESCRIPTOR: usize = 17;

fn tga_alpha_bits(file: &[u8]) -> Option<u8> {
    file.get(TGA_DESCRIPTOR).map(|descriptor| descriptor & 0xF)
}

/// Corrects a TGA header's count of alpha bits from its pixel size. Programs disagree on the count, and the decoder
/// rejects a wrong one.
fn with_corrected_alpha_bits(file: &[u8]) -> Result<Cow<'_, [u8]>> {
    let Some(&[_, _, kind, .., palette_bits, _, _, _, _, _, _, _, _, pixel_bits, descriptor]) =
        file.first_chunk::<18>()
    else {
        return Ok(file.into());
    };
    // Bit 3 of the image type means RLE. Type 1 is paletted, 2 true colour, and 3 greyscale.
    let alpha_bits = match (kind & 7, palette_bits, pixel_bits) {
        (1, 32, _) | (2, _, 32) | (3, _, 16) => 8,
        _ => 0,
    };
    if descriptor & 0xF == alpha_bits {
        return Ok(file.into());
    }
    let mut copy = try_to_vec(file)?;
    copy[TGA_DESCRIPTOR] = descriptor & 0xF0 | alpha_bits;
    Ok(copy.into())
}

/// Whether the file is as long as its header says. Where a few bytes are missing, the decoder returns wrong pixels
/// and no error.
fn riff_is_whole(bytes: &[u8]) -> bool {
    let length = bytes.get(4..).and_then(<[u8]>::first_chunk).map(|word| u32::from_le_bytes(*word));
    length.is_some_and(|length| length as usize + 8 <= bytes.len())
}

/// Whether an end marker follows the first scan. The decoder would paint what is missing grey.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
    // Segments are skipped whole, because an embedded thumbnail has markers of its own.
    let mut rest = &bytes[2..];
    loop {
        let skip = match *rest {
            [0xFF, START_OF_SCAN, ..] => return rest.windows(2).any(|pair| pair == END_OF_IMAGE),
            [0xFF, 0xC0..=0xFE, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => 1,
        };
        let Some(next) = rest.get(skip..) else { return false };
        rest = next;
    }
}
