//! Win32 windows that the caller makes, and handles of other systems.

use cna_llgl::glam::uvec2;
use cna_llgl::*;

use crate::common::window::*;
use crate::common::*;
use crate::surface::{check_picture_with_black_bars, present_until_shown};
use crate::*;

/// The swap interval of the current context as WGL reports it, if it has the extension.
pub fn swap_interval() -> Option<u32> {
    // SAFETY: a context is current, and the address is null or of a function of this type.
    unsafe {
        let address = names::address(c"wglGetSwapIntervalEXT");
        let get: Option<unsafe extern "system" fn() -> u32> = std::mem::transmute(address);
        get.map(|get| get())
    }
}

#[test]
fn the_screen_shows_what_was_presented_with_black_bars() -> anyhow::Result<()> {
    let (_lock, window) = (lock(), Window::new(uvec2(8, 4)));
    check_picture_with_black_bars(&window, window.handles())
}

#[test]
fn the_back_buffer_follows_a_resize_at_once() -> anyhow::Result<()> {
    let (_lock, window) = (lock(), Window::new(uvec2(16, 16)));
    let device = &mut window.open(DeviceOptions::new(4, 4))?;
    present_until_shown(&window, device, &[RED; 16], |device| device.clear(RED))?;
    device.resize(9, 6)?;
    assert_eq!(device.back_buffer_data()?, [BLACK; 54]);
    fill(device, 0.0, BLUE)?;
    assert_eq!(device.back_buffer_data()?, [BLUE; 54]);
    present_until_shown(&window, device, &[BLUE; 54], |device| fill(device, 0.0, BLUE))
}

/// A window's pixel format can be set only once.
#[test]
fn a_second_device_on_a_window_has_the_samples_of_the_first() -> anyhow::Result<()> {
    let (_lock, window) = (lock(), Window::new(uvec2(4, 4)));
    for (samples, color) in [(4, RED), (1, GREEN), (4, BLUE)] {
        let options =
            DeviceOptions::new(4, 4).with_profile(Profile::Extended).with_samples(samples);
        let device = &mut window.open(options)?;
        assert_eq!(device.samples(), 4);
        present_until_shown(&window, device, &[color; 16], |device| device.clear(color))?;
    }
    Ok(())
}

#[test]
fn a_window_of_another_thread_is_drawn_into() -> anyhow::Result<()> {
    let (_lock, window) = (lock(), Window::new(uvec2(16, 16)));
    let id = window.id;
    let draw = move || -> Result<()> {
        let device = &mut GraphicsDevice::new(&win32(id), DeviceOptions::new(16, 16))?;
        fill(device, 0.0, GREEN)?;
        assert_eq!(device.back_buffer_data()?, [GREEN; 256]);
        device.present()
    };
    let thread = std::thread::spawn(draw);
    while !thread.is_finished() {
        answer_messages();
    }
    Ok(thread.join().unwrap()?)
}

#[test]
fn an_opengl_as_old_as_windowss_own_asks_for_the_graphics_driver() {
    if !child::passed_in_child(&[("MESA_GL_VERSION_OVERRIDE", "1.1")]) {
        let (options, words) =
            (DeviceOptions::new(8, 8), ["OpenGL 1.1;", "install the graphics driver"]);
        assert_refused(GraphicsDevice::hidden(options), ErrorKind::Unsupported, &words);
        assert_refused(GraphicsDevice::headless(options), ErrorKind::Unsupported, &words);
        assert_refused(Window::new(uvec2(8, 8)).open(options), ErrorKind::Unsupported, &words);
    }
}

#[test]
fn a_window_that_does_not_exist_or_is_of_another_system_is_named() {
    use cna_llgl::raw_window_handle::{XlibDisplayHandle, XlibWindowHandle};

    let (_lock, options) = (lock(), DeviceOptions::new(8, 8));
    let outcome = GraphicsDevice::new(&win32(0x1ABC_DEF0), options);
    assert_refused(outcome, ErrorKind::Surface, &["window 0x1abcdef0"]);
    let handles = Handles(XlibWindowHandle::new(1).into(), XlibDisplayHandle::new(None, 0).into());
    assert_refused(
        GraphicsDevice::new(&handles, options),
        ErrorKind::Unsupported,
        &["Win32", "Xlib"],
    );
}
