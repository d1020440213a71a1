//! What the sound output needs besides cpal.

/// Keeps ALSA from printing this thread's errors, which would be the same at each try to open a device.
pub fn silence_library_errors() {
    // If this fails, they are only printed after all.
    let _ = alsa::Output::local_error_handler();
}
