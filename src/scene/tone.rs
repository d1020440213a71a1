//! From linear light to what a target holds.

use glam::{Vec2, Vec3, Vec4};

use crate::error::{Result, ensure};
use crate::graphics::{Color, GraphicsDevice, srgb};

/// How light that is brighter than the screen is brought into its range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToneMapping {
    /// Khronos PBR Neutral, under which a lit surface shows its base colour.
    #[default]
    Neutral,
    /// A fit of the ACES curve, with more contrast, as film has.
    Filmic,
    /// Each channel becomes x / (1 + x).
    Reinhard,
    /// Each channel is cut off at 1.
    None,
}

/// What `cna_Tone` in `shaders/scene/color.glsl` holds for linear output.
pub(super) const LINEAR: Vec2 = Vec2::new(1.0, -1.0);

impl ToneMapping {
    /// What `cna_Tone` holds for this curve.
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
    ensure!(fits, InvalidArgument, "{what} of {value} is not 0 or more, and finite");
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

/// The linear colour of a premultiplied sRGB one, with straight alpha.
pub(super) fn unpremultiplied(color: Color) -> Vec4 {
    let color = Vec4::from(color);
    from_srgb(color.truncate() / color.max_element().max(1e-6)).extend(color.max_element())
}
