//! The X11 side: a connection whose errors are returned, and a window that OpenGL can draw into.

mod connection;
mod context;
#[cfg(feature = "game")]
mod cursors;
#[cfg(feature = "game")]
pub(crate) mod desktop;
mod foreign;
#[cfg(feature = "llgl")]
mod lending;
#[cfg(feature = "game")]
mod raw_mouse;
mod surface;
mod swap_interval;
mod visual;
#[cfg(feature = "llgl")]
mod window_id;

pub(super) use context::GlxContext;
pub use surface::Surface;
