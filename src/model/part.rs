//! A model's meshes on the device.

use std::cell::{Cell, OnceCell};
use std::fmt;
use std::rc::Rc;

use glam::{Vec2, Vec3, Vec4};

use super::buffers::{PartIndices, PartVertices};
use super::cpu_mesh::CpuMesh;
use super::deformation::{MeshNode, PosedPrimitive};
use super::material::MaterialMap;
use super::oriented_bounds::OrientedBounds;
use super::primitive::{MorphDelta, PrimitiveData, grouped};
use super::triangle_order::Sides;
use super::vertex::{ModelVertex, frame, pack};
use crate::error::{Result, ensure};
use crate::fallible::{try_to_vec, try_with_capacity};
use crate::graphics::mesh_streams::DeformationStream;
use crate::graphics::{
    DataTexture, GraphicsDevice, MeshStreams, PooledMesh, PrimitiveType, Primitives, Texture2D,
    digest,
};
use crate::math::bounds::BoundingBox;

/// A node's mesh, as XNA's `ModelMesh` is a bone's. Nodes with the same mesh share its parts.
pub struct ModelMesh {
    pub(super) name: Option<String>,
    pub(crate) mesh_node: MeshNode,
    pub(crate) parts: Rc<[ModelMeshPart]>,
    /// Whether one of the model's clips moves its node, or an ancestor of that.
    pub(crate) is_animated: bool,
}

impl ModelMesh {
    /// The mesh's name, which need not be its node's.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The index of the node that shows it.
    pub fn node(&self) -> usize {
        self.mesh_node.node
    }

    /// One for each of its primitives that has anything to draw.
    pub fn parts(&self) -> &[ModelMeshPart] {
        &self.parts
    }
}

impl fmt::Debug for ModelMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut mesh = f.debug_struct("ModelMesh");
        mesh.field("name", &self.name).field("node", &self.node()).field("parts", &self.parts);
        mesh.finish()
    }
}

/// The vertices and indices of one material.
pub struct ModelMeshPart {
    primitive_type: PrimitiveType,
    vertices: PartVertices,
    indices: PartIndices,
    /// Parts of one kind can be in one multi-draw, unless they are deformed.
    pub(crate) kind: u64,
    /// The revision of the batch that last drew it, and the number that it has there.
    pub(crate) last_drawn: Cell<(u64, u32)>,
    material: usize,
    variant_materials: Vec<(usize, usize)>,
    /// The primitive's sets that have become a vertex's two.
    uv_sets: [usize; 2],
    table: DataTexture,
    /// Whether that holds anything.
    pub(crate) has_model_data: bool,
    /// How many of the table's vectors a vertex has for a target that moves it.
    morph_stride: usize,
    pub(crate) has_normals: bool,
    pub(crate) has_tangents: bool,
    pub(crate) has_colors: bool,
    pub(crate) has_second_uv: bool,
    is_flat: bool,
    pub(crate) cpu_mesh: CpuMesh,
    /// Around each run of triangles, once a ray has needed them.
    pub(super) runs: OnceCell<Vec<BoundingBox>>,
    pub(super) sides: OnceCell<Sides>,
    pub(super) oriented_bounds: OnceCell<Box<OrientedBounds>>,
}

impl ModelMeshPart {
    /// A list of triangles, lines or points.
    pub fn primitive_type(&self) -> PrimitiveType {
        self.primitive_type
    }

    /// Its vertices, before any morph or skin. Bounds and rays do not see a change to them.
    pub fn vertex_buffer(&self) -> &PartVertices {
        &self.vertices
    }

    /// Its indices, all of which are drawn.
    pub fn index_buffer(&self) -> &PartIndices {
        &self.indices
    }

    /// Both buffers, for [`GraphicsDevice::draw_primitives`].
    #[inline]
    pub fn primitives(&self) -> Primitives<'_> {
        Primitives::new(self.primitive_type, &self.vertices).with_indices(&self.indices)
    }

    /// The index of its material in [`Model::materials`](crate::Model::materials).
    pub fn material(&self) -> usize {
        self.material
    }

    /// Around its vertices, before any morph or skin.
    #[inline]
    pub fn bounds(&self) -> BoundingBox {
        self.cpu_mesh.bounds.unskinned(&[])
    }

    #[inline]
    pub(crate) fn mesh(&self) -> &PooledMesh {
        &self.vertices.0
    }

    #[inline]
    pub(crate) fn material_in(&self, variant: Option<usize>) -> usize {
        let pair = self.variant_materials.iter().find(|pair| Some(pair.0) == variant);
        pair.map_or(self.material, |pair| pair.1)
    }

    #[inline]
    pub(crate) fn is_solid(&self) -> bool {
        self.primitive_type == PrimitiveType::TriangleList
    }

    /// The normals of faces that were worked out on loading hold only while those keep their shape.
    pub(crate) fn is_shaded_flat(&self, is_deformed: bool) -> bool {
        self.is_flat && self.is_solid() && is_deformed
    }

    /// Its materials and their variants may between them ask for more sets than a vertex holds.
    pub(crate) fn check_uv_set(&self, map: &MaterialMap) -> Result<()> {
        let ([first, second], set) = (self.uv_sets, map.uv_set);
        ensure!(
            set == first || set == second,
            Unsupported,
            "a map uses UV set {set}, but its primitive is at the limit of 2 sets, {first} and {second}"
        );
        Ok(())
    }

    /// Which of a vertex's two sets a map takes.
    pub(crate) fn uv_slot(&self, uv_set: usize) -> u8 {
        u8::from(self.uv_sets[1] == uv_set)
    }

    /// What `cna_ModelLayout` in `shaders/cna/model.glsl` holds.
    pub(crate) fn layout(&self, posed: &PosedPrimitive<'_>, pose_start: usize) -> Vec3 {
        Vec3::from([pose_start, posed.bones.len(), self.morph_stride].map(|count| count as f32))
    }

    pub(crate) fn table<'a>(&'a self, blank: &'a Texture2D) -> &'a Texture2D {
        self.table.or(blank)
    }

    /// The primitive has been checked and completed, and has indices. Returns what is to be uploaded, and
    /// what makes the part once it has been.
    pub(super) fn prepare(
        device: &mut GraphicsDevice,
        primitive: &PrimitiveData,
        material: usize,
        uv_sets: [usize; 2],
    ) -> Result<(MeshStreams, impl FnOnce(PooledMesh) -> Self + use<>)> {
        let (cpu_mesh, count) = (CpuMesh::new(primitive)?, primitive.positions.len());
        let targets = &primitive.morph_targets;
        let last_used =
            |delta: &MorphDelta| delta.vectors(uv_sets).iter().rposition(|&v| v != Vec4::ZERO);
        let morph_stride = match targets.iter().flatten().filter_map(last_used).max() {
            Some(last) => last + 1,
            None => usize::from(!targets.is_empty()),
        };
        let (starts, deltas) = grouped(if targets.is_empty() { 0 } else { count }, || {
            targets.iter().zip(0u32..).flat_map(|(deltas, target)| {
                deltas.iter().zip(0u32..).map(move |(delta, at)| (delta.vertex, [target, at]))
            })
        })?;
        let pairs_of =
            |vertex: usize| cpu_mesh.influences.get(vertex).into_iter().flat_map(|i| i.iter());
        let extra_of = |vertex: usize| pairs_of(vertex).skip(4).count().div_ceil(2);
        let extras: usize = (0..cpu_mesh.influences.len()).map(extra_of).sum();

        let mut vectors: Vec<Vec4> = try_with_capacity(extras + deltas.len() * morph_stride)?;
        let mut vertices: Vec<ModelVertex> = try_with_capacity(count)?;
        for index in 0..count {
            let mut vertex = surface(primitive, index, uv_sets);
            let moves = starts.get(index..index + 2).map_or(&[][..], |at| &deltas[at[0]..at[1]]);
            let (start, extra) = (vectors.len(), extra_of(index));
            ensure!(
                moves.is_sorted_by(|a, b| a[0] < b[0]),
                InvalidArgument,
                "a morph target names vertex {index} twice"
            );
            let record =
                [start % DataTexture::WIDTH, start / DataTexture::WIDTH, extra, moves.len()];
            vertex.deformation.record = record.map(|number| number as u16);
            if let Some(influences) = cpu_mesh.influences.get(index) {
                let (bones, weights) = (influences.bones, influences.weights);
                vertex.deformation.weights.copy_from_slice(&weights[..4]);
                vertex.deformation.bones =
                    [0, 1].map(|byte| [0, 1, 2, 3].map(|i| bones[i].to_le_bytes()[byte]));
                let pair = |i: usize| Vec2::new(bones[i].into(), weights[i]);
                vectors.extend(
                    [4, 6].into_iter().take(extra).map(|i| Vec4::from((pair(i), pair(i + 1)))),
                );
            }
            for &[target, at] in moves {
                let mut offsets = targets[target as usize][at as usize].vectors(uv_sets);
                offsets[0].w = target as f32;
                vectors.extend(&offsets[..morph_stride]);
            }
            vertices.push(vertex);
        }
        let mut table = DataTexture::default();
        table.write(device, &vectors)?;
        let has_colors = !primitive.colors.is_empty() || morph_stride == 5;
        let has_second_uv = primitive.uvs.get(uv_sets[1]).is_some_and(|uvs| !uvs.is_empty());
        let is_deformable = !cpu_mesh.influences.is_empty() || !targets.is_empty();
        let streams = pack(&vertices, [has_second_uv, has_colors, is_deformable])?;
        let streams = MeshStreams::new(streams, try_to_vec(&primitive.indices)?)?;

        let PrimitiveData { primitive_type, flat_shading: is_flat, .. } = *primitive;
        let (has_normals, has_tangents) =
            (!primitive.normals.is_empty(), !primitive.tangents.is_empty());
        let (variant_materials, has_model_data) =
            (primitive.variant_materials.clone(), !vectors.is_empty());
        let finish = move |mesh: PooledMesh| Self {
            primitive_type,
            kind: digest((
                Rc::as_ptr(mesh.arena()),
                primitive_type,
                uv_sets,
                has_normals,
                has_tangents,
            )),
            last_drawn: Cell::default(),
            vertices: PartVertices(mesh.clone()),
            indices: PartIndices(mesh),
            material,
            variant_materials,
            uv_sets,
            table,
            has_model_data,
            morph_stride,
            has_normals,
            has_tangents,
            has_colors,
            has_second_uv,
            is_flat,
            cpu_mesh,
            runs: OnceCell::new(),
            sides: OnceCell::new(),
            oriented_bounds: OnceCell::new(),
        };
        Ok((streams, finish))
    }
}

/// A vertex that nothing deforms.
fn surface(primitive: &PrimitiveData, index: usize, uv_sets: [usize; 2]) -> ModelVertex {
    fn or_zero<T: Copy + Default>(list: &[T], index: usize) -> T {
        list.get(index).copied().unwrap_or_default()
    }
    let (normal, tangent) =
        frame(or_zero(&primitive.normals, index), or_zero(&primitive.tangents, index));
    // Exporters do write NaN for the normals, tangents and UVs of degenerate faces.
    let uv = |set: usize| primitive.uvs.get(set)?.get(index).copied().filter(|uv| uv.is_finite());
    ModelVertex {
        position: primitive.positions[index].into(),
        normal: normal.into(),
        tangent: tangent.into(),
        uv: uv_sets.map(|set| uv(set).unwrap_or_default().into()),
        color: primitive.colors.get(index).copied().unwrap_or(Vec4::ONE).into(),
        deformation: DeformationStream::NONE,
    }
}

impl fmt::Debug for ModelMeshPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelMeshPart")
            .field("primitive_type", &self.primitive_type)
            .field("vertices", &self.vertices.vertex_count())
            .field("material", &self.material)
            .finish_non_exhaustive()
    }
}
