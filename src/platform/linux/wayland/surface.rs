//! A Wayland window with the EGL configuration that will draw into it.

use std::any::Any;
use std::mem::ManuallyDrop;
use std::sync::{Mutex, PoisonError};

use glutin::config::{Api, Config, ConfigTemplateBuilder};
use glutin::display::{Display, DisplayApiPreference, GetGlDisplay, GlDisplay};
use raw_window_handle::RawDisplayHandle;

use super::handle::SurfaceHandle;
use crate::descriptor::Extent2D;
use crate::error::{Result, ensure, error};
use crate::platform::check_surface_size;
use crate::platform::context::{choose_config, samples_of};
use crate::platform::system::headless::EGL_ADVICE;

/// EGL identifies a display by its connection's address, which a later connection may reuse. These are the
/// addresses of connections that were closed before EGL had released them.
static STALE_DISPLAYS: Mutex<Vec<usize>> = Mutex::new(Vec::new());

fn address_of(display: RawDisplayHandle) -> usize {
    if let RawDisplayHandle::Wayland(handle) = display { handle.display.addr().get() } else { 0 }
}

pub(crate) struct Surface {
    /// Owns the EGL display, which is leaked if the toolkit's connection has been closed.
    pub(super) config: ManuallyDrop<Config>,
    pub(super) size: Extent2D,
    // These drop in this order.
    pub(super) handle: SurfaceHandle,
    window: Option<Box<dyn Any>>,
}

impl Surface {
    pub(in crate::platform) fn new(
        handle: SurfaceHandle,
        size: Extent2D,
        samples: u32,
    ) -> Result<Self> {
        check_surface_size(size)?;
        // SAFETY: the window is still borrowed, and later the display is used only while that lives.
        // The template names no window.
        let config = unsafe {
            let template = ConfigTemplateBuilder::new().with_api(Api::OPENGL).build();
            let display = egl_display(handle.raw_display)?;
            display.find_configs(template).ok().and_then(|all| choose_config(all, samples))
        };
        let config = config.ok_or_else(|| {
            error!(
                Surface,
                "the Wayland display offers no OpenGL with RGBA8, depth 24 and stencil 8"
            )
        })?;
        Ok(Self { config: ManuallyDrop::new(config), size, handle, window: None })
    }

    /// Keeps the toolkit's window until this is dropped.
    pub(in crate::platform) fn keeping(mut self, window: Box<dyn Any>) -> Self {
        self.window = Some(window);
        self
    }

    pub fn samples(&self) -> u32 {
        samples_of(&self.config)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        if !self.handle.is_connected() {
            let mut stale = STALE_DISPLAYS.lock().unwrap_or_else(PoisonError::into_inner);
            return stale.push(address_of(self.handle.raw_display));
        }
        let display = self.config.display();
        // SAFETY: the configuration is not used again, and the context that used the display has gone.
        unsafe {
            ManuallyDrop::drop(&mut self.config);
            if let Display::Egl(display) = display {
                display.terminate();
            }
        }
    }
}

/// # Safety
///
/// The connection must be open whenever the result is used.
pub(super) unsafe fn egl_display(connection: RawDisplayHandle) -> Result<Display> {
    let stale = STALE_DISPLAYS.lock().unwrap_or_else(PoisonError::into_inner);
    ensure!(
        !stale.contains(&address_of(connection)),
        Surface,
        "EGL mistakes this Wayland connection for one that was closed while a device used it; drop a device \
         before its connection"
    );
    // SAFETY: the caller's promise is the same.
    unsafe { Display::new(connection, DisplayApiPreference::Egl) }.map_err(|cause| {
        error!(Unsupported, "EGL cannot open the Wayland display ({cause}); {EGL_ADVICE}")
    })
}
