//! Half lines, for picking and for line of sight.

use glam::Vec3;

use super::bounds::BoundingBox;

/// A half line. Distances along it are counted in lengths of its direction.
/// [`Viewport::ray`](crate::Viewport::ray) gives the one under the mouse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub position: Vec3,
    /// The way in which it runs, usually of length 1.
    pub direction: Vec3,
}

impl Ray {
    /// The fields in order.
    pub const fn new(position: Vec3, direction: Vec3) -> Self {
        Self { position, direction }
    }

    /// The point that lies this far along it.
    pub fn at(self, distance: f32) -> Vec3 {
        self.position + self.direction * distance
    }

    /// How far along it enters a box. That is 0 if it starts inside.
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

    /// How far along it meets a triangle, from either side. A ray through an edge that two
    /// triangles share never slips between them.
    pub fn intersect_triangle(self, corners: [Vec3; 3]) -> Option<f32> {
        let direction = self.direction.as_dvec3();
        let [a, b, c] = corners.map(|corner| corner.as_dvec3() - self.position.as_dvec3());
        // The side of each edge on which the ray passes. A neighbour gets exactly its negative.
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
