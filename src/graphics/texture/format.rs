//! XNA's surface formats, and the conversion of those that LLGL lacks.

use crate::descriptor::Format;
use crate::error::Result;
use crate::fallible::try_with_capacity;

/// The pixel format of a texture or render target.
///
/// The block-compressed formats need [`Capability::CompressedFormats`](crate::Capability::CompressedFormats), and
/// all others except `Color` need [`Capability::SurfaceFormats`](crate::Capability::SurfaceFormats).
///
/// A missing colour channel is sampled as 0 and missing alpha as 1. Render targets can have
/// `Color`, `Red8`, `Rg32`, `Rgba64` and the float formats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SurfaceFormat {
    /// RGBA8: a [`Color`](crate::Color).
    #[default]
    Color,
    /// A [`Color`](crate::Color) that sampling decodes from sRGB to linear.
    ColorSrgb,
    /// A `u16`: from the top bit, 5 of red, 6 of green and 5 of blue.
    Bgr565,
    /// A `u16`: from the top bit, 1 of alpha and 5 each of red, green and blue.
    Bgra5551,
    /// A `u16`: from the top bit, 4 each of alpha, red, green and blue.
    Bgra4444,
    /// BC1: 8 bytes for each block of 4×4 texels.
    Dxt1,
    /// BC2: 16 bytes for each block of 4×4 texels.
    Dxt3,
    /// BC3: 16 bytes for each block of 4×4 texels.
    Dxt5,
    /// Two `i8`, sampled as −1…1.
    NormalizedByte2,
    /// Four `i8`, sampled as −1…1.
    NormalizedByte4,
    /// A `u32`: from the lowest bit, 10 each of red, green and blue, and 2 of alpha.
    Rgba1010102,
    /// Two `u16`, sampled as 0…1.
    Rg32,
    /// Four `u16`, sampled as 0…1.
    Rgba64,
    /// A `u8` of alpha.
    Alpha8,
    /// A `u8` of red.
    Red8,
    /// An `f32`.
    Single,
    /// Two `f32`.
    Vector2,
    /// Four `f32`.
    Vector4,
    /// One 16-bit float.
    HalfSingle,
    /// Two 16-bit floats.
    HalfVector2,
    /// Four 16-bit floats (RGBA16F). It also replaces XNA's `HdrBlendable`.
    HalfVector4,
    /// BC4: 8 bytes for each block of 4×4 texels. Its one channel is sampled as grey.
    Bc4,
    /// BC5: 16 bytes for each block of 4×4 texels, of red and green. In a normal map, Z is reconstructed.
    Bc5,
}

impl SurfaceFormat {
    pub(super) const fn native(self) -> Format {
        match self {
            Self::Color | Self::Bgr565 | Self::Bgra5551 | Self::Bgra4444 => Format::RGBA8UNorm,
            Self::ColorSrgb => Format::RGBA8UNorm_sRGB,
            Self::Dxt1 => Format::BC1UNorm,
            Self::Dxt3 => Format::BC2UNorm,
            Self::Dxt5 => Format::BC3UNorm,
            Self::Bc4 => Format::BC4UNorm,
            Self::Bc5 => Format::BC5UNorm,
            Self::NormalizedByte2 => Format::RG8SNorm,
            Self::NormalizedByte4 => Format::RGBA8SNorm,
            Self::Rg32 => Format::RG16UNorm,
            Self::Rgba1010102 | Self::Rgba64 => Format::RGBA16UNorm,
            Self::Alpha8 => Format::A8UNorm,
            Self::Red8 => Format::R8UNorm,
            Self::Single => Format::R32Float,
            Self::Vector2 => Format::RG32Float,
            Self::Vector4 => Format::RGBA32Float,
            Self::HalfSingle => Format::R16Float,
            Self::HalfVector2 => Format::RG16Float,
            Self::HalfVector4 => Format::RGBA16Float,
        }
    }

    pub(super) const fn packing(self) -> Option<Packing> {
        let (size_bytes, fields) = match self {
            Self::Bgr565 => (2, [(11, 5), (5, 6), (0, 5), (0, 0)]),
            Self::Bgra5551 => (2, [(10, 5), (5, 5), (0, 5), (15, 1)]),
            Self::Bgra4444 => (2, [(8, 4), (4, 4), (0, 4), (12, 4)]),
            Self::Rgba1010102 => (4, [(0, 10), (10, 10), (20, 10), (30, 2)]),
            _ => return None,
        };
        Some(Packing { size_bytes, fields })
    }

    /// Whether a normal map in this format stores only X and Y, encoded from 0 to 1.
    pub(crate) const fn lacks_normal_z(self) -> bool {
        matches!(self, Self::Bc5 | Self::Rg32)
    }

    /// Whether it is a float format, which stores linear values, including those above 1.
    pub(crate) const fn is_float(self) -> bool {
        use SurfaceFormat::*;
        matches!(self, Single | Vector2 | Vector4 | HalfSingle | HalfVector2 | HalfVector4)
    }

    /// Whether sampling returns linear colours, and not sRGB-encoded ones.
    #[inline]
    pub(crate) const fn samples_linear(self) -> bool {
        self.is_float() || matches!(self, Self::ColorSrgb)
    }

    /// The GLSL layout qualifier for an image of this format. Only renderable formats have one.
    pub(super) const fn in_glsl(self) -> Option<&'static str> {
        Some(match self {
            Self::Color => "rgba8",
            Self::Red8 => "r8",
            Self::Rg32 => "rg16",
            Self::Rgba64 => "rgba16",
            Self::Single => "r32f",
            Self::Vector2 => "rg32f",
            Self::Vector4 => "rgba32f",
            Self::HalfSingle => "r16f",
            Self::HalfVector2 => "rg16f",
            Self::HalfVector4 => "rgba16f",
            _ => return None,
        })
    }

    pub(super) const fn is_renderable(self) -> bool {
        self.native().is_color_renderable() && self.packing().is_none()
    }
}

/// A packed format that LLGL lacks. It is stored losslessly at twice its size, as four channels of equal width.
#[derive(Clone, Copy)]
pub(super) struct Packing {
    size_bytes: usize,
    /// The shift and the width of red, green, blue and alpha. A width of 0 reads as 1.
    fields: [(u32, u32); 4],
}

impl Packing {
    pub fn unpack(self, packed: &[u8]) -> Result<Vec<u8>> {
        let (channel_bytes, full) = self.channel();
        let mut wide: Vec<u8> = try_with_capacity(packed.len() * 2)?;
        for word in packed.chunks_exact(self.size_bytes).map(number) {
            for (shift, bits) in self.fields {
                let max = (1 << bits) - 1;
                let value = if bits == 0 { full } else { rescale(word >> shift & max, max, full) };
                wide.extend_from_slice(&value.to_le_bytes()[..channel_bytes]);
            }
        }
        Ok(wide)
    }

    pub fn pack(self, wide: &[u8], packed: &mut [u8]) {
        let (channel_bytes, full) = self.channel();
        let texels = wide.chunks_exact(channel_bytes * 4);
        for (texel, out) in texels.zip(packed.chunks_exact_mut(self.size_bytes)) {
            let channels = texel.chunks_exact(channel_bytes).map(number).zip(self.fields);
            let fields = channels
                .map(|(value, (shift, bits))| rescale(value, full, (1 << bits) - 1) << shift);
            out.copy_from_slice(&fields.sum::<u32>().to_le_bytes()[..self.size_bytes]);
        }
    }

    /// The size in bytes of a stored channel, and its maximum value.
    fn channel(self) -> (usize, u32) {
        (self.size_bytes / 2, (1 << (self.size_bytes * 4)) - 1)
    }
}

fn number(little_endian: &[u8]) -> u32 {
    little_endian.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

fn rescale(value: u32, from: u32, to: u32) -> u32 {
    (value * to + from / 2) / from
}
