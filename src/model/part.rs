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

/// A mesh attached to a node, like XNA's `ModelMesh` on a bone. Nodes with the same mesh share its parts.
pub struct ModelMesh {
    pub(super) name: Option<String>,
    pub(crate) mesh_node: MeshNode,
    pub(crate) parts: Rc<[ModelMeshPart]>,
    /// Whether one of the model's clips animates the node or one of its ancestors.
    pub(crate) is_animated: bool,
}

impl ModelMesh {
    /// The mesh's name, which need not be its node's.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The index of the mesh's node.
    pub fn node(&self) -> usize {
        self.mesh_node.node
    }

    /// The parts, one for each primitive that has indices.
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

/// One primitive of a mesh on the GPU: vertices and indices that are drawn with one material.
pub struct ModelMeshPart {
    primitive_type: PrimitiveType,
    vertices: PartVertices,
    indices: PartIndices,
    /// A hash of the arena and vertex format. Undeformed parts with equal hashes can share a multi-draw.
    pub(crate) kind: u64,
    /// The revision of the batch that last drew the part, and the part's index in that batch.
    pub(crate) last_drawn: Cell<(u64, u32)>,
    material: usize,
    variant_materials: Vec<(usize, usize)>,
    /// The primitive's UV sets that are stored as the vertex's two.
    uv_sets: [usize; 2],
    table: DataTexture,
    /// Whether `table` contains any morph deltas or extra bone weights.
    pub(crate) has_model_data: bool,
    /// The number of vectors in `table` for each morph delta.
    morph_stride: usize,
    pub(crate) has_normals: bool,
    pub(crate) has_tangents: bool,
    pub(crate) has_colors: bool,
    pub(crate) has_second_uv: bool,
    is_flat: bool,
    pub(crate) cpu_mesh: CpuMesh,
    /// The bounds of each run of triangles, computed at the first ray cast.
    pub(super) runs: OnceCell<Vec<BoundingBox>>,
    pub(super) sides: OnceCell<Sides>,
    pub(super) oriented_bounds: OnceCell<Box<OrientedBounds>>,
}

impl ModelMeshPart {
    /// The primitive type: a triangle, line or point list.
    pub fn primitive_type(&self) -> PrimitiveType {
        self.primitive_type
    }

    /// The vertices, before morphing and skinning. Changing them does not affect bounds or ray casts.
    pub fn vertex_buffer(&self) -> &PartVertices {
        &self.vertices
    }

    /// The indices, all of which are drawn.
    pub fn index_buffer(&self) -> &PartIndices {
        &self.indices
    }

    /// Both buffers, for [`GraphicsDevice::draw_primitives`].
    #[inline]
    pub fn primitives(&self) -> Primitives<'_> {
        Primitives::new(self.primitive_type, &self.vertices).with_indices(&self.indices)
    }

    /// The index of the part's material in [`Model::materials`](crate::Model::materials).
    pub fn material(&self) -> usize {
        self.material
    }

    /// The bounding box of the vertices, before morphing and skinning.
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
    pub(crate) fn has_triangles(&self) -> bool {
        self.primitive_type == PrimitiveType::TriangleList
    }

    /// Whether the shader must compute face normals, because those generated at load are wrong once the mesh deforms.
    pub(crate) fn is_shaded_flat(&self, is_deformed: bool) -> bool {
        self.is_flat && self.has_triangles() && is_deformed
    }

    /// Checks that the map's UV set is stored. A part's materials and variants may together use more than two sets.
    pub(crate) fn check_uv_set(&self, map: &MaterialMap) -> Result<()> {
        let ([first, second], set) = (self.uv_sets, map.uv_set);
        ensure!(
            set == first || set == second,
            Unsupported,
            "a map uses UV set {set}, but a primitive has a limit of 2 sets, and this one stores {first} and {second}"
        );
        Ok(())
    }

    /// Which of the vertex's two UV slots stores `uv_set`.
    pub(crate) fn uv_slot(&self, uv_set: usize) -> u8 {
        u8::from(self.uv_sets[1] == uv_set)
    }

    /// The value of `cna_ModelLayout` in `shaders/cna/model.glsl`.
    pub(crate) fn layout(&self, posed: &PosedPrimitive<'_>, pose_start: usize) -> Vec3 {
        Vec3::from([pose_start, posed.bones.len(), self.morph_stride].map(|count| count as f32))
    }

    pub(crate) fn table<'a>(&'a self, blank: &'a Texture2D) -> &'a Texture2D {
        self.table.or(blank)
    }

    /// Returns the streams to upload, and a function that builds the part from the uploaded mesh. `primitive` must
    /// be validated and completed, and have indices.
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
                "a morph target lists vertex {index} twice"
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

/// Builds a vertex without its skin and morph data.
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
