//! EGL contexts on a Wayland display.

use std::cell::Cell;
use std::mem;
use std::num::NonZeroU32;
use std::ptr::NonNull;
use std::sync::OnceLock;

use glutin::context::{NotCurrentGlContext, PossiblyCurrentGlContext};
use glutin::display::{GetGlDisplay, GlDisplay};
use glutin::surface::{GlSurface, SurfaceAttributesBuilder, SwapInterval, WindowSurface};
use raw_window_handle::WaylandDisplayHandle;
use wayland_client::Connection;

use super::frame_pacer::FramePacer;
use super::surface::{Surface, egl_display};
use crate::descriptor::Extent2D;
use crate::error::{Error, Result, error};
use crate::platform::check_surface_size;
use crate::platform::context::{CurrentContext, WindowContext, create_context};
use crate::platform::system::headless::surfaceless_context;

pub(in crate::platform) struct EglContext {
    // These drop in this order.
    context: CurrentContext,
    /// `None` after a failure to recreate it.
    drawable: Option<Drawable>,
    surface: Surface,
    vsync: bool,
    /// Whether EGL may have acquired a buffer since the last swap. That buffer keeps its size until the next swap.
    has_buffer: Cell<bool>,
}

/// Dropping either part uses the toolkit's connection.
struct Drawable {
    egl: glutin::surface::Surface<WindowSurface>,
    pacer: FramePacer,
}

fn failed(cause: glutin::error::Error) -> Error {
    error!(Surface, "cannot draw into the Wayland window: {cause}")
}

fn sides(size: Extent2D) -> [NonZeroU32; 2] {
    [size.width, size.height].map(|side| NonZeroU32::new(side).expect("the size has been checked"))
}

impl EglContext {
    pub fn new(surface: Surface) -> Result<Self> {
        let pacer = FramePacer::new(surface.handle.connection()?);
        let context = CurrentContext(create_context(&surface.config)?.treat_as_possibly_current());
        let mut this =
            Self { context, drawable: None, surface, vsync: true, has_buffer: Cell::new(true) };
        this.create_drawable(pacer).map(|()| this)
    }

    fn create_drawable(&mut self, pacer: FramePacer) -> Result<()> {
        let (config, [width, height]) = (&*self.surface.config, sides(self.surface.size));
        let attributes = SurfaceAttributesBuilder::<WindowSurface>::new();
        let attributes = attributes.build(self.surface.handle.raw_window, width, height);
        // SAFETY: the window is alive, and the result is not used once it has gone.
        let egl = unsafe { config.display().create_window_surface(config, &attributes) };
        let egl = &self.drawable.insert(Drawable { egl: egl.map_err(failed)?, pacer }).egl;
        self.context.make_current(egl).map_err(failed)?;
        egl.set_swap_interval(&self.context, SwapInterval::DontWait).map_err(failed)
    }

    fn check_alive(&self) -> Result<()> {
        self.surface.handle.check_alive()?;
        self.drawable
            .as_ref()
            .map(drop)
            .ok_or_else(|| error!(Surface, "the window has no back buffer"))
    }
}

impl WindowContext for EglContext {
    fn current(&self) -> &CurrentContext {
        &self.context
    }

    fn size(&self) -> Extent2D {
        self.surface.size
    }

    fn prepare_to_draw(&self) -> Result<()> {
        self.has_buffer.set(true);
        self.check_alive()
    }

    fn resize(&mut self, size: Extent2D) -> Result<()> {
        check_surface_size(size)?;
        self.check_alive()?;
        if mem::replace(&mut self.surface.size, size) == size {
            return Ok(());
        }
        let Drawable { egl, pacer } = self.drawable.take().expect("it was checked above");
        if self.has_buffer.replace(true) {
            // A window can have only one EGL surface, and one that is current is not destroyed.
            self.context.make_not_current_in_place().map_err(failed)?;
            drop(egl);
            return self.create_drawable(pacer);
        }
        let [width, height] = sides(size);
        egl.resize(&self.context, width, height);
        self.drawable = Some(Drawable { egl, pacer });
        Ok(())
    }

    fn set_vsync(&mut self, enabled: bool) -> bool {
        self.vsync = enabled;
        enabled
    }

    fn is_blended_with_desktop(&self) -> bool {
        true
    }

    fn swap_buffers(&mut self) -> Result<()> {
        self.check_alive()?;
        let Drawable { egl, pacer } = self.drawable.as_mut().expect("it was checked above");
        if self.vsync {
            pacer.wait(&self.surface.handle.proxy()?)?;
        }
        self.has_buffer.set(false);
        egl.swap_buffers(&self.context).map_err(failed)
    }
}

impl Drop for EglContext {
    fn drop(&mut self) {
        if !self.surface.handle.is_connected() {
            mem::forget(self.drawable.take());
        }
    }
}

/// A context with no window, on the adapter that the compositor uses.
pub(in crate::platform) fn hidden_context() -> Result<CurrentContext> {
    static CONNECTION: OnceLock<Result<Connection>> = OnceLock::new();
    let connection = CONNECTION.get_or_init(super::connect).as_ref().map_err(Clone::clone)?;
    let pointer = NonNull::new(connection.backend().display_ptr().cast());
    let handle = WaylandDisplayHandle::new(pointer.expect("the connection is open"));
    // SAFETY: the connection stays open until the process ends.
    surfaceless_context(&unsafe { egl_display(handle.into()) }?)
}
