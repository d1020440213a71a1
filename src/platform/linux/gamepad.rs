//! The meaning of gilrs's raw codes. On Linux they are evdev codes, with the event type in the upper 16 bits.

/// The first code of type `EV_ABS`.
pub const FIRST_AXIS_CODE: u32 = 3 << 16;
/// The left and right triggers of a gamepad whose right stick uses their usual axes.
pub const PEDAL_CODES: [u32; 2] = [FIRST_AXIS_CODE | 10, FIRST_AXIS_CODE | 9];
/// Sony and Nintendo, whose drivers report the face buttons by position.
const POSITIONAL_VENDORS: [u16; 2] = [0x054C, 0x057E];

pub fn is_axis_code(code: u32) -> bool {
    code >> 16 == FIRST_AXIS_CODE >> 16
}

/// For a pad with no mapping. evdev's `BTN_X` is also its `BTN_NORTH`, but an Xbox pad has X on the left.
pub fn swaps_north_and_west(vendor: Option<u16>) -> bool {
    !vendor.is_some_and(|vendor| POSITIONAL_VENDORS.contains(&vendor))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_sonys_and_nintendos_face_buttons_are_named_by_their_places() {
        let vendors = [None, Some(0x045E), Some(0x2DC8), Some(0x054C), Some(0x057E)];
        assert_eq!(vendors.map(super::swaps_north_and_west), [true, true, true, false, false]);
    }
}
