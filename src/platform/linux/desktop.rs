//! Chooses the window system that a game opens its window on.

use winit::event_loop::EventLoopBuilder;
use winit::platform::x11::EventLoopBuilderExtX11;
use winit::window::{Window, WindowAttributes};

#[cfg(feature = "wayland")]
use super::wayland;
use super::{BorrowedLoop, WindowSurface, x11};
use crate::descriptor::Extent2D;
use crate::error::Result;
use crate::platform::desktop::{Desktop, WindowSystem};

/// Chooses Wayland if the build, the driver and the session all support it. Returns the display's name.
#[cfg_attr(not(feature = "wayland"), expect(unused_variables))]
pub fn choose_display(builder: &mut EventLoopBuilder<()>, wanted: WindowSystem) -> Result<String> {
    builder.with_any_thread(true);
    #[cfg(feature = "wayland")]
    if let Some(name) = wayland::default_display_name().filter(|_| wanted == WindowSystem::Native) {
        // winit tries to connect only once, so the connection is tested first.
        match (wayland::connect(), x11::default_display_name()) {
            (Ok(_), _) => {
                winit::platform::wayland::EventLoopBuilderExtWayland::with_wayland(builder);
                return Ok(format!("Wayland display {name:?}"));
            }
            (Err(error), Ok(_)) => log::warn!("{error}; the window opens on X11"),
            (Err(error), Err(_)) => return Err(error),
        }
    }
    // Another crate may have turned winit's Wayland on, which it would then prefer.
    builder.with_x11();
    x11::default_display_name().map(|name| format!("X display {name:?}"))
}

/// Sets the window class to the program's name, by which a desktop finds its icon and window rules.
pub fn adjust(attributes: WindowAttributes) -> WindowAttributes {
    let program = std::env::args_os().next().map(std::path::PathBuf::from).unwrap_or_default();
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    // This is Wayland's application id too.
    winit::platform::x11::WindowAttributesExtX11::with_name(attributes, &*name, &*name)
}

#[cfg_attr(not(feature = "wayland"), expect(unused_variables))]
pub(in crate::platform) fn desktop_of(
    window: &Window,
    attributes: &WindowAttributes,
    _: &BorrowedLoop,
) -> Result<Box<dyn Desktop>> {
    #[cfg(feature = "wayland")]
    if wayland::is_wayland(window) {
        return Ok(Box::new(wayland::WaylandDesktop::new(window, attributes)?));
    }
    Ok(Box::new(x11::X11Desktop::new(window)?))
}

pub fn surface_of(window: &Window, size: Extent2D, samples: u32) -> Result<WindowSurface> {
    WindowSurface::borrowing(window, size, samples)
}
