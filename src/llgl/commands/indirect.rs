//! Draws and dispatches whose arguments are in a buffer.
//!
//! The GPU reads the arguments, so Rust cannot validate them, and LLGL's context has no robust buffer access.

use bytemuck::{Pod, Zeroable};

use super::{CommandBuffer, Recorder, RenderPassEncoder};
use crate::descriptor::{BufferUsage, MAX_BUFFER_BYTES};
use crate::error::{Result, ensure};
use crate::llgl::{Buffer, Resource, ffi};

/// The arguments of one draw of [`draw_indirect`](RenderPassEncoder::draw_indirect), as laid out in the buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct DrawIndirectArguments {
    /// The vertex count.
    pub num_vertices: u32,
    /// The instance count.
    pub num_instances: u32,
    /// The first vertex.
    pub first_vertex: u32,
    /// The first instance.
    pub first_instance: u32,
}

/// The arguments of one draw of [`draw_indexed_indirect`](RenderPassEncoder::draw_indexed_indirect), as laid out in
/// the buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct DrawIndexedIndirectArguments {
    /// The index count.
    pub num_indices: u32,
    /// The instance count.
    pub num_instances: u32,
    /// The first index.
    pub first_index: u32,
    /// The base vertex, which is added to each index.
    pub vertex_offset: i32,
    /// The first instance.
    pub first_instance: u32,
}

/// The arguments of [`dispatch_indirect`](CommandBuffer::dispatch_indirect), as laid out in the buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct DispatchIndirectArguments {
    /// The work group counts in x, y and z.
    pub num_work_groups: [u32; 3],
}

impl RenderPassEncoder {
    /// Issues `num_commands` draws whose [`DrawIndirectArguments`] are in `buffer`, `stride_bytes` apart. A stride
    /// of 0 means tightly packed.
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
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if `num_commands` is 0, or the arguments run past the end of
    ///   the buffer.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) in a deferred command buffer whose shaders have written to
    ///   `buffer`, because LLGL cannot record the barrier.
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

    /// Like [`draw_indirect`](Self::draw_indirect), but indexed, with [`DrawIndexedIndirectArguments`].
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
    /// Dispatches the bound compute pipeline with the [`DispatchIndirectArguments`] in `buffer`.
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
    /// Validates an argument buffer, keeps it alive, and returns the effective stride.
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
            "indirect offset {offset} and stride {step} must be multiples of 4, \
             with a stride of {size} to {MAX_BUFFER_BYTES}"
        );
        ensure!(count > 0, OutOfRange, "0 commands are below the limit of 1");
        buffer.check_range(offset, step * (count as usize - 1) + size)?;
        ensure!(
            !self.recording.stored.contains(&Resource::from(buffer)),
            Unsupported,
            "a deferred command buffer cannot read indirect arguments that its shaders wrote; use a second one"
        );
        self.keep(buffer);
        self.record_storage_barriers();
        Ok(step as u32)
    }
}
