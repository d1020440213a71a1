//! What many billboards share.

use glam::{Vec2, Vec4, vec4};

use crate::error::{Result, ensure};
use crate::graphics::{GraphicsDevice, SamplerState, Texture2D};
use crate::scene::tone::check_strength;

/// The texture of some [`Billboard`](super::Billboard)s or ribbons, and how they are blended and lit.
///
/// Its texture is taken as a sprite's is: in sRGB, with premultiplied alpha. One of floats is linear. Materials
/// cost no draws of their own, for up to eight textures.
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
    /// One that is blended, unlit and hard.
    pub fn new(texture: &Texture2D) -> Self {
        Self { texture: Some(texture.clone()), ..Self::plain() }
    }

    /// The same with no texture, which is white.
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

    /// Whether it adds its light to what lies behind, as fire and sparks do, and hides nothing.
    pub fn with_additive(self, is_additive: bool) -> Self {
        Self { is_additive, ..self }
    }

    /// Whether the environment and the lights shine on it, with their shadows, as on smoke. It has no
    /// front or back, and takes each light as a matte surface that faces it would.
    pub fn with_lighting(self, is_lit: bool) -> Self {
        Self { is_lit, ..self }
    }

    /// The distance in front of an opaque surface over which it fades out, so that it shows no edge where
    /// it cuts that. With 0, the default, it does not.
    #[doc(alias = "soft_particles")]
    pub fn with_softness(self, softness: f32) -> Self {
        Self { softness, ..self }
    }

    /// What its linear colour is multiplied by; 1 by default. Far more than that makes it bloom.
    pub fn with_intensity(self, intensity: f32) -> Self {
        Self { intensity, ..self }
    }

    /// The point of a billboard that lies at its position, and that it turns about: from (0, 0) at the top
    /// left to (1, 1). The default is the middle, and a tree stands on (0.5, 1).
    pub fn with_origin(self, origin: Vec2) -> Self {
        Self { origin, ..self }
    }

    /// As [`ModelPlacement::with_order`](crate::scene::ModelPlacement::with_order).
    pub fn with_order(self, order: i16) -> Self {
        Self { order, ..self }
    }

    /// [`SamplerState::LINEAR_CLAMP`] by default.
    pub fn with_sampler(self, sampler: SamplerState) -> Self {
        Self { sampler, ..self }
    }

    /// Says that the texture's alpha is not premultiplied, as that of a model's map is not.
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

    /// What the shaders read: the softness, the intensity, the flags and room for the texture's number;
    /// then the origin and a texel's size.
    pub(super) fn vectors(&self) -> [Vec4; 2] {
        let texture = self.texture.as_ref();
        let is_srgb = texture.is_some_and(|texture| !texture.format().is_float());
        let flags = [self.is_additive, self.is_lit, self.has_straight_alpha, is_srgb];
        let flags = flags.into_iter().rev().fold(0.0, |sum, flag| 2.0 * sum + f32::from(flag));
        let texel = texture.map_or(Vec2::ONE, |texture| texture.size().as_vec2().recip());
        [vec4(self.softness, self.intensity, flags, 0.0), (self.origin, texel).into()]
    }
}
