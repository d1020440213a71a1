//! Draws and dispatches whose arguments are in a buffer.
//!
//! The GPU reads those, so Rust cannot check them, and LLGL's context has no robust buffer access.

use bytemuck::{Pod, Zeroable};

use super::{CommandBuffer, Recorder, RenderPassEncoder};
use crate::descriptor::{BufferUsage, MAX_BUFFER_BYTES};
use crate::error::{Result, ensure};
use crate::llgl::{Buffer, Resource, ffi};

/// One draw, as [`draw_indirect`](RenderPassEncoder::draw_indirect) reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct DrawIndirectArguments {
    /// How many vertices.
    pub num_vertices: u32,
    /// How many instances.
    pub num_instances: u32,
    /// The first vertex.
    pub first_vertex: u32,
    /// The first instance.
    pub first_instance: u32,
}

/// One draw, as [`draw_indexed_indirect`](RenderPassEncoder::draw_indexed_indirect) reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct DrawIndexedIndirectArguments {
    /// How many indices.
    pub num_indices: u32,
    /// How many instances.
    pub num_instances: u32,
    /// The first index.
    pub first_index: u32,
    /// What is added to each index.
    pub vertex_offset: i32,
    /// The first instance.
    pub first_instance: u32,
}

/// What [`dispatch_indirect`](CommandBuffer::dispatch_indirect) reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct DispatchIndirectArguments {
    /// Along each axis.
    pub num_work_groups: [u32; 3],
}

impl RenderPassEncoder {
    /// Makes `num_commands` draws from [`DrawIndirectArguments`] that lie `stride_bytes` apart. A
    /// stride of 0 is no padding.
    ///
    /// # Safety
    ///
    /// When the draws run, each must have ranges that [`draw`](Self::draw) would accept.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw), and:
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the buffer is not
    ///   [`Indirect`](BufferUsage::Indirect), the offset or the stride is not a multiple of 4, or
    ///   the arguments overlap.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if there are none, or they run past the end.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) in a deferred buffer whose shaders have
    ///   stored into `buffer`: LLGL has no barrier between the two.
    pub unsafe fn draw_indirect(
        &self,
        buffer: &Buffer,
        offset_bytes: usize,
        num_commands: u32,
        stride_bytes: u32,
    ) -> Result<()> {
        let mut this = self.record()?;
        this.check_draw(&(0..0), &(0..0))?;
        let stride = this.prepare::<DrawIndirectArguments>(
            buffer,
            offset_bytes,
            num_commands,
            stride_bytes,
        )?;
        // SAFETY: all that the pipeline reads is bound and held, the arguments are inside their
        // buffer, and the caller vouches for their values.
        unsafe { ffi::draw_indirect(this.raw(), buffer.raw(), offset_bytes, num_commands, stride) };
        this.note_stores();
        Ok(())
    }

    /// The same, from [`DrawIndexedIndirectArguments`].
    ///
    /// # Safety
    ///
    /// When the draws run, each must have ranges and indices that
    /// [`draw_indexed`](Self::draw_indexed) would accept.
    ///
    /// # Errors
    ///
    /// As for [`draw_indirect`](Self::draw_indirect). A vertex buffer and an index buffer must be
    /// bound.
    pub unsafe fn draw_indexed_indirect(
        &self,
        buffer: &Buffer,
        offset_bytes: usize,
        num_commands: u32,
        stride_bytes: u32,
    ) -> Result<()> {
        let mut this = self.record()?;
        this.check_draw(&(0..0), &(0..0))?;
        this.bound.index_buffer()?;
        let stride = this.prepare::<DrawIndexedIndirectArguments>(
            buffer,
            offset_bytes,
            num_commands,
            stride_bytes,
        )?;
        // SAFETY: as in `draw_indirect`.
        unsafe {
            ffi::draw_indexed_indirect(this.raw(), buffer.raw(), offset_bytes, num_commands, stride)
        };
        this.note_stores();
        Ok(())
    }
}

impl CommandBuffer {
    /// Runs the bound compute pipeline with [`DispatchIndirectArguments`].
    ///
    /// # Safety
    ///
    /// When it runs, the counts must be ones that [`dispatch`](Self::dispatch) would accept.
    ///
    /// # Errors
    ///
    /// As for [`dispatch`](Self::dispatch), and for the buffer as for
    /// [`draw_indirect`](RenderPassEncoder::draw_indirect).
    pub unsafe fn dispatch_indirect(&self, buffer: &Buffer, offset_bytes: usize) -> Result<()> {
        let mut this = self.record()?;
        this.check_dispatch()?;
        this.prepare::<DispatchIndirectArguments>(buffer, offset_bytes, 1, 0)?;
        // SAFETY: as in `draw_indirect`.
        unsafe { ffi::dispatch_indirect(this.raw(), buffer.raw(), offset_bytes) };
        this.recording.dispatches = true;
        this.note_stores();
        Ok(())
    }
}

impl Recorder {
    /// Checks and keeps a buffer of arguments, and returns their real stride.
    fn prepare<T>(
        &mut self,
        buffer: &Buffer,
        offset: usize,
        count: u32,
        stride: u32,
    ) -> Result<u32> {
        let offered = self.context().ready()?.caps.features.has_indirect_drawing;
        ensure!(offered, Unsupported, "the device has no indirect drawing");
        let is_indirect = buffer.descriptor().usage == BufferUsage::Indirect;
        ensure!(is_indirect, InvalidArgument, "{buffer:?} is not an Indirect buffer");
        let size = size_of::<T>();
        let step = if stride == 0 { size } else { stride as usize };
        ensure!(
            offset.is_multiple_of(4)
                && step.is_multiple_of(4)
                && (size..=MAX_BUFFER_BYTES).contains(&step),
            InvalidArgument,
            "arguments of {size} bytes cannot start at {offset} and lie {step} apart; both must be multiples of 4"
        );
        ensure!(count > 0, OutOfRange, "0 commands are below the limit of 1");
        buffer.check_range(offset, step * (count as usize - 1) + size)?;
        ensure!(
            !self.recording.stored.contains(&Resource::from(buffer)),
            Unsupported,
            "a deferred command buffer cannot read arguments that it has stored; use a second buffer"
        );
        self.keep(buffer);
        self.wait_for_stores();
        Ok(step as u32)
    }
}
