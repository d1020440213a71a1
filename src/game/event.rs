//! What happened since the previous update, in order.

use std::ops::Range;
use std::path::PathBuf;

use glam::{UVec2, Vec2};
use winit::event::KeyEvent as NativeKeyEvent;
use winit::keyboard::{Key as NativeKey, KeyLocation, ModifiersState, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use super::{Key, MouseButton};

/// One thing that happened, from [`Context::events`](super::Context::events).
///
/// A `window_position` is in window points, and may lie outside the window during a drag.
/// [`window_to_logical`](crate::GraphicsDevice::window_to_logical) turns it into the coordinates
/// that sprites are drawn in.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A key went down, repeated or came up.
    Key(KeyEvent),
    /// Text was typed, or an input method has finished composing it. It is part of
    /// [`Keyboard::text`](super::Keyboard::text).
    Text(String),
    /// What an input method is composing, to be shown at the caret in place of the last such text.
    /// It is empty when the composition ends. See
    /// [`set_text_input`](super::Context::set_text_input).
    #[non_exhaustive]
    Composition {
        /// It is not typed yet.
        text: String,
        /// The method's own caret or selection, in bytes of `text`.
        selection: Option<Range<usize>>,
    },
    /// Shift, Ctrl, Alt or Super changed.
    Modifiers(Modifiers),
    /// The pointer moved. None comes while it is locked.
    #[non_exhaustive]
    MouseMoved {
        /// Where to.
        window_position: Vec2,
    },
    /// A button of the mouse went down or came up.
    #[non_exhaustive]
    MouseButton {
        /// Which.
        button: MouseButton,
        /// Whether it went down.
        down: bool,
        /// Where the pointer was.
        window_position: Vec2,
    },
    /// The wheel turned by this many notches, as in [`Mouse::wheel`](super::Mouse::wheel).
    MouseWheel(Vec2),
    /// The pointer left the window.
    MouseLeft,
    /// The window gained or lost the focus. Losing it releases every key and button, with no event
    /// for each.
    Focus(bool),
    /// The back buffer has taken this size in pixels.
    Resized(UVec2),
    /// A file was dropped on the window. Several at once give an event each.
    FileDropped(PathBuf),
    /// The user asked to close the window; see
    /// [`set_exit_on_close`](super::Context::set_exit_on_close).
    CloseRequested,
}

/// The modifier keys that are held, on either side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Modifiers {
    /// Shift.
    pub shift: bool,
    /// Ctrl.
    pub control: bool,
    /// Alt, but not AltGr, which chooses characters as Shift does.
    pub alt: bool,
    /// Super, the key with a logo.
    pub logo: bool,
}

impl Modifiers {
    pub(super) fn of(state: ModifiersState) -> Self {
        Self {
            shift: state.shift_key(),
            control: state.control_key(),
            alt: state.alt_key(),
            logo: state.super_key(),
        }
    }

    pub(super) fn make_a_shortcut(self) -> bool {
        self.control || self.alt || self.logo
    }
}

/// A key went down, repeated or came up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct KeyEvent {
    /// The key by its place, as [`Keyboard`](super::Keyboard) has it. `None` if that has no name.
    pub key: Option<Key>,
    /// The key that it is in the user's layout: on a French keyboard, the place `Q` means `A`. For
    /// a shortcut such as Ctrl+Z, take `meaning.or(key)`, as a Cyrillic letter means no `Key`.
    pub meaning: Option<Key>,
    /// The character that it types with no modifier, for showing a binding to the user.
    pub symbol: Option<char>,
    /// Whether it went down or repeated.
    pub down: bool,
    /// Whether this is auto-repeat.
    pub repeat: bool,
    /// As they were just before.
    pub modifiers: Modifiers,
}

impl KeyEvent {
    pub(super) fn of(event: &NativeKeyEvent, modifiers: Modifiers) -> Self {
        let key = match event.physical_key {
            PhysicalKey::Code(code) => Key::from_code(code),
            PhysicalKey::Unidentified(_) => None,
        };
        // Num Lock decides what a key of the number pad is, and counts as a modifier.
        let is_on_pad = event.location == KeyLocation::Numpad;
        let plain =
            if is_on_pad { event.logical_key.clone() } else { event.key_without_modifiers() };
        let (meaning, symbol) = match plain {
            NativeKey::Named(name) => (Key::from_name(name, event.location), None),
            NativeKey::Character(text) => {
                let symbol = text.chars().next();
                (if is_on_pad { key } else { symbol.and_then(Key::from_symbol) }, symbol)
            }
            NativeKey::Dead(_) | NativeKey::Unidentified(_) => match event.logical_key {
                NativeKey::Dead(accent) if !modifiers.shift => (None, accent),
                _ => (None, None),
            },
        };
        Self {
            key,
            meaning,
            symbol,
            down: event.state.is_pressed(),
            repeat: event.repeat,
            modifiers,
        }
    }
}
