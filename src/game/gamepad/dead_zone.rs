//! Dead zones, which keep a thumbstick that does not recentre exactly from drifting.

use glam::Vec2;

/// The shape of a thumbstick's dead zone, as in XNA. Input outside the dead zone is rescaled to the range 0 to 1.
///
/// Needs the feature `gamepad`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "GamePadDeadZone")]
pub enum DeadZone {
    /// No dead zone: the raw value.
    None,
    /// A separate dead zone for each axis, which makes it easy to move along one. The default, as in XNA.
    #[default]
    IndependentAxes,
    /// A radial dead zone, which preserves the direction. It suits aiming and 3D movement.
    Circular,
}

impl DeadZone {
    /// Applies a dead zone of a custom `size` to a raw stick value. `size` is clamped to the range 0 to 1.
    ///
    /// ```
    /// use cna_llgl::{game::DeadZone, glam::vec2};
    ///
    /// assert_eq!(DeadZone::Circular.apply(vec2(0.0, 0.625), 0.25), vec2(0.0, 0.5));
    /// ```
    pub fn apply(self, stick: Vec2, size: f32) -> Vec2 {
        match self {
            Self::None => stick,
            Self::IndependentAxes => {
                stick.map(|axis| remap_past_dead_zone(axis.abs(), size) * axis.signum() + 0.0)
            }
            Self::Circular => {
                stick.normalize_or_zero() * remap_past_dead_zone(stick.length(), size)
            }
        }
    }
}

/// Remaps `length` from `size..=1` to `0..=1`, with clamping.
pub(super) fn remap_past_dead_zone(length: f32, size: f32) -> f32 {
    let size = size.max(0.0);
    if length > size && size < 1.0 { ((length - size) / (1.0 - size)).min(1.0) } else { 0.0 }
}
