//! Checks a batch's options.

use glam::{Vec2, Vec3};

use super::cache::SceneCache;
use super::camera::Camera;
use super::environment::Environment;
use super::occlusion::AmbientOcclusion;
use super::options::{SceneOptions, ShadowOptions};
use super::tone::{LINEAR, check_strength, from_srgb, is_linear_target};
use crate::effects::Fog;
use crate::error::{Result, ensure};
use crate::graphics::{Capability, GraphicsDevice};

/// A batch's options, validated and converted to shader values.
pub(super) struct Settings {
    pub camera: Camera,
    pub environment: Environment,
    pub environment_intensity: f32,
    pub environment_rotation: f32,
    pub sky: bool,
    pub shadows: ShadowOptions,
    pub ambient_occlusion: Option<AmbientOcclusion>,
    pub fog: (Vec3, f32, f32),
    pub tone: Vec2,
    pub max_anisotropy: u32,
    /// Whether the batch only precompiles shaders, and so also runs the optional passes.
    pub is_preparing: bool,
}

impl Settings {
    pub fn new(
        device: &mut GraphicsDevice,
        cache: &mut SceneCache,
        options: &SceneOptions<'_>,
    ) -> Result<Self> {
        let SceneOptions {
            environment_intensity,
            environment_rotation,
            sky,
            shadows,
            max_anisotropy,
            ..
        } = *options;
        let camera = Camera::new(options.view, options.projection)?;
        device.check_depth_direction(camera.is_reversed)?;
        let tone = options.tone_mapping.with_exposure(options.exposure)?;
        check_strength("an environment intensity", environment_intensity)?;
        ensure!(
            environment_rotation.is_finite(),
            InvalidArgument,
            "an environment rotation of {environment_rotation} is not finite"
        );
        ensure!(max_anisotropy > 0, OutOfRange, "a max_anisotropy of 0 is below the limit of 1");
        shadows.check()?;
        options.ambient_occlusion.map_or(Ok(()), |occlusion| occlusion.check())?;
        let (color, per_depth, at_eye) = Fog::ramp(options.fog);
        let color = from_srgb(color);
        let is_finite = color.is_finite() && per_depth.is_finite() && at_eye.is_finite();
        ensure!(is_finite, InvalidArgument, "the fog {:?} is not finite", options.fog);
        let environment = match options.environment {
            Some(environment) => {
                environment.filtered.0.usable_id(device, "used").map(|_| environment.clone())?
            }
            None => cache.environment(device, environment_intensity == 0.0)?,
        };
        Ok(Self {
            camera,
            environment,
            environment_intensity,
            environment_rotation,
            sky,
            shadows,
            ambient_occlusion: options.ambient_occlusion.filter(|_| environment_intensity > 0.0),
            fog: (color, per_depth, at_eye),
            tone: if is_linear_target(device) { LINEAR } else { tone },
            max_anisotropy: if device.supports(Capability::AnisotropicFiltering) {
                max_anisotropy
            } else {
                1
            },
            is_preparing: device.is_preparing(),
        })
    }
}
