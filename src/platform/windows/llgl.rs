//! A surface's support for LLGL, which creates its own WGL context on it.

use glutin::config::AsRawConfig;
use glutin::display::{GetGlDisplay, GlDisplay};

use super::Surface;
use crate::error::Result;
use crate::opengl::Gl;

impl Surface {
    /// The display, window and visual, of which Windows has only the window. It is valid for as long as any clone
    /// of this surface lives.
    pub(crate) fn native_handle(&self) -> (usize, u64, usize) {
        (0, self.hwnd() as u64, 0)
    }

    /// The functions of the context that is current on this surface.
    ///
    /// # Safety
    ///
    /// As for [`Gl::load`].
    pub(crate) unsafe fn load_gl(&self, debug: bool) -> Result<Gl> {
        let display = self.config().display();
        // SAFETY: the caller's promise is the same.
        unsafe { Gl::load(&|name| display.get_proc_address(name), debug) }
    }

    /// Whether one OpenGL context can draw into both surfaces.
    pub(crate) fn can_share_context_with(&self, other: &Self) -> bool {
        self.config().raw_config() == other.config().raw_config()
    }

    /// A surface exists only where OpenGL 4.5 works, and LLGL keeps the pixel format that it finds.
    pub(crate) fn check_for_llgl(&self, _is_first: bool) -> Result<()> {
        Ok(())
    }
}
