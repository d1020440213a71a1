//! The window system operations that winit lacks, or that differ between systems.

use glam::{DVec2, IVec2, UVec2};
use winit::event::{DeviceEvent, WindowEvent};
use winit::keyboard::PhysicalKey;
use winit::monitor::MonitorHandle;
use winit::window::{CursorGrabMode, CursorIcon, Icon, Window};

use crate::error::Result;

/// Which window systems the game's driver can draw on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WindowSystem {
    /// The session's native window system.
    Native,
    /// The one that LLGL supports.
    ForLlgl,
}

pub(crate) enum NativeEvent {
    Window(WindowEvent),
    /// A raw device event. It precedes the window event for the same input, if there is one.
    Device(DeviceEvent),
    /// A key release for which the window gets no event.
    #[cfg_attr(not(windows), expect(dead_code))]
    MissedRelease(PhysicalKey),
}

/// The window system operations for one window. Positions and sizes are in pixels.
pub(crate) trait Desktop {
    /// Sees each event first, and returns whether the game should see it too.
    fn filter_event(&mut self, event: &mut NativeEvent) -> bool;

    /// Returns an event that the window system should have sent but does not. It is polled before the real events.
    fn synthetic_event(&mut self, _: &Window) -> Option<WindowEvent> {
        None
    }

    /// Pixels per point.
    fn scale_factor(&self, window: &Window) -> f64 {
        window.scale_factor()
    }

    /// Whether the window is shown and has keyboard focus.
    fn has_focus(&self, window: &Window) -> bool {
        window.has_focus()
    }

    /// The top left corner of the frame.
    fn position(&self, window: &Window) -> Result<IVec2>;

    fn set_position(&mut self, window: &Window, position: IVec2) -> Result<()>;

    /// Returns whether the request has already been answered.
    fn request_size(&mut self, window: &Window, size: UVec2) -> bool;

    fn primary_monitor(&self, window: &Window) -> Option<MonitorHandle> {
        window.primary_monitor()
    }

    /// Whether the game has requested fullscreen, or the user has chosen it.
    fn is_fullscreen(&self, window: &Window) -> bool {
        window.fullscreen().is_some()
    }

    /// `None` means the window's current monitor. Returns whether the window manager will restore the window's size
    /// afterwards.
    fn enter_fullscreen(&mut self, window: &Window, monitor: Option<MonitorHandle>) -> bool;

    fn leave_fullscreen(&mut self, window: &Window) {
        window.set_fullscreen(None);
    }

    /// Keeps the size of the client area.
    fn set_decorated(&mut self, window: &Window, decorated: bool) {
        window.set_decorations(decorated);
    }

    fn set_icon(&self, window: &Window, icon: Icon) {
        window.set_window_icon(Some(icon));
    }

    /// The pointer's position, if it can be queried and is over the window.
    fn pointer_position(&self) -> Option<IVec2> {
        None
    }

    fn set_pointer_visible(&mut self, window: &Window, visible: bool) {
        window.set_cursor_visible(visible);
    }

    /// Returns false if the pointer cannot be grabbed at the moment.
    fn grab_pointer(&mut self, window: &Window, mode: CursorGrabMode) -> Result<bool>;

    /// The raw mouse motion since the last call, while the pointer is locked. Called every frame.
    fn take_raw_motion(&mut self) -> Result<DVec2>;

    /// Returns whether the pointer could be warped. It may be left hidden. The motion event is among the next
    /// events read.
    fn warp_pointer(&mut self, window: &Window, position: IVec2) -> Result<bool>;

    /// `icon` if the system has it, or else a similar one, if there is any.
    fn available_cursor(&mut self, icon: CursorIcon) -> Option<CursorIcon> {
        Some(icon)
    }

    /// Whether winit treats a custom cursor's alpha as premultiplied rather than straight.
    fn takes_premultiplied_cursor(&self) -> bool {
        false
    }

    /// Called after the input method has been enabled, disabled or given a caret position.
    fn flush_input_method(&self) {}

    fn clipboard_text(&mut self) -> Result<Option<String>>;

    fn set_clipboard_text(&mut self, window: &Window, text: &str) -> Result<()>;
}
