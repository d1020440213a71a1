//! Planes, and plane-side tests.

use glam::{Mat4, Vec3, Vec4};

use super::bounds::BoundingBox;
use super::frustum::BoundingFrustum;
use super::sphere::BoundingSphere;

/// A plane: the points `p` for which `normal.dot(p) + d` is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// The normal, which points to the front side and usually has unit length.
    pub normal: Vec3,
    /// The signed distance of the origin from the plane, positive in front.
    pub d: f32,
}

/// The side of a [`Plane`] on which a volume lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlaneIntersectionType {
    /// Entirely on the side to which the normal points.
    Front,
    /// Entirely on the other side.
    Back,
    /// Touching or crossing the plane.
    Intersecting,
}

impl PlaneIntersectionType {
    fn of(least: f32, most: f32) -> Self {
        match (least > 0.0, most < 0.0) {
            (true, _) => Self::Front,
            (_, true) => Self::Back,
            _ => Self::Intersecting,
        }
    }
}

impl Plane {
    /// Creates a plane from its normal and its `d` coefficient.
    pub const fn new(normal: Vec3, d: f32) -> Self {
        Self { normal, d }
    }

    /// The plane through three points, which are counter-clockwise seen from its front, as in XNA. Returns `None`
    /// if they are collinear.
    pub fn from_points(a: Vec3, b: Vec3, c: Vec3) -> Option<Self> {
        let normal = (b - a).cross(c - a).try_normalize()?;
        Some(Self::new(normal, -normal.dot(a)))
    }

    /// The same plane with a unit normal, or `None` if its normal is zero.
    pub fn normalized(self) -> Option<Self> {
        Some(Self::new(self.normal.try_normalize()?, self.d / self.normal.length()))
    }

    /// The plane transformed by an affine `matrix` and normalised, or `None` if the matrix is singular.
    pub fn transformed(self, matrix: Mat4) -> Option<Self> {
        Self::from(matrix.try_inverse()?.transpose() * Vec4::from(self)).normalized()
    }

    /// The signed distance of a point from the plane, positive in front. It is XNA's `DotCoordinate`, so it is
    /// multiplied by the length of the normal.
    pub fn distance(self, point: Vec3) -> f32 {
        self.normal.dot(point) + self.d
    }

    /// The matrix that reflects across the plane, whose normal must have unit length.
    pub fn reflection(self) -> Mat4 {
        Mat4::IDENTITY - outer(2.0 * self.normal.extend(0.0), self.into())
    }

    /// The planar shadow matrix: it projects geometry onto the plane from a directional light in the direction
    /// `to_light`. It is XNA's `Matrix.CreateShadow`.
    pub fn shadow(self, to_light: Vec3) -> Mat4 {
        Mat4::IDENTITY * self.normal.dot(to_light) - outer(to_light.extend(0.0), self.into())
    }

    /// The side of the plane on which a box lies.
    pub fn side_of_box(self, bounds: BoundingBox) -> PlaneIntersectionType {
        let rises = self.normal.cmpge(Vec3::ZERO);
        let lowest = Vec3::select(rises, bounds.min, bounds.max);
        let highest = Vec3::select(rises, bounds.max, bounds.min);
        PlaneIntersectionType::of(self.distance(lowest), self.distance(highest))
    }

    /// The side of the plane on which a sphere lies.
    pub fn side_of_sphere(self, sphere: BoundingSphere) -> PlaneIntersectionType {
        let (middle, reach) = (self.distance(sphere.center), sphere.radius * self.normal.length());
        PlaneIntersectionType::of(middle - reach, middle + reach)
    }

    /// The side of the plane on which a frustum lies.
    pub fn side_of_frustum(self, frustum: &BoundingFrustum) -> PlaneIntersectionType {
        let (least, most) = span(&frustum.corners(), self.normal);
        PlaneIntersectionType::of(least + self.d, most + self.d)
    }
}

/// The minimum and maximum of the points' projections onto an axis.
pub(super) fn span(points: &[Vec3; 8], axis: Vec3) -> (f32, f32) {
    let along = points.iter().map(|point| point.dot(axis));
    along.fold((f32::INFINITY, f32::NEG_INFINITY), |(least, most), x| (least.min(x), most.max(x)))
}

fn outer(column: Vec4, row: Vec4) -> Mat4 {
    Mat4::from_cols(column * row.x, column * row.y, column * row.z, column * row.w)
}

/// Takes the normal from `xyz`, and `d` from `w`.
impl From<Vec4> for Plane {
    fn from(numbers: Vec4) -> Self {
        Self::new(numbers.truncate(), numbers.w)
    }
}

/// Puts the normal in `xyz`, and `d` in `w`.
impl From<Plane> for Vec4 {
    fn from(plane: Plane) -> Self {
        plane.normal.extend(plane.d)
    }
}
