//! The vector operations that differ between 2D and 3D, and the random number generator.

use std::f32::consts::TAU;
use std::fmt::Debug;
use std::ops::{Add, Mul, RangeInclusive, Sub};

use cna_llgl::glam::{Vec2, Vec3, vec2, vec3};

/// SplitMix64. It is implemented here so that a dependency update never changes a seed's particles.
#[derive(Clone, Debug)]
pub struct Random(pub(super) u64);

impl Random {
    /// From 0 up to, but not including, 1.
    pub(super) fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        (bits >> 40) as f32 / (1 << 24) as f32
    }

    fn signed(&mut self) -> f32 {
        self.unit() * 2.0 - 1.0
    }

    pub(super) fn within(&mut self, range: &RangeInclusive<f32>) -> f32 {
        range.start() + (range.end() - range.start()) * self.unit()
    }
}

/// The vector type of a particle system: `Vec2` for sprites, or `Vec3` for billboards.
pub trait Space: Vector {}

impl Space for Vec2 {}
impl Space for Vec3 {}

/// Not exported, which seals [`Space`].
pub trait Vector:
    Copy
    + Debug
    + Default
    + PartialEq
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<f32, Output = Self>
{
    const UP: Self;
    const DIMENSIONS: f32;

    fn magnitude(self) -> f32;

    /// A uniformly random point in a box of this size, centred on the origin.
    fn random_in_box(self, random: &mut Random) -> Self;

    /// A uniformly random unit vector within `angle` of this one.
    fn random_in_cone(self, angle: f32, random: &mut Random) -> Self;
}

impl Vector for Vec2 {
    const UP: Self = Self::NEG_Y;
    const DIMENSIONS: f32 = 2.0;

    fn magnitude(self) -> f32 {
        self.length()
    }

    fn random_in_box(self, random: &mut Random) -> Self {
        self * 0.5 * vec2(random.signed(), random.signed())
    }

    fn random_in_cone(self, angle: f32, random: &mut Random) -> Self {
        Self::from_angle(random.signed() * angle).rotate(self)
    }
}

impl Vector for Vec3 {
    const UP: Self = Self::Y;
    const DIMENSIONS: f32 = 3.0;

    fn magnitude(self) -> f32 {
        self.length()
    }

    fn random_in_box(self, random: &mut Random) -> Self {
        self * 0.5 * vec3(random.signed(), random.signed(), random.signed())
    }

    fn random_in_cone(self, angle: f32, random: &mut Random) -> Self {
        let along = 1.0 - random.unit() * (1.0 - angle.cos());
        let across = Vec2::from_angle(random.unit() * TAU) * (1.0 - along * along).max(0.0).sqrt();
        let (right, up) = self.any_orthonormal_pair();
        self * along + right * across.x + up * across.y
    }
}
