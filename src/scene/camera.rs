//! A batch's camera: its matrices, frustum and depth convention.

use glam::{DMat4, DVec3, DVec4, Mat4, Vec3, Vec3A, Vec4, dvec3, dvec4};

use super::frustum::{Aabb, Frustum, planes_of};
use crate::error::{Result, ensure};
use crate::graphics::CompareFunction;

/// Reverses clip-space depth, so that 0 and 1 swap.
pub(super) const REVERSE: DMat4 =
    DMat4::from_cols(DVec4::X, DVec4::Y, DVec4::NEG_Z, dvec4(0.0, 0.0, 1.0, 1.0));

#[derive(Clone, Copy)]
pub(super) struct Camera {
    /// Depth runs from 0 at the near plane to 1 at the far plane, even if the user's projection is reversed.
    pub view_projection: DMat4,
    /// Whether the target uses reversed depth, with 1 at the near plane.
    pub is_reversed: bool,
    pub frustum: Frustum,
    /// From view space to world space, and from clip space to view space.
    pub to_world: DMat4,
    pub from_clip: DMat4,
    /// The values of `cna_Eye`, `cna_ViewDepth` and `cna_ViewWinding`, relative to the world origin.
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
            ensure!(is_regular, InvalidArgument, "the camera's {name} {matrix} is not invertible");
            Ok(matrix.as_dmat4().inverse())
        };
        let to_world = inverse("view", view)?;
        let is_reversed = is_reversed(inverse("projection", projection)?);
        let to_clip = match is_reversed {
            true => REVERSE * projection.as_dmat4(),
            false => with_depth_from_zero(projection.as_dmat4()),
        };
        let from_clip = to_clip.inverse();
        let is_perspective = projection.row(3).truncate() != Vec3::ZERO;
        let eye = if is_perspective { to_world.w_axis } else { to_world.z_axis };
        let view_projection = to_clip * view.as_dmat4();
        let camera = Self {
            view_projection,
            is_reversed,
            frustum: Frustum::new(view_projection),
            to_world,
            from_clip,
            eye: eye.as_vec4(),
            depth: -view.row(2),
            // A right-handed projection flips Z, so it is itself a mirror.
            winding: -(to_world.determinant() * from_clip.determinant()).signum() as f32,
            is_perspective,
        };
        let is_finite = view_projection.as_mat4().is_finite() && camera.eye.is_finite();
        ensure!(
            is_finite,
            InvalidArgument,
            "the camera's view-projection matrix or position is not finite"
        );
        let [near, further] = [0.0, 0.5].map(|z| camera.depth_at(z));
        ensure!(
            near < further && (near > 0.0 || !is_perspective),
            InvalidArgument,
            "the camera's projection must look down −Z, with depth 0 at the near plane and 1 at the far \
             one or the other way round, as those of glam::camera::rh::proj::directx do; it is {projection}"
        );
        Ok(camera)
    }

    /// From world space to the target's clip space, with reversed depth if the target has that.
    pub fn target_clip(&self) -> DMat4 {
        if self.is_reversed { REVERSE * self.view_projection } else { self.view_projection }
    }

    /// The sign of a change in the target's depth away from the camera.
    pub fn away(&self) -> f32 {
        if self.is_reversed { -1.0 } else { 1.0 }
    }

    /// The depth test that passes nearer or equal depths.
    pub fn depth_test(&self) -> CompareFunction {
        if self.is_reversed { CompareFunction::GreaterEqual } else { CompareFunction::LessEqual }
    }

    #[inline]
    pub fn depth_of(&self, point: Vec3A) -> f32 {
        self.depth.dot(point.extend(1.0))
    }

    /// The direction from a point to the camera, not normalised.
    #[inline]
    pub fn way_to_eye(&self, point: Vec3A) -> Vec3A {
        Vec3A::from_vec4(self.eye) - point * self.eye.w
    }

    /// Transforms a point from normalised device coordinates to view space.
    pub fn unprojected(&self, clip: DVec3) -> DVec3 {
        let point = self.from_clip * clip.extend(1.0);
        point.truncate() / point.w
    }

    /// The view depth of a clip-space depth. It may be infinite.
    pub fn depth_at(&self, z: f64) -> f64 {
        depth_at(self.from_clip, z)
    }

    /// The view-space corners of the frustum at a view depth.
    pub fn corners_at(&self, depth: f64) -> [DVec3; 4] {
        [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(x, y)| {
            let [near, further] = [0.0, 0.5].map(|z| self.unprojected(dvec3(x, y, z)));
            near.lerp(further, (depth + near.z) / (near.z - further.z))
        })
    }

    /// Half the frustum's diagonal at a view depth.
    pub fn radius_at(&self, depth: f64) -> f64 {
        let [first, .., last] = self.corners_at(depth);
        first.distance(last) / 2.0
    }

    /// How much `radius_at` grows per unit of depth.
    pub fn widening(&self) -> f64 {
        if self.is_perspective { self.radius_at(1.0) } else { 0.0 }
    }

    /// The world-space centre of the frustum at a view depth.
    pub fn center_at(&self, depth: f64) -> DVec3 {
        let [first, .., last] = self.corners_at(depth);
        self.to_world.transform_point3(first.midpoint(last))
    }

    /// The minimum and maximum view depth of the part of a box that is inside the frustum.
    pub fn depths_in_view(&self, aabb: &Aabb) -> Option<[f64; 2]> {
        let mut range: Option<[f64; 2]> = None;
        let mut add = |depth: f64| {
            let [least, greatest] = range.unwrap_or([depth; 2]);
            range = Some([least.min(depth), greatest.max(depth)]);
        };
        aabb.clip(&planes_of(self.view_projection), |at| {
            add(self.depth.as_dvec4().dot(at.extend(1.0)))
        });
        // If no face of the box cuts the near or far plane, that plane is wholly inside or outside the box.
        for depth in [0.0, 1.0].map(|z| self.depth_at(z)) {
            let offset = self.center_at(depth) - aabb.center.as_dvec3();
            if offset.abs().cmple(aabb.half.as_dvec3()).all() {
                add(depth);
            }
        }
        range
    }

    /// The matrix from a clip-space point on the near plane to the world-space view direction through it.
    pub fn clip_to_direction(&self) -> DMat4 {
        let mut to_eye = self.from_clip;
        if !self.is_perspective {
            to_eye = DMat4::ZERO;
            to_eye.w_axis.z = -1.0;
        }
        let mut rotation = self.to_world;
        rotation.w_axis = DVec4::ZERO;
        rotation * to_eye
    }
}

/// Whether depth 1 is the near plane. That plane must not be behind the camera, or a left-handed projection would pass.
fn is_reversed(from_clip: DMat4) -> bool {
    let [near, further] = [1.0, 0.5].map(|z| depth_at(from_clip, z));
    near < further && near >= -1e-6 * further
}

/// Converts an OpenGL projection, with depth from −1 to 1, to depth from 0 to 1, and returns any other unchanged.
///
/// An OpenGL projection is also a valid 0-to-1 projection with a more distant near plane. So only the near plane's
/// distance can tell which was meant, and people choose round numbers.
fn with_depth_from_zero(projection: DMat4) -> DMat4 {
    let from_clip = projection.inverse();
    let [as_opengl, as_direct3d, far] = [-1.0, 0.0, 1.0].map(|z| depth_at(from_clip, z));
    let is_round = |depth: f64, slack: f64| {
        let unit = 10f64.powf((depth.abs() * 1.001).log10().floor() - 1.0);
        depth.abs() <= slack || (depth - (depth / unit).round() * unit).abs() <= slack
    };
    // An orthographic matrix stores the near plane only as precisely as the far one.
    let is_perspective = projection.z_axis.w != 0.0;
    let slack = 2e-7 * if is_perspective { as_opengl } else { far.abs() };
    // An orthographic near plane may well cut through the scene, but it is seldom far from the camera.
    let is_opengl = is_round(as_opengl, slack)
        && !is_round(as_direct3d, 2.0 * slack)
        && (is_perspective || as_opengl.abs() <= far / 20.0 && as_opengl.abs() > slack);
    let halve = DMat4::from_translation(DVec3::Z * 0.5) * DMat4::from_scale(dvec3(1.0, 1.0, 0.5));
    if is_opengl { halve * projection } else { projection }
}

/// The view depth of a clip-space depth. It may be infinite.
fn depth_at(from_clip: DMat4, z: f64) -> f64 {
    let point = from_clip * dvec4(0.0, 0.0, z, 1.0);
    if point.w > 0.0 { -point.z / point.w } else { f64::INFINITY }
}
