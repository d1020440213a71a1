//! The sRGB transfer function.

/// Decodes an sRGB channel to linear. Both range from 0 to 1.
pub(crate) fn decode(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}
