//! Bounding boxes of a primitive in any pose, computed without visiting its vertices.

use foldhash::HashMap;
use glam::{Mat4, Vec3, Vec4};

use super::cpu_mesh::Influences;
use crate::math::bounds::BoundingBox;

pub(super) struct DeformedBounds {
    bounds: BoundingBox,
    /// For each morph target, the bounds of its offsets.
    morphs: Vec<BoundingBox>,
    /// The largest number of morph targets that move any one vertex.
    overlap: f32,
    /// For each bone, the bounds of all the vertices that it influences.
    bone_bounds: Vec<SplatBox>,
    clusters: Vec<Cluster>,
}

/// A box's centre and half extents, with each element splatted across a `Vec4` to multiply a matrix column.
type SplatBox = [Vec4; 6];

fn splat_box(bounds: BoundingBox) -> SplatBox {
    let both = [bounds.center(), bounds.size() / 2.0];
    std::array::from_fn(|index| Vec4::splat(both[index / 3][index % 3]))
}

/// The vertices that have the same two strongest bones.
struct Cluster {
    strongest: usize,
    bounds: BoundingBox,
    secondaries: Vec<SecondaryBone>,
}

/// The influence on a cluster of a bone other than its strongest.
struct SecondaryBone {
    bone: usize,
    greatest_weight: f32,
    /// The bounds of the cluster's vertices that the bone influences.
    bounds: BoundingBox,
}

impl DeformedBounds {
    pub fn new(
        positions: &[Vec3],
        influences: &[Influences],
        bone_count: usize,
        morphs: &[Vec<(u32, Vec3)>],
    ) -> Self {
        let mut bone_bounds = vec![BoundingBox::EMPTY; bone_count];
        let mut clusters: Vec<Cluster> = Vec::new();
        let mut cluster_numbers: HashMap<[u16; 2], usize> = HashMap::default();
        let mut secondary_numbers: HashMap<[usize; 2], usize> = HashMap::default();
        for (&position, influences) in positions.iter().zip(influences) {
            let [first, second, ..] = influences.bones;
            let key = [first, if influences.weights[1] > 0.0 { second } else { first }];
            let number = *cluster_numbers.entry(key).or_insert_with(|| {
                let (strongest, bounds) = (first.into(), BoundingBox::EMPTY);
                clusters.push(Cluster { strongest, bounds, secondaries: Vec::new() });
                clusters.len() - 1
            });
            let Cluster { strongest, bounds, secondaries } = &mut clusters[number];
            bounds.include(position);
            bone_bounds[*strongest].include(position);
            // A file may list the same joint twice for one vertex.
            let weight_of = |bone: usize| -> f32 {
                influences.iter().filter(|pair| pair.0 == bone).map(|pair| pair.1).sum()
            };
            for (bone, _) in influences.iter().filter(|pair| pair.0 != *strongest) {
                bone_bounds[bone].include(position);
                let secondary = *secondary_numbers.entry([number, bone]).or_insert_with(|| {
                    secondaries.push(SecondaryBone {
                        bone,
                        greatest_weight: 0.0,
                        bounds: BoundingBox::EMPTY,
                    });
                    secondaries.len() - 1
                });
                secondaries[secondary].greatest_weight =
                    secondaries[secondary].greatest_weight.max(weight_of(bone));
                secondaries[secondary].bounds.include(position);
            }
        }
        let bounds_of = |target: &Vec<(u32, Vec3)>| {
            let offsets = target.iter().map(|&(_, offset)| offset);
            BoundingBox::from_points(offsets.chain([Vec3::ZERO])).unwrap_or_default()
        };
        let bounds = BoundingBox::from_points(positions.iter().copied()).unwrap_or_default();
        let mut movers = vec![0u16; if morphs.is_empty() { 0 } else { positions.len() }];
        for &(vertex, _) in morphs.iter().flatten().filter(|(_, offset)| *offset != Vec3::ZERO) {
            movers[vertex as usize] = movers[vertex as usize].saturating_add(1);
        }
        let bone_bounds = bone_bounds.into_iter().map(splat_box).collect();
        let overlap = movers.into_iter().max().unwrap_or(0).into();
        Self {
            bounds,
            morphs: morphs.iter().map(bounds_of).collect(),
            overlap,
            bone_bounds,
            clusters,
        }
    }

    /// Returns a function that expands a box by the furthest that the morph targets can move a vertex.
    #[inline]
    fn morphed(&self, weights: &[f32]) -> impl Fn(BoundingBox) -> BoundingBox + use<> {
        let (mut sum, mut widest) = (BoundingBox::default(), BoundingBox::default());
        for (offsets, &weight) in self.morphs.iter().zip(weights) {
            let (a, b) = (offsets.min * weight, offsets.max * weight);
            let (min, max) = (a.min(b), a.max(b));
            sum = BoundingBox { min: sum.min + min, max: sum.max + max };
            widest = widest.union(BoundingBox { min, max });
        }
        let low = sum.min.max(widest.min * self.overlap);
        let high = sum.max.min(widest.max * self.overlap);
        move |bounds| BoundingBox { min: bounds.min + low, max: bounds.max + high }
    }

    #[inline]
    pub fn unskinned(&self, weights: &[f32]) -> BoundingBox {
        self.morphed(weights)(self.bounds)
    }

    /// Loose bounds: a skinned vertex lies in the convex hull of its positions under each bone alone.
    #[inline]
    pub fn skinned_loose(&self, weights: &[f32], bones: &[Mat4]) -> BoundingBox {
        let widening =
            (!weights.is_empty()).then(|| splat_box(self.morphed(weights)(BoundingBox::default())));
        let (mut min, mut max) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
        for (reach, Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w }) in
            self.bone_bounds.iter().zip(bones)
        {
            let at =
                |i: usize| widening.as_ref().map_or(reach[i], |widening| reach[i] + widening[i]);
            let center = x * at(0) + y * at(1) + z * at(2) + w;
            let half = x.abs() * at(3) + y.abs() * at(4) + z.abs() * at(5);
            (min, max) = (min.min(center - half), max.max(center + half));
        }
        BoundingBox { min: min.truncate(), max: max.truncate() }
    }

    /// Tight bounds: a skinned vertex is its position under its strongest bone, plus each other bone's weight times
    /// that bone's difference from the strongest. This is exact at rest, and stays close where weights are small.
    pub fn skinned_tight(&self, weights: &[f32], bones: &[Mat4]) -> BoundingBox {
        let morphed = self.morphed(weights);
        let of_cluster = |cluster: &Cluster| {
            let strongest = bones[cluster.strongest];
            let mut bounds = morphed(cluster.bounds).transformed(strongest);
            for secondary in &cluster.secondaries {
                let difference =
                    morphed(secondary.bounds).transformed(bones[secondary.bone] - strongest);
                bounds.min += difference.min.min(Vec3::ZERO) * secondary.greatest_weight;
                bounds.max += difference.max.max(Vec3::ZERO) * secondary.greatest_weight;
            }
            bounds
        };
        let close =
            self.clusters.iter().map(of_cluster).fold(BoundingBox::EMPTY, BoundingBox::union);
        let rough = self.skinned_loose(weights, bones);
        BoundingBox { min: close.min.max(rough.min), max: close.max.min(rough.max) }
    }
}
