//! What the test suites share.

#![allow(dead_code, reason = "each suite uses a part")]

pub mod child;
pub mod names;
#[cfg(all(target_os = "linux", feature = "wayland"))]
pub mod sway;
pub mod tool;
#[cfg(all(target_os = "linux", feature = "wayland"))]
pub mod wayland_window;
#[cfg_attr(target_os = "linux", path = "x11_window.rs")]
#[cfg_attr(windows, path = "win32_window.rs")]
pub mod window;

use std::any::Any;
use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use cna_llgl::glam::{Vec2, vec2, vec3};
use cna_llgl::*;

/// Serialises tests, since a process can have only one device.
pub fn lock() -> MutexGuard<'static, ()> {
    static LOCK: Mutex<()> = Mutex::new(());
    LOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn has_display() -> bool {
    cfg!(windows) || std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty())
}

/// The driver that this run is meant to test.
pub fn expected_driver() -> DriverKind {
    match std::env::var("CNA_LLGL_DRIVER").as_deref() {
        Ok("llgl") => DriverKind::Llgl,
        Ok("builtin") => DriverKind::BuiltIn,
        _ if cfg!(feature = "llgl") && has_display() => DriverKind::Llgl,
        _ => DriverKind::BuiltIn,
    }
}

/// A device that holds the lock.
pub struct TestDevice {
    device: GraphicsDevice,
    _window: Option<Box<dyn Any>>,
    _lock: MutexGuard<'static, ()>,
}

impl Deref for TestDevice {
    type Target = GraphicsDevice;

    fn deref(&self) -> &GraphicsDevice {
        &self.device
    }
}

impl DerefMut for TestDevice {
    fn deref_mut(&mut self) -> &mut GraphicsDevice {
        &mut self.device
    }
}

/// A device with the `Cna` profile, cleared to opaque black.
pub fn device(width: u32, height: u32) -> TestDevice {
    device_with(DeviceOptions::new(width, height))
}

pub fn extended_device(width: u32, height: u32) -> TestDevice {
    device_with(DeviceOptions::new(width, height).with_profile(Profile::Extended))
}

pub fn device_with(options: DeviceOptions) -> TestDevice {
    let _lock = lock();
    TestDevice { device: open(options), _window: None, _lock }
}

/// A device that draws into a window that is shown. A missing display fails the test.
pub fn shown_device(options: DeviceOptions) -> TestDevice {
    let _lock = lock();
    let (device, window) = open_shown(options).expect("a device should open");
    TestDevice { device, _window: Some(window), _lock }
}

/// Opens a shown device and its window, for a test that holds the lock itself.
pub fn open_shown(options: DeviceOptions) -> Result<(GraphicsDevice, Box<dyn Any>)> {
    #[cfg(all(target_os = "linux", feature = "wayland"))]
    if sway::is_on_sway() {
        let window = wayland_window::WaylandWindow::new().expect("a window should open");
        return Ok((GraphicsDevice::new(&window, options)?, Box::new(window)));
    }
    let window = window::Window::new(options.size());
    Ok((window.open(options)?, Box::new(window)))
}

/// A hidden device, or with no display a headless one.
pub fn off_screen(options: DeviceOptions) -> Result<GraphicsDevice> {
    if has_display() { GraphicsDevice::hidden(options) } else { GraphicsDevice::headless(options) }
}

/// Opens an off-screen device, for a test that holds the lock itself.
pub fn open(options: DeviceOptions) -> GraphicsDevice {
    let device = off_screen(options).expect("a device should open");
    assert_eq!((device.driver(), device.renderer()), (expected_driver(), Renderer::OpenGl));
    device
}

pub fn solid(device: &mut GraphicsDevice, color: Color) -> Texture2D {
    Texture2D::new(device, 1, 1, &[color]).unwrap()
}

/// Draws one sprite in a batch of its own.
pub fn draw_sprite(
    device: &mut GraphicsDevice,
    options: SpriteOptions,
    texture: &Texture2D,
    sprite: impl Into<Sprite>,
) -> Result<()> {
    let mut batch = SpriteBatch::begin(device, options)?;
    batch.draw(texture, sprite)?;
    batch.end()
}

/// The corners of clip space as a clockwise strip, each with its texture coordinate.
pub const CORNERS: [(Vec2, Vec2); 4] = [
    (vec2(-1.0, 1.0), vec2(0.0, 0.0)),
    (vec2(1.0, 1.0), vec2(1.0, 0.0)),
    (vec2(-1.0, -1.0), vec2(0.0, 1.0)),
    (vec2(1.0, -1.0), vec2(1.0, 1.0)),
];

/// A clockwise strip over the whole viewport.
pub fn full_quad(depth: f32, color: Color) -> [VertexPositionColor; 4] {
    CORNERS.map(|(p, _)| VertexPositionColor::new(vec3(p.x, p.y, depth), color))
}

pub fn vertex_colors() -> BasicEffect {
    let mut effect = BasicEffect::default();
    effect.vertex_color_enabled = true;
    effect
}

/// Covers the viewport with one colour, under the device's states.
pub fn fill(device: &mut GraphicsDevice, depth: f32, color: Color) -> Result<()> {
    let quad = full_quad(depth, color);
    device.draw_primitives(&vertex_colors(), Primitives::new(PrimitiveType::TriangleStrip, &quad))
}

pub fn pixel(device: &mut GraphicsDevice, x: u32, y: u32) -> Color {
    let width = device.back_buffer_size().x;
    device.back_buffer_data().unwrap()[(y * width + x) as usize]
}

pub fn distance(a: Color, b: Color) -> u8 {
    a.r.abs_diff(b.r).max(a.g.abs_diff(b.g)).max(a.b.abs_diff(b.b)).max(a.a.abs_diff(b.a))
}

/// Asserts that every channel is within 1, which allows for rounding in blending and filtering.
#[track_caller]
pub fn assert_near(actual: Color, expected: Color) {
    assert!(distance(actual, expected) <= 1, "got {actual:?}, expected {expected:?}");
}

/// Asserts that the call failed with this kind, and with a message that contains each of `words`.
#[track_caller]
pub fn assert_refused<T>(outcome: Result<T>, kind: ErrorKind, words: &[&str]) {
    let Err(error) = outcome else { panic!("the call should have been refused with {kind:?}") };
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "{word:?} is not in: {error}");
    }
}
