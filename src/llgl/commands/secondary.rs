//! Secondary command buffers.

use std::rc::Rc;

use super::{CommandBuffer, CommandBufferMode, Phase, RenderPassEncoder};
use crate::error::{Result, ensure};
use crate::llgl::context::DirtyBindings;
use crate::llgl::ffi;

impl CommandBuffer {
    /// Returns an encoder with which a secondary command buffer can draw.
    ///
    /// The draws use the target, viewports, scissors and render condition of the pass that executes the buffer.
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

    /// Executes a secondary command buffer: inside a pass if it draws, and outside one if it dispatches.
    ///
    /// The secondary buffer starts with nothing bound, and this buffer's bindings are preserved. Only the uniform
    /// values that it sets on shared shaders persist.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `secondary` is not a secondary buffer.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if it has not ended, draws outside a pass or
    ///   dispatches inside one, and during stream output.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) in a deferred buffer after a storage write, because LLGL
    ///   cannot record the barrier.
    /// - The errors of [`submit`](crate::llgl::CommandQueue::submit), for changes since it was recorded.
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
            "a deferred command buffer cannot execute another after a dispatch or a draw that uses storage"
        );
        if recording.is_dual_source {
            this.check_dual_source()?;
        }
        recording.check()?;

        let _previous = this.restore_blend_factors();
        this.apply_sample_mask(u32::MAX);
        this.apply_built_ins(Default::default());
        // SAFETY: the secondary buffer has ended, keeps its objects alive, and has been validated. If this buffer
        // runs later, it keeps the secondary alive, and checks then that it is unchanged.
        unsafe { ffi::execute(this.raw(), other.raw()) };
        if !this.live {
            this.recording.secondaries.push((Self(Rc::clone(&secondary.0)), other.generation));
            recording.stored.iter().for_each(|resource| this.recording.note_stored(resource));
        } else if let Some(gl) = this.context().gl().filter(|_| !recording.stored.is_empty()) {
            gl.full_barrier();
        }
        this.rebind(DirtyBindings::PIPELINE | DirtyBindings::VERTICES);
        Ok(())
    }
}
