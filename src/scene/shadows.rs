//! The views from which lights see the scene, and where each lies in the one shadow map.

use std::cmp::Reverse;

use glam::camera::rh::{proj::directx, view};
use glam::{DMat4, DVec3, Mat4, UVec2, Vec3, Vec4, dvec3, uvec2, vec3};

use super::camera::Camera;
use super::light::Light;
use super::options::ShadowOptions;
use crate::error::Result;
use crate::graphics::{
    CubeMapFace, DepthFormat, GraphicsDevice, RenderTarget2D, RenderTargetOptions, SurfaceFormat,
};
use crate::math::bounds::BoundingBox;
use crate::model::LightKind;

/// The texels around a view that only the taps and the lift of its pixels reach.
const MARGIN: f32 = 12.0;
/// The last part of a cascade, over which it blends into the next.
const BLEND: f64 = 0.1;
/// A wider spot gets a point light's six views, since one would spend its texels on the rim.
const WIDEST_SPOT: f32 = 1.1;

#[derive(Clone, Copy)]
pub(super) struct ShadowView {
    pub to_clip: Mat4,
    /// A texel's width in the world; with perspective, at a distance of 1.
    texel: f32,
    pub side: u32,
    pub corner: UVec2,
}

#[derive(Default)]
pub(super) struct Shadows {
    pub options: ShadowOptions,
    /// Around all that casts a shadow.
    casters: BoundingBox,
    /// What `cna_CascadeBlends` and `cna_CascadeEnds` hold.
    pub blends: Vec4,
    pub ends: Vec4,
    pub views: Vec<ShadowView>,
    order: Vec<usize>,
    pub atlas: Option<RenderTarget2D>,
}

impl Shadows {
    pub fn start(&mut self, options: ShadowOptions, camera: &Camera, casters: BoundingBox) {
        (self.options, self.casters) = (options, casters);
        self.views.clear();
        let (near, far) = (camera.depth_at(0.0), camera.depth_at(1.0));
        let usual = if camera.is_perspective { near * 1000.0 } else { far };
        let end = options
            .distance
            .map_or(usual, f64::from)
            .min(far)
            .max(near + (far - near).min(1.0) * 1e-3);
        let split = |cascade: u32| {
            let share = f64::from(cascade.min(options.cascades)) / f64::from(options.cascades);
            let even = near + (end - near) * share;
            // Even ratios suit perspective, but would waste the first maps on the nearest inches.
            if camera.is_perspective {
                even * 0.25 + near * (end / near).powf(share) * 0.75
            } else {
                even
            }
        };
        for cascade in 0..4 {
            let (from, to) = (split(cascade), split(cascade + 1));
            // Nothing lies beyond the far plane to fade into.
            let blend = if to >= far * 0.9999 { 0.0 } else { BLEND };
            self.ends[cascade as usize] = to as f32;
            self.blends[cascade as usize] = (to - (to - from) * blend) as f32;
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
                let view = view::look_to_mat4(
                    light.position,
                    direction,
                    direction.any_orthonormal_vector(),
                );
                self.add_lamp_view(light, view, outer_angle.tan(), size / 2);
            }
            _ => {
                for face in CubeMapFace::ALL {
                    self.add_lamp_view(light, face.view(light.position), 1.0, size / 4);
                }
                return code + 1.0;
            }
        }
        code
    }

    /// The map holds a ball around its stretch of the view. That is the same however the camera turns,
    /// and moves by whole texels, so no edge shimmers.
    fn add_cascade(&mut self, direction: Vec3, camera: &Camera, cascade: usize) {
        let from =
            cascade.checked_sub(1).map_or(camera.depth_at(0.0), |last| self.blends[last].into());
        let ends = [from, self.ends[cascade].into()].map(|depth| camera.corners_at(depth));
        let [near, far] = ends.map(|corners| corners.iter().sum::<DVec3>() / 4.0);
        let length = near.distance_squared(far);
        let widening = far.distance_squared(ends[1][0]) - near.distance_squared(ends[0][0]);
        let center = near.lerp(far, ((length + widening) / (2.0 * length)).clamp(0.0, 1.0));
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
        // It reaches back to the furthest thing that could stand in the light.
        let BoundingBox { min, max } = self.casters;
        let earliest = (min.as_dvec3() * forward).min(max.as_dvec3() * forward).element_sum();
        let last = center.dot(forward) + radius * 1.05;
        let first = (earliest - radius * 0.05).min(last - radius * 2.1);
        let depth = forward.extend(-first) / (last - first);
        let to_clip =
            DMat4::from_cols(across(right), across(up), depth, glam::DVec4::W).transpose();
        self.push(to_clip.as_mat4(), texel as f32, self.options.size);
    }

    fn add_lamp_view(&mut self, light: &Light, view: Mat4, tangent: f32, side: u32) {
        let BoundingBox { min, max } = self.casters;
        let furthest =
            (min - light.position).abs().max((max - light.position).abs()).length() * 1.01;
        let far = light.range.map_or(furthest, |range| range.min(furthest)).max(1e-20);
        // The smallest maps give up some of their margin.
        let margin = MARGIN.min(side as f32 / 8.0);
        let tangent = tangent * side as f32 / (side as f32 - 2.0 * margin);
        let projection = directx::perspective(2.0 * tangent.atan(), 1.0, far / 1000.0, far);
        self.push(projection * view, 2.0 * tangent / side as f32, side);
    }

    fn push(&mut self, to_clip: Mat4, texel: f32, side: u32) {
        self.views.push(ShadowView { to_clip, texel, side, corner: UVec2::ZERO });
    }

    /// Finds room for the views, and appends what `cna_PassedInView` reads of each.
    pub fn append(&mut self, device: &mut GraphicsDevice, vectors: &mut Vec<Vec4>) -> Result<()> {
        let atlas = self.make_room(device)?.as_dvec2();
        for &ShadowView { to_clip, texel, side, corner } in &self.views {
            let half = f64::from(side) / 2.0 / atlas;
            let middle = corner.as_dvec2() / atlas + half;
            let to_atlas = DMat4::from_translation(middle.extend(0.0))
                * DMat4::from_scale(dvec3(half.x, -half.y, 1.0));
            let rows = (to_atlas * to_clip.as_dmat4()).as_mat4().transpose();
            vectors.extend([
                rows.x_axis,
                rows.y_axis,
                rows.z_axis,
                rows.w_axis,
                vec3(texel, 0.0, 0.0).extend(0.0),
            ]);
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
        // It only grows, so that lights can come and go.
        let held = self.atlas.as_ref().map_or(UVec2::ZERO, |atlas| atlas.size());
        let size = held.max(needed);
        if size != held {
            let options = RenderTargetOptions::new().with_format(SurfaceFormat::Red8);
            let atlas = RenderTarget2D::new(
                device,
                size.x,
                size.y,
                options.with_depth_format(DepthFormat::Depth24),
            );
            self.atlas = Some(
                atlas.map_err(|e| e.about("the shadow maps need a smaller ShadowOptions::size"))?,
            );
        }
        Ok(size)
    }
}
