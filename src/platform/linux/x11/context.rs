//! GLX contexts, on a [`Surface`].
//!
//! glutin makes the context, but it is bound to the X window itself, as LLGL's is. On the `GLXWindow` that
//! glutin would make, Mesa keeps the old size after a resize until the next swap.

use std::ffi::{CStr, c_void};
use std::ptr::{NonNull, null};

use glutin::config::{Config, ConfigTemplateBuilder};
use glutin::context::{AsRawContext, NotCurrentGlContext, RawContext};
use glutin::display::{Display, DisplayApiPreference, GlDisplay};
use glutin::platform::x11::X11GlConfigExt;
use raw_window_handle::XlibDisplayHandle;

use super::Surface;
use super::connection::{Connection, libraries};
use crate::descriptor::Extent2D;
use crate::error::{Result, ensure, error};
use crate::platform::context::{CurrentContext, WindowContext, choose_config, create_context};

/// The address of an OpenGL or GLX function. GLX returns one for any name, supported or not.
pub(super) fn proc_address(name: &CStr) -> *const c_void {
    let Ok(libraries) = libraries() else { return null() };
    // SAFETY: `name` is a C string.
    let function = unsafe { (libraries.glx.glXGetProcAddress)(name.as_ptr().cast()) };
    function.map_or(null(), |function| function as *const c_void)
}

pub(in crate::platform) struct GlxContext {
    // These drop in this order.
    context: CurrentContext,
    surface: Surface,
}

impl GlxContext {
    pub fn new(surface: &Surface) -> Result<Self> {
        let connection = surface.connection();
        let Connection { glx, display, ref name, .. } = *connection;
        // A refused version is an X error too, so only the outcome counts.
        let (context, _) = connection.checked(|| create_context(&config_of(surface)?));
        let context = context.map_err(|error| error.about(format_args!("X display {name:?}")))?;
        let context = CurrentContext(context.treat_as_possibly_current());
        let RawContext::Glx(raw) = context.raw_context() else {
            unreachable!("a GLX display makes GLX contexts")
        };
        surface.check_alive()?;
        // SAFETY: the context was made for this window's visual.
        let is_bound =
            unsafe { (glx.glXMakeCurrent)(display, surface.id(), raw.cast_mut().cast()) };
        ensure!(is_bound != 0, Surface, "X display {name:?} refused to bind an OpenGL context");
        Ok(Self { context, surface: surface.clone() })
    }
}

/// glutin's configuration for the surface's visual.
fn config_of(surface: &Surface) -> Result<Config> {
    let (display, visual) = (NonNull::new(surface.connection().display.cast()), surface.visual());
    let handle = XlibDisplayHandle::new(display, visual.info.screen).into();
    // The connection records its own errors, so glutin's hook is not needed.
    let api = DisplayApiPreference::Glx(Box::new(drop));
    // SAFETY: the connection stays open until the process ends, and the template names no window.
    let config = unsafe {
        Display::new(handle, api).and_then(|display| {
            let configs = display.find_configs(ConfigTemplateBuilder::new().build())?;
            let id = |config: &Config| config.x11_visual().map(|found| found.visual_id());
            let ours = configs.filter(|config| id(config) == Some(visual.info.visualid));
            Ok(choose_config(ours, visual.samples))
        })
    };
    config
        .map_err(|cause| error!(Surface, "{cause}"))?
        .ok_or_else(|| error!(Surface, "visual {:#x} has no configuration", visual.info.visualid))
}

impl WindowContext for GlxContext {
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
        let Connection { glx, display, .. } = *self.surface.connection();
        // SAFETY: the context is current on this window.
        unsafe { (glx.glXSwapBuffers)(display, self.surface.id()) };
        Ok(())
    }
}

/// These methods also work with LLGL's context.
impl Surface {
    /// Whether this thread's context draws into this window.
    pub(super) fn is_current(&self) -> bool {
        // SAFETY: the call takes no argument.
        unsafe { (self.connection().glx.glXGetCurrentDrawable)() == self.id() }
    }

    /// Makes a context that is current on this window pick up its new size. Mesa queries the size only after a
    /// swap, which would show an unfinished frame, or when the context is rebound from another window.
    pub(super) fn rebind_context(&self) -> Result<()> {
        if !self.is_current() {
            return Ok(());
        }
        let Connection { glx, display, ref name, .. } = *self.connection();
        // Mesa may discard the state of a window with no context, including its swap interval.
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
