//! Building a model in code: merging primitives, and adding nodes and skins.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use super::check::item;
use super::data::{ModelData, NodeData, SkinData};
use super::primitive::{MorphDelta, PrimitiveData};
use crate::error::{Result, ensure};
use crate::graphics::PrimitiveType;

impl PrimitiveData {
    /// Transforms the primitive's positions, normals, tangents and morph targets by `matrix`. A mirroring matrix
    /// also reverses the winding, so that front faces still point outwards.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the matrix is not finite, not invertible or not
    /// affine.
    pub fn transformed(mut self, matrix: Mat4) -> Result<Self> {
        let linear = Mat3::from_mat4(matrix);
        let (for_normals, handedness) =
            (linear.inverse().transpose(), linear.determinant().signum());
        let fits = matrix.is_finite()
            && for_normals.is_finite()
            && matrix.row(3).abs_diff_eq(Vec4::W, 1e-5);
        ensure!(fits, InvalidArgument, "the matrix {matrix} must be finite, affine and invertible");
        // Normals and tangents are renormalised below, so their morph deltas are scaled by the same factor.
        let turned = |by: Mat3, own: Option<Vec3>, vector: Vec3| {
            by * vector / own.map(|own| (by * own).length()).filter(|&l| l > 0.0).unwrap_or(1.0)
        };
        for delta in self.morph_targets.iter_mut().flatten() {
            let vertex = delta.vertex as usize;
            delta.position = linear * delta.position;
            delta.normal = turned(for_normals, self.normals.get(vertex).copied(), delta.normal);
            delta.tangent =
                turned(linear, self.tangents.get(vertex).map(|t| t.truncate()), delta.tangent);
        }
        for position in &mut self.positions {
            *position = matrix.transform_point3(*position);
        }
        for normal in &mut self.normals {
            *normal = (for_normals * *normal).normalize_or_zero();
        }
        for tangent in &mut self.tangents {
            *tangent =
                (linear * tangent.truncate()).normalize_or_zero().extend(tangent.w * handedness);
        }
        if handedness < 0.0 && self.has_triangles() {
            self.indices.as_chunks_mut::<3>().0.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        Ok(self)
    }

    /// Sets every vertex to one linear colour, so that primitives of different colours can share a material.
    #[must_use]
    pub fn with_color(self, color: Vec4) -> Self {
        Self { colors: vec![color; self.positions.len()], ..self }
    }

    /// Binds every vertex rigidly to one joint of a skin.
    #[must_use]
    pub fn with_joint(self, joint: u16) -> Self {
        let count = self.positions.len();
        let (joints, weights) =
            ([joint, 0, 0, 0, 0, 0, 0, 0], [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        Self { joints: vec![joints; count], weights: vec![weights; count], ..self }
    }

    /// Merges primitives into one, which takes one draw call.
    ///
    /// Where a part lacks an attribute that another has, its colour is white, its UVs are 0 and it is bound to
    /// joint 0. Tangents are kept only if every part has them. `extras` comes from the first part.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a part is invalid, or differs from the first in
    /// its primitive type, its materials, `flat_shading` or whether it has normals.
    pub fn merged(parts: &[Self]) -> Result<Self> {
        let mut all = Self::new(PrimitiveType::TriangleList, Vec::new(), Vec::new());
        let Some(first) = parts.first() else { return Ok(all) };
        for (number, part) in parts.iter().enumerate() {
            part.check()
                .and_then(|()| part.check_like(first))
                .map_err(|e| e.about(format_args!("part {number}")))?;
        }
        let (total, limit) =
            (parts.iter().map(|part| part.positions.len()).sum::<usize>(), u32::MAX);
        ensure!(
            total <= limit as usize,
            OutOfRange,
            "{total} vertices are over the limit of {limit}"
        );
        let most = |count: fn(&Self) -> usize| parts.iter().map(count).max().unwrap_or(0);
        all.morph_targets.resize(most(|part| part.morph_targets.len()), Vec::new());
        for part in parts {
            let start = all.positions.len() as u32;
            all.positions.extend(&part.positions);
            all.indices.extend(part.indices.iter().map(|index| start + index));
            for (target, own) in all.morph_targets.iter_mut().zip(&part.morph_targets) {
                target.extend(
                    own.iter().map(|delta| MorphDelta { vertex: start + delta.vertex, ..*delta }),
                );
            }
        }
        if parts.iter().all(|part| !part.tangents.is_empty()) {
            all.tangents = joined(parts, Vec4::ZERO, |part| &part.tangents);
        }
        let uv_set = |set: usize| {
            joined(parts, Vec2::ZERO, |part| part.uvs.get(set).map_or(&[], Vec::as_slice))
        };
        Ok(Self {
            primitive_type: first.primitive_type,
            normals: joined(parts, Vec3::ZERO, |part| &part.normals),
            uvs: (0..most(|part| part.uvs.len())).map(uv_set).collect(),
            colors: joined(parts, Vec4::ONE, |part| &part.colors),
            joints: joined(parts, [0; 8], |part| &part.joints),
            weights: joined(parts, [0.0; 8], |part| &part.weights),
            material: first.material,
            variant_materials: first.variant_materials.clone(),
            flat_shading: first.flat_shading,
            extras: first.extras.clone(),
            ..all
        })
    }

    fn check_like(&self, first: &Self) -> Result<()> {
        for (what, is_alike) in [
            ("primitive type", self.primitive_type == first.primitive_type),
            (
                "materials",
                (self.material, &self.variant_materials)
                    == (first.material, &first.variant_materials),
            ),
            ("flat_shading", self.flat_shading == first.flat_shading),
            ("normals", self.normals.is_empty() == first.normals.is_empty()),
        ] {
            ensure!(is_alike, InvalidArgument, "it differs from the first part in its {what}");
        }
        Ok(())
    }
}

/// Concatenates one attribute of all the parts, with `filler` where a part lacks it. Empty if all lack it.
fn joined<T: Copy>(
    parts: &[PrimitiveData],
    filler: T,
    list: impl Fn(&PrimitiveData) -> &[T],
) -> Vec<T> {
    let mut all: Vec<T> = Vec::new();
    if parts.iter().any(|part| !list(part).is_empty()) {
        for part in parts {
            let end = all.len() + part.positions.len();
            all.extend_from_slice(list(part));
            all.resize(end, filler);
        }
    }
    all
}

impl ModelData {
    /// Adds an empty node, such as a joint, at `offset` from its parent, and returns its index. With no parent it
    /// becomes a root of the active scene.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if there is no such parent.
    pub fn add_node(&mut self, name: &str, parent: Option<usize>, offset: Vec3) -> Result<usize> {
        parent.map(|parent| item(&self.nodes, parent, "node")).transpose()?;
        let mut node = NodeData { name: Some(name.to_owned()), ..NodeData::default() };
        node.transform.translation = offset;
        Ok(self.attach(node, parent))
    }

    pub(super) fn attach(&mut self, node: NodeData, parent: Option<usize>) -> usize {
        let index = self.nodes.len();
        self.nodes.push(node);
        match (parent, self.scenes.get_mut(self.scene.unwrap_or(0))) {
            (Some(parent), _) => self.nodes[parent].children.push(index),
            (None, Some(scene)) => scene.nodes.push(index),
            (None, None) => {}
        }
        index
    }

    /// Adds a skin with these nodes as joints, and returns its index for [`NodeData::skin`].
    ///
    /// The nodes' current transforms become the bind pose. The skinned mesh is in model space, and its vertices'
    /// joint indices index `joints`.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a joint is not a node or has zero scale, and the
    /// errors of [`absolute_transforms`](Self::absolute_transforms).
    pub fn add_skin(&mut self, joints: &[usize]) -> Result<usize> {
        let places = self.absolute_transforms()?;
        let bind = |&joint: &usize| {
            let inverse = item(&places, joint, "node")?.inverse();
            ensure!(
                inverse.is_finite(),
                InvalidArgument,
                "node {joint} has zero scale, so it has no inverse bind matrix"
            );
            Ok(inverse)
        };
        let inverse_bind_matrices = joints.iter().map(bind).collect::<Result<_>>()?;
        self.skins.push(SkinData {
            joints: joints.to_vec(),
            inverse_bind_matrices,
            ..SkinData::default()
        });
        Ok(self.skins.len() - 1)
    }
}
