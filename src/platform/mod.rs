//! Everything that depends on the operating system or the window system.
//!
//! The files at this level are the same on every system. [`GlContext`] is the built-in driver's OpenGL context,
//! created with glutin. [`Window`] is the game loop's window, created with winit. Each uses a trait for what those
//! crates lack or do differently between systems: [`WindowContext`](context::WindowContext) for resizing, vsync and
//! destroyed windows, and [`Desktop`](desktop::Desktop) for the pointer, the clipboard and fullscreen.
//!
//! `system` is the operating system's folder, and a file has the same name in each. Linux has a subfolder for each
//! of its two window systems, and picks one at run time from the window's handle, or for the game loop from the
//! environment. On Windows the game's window has its own thread. LLGL creates its own context, on X11 or Win32, so
//! the binding gets a bare [`Surface`] and no `GlContext`.

#[cfg(not(any(target_os = "linux", windows)))]
compile_error!("cna-llgl runs only on Linux and Windows; this target is not supported");

#[cfg(any(target_os = "linux", windows))]
mod adapter;
#[cfg(all(any(target_os = "linux", windows), feature = "game"))]
mod clipboard;
#[cfg(any(target_os = "linux", windows))]
mod context;
#[cfg(all(any(target_os = "linux", windows), feature = "game"))]
mod desktop;
#[cfg(all(any(target_os = "linux", windows), feature = "game"))]
mod event_loop;
#[cfg(any(target_os = "linux", windows))]
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;
#[cfg(all(any(target_os = "linux", windows), feature = "game"))]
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
pub(crate) use self::system::headless::SUITS_LLGL as LLGL_RUNS_HEADLESS;
#[cfg(feature = "game")]
pub(crate) use self::system::message_box;
#[cfg(feature = "storage")]
pub(crate) use self::system::saving;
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
        "a surface of {width}x{height} is outside the limit of 1 to {MAX_SURFACE_SIDE} per side"
    );
    Ok(())
}
