//! Models that are put together from shapes, joints and keys.

use std::f32::consts::FRAC_PI_2;

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Mat4, Quat, Vec2, Vec3, Vec4, vec3};
use cna_llgl::model::*;
use cna_llgl::*;

use crate::common::{self, assert_refused};

#[test]
fn a_stretched_and_mirrored_shape_keeps_its_normals_square_and_its_outside_out() -> Result<()> {
    let mut cube = PrimitiveData::cuboid(Vec3::ONE)?.transformed(Mat4::from_rotation_z(0.5))?;
    cube.morph_targets = vec![vec![MorphDelta::new(0, Vec3::ONE)]];
    let middle = vec3(5.0, 0.0, 1.0);
    let shape = cube
        .clone()
        .transformed(Mat4::from_translation(middle) * Mat4::from_scale(vec3(-3.0, 1.0, 2.0)))?;
    assert_eq!(shape.morph_targets[0][0].position, vec3(-3.0, 1.0, 2.0));
    for corners in shape.indices.as_chunks::<3>().0 {
        let [a, b, c] = corners.map(|index| shape.positions[index as usize]);
        let (front, vertex) = ((c - a).cross(b - a).normalize(), corners[0] as usize);
        assert!(front.dot(a - middle) > 0.0 && front.abs_diff_eq(shape.normals[vertex], 1e-5));
        assert!(
            shape.tangents[vertex].truncate().dot(front).abs() < 1e-5
                && shape.tangents[vertex].w == -1.0
        );
    }
    for matrix in [Mat4::from_scale(Vec3::X), Mat4::NAN, Mat4::IDENTITY * 2.0] {
        assert_refused(cube.clone().transformed(matrix), ErrorKind::InvalidArgument, &["affine"]);
    }
    Ok(())
}

#[test]
fn merged_parts_keep_their_own_vertices() -> Result<()> {
    let mut plain = PrimitiveData::plane(Vec2::ONE)?;
    (plain.uvs, plain.tangents) = Default::default();
    let mut red = PrimitiveData::plane(Vec2::splat(4.0))?.with_color(Vec4::X).with_joint(3);
    red.morph_targets = vec![vec![MorphDelta::new(1, Vec3::Y)]];
    let all = PrimitiveData::merged(&[plain.clone(), red.clone()])?;
    assert_eq!(all.indices, [0, 1, 3, 0, 3, 2, 4, 5, 7, 4, 7, 6]);
    assert_eq!(all.positions[3..5], [vec3(0.5, 0.0, 0.5), vec3(-2.0, 0.0, -2.0)]);
    assert_eq!(all.colors, [[Vec4::ONE; 4], [Vec4::X; 4]].concat());
    assert_eq!((all.uvs[0][3], all.uvs[0][7], all.tangents.len()), (Vec2::ZERO, Vec2::ONE, 0));
    assert_eq!((all.joints[3][0], all.joints[4][0], all.morph_targets[0][0].vertex), (0, 3, 5));

    let mut other = red.clone();
    other.material = Some(1);
    assert_refused(
        PrimitiveData::merged(&[plain, other]),
        ErrorKind::InvalidArgument,
        &["part 1", "materials"],
    );
    red.indices[0] = 4;
    assert_refused(
        PrimitiveData::merged(&[red]),
        ErrorKind::InvalidArgument,
        &["part 0", "index 4"],
    );
    Ok(())
}

#[test]
fn a_forearm_swings_about_its_elbow() -> Result<()> {
    let mut data = ModelData::default();
    data.scenes.push(SceneData::default());
    let shoulder = data.add_node("shoulder", None, Vec3::Y)?;
    let elbow = data.add_node("elbow", Some(shoulder), Vec3::X)?;
    assert_refused(
        data.add_node("hand", Some(2), Vec3::X),
        ErrorKind::InvalidArgument,
        &["node 2"],
    );
    assert_refused(data.add_skin(&[2]), ErrorKind::InvalidArgument, &["node 2"]);
    let hand = PrimitiveData::cuboid(Vec3::ONE)?
        .transformed(Mat4::from_translation(vec3(3.0, 1.0, 0.0)))?;
    let node = data.add_shape(hand.with_joint(0), MaterialData::default());
    data.nodes[node].skin = Some(data.add_skin(&[elbow])?);
    data.clips.push(ClipData::new(
        "Wave",
        vec![
            ChannelData::rotations(
                elbow,
                [(0.0, Quat::IDENTITY), (2.0, Quat::from_rotation_z(FRAC_PI_2))],
            ),
            ChannelData::scales(elbow, [(0.0, Vec3::ONE), (2.0, Vec3::splat(2.0))]),
            ChannelData::translations(shoulder, [(0.0, Vec3::Y), (2.0, vec3(0.0, 1.0, 7.0))]),
        ],
    ));
    let model = Model::new(&mut common::device(1, 1), &data)?;
    let mut pose = model.rest_pose();
    assert!(model.bounds(&pose)?.center().abs_diff_eq(vec3(3.0, 1.0, 0.0), 1e-5));
    pose.sample(model.clip("Wave")?, 2.0)?;
    assert!(model.bounds(&pose)?.center().abs_diff_eq(vec3(1.0, 5.0, 7.0), 1e-5));
    Ok(())
}
