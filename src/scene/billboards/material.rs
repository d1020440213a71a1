//! The material that billboards and ribbons share.

use glam::{Vec2, Vec4, vec4};

use crate::error::{Result, ensure};
use crate::graphics::{GraphicsDevice, SamplerState, Texture2D};
use crate::scene::tone::check_strength;

/// The texture, blending and lighting of [`Billboard`](super::Billboard)s and ribbons.
///
/// Like a sprite's, the texture is treated as sRGB with premultiplied alpha. A float texture is linear. Materials share
/// a draw call for up to eight combinations of texture and sampler.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct BillboardMaterial {
    pub(super) texture: Option<Texture2D>,
    pub(super) origin: Vec2,
    pub(super) softness: f32,
    intensity: f32,
    pub(super) order: i16,
    is_additive: bool,
    pub(super) is_lit: bool,
    has_straight_alpha: bool,
    pub(super) sampler: SamplerState,
}

impl Default for BillboardMaterial {
    fn default() -> Self {
        Self::plain()
    }
}

impl BillboardMaterial {
    /// Creates an alpha-blended, unlit material with no softness.
    pub fn new(texture: &Texture2D) -> Self {
        Self { texture: Some(texture.clone()), ..Self::plain() }
    }

    /// Creates an untextured white material, with the same defaults as [`new`](Self::new).
    pub const fn plain() -> Self {
        Self {
            texture: None,
            origin: Vec2::splat(0.5),
            softness: 0.0,
            intensity: 1.0,
            order: 0,
            is_additive: false,
            is_lit: false,
            has_straight_alpha: false,
            sampler: SamplerState::LINEAR_CLAMP,
        }
    }

    /// Sets whether blending is additive, as for fire and sparks; off by default.
    pub fn with_additive(self, is_additive: bool) -> Self {
        Self { is_additive, ..self }
    }

    /// Sets whether the environment and the lights, with their shadows, illuminate the material; off by default.
    ///
    /// This suits smoke. A billboard has no normal, so each light is applied as to a matte surface that faces that
    /// light.
    pub fn with_lighting(self, is_lit: bool) -> Self {
        Self { is_lit, ..self }
    }

    /// Sets the fade distance of soft particles, in world units; 0, which is off, by default.
    ///
    /// A billboard fades out over this distance in front of an opaque surface, which hides the edge where they
    /// intersect.
    #[doc(alias = "soft_particles")]
    pub fn with_softness(self, softness: f32) -> Self {
        Self { softness, ..self }
    }

    /// Sets a multiplier for the linear colour; 1 by default. Values well above 1 cause bloom.
    pub fn with_intensity(self, intensity: f32) -> Self {
        Self { intensity, ..self }
    }

    /// Sets the pivot that a billboard is positioned by and rotates about, from (0, 0) at the top left to (1, 1).
    ///
    /// The default is the centre. A tree would use (0.5, 1).
    pub fn with_origin(self, origin: Vec2) -> Self {
        Self { origin, ..self }
    }

    /// Sets the draw order, as [`ModelPlacement::with_order`](crate::scene::ModelPlacement::with_order) does; 0 by
    /// default.
    pub fn with_order(self, order: i16) -> Self {
        Self { order, ..self }
    }

    /// Sets the sampler state; [`SamplerState::LINEAR_CLAMP`] by default.
    pub fn with_sampler(self, sampler: SamplerState) -> Self {
        Self { sampler, ..self }
    }

    /// Sets whether the texture has straight alpha, as a model's textures do, instead of premultiplied; off by default.
    pub fn with_straight_alpha(self, has_straight_alpha: bool) -> Self {
        Self { has_straight_alpha, ..self }
    }

    pub(super) fn check(&self, device: &GraphicsDevice) -> Result<()> {
        check_strength("a softness", self.softness)?;
        check_strength("an intensity", self.intensity)?;
        let origin = self.origin;
        ensure!(origin.is_finite(), InvalidArgument, "an origin of {origin} is not finite");
        ensure!(
            self.sampler.comparison.is_none(),
            InvalidArgument,
            "a billboard's sampler cannot have a comparison"
        );
        self.sampler.check(device)?;
        self.texture.iter().try_for_each(|texture| texture.0.usable_id(device, "sampled").map(drop))
    }

    /// The material as the shaders read it: the softness, the intensity, the flags and a placeholder for the texture's
    /// index; then the origin and the texel size.
    pub(super) fn vectors(&self) -> [Vec4; 2] {
        let texture = self.texture.as_ref();
        let is_srgb = texture.is_some_and(|texture| !texture.format().is_float());
        let flags = [self.is_additive, self.is_lit, self.has_straight_alpha, is_srgb];
        let flags = flags.into_iter().rev().fold(0.0, |sum, flag| 2.0 * sum + f32::from(flag));
        let texel = texture.map_or(Vec2::ONE, |texture| texture.size().as_vec2().recip());
        [vec4(self.softness, self.intensity, flags, 0.0), (self.origin, texel).into()]
    }
}
