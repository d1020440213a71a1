//! WGL contexts, on a [`Surface`].

use std::io;

use glutin::config::Config;
use glutin::context::{AsRawContext, NotCurrentGlContext, RawContext};
use windows_sys::Win32::Graphics::Gdi::HDC;
use windows_sys::Win32::Graphics::OpenGL::{SwapBuffers, wglMakeCurrent};

use super::Surface;
use crate::descriptor::Extent2D;
use crate::error::{Result, ensure};
use crate::platform::context::{CurrentContext, WindowContext, create_context};

/// `device_context` must have the configuration's pixel format.
pub(super) fn bind_new_context(config: &Config, device_context: HDC) -> Result<CurrentContext> {
    let context = CurrentContext(create_context(config)?.treat_as_possibly_current());
    #[allow(irrefutable_let_patterns, reason = "another crate may turn glutin's EGL on")]
    let RawContext::Wgl(raw) = context.raw_context() else {
        unreachable!("a WGL display makes WGL contexts")
    };
    // SAFETY: the context is alive, and Windows checks the other handle.
    let is_bound = unsafe { wglMakeCurrent(device_context, raw as _) } != 0;
    ensure!(is_bound, Surface, "cannot bind an OpenGL context: {}", io::Error::last_os_error());
    Ok(context)
}

pub(super) struct WglContext {
    // These drop in this order.
    context: CurrentContext,
    surface: Surface,
}

impl WglContext {
    pub fn new(surface: Surface) -> Result<Self> {
        surface.check_alive()?;
        Ok(Self { context: bind_new_context(surface.config(), surface.device_context())?, surface })
    }
}

impl WindowContext for WglContext {
    fn current(&self) -> &CurrentContext {
        &self.context
    }

    fn size(&self) -> Extent2D {
        self.surface.size()
    }

    fn prepare_to_draw(&self) -> Result<()> {
        self.surface.check_alive()
    }

    fn resize(&mut self, size: Extent2D) -> Result<()> {
        self.surface.resize(size)
    }

    fn set_vsync(&mut self, enabled: bool) -> bool {
        self.surface.set_swap_interval(enabled.into());
        self.surface.swap_interval().is_some_and(|interval| interval > 0)
    }

    fn swap_buffers(&mut self) -> Result<()> {
        self.surface.check_alive()?;
        // SAFETY: the context is current on this window. A swap fails while the desktop is locked or is changing
        // its mode, which only drops an invisible frame.
        unsafe { SwapBuffers(self.surface.device_context()) };
        Ok(())
    }
}
