//! Internal render passes, which run in the middle of a user's frame and leave the device's state unchanged.

use glam::UVec2;

use super::GraphicsDevice;
use super::state::DrawState;
use crate::error::Result;
use crate::graphics::{DepthFormat, RenderTargetBinding, SurfaceFormat};

impl GraphicsDevice {
    /// Runs `work` with `target` bound and the default states. Neither `target` nor the user's target is cleared.
    pub(crate) fn internal_pass(
        &mut self,
        target: impl Into<RenderTargetBinding>,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.internal_pass_layered(&[target.into()], work)
    }

    /// Like `internal_pass`, for several layers of one target. The user's target can be sampled during the pass.
    pub(crate) fn internal_pass_layered(
        &mut self,
        layers: &[RenderTargetBinding],
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.end_pass()?;
        let mut saved = std::mem::take(&mut self.spare_targets);
        saved.extend_from_slice(layers);
        std::mem::swap(&mut saved, &mut self.targets);
        saved.iter().for_each(|target| target.set_bound(false));
        layers[0].set_bound(true);
        let outcome = self.preserving_states(|device| {
            device.state = DrawState::new(layers[0].size());
            work(device).and(device.end_pass())
        });
        layers[0].set_bound(false);
        saved.iter().for_each(|target| target.set_bound(true));
        self.spare_targets = std::mem::replace(&mut self.targets, saved);
        self.spare_targets.clear();
        outcome.and_then(|()| layers[0].fill_mips(self))
    }

    /// The colour and depth formats of the first bound target, or of the back buffer.
    pub(crate) fn target_formats(&self) -> (SurfaceFormat, DepthFormat) {
        let color = self.targets.first().map(|target| target.options().format);
        (color.unwrap_or_default(), self.depth_format())
    }

    /// Whether draws only compile their shaders.
    pub(crate) fn is_preparing(&self) -> bool {
        self.state.is_preparing
    }

    /// Whether an occlusion query is running.
    pub(crate) fn is_counting_samples(&self) -> bool {
        self.running_query.is_some()
    }

    /// The viewport's size in physical pixels.
    pub(crate) fn viewport_pixels(&self) -> UVec2 {
        self.physical_viewport().1.round().as_uvec2()
    }
}
