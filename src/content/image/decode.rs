//! Image files to straight-alpha pixels.

use std::borrow::Cow;
use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, RgbaImage};

use crate::error::{Error, Result, check_room, ensure, error, with_room};
use crate::file;

const MAX_SIDE: u32 = 16384;
/// The most that a decoder may allocate beside the pixels.
const MAX_WORKING_BYTES: u64 = 1 << 30;

/// An image whose header has been read, so that its size is known before memory is spent on it.
pub(in crate::content) struct Encoded<'a> {
    decoder: Box<dyn ImageDecoder + 'a>,
    format: ImageFormat,
    /// Whether the file says that it has no alpha, and yet has room for it.
    alpha_in_doubt: bool,
}

impl<'a> Encoded<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        file::check_content(bytes)?;
        // TGA alone has no signature.
        let format = image::guess_format(bytes).unwrap_or(ImageFormat::Tga);
        use ImageFormat::{Bmp, Gif, Jpeg, Png, Tga};
        ensure!(
            matches!(format, Png | Jpeg | Bmp | Tga | Gif),
            Content,
            "{} images are not supported; use PNG, JPEG, BMP, TGA or GIF",
            name(format)
        );
        ensure!(format != Jpeg || jpeg_is_whole(bytes), Content, "the JPEG image is truncated");

        let alpha_in_doubt = format == Tga && tga_alpha_bits(bytes) == Some(0);
        let bytes = if format == Tga { with_fitting_alpha_bits(bytes)? } else { bytes.into() };
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        let mut limits = Limits::no_limits();
        limits.max_alloc = Some(MAX_WORKING_BYTES);
        reader.limits(limits);
        let decoder = reader.into_decoder().map_err(|e| match format {
            Tga => error!(Content, "this is not a PNG, JPEG, BMP, TGA or GIF image").caused_by(e),
            _ => undecodable(format, e),
        })?;
        let (width, height) = decoder.dimensions();
        ensure!(
            width.min(height) > 0 && width.max(height) <= MAX_SIDE,
            OutOfRange,
            "a {} image of {width}x{height} is outside the limit of 1 to {MAX_SIDE} a side",
            name(format)
        );
        Ok(Self { decoder: Box::new(decoder), format, alpha_in_doubt })
    }

    pub fn pixel_count(&self) -> usize {
        let (width, height) = self.decoder.dimensions();
        width as usize * height as usize
    }

    /// The pixels in the order that they are stored.
    pub fn decode(self) -> Result<RgbaImage> {
        // The pixels as stored and as RGBA, and then a JPEG's coefficients or a GIF's frame.
        let working =
            if matches!(self.format, ImageFormat::Jpeg | ImageFormat::Gif) { 8 } else { 0 };
        check_room(self.decoder.total_bytes() as usize + self.pixel_count() * (4 + working))?;
        let image = DynamicImage::from_decoder(self.decoder);
        let mut image = image.map_err(|e| undecodable(self.format, e))?.into_rgba8();
        // Some programs write real alpha there all the same, and others zeros.
        if self.alpha_in_doubt && image.pixels().all(|pixel| pixel[3] == 0) {
            image.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
        }
        Ok(image)
    }

    /// The pixels as a viewer shows them: a camera stores them unturned, with a note.
    pub fn decode_upright(mut self) -> Result<RgbaImage> {
        let orientation = self.decoder.orientation().unwrap_or(Orientation::NoTransforms);
        // Turning takes a second copy.
        check_room(self.pixel_count() * 8)?;
        let mut image = DynamicImage::from(self.decode()?);
        image.apply_orientation(orientation);
        Ok(image.into_rgba8())
    }
}

fn name(format: ImageFormat) -> String {
    format!("{format:?}").to_uppercase()
}

fn undecodable(format: ImageFormat, cause: ImageError) -> Error {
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

/// Programs disagree on a TGA's count of alpha bits, so the size of a pixel decides it.
fn with_fitting_alpha_bits(file: &[u8]) -> Result<Cow<'_, [u8]>> {
    let Some(&[_, _, kind, .., palette_bits, _, _, _, _, _, _, _, _, pixel_bits, descriptor]) =
        file.first_chunk::<18>()
    else {
        return Ok(file.into());
    };
    // Bit 3 of the kind is compression. 1 has a palette, 2 colours, and 3 greys.
    let fitting = match (kind & 7, palette_bits, pixel_bits) {
        (1, 32, _) | (2, _, 32) | (3, _, 16) => 8,
        _ => 0,
    };
    if descriptor & 0xF == fitting {
        return Ok(file.into());
    }
    let mut copy: Vec<u8> = with_room(file.len())?;
    copy.extend_from_slice(file);
    copy[TGA_DESCRIPTOR] = descriptor & 0xF0 | fitting;
    Ok(copy.into())
}

/// Whether an end marker follows the first scan. The decoder would paint what is missing grey.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
    // Segments are stepped over, because a thumbnail inside one has markers of its own.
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
