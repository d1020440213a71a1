//! Eight-bit colours.

use std::ops::Mul;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

/// An RGBA colour with 8 bits per channel. The type does not record whether alpha is premultiplied.
///
/// ```
/// use cna_llgl::Color;
///
/// // As in XNA, multiplying fades a premultiplied colour.
/// assert_eq!(Color::RED * 0.5, Color::rgba(128, 0, 0, 128));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Color {
    /// Red.
    pub r: u8,
    /// Green.
    pub g: u8,
    /// Blue.
    pub b: u8,
    /// Alpha; 255 is opaque.
    pub a: u8,
}

impl Color {
    /// Transparent black: all four channels are 0.
    pub const TRANSPARENT: Self = Self::rgba(0, 0, 0, 0);

    /// An opaque colour.
    pub const fn rgb(r: u8, g: u8, b: u8) -> Self {
        Self { r, g, b, a: 255 }
    }

    /// A colour with alpha. The channels are stored as given, and are not premultiplied.
    pub const fn rgba(r: u8, g: u8, b: u8, a: u8) -> Self {
        Self { r, g, b, a }
    }

    /// Multiplies red, green and blue by alpha, as [`BlendState::ALPHA_BLEND`] expects.
    ///
    /// [`BlendState::ALPHA_BLEND`]: crate::BlendState::ALPHA_BLEND
    #[must_use]
    pub const fn premultiplied(self) -> Self {
        const fn scale(channel: u8, alpha: u8) -> u8 {
            ((channel as u32 * alpha as u32 + 127) / 255) as u8
        }
        let Self { r, g, b, a } = self;
        Self::rgba(scale(r, a), scale(g, a), scale(b, a), a)
    }

    /// Interpolates linearly from this colour, at `amount` 0, to `other`, at 1.
    #[must_use]
    pub fn lerp(self, other: Self, amount: f32) -> Self {
        Vec4::from(self).lerp(other.into(), amount).into()
    }
}

/// Normalises each channel to 0…1.
impl From<Color> for Vec4 {
    fn from(color: Color) -> Self {
        Self::from_array([color.r, color.g, color.b, color.a].map(f32::from)) / 255.0
    }
}

/// Normalises red, green and blue to 0…1, and drops alpha.
impl From<Color> for Vec3 {
    fn from(color: Color) -> Self {
        Vec4::from(color).truncate()
    }
}

/// Clamps to 0…1 and rounds.
impl From<Vec4> for Color {
    fn from(channels: Vec4) -> Self {
        bytemuck::cast((channels * 255.0 + 0.5).to_array().map(|channel| channel as u8))
    }
}

/// Clamps to 0…1 and rounds; the result is opaque.
impl From<Vec3> for Color {
    fn from(channels: Vec3) -> Self {
        channels.extend(1.0).into()
    }
}

/// Scales all four channels.
impl Mul<f32> for Color {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        (Vec4::from(self) * factor).into()
    }
}
