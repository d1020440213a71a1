//! Float targets that hold linear light, into which sRGB colours are decoded as they are drawn.
//!
//! Any other float target stores what it is given, as post-processing between such targets expects.

use glam::Vec4;

use super::GraphicsDevice;
use crate::graphics::{Blend, Color, srgb};

/// For how long a texture is known to hold linear light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LinearLight {
    #[default]
    No,
    /// A scene has been drawn into it. After a clear, it may serve for something else.
    UntilCleared,
    Always,
}

/// How an sRGB colour becomes what the bound target holds. `shaders/linear_target.glsl` does it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decoding {
    None,
    Straight,
    Premultiplied,
}

impl GraphicsDevice {
    /// For a draw under the current blend state.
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

    /// Notes that a scene's light has been drawn into the bound float target.
    #[cfg(feature = "gltf")]
    pub(crate) fn note_linear_light(&mut self) {
        if let Some(target) = self.targets.first().filter(|_| !self.state.is_preparing) {
            target.linear_light().update(|known| known.max(LinearLight::UntilCleared));
        }
    }

    /// The colours of the bound targets are being cleared.
    pub(super) fn forget_linear_light(&self) {
        for light in self.targets.iter().map(|target| target.linear_light()) {
            if light.get() == LinearLight::UntilCleared {
                light.set(LinearLight::No);
            }
        }
    }

    /// What the bound target holds once it has been cleared to a premultiplied sRGB colour.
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
