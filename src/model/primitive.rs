//! The vertices and indices of one material, as plain data.

use glam::{Vec2, Vec3, Vec4};

use crate::error::{Result, ensure};
use crate::fallible::{try_collect, try_with_capacity, try_zeroed};
use crate::graphics::PrimitiveType;

pub(crate) const MAX_TARGETS: usize = u16::MAX as usize;

/// A glTF primitive as plain data: triangles, lines or points with one material. Each vertex attribute list is
/// either empty or as long as `positions`.
///
/// Loading converts a file's strips, fans and loops to lists, reverses the winding to clockwise, and removes
/// unreferenced vertices.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PrimitiveData {
    /// The primitive type, which must be a triangle, line or point list.
    pub primitive_type: PrimitiveType,
    /// The vertex indices. Front faces are wound clockwise, as everywhere in this crate.
    pub indices: Vec<u32>,
    /// The vertex positions.
    pub positions: Vec<Vec3>,
    /// The vertex normals. Without them, triangles are flat-shaded, and lines and points are unlit.
    pub normals: Vec<Vec3>,
    /// The vertex tangents: the direction of increasing U, and in w the sign that makes `normal × tangent` point up
    /// the image. If a material needs tangents and there are none, they are generated with MikkTSpace.
    pub tangents: Vec<Vec4>,
    /// The UV sets. The origin is the image's top left.
    pub uvs: Vec<Vec<Vec2>>,
    /// Linear vertex colours, which multiply the base colour.
    pub colors: Vec<Vec4>,
    /// Each vertex's joints, as indices into the joints of the node's skin.
    pub joints: Vec<[u16; 8]>,
    /// The skinning weight of each of those joints. A vertex's weights are normalised to sum to 1.
    pub weights: Vec<[f32; 8]>,
    /// For each morph target, the vertices that it moves. There are at most 65,535 targets.
    pub morph_targets: Vec<Vec<MorphDelta>>,
    /// The index of the material. `None` is glTF's default, a white, rough metal.
    pub material: Option<usize>,
    /// Pairs of a variant index and the material index that the primitive has in that variant.
    pub variant_materials: Vec<(usize, usize)>,
    /// Whether the normals are face normals, which must be recomputed when skinning or morphing deforms the faces.
    pub flat_shading: bool,
    /// The primitive's glTF `extras`, as JSON text.
    pub extras: Option<String>,
}

/// What a morph target of weight 1 adds to one vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MorphDelta {
    /// The vertex's index.
    pub vertex: u32,
    /// The position offset.
    pub position: Vec3,
    /// The normal offset.
    pub normal: Vec3,
    /// The tangent offset.
    pub tangent: Vec3,
    /// The offsets of UV sets 0 and 1.
    pub uvs: [Vec2; 2],
    /// The colour offset. The morphed colour is clamped to 0 to 1.
    pub color: Vec4,
}

impl MorphDelta {
    /// A delta that changes only the vertex's position.
    pub fn new(vertex: u32, position: Vec3) -> Self {
        Self { vertex, position, ..Self::default() }
    }

    /// In the order of `cna_ModelData` in `shaders/cna/model.glsl`, with the UVs of these two sets.
    pub(crate) fn vectors(&self, uv_sets: [usize; 2]) -> [Vec4; 5] {
        let [a, b, c] = [self.position, self.normal, self.tangent].map(|vector| vector.extend(0.0));
        let [first, second] = uv_sets.map(|set| self.uvs.get(set).copied().unwrap_or_default());
        [a, b, c, (first, second).into(), self.color]
    }
}

impl PrimitiveData {
    /// A primitive with only positions and indices. Front faces are wound clockwise.
    pub fn new(primitive_type: PrimitiveType, positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self {
            primitive_type,
            indices,
            positions,
            normals: Vec::new(),
            tangents: Vec::new(),
            uvs: Vec::new(),
            colors: Vec::new(),
            joints: Vec::new(),
            weights: Vec::new(),
            morph_targets: Vec::new(),
            material: None,
            variant_materials: Vec::new(),
            flat_shading: false,
            extras: None,
        }
    }

    pub(crate) fn has_triangles(&self) -> bool {
        self.primitive_type == PrimitiveType::TriangleList
    }

    /// The indices of the default material and then of each variant's.
    pub(crate) fn materials(&self) -> impl Iterator<Item = usize> + Clone {
        self.material.into_iter().chain(self.variant_materials.iter().map(|pair| pair.1))
    }

    pub(super) fn check(&self) -> Result<()> {
        let (kind, count) = (self.primitive_type, self.positions.len());
        let corners = match kind {
            PrimitiveType::TriangleList => 3,
            PrimitiveType::LineList => 2,
            PrimitiveType::PointList => 1,
            PrimitiveType::TriangleStrip | PrimitiveType::LineStrip => 0,
        };
        ensure!(corners > 0, InvalidArgument, "it is a {kind:?}, and must be a list");
        let length = self.indices.len();
        ensure!(
            length.is_multiple_of(corners),
            InvalidArgument,
            "{length} indices make no whole {kind:?}"
        );
        let lists = [
            ("normals", self.normals.len()),
            ("tangents", self.tangents.len()),
            ("colors", self.colors.len()),
            ("joints", self.joints.len()),
        ];
        for (name, length) in lists.into_iter().chain(self.uvs.iter().map(|set| ("uvs", set.len())))
        {
            let fits = length == 0 || length == count;
            ensure!(fits, InvalidArgument, "it has {length} {name} for {count} positions");
        }
        let (joints, weights) = (self.joints.len(), self.weights.len());
        ensure!(joints == weights, InvalidArgument, "it has {weights} weights for {joints} joints");
        let targets = self.morph_targets.len();
        ensure!(
            targets <= MAX_TARGETS,
            OutOfRange,
            "{targets} morph targets are over the limit of {MAX_TARGETS}"
        );

        let deltas = || self.morph_targets.iter().flatten();
        let last = self.indices.iter().copied().chain(deltas().map(|delta| delta.vertex)).max();
        if let Some(index) = last {
            let fits = (index as usize) < count;
            ensure!(fits, InvalidArgument, "index {index} is past its {count} vertices");
        }
        for (name, bad) in [
            ("position", self.positions.iter().position(|position| !position.is_finite())),
            ("colour", self.colors.iter().position(|color| !color.is_finite())),
            ("weight", self.weights.iter().position(|set| set.iter().any(|w| !w.is_finite()))),
            (
                "morph delta",
                deltas()
                    .find(|delta| delta.vectors([0, 1]).iter().any(|vector| !vector.is_finite()))
                    .map(|delta| delta.vertex as usize),
            ),
        ] {
            ensure!(
                bad.is_none(),
                InvalidArgument,
                "vertex {} has a {name} that is not finite",
                bad.unwrap_or(0)
            );
        }
        Ok(())
    }

    /// A vertex's joints in descending order of weight, with the weights normalised to sum to 1.
    pub(super) fn influences(&self, vertex: usize) -> [(u16, f32); 8] {
        let (joints, weights) = (self.joints[vertex], self.weights[vertex]);
        let mut pairs: [(u16, f32); 8] =
            std::array::from_fn(
                |i| if weights[i] > 0.0 { (joints[i], weights[i]) } else { (0, 0.0) },
            );
        pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
        // A vertex that was never weighted follows the first joint, rather than collapsing.
        if pairs[0].1 == 0.0 {
            pairs[0].1 = 1.0;
        }
        let total: f64 = pairs.iter().map(|&(_, weight)| f64::from(weight)).sum();
        pairs.map(|(joint, weight)| (joint, (f64::from(weight) / total) as f32))
    }

    /// Reorders the vertices so that vertex `i` is a copy of `sources[i]`. The indices are not changed.
    pub(super) fn gather(&mut self, sources: &[u32]) -> Result<()> {
        fn pick<T: Copy>(list: &mut Vec<T>, sources: &[u32]) -> Result<()> {
            if !list.is_empty() {
                *list = try_collect(sources.iter().map(|&source| Ok(list[source as usize])))?;
            }
            Ok(())
        }
        if !self.morph_targets.is_empty() {
            let (starts, copies) =
                grouped(self.positions.len(), || sources.iter().copied().zip(0..))?;
            let copies_of = |delta: &MorphDelta| {
                &copies[starts[delta.vertex as usize]..starts[delta.vertex as usize + 1]]
            };
            for target in &mut self.morph_targets {
                let count: usize = target.iter().map(|delta| copies_of(delta).len()).sum();
                let mut spread: Vec<MorphDelta> = try_with_capacity(count)?;
                for delta in target.iter() {
                    spread.extend(
                        copies_of(delta).iter().map(|&vertex| MorphDelta { vertex, ..*delta }),
                    );
                }
                *target = spread;
            }
        }
        pick(&mut self.positions, sources)?;
        pick(&mut self.normals, sources)?;
        pick(&mut self.tangents, sources)?;
        pick(&mut self.colors, sources)?;
        pick(&mut self.joints, sources)?;
        pick(&mut self.weights, sources)?;
        self.uvs.iter_mut().try_for_each(|set| pick(set, sources))
    }
}

/// A counting sort of values by their keys, which are below `key_count`. Returns the start offset of each key,
/// followed by the end offset, and the sorted values.
pub(super) fn grouped<T: bytemuck::Zeroable, I: Iterator<Item = (u32, T)>>(
    key_count: usize,
    pairs: impl Fn() -> I,
) -> Result<(Vec<usize>, Vec<T>)> {
    let mut starts: Vec<usize> = try_zeroed(key_count + 2)?;
    pairs().for_each(|(key, _)| starts[key as usize + 2] += 1);
    (2..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
    let mut values: Vec<T> = try_zeroed(starts.pop().unwrap_or(0))?;
    for (key, value) in pairs() {
        values[starts[key as usize + 1]] = value;
        starts[key as usize + 1] += 1;
    }
    Ok((starts, values))
}
