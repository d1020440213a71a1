//! Tells a loss of the focus from a grab of the keyboard.
//!
//! winit reports both as a loss. A desktop grabs the keyboard for as long as one of its hotkeys is
//! down, and the game then stays active, and what is held stays held.

use super::{Context, Event};

#[derive(Debug, Default)]
pub(super) struct Focus {
    /// Whether the window has the focus, as the desktop says.
    pub is_active: bool,
    /// Whether keys come to the window, as winit says. During a grab they do not.
    pub has_keyboard: bool,
    /// How many events were pending when winit last reported a change, until that is settled.
    changed_at: Option<usize>,
}

impl Focus {
    pub fn record(&mut self, has_keyboard: bool, events: &[Event]) {
        (self.has_keyboard, self.changed_at) = (has_keyboard, Some(events.len()));
    }
}

impl Context {
    /// Called once the window's events have been read.
    pub(super) fn settle_focus(&mut self) {
        let focus = &mut self.focus;
        let changed_at = focus.changed_at.take();
        // winit reports no second gain or loss in a row, so where the two differ no event may come.
        if changed_at.is_some() || focus.is_active != focus.has_keyboard {
            let is_active = self.window.has_focus();
            let has_changed = std::mem::replace(&mut focus.is_active, is_active) != is_active;
            if has_changed {
                self.pending
                    .insert(changed_at.unwrap_or(self.pending.len()), Event::Focus(is_active));
            }
            // What comes up from now on is told to another window.
            if !is_active && (has_changed || !focus.has_keyboard) {
                self.keyboard.release_all(&mut self.pending);
                self.mouse.release_all();
            }
        }
        if changed_at.is_some() || !focus.has_keyboard {
            self.mouse.release_missed(self.device.display_scale(), &mut self.pending);
        }
    }
}
