//! The split distances of a directional light's shadow cascades.
//!
//! Cascades are fitted to the depth range in which shadows are visible, and not to the near and far planes. The fit
//! is quantised, and the last frame's is kept while it is adequate, so that shadow edges stay still.

use glam::{BVec3A, Vec3, Vec3A, Vec4};

use super::camera::Camera;
use super::drawn_sets::DrawnSets;
use super::frustum::{Aabb, Extent};
use super::options::ShadowOptions;
use super::queue::Queue;

/// The fraction at the end of a cascade over which it blends into the next.
const BLEND: f64 = 0.1;
/// How many fits are remembered between frames, one for each camera.
const MAX_FITS: usize = 8;

/// A faster `min` that does not handle NaN.
#[inline]
fn lesser(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

/// The bounds of the shadow receivers in view.
#[derive(Clone, Copy)]
pub(super) struct Receivers {
    pub bounds: Aabb,
    /// The minimum and maximum view depth.
    pub nearest: f64,
    furthest: f64,
    /// An estimate of the nearest visible depth. A box that contains the camera, such as a room's or a terrain's,
    /// says little about how near its surface is, so it counts as starting at a thousandth of its far depth.
    likely_nearest: f64,
}

impl Receivers {
    /// `billboards` is the bounds of the lit billboards.
    pub fn new(queue: &Queue, billboards: Option<Aabb>, camera: &Camera) -> Self {
        let (near, far) = (camera.depth_at(0.0), camera.depth_at(1.0));
        let (radius, widening) = (camera.radius_at(near), camera.widening());
        let (mut extent, mut nearest, mut furthest, mut likely_nearest) =
            (Extent::EMPTY, far, near, far);
        let mut add = |aabb: &Aabb| {
            let mut depths = aabb.range_along(camera.depth).map(f64::from);
            // Only a small part of a large box, such as the ground's, may be in view.
            if depths[1] - depths[0] > radius + widening * (depths[0] - near).max(0.0) {
                let Some(seen) = camera.depths_in_view(aabb) else { return };
                depths = seen;
            }
            let [from, to] = depths.map(|depth| depth.clamp(near, far));
            let is_around_eye = from <= near + 1e-3 * near.abs();
            extent.include(&aabb.into());
            (nearest, furthest) = (lesser(nearest, from), -lesser(-furthest, -to));
            likely_nearest = lesser(likely_nearest, if is_around_eye { to / 1024.0 } else { from });
        };
        for list in [&queue.opaque, &queue.transparent] {
            let drawn = list.iter().map(|&item| queue.drawn(item));
            drawn.filter(|drawn| drawn.mesh.traits.is_lit).for_each(|drawn| add(&drawn.item.aabb));
        }
        billboards.iter().for_each(add);
        if extent.is_empty() {
            let bounds = Aabb::of_sphere((camera.center_at(near).as_vec3(), 0.0));
            return Self { bounds, nearest: near, furthest: near, likely_nearest: near };
        }
        Self { bounds: extent.aabb(), nearest, furthest, likely_nearest }
    }

    /// The greatest view depth at which a light in this direction can cast a shadow on the receivers.
    fn furthest_shadow(
        &self,
        (queue, sets): (&Queue, &DrawnSets),
        camera: &Camera,
        direction: Vec3,
    ) -> Option<f64> {
        let direction = Vec3A::from(direction);
        let is_rising: BVec3A = direction.cmpgt(Vec3A::ZERO);
        // Along each axis, how far light travels from a caster until it has passed all the receivers.
        let room = |caster: &Aabb| {
            let bounds = &self.bounds;
            Vec3A::select(is_rising, bounds.max() - caster.min(), caster.max() - bounds.min())
        };
        // Flat ground with nothing beneath it casts no visible shadow, however wide it is.
        let is_ground =
            |caster: &Aabb| (caster.flat_axes() & room(caster).cmple(caster.slack())).any();
        let mut casters = Extent::EMPTY;
        for aabb in queue.casters.iter().map(|&item| &queue.items[item as usize].aabb) {
            if !casters.contains(&aabb.into()) && !is_ground(aabb) {
                casters.include(&aabb.into());
            }
        }
        sets.iter().for_each(|set| set.widen_by_casters(&mut casters, &is_ground));
        let casters = (!casters.is_empty()).then(|| casters.aabb())?;
        let length = (room(&casters).max(Vec3A::ZERO) / direction.abs().max(Vec3A::splat(1e-9)))
            .min_element();
        let deepening = camera.depth.truncate().dot(direction.into()).max(0.0);
        Some(f64::from(casters.range_along(camera.depth)[1] + length * deepening))
    }
}

/// The range of view depths that the cascades cover.
#[derive(Clone, Copy, PartialEq)]
struct Fit {
    nearest: f64,
    furthest: f64,
}

impl Fit {
    /// Quantises a depth range outwards.
    fn new(camera: &Camera, nearest: f64, furthest: f64) -> Self {
        let least = (furthest - nearest).max(2.0 * camera.radius_at(nearest));
        let step = (least / 4.0).log2().ceil().exp2();
        let mut start = (nearest / step - 0.01).floor() * step;
        if camera.is_perspective {
            start = start.max((nearest * 0.99).log2().floor().exp2());
        }
        Self { nearest: start, furthest: (furthest / step + 0.01).ceil() * step }
    }

    /// This fit, extended to contain `needed`, or `None` if that would make the cascades much coarser than `needed`.
    fn kept_for(self, needed: Self, camera: &Camera) -> Option<Self> {
        let (nearest, furthest) =
            (self.nearest.min(needed.nearest), self.furthest.max(needed.furthest));
        let serves = furthest - nearest <= 3.0 * (needed.furthest - needed.nearest)
            && (!camera.is_perspective || 4.0 * nearest >= needed.nearest);
        serves.then_some(Self { nearest, furthest })
    }
}

#[derive(Default)]
pub(super) struct Cascades {
    /// The view depth at which the first cascade starts.
    start: f64,
    /// The values of `cna_CascadeBlends` and `cna_CascadeEnds`.
    pub blends: Vec4,
    pub ends: Vec4,
    /// The fits of the last frame and of this one.
    fits: [Vec<Fit>; 2],
}

impl Cascades {
    pub fn turn_frame(&mut self) {
        self.fits.reverse();
        self.fits[1].clear();
    }

    /// A cascade's depth range, including the part where the previous cascade blends into it.
    pub fn depths(&self, cascade: usize) -> [f64; 2] {
        let from = cascade.checked_sub(1).map_or(self.start, |last| self.blends[last].into());
        [from, self.ends[cascade].into()]
    }

    /// `suns` yields the direction of each shadow-casting directional light.
    pub fn fit(
        &mut self,
        options: &ShadowOptions,
        camera: &Camera,
        casters: (&Queue, &DrawnSets),
        receivers: &Receivers,
        suns: impl Iterator<Item = Vec3>,
    ) {
        let shadows = suns.filter_map(|sun| receivers.furthest_shadow(casters, camera, sun));
        let limit = options.distance.map_or(f64::INFINITY, f64::from);
        let mut nearest = receivers.nearest.min(limit);
        let furthest = shadows.fold(nearest, f64::max).min(receivers.furthest).min(limit);
        if camera.is_perspective {
            // Do not spend a cascade on the first centimetres of a long view.
            nearest = nearest.max(receivers.likely_nearest.max(1.0).min(furthest / 64.0));
        }
        let needed = Fit::new(camera, nearest, furthest);
        let [last, these] = &mut self.fits;
        let kept = last.iter().filter_map(|fit| fit.kept_for(needed, camera));
        // With several cameras, this camera's previous fit is the one that needed the least change.
        let change = |fit: &Fit| (!last.contains(fit), (fit.furthest - fit.nearest).to_bits());
        let fit = kept.min_by_key(change).unwrap_or(needed);
        if these.len() < MAX_FITS {
            these.push(fit);
        }
        self.split(options, camera, fit, limit);
    }

    fn split(&mut self, options: &ShadowOptions, camera: &Camera, fit: Fit, limit: f64) {
        let (near, far) = (fit.nearest, fit.furthest.min(limit));
        let is_long = camera.is_perspective && far >= 8.0 * near;
        self.start = if is_long { 0.0 } else { near };
        let split = |cascade: u32| {
            let share = f64::from(cascade) / f64::from(options.cascades);
            if share >= 1.0 || !camera.is_perspective {
                return near + (far - near) * share.min(1.0);
            }
            // Mix logarithmic splits, which suit perspective, with uniform ones, which suit what a player looks at.
            // In a very long view the last cascade takes all the rest, so that the near ones stay sharp.
            let by_ratio = near * (far / near).min(1024.0).powf(share);
            0.75 * by_ratio + 0.25 * (near + (far.min(64.0 * near) - near) * share)
        };
        for cascade in 0..4 {
            let (from, to) = (split(cascade), split(cascade + 1));
            // The last cascade fades out only if shadows would continue beyond it.
            let fades =
                cascade + 1 < options.cascades || limit < fit.furthest.min(camera.depth_at(1.0));
            self.ends[cascade as usize] = to as f32;
            self.blends[cascade as usize] =
                (to - (to - from) * if fades { BLEND } else { 0.0 }) as f32;
        }
    }
}
