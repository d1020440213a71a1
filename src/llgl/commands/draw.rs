//! Draws and dispatches. OpenGL checks none of what is checked here.

use std::ops::Range;

use super::bindings::Vertices;
use super::deferred::IndexedDraw;
use super::{CommandBuffer, Recorder, RenderPassEncoder};
use crate::descriptor::check_range;
use crate::error::{Error, Result, bail, ensure, error};
use crate::llgl::vertex_input::VertexInput;
use crate::llgl::{PipelineState, Resource, ffi};

impl RenderPassEncoder {
    /// Draws each of `instances` from a range of the bound vertices. A shader with no inputs needs
    /// none bound. An empty range draws nothing.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if no graphics pipeline is bound,
    ///   something that its shaders read is not, or an input is integers on one side only.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a range runs backwards, or past the end of
    ///   a vertex buffer.
    pub fn draw(&self, vertices: Range<u32>, instances: Range<u32>) -> Result<()> {
        let this = self.record()?;
        let Some(count) = this.check_draw(&vertices, &instances)? else { return Ok(()) };
        check_range("vertices", &vertices, count)?;
        this.wait_for_stores();
        let (length, copies) = (vertices.len() as u32, instances.len() as u32);
        // SAFETY: all that the pipeline reads is bound and held, and the ranges are inside it.
        unsafe { ffi::draw(this.raw(), length, vertices.start, copies, instances.start) };
        Ok(())
    }

    /// Draws each of `instances` from a range of the bound indices, adding `vertex_offset` to each.
    /// The largest value of the index format restarts a strip.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw). A vertex buffer and an index buffer must be bound, and every
    /// index must name a vertex.
    pub fn draw_indexed(
        &self,
        indices: Range<u32>,
        vertex_offset: i32,
        instances: Range<u32>,
    ) -> Result<()> {
        let mut guard = self.record()?;
        let this = &mut *guard;
        let vertex_count = this.check_draw(&indices, &instances)?;
        let bound = this.bound.indices.as_ref().filter(|_| this.bound.vertices.is_some());
        let Some((buffer, held)) = bound.and_then(|b| Some((b, b.0.indices.as_ref()?))) else {
            bail!(InvalidOperation, "an indexed draw needs a vertex buffer and an index buffer");
        };
        let Some(vertex_count) = vertex_count else { return Ok(()) };
        held.check(&indices, vertex_offset, vertex_count)?;
        if !this.live {
            let (buffer, version, range) = (buffer.clone(), held.version.get(), indices.clone());
            let draw = IndexedDraw { buffer, version, range, vertex_offset, vertex_count };
            this.recording.indexed_draws.push(draw);
        }
        this.wait_for_stores();
        let (length, copies) = (indices.len() as u32, instances.len() as u32);
        // SAFETY: as in `draw`, and each index names a bound vertex. If the indices change before a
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
        Ok(())
    }
}

impl CommandBuffer {
    /// Runs the bound compute pipeline. All later work sees what it stores.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) inside a render pass, or if no
    ///   compute pipeline is bound or something that its shader uses is not.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a count passes the device's limit.
    pub fn dispatch(&self, work_groups: [u32; 3]) -> Result<()> {
        let mut guard = self.record()?;
        let this = &mut *guard;
        ensure!(this.pass.is_none(), InvalidOperation, "compute cannot run in a render pass");
        let pipeline = this.check_pipeline(false)?.clone();
        let limit = this.context().ready()?.caps.limits.max_compute_shader_work_groups;
        ensure!(
            (0..3).all(|axis| work_groups[axis] <= limit[axis]),
            OutOfRange,
            "{work_groups:?} work groups pass the limit of {limit:?}"
        );
        this.wait_for_stores();
        // SAFETY: all that the pipeline uses is bound and held. Whoever made it has promised that
        // it stays inside its storage.
        unsafe { ffi::dispatch(this.raw(), work_groups) };

        if let Some(gl) = this.context().gl().filter(|_| this.live) {
            gl.full_barrier();
        } else if let Some(interface) = pipeline.interface() {
            let heap =
                this.bound.heap.iter().flat_map(|(heap, set)| heap.sets().nth(*set as usize));
            let layout = interface.layout.descriptor();
            let heaped = heap.flatten().map(|view| Some(&view.resource)).zip(&layout.heap_bindings);
            let single = this.bound.resources.iter().map(Option::as_ref).zip(&layout.bindings);
            let storage =
                heaped.chain(single).filter(|(_, binding)| binding.binding_type.is_storage());
            for resource in storage.filter_map(|(resource, _)| resource) {
                if !this.recording.stored.contains(resource) {
                    this.recording.stored.push(resource.clone());
                }
            }
        }
        Ok(())
    }
}

impl Recorder {
    /// Returns how many vertices are bound, or `None` if there is nothing to draw.
    #[inline]
    fn check_draw(&self, range: &Range<u32>, instances: &Range<u32>) -> Result<Option<u32>> {
        let program = &self.check_pipeline(true)?.0.program;
        for range in [range, instances] {
            ensure!(
                range.start <= range.end && range.end <= VertexInput::UNLIMITED,
                OutOfRange,
                "the range {range:?} runs backwards or past {}",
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
            "location {} is integers in only one of the shader and the vertex buffer",
            mismatched.trailing_zeros()
        );
        if is_empty {
            return Ok(None);
        }
        input.check_instances(instances)?;
        Ok(Some(input.vertex_count))
    }

    #[inline]
    fn check_pipeline(&self, graphics: bool) -> Result<&PipelineState> {
        let pipeline = self.bound.pipeline.as_ref();
        let Some(pipeline) = pipeline.filter(|pipeline| pipeline.0.state.is_some() == graphics)
        else {
            let kind = if graphics { "graphics" } else { "compute" };
            bail!(InvalidOperation, "no {kind} pipeline is bound");
        };
        if self.bound.missing != 0 || self.bound.incomplete {
            return Err(self.name_missing(pipeline));
        }
        Ok(pipeline)
    }

    #[cold]
    fn name_missing(&self, pipeline: &PipelineState) -> Error {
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
                "binding {index}, the {:?} {:?}, has not been set since the pipeline was",
                binding.binding_type,
                binding.name
            ),
            None => {
                error!(InvalidOperation, "no resource heap has been set since the pipeline was")
            }
        }
    }

    /// LLGL forgets a barrier when a pipeline is bound, so a deferred buffer asks for one just
    /// before each use.
    #[inline]
    fn wait_for_stores(&self) {
        for resource in &self.recording.stored {
            // SAFETY: the buffer is recording, and the resource is storage that is held.
            unsafe {
                match resource {
                    Resource::Buffer(buffer) => ffi::buffer_barrier(self.raw(), buffer.raw()),
                    Resource::Texture(texture) => ffi::texture_barrier(self.raw(), texture.raw()),
                    Resource::Sampler(_) => {}
                }
            }
        }
    }
}
