//! Which cursors the desktop can show.
//!
//! winit looks a cursor up in the theme and then in X's cursor font, which has few shapes. One that
//! it finds in neither shows as the default pointer.

use std::ffi::CString;
use std::sync::OnceLock;

use winit::window::CursorIcon;
use x11_dl::xcursor::Xcursor;

use super::connection::Connection;

/// `icon` if the desktop has it, or else the nearest shape of the cursor font, if there is one.
pub(super) fn available(connection: &Connection, icon: CursorIcon) -> Option<CursorIcon> {
    let in_font = match icon {
        CursorIcon::EwResize => Some(CursorIcon::ColResize),
        CursorIcon::NsResize => Some(CursorIcon::RowResize),
        CursorIcon::NeswResize => Some(CursorIcon::NeResize),
        CursorIcon::NwseResize => Some(CursorIcon::SeResize),
        CursorIcon::Move | CursorIcon::Grabbing => Some(CursorIcon::Grab),
        CursorIcon::Progress => Some(CursorIcon::Wait),
        CursorIcon::NotAllowed => Some(CursorIcon::NoDrop),
        CursorIcon::Copy => Some(CursorIcon::Cell),
        _ => None,
    };
    [icon].into_iter().chain(in_font).find(|&icon| exists(connection, icon))
}

fn exists(connection: &Connection, icon: CursorIcon) -> bool {
    // It is never unloaded, since it leaves a hook in the display.
    static LIBRARY: OnceLock<Option<Xcursor>> = OnceLock::new();
    let Some(xcursor) = LIBRARY.get_or_init(|| Xcursor::open().ok()) else { return false };
    let Connection { xlib, display, .. } = *connection;
    [icon.name()].iter().chain(icon.alt_names()).flat_map(|&name| CString::new(name)).any(|name| {
        // SAFETY: the display is open, `name` is a C string, and only a cursor that was made is freed.
        unsafe {
            let cursor = (xcursor.XcursorLibraryLoadCursor)(display, name.as_ptr());
            if cursor != 0 {
                (xlib.XFreeCursor)(display, cursor);
            }
            cursor != 0
        }
    })
}
