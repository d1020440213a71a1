//! What holds for a whole batch.

use glam::Mat4;

use super::environment::Environment;
use super::light::Light;
use super::occlusion::AmbientOcclusion;
use super::tone::ToneMapping;
use crate::effects::Fog;
use crate::error::{Result, ensure};
use crate::graphics::settings;

/// The camera, the lights and the rest that hold for a whole [`ModelBatch`](super::ModelBatch).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct SceneOptions<'a> {
    pub(super) view: Mat4,
    pub(super) projection: Mat4,
    pub(super) lights: &'a [Light],
    pub(super) model_lights: bool,
    pub(super) model_light_shadows: bool,
    pub(super) environment: Option<&'a Environment>,
    pub(super) environment_intensity: f32,
    pub(super) environment_rotation: f32,
    pub(super) sky: bool,
    pub(super) shadows: ShadowOptions,
    pub(super) ambient_occlusion: Option<AmbientOcclusion>,
    pub(super) fog: Option<Fog>,
    pub(super) exposure: f32,
    pub(super) tone_mapping: ToneMapping,
    pub(super) max_anisotropy: u32,
}

impl<'a> SceneOptions<'a> {
    /// A camera in the built-in environment, with no other light.
    ///
    /// `view` goes from the world to the eye, which looks down −Z. `projection` goes on to a depth of
    /// 0 at the near plane and 1 at the far one; take it from `glam::camera::rh::proj::directx`.
    ///
    /// A reversed one, with 1 at the near plane and 0 at the far one, works too. The batch then tests for
    /// greater depth, and takes a target that has just been cleared to depth 1 as empty.
    ///
    /// One of OpenGL's kind, whose depth starts at −1, is converted. The two kinds differ only in where
    /// the near plane lies, so it is known by having that at a round number of up to two digits.
    pub const fn new(view: Mat4, projection: Mat4) -> Self {
        Self {
            view,
            projection,
            lights: &[],
            model_lights: true,
            model_light_shadows: false,
            environment: None,
            environment_intensity: 1.0,
            environment_rotation: 0.0,
            sky: false,
            shadows: ShadowOptions::new(),
            ambient_occlusion: None,
            fog: None,
            exposure: 1.0,
            tone_mapping: ToneMapping::Neutral,
            max_anisotropy: 8,
        }
    }

    /// The lights to start with. [`ModelBatch::add_light`](super::ModelBatch::add_light) adds more.
    pub const fn with_lights(self, lights: &'a [Light]) -> Self {
        Self { lights, ..self }
    }

    /// Whether the lights in the models that are drawn shine, as they do by default.
    pub const fn with_model_lights(self, model_lights: bool) -> Self {
        Self { model_lights, ..self }
    }

    /// Whether those cast shadows. By default they do not.
    pub const fn with_model_light_shadows(self, model_light_shadows: bool) -> Self {
        Self { model_light_shadows, ..self }
    }

    /// The light that comes from all around.
    pub const fn with_environment(self, environment: &'a Environment) -> Self {
        Self { environment: Some(environment), ..self }
    }

    /// What that light is multiplied by. With 0, only the lights shine.
    pub const fn with_environment_intensity(self, environment_intensity: f32) -> Self {
        Self { environment_intensity, ..self }
    }

    /// Turns the environment about +Y, in radians, as `Mat4::from_rotation_y` turns a model.
    pub const fn with_environment_rotation(self, environment_rotation: f32) -> Self {
        Self { environment_rotation, ..self }
    }

    /// Whether the environment is drawn wherever nothing else is. By default it is not.
    pub const fn with_sky(self, sky: bool) -> Self {
        Self { sky, ..self }
    }

    /// How shadows are drawn, for the lights that cast them.
    pub const fn with_shadows(self, shadows: ShadowOptions) -> Self {
        Self { shadows, ..self }
    }

    /// Darkens the environment's light in creases and corners. By default there is none.
    pub const fn with_ambient_occlusion(self, ambient_occlusion: Option<AmbientOcclusion>) -> Self {
        Self { ambient_occlusion, ..self }
    }

    /// Fog, which covers the models and not the sky. Its colour is sRGB, as a clear colour is.
    pub const fn with_fog(self, fog: Option<Fog>) -> Self {
        Self { fog, ..self }
    }

    /// What all light is multiplied by before tone mapping; 1 by default. A float target gets
    /// neither, and leaves both to [`Finish`](super::Finish).
    pub const fn with_exposure(self, exposure: f32) -> Self {
        Self { exposure, ..self }
    }

    /// The curve; Khronos PBR Neutral by default.
    pub const fn with_tone_mapping(self, tone_mapping: ToneMapping) -> Self {
        Self { tone_mapping, ..self }
    }

    /// How anisotropic the filtering of maps is, where they have mipmaps and are magnified linearly; 8 by default.
    /// 1 leaves their samplers as they are. A cut-out's own map is never anisotropic, which would thin it.
    pub const fn with_max_anisotropy(self, max_anisotropy: u32) -> Self {
        Self { max_anisotropy, ..self }
    }
}

settings! {
    /// How a [`ModelBatch`](super::ModelBatch) draws shadows.
    #[derive(Clone, Copy, Debug, PartialEq)]
    ShadowOptions {
        /// The side of each of a directional light's maps: a power of two from 256 to 4096, and 2048
        /// by default. A spot light's map has half of that, and each of a point light's six a quarter.
        size, with_size: u32;
        /// How many maps a directional light has, each for a stretch further from the eye: 1 to 4,
        /// the default.
        cascades, with_cascades: u32;
        /// How far from the eye a directional light's shadows reach at most. With `None`, the default,
        /// they reach all that is in view.
        distance, with_distance: Option<f32>;
        /// How far edges are blurred: from 0 to 2 texels to each side, and 1 by default.
        softness, with_softness: f32;
    }
}

impl ShadowOptions {
    /// The defaults.
    pub const fn new() -> Self {
        Self { size: 2048, cascades: 4, distance: None, softness: 1.0 }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { size, cascades, distance, softness } = *self;
        ensure!(
            (256..=4096).contains(&size) && size.is_power_of_two(),
            OutOfRange,
            "a shadow size of {size} is not a power of two from 256 to 4096"
        );
        ensure!(
            (1..=4).contains(&cascades),
            OutOfRange,
            "{cascades} cascades are outside the limit of 1 to 4"
        );
        ensure!(
            (0.0..=2.0).contains(&softness),
            OutOfRange,
            "a softness of {softness} is outside 0 to 2"
        );
        let distance = distance.unwrap_or(1.0);
        let fits = distance > 0.0 && distance.is_finite();
        ensure!(
            fits,
            InvalidArgument,
            "a shadow distance of {distance} is not above 0, and finite"
        );
        Ok(())
    }
}

impl Default for ShadowOptions {
    fn default() -> Self {
        Self::new()
    }
}
