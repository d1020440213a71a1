//! The node tree, which a model shares with its poses and clips.

use glam::{Mat4, Quat, Vec3};
use gltf::json;

use super::document::{item, label};
use crate::error::{Result, bail, ensure};

/// A node's place relative to its parent: scaled, then rotated, then translated.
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
    /// The same transform as a matrix.
    pub fn to_mat4(self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    pub(super) fn is_finite(self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }
}

/// A node of a [`Model`](crate::Model): a joint, the place of a mesh, or just a named point.
/// It is known by its index in [`Model::nodes`](crate::Model::nodes), which is its index in the
/// file.
#[derive(Clone, Debug)]
pub struct ModelNode {
    name: Option<String>,
    parent: Option<usize>,
    pub(super) rest: NodeTransform,
    /// The file's own matrix, which may hold a shear or a zero scale that `rest` cannot.
    rest_matrix: Option<Mat4>,
}

impl ModelNode {
    /// The name in the file.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The index of the parent.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    pub(super) fn matrix(&self, local: NodeTransform) -> Mat4 {
        self.rest_matrix.filter(|_| local == self.rest).unwrap_or_else(|| local.to_mat4())
    }

    fn read(node: &json::Node) -> Result<Self> {
        let rest_matrix = node.matrix.as_ref().map(Mat4::from_cols_array);
        let (scale, rotation, translation) = match rest_matrix {
            Some(matrix) => decompose(matrix),
            None => (
                node.scale.map_or(Vec3::ONE, Vec3::from),
                node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
                node.translation.map_or(Vec3::ZERO, Vec3::from),
            ),
        };
        let rest = NodeTransform { translation, rotation: unit(rotation), scale };
        let finite = rest.is_finite() && rest_matrix.is_none_or(|matrix| matrix.is_finite());
        ensure!(finite, Content, "its transform is too large for 32-bit numbers");
        Ok(Self { name: node.name.clone(), parent: None, rest, rest_matrix })
    }
}

/// Unlike glam's, this takes any matrix without asserting.
fn decompose(matrix: Mat4) -> (Vec3, Quat, Vec3) {
    let [x, y, z, translation] = [0, 1, 2, 3].map(|column| matrix.col(column).truncate());
    let mirror = if x.cross(y).dot(z) < 0.0 { -1.0 } else { 1.0 };
    let scale = Vec3::new(x.length() * mirror, y.length(), z.length());
    let rotation = match [x * mirror, y, z].map(Vec3::try_normalize) {
        [Some(x), Some(y), Some(z)] => Quat::from_rotation_axes(x, y, z),
        _ => Quat::IDENTITY,
    };
    (scale, rotation, translation)
}

/// The unit quaternion of the same direction, or the identity if there is none.
pub(super) fn unit(rotation: Quat) -> Quat {
    glam::Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

#[derive(Debug)]
pub(super) struct Rig {
    pub nodes: Vec<ModelNode>,
    /// Every node, each after its parent.
    pub order: Vec<usize>,
}

impl Rig {
    pub fn read(root: &json::Root) -> Result<Self> {
        let name = |index: usize| label("node", index, &root.nodes[index].name);
        let children = |index: usize| root.nodes[index].children.iter().flatten();
        let read = |(index, node)| ModelNode::read(node).map_err(|e| e.about(name(index)));
        let mut nodes = root.nodes.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
        for parent in 0..nodes.len() {
            for &child in children(parent) {
                item(&root.nodes, child, "node").map_err(|e| e.about(name(parent)))?;
                if let Some(other) = nodes[child.value()].parent.replace(parent) {
                    let child = name(child.value());
                    bail!(Content, "{child} is a child of both node {other} and node {parent}");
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
            stack.extend(children(index).rev().map(json::Index::value));
        }
        if let Some(index) = reached.iter().position(|reached| !reached) {
            bail!(Content, "the ancestors of {} form a cycle", name(index));
        }
        Ok(Self { nodes, order })
    }

    /// The nodes of the default scene, else of the first, else all of them.
    pub fn scene_nodes(&self, root: &json::Root) -> Result<Vec<usize>> {
        let scene = root.scene.map(|index| item(&root.scenes, index, "scene")).transpose()?;
        let Some(scene) = scene.or(root.scenes.first()) else { return Ok(self.order.clone()) };
        let mut shown = vec![false; self.nodes.len()];
        for &index in &scene.nodes {
            item(&root.nodes, index, "node").map_err(|e| e.about("the scene"))?;
            shown[index.value()] = true;
        }
        for &index in &self.order {
            shown[index] |= self.nodes[index].parent.is_some_and(|parent| shown[parent]);
        }
        Ok(self.order.iter().copied().filter(|&index| shown[index]).collect())
    }
}
