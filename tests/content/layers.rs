//! Masks, additive layers, retargeting and the player.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Quat, Vec3, vec3};
use cna_llgl::model::*;
use cna_llgl::*;

use crate::{assert_refused, common};

/// A chain of nodes, each `length` above the last. The last has targets of the given names.
fn chain(names: &[&str], length: f32, morphs: &[&str]) -> ModelData {
    let mut shape = PrimitiveData::cuboid(Vec3::ONE).unwrap();
    shape.morph_targets = vec![Vec::new(); morphs.len()];
    let mut data = ModelData::from_shape(shape, MaterialData::default());
    data.meshes[0].morph_names = morphs.iter().map(|name| name.to_string()).collect();
    data.nodes = vec![NodeData::default(); names.len()];
    for (index, (node, name)) in data.nodes.iter_mut().zip(names).enumerate() {
        (node.name, node.transform.translation) = (Some(name.to_string()), Vec3::Y * length);
        node.children.extend(Some(index + 1).filter(|&child| child < names.len()));
    }
    data.nodes[names.len() - 1].mesh = Some(0);
    data
}

/// A clip with two keys, a second apart.
fn clip(channels: &[(usize, ChannelTarget, &[f32])]) -> ClipData {
    let mut clip = ClipData::default();
    let channel = |&(node, target, values): &_| ChannelData::new(node, target, &[0.0, 1.0], values);
    clip.channels = channels.iter().map(channel).collect();
    clip
}

const BODY: [&str; 3] = ["hips", "spine", "head"];

#[test]
fn a_mask_limits_a_blend_to_its_branch() -> Result<()> {
    let model = Model::new(&mut common::device(1, 1), &chain(&BODY, 0.0, &["smile"]))?;
    let (mut pose, mut other) = (model.rest_pose(), model.rest_pose());
    for node in 0..3 {
        other.set_local(
            node,
            NodeTransform { translation: Vec3::X * 8.0, ..NodeTransform::IDENTITY },
        )?;
    }
    other.set_morph_weight(2, 0, 1.0)?;
    let mask = JointMask::new(&model).with_branch(1, 1.0)?.with_node(1, 0.5)?;
    pose.blend_masked(&other, 0.5, &mask)?;
    assert_eq!([0, 1, 2].map(|node| pose.local(node).unwrap().translation.x), [0.0, 2.0, 4.0]);
    assert_eq!(pose.morph_weights(2)?, [0.5]);

    assert_refused(mask.clone().with_node(3, 1.0), ErrorKind::OutOfRange, "no node 3");
    assert_refused(mask.with_branch(0, 1.5), ErrorKind::OutOfRange, "1.5");
    assert_refused(pose.set_morph_weight(1, 0, 1.0), ErrorKind::OutOfRange, "node 1 has 0");
    assert_refused(pose.set_morph_weight(2, 0, f32::NAN), ErrorKind::InvalidArgument, "NaN");
    Ok(())
}

#[test]
fn a_layer_adds_its_difference_in_the_joints_own_space() -> Result<()> {
    let model = Model::new(&mut common::device(1, 1), &chain(&BODY, 1.0, &["smile"]))?;
    let posed = |translation, rotation, scale: f32, weight| {
        let mut pose = model.rest_pose();
        pose.set_local(2, NodeTransform { translation, rotation, scale: Vec3::splat(scale) })
            .unwrap();
        pose.set_morph_weight(2, 0, weight).map(|()| pose)
    };
    let mut pose = posed(Vec3::X, Quat::from_rotation_y(1.0), 3.0, 0.25)?;
    let reference = posed(Vec3::Y, Quat::from_rotation_x(0.2), 2.0, 0.5)?;
    let layer = posed(Vec3::Y * 5.0, Quat::from_rotation_x(1.0), 6.0, 1.0)?;
    pose.add_layer(&layer, &reference, 1.0, Some(&JointMask::new(&model)))?;
    pose.add_layer(&layer, &reference, 0.5, None)?;
    let NodeTransform { translation, rotation, scale } = pose.local(2)?;
    assert_eq!(
        (translation, scale, pose.morph_weights(2)?),
        (vec3(1.0, 2.0, 0.0), Vec3::splat(6.0), &[0.5][..])
    );
    assert!(rotation.abs_diff_eq(Quat::from_rotation_y(1.0) * Quat::from_rotation_x(0.4), 1e-5));
    Ok(())
}

#[test]
fn a_retargeted_clip_goes_by_names_and_keeps_the_new_proportions() -> Result<()> {
    use ChannelTarget::{MorphWeights, Rotation, Translation};
    let device = &mut common::device(1, 1);
    let turn = Quat::from_rotation_z(1.0);
    let mut source = chain(&["hips", "tail", "head"], 1.0, &["blink", "smile"]);
    source.clips.push(clip(&[
        (0, Translation, &[0.0, 1.0, 0.0, 3.0, 1.0, 0.0]),
        (1, Translation, &[9.0; 6]),
        (2, Rotation, &[turn.to_array(); 2].concat()),
        (2, MorphWeights, &[0.0, 0.0, 0.25, 1.0]),
    ]));
    let source = Model::new(device, &source)?;
    let giant = Model::new(
        device,
        &chain(&["root", "hips", "spine", "head"], 2.0, &["smile", "frown", "blink"]),
    )?;
    let (walk, mut pose) = (&source.clips()[0], giant.rest_pose());
    assert_refused(pose.sample(walk, 1.0), ErrorKind::InvalidArgument, "different models");
    pose.sample(&giant.retarget(walk)?, 1.0)?;
    assert_eq!(pose.absolute(3)?.w_axis.truncate(), vec3(6.0, 8.0, 0.0));
    assert!(pose.local(3)?.rotation.abs_diff_eq(turn, 1e-6));
    assert_eq!(pose.morph_weights(3)?, [1.0, 0.0, 0.25]);

    let stranger = Model::new(device, &chain(&["wing"], 1.0, &[]))?;
    assert_refused(
        stranger.retarget(walk),
        ErrorKind::InvalidArgument,
        r#"["hips", "tail", "head"]"#,
    );
    assert_refused(
        pose.clone().blend_masked(&pose, 1.0, &JointMask::new(&stranger)),
        ErrorKind::InvalidArgument,
        "mask",
    );
    Ok(())
}

#[test]
fn keys_near_and_far_turn_at_an_even_pace() -> Result<()> {
    let device = &mut common::device(1, 1);
    for (angle, sign) in
        [(0.01, 1.0), (0.3, -1.0), (0.63, 1.0), (0.64, -1.0), (1.58, -1.0), (2.5, 1.0)]
    {
        let at = |share: f32| Quat::from_axis_angle(vec3(0.6, 0.0, 0.8), 1.0 + angle * share);
        let mut data = chain(&BODY, 1.0, &[]);
        data.clips.push(clip(&[(
            0,
            ChannelTarget::Rotation,
            &[at(0.0).to_array(), (at(1.0) * sign).to_array()].concat(),
        )]));
        let model = Model::new(device, &data)?;
        let mut pose = model.rest_pose();
        for share in [0.1, 0.25, 0.5, 0.9] {
            pose.sample(&model.clips()[0], share)?;
            assert!(pose.local(0)?.rotation.abs_diff_eq(at(share), 5e-7), "{angle} at {share}");
        }
    }
    Ok(())
}

#[test]
fn the_player_fades_while_both_clips_run_and_never_jumps() -> Result<()> {
    let mut data = chain(&BODY, 0.0, &[]);
    for values in [[0.0, 0.0, 0.0, 8.0, 0.0, 0.0], [0.0, 8.0, 0.0, 0.0, 16.0, 0.0]] {
        data.clips.push(clip(&[(0, ChannelTarget::Translation, &values)]));
    }
    let model = Model::new(&mut common::device(1, 1), &data)?;
    let (walk, jump, mut player) =
        (&model.clips()[0], &model.clips()[1], AnimationPlayer::new(&model));
    let after = |player: &mut AnimationPlayer, seconds| {
        player.advance(seconds).unwrap();
        player.pose().local(0).unwrap().translation.truncate().to_array()
    };
    assert_refused(player.set_time(1.0), ErrorKind::InvalidOperation, "no clip");
    player.play(walk, 0.0)?;
    assert_eq!(after(&mut player, 1.25), [2.0, 0.0]);
    player.play(walk, 0.5)?;
    player.play_once(jump, 0.5)?;
    assert_eq!(after(&mut player, 0.0), [2.0, 0.0]);
    assert_eq!(after(&mut player, 0.25), [4.0 / 2.0, 10.0 / 2.0]);
    player.play_once(jump, 1.0)?;
    assert_eq!(after(&mut player, 0.0), [2.0, 5.0]);
    assert_eq!((after(&mut player, 0.5), player.is_finished()), ([1.0, (5.0 + 12.0) / 2.0], false));
    assert_eq!((after(&mut player, 9.0), player.is_finished()), ([0.0, 16.0], true));

    player.set_speed(-0.5)?;
    player.play(walk, 0.0)?;
    player.set_time(0.25)?;
    assert_eq!((after(&mut player, 1.0), player.time()), ([6.0, 0.0], 0.75));
    assert_refused(player.advance(-1.0), ErrorKind::InvalidArgument, "-1 seconds");
    assert_refused(player.play(jump, f32::NAN), ErrorKind::InvalidArgument, "NaN");
    assert_refused(player.set_speed(f32::INFINITY), ErrorKind::InvalidArgument, "inf");
    Ok(())
}

#[test]
fn no_joint_jumps_in_a_fade_however_the_two_clips_turn() -> Result<()> {
    let device = &mut common::device(1, 1);
    let random = &mut fastrand::Rng::with_seed(7);
    for case in 0..200 {
        let mut data = chain(&BODY, 1.0, &[]);
        for _ in 0..2 {
            let mut way = || Vec3::from([(); 3].map(|()| random.f32() - 0.5)).normalize();
            // One axis for both, as for two spins, takes them exactly half a turn apart.
            let (axis, start) =
                if case % 2 == 0 { (Vec3::Y * way().y.signum(), Vec3::Y) } else { (way(), way()) };
            let start = Quat::from_axis_angle(start, random.f32() * 6.0);
            let key = |key: f32| {
                (key / 3.0, start * Quat::from_axis_angle(axis, (key * 120.0).to_radians()))
            };
            data.clips.push(ClipData::new(
                "",
                vec![ChannelData::rotations(1, [0.0, 1.0, 2.0, 3.0].map(key))],
            ));
        }
        let model = Model::new(device, &data)?;
        let (mut player, frames) = (AnimationPlayer::new(&model), random.u32(20..200));
        player.play(&model.clips()[0], 0.0)?;
        player.play(&model.clips()[1], frames as f32 / 60.0)?;
        for frame in 0..frames + 2 {
            let before = player.pose().local(1)?.rotation;
            player.advance(1.0 / 60.0)?;
            // Each clip rotates 6° in a frame, which a blend of two far rotations magnifies by up to π/2. The fade
            // itself adds at most a few half turns over its length.
            let step = player.pose().local(1)?.rotation.angle_between(before).to_degrees();
            assert!(
                step < 20.0 + 900.0 / frames as f32,
                "{step}° in frame {frame} of {frames}, case {case}"
            );
        }
        let mut alone = model.rest_pose();
        alone.sample(&model.clips()[1], player.time())?;
        assert_eq!(player.pose().local(1)?, alone.local(1)?);
    }
    Ok(())
}
