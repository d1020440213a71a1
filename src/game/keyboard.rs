//! The keyboard as one update sees it.

use winit::event::KeyEvent;
use winit::keyboard::{ModifiersState, PhysicalKey};

use super::Key;
use super::buttons::Buttons;

/// The keyboard as one update sees it.
///
/// Each press and each release is reported to exactly one update, however short the tap and
/// however many updates a frame has. Losing the focus releases every key.
#[derive(Clone, Debug)]
pub struct Keyboard {
    keys: Buttons<Key>,
    text: String,
    pending_text: String,
    modifiers: ModifiersState,
}

impl Keyboard {
    /// Whether `key` is held.
    pub fn is_down(&self, key: Key) -> bool {
        self.keys.is_down(key)
    }

    /// Whether `key` went down since the previous update. Auto-repeat does not count.
    pub fn was_pressed(&self, key: Key) -> bool {
        self.keys.was_pressed(key)
    }

    /// Whether `key` came up since the previous update.
    pub fn was_released(&self, key: Key) -> bool {
        self.keys.was_released(key)
    }

    /// The keys that are held, in the order that they went down.
    pub fn down_keys(&self) -> &[Key] {
        self.keys.down()
    }

    /// The keys that went down since the previous update, in that order.
    pub fn pressed_keys(&self) -> &[Key] {
        self.keys.pressed()
    }

    /// What was typed since the previous update, in the user's layout. It includes auto-repeat,
    /// and no control characters. A key that is pressed with Ctrl, Alt or Super is a shortcut, and
    /// types nothing; AltGr does type.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn new() -> Self {
        let (text, pending_text) = Default::default();
        Self { keys: Buttons::new(), text, pending_text, modifiers: ModifiersState::empty() }
    }

    pub(super) fn record(&mut self, event: &KeyEvent) {
        let down = event.state.is_pressed();
        if let PhysicalKey::Code(code) = event.physical_key
            && let Some(key) = Key::from_code(code)
        {
            self.keys.record(key, down);
        }
        // AltGr is none of these: it chooses a level of the layout, as Shift does.
        let shortcut = ModifiersState::CONTROL | ModifiersState::ALT | ModifiersState::SUPER;
        if down
            && !self.modifiers.intersects(shortcut)
            && let Some(text) = &event.text
        {
            self.pending_text.extend(text.chars().filter(|c| !c.is_control()));
        }
    }

    pub(super) fn record_modifiers(&mut self, modifiers: ModifiersState) {
        self.modifiers = modifiers;
    }

    pub(super) fn release_all(&mut self) {
        self.keys.release_all();
    }

    pub(super) fn step(&mut self) {
        self.keys.step();
        std::mem::swap(&mut self.text, &mut self.pending_text);
        self.pending_text.clear();
    }
}
