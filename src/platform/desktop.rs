//! What a game needs of its window system, where winit lacks it or leaves the differences showing.

use glam::{DVec2, IVec2, UVec2};
use winit::event::{DeviceEvent, WindowEvent};
use winit::keyboard::PhysicalKey;
use winit::monitor::MonitorHandle;
use winit::window::{CursorGrabMode, CursorIcon, Icon, Window};

use crate::error::Result;

/// Which window systems the game's driver can draw on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WindowSystem {
    /// The desktop's own.
    Native,
    /// The one that LLGL supports.
    ForLlgl,
}

pub(crate) enum NativeEvent {
    Window(WindowEvent),
    /// It comes before the window's event for the same input, if there is one.
    Device(DeviceEvent),
    /// A key has come up, and the window will not hear of it.
    #[cfg_attr(not(windows), expect(dead_code))]
    MissedRelease(PhysicalKey),
}

/// One window's view of the desktop. Positions and sizes are in pixels.
pub(crate) trait Desktop {
    /// Sees each event first, and returns whether the game should see it too.
    fn filter_event(&mut self, event: &mut NativeEvent) -> bool;

    /// An event that the window system owes, and will not send. It is asked for before the real ones.
    fn synthetic_event(&mut self, _: &Window) -> Option<WindowEvent> {
        None
    }

    /// Pixels to a point.
    fn scale_factor(&self, window: &Window) -> f64 {
        window.scale_factor()
    }

    /// Whether the window is shown, and keys go to it.
    fn has_focus(&self, window: &Window) -> bool {
        window.has_focus()
    }

    /// The corner of the frame.
    fn position(&self, window: &Window) -> Result<IVec2>;

    fn set_position(&mut self, window: &Window, position: IVec2) -> Result<()>;

    /// Returns whether the answer has come already.
    fn request_size(&mut self, window: &Window, size: UVec2) -> bool;

    fn primary_monitor(&self, window: &Window) -> Option<MonitorHandle> {
        window.primary_monitor()
    }

    /// Whether it has been asked for, or the user has chosen it.
    fn is_fullscreen(&self, window: &Window) -> bool {
        window.fullscreen().is_some()
    }

    /// With no monitor, it is the one that the window is on. Returns whether the desktop will restore
    /// the window's size afterwards.
    fn enter_fullscreen(&mut self, window: &Window, monitor: Option<MonitorHandle>) -> bool;

    fn leave_fullscreen(&mut self, window: &Window) {
        window.set_fullscreen(None);
    }

    /// The size of the inside stays.
    fn set_decorated(&mut self, window: &Window, decorated: bool) {
        window.set_decorations(decorated);
    }

    fn set_icon(&self, window: &Window, icon: Icon) {
        window.set_window_icon(Some(icon));
    }

    /// Where the pointer is, if that can be asked and it is over the window.
    fn pointer_position(&self) -> Option<IVec2> {
        None
    }

    fn set_pointer_visible(&mut self, window: &Window, visible: bool) {
        window.set_cursor_visible(visible);
    }

    /// Returns false if the pointer cannot be had just now.
    fn grab_pointer(&mut self, window: &Window, mode: CursorGrabMode) -> Result<bool>;

    /// The mouse's own motion since the last call, while the pointer is locked. It is called each frame.
    fn take_raw_motion(&mut self) -> Result<DVec2>;

    /// Returns whether the pointer could be moved. It may be left hidden. The event of the move is
    /// among the next that are read.
    fn warp_pointer(&mut self, window: &Window, position: IVec2) -> Result<bool>;

    /// `icon` if the desktop has it, or else one of a like shape, if it has that.
    fn available_cursor(&mut self, icon: CursorIcon) -> Option<CursorIcon> {
        Some(icon)
    }

    /// Whether winit hands on a custom cursor's pixels as premultiplied, and not as straight.
    fn takes_premultiplied_cursor(&self) -> bool {
        false
    }

    /// Called once the input method has been switched, or told of the caret.
    fn flush_input_method(&self) {}

    fn clipboard_text(&mut self) -> Result<Option<String>>;

    fn set_clipboard_text(&mut self, window: &Window, text: &str) -> Result<()>;
}
