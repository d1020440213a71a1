//! Buffers for compute shaders.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::rc::Rc;

use bytemuck::Pod;

use super::{BufferStorage, VertexBuffer};
use crate::descriptor::BufferUsage;
use crate::error::{Result, ensure};
use crate::fallible::try_zeroed;
use crate::graphics::{Capability, GraphicsDevice, Readback};

/// A shader storage buffer (SSBO), which a [`ComputeEffect`](crate::ComputeEffect) reads and writes. Clones share
/// the buffer. To draw what a compute shader writes, bind a [`VertexBuffer`] instead.
#[derive(Clone)]
pub struct StorageBuffer<T>(Rc<BufferStorage>, PhantomData<T>);

impl<T: Pod> StorageBuffer<T> {
    /// Creates a buffer that contains `items`.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without [`Capability::Compute`].
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for no items, or more of them than fit in
    ///   [`max_storage_buffer_bytes`](GraphicsDevice::max_storage_buffer_bytes).
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `T` is zero-sized.
    /// - [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if the driver cannot allocate the buffer.
    pub fn new(device: &mut GraphicsDevice, items: &[T]) -> Result<Self> {
        Self::check(device, items.len())?;
        let storage =
            BufferStorage::new(device, BufferUsage::Storage, items, ["storage buffer", "items"])?;
        Ok(Self(Rc::new(storage), PhantomData))
    }

    /// Creates a zero-filled buffer of `count` items.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn empty(device: &mut GraphicsDevice, count: u32) -> Result<Self> {
        Self::check(device, count as usize)?;
        Self::new(device, &try_zeroed(count as usize)?)
    }

    fn check(device: &GraphicsDevice, count: usize) -> Result<()> {
        device.require(Capability::Compute)?;
        ensure!(size_of::<T>() > 0, InvalidArgument, "{} has no size", std::any::type_name::<T>());
        BufferStorage::check_count(count, size_of::<T>(), "items")?;
        BufferBinding::check_size(count * size_of::<T>(), device.max_storage_buffer_bytes())
    }

    /// The number of items in the buffer.
    pub fn item_count(&self) -> u32 {
        self.0.count
    }

    /// Replaces items from `start` on. Earlier dispatches keep the old data.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if `items` runs past the end.
    pub fn set_data(&self, device: &mut GraphicsDevice, start: u32, items: &[T]) -> Result<()> {
        self.0.write(device, start, items)
    }

    /// Reads the items back, blocking until the GPU has finished writing them.
    ///
    /// # Errors
    ///
    /// [`WrongDevice`](crate::ErrorKind::WrongDevice) if another device created the buffer.
    pub fn data(&self, device: &mut GraphicsDevice) -> Result<Vec<T>> {
        self.0.read(device)
    }

    /// Starts an asynchronous readback of the current contents of a range of items.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the range is empty or runs past the end.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without
    ///   [`Capability::Readback`](crate::Capability::Readback).
    pub fn read_back(&self, device: &mut GraphicsDevice, range: Range<u32>) -> Result<Readback<T>> {
        self.0.read_back(device, range)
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

impl<T> fmt::Debug for StorageBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StorageBuffer({} of {})", self.0.count, std::any::type_name::<T>())
    }
}

/// A buffer to bind to a [`ComputeEffect`](crate::ComputeEffect). Convert it from a reference to a
/// [`StorageBuffer`] or a [`VertexBuffer`].
#[derive(Clone, Debug)]
pub struct BufferBinding(pub(in crate::graphics) Rc<BufferStorage>);

impl<T> From<&StorageBuffer<T>> for BufferBinding {
    fn from(buffer: &StorageBuffer<T>) -> Self {
        Self(buffer.0.clone())
    }
}

impl<V> From<&VertexBuffer<V>> for BufferBinding {
    fn from(buffer: &VertexBuffer<V>) -> Self {
        Self(buffer.storage.clone())
    }
}
