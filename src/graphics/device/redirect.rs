//! Sends a user's draws into another target for a while, without discarding the one that was bound.

use super::GraphicsDevice;
use crate::error::Result;
use crate::graphics::{MAX_TARGETS, Rectangle, RenderTargetBinding, Viewport};

/// What was bound before.
pub(crate) struct Redirection {
    targets: [Option<RenderTargetBinding>; MAX_TARGETS],
    logical_size: glam::UVec2,
    viewport: Viewport,
    scissor: Rectangle,
}

impl GraphicsDevice {
    /// `target` preserves its contents.
    pub(crate) fn redirect(&mut self, target: RenderTargetBinding) -> Result<Redirection> {
        let earlier = Redirection {
            targets: std::array::from_fn(|slot| self.targets.get(slot).cloned()),
            logical_size: self.canvas().logical,
            viewport: self.state.viewport,
            scissor: self.state.scissor,
        };
        self.set_render_target(target).map(|()| earlier)
    }

    /// Binds the earlier targets again, and clears none of them.
    pub(crate) fn end_redirection(&mut self, earlier: Redirection) -> Result<()> {
        self.set_back_buffer()?;
        self.end_pass()?;
        self.targets.extend(earlier.targets.into_iter().flatten());
        self.targets.iter().for_each(|target| target.set_bound(true));
        self.reset_rectangles();
        // The back buffer may have been resized meanwhile.
        if self.canvas().logical == earlier.logical_size {
            (self.state.viewport, self.state.scissor) = (earlier.viewport, earlier.scissor);
        }
        Ok(())
    }
}
