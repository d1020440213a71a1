//! Retargets a clip or a pose to another model with the same joint names.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::clip::{AnimationClip, Channel, Clip, Values};
use super::clip_data::Interpolation;
use super::handle::Model;
use super::pose::Pose;
use super::rig::{ModelNode, Rig};
use crate::error::{Result, ensure};

impl Model {
    /// Retargets another model's clip to this model, so that characters can share an animation. A file that
    /// contains only animations loads as a model with nothing to draw.
    ///
    /// Nodes are matched by name, and so are morph targets where both models name them. Rotations are copied
    /// unchanged, so the two skeletons' joints must have the same axes. Translations and scales are relative to the
    /// rest pose, so this model keeps its proportions, and a taller one takes longer strides. Channels with no
    /// match are dropped, with a warning to `log`.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if none of the animated nodes has a match. The
    /// message lists their names.
    pub fn retarget(&self, clip: &AnimationClip) -> Result<AnimationClip> {
        let (Clip { name, duration, channels, rig: source }, rig) = (&*clip.0, &self.shared.rig);
        let matches = matching_nodes(source, rig);

        let (mut fitted, mut unmatched): (Vec<Channel>, Vec<&str>) = Default::default();
        for channel in channels {
            let from = &source.nodes[channel.node];
            match matches[channel.node].and_then(|node| fit(channel, from, node, &rig.nodes[node]))
            {
                Some(channel) => fitted.push(channel),
                None => unmatched.push(from.name().unwrap_or("")),
            }
        }
        unmatched.dedup();
        unmatched.truncate(100);
        ensure!(
            !fitted.is_empty() || channels.is_empty(),
            InvalidArgument,
            "the model has none of the nodes that the clip animates: {unmatched:?}"
        );
        if !unmatched.is_empty() {
            log::warn!(
                "the clip animates {unmatched:?}, which the model lacks; those channels are dropped"
            );
        }
        let (name, duration, rig) = (name.clone(), *duration, rig.clone());
        Ok(AnimationClip(Arc::new(Clip { name, duration, channels: fitted, rig })))
    }
}

/// For each node of `source`, the node of `target` with the same name. Duplicate names are matched in order.
fn matching_nodes(source: &Rig, target: &Rig) -> Vec<Option<usize>> {
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, node) in target.nodes.iter().enumerate().rev() {
        node.name().inspect(|name| by_name.entry(name).or_default().push(index));
    }
    source.nodes.iter().map(|node| by_name.get_mut(node.name()?)?.pop()).collect()
}

/// A pose that copies the poses of another model with the same skeleton.
#[derive(Clone, Debug)]
pub(crate) struct PoseFollower {
    /// Pairs of a leader's node and the matching follower's node.
    pairs: Vec<(usize, usize)>,
    pose: Pose,
}

impl PoseFollower {
    /// Unnamed nodes are matched by index, if the two models have the same number of nodes.
    pub fn new(leader: &Model, follower: &Model) -> Self {
        let (source, target) = (&leader.shared.rig, &follower.shared.rig);
        let unnamed = |index: usize| {
            let is_alike = source.nodes.len() == target.nodes.len()
                && source.nodes[index].name().or(target.nodes[index].name()).is_none();
            is_alike.then_some(index)
        };
        let matches = matching_nodes(source, target).into_iter().enumerate();
        let pairs = matches.filter_map(|(from, to)| Some((from, to.or_else(|| unnamed(from))?)));
        Self { pairs: pairs.collect(), pose: follower.rest_pose() }
    }

    /// `leader` must be a pose of the leader model. A node that is at rest there gets the follower's rest transform.
    pub fn follow(&mut self, leader: &Pose) -> &Pose {
        let Pose { rig, locals, weights } = &mut self.pose;
        for &(from, to) in &self.pairs {
            let (source, target) = (&leader.rig.nodes[from], &rig.nodes[to]);
            let local = leader.locals[from];
            locals[to] = if local == source.rest { target.rest } else { local };
            if source.weights.len() == target.weights.len() {
                weights[target.weights.clone()]
                    .copy_from_slice(&leader.weights[source.weights.clone()]);
            }
        }
        &self.pose
    }
}

fn fit(channel: &Channel, from: &ModelNode, node: usize, to: &ModelNode) -> Option<Channel> {
    // A spline's tangents are derivatives, so they are scaled but not offset.
    let is_tangent =
        |index: usize| channel.interpolation == Interpolation::CubicSpline && index % 3 != 1;
    let mapped = |keys: &Arc<[Vec4]>, factor: Vec3, offset: Vec3| -> Arc<[Vec4]> {
        if (factor, offset) == (Vec3::ONE, Vec3::ZERO) {
            return keys.clone();
        }
        let offset = |index: usize| if is_tangent(index) { Vec3::ZERO } else { offset };
        keys.iter()
            .enumerate()
            .map(|(i, key)| (key.truncate() * factor + offset(i)).extend(0.0))
            .collect()
    };
    let ratio = |to: f32, from: f32| if from.abs() > 1e-6 && to != 0.0 { to / from } else { 1.0 };
    let values = match &channel.values {
        Values::Rotation(keys) => Values::Rotation(keys.clone()),
        Values::Translation(keys) => {
            let (from, to) = (from.rest.translation, to.rest.translation);
            let factor = ratio(to.length(), from.length());
            Values::Translation(mapped(keys, Vec3::splat(factor), to - from * factor))
        }
        Values::Scale(keys) => {
            let factor = [0, 1, 2].map(|axis| ratio(to.rest.scale[axis], from.rest.scale[axis]));
            Values::Scale(mapped(keys, factor.into(), Vec3::ZERO))
        }
        Values::Weights(keys) => {
            let (count, names) = (from.weights.len(), from.morph_names());
            let source = |target: usize| match to.morph_names().get(target) {
                Some(name) if !names.is_empty() => names.iter().position(|known| known == name),
                _ => (count == to.weights.len()).then_some(target),
            };
            let sources: Vec<Option<usize>> = (0..to.weights.len()).map(source).collect();
            sources.iter().flatten().next()?;
            let row = |(index, key): (usize, &[f32])| -> Vec<f32> {
                let rest =
                    to.rest_weights.iter().map(|&rest| if is_tangent(index) { 0.0 } else { rest });
                sources
                    .iter()
                    .zip(rest)
                    .map(|(source, rest)| source.map_or(rest, |i| key[i]))
                    .collect()
            };
            Values::Weights(keys.chunks_exact(count).enumerate().flat_map(row).collect())
        }
    };
    Some(Channel { node, values, ..channel.clone() })
}
