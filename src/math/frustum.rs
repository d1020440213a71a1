//! View frustums.

use glam::{DVec4, Mat4, Vec3, dvec4};

use super::ContainmentType;
use super::bounds::BoundingBox;
use super::plane::{Plane, PlaneIntersectionType, span};
use super::sphere::BoundingSphere;
use crate::error::{Result, ensure};

/// The corners at the ends of each edge.
const EDGES: [[usize; 2]; 12] = [
    [0, 1],
    [1, 2],
    [0, 4],
    [1, 5],
    [2, 6],
    [3, 7],
    [2, 3],
    [3, 0],
    [4, 5],
    [5, 6],
    [6, 7],
    [7, 4],
];

/// A camera's view frustum, for frustum culling. Its tests are exact and not conservative, so a shape just outside
/// a corner does not intersect it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundingFrustum {
    matrix: Mat4,
    planes: [Plane; 6],
    corners: [Vec3; 8],
}

/// Whether a perspective's depth falls with the distance, given the inverse of `projection * view`. It then is positive
/// at the camera, where w is 0.
pub(crate) fn is_reversed_perspective(from_clip: glam::DMat4) -> bool {
    from_clip.z_axis.w > 0.0
}

impl BoundingFrustum {
    /// Creates a frustum from `projection * view`, with a depth range of 0 to 1, which may be reversed.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless the matrix encloses a finite volume. A
    /// projection with an infinite far plane does not.
    pub fn new(matrix: Mat4) -> Result<Self> {
        let exact = matrix.as_dmat4();
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| exact.row(row));
        let outward = |inward: DVec4| Plane::from((-inward / inward.truncate().length()).as_vec4());
        let inverse = exact.try_inverse().unwrap_or(glam::DMat4::NAN);
        let is_reversed = is_reversed_perspective(inverse);
        let [near, far] = if is_reversed { [w - z, z] } else { [z, w - z] };
        let planes = [near, far, w + x, w - x, w - y, w + y].map(outward);
        let corners: [DVec4; 8] = std::array::from_fn(|index| {
            let [x, y] = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]][index % 4];
            inverse * dvec4(x, y, ((index >= 4) != is_reversed).into(), 1.0)
        });
        let is_closed = corners.iter().all(|corner| corner.w > 0.0);
        let corners = corners.map(|corner| (corner.truncate() / corner.w).as_vec3());
        ensure!(
            is_closed && corners.iter().all(|corner| corner.is_finite()),
            InvalidArgument,
            "the matrix {matrix} encloses no finite volume; a frustum needs a far plane"
        );
        Ok(Self { matrix, planes, corners })
    }

    /// The matrix that the frustum was created from.
    pub fn matrix(&self) -> Mat4 {
        self.matrix
    }

    /// The near, far, left, right, top and bottom planes. As in XNA, their normals point outwards.
    pub fn planes(&self) -> [Plane; 6] {
        self.planes
    }

    /// The eight corners: the near plane's four, clockwise from the top left, then the far plane's.
    pub fn corners(&self) -> [Vec3; 8] {
        self.corners
    }

    /// Whether a point is inside the frustum or on its surface.
    pub fn contains_point(&self, point: Vec3) -> bool {
        self.planes.iter().all(|plane| plane.distance(point) <= 0.0)
    }

    /// Tests whether the frustum contains, intersects or is disjoint from a box.
    pub fn contains_box(&self, bounds: BoundingBox) -> ContainmentType {
        if self.planes.iter().any(|plane| plane.side_of_box(bounds) == PlaneIntersectionType::Front)
        {
            return ContainmentType::Disjoint;
        }
        let corners = bounds.corners();
        let contains = corners.iter().all(|&corner| self.contains_point(corner));
        ContainmentType::of(contains, || {
            !self.has_separating_axis(&corners, &Vec3::AXES, &Vec3::AXES)
        })
    }

    /// Tests whether the frustum contains, intersects or is disjoint from a sphere.
    pub fn contains_sphere(&self, sphere: BoundingSphere) -> ContainmentType {
        let distances = self.planes.map(|plane| plane.distance(sphere.center));
        let contains = distances.iter().all(|&distance| distance <= -sphere.radius);
        ContainmentType::of(contains, || {
            distances.iter().all(|&distance| distance <= sphere.radius) && self.reaches(sphere)
        })
    }

    /// Tests whether this frustum contains, intersects or is disjoint from another.
    pub fn contains_frustum(&self, other: &Self) -> ContainmentType {
        let contains = self == other || other.corners.iter().all(|&at| self.contains_point(at));
        ContainmentType::of(contains, || {
            let normals =
                [self.planes, other.planes].map(|planes| planes.map(|plane| plane.normal));
            !self.has_separating_axis(&other.corners, normals.as_flattened(), &other.directions())
        })
    }

    /// Whether the frustum intersects a box.
    pub fn intersects_box(&self, bounds: BoundingBox) -> bool {
        self.contains_box(bounds) != ContainmentType::Disjoint
    }

    /// Whether the frustum intersects a sphere.
    pub fn intersects_sphere(&self, sphere: BoundingSphere) -> bool {
        self.contains_sphere(sphere) != ContainmentType::Disjoint
    }

    /// Whether this frustum intersects another.
    pub fn intersects_frustum(&self, other: &Self) -> bool {
        self.contains_frustum(other) != ContainmentType::Disjoint
    }

    /// The unit direction of each edge.
    fn directions(&self) -> [Vec3; 12] {
        EDGES.map(|[from, to]| (self.corners[to] - self.corners[from]).normalize_or_zero())
    }

    /// The separating axis test: disjoint convex shapes have a gap along a face normal, or along the cross product
    /// of an edge of each.
    fn has_separating_axis(&self, corners: &[Vec3; 8], normals: &[Vec3], edges: &[Vec3]) -> bool {
        let across = |own: Vec3| edges.iter().map(move |&edge| own.cross(edge));
        normals.iter().copied().chain(self.directions().into_iter().flat_map(across)).any(|axis| {
            let (own, other) = (span(&self.corners, axis), span(corners, axis));
            own.1 < other.0 || other.1 < own.0
        })
    }

    /// Whether a sphere that no single plane rejects intersects the frustum. The frustum's nearest point to the
    /// centre is the centre itself, or lies on a face or an edge.
    fn reaches(&self, sphere: BoundingSphere) -> bool {
        let center = sphere.center;
        let is_over_face = |index: usize| {
            let plane = self.planes[index];
            let foot = center - plane.normal * plane.distance(center).max(0.0);
            (0..6).all(|other| other == index || self.planes[other].distance(foot) <= 0.0)
        };
        let is_near_edge = |ends: [usize; 2]| {
            let [from, to] = ends.map(|corner| self.corners[corner]);
            let along = (center - from).dot(to - from) / from.distance_squared(to);
            sphere.contains_point(from.lerp(to, along.clamp(0.0, 1.0)))
        };
        (0..6).any(is_over_face) || EDGES.into_iter().any(is_near_edge)
    }
}
