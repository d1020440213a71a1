//! Per-update mouse state.

use std::mem;

use glam::Vec2;
use winit::event::{DeviceEvent, ElementState, MouseScrollDelta, WindowEvent};

use super::Event;
use super::buttons::Buttons;

/// How many pixels of smooth scrolling count as one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 40.0;

/// A mouse button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MouseButton {
    /// The primary button.
    Left,
    /// The wheel button.
    Middle,
    /// The secondary button.
    Right,
    /// The "back" side button; XNA's `XButton1`.
    Back,
    /// The "forward" side button; XNA's `XButton2`.
    Forward,
}

/// Whether the pointer is over the window, according to window events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Hover {
    Inside,
    Outside,
    /// A leave event has arrived, but a window manager may only have grabbed the pointer for a click.
    Uncertain,
}

#[derive(Clone, Copy, Debug)]
struct Press {
    button: MouseButton,
    device_button: u32,
    /// Whether a device event has reported the release.
    has_ended: bool,
}

/// The state of the mouse in one update.
///
/// Each press and release is reported to exactly one update. Losing focus releases every button.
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
    /// The positions that the game has warped the pointer to since events were last read, in window pixels.
    warps: Vec<Vec2>,
    /// The raw motion since the previous update. `Some` only while the pointer is locked.
    raw_motion: Option<Vec2>,
    /// The raw number of the last button pressed. The system may have swapped the buttons.
    last_pressed: u32,
    /// The buttons whose press the window has seen, but not their release.
    presses: Vec<Press>,
}

impl Mouse {
    /// The pointer's position in logical coordinates, which sprites are drawn in.
    ///
    /// It is `None` outside the window and over letterbox bars. It does not change while the pointer is locked.
    pub fn position(&self) -> Option<Vec2> {
        self.position
    }

    /// How far the pointer moved since the previous update, in points (pixels divided by the display scale).
    ///
    /// Motion outside the window counts while a button is held.
    ///
    /// While the pointer is [locked](super::PointerMode::Locked), this is raw relative motion in mouse counts,
    /// without acceleration and not limited by the screen's edges.
    #[doc(alias = "delta")]
    pub fn motion(&self) -> Vec2 {
        self.motion
    }

    /// How many notches the wheel scrolled since the previous update. Away from the user is +y, and right is +x.
    #[doc(alias("scroll", "ScrollWheelValue"))]
    pub fn wheel(&self) -> Vec2 {
        self.wheel
    }

    /// Whether `button` is held down.
    pub fn is_down(&self, button: MouseButton) -> bool {
        self.buttons.is_down(button)
    }

    /// Whether `button` was pressed since the previous update.
    pub fn was_pressed(&self, button: MouseButton) -> bool {
        self.buttons.was_pressed(button)
    }

    /// Whether `button` was released since the previous update.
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
            WindowEvent::CursorLeft { .. } => self.hover = Hover::Uncertain,
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(x, y) => Vec2::new(x, y),
                    MouseScrollDelta::PixelDelta(pixels) => {
                        Vec2::new(pixels.x as f32, pixels.y as f32) / PIXELS_PER_NOTCH
                    }
                };
                // winit's x is the direction in which content should move, the opposite of the wheel's.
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

    /// Releases the buttons that were released while another program had grabbed the pointer.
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

    /// Records a warp to `pixel`, so that it does not count as motion.
    pub(super) fn record_warp(&mut self, pixel: Vec2) {
        self.warps.push(pixel);
    }

    /// Freezes the position at `pixel`, and switches to raw motion.
    pub(super) fn lock_at(&mut self, pixel: Vec2) {
        self.warps.clear();
        (self.pixel, self.raw_motion) = (Some(pixel), self.raw_motion.or(Some(Vec2::ZERO)));
    }

    /// Returns the frozen position, if the pointer was locked.
    pub(super) fn unlock(&mut self) -> Option<Vec2> {
        self.raw_motion.take()?;
        // Where the hidden pointer has moved during the lock must not count as motion.
        self.pixel.take()
    }

    /// Queries the pointer's position where the events are ambiguous. It also does so if `window_moved`, because no
    /// event is sent when the window moves under a stationary pointer.
    pub(super) fn locate(
        &mut self,
        window_moved: bool,
        ask: impl FnOnce() -> Option<Vec2>,
        events: &mut Vec<Event>,
    ) {
        // A warp that has produced no event by now did not move the pointer.
        self.pixel = self.pixel.or(self.warps.last().copied());
        self.warps.clear();
        match self.hover {
            _ if self.raw_motion.is_some() => {}
            Hover::Uncertain => match ask() {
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
        // While a button is held, the window receives motion events outside its bounds too.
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
