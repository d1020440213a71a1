//! Translates gilrs's input events into XNA's buttons and axes.
//!
//! gilrs names an input by SDL's mapping database or, for an unmapped gamepad, by the system's raw code. Both have
//! errors, which are corrected here.

use gilrs::{Axis, Button};

use super::{GamePadAxis, GamePadButton, GamePadEvent};
use crate::platform::gamepad::{PEDAL_CODES, is_axis_code, swaps_north_and_west};

/// A gilrs event, with the system's raw code for its button or axis.
#[derive(Clone, Copy)]
pub(super) enum Input {
    Button(Button, bool, u32),
    /// How far a button is pressed, from 0 to 1.
    Pressure(Button, f32, u32),
    Axis(Axis, f32, u32),
}

/// The corrections that one gamepad needs.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    swaps_north_and_west: bool,
    /// True for an Xbox controller over Bluetooth, whose triggers are then the brake and accelerator axes.
    has_right_stick_on_z: bool,
}

impl Layout {
    /// For a pad that has no mapping.
    pub fn unmapped(vendor: Option<u16>, has_rx_axis: bool) -> Self {
        Self {
            swaps_north_and_west: swaps_north_and_west(vendor),
            has_right_stick_on_z: !has_rx_axis,
        }
    }

    pub fn translate(self, input: Input) -> impl Iterator<Item = GamePadEvent> {
        let is_half_axis = |button: Button, code: u32| button.is_dpad() && is_axis_code(code);
        let axis = |(axis, value): (GamePadAxis, f32)| GamePadEvent::Axis(axis, value);
        let events = match input {
            Input::Button(button, _, code) if is_half_axis(button, code) => [None, None],
            Input::Pressure(button, place, code) if is_half_axis(button, code) => {
                directions(button, place).map(Some)
            }
            Input::Button(button, down, _) => {
                [self.button(button).map(|button| GamePadEvent::Button(button, down)), None]
            }
            Input::Pressure(button, value, _) => [trigger(button).zip(Some(value)).map(axis), None],
            Input::Axis(name, value, code) => [self.axis(name, value, code).map(axis), None],
        };
        events.into_iter().flatten()
    }

    fn button(self, button: Button) -> Option<GamePadButton> {
        Some(match button {
            Button::South => GamePadButton::A,
            Button::East => GamePadButton::B,
            Button::North if self.swaps_north_and_west => GamePadButton::X,
            Button::West if self.swaps_north_and_west => GamePadButton::Y,
            Button::West => GamePadButton::X,
            Button::North => GamePadButton::Y,
            Button::Select => GamePadButton::Back,
            Button::Start => GamePadButton::Start,
            Button::Mode => GamePadButton::BigButton,
            Button::LeftTrigger => GamePadButton::LeftShoulder,
            Button::RightTrigger => GamePadButton::RightShoulder,
            Button::LeftThumb => GamePadButton::LeftStick,
            Button::RightThumb => GamePadButton::RightStick,
            Button::DPadUp => GamePadButton::DPadUp,
            Button::DPadDown => GamePadButton::DPadDown,
            Button::DPadLeft => GamePadButton::DPadLeft,
            Button::DPadRight => GamePadButton::DPadRight,
            _ => return None,
        })
    }

    fn axis(self, axis: Axis, value: f32, code: u32) -> Option<(GamePadAxis, f32)> {
        // An unmapped trigger ranges from −1 at rest to 1.
        let pulled = (value + 1.0) / 2.0;
        Some(match (axis, self.has_right_stick_on_z) {
            (Axis::LeftStickX, _) => (GamePadAxis::LeftX, value),
            (Axis::LeftStickY, _) => (GamePadAxis::LeftY, value),
            (Axis::RightStickX, _) | (Axis::LeftZ, true) => (GamePadAxis::RightX, value),
            (Axis::RightStickY, _) => (GamePadAxis::RightY, value),
            (Axis::RightZ, true) => (GamePadAxis::RightY, 0.0 - value),
            (Axis::LeftZ, false) => (GamePadAxis::LeftTrigger, pulled),
            (Axis::RightZ, false) => (GamePadAxis::RightTrigger, pulled),
            (Axis::Unknown, true) if code == PEDAL_CODES[0] => (GamePadAxis::LeftTrigger, pulled),
            (Axis::Unknown, true) if code == PEDAL_CODES[1] => (GamePadAxis::RightTrigger, pulled),
            _ => return None,
        })
    }
}

fn trigger(button: Button) -> Option<GamePadAxis> {
    match button {
        Button::LeftTrigger2 => Some(GamePadAxis::LeftTrigger),
        Button::RightTrigger2 => Some(GamePadAxis::RightTrigger),
        _ => None,
    }
}

/// A mapping may assign each half of an axis to one d-pad direction, and gilrs then assigns the whole axis to the
/// last of the two. In all its mappings, left and up are the lower half.
fn directions(button: Button, place: f32) -> [GamePadEvent; 2] {
    let [lower, upper] = match button {
        Button::DPadLeft | Button::DPadRight => [GamePadButton::DPadLeft, GamePadButton::DPadRight],
        _ => [GamePadButton::DPadUp, GamePadButton::DPadDown],
    };
    [GamePadEvent::Button(lower, place < 0.25), GamePadEvent::Button(upper, place > 0.75)]
}

#[cfg(test)]
mod tests {
    use GamePadButton::*;
    use glam::vec2;

    use super::*;
    use crate::game::{DeadZone, GamePad};
    use crate::platform::gamepad::FIRST_AXIS_CODE as AXIS;

    const KEY: u32 = 0x133;

    fn feed(pad: &mut GamePad, layout: Layout, inputs: &[Input]) {
        inputs
            .iter()
            .flat_map(|&input| layout.translate(input))
            .for_each(|event| pad.record(event));
        pad.step();
    }

    #[test]
    fn x_is_the_left_face_button_with_a_mapping_or_without() {
        for (swaps_north_and_west, north_and_west) in [(false, [Y, X]), (true, [X, Y])] {
            let layout = Layout { swaps_north_and_west, ..Layout::default() };
            let mut pad = GamePad::ABSENT;
            let presses = [Button::North, Button::West].map(|name| Input::Button(name, true, KEY));
            feed(&mut pad, layout, &presses);
            assert_eq!(pad.pressed_buttons(), north_and_west);
        }
    }

    #[test]
    fn a_d_pad_on_half_axes_has_all_four_directions() {
        let mut pad = GamePad::ABSENT;
        // gilrs reads "dpdown:+a1,dpleft:-a0,dpright:+a0,dpup:-a1" as "dpright:a0,dpup:a1".
        for (name, place, expected) in [
            (Button::DPadUp, 0.0, &[DPadUp][..]),
            (Button::DPadUp, 1.0, &[DPadDown]),
            (Button::DPadRight, 0.0, &[DPadDown, DPadLeft]),
            (Button::DPadUp, 127.0 / 255.0, &[DPadLeft]),
            (Button::DPadRight, 1.0, &[DPadRight]),
            (Button::DPadRight, 0.5, &[]),
        ] {
            let inputs =
                [Input::Button(name, place > 0.75, AXIS), Input::Pressure(name, place, AXIS)];
            feed(&mut pad, Layout::default(), &inputs);
            let down =
                [DPadUp, DPadDown, DPadLeft, DPadRight].into_iter().filter(|&b| pad.is_down(b));
            assert_eq!(Vec::from_iter(down), expected);
        }
        // A d-pad of buttons has a pressure too.
        let up =
            [Input::Button(Button::DPadUp, true, KEY), Input::Pressure(Button::DPadUp, 1.0, KEY)];
        feed(&mut pad, Layout::default(), &up);
        assert_eq!(pad.pressed_buttons(), [DPadUp]);
    }

    #[test]
    fn a_pad_with_no_mapping_has_its_right_stick_and_triggers_in_either_usual_place() {
        let inputs = [
            Input::Axis(Axis::LeftZ, 0.5, AXIS | 2),
            Input::Axis(Axis::RightZ, -1.0, AXIS | 5),
            Input::Axis(Axis::Unknown, 0.0, PEDAL_CODES[0]),
            Input::Axis(Axis::Unknown, 1.0, PEDAL_CODES[1]),
        ];
        for (has_rx_axis, stick, triggers) in
            [(true, vec2(0.0, 0.0), [0.75, 0.0]), (false, vec2(0.5, 1.0), [0.5, 1.0])]
        {
            let (mut pad, raw) = (GamePad::ABSENT, DeadZone::None);
            feed(&mut pad, Layout::unmapped(Some(0x045E), has_rx_axis), &inputs);
            assert_eq!(pad.right_stick(raw), stick);
            assert_eq!([pad.left_trigger(raw), pad.right_trigger(raw)], triggers);
        }
    }
}
