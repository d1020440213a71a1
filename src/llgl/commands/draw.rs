//! Draws and dispatches. OpenGL checks none of what is checked here.

use std::ops::Range;

use super::bindings::{Bound, Vertices};
use super::deferred::IndexedDraw;
use super::{CommandBuffer, Recorder, RenderPassEncoder};
use crate::descriptor::check_range;
use crate::error::{Error, Result, bail, ensure, error};
use crate::llgl::buffer::Indices;
use crate::llgl::vertex_input::VertexInput;
use crate::llgl::{Buffer, BufferUsage, PipelineState, Resource, ffi};

impl RenderPassEncoder {
    /// Draws a range of vertices, once for each of `instances`.
    ///
    /// A vertex shader with no inputs needs no vertex buffer. An empty range draws nothing.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if no graphics pipeline is bound, a resource that
    ///   its shaders use is unbound, or an attribute is an integer in only one of the shader and the buffer. Also
    ///   if stream output writes to a bound vertex buffer, or dual-source blending targets several attachments.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a range runs backwards, or past the end of
    ///   a vertex buffer.
    #[inline]
    pub fn draw(&self, vertices: Range<u32>, instances: Range<u32>) -> Result<()> {
        let mut this = self.record()?;
        let Some(count) = this.check_draw(&vertices, &instances)? else { return Ok(()) };
        check_range("vertices", &vertices, count)?;
        this.record_storage_barriers();
        let (length, copies) = (vertices.len() as u32, instances.len() as u32);
        // SAFETY: all that the pipeline reads is bound and held, and the ranges are inside it.
        unsafe { ffi::draw(this.raw(), length, vertices.start, copies, instances.start) };
        this.note_stores();
        Ok(())
    }

    /// Draws a range of the bound index buffer, once for each of `instances`.
    ///
    /// `vertex_offset` (the base vertex) is added to each index. The index format's maximum value is the primitive
    /// restart index.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw). A vertex buffer and an index buffer must be bound, and every index must be
    /// within the vertex buffers.
    #[inline]
    pub fn draw_indexed(
        &self,
        indices: Range<u32>,
        vertex_offset: i32,
        instances: Range<u32>,
    ) -> Result<()> {
        let mut guard = self.record()?;
        let this = &mut *guard;
        let vertex_count = this.check_draw(&indices, &instances)?;
        let (buffer, held) = this.bound.index_buffer()?;
        let Some(vertex_count) = vertex_count else { return Ok(()) };
        held.check(&indices, vertex_offset, vertex_count)?;
        if !this.live {
            let (buffer, version, range) = (buffer.clone(), held.version.get(), indices.clone());
            let draw = IndexedDraw { buffer, version, range, vertex_offset, vertex_count };
            this.recording.indexed_draws.push(draw);
        }
        this.record_storage_barriers();
        let (length, copies) = (indices.len() as u32, instances.len() as u32);
        // SAFETY: as in `draw`, and each index is within the bound vertices. If the indices change before a
        // deferred draw runs, `submit` checks them again.
        unsafe {
            ffi::draw_indexed(
                this.raw(),
                length,
                indices.start,
                vertex_offset,
                copies,
                instances.start,
            );
        }
        this.note_stores();
        Ok(())
    }
}

impl CommandBuffer {
    /// Dispatches the bound compute pipeline. Its storage writes are visible to all later commands.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) inside a render pass, if no compute pipeline is
    ///   bound, or if a resource that its shader uses is unbound.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a work group count exceeds the device's limit.
    pub fn dispatch(&self, work_groups: [u32; 3]) -> Result<()> {
        let mut this = self.record()?;
        this.check_dispatch()?;
        let limit = this.context().ready()?.caps.limits.max_compute_shader_work_groups;
        ensure!(
            (0..3).all(|axis| work_groups[axis] <= limit[axis]),
            OutOfRange,
            "{work_groups:?} work groups exceed the limit of {limit:?}"
        );
        this.record_storage_barriers();
        // SAFETY: all that the pipeline uses is bound and held. Its creator has guaranteed that its storage
        // accesses are in bounds.
        unsafe { ffi::dispatch(this.raw(), work_groups) };
        this.recording.dispatches = true;
        this.note_stores();
        Ok(())
    }
}

impl Bound {
    #[inline]
    pub fn index_buffer(&self) -> Result<(&Buffer, &Indices)> {
        let bound = self.indices.as_ref().filter(|_| self.vertices.is_some());
        bound.and_then(|buffer| Some((buffer, buffer.0.indices.as_ref()?))).ok_or_else(|| {
            error!(InvalidOperation, "an indexed draw needs a vertex buffer and an index buffer")
        })
    }
}

impl Recorder {
    pub(super) fn check_dispatch(&mut self) -> Result<()> {
        ensure!(!self.is_in_pass(), InvalidOperation, "compute cannot run in a render pass");
        ensure!(
            !self.recording.draws,
            InvalidOperation,
            "a secondary command buffer either draws or dispatches"
        );
        self.check_heap();
        self.check_pipeline(false).map(drop)
    }

    /// A live buffer learns of a rewritten heap from the dirty flags. Any other checks here.
    #[inline]
    fn check_heap(&mut self) {
        if !self.live {
            self.bound.drop_rewritten_heap();
        }
    }

    /// Makes the bound pipeline's storage writes visible to later commands.
    #[inline(always)]
    pub(super) fn note_stores(&mut self) {
        if self.bound.pipeline.as_ref().is_some_and(|pipeline| pipeline.0.stores) {
            self.publish_stores();
        }
    }

    fn publish_stores(&mut self) {
        if let Some(gl) = self.context().gl().filter(|_| self.live) {
            gl.full_barrier();
        } else if let Some(interface) =
            self.bound.pipeline.as_ref().and_then(PipelineState::interface)
        {
            let layout = interface.layout.descriptor();
            let set = self.bound.heap.as_ref().map(|(heap, set, _)| heap.set(*set));
            let entries = set.iter().flat_map(|set| set.iter());
            let heaped = entries.map(|entry| Some(&entry.resource)).zip(&layout.heap_bindings);
            let single = self.bound.resources.iter().map(Option::as_ref).zip(&layout.bindings);
            let storage =
                heaped.chain(single).filter(|(_, binding)| binding.binding_type.is_storage());
            for resource in storage.filter_map(|(resource, _)| resource) {
                self.recording.note_stored(resource);
            }
        }
    }

    /// OpenGL allows dual-source blending into only one attachment, and otherwise draws nothing.
    pub(super) fn check_dual_source(&mut self) -> Result<()> {
        self.recording.is_dual_source = true;
        let colors = self.pass.iter().flat_map(|pass| pass.target.formats().colors).flatten();
        let count = colors.count();
        ensure!(
            count <= 1,
            InvalidOperation,
            "dual-source blending allows one colour attachment, but the target has {count}"
        );
        Ok(())
    }

    /// Returns how many vertices are bound, or `None` if there is nothing to draw.
    #[inline(always)]
    pub(super) fn check_draw(
        &mut self,
        range: &Range<u32>,
        instances: &Range<u32>,
    ) -> Result<Option<u32>> {
        self.check_heap();
        if self.check_pipeline(true)?.0.is_dual_source {
            self.check_dual_source()?;
        }
        if !self.stream_outputs.is_empty() {
            let mut read = self.bound.vertices.iter().flat_map(Vertices::buffers);
            ensure!(
                !read.any(|buffer| self.stream_outputs.contains(buffer)),
                InvalidOperation,
                "a draw cannot read a buffer that its stream output writes"
            );
        }
        let program = &self.bound.pipeline.as_ref().expect("it has been checked").0.program;
        for range in [range, instances] {
            ensure!(
                range.start <= range.end && range.end <= VertexInput::UNLIMITED,
                OutOfRange,
                "the range {range:?} is reversed or ends past {}",
                VertexInput::UNLIMITED
            );
        }
        let is_empty = range.is_empty() || instances.is_empty();
        let Some(input) = self.bound.vertices.as_ref().and_then(Vertices::input) else {
            ensure!(program.locations == 0, InvalidOperation, "no vertex buffer is bound");
            return Ok((!is_empty).then_some(VertexInput::UNLIMITED));
        };
        let mismatched = (program.integers ^ input.integers) & program.locations & input.locations;
        ensure!(
            mismatched == 0,
            InvalidOperation,
            "location {} is an integer attribute in only one of the shader and the vertex buffer",
            mismatched.trailing_zeros()
        );
        if is_empty {
            return Ok(None);
        }
        input.check_instances(instances)?;
        Ok(Some(input.vertex_count))
    }

    #[inline]
    pub(super) fn check_pipeline(&self, graphics: bool) -> Result<&PipelineState> {
        let pipeline = self.bound.pipeline.as_ref();
        let Some(pipeline) = pipeline.filter(|pipeline| pipeline.0.state.is_some() == graphics)
        else {
            let kind = if graphics { "graphics" } else { "compute" };
            bail!(InvalidOperation, "no {kind} pipeline is bound");
        };
        if self.bound.missing != 0 || self.bound.incomplete {
            return Err(self.missing_binding_error(pipeline));
        }
        Ok(pipeline)
    }

    #[cold]
    fn missing_binding_error(&self, pipeline: &PipelineState) -> Error {
        let Some(interface) = pipeline.interface() else {
            return error!(
                InvalidOperation,
                "the shaders use resources, but the pipeline has no layout"
            );
        };
        let index = self.bound.missing.trailing_zeros() as usize;
        match interface.layout.descriptor().bindings.get(index) {
            Some(binding) => error!(
                InvalidOperation,
                "binding {index}, the {:?} {:?}, has not been set since the pipeline was bound",
                binding.binding_type,
                binding.name
            ),
            None => {
                error!(
                    InvalidOperation,
                    "no resource heap has been set since the pipeline was bound, or since the heap was rewritten"
                )
            }
        }
    }

    /// LLGL discards a pending barrier when a pipeline is bound, so a deferred buffer records one just before each
    /// draw or dispatch.
    #[inline]
    pub(super) fn record_storage_barriers(&self) {
        for resource in &self.recording.stored {
            // SAFETY: the buffer is recording, and the resource is storage that is held.
            unsafe {
                match resource {
                    Resource::Buffer(buffer)
                        if matches!(buffer.descriptor().usage, BufferUsage::Texel(_)) =>
                    {
                        self.context().record_image_barrier(self.raw());
                    }
                    Resource::Buffer(buffer) => ffi::buffer_barrier(self.raw(), buffer.raw()),
                    Resource::Texture(texture) => ffi::texture_barrier(self.raw(), texture.raw()),
                    // Only an immediate buffer binds a view, and it has a barrier after each write.
                    Resource::Sampler(_) | Resource::TextureView(_) => {}
                }
            }
        }
    }
}
