//! Work of the library's own, in the middle of a user's frame, that leaves no trace on the device.

use glam::UVec2;

use super::GraphicsDevice;
use super::state::DrawState;
use crate::error::Result;
use crate::graphics::{DepthFormat, RenderTargetBinding, SurfaceFormat};

impl GraphicsDevice {
    /// Has `work` draw into `target`, from the default states. Neither that nor the user's own target
    /// is cleared.
    pub(crate) fn internal_pass(
        &mut self,
        target: impl Into<RenderTargetBinding>,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.internal_pass_layered(&[target.into()], work)
    }

    /// The same, into several layers of one target. The user's own can be read meanwhile.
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

    /// Of the first bound target, or of the back buffer.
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

    /// In the target's real pixels.
    pub(crate) fn viewport_pixels(&self) -> UVec2 {
        self.physical_viewport().1.round().as_uvec2()
    }
}
