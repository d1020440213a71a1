//! Resource heaps.

use std::cell::{Cell, Ref, RefCell};
use std::ops::Range;
use std::rc::Rc;

use super::context::DirtyBindings;
use super::object::{Object, caught};
use super::texture_view::TextureView;
use super::{
    BindingDescriptor, BindingType, Buffer, PipelineLayout, RenderSystem, Resource, Texture,
    TextureViewDescriptor, ffi,
};
use crate::error::{Result, bail, ensure};

/// One entry of a resource heap: a resource, a buffer range or a texture view.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResourceViewDescriptor {
    /// The resource to bind.
    pub resource: Resource,
    /// The byte range of a buffer to bind, or `None` for the whole buffer.
    pub buffer_bytes: Option<Range<usize>>,
    /// The view of a texture to bind, or `None` for the texture itself. Only an immediate command buffer can bind a
    /// view.
    pub texture_view: Option<TextureViewDescriptor>,
}

impl ResourceViewDescriptor {
    /// Describes a whole resource.
    pub fn new(resource: impl Into<Resource>) -> Self {
        Self { resource: resource.into(), buffer_bytes: None, texture_view: None }
    }

    /// Describes a byte range of a buffer.
    pub fn buffer_range(buffer: &Buffer, bytes: Range<usize>) -> Self {
        Self { buffer_bytes: Some(bytes), ..Self::new(buffer) }
    }

    /// Describes a view of a texture.
    pub fn texture_view(texture: &Texture, view: TextureViewDescriptor) -> Self {
        Self { texture_view: Some(view), ..Self::new(texture) }
    }
}

/// An entry that has been checked against its binding.
pub(super) struct Entry {
    /// The resource that LLGL binds. For a view, it is the placeholder.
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
            view.as_ref().map_or_else(|| given.resource.clone(), |view| view.placeholder().into());
        resource.check_kind(binding)?;
        let bytes = given.buffer_bytes.clone().unwrap_or(0..resource.size_bytes());
        let Resource::Buffer(buffer) = &resource else {
            ensure!(
                given.buffer_bytes.is_none(),
                InvalidArgument,
                "{name:?} takes no range, since it is not a buffer"
            );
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
    /// Descriptor sets: groups of resources that each fill the heap bindings of a layout in one call.
    ResourceHeap(ResourceHeapData)
}

pub(super) struct ResourceHeapData {
    pub object: Object<ffi::ResourceHeap>,
    pub layout: PipelineLayout,
    entries: RefCell<Vec<Entry>>,
    /// A write counter for each set.
    pub versions: Vec<Cell<u64>>,
}

impl RenderSystem {
    /// Creates a resource heap. `views` has one entry for each heap binding of `layout`, repeated for each
    /// descriptor set.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the views are not whole sets, or one does not
    ///   match its binding, its texture or the required [alignment](super::RenderingLimits).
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

    /// Replaces a heap's views, starting at `first_descriptor`, which counts across all sets.
    ///
    /// A recording command buffer must rebind a changed set before it draws. A deferred one that has ended uses the
    /// new views when it is next submitted.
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
        ensure!(
            written.end <= count,
            OutOfRange,
            "views {written:?} are out of range for a heap of {count} views"
        );
        let new = self.entries(layout, first, views)?;
        let native: Vec<ffi::View> = new.iter().map(Entry::native).collect();
        // SAFETY: the views are in the heap and suit their bindings, and the heap holds them.
        let outcome = unsafe {
            ffi::write_resource_heap(self.0.raw(), object.raw(), first_descriptor, &native)
        };
        for index in written.clone() {
            versions[index * versions.len() / count].update(|version| version + 1);
        }
        self.0.mark_dirty(DirtyBindings::HEAP);
        entries.borrow_mut().splice(written, new);
        caught(outcome, "writing a resource heap")
    }

    fn entries(
        &self,
        layout: &PipelineLayout,
        first: usize,
        views: &[ResourceViewDescriptor],
    ) -> Result<Vec<Entry>> {
        // LLGL binds a buffer in order to query its size.
        self.0.mark_dirty(DirtyBindings::VERTICES);
        let bindings = &layout.descriptor().heap_bindings;
        let entry = |(index, view)| Entry::new(self, view, &bindings[index % bindings.len()]);
        (first..).zip(views).map(entry).collect()
    }
}

impl ResourceHeap {
    /// The number of descriptor sets.
    pub fn num_descriptor_sets(&self) -> u32 {
        self.0.versions.len() as u32
    }

    /// `set` must be in range.
    pub(super) fn set(&self, set: u32) -> Ref<'_, [Entry]> {
        let length = self.0.layout.descriptor().heap_bindings.len();
        Ref::map(self.0.entries.borrow(), |entries| &entries[set as usize * length..][..length])
    }
}
