//! A device on a Wayland window of the caller's.

use std::process::Command;
use std::ptr::NonNull;
use std::rc::Rc;

use cna_llgl::anyhow::Result;
use cna_llgl::raw_window_handle::*;
use cna_llgl::*;
use wayland_client::Proxy;
use wayland_client::protocol::wl_surface::WlSurface;

use crate::common::child::{is_child, passed_in_child};
use crate::common::sway::{self, Sway};
use crate::common::wayland_window::WaylandWindow;
use crate::common::{draw_sprite, solid};

const OPTIONS: DeviceOptions = DeviceOptions::new(64, 32);

fn on_sway(test: impl FnOnce() -> Result<()>) -> Result<()> {
    if is_child() {
        return test();
    }
    assert!(passed_in_child(&Sway::start()?.variables()));
    Ok(())
}

/// Red on the top left pixel, blue elsewhere.
fn draw(device: &mut GraphicsDevice) -> cna_llgl::Result<()> {
    device.clear(Color::BLUE)?;
    let red = solid(device, Color::RED);
    draw_sprite(device, SpriteOptions::new(), &red, glam::Vec2::ZERO)
}

fn assert_shown(device: &mut GraphicsDevice) -> Result<()> {
    let [right, bottom] = (device.back_buffer_size() - 1).to_array().map(i64::from);
    let expected = [[255, 0, 0], [0, 0, 255], sway::BACKGROUND];
    let mut seen = Vec::new();
    for _ in 0..200 {
        draw(device)?;
        device.present()?;
        let points = [(0, 0), (right, bottom), (right + 1, bottom + 1)];
        seen = points.iter().map(|&(x, y)| sway::pixel(x, y)).collect::<Result<_>>()?;
        if seen == expected {
            break;
        }
    }
    assert_eq!(seen, expected);
    Ok(())
}

#[track_caller]
fn assert_gone(device: &mut GraphicsDevice) {
    let frame = draw(device).and_then(|()| device.present());
    for error in [frame.unwrap_err(), device.resize(9, 9).unwrap_err()] {
        assert!(error.kind() == ErrorKind::Surface && error.to_string().contains("destroyed"));
    }
}

#[test]
fn the_rest_of_this_suite_passes_under_sway() -> Result<()> {
    let sway = Sway::start()?;
    let has_data = std::env::var_os("CNA_LLGL_TEST_DATA").is_some();
    let output = Command::new(std::env::current_exe()?)
        .args(["--skip", "wayland::"].into_iter().chain(has_data.then_some("--include-ignored")))
        .envs(sway.variables())
        .output()?;
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && text.contains("our_scenes_match_cna ... ok"), "{text}");
    Ok(())
}

#[test]
fn a_new_size_holds_from_the_next_draw_even_within_a_frame() -> Result<()> {
    on_sway(|| {
        let window = WaylandWindow::new()?;
        let device = &mut GraphicsDevice::new(&window, OPTIONS)?;
        assert_shown(device)?;
        for (width, height, is_midway) in [(100, 70, false), (150, 90, true), (33, 21, true)] {
            if is_midway {
                draw(device)?;
            }
            device.resize(width, height)?;
            draw(device)?;
            let pixels = device.back_buffer_data()?;
            assert!(pixels[0] == Color::RED && pixels[1..].iter().all(|&rest| rest == Color::BLUE));
            assert_shown(device)?;
        }
        Ok(())
    })
}

#[test]
fn a_window_that_goes_first_is_an_error_and_another_can_follow() -> Result<()> {
    on_sway(|| {
        for is_midway in [false, true, false] {
            let window = WaylandWindow::new()?;
            let device = &mut GraphicsDevice::new(&window, OPTIONS)?;
            assert_shown(device)?;
            if is_midway {
                draw(device)?;
            }
            window.destroy();
            assert_gone(device);
        }
        Ok(())
    })
}

#[test]
fn so_is_a_connection_that_closes_first() -> Result<()> {
    on_sway(|| {
        // They are all opened beforehand, so that none has the address of another.
        let windows = [(); 3].map(|()| WaylandWindow::new().unwrap());
        for (round, window) in windows.into_iter().enumerate() {
            let device = &mut GraphicsDevice::new(&window, OPTIONS)?;
            assert_shown(device)?;
            match round {
                1 => draw(device)?,
                2 => window.destroy(),
                _ => {}
            }
            drop(window);
            assert_gone(device);
        }
        let window = WaylandWindow::new()?;
        match GraphicsDevice::new(&window, OPTIONS) {
            Ok(mut device) => assert_shown(&mut device)?,
            Err(error) => assert!(error.to_string().contains("before its connection"), "{error}"),
        }
        Ok(())
    })
}

#[test]
fn one_connection_after_another_draws() -> Result<()> {
    on_sway(|| {
        for _ in 0..5 {
            let window = WaylandWindow::new()?;
            assert_shown(&mut GraphicsDevice::new(&window, OPTIONS)?)?;
        }
        Ok(())
    })
}

#[cfg(feature = "game")]
#[test]
#[expect(deprecated, reason = "it makes a window with no handler")]
fn winits_loop_and_window_may_both_go_before_the_device() -> Result<()> {
    use winit::platform::wayland::EventLoopBuilderExtWayland;
    on_sway(|| {
        let events = winit::event_loop::EventLoop::builder().with_any_thread(true).build()?;
        let size = winit::dpi::PhysicalSize::new(64, 32);
        let window = events
            .create_window(winit::window::Window::default_attributes().with_inner_size(size))?;
        let device = &mut GraphicsDevice::new(&window, OPTIONS)?;
        drop(events);
        assert_shown(device)?;
        drop(window);
        assert_gone(device);
        Ok(())
    })
}

/// A surface created directly with libwayland, as a C toolkit's is.
struct ForeignWindow(NonNull<std::ffi::c_void>, WaylandWindow);

impl HasWindowHandle for ForeignWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: the surface is never destroyed.
        Ok(unsafe { WindowHandle::borrow_raw(WaylandWindowHandle::new(self.0).into()) })
    }
}

impl HasDisplayHandle for ForeignWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        self.1.display_handle()
    }
}

#[test]
fn a_window_whose_end_cannot_be_noticed_must_be_kept_by_the_device() -> Result<()> {
    on_sway(|| {
        let parent = WaylandWindow::new()?;
        let create =
            *wayland_sys::client::wayland_client_handle().wl_proxy_marshal_array_constructor;
        let (compositor, kind) =
            (parent.compositor.id().as_ptr(), WlSurface::interface().c_ptr.unwrap());
        // SAFETY: request 0 of a compositor makes a surface, and its one argument is the new id.
        let surface = unsafe {
            create(compositor, 0, &mut std::mem::zeroed(), std::ptr::from_ref(kind).cast())
        };
        let window = Rc::new(ForeignWindow(NonNull::new(surface.cast()).unwrap(), parent));

        let error = GraphicsDevice::new(&window, OPTIONS).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unsupported && error.to_string().contains("with_window")
        );
        let mut device = GraphicsDevice::with_window(window.clone(), OPTIONS)?;
        let kept = Rc::downgrade(&window);
        drop(window);
        draw(&mut device)?;
        assert_eq!(device.back_buffer_data()?[..2], [Color::RED, Color::BLUE]);
        device.present()?;
        drop(device);
        assert_eq!(kept.strong_count(), 0);
        Ok(())
    })
}

#[cfg(feature = "llgl")]
#[test]
fn llgl_refuses_it_naming_both_systems() -> Result<()> {
    on_sway(|| {
        let outcome =
            GraphicsDevice::new(&WaylandWindow::new()?, OPTIONS.with_driver(DriverKind::Llgl));
        let (kind, message) =
            outcome.map_err(|error| (error.kind(), error.to_string())).unwrap_err();
        assert!(
            kind == ErrorKind::Unsupported
                && message.contains("X11")
                && message.contains("Wayland")
        );
        Ok(())
    })
}

#[test]
fn a_hidden_device_needs_no_x_server() -> Result<()> {
    on_sway(|| {
        let device = &mut GraphicsDevice::hidden(OPTIONS)?;
        draw(device)?;
        assert_eq!(device.back_buffer_data()?[..2], [Color::RED, Color::BLUE]);
        Ok(())
    })
}
