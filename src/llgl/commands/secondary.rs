//! Command buffers that others execute.

use std::rc::Rc;

use super::{CommandBuffer, CommandBufferMode, Phase, RenderPassEncoder};
use crate::error::{Result, ensure};
use crate::llgl::context::Disturbed;
use crate::llgl::ffi;

impl CommandBuffer {
    /// Lets a secondary buffer draw. It will do so with the target, the viewports, the scissors and
    /// the render condition of the pass that executes it.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) unless the buffer is secondary, has
    /// not dispatched, and has no other encoder.
    pub fn inherit_render_pass(&self) -> Result<RenderPassEncoder> {
        let mut this = self.record()?;
        let is_secondary = this.mode == CommandBufferMode::Secondary;
        ensure!(is_secondary, InvalidOperation, "only a secondary command buffer inherits a pass");
        ensure!(!this.inherits_pass, InvalidOperation, "a render pass is already open");
        ensure!(
            !this.recording.dispatches,
            InvalidOperation,
            "a secondary command buffer either draws or dispatches"
        );
        this.bound.drop_compute_pipeline();
        (this.inherits_pass, this.recording.draws) = (true, true);
        Ok(RenderPassEncoder(Self(self.0.clone())))
    }

    /// Runs a secondary buffer: inside a pass if that draws, and outside one if it dispatches. It
    /// starts with nothing bound, and what this buffer has bound stays so. Only the uniforms of
    /// shared shaders keep the values that it sets.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is not secondary.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if it has not ended or does not
    ///   suit this place, and during stream output.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) in a deferred buffer that has stored: LLGL
    ///   has no barrier between the two.
    /// - Those of [`submit`](crate::llgl::CommandQueue::submit), for what has changed since it ended.
    pub fn execute(&self, secondary: &CommandBuffer) -> Result<()> {
        let is_secondary = secondary.0.borrow().mode == CommandBufferMode::Secondary;
        let mut this = self.record_primary()?;
        ensure!(is_secondary, InvalidArgument, "only a secondary command buffer can be executed");
        let other = secondary.0.borrow();
        let recording = &other.recording;
        ensure!(
            other.phase == Phase::Ended,
            InvalidOperation,
            "the secondary buffer has not been ended"
        );
        this.check_not_streaming("executing a secondary buffer")?;
        ensure!(
            !if this.is_in_pass() { recording.dispatches } else { recording.draws },
            InvalidOperation,
            "a secondary buffer draws inside a render pass, and dispatches outside one"
        );
        ensure!(
            this.recording.stored.is_empty(),
            Unsupported,
            "a deferred command buffer cannot execute another after a dispatch or a draw that stores"
        );
        if recording.is_dual_source {
            this.check_dual_source()?;
        }
        recording.check()?;

        let _previous = this.restore_blend_factors();
        this.apply_sample_mask(u32::MAX);
        this.apply_built_ins(Default::default());
        // SAFETY: the secondary buffer has ended, keeps all that it names, and has been checked. If
        // this buffer runs later, it holds it, and checks then that it is unchanged.
        unsafe { ffi::execute(this.raw(), other.raw()) };
        if !this.live {
            this.recording.secondaries.push((Self(Rc::clone(&secondary.0)), other.generation));
            recording.stored.iter().for_each(|resource| this.recording.note_stored(resource));
        } else if let Some(gl) = this.context().gl().filter(|_| !recording.stored.is_empty()) {
            gl.full_barrier();
        }
        this.bind_again(Disturbed::PIPELINE | Disturbed::VERTICES);
        Ok(())
    }
}
