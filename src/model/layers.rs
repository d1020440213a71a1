//! Pose blending: full, masked and additive.

use std::fmt;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::handle::Model;
use super::pose::Pose;
use super::rig::{Rig, unit};
use crate::error::{Result, ensure};

/// Per-node blend weights for [`Pose::blend_masked`], so that the arms can wave while the legs walk.
///
/// ```no_run
/// # use cna_llgl::{Model, model::JointMask};
/// # fn example(hero: &Model, seconds: f32) -> cna_llgl::Result<()> {
/// let upper_body = JointMask::new(hero).with_branch(hero.node_index("Spine")?, 1.0)?;
/// let (mut pose, mut waving) = (hero.rest_pose(), hero.rest_pose());
/// pose.sample(hero.clip("Walk")?, seconds)?;
/// waving.sample(hero.clip("Wave")?, seconds)?;
/// pose.blend_masked(&waving, 1.0, &upper_body)?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct JointMask {
    rig: Arc<Rig>,
    weights: Vec<f32>,
}

impl JointMask {
    /// A mask with every node's weight at 0.
    pub fn new(model: &Model) -> Self {
        Self { rig: model.shared.rig.clone(), weights: vec![0.0; model.nodes().len()] }
    }

    /// Sets the weight of one node, from 0 to 1.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if the model has no such node, or the weight is
    /// not 0 to 1.
    pub fn with_node(mut self, node: usize, weight: f32) -> Result<Self> {
        self.rig.node(node)?;
        check_fraction("mask weight", weight)?;
        self.weights[node] = weight;
        Ok(self)
    }

    /// Sets the weight of a node and all its descendants, from 0 to 1.
    ///
    /// # Errors
    ///
    /// As for [`with_node`](Self::with_node).
    pub fn with_branch(self, node: usize, weight: f32) -> Result<Self> {
        let mut mask = self.with_node(node, weight)?;
        let mut is_below: Vec<bool> = (0..mask.weights.len()).map(|index| index == node).collect();
        mask.rig.mark_descendants(&mut is_below);
        mask.weights
            .iter_mut()
            .zip(is_below)
            .filter(|pair| pair.1)
            .for_each(|pair| *pair.0 = weight);
        Ok(mask)
    }
}

impl fmt::Debug for JointMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("JointMask").field(&self.weights).finish()
    }
}

impl Pose {
    /// Blends this pose towards `other`: an `amount` of 0 changes nothing, and 1 results in `other`. Rotations take
    /// the shortest path.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless `amount` is 0 to 1.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `other` is another model's.
    pub fn blend(&mut self, other: &Self, amount: f32) -> Result<()> {
        self.blend_nodes(other, amount, None)
    }

    /// Blends like [`blend`](Self::blend), with each node's amount multiplied by its weight in `mask`.
    ///
    /// # Errors
    ///
    /// As for [`blend`](Self::blend), or if the mask is another model's.
    pub fn blend_masked(&mut self, other: &Self, amount: f32, mask: &JointMask) -> Result<()> {
        self.blend_nodes(other, amount, Some(mask))
    }

    /// Additive blending: adds `amount` times the difference between `layer` and `reference`.
    ///
    /// `reference` is usually the rest pose or the first frame of the layer's clip. Use it to layer a flinch or
    /// breathing over any other animation.
    ///
    /// # Errors
    ///
    /// As for [`blend_masked`](Self::blend_masked).
    #[doc(alias("additive"))]
    pub fn add_layer(
        &mut self,
        layer: &Self,
        reference: &Self,
        amount: f32,
        mask: Option<&JointMask>,
    ) -> Result<()> {
        self.check_rig(&reference.rig, "the two poses")?;
        let amount_of = self.amounts(layer, amount, mask)?;
        for (index, node) in self.rig.nodes.iter().enumerate() {
            let (amount, to, from) =
                (amount_of(index), layer.locals[index], reference.locals[index]);
            if to != from && amount > 0.0 {
                let local = &mut self.locals[index];
                let turn = Quat::IDENTITY.slerp(from.rotation.inverse() * to.rotation, amount);
                let growth = (to.scale / from.scale).map(|n| if n.is_finite() { n } else { 1.0 });
                local.translation += (to.translation - from.translation) * amount;
                local.rotation = unit(local.rotation * turn);
                local.scale *= Vec3::ONE.lerp(growth, amount);
            }
            for target in node.weights.clone() {
                self.weights[target] +=
                    (layer.weights[target] - reference.weights[target]) * amount;
            }
        }
        Ok(())
    }

    fn blend_nodes(&mut self, other: &Self, amount: f32, mask: Option<&JointMask>) -> Result<()> {
        let amount_of = self.amounts(other, amount, mask)?;
        for (index, node) in self.rig.nodes.iter().enumerate() {
            let (amount, local, to) =
                (amount_of(index), &mut self.locals[index], other.locals[index]);
            if *local != to && amount > 0.0 {
                local.translation = local.translation.lerp(to.translation, amount);
                local.rotation = unit(local.rotation.slerp(to.rotation, amount));
                local.scale = local.scale.lerp(to.scale, amount);
            }
            for target in node.weights.clone() {
                let weight = &mut self.weights[target];
                *weight = *weight * (1.0 - amount) + other.weights[target] * amount;
            }
        }
        Ok(())
    }

    /// Validates a blend's arguments, and returns a function for each node's amount.
    fn amounts<'a>(
        &self,
        other: &Self,
        amount: f32,
        mask: Option<&'a JointMask>,
    ) -> Result<impl Fn(usize) -> f32 + use<'a>> {
        self.check_rig(&other.rig, "the two poses")?;
        mask.map_or(Ok(()), |mask| self.check_rig(&mask.rig, "the mask and the pose"))?;
        check_fraction("blend amount", amount)?;
        Ok(move |node: usize| mask.map_or(amount, |mask| amount * mask.weights[node]))
    }
}

fn check_fraction(what: &str, share: f32) -> Result<()> {
    ensure!((0.0..=1.0).contains(&share), OutOfRange, "a {what} of {share} is outside 0 to 1");
    Ok(())
}
