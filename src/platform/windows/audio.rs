//! Platform support for audio output, beyond cpal.

/// WASAPI prints nothing.
pub fn silence_library_errors() {}
