//! Bounding spheres.

use glam::{Mat3, Mat4, Vec3};

use super::ContainmentType;
use super::bounds::BoundingBox;
use super::frustum::BoundingFrustum;

/// A bounding sphere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BoundingSphere {
    /// The centre.
    pub center: Vec3,
    /// The radius, which must not be negative.
    pub radius: f32,
}

impl BoundingSphere {
    /// Creates a sphere from its centre and radius.
    pub const fn new(center: Vec3, radius: f32) -> Self {
        Self { center, radius }
    }

    /// A sphere that contains all of `points`, or `None` if there are none. It may be somewhat larger than the
    /// minimal one.
    pub fn from_points(points: &[Vec3]) -> Option<Self> {
        let farthest = |from: Vec3| {
            let by_distance =
                |a: &Vec3, b: &Vec3| a.distance_squared(from).total_cmp(&b.distance_squared(from));
            points.iter().copied().max_by(by_distance)
        };
        let centered_on =
            |center: Vec3| Some(Self::new(center, farthest(center)?.distance(center)));
        // Ritter's algorithm: start from two distant points, and grow to include each of the rest.
        let first = farthest(*points.first()?)?;
        let across = Self::new(first, 0.0).union(Self::new(farthest(first)?, 0.0));
        let grown =
            points.iter().fold(across, |sphere, &point| sphere.union(Self::new(point, 0.0)));
        let grown = centered_on(grown.center)?;
        let boxed = centered_on(BoundingBox::from_points(points.iter().copied())?.center())?;
        Some(if boxed.radius < grown.radius { boxed } else { grown })
    }

    /// The smallest sphere that contains a box.
    pub fn from_box(bounds: BoundingBox) -> Self {
        Self::new(bounds.center(), bounds.size().length() / 2.0)
    }

    /// A sphere that contains a frustum.
    pub fn from_frustum(frustum: &BoundingFrustum) -> Self {
        Self::from_points(&frustum.corners()).expect("a frustum has corners")
    }

    /// The smallest sphere that contains both spheres.
    #[must_use]
    #[doc(alias = "CreateMerged")]
    pub fn union(self, other: Self) -> Self {
        let distance = self.center.distance(other.center);
        if distance <= (self.radius - other.radius).abs() {
            return if self.radius >= other.radius { self } else { other };
        }
        let radius = (distance + self.radius + other.radius) / 2.0;
        Self::new(self.center.lerp(other.center, (radius - self.radius) / distance), radius)
    }

    /// A sphere that contains this one transformed by an affine `matrix`, even one with shear.
    #[must_use]
    pub fn transformed(self, matrix: Mat4) -> Self {
        // No direction is stretched by more than the root of the largest row sum of MᵀM. Without a
        // shear, that is the length of the longest axis.
        let linear = Mat3::from_mat4(matrix);
        let stretch = ((linear.transpose() * linear).abs() * Vec3::ONE).max_element().sqrt();
        Self::new((matrix * self.center.extend(1.0)).truncate(), self.radius * stretch)
    }

    /// Whether a point is inside the sphere or on its surface.
    pub fn contains_point(self, point: Vec3) -> bool {
        self.center.distance(point) <= self.radius
    }

    /// Tests whether the sphere contains, intersects or is disjoint from a box.
    pub fn contains_box(self, bounds: BoundingBox) -> ContainmentType {
        let contains = bounds.corners().into_iter().all(|corner| self.contains_point(corner));
        ContainmentType::of(contains, || self.intersects_box(bounds))
    }

    /// Tests whether this sphere contains, intersects or is disjoint from another.
    pub fn contains_sphere(self, other: Self) -> ContainmentType {
        let contains = self.center.distance(other.center) + other.radius <= self.radius;
        ContainmentType::of(contains, || self.intersects_sphere(other))
    }

    /// Tests whether the sphere contains, intersects or is disjoint from a frustum.
    pub fn contains_frustum(self, frustum: &BoundingFrustum) -> ContainmentType {
        let contains = frustum.corners().into_iter().all(|corner| self.contains_point(corner));
        ContainmentType::of(contains, || self.intersects_frustum(frustum))
    }

    /// Whether the sphere intersects a box.
    pub fn intersects_box(self, bounds: BoundingBox) -> bool {
        self.contains_point(self.center.max(bounds.min).min(bounds.max))
    }

    /// Whether this sphere intersects another.
    pub fn intersects_sphere(self, other: Self) -> bool {
        self.center.distance(other.center) <= self.radius + other.radius
    }

    /// Whether the sphere intersects a frustum.
    pub fn intersects_frustum(self, frustum: &BoundingFrustum) -> bool {
        frustum.intersects_sphere(self)
    }
}
