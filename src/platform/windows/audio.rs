//! What the sound output needs besides cpal.

/// WASAPI prints nothing.
pub fn silence_library_errors() {}
