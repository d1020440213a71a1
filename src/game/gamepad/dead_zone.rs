//! How a stick that does not quite come to rest is kept from moving things.

use glam::Vec2;

/// XNA's ways to leave out the middle of a stick's travel. What is left is stretched, so that the
/// result starts from 0 and still reaches 1.
///
/// Needs the feature `gamepad`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "GamePadDeadZone")]
pub enum DeadZone {
    /// The stick as it is.
    None,
    /// Each axis has its own, so it is easy to go straight. It is the default, as in XNA.
    #[default]
    IndependentAxes,
    /// A circle, which keeps the direction exact. It suits aiming, and walking in 3D.
    Circular,
}

impl DeadZone {
    /// Applies a dead zone of your own `size`, from 0 to 1, to a stick that has had none. A size
    /// outside that range counts as the nearer end.
    ///
    /// ```
    /// use cna_llgl::{game::DeadZone, glam::vec2};
    ///
    /// assert_eq!(DeadZone::Circular.apply(vec2(0.0, 0.625), 0.25), vec2(0.0, 0.5));
    /// ```
    pub fn apply(self, stick: Vec2, size: f32) -> Vec2 {
        match self {
            Self::None => stick,
            Self::IndependentAxes => stick.map(|axis| past(axis.abs(), size) * axis.signum() + 0.0),
            Self::Circular => stick.normalize_or_zero() * past(stick.length(), size),
        }
    }
}

/// How far `length` has come from `size` to 1.
pub(super) fn past(length: f32, size: f32) -> f32 {
    let size = size.max(0.0);
    if length > size && size < 1.0 { ((length - size) / (1.0 - size)).min(1.0) } else { 0.0 }
}
