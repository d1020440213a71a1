//! Clips, poses and skins.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_8};

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Mat4, Quat, Vec3, vec3};
use cna_llgl::{BoundingBox, ErrorKind, NodeTransform};
use serde_json::json;

use crate::builder::{Gltf, UNSIGNED_SHORT, unlit};
use crate::models::{RED, RED_SQUARE, front_view, letters, load, picture_of, render};
use crate::{assert_refused, common};

/// The square's bottom follows node 1 and its top node 2, which a clip raises by 1 in a second.
pub fn skinned_square() -> Gltf {
    let mut gltf = Gltf::with_square(unlit(RED));
    gltf.push("nodes", json!({"name": "hip", "translation": [0, -1, 0], "children": [2]}));
    gltf.push("nodes", json!({"name": "head", "translation": [0, 2, 0]}));
    let binds =
        gltf.floats(&[1.0, -1.0].map(|y| Mat4::from_translation(Vec3::Y * y).to_cols_array()));
    gltf.push("skins", json!({"joints": [1, 2], "inverseBindMatrices": binds}));
    // The transform of a skinned mesh's own node is ignored.
    gltf.json["nodes"][0] = json!({"mesh": 0, "skin": 0, "translation": [9, 9, 9]});
    gltf.primitive(0)["attributes"]["JOINTS_0"] =
        gltf.accessor(UNSIGNED_SHORT, &[[0u16, 1, 0, 0]; 4]).into();
    // They add up to 2, as careless exporters leave them.
    let (bottom, top) = ([2.0, 0.0, 0.0, 0.0], [0.0, 2.0, 0.0, 0.0]);
    gltf.primitive(0)["attributes"]["WEIGHTS_0"] = gltf.floats(&[bottom, bottom, top, top]).into();
    gltf.clip((2, "translation"), "LINEAR", &[0.0, 1.0], &[[0.0, 2.0, 0.0], [0.0, 3.0, 0.0]]);
    gltf
}

/// Node 0 at each time in a file's first clip.
fn sampled<const N: usize>(gltf: &Gltf, times: [f32; N]) -> Result<[NodeTransform; N]> {
    let model = load(&mut common::device(8, 8), gltf)?;
    let mut pose = model.rest_pose();
    Ok(times.map(|time| pose.sample(&model.clips()[0], time).and_then(|()| pose.local(0)).unwrap()))
}

#[test]
fn step_and_linear_keys_interpolate_and_hold_at_the_ends() -> Result<()> {
    for (interpolation, expected) in
        [("STEP", [2.0, 2.0, 6.0, 6.0, 0.0]), ("LINEAR", [2.0, 3.0, 6.0, 3.0, 0.0])]
    {
        let mut gltf = Gltf::with_square(unlit(RED));
        gltf.clip((0, "scale"), interpolation, &[1.0, 3.0, 4.0], &[[2.0; 3], [6.0; 3], [0.0; 3]]);
        let scales = sampled(&gltf, [-1.0, 1.5, 3.0, 3.5, f32::INFINITY])?.map(|node| node.scale.x);
        assert_eq!(scales, expected, "{interpolation}");
    }
    Ok(())
}

#[test]
fn a_cubic_spline_follows_the_cubic_that_its_tangents_describe() -> Result<()> {
    // t³ has the value 1 and slope 3 at t = 1, and 27 and 27 at t = 3.
    let keys = [99.0, 1.0, 3.0, 27.0, 27.0, 99.0].map(|value| [value; 3]);
    let mut gltf = Gltf::with_square(unlit(RED));
    gltf.clip((0, "translation"), "CUBICSPLINE", &[1.0, 3.0], &keys);
    let values = sampled(&gltf, [0.0, 1.5, 2.0, 9.0])?.map(|node| node.translation.x);
    assert_eq!(values, [1.0, 3.375, 8.0, 27.0]);
    Ok(())
}

#[test]
fn rotations_turn_evenly_and_the_short_way() -> Result<()> {
    let mut gltf = Gltf::with_square(unlit(RED));
    let quarter_turn_negated = [0.0, 0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2];
    gltf.clip(
        (0, "rotation"),
        "LINEAR",
        &[0.0, 1.0],
        &[[0.0, 0.0, 0.0, 1.0], quarter_turn_negated],
    );
    let [node] = sampled(&gltf, [0.25])?;
    assert!(
        (node.rotation * Vec3::X).abs_diff_eq(Quat::from_rotation_z(FRAC_PI_8) * Vec3::X, 1e-5)
    );
    Ok(())
}

#[test]
fn blending_two_clips_mixes_each_with_the_rest_pose_of_the_other() -> Result<()> {
    let mut gltf = Gltf::with_square(unlit(RED));
    gltf.clip((0, "translation"), "STEP", &[0.0], &[[8.0, 0.0, 0.0]]);
    gltf.clip((0, "scale"), "STEP", &[2.0], &[[5.0; 3]]);
    let model = load(&mut common::device(8, 8), &gltf)?;
    let (moving, growing) = (model.clip("STEP translation")?, model.clip("STEP scale")?);
    assert_eq!([moving.looped(5.0), growing.looped(5.0), growing.looped(-0.5)], [0.0, 1.0, 1.5]);

    let mut pose = model.rest_pose();
    pose.sample(moving, 0.0)?;
    let mut other = pose.clone();
    other.sample(growing, 0.0)?;
    pose.blend(&other, 0.25)?;
    let node = pose.local(0)?;
    assert_eq!((node.translation, node.scale), (vec3(6.0, 0.0, 0.0), Vec3::splat(2.0)));
    Ok(())
}

#[test]
fn a_skin_follows_its_joints_and_the_bounds_follow_the_skin() -> Result<()> {
    let device = &mut common::device(8, 8);
    let model = load(device, &skinned_square())?;
    assert_eq!(picture_of(device, &model)?, RED_SQUARE);

    let mut pose = model.rest_pose();
    pose.sample(&model.clips()[0], 0.5)?;
    let hip = model.node_index("hip")?;
    pose.set_local(hip, NodeTransform { scale: vec3(-0.5, 1.0, 1.0), ..pose.local(hip)? })?;
    let drawn = letters(&render(device, &model, &pose, &front_view())?);
    assert_eq!(drawn, "........ ...RR... ...RR... ...RR... ...RR... ...RR... ........ ........");
    let expected = BoundingBox { min: vec3(-0.5, -1.0, 0.0), max: vec3(0.5, 1.5, 0.0) };
    assert_eq!(model.bounds(&pose)?, expected);
    let head = pose.absolute(model.node_index("head")?)?;
    assert_eq!(head.transform_point3(Vec3::X), vec3(-0.5, 1.5, 0.0));
    Ok(())
}

#[test]
fn misuse_of_a_pose_is_refused_and_changes_nothing() -> Result<()> {
    use ErrorKind::{InvalidArgument, OutOfRange};
    let device = &mut common::device(8, 8);
    let (model, other) = (load(device, &skinned_square())?, load(device, &skinned_square())?);
    let mut pose = model.rest_pose();
    pose.sample(&model.clips()[0], 1.0)?;
    let before = pose.local(2)?;

    assert_refused(pose.sample(&other.clips()[0], 0.0), InvalidArgument, "different models");
    assert_refused(pose.sample(&model.clips()[0], f32::NAN), InvalidArgument, "NaN");
    assert_refused(pose.blend(&other.rest_pose(), 0.5), InvalidArgument, "different models");
    assert_refused(pose.blend(&model.rest_pose(), 1.5), OutOfRange, "1.5");
    assert_refused(pose.absolute(3), OutOfRange, "no node 3; the model has 3");
    assert_refused(
        pose.set_local(2, NodeTransform { scale: Vec3::NAN, ..before }),
        InvalidArgument,
        "NaN",
    );
    assert_refused(other.draw(device, &pose, &front_view()), InvalidArgument, "different models");
    assert_refused(model.clip("run"), InvalidArgument, "\"LINEAR translation\"");
    assert_refused(model.node_index("Head"), InvalidArgument, "\"head\"");
    assert_eq!(pose.local(2)?, before);
    Ok(())
}
