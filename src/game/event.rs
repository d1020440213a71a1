//! Input and window events.

use std::ops::Range;
use std::path::PathBuf;

use glam::{UVec2, Vec2};
use winit::event::KeyEvent as NativeKeyEvent;
use winit::keyboard::{Key as NativeKey, KeyLocation, ModifiersState, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use super::{Key, MouseButton};

/// An input or window event, from [`Context::events`](super::Context::events).
///
/// A `window_position` is in points (pixels divided by the display scale), and may be outside the window during a
/// drag. [`window_to_logical`](crate::GraphicsDevice::window_to_logical) converts it to the logical coordinates
/// that sprites are drawn in.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A key was pressed, auto-repeated or released.
    Key(KeyEvent),
    /// Text was typed, or committed by an input method (IME). It also appears in
    /// [`Keyboard::text`](super::Keyboard::text).
    Text(String),
    /// An input method's (IME's) uncommitted text changed. Show it at the caret, in place of the previous
    /// composition. See [`set_text_input`](super::Context::set_text_input).
    #[doc(alias = "preedit")]
    #[non_exhaustive]
    Composition {
        /// The text being composed. It is empty when the composition ends.
        text: String,
        /// The input method's caret or selection, as a byte range of `text`.
        selection: Option<Range<usize>>,
    },
    /// Shift, Ctrl, Alt or Super changed.
    Modifiers(Modifiers),
    /// The pointer moved. It is not sent while the pointer is locked.
    #[non_exhaustive]
    MouseMoved {
        /// The new position, in points.
        window_position: Vec2,
    },
    /// A mouse button was pressed or released.
    #[non_exhaustive]
    MouseButton {
        /// The button.
        button: MouseButton,
        /// `true` for a press, `false` for a release.
        down: bool,
        /// The pointer's position, in points.
        window_position: Vec2,
    },
    /// The wheel scrolled by this many notches, as in [`Mouse::wheel`](super::Mouse::wheel).
    MouseWheel(Vec2),
    /// The pointer left the window.
    MouseLeft,
    /// The window gained (`true`) or lost focus. Losing it releases every key and button, without an event for
    /// each.
    Focus(bool),
    /// The back buffer was resized to this size in pixels.
    Resized(UVec2),
    /// A file was dropped on the window. Dropping several sends one event per file.
    FileDropped(PathBuf),
    /// The user asked to close the window; see
    /// [`set_exit_on_close`](super::Context::set_exit_on_close).
    CloseRequested,
}

/// The modifier keys that are held down. Left and right keys are not distinguished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Modifiers {
    /// Shift.
    pub shift: bool,
    /// Ctrl.
    pub control: bool,
    /// Alt. AltGr does not count, since it selects characters as Shift does.
    pub alt: bool,
    /// Super, the Windows logo key.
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

    pub(super) fn is_shortcut(self) -> bool {
        self.control || self.alt || self.logo
    }
}

/// A key press, auto-repeat or release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct KeyEvent {
    /// The physical key, as [`Keyboard`](super::Keyboard) reports it, or `None` if [`Key`] has no name for it.
    #[doc(alias("scancode", "physical_key"))]
    pub key: Option<Key>,
    /// The logical key in the user's layout: on a French keyboard, the physical `Q` key means `A`.
    ///
    /// For a shortcut such as Ctrl+Z, use `meaning.or(key)`, because a Cyrillic letter has no [`Key`].
    #[doc(alias("keycode", "logical_key"))]
    pub meaning: Option<Key>,
    /// The character that the key types without modifiers, for displaying a key binding.
    pub symbol: Option<char>,
    /// `true` for a press or an auto-repeat, `false` for a release.
    pub down: bool,
    /// Whether this is auto-repeat.
    pub repeat: bool,
    /// The modifiers that were held just before this event.
    pub modifiers: Modifiers,
}

impl KeyEvent {
    pub(super) fn of(event: &NativeKeyEvent, modifiers: Modifiers) -> Self {
        let key = match event.physical_key {
            PhysicalKey::Code(code) => Key::from_code(code),
            PhysicalKey::Unidentified(_) => None,
        };
        // Num Lock decides a numpad key's meaning, and winit counts it as a modifier.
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
