//! A view of the world, and what lies inside it.

use glam::{DMat4, DVec3, Mat4, Vec3, Vec3A, Vec4, dvec3, dvec4};

use crate::error::{Result, ensure};

#[derive(Clone, Copy)]
pub(super) struct Camera {
    pub view_projection: Mat4,
    /// From the eye's space to the world, and from clip space to the eye's.
    pub to_world: DMat4,
    pub from_clip: DMat4,
    /// What `cna_Eye`, `cna_ViewDepth` and `cna_ViewWinding` hold.
    pub eye: Vec4,
    pub depth: Vec4,
    pub winding: f32,
    pub is_perspective: bool,
}

impl Camera {
    pub fn new(view: Mat4, projection: Mat4) -> Result<Self> {
        let inverse = |name: &str, matrix: Mat4| {
            ensure!(
                matrix.is_finite(),
                InvalidArgument,
                "the camera's {name} {matrix} is not finite"
            );
            let is_regular = matrix.as_dmat4().determinant() != 0.0;
            ensure!(is_regular, InvalidArgument, "the camera's {name} {matrix} has no inverse");
            Ok(matrix.as_dmat4().inverse())
        };
        let (to_world, from_clip) = (inverse("view", view)?, inverse("projection", projection)?);
        let is_perspective = projection.row(3).truncate() != Vec3::ZERO;
        let eye = if is_perspective { to_world.w_axis } else { to_world.z_axis };
        let view_projection = projection * view;
        let camera = Self {
            view_projection,
            to_world,
            from_clip,
            eye: eye.as_vec4(),
            depth: -view.row(2),
            // A right-handed projection turns Z round, and so is a mirror itself.
            winding: -(to_world.determinant() * from_clip.determinant()).signum() as f32,
            is_perspective,
        };
        let is_finite = view_projection.is_finite() && camera.eye.is_finite();
        ensure!(
            is_finite,
            InvalidArgument,
            "the camera's view and projection are not finite together"
        );
        let [near, further] = [0.0, 0.5].map(|z| camera.depth_at(z));
        ensure!(
            near < further && (near > 0.0 || !is_perspective),
            InvalidArgument,
            "the camera's projection must look down −Z, with depth 0 at the near plane and 1 at the far \
             one, as those of glam::camera::rh::proj::directx do; it is {projection}"
        );
        Ok(camera)
    }

    /// A point of clip space, in the eye's.
    pub fn unprojected(&self, clip: DVec3) -> DVec3 {
        let point = self.from_clip * clip.extend(1.0);
        point.truncate() / point.w
    }

    /// How far in front of the eye a depth of clip space lies. It may be infinite.
    pub fn depth_at(&self, z: f64) -> f64 {
        let point = self.from_clip * dvec4(0.0, 0.0, z, 1.0);
        if point.w > 0.0 { -point.z / point.w } else { f64::INFINITY }
    }

    /// The corners of the picture at a depth in front of the eye, in the eye's space.
    pub fn corners_at(&self, depth: f64) -> [DVec3; 4] {
        [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(x, y)| {
            let [near, further] = [0.0, 0.5].map(|z| self.unprojected(dvec3(x, y, z)));
            near.lerp(further, (depth + near.z) / (near.z - further.z))
        })
    }

    /// From a point of the near plane in clip space to the way in which the eye looks through it.
    pub fn clip_to_direction(&self) -> DMat4 {
        let mut to_eye = self.from_clip;
        if !self.is_perspective {
            to_eye = DMat4::ZERO;
            to_eye.w_axis.z = -1.0;
        }
        let mut rotation = self.to_world;
        rotation.w_axis = glam::DVec4::ZERO;
        rotation * to_eye
    }
}

/// A box along the axes, as the tests below want it.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub center: Vec3A,
    pub half: Vec3A,
}

impl Extent {
    pub fn of_ball((center, radius): (Vec3, f32)) -> Self {
        Self { center: center.into(), half: Vec3A::splat(radius) }
    }
}

/// The six planes of a clip space. Each matrix has four of them as its rows.
pub(super) struct Frustum {
    planes: [Mat4; 2],
    lengths: [Mat4; 2],
}

impl Frustum {
    pub fn new(to_clip: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| to_clip.row(row));
        let planes = [Mat4::from_cols(w + x, w - x, w + y, w - y), Mat4::from_cols(z, w - z, z, z)];
        let planes = planes.map(|planes| planes.transpose());
        Self { planes, lengths: planes.map(|planes| planes.abs()) }
    }

    /// It may also say so of a box just outside a corner.
    #[inline]
    pub fn touches(&self, extent: &Extent) -> bool {
        let (center, half) = (extent.center.extend(1.0), extent.half.extend(0.0));
        let inmost = |set: usize| self.planes[set] * center + self.lengths[set] * half;
        !inmost(0).min(inmost(1)).cmplt(Vec4::ZERO).any()
    }
}
