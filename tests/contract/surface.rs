//! Windows that the caller makes, and handles of other systems.

use cna_llgl::glam::uvec2;
use cna_llgl::*;
use x11rb::protocol::xproto::ConnectionExt;

use crate::common::window::*;
use crate::common::*;
use crate::*;

/// Draws and presents until the server shows `expected`, which may take it a moment.
fn present_until_shown(
    window: &Window,
    device: &mut GraphicsDevice,
    expected: &[Color],
    draw: impl Fn(&mut GraphicsDevice) -> Result<()>,
) -> anyhow::Result<()> {
    let size = device.back_buffer_size();
    let mut shown: Vec<Color> = Vec::new();
    for _ in 0..500 {
        draw(device)?;
        device.present()?;
        shown = window.shown(size.x as u16, size.y as u16)?;
        if shown == expected {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert_eq!(shown, expected);
    Ok(())
}

#[test]
fn the_x_server_shows_what_was_presented_with_black_bars() -> anyhow::Result<()> {
    let _lock = lock();
    for (handles, depth) in [(xlib as fn(u32) -> Handles, 24), (xcb, 24), (xcb, 32)] {
        let window = Window::of_depth(uvec2(8, 4), depth)?;
        let options = DeviceOptions::new(8, 4)
            .with_virtual_size(1, 2)
            .with_presentation_mode(PresentationMode::Letterbox);
        let device = &mut GraphicsDevice::new(&handles(window.id), options)?;
        assert_eq!(device.driver(), expected_driver());
        let texture = Texture2D::new(device, 1, 2, &[RED, BLUE])?;
        let mut expected = picture(8, 4, Rectangle::new(3, 0, 2, 2), RED, BLACK);
        expected[16..].copy_from_slice(&picture(8, 2, Rectangle::new(3, 0, 2, 2), BLUE, BLACK));

        present_until_shown(&window, device, &expected, |device| {
            device.clear(GREEN)?;
            draw_sprite(device, copying(), &texture, glam::Vec2::ZERO)
        })?;
    }
    Ok(())
}

#[test]
fn a_resize_shows_the_last_frame_and_black_until_the_next_present() -> anyhow::Result<()> {
    let _lock = lock();
    let window = Window::new(uvec2(16, 16));
    let device = &mut window.open(DeviceOptions::new(4, 4))?;
    present_until_shown(&window, device, &[RED; 16], |device| device.clear(RED))?;
    // Half a frame, which nobody may see.
    device.clear(GREEN)?;
    device.resize(9, 6)?;
    assert_eq!(window.shown(9, 6)?, picture(9, 6, Rectangle::new(0, 0, 4, 4), RED, BLACK));
    assert_eq!(device.back_buffer_data()?, [BLACK; 54]);
    fill(device, 0.0, BLUE)?;
    assert_eq!(device.back_buffer_data()?, [BLUE; 54]);
    present_until_shown(&window, device, &[BLUE; 54], |device| fill(device, 0.0, BLUE))
}

/// The interval of the current window by GLX's own account, where it has one.
fn glx_swap_interval() -> Option<u32> {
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

#[test]
fn vsync_is_what_the_opengl_driver_says_and_outlasts_a_resize() -> Result<()> {
    let device = &mut *shown_device(DeviceOptions::new(4, 4));
    for (side, wanted) in [(5, true), (6, false), (7, true)] {
        device.set_vsync(wanted)?;
        let interval = glx_swap_interval();
        assert_eq!(device.vsync(), interval.is_some_and(|interval| interval > 0));
        device.resize(side, side)?;
        assert_eq!(glx_swap_interval(), interval);
    }
    Ok(())
}

#[test]
fn an_old_opengl_is_named_with_its_adapter() {
    let versions =
        [("MESA_GL_VERSION_OVERRIDE", "3.3COMPAT"), ("__GLX_VENDOR_LIBRARY_NAME", "mesa")];
    if !child::passed_in_child(&versions) {
        let outcome = GraphicsDevice::hidden(DeviceOptions::new(8, 8));
        assert_refused(outcome, ErrorKind::Unsupported, &["the adapter \"", "OpenGL 3.3", "4.5"]);
    }
}

#[test]
fn a_display_that_refuses_a_context_is_an_error() {
    // Xvfb, like a desktop's server, gives no indirect contexts.
    if !child::passed_in_child(&[("LIBGL_ALWAYS_INDIRECT", "1"), ("__GL_FORCE_INDIRECT", "1")]) {
        let outcome = GraphicsDevice::hidden(DeviceOptions::new(8, 8));
        assert_refused(outcome, ErrorKind::Surface, &["X display"]);
    }
}

#[test]
fn a_window_destroyed_from_outside_is_an_error_at_any_point_of_a_frame() -> anyhow::Result<()> {
    let _lock = lock();
    type Step = fn(&mut GraphicsDevice) -> Result<()>;
    let steps: [Step; 6] = [
        |d| d.clear(RED),
        |d| fill(d, 0.0, GREEN),
        |d| d.back_buffer_data().map(drop),
        |d| d.resize(9, 9),
        |d| fill(d, 0.0, BLUE),
        |d| d.present(),
    ];
    for before in 0..steps.len() {
        let Window { x, id: window } = Window::new(uvec2(8, 4));
        let device = &mut GraphicsDevice::new(&xcb(window), DeviceOptions::new(8, 4))?;
        steps[..before].iter().try_for_each(|step| step(device))?;
        x.destroy_window(window)?.check()?;
        let outcome = steps.iter().cycle().skip(before).take(60).try_for_each(|step| step(device));
        assert_refused(outcome, ErrorKind::Surface, &[&format!("{window:#x}"), "destroyed"]);
    }
    Ok(())
}

#[test]
fn a_window_that_does_not_exist_is_named() {
    let _lock = lock();
    for window in [0, 0x1ABC_DEF0] {
        let outcome = GraphicsDevice::new(&xlib(window), DeviceOptions::new(8, 8));
        assert_refused(outcome, ErrorKind::Surface, &[&format!("window {window:#x}")]);
    }
}

/// With the feature, the window suite holds LLGL to this on a real window.
#[cfg(not(feature = "wayland"))]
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
