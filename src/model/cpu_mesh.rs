//! What of a primitive stays in memory, for its bounds and for rays.

use std::collections::HashMap;

use glam::Vec3;

use super::deformed_bounds::DeformedBounds;
use super::primitive::PrimitiveData;
use crate::error::Result;
use crate::fallible::try_collect;

/// A vertex's bones from the strongest on, with weights that add up to 1.
#[derive(Clone, Copy)]
pub(super) struct Influences {
    pub bones: [u16; 8],
    pub weights: [f32; 8],
}

impl Influences {
    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> + Clone + use<> {
        self.bones.into_iter().map(usize::from).zip(self.weights).take_while(|pair| pair.1 > 0.0)
    }
}

pub(crate) struct CpuMesh {
    pub(super) positions: Vec<Vec3>,
    pub(super) indices: Vec<u32>,
    /// For each vertex, or empty.
    pub(super) influences: Vec<Influences>,
    /// For each bone, its joint in a skin. Only those that move a vertex are bones, so that a large
    /// skeleton costs each draw little.
    pub(super) joints: Vec<u16>,
    /// For each target, the vertices that it moves, and how far.
    pub(super) morphs: Vec<Vec<(u32, Vec3)>>,
    pub(super) bounds: DeformedBounds,
}

impl CpuMesh {
    /// The primitive has been checked.
    pub(super) fn new(primitive: &PrimitiveData) -> Result<Self> {
        let (mut joints, mut numbers): (Vec<u16>, HashMap<u16, u16>) = Default::default();
        let mut bone = |joint: u16| {
            *numbers.entry(joint).or_insert_with(|| {
                joints.push(joint);
                (joints.len() - 1) as u16
            })
        };
        // Bone 0 decides whether the skeleton counts as mirrored.
        if let (Some(&first), false) = (primitive.indices.first(), primitive.joints.is_empty()) {
            bone(primitive.influences(first as usize)[0].0);
        }
        let influences = try_collect((0..primitive.joints.len()).map(|vertex| {
            let pairs = primitive.influences(vertex);
            let bones = pairs.map(|(joint, weight)| if weight > 0.0 { bone(joint) } else { 0 });
            Ok(Influences { bones, weights: pairs.map(|pair| pair.1) })
        }))?;
        let morphs = primitive.morph_targets.iter().map(|target| {
            try_collect(target.iter().map(|delta| Ok((delta.vertex, delta.position))))
        });
        let morphs: Vec<Vec<(u32, Vec3)>> = morphs.collect::<Result<_>>()?;
        Ok(Self {
            bounds: DeformedBounds::new(&primitive.positions, &influences, joints.len(), &morphs),
            positions: try_collect(primitive.positions.iter().copied().map(Ok))?,
            indices: try_collect(primitive.indices.iter().copied().map(Ok))?,
            influences,
            joints,
            morphs,
        })
    }
}
