//! Decodes stored texels, and converts their format and alpha mode.

use dds::{Channels, ColorFormat, Format, ImageView, ImageViewMut, Precision, Size};
use glam::UVec3;

use super::{Header, StoredAlpha, TextureData};
use crate::content::image::straight;
use crate::error::{Result, bail, error};
use crate::fallible::{try_to_vec, try_with_capacity, try_zeroed};
use crate::graphics::Color;
use crate::unwind::catch_panic;

/// Half an 8-bit step, which rounding to `Color` loses anyway.
const ROUNDING: f32 = 0.5 / 255.0;

impl TextureData {
    pub(super) fn has_floats(&self) -> bool {
        self.header.format.precision() == Precision::F32
    }

    fn image_size(&self, image: usize) -> UVec3 {
        self.header.level_size(image as u32 % self.header.levels)
    }

    pub(super) fn decode(&self, image: usize, color: ColorFormat) -> Result<Vec<u8>> {
        let UVec3 { x, y, z } = self.image_size(image);
        let slice_bytes = (x * y) as usize * usize::from(color.bytes_per_pixel());
        let mut texels: Vec<u8> = try_zeroed(slice_bytes * z as usize)?;
        let (mut stored, format) = (&self.images[image][..], self.header.format);
        catch_panic("the texture is damaged", || {
            texels.chunks_exact_mut(slice_bytes).try_for_each(|slice| {
                let view = ImageViewMut::new(slice, Size::new(x, y), color).expect("it is a slice");
                dds::decode(&mut stored, view, format, &Default::default())
                    .map_err(|e| error!(Content, "cannot decode {format:?}: {e}").caused_by(e))
            })
        })?;
        Ok(texels)
    }

    /// Decodes an image to `Color`. A float outside 0…1 is an error.
    fn decode_colors(&self, image: usize) -> Result<Vec<u8>> {
        if self.has_floats() {
            let floats = self.decode(image, ColorFormat::RGBA_F32)?;
            let mut values = floats.as_chunks().0.iter().map(|bytes| f32::from_ne_bytes(*bytes));
            if let Some(value) = values.find(|value| !(-ROUNDING..=1.0 + ROUNDING).contains(value))
            {
                bail!(
                    Unsupported,
                    "a texture of {:?} has the value {value}, outside Color's range of 0 to 1; \
                     to keep its floats, load it as a texture in Profile::Extended",
                    self.header.format
                );
            }
        }
        self.decode(image, ColorFormat::RGBA_U8)
    }

    /// The first image as `Color`, with straight alpha.
    pub(in crate::content) fn straight_texels(&self) -> Result<Vec<u8>> {
        let mut texels = self.decode_colors(0)?;
        if self.header.alpha == StoredAlpha::Premultiplied {
            bytemuck::cast_slice_mut(&mut texels).iter_mut().for_each(|c| *c = straight(*c));
        }
        Ok(texels)
    }

    fn converted(&self, format: Format, image: impl Fn(usize) -> Result<Vec<u8>>) -> Result<Self> {
        let images = (0..self.images.len()).map(image).collect::<Result<_>>()?;
        Ok(Self::new(Header { format, ..self.header }, images))
    }

    pub(super) fn to_colors(&self) -> Result<Self> {
        self.converted(Format::R8G8B8A8_UNORM, |image| self.decode_colors(image))
    }

    /// Converts signed BC4 or BC5 to unsigned, with 0 at 128 as in [`colors`](Self::colors). Only each block's two
    /// endpoints change, and they keep their order, which selects the block's mode.
    pub(super) fn to_unsigned_blocks(&self) -> Result<Self> {
        let format = if self.header.format == Format::BC4_SNORM {
            Format::BC4_UNORM
        } else {
            Format::BC5_UNORM
        };
        self.converted(format, |image| {
            let mut blocks = try_to_vec(&self.images[image])?;
            for [first, second, ..] in blocks.as_chunks_mut::<8>().0 {
                (*first, *second) = (*first ^ 0x80, *second ^ 0x80);
            }
            Ok(blocks)
        })
    }

    /// Converts to RGBA floats. Half floats are enough for every value of the packed float formats.
    pub(super) fn to_floats(&self) -> Result<Self> {
        let decode = |image: usize| self.decode(image, ColorFormat::RGBA_F32);
        if self.header.format == Format::R32G32B32_FLOAT {
            return self.converted(Format::R32G32B32A32_FLOAT, decode);
        }
        let format = Format::R16G16B16A16_FLOAT;
        self.converted(format, |image| {
            let (floats, UVec3 { x, y, z }) = (decode(image)?, self.image_size(image));
            let view = ImageView::new(&floats, Size::new(x, y * z), ColorFormat::RGBA_F32);
            let mut halves: Vec<u8> = try_with_capacity(floats.len() / 2)?;
            dds::encode(&mut halves, view.expect("it is whole"), format, None, &Default::default())
                .map_err(|e| error!(Content, "cannot encode {format:?}: {e}").caused_by(e))?;
            Ok(halves)
        })
    }

    /// Premultiplies the colours by alpha, unless they already are or the texels are not colours.
    pub(super) fn premultiplied(self) -> Result<Self> {
        let Header { format, alpha, .. } = self.header;
        // DXT1's transparent texels are already black, and float and signed formats contain data, not colours.
        if !matches!(alpha, StoredAlpha::Straight | StoredAlpha::Xna3)
            || format.channels() != Channels::Rgba
            || matches!(
                format,
                Format::BC1_UNORM | Format::R8G8B8A8_SNORM | Format::R16G16B16A16_SNORM
            )
            || self.has_floats()
        {
            return Ok(self);
        }
        let mut done = match format {
            Format::R16G16B16A16_UNORM => self.converted(format, |image| {
                try_to_vec(&self.images[image]).map(premultiply_packed::<8, 16>)
            }),
            Format::R10G10B10A2_UNORM => self.converted(format, |image| {
                try_to_vec(&self.images[image]).map(premultiply_packed::<4, 10>)
            }),
            _ => self.converted(Format::R8G8B8A8_UNORM, |image| {
                let mut texels = self.decode_colors(image)?;
                let colors: &mut [Color] = bytemuck::cast_slice_mut(&mut texels);
                colors.iter_mut().for_each(|color| *color = color.premultiplied());
                Ok(texels)
            }),
        }?;
        done.header.alpha = StoredAlpha::Premultiplied;
        Ok(done)
    }
}

/// Premultiplies texels that have three colour channels of `BITS` each, and alpha in the bits above them.
fn premultiply_packed<const BYTES: usize, const BITS: usize>(mut texels: Vec<u8>) -> Vec<u8> {
    let (color_mask, opaque) = ((1 << BITS) - 1, (1 << (8 * BYTES - 3 * BITS)) - 1);
    for texel in texels.as_chunks_mut::<BYTES>().0 {
        let word = texel.iter().rfold(0, |word, byte| word << 8 | u64::from(*byte));
        let alpha = word >> (3 * BITS);
        let multiplied = [2 * BITS, BITS, 0].iter().fold(alpha, |high, shift| {
            high << BITS | (((word >> shift & color_mask) * alpha + opaque / 2) / opaque)
        });
        texel.copy_from_slice(&multiplied.to_le_bytes()[..BYTES]);
    }
    texels
}
