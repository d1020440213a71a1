//! The window that OpenGL draws into.

use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::fmt;
use std::rc::Rc;

use glutin::config::Config;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::Graphics::Gdi::{HDC, WindowFromDC};
use windows_sys::Win32::Graphics::OpenGL::wglGetCurrentDC;

use super::own_window::OwnWindow;
use super::{handle, pixel_format};
use crate::descriptor::Extent2D;
use crate::error::{Result, ensure};
use crate::platform::check_surface_size;
use crate::platform::context::samples_of;

/// A Win32 window with a pixel format of RGBA8, 24 bits of depth and 8 of stencil.
///
/// A window's pixel format can be set only once, so the surface is a child that covers the toolkit's
/// window, and input passes through to the toolkit. A window of another thread is drawn into directly,
/// and then its own size counts. The surface borrows nothing: if the toolkit's window goes first,
/// drawing returns an error.
#[derive(Clone)]
pub struct Surface(Rc<SurfaceWindow>);

struct SurfaceWindow {
    hwnd: HWND,
    /// The window that errors name: the toolkit's, if there is one.
    named: HWND,
    device_context: HDC,
    config: Config,
    samples: u32,
    size: Cell<Extent2D>,
    // These drop in this order.
    own: Option<OwnWindow>,
    /// The toolkit's window, if it was handed over.
    owner: OnceCell<Box<dyn Any>>,
}

impl Surface {
    /// Covers a Win32 window from its top left corner. `samples` is a wish; see
    /// [`samples`](Self::samples).
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a window of any other system, or without
    ///   OpenGL 4.5.
    /// - [`Surface`](crate::ErrorKind::Surface) if the window is unusable.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless each side is 1 to 16384.
    pub fn new(
        window: &(impl HasWindowHandle + HasDisplayHandle + ?Sized),
        size: Extent2D,
        samples: u32,
    ) -> Result<Self> {
        Self::on_hwnd(handle::hwnd_of(window)?, size, samples)
    }

    /// Covers the window with this `HWND`, of which only the lower 32 bits count.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    #[cfg(feature = "llgl")]
    pub fn on_window(window: u32, size: Extent2D, samples: u32) -> Result<Self> {
        Self::on_hwnd(window as i32 as HWND, size, samples)
    }

    pub(super) fn on_hwnd(window: HWND, size: Extent2D, samples: u32) -> Result<Self> {
        check_surface_size(size)?;
        // A child of another thread's window would stall that one whenever this thread is busy.
        let child = |is_ours: bool| is_ours.then(|| OwnWindow::child(window, size)).transpose();
        handle::is_of_this_thread(window)
            .and_then(child)
            .and_then(|child| Self::create(window, child, size, samples))
            .map_err(|error| error.about(format_args!("cannot draw into window {window:#x}")))
    }

    /// A surface that is never shown, for tests and tools. OpenGL does not promise to keep the pixels of
    /// such a window, so what is to be read back belongs in a render target.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn hidden(size: Extent2D, samples: u32) -> Result<Self> {
        check_surface_size(size)?;
        let window = OwnWindow::hidden(size)?;
        Self::create(window.hwnd(), Some(window), size, samples)
    }

    fn create(named: HWND, own: Option<OwnWindow>, size: Extent2D, samples: u32) -> Result<Self> {
        let hwnd = own.as_ref().map_or(named, OwnWindow::hwnd);
        let config = pixel_format::set(hwnd, samples)?;
        Ok(Self(Rc::new(SurfaceWindow {
            hwnd,
            named,
            device_context: pixel_format::device_context(hwnd),
            samples: samples_of(&config),
            config,
            size: Cell::new(size),
            own,
            owner: OnceCell::new(),
        })))
    }

    /// Keeps the toolkit's window for as long as any clone of this surface lives.
    pub(super) fn keeping(self, window: Box<dyn Any>) -> Self {
        self.0.owner.get_or_init(|| window);
        self
    }

    /// The size in pixels.
    pub fn size(&self) -> Extent2D {
        self.0.size.get()
    }

    /// The samples that each pixel really has; 1 without multisampling.
    pub fn samples(&self) -> u32 {
        self.0.samples
    }

    /// Resizes the window and its back buffer, and shows nothing new.
    pub(crate) fn resize(&self, size: Extent2D) -> Result<()> {
        check_surface_size(size)?;
        self.check_alive()?;
        if self.0.size.replace(size) != size {
            self.0.own.iter().for_each(|own| own.resize(size));
        }
        Ok(())
    }

    /// Fails once the window has been destroyed from outside.
    pub(crate) fn check_alive(&self) -> Result<()> {
        let SurfaceWindow { hwnd, named, .. } = *self.0;
        ensure!(handle::exists(hwnd), Surface, "window {named:#x} has been destroyed");
        Ok(())
    }

    /// Whether this thread's context draws into this window. LLGL has a device context of its own.
    pub(super) fn is_current(&self) -> bool {
        // SAFETY: the calls take no pointer.
        unsafe { WindowFromDC(wglGetCurrentDC()) == self.0.hwnd }
    }

    #[cfg(feature = "llgl")]
    pub(super) fn hwnd(&self) -> HWND {
        self.0.hwnd
    }

    pub(super) fn device_context(&self) -> HDC {
        self.0.device_context
    }

    pub(super) fn config(&self) -> &Config {
        &self.0.config
    }
}

impl fmt::Debug for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Surface")
            .field("window", &self.0.hwnd)
            .field("size", &self.size())
            .field("samples", &self.samples())
            .finish()
    }
}
