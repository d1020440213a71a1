//! A posed primitive: its transforms, its bounds, and the bone and morph data that shaders read.

use std::sync::Arc;

use glam::{Mat3A, Mat4, Vec3, Vec4};

use super::cpu_mesh::CpuMesh;
use super::data::ModelData;
use super::pose::Pose;
use crate::math::bounds::BoundingBox;

const MIRROR: Mat4 = Mat4::from_diagonal(Vec4::new(-1.0, 1.0, 1.0, 1.0));

/// Each joint's node, and the top three rows of its inverse bind matrix. The matrix is stored by column with each
/// element splatted across a `Vec4`, which saves a third of the time to compute bone matrices.
pub(super) type Joints = Arc<[(usize, [[Vec4; 3]; 4])]>;

impl ModelData {
    /// The joints of a skin that is already validated.
    pub(super) fn joints(&self, skin: usize) -> Joints {
        let (joints, matrices) =
            (&self.skins[skin].joints, &self.skins[skin].inverse_bind_matrices);
        let matrix = |joint: usize| {
            let columns = matrices.get(joint).unwrap_or(&Mat4::IDENTITY).to_cols_array_2d();
            columns.map(|[x, y, z, _]| [x, y, z].map(Vec4::splat))
        };
        joints.iter().enumerate().map(|(joint, &node)| (node, matrix(joint))).collect()
    }
}

/// The skin and instance transforms that a node applies to its mesh.
pub(crate) struct MeshNode {
    pub node: usize,
    skin: Option<Joints>,
    /// If this is empty, the mesh is drawn once with the node's transform.
    pub instances: Vec<Mat4>,
}

impl MeshNode {
    pub(super) fn new(data: &ModelData, node: usize, skin: Option<Joints>) -> Self {
        Self { node, skin, instances: data.nodes[node].instances.clone() }
    }
}

/// Scratch memory, reused so that a steady frame allocates nothing.
#[derive(Default)]
pub(crate) struct Matrices {
    /// The absolute transform of every node.
    pub nodes: Vec<Mat4>,
    pub bones: Vec<Mat4>,
}

pub(crate) struct PosedPrimitive<'a> {
    cpu_mesh: &'a CpuMesh,
    mesh_node: &'a MeshNode,
    weights: &'a [f32],
    /// The bone matrices; empty without a skin. Winding, two-sided normals and bitangents all depend on the world
    /// matrix's handedness, so a mirror in the skeleton is factored out of these and into `base`.
    pub bones: &'a [Mat4],
    base: Mat4,
}

impl<'a> PosedPrimitive<'a> {
    /// `matrices.nodes` must contain the absolute transforms of `pose`.
    #[inline(always)]
    pub fn new(
        cpu_mesh: &'a CpuMesh,
        mesh_node: &'a MeshNode,
        pose: &'a Pose,
        matrices: &'a mut Matrices,
    ) -> Self {
        let Matrices { nodes, bones } = matrices;
        bones.clear();
        if let Some(skin) = &mesh_node.skin {
            let joints = cpu_mesh.joints.iter().map(|&joint| &skin[usize::from(joint)]);
            bones.extend(joints.map(|(node, [a, b, c, d])| {
                let Mat4 { x_axis, y_axis, z_axis, w_axis } = nodes[*node];
                let column = |[x, y, z]: &[Vec4; 3]| x_axis * x + y_axis * y + z_axis * z;
                Mat4::from_cols(column(a), column(b), column(c), column(d) + w_axis)
            }));
        }
        // glTF positions a skinned mesh by its joints alone.
        let base = match bones.first() {
            None => nodes[mesh_node.node],
            Some(first) if Mat3A::from_mat4(*first).determinant() < 0.0 => {
                bones.iter_mut().for_each(|bone| *bone = MIRROR * *bone);
                MIRROR
            }
            Some(_) => Mat4::IDENTITY,
        };
        let weights = match cpu_mesh.morphs.len() {
            0 => &[],
            count => &pose.weights[pose.rig.nodes[mesh_node.node].weights.start..][..count],
        };
        Self { cpu_mesh, mesh_node, weights, bones, base }
    }

    #[inline]
    pub fn is_deformed(&self) -> bool {
        !self.bones.is_empty() || !self.weights.is_empty()
    }

    /// For each instance, the transform from the deformed primitive to model space.
    #[inline]
    pub fn placements(&self) -> impl Iterator<Item = Mat4> + use<'a> {
        let (base, instances) = (self.base, &self.mesh_node.instances);
        (0..instances.len().max(1))
            .map(move |index| instances.get(index).map_or(base, |at| base * at))
    }

    /// Conservative bounds of the deformed primitive, at the cost of one box transform per bone.
    #[inline]
    pub fn loose_bounds(&self) -> BoundingBox {
        match self.bones {
            [] => self.cpu_mesh.bounds.unskinned(self.weights),
            bones => self.cpu_mesh.bounds.skinned_loose(self.weights, bones),
        }
    }

    pub fn tight_bounds(&self) -> BoundingBox {
        match self.bones {
            [] => self.loose_bounds(),
            bones => self.cpu_mesh.bounds.skinned_tight(self.weights, bones),
        }
    }

    /// Appends the pose in the layout of `cna_ModelPose` in `shaders/cna/model.glsl`.
    #[inline]
    pub fn append_to(&self, vectors: &mut Vec<Vec4>) {
        vectors.extend(self.bones.iter().flat_map(|bone| {
            let rows = bone.transpose();
            [rows.x_axis, rows.y_axis, rows.z_axis]
        }));
        let padded =
            |some: &[f32]| Vec4::from(std::array::from_fn(|i| *some.get(i).unwrap_or(&0.0)));
        vectors.extend(self.weights.chunks(4).map(padded));
    }

    /// The skinned and morphed positions. `buffer` is used only if the primitive is deformed.
    pub fn positions<'b>(&'b self, buffer: &'b mut Vec<Vec3>) -> &'b [Vec3] {
        if !self.is_deformed() {
            return &self.cpu_mesh.positions;
        }
        buffer.clone_from(&self.cpu_mesh.positions);
        for (target, &weight) in
            self.cpu_mesh.morphs.iter().zip(self.weights).filter(|p| *p.1 != 0.0)
        {
            target.iter().for_each(|&(vertex, offset)| buffer[vertex as usize] += offset * weight);
        }
        if !self.bones.is_empty() {
            for (position, influences) in buffer.iter_mut().zip(&self.cpu_mesh.influences) {
                let moved =
                    |(bone, weight): (usize, f32)| self.bones[bone] * position.extend(1.0) * weight;
                *position = influences.iter().map(moved).sum::<Vec4>().truncate();
            }
        }
        buffer
    }
}
