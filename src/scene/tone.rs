//! Tone mapping, and conversions from sRGB.

use glam::{Vec2, Vec3, Vec4};

use crate::error::{Result, ensure};
use crate::graphics::{Color, GraphicsDevice, srgb};

/// The tone mapping curve, which compresses HDR colour into the display's range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToneMapping {
    /// Khronos PBR Neutral, which preserves the base colour of a lit surface.
    #[default]
    Neutral,
    /// Narkowicz's fit of the ACES filmic curve, which has more contrast.
    Filmic,
    /// Reinhard's curve: each channel becomes x / (1 + x).
    Reinhard,
    /// No curve: each channel is clamped to 1.
    None,
}

/// The value of `cna_Tone` in `shaders/scene/color.glsl` for linear output.
pub(super) const LINEAR: Vec2 = Vec2::new(1.0, -1.0);

impl ToneMapping {
    /// The value of `cna_Tone` for this curve and exposure.
    pub(super) fn with_exposure(self, exposure: f32) -> Result<Vec2> {
        check_strength("an exposure", exposure)?;
        let curve = match self {
            Self::None => 0.0,
            Self::Neutral => 1.0,
            Self::Filmic => 2.0,
            Self::Reinhard => 3.0,
        };
        Ok(Vec2::new(exposure, curve))
    }
}

pub(super) fn is_linear_target(device: &GraphicsDevice) -> bool {
    device.target_formats().0.is_float()
}

pub(crate) fn from_srgb(color: Vec3) -> Vec3 {
    color.map(srgb::decode)
}

pub(super) fn check_strength(what: &str, value: f32) -> Result<()> {
    let fits = (0.0..f32::INFINITY).contains(&value);
    ensure!(fits, InvalidArgument, "{what} of {value} must be finite and at least 0");
    Ok(())
}

#[inline]
pub(super) fn check_opacity(opacity: f32) -> Result<()> {
    ensure!(
        (0.0..=1.0).contains(&opacity),
        OutOfRange,
        "an opacity of {opacity} is outside 0 to 1"
    );
    Ok(())
}

/// Converts a premultiplied sRGB colour to a linear one with straight alpha.
pub(super) fn unpremultiplied(color: Color) -> Vec4 {
    let color = Vec4::from(color);
    from_srgb(color.truncate() / color.max_element().max(1e-6)).extend(color.max_element())
}
