//! The keyboard as one update sees it.

use winit::event::KeyEvent as NativeKeyEvent;

use super::buttons::Buttons;
use super::{Event, Key, KeyEvent, Modifiers};

/// The keyboard as one update sees it.
///
/// Each press and each release is reported to exactly one update, however short the tap and
/// however many updates a frame has. Losing the focus releases every key.
#[derive(Clone, Debug)]
#[doc(alias = "KeyboardState")]
pub struct Keyboard {
    keys: Buttons<Key>,
    text: String,
    pending_text: String,
    modifiers: Modifiers,
}

impl Keyboard {
    /// Whether `key` is held.
    #[doc(alias = "IsKeyDown")]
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

    /// The modifier keys that are held. They follow the user's layout, which may have moved them.
    pub fn modifiers(&self) -> Modifiers {
        self.modifiers
    }

    pub(super) fn new() -> Self {
        let (text, pending_text, modifiers) = Default::default();
        Self { keys: Buttons::new(), text, pending_text, modifiers }
    }

    pub(super) fn record(&mut self, native: &NativeKeyEvent, events: &mut Vec<Event>) {
        let event = KeyEvent::of(native, self.modifiers);
        if let Some(key) = event.key {
            self.keys.record(key, event.down);
        }
        events.push(Event::Key(event));
        if event.down
            && !self.modifiers.make_a_shortcut()
            && let Some(text) = &native.text
        {
            self.record_text(text, events);
        }
    }

    pub(super) fn record_text(&mut self, text: &str, events: &mut Vec<Event>) {
        let text: String = text.chars().filter(|c| !c.is_control()).collect();
        self.pending_text += &text;
        events.extend((!text.is_empty()).then_some(Event::Text(text)));
    }

    pub(super) fn record_modifiers(&mut self, modifiers: Modifiers, events: &mut Vec<Event>) {
        if std::mem::replace(&mut self.modifiers, modifiers) != modifiers {
            events.push(Event::Modifiers(modifiers));
        }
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
