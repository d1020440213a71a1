//! Physical gamepads, read through gilrs.

use std::collections::{HashMap, VecDeque};

use gilrs::ev::filter::{Filter, axis_dpad_to_button};
use gilrs::{Axis, EventType, GamepadId, Gilrs, GilrsBuilder, MappingSource};

use super::GamePadEvent;
use super::layout::{Input, Layout};
use super::rumble::Rumble;
use crate::error::{Result, error};

pub(super) struct Hardware {
    gilrs: Gilrs,
    /// The connected gamepads.
    pads: HashMap<GamepadId, (Layout, Rumble)>,
    events: VecDeque<(GamepadId, GamePadEvent)>,
}

impl Hardware {
    pub fn open() -> Result<Self> {
        // gilrs's default filters would apply a dead zone before ours.
        let builder = GilrsBuilder::new().with_default_filters(false).set_update_state(false);
        let gilrs = builder
            .build()
            .map_err(|cause| error!(Driver, "cannot enumerate gamepads: {cause}"))?;
        // gilrs sends no event for gamepads that are already connected at start-up.
        let found: Vec<GamepadId> = gilrs.gamepads().map(|(id, _)| id).collect();
        let mut hardware = Self { gilrs, pads: HashMap::new(), events: VecDeque::new() };
        found.into_iter().for_each(|id| hardware.record(id, EventType::Connected));
        Ok(hardware)
    }

    pub fn next_event(&mut self) -> Option<(GamepadId, GamePadEvent)> {
        while self.events.is_empty() {
            // Most pads report their directional pad as a hat, which is two axes.
            let event = self.gilrs.next_event().filter_ev(&axis_dpad_to_button, &mut self.gilrs)?;
            self.gilrs.update(&event);
            self.record(event.id, event.event);
        }
        self.events.pop_front()
    }

    fn record(&mut self, id: GamepadId, event: EventType) {
        let input = match event {
            EventType::Connected => {
                let pad = self.gilrs.gamepad(id);
                let layout = match pad.mapping_source() {
                    MappingSource::SdlMappings => Layout::default(),
                    _ => Layout::unmapped(
                        pad.vendor_id(),
                        pad.axis_code(Axis::RightStickX).is_some(),
                    ),
                };
                self.pads.insert(id, (layout, Rumble::default()));
                return self.events.push_back((id, GamePadEvent::Connected(pad.name().to_owned())));
            }
            EventType::Disconnected => {
                self.pads.remove(&id);
                return self.events.push_back((id, GamePadEvent::Disconnected));
            }
            EventType::ButtonPressed(name, code) => Input::Button(name, true, code.into_u32()),
            EventType::ButtonReleased(name, code) => Input::Button(name, false, code.into_u32()),
            EventType::ButtonChanged(name, to, code) => Input::Pressure(name, to, code.into_u32()),
            EventType::AxisChanged(name, to, code) => Input::Axis(name, to, code.into_u32()),
            _ => return,
        };
        if let Some((layout, _)) = self.pads.get(&id) {
            self.events.extend(layout.translate(input).map(|event| (id, event)));
        }
    }

    /// Returns whether the pad has motors that could be set.
    pub fn set_motors(&mut self, id: GamepadId, speeds: [f32; 2]) -> bool {
        let speeds = speeds.map(|speed| (speed * f32::from(u16::MAX)) as u16);
        let has_motors = self.gilrs.connected_gamepad(id).is_some_and(|pad| pad.is_ff_supported());
        let pad = self.pads.get_mut(&id).filter(|_| has_motors);
        pad.is_some_and(|(_, rumble)| rumble.set(&mut self.gilrs, id, speeds))
    }
}
