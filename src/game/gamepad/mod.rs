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

/// How many players can have a pad.
///
/// Needs the feature `gamepad`.
pub const MAX_GAMEPADS: usize = 16;

/// Which pad is whose.
struct Players<Id> {
    pads: [GamePad; MAX_GAMEPADS],
    /// The physical pad that each player has, or last had.
    devices: [Option<Id>; MAX_GAMEPADS],
}

impl<Id: Copy + PartialEq> Players<Id> {
    fn new() -> Self {
        Self { pads: [GamePad::ABSENT; MAX_GAMEPADS], devices: [None; MAX_GAMEPADS] }
    }

    /// A pad that comes back goes to its old player, unless another has taken that place. Any other
    /// goes to the first player who has none.
    fn record(&mut self, device: Id, event: GamePadEvent) {
        let mut player = self.devices.iter().position(|&known| known == Some(device));
        if matches!(event, GamePadEvent::Connected(_)) {
            player = player.or_else(|| self.pads.iter().position(|pad| !pad.is_taken()));
        } else {
            player = player.filter(|&player| self.pads[player].is_taken());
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
        "player {player} is past the limit of {}",
        MAX_GAMEPADS - 1
    );
    Ok(())
}

impl Context {
    /// A player's pad, counting from 0. Past [`MAX_GAMEPADS`], it is never connected.
    ///
    /// Needs the feature `gamepad`.
    ///
    /// A pad that is plugged in goes to the first player who has none. One that comes back goes to
    /// the player that it had, if that place is still free.
    #[doc(alias = "GetState")]
    pub fn gamepad(&self, player: usize) -> &GamePad {
        static ABSENT: GamePad = GamePad::ABSENT;
        self.gamepads().get(player).unwrap_or(&ABSENT)
    }

    /// Every player's pad, connected or not.
    ///
    /// Needs the feature `gamepad`.
    pub fn gamepads(&self) -> &[GamePad] {
        &self.gamepads.players.pads
    }

    /// Why no pad will be found, if the system could not be asked for them.
    ///
    /// Needs the feature `gamepad`.
    pub fn gamepad_failure(&self) -> Option<&Error> {
        self.gamepads.hardware.as_ref().err()
    }

    /// Runs a pad's motors, from 0 to 1, until they are set again or the game ends. The left one is
    /// slow and heavy, and the right one fast and light. Returns whether the player has such a pad.
    ///
    /// The motors change speed every 50 ms, and a shorter pulse is lengthened to that.
    ///
    /// Needs the feature `gamepad`.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) for a speed outside 0 to 1, or a player past 15.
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

    /// Acts as if a player's pad had sent `event`, for tests, replays and pads drawn on the screen.
    /// The next update sees it.
    ///
    /// Needs the feature `gamepad`.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a value outside its axis's range, or a
    ///   player past 15.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) for a button or an axis of a
    ///   player who has no pad.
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
            pad.is_taken()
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
        // The pad whose place was taken reaches nobody.
        for pad in ['d', 'e'] {
            players.record(pad, GamePadEvent::Button(GamePadButton::A, true));
        }
        names(players);
        let down = players.pads.iter().position(|pad| pad.is_down(GamePadButton::A));
        assert_eq!(down, Some(4));
    }
}
