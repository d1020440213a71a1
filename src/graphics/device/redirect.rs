//! Temporarily redirects a user's draws to another target, without discarding the contents of the bound one.

use super::GraphicsDevice;
use crate::error::Result;
use crate::graphics::{MAX_TARGETS, Rectangle, RenderTargetBinding, Viewport};

/// The targets, viewport and scissor to restore.
pub(crate) struct Redirection {
    targets: [Option<RenderTargetBinding>; MAX_TARGETS],
    logical_size: glam::UVec2,
    viewport: Viewport,
    scissor: Rectangle,
}

impl GraphicsDevice {
    /// Binds `target`, which must have `PreserveContents`.
    pub(crate) fn redirect(&mut self, target: RenderTargetBinding) -> Result<Redirection> {
        let earlier = Redirection {
            targets: std::array::from_fn(|slot| self.targets.get(slot).cloned()),
            logical_size: self.canvas().logical,
            viewport: self.state.viewport,
            scissor: self.state.scissor,
        };
        self.set_render_target(target).map(|()| earlier)
    }

    /// Rebinds the earlier targets without clearing them.
    pub(crate) fn end_redirection(&mut self, earlier: Redirection) -> Result<()> {
        self.set_back_buffer()?;
        self.end_pass()?;
        self.targets.extend(earlier.targets.into_iter().flatten());
        self.targets.iter().for_each(|target| target.set_bound(true));
        self.reset_viewport_and_scissor();
        // The back buffer may have been resized meanwhile.
        if self.canvas().logical == earlier.logical_size {
            (self.state.viewport, self.state.scissor) = (earlier.viewport, earlier.scissor);
        }
        Ok(())
    }
}
