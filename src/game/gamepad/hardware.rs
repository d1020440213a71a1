//! The pads that are plugged in, through gilrs.

use std::collections::{HashMap, VecDeque};

use gilrs::ev::filter::{Filter, axis_dpad_to_button};
use gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder};
use gilrs::{Axis, Button, EventType, GamepadId, Gilrs, GilrsBuilder};

use super::{GamePadAxis, GamePadButton, GamePadEvent};
use crate::error::{Result, error};

pub(super) struct Hardware {
    gilrs: Gilrs,
    /// The pads that were there at the start, for which gilrs has no event.
    found: VecDeque<GamepadId>,
    /// The motors' speeds, and the effect that runs for as long as it is kept.
    rumbles: HashMap<GamepadId, ([u16; 2], Effect)>,
}

impl Hardware {
    pub fn open() -> Result<Self> {
        // Its own filters would put a dead zone before ours.
        let builder = GilrsBuilder::new().with_default_filters(false).set_update_state(false);
        let gilrs =
            builder.build().map_err(|cause| error!(Driver, "cannot look for gamepads: {cause}"))?;
        let found = gilrs.gamepads().map(|(id, _)| id).collect();
        Ok(Self { gilrs, found, rumbles: HashMap::new() })
    }

    pub fn next_event(&mut self) -> Option<(GamepadId, GamePadEvent)> {
        loop {
            let (id, event) = match self.found.pop_front() {
                Some(id) => (id, EventType::Connected),
                None => {
                    // Most pads report their directional pad as two axes.
                    let event =
                        self.gilrs.next_event().filter_ev(&axis_dpad_to_button, &mut self.gilrs)?;
                    self.gilrs.update(&event);
                    (event.id, event.event)
                }
            };
            let event = match event {
                EventType::Connected => {
                    Some(GamePadEvent::Connected(self.gilrs.gamepad(id).name().to_owned()))
                }
                EventType::Disconnected => {
                    self.rumbles.remove(&id);
                    Some(GamePadEvent::Disconnected)
                }
                EventType::ButtonPressed(button, _) => {
                    of_button(button).map(|button| GamePadEvent::Button(button, true))
                }
                EventType::ButtonReleased(button, _) => {
                    of_button(button).map(|button| GamePadEvent::Button(button, false))
                }
                EventType::ButtonChanged(button, value, _) => of_trigger(button, value),
                EventType::AxisChanged(axis, value, _) => of_axis(axis, value),
                _ => None,
            };
            if let Some(event) = event {
                return Some((id, event));
            }
        }
    }

    /// Returns whether the pad has motors that could be set.
    pub fn set_motors(&mut self, id: GamepadId, speeds: [f32; 2]) -> bool {
        let speeds @ [strong, weak] = speeds.map(|speed| (speed * f32::from(u16::MAX)) as u16);
        if !self.gilrs.connected_gamepad(id).is_some_and(|pad| pad.is_ff_supported()) {
            return false;
        }
        if speeds == [0, 0] {
            self.rumbles.remove(&id);
        } else if self.rumbles.get(&id).is_none_or(|(running, _)| *running != speeds) {
            let endless = |kind: BaseEffectType| BaseEffect { kind, ..BaseEffect::default() };
            let effect = EffectBuilder::new()
                .add_effect(endless(BaseEffectType::Strong { magnitude: strong }))
                .add_effect(endless(BaseEffectType::Weak { magnitude: weak }))
                .gamepads(&[id])
                .finish(&mut self.gilrs);
            let Ok(effect) = effect.and_then(|effect| effect.play().map(|()| effect)) else {
                return false;
            };
            self.rumbles.insert(id, (speeds, effect));
        }
        true
    }
}

fn of_button(button: Button) -> Option<GamePadButton> {
    Some(match button {
        Button::South => GamePadButton::A,
        Button::East => GamePadButton::B,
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

fn of_trigger(button: Button, value: f32) -> Option<GamePadEvent> {
    let axis = match button {
        Button::LeftTrigger2 => GamePadAxis::LeftTrigger,
        Button::RightTrigger2 => GamePadAxis::RightTrigger,
        _ => return None,
    };
    Some(GamePadEvent::Axis(axis, value))
}

fn of_axis(axis: Axis, value: f32) -> Option<GamePadEvent> {
    Some(match axis {
        Axis::LeftStickX => GamePadEvent::Axis(GamePadAxis::LeftX, value),
        Axis::LeftStickY => GamePadEvent::Axis(GamePadAxis::LeftY, value),
        Axis::RightStickX => GamePadEvent::Axis(GamePadAxis::RightX, value),
        Axis::RightStickY => GamePadEvent::Axis(GamePadAxis::RightY, value),
        // A pad that has no mapping gives its triggers so, from −1 at rest.
        Axis::LeftZ => GamePadEvent::Axis(GamePadAxis::LeftTrigger, (value + 1.0) / 2.0),
        Axis::RightZ => GamePadEvent::Axis(GamePadAxis::RightTrigger, (value + 1.0) / 2.0),
        _ => return None,
    })
}
