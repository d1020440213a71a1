//! What a game's window needs of the desktop, and winit does not offer.

use std::ffi::{CStr, c_int, c_uint};

use winit::error::EventLoopError;
use winit::event_loop::EventLoop;
use winit::platform::x11::EventLoopBuilderExtX11;
use winit::window::CursorIcon;
use x11_dl::xlib::{self, Window};

use super::connection::Connection;
pub use super::connection::default_display_name;
pub use super::raw_mouse::RawMouse;
use crate::error::Result;

/// An event loop on the calling thread, whichever that is.
pub fn event_loop() -> Result<EventLoop<()>, EventLoopError> {
    EventLoop::builder().with_any_thread(true).build()
}

/// Asks the server about one of winit's windows. If that has been destroyed, the answers are no.
pub struct DesktopWindow {
    connection: &'static Connection,
    id: Window,
    is_xwayland: bool,
    /// What each cursor that has been asked about is shown as.
    cursors: Vec<(CursorIcon, Option<CursorIcon>)>,
}

impl std::fmt::Debug for DesktopWindow {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "DesktopWindow({:#x})", self.id)
    }
}

impl DesktopWindow {
    /// The server must have seen the request that made the window.
    pub fn new(window: &winit::window::Window) -> Result<Self> {
        let connection = Connection::open(None)?;
        let Connection { xlib, display, .. } = *connection;
        // SAFETY: the display is open, and the call writes one integer through each pointer.
        let has_extension = unsafe {
            (xlib.XQueryExtension)(display, c"XWAYLAND".as_ptr(), &mut 0, &mut 0, &mut 0) != 0
        };
        // Before it had an extension of its own, XWayland named its monitors after itself.
        let mut names = window.available_monitors().filter_map(|monitor| monitor.name());
        let is_xwayland = has_extension || names.any(|name| name.starts_with("XWAYLAND"));
        Ok(Self { connection, id: window.id().into(), is_xwayland, cursors: Vec::new() })
    }

    /// Whether the pointer can be moved only while it is hidden, as under XWayland.
    pub fn warps_only_hidden_pointer(&self) -> bool {
        self.is_xwayland
    }

    /// `icon` if the desktop has it, or else one of a like shape, if it has that.
    pub fn available_cursor(&mut self, icon: CursorIcon) -> Option<CursorIcon> {
        if let Some(&(_, known)) = self.cursors.iter().find(|&&(asked, _)| asked == icon) {
            return known;
        }
        let found = super::cursors::available(self.connection, icon);
        self.cursors.push((icon, found));
        found
    }

    /// Whether some program answers the window's requests for a size, a place or full screen.
    pub fn has_window_manager(&self) -> bool {
        let Connection { xlib, display, .. } = *self.connection;
        // SAFETY: the display is open. The attributes are plain data, for which zeros are valid, and
        // the call fills them in.
        let root = unsafe {
            let mut root: xlib::XWindowAttributes = std::mem::zeroed();
            (xlib.XGetWindowAttributes)(display, (xlib.XDefaultRootWindow)(display), &mut root);
            root
        };
        root.all_event_masks & xlib::SubstructureRedirectMask != 0
    }

    /// Has the server fill in black where the window grows, and not leave what was on the screen.
    pub fn grow_black(&self) {
        let Connection { xlib, display, .. } = *self.connection;
        // SAFETY: the display is open, and a dead window is only a recorded error.
        unsafe { (xlib.XSetWindowBackground)(display, self.id, 0) };
        self.connection.sync();
    }

    /// Makes the server send winit an event that changes nothing.
    pub fn cause_event(&self) {
        let Connection { xlib, display, .. } = *self.connection;
        let (name, kind, append) = (xlib::XA_WM_NAME, xlib::XA_STRING, xlib::PropModeAppend);
        // SAFETY: the display is open, no byte is read, and a failure is only a recorded error.
        unsafe { (xlib.XChangeProperty)(display, self.id, name, kind, 8, append, [0].as_ptr(), 0) };
        self.connection.sync();
    }

    /// Whether winit's scale for the window should be passed over. Where nobody has set one, it
    /// guesses from the monitor's size, but a Wayland compositor has done the scaling already.
    pub fn is_scaled_by_compositor(&self) -> bool {
        let Connection { xlib, display, .. } = *self.connection;
        // SAFETY: the display is open, and the call returns null or a C string that it owns.
        let resources = unsafe {
            let resources = (xlib.XResourceManagerString)(display).as_ref();
            resources.map(|text| CStr::from_ptr(text).to_string_lossy())
        };
        let is_set = resources.is_some_and(|text| text.contains("Xft.dpi"))
            || std::env::var_os("WINIT_X11_SCALE_FACTOR").is_some_and(|value| !value.is_empty());
        self.is_xwayland && !is_set
    }

    /// Whether the window is shown, and keys go to it.
    pub fn has_focus(&self) -> bool {
        let Connection { xlib, display, .. } = *self.connection;
        let (mut focus, mut revert): (Window, c_int) = (0, 0);
        // SAFETY: the display is open, and the call writes one value through each pointer.
        unsafe { (xlib.XGetInputFocus)(display, &mut focus, &mut revert) };
        // With no window manager, keys go to whatever the pointer is over.
        focus == self.id || focus == xlib::PointerRoot as Window && self.pointer().is_some()
    }

    /// The pointer in the window's pixels, if it is over the window and nothing lies between.
    pub fn pointer(&self) -> Option<[i32; 2]> {
        let Connection { xlib, display, .. } = *self.connection;
        // The root window, the child that the pointer is over, and its place in `window`.
        let query = |window: Window| {
            let (mut root, mut child, mut buttons): (Window, Window, c_uint) = (0, 0, 0);
            let [mut root_x, mut root_y, mut x, mut y]: [c_int; 4] = [0; 4];
            // SAFETY: the display is open, the call writes one value through each pointer, and a
            // dead window is only a recorded error.
            let on_this_screen = unsafe {
                (xlib.XQueryPointer)(
                    display,
                    window,
                    &mut root,
                    &mut child,
                    &mut root_x,
                    &mut root_y,
                    &mut x,
                    &mut y,
                    &mut buttons,
                )
            };
            (on_this_screen != 0).then_some((root, child, [x, y]))
        };
        let (mut over, _, position) = query(self.id)?;
        while over != self.id {
            over = Some(query(over)?.1).filter(|&child| child != 0)?;
        }
        Some(position)
    }
}
