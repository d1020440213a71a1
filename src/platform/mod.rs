//! Everything that depends on the operating system or the window system.
//!
//! The files at this level are the same on every system. [`GlContext`] is the built-in driver's OpenGL
//! context, made with glutin. [`Window`] is the game loop's window, made with winit. Each stands on a
//! trait for what those crates leave out or do differently from one system to the next:
//! [`WindowContext`](context::WindowContext) for resizing, vsync and a window that has gone, and
//! [`Desktop`](desktop::Desktop) for the pointer, the clipboard and full screen.
//!
//! `system` is the folder of the operating system, and has a subfolder for each of its window systems.
//! One job has the same file name in each. Linux has two window systems, and picks one at run time from
//! the window's handle, or for the game loop from the environment. LLGL makes its own context, and only
//! on X11, so the binding gets a bare [`Surface`] and no `GlContext`.

#[cfg(not(target_os = "linux"))]
compile_error!("cna-llgl runs only on Linux, with X11 or Wayland; this target is not supported");

#[cfg(target_os = "linux")]
mod adapter;
#[cfg(target_os = "linux")]
mod context;
#[cfg(all(target_os = "linux", feature = "game"))]
mod desktop;
#[cfg(all(target_os = "linux", feature = "game"))]
mod event_loop;
#[cfg(target_os = "linux")]
#[path = "linux/mod.rs"]
mod system;
#[cfg(all(target_os = "linux", feature = "game"))]
mod window;

pub use self::adapter::GraphicsAdapter;
pub(crate) use self::context::GlContext;
#[cfg(feature = "game")]
pub(crate) use self::desktop::{NativeEvent, WindowSystem};
#[cfg(feature = "llgl")]
pub use self::system::Surface;
pub(crate) use self::system::WindowSurface;
#[cfg(feature = "audio")]
pub(crate) use self::system::audio;
#[cfg(any(feature = "font", feature = "gltf"))]
pub(crate) use self::system::files;
#[cfg(feature = "gamepad")]
pub(crate) use self::system::gamepad;
#[cfg(feature = "game")]
pub(crate) use self::window::Window;
use crate::descriptor::Extent2D;
use crate::error::{Result, ensure};

/// The longest side of a back buffer, in pixels.
pub(crate) const MAX_SURFACE_SIDE: u32 = 16384;

fn check_surface_size(Extent2D { width, height }: Extent2D) -> Result<()> {
    ensure!(
        width.min(height) > 0 && width.max(height) <= MAX_SURFACE_SIDE,
        OutOfRange,
        "a surface of {width}x{height} is outside the limit of 1 to {MAX_SURFACE_SIDE} a side"
    );
    Ok(())
}
