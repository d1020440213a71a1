//! Windows that the caller makes, on any system.

use cna_llgl::glam::uvec2;
use cna_llgl::*;

use crate::common::window::*;
use crate::common::*;
use crate::*;

/// Draws and presents until the screen shows `expected`, which may take it a moment.
pub fn present_until_shown(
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

/// Checks letterboxing in a window of 8x4.
pub fn check_picture_with_black_bars(window: &Window, handles: Handles) -> anyhow::Result<()> {
    let options = DeviceOptions::new(8, 4)
        .with_virtual_size(1, 2)
        .with_presentation_mode(PresentationMode::Letterbox);
    let device = &mut GraphicsDevice::new(&handles, options)?;
    assert_eq!(device.driver(), expected_driver());
    let texture = Texture2D::new(device, 1, 2, &[RED, BLUE])?;
    let mut expected = picture(8, 4, Rectangle::new(3, 0, 2, 2), RED, BLACK);
    expected[16..].copy_from_slice(&picture(8, 2, Rectangle::new(3, 0, 2, 2), BLUE, BLACK));

    present_until_shown(window, device, &expected, |device| {
        device.clear(GREEN)?;
        draw_sprite(device, copying(), &texture, glam::Vec2::ZERO)
    })
}

#[test]
fn vsync_is_what_the_opengl_driver_says_and_outlasts_a_resize() -> Result<()> {
    let device = &mut *shown_device(DeviceOptions::new(4, 4));
    for (side, wanted) in [(5, true), (6, false), (7, true)] {
        device.set_vsync(wanted)?;
        let interval = system::swap_interval();
        assert_eq!(device.vsync(), interval.is_some_and(|interval| interval > 0));
        device.resize(side, side)?;
        assert_eq!(system::swap_interval(), interval);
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
        let window = Window::new(uvec2(8, 4));
        let device = &mut GraphicsDevice::new(&window.handles(), DeviceOptions::new(8, 4))?;
        steps[..before].iter().try_for_each(|step| step(device))?;
        window.destroy();
        let outcome = steps.iter().cycle().skip(before).take(60).try_for_each(|step| step(device));
        assert_refused(outcome, ErrorKind::Surface, &[&format!("{:#x}", window.id), "destroyed"]);
    }
    Ok(())
}
