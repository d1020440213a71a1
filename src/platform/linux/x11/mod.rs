//! X11: a connection whose errors are returned, and a child window that OpenGL draws into.

mod connection;
mod context;
#[cfg(feature = "game")]
mod cursors;
#[cfg(feature = "game")]
mod desktop;
mod handle;
#[cfg(feature = "llgl")]
mod llgl;
#[cfg(feature = "game")]
pub(super) mod message_box;
#[cfg(feature = "game")]
mod queries;
#[cfg(feature = "game")]
mod raw_mouse;
mod surface;
mod swap_interval;
mod visual;
#[cfg(feature = "llgl")]
mod window_id;

#[cfg(any(feature = "game", feature = "wayland"))]
pub(super) use connection::default_display_name;
pub(super) use context::GlxContext;
#[cfg(feature = "game")]
pub(super) use desktop::X11Desktop;
pub use surface::Surface;
