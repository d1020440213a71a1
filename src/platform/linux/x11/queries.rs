//! Queries the X server about one of winit's windows. For a destroyed window, they return `false` or `None`.

use std::ffi::{CStr, c_int, c_uint};

use x11_dl::xlib::{self, Window};

use super::connection::Connection;
use crate::error::Result;

pub(super) struct ServerWindow {
    pub connection: &'static Connection,
    id: Window,
}

impl ServerWindow {
    /// The server must have seen the request that made the window.
    pub fn new(id: Window) -> Result<Self> {
        Ok(Self { connection: Connection::open(None)?, id })
    }

    pub fn has_extension(&self, name: &CStr) -> bool {
        let Connection { xlib, display, .. } = *self.connection;
        // SAFETY: the display is open, and the call writes one integer through each pointer.
        unsafe { (xlib.XQueryExtension)(display, name.as_ptr(), &mut 0, &mut 0, &mut 0) != 0 }
    }

    /// Whether a window manager is running.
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

    /// Makes the server fill newly exposed areas with black when the window grows.
    pub fn set_black_background(&self) {
        let Connection { xlib, display, .. } = *self.connection;
        // SAFETY: the display is open, and a dead window is only a recorded error.
        unsafe { (xlib.XSetWindowBackground)(display, self.id, 0) };
        self.connection.sync();
    }

    /// Makes the server send winit an event that changes nothing.
    pub fn send_empty_event(&self) {
        let Connection { xlib, display, .. } = *self.connection;
        let (name, kind, append) = (xlib::XA_WM_NAME, xlib::XA_STRING, xlib::PropModeAppend);
        // SAFETY: the display is open, no byte is read, and a failure is only a recorded error.
        unsafe { (xlib.XChangeProperty)(display, self.id, name, kind, 8, append, [0].as_ptr(), 0) };
        self.connection.sync();
    }

    /// Whether the user or the desktop has set a display scale.
    pub fn has_explicit_scale(&self) -> bool {
        let Connection { xlib, display, .. } = *self.connection;
        // SAFETY: the display is open, and the call returns null or a C string that it owns.
        let resources = unsafe {
            let resources = (xlib.XResourceManagerString)(display).as_ref();
            resources.map(|text| CStr::from_ptr(text).to_string_lossy())
        };
        resources.is_some_and(|text| text.contains("Xft.dpi"))
            || std::env::var_os("WINIT_X11_SCALE_FACTOR").is_some_and(|value| !value.is_empty())
    }

    /// Whether the window is shown and has keyboard focus.
    pub fn has_focus(&self) -> bool {
        let Connection { xlib, display, .. } = *self.connection;
        let (mut focus, mut revert): (Window, c_int) = (0, 0);
        // SAFETY: the display is open, and the call writes one value through each pointer.
        unsafe { (xlib.XGetInputFocus)(display, &mut focus, &mut revert) };
        // With no window manager, keys go to whatever the pointer is over.
        focus == self.id || focus == xlib::PointerRoot as Window && self.pointer().is_some()
    }

    /// The pointer's position in window pixels, if it is over an unobscured part of the window.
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
