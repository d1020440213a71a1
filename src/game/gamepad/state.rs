//! Per-update gamepad state.

use glam::Vec2;

use super::dead_zone::remap_past_dead_zone;
use super::{DeadZone, GamePadAxis, GamePadButton, GamePadEvent};
use crate::game::buttons::Buttons;

/// The dead zones of an Xbox 360 pad, which XNA uses.
const LEFT_ZONE: f32 = 7849.0 / 32768.0;
const RIGHT_ZONE: f32 = 8689.0 / 32768.0;
const TRIGGER_ZONE: f32 = 30.0 / 255.0;
/// Hysteresis: an axis that acts as a button is released only below this fraction of its dead zone, so that a stick
/// resting on the edge does not press it repeatedly.
const RELEASE_FRACTION: f32 = 0.75;

#[derive(Clone, Debug, Default)]
struct Reading {
    /// `None` while no pad is connected.
    name: Option<String>,
    /// In the order of `GamePadAxis`.
    axes: [f32; 6],
}

/// The state of one player's gamepad in one update. Each press and release is reported to exactly one update.
///
/// Needs the feature `gamepad`.
///
/// A disconnected gamepad reads as neutral. Disconnecting releases its buttons.
#[derive(Clone, Debug)]
#[doc(alias("GamePadState", "GamePadThumbSticks", "GamePadTriggers"))]
pub struct GamePad {
    buttons: Buttons<GamePadButton>,
    seen: Reading,
    latest: Reading,
    was_connected: bool,
}

impl GamePad {
    pub(super) const ABSENT: Self = Self {
        buttons: Buttons::new(),
        seen: Reading { name: None, axes: [0.0; 6] },
        latest: Reading { name: None, axes: [0.0; 6] },
        was_connected: false,
    };

    /// Whether this player has a gamepad connected.
    pub fn is_connected(&self) -> bool {
        self.seen.name.is_some()
    }

    /// Whether the gamepad was connected since the previous update.
    pub fn was_plugged_in(&self) -> bool {
        self.is_connected() && !self.was_connected
    }

    /// Whether the gamepad was disconnected since the previous update. Games usually pause then.
    #[doc(alias("disconnected", "unplugged"))]
    pub fn was_pulled_out(&self) -> bool {
        !self.is_connected() && self.was_connected
    }

    /// The gamepad's product name, or `None` if none is connected.
    pub fn name(&self) -> Option<&str> {
        self.seen.name.as_deref()
    }

    /// Whether `button` is held down.
    #[doc(alias = "IsButtonDown")]
    pub fn is_down(&self, button: GamePadButton) -> bool {
        self.buttons.is_down(button)
    }

    /// Whether `button` was pressed since the previous update.
    pub fn was_pressed(&self, button: GamePadButton) -> bool {
        self.buttons.was_pressed(button)
    }

    /// Whether `button` was released since the previous update.
    pub fn was_released(&self, button: GamePadButton) -> bool {
        self.buttons.was_released(button)
    }

    /// The buttons pressed since the previous update, in order.
    pub fn pressed_buttons(&self) -> &[GamePadButton] {
        self.buttons.pressed()
    }

    /// The left stick, from −1 to 1 with up and right positive. Its dead zone is 0.24.
    pub fn left_stick(&self, dead_zone: DeadZone) -> Vec2 {
        dead_zone.apply(Vec2::from_slice(&self.seen.axes), LEFT_ZONE)
    }

    /// The right stick, from −1 to 1 with up and right positive. Its dead zone is 0.27.
    pub fn right_stick(&self, dead_zone: DeadZone) -> Vec2 {
        dead_zone.apply(Vec2::from_slice(&self.seen.axes[2..]), RIGHT_ZONE)
    }

    /// The left trigger, from 0 to 1. Its dead zone is 0.12.
    pub fn left_trigger(&self, dead_zone: DeadZone) -> f32 {
        self.trigger(GamePadAxis::LeftTrigger, dead_zone)
    }

    /// The right trigger, from 0 to 1. Its dead zone is 0.12.
    pub fn right_trigger(&self, dead_zone: DeadZone) -> f32 {
        self.trigger(GamePadAxis::RightTrigger, dead_zone)
    }

    fn trigger(&self, axis: GamePadAxis, dead_zone: DeadZone) -> f32 {
        remap_past_dead_zone(
            self.seen.axes[axis as usize],
            if dead_zone == DeadZone::None { 0.0 } else { TRIGGER_ZONE },
        )
    }

    /// Whether a gamepad is connected, counting events that no update has seen yet.
    pub(super) fn is_slot_taken(&self) -> bool {
        self.latest.name.is_some()
    }

    pub(super) fn record(&mut self, event: GamePadEvent) {
        match event {
            GamePadEvent::Connected(name) => self.latest.name = Some(name),
            GamePadEvent::Disconnected => {
                self.latest = Reading::default();
                self.buttons.release_all();
            }
            GamePadEvent::Button(button, down) => self.buttons.record(button, down),
            GamePadEvent::Axis(axis, value) => self.record_axis(axis, value),
        }
    }

    fn record_axis(&mut self, axis: GamePadAxis, value: f32) {
        use GamePadButton::*;
        let (zone, forwards, backwards) = match axis {
            GamePadAxis::LeftX => (LEFT_ZONE, LeftThumbstickRight, Some(LeftThumbstickLeft)),
            GamePadAxis::LeftY => (LEFT_ZONE, LeftThumbstickUp, Some(LeftThumbstickDown)),
            GamePadAxis::RightX => (RIGHT_ZONE, RightThumbstickRight, Some(RightThumbstickLeft)),
            GamePadAxis::RightY => (RIGHT_ZONE, RightThumbstickUp, Some(RightThumbstickDown)),
            GamePadAxis::LeftTrigger => (TRIGGER_ZONE, LeftTrigger, None),
            GamePadAxis::RightTrigger => (TRIGGER_ZONE, RightTrigger, None),
        };
        self.latest.axes[axis as usize] = value;
        for (button, tilt) in
            [(forwards, value)].into_iter().chain(backwards.map(|button| (button, -value)))
        {
            if tilt > zone || tilt < zone * RELEASE_FRACTION {
                self.buttons.record(button, tilt > zone);
            }
        }
    }

    pub(super) fn step(&mut self) {
        self.buttons.step();
        self.was_connected = self.is_connected();
        self.seen.axes = self.latest.axes;
        self.seen.name.clone_from(&self.latest.name);
    }
}
