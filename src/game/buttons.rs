//! Converts press and release events into per-update button state.

use std::collections::VecDeque;

/// The state of a set of keys or buttons.
#[derive(Clone, Debug)]
pub(super) struct Buttons<T> {
    down: Vec<T>,
    pressed: Vec<T>,
    released: Vec<T>,
    /// Presses (`true`) and releases that no update has seen yet, oldest first.
    pending: VecDeque<(T, bool)>,
}

impl<T: Copy + Eq> Buttons<T> {
    pub const fn new() -> Self {
        Self {
            down: Vec::new(),
            pressed: Vec::new(),
            released: Vec::new(),
            pending: VecDeque::new(),
        }
    }

    pub fn record(&mut self, button: T, down: bool) {
        self.pending.push_back((button, down));
    }

    /// Queues a release of every button that is down or has a pending press.
    pub fn release_all(&mut self) {
        let pending = self.pending.iter().filter(|(_, down)| *down).map(|&(button, _)| button);
        let held: Vec<T> = self.down.iter().copied().chain(pending).collect();
        held.into_iter().for_each(|button| self.record(button, false));
    }

    /// Advances to the next update. A button's second press or release is deferred to the following update, so each
    /// is reported exactly once.
    pub fn step(&mut self) {
        self.pressed.clear();
        self.released.clear();
        while let Some(&(button, down)) = self.pending.front() {
            if down != self.is_down(button) {
                let edges = if down { &mut self.pressed } else { &mut self.released };
                if edges.contains(&button) {
                    break;
                }
                edges.push(button);
                if down {
                    self.down.push(button);
                } else {
                    self.down.retain(|&held| held != button);
                }
            }
            self.pending.pop_front();
        }
    }

    pub fn down(&self) -> &[T] {
        &self.down
    }

    pub fn pressed(&self) -> &[T] {
        &self.pressed
    }

    /// Whether any button is down or was released in this update.
    pub fn is_in_use(&self) -> bool {
        !(self.down.is_empty() && self.released.is_empty())
    }

    pub fn is_down(&self, button: T) -> bool {
        self.down.contains(&button)
    }

    pub fn was_pressed(&self, button: T) -> bool {
        self.pressed.contains(&button)
    }

    pub fn was_released(&self, button: T) -> bool {
        self.released.contains(&button)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step(buttons: &mut Buttons<u8>) -> [bool; 3] {
        buttons.step();
        [buttons.was_pressed(0), buttons.is_down(0), buttons.was_released(0)]
    }

    #[test]
    fn a_held_button_is_pressed_once_however_often_it_repeats() {
        let mut buttons = Buttons::new();
        buttons.record(0, true);
        assert_eq!(step(&mut buttons), [true, true, false]);
        buttons.record(0, true);
        assert_eq!(step(&mut buttons), [false, true, false]);
        buttons.record(0, false);
        assert_eq!(step(&mut buttons), [false, false, true]);
    }

    #[test]
    fn two_taps_between_updates_are_both_seen() {
        let mut buttons = Buttons::new();
        for down in [true, false, true, false] {
            buttons.record(0, down);
        }
        assert_eq!(step(&mut buttons), [true, false, true]);
        assert_eq!(step(&mut buttons), [true, false, true]);
        assert_eq!(step(&mut buttons), [false, false, false]);
    }
}
