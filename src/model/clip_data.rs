//! An animation as plain data.

use std::sync::Arc;

use glam::{Quat, Vec3};

/// An animation of a [`ModelData`](super::ModelData).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClipData {
    /// The clip's name.
    pub name: Option<String>,
    /// The channels, one for each animated property.
    pub channels: Vec<ChannelData>,
    /// The clip's glTF `extras`, as JSON text.
    pub extras: Option<String>,
}

impl ClipData {
    /// A clip that lasts until the last keyframe of its channels.
    pub fn new(name: &str, channels: Vec<ChannelData>) -> Self {
        Self { name: Some(name.to_owned()), channels, extras: None }
    }
}

/// The keyframes of one property of one node. Channels may share their arrays.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChannelData {
    /// The index of the animated node.
    pub node: usize,
    /// The animated property.
    pub target: ChannelTarget,
    /// The interpolation between keyframes; linear by default.
    pub interpolation: Interpolation,
    /// The time of each keyframe, in seconds and in ascending order.
    pub times: Arc<[f32]>,
    /// The keyframe values, flattened. For a cubic spline, each keyframe has an in-tangent, a value and an out-tangent.
    pub values: Arc<[f32]>,
}

impl ChannelData {
    /// A channel with linear interpolation.
    pub fn new(node: usize, target: ChannelTarget, times: &[f32], values: &[f32]) -> Self {
        let (times, values) = (times.into(), values.into());
        Self { node, target, interpolation: Interpolation::Linear, times, values }
    }

    /// A linear translation channel, from pairs of a time in seconds and an offset from the parent.
    pub fn translations(node: usize, keys: impl IntoIterator<Item = (f32, Vec3)>) -> Self {
        Self::of_keys(node, ChannelTarget::Translation, keys)
    }

    /// A linear rotation channel, from pairs of a time in seconds and a rotation.
    pub fn rotations(node: usize, keys: impl IntoIterator<Item = (f32, Quat)>) -> Self {
        Self::of_keys(node, ChannelTarget::Rotation, keys)
    }

    /// A linear scale channel, from pairs of a time in seconds and a scale.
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

/// The node property that a [`ChannelData`] animates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChannelTarget {
    /// The translation: three floats per value.
    Translation,
    /// The rotation: a quaternion's x, y, z and w per value.
    Rotation,
    /// The scale: three floats per value.
    Scale,
    /// The morph weights: one float per morph target of the node's mesh.
    MorphWeights,
}

/// How a [`ChannelData`] interpolates between keyframes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// No interpolation: each keyframe lasts until the next.
    Step,
    /// Linear interpolation. Rotations use slerp, along the shortest path.
    #[default]
    Linear,
    /// Cubic Hermite spline interpolation.
    CubicSpline,
}
