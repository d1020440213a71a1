//! Planes, and the side of one on which a volume lies.

use glam::{Mat4, Vec3, Vec4};

use super::bounds::BoundingBox;
use super::frustum::BoundingFrustum;
use super::sphere::BoundingSphere;

/// The points `p` for which `normal.dot(p) + d` is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// It points to the front, and is usually of length 1.
    pub normal: Vec3,
    /// How far the origin lies in front of it.
    pub d: f32,
}

/// Where a volume lies, seen from a [`Plane`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlaneIntersectionType {
    /// Wholly on the side to which the normal points.
    Front,
    /// Wholly on the other side.
    Back,
    /// It touches the plane or crosses it.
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
    /// The fields in order.
    pub const fn new(normal: Vec3, d: f32) -> Self {
        Self { normal, d }
    }

    /// The plane through three points, which run counter-clockwise seen from its front, as in XNA.
    /// There is none if they lie on one line.
    pub fn from_points(a: Vec3, b: Vec3, c: Vec3) -> Option<Self> {
        let normal = (b - a).cross(c - a).try_normalize()?;
        Some(Self::new(normal, -normal.dot(a)))
    }

    /// The same plane with a normal of length 1, unless its normal is zero.
    pub fn normalized(self) -> Option<Self> {
        Some(Self::new(self.normal.try_normalize()?, self.d / self.normal.length()))
    }

    /// The plane once an affine `matrix` has moved it, normalised. There is none if that flattens space.
    pub fn transformed(self, matrix: Mat4) -> Option<Self> {
        Self::from(matrix.try_inverse()?.transpose() * Vec4::from(self)).normalized()
    }

    /// How far a point lies in front of it, in lengths of the normal. It is XNA's `DotCoordinate`.
    pub fn distance(self, point: Vec3) -> f32 {
        self.normal.dot(point) + self.d
    }

    /// The matrix that mirrors in it. The normal must be of length 1.
    pub fn reflection(self) -> Mat4 {
        Mat4::IDENTITY - outer(2.0 * self.normal.extend(0.0), self.into())
    }

    /// The matrix that flattens shapes onto it as a distant light would, from the direction
    /// `to_light`. It is XNA's `Matrix.CreateShadow`.
    pub fn shadow(self, to_light: Vec3) -> Mat4 {
        Mat4::IDENTITY * self.normal.dot(to_light) - outer(to_light.extend(0.0), self.into())
    }

    /// The side on which a box lies.
    pub fn side_of_box(self, bounds: BoundingBox) -> PlaneIntersectionType {
        let rises = self.normal.cmpge(Vec3::ZERO);
        let lowest = Vec3::select(rises, bounds.min, bounds.max);
        let highest = Vec3::select(rises, bounds.max, bounds.min);
        PlaneIntersectionType::of(self.distance(lowest), self.distance(highest))
    }

    /// The side on which a sphere lies.
    pub fn side_of_sphere(self, sphere: BoundingSphere) -> PlaneIntersectionType {
        let (middle, reach) = (self.distance(sphere.center), sphere.radius * self.normal.length());
        PlaneIntersectionType::of(middle - reach, middle + reach)
    }

    /// The side on which a frustum lies.
    pub fn side_of_frustum(self, frustum: &BoundingFrustum) -> PlaneIntersectionType {
        let (least, most) = span(&frustum.corners(), self.normal);
        PlaneIntersectionType::of(least + self.d, most + self.d)
    }
}

/// The least and the most that any of the points reaches along an axis.
pub(super) fn span(points: &[Vec3; 8], axis: Vec3) -> (f32, f32) {
    let along = points.iter().map(|point| point.dot(axis));
    along.fold((f32::INFINITY, f32::NEG_INFINITY), |(least, most), x| (least.min(x), most.max(x)))
}

fn outer(column: Vec4, row: Vec4) -> Mat4 {
    Mat4::from_cols(column * row.x, column * row.y, column * row.z, column * row.w)
}

/// The normal, and then `d`.
impl From<Vec4> for Plane {
    fn from(numbers: Vec4) -> Self {
        Self::new(numbers.truncate(), numbers.w)
    }
}

/// The normal, and then `d`.
impl From<Plane> for Vec4 {
    fn from(plane: Plane) -> Self {
        plane.normal.extend(plane.d)
    }
}
