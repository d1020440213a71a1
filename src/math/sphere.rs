//! Spheres around geometry.

use glam::{Mat3, Mat4, Vec3};

use super::ContainmentType;
use super::bounds::BoundingBox;
use super::frustum::BoundingFrustum;

/// A ball.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BoundingSphere {
    /// Its middle.
    pub center: Vec3,
    /// It is not negative.
    pub radius: f32,
}

impl BoundingSphere {
    /// The fields in order.
    pub const fn new(center: Vec3, radius: f32) -> Self {
        Self { center, radius }
    }

    /// A sphere that holds all of `points`, if there are any. It may be somewhat larger than the
    /// smallest that does.
    pub fn from_points(points: &[Vec3]) -> Option<Self> {
        let farthest = |from: Vec3| {
            let by_distance =
                |a: &Vec3, b: &Vec3| a.distance_squared(from).total_cmp(&b.distance_squared(from));
            points.iter().copied().max_by(by_distance)
        };
        let centered_on =
            |center: Vec3| Some(Self::new(center, farthest(center)?.distance(center)));
        // It starts across two points that are far apart, and grows to take in each of the rest.
        let first = farthest(*points.first()?)?;
        let across = Self::new(first, 0.0).union(Self::new(farthest(first)?, 0.0));
        let grown =
            points.iter().fold(across, |sphere, &point| sphere.union(Self::new(point, 0.0)));
        let grown = centered_on(grown.center)?;
        let boxed = centered_on(BoundingBox::from_points(points.iter().copied())?.center())?;
        Some(if boxed.radius < grown.radius { boxed } else { grown })
    }

    /// The smallest sphere that holds a box.
    pub fn from_box(bounds: BoundingBox) -> Self {
        Self::new(bounds.center(), bounds.size().length() / 2.0)
    }

    /// A sphere that holds a frustum.
    pub fn from_frustum(frustum: &BoundingFrustum) -> Self {
        Self::from_points(&frustum.corners()).expect("a frustum has corners")
    }

    /// The smallest sphere that holds both.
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

    /// A sphere that holds this one once an affine `matrix` has moved it, even with a shear.
    #[must_use]
    pub fn transformed(self, matrix: Mat4) -> Self {
        // No direction is stretched by more than the root of the largest row sum of MᵀM. Without a
        // shear, that is the length of the longest axis.
        let linear = Mat3::from_mat4(matrix);
        let stretch = ((linear.transpose() * linear).abs() * Vec3::ONE).max_element().sqrt();
        Self::new((matrix * self.center.extend(1.0)).truncate(), self.radius * stretch)
    }

    /// Whether a point lies in it or on it.
    pub fn contains_point(self, point: Vec3) -> bool {
        self.center.distance(point) <= self.radius
    }

    /// How much of a box lies in it.
    pub fn contains_box(self, bounds: BoundingBox) -> ContainmentType {
        let contains = bounds.corners().into_iter().all(|corner| self.contains_point(corner));
        ContainmentType::of(contains, || self.intersects_box(bounds))
    }

    /// How much of another sphere lies in it.
    pub fn contains_sphere(self, other: Self) -> ContainmentType {
        let contains = self.center.distance(other.center) + other.radius <= self.radius;
        ContainmentType::of(contains, || self.intersects_sphere(other))
    }

    /// How much of a frustum lies in it.
    pub fn contains_frustum(self, frustum: &BoundingFrustum) -> ContainmentType {
        let contains = frustum.corners().into_iter().all(|corner| self.contains_point(corner));
        ContainmentType::of(contains, || self.intersects_frustum(frustum))
    }

    /// Whether it meets a box.
    pub fn intersects_box(self, bounds: BoundingBox) -> bool {
        self.contains_point(self.center.max(bounds.min).min(bounds.max))
    }

    /// Whether it meets another sphere.
    pub fn intersects_sphere(self, other: Self) -> bool {
        self.center.distance(other.center) <= self.radius + other.radius
    }

    /// Whether it meets a frustum.
    pub fn intersects_frustum(self, frustum: &BoundingFrustum) -> bool {
        frustum.intersects_sphere(self)
    }
}
