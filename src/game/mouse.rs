//! The mouse as one update sees it.

use std::mem;

use glam::Vec2;
use winit::event::{DeviceEvent, ElementState, MouseScrollDelta, WindowEvent};

use super::Event;
use super::buttons::Buttons;

/// How many pixels of smooth scrolling count as one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 40.0;

/// A button of the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MouseButton {
    /// The primary button.
    Left,
    /// The wheel's button.
    Middle,
    /// The secondary button.
    Right,
    /// The side button that browsers take for "back"; XNA's `XButton1`.
    Back,
    /// The side button that browsers take for "forward"; XNA's `XButton2`.
    Forward,
}

/// What the window's events have said about the pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Hover {
    Inside,
    Outside,
    /// It has left, or a window manager has only taken it for the length of a click.
    InDoubt,
}

#[derive(Clone, Copy, Debug)]
struct Press {
    button: MouseButton,
    device_button: u32,
    /// Whether the device has told that it came up.
    has_ended: bool,
}

/// The mouse as one update sees it. Each press and release is reported to exactly one update.
/// Losing the focus releases every button.
#[derive(Clone, Debug)]
#[doc(alias = "MouseState")]
pub struct Mouse {
    buttons: Buttons<MouseButton>,
    position: Option<Vec2>,
    motion: Vec2,
    wheel: Vec2,
    /// Where the pointer was last seen, in the window's pixels.
    pixel: Option<Vec2>,
    hover: Hover,
    pending_motion: Vec2,
    pending_wheel: Vec2,
    /// Where the game has put the pointer since the events were last read, in the window's pixels.
    warps: Vec<Vec2>,
    /// While the pointer is locked, the device's own motion since the previous update.
    raw_motion: Option<Vec2>,
    /// The device's number for the button that went down last. The desktop may have swapped them.
    last_pressed: u32,
    /// The buttons that the window has seen go down and not come up.
    presses: Vec<Press>,
}

impl Mouse {
    /// The pointer in logical coordinates, which are those that sprites are drawn in. `None` when
    /// it is outside the picture. It stands still while the pointer is locked.
    pub fn position(&self) -> Option<Vec2> {
        self.position
    }

    /// How far the pointer moved since the previous update, in window points (pixels divided by the
    /// display's scale). It keeps counting outside the window while a button is held.
    ///
    /// While the pointer is [locked](super::PointerMode::Locked), it is how far the mouse itself
    /// moved, in its own counts, with no acceleration and no edge to stop at.
    pub fn motion(&self) -> Vec2 {
        self.motion
    }

    /// How many notches the wheel turned since the previous update. Away from the user is +y, and
    /// to the right +x.
    pub fn wheel(&self) -> Vec2 {
        self.wheel
    }

    /// Whether `button` is held.
    pub fn is_down(&self, button: MouseButton) -> bool {
        self.buttons.is_down(button)
    }

    /// Whether `button` went down since the previous update.
    pub fn was_pressed(&self, button: MouseButton) -> bool {
        self.buttons.was_pressed(button)
    }

    /// Whether `button` came up since the previous update.
    pub fn was_released(&self, button: MouseButton) -> bool {
        self.buttons.was_released(button)
    }

    pub(super) fn new() -> Self {
        Self {
            buttons: Buttons::new(),
            position: None,
            motion: Vec2::ZERO,
            wheel: Vec2::ZERO,
            pixel: None,
            hover: Hover::Outside,
            pending_motion: Vec2::ZERO,
            pending_wheel: Vec2::ZERO,
            warps: Vec::new(),
            raw_motion: None,
            last_pressed: 0,
            presses: Vec::new(),
        }
    }

    pub(super) fn record(&mut self, event: &WindowEvent, scale: f32, events: &mut Vec<Event>) {
        match *event {
            WindowEvent::CursorMoved { .. } if self.raw_motion.is_some() => {}
            WindowEvent::CursorMoved { position, .. } => {
                let pixel = Vec2::new(position.x as f32, position.y as f32);
                match self.warps.iter().position(|&warp| warp == pixel) {
                    Some(index) => drop(self.warps.drain(..=index)),
                    None => self.pending_motion += pixel - self.pixel.unwrap_or(pixel),
                }
                if self.pixel.replace(pixel) != Some(pixel) {
                    events.push(Event::MouseMoved { window_position: pixel / scale });
                }
            }
            WindowEvent::CursorEntered { .. } => {
                if self.hover == Hover::Outside && !self.buttons.is_in_use() {
                    self.pixel = None;
                }
                self.hover = Hover::Inside;
            }
            WindowEvent::CursorLeft { .. } => self.hover = Hover::InDoubt,
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(x, y) => Vec2::new(x, y),
                    MouseScrollDelta::PixelDelta(pixels) => {
                        Vec2::new(pixels.x as f32, pixels.y as f32) / PIXELS_PER_NOTCH
                    }
                };
                // winit's x says where the content should move, which is against the wheel.
                let notches = notches * Vec2::new(-1.0, 1.0);
                self.pending_wheel += notches;
                events.push(Event::MouseWheel(notches));
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let button = match button {
                    winit::event::MouseButton::Left => MouseButton::Left,
                    winit::event::MouseButton::Middle => MouseButton::Middle,
                    winit::event::MouseButton::Right => MouseButton::Right,
                    winit::event::MouseButton::Back => MouseButton::Back,
                    winit::event::MouseButton::Forward => MouseButton::Forward,
                    winit::event::MouseButton::Other(_) => return,
                };
                self.record_button(button, state.is_pressed(), scale, events);
            }
            _ => {}
        }
    }

    fn record_button(
        &mut self,
        button: MouseButton,
        down: bool,
        scale: f32,
        events: &mut Vec<Event>,
    ) {
        self.presses.retain(|press| press.button != button);
        let press = Press { button, device_button: self.last_pressed, has_ended: false };
        self.presses.extend(down.then_some(press));
        self.buttons.record(button, down);
        let window_position = self.pixel.unwrap_or_default() / scale;
        events.push(Event::MouseButton { button, down, window_position });
    }

    pub(super) fn record_device(&mut self, event: &DeviceEvent) {
        let DeviceEvent::Button { button, state } = *event else { return };
        match state {
            ElementState::Pressed => self.last_pressed = button,
            ElementState::Released => {
                let presses = self.presses.iter_mut().filter(|press| press.device_button == button);
                presses.for_each(|press| press.has_ended = true);
            }
        }
    }

    /// Releases the buttons that have come up while another program had the pointer.
    pub(super) fn release_missed(&mut self, scale: f32, events: &mut Vec<Event>) {
        while let Some(&Press { button, .. }) = self.presses.iter().find(|press| press.has_ended) {
            self.record_button(button, false, scale, events);
        }
    }

    pub(super) fn record_raw_motion(&mut self, motion: Vec2) {
        self.raw_motion = self.raw_motion.map(|sum| sum + motion);
    }

    /// Where the pointer is in the window's pixels, if that is known.
    pub(super) fn pixel(&self) -> Option<Vec2> {
        self.warps.last().copied().or(self.pixel)
    }

    /// Notes that the pointer has been put at `pixel`, which is not motion.
    pub(super) fn record_warp(&mut self, pixel: Vec2) {
        self.warps.push(pixel);
    }

    /// Makes the position stand still at `pixel`, and takes motion from the device.
    pub(super) fn lock_at(&mut self, pixel: Vec2) {
        self.warps.clear();
        (self.pixel, self.raw_motion) = (Some(pixel), self.raw_motion.or(Some(Vec2::ZERO)));
    }

    /// Returns where the position has stood, if it was locked.
    pub(super) fn unlock(&mut self) -> Option<Vec2> {
        self.raw_motion.take()?;
        // What the hidden pointer has done meanwhile is not motion.
        self.pixel.take()
    }

    /// Settles what the events leave open by asking where the pointer is. No event comes when the
    /// window moves under a pointer that rests, so `window_moved` asks too.
    pub(super) fn locate(
        &mut self,
        window_moved: bool,
        ask: impl FnOnce() -> Option<Vec2>,
        events: &mut Vec<Event>,
    ) {
        // A warp that has had no event by now moved nothing.
        self.pixel = self.pixel.or(self.warps.last().copied());
        self.warps.clear();
        match self.hover {
            _ if self.raw_motion.is_some() => {}
            Hover::InDoubt => match ask() {
                None => {
                    self.hover = Hover::Outside;
                    events.push(Event::MouseLeft);
                }
                pixel if window_moved => self.pixel = pixel,
                Some(_) => {}
            },
            Hover::Inside if window_moved => self.pixel = ask().or(self.pixel),
            _ => {}
        }
    }

    pub(super) fn release_all(&mut self) {
        self.buttons.release_all();
        self.presses.clear();
    }

    pub(super) fn step(&mut self, scale: f32, to_logical: impl FnOnce(Vec2) -> Option<Vec2>) {
        self.buttons.step();
        // While a button is held, the window hears of the pointer wherever that is.
        let known = self.hover != Hover::Outside || self.buttons.is_in_use();
        self.position = self
            .pixel()
            .filter(|_| known || self.raw_motion.is_some())
            .and_then(|pixel| to_logical(pixel / scale));
        let on_screen = mem::take(&mut self.pending_motion) / scale;
        self.motion = self.raw_motion.as_mut().map_or(on_screen, mem::take);
        self.wheel = mem::take(&mut self.pending_wheel);
    }
}
