//! Boxes around geometry.

use glam::{BVec3, Mat4, Vec3};

use super::ContainmentType;
use super::frustum::BoundingFrustum;
use super::sphere::BoundingSphere;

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

    /// The fields in order.
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// The smallest box that holds a sphere.
    pub fn from_sphere(sphere: BoundingSphere) -> Self {
        Self::new(sphere.center - sphere.radius, sphere.center + sphere.radius)
    }

    /// In XNA's order: the four at the highest z, clockwise from the top left, and then the other four.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|index| {
            let is_high = BVec3::new(matches!(index % 4, 1 | 2), index % 4 < 2, index < 4);
            Vec3::select(is_high, self.max, self.min)
        })
    }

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
    #[doc(alias = "CreateMerged")]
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

    /// Whether a point lies in it or on it.
    pub fn contains_point(self, point: Vec3) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    /// How much of another box lies in it.
    pub fn contains_box(self, other: Self) -> ContainmentType {
        let contains = self.contains_point(other.min) && self.contains_point(other.max);
        ContainmentType::of(contains, || self.intersects_box(other))
    }

    /// How much of a sphere lies in it.
    pub fn contains_sphere(self, sphere: BoundingSphere) -> ContainmentType {
        let contains = self.contains_box(Self::from_sphere(sphere)) == ContainmentType::Contains;
        ContainmentType::of(contains, || self.intersects_sphere(sphere))
    }

    /// How much of a frustum lies in it.
    pub fn contains_frustum(self, frustum: &BoundingFrustum) -> ContainmentType {
        let contains = frustum.corners().into_iter().all(|corner| self.contains_point(corner));
        ContainmentType::of(contains, || self.intersects_frustum(frustum))
    }

    /// Whether it meets another box.
    pub fn intersects_box(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// Whether it meets a sphere.
    pub fn intersects_sphere(self, sphere: BoundingSphere) -> bool {
        sphere.intersects_box(self)
    }

    /// Whether it meets a frustum.
    pub fn intersects_frustum(self, frustum: &BoundingFrustum) -> bool {
        frustum.intersects_box(self)
    }
}
