//! A cross-fade between two poses that both move.

use glam::Quat;

use super::pose::Pose;
use super::rig::unit;
use crate::error::Result;

/// A blend takes the shorter way between two rotations, and when they pass half a turn apart that way
/// changes sides. A fade notes the jump that this would make, and lets it die away instead.
#[derive(Clone, Debug, Default)]
pub(super) struct Fade {
    pub seconds: f32,
    pub seconds_left: f32,
    joints: Vec<Joint>,
}

#[derive(Clone, Copy, Debug)]
struct Joint {
    /// The shorter turn from the new pose to the old one, at the last step.
    turn: Quat,
    /// What is added to the blend, and the old pose's weight when that was set.
    offset: Quat,
    offset_weight: f32,
}

impl Fade {
    pub fn start(&mut self, seconds: f32) {
        (self.seconds, self.seconds_left) = (seconds, seconds);
        self.joints.clear();
    }

    /// Mixes what is left of `old` into `pose`.
    pub fn apply(&mut self, pose: &mut Pose, old: &Pose) -> Result<()> {
        let weight = self.seconds_left / self.seconds;
        let unmoved = Joint { turn: Quat::IDENTITY, offset: Quat::IDENTITY, offset_weight: 1.0 };
        self.joints.resize(pose.locals.len(), unmoved);
        for (joint, (new, old)) in self.joints.iter_mut().zip(pose.locals.iter().zip(&old.locals)) {
            let turn = new.rotation.inverse() * old.rotation;
            let turn = if turn.w < 0.0 { -turn } else { turn };
            if turn.dot(joint.turn) < 0.0 {
                // The longer way differs from the shorter by a whole turn.
                let (axis, _) = turn.to_axis_angle();
                let jump = Quat::from_axis_angle(axis, -std::f32::consts::TAU * weight);
                (joint.offset, joint.offset_weight) = (jump * joint.offset_at(weight), weight);
            }
            joint.turn = turn;
        }
        pose.blend(old, weight)?;
        let joints = self.joints.iter().zip(&mut pose.locals);
        for (joint, local) in joints.filter(|(joint, _)| joint.offset != Quat::IDENTITY) {
            local.rotation = unit(local.rotation * joint.offset_at(weight));
        }
        Ok(())
    }
}

impl Joint {
    fn offset_at(&self, weight: f32) -> Quat {
        Quat::IDENTITY.slerp(self.offset, weight / self.offset_weight)
    }
}
