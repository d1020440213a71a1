//! A message box that needs neither the game's window nor OpenGL.
//!
//! Linux has no native one. zenity matches the desktop and runs on Wayland too, but is not always installed. The
//! fallback is a plain X11 window.

use std::process::{Command, Stdio};

/// Blocks until the box is closed, and returns whether it could be shown. Neither string may contain a NUL.
pub fn show_error(title: &str, text: &str) -> bool {
    with_zenity(title, text) || super::x11::message_box::show(title, text).is_ok()
}

fn with_zenity(title: &str, text: &str) -> bool {
    let mut zenity = Command::new("zenity");
    zenity.args([
        "--error",
        "--no-markup",
        "--width=520",
        &format!("--title={title}"),
        &format!("--text={text}"),
    ]);
    // GTK 4 draws with OpenGL, which may be what has failed.
    let output = zenity.env("GSK_RENDERER", "cairo").stdin(Stdio::null()).output();
    // zenity exits with 1 both when the player presses Escape and when there is no display.
    output.is_ok_and(|output| match output.status.code() {
        Some(0) => true,
        Some(1) => !String::from_utf8_lossy(&output.stderr).contains("open display"),
        _ => false,
    })
}
