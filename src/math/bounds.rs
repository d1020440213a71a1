//! Boxes around geometry.

use glam::{Mat4, Vec3};

/// A box along the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BoundingBox {
    /// The corner with the lowest coordinates.
    pub min: Vec3,
    /// The corner with the highest coordinates.
    pub max: Vec3,
}

impl BoundingBox {
    /// Adds nothing to a [`union`](Self::union).
    #[cfg(feature = "gltf")]
    pub(crate) const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The middle of the box.
    pub fn center(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// The length of each side.
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    #[cfg(feature = "gltf")]
    pub(crate) fn include(&mut self, point: Vec3) {
        *self = self.union(Self { min: point, max: point });
    }

    /// The smallest box that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The smallest box that holds all of `points`, if there are any.
    pub fn from_points(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// The smallest box that holds this one once an affine `matrix` has moved it.
    #[must_use]
    #[inline]
    pub fn transformed(self, matrix: Mat4) -> Self {
        let (center, half) = (matrix * self.center().extend(1.0), self.size() / 2.0);
        let Mat4 { x_axis, y_axis, z_axis, .. } = matrix;
        let reach = x_axis.abs() * half.x + y_axis.abs() * half.y + z_axis.abs() * half.z;
        Self { min: (center - reach).truncate(), max: (center + reach).truncate() }
    }
}
