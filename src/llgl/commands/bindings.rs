//! Commands that bind a pipeline and what it reads.

use std::cell::Cell;

use super::{CommandBuffer, Recorder};
use crate::error::{Result, bail, ensure, error};
use crate::llgl::fixed_state::check_blend_factor;
use crate::llgl::program::{Interface, UniformRoute};
use crate::llgl::vertex_input::VertexInput;
use crate::llgl::{Buffer, BufferArray, PipelineState, Resource, ResourceHeap, ffi};

pub(super) enum Vertices {
    Buffer(Buffer),
    Array(BufferArray),
}

impl Vertices {
    #[inline]
    pub fn input(&self) -> Option<&VertexInput> {
        match self {
            Self::Buffer(buffer) => buffer.0.vertices.as_ref(),
            Self::Array(array) => Some(&array.0.input),
        }
    }
}

/// What a command buffer has bound.
pub(super) struct Bound {
    pub pipeline: Option<PipelineState>,
    /// One for each of the layout's bindings.
    pub resources: Vec<Option<Resource>>,
    pub heap: Option<(ResourceHeap, u32)>,
    /// Bit n is set while the pipeline lacks `resources[n]`.
    pub missing: u128,
    /// Whether it lacks a heap, or a layout.
    pub incomplete: bool,
    stencil_reference: u8,
    blend_factor: [f32; 4],
    sample_mask: Cell<u32>,
    pub vertices: Option<Vertices>,
    pub indices: Option<Buffer>,
}

impl Bound {
    pub fn new() -> Self {
        Self {
            pipeline: None,
            resources: Vec::with_capacity(u128::BITS as usize),
            heap: None,
            missing: 0,
            incomplete: false,
            stencil_reference: 0,
            blend_factor: [0.0; 4],
            sample_mask: Cell::new(u32::MAX),
            vertices: None,
            indices: None,
        }
    }

    pub fn clear(&mut self) {
        self.resources.clear();
        (self.pipeline, self.heap, self.vertices, self.indices) = (None, None, None, None);
    }

    pub fn drop_compute_pipeline(&mut self) {
        if self.pipeline.take_if(|pipeline| pipeline.0.state.is_none()).is_some() {
            self.resources.clear();
            self.heap = None;
        }
    }

    #[inline]
    fn interface(&self) -> Result<&Interface> {
        let interface = self.pipeline.as_ref().and_then(PipelineState::interface);
        interface.ok_or_else(|| error!(InvalidOperation, "no pipeline with a layout is bound"))
    }

    fn graphics_state(&self) -> Result<&crate::descriptor::GraphicsState> {
        let state = self.pipeline.as_ref().and_then(|pipeline| pipeline.0.state.as_ref());
        state.ok_or_else(|| error!(InvalidOperation, "no graphics pipeline is bound"))
    }
}

impl CommandBuffer {
    /// Binds a pipeline, with its stencil reference and blend factor. Its resources and heap must
    /// be set afterwards.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) for a compute pipeline inside a
    ///   render pass.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a sample mask in a deferred buffer.
    pub fn set_pipeline_state(&self, pipeline: &PipelineState) -> Result<()> {
        let mut this = self.record()?;
        if let Some(state) = &pipeline.0.state {
            ensure!(
                state.blend.sample_mask == u32::MAX || this.is_immediate(),
                Unsupported,
                "a deferred command buffer cannot apply a sample mask"
            );
            this.bound.stencil_reference = state.stencil.reference;
            this.bound.blend_factor = state.blend.blend_factor;
        } else {
            ensure!(this.pass.is_none(), InvalidOperation, "compute cannot run in a render pass");
            this.unbind_independent_blend();
        }
        let (bound, interface) = (&mut this.bound, pipeline.interface());
        bound.heap = None;
        bound.resources.clear();
        bound.resources.resize(interface.map_or(0, |interface| interface.needs.len()), None);
        (bound.missing, bound.incomplete) = match interface {
            Some(interface) => (interface.required, interface.requires_heap),
            None => (0, !pipeline.0.program.is_self_contained()),
        };
        let _previous = bound.pipeline.replace(pipeline.clone());
        this.apply_pipeline();
        this.keep(pipeline);
        Ok(())
    }

    /// Replaces the bound pipeline's stencil reference, for both faces.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) with no graphics pipeline bound.
    pub fn set_stencil_reference(&self, reference: u8) -> Result<()> {
        let mut this = self.record()?;
        if this.bound.graphics_state()?.stencil.test_enabled {
            this.bound.stencil_reference = reference;
            // SAFETY: the buffer is recording.
            unsafe { ffi::set_stencil_reference(this.raw(), reference.into()) };
        }
        Ok(())
    }

    /// Replaces the bound pipeline's blend factor.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) with no graphics pipeline bound.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is not finite.
    pub fn set_blend_factor(&self, factor: [f32; 4]) -> Result<()> {
        let mut this = self.record()?;
        this.bound.graphics_state()?;
        check_blend_factor(factor)?;
        this.bound.blend_factor = factor;
        // SAFETY: the buffer is recording.
        unsafe { ffi::set_blend_factor(this.raw(), factor) };
        Ok(())
    }

    /// Fills one of the [`bindings`](crate::llgl::PipelineLayoutDescriptor::bindings) of the bound
    /// pipeline's layout.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) with no layout bound.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if there is no such binding, or a buffer is
    ///   smaller than its block.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the resource is not what the
    ///   binding and the shader take.
    pub fn set_resource(&self, descriptor: u32, resource: impl Into<Resource>) -> Result<()> {
        let (mut this, resource, index) = (self.record()?, resource.into(), descriptor as usize);
        let interface = this.bound.interface()?;
        let bindings = &interface.layout.descriptor().bindings;
        let Some(binding) = bindings.get(index) else {
            bail!(OutOfRange, "binding {descriptor} is not in a layout of {}", bindings.len());
        };
        resource.check_kind(binding)?;
        interface.needs[index].check(&binding.name, &resource, resource.size_bytes())?;
        // SAFETY: the resource is of the binding's kind, and is held while it is bound.
        unsafe { ffi::set_resource(this.raw(), descriptor, resource.raw()) };
        this.keep(&resource);
        this.bound.resources[index] = Some(resource);
        this.bound.missing &= !(1 << index);
        Ok(())
    }

    /// Fills the heap bindings of the bound pipeline's layout from one of the heap's sets.
    ///
    /// # Errors
    ///
    /// As for [`set_resource`](Self::set_resource), and
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the heap has another layout.
    pub fn set_resource_heap(&self, heap: &ResourceHeap, descriptor_set: u32) -> Result<()> {
        let mut this = self.record()?;
        let Interface { layout, heap_needs, .. } = this.bound.interface()?;
        ensure!(heap.0.layout == *layout, InvalidArgument, "the heap was made for another layout");
        let Some(views) = heap.sets().nth(descriptor_set as usize) else {
            let count = heap.num_descriptor_sets();
            bail!(OutOfRange, "set {descriptor_set} is not in a heap of {count}");
        };
        let bindings = &layout.descriptor().heap_bindings;
        for ((need, view), binding) in heap_needs.iter().zip(views).zip(bindings) {
            need.check(&binding.name, &view.resource, view.bytes().len())?;
        }
        // SAFETY: a pipeline of the heap's layout is bound, the heap has this set, and it is held.
        unsafe { ffi::set_resource_heap(this.raw(), heap.0.object.raw(), descriptor_set) };
        this.keep(heap);
        this.bound.heap = Some((heap.clone(), descriptor_set));
        this.bound.incomplete = false;
        Ok(())
    }

    /// Sets the layout's [`uniforms`](crate::llgl::PipelineLayoutDescriptor::uniforms) from `first`
    /// on, as many as `data` holds. It has no padding, and `T` is made of 32-bit numbers.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) with no layout bound.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if `data` runs past the last uniform.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is empty, is not aligned to
    ///   4 bytes, or stops inside a uniform.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for an array, or a member of an element of
    ///   one, in a deferred buffer. LLGL would record one element and later read them all.
    pub fn set_uniforms<T: bytemuck::NoUninit>(&self, first: u32, data: &[T]) -> Result<()> {
        let Ok(words @ [_, ..]) = bytemuck::try_cast_slice(data) else {
            bail!(InvalidArgument, "uniform data must be one or more aligned 32-bit words");
        };
        self.record()?.set_uniforms(first as usize, words)
    }

    /// Binds one vertex buffer. A shader input that it does not supply has an unspecified value.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is not a vertex buffer.
    pub fn set_vertex_buffer(&self, buffer: &Buffer) -> Result<()> {
        let mut this = self.record()?;
        if !matches!(&this.bound.vertices, Some(Vertices::Buffer(bound)) if bound == buffer) {
            ensure!(buffer.0.vertices.is_some(), InvalidArgument, "{buffer:?} holds no vertices");
            let _previous = this.bound.vertices.replace(Vertices::Buffer(buffer.clone()));
            this.apply_vertices();
            this.keep(buffer);
        }
        Ok(())
    }

    /// Binds several vertex buffers, in place of whichever were bound.
    ///
    /// # Errors
    ///
    /// Only [those of every command](Self).
    pub fn set_vertex_buffer_array(&self, array: &BufferArray) -> Result<()> {
        let mut this = self.record()?;
        if !matches!(&this.bound.vertices, Some(Vertices::Array(bound)) if bound == array) {
            let _previous = this.bound.vertices.replace(Vertices::Array(array.clone()));
            this.apply_vertices();
            this.keep(array);
        }
        Ok(())
    }

    /// Binds an index buffer.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is not an index buffer.
    pub fn set_index_buffer(&self, buffer: &Buffer) -> Result<()> {
        let mut this = self.record()?;
        if this.bound.indices.as_ref() != Some(buffer) {
            ensure!(buffer.0.indices.is_some(), InvalidArgument, "{buffer:?} holds no indices");
            let _previous = this.bound.indices.replace(buffer.clone());
            this.apply_indices();
            this.keep(buffer);
        }
        Ok(())
    }
}

impl Recorder {
    #[inline]
    fn set_uniforms(&self, first: usize, words: &[u32]) -> Result<()> {
        let Interface { layout, uniforms, .. } = self.bound.interface()?;
        let (mut end, mut left) = (first, words.len());
        while left > 0 {
            let Some(route) = uniforms.get(end) else {
                bail!(OutOfRange, "uniform {end} is not in a layout of {}", uniforms.len());
            };
            let name = || &layout.descriptor().uniforms[end].name;
            ensure!(
                (1..=left).contains(&route.words),
                InvalidArgument,
                "uniform {:?} takes {} bytes, but {} are left for it",
                name(),
                route.words * 4,
                left * 4
            );
            ensure!(
                self.is_immediate()
                    || route.direct.is_none() && route.words * 4 == route.uniform_type.size_bytes(),
                Unsupported,
                "a deferred command buffer cannot set the array {:?}; use a constant buffer",
                name()
            );
            (end, left) = (end + 1, left - route.words);
        }

        let mut rest = words;
        for (index, route) in (first as u32..).zip(&uniforms[first..end]) {
            let UniformRoute { uniform_type, words, active_words, direct } = route;
            match (direct, self.context().gl()) {
                _ if *active_words == 0 => {}
                (Some(location), Some(gl)) => {
                    gl.set_current_uniform(location, *uniform_type, &rest[..*active_words]);
                }
                // SAFETY: LLGL reads every active element, and `rest` holds them. It then steps by
                // one element, so it is told that size and stops.
                _ => unsafe {
                    let element_bytes = uniform_type.size_bytes() as u16;
                    ffi::set_uniforms(self.raw(), index, rest.as_ptr(), element_bytes);
                },
            }
            rest = &rest[*words..];
        }
        Ok(())
    }

    /// The reference and the factor are always dynamic, because LLGL's pool does not tell static
    /// ones from dynamic ones. Setting the reference is also what sets the stencil comparison.
    pub(super) fn apply_pipeline(&self) {
        let Some(pipeline) = &self.bound.pipeline else { return };
        // SAFETY: the buffer is recording, and the pipeline has linked and is held.
        unsafe {
            ffi::set_pipeline_state(self.raw(), pipeline.0.object.raw());
            let Some(state) = &pipeline.0.state else { return };
            ffi::set_blend_factor(self.raw(), self.bound.blend_factor);
            if state.stencil.test_enabled {
                ffi::set_stencil_reference(self.raw(), self.bound.stencil_reference.into());
            }
            self.apply_sample_mask(state.blend.sample_mask);
        }
    }

    /// After a clear of colour, LLGL restores one attachment's write mask to them all. So blending
    /// that is independent gives way first, to a plain pipeline of the same program. Returns whether
    /// it did. It must also do so when the buffer ends, since the next one's clear cannot know.
    pub(super) fn unbind_independent_blend(&self) -> bool {
        let independent = |pipeline: &&PipelineState| {
            pipeline.0.state.as_ref().is_some_and(|state| state.blend.independent_blend_enabled)
        };
        let Some(pipeline) = self.bound.pipeline.as_ref().filter(independent) else { return false };
        // SAFETY: the buffer is recording, and the pipeline that is held holds this one.
        unsafe { ffi::set_pipeline_state(self.raw(), pipeline.0.program.plain_pipeline()) };
        true
    }

    /// Runs a command that clears, and keeps what is bound.
    pub(super) fn clearing(&self, clear: impl FnOnce()) {
        let unbound = self.unbind_independent_blend();
        clear();
        if unbound {
            self.apply_pipeline();
            self.apply_resources();
        }
    }

    /// LLGL takes a sample mask and never applies it.
    pub(super) fn apply_sample_mask(&self, mask: u32) {
        if self.bound.sample_mask.replace(mask) != mask
            && let Some(gl) = self.context().gl()
        {
            gl.set_sample_mask(mask);
        }
    }

    pub(super) fn apply_resources(&self) {
        // SAFETY: each of these was checked against the bound pipeline when it was set.
        unsafe {
            for (descriptor, resource) in (0..).zip(&self.bound.resources) {
                if let Some(resource) = resource {
                    ffi::set_resource(self.raw(), descriptor, resource.raw());
                }
            }
            if let Some((heap, set)) = &self.bound.heap {
                ffi::set_resource_heap(self.raw(), heap.0.object.raw(), *set);
            }
        }
    }

    pub(super) fn apply_vertices(&self) {
        // SAFETY: the buffer is recording, and these are vertex buffers that are held.
        unsafe {
            match &self.bound.vertices {
                Some(Vertices::Buffer(buffer)) => ffi::set_vertex_buffer(self.raw(), buffer.raw()),
                Some(Vertices::Array(array)) => {
                    ffi::set_vertex_buffer_array(self.raw(), array.0.object.raw());
                }
                None => {}
            }
        }
    }

    pub(super) fn apply_indices(&self) {
        if let Some(buffer) = &self.bound.indices {
            // SAFETY: the buffer is recording, and this is an index buffer that is held.
            unsafe { ffi::set_index_buffer(self.raw(), buffer.raw()) };
        }
    }
}
