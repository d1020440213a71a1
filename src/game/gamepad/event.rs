//! What a gamepad can say, in XNA's names.

/// A button, named by its place on an Xbox pad. A trigger and each direction of a stick count as
/// one too, which suits menus.
///
/// Needs the feature `gamepad`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias("Buttons", "GamePadButtons", "GamePadDPad"))]
pub enum GamePadButton {
    /// The bottom face button.
    A,
    /// The right face button.
    B,
    /// The left face button.
    X,
    /// The top face button.
    Y,
    /// The left of the middle buttons; also called Select or View.
    Back,
    /// The right of the middle buttons; also called Menu or Options.
    Start,
    /// The button with the maker's logo.
    BigButton,
    /// The left bumper.
    LeftShoulder,
    /// The right bumper.
    RightShoulder,
    /// The left stick, pressed in.
    LeftStick,
    /// The right stick, pressed in.
    RightStick,
    /// Up on the directional pad.
    DPadUp,
    /// Down on the directional pad.
    DPadDown,
    /// Left on the directional pad.
    DPadLeft,
    /// Right on the directional pad.
    DPadRight,
    /// The left trigger, past its dead zone.
    LeftTrigger,
    /// The right trigger, past its dead zone.
    RightTrigger,
    /// The left stick, tilted up past its dead zone.
    LeftThumbstickUp,
    /// The left stick, tilted down past its dead zone.
    LeftThumbstickDown,
    /// The left stick, tilted left past its dead zone.
    LeftThumbstickLeft,
    /// The left stick, tilted right past its dead zone.
    LeftThumbstickRight,
    /// The right stick, tilted up past its dead zone.
    RightThumbstickUp,
    /// The right stick, tilted down past its dead zone.
    RightThumbstickDown,
    /// The right stick, tilted left past its dead zone.
    RightThumbstickLeft,
    /// The right stick, tilted right past its dead zone.
    RightThumbstickRight,
}

/// One axis of a stick, from −1 to 1 with up and right positive, or a trigger, from 0 to 1.
///
/// Needs the feature `gamepad`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GamePadAxis {
    /// The left stick, across.
    LeftX,
    /// The left stick, up.
    LeftY,
    /// The right stick, across.
    RightX,
    /// The right stick, up.
    RightY,
    /// The left trigger.
    LeftTrigger,
    /// The right trigger.
    RightTrigger,
}

/// A change of one pad, for [`Context::send_gamepad_event`](crate::game::Context::send_gamepad_event).
///
/// Needs the feature `gamepad`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GamePadEvent {
    /// It has been plugged in, and has this name.
    Connected(String),
    /// It has been pulled out.
    Disconnected,
    /// A button went down, with `true`, or came up.
    Button(GamePadButton, bool),
    /// An axis has this value, before any dead zone.
    Axis(GamePadAxis, f32),
}
