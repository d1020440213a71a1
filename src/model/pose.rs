//! `Pose`: a model's node transforms and morph weights at one moment.

use std::fmt;
use std::sync::Arc;

use glam::Mat4;

use super::clip::AnimationClip;
use super::rig::{NodeTransform, Rig, unit};
use crate::error::{Result, ensure};

/// The node transforms and morph weights of a [`Model`](crate::Model) at one moment.
///
/// A model can be drawn in any number of poses, so give each character its own. Create one with
/// [`Model::rest_pose`](crate::Model::rest_pose).
///
/// Needs the feature `gltf`.
pub struct Pose {
    pub(super) rig: Arc<Rig>,
    pub(super) locals: Vec<NodeTransform>,
    /// The morph weights of every node.
    pub(super) weights: Vec<f32>,
}

impl Pose {
    /// Sets the pose to `clip` at `seconds`. Nodes that the clip does not animate return to their rest transforms.
    ///
    /// The time is clamped to the clip's keyframes; use [`AnimationClip::looped`] to loop.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `seconds` is NaN, or the clip is
    /// another model's.
    pub fn sample(&mut self, clip: &AnimationClip, seconds: f32) -> Result<()> {
        self.check_rig(&clip.0.rig, "the clip and the pose")?;
        ensure!(!seconds.is_nan(), InvalidArgument, "the time in a clip is NaN");
        self.locals.copy_from_slice(&self.rig.rest.0);
        self.weights.copy_from_slice(&self.rig.rest.1);
        clip.apply(seconds, &mut self.locals, &mut self.weights);
        Ok(())
    }

    /// A node's local transform, relative to its parent.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if the model has no such node.
    pub fn local(&self, node: usize) -> Result<NodeTransform> {
        self.rig.node(node).map(|_| self.locals[node])
    }

    /// Sets a node's local transform, for instance to rotate a head or a turret. The rotation is normalised.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the model has no such node.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless `transform` is finite.
    pub fn set_local(&mut self, node: usize, transform: NodeTransform) -> Result<()> {
        self.local(node)?;
        ensure!(transform.is_finite(), InvalidArgument, "{transform:?} is not finite");
        self.locals[node] = NodeTransform { rotation: unit(transform.rotation), ..transform };
        Ok(())
    }

    /// A node's transform to model space, for instance to attach a sword to a hand. This is XNA's absolute bone
    /// transform.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if the model has no such node.
    pub fn absolute(&self, node: usize) -> Result<Mat4> {
        self.local(node)?;
        let ancestry = std::iter::successors(Some(node), |&node| self.rig.nodes[node].parent());
        let local = |node: usize| self.rig.nodes[node].matrix(&self.locals[node], &Mat4::IDENTITY);
        Ok(ancestry.fold(Mat4::IDENTITY, |below, node| local(node) * below))
    }

    /// The morph target weights of a node's mesh; empty if it has no targets.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if the model has no such node.
    pub fn morph_weights(&self, node: usize) -> Result<&[f32]> {
        Ok(&self.weights[self.rig.node(node)?.weights.clone()])
    }

    /// Sets the weight of one morph target (blend shape). Weights usually run from 0 to 1, but any finite value is
    /// allowed. [`ModelNode::morph_names`](crate::ModelNode::morph_names) lists the targets' names.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the model has no such node or target.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless `weight` is finite.
    #[doc(alias("blend_shape"))]
    pub fn set_morph_weight(&mut self, node: usize, target: usize, weight: f32) -> Result<()> {
        let count = self.morph_weights(node)?.len();
        ensure!(
            target < count,
            OutOfRange,
            "there is no morph target {target}; node {node} has {count}"
        );
        ensure!(weight.is_finite(), InvalidArgument, "a morph weight of {weight} is not finite");
        self.weights[self.rig.nodes[node].weights.start + target] = weight;
        Ok(())
    }

    pub(super) fn rest(rig: &Arc<Rig>) -> Self {
        let (locals, weights) = rig.rest.clone();
        Self { rig: Arc::clone(rig), locals, weights }
    }

    #[inline]
    pub(crate) fn check_rig(&self, rig: &Arc<Rig>, subject: &str) -> Result<()> {
        ensure!(Arc::ptr_eq(&self.rig, rig), InvalidArgument, "{subject} are of different models");
        Ok(())
    }

    /// [`absolute`](Self::absolute) for every node.
    pub(crate) fn all_absolute(&self, matrices: &mut Vec<Mat4>) {
        matrices.resize(self.locals.len(), Mat4::IDENTITY);
        for &index in &self.rig.order {
            let node = &self.rig.nodes[index];
            let parent = node.parent().map_or(&Mat4::IDENTITY, |parent| &matrices[parent]);
            matrices[index] = node.matrix(&self.locals[index], parent);
        }
    }
}

impl Clone for Pose {
    fn clone(&self) -> Self {
        Self { rig: self.rig.clone(), locals: self.locals.clone(), weights: self.weights.clone() }
    }

    /// Allocates nothing if both poses belong to the same model.
    fn clone_from(&mut self, source: &Self) {
        self.rig.clone_from(&source.rig);
        self.locals.clone_from(&source.locals);
        self.weights.clone_from(&source.weights);
    }
}

impl fmt::Debug for Pose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pose").field("nodes", &self.locals.len()).finish_non_exhaustive()
    }
}
