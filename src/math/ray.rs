//! Rays, for picking and line-of-sight tests.

use glam::Vec3;

use super::bounds::BoundingBox;
use super::frustum::BoundingFrustum;
use super::plane::Plane;
use super::sphere::BoundingSphere;

/// A ray, for picking and line-of-sight tests. Distances along it are in multiples of its direction's length.
/// [`Viewport::ray`](crate::Viewport::ray) returns the ray under the mouse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// The origin.
    pub position: Vec3,
    /// The direction, usually of unit length.
    pub direction: Vec3,
}

impl Ray {
    /// Creates a ray from its origin and direction.
    pub const fn new(position: Vec3, direction: Vec3) -> Self {
        Self { position, direction }
    }

    /// The point at `distance` along the ray.
    pub fn at(self, distance: f32) -> Vec3 {
        self.position + self.direction * distance
    }

    /// The distance at which the ray enters a box: 0 if it starts inside, and `None` if it misses.
    pub fn intersect_box(self, bounds: BoundingBox) -> Option<f32> {
        let (mut enters, mut leaves) = (0.0f32, f32::INFINITY);
        for axis in 0..3 {
            let [low, high] = [bounds.min, bounds.max].map(|at| at[axis] - self.position[axis]);
            let speed = self.direction[axis];
            if speed != 0.0 {
                let (first, last) = if speed > 0.0 { (low, high) } else { (high, low) };
                (enters, leaves) = (enters.max(first / speed), leaves.min(last / speed));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        let is_number = !self.position.is_nan() && !self.direction.is_nan();
        (is_number && enters <= leaves).then_some(enters)
    }

    /// The distance at which the ray enters a sphere: 0 if it starts inside, and `None` if it misses.
    pub fn intersect_sphere(self, sphere: BoundingSphere) -> Option<f32> {
        if sphere.contains_point(self.position) {
            return Some(0.0);
        }
        let to_center = sphere.center.as_dvec3() - self.position.as_dvec3();
        let direction = self.direction.as_dvec3();
        let nearest = to_center.dot(direction) / direction.length_squared();
        let depth =
            f64::from(sphere.radius).powi(2) - to_center.distance_squared(direction * nearest);
        let enters = nearest - (depth / direction.length_squared()).sqrt();
        (nearest >= 0.0 && depth >= 0.0).then_some(enters.max(0.0) as f32)
    }

    /// The distance at which the ray hits a plane from either side: 0 if it starts on it, and `None` if it misses.
    pub fn intersect_plane(self, plane: Plane) -> Option<f32> {
        let height = plane.distance(self.position);
        let distance = if height == 0.0 { 0.0 } else { -height / plane.normal.dot(self.direction) };
        (0.0..f32::INFINITY).contains(&distance).then_some(distance)
    }

    /// The distance at which the ray enters a frustum: 0 if it starts inside, and `None` if it misses.
    pub fn intersect_frustum(self, frustum: &BoundingFrustum) -> Option<f32> {
        let (mut enters, mut leaves) = (0.0f32, f32::INFINITY);
        for plane in frustum.planes() {
            let (height, speed) = (plane.distance(self.position), plane.normal.dot(self.direction));
            if speed < 0.0 {
                enters = enters.max(-height / speed);
            } else if speed > 0.0 {
                leaves = leaves.min(-height / speed);
            } else if height > 0.0 {
                return None;
            }
        }
        (self.position.is_finite() && self.direction.is_finite() && enters <= leaves)
            .then_some(enters)
    }

    /// The distance at which the ray hits a triangle from either side, or `None` if it misses. The test is
    /// watertight: a ray through a shared edge hits at least one of the two triangles.
    pub fn intersect_triangle(self, corners: [Vec3; 3]) -> Option<f32> {
        let direction = self.direction.as_dvec3();
        let [a, b, c] = corners.map(|corner| corner.as_dvec3() - self.position.as_dvec3());
        // The side of each edge on which the ray passes. An adjacent triangle computes exactly the negated value.
        let sides = [b.cross(c), c.cross(a), a.cross(b)].map(|edge| edge.dot(direction));
        let is_inside = sides.iter().all(|&s| s >= 0.0) || sides.iter().all(|&s| s <= 0.0);
        if !is_inside {
            return None;
        }
        let normal = (b - a).cross(c - a);
        let distance = (a.dot(normal) / direction.dot(normal)) as f32;
        (0.0..f32::INFINITY).contains(&distance).then_some(distance)
    }
}
