//! Where an OpenGL context and a window to present to come from.
//!
//! This is the only module that knows X11, GLX and EGL. The built-in driver gets a [`Context`].
//! LLGL makes its own, so the binding gets a [`Surface`] and asks that for what LLGL gets wrong.

mod egl;
mod x11;

pub use self::egl::GraphicsAdapter;
pub use self::x11::Surface;
#[cfg(feature = "game")]
pub(crate) use self::x11::desktop;

use self::egl::EglContext;
use self::x11::GlxContext;
use crate::error::Result;
use crate::opengl::{Claim, Gl};

/// The longest side of a back buffer, in pixels.
pub(crate) const MAX_SURFACE_SIDE: u32 = 16384;

/// An OpenGL 4.5 context that is current on the creating thread for all its life.
pub(crate) struct Context {
    // These drop in this order.
    pub gl: Gl,
    native: Native,
    _claim: Claim,
}

enum Native {
    Window(GlxContext),
    Headless(#[expect(dead_code, reason = "it only has to stay current")] EglContext),
}

impl Context {
    /// A context whose default framebuffer is the surface's.
    pub fn on_surface(surface: &Surface, debug: bool) -> Result<Self> {
        let _claim = Claim::take()?;
        let native = Native::Window(GlxContext::new(surface)?);
        // SAFETY: the context is current, and is dropped after `gl` both here and in the result.
        let gl = unsafe { surface.load_gl(debug) }?;
        Ok(Self { gl, native, _claim })
    }

    /// A context with no default framebuffer, on the adapter of this number or on the best one.
    pub fn headless(adapter: Option<usize>, debug: bool) -> Result<Self> {
        let _claim = Claim::take()?;
        let context = EglContext::on_adapter(adapter)?;
        // SAFETY: the context is current, and is dropped after `gl` both here and in the result.
        let gl = unsafe { Gl::load(&egl::proc_address, debug) }?;
        Ok(Self { gl, native: Native::Headless(context), _claim })
    }

    /// `None` for a headless context.
    pub fn surface(&self) -> Option<&Surface> {
        match &self.native {
            Native::Window(context) => Some(context.surface()),
            Native::Headless(_) => None,
        }
    }

    /// Shows the window's back buffer. Without a window it only sends the work on its way.
    pub fn present(&self) -> Result<()> {
        match &self.native {
            Native::Window(context) => context.swap_buffers(),
            Native::Headless(_) => {
                self.gl.flush();
                Ok(())
            }
        }
    }
}
