//! Windows: Win32 windows, and WGL contexts.

#[cfg(feature = "audio")]
pub(crate) mod audio;
#[cfg(feature = "game")]
mod clipboard;
mod context;
#[cfg(feature = "game")]
mod desktop;
mod discrete_gpu;
#[cfg(feature = "game")]
mod event_loop;
#[cfg(any(feature = "font", feature = "gltf"))]
pub(crate) mod files;
#[cfg(feature = "gamepad")]
pub(crate) mod gamepad;
mod handle;
pub(super) mod headless;
mod hidden_window;
#[cfg(feature = "llgl")]
mod llgl;
#[cfg(feature = "game")]
pub(crate) mod message_box;
mod pixel_format;
#[cfg(feature = "game")]
mod queries;
#[cfg(feature = "game")]
mod raw_input;
#[cfg(feature = "storage")]
pub(crate) mod saving;
mod surface;
mod swap_interval;
#[cfg(feature = "game")]
mod window_thread;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

#[cfg(feature = "game")]
pub(super) use self::desktop::{adjust, desktop_of, surface_of};
#[cfg(feature = "game")]
pub(super) use self::event_loop::BorrowedLoop;
pub use self::surface::Surface;
use super::context::{Drawable, WindowContext};
use crate::descriptor::Extent2D;
use crate::error::Result;

/// A user's window, made ready for either driver.
pub(crate) struct WindowSurface(Surface);

impl WindowSurface {
    /// For a window that may be dropped at any time. The supported count closest to `samples` is used.
    pub fn borrowing(
        window: &(impl HasWindowHandle + HasDisplayHandle + ?Sized),
        size: Extent2D,
        samples: u32,
    ) -> Result<Self> {
        Surface::new(window, size, samples).map(Self)
    }

    /// Keeps the window for as long as it is drawn into.
    pub fn owning(
        window: impl HasWindowHandle + HasDisplayHandle + 'static,
        size: Extent2D,
        samples: u32,
    ) -> Result<Self> {
        Ok(Self(Surface::new(&window, size, samples)?.keeping(Box::new(window))))
    }

    /// The samples that each pixel really has.
    pub fn samples(&self) -> u32 {
        self.0.samples()
    }

    #[cfg(feature = "llgl")]
    pub fn for_llgl(&self) -> Result<&Surface> {
        Ok(&self.0)
    }

    pub(super) fn into_context(self) -> Result<Box<dyn WindowContext>> {
        Ok(Box::new(context::WglContext::new(self.0)?))
    }
}

pub(super) fn hidden_context() -> Result<Drawable> {
    WindowSurface(Surface::hidden(Extent2D::new(1, 1), 1)?).into_context().map(Drawable::Window)
}
