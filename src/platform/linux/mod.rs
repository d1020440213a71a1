//! Linux, and the choice between its two window systems.

#[cfg(feature = "audio")]
pub(crate) mod audio;
#[cfg(feature = "game")]
mod desktop;
mod discrete_gpu;
#[cfg(feature = "game")]
mod event_loop;
#[cfg(any(feature = "font", feature = "gltf"))]
pub(crate) mod files;
#[cfg(feature = "gamepad")]
pub(crate) mod gamepad;
pub(super) mod headless;
#[cfg(feature = "game")]
pub(crate) mod message_box;
#[cfg(feature = "storage")]
pub(crate) mod saving;
#[cfg(feature = "wayland")]
mod wayland;
mod x11;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawWindowHandle};

#[cfg(feature = "game")]
pub(super) use self::desktop::{adjust, desktop_of, surface_of};
#[cfg(feature = "game")]
pub(super) use self::event_loop::BorrowedLoop;
pub use self::x11::Surface;
use super::context::{Drawable, WindowContext};
use crate::descriptor::Extent2D;
use crate::error::{Error, Result, error};

/// A user's window, made ready for the built-in driver.
pub(crate) enum WindowSurface {
    X11(Surface),
    #[cfg(feature = "wayland")]
    Wayland(wayland::Surface),
}

impl WindowSurface {
    /// `samples` is a request, and the closest supported count is used.
    ///
    /// # Safety
    ///
    /// If `outlives_context`, the window must live for longer than this and the context made from it.
    #[cfg_attr(not(feature = "wayland"), expect(unused_variables))]
    unsafe fn open(
        window: &(impl HasWindowHandle + HasDisplayHandle + ?Sized),
        (size, samples): (Extent2D, u32),
        outlives_context: bool,
    ) -> Result<Self> {
        match window.window_handle().map_err(no_handle)?.as_raw() {
            #[cfg(feature = "wayland")]
            RawWindowHandle::Wayland(_) => {
                // SAFETY: the caller's promise is the same.
                let handle = unsafe { wayland::SurfaceHandle::new(window, outlives_context) }?;
                wayland::Surface::new(handle, size, samples).map(Self::Wayland)
            }
            #[cfg(not(feature = "wayland"))]
            RawWindowHandle::Wayland(_) => Err(error!(
                Unsupported,
                "a Wayland window needs the cargo feature `wayland`; this build draws only on X11"
            )),
            _ => Surface::new(window, size, samples).map(Self::X11),
        }
    }

    /// For a window that may be dropped at any time.
    pub fn borrowing(
        window: &(impl HasWindowHandle + HasDisplayHandle + ?Sized),
        size: Extent2D,
        samples: u32,
    ) -> Result<Self> {
        // SAFETY: nothing is promised.
        unsafe { Self::open(window, (size, samples), false) }
    }

    /// Keeps the window for as long as it is drawn into.
    pub fn owning(
        window: impl HasWindowHandle + HasDisplayHandle + 'static,
        size: Extent2D,
        samples: u32,
    ) -> Result<Self> {
        let window = Box::new(window);
        // SAFETY: the surface keeps the window, and drops it last.
        let surface = unsafe { Self::open(&*window, (size, samples), true) }?;
        Ok(match surface {
            Self::X11(surface) => Self::X11(surface.keeping(window)),
            #[cfg(feature = "wayland")]
            Self::Wayland(surface) => Self::Wayland(surface.keeping(window)),
        })
    }

    /// The samples that each pixel really has.
    pub fn samples(&self) -> u32 {
        match self {
            Self::X11(surface) => surface.samples(),
            #[cfg(feature = "wayland")]
            Self::Wayland(surface) => surface.samples(),
        }
    }

    /// The surface for LLGL, which supports only X11.
    #[cfg(feature = "llgl")]
    pub fn for_llgl(&self) -> Result<&Surface> {
        match self {
            Self::X11(surface) => Ok(surface),
            #[cfg(feature = "wayland")]
            Self::Wayland(_) => Err(error!(
                Unsupported,
                "LLGL draws only on X11, but this is a Wayland window; use the builtin driver"
            )),
        }
    }

    pub(super) fn into_context(self) -> Result<Box<dyn WindowContext>> {
        Ok(match self {
            Self::X11(surface) => Box::new(x11::GlxContext::new(&surface)?),
            #[cfg(feature = "wayland")]
            Self::Wayland(surface) => Box::new(wayland::EglContext::new(surface)?),
        })
    }
}

/// Creates a context on the X display if there is one, as LLGL would, and otherwise on the Wayland display.
pub(super) fn hidden_context() -> Result<Drawable> {
    #[cfg(feature = "wayland")]
    if x11::default_display_name().is_err() && wayland::default_display_name().is_some() {
        return wayland::hidden_context().map(Drawable::None);
    }
    let surface = Surface::hidden(Extent2D::new(1, 1), 1)?;
    WindowSurface::X11(surface).into_context().map(Drawable::Window)
}

fn no_handle(cause: raw_window_handle::HandleError) -> Error {
    error!(Surface, "the window returned no handle: {cause}")
}
