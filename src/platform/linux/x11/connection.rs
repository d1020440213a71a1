//! Xlib connections that record errors instead of exiting.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_int};
#[cfg(feature = "llgl")]
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, OnceLock, PoisonError};

use x11_dl::glx::Glx;
use x11_dl::xlib::{Display, XErrorEvent, Xlib, xError};

use crate::error::{Result, ensure, error};

pub(super) struct Libraries {
    pub xlib: Xlib,
    pub glx: Glx,
}

pub(super) fn libraries() -> Result<&'static Libraries> {
    static LIBRARIES: OnceLock<Result<Libraries>> = OnceLock::new();
    let load = || {
        let xlib = Xlib::open().map_err(|e| error!(Surface, "cannot load libX11: {e}"))?;
        let glx = Glx::open().map_err(|e| error!(Surface, "cannot load libGL: {e}"))?;
        // SAFETY: takes no arguments, and does nothing if it has been called before.
        unsafe { (xlib.XInitThreads)() };
        Ok(Libraries { xlib, glx })
    };
    LIBRARIES.get_or_init(load).as_ref().map_err(Clone::clone)
}

thread_local! {
    /// The code of the first X error on this thread since the last check.
    static FIRST_ERROR: Cell<Option<u8>> = const { Cell::new(None) };
}

unsafe extern "C" fn record_error(
    _: *mut Display,
    event: *mut XErrorEvent,
    _: *mut xError,
) -> c_int {
    // SAFETY: Xlib passes the event that it has just filled in.
    let code = unsafe { (*event).error_code };
    FIRST_ERROR.set(FIRST_ERROR.get().or(Some(code)));
    // Zero keeps the error from the process-wide handler, whose default exits.
    0
}

/// The display that windows open on.
pub fn default_display_name() -> Result<String> {
    let name = std::env::var("DISPLAY").unwrap_or_default();
    ensure!(
        !name.is_empty(),
        Surface,
        "there is no X display: DISPLAY is not set (GraphicsDevice::headless needs none)"
    );
    Ok(name)
}

/// A connection that stays open for the life of the process.
///
/// Closing one before OpenGL has released it crashes, and a server that loses its last client resets and briefly
/// refuses connections.
pub(super) struct Connection {
    pub xlib: &'static Xlib,
    pub glx: &'static Glx,
    pub display: *mut Display,
    pub name: String,
    /// Whether an OpenGL 4.5 context has been seen to work on it.
    #[cfg(feature = "llgl")]
    pub supports_contexts: AtomicBool,
}

// SAFETY: after `XInitThreads`, Xlib locks a display in every call.
unsafe impl Sync for Connection {}

impl Connection {
    /// Connects to the named display, or to `$DISPLAY`.
    pub fn open(name: Option<String>) -> Result<&'static Self> {
        static OPEN: Mutex<Vec<&Connection>> = Mutex::new(Vec::new());

        let name = name.map_or_else(default_display_name, Ok)?;
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(connection) = open.iter().find(|connection| connection.name == name) {
            return Ok(connection);
        }

        let Libraries { xlib, glx } = libraries()?;
        let c_name = CString::new(name.as_str()).expect("the name came from a C string");
        // SAFETY: `c_name` is a C string.
        let display = unsafe { (xlib.XOpenDisplay)(c_name.as_ptr()) };
        ensure!(!display.is_null(), Surface, "cannot open X display {name:?}");
        // The hooks are per connection, so a toolkit's process-wide handler is left alone.
        for code in 1..=255 {
            // SAFETY: the display is open, and Xlib's table has 256 entries.
            unsafe { (xlib.XESetWireToError)(display, code, Some(record_error)) };
        }
        let connection = Box::leak(Box::new(Self {
            xlib,
            glx,
            display,
            name,
            #[cfg(feature = "llgl")]
            supports_contexts: AtomicBool::new(false),
        }));
        open.push(connection);
        Ok(connection)
    }

    /// Runs `requests`, waits for the server, and returns the name of the first X error.
    pub fn checked<T>(&self, requests: impl FnOnce() -> T) -> (T, Result<()>) {
        self.sync();
        FIRST_ERROR.set(None);
        let value = requests();
        self.sync();
        let Some(code) = FIRST_ERROR.take() else {
            return (value, Ok(()));
        };
        let mut text: [c_char; 128] = [0; 128];
        // SAFETY: Xlib writes at most the given length, and the last byte stays NUL.
        let text = unsafe {
            (self.xlib.XGetErrorText)(self.display, code.into(), text.as_mut_ptr(), 127);
            CStr::from_ptr(text.as_ptr()).to_string_lossy()
        };
        (value, Err(error!(Surface, "X display {:?} reported {text}", self.name)))
    }

    pub fn sync(&self) {
        // SAFETY: the display is open.
        unsafe { (self.xlib.XSync)(self.display, 0) };
    }
}
