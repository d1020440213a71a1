//! Reads another toolkit's window handle.

use std::ffi::{CStr, c_uint, c_void};
use std::ptr::{NonNull, null_mut};

use raw_window_handle::{DisplayHandle, RawDisplayHandle, RawWindowHandle, WindowHandle};
use x11_dl::xlib::Window;

use super::connection::libraries;
use crate::error::{Result, bail, error};

/// The window's id.
pub(super) fn window_id(handle: WindowHandle<'_>) -> Result<Window> {
    match handle.as_raw() {
        RawWindowHandle::Xlib(handle) => Ok(handle.window),
        RawWindowHandle::Xcb(handle) => Ok(handle.window.get().into()),
        other => {
            let text = format!("{other:?}");
            let system = text.split('(').next().unwrap_or_default();
            bail!(Unsupported, "expected an X11 window (Xlib or Xcb), but received {system}")
        }
    }
}

/// Flushes the toolkit's connection and waits for the server, so that its window exists for our own connection too.
/// Returns the display's name, if the handle provides it.
pub(super) fn synchronize(handle: DisplayHandle<'_>) -> Result<Option<String>> {
    match handle.as_raw() {
        RawDisplayHandle::Xlib(handle) => {
            let Some(display) = handle.display else { return Ok(None) };
            let (xlib, display) = (&libraries()?.xlib, display.as_ptr().cast());
            // SAFETY: a `DisplayHandle` vouches for its pointer while it is borrowed, and
            // `XDisplayString` returns a C string that the display owns.
            let name = unsafe {
                (xlib.XSync)(display, 0);
                CStr::from_ptr((xlib.XDisplayString)(display))
            };
            Ok(Some(name.to_string_lossy().into_owned()))
        }
        RawDisplayHandle::Xcb(handle) => {
            if let Some(connection) = handle.connection {
                // SAFETY: a `DisplayHandle` vouches for its pointer while it is borrowed.
                unsafe { xcb_round_trip(connection) }
                    .map_err(|e| error!(Surface, "cannot use libxcb: {e}"))?;
            }
            Ok(None)
        }
        other => {
            bail!(Unsupported, "expected an X11 display (Xlib or Xcb), but received {other:?}")
        }
    }
}

/// # Safety
///
/// `connection` must be a live `xcb_connection_t`.
unsafe fn xcb_round_trip(connection: NonNull<c_void>) -> Result<(), libloading::Error> {
    type Request = unsafe extern "C" fn(NonNull<c_void>) -> c_uint;
    type Reply = unsafe extern "C" fn(NonNull<c_void>, c_uint, *mut *mut c_void) -> *mut c_void;
    unsafe extern "C" {
        fn free(pointer: *mut c_void);
    }
    // SAFETY: the types are those of `xproto.h`, where a cookie wraps one unsigned int, and the
    // caller of a reply function frees the reply.
    unsafe {
        let xcb = libloading::Library::new("libxcb.so.1")?;
        let request = xcb.get::<Request>(b"xcb_get_input_focus")?;
        let reply = xcb.get::<Reply>(b"xcb_get_input_focus_reply")?;
        free(reply(connection, request(connection), null_mut()));
    }
    Ok(())
}
