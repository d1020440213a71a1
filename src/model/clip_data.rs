//! An animation as plain data.

use std::sync::Arc;

use glam::{Quat, Vec3};

/// An animation of a [`ModelData`](super::ModelData).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClipData {
    /// Its name.
    pub name: Option<String>,
    /// What it moves.
    pub channels: Vec<ChannelData>,
    /// Its own JSON.
    pub extras: Option<String>,
}

impl ClipData {
    /// A clip that lasts until the last key of its channels.
    pub fn new(name: &str, channels: Vec<ChannelData>) -> Self {
        Self { name: Some(name.to_owned()), channels, extras: None }
    }
}

/// The keys of one property of one node. Channels may share their lists.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChannelData {
    /// The node that it moves.
    pub node: usize,
    /// The property that it sets.
    pub target: ChannelTarget,
    /// How it gets from key to key; linearly by default.
    pub interpolation: Interpolation,
    /// The time of each key, in seconds and in order.
    pub times: Arc<[f32]>,
    /// The numbers of each key's value, one key after another. For a cubic spline, each key has an
    /// in-tangent, a value and an out-tangent.
    pub values: Arc<[f32]>,
}

impl ChannelData {
    /// A linear channel.
    pub fn new(node: usize, target: ChannelTarget, times: &[f32], values: &[f32]) -> Self {
        let (times, values) = (times.into(), values.into());
        Self { node, target, interpolation: Interpolation::Linear, times, values }
    }

    /// Moves a node through pairs of a time and an offset from its parent.
    pub fn translations(node: usize, keys: impl IntoIterator<Item = (f32, Vec3)>) -> Self {
        Self::of_keys(node, ChannelTarget::Translation, keys)
    }

    /// Turns a node through pairs of a time and a rotation.
    pub fn rotations(node: usize, keys: impl IntoIterator<Item = (f32, Quat)>) -> Self {
        Self::of_keys(node, ChannelTarget::Rotation, keys)
    }

    /// Scales a node through pairs of a time and a scale.
    pub fn scales(node: usize, keys: impl IntoIterator<Item = (f32, Vec3)>) -> Self {
        Self::of_keys(node, ChannelTarget::Scale, keys)
    }

    fn of_keys<T: bytemuck::Pod>(
        node: usize,
        target: ChannelTarget,
        keys: impl IntoIterator<Item = (f32, T)>,
    ) -> Self {
        let (times, values): (Vec<f32>, Vec<T>) = keys.into_iter().unzip();
        Self::new(node, target, &times, bytemuck::cast_slice(&values))
    }
}

/// What a [`ChannelData`] sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChannelTarget {
    /// Three numbers.
    Translation,
    /// A quaternion's x, y, z and w.
    Rotation,
    /// Three numbers.
    Scale,
    /// One number for each morph target of the node's mesh.
    MorphWeights,
}

/// How a [`ChannelData`] gets from key to key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// It holds each key until the next.
    Step,
    /// At an even pace. Rotations take the shorter way.
    #[default]
    Linear,
    /// Along a Hermite spline.
    CubicSpline,
}
