//! The shadow views of lights: cascades, spot light frusta and cube faces.
//!
//! Depth is a reversed float, which falls from 1 to 0 away from the light. A point or spot light's depth then has
//! the same relative precision at any distance, and so needs no tuning of near and far planes.

use glam::camera::rh::view;
use glam::{DMat4, DVec3, DVec4, Mat4, Vec3, Vec4, dvec3, dvec4};

use super::atlas::Atlas;
use super::camera::Camera;
use super::cascades::{Cascades, Receivers};
use super::frustum::{Aabb, Frustum};
use super::light::Light;
use super::options::ShadowOptions;
use crate::graphics::{CubeMapFace, Rectangle};
use crate::model::LightKind;

/// The border of a view, in texels, which only filter taps and the normal offset reach.
const MARGIN: f32 = 12.0;
/// A point or spot light's near plane, as a fraction of its range: below a float's precision.
const NEAR: f64 = 1e-8;
/// A spot light with a wider outer angle uses a point light's six views, since one would waste texels on the rim.
const MAX_SPOT_ANGLE: f32 = 1.1;

#[derive(Clone, Copy)]
pub(super) struct ShadowView {
    /// From world space to the view's clip space.
    pub to_clip: DMat4,
    /// The origin that casters are drawn relative to. The camera's origin would change the map whenever it moved.
    pub origin: Vec3,
    /// Nothing behind any of these planes casts a visible shadow.
    limits: [DVec4; 3],
    /// For a point light, the bounds of all six views.
    pub reach: Option<Aabb>,
    /// The frustum that contains every possible caster.
    pub casters: Frustum,
    /// Whether casters in front of the near plane are clamped onto it (pancaking). A cascade is only as deep as its
    /// receivers.
    pub clamps_depth: bool,
    /// A texel's width in world units; for a perspective view, at a distance of 1.
    texel: f32,
    pub side: u32,
}

impl ShadowView {
    fn new(to_clip: DMat4, origin: Vec3, limits: [DVec4; 3], texel: f32, side: u32) -> Self {
        let (casters, clamps_depth) = (Frustum::new(to_clip), to_clip.row(3) == DVec4::W);
        let view =
            Self { to_clip, origin, limits, reach: None, casters, clamps_depth, texel, side };
        Self { casters: view.casters_of(view.bounds()), ..view }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.origin == other.origin
            && self.side == other.side
            && self.to_clip == other.to_clip
            && self.limits == other.limits
    }

    pub fn bounds(&self) -> Rectangle {
        Rectangle::new(0, 0, self.side as i32, self.side as i32)
    }

    pub fn clip_from_origin(&self) -> Mat4 {
        (self.to_clip * DMat4::from_translation(self.origin.into())).as_mat4()
    }

    /// The frustum that contains every possible caster for a rectangle of texels.
    pub fn casters_of(&self, texels: Rectangle) -> Frustum {
        let [x, y, w] = [0, 1, 3].map(|row| self.to_clip.row(row));
        let clip = |texel: i32| f64::from(texel) / f64::from(self.side) * 2.0 - 1.0;
        let (start, end) = (texels.position() - 1, texels.position() + texels.size() + 1);
        let planes = [
            x - w * clip(start.x),
            w * clip(end.x) - x,
            -y - w * clip(start.y),
            w * clip(end.y) + y,
        ];
        // Pad the planes by the float rounding error at this distance from the world origin.
        let slack = 1e-6 * f64::from(self.origin.abs().max_element());
        let [a, b, c, d] = planes.map(|plane| plane + DVec4::W * slack * plane.truncate().length());
        let [e, f, g] = self.limits;
        Frustum::from_planes([a, b, c, d, e, f, g, g])
    }
}

#[derive(Default)]
pub(super) struct Shadows {
    pub options: ShadowOptions,
    /// The bounds of the shadow receivers in view.
    receivers: Aabb,
    pub cascades: Cascades,
    pub views: Vec<ShadowView>,
}

impl Shadows {
    pub fn start(&mut self, options: ShadowOptions, receivers: &Receivers) {
        (self.options, self.receivers) = (options, receivers.bounds);
        self.views.clear();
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
            LightKind::Spot { outer_angle, .. } if outer_angle <= MAX_SPOT_ANGLE => {
                let view =
                    view::look_to_mat4(Vec3::ZERO, direction, direction.any_orthonormal_vector());
                self.views.push(perspective_view(
                    light,
                    self.reach_of(light),
                    view,
                    outer_angle.tan(),
                    size / 2,
                ));
            }
            _ => {
                let far = self.reach_of(light);
                // The margins widen each view by a third at most.
                let reach = Some(Aabb::of_sphere((light.position, far * 1.34)));
                let face = |face: CubeMapFace| {
                    perspective_view(light, far, face.view(Vec3::ZERO), 1.0, size / 4)
                };
                self.views.extend(CubeMapFace::ALL.map(|side| ShadowView { reach, ..face(side) }));
                return code + 1.0;
            }
        }
        code
    }

    /// Adds a cascade that covers the bounding sphere of its slice of the frustum. The sphere's size does not
    /// change as the camera rotates, and its centre is snapped to whole texels, so edges do not shimmer.
    fn add_cascade(&mut self, direction: Vec3, camera: &Camera, cascade: usize) {
        let ends = self.cascades.depths(cascade).map(|depth| camera.corners_at(depth));
        let [near, far] = ends.map(|corners| corners.iter().sum::<DVec3>() / 4.0);
        let length = near.distance_squared(far);
        let widening = far.distance_squared(ends[1][0]) - near.distance_squared(ends[0][0]);
        let center =
            near.lerp(far, ((length + widening) / (2.0 * length).max(1e-300)).clamp(0.0, 1.0));
        let radius =
            ends.as_flattened().iter().map(|corner| corner.distance(center)).fold(0.0, f64::max);
        // The view matrix may have a scale. It is quantised, so that rounding in the rotation changes nothing.
        let scale = (0..3).map(|axis| camera.to_world.col(axis).length()).fold(0.0, f64::max);
        let radius = radius * ((scale.log2() * 64.0 - 0.01).ceil() / 64.0).exp2();

        let side = f64::from(self.options.size);
        let texel = 2.0 * radius / (side - 2.0 * f64::from(MARGIN));
        let forward = direction.as_dvec3().normalize();
        let (right, up) = forward.any_orthonormal_pair();
        let center = (camera.to_world * center.extend(1.0)).truncate();
        let snapped = |axis: DVec3| (center.dot(axis) / texel).round() * texel;
        let across = |axis: DVec3| axis.extend(-snapped(axis)) / (texel * side / 2.0);
        let depth = (-forward).extend(snapped(forward) + radius * 1.05) / (radius * 2.1);
        let to_clip = DMat4::from_cols(across(right), across(up), depth, DVec4::W).transpose();
        let [nearer, further] = self.cascade_limits(forward, camera, cascade, texel);
        let origin: DVec3 = [right, up, forward].into_iter().map(|axis| axis * snapped(axis)).sum();
        self.views.push(ShadowView::new(
            to_clip,
            origin.as_vec3(),
            [depth, nearer, further],
            texel as f32,
            self.options.size,
        ));
    }

    /// Two planes that bound the casters whose shadows can reach a cascade's slice before passing the receivers.
    /// The cascade's sphere contains far more than that.
    fn cascade_limits(
        &self,
        forward: DVec3,
        camera: &Camera,
        cascade: usize,
        texel: f64,
    ) -> [DVec4; 2] {
        // The filter taps and the normal offset reach this far.
        let margin = 2.0 * f64::from(MARGIN) * texel;
        let (center, half) = (self.receivers.center.as_dvec3(), self.receivers.half.as_dvec3());
        let axis = (forward.abs() / (half + margin)).max_position();
        let sign = forward[axis].signum();
        // Quantised, so that a receiver that moves a little does not invalidate the map.
        let exit = sign * ((sign * center[axis] + half[axis]) / margin + 1.5).ceil() * margin;
        let travel = (-DVec3::AXES[axis]).extend(exit) / forward[axis];

        let depth = camera.depth.as_dvec4();
        let deepening = depth.truncate().dot(forward);
        let [nearest, furthest] =
            [deepening.min(0.0), deepening.max(0.0)].map(|rate| depth + travel * rate);
        let ([from, to], slack) =
            (self.cascades.depths(cascade), margin * depth.truncate().length());
        // The first cascade also covers everything nearer than its slice.
        let nearer = if cascade == 0 { DVec4::W } else { furthest - DVec4::W * (from - slack) };
        [nearer, DVec4::W * (to + slack) - nearest]
    }

    /// The far distance of a point or spot light's maps. It changes only by powers of two, so that the maps stay
    /// valid as the camera moves.
    fn reach_of(&self, light: &Light) -> f32 {
        let Aabb { center, half } = self.receivers;
        let furthest =
            ((Vec3::from(center) - light.position).abs() + Vec3::from(half)).length() * 1.01;
        furthest.log2().ceil().exp2().min(light.range.unwrap_or(f32::MAX)).max(1e-20)
    }
}

/// A perspective shadow view of a point or spot light. `view` is a pure rotation.
fn perspective_view(light: &Light, far: f32, view: Mat4, tangent: f32, side: u32) -> ShadowView {
    // The smallest maps have a narrower margin.
    let margin = MARGIN.min(side as f32 / 8.0);
    let tangent = tangent * side as f32 / (side as f32 - 2.0 * margin);
    let (zoom, far) = (f64::from(tangent).recip(), f64::from(far));
    let projection =
        DMat4::from_cols(DVec4::X * zoom, DVec4::Y * zoom, DVec4::NEG_W, DVec4::Z * far * NEAR);
    let to_clip =
        projection * view.as_dmat4() * DMat4::from_translation(-light.position.as_dvec3());
    let far = dvec4(0.0, 0.0, 0.0, far) - to_clip.row(3);
    ShadowView::new(to_clip, light.position, [far; 3], 2.0 * tangent / side as f32, side)
}

/// Appends each view's data for `cna_PassedInView`.
pub(super) fn append_views(atlas: &Atlas, origin: Vec3, vectors: &mut Vec<Vec4>) {
    let size = atlas.size().as_dvec2();
    for tile in &atlas.tiles {
        let ShadowView { to_clip, texel, side, .. } = tile.view;
        let half = f64::from(side) / 2.0 / size;
        let middle = tile.corner.as_dvec2() / size + half;
        let to_atlas = DMat4::from_translation(middle.extend(0.0))
            * DMat4::from_scale(dvec3(half.x, -half.y, 1.0));
        let rows =
            (to_atlas * to_clip * DMat4::from_translation(origin.into())).as_mat4().transpose();
        vectors.extend([rows.x_axis, rows.y_axis, rows.z_axis, rows.w_axis, Vec4::X * texel]);
    }
}
