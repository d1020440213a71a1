//! GLX contexts.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::{null, null_mut};

use x11_dl::glx::{GLXContext, GLXFBConfig, arb};
use x11_dl::xlib::Display;

use super::Surface;
use super::connection::{Connection, libraries};
use crate::error::{Result, ensure};
use crate::opengl::Gl;

/// The address of an OpenGL or GLX function. GLX gives one for any name, supported or not.
pub(super) fn proc_address(name: &CStr) -> *const c_void {
    let Ok(libraries) = libraries() else { return null() };
    // SAFETY: `name` is a C string.
    let function = unsafe { (libraries.glx.glXGetProcAddress)(name.as_ptr().cast()) };
    function.map_or(null(), |function| function as *const c_void)
}

/// If RenderDoc has been loaded into the process, a context that it will capture: it passes over one
/// that was not asked for by version.
fn for_renderdoc(surface: &Surface) -> Option<GLXContext> {
    type Create = unsafe extern "C" fn(
        *mut Display,
        GLXFBConfig,
        GLXContext,
        c_int,
        *const c_int,
    ) -> GLXContext;
    const WANTED: [[c_int; 2]; 4] = [
        [arb::GLX_CONTEXT_MAJOR_VERSION_ARB, 4],
        [arb::GLX_CONTEXT_MINOR_VERSION_ARB, 5],
        [arb::GLX_CONTEXT_PROFILE_MASK_ARB, arb::GLX_CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB],
        [0, 0],
    ];
    let process = libloading::os::unix::Library::this();
    // SAFETY: the symbol is only looked for. The function has the type that GLX gives it, the display
    // is open, the configuration is of the window's visual, and the list ends in 0.
    unsafe {
        process.get::<*const c_void>(b"RENDERDOC_GetAPI\0").ok()?;
        let create: Option<Create> =
            std::mem::transmute(proc_address(c"glXCreateContextAttribsARB"));
        Some(create?(
            surface.connection().display,
            surface.config(),
            null_mut(),
            1,
            WANTED.as_ptr().cast(),
        ))
    }
}

/// A context that is current on its surface, on the creating thread, for all its life.
pub(in crate::platform) struct GlxContext {
    surface: Surface,
    context: GLXContext,
}

impl GlxContext {
    /// Makes the same kind of context as the binding has LLGL make: the newest compatibility one.
    pub fn new(surface: &Surface) -> Result<Self> {
        let connection = surface.connection();
        let Connection { glx, display, ref name, .. } = *connection;
        // SAFETY: the display is open, and the visual is the window's own.
        let create =
            || unsafe { (glx.glXCreateContext)(display, surface.visual_info(), null_mut(), 1) };
        let (context, outcome) =
            connection.checked(|| for_renderdoc(surface).unwrap_or_else(create));
        ensure!(!context.is_null(), Surface, "X display {name:?} refused an OpenGL context");
        let this = Self { surface: surface.clone(), context };
        outcome.map_err(|e| e.about("there is no OpenGL context"))?;
        surface.check_alive()?;
        // SAFETY: the context was made for this window's visual.
        let current = unsafe { (glx.glXMakeCurrent)(display, surface.id(), context) };
        ensure!(current != 0, Surface, "X display {name:?} refused to bind an OpenGL context");
        Ok(this)
    }

    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    pub fn swap_buffers(&self) -> Result<()> {
        self.surface.check_alive()?;
        let Connection { glx, display, .. } = *self.surface.connection();
        // SAFETY: the context is current on this window.
        unsafe { (glx.glXSwapBuffers)(display, self.surface.id()) };
        Ok(())
    }
}

impl Drop for GlxContext {
    fn drop(&mut self) {
        let Connection { glx, display, .. } = *self.surface.connection();
        // SAFETY: the context is ours, and `self.surface` still holds its window.
        unsafe {
            (glx.glXMakeCurrent)(display, 0, null_mut());
            (glx.glXDestroyContext)(display, self.context);
        }
    }
}

impl Surface {
    /// The functions of the context that is current on this surface.
    ///
    /// # Safety
    ///
    /// As for [`Gl::load`].
    pub(crate) unsafe fn load_gl(&self, debug: bool) -> Result<Gl> {
        // SAFETY: the caller's promise is the same.
        unsafe { Gl::load(&proc_address, debug) }
    }

    /// Whether this thread's context draws into this window.
    pub(super) fn is_current(&self) -> bool {
        // SAFETY: the call takes no argument.
        unsafe { (self.connection().glx.glXGetCurrentDrawable)() == self.id() }
    }

    /// Has a context that is current on this window take up its new size. Mesa looks at the size
    /// only after a swap, which would show an unfinished frame, or when the context comes to the
    /// window from another.
    pub(super) fn bind_context_again(&self) -> Result<()> {
        if !self.is_current() {
            return Ok(());
        }
        let Connection { glx, display, ref name, .. } = *self.connection();
        // Mesa may forget a window that has no context, and its interval with it.
        let (interval, other) = (self.swap_interval(), self.sibling()?);
        // SAFETY: the context is alive, since it is current, and both windows have its visual.
        let bound = unsafe {
            let context = (glx.glXGetCurrentContext)();
            (glx.glXMakeCurrent)(display, other.id(), context);
            (glx.glXMakeCurrent)(display, self.id(), context)
        };
        ensure!(bound != 0, Surface, "X display {name:?} refused to bind an OpenGL context");
        interval.inspect(|&interval| self.set_swap_interval(interval));
        Ok(())
    }
}
