//! Asynchronous readback from the GPU.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;

use super::{Capability, GraphicsDevice, Handle};
use crate::driver::{Driver, Id};
use crate::error::Result;
use crate::fallible::try_zeroed;

/// A pending asynchronous read of a texture or buffer. It yields the contents at the time that the read was
/// started, usually a frame or two later.
///
/// ```
/// use cna_llgl::*;
///
/// let mut device = GraphicsDevice::hidden(DeviceOptions::new(1, 1).with_profile(Profile::Extended))?;
/// let target = RenderTarget2D::new(&mut device, 64, 64, RenderTargetOptions::new())?;
/// device.set_render_target(&target)?;
/// device.clear(Color::RED)?;
/// device.set_back_buffer()?;
///
/// let under_mouse = target.read_back::<Color>(&mut device, 0, Rectangle::new(20, 30, 1, 1))?;
/// let pixels = loop {
///     match under_mouse.poll(&mut device)? {
///         Some(pixels) => break pixels,
///         None => device.present()?,
///     }
/// };
/// assert_eq!(pixels, [Color::RED]);
/// # Ok::<(), Error>(())
/// ```
#[must_use = "dropping a Readback discards the result"]
pub struct Readback<T> {
    copy: Handle,
    fence: Handle,
    count: usize,
    item: PhantomData<T>,
}

impl<T: Pod> Readback<T> {
    /// `fill` copies `count` items into the staging buffer that it receives.
    pub(super) fn begin(
        device: &mut GraphicsDevice,
        count: usize,
        fill: impl FnOnce(&mut dyn Driver, Id) -> Result<()>,
    ) -> Result<Self> {
        device.require(Capability::Readback)?;
        let room: Vec<u8> = try_zeroed(count * size_of::<T>())?;
        let copy = device.create(|driver| driver.create_readback_buffer(&room))?;
        let driver = device.backlog.flushed()?;
        fill(driver, copy.id())?;
        let fence = device.queue.own(driver.create_fence()?);
        Ok(Self { copy, fence, count, item: PhantomData })
    }

    /// Returns the data if the GPU has finished the copy, or `None`. It never blocks.
    ///
    /// # Errors
    ///
    /// [`WrongDevice`](crate::ErrorKind::WrongDevice) if another device started the read.
    pub fn poll(&self, device: &mut GraphicsDevice) -> Result<Option<Vec<T>>> {
        let fence = device.queue.id_of(&self.fence, "readback")?;
        device.backlog.unordered().is_fence_signaled(fence)?.then(|| self.wait(device)).transpose()
    }

    /// Returns the data, blocking until the GPU has finished the copy.
    ///
    /// # Errors
    ///
    /// As for [`poll`](Self::poll).
    pub fn wait(&self, device: &mut GraphicsDevice) -> Result<Vec<T>> {
        let copy = device.queue.id_of(&self.copy, "readback")?;
        let mut items: Vec<T> = try_zeroed(self.count)?;
        device.backlog.unordered().read_buffer(copy, 0, bytemuck::cast_slice_mut(&mut items))?;
        Ok(items)
    }
}

impl<T> fmt::Debug for Readback<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Readback({} of {})", self.count, std::any::type_name::<T>())
    }
}
