//! Axis-aligned bounding boxes and frustum culling.

use glam::{BVec3A, DMat4, DVec3, DVec4, Mat4, Vec3, Vec3A, Vec4};

use crate::math::bounds::BoundingBox;

/// An axis-aligned bounding box, as a centre and half extents.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Aabb {
    pub center: Vec3A,
    pub half: Vec3A,
}

impl From<BoundingBox> for Aabb {
    #[inline]
    fn from(bounds: BoundingBox) -> Self {
        Extent { min: bounds.min.into(), max: bounds.max.into() }.aabb()
    }
}

impl Aabb {
    pub fn of_sphere((center, radius): (Vec3, f32)) -> Self {
        Self { center: center.into(), half: Vec3A::splat(radius) }
    }

    pub fn min(&self) -> Vec3A {
        self.center - self.half
    }

    pub fn max(&self) -> Vec3A {
        self.center + self.half
    }

    #[inline]
    pub fn transformed(&self, matrix: &Mat4) -> Self {
        let [x, y, z, w] =
            [matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix.w_axis].map(Vec3A::from_vec4);
        let Self { center, half } = *self;
        Self {
            center: x * center.x + y * center.y + z * center.z + w,
            half: x.abs() * half.x + y.abs() * half.y + z.abs() * half.z,
        }
    }

    #[inline]
    pub fn touches(&self, other: &Self) -> bool {
        (self.center - other.center).abs().cmple(self.half + other.half).all()
    }

    /// The thickness that rounding error can give a flat box.
    #[inline]
    pub fn slack(&self) -> Vec3A {
        Vec3A::splat(1e-6 * self.half.max_element())
    }

    /// The axes along which the box has no thickness.
    #[inline]
    pub fn flat_axes(&self) -> BVec3A {
        self.half.cmple(self.slack())
    }

    /// The minimum and maximum of a plane's equation over the box.
    #[inline]
    pub fn range_along(&self, plane: Vec4) -> [f32; 2] {
        let (middle, radius) =
            (plane.dot(self.center.extend(1.0)), plane.abs().dot(self.half.extend(0.0)));
        [middle - radius, middle + radius]
    }

    /// Clips the box's faces against the planes, and calls `visit` with each vertex of the results.
    pub fn clip(&self, planes: &[DVec4; 6], mut visit: impl FnMut(DVec3)) {
        let (center, half) = (self.center.as_dvec3(), self.half.as_dvec3());
        for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
            let [out, across, up] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3] * half);
            // A plane adds at most one vertex to a convex polygon; rounding may add a few more.
            let (mut corners, mut count) = ([center + out * side; 16], 4);
            for (corner, offset) in
                corners.iter_mut().zip([across + up, across - up, -across - up, up - across])
            {
                *corner += offset;
            }
            for plane in planes {
                let (old, old_count) = (corners, std::mem::take(&mut count));
                for index in 0..old_count {
                    let [from, to] = [old[index], old[(index + 1) % old_count]];
                    let [a, b] = [from, to].map(|point| plane.dot(point.extend(1.0)));
                    let crossing = ((a < 0.0) != (b < 0.0)).then(|| from.lerp(to, a / (a - b)));
                    for point in (a >= 0.0).then_some(from).into_iter().chain(crossing) {
                        corners[count.min(15)] = point;
                        count = (count + 1).min(16);
                    }
                }
            }
            corners[..count].iter().copied().for_each(&mut visit);
        }
    }
}

/// An axis-aligned box as minimum and maximum. A union of these is exact, so it does not depend on their order.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl From<&Aabb> for Extent {
    #[inline]
    fn from(aabb: &Aabb) -> Self {
        Self { min: aabb.min(), max: aabb.max() }
    }
}

impl Extent {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    #[inline]
    pub fn include(&mut self, other: &Self) {
        (self.min, self.max) = (self.min.min(other.min), self.max.max(other.max));
    }

    pub fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    #[inline]
    pub fn aabb(&self) -> Aabb {
        let (min, max) = (self.min * 0.5, self.max * 0.5);
        Aabb { center: min + max, half: max - min }
    }
}

/// How much of a box lies in a frustum.
pub(super) enum Overlap {
    None,
    Part,
    All,
}

/// The inward-facing planes of a clip space: left, right, bottom, top, depth 0 and depth 1.
pub(super) fn planes_of(to_clip: DMat4) -> [DVec4; 6] {
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| to_clip.row(row));
    [w + x, w - x, w + y, w - y, z, w - z]
}

/// Up to eight culling planes, stored as the rows of two matrices.
#[derive(Clone, Copy)]
pub(super) struct Frustum {
    planes: [Mat4; 2],
    lengths: [Mat4; 2],
}

impl Frustum {
    pub fn new(to_clip: DMat4) -> Self {
        let [a, b, c, d, e, f] = planes_of(to_clip);
        Self::from_planes([a, b, c, d, e, f, e, f])
    }

    pub fn from_planes(planes: [DVec4; 8]) -> Self {
        let [a, b, c, d, e, f, g, h] = planes.map(|plane| plane.as_vec4());
        let planes = [Mat4::from_cols(a, b, c, d), Mat4::from_cols(e, f, g, h)];
        let planes = planes.map(|planes| planes.transpose());
        Self { planes, lengths: planes.map(|planes| planes.abs()) }
    }

    /// A conservative intersection test: it can be true for a box just outside a corner of the frustum.
    #[inline]
    pub fn touches(&self, aabb: &Aabb) -> bool {
        let Aabb { center, half } = *aabb;
        let inmost = |set: usize| {
            let (planes, lengths) = (&self.planes[set], &self.lengths[set]);
            (planes.x_axis * center.x
                + planes.y_axis * center.y
                + planes.z_axis * center.z
                + planes.w_axis)
                + (lengths.x_axis * half.x + lengths.y_axis * half.y + lengths.z_axis * half.z)
        };
        !inmost(0).min(inmost(1)).cmplt(Vec4::ZERO).any()
    }

    /// Classifies a box by its minimum and maximum, since a huge box's centre and size lose precision at its near end.
    #[inline]
    pub fn overlap(&self, &Extent { min, max }: &Extent) -> Overlap {
        let [(a_least, a_most), (b_least, b_most)] = self.planes.map(|planes| {
            let ends = |column: Vec4, min: f32, max: f32| (column * min, column * max);
            let Mat4 { x_axis, y_axis, z_axis, w_axis } = planes;
            let axes = [
                ends(x_axis, min.x, max.x),
                ends(y_axis, min.y, max.y),
                ends(z_axis, min.z, max.z),
            ];
            axes.into_iter()
                .fold((w_axis, w_axis), |(least, most), (a, b)| (least + a.min(b), most + a.max(b)))
        });
        if a_most.min(b_most).cmplt(Vec4::ZERO).any() {
            Overlap::None
        } else if a_least.min(b_least).cmpge(Vec4::ZERO).all() {
            Overlap::All
        } else {
            Overlap::Part
        }
    }
}
