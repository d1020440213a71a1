//! Heaps of resources.

use std::cell::{Cell, Ref, RefCell};
use std::ops::Range;
use std::rc::Rc;

use super::context::Disturbed;
use super::object::{Object, caught};
use super::texture_view::TextureView;
use super::{
    BindingDescriptor, BindingType, Buffer, PipelineLayout, RenderSystem, Resource, Texture,
    TextureViewDescriptor, ffi,
};
use crate::error::{Result, bail, ensure};

/// One entry of a heap.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResourceViewDescriptor {
    /// What is bound.
    pub resource: Resource,
    /// The part of a buffer that is bound, or `None` for all of it.
    pub buffer_bytes: Option<Range<usize>>,
    /// How a texture is seen, or `None` for as it is. Only an immediate command buffer can bind one.
    pub texture_view: Option<TextureViewDescriptor>,
}

impl ResourceViewDescriptor {
    /// The whole of a resource.
    pub fn new(resource: impl Into<Resource>) -> Self {
        Self { resource: resource.into(), buffer_bytes: None, texture_view: None }
    }

    /// A part of a buffer.
    pub fn buffer_range(buffer: &Buffer, bytes: Range<usize>) -> Self {
        Self { buffer_bytes: Some(bytes), ..Self::new(buffer) }
    }

    /// A view of a texture.
    pub fn texture_view(texture: &Texture, view: TextureViewDescriptor) -> Self {
        Self { texture_view: Some(view), ..Self::new(texture) }
    }
}

/// An entry that has been checked against its binding.
pub(super) struct Entry {
    /// What LLGL binds. For a view that is the stand-in.
    pub resource: Resource,
    /// Empty unless it is a buffer.
    pub bytes: Range<usize>,
    pub view: Option<TextureView>,
}

impl Entry {
    fn new(
        system: &RenderSystem,
        given: &ResourceViewDescriptor,
        binding: &BindingDescriptor,
    ) -> Result<Self> {
        let BindingDescriptor { ref name, binding_type, .. } = *binding;
        let view = match (&given.resource, &given.texture_view) {
            (Resource::TextureView(view), None) => Some(view.clone()),
            (_, None) => None,
            (Resource::Texture(texture), Some(view)) => {
                Some(system.create_texture_view(texture, view)?)
            }
            _ => bail!(InvalidArgument, "{name:?} is given a texture view of {:?}", given.resource),
        };
        let resource =
            view.as_ref().map_or_else(|| given.resource.clone(), |view| view.stand_in().into());
        resource.check_kind(binding)?;
        let bytes = given.buffer_bytes.clone().unwrap_or(0..resource.size_bytes());
        let Resource::Buffer(buffer) = &resource else {
            ensure!(given.buffer_bytes.is_none(), InvalidArgument, "{name:?} takes no range");
            return Ok(Self { resource, bytes, view });
        };
        ensure!(
            !binding_type.is_texel() || bytes == (0..resource.size_bytes()),
            Unsupported,
            "{name:?} takes no range: LLGL traps on any range of a texel buffer"
        );
        ensure!(!bytes.is_empty(), OutOfRange, "the range {bytes:?} for {name:?} is empty");
        buffer.check_range(bytes.start, bytes.len())?;
        let limits = &system.0.ready()?.caps.limits;
        let alignment = match binding_type {
            BindingType::ConstantBuffer => limits.min_constant_buffer_alignment,
            _ => limits.min_storage_buffer_alignment,
        };
        let offset = bytes.start as u64;
        ensure!(
            offset.is_multiple_of(alignment),
            InvalidArgument,
            "the offset {offset} for {name:?} is not a multiple of {alignment}"
        );
        Ok(Self { resource, bytes, view })
    }

    fn native(&self) -> ffi::View {
        // LLGL's value for the whole of any resource.
        const WHOLE: u64 = u64::MAX;
        let is_whole = self.bytes.len() == self.resource.size_bytes();
        let size = if is_whole { WHOLE } else { self.bytes.len() as u64 };
        ffi::View { resource: self.resource.raw(), offset: self.bytes.start as u64, size }
    }
}

handle! {
    /// Sets of resources, each of which fills the heap bindings of a layout.
    ResourceHeap(ResourceHeapData)
}

pub(super) struct ResourceHeapData {
    pub object: Object<ffi::ResourceHeap>,
    pub layout: PipelineLayout,
    entries: RefCell<Vec<Entry>>,
    /// For each set, a number that rises with every write.
    pub versions: Vec<Cell<u64>>,
}

impl RenderSystem {
    /// Makes a heap from one view for each heap binding of `layout`, set after set.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the views are not whole sets, or
    ///   one does not suit its binding, its texture or its [alignment](super::RenderingLimits).
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a range is empty or not in its resource.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a part of a texel buffer.
    pub fn create_resource_heap(
        &self,
        layout: &PipelineLayout,
        views: &[ResourceViewDescriptor],
    ) -> Result<ResourceHeap> {
        let context = &self.0;
        context.ready()?;
        let (count, set) = (views.len(), layout.descriptor().heap_bindings.len());
        ensure!(
            count > 0 && count.is_multiple_of(set) && u32::try_from(count).is_ok(),
            InvalidArgument,
            "{count} views are not one or more sets of {set} heap bindings"
        );
        let entries = self.entries(layout, 0, views)?;
        let native: Vec<ffi::View> = entries.iter().map(Entry::native).collect();
        // SAFETY: the views are whole sets and suit their bindings. The heap holds them and its
        // layout, and is new.
        let object = unsafe {
            let created = ffi::create_resource_heap(context.raw(), layout.0.object.raw(), &native);
            Object::adopt(context, created, ffi::release_resource_heap, "creating a resource heap")
        }?;
        let (layout, entries) = (layout.clone(), RefCell::new(entries));
        let versions = vec![Cell::new(0); count / set];
        Ok(ResourceHeap(Rc::new(ResourceHeapData { object, layout, entries, versions })))
    }

    /// Replaces views from `first_descriptor` on, which counts through all sets. A command buffer
    /// that is recording must set a changed set again before it draws. A deferred one that has ended
    /// uses the new views when it is next submitted.
    ///
    /// # Errors
    ///
    /// As for [`create_resource_heap`](Self::create_resource_heap), and
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if the views run past the end.
    pub fn write_resource_heap(
        &self,
        heap: &ResourceHeap,
        first_descriptor: u32,
        views: &[ResourceViewDescriptor],
    ) -> Result<()> {
        self.0.ready()?;
        let ResourceHeapData { object, layout, entries, versions } = &*heap.0;
        let (first, count) = (first_descriptor as usize, entries.borrow().len());
        let written = first..first + views.len();
        ensure!(written.end <= count, OutOfRange, "views {written:?} are not in a heap of {count}");
        let new = self.entries(layout, first, views)?;
        let native: Vec<ffi::View> = new.iter().map(Entry::native).collect();
        // SAFETY: the views are in the heap and suit their bindings, and the heap holds them.
        let outcome = unsafe {
            ffi::write_resource_heap(self.0.raw(), object.raw(), first_descriptor, &native)
        };
        for index in written.clone() {
            versions[index * versions.len() / count].update(|version| version + 1);
        }
        self.0.disturb(Disturbed::HEAP);
        entries.borrow_mut().splice(written, new);
        caught(outcome, "writing a resource heap")
    }

    fn entries(
        &self,
        layout: &PipelineLayout,
        first: usize,
        views: &[ResourceViewDescriptor],
    ) -> Result<Vec<Entry>> {
        // LLGL binds a buffer in order to ask for its size.
        self.0.disturb(Disturbed::VERTICES);
        let bindings = &layout.descriptor().heap_bindings;
        let entry = |(index, view)| Entry::new(self, view, &bindings[index % bindings.len()]);
        (first..).zip(views).map(entry).collect()
    }
}

impl ResourceHeap {
    /// How many sets the heap has.
    pub fn num_descriptor_sets(&self) -> u32 {
        self.0.versions.len() as u32
    }

    /// `set` is one that the heap has.
    pub(super) fn set(&self, set: u32) -> Ref<'_, [Entry]> {
        let length = self.0.layout.descriptor().heap_bindings.len();
        Ref::map(self.0.entries.borrow(), |entries| &entries[set as usize * length..][..length])
    }
}
