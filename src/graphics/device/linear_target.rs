//! Float targets that store linear colour. sRGB colours are decoded as they are drawn into one.
//!
//! Any other float target stores values unchanged, as post-processing between such targets expects.

use glam::Vec4;

use super::GraphicsDevice;
use crate::graphics::{Blend, Color, srgb};

/// Whether, and for how long, a texture is known to contain linear colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LinearLight {
    #[default]
    No,
    /// A scene has been drawn into it. After a clear it may be reused for other data.
    UntilCleared,
    Always,
}

/// How an sRGB colour is converted for the bound target, in `shaders/linear_target.glsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decoding {
    None,
    Straight,
    Premultiplied,
}

impl GraphicsDevice {
    /// The conversion for a draw with the current target and blend state.
    #[inline(always)]
    pub(crate) fn decoding(&self) -> Decoding {
        if self.targets.first().is_none_or(|target| target.linear_light().get() == LinearLight::No)
        {
            return Decoding::None;
        }
        match (self.state.blend.color_source_blend, self.state.blend.color_destination_blend) {
            (Blend::One, destination) if destination != Blend::Zero => Decoding::Premultiplied,
            _ => Decoding::Straight,
        }
    }

    /// Marks the bound float target as containing a scene's linear colour.
    #[cfg(feature = "gltf")]
    pub(crate) fn note_linear_light(&mut self) {
        if let Some(target) = self.targets.first().filter(|_| !self.state.is_preparing) {
            target.linear_light().update(|known| known.max(LinearLight::UntilCleared));
        }
    }

    /// Resets that mark on the bound targets, whose colour is being cleared.
    pub(super) fn forget_linear_light(&self) {
        for light in self.targets.iter().map(|target| target.linear_light()) {
            if light.get() == LinearLight::UntilCleared {
                light.set(LinearLight::No);
            }
        }
    }

    /// Converts a premultiplied sRGB clear colour to the bound target's colour space.
    pub(super) fn clear_color(&self, color: Color) -> Vec4 {
        let color = Vec4::from(color);
        match self.targets.first().map(|target| target.linear_light().get()) {
            Some(LinearLight::Always) => {
                let amount = color.max_element().max(1e-6);
                ((color.truncate() / amount).map(srgb::decode) * amount).extend(color.w)
            }
            _ => color,
        }
    }
}
