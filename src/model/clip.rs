//! Animation clips: keyframes, with step, linear and cubic spline interpolation.

use std::collections::HashSet;
use std::collections::hash_map::{Entry, HashMap};
use std::fmt;
use std::ops::{Add, Mul};
use std::sync::Arc;

use glam::{Quat, Vec4, Vec4Swizzles};

use super::check::{item, label};
use super::clip_data::{ChannelData, ChannelTarget, ClipData, Interpolation};
use super::rig::{NodeTransform, Rig, unit};
use crate::error::{Result, ensure};

/// A keyframe animation of a [`Model`](crate::Model). Evaluate it with [`Pose::sample`](crate::Pose::sample), or
/// play it with an [`AnimationPlayer`](crate::model::AnimationPlayer).
///
/// Needs the feature `gltf`.
#[derive(Clone)]
pub struct AnimationClip(pub(super) Arc<Clip>);

pub(super) struct Clip {
    pub name: Option<String>,
    pub duration: f32,
    pub channels: Vec<Channel>,
    pub rig: Arc<Rig>,
}

#[derive(Clone)]
pub(super) struct Channel {
    pub node: usize,
    pub interpolation: Interpolation,
    pub times: Arc<[f32]>,
    /// One value per keyframe, or three for a cubic spline: in-tangent, value and out-tangent.
    pub values: Values,
}

impl Channel {
    /// Whether the transform changes over time. Exporters write constant keyframes for static nodes.
    pub fn moves_node(&self) -> bool {
        let (Values::Translation(keys) | Values::Rotation(keys) | Values::Scale(keys)) =
            &self.values
        else {
            return false;
        };
        let stride = if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let mut values = keys.iter().skip(stride / 2).step_by(stride);
        values.next().is_some_and(|&first| values.any(|value| !value.abs_diff_eq(first, 1e-6)))
    }
}

#[derive(Clone)]
pub(super) enum Values {
    Translation(Arc<[Vec4]>),
    /// Unit quaternions, except in a cubic spline.
    Rotation(Arc<[Vec4]>),
    Scale(Arc<[Vec4]>),
    /// Each value is one weight per morph target of the node.
    Weights(Arc<[f32]>),
}

/// A cache, by address, of keyframe arrays that are already validated or converted. Channels may share an array.
#[derive(Default)]
pub(super) struct Keys {
    /// The canonical copy of each array of times, so that equal arrays are searched only once per sample.
    times: HashMap<*const f32, Arc<[f32]>>,
    last_times: Arc<[f32]>,
    values: HashSet<*const f32>,
    vectors: HashMap<(*const f32, usize, bool), Arc<[Vec4]>>,
}

impl AnimationClip {
    /// The clip's name in the file.
    pub fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// The time of the last keyframe, in seconds. It is 0 for a clip of a single pose.
    pub fn duration(&self) -> f32 {
        self.0.duration
    }

    /// Wraps `seconds` into the clip's duration, for looping playback.
    pub fn looped(&self, seconds: f32) -> f32 {
        if self.duration() > 0.0 { seconds.rem_euclid(self.duration()) } else { 0.0 }
    }

    pub(super) fn new(
        data: &ClipData,
        index: usize,
        rig: &Arc<Rig>,
        keys: &mut Keys,
    ) -> Result<Self> {
        let (mut channels, mut duration) = (Vec::new(), 0.0f32);
        for (number, channel) in data.channels.iter().enumerate() {
            let name = || format!("{}, channel {number}", label("animation", index, &data.name));
            if let Some(channel) = Channel::new(channel, rig, keys).map_err(|e| e.about(name()))? {
                duration = duration.max(channel.times[channel.times.len() - 1]);
                channels.push(channel);
            }
        }
        Ok(Self(Arc::new(Clip { name: data.name.clone(), duration, channels, rig: rig.clone() })))
    }

    /// Overwrites the transforms and morph weights that the clip animates.
    pub(super) fn apply(&self, seconds: f32, locals: &mut [NodeTransform], weights: &mut [f32]) {
        // Exporters give most channels of a clip the same times.
        let (mut times, mut span): (&[f32], KeySpan) = (&[], KeySpan::default());
        for channel in &self.0.channels {
            if !std::ptr::eq(times, &*channel.times) {
                times = &channel.times;
                span = KeySpan::within(times, seconds);
            }
            let (local, kind) = (&mut locals[channel.node], channel.interpolation);
            match &channel.values {
                Values::Translation(keys) => {
                    local.translation = span.mix(kind, |i| keys[i]).truncate()
                }
                Values::Scale(keys) => local.scale = span.mix(kind, |i| keys[i]).truncate(),
                Values::Rotation(keys) => local.rotation = span.rotation(kind, keys),
                Values::Weights(keys) => {
                    let weights = &mut weights[self.0.rig.nodes[channel.node].weights.clone()];
                    let count = weights.len();
                    for (target, weight) in weights.iter_mut().enumerate() {
                        *weight = span.mix(kind, |i| keys[i * count + target]);
                    }
                }
            }
        }
    }
}

impl fmt::Debug for AnimationClip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnimationClip")
            .field("name", &self.name())
            .field("duration", &self.duration())
            .finish_non_exhaustive()
    }
}

impl Channel {
    /// Returns `None` for a morph weight channel on a node without morph targets.
    fn new(data: &ChannelData, rig: &Rig, known: &mut Keys) -> Result<Option<Self>> {
        let ChannelData { node, target, interpolation, ref times, ref values } = *data;
        let width = match (target, item(&rig.nodes, node, "node")?.weights.len()) {
            (ChannelTarget::Translation | ChannelTarget::Scale, _) => 3,
            (ChannelTarget::Rotation, _) => 4,
            (ChannelTarget::MorphWeights, 0) => return Ok(None),
            (ChannelTarget::MorphWeights, targets) => targets,
        };
        let is_spline = interpolation == Interpolation::CubicSpline;
        let (keys, count) = (times.len(), values.len());
        let needed = keys * if is_spline { 3 } else { 1 };
        ensure!(keys > 0, InvalidArgument, "it has no keyframes");
        ensure!(
            count == needed * width,
            InvalidArgument,
            "its {keys} keys need {needed} values of {width} numbers each, not {count} numbers"
        );
        let is_finite = |list: &[f32]| list.iter().all(|number| number.is_finite());
        if let Entry::Vacant(place) = known.times.entry(times.as_ptr()) {
            ensure!(is_finite(times), InvalidArgument, "a keyframe time is not finite");
            ensure!(times.is_sorted(), InvalidArgument, "its keyframe times go backwards");
            if known.last_times != *times {
                known.last_times = times.clone();
            }
            place.insert(known.last_times.clone());
        }
        if known.values.insert(values.as_ptr()) {
            ensure!(is_finite(values), InvalidArgument, "a keyframe value is not finite");
        }

        let mut vectors = |normalized: bool| -> Result<Arc<[Vec4]>> {
            let vector = |numbers: &[f32]| {
                let vector = Vec4::from(std::array::from_fn(|i| *numbers.get(i).unwrap_or(&0.0)));
                if normalized { unit(Quat::from_vec4(vector)).into() } else { vector }
            };
            Ok(match known.vectors.entry((values.as_ptr(), width, normalized)) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(place) => {
                    place.insert(values.chunks_exact(width).map(vector).collect()).clone()
                }
            })
        };
        let values = match target {
            ChannelTarget::Translation => Values::Translation(vectors(false)?),
            ChannelTarget::Rotation => Values::Rotation(vectors(!is_spline)?),
            ChannelTarget::Scale => Values::Scale(vectors(false)?),
            ChannelTarget::MorphWeights => Values::Weights(values.clone()),
        };
        Ok(Some(Self { node, interpolation, times: known.times[&times.as_ptr()].clone(), values }))
    }
}

/// The two keyframes around a time. Before the first keyframe and after the last, `key` equals `next`.
#[derive(Clone, Copy, Default)]
struct KeySpan {
    key: usize,
    next: usize,
    /// The seconds between the two keyframes; `t` is the interpolation factor.
    span: f32,
    t: f32,
    /// The coefficients that [`slerp`](Self::slerp) needs: for 1 − t in x, and for t in y.
    series: [Vec4; 4],
}

impl KeySpan {
    fn within(times: &[f32], seconds: f32) -> Self {
        let next = times.partition_point(|&time| time <= seconds);
        let key = next.saturating_sub(1);
        let is_between = next > 0 && next < times.len();
        let next = if is_between { next } else { key };
        let span = times[next] - times[key];
        let t = if is_between { (seconds - times[key]) / span } else { 0.0 };
        let both = Vec4::new(1.0 - t, t, 0.0, 0.0);
        let mut series = [both; 4];
        for (index, n) in [(1, 1.0), (2, 2.0), (3, 3.0)] {
            series[index] = series[index - 1] * series_ratio(n, both);
        }
        Self { key, next, span, t, series }
    }

    #[inline(always)]
    fn mix<T>(&self, kind: Interpolation, value: impl Fn(usize) -> T) -> T
    where
        T: Add<Output = T> + Mul<f32, Output = T>,
    {
        let Self { key, next, span, t, .. } = *self;
        match kind {
            Interpolation::Step => value(key),
            Interpolation::Linear => value(key) * (1.0 - t) + value(next) * t,
            Interpolation::CubicSpline => {
                let (t2, t3) = (t * t, t * t * t);
                value(key * 3 + 1) * (2.0 * t3 - 3.0 * t2 + 1.0)
                    + value(key * 3 + 2) * (span * (t3 - 2.0 * t2 + t))
                    + value(next * 3 + 1) * (3.0 * t2 - 2.0 * t3)
                    + value(next * 3) * (span * (t3 - t2))
            }
        }
    }

    #[inline(always)]
    fn rotation(&self, kind: Interpolation, keys: &[Vec4]) -> Quat {
        match kind {
            Interpolation::Step => Quat::from_vec4(keys[self.key]),
            Interpolation::Linear => self.slerp(keys[self.key], keys[self.next]),
            Interpolation::CubicSpline => unit(Quat::from_vec4(self.mix(kind, |i| keys[i]))),
        }
    }

    /// Slerp between unit quaternions. Neighbouring keyframes are usually close, and then a series in 1 − cos θ
    /// gives sin tθ / sin θ to `f32` precision without trigonometry.
    #[inline(always)]
    fn slerp(&self, from: Vec4, to: Vec4) -> Quat {
        let cosine = from.dot_into_vec(to);
        let gap = Vec4::ONE - cosine.abs();
        if gap.x > 0.05 {
            return far_slerp(from, to, self.t);
        }
        let [a, b, c, d] = self.series;
        let shares = a + gap * (b + gap * (c + gap * d));
        Quat::from_vec4(from * shares.xxxx() + to * shares.yyyy().copysign(cosine))
    }
}

/// Slerp for keyframes that are far apart. Up to a right angle, a longer series is still accurate.
#[inline(never)]
fn far_slerp(from: Vec4, to: Vec4, t: f32) -> Quat {
    let (cosine, both) = (from.dot(to), Vec4::new(1.0 - t, t, 0.0, 0.0));
    let gap = 1.0 - cosine.abs();
    if gap > 0.3 {
        return unit(Quat::from_vec4(from).slerp(Quat::from_vec4(to), t));
    }
    let terms = [7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0].map(|n| series_ratio(n, both) * gap);
    let shares = both * terms.into_iter().fold(Vec4::ONE, |later, term| 1.0 + term * later);
    Quat::from_vec4(from * shares.x + to * shares.y.copysign(cosine))
}

/// The ratio of the series' coefficient `n` to the previous one.
#[inline(always)]
fn series_ratio(n: f32, t: Vec4) -> Vec4 {
    (n * n - t * t) * (1.0 / (n * (2.0 * n + 1.0)))
}
