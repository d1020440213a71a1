//! Platform support for audio output, beyond cpal.

/// Stops ALSA from printing this thread's errors, which would repeat at each attempt to open a device.
pub fn silence_library_errors() {
    // If this fails, they are only printed after all.
    let _ = alsa::Output::local_error_handler();
}
