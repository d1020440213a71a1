//! Screen-space ambient occlusion.
//!
//! Occlusion must be known before a surface is shaded, so the opaque surfaces' depth is first drawn into a separate
//! target. That also keeps it independent of the multisampling, stencil and queries of the user's target.

use glam::{DMat4, DVec3, DVec4, UVec2, Vec2, Vec4, dvec4, vec2, vec4};

use super::cache::SizeCache;
use super::camera::{Camera, REVERSE};
use super::depth::{DepthScale, depth_target, plain_target};
use super::fullscreen::{FullscreenPass, FullscreenShader, as_vector};
use super::painter::Painter;
use super::rows::Programs;
use super::shading::Pass;
use super::tone::check_strength;
use crate::error::{Result, ensure};
use crate::graphics::{
    Clear, CompareFunction, DepthFormat, GraphicsDevice, PixelCenter, RasterizerState,
    RenderTarget2D, SurfaceFormat, settings,
};

settings! {
    /// Settings for screen-space ambient occlusion (GTAO), which darkens environment light in creases and corners.
    ///
    /// Direct light is not affected. Pass it to
    /// [`SceneOptions::with_ambient_occlusion`](super::SceneOptions::with_ambient_occlusion).
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[doc(alias("SSAO", "GTAO"))]
    AmbientOcclusion {
        /// The greatest distance at which one surface occludes another, in world units; 1 by default.
        radius, with_radius: f32;
        /// The exponent applied to the unoccluded fraction. 1, the default, is close to ray-traced occlusion, and
        /// higher is darker.
        strength, with_strength: f32;
        /// The resolution of the occlusion passes, as a fraction of the viewport's, from 0.25 to 1; 0.5 by default.
        resolution, with_resolution: f32;
    }
}

impl AmbientOcclusion {
    /// The defaults.
    pub const fn new() -> Self {
        Self { radius: 1.0, strength: 1.0, resolution: 0.5 }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { radius, strength, resolution } = *self;
        ensure!(
            radius > 0.0 && radius.is_finite(),
            InvalidArgument,
            "an occlusion radius of {radius} must be finite and above 0"
        );
        ensure!(
            (0.25..=1.0).contains(&resolution),
            OutOfRange,
            "an occlusion resolution of {resolution} is outside 0.25 to 1"
        );
        check_strength("an occlusion strength", strength)
    }

    /// The radius in view space, since the view matrix may have a scale.
    fn radius_for(&self, camera: &Camera) -> f32 {
        self.radius * camera.depth.truncate().length()
    }

    /// The value of `cna_OcclusionSetting`.
    pub(super) fn setting(&self, camera: &Camera) -> Vec2 {
        vec2(self.resolution.recip(), 0.1 * self.radius_for(camera))
    }
}

impl Default for AmbientOcclusion {
    fn default() -> Self {
        Self::new()
    }
}

#[derive(Clone)]
pub(super) struct OcclusionTargets {
    surfaces: RenderTarget2D,
    depth: RenderTarget2D,
    noisy: RenderTarget2D,
    /// The texture for `cna_Occlusion`.
    pub result: RenderTarget2D,
}

impl SizeCache<OcclusionTargets> {
    pub fn for_viewport(
        &mut self,
        device: &mut GraphicsDevice,
        options: AmbientOcclusion,
    ) -> Result<OcclusionTargets> {
        let size = (device.viewport_pixels().as_vec2() * options.resolution).ceil();
        let size = size.as_uvec2().max(UVec2::ONE);
        let make = || {
            Ok(OcclusionTargets {
                surfaces: depth_target(device, size, DepthFormat::Depth32Float)?,
                depth: plain_target(device, size, SurfaceFormat::Single)?,
                noisy: plain_target(device, size, SurfaceFormat::HalfVector2)?,
                result: plain_target(device, size, SurfaceFormat::Vector2)?,
            })
        };
        self.get(size, make).cloned()
    }
}

impl Painter<'_> {
    pub fn ambient_occlusion(
        &mut self,
        device: &mut GraphicsDevice,
        programs: &mut Programs,
        (options, targets): &(AmbientOcclusion, OcclusionTargets),
    ) -> Result<()> {
        let (camera, queue) = (self.scene.camera, self.queue);
        let occludes = |item: &u32| {
            let group = queue.drawn(*item).group;
            group.part().has_triangles() && group.key.depth_layer == 0
        };
        self.lists.prepass.occluders.clear();
        self.lists.prepass.occluders.extend(queue.opaque.iter().copied().filter(occludes));
        device.internal_pass(&targets.surfaces, |device| {
            device.clear_with(Clear::new().with_depth(0.0))?;
            let pass =
                Pass::new(self.scene.origin, REVERSE * camera.view_projection, camera.winding);
            let states = (CompareFunction::GreaterEqual, RasterizerState::CULL_NONE);
            self.occluders(device, programs, (pass, PixelCenter::OpenGl), states)
        })?;

        let to_clip =
            DMat4::from_cols(DVec4::X * 2.0, DVec4::Y * -2.0, DVec4::Z, dvec4(-1.0, 1.0, 0.0, 1.0));
        let DepthScale([dividend, divisor]) = DepthScale::linear(camera, to_clip, true);
        let values = [as_vector(targets.depth.bounds()), Vec4::ZERO, dividend, divisor];
        let surfaces = targets.surfaces.depth_texture(device)?;
        let linear = FullscreenPass::reading(FullscreenShader::DEPTH, &surfaces, &values);
        device.internal_pass(&targets.depth, |device| linear.draw(device))?;

        let [at_eye, further] = [0.0, 1.0].map(|depth| frame_at(camera, depth));
        let far = (camera.depth_at(1.0) * 0.9999).min(1e14) as f32;
        let setting = vec4(options.radius_for(camera), options.strength, far, 0.0);
        let values = [at_eye.as_vec4(), (further - at_eye).as_vec4(), setting];
        let search = FullscreenPass::reading(FullscreenShader::OCCLUSION, &targets.depth, &values);
        device.internal_pass(&targets.noisy, |device| search.draw(device))?;
        let mut blur =
            FullscreenPass::reading(FullscreenShader::OCCLUSION_BLUR, &targets.noisy, &values);
        blur.textures[2] = Some(&targets.depth);
        device.internal_pass(&targets.result, |device| blur.draw(device))
    }
}

/// The top left corner and size of the frustum at a view depth, along the screen's axes.
fn frame_at(camera: &Camera, depth: f64) -> DVec4 {
    let edges = |[bottom_left, _, top_left, top_right]: [DVec3; 4]| {
        (top_left, top_right - top_left, bottom_left - top_left)
    };
    let (_, right, down) = edges(camera.corners_at(1.0));
    let (right, down) = (right.normalize(), down.normalize());
    let (corner, width, height) = edges(camera.corners_at(depth));
    dvec4(corner.dot(right), corner.dot(down), width.dot(right), height.dot(down))
}
