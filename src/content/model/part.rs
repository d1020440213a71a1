//! A primitive on the device, and its place in the node tree.

use std::rc::Rc;

use glam::Mat4;

use super::bounds::BoundingBox;
use super::geometry::{Bone, Geometry};
use super::material::Material;
use super::vertex::ModelVertex;
use crate::error::{Result, ensure};
use crate::graphics::{GraphicsDevice, IndexBuffer, PrimitiveType, Primitives, VertexBuffer};

/// One glTF primitive, which several nodes may show.
pub(super) struct Mesh {
    pub material: Rc<Material>,
    pub has_normals: bool,
    pub has_colors: bool,
    primitive_type: PrimitiveType,
    vertices: VertexBuffer<ModelVertex>,
    indices: IndexBuffer<u32>,
    bounds: BoundingBox,
    bones: Vec<Bone>,
    /// How many joints a skin must have.
    joints_needed: usize,
}

impl Mesh {
    pub fn new(
        device: &mut GraphicsDevice,
        source: Geometry,
        material: Rc<Material>,
    ) -> Result<Self> {
        Ok(Self {
            material,
            has_normals: source.has_normals,
            has_colors: source.has_colors,
            primitive_type: source.primitive_type,
            vertices: VertexBuffer::new(device, &source.vertices)?,
            indices: IndexBuffer::new(device, &source.indices)?,
            bounds: source.bounds,
            joints_needed: source
                .bones
                .iter()
                .map(|bone| bone.joint as usize + 1)
                .max()
                .unwrap_or(0),
            bones: source.bones,
        })
    }

    pub fn primitives(&self) -> Primitives<'_> {
        Primitives::new(self.primitive_type, &self.vertices).with_indices(&self.indices)
    }

    pub fn is_solid(&self) -> bool {
        self.primitive_type == PrimitiveType::TriangleList
    }

    pub fn triangle_count(&self) -> u64 {
        if self.is_solid() { u64::from(self.indices.index_count()) / 3 } else { 0 }
    }
}

pub(super) struct Skin {
    /// Each joint's node and inverse bind matrix.
    pub joints: Vec<(usize, Mat4)>,
}

/// One draw. Its methods take the absolute transform of every node.
pub(super) struct Part {
    pub mesh: Rc<Mesh>,
    node: usize,
    skin: Option<Rc<Skin>>,
}

impl Part {
    pub fn new(node: usize, mesh: Rc<Mesh>, skin: Option<Rc<Skin>>) -> Result<Self> {
        let (needed, count) =
            (mesh.joints_needed, skin.as_ref().map_or(0, |skin| skin.joints.len()));
        ensure!(
            needed <= count,
            Content,
            "its mesh uses joint {}, but its skin has {count}",
            needed - 1
        );
        Ok(Self { skin: skin.filter(|_| needed > 0), mesh, node })
    }

    pub fn is_blended(&self) -> bool {
        !self.mesh.material.effect.opaque
    }

    pub fn is_skinned(&self) -> bool {
        self.skin.is_some()
    }

    /// From the mesh to the model. glTF places a skinned mesh by its joints alone.
    pub fn placement(&self, nodes: &[Mat4]) -> Mat4 {
        if self.is_skinned() { Mat4::IDENTITY } else { nodes[self.node] }
    }

    /// The matrices that the vertices' bone indices refer to.
    pub fn bones(&self, nodes: &[Mat4]) -> impl Iterator<Item = Mat4> {
        self.skin.iter().flat_map(move |skin| {
            let joints = self.mesh.bones.iter().map(|bone| skin.joints[bone.joint as usize]);
            joints.map(|(node, inverse_bind)| nodes[node] * inverse_bind)
        })
    }

    pub fn bounds(&self, nodes: &[Mat4]) -> BoundingBox {
        // A skinned vertex lies between the places where each of its bones alone would put it.
        let boxes = self.bones(nodes).zip(&self.mesh.bones);
        (boxes.map(|(matrix, bone)| bone.bounds.transformed(matrix)).reduce(BoundingBox::union))
            .unwrap_or_else(|| self.mesh.bounds.transformed(nodes[self.node]))
    }
}
