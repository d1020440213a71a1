//! Gamepad buttons, axes and events, in XNA's names.

/// A gamepad button, named by its position on an Xbox controller.
///
/// Triggers and thumbstick directions also count as buttons, which suits menus.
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
    /// The Guide or Home button.
    BigButton,
    /// The left bumper.
    LeftShoulder,
    /// The right bumper.
    RightShoulder,
    /// The left stick click (L3).
    LeftStick,
    /// The right stick click (R3).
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

/// An analogue gamepad axis. Sticks range from −1 to 1, with up and right positive, and triggers from 0 to 1.
///
/// Needs the feature `gamepad`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GamePadAxis {
    /// The left stick's horizontal axis.
    LeftX,
    /// The left stick's vertical axis.
    LeftY,
    /// The right stick's horizontal axis.
    RightX,
    /// The right stick's vertical axis.
    RightY,
    /// The left trigger.
    LeftTrigger,
    /// The right trigger.
    RightTrigger,
}

/// A gamepad input event, to inject with [`Context::send_gamepad_event`](crate::game::Context::send_gamepad_event).
///
/// Needs the feature `gamepad`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GamePadEvent {
    /// A gamepad with this name was connected.
    Connected(String),
    /// The gamepad was disconnected.
    Disconnected,
    /// A button was pressed (`true`) or released.
    Button(GamePadButton, bool),
    /// An axis moved to this raw value, before any dead zone.
    Axis(GamePadAxis, f32),
}
