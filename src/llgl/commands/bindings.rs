//! Commands that bind pipelines, resources, and vertex and index buffers.

use std::cell::Cell;
use std::rc::Rc;

use super::deferred::HeapUse;
use super::{CommandBuffer, Recorder};
use crate::descriptor::{BuiltInDescriptor, llgl_enum};
use crate::error::{Result, bail, ensure, error};
use crate::llgl::fixed_state::check_blend_factor;
use crate::llgl::interface::Interface;
use crate::llgl::layout::Slot;
use crate::llgl::vertex_input::VertexInput;
use crate::llgl::{Buffer, BufferArray, PipelineState, Resource, ResourceHeap, TextureView, ffi};

llgl_enum! {
    /// The faces that a stencil reference value applies to.
    StencilFace { FrontAndBack, Front, Back }
}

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

    pub fn buffers(&self) -> &[Buffer] {
        match self {
            Self::Buffer(buffer) => std::slice::from_ref(buffer),
            Self::Array(array) => array.buffers(),
        }
    }
}

/// What a command buffer has bound.
pub(super) struct Bound {
    pub pipeline: Option<PipelineState>,
    /// The pipeline that LLGL has bound, while `pipeline` was applied only by changing blend factors directly.
    known_to_llgl: Cell<Option<PipelineState>>,
    /// One for each of the layout's bindings.
    pub resources: Vec<Option<Resource>>,
    /// The heap, its descriptor set, and the set's version when it was validated.
    pub heap: Option<(ResourceHeap, u32, u64)>,
    /// Bit n is set while the pipeline needs `resources[n]` and it is unset.
    pub missing: u128,
    /// Whether the pipeline still needs a heap, or a layout.
    pub incomplete: bool,
    /// For front and back faces.
    stencil_references: [u8; 2],
    blend_factor: [f32; 4],
    sample_mask: Cell<u32>,
    pub vertices: Option<Vertices>,
    pub indices: Option<Buffer>,
}

impl Bound {
    pub fn new() -> Self {
        Self {
            pipeline: None,
            known_to_llgl: Cell::new(None),
            resources: Vec::with_capacity(u128::BITS as usize),
            heap: None,
            missing: 0,
            incomplete: false,
            stencil_references: [0; 2],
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

    /// Unbinds a rewritten descriptor set: its old resources may be freed, and its new ones are not validated.
    pub fn drop_rewritten_heap(&mut self) {
        let is_stale = |(heap, set, version): &mut (ResourceHeap, u32, u64)| {
            heap.0.versions[*set as usize].get() != *version
        };
        if self.heap.take_if(is_stale).is_some() {
            self.incomplete = self.interface().is_ok_and(|interface| interface.requires_heap);
        }
    }

    #[inline]
    pub fn interface(&self) -> Result<&Interface> {
        let interface = self.pipeline.as_ref().and_then(PipelineState::interface);
        interface.ok_or_else(|| error!(InvalidOperation, "no pipeline with a layout is bound"))
    }

    fn graphics_state(&self) -> Result<&crate::descriptor::GraphicsState> {
        let state = self.pipeline.as_ref().and_then(|pipeline| pipeline.0.state.as_ref());
        state.ok_or_else(|| error!(InvalidOperation, "no graphics pipeline is bound"))
    }
}

impl CommandBuffer {
    /// Binds a pipeline, and applies its stencil reference and blend factor.
    ///
    /// Bind its resource heap afterwards. Also bind its resources, unless the previous pipeline had the same
    /// shaders and layout.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) for a compute pipeline inside a
    ///   render pass, and during stream output.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) in a deferred command buffer, if the pipeline has a sample
    ///   mask or non-default `built_ins`.
    #[inline]
    pub fn set_pipeline_state(&self, pipeline: &PipelineState) -> Result<()> {
        let mut this = self.record()?;
        this.check_not_streaming("binding a pipeline")?;
        if this.swap_blend_factors(pipeline) { Ok(()) } else { this.set_pipeline(pipeline) }
    }

    /// Overrides the bound pipeline's stencil reference value, for both faces.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) with no graphics pipeline bound.
    pub fn set_stencil_reference(&self, reference: u8) -> Result<()> {
        self.set_stencil_face_reference(reference, StencilFace::FrontAndBack)
    }

    /// Overrides the bound pipeline's stencil reference value, for front faces, back faces or both.
    ///
    /// # Errors
    ///
    /// As for [`set_stencil_reference`](Self::set_stencil_reference).
    pub fn set_stencil_face_reference(&self, reference: u8, face: StencilFace) -> Result<()> {
        let mut this = self.record()?;
        if this.bound.graphics_state()?.stencil.test_enabled {
            let [front, back] = this.bound.stencil_references;
            this.bound.stencil_references = match face {
                StencilFace::FrontAndBack => [reference; 2],
                StencilFace::Front => [reference, back],
                StencilFace::Back => [front, reference],
            };
            this.apply_stencil_references();
        }
        Ok(())
    }

    /// Overrides the bound pipeline's blend factor (the constant blend colour).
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

    /// Binds a resource to the entry at index `descriptor` of the bound pipeline layout's
    /// [`bindings`](crate::llgl::PipelineLayoutDescriptor::bindings).
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) with no layout bound.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if there is no such binding, or a buffer is
    ///   smaller than its block or larger than a storage block can be.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the resource's type does not match the binding
    ///   or the shader.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a texture view in a deferred buffer.
    #[inline(always)]
    pub fn set_resource(&self, descriptor: u32, resource: impl Into<Resource>) -> Result<()> {
        let (mut this, resource) = (self.record()?, resource.into());
        // A view with the same placeholder as the bound one passes the same checks, and LLGL has that bound
        // already.
        if let Resource::TextureView(view) = &resource
            && let Some(Some(Resource::TextureView(old))) =
                this.bound.resources.get(descriptor as usize)
            && old.placeholder() == view.placeholder()
        {
            this.bind_view(descriptor, view);
            this.bound.resources[descriptor as usize] = Some(resource);
            return Ok(());
        }
        this.set_resource(descriptor, resource)
    }

    /// Binds one of a heap's descriptor sets to the heap bindings of the bound pipeline's layout.
    ///
    /// # Errors
    ///
    /// As for [`set_resource`](Self::set_resource), and
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the heap has another layout. A
    /// texture view in a deferred buffer is [`Unsupported`](crate::ErrorKind::Unsupported).
    pub fn set_resource_heap(&self, heap: &ResourceHeap, descriptor_set: u32) -> Result<()> {
        let mut this = self.record()?;
        this.bound.interface()?.check_heap(heap, descriptor_set, this.is_immediate())?;
        let version = heap.0.versions[descriptor_set as usize].get();
        let _previous = this.bound.heap.replace((heap.clone(), descriptor_set, version));
        this.apply_heap();
        if let Some(pipeline) = this.bound.pipeline.clone().filter(|_| !this.live) {
            let heap = heap.clone();
            this.recording.heaps.push(HeapUse { pipeline, heap, set: descriptor_set, version });
        }
        this.bound.incomplete = false;
        Ok(())
    }

    /// Binds one vertex buffer. A shader input that it does not supply has an unspecified value.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is not a vertex buffer.
    #[inline]
    pub fn set_vertex_buffer(&self, buffer: &Buffer) -> Result<()> {
        let mut this = self.record()?;
        if !matches!(&this.bound.vertices, Some(Vertices::Buffer(bound)) if bound == buffer) {
            ensure!(
                buffer.0.vertices.is_some(),
                InvalidArgument,
                "{buffer:?} is not a vertex buffer"
            );
            let _previous = this.bound.vertices.replace(Vertices::Buffer(buffer.clone()));
            this.apply_vertices();
            this.keep(buffer);
        }
        Ok(())
    }

    /// Binds an array of vertex buffers, replacing any that were bound.
    ///
    /// # Errors
    ///
    /// Only [the errors common to all commands](Self).
    #[inline]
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
    #[inline]
    pub fn set_index_buffer(&self, buffer: &Buffer) -> Result<()> {
        let mut this = self.record()?;
        if this.bound.indices.as_ref() != Some(buffer) {
            ensure!(
                buffer.0.indices.is_some(),
                InvalidArgument,
                "{buffer:?} is not an index buffer"
            );
            let _previous = this.bound.indices.replace(buffer.clone());
            this.apply_indices();
            this.keep(buffer);
        }
        Ok(())
    }
}

impl Recorder {
    /// The fast path for a pipeline that differs from the bound one only in its blend factors. Returns whether it
    /// applied. It bypasses LLGL, which would send the whole blend state again.
    #[inline(always)]
    fn swap_blend_factors(&mut self, pipeline: &PipelineState) -> bool {
        let Bound { pipeline: Some(old), heap: None, known_to_llgl, .. } = &mut self.bound else {
            return false;
        };
        let (Some(from), Some(to), Some(gl)) =
            (&old.0.blending, &pipeline.0.blending, self.object.context.gl())
        else {
            return false;
        };
        let suits = self.live
            && from.others == to.others
            && Rc::ptr_eq(&old.0.program, &pipeline.0.program);
        if suits {
            gl.set_blend_factors(to.factors);
            let old = std::mem::replace(old, pipeline.clone());
            known_to_llgl.get_mut().get_or_insert(old);
        }
        suits
    }

    /// Restores the blend factors that LLGL has cached. Returns the pipeline that LLGL has bound, which must stay
    /// alive until another is bound.
    pub(super) fn restore_blend_factors(&self) -> Option<PipelineState> {
        let known = self.bound.known_to_llgl.take()?;
        self.context().gl()?.set_blend_factors(known.0.blending?.factors);
        Some(known)
    }

    fn set_pipeline(&mut self, pipeline: &PipelineState) -> Result<()> {
        if let Some(state) = &pipeline.0.state {
            ensure!(
                state.blend.sample_mask == u32::MAX || self.is_immediate(),
                Unsupported,
                "a deferred command buffer cannot apply a sample mask"
            );
            ensure!(
                state.built_ins == BuiltInDescriptor::default() || self.is_immediate(),
                Unsupported,
                "a deferred command buffer cannot apply {:?}",
                state.built_ins
            );
            self.bound.stencil_references = [state.stencil.reference; 2];
            self.bound.blend_factor = state.blend.blend_factor;
        } else {
            ensure!(!self.is_in_pass(), InvalidOperation, "compute cannot run in a render pass");
            self.unbind_independent_blend();
        }
        let (bound, interface) = (&mut self.bound, pipeline.interface());
        let keeps_resources = |old: &PipelineState| {
            old.interface().zip(interface).is_some_and(|(old, new)| std::ptr::eq(old, new))
        };
        if !bound.pipeline.as_ref().is_some_and(keeps_resources) {
            bound.resources.clear();
            bound.resources.resize(interface.map_or(0, |interface| interface.needs.len()), None);
            bound.missing = interface.map_or(0, |interface| interface.required);
        }
        bound.heap = None;
        bound.incomplete = interface
            .map_or_else(|| !pipeline.0.program.is_self_contained(), |own| own.requires_heap);
        let _previous = bound.pipeline.replace(pipeline.clone());
        self.apply_pipeline();
        self.keep(pipeline);
        Ok(())
    }

    fn set_resource(&mut self, descriptor: u32, resource: Resource) -> Result<()> {
        let (interface, index) = (self.bound.interface()?, descriptor as usize);
        let bindings = &interface.layout.descriptor().bindings;
        let Some(binding) = bindings.get(index) else {
            bail!(
                OutOfRange,
                "binding {descriptor} is out of range for a layout of {} bindings",
                bindings.len()
            );
        };
        resource.check_kind(binding)?;
        interface.needs[index].check(&binding.name, &resource, resource.size_bytes())?;
        ensure!(
            self.is_immediate() || !matches!(resource, Resource::TextureView(_)),
            Unsupported,
            "only an immediate command buffer can bind the texture view for {:?}",
            binding.name
        );
        self.apply_resource(descriptor, &resource);
        self.keep(&resource);
        self.bound.resources[index] = Some(resource);
        self.bound.missing &= !(1 << index);
        Ok(())
    }

    /// The stencil reference and blend factor are always dynamic, because LLGL's state pool does not distinguish
    /// static from dynamic ones. Setting the reference also sets the stencil comparison.
    pub(super) fn apply_pipeline(&self) {
        let _previous = self.restore_blend_factors();
        let Some(pipeline) = &self.bound.pipeline else { return };
        // SAFETY: the buffer is recording, and the pipeline has linked and is held.
        unsafe {
            ffi::set_pipeline_state(self.raw(), pipeline.0.object.raw());
            let Some(state) = &pipeline.0.state else { return };
            if pipeline.0.uses_blend_factor {
                ffi::set_blend_factor(self.raw(), self.bound.blend_factor);
            }
            if state.stencil.test_enabled {
                self.apply_stencil_references();
            }
            self.apply_sample_mask(state.blend.sample_mask);
            self.apply_built_ins(state.built_ins);
        }
    }

    fn apply_stencil_references(&self) {
        let [front, back] = self.bound.stencil_references.map(u32::from);
        // SAFETY: the buffer is recording.
        unsafe {
            ffi::set_stencil_reference(self.raw(), front, StencilFace::FrontAndBack as u32);
            if back != front {
                ffi::set_stencil_reference(self.raw(), back, StencilFace::Back as u32);
            }
        }
    }

    /// After a colour clear, LLGL restores one attachment's write mask to all of them. So a pipeline with
    /// independent blending is first replaced by a default pipeline of the same program. Returns whether it was.
    /// This is also needed when the buffer ends, since the next buffer's clear cannot know.
    pub(super) fn unbind_independent_blend(&self) -> bool {
        let independent = |pipeline: &&PipelineState| {
            pipeline.0.state.as_ref().is_some_and(|state| state.blend.independent_blend_enabled)
        };
        let Some(pipeline) = self.bound.pipeline.as_ref().filter(independent) else { return false };
        // SAFETY: the buffer is recording, and the bound pipeline keeps this one alive.
        unsafe { ffi::set_pipeline_state(self.raw(), pipeline.0.program.plain_pipeline()) };
        true
    }

    /// Runs a clear command, and preserves the bindings.
    pub(super) fn clearing(&self, clear: impl FnOnce()) {
        let unbound = self.unbind_independent_blend();
        clear();
        if unbound {
            self.apply_pipeline();
            self.apply_resources();
        }
    }

    /// LLGL accepts a sample mask but never applies it.
    #[inline]
    pub(super) fn apply_sample_mask(&self, mask: u32) {
        if self.bound.sample_mask.replace(mask) != mask
            && let Some(gl) = self.context().gl()
        {
            gl.set_sample_mask(mask);
        }
    }

    /// LLGL has no state for built-in variables. A deferred buffer runs with the defaults.
    #[inline]
    pub(super) fn apply_built_ins(&self, built_ins: BuiltInDescriptor) {
        if let Some(gl) = self.context().gl().filter(|_| self.live) {
            gl.set_built_ins(built_ins);
        }
    }

    /// The resource has been checked against the bound pipeline, and is held while it is bound.
    #[inline]
    fn apply_resource(&self, descriptor: u32, resource: &Resource) {
        // SAFETY: the buffer is recording, and the resource is of the binding's kind.
        unsafe { ffi::set_resource(self.raw(), descriptor, resource.raw()) };
        if let Resource::TextureView(view) = resource {
            self.bind_view(descriptor, view);
        }
    }

    #[inline]
    fn bind_view(&self, descriptor: u32, view: &TextureView) {
        if let Some(interface) = self.bound.pipeline.as_ref().and_then(PipelineState::interface) {
            let binding = &interface.layout.descriptor().bindings[descriptor as usize];
            view.bind(binding.slot, binding.binding_type.is_storage());
        }
    }

    pub(super) fn apply_resources(&self) {
        for (descriptor, resource) in (0..).zip(&self.bound.resources) {
            resource.as_ref().inspect(|resource| self.apply_resource(descriptor, resource));
        }
        self.apply_heap();
    }

    fn apply_heap(&self) {
        let Some((heap, set, _)) = &self.bound.heap else { return };
        // SAFETY: a pipeline of the heap's layout is bound, the heap has this set, and it is held.
        unsafe { ffi::set_resource_heap(self.raw(), heap.0.object.raw(), *set) };
        let entries = heap.set(*set);
        for Slot { source, binding } in &heap.0.layout.0.slots {
            let view = source.and_then(|source| entries.get(source)?.view.as_ref());
            view.inspect(|view| view.bind(binding.slot, binding.binding_type.is_storage()));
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
