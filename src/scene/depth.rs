//! Copies of a target's depth buffer that a shader can sample, whether or not the target is multisampled.

use glam::{DMat4, DVec4, UVec2, Vec4, dvec4};

use super::camera::{Camera, REVERSE};
use super::fullscreen::{FullscreenPass, FullscreenShader, as_vector};
use crate::error::Result;
use crate::graphics::{
    DepthFormat, GraphicsDevice, RenderTarget2D, RenderTargetOptions, SurfaceFormat, TargetCopies,
};

/// A render target for depth-only passes.
pub(super) fn depth_target(
    device: &mut GraphicsDevice,
    size: UVec2,
    format: DepthFormat,
) -> Result<RenderTarget2D> {
    let options =
        RenderTargetOptions::new().with_format(SurfaceFormat::Red8).with_depth_format(format);
    RenderTarget2D::new(device, size.x, size.y, options)
}

pub(super) fn plain_target(
    device: &mut GraphicsDevice,
    size: UVec2,
    format: SurfaceFormat,
) -> Result<RenderTarget2D> {
    RenderTarget2D::new(device, size.x, size.y, RenderTargetOptions::new().with_format(format))
}

/// How a copy converts depth: the numerator and denominator that `shaders/scene/depth.glsl` evaluates.
#[derive(Clone, Copy)]
pub(super) struct DepthScale(pub [Vec4; 2]);

impl DepthScale {
    /// The target's raw depth, negated if it is reversed, so that nearer is always less.
    pub fn signed(camera: &Camera) -> Self {
        Self([Vec4::Z * camera.away(), Vec4::W])
    }

    /// Linear view depth. `to_clip` maps the copy's texture coordinates and the target's depth to clip space.
    pub fn linear(camera: &Camera, to_clip: DMat4, is_reversed: bool) -> Self {
        let to_eye = camera.from_clip * if is_reversed { REVERSE * to_clip } else { to_clip };
        Self([-to_eye.row(2).as_vec4(), to_eye.row(3).as_vec4()])
    }

    /// Linear view depth, for a copy of the bound target's viewport.
    pub fn linear_in_viewport(camera: &Camera, device: &GraphicsDevice) -> Self {
        let (grid, size) = (viewport_grid(device).as_dvec4(), copy_size(device).as_dvec2());
        let viewport = device.viewport();
        let (least, range) =
            (f64::from(viewport.min_depth), f64::from(viewport.max_depth - viewport.min_depth));
        let range = range.max(1e-9);
        let to_clip = DMat4::from_cols(
            DVec4::X * size.x / grid.x,
            DVec4::Y * size.y / grid.y,
            DVec4::Z / range,
            dvec4(-grid.z / grid.x, -grid.w / grid.y, -least / range, 1.0),
        );
        Self::linear(camera, to_clip, camera.is_reversed)
    }
}

/// The size of a copy of the viewport.
pub(super) fn copy_size(device: &GraphicsDevice) -> UVec2 {
    device.viewport_area().size().as_uvec2().max(UVec2::ONE)
}

/// The value of `cna_ViewportGrid`.
pub(super) fn viewport_grid(device: &GraphicsDevice) -> Vec4 {
    let corner = device.viewport_area().position().as_vec2();
    device.raster_grid() - Vec4::from((glam::Vec2::ZERO, corner))
}

/// Fills `copy` from the viewport of the bound target.
pub(super) fn copy_depth(
    device: &mut GraphicsDevice,
    copies: &mut TargetCopies,
    DepthScale([dividend, divisor]): DepthScale,
    copy: &RenderTarget2D,
) -> Result<()> {
    let area = device.viewport_area();
    if area.size().min_element() == 0 {
        return Ok(());
    }
    let source = device.target_depth(area, copies)?;
    let shader = match source.texture.0.descriptor.samples {
        1 => FullscreenShader::DEPTH,
        _ => FullscreenShader::SAMPLED_DEPTH,
    };
    let values = [as_vector(area), Vec4::X * f32::from(source.is_bottom_up), dividend, divisor];
    let pass = FullscreenPass::reading(shader, &source.texture, &values);
    device.internal_pass(copy, |device| pass.draw(device))
}

/// A pool of targets for the scene's linear depth. A target that the game still references is not reused.
#[derive(Default)]
pub(super) struct SceneDepths {
    /// Each target, and whether it has been used since the last trim.
    targets: Vec<(RenderTarget2D, bool)>,
    copies: TargetCopies,
}

impl SceneDepths {
    /// A window resize goes through many sizes.
    const MAX_KEPT: usize = 8;

    /// A free target of the viewport's size.
    pub fn target(&mut self, device: &mut GraphicsDevice) -> Result<RenderTarget2D> {
        let size = copy_size(device);
        let free = self.targets.iter().position(|(own, _)| own.size() == size && !own.is_shared());
        let target = match free {
            Some(place) => self.targets.remove(place).0,
            None => plain_target(device, size, SurfaceFormat::Single)?,
        };
        self.targets.truncate(Self::MAX_KEPT - 1);
        self.targets.insert(0, (target.clone(), true));
        Ok(target)
    }

    pub fn fill(
        &mut self,
        device: &mut GraphicsDevice,
        camera: &Camera,
        target: &RenderTarget2D,
    ) -> Result<()> {
        let scale = DepthScale::linear_in_viewport(camera, device);
        copy_depth(device, &mut self.copies, scale, target)
    }

    pub fn trim(&mut self) {
        self.targets.retain_mut(|entry| std::mem::take(&mut entry.1));
        if self.targets.is_empty() {
            self.copies = TargetCopies::default();
        }
    }
}
