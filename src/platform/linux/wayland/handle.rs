//! Another toolkit's `wl_surface`, and whether it still exists.
//!
//! A Wayland handle is a pointer into the toolkit's memory, which the toolkit may free, or whose connection it may
//! close, while a device still draws. For an object that it has created, wayland-rs shares a flag that is cleared
//! on destruction. A connection is open as long as its file descriptor refers to the same socket. Those two checks
//! show whether the pointers are still valid.

use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};

use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use wayland_client::backend::{Backend, ObjectId};
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Proxy};

use crate::error::{Result, bail, ensure, error};
use crate::platform::system::no_handle;

pub(in crate::platform) struct SurfaceHandle {
    pub raw_display: RawDisplayHandle,
    pub raw_window: RawWindowHandle,
    /// Dropping it uses the toolkit's connection, so it is leaked if that has been closed.
    connection: ManuallyDrop<Connection>,
    socket: (RawFd, Option<FileId>),
    id: ObjectId,
}

/// The device and the inode.
type FileId = (u64, u64);

fn file_at(descriptor: RawFd) -> Option<FileId> {
    // SAFETY: the descriptor is only asked what it is, which does no harm if it is closed or another's.
    let status = rustix::fs::fstat(unsafe { BorrowedFd::borrow_raw(descriptor) });
    status.ok().map(|status| (status.st_dev, status.st_ino))
}

impl SurfaceHandle {
    /// # Safety
    ///
    /// If `window_outlives_this` is true, the window must outlive the result.
    pub unsafe fn new(
        window: &(impl HasWindowHandle + HasDisplayHandle + ?Sized),
        window_outlives_this: bool,
    ) -> Result<Self> {
        let raw_window = window.window_handle().map_err(no_handle)?.as_raw();
        let raw_display = window.display_handle().map_err(no_handle)?.as_raw();
        let (RawWindowHandle::Wayland(surface), RawDisplayHandle::Wayland(display)) =
            (raw_window, raw_display)
        else {
            bail!(Unsupported, "a Wayland window needs a Wayland display, not {raw_display:?}");
        };
        // SAFETY: the handles vouch for their pointers while the window is borrowed. Later, each is
        // used only once it has been seen to be alive.
        let (backend, id) = unsafe {
            let id = ObjectId::from_ptr(WlSurface::interface(), surface.surface.as_ptr().cast());
            (Backend::from_foreign_display(display.display.as_ptr().cast()), id)
        };
        let id = id.map_err(|_| error!(Surface, "the window's handle is not a wl_surface"))?;
        ensure!(
            window_outlives_this || backend.get_data(id.clone()).is_ok(),
            Unsupported,
            "this toolkit does not report when its Wayland window is destroyed, so the device must own \
             the window; open it with GraphicsDevice::with_window"
        );
        let descriptor = backend.poll_fd().as_raw_fd();
        let connection = ManuallyDrop::new(Connection::from_backend(backend));
        Ok(Self {
            raw_display,
            raw_window,
            connection,
            socket: (descriptor, file_at(descriptor)),
            id,
        })
    }

    pub fn is_connected(&self) -> bool {
        file_at(self.socket.0) == self.socket.1
    }

    pub fn check_alive(&self) -> Result<()> {
        let is_alive = !self.id.as_ptr().is_null() && self.is_connected();
        ensure!(is_alive, Surface, "the Wayland window has been destroyed");
        Ok(())
    }

    pub fn connection(&self) -> Result<&Connection> {
        self.check_alive().map(|()| &*self.connection)
    }

    pub fn proxy(&self) -> Result<WlSurface> {
        WlSurface::from_id(self.connection()?, self.id.clone())
            .map_err(|_| error!(Surface, "the Wayland window has been destroyed"))
    }
}

impl Drop for SurfaceHandle {
    fn drop(&mut self) {
        if self.is_connected() {
            // SAFETY: it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.connection) };
        }
    }
}
