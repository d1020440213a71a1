//! A message box that needs neither the game's window nor OpenGL.

use windows_sys::Win32::UI::WindowsAndMessaging::*;

/// Blocks until the box is closed, and returns whether it could be shown. Neither string may contain a NUL.
pub fn show_error(title: &str, text: &str) -> bool {
    let wide = |text: &str| text.encode_utf16().chain([0]).collect::<Vec<u16>>();
    let (title, text) = (wide(title), wide(text));
    // A box runs the message loop of its thread, so it gets one that has no windows.
    let thread = std::thread::Builder::new().spawn(move || {
        // SAFETY: both texts end in NUL, and null frees the pointer from any rectangle.
        unsafe {
            ClipCursor(std::ptr::null());
            let style = MB_OK | MB_ICONERROR | MB_TOPMOST | MB_SETFOREGROUND;
            MessageBoxW(0, text.as_ptr(), title.as_ptr(), style) != 0
        }
    });
    thread.is_ok_and(|thread| thread.join().unwrap_or(false))
}
