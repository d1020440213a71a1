//! What an update can see and ask for.

use std::time::Duration;

use glam::{IVec2, UVec2};
use winit::event::WindowEvent;

use super::sizing::Sizing;
use super::window::{Event, Window, check_title};
use super::{GameOptions, GameTime, Keyboard, Mouse};
use crate::error::Result;
use crate::graphics::GraphicsDevice;
use crate::platform::desktop::DesktopWindow;

/// The time, input, window and device, as [`Game::update`](super::Game::update) sees them.
#[derive(Debug)]
pub struct Context {
    // The device must go before the window that it draws into.
    device: GraphicsDevice,
    window: Window,
    desktop: DesktopWindow,
    sizing: Sizing,
    /// Whether the window's scale stays 1, whatever winit makes of it.
    unscaled: bool,
    time: GameTime,
    keyboard: Keyboard,
    mouse: Mouse,
    active: bool,
    exiting: bool,
}

impl Context {
    /// The time of this update.
    pub fn time(&self) -> GameTime {
        self.time
    }

    /// The keyboard.
    pub fn keyboard(&self) -> &Keyboard {
        &self.keyboard
    }

    /// The mouse.
    pub fn mouse(&self) -> &Mouse {
        &self.mouse
    }

    /// The device, for loading content and asking sizes.
    pub fn device(&mut self) -> &mut GraphicsDevice {
        &mut self.device
    }

    /// Whether the window has the keyboard's focus. A minimised window has not.
    pub fn is_active(&self) -> bool {
        self.active
    }

    /// Ends the game when this update returns. No draw follows.
    pub fn exit(&mut self) {
        self.exiting = true;
    }

    /// Sets the window's title.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it holds a NUL.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if it is over 65,536 bytes.
    /// - [`Surface`](crate::ErrorKind::Surface) if the X server cannot be asked.
    pub fn set_title(&mut self, title: &str) -> Result<()> {
        check_title(title)?;
        self.window.request(|window| window.set_title(title))
    }

    /// Shows or hides the pointer while it is over the window. It starts visible.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the X server cannot be asked.
    pub fn set_mouse_visible(&mut self, visible: bool) -> Result<()> {
        self.window.request(|window| window.set_cursor_visible(visible))
    }

    /// Whether the window has been asked to fill its monitor.
    pub fn is_fullscreen(&self) -> bool {
        self.window.is_fullscreen()
    }

    /// Asks the window manager to fill the monitor with the window, or to restore it. The video
    /// mode does not change. It works for a window that is not resizable too.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the X server cannot be asked.
    pub fn set_fullscreen(&mut self, fullscreen: bool) -> Result<()> {
        self.sizing.set_fullscreen(&self.window, fullscreen)
    }

    pub(super) fn open(options: &GameOptions) -> Result<Self> {
        let window = Window::open(options)?;
        let mut device = GraphicsDevice::new(window.native(), options.device)?;
        let desktop = DesktopWindow::new(window.native())?;
        desktop.grow_black();
        let unscaled = window.request(|window| desktop.is_scaled_by_compositor(window))?;
        let scale = if unscaled { 1.0 } else { window.request(|w| w.scale_factor())? as f32 };
        let size = (options.size.as_vec2() * scale).round().as_uvec2();
        let mut sizing = Sizing::new(&window, size, options.resizable)?;
        window.request(|window| window.set_visible(true))?;
        device.set_display_scale(scale)?;
        sizing.follow(&mut device, window.size()?)?;
        Ok(Self {
            device,
            window,
            desktop,
            sizing,
            unscaled,
            time: GameTime::default(),
            keyboard: Keyboard::new(),
            mouse: Mouse::new(),
            active: false,
            exiting: false,
        })
    }

    /// Waits up to `timeout` for events, and takes in all that have come.
    pub(super) fn read_events(&mut self, timeout: Duration) -> Result<()> {
        let (mut size, mut scale): (Option<UVec2>, Option<f64>) = (None, None);
        let (mut moved, mut focus_changed, mut destroyed) = (false, false, false);
        self.window.pump(timeout, |event| match event {
            Event::Device(event) => self.mouse.record_device(&event),
            Event::Window(event) => match event {
                WindowEvent::CloseRequested => self.exiting = true,
                WindowEvent::Destroyed => destroyed = true,
                WindowEvent::Resized(new) => size = Some(UVec2::new(new.width, new.height)),
                WindowEvent::Moved(_) => moved = true,
                WindowEvent::ScaleFactorChanged { mut inner_size_writer, .. } if self.unscaled => {
                    let kept = self.device.back_buffer_size().to_array();
                    // It fails only once the event has been handled.
                    let _ = inner_size_writer.request_inner_size(kept.into());
                }
                WindowEvent::ScaleFactorChanged { scale_factor, .. } => scale = Some(scale_factor),
                WindowEvent::Focused(active) => {
                    focus_changed = true;
                    // What comes up from now on is told to another window.
                    if !active {
                        self.keyboard.release_all();
                        self.mouse.release_all();
                    }
                }
                WindowEvent::ModifiersChanged(new) => self.keyboard.record_modifiers(new.state()),
                // winit makes these up for the keys that are held when the focus comes or goes.
                WindowEvent::KeyboardInput { is_synthetic: true, .. } => {}
                WindowEvent::KeyboardInput { event, .. } => self.keyboard.record(&event),
                other => self.mouse.record(&other),
            },
        })?;
        if destroyed {
            return Err(self.window.destroyed());
        }
        if focus_changed {
            self.active = self.desktop.has_focus();
        }
        let pointer = || self.desktop.pointer().map(|pixel| IVec2::from(pixel).as_vec2());
        self.mouse.locate(moved || size.is_some(), pointer);
        if let Some(scale) = scale {
            self.device.set_display_scale(scale as f32)?;
        }
        // Of a storm of resizes, only the last is worth a new back buffer.
        size.map_or(Ok(()), |size| self.sizing.follow(&mut self.device, size))
    }

    /// Call this after the game has had the device, which it may have resized.
    pub(super) fn take_up_device_size(&mut self) -> Result<()> {
        self.sizing.take_up_device_size(&self.window, &mut self.device)
    }

    pub(super) fn begin_update(&mut self, time: GameTime) {
        self.time = time;
        self.keyboard.step();
        self.mouse.step(self.device.display_scale(), |point| self.device.window_to_logical(point));
    }

    pub(super) fn is_exiting(&self) -> bool {
        self.exiting
    }
}
