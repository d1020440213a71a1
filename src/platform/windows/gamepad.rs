//! The meaning of gilrs's raw codes. On Windows they index a controller's buttons, axes and switches, with the kind
//! in the upper 16 bits.

pub const FIRST_AXIS_CODE: u32 = 1 << 16;
/// Windows never reports triggers as pedals, so these match no axis.
pub const PEDAL_CODES: [u32; 2] = [u32::MAX - 1, u32::MAX];

pub fn is_axis_code(code: u32) -> bool {
    code >> 16 == FIRST_AXIS_CODE >> 16
}

/// Windows names the face buttons by position.
pub fn swaps_north_and_west(_vendor: Option<u16>) -> bool {
    false
}
