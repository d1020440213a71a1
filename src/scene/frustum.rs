//! Boxes, and the planes that they are culled by.

use glam::{DMat4, DVec3, DVec4, Mat4, Vec3, Vec3A, Vec4};

/// A box along the axes, as the tests below want it.
#[derive(Clone, Copy, Default)]
pub(super) struct Aabb {
    pub center: Vec3A,
    pub half: Vec3A,
}

impl Aabb {
    pub fn of_ball((center, radius): (Vec3, f32)) -> Self {
        Self { center: center.into(), half: Vec3A::splat(radius) }
    }

    pub fn min(&self) -> Vec3A {
        self.center - self.half
    }

    pub fn max(&self) -> Vec3A {
        self.center + self.half
    }

    #[inline]
    pub fn merged(&self, other: &Self) -> Self {
        let (min, max) = (self.min().min(other.min()), self.max().max(other.max()));
        Self { center: min.midpoint(max), half: (max - min) / 2.0 }
    }

    /// The least and the greatest value that a plane's equation has in it.
    #[inline]
    pub fn range_along(&self, plane: Vec4) -> [f32; 2] {
        let (middle, radius) =
            (plane.dot(self.center.extend(1.0)), plane.abs().dot(self.half.extend(0.0)));
        [middle - radius, middle + radius]
    }

    /// Calls `visit` with each corner of the parts of its faces that lie inside all the planes.
    pub fn clip(&self, planes: &[DVec4; 6], mut visit: impl FnMut(DVec3)) {
        let (center, half) = (self.center.as_dvec3(), self.half.as_dvec3());
        for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
            let [out, across, up] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3] * half);
            // A plane adds at most one corner to a convex polygon; rounding may add a few more.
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

/// The planes of a clip space, which face inwards: left, right, bottom, top, depth 0 and depth 1.
pub(super) fn planes_of(to_clip: DMat4) -> [DVec4; 6] {
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| to_clip.row(row));
    [w + x, w - x, w + y, w - y, z, w - z]
}

/// Six planes. Each matrix has four of them as its rows.
#[derive(Clone, Copy)]
pub(super) struct Frustum {
    planes: [Mat4; 2],
    lengths: [Mat4; 2],
}

impl Frustum {
    pub fn new(to_clip: DMat4) -> Self {
        Self::from_planes(planes_of(to_clip))
    }

    pub fn from_planes(planes: [DVec4; 6]) -> Self {
        let [a, b, c, d, e, f] = planes.map(|plane| plane.as_vec4());
        let planes = [Mat4::from_cols(a, b, c, d), Mat4::from_cols(e, f, e, e)];
        let planes = planes.map(|planes| planes.transpose());
        Self { planes, lengths: planes.map(|planes| planes.abs()) }
    }

    /// It may also say so of a box just outside a corner.
    #[inline]
    pub fn touches(&self, aabb: &Aabb) -> bool {
        let (center, half) = (aabb.center.extend(1.0), aabb.half.extend(0.0));
        let inmost = |set: usize| self.planes[set] * center + self.lengths[set] * half;
        !inmost(0).min(inmost(1)).cmplt(Vec4::ZERO).any()
    }
}
