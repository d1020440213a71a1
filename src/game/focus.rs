//! Distinguishes losing focus from a keyboard grab.
//!
//! winit reports both as a loss of focus. A window manager grabs the keyboard while one of its hotkeys is down. The
//! game then stays active, and held keys stay down.

use super::{Context, Event};

#[derive(Debug, Default)]
pub(super) struct Focus {
    /// Whether the window has focus, according to the window system.
    pub is_active: bool,
    /// Whether the window receives key events, according to winit. During a grab it does not.
    pub has_keyboard: bool,
    /// The number of pending events when winit last reported a change. `resolve_focus` clears it.
    changed_at: Option<usize>,
}

impl Focus {
    pub fn record(&mut self, has_keyboard: bool, events: &[Event]) {
        (self.has_keyboard, self.changed_at) = (has_keyboard, Some(events.len()));
    }
}

impl Context {
    /// Called once the window's events have been read.
    pub(super) fn resolve_focus(&mut self) {
        let focus = &mut self.focus;
        let changed_at = focus.changed_at.take();
        // winit drops repeated focus events, so while the two flags differ the focus must be polled.
        if changed_at.is_some() || focus.is_active != focus.has_keyboard {
            let is_active = self.window.has_focus();
            let has_changed = std::mem::replace(&mut focus.is_active, is_active) != is_active;
            if has_changed {
                self.pending
                    .insert(changed_at.unwrap_or(self.pending.len()), Event::Focus(is_active));
            }
            // Later releases go to another window.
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
