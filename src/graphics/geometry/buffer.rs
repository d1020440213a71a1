//! Vertex and index buffers.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::rc::Rc;

use bytemuck::Pod;

use super::{Inputs, Layout, Vertex};
use crate::descriptor::{BufferUsage, Format, MAX_BUFFER_BYTES};
use crate::driver::Id;
use crate::error::{Result, bail, ensure};
use crate::fallible::try_zeroed;
use crate::graphics::{GraphicsDevice, Handle, Readback};

/// A GPU buffer of `count` elements.
#[derive(Debug)]
pub(in crate::graphics) struct BufferStorage {
    handle: Handle,
    pub count: u32,
    pub item_bytes: usize,
    /// The names of the buffer and of its elements, for error messages.
    words: [&'static str; 2],
}

const VERTICES: [&str; 2] = ["vertex buffer", "vertices"];
const INDICES: [&str; 2] = ["index buffer", "indices"];

impl BufferStorage {
    pub fn check_count(count: usize, item_bytes: usize, items: &str) -> Result<u32> {
        let most = MAX_BUFFER_BYTES / item_bytes;
        ensure!(
            (1..=most).contains(&count),
            OutOfRange,
            "{count} {items} are outside the limit of 1 to {most}, which is 1 GiB"
        );
        Ok(count as u32)
    }

    pub(super) fn new<T: Pod>(
        device: &mut GraphicsDevice,
        usage: BufferUsage,
        items: &[T],
        words: [&'static str; 2],
    ) -> Result<Self> {
        let count = Self::check_count(items.len(), size_of::<T>(), words[1])?;
        let handle =
            device.create(|driver| driver.create_buffer(usage, bytemuck::cast_slice(items)))?;
        device.frame().count_upload(size_of_val(items));
        Ok(Self { handle, count, item_bytes: size_of::<T>(), words })
    }

    #[inline]
    pub fn id(&self, device: &GraphicsDevice) -> Result<Id> {
        device.queue.id_of(&self.handle, self.words[0])
    }

    /// The id without the device check. Call it only after [`id`](Self::id) has succeeded.
    #[inline]
    pub fn own_id(&self) -> Id {
        self.handle.id()
    }

    pub(super) fn write<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        start: u32,
        items: &[T],
    ) -> Result<()> {
        let (id, [buffer, plural]) = (self.id(device)?, self.words);
        let end = u64::from(start) + items.len() as u64;
        ensure!(
            end <= self.count.into(),
            OutOfRange,
            "{plural} {start}..{end} do not fit in the {buffer}'s {}",
            self.count
        );
        if items.is_empty() {
            return Ok(());
        }
        device.backlog.write_buffer(
            id,
            start as usize * size_of::<T>(),
            bytemuck::cast_slice(items),
        )
    }

    pub(super) fn read<T: Pod>(&self, device: &mut GraphicsDevice) -> Result<Vec<T>> {
        let id = self.id(device)?;
        let mut items: Vec<T> = try_zeroed(self.count as usize)?;
        device.backlog.flushed()?.read_buffer(id, 0, bytemuck::cast_slice_mut(&mut items))?;
        Ok(items)
    }

    pub(super) fn read_back<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        range: Range<u32>,
    ) -> Result<Readback<T>> {
        let (id, [buffer, plural], count) = (self.id(device)?, self.words, self.count);
        ensure!(
            !range.is_empty() && range.end <= count,
            OutOfRange,
            "the range {range:?} is empty or outside the {buffer}'s {count} {plural}"
        );
        let bytes = range.start as usize * size_of::<T>()..range.end as usize * size_of::<T>();
        Readback::begin(device, range.len(), |driver, copy| driver.copy_buffer(copy, id, bytes))
    }

    pub(super) fn set_name(&self, device: &mut GraphicsDevice, name: &str) -> Result<()> {
        device.set_name(&self.handle, self.words[0], name)
    }
}

/// A GPU buffer of vertices. Clones share the buffer.
///
/// It covers both XNA's static and dynamic buffers: it can be updated at any time, and each draw sees the contents
/// at the time of its call. A [`ComputeEffect`](crate::ComputeEffect) can write to it.
#[derive(Clone)]
#[doc(alias = "DynamicVertexBuffer")]
pub struct VertexBuffer<V> {
    pub(super) storage: Rc<BufferStorage>,
    pub(super) inputs: Inputs,
    vertex: PhantomData<V>,
}

impl<V: Vertex> VertexBuffer<V> {
    /// Creates a buffer that contains `vertices`.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for no vertices or more than 1 GiB of them, or for a vertex
    ///   element outside the stride.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a usage is declared twice.
    /// - [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if the driver cannot allocate the buffer.
    pub fn new(device: &mut GraphicsDevice, vertices: &[V]) -> Result<Self> {
        let layout = Layout::of::<V>();
        let (inputs, usage) = (layout.check()?, BufferUsage::StorageVertex(layout.native()?));
        let storage = Rc::new(BufferStorage::new(device, usage, vertices, VERTICES)?);
        Ok(Self { storage, inputs, vertex: PhantomData })
    }

    /// Creates a zero-filled buffer of `count` vertices.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn empty(device: &mut GraphicsDevice, count: u32) -> Result<Self> {
        Layout::of::<V>().check()?;
        BufferStorage::check_count(count as usize, size_of::<V>(), VERTICES[1])?;
        Self::new(device, &try_zeroed(count as usize)?)
    }

    /// The number of vertices in the buffer.
    pub fn vertex_count(&self) -> u32 {
        self.storage.count
    }

    /// Replaces vertices from `start_vertex` on. Earlier draws keep the old data.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if `vertices` runs past the end.
    pub fn set_data(
        &self,
        device: &mut GraphicsDevice,
        start_vertex: u32,
        vertices: &[V],
    ) -> Result<()> {
        self.storage.write(device, start_vertex, vertices)
    }

    /// Reads the vertices back, blocking until the GPU has finished.
    ///
    /// # Errors
    ///
    /// [`WrongDevice`](crate::ErrorKind::WrongDevice) if another device created the buffer.
    pub fn data(&self, device: &mut GraphicsDevice) -> Result<Vec<V>> {
        self.storage.read(device)
    }

    /// Starts an asynchronous readback of the current contents of a range of vertices.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the range is empty or runs past the end.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without
    ///   [`Capability::Readback`](crate::Capability::Readback).
    pub fn read_back(&self, device: &mut GraphicsDevice, range: Range<u32>) -> Result<Readback<V>> {
        self.storage.read_back(device, range)
    }

    /// Sets the label that graphics debuggers show for this buffer.
    ///
    /// # Errors
    ///
    /// As for [`GraphicsDevice::push_debug_group`].
    pub fn set_name(&self, device: &mut GraphicsDevice, name: &str) -> Result<()> {
        self.storage.set_name(device, name)
    }
}

impl<V> fmt::Debug for VertexBuffer<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "VertexBuffer({} of {})", self.storage.count, std::any::type_name::<V>())
    }
}

/// An index type: `u16` or `u32`. The maximum value of each is rejected, since LLGL always enables primitive
/// restart.
#[doc(alias = "IndexElementSize")]
pub trait IndexElement: sealed::IndexElement {}

mod sealed {
    pub trait IndexElement: bytemuck::Pod + Into<u32> + Ord {
        const RESTART: Self;
    }
}

impl IndexElement for u16 {}
impl IndexElement for u32 {}

impl sealed::IndexElement for u16 {
    const RESTART: Self = Self::MAX;
}

impl sealed::IndexElement for u32 {
    const RESTART: Self = Self::MAX;
}

/// The minimum and maximum of `indices`, which must not be empty. The primitive restart value is an error.
pub(super) fn checked_bounds<I: IndexElement>(indices: &[I]) -> Result<(u32, u32)> {
    let widen = |(low, high): (I, I), &index: &I| (low.min(index), high.max(index));
    let (low, high) = indices.iter().fold((I::RESTART, I::zeroed()), widen);
    if high == I::RESTART {
        let (index, bits) = (high.into(), size_of::<I>() * 8);
        bail!(OutOfRange, "index {index} exceeds the limit of {} for {bits} bits", index - 1);
    }
    Ok((low.into(), high.into()))
}

pub(in crate::graphics) fn index_usage(index_bytes: usize) -> BufferUsage {
    BufferUsage::Index(if index_bytes == 2 { Format::R16UInt } else { Format::R32UInt })
}

/// A GPU buffer of indices. Clones share the buffer, and it can be updated at any time, like a [`VertexBuffer`].
///
/// A copy is kept in CPU memory, so that every draw's indices can be checked against its vertex count.
#[derive(Clone, Debug)]
#[doc(alias = "DynamicIndexBuffer")]
pub struct IndexBuffer<I>(pub(super) Rc<BufferStorage>, PhantomData<I>);

impl<I: IndexElement> IndexBuffer<I> {
    /// Creates a buffer that contains `indices`.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for no indices, more than 1 GiB of them, or an index equal to
    ///   the type's maximum.
    /// - [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if the driver cannot allocate the buffer.
    pub fn new(device: &mut GraphicsDevice, indices: &[I]) -> Result<Self> {
        checked_bounds(indices)?;
        let storage = BufferStorage::new(device, index_usage(size_of::<I>()), indices, INDICES)?;
        Ok(Self(Rc::new(storage), PhantomData))
    }

    /// Creates a zero-filled buffer of `count` indices.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn empty(device: &mut GraphicsDevice, count: u32) -> Result<Self> {
        BufferStorage::check_count(count as usize, size_of::<I>(), INDICES[1])?;
        Self::new(device, &try_zeroed(count as usize)?)
    }

    /// The number of indices in the buffer.
    pub fn index_count(&self) -> u32 {
        self.0.count
    }

    /// Replaces indices from `start_index` on. Earlier draws keep the old data.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if `indices` runs past the end, or contains the type's maximum
    /// value.
    pub fn set_data(
        &self,
        device: &mut GraphicsDevice,
        start_index: u32,
        indices: &[I],
    ) -> Result<()> {
        checked_bounds(indices)?;
        self.0.write(device, start_index, indices)
    }

    /// Reads the indices back from the GPU.
    ///
    /// # Errors
    ///
    /// [`WrongDevice`](crate::ErrorKind::WrongDevice) if another device created the buffer.
    pub fn data(&self, device: &mut GraphicsDevice) -> Result<Vec<I>> {
        self.0.read(device)
    }

    /// Sets the label that graphics debuggers show for this buffer.
    ///
    /// # Errors
    ///
    /// As for [`GraphicsDevice::push_debug_group`].
    pub fn set_name(&self, device: &mut GraphicsDevice, name: &str) -> Result<()> {
        self.0.set_name(device, name)
    }
}
