//! Per-update keyboard state.

use winit::event::KeyEvent as NativeKeyEvent;
use winit::keyboard::PhysicalKey;

use super::buttons::Buttons;
use super::{Event, Key, KeyEvent, Modifiers};

/// The state of the keyboard in one update.
///
/// Each press and each release is reported to exactly one update, however short the tap and however many updates a
/// frame has. Losing focus releases every key, but a system hotkey does not.
#[derive(Clone, Debug)]
#[doc(alias = "KeyboardState")]
pub struct Keyboard {
    keys: Buttons<Key>,
    text: String,
    pending_text: String,
    modifiers: Modifiers,
    /// The modifiers before winit's last report.
    previous_modifiers: Modifiers,
    /// Whether keyboard focus has returned, and winit has not reported the modifiers since.
    has_just_returned: bool,
    /// The press event of each key that is still down.
    presses: Vec<(PhysicalKey, KeyEvent)>,
}

impl Keyboard {
    /// Whether `key` is held down.
    #[doc(alias = "IsKeyDown")]
    pub fn is_down(&self, key: Key) -> bool {
        self.keys.is_down(key)
    }

    /// Whether `key` was pressed since the previous update. Auto-repeat does not count.
    pub fn was_pressed(&self, key: Key) -> bool {
        self.keys.was_pressed(key)
    }

    /// Whether `key` was released since the previous update.
    pub fn was_released(&self, key: Key) -> bool {
        self.keys.was_released(key)
    }

    /// The keys that are held down, in the order they were pressed.
    pub fn down_keys(&self) -> &[Key] {
        self.keys.down()
    }

    /// The keys pressed since the previous update, in order.
    pub fn pressed_keys(&self) -> &[Key] {
        self.keys.pressed()
    }

    /// The text typed since the previous update, in the user's keyboard layout.
    ///
    /// It includes auto-repeat but no control characters. A key pressed with Ctrl, Alt or Super is a shortcut and
    /// types nothing; AltGr does type.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The modifier keys that are held down, after any remapping by the user's layout.
    pub fn modifiers(&self) -> Modifiers {
        self.modifiers
    }

    pub(super) fn new() -> Self {
        Self {
            keys: Buttons::new(),
            text: String::new(),
            pending_text: String::new(),
            modifiers: Modifiers::default(),
            previous_modifiers: Modifiers::default(),
            has_just_returned: false,
            presses: Vec::new(),
        }
    }

    pub(super) fn record(&mut self, native: &NativeKeyEvent, events: &mut Vec<Event>) {
        let event = KeyEvent::of(native, self.modifiers);
        self.record_key(native.physical_key, event, events);
        if event.down
            && !self.modifiers.is_shortcut()
            && let Some(text) = &native.text
        {
            self.record_text(text, events);
        }
    }

    fn record_key(&mut self, place: PhysicalKey, event: KeyEvent, events: &mut Vec<Event>) {
        self.presses.retain(|&(held, _)| held != place);
        self.presses.extend(event.down.then_some((place, event)));
        if let Some(key) = event.key {
            self.keys.record(key, event.down);
        }
        events.push(Event::Key(event));
    }

    /// Records a key release that happened while another program had grabbed the keyboard.
    pub(super) fn record_missed_release(&mut self, place: PhysicalKey, events: &mut Vec<Event>) {
        let Some(&(_, press)) = self.presses.iter().find(|&&(held, _)| held == place) else {
            return;
        };
        let modifiers = self.modifiers;
        self.record_key(place, KeyEvent { down: false, repeat: false, modifiers, ..press }, events);
        // winit reports no modifier changes during a grab.
        self.record_modifiers(self.modifiers_still_held(), events);
    }

    fn modifiers_still_held(&self) -> Modifiers {
        let modifiers = self.modifiers;
        let is_held = |keys: [Key; 2]| {
            self.presses
                .iter()
                .any(|(_, press)| press.meaning.is_some_and(|key| keys.contains(&key)))
        };
        Modifiers {
            shift: modifiers.shift && is_held([Key::LeftShift, Key::RightShift]),
            control: modifiers.control && is_held([Key::LeftControl, Key::RightControl]),
            alt: modifiers.alt && is_held([Key::LeftAlt, Key::RightAlt]),
            logo: modifiers.logo && is_held([Key::LeftSuper, Key::RightSuper]),
        }
    }

    pub(super) fn record_text(&mut self, text: &str, events: &mut Vec<Event>) {
        let text: String = text.chars().filter(|c| !c.is_control()).collect();
        self.pending_text += &text;
        events.extend((!text.is_empty()).then_some(Event::Text(text)));
    }

    pub(super) fn record_modifiers(&mut self, modifiers: Modifiers, events: &mut Vec<Event>) {
        let is_blank =
            std::mem::take(&mut self.has_just_returned) && modifiers == Modifiers::default();
        let modifiers = if is_blank { self.modifiers_still_held() } else { modifiers };
        self.previous_modifiers = std::mem::replace(&mut self.modifiers, modifiers);
        if self.previous_modifiers != modifiers {
            events.push(Event::Modifiers(modifiers));
        }
    }

    /// Records a gain or loss of the keyboard, which may be only a grab. winit reports empty modifiers just before
    /// a loss and just after a gain, whichever are really held.
    pub(super) fn record_focus(&mut self, has_keyboard: bool, events: &mut Vec<Event>) {
        self.has_just_returned = has_keyboard;
        let were_cleared = !has_keyboard && self.previous_modifiers != self.modifiers;
        let cleared = Event::Modifiers(Modifiers::default());
        if events.pop_if(|last| were_cleared && *last == cleared).is_some() {
            self.modifiers = self.previous_modifiers;
        }
    }

    pub(super) fn release_all(&mut self, events: &mut Vec<Event>) {
        self.keys.release_all();
        self.presses.clear();
        self.record_modifiers(Modifiers::default(), events);
    }

    pub(super) fn step(&mut self) {
        self.keys.step();
        std::mem::swap(&mut self.text, &mut self.pending_text);
        self.pending_text.clear();
    }
}
