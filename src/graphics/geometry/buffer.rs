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

/// `count` items on the GPU.
#[derive(Debug)]
pub(in crate::graphics) struct BufferStorage {
    handle: Handle,
    pub count: u32,
    pub item_bytes: usize,
    /// What an item is called, and what several are.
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

    /// The id, once [`id`](Self::id) has found the device to be the right one.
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
            "{plural} {range:?} are none, or not in the {buffer}'s {count}"
        );
        let bytes = range.start as usize * size_of::<T>()..range.end as usize * size_of::<T>();
        Readback::begin(device, range.len(), |driver, copy| driver.copy_buffer(copy, id, bytes))
    }

    pub(super) fn set_name(&self, device: &mut GraphicsDevice, name: &str) -> Result<()> {
        device.set_name(&self.handle, self.words[0], name)
    }
}

/// Vertices on the GPU. Clones share them.
///
/// It serves as XNA's static and dynamic buffers alike: it can be refilled at any time, and each
/// draw sees what it held when the draw was called. A [`ComputeEffect`](crate::ComputeEffect) can
/// write it.
#[derive(Clone)]
#[doc(alias = "DynamicVertexBuffer")]
pub struct VertexBuffer<V> {
    pub(super) storage: Rc<BufferStorage>,
    pub(super) inputs: Inputs,
    vertex: PhantomData<V>,
}

impl<V: Vertex> VertexBuffer<V> {
    /// A buffer that holds `vertices`.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for no vertices or more than 1 GiB of them,
    ///   or for an element that lies outside the vertex.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a usage is declared twice.
    /// - [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if the driver has no room.
    pub fn new(device: &mut GraphicsDevice, vertices: &[V]) -> Result<Self> {
        let layout = Layout::of::<V>();
        let (inputs, usage) = (layout.check()?, BufferUsage::StorageVertex(layout.native()?));
        let storage = Rc::new(BufferStorage::new(device, usage, vertices, VERTICES)?);
        Ok(Self { storage, inputs, vertex: PhantomData })
    }

    /// A buffer of `count` vertices whose every byte is zero.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn empty(device: &mut GraphicsDevice, count: u32) -> Result<Self> {
        Layout::of::<V>().check()?;
        BufferStorage::check_count(count as usize, size_of::<V>(), VERTICES[1])?;
        Self::new(device, &try_zeroed(count as usize)?)
    }

    /// How many vertices it holds.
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

    /// Reads the vertices back from the GPU.
    ///
    /// # Errors
    ///
    /// [`WrongDevice`](crate::ErrorKind::WrongDevice) if another device made the buffer.
    pub fn data(&self, device: &mut GraphicsDevice) -> Result<Vec<V>> {
        self.storage.read(device)
    }

    /// Starts reading some of them back, and does not wait. It gives what they are now.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the range is empty or runs past the end.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without
    ///   [`Capability::Readback`](crate::Capability::Readback).
    pub fn read_back(&self, device: &mut GraphicsDevice, range: Range<u32>) -> Result<Readback<V>> {
        self.storage.read_back(device, range)
    }

    /// Names it in graphics debuggers.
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

/// `u16` or `u32`. The largest value of each is refused, as LLGL would cut a strip there.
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

/// The lowest and highest of `indices`, which are not empty.
pub(super) fn checked_bounds<I: IndexElement>(indices: &[I]) -> Result<(u32, u32)> {
    let widen = |(low, high): (I, I), &index: &I| (low.min(index), high.max(index));
    let (low, high) = indices.iter().fold((I::RESTART, I::zeroed()), widen);
    if high == I::RESTART {
        let (index, bits) = (high.into(), size_of::<I>() * 8);
        bail!(OutOfRange, "index {index} is past the limit of {} for {bits} bits", index - 1);
    }
    Ok((low.into(), high.into()))
}

pub(in crate::graphics) fn index_usage(index_bytes: usize) -> BufferUsage {
    BufferUsage::Index(if index_bytes == 2 { Format::R16UInt } else { Format::R32UInt })
}

/// Indices on the GPU. Clones share them, and it can be refilled as a [`VertexBuffer`] can.
///
/// A copy stays in memory, so that every draw can be checked against its vertices.
#[derive(Clone, Debug)]
#[doc(alias = "DynamicIndexBuffer")]
pub struct IndexBuffer<I>(pub(super) Rc<BufferStorage>, PhantomData<I>);

impl<I: IndexElement> IndexBuffer<I> {
    /// A buffer that holds `indices`.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for no indices, more than 1 GiB of them, or
    ///   the type's largest value.
    /// - [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if the driver has no room.
    pub fn new(device: &mut GraphicsDevice, indices: &[I]) -> Result<Self> {
        checked_bounds(indices)?;
        let storage = BufferStorage::new(device, index_usage(size_of::<I>()), indices, INDICES)?;
        Ok(Self(Rc::new(storage), PhantomData))
    }

    /// A buffer of `count` zeros.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn empty(device: &mut GraphicsDevice, count: u32) -> Result<Self> {
        BufferStorage::check_count(count as usize, size_of::<I>(), INDICES[1])?;
        Self::new(device, &try_zeroed(count as usize)?)
    }

    /// How many indices it holds.
    pub fn index_count(&self) -> u32 {
        self.0.count
    }

    /// Replaces indices from `start_index` on. Earlier draws keep the old data.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if `indices` runs past the end, or holds the
    /// type's largest value.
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
    /// [`WrongDevice`](crate::ErrorKind::WrongDevice) if another device made the buffer.
    pub fn data(&self, device: &mut GraphicsDevice) -> Result<Vec<I>> {
        self.0.read(device)
    }

    /// Names it in graphics debuggers.
    ///
    /// # Errors
    ///
    /// As for [`GraphicsDevice::push_debug_group`].
    pub fn set_name(&self, device: &mut GraphicsDevice, name: &str) -> Result<()> {
        self.0.set_name(device, name)
    }
}
