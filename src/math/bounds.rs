//! Axis-aligned bounding boxes.

use glam::{BVec3, Mat4, Vec3};

use super::ContainmentType;
use super::frustum::BoundingFrustum;
use super::sphere::BoundingSphere;

/// An axis-aligned bounding box (AABB).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(alias = "AABB")]
pub struct BoundingBox {
    /// The corner with the lowest coordinates.
    pub min: Vec3,
    /// The corner with the highest coordinates.
    pub max: Vec3,
}

impl BoundingBox {
    /// The identity of [`union`](Self::union).
    #[cfg(feature = "gltf")]
    pub(crate) const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// Creates a box from its minimum and maximum corners.
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// The smallest box that contains a sphere.
    pub fn from_sphere(sphere: BoundingSphere) -> Self {
        Self::new(sphere.center - sphere.radius, sphere.center + sphere.radius)
    }

    /// The eight corners in XNA's order: the four at the highest z, clockwise from the top left, then the other
    /// four.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|index| {
            let is_high = BVec3::new(matches!(index % 4, 1 | 2), index % 4 < 2, index < 4);
            Vec3::select(is_high, self.max, self.min)
        })
    }

    /// The centre of the box.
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

    /// The smallest box that contains both boxes.
    #[must_use]
    #[doc(alias = "CreateMerged")]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The smallest box that contains all of `points`, or `None` if there are none.
    pub fn from_points(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// The smallest axis-aligned box that contains this one transformed by an affine `matrix`.
    #[must_use]
    #[inline]
    pub fn transformed(self, matrix: Mat4) -> Self {
        let (center, half) = (matrix * self.center().extend(1.0), self.size() / 2.0);
        let Mat4 { x_axis, y_axis, z_axis, .. } = matrix;
        let reach = x_axis.abs() * half.x + y_axis.abs() * half.y + z_axis.abs() * half.z;
        Self { min: (center - reach).truncate(), max: (center + reach).truncate() }
    }

    /// Whether a point is inside the box or on its surface.
    pub fn contains_point(self, point: Vec3) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    /// Tests whether this box contains, intersects or is disjoint from another.
    pub fn contains_box(self, other: Self) -> ContainmentType {
        let contains = self.contains_point(other.min) && self.contains_point(other.max);
        ContainmentType::of(contains, || self.intersects_box(other))
    }

    /// Tests whether the box contains, intersects or is disjoint from a sphere.
    pub fn contains_sphere(self, sphere: BoundingSphere) -> ContainmentType {
        let contains = self.contains_box(Self::from_sphere(sphere)) == ContainmentType::Contains;
        ContainmentType::of(contains, || self.intersects_sphere(sphere))
    }

    /// Tests whether the box contains, intersects or is disjoint from a frustum.
    pub fn contains_frustum(self, frustum: &BoundingFrustum) -> ContainmentType {
        let contains = frustum.corners().into_iter().all(|corner| self.contains_point(corner));
        ContainmentType::of(contains, || self.intersects_frustum(frustum))
    }

    /// Whether this box intersects another.
    pub fn intersects_box(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// Whether the box intersects a sphere.
    pub fn intersects_sphere(self, sphere: BoundingSphere) -> bool {
        sphere.intersects_box(self)
    }

    /// Whether the box intersects a frustum.
    pub fn intersects_frustum(self, frustum: &BoundingFrustum) -> bool {
        frustum.intersects_box(self)
    }
}
