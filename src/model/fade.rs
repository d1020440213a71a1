//! A cross-fade between two animated poses.

use glam::Quat;

use super::pose::Pose;
use super::rig::unit;
use crate::error::Result;

/// A blend takes the shortest path between two rotations, and that path flips when they pass 180° apart. The fade
/// records the resulting pop as an offset, which decays with the old pose's weight.
#[derive(Clone, Debug, Default)]
pub(super) struct Fade {
    pub seconds: f32,
    pub seconds_left: f32,
    joints: Vec<Joint>,
}

#[derive(Clone, Copy, Debug)]
struct Joint {
    /// The shortest rotation from the new pose to the old one, at the previous step.
    delta: Quat,
    /// The rotation added to the blend, and the old pose's weight when it was set.
    offset: Quat,
    offset_weight: f32,
}

impl Fade {
    pub fn start(&mut self, seconds: f32) {
        (self.seconds, self.seconds_left) = (seconds, seconds);
        self.joints.clear();
    }

    /// Blends `old` into `pose` by the fraction of the fade that remains.
    pub fn apply(&mut self, pose: &mut Pose, old: &Pose) -> Result<()> {
        let weight = self.seconds_left / self.seconds;
        let unmoved = Joint { delta: Quat::IDENTITY, offset: Quat::IDENTITY, offset_weight: 1.0 };
        self.joints.resize(pose.locals.len(), unmoved);
        for (joint, (new, old)) in self.joints.iter_mut().zip(pose.locals.iter().zip(&old.locals)) {
            let delta = new.rotation.inverse() * old.rotation;
            let delta = if delta.w < 0.0 { -delta } else { delta };
            if delta.dot(joint.delta) < 0.0 {
                // The long path differs from the short one by 360°.
                let (axis, _) = delta.to_axis_angle();
                let jump = Quat::from_axis_angle(axis, -std::f32::consts::TAU * weight);
                (joint.offset, joint.offset_weight) = (jump * joint.offset_at(weight), weight);
            }
            joint.delta = delta;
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
