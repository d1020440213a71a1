//! The options of a whole batch.

use glam::Mat4;

use super::environment::Environment;
use super::light::Light;
use super::occlusion::AmbientOcclusion;
use super::tone::ToneMapping;
use crate::effects::Fog;
use crate::error::{Result, ensure};
use crate::graphics::settings;

/// The camera, lights, environment and other settings of a [`ModelBatch`](super::ModelBatch).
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
    /// Options with this camera, the built-in environment and no lights.
    ///
    /// `view` maps world space to view space, where the camera looks down −Z. `projection` maps the near plane to
    /// depth 0 and the far plane to 1; use `glam::camera::rh::proj::directx`.
    ///
    /// A reversed-Z projection, with 1 at the near plane and 0 at the far plane, also works. The batch then tests
    /// for greater depth, and treats a target that has just been cleared to depth 1 as empty.
    ///
    /// An OpenGL projection, with depth from −1 to 1, is converted. The two conventions differ only in where the
    /// near plane is, so it is detected by a near distance that is a round number of at most two significant
    /// digits.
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

    /// The initial lights. [`ModelBatch::add_light`](super::ModelBatch::add_light) adds more.
    pub const fn with_lights(self, lights: &'a [Light]) -> Self {
        Self { lights, ..self }
    }

    /// Whether the lights inside the drawn models are used; true by default.
    pub const fn with_model_lights(self, model_lights: bool) -> Self {
        Self { model_lights, ..self }
    }

    /// Whether the lights inside the drawn models cast shadows; false by default.
    pub const fn with_model_light_shadows(self, model_light_shadows: bool) -> Self {
        Self { model_light_shadows, ..self }
    }

    /// The environment for image-based lighting; a built-in cloudy day by default.
    pub const fn with_environment(self, environment: &'a Environment) -> Self {
        Self { environment: Some(environment), ..self }
    }

    /// Multiplies the environment's light; 1 by default. With 0 there is only direct light.
    pub const fn with_environment_intensity(self, environment_intensity: f32) -> Self {
        Self { environment_intensity, ..self }
    }

    /// Rotates the environment about +Y, in radians, in the direction of `Mat4::from_rotation_y`.
    pub const fn with_environment_rotation(self, environment_rotation: f32) -> Self {
        Self { environment_rotation, ..self }
    }

    /// Whether the environment is drawn as a skybox behind the models; false by default.
    pub const fn with_sky(self, sky: bool) -> Self {
        Self { sky, ..self }
    }

    /// The shadow map settings, for the lights that cast shadows.
    pub const fn with_shadows(self, shadows: ShadowOptions) -> Self {
        Self { shadows, ..self }
    }

    /// Screen-space ambient occlusion; `None` by default.
    pub const fn with_ambient_occlusion(self, ambient_occlusion: Option<AmbientOcclusion>) -> Self {
        Self { ambient_occlusion, ..self }
    }

    /// The fog, which affects the models but not the sky; `None` by default. Its colour is sRGB, like a clear colour.
    pub const fn with_fog(self, fog: Option<Fog>) -> Self {
        Self { fog, ..self }
    }

    /// The exposure, which multiplies the colour before tone mapping; 1 by default. For a float target, exposure
    /// and tone mapping are left to [`Finish`](super::Finish).
    pub const fn with_exposure(self, exposure: f32) -> Self {
        Self { exposure, ..self }
    }

    /// The tone mapping curve; Khronos PBR Neutral by default. It is ignored for a float target.
    pub const fn with_tone_mapping(self, tone_mapping: ToneMapping) -> Self {
        Self { tone_mapping, ..self }
    }

    /// The anisotropic filtering level of maps that have mipmaps and linear magnification; 8 by default.
    ///
    /// 1 leaves their samplers unchanged. An alpha-tested base colour map is never filtered anisotropically, since
    /// that would reduce its coverage.
    pub const fn with_max_anisotropy(self, max_anisotropy: u32) -> Self {
        Self { max_anisotropy, ..self }
    }
}

settings! {
    /// The shadow map settings of a [`ModelBatch`](super::ModelBatch).
    #[derive(Clone, Copy, Debug, PartialEq)]
    ShadowOptions {
        /// The size of each cascade's shadow map, in texels: a power of two from 256 to 4096; 2048 by default. A
        /// spot light's map is half that size, and each of a point light's six is a quarter. A spot light with an
        /// outer angle above 1.1 radians counts as a point light.
        size, with_size: u32;
        /// The number of cascades of a directional light, from 1 to 4; 4 by default.
        cascades, with_cascades: u32;
        /// The maximum distance from the camera of a directional light's shadows. With `None`, the default, they
        /// cover everything in view.
        distance, with_distance: Option<f32>;
        /// The radius of the shadow filter (PCF), from 0 to 2 texels; 1 by default.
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
            "{cascades} cascades are outside the range of 1 to 4"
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
            "a shadow distance of {distance} must be finite and above 0"
        );
        Ok(())
    }
}

impl Default for ShadowOptions {
    fn default() -> Self {
        Self::new()
    }
}
