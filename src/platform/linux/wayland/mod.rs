//! Wayland: an EGL context on the toolkit's own surface, and the desktop of a game's window.

#[cfg(feature = "game")]
mod clipboard;
mod context;
#[cfg(feature = "game")]
mod desktop;
mod frame_pacer;
mod handle;
mod surface;

use wayland_client::Connection;

pub(super) use self::context::{EglContext, hidden_context};
#[cfg(feature = "game")]
pub(super) use self::desktop::{WaylandDesktop, is_wayland};
pub(super) use self::handle::SurfaceHandle;
pub(super) use self::surface::Surface;
use crate::error::{Result, error};

/// The display that windows open on, if the desktop is a Wayland one.
pub(super) fn default_display_name() -> Option<String> {
    std::env::var("WAYLAND_DISPLAY").ok().filter(|name| !name.is_empty())
}

pub(super) fn connect() -> Result<Connection> {
    let name = default_display_name().unwrap_or_default();
    Connection::connect_to_env()
        .map_err(|cause| error!(Surface, "cannot open Wayland display {name:?}: {cause}"))
}
