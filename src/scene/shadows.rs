//! The views from which lights see the scene, and where each lies in the one shadow map.
//!
//! Depth is a float that falls from 1 to 0 away from the light. A lamp's is then as exact beside it as
//! miles off, and so needs no near or far plane to speak of.

use std::cmp::Reverse;

use glam::camera::rh::view;
use glam::{DMat4, DVec3, DVec4, Mat4, UVec2, Vec3, Vec4, dvec3, dvec4, uvec2};

use super::camera::Camera;
use super::cascades::{Cascades, Receivers};
use super::frustum::{Aabb, Frustum, planes_of};
use super::light::Light;
use super::options::ShadowOptions;
use crate::error::Result;
use crate::graphics::{CubeMapFace, GraphicsDevice, HighWaterMark, RenderTarget2D};
use crate::model::LightKind;

/// The texels around a view that only the taps and the lift of its pixels reach.
const MARGIN: f32 = 12.0;
/// A lamp's near plane, as a share of its reach: less than a float can tell from none.
const NEAR: f64 = 1e-8;
/// A wider spot gets a point light's six views, since one would spend its texels on the rim.
const WIDEST_SPOT: f32 = 1.1;

#[derive(Clone, Copy)]
pub(super) struct ShadowView {
    /// From the world.
    pub to_clip: DMat4,
    /// Holds all that can cast a shadow into it.
    pub casters: Frustum,
    /// A directional light's map is only as deep as what it shadows. What lies before that is flattened
    /// onto its near plane.
    pub clamps_depth: bool,
    /// A texel's width in the world; with perspective, at a distance of 1.
    texel: f32,
    pub side: u32,
    pub corner: UVec2,
}

#[derive(Default)]
pub(super) struct Shadows {
    pub options: ShadowOptions,
    /// Around all that is in view and can show a shadow.
    receivers: Aabb,
    pub cascades: Cascades,
    pub views: Vec<ShadowView>,
    order: Vec<usize>,
    pub atlas: Option<RenderTarget2D>,
    atlas_bytes: HighWaterMark,
}

impl Shadows {
    pub fn start(&mut self, options: ShadowOptions, receivers: &Receivers) {
        (self.options, self.receivers) = (options, receivers.bounds);
        self.views.clear();
    }

    pub fn trim(&mut self) {
        let held = self.atlas.as_ref().map_or(UVec2::ZERO, |atlas| atlas.size());
        if self.atlas_bytes.is_far_below(bytes_of(held)) {
            self.atlas = None;
        }
    }

    /// Adds a light's views. Returns the `code` that `cna_Passed` takes.
    pub fn add(&mut self, light: &Light, camera: &Camera) -> f32 {
        let (code, size) = (2.0 * self.views.len() as f32, self.options.size);
        let direction = light.unit_direction();
        match light.kind {
            LightKind::Directional => {
                (0..self.options.cascades as usize)
                    .for_each(|i| self.add_cascade(direction, camera, i));
            }
            LightKind::Spot { outer_angle, .. } if outer_angle <= WIDEST_SPOT => {
                let view =
                    view::look_to_mat4(Vec3::ZERO, direction, direction.any_orthonormal_vector());
                self.add_lamp_view(light, view, outer_angle.tan(), size / 2);
            }
            _ => {
                for face in CubeMapFace::ALL {
                    self.add_lamp_view(light, face.view(Vec3::ZERO), 1.0, size / 4);
                }
                return code + 1.0;
            }
        }
        code
    }

    /// The map holds a ball around its stretch of the view. That is the same however the camera turns,
    /// and moves by whole texels, so no edge shimmers.
    fn add_cascade(&mut self, direction: Vec3, camera: &Camera, cascade: usize) {
        let ends = self.cascades.depths(cascade).map(|depth| camera.corners_at(depth));
        let [near, far] = ends.map(|corners| corners.iter().sum::<DVec3>() / 4.0);
        let length = near.distance_squared(far);
        let widening = far.distance_squared(ends[1][0]) - near.distance_squared(ends[0][0]);
        let center =
            near.lerp(far, ((length + widening) / (2.0 * length).max(1e-300)).clamp(0.0, 1.0));
        let radius =
            ends.as_flattened().iter().map(|corner| corner.distance(center)).fold(0.0, f64::max);
        // A view may scale the world. Rounded, so that rounding in its rotation changes nothing.
        let scale = (0..3).map(|axis| camera.to_world.col(axis).length()).fold(0.0, f64::max);
        let radius = radius * ((scale.log2() * 64.0 - 0.01).ceil() / 64.0).exp2();

        let side = f64::from(self.options.size);
        let texel = 2.0 * radius / (side - 2.0 * f64::from(MARGIN));
        let forward = direction.as_dvec3().normalize();
        let (right, up) = forward.any_orthonormal_pair();
        let center = (camera.to_world * center.extend(1.0)).truncate();
        let across = |axis: DVec3| {
            axis.extend(-(center.dot(axis) / texel).round() * texel) / (texel * side / 2.0)
        };
        let depth = (-forward).extend(center.dot(forward) + radius * 1.05) / (radius * 2.1);
        let to_clip = DMat4::from_cols(across(right), across(up), depth, DVec4::W).transpose();
        self.push(to_clip, depth, texel as f32, self.options.size);
    }

    /// `view` only turns.
    fn add_lamp_view(&mut self, light: &Light, view: Mat4, tangent: f32, side: u32) {
        let Aabb { center, half } = self.receivers;
        let furthest =
            ((Vec3::from(center) - light.position).abs() + Vec3::from(half)).length() * 1.01;
        let far = f64::from(light.range.map_or(furthest, |range| range.min(furthest)).max(1e-20));
        // The smallest maps give up some of their margin.
        let margin = MARGIN.min(side as f32 / 8.0);
        let tangent = tangent * side as f32 / (side as f32 - 2.0 * margin);
        let zoom = f64::from(tangent).recip();
        let projection =
            DMat4::from_cols(DVec4::X * zoom, DVec4::Y * zoom, DVec4::NEG_W, DVec4::Z * far * NEAR);
        let to_clip =
            projection * view.as_dmat4() * DMat4::from_translation(-light.position.as_dvec3());
        self.push(
            to_clip,
            dvec4(0.0, 0.0, 0.0, far) - to_clip.row(3),
            2.0 * tangent / side as f32,
            side,
        );
    }

    /// Nothing beyond the plane `far` casts a shadow that is seen.
    fn push(&mut self, to_clip: DMat4, far: DVec4, texel: f32, side: u32) {
        let [left, right, bottom, top, ..] = planes_of(to_clip);
        let casters = Frustum::from_planes([left, right, bottom, top, far, far]);
        let clamps_depth = to_clip.row(3) == DVec4::W;
        self.views.push(ShadowView {
            to_clip,
            casters,
            clamps_depth,
            texel,
            side,
            corner: UVec2::ZERO,
        });
    }

    /// Finds room for the views, and appends what `cna_PassedInView` reads of each.
    pub fn append(
        &mut self,
        device: &mut GraphicsDevice,
        origin: Vec3,
        vectors: &mut Vec<Vec4>,
    ) -> Result<()> {
        let atlas = self.make_room(device)?.as_dvec2();
        for &ShadowView { to_clip, texel, side, corner, .. } in &self.views {
            let half = f64::from(side) / 2.0 / atlas;
            let middle = corner.as_dvec2() / atlas + half;
            let to_atlas = DMat4::from_translation(middle.extend(0.0))
                * DMat4::from_scale(dvec3(half.x, -half.y, 1.0));
            let rows =
                (to_atlas * to_clip * DMat4::from_translation(origin.into())).as_mat4().transpose();
            vectors.extend([rows.x_axis, rows.y_axis, rows.z_axis, rows.w_axis, Vec4::X * texel]);
        }
        Ok(())
    }

    /// Lays the views out in rows, from the largest on, and returns the size of the atlas.
    fn make_room(&mut self, device: &mut GraphicsDevice) -> Result<UVec2> {
        self.order.clear();
        self.order.extend(0..self.views.len());
        self.order.sort_unstable_by_key(|&index| (Reverse(self.views[index].side), index));
        let (mut at, mut needed) = (UVec2::ZERO, UVec2::ONE);
        for &index in &self.order {
            let view = &mut self.views[index];
            if at.x + view.side > 4 * self.options.size {
                at = uvec2(0, needed.y);
            }
            (view.corner, needed) = (at, needed.max(at + view.side));
            at.x += view.side;
        }
        // It shrinks only after a while, so that lights can come and go.
        self.atlas_bytes.record(bytes_of(needed));
        let held = self.atlas.as_ref().map_or(UVec2::ZERO, |atlas| atlas.size());
        let size = held.max(needed);
        if size != held {
            let atlas = RenderTarget2D::with_float_depth(device, size);
            self.atlas = Some(
                atlas.map_err(|e| e.about("the shadow maps need a smaller ShadowOptions::size"))?,
            );
        }
        Ok(size)
    }
}

fn bytes_of(atlas: UVec2) -> usize {
    4 * atlas.x as usize * atlas.y as usize
}
