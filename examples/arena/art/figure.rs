//! A robot with a skeleton and five clips. It stands on the origin and faces −Z.

use std::f32::consts::{FRAC_PI_2, TAU};

use cna_llgl::Result;
use cna_llgl::glam::{Quat, Vec3, vec3};
use cna_llgl::model::{ChannelData, ClipData, ModelData, PrimitiveData};

use super::{ball, block, glowing, material};

const HIP_HEIGHT: f32 = 0.9;
/// The gun's muzzle, relative to the right elbow.
pub const MUZZLE: Vec3 = vec3(0.0, -0.62, 0.0);
const STEEL: Vec3 = vec3(0.05, 0.055, 0.07);

/// Each joint's name, parent and offset. Its node index and its joint index in the skin are the same.
const JOINTS: [(&str, Option<usize>, Vec3); 11] = [
    ("hips", None, vec3(0.0, HIP_HEIGHT, 0.0)),
    ("chest", Some(0), vec3(0.0, 0.1, 0.0)),
    ("head", Some(1), vec3(0.0, 0.5, 0.0)),
    ("left shoulder", Some(1), vec3(-0.36, 0.38, 0.0)),
    ("left elbow", Some(3), vec3(0.0, -0.3, 0.0)),
    ("left hip", Some(0), vec3(-0.14, -0.05, 0.0)),
    ("left knee", Some(5), vec3(0.0, -0.38, 0.0)),
    ("right shoulder", Some(1), vec3(0.36, 0.38, 0.0)),
    ("right elbow", Some(7), vec3(0.0, -0.3, 0.0)),
    ("right hip", Some(0), vec3(0.14, -0.05, 0.0)),
    ("right knee", Some(9), vec3(0.0, -0.38, 0.0)),
];

/// Maps a clip's phase, from 0 to 1, to the hips' height and each joint's forward rotation.
type Motion = fn(f32) -> (f32, [f32; 11]);

const CLIPS: [(&str, f32, Motion); 5] = [
    ("Idle", 2.4, |t| {
        let breath = (t * TAU).sin();
        let [arm, elbow] = [0.05 * breath, 0.3];
        (
            HIP_HEIGHT - 0.015 + 0.01 * breath,
            [0.0, 0.03 * breath, 0.0, arm, elbow, 0.15, -0.3, arm, elbow, 0.15, -0.3],
        )
    }),
    ("Run", 0.66, |t| {
        let (step, lift) = (t * TAU).sin_cos();
        let knee = |lift: f32| -0.25 - 1.2 * lift.max(0.0);
        let [left, right] = [step, -step].map(|step| 0.25 + 0.75 * step);
        let height = HIP_HEIGHT - 0.07 + 0.07 * step.abs();
        (
            height,
            [
                -0.05,
                -0.15,
                0.15,
                -0.8 * step,
                1.2,
                left,
                knee(lift),
                0.8 * step,
                1.2,
                right,
                knee(-lift),
            ],
        )
    }),
    ("Strike", 0.9, |t| {
        let raised = if t < 0.6 { t / 0.6 } else { (1.0 - (t - 0.6) / 0.15).max(0.0) };
        let arm = 0.8 + 2.1 * raised;
        (
            HIP_HEIGHT - 0.05,
            [0.0, 0.7 * raised - 0.5, 0.0, arm, 0.4, 0.5, -0.5, arm, 0.4, -0.1, -0.4],
        )
    }),
    ("Fall", 0.6, |t| {
        let (down, arm) = (t * t, 2.6 * t.sqrt());
        let leg = 0.9 * (t * 2.8).sin();
        (
            HIP_HEIGHT - 0.7 * down,
            [FRAC_PI_2 * down, 0.0, -0.2, arm, 0.4, leg, -0.5, arm * 0.3, 0.4, leg * 0.5, -0.2],
        )
    }),
    ("Cheer", 0.6, |t| {
        let hop = (t * TAU / 2.0).sin();
        let (arm, leg) = (2.5 + 0.5 * hop, 0.5 - 0.5 * hop);
        (
            HIP_HEIGHT - 0.1 + 0.3 * hop,
            [0.0, 0.1, 0.2, arm, 0.2, leg, -2.0 * leg, arm, 0.2, leg, -2.0 * leg],
        )
    }),
];

pub fn data(paint: Vec3, trim: Vec3, glow: Vec3, is_armed: bool) -> Result<ModelData> {
    let mut data = ModelData::default();
    for (name, parent, offset) in JOINTS {
        data.add_node(name, parent, offset)?;
    }
    let skin = data.add_skin(&Vec::from_iter(0..JOINTS.len()))?;
    data.clips = CLIPS.map(clip).into();

    let mut shell = vec![
        ball(vec3(0.0, 0.92, 0.0), vec3(0.44, 0.26, 0.3), STEEL)?.with_joint(0),
        ball(vec3(0.0, 1.25, 0.0), vec3(0.62, 0.58, 0.44), paint)?.with_joint(1),
        block(vec3(0.0, 1.28, 0.22), vec3(0.34, 0.36, 0.14), trim)?.with_joint(1),
        ball(vec3(0.0, 1.71, 0.0), vec3(0.48, 0.42, 0.44), paint)?.with_joint(2),
        ball(vec3(0.0, 1.7, -0.09), vec3(0.39, 0.26, 0.3), STEEL)?.with_joint(2),
        block(vec3(0.0, 1.91, 0.03), vec3(0.05, 0.12, 0.28), trim)?.with_joint(2),
    ];
    let mut lamps =
        vec![ball(vec3(0.0, 1.3, -0.2), vec3(0.14, 0.14, 0.06), Vec3::ONE)?.with_joint(1)];
    for (side, arm) in [(-1.0, 3), (1.0, 7)] {
        let at = |x: f32, y: f32, z: f32| vec3(side * x, y, z);
        shell.extend([
            ball(at(0.23, 1.7, 0.0), vec3(0.1, 0.18, 0.18), trim)?.with_joint(2),
            ball(at(0.36, 1.39, 0.0), Vec3::splat(0.25), trim)?.with_joint(arm),
            ball(at(0.36, 1.2, 0.0), vec3(0.12, 0.38, 0.12), STEEL)?.with_joint(arm),
            ball(at(0.36, 0.93, 0.0), vec3(0.18, 0.36, 0.18), paint)?.with_joint(arm + 1),
            ball(at(0.36, 0.75, 0.0), Vec3::splat(0.15), STEEL)?.with_joint(arm + 1),
            ball(at(0.14, 0.68, 0.0), vec3(0.2, 0.46, 0.22), paint)?.with_joint(arm + 2),
            ball(at(0.14, 0.47, -0.01), Vec3::splat(0.15), STEEL)?.with_joint(arm + 3),
            ball(at(0.14, 0.26, 0.0), vec3(0.19, 0.44, 0.21), paint)?.with_joint(arm + 3),
            ball(at(0.14, 0.07, -0.06), vec3(0.2, 0.15, 0.36), trim)?.with_joint(arm + 3),
        ]);
        lamps.push(ball(at(0.08, 1.71, -0.22), vec3(0.07, 0.1, 0.04), Vec3::ONE)?.with_joint(2));
        lamps.push(block(at(0.08, 1.28, 0.29), vec3(0.04, 0.24, 0.02), Vec3::ONE)?.with_joint(1));
    }
    if is_armed {
        shell.push(block(vec3(0.36, 0.68, 0.0), vec3(0.11, 0.4, 0.15), trim)?.with_joint(8));
        lamps.push(ball(vec3(0.36, 0.48, 0.0), Vec3::splat(0.09), Vec3::ONE)?.with_joint(8));
    }
    for (parts, look) in [(shell, material(0.15, 0.3)), (lamps, glowing(glow * 5.0))] {
        let node = data.add_shape(PrimitiveData::merged(&parts)?, look);
        data.nodes[node].skin = Some(skin);
    }
    Ok(data)
}

fn clip((name, seconds, motion): (&str, f32, Motion)) -> ClipData {
    let keys = || (0..=24).map(|key| key as f32 / 24.0).map(|t| (t * seconds, motion(t)));
    let swing = |joint: usize| {
        ChannelData::rotations(
            joint,
            keys().map(|(time, key)| (time, Quat::from_rotation_x(key.1[joint]))),
        )
    };
    let bob = ChannelData::translations(0, keys().map(|(time, key)| (time, Vec3::Y * key.0)));
    ClipData::new(name, (0..JOINTS.len()).map(swing).chain([bob]).collect())
}
