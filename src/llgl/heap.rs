//! Resources, and heaps of them.

use std::ops::Range;
use std::rc::Rc;

use super::object::Object;
use super::{
    BindingDescriptor, BindingType, Buffer, PipelineLayout, RenderSystem, Sampler, Texture, ffi,
};
use crate::descriptor::BufferUsage;
use crate::error::{Result, ensure};

/// Anything that a binding takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resource {
    /// A constant or storage buffer.
    Buffer(Buffer),
    /// A texture.
    Texture(Texture),
    /// A sampler.
    Sampler(Sampler),
}

macro_rules! resources {
    ($($name:ident),+) => {$(
        impl From<&$name> for Resource {
            fn from(resource: &$name) -> Self {
                Self::$name(resource.clone())
            }
        }
    )+};
}

resources!(Buffer, Texture, Sampler);

impl Resource {
    pub(super) fn raw(&self) -> *mut ffi::Resource {
        // SAFETY: these only cast the pointer of a live object.
        unsafe {
            match self {
                Self::Buffer(buffer) => ffi::buffer_resource(buffer.raw()),
                Self::Texture(texture) => ffi::texture_resource(texture.raw()),
                Self::Sampler(sampler) => ffi::sampler_resource(sampler.0.object.raw()),
            }
        }
    }

    /// 0 unless it is a buffer.
    pub(super) fn size_bytes(&self) -> usize {
        if let Self::Buffer(buffer) = self { buffer.descriptor().size_bytes } else { 0 }
    }

    /// LLGL casts a resource to whatever its binding takes.
    pub(super) fn check_kind(&self, binding: &BindingDescriptor) -> Result<()> {
        let BindingDescriptor { ref name, binding_type, .. } = *binding;
        let suits = match (self, binding_type) {
            (Self::Buffer(buffer), _) => match buffer.descriptor().usage {
                BufferUsage::Constant => binding_type == BindingType::ConstantBuffer,
                BufferUsage::Storage | BufferUsage::StorageVertex(_) => {
                    binding_type == BindingType::StorageBuffer
                }
                BufferUsage::Vertex(_) | BufferUsage::Index(_) => false,
            },
            (Self::Texture(texture), BindingType::StorageTexture) => {
                let descriptor = texture.descriptor();
                descriptor.format.is_color_renderable() && descriptor.samples == 1
            }
            (Self::Texture(_), _) => binding_type == BindingType::Texture,
            (Self::Sampler(_), _) => binding_type == BindingType::Sampler,
        };
        ensure!(suits, InvalidArgument, "{name:?} takes a {binding_type:?}, which {self:?} is not");
        Ok(())
    }
}

/// One entry of a heap.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResourceViewDescriptor {
    /// What is bound.
    pub resource: Resource,
    /// The part of a buffer that is bound, or `None` for all of it.
    pub buffer_bytes: Option<Range<usize>>,
}

impl ResourceViewDescriptor {
    /// The whole of a resource.
    pub fn new(resource: impl Into<Resource>) -> Self {
        Self { resource: resource.into(), buffer_bytes: None }
    }

    /// A part of a buffer.
    pub fn buffer_range(buffer: &Buffer, bytes: Range<usize>) -> Self {
        Self { resource: buffer.into(), buffer_bytes: Some(bytes) }
    }

    pub(super) fn bytes(&self) -> Range<usize> {
        self.buffer_bytes.clone().unwrap_or(0..self.resource.size_bytes())
    }
}

handle! {
    /// Sets of resources, each of which fills the heap bindings of a layout.
    ResourceHeap(ResourceHeapData)
}

pub(super) struct ResourceHeapData {
    pub object: Object<ffi::ResourceHeap>,
    pub layout: PipelineLayout,
    views: Vec<ResourceViewDescriptor>,
}

impl RenderSystem {
    /// Makes a heap from one view for each heap binding of `layout`, set after set.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the views are not whole sets, or
    ///   one does not suit its binding or its [alignment](super::RenderingLimits).
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a range is empty or not in its buffer.
    pub fn create_resource_heap(
        &self,
        layout: &PipelineLayout,
        views: &[ResourceViewDescriptor],
    ) -> Result<ResourceHeap> {
        let context = &self.0;
        let limits = &context.ready()?.caps.limits;
        let bindings = &layout.descriptor().heap_bindings;
        let (count, set) = (views.len(), bindings.len());
        ensure!(
            count > 0 && count.is_multiple_of(set) && u32::try_from(count).is_ok(),
            InvalidArgument,
            "{count} views are not one or more sets of {set} heap bindings"
        );
        let convert = |(view, binding): (&ResourceViewDescriptor, &BindingDescriptor)| {
            view.resource.check_kind(binding)?;
            let (resource, bytes, name) = (view.resource.raw(), view.bytes(), &binding.name);
            let Resource::Buffer(buffer) = &view.resource else {
                ensure!(view.buffer_bytes.is_none(), InvalidArgument, "{name:?} takes no range");
                // LLGL's value for a view that is not of a buffer.
                return Ok(ffi::View { resource, offset: 0, size: u64::MAX });
            };
            ensure!(!bytes.is_empty(), OutOfRange, "the range {bytes:?} for {name:?} is empty");
            buffer.check_range(bytes.start, bytes.len())?;
            let alignment = match binding.binding_type {
                BindingType::ConstantBuffer => limits.min_constant_buffer_alignment,
                _ => limits.min_storage_buffer_alignment,
            };
            let (offset, size) = (bytes.start as u64, bytes.len() as u64);
            ensure!(
                offset.is_multiple_of(alignment),
                InvalidArgument,
                "the offset {offset} for {name:?} is not a multiple of {alignment}"
            );
            Ok(ffi::View { resource, offset, size })
        };
        let pairs = views.iter().zip(bindings.iter().cycle());
        let native = pairs.map(convert).collect::<Result<Vec<_>>>()?;
        // LLGL binds a buffer in order to ask for its size.
        context.disturb(super::context::Disturbed::VERTICES);
        // SAFETY: the views are whole sets and suit their bindings. The heap holds them and its
        // layout, and is new.
        let object = unsafe {
            let created = ffi::create_resource_heap(context.raw(), layout.0.object.raw(), &native);
            Object::adopt(context, created, ffi::release_resource_heap, "creating a resource heap")
        }?;
        let (layout, views) = (layout.clone(), views.to_vec());
        Ok(ResourceHeap(Rc::new(ResourceHeapData { object, layout, views })))
    }
}

impl ResourceHeap {
    /// How many sets the heap has.
    pub fn num_descriptor_sets(&self) -> u32 {
        self.sets().len() as u32
    }

    pub(super) fn sets(&self) -> std::slice::Chunks<'_, ResourceViewDescriptor> {
        self.0.views.chunks(self.0.layout.descriptor().heap_bindings.len())
    }
}
