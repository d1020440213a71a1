//! The window that OpenGL draws into.

use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::fmt;
use std::rc::Rc;

use glutin::config::Config;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::Graphics::Gdi::{HDC, WindowFromDC};
use windows_sys::Win32::Graphics::OpenGL::{SwapBuffers, wglGetCurrentDC};

use super::hidden_window::HiddenWindow;
use super::pixel_format::OpenGl;
use super::{handle, pixel_format};
use crate::descriptor::Extent2D;
use crate::error::{Result, ensure};
use crate::opengl::Rasterizer;
use crate::platform::check_surface_size;
use crate::platform::context::samples_of;

/// A Win32 window with a pixel format of RGBA8, 24 bits of depth and 8 of stencil.
///
/// The surface is the toolkit's window itself, so its size must follow the window's. A window's pixel format can be
/// set only once, so a later surface on it has the first one's sample count. The surface does not borrow the
/// window: if the window is destroyed first, drawing returns an error.
#[derive(Clone)]
pub struct Surface(Rc<SurfaceWindow>);

struct SurfaceWindow {
    hwnd: HWND,
    device_context: HDC,
    config: Config,
    samples: u32,
    size: Cell<Extent2D>,
    hidden: Option<HiddenWindow>,
    /// The toolkit's window, if it was handed over.
    owner: OnceCell<Box<dyn Any>>,
}

impl Surface {
    /// Creates a surface on a Win32 window whose client area has this size.
    ///
    /// The supported sample count closest to `samples` is used; see [`samples`](Self::samples).
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a window of any other system, or without
    ///   OpenGL 4.5.
    /// - [`Surface`](crate::ErrorKind::Surface) if the window is unusable.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless the width and height are 1 to 16,384.
    pub fn new(
        window: &(impl HasWindowHandle + HasDisplayHandle + ?Sized),
        size: Extent2D,
        samples: u32,
    ) -> Result<Self> {
        Self::on_hwnd(handle::hwnd_of(window)?, size, samples)
    }

    /// Creates a surface on the window with this `HWND`, of which only the lower 32 bits are significant.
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
        handle::check_is_ours(window)
            .and_then(|()| Self::create(window, None, size, samples))
            .map_err(|error| error.about(format_args!("cannot draw into window {window:#x}")))
    }

    /// Creates a surface that is never shown, for tests and tools.
    ///
    /// OpenGL leaves a hidden window's pixels undefined, so use a render target for anything that you read back.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn hidden(size: Extent2D, samples: u32) -> Result<Self> {
        check_surface_size(size)?;
        let window = HiddenWindow::new(size)?;
        Self::create(window.hwnd(), Some(window), size, samples)
    }

    fn create(
        hwnd: HWND,
        hidden: Option<HiddenWindow>,
        size: Extent2D,
        samples: u32,
    ) -> Result<Self> {
        let config = pixel_format::set(hwnd, samples)?;
        Ok(Self(Rc::new(SurfaceWindow {
            hwnd,
            device_context: pixel_format::device_context(hwnd),
            samples: samples_of(&config),
            config,
            size: Cell::new(size),
            hidden,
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

    /// The actual number of samples per pixel; 1 without multisampling.
    pub fn samples(&self) -> u32 {
        self.0.samples
    }

    /// Resizes a hidden window, or records a toolkit window's new size, without presenting a new frame.
    pub(crate) fn resize(&self, size: Extent2D) -> Result<()> {
        check_surface_size(size)?;
        self.check_alive()?;
        if self.0.size.replace(size) == size {
            return Ok(());
        }
        self.0.hidden.iter().for_each(|hidden| hidden.resize(size));
        // Under Wine, a software renderer queries the window's size only after a swap. Its swap preserves the back
        // buffer, so between frames this shows the last frame again.
        if Rasterizer::of(&OpenGl::get()?.identity.adapter_name).is_software() {
            // SAFETY: the window is alive, and has a pixel format.
            unsafe { SwapBuffers(self.0.device_context) };
        }
        Ok(())
    }

    /// Fails once the window has been destroyed from outside.
    pub(crate) fn check_alive(&self) -> Result<()> {
        let hwnd = self.0.hwnd;
        ensure!(handle::exists(hwnd), Surface, "window {hwnd:#x} has been destroyed");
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
