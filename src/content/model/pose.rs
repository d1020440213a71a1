//! Where each node of a model is at one moment.

use std::fmt;
use std::sync::Arc;

use glam::Mat4;

use super::clip::AnimationClip;
use super::rig::{NodeTransform, Rig, unit};
use crate::error::{Result, ensure};

/// Where each node of a [`Model`](crate::Model) is. One model can be drawn in any number of poses,
/// so give each character its own. [`Model::rest_pose`](crate::Model::rest_pose) makes one.
#[derive(Clone)]
pub struct Pose {
    rig: Arc<Rig>,
    locals: Vec<NodeTransform>,
}

impl Pose {
    /// Becomes the pose of `clip` at `seconds`. Nodes that the clip does not move go to rest.
    /// Before its first key and after its last a clip holds still; see [`AnimationClip::looped`].
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `seconds` is NaN, or the clip is
    /// another model's.
    pub fn sample(&mut self, clip: &AnimationClip, seconds: f32) -> Result<()> {
        self.check_rig(clip.rig(), "the clip and the pose")?;
        ensure!(!seconds.is_nan(), InvalidArgument, "the time in a clip is NaN");
        for (local, node) in self.locals.iter_mut().zip(&self.rig.nodes) {
            *local = node.rest;
        }
        clip.apply(seconds, &mut self.locals);
        Ok(())
    }

    /// Moves towards `other`: an `amount` of 0 changes nothing, and 1 becomes `other`. Rotations
    /// take the shorter way.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless `amount` is 0 to 1.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `other` is another model's.
    pub fn blend(&mut self, other: &Self, amount: f32) -> Result<()> {
        self.check_rig(&other.rig, "the two poses")?;
        ensure!(
            (0.0..=1.0).contains(&amount),
            OutOfRange,
            "a blend amount of {amount} is outside 0 to 1"
        );
        for (local, other) in self.locals.iter_mut().zip(&other.locals).filter(|(a, b)| *a != *b) {
            local.translation = local.translation.lerp(other.translation, amount);
            local.rotation = unit(local.rotation.slerp(other.rotation, amount));
            local.scale = local.scale.lerp(other.scale, amount);
        }
        Ok(())
    }

    /// A node's place relative to its parent.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if the model has no such node.
    pub fn local(&self, node: usize) -> Result<NodeTransform> {
        let count = self.locals.len();
        ensure!(node < count, OutOfRange, "there is no node {node}; the model has {count}");
        Ok(self.locals[node])
    }

    /// Places a node relative to its parent, to turn a head or a turret. The rotation is
    /// normalised.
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

    /// From a node's space to the model's, to put a sword in a hand. This is XNA's absolute bone
    /// transform.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if the model has no such node.
    pub fn absolute(&self, node: usize) -> Result<Mat4> {
        self.local(node)?;
        let ancestry = std::iter::successors(Some(node), |&node| self.rig.nodes[node].parent());
        Ok(ancestry.fold(Mat4::IDENTITY, |below, node| self.matrix(node) * below))
    }

    pub(super) fn rest(rig: &Arc<Rig>) -> Self {
        Self { locals: rig.nodes.iter().map(|node| node.rest).collect(), rig: Arc::clone(rig) }
    }

    pub(super) fn check_rig(&self, rig: &Arc<Rig>, subject: &str) -> Result<()> {
        ensure!(Arc::ptr_eq(&self.rig, rig), InvalidArgument, "{subject} are of different models");
        Ok(())
    }

    /// [`absolute`](Self::absolute) for every node.
    pub(super) fn all_absolute(&self, matrices: &mut Vec<Mat4>) {
        matrices.resize(self.locals.len(), Mat4::IDENTITY);
        for &node in &self.rig.order {
            let (local, parent) = (self.matrix(node), self.rig.nodes[node].parent());
            matrices[node] = parent.map_or(local, |parent| matrices[parent] * local);
        }
    }

    fn matrix(&self, node: usize) -> Mat4 {
        self.rig.nodes[node].matrix(self.locals[node])
    }
}

impl fmt::Debug for Pose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pose").field("nodes", &self.locals.len()).finish_non_exhaustive()
    }
}
