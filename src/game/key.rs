//! The names of the keys.

use winit::keyboard::{KeyCode, KeyLocation, NamedKey};

macro_rules! keys {
    ($($name:ident = $code:ident,)+) => {
        /// A physical key, named by its position on a US keyboard.
        ///
        /// `W`, `A`, `S` and `D` are the same four keys in every layout. `D0` to `D9` are the digits of the top
        /// row.
        ///
        /// For what the user types, see [`Keyboard::text`](super::Keyboard::text).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[doc(alias = "Keys")]
        pub enum Key {
            $(#[doc = concat!("The `", stringify!($name), "` key.")] $name,)+
        }

        impl Key {
            pub(super) fn from_code(code: KeyCode) -> Option<Self> {
                match code {
                    $(KeyCode::$code => Some(Self::$name),)+
                    _ => None,
                }
            }
        }
    };
}

keys! {
    A = KeyA, B = KeyB, C = KeyC, D = KeyD, E = KeyE, F = KeyF, G = KeyG, H = KeyH, I = KeyI,
    J = KeyJ, K = KeyK, L = KeyL, M = KeyM, N = KeyN, O = KeyO, P = KeyP, Q = KeyQ, R = KeyR,
    S = KeyS, T = KeyT, U = KeyU, V = KeyV, W = KeyW, X = KeyX, Y = KeyY, Z = KeyZ, D0 = Digit0,
    D1 = Digit1, D2 = Digit2, D3 = Digit3, D4 = Digit4, D5 = Digit5, D6 = Digit6, D7 = Digit7,
    D8 = Digit8, D9 = Digit9, F1 = F1, F2 = F2, F3 = F3, F4 = F4, F5 = F5, F6 = F6, F7 = F7,
    F8 = F8, F9 = F9, F10 = F10, F11 = F11, F12 = F12, NumPad0 = Numpad0, NumPad1 = Numpad1,
    NumPad2 = Numpad2, NumPad3 = Numpad3, NumPad4 = Numpad4, NumPad5 = Numpad5,
    NumPad6 = Numpad6, NumPad7 = Numpad7, NumPad8 = Numpad8, NumPad9 = Numpad9,
    Left = ArrowLeft, Right = ArrowRight, Up = ArrowUp, Down = ArrowDown, Space = Space,
    Enter = Enter, Escape = Escape, Tab = Tab, Backspace = Backspace, Insert = Insert,
    Delete = Delete, Home = Home, End = End, PageUp = PageUp, PageDown = PageDown,
    LeftShift = ShiftLeft, RightShift = ShiftRight, LeftControl = ControlLeft,
    RightControl = ControlRight, LeftAlt = AltLeft, RightAlt = AltRight, LeftSuper = SuperLeft,
    RightSuper = SuperRight, Menu = ContextMenu, CapsLock = CapsLock, NumLock = NumLock,
    ScrollLock = ScrollLock, PrintScreen = PrintScreen, Pause = Pause, Backquote = Backquote,
    Minus = Minus, Equal = Equal, LeftBracket = BracketLeft, RightBracket = BracketRight,
    Backslash = Backslash, IntlBackslash = IntlBackslash, Semicolon = Semicolon, Quote = Quote,
    Comma = Comma, Period = Period, Slash = Slash, NumPadAdd = NumpadAdd,
    NumPadSubtract = NumpadSubtract, NumPadMultiply = NumpadMultiply,
    NumPadDivide = NumpadDivide, NumPadDecimal = NumpadDecimal, NumPadEnter = NumpadEnter,
}

/// Maps the keys that have the same name in winit, followed by explicit arms.
macro_rules! named {
    ($name:expr; $($same:ident)+; $($other:pat => $key:expr,)+) => {
        match $name {
            $(NamedKey::$same => Key::$same,)+
            $($other => $key,)+
        }
    };
}

impl Key {
    pub(super) fn from_name(name: NamedKey, location: KeyLocation) -> Option<Self> {
        let sided =
            |left: Self, right: Self| if location == KeyLocation::Right { right } else { left };
        Some(named! {
            name;
            F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 Space Escape Tab Backspace Insert Delete Home End
            PageUp PageDown CapsLock NumLock ScrollLock PrintScreen Pause;
            NamedKey::Enter => if location == KeyLocation::Numpad { Self::NumPadEnter } else { Self::Enter },
            NamedKey::ArrowLeft => Self::Left,
            NamedKey::ArrowRight => Self::Right,
            NamedKey::ArrowUp => Self::Up,
            NamedKey::ArrowDown => Self::Down,
            NamedKey::ContextMenu => Self::Menu,
            NamedKey::Shift => sided(Self::LeftShift, Self::RightShift),
            NamedKey::Control => sided(Self::LeftControl, Self::RightControl),
            NamedKey::Alt => sided(Self::LeftAlt, Self::RightAlt),
            NamedKey::AltGraph => Self::RightAlt,
            NamedKey::Super => sided(Self::LeftSuper, Self::RightSuper),
            _ => return None,
        })
    }

    /// The key that types this character on a US keyboard, with no modifier.
    pub(super) fn from_symbol(symbol: char) -> Option<Self> {
        use Key::*;
        const SYMBOLS: &str = "abcdefghijklmnopqrstuvwxyz0123456789`-=[]\\;',./";
        const KEYS: [Key; SYMBOLS.len()] = [
            A,
            B,
            C,
            D,
            E,
            F,
            G,
            H,
            I,
            J,
            K,
            L,
            M,
            N,
            O,
            P,
            Q,
            R,
            S,
            T,
            U,
            V,
            W,
            X,
            Y,
            Z,
            D0,
            D1,
            D2,
            D3,
            D4,
            D5,
            D6,
            D7,
            D8,
            D9,
            Backquote,
            Minus,
            Equal,
            LeftBracket,
            RightBracket,
            Backslash,
            Semicolon,
            Quote,
            Comma,
            Period,
            Slash,
        ];
        SYMBOLS.find(symbol.to_ascii_lowercase()).map(|index| KEYS[index])
    }
}
