//! The CPU copy of a primitive, for bounds and ray casts.

use std::collections::HashMap;

use glam::Vec3;

use super::deformed_bounds::DeformedBounds;
use super::primitive::PrimitiveData;
use crate::error::Result;
use crate::fallible::try_collect;

/// A vertex's bones in descending order of weight. The weights sum to 1.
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
    /// One per vertex, or empty if the primitive is not skinned.
    pub(super) influences: Vec<Influences>,
    /// The skin's joint index for each bone. Only joints that influence a vertex become bones, so a large skeleton
    /// adds little to each draw.
    pub(super) joints: Vec<u16>,
    /// For each morph target, the vertices that it moves and their offsets.
    pub(super) morphs: Vec<Vec<(u32, Vec3)>>,
    pub(super) bounds: DeformedBounds,
}

impl CpuMesh {
    /// `primitive` must already be validated.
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
