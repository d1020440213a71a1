//! Animation clips: keys, and glTF's three ways between them.

use std::collections::hash_map::{Entry, HashMap};
use std::fmt;
use std::sync::Arc;

use glam::{Quat, Vec4};
use gltf::json::accessor::Type;
use gltf::json::animation::{Interpolation, Property};
use gltf::json::{self, validation::Checked};

use super::accessor::Accessor;
use super::document::{Document, item, known, label};
use super::rig::{NodeTransform, Rig, unit};
use crate::error::{Result, collect_exact, ensure};

/// One animation of a [`Model`](crate::Model). [`Pose::sample`](crate::Pose::sample) plays it.
#[derive(Clone)]
pub struct AnimationClip(Arc<Clip>);

struct Clip {
    name: Option<String>,
    duration: f32,
    channels: Vec<Channel>,
    rig: Arc<Rig>,
}

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Translation,
    Rotation,
    Scale,
}

struct Channel {
    node: usize,
    target: Target,
    interpolation: Interpolation,
    times: Arc<Vec<f32>>,
    /// One for each time or, for a cubic spline, three: in-tangent, value and out-tangent.
    values: Arc<Vec<Vec4>>,
}

/// The keys that have been read, by accessor. Many channels may share one.
#[derive(Default)]
pub(super) struct Keys {
    times: HashMap<usize, Arc<Vec<f32>>>,
    values: HashMap<usize, Arc<Vec<Vec4>>>,
}

impl AnimationClip {
    /// The name in the file.
    pub fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// The time of the last key, in seconds. It is 0 for a clip that holds a single pose.
    pub fn duration(&self) -> f32 {
        self.0.duration
    }

    /// Where the clip is after playing in a loop for `seconds`.
    pub fn looped(&self, seconds: f32) -> f32 {
        if self.duration() > 0.0 { seconds.rem_euclid(self.duration()) } else { 0.0 }
    }

    pub(super) fn read(
        document: &Document<'_>,
        rig: &Arc<Rig>,
        known: &mut Keys,
        index: usize,
    ) -> Result<Self> {
        let source = &document.root.animations[index];
        let name = || label("animation", index, &source.name);
        let (mut channels, mut duration) = (Vec::new(), 0.0f32);
        for (number, channel) in source.channels.iter().enumerate() {
            let channel = Channel::read(document, known, source, channel)
                .map_err(|e| e.about(format_args!("{}, channel {number}", name())))?;
            if let Some(channel) = channel {
                duration = duration.max(channel.times[channel.times.len() - 1]);
                channels.push(channel);
            }
        }
        let clip = Clip { name: source.name.clone(), duration, channels, rig: Arc::clone(rig) };
        Ok(Self(Arc::new(clip)))
    }

    pub(super) fn rig(&self) -> &Arc<Rig> {
        &self.0.rig
    }

    /// Overwrites what the clip animates.
    pub(super) fn apply(&self, seconds: f32, locals: &mut [NodeTransform]) {
        for channel in &self.0.channels {
            let (value, local) = (channel.sample(seconds), &mut locals[channel.node]);
            match channel.target {
                Target::Translation => local.translation = value.truncate(),
                Target::Rotation => local.rotation = unit(Quat::from_vec4(value)),
                Target::Scale => local.scale = value.truncate(),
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
    /// `None` for a channel that moves no node.
    fn read(
        document: &Document<'_>,
        read: &mut Keys,
        animation: &json::Animation,
        channel: &json::animation::Channel,
    ) -> Result<Option<Self>> {
        let (target, kind) = match channel.target.path {
            Checked::Valid(Property::Translation) => (Target::Translation, Type::Vec3),
            Checked::Valid(Property::Rotation) => (Target::Rotation, Type::Vec4),
            Checked::Valid(Property::Scale) => (Target::Scale, Type::Vec3),
            Checked::Valid(Property::MorphTargetWeights) | Checked::Invalid => return Ok(None),
        };
        item(&document.root.nodes, channel.target.node, "node")?;
        let sampler = item(&animation.samplers, channel.sampler, "sampler")?;
        let interpolation = known(&sampler.interpolation, "interpolation")?;
        let input = Accessor::open(document, sampler.input, &[Type::Scalar])?;
        let output = Accessor::open(document, sampler.output, &[kind])?;

        let (keys, count) = (input.count(), output.count());
        let needed = keys * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        ensure!(keys > 0, Content, "it has no keys");
        ensure!(count == needed, Content, "its {keys} keys need {needed} values, not {count}");
        let times = match read.times.entry(sampler.input.value()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => {
                document.spend::<f32>(keys)?;
                let times = collect_exact((0..keys).map(|key| Ok(input.finite::<1>(key)?[0])))?;
                ensure!(times.is_sorted(), Content, "the times of its keys go backwards");
                place.insert(Arc::new(times)).clone()
            }
        };
        let values = match read.values.entry(sampler.output.value()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => {
                document.spend::<Vec4>(count)?;
                let values =
                    collect_exact((0..count).map(|key| output.finite(key).map(Vec4::from)))?;
                place.insert(Arc::new(values)).clone()
            }
        };
        Ok(Some(Self { node: channel.target.node.value(), target, interpolation, times, values }))
    }

    fn value(&self, key: usize) -> Vec4 {
        match self.interpolation {
            Interpolation::CubicSpline => self.values[key * 3 + 1],
            Interpolation::Linear | Interpolation::Step => self.values[key],
        }
    }

    fn sample(&self, seconds: f32) -> Vec4 {
        let next = self.times.partition_point(|&time| time <= seconds);
        if next == 0 || next == self.times.len() {
            return self.value(next.saturating_sub(1));
        }
        let key = next - 1;
        let span = self.times[next] - self.times[key];
        let t = (seconds - self.times[key]) / span;
        let (from, to) = (self.value(key), self.value(next));
        match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear if self.target == Target::Rotation => {
                unit(Quat::from_vec4(from)).slerp(unit(Quat::from_vec4(to)), t).into()
            }
            Interpolation::Linear => from.lerp(to, t),
            Interpolation::CubicSpline => {
                let (leaving, arriving) = (self.values[key * 3 + 2], self.values[next * 3]);
                let (t2, t3) = (t * t, t * t * t);
                from * (2.0 * t3 - 3.0 * t2 + 1.0)
                    + leaving * (span * (t3 - 2.0 * t2 + t))
                    + to * (3.0 * t2 - 2.0 * t3)
                    + arriving * (span * (t3 - t2))
            }
        }
    }
}
