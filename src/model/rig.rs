//! The node tree, which a model shares with its poses and clips.

use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Quat, Vec3, Vec3A, Vec3Swizzles};

use super::check::{item, label};
use super::data::{MeshData, ModelData, NodeData};
use crate::error::{Result, bail, ensure};

/// A small file can request a huge number of morph weights by reusing a mesh.
const MAX_WEIGHTS: usize = 1 << 24;

/// A node's transform relative to its parent: scale, then rotation, then translation.
///
/// Needs the feature `gltf`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeTransform {
    /// The offset, in the parent's space.
    pub translation: Vec3,
    /// The rotation.
    pub rotation: Quat,
    /// The scale along each of the node's own axes.
    pub scale: Vec3,
}

impl NodeTransform {
    /// The identity transform.
    pub const IDENTITY: Self =
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// The same transform as a matrix.
    #[inline]
    pub fn to_mat4(self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// `parent * self.to_mat4()`, in half the operations. Each column is an axis rotated by the quaternion.
    #[inline(always)]
    pub(super) fn within(&self, parent: &Mat4) -> Mat4 {
        let q = Vec3A::from_vec4(self.rotation.into());
        let (twice, w) = (q + q, Vec3A::splat(self.rotation.w));
        let diagonal = Vec3A::ONE - (q * twice).yzx() - (q * twice).zxy();
        // The off-diagonal terms: each lane is the product of the other two components, plus or minus w times its own.
        let (product, turn) = (q.yzx() * twice.zxy(), w * twice);
        let (plus, minus) = (product + turn, product - turn);
        let column =
            |x: f32, y: f32, z: f32| parent.x_axis * x + parent.y_axis * y + parent.z_axis * z;
        let Self { translation: at, scale, .. } = self;
        Mat4::from_cols(
            column(diagonal.x, plus.z, minus.y) * scale.x,
            column(minus.z, diagonal.y, plus.x) * scale.y,
            column(plus.y, minus.x, diagonal.z) * scale.z,
            column(at.x, at.y, at.z) + parent.w_axis,
        )
    }

    pub(super) fn is_finite(self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }
}

/// A node of a [`Model`](crate::Model): a joint, the transform of a mesh, or an empty marker. Its index in
/// [`Model::nodes`](crate::Model::nodes) is its index in the file.
///
/// Needs the feature `gltf`.
#[derive(Clone, Debug)]
pub struct ModelNode {
    name: Option<String>,
    parent: Option<usize>,
    camera: Option<usize>,
    light: Option<usize>,
    extras: Option<String>,
    morph_names: Arc<[String]>,
    pub(super) rest: NodeTransform,
    /// The file's matrix, which may contain a shear or a zero scale that `rest` cannot represent.
    rest_matrix: Option<Mat4>,
    /// The range of this node's morph weights in `Pose::weights`.
    pub(super) weights: Range<usize>,
    pub(super) rest_weights: Vec<f32>,
}

impl ModelNode {
    /// The node's name in the file.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The index of the parent.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// The index of the node's camera in [`Model::cameras`](crate::Model::cameras).
    pub fn camera(&self) -> Option<usize> {
        self.camera
    }

    /// The index of the node's light in [`Model::lights`](crate::Model::lights).
    pub fn light(&self) -> Option<usize> {
        self.light
    }

    /// The node's glTF `extras` as JSON text, such as Blender's custom properties.
    pub fn extras(&self) -> Option<&str> {
        self.extras.as_deref()
    }

    /// The names of the mesh's morph targets. The list may be shorter than the number of targets.
    pub fn morph_names(&self) -> &[String] {
        &self.morph_names
    }

    /// `parent * local`, using the file's exact matrix while the node is at rest.
    #[inline(always)]
    pub(super) fn matrix(&self, local: &NodeTransform, parent: &Mat4) -> Mat4 {
        match &self.rest_matrix {
            Some(matrix) if *local == self.rest => parent * matrix,
            _ => local.within(parent),
        }
    }

    /// `morphs` contains each mesh's number of morph targets and their names.
    fn new(
        data: &ModelData,
        node: &NodeData,
        morphs: &[(usize, Arc<[String]>)],
        first_weight: usize,
    ) -> Result<Self> {
        let rest_matrix = node.exact_matrix();
        let is_finite = node.transform.is_finite() && rest_matrix.is_none_or(|m| m.is_finite());
        ensure!(is_finite, InvalidArgument, "its transform is NaN, or overflows 32-bit floats");
        let rest = NodeTransform { rotation: unit(node.transform.rotation), ..node.transform };

        // An invalid mesh index is an error only if the active scene uses the node.
        let mesh = node.mesh.and_then(|mesh| data.meshes.get(mesh).zip(morphs.get(mesh)));
        let (count, morph_names) = mesh.map_or_else(Default::default, |(_, morphs)| morphs.clone());
        let weights = first_weight..first_weight + count;
        ensure!(
            weights.end <= MAX_WEIGHTS,
            OutOfRange,
            "the nodes have more morph weights than the limit of {MAX_WEIGHTS}"
        );
        let given = match mesh {
            Some((mesh, _)) if node.morph_weights.is_empty() => &mesh.morph_weights,
            _ => &node.morph_weights,
        };
        let rest_weights: Vec<f32> = (0..count).map(|i| *given.get(i).unwrap_or(&0.0)).collect();
        let is_finite = rest_weights.iter().all(|weight| weight.is_finite());
        ensure!(is_finite, InvalidArgument, "its morph weights {rest_weights:?} must be finite");
        Ok(Self {
            name: node.name.clone(),
            parent: None,
            camera: node.camera.map(|i| item(&data.cameras, i, "camera").map(|_| i)).transpose()?,
            light: node.light.map(|i| item(&data.lights, i, "light").map(|_| i)).transpose()?,
            extras: node.extras.clone(),
            morph_names,
            rest,
            rest_matrix,
            weights,
            rest_weights,
        })
    }
}

/// Decomposes a matrix into scale, rotation and translation. Unlike glam's function, it accepts any matrix.
pub(super) fn decompose(matrix: Mat4) -> NodeTransform {
    let [x, y, z, translation] = [0, 1, 2, 3].map(|column| matrix.col(column).truncate());
    let mirror = if x.cross(y).dot(z) < 0.0 { -1.0 } else { 1.0 };
    let scale = Vec3::new(x.length() * mirror, y.length(), z.length());
    let rotation = match [x * mirror, y, z].map(Vec3::try_normalize) {
        [Some(x), Some(y), Some(z)] => Quat::from_rotation_axes(x, y, z),
        _ => Quat::IDENTITY,
    };
    NodeTransform { translation, rotation: unit(rotation), scale }
}

/// Normalises a quaternion, or returns the identity if that is impossible.
pub(crate) fn unit(rotation: Quat) -> Quat {
    glam::Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

#[derive(Debug)]
pub(crate) struct Rig {
    pub nodes: Vec<ModelNode>,
    /// Every node, each after its parent.
    pub order: Vec<usize>,
    /// The local transforms and morph weights of the rest pose.
    pub rest: (Vec<NodeTransform>, Vec<f32>),
}

impl Rig {
    pub fn new(data: &ModelData) -> Result<Self> {
        let name = |index: usize| label("node", index, &data.nodes[index].name);
        let morphs = |mesh: &MeshData| {
            let count = mesh.primitives.iter().map(|p| p.morph_targets.len()).max().unwrap_or(0);
            (count, mesh.morph_names.iter().take(count).cloned().collect())
        };
        let morphs: Vec<(usize, Arc<[String]>)> = data.meshes.iter().map(morphs).collect();
        let mut nodes: Vec<ModelNode> = Vec::with_capacity(data.nodes.len());
        for (index, node) in data.nodes.iter().enumerate() {
            let first_weight = nodes.last().map_or(0, |last| last.weights.end);
            let node = ModelNode::new(data, node, &morphs, first_weight);
            nodes.push(node.map_err(|e| e.about(name(index)))?);
        }
        for parent in 0..nodes.len() {
            for &child in &data.nodes[parent].children {
                item(&data.nodes, child, "node").map_err(|e| e.about(name(parent)))?;
                if let Some(other) = nodes[child].parent.replace(parent) {
                    let child = name(child);
                    bail!(
                        InvalidArgument,
                        "{child} is a child of both node {other} and node {parent}"
                    );
                }
            }
        }

        let mut order = Vec::with_capacity(nodes.len());
        let mut reached = vec![false; nodes.len()];
        let mut stack: Vec<usize> =
            (0..nodes.len()).rev().filter(|&index| nodes[index].parent.is_none()).collect();
        while let Some(index) = stack.pop() {
            order.push(index);
            reached[index] = true;
            stack.extend(data.nodes[index].children.iter().rev());
        }
        if let Some(index) = reached.iter().position(|reached| !reached) {
            bail!(InvalidArgument, "the ancestors of {} form a cycle", name(index));
        }
        let weights = nodes.iter().flat_map(|node| &node.rest_weights).copied().collect();
        Ok(Self { rest: (nodes.iter().map(|node| node.rest).collect(), weights), nodes, order })
    }

    pub fn node(&self, node: usize) -> Result<&ModelNode> {
        let count = self.nodes.len();
        ensure!(node < count, OutOfRange, "there is no node {node}; the model has {count}");
        Ok(&self.nodes[node])
    }

    /// Marks all descendants of the marked nodes.
    pub fn mark_descendants(&self, marks: &mut [bool]) {
        for &index in &self.order {
            marks[index] |= self.nodes[index].parent.is_some_and(|parent| marks[parent]);
        }
    }
}
