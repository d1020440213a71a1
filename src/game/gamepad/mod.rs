//! Gamepads, and the players that they belong to.

mod dead_zone;
mod event;
mod hardware;
mod layout;
mod rumble;
mod state;

use std::fmt;

use gilrs::GamepadId;

pub use self::dead_zone::DeadZone;
pub use self::event::{GamePadAxis, GamePadButton, GamePadEvent};
use self::hardware::Hardware;
pub use self::state::GamePad;
use super::Context;
use crate::error::{Error, Result, ensure};

/// The maximum number of gamepads, one per player.
///
/// Needs the feature `gamepad`.
pub const MAX_GAMEPADS: usize = 16;

/// The assignment of gamepads to player slots.
struct Players<Id> {
    pads: [GamePad; MAX_GAMEPADS],
    /// The physical pad that each player has, or last had.
    devices: [Option<Id>; MAX_GAMEPADS],
}

impl<Id: Copy + PartialEq> Players<Id> {
    fn new() -> Self {
        Self { pads: [GamePad::ABSENT; MAX_GAMEPADS], devices: [None; MAX_GAMEPADS] }
    }

    /// A reconnected gamepad gets its previous slot, unless another has taken it. Any other gets the first free
    /// slot.
    fn record(&mut self, device: Id, event: GamePadEvent) {
        let mut player = self.devices.iter().position(|&known| known == Some(device));
        if matches!(event, GamePadEvent::Connected(_)) {
            player = player.or_else(|| self.pads.iter().position(|pad| !pad.is_slot_taken()));
        } else {
            player = player.filter(|&player| self.pads[player].is_slot_taken());
        }
        if let Some(player) = player {
            self.devices[player] = Some(device);
            self.pads[player].record(event);
        }
    }
}

pub(super) struct GamePads {
    players: Players<GamepadId>,
    hardware: Result<Hardware>,
}

impl GamePads {
    pub fn open() -> Self {
        let hardware = Hardware::open().inspect_err(|failure| log::warn!("{failure}"));
        Self { players: Players::new(), hardware }
    }

    pub fn read_events(&mut self) {
        while let Some((device, event)) = self.hardware.as_mut().ok().and_then(Hardware::next_event)
        {
            self.players.record(device, event);
        }
    }

    pub fn step(&mut self) {
        self.players.pads.iter_mut().for_each(GamePad::step);
    }
}

impl fmt::Debug for GamePads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.players.pads.iter().filter_map(GamePad::name)).finish()
    }
}

fn check_player(player: usize) -> Result<()> {
    ensure!(
        player < MAX_GAMEPADS,
        OutOfRange,
        "player index {player} is above the limit of {}",
        MAX_GAMEPADS - 1
    );
    Ok(())
}

impl Context {
    /// The gamepad state of a player, counting from 0. An index of [`MAX_GAMEPADS`] or more reads as disconnected.
    ///
    /// Needs the feature `gamepad`.
    ///
    /// A newly connected gamepad gets the first free player slot. A reconnected one gets its previous slot, if that
    /// is still free.
    #[doc(alias = "GetState")]
    pub fn gamepad(&self, player: usize) -> &GamePad {
        static ABSENT: GamePad = GamePad::ABSENT;
        self.gamepads().get(player).unwrap_or(&ABSENT)
    }

    /// The gamepad state of every player slot, connected or not.
    ///
    /// Needs the feature `gamepad`.
    pub fn gamepads(&self) -> &[GamePad] {
        &self.gamepads.players.pads
    }

    /// The error from initialising gamepad support, if that failed. No physical gamepad is then detected.
    ///
    /// Needs the feature `gamepad`.
    pub fn gamepad_failure(&self) -> Option<&Error> {
        self.gamepads.hardware.as_ref().err()
    }

    /// Sets the speeds of a gamepad's rumble motors, from 0 to 1, until they are set again or the game ends.
    ///
    /// `left` is the low-frequency motor and `right` the high-frequency one. Returns whether the player has a
    /// gamepad that supports rumble.
    ///
    /// Speeds are applied every 50 ms, and a shorter pulse is extended to that.
    ///
    /// Needs the feature `gamepad`.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) for a speed outside 0 to 1, or a player index above 15.
    #[doc(alias("rumble", "haptics"))]
    pub fn set_vibration(&mut self, player: usize, left: f32, right: f32) -> Result<bool> {
        check_player(player)?;
        for speed in [left, right] {
            ensure!(
                (0.0..=1.0).contains(&speed),
                OutOfRange,
                "a motor speed of {speed} is outside 0 to 1"
            );
        }
        let GamePads { players, hardware } = &mut self.gamepads;
        let found = hardware.as_mut().ok().zip(players.devices[player]);
        Ok(found.is_some_and(|(hardware, device)| hardware.set_motors(device, [left, right])))
    }

    /// Injects a gamepad event for the next update, for tests, replays and on-screen controls.
    ///
    /// Needs the feature `gamepad`.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a value outside its axis's range, or a player index above
    ///   15.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) for a button or axis event of a player with no
    ///   gamepad connected.
    pub fn send_gamepad_event(&mut self, player: usize, event: GamePadEvent) -> Result<()> {
        check_player(player)?;
        if let GamePadEvent::Axis(axis, value) = event {
            let is_trigger = matches!(axis, GamePadAxis::LeftTrigger | GamePadAxis::RightTrigger);
            let least = if is_trigger { 0.0 } else { -1.0 };
            ensure!(
                (least..=1.0).contains(&value),
                OutOfRange,
                "{axis:?} of {value} is outside {least} to 1"
            );
        }
        let pad = &mut self.gamepads.players.pads[player];
        ensure!(
            pad.is_slot_taken()
                || matches!(event, GamePadEvent::Connected(_) | GamePadEvent::Disconnected),
            InvalidOperation,
            "player {player} has no pad; send GamePadEvent::Connected first"
        );
        pad.record(event);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(players: &mut Players<char>) -> String {
        players.pads.iter_mut().for_each(GamePad::step);
        players.pads[..5].iter().map(|pad| pad.name().unwrap_or("-")).collect()
    }

    #[test]
    fn a_pad_comes_back_to_its_player_unless_another_has_taken_the_place() {
        let players = &mut Players::new();
        for (plugged, pulled, expected) in [
            ("abcde", "", "abcde"),
            ("", "ac", "-b-de"),
            ("c", "", "-bcde"),
            ("f", "d", "fbc-e"),
            ("a", "", "fbcae"),
        ] {
            plugged
                .chars()
                .for_each(|pad| players.record(pad, GamePadEvent::Connected(pad.into())));
            pulled.chars().for_each(|pad| players.record(pad, GamePadEvent::Disconnected));
            assert_eq!(names(players), expected);
        }
        // Events from the gamepad that lost its slot are dropped.
        for pad in ['d', 'e'] {
            players.record(pad, GamePadEvent::Button(GamePadButton::A, true));
        }
        names(players);
        let down = players.pads.iter().position(|pad| pad.is_down(GamePadButton::A));
        assert_eq!(down, Some(4));
    }
}
