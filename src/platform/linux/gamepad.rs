//! What gilrs's raw codes mean. Here they are evdev's, with the type of event in the upper half.

const EV_ABS: u32 = 3;
/// The left and the right trigger of a pad whose right stick has taken their usual axes.
pub const PEDAL_CODES: [u32; 2] = [EV_ABS << 16 | 10, EV_ABS << 16 | 9];
/// Sony and Nintendo, whose drivers give the face buttons by their places.
const VENDORS_BY_PLACE: [u16; 2] = [0x054C, 0x057E];

pub fn is_axis_code(code: u32) -> bool {
    code >> 16 == EV_ABS
}

/// For a pad with no mapping. evdev's `BTN_X` is also its `BTN_NORTH`, but an Xbox pad has X on the left.
pub fn swaps_north_and_west(vendor: Option<u16>) -> bool {
    !vendor.is_some_and(|vendor| VENDORS_BY_PLACE.contains(&vendor))
}
