//! X11 windows that the caller makes, and handles of other systems.

use cna_llgl::glam::uvec2;
use cna_llgl::*;

use crate::common::window::*;
use crate::common::*;
use crate::surface::{check_picture_with_black_bars, present_until_shown};
use crate::*;

#[test]
fn the_x_server_shows_what_was_presented_with_black_bars() -> anyhow::Result<()> {
    let _lock = lock();
    for (handles, depth) in [(xlib as fn(u32) -> Handles, 24), (xcb, 24), (xcb, 32)] {
        let window = Window::of_depth(uvec2(8, 4), depth)?;
        check_picture_with_black_bars(&window, handles(window.id))?;
    }
    Ok(())
}

#[test]
fn a_display_that_refuses_a_context_is_an_error() {
    // Xvfb, like a desktop's X server, does not allow indirect contexts.
    if !child::passed_in_child(&[("LIBGL_ALWAYS_INDIRECT", "1"), ("__GL_FORCE_INDIRECT", "1")]) {
        let outcome = GraphicsDevice::hidden(DeviceOptions::new(8, 8));
        assert_refused(outcome, ErrorKind::Surface, &["X display"]);
    }
}

#[test]
fn a_window_that_does_not_exist_is_named() {
    let _lock = lock();
    for window in [0, 0x1ABC_DEF0] {
        let outcome = GraphicsDevice::new(&xlib(window), DeviceOptions::new(8, 8));
        assert_refused(outcome, ErrorKind::Surface, &[&format!("window {window:#x}")]);
    }
}

/// With the `wayland` feature, the window suite tests this for LLGL on a real window.
#[cfg(not(all(target_os = "linux", feature = "wayland")))]
#[test]
fn a_wayland_handle_is_refused_naming_both_systems() {
    use std::ptr::NonNull;

    use cna_llgl::raw_window_handle::*;

    let handles = Handles(
        WaylandWindowHandle::new(NonNull::dangling()).into(),
        WaylandDisplayHandle::new(NonNull::dangling()).into(),
    );
    assert_refused(
        GraphicsDevice::new(&handles, DeviceOptions::new(8, 8)),
        ErrorKind::Unsupported,
        &["X11", "Wayland"],
    );
}

#[test]
fn a_resize_shows_the_last_frame_and_black_until_the_next_present() -> anyhow::Result<()> {
    let _lock = lock();
    let window = Window::new(uvec2(16, 16));
    let device = &mut window.open(DeviceOptions::new(4, 4))?;
    present_until_shown(&window, device, &[RED; 16], |device| device.clear(RED))?;
    // Half a frame, which must never be shown.
    device.clear(GREEN)?;
    device.resize(9, 6)?;
    assert_eq!(window.shown(9, 6)?, picture(9, 6, Rectangle::new(0, 0, 4, 4), RED, BLACK));
    assert_eq!(device.back_buffer_data()?, [BLACK; 54]);
    fill(device, 0.0, BLUE)?;
    assert_eq!(device.back_buffer_data()?, [BLUE; 54]);
    present_until_shown(&window, device, &[BLUE; 54], |device| fill(device, 0.0, BLUE))
}

/// The swap interval of the current window as GLX reports it, if it has the extension.
pub fn swap_interval() -> Option<u32> {
    let glx = x11_dl::glx::Glx::open().unwrap();
    // SAFETY: a context is current on a window of screen 0, and the query is made only where its
    // extension is listed.
    unsafe {
        let (display, mut interval) = ((glx.glXGetCurrentDisplay)(), 0);
        let extensions = std::ffi::CStr::from_ptr((glx.glXQueryExtensionsString)(display, 0));
        extensions.to_str().unwrap().split(' ').find(|&name| name == "GLX_EXT_swap_control")?;
        (glx.glXQueryDrawable)(display, (glx.glXGetCurrentDrawable)(), 0x20F1, &mut interval);
        Some(interval)
    }
}
