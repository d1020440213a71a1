//! An animation as plain data.

use std::sync::Arc;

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
