//! A surface's support for LLGL, which creates its own GLX context on it.

use std::sync::atomic::Ordering;

use super::connection::Connection;
use super::context::proc_address;
use super::{GlxContext, Surface, visual};
use crate::error::Result;
use crate::opengl::Gl;

impl Surface {
    /// The addresses of the display and the visual, and the window's id. They are valid for as
    /// long as any clone of this surface lives.
    pub(crate) fn native_handle(&self) -> (usize, u64, usize) {
        (self.connection().display as usize, self.id(), &raw const self.visual().info as usize)
    }

    /// The functions of the context that is current on this surface.
    ///
    /// # Safety
    ///
    /// As for [`Gl::load`].
    pub(crate) unsafe fn load_gl(&self, debug: bool) -> Result<Gl> {
        // SAFETY: the caller's promise is the same.
        unsafe { Gl::load(&proc_address, debug) }
    }

    /// Whether one OpenGL context can draw into both surfaces.
    pub(crate) fn can_share_context_with(&self, other: &Self) -> bool {
        std::ptr::eq(self.connection(), other.connection())
            && self.visual().info.visualid == other.visual().info.visualid
    }

    /// Checks LLGL's assumptions for creating a swap chain. The first swap chain also creates the context.
    pub(crate) fn check_for_llgl(&self, is_first: bool) -> Result<()> {
        Self::check_default_display()?;
        if is_first { self.check_context() } else { Ok(()) }
    }

    /// Checks that `$DISPLAY` is usable. LLGL opens it for every swap chain, and corrupts memory if that fails.
    fn check_default_display() -> Result<()> {
        let connection = Connection::open(None)?;
        // SAFETY: the display is open.
        let screen = unsafe { (connection.xlib.XDefaultScreen)(connection.display) };
        visual::choose(connection, screen, 1).map(drop)
    }

    /// Checks that this display supports an OpenGL 4.5 context. LLGL would continue without one, and cache the
    /// wrong extension list for the rest of the process.
    ///
    /// No context may be current on this thread. A display that has passed is not tried again.
    fn check_context(&self) -> Result<()> {
        let proven = &self.connection().supports_contexts;
        if !proven.load(Ordering::Relaxed) {
            let _context = GlxContext::new(self)?;
            // SAFETY: the context is current, and outlives the result, which is dropped at once.
            drop(unsafe { self.load_gl(false) }?);
            proven.store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}
