//! Double-sided blending, alpha-test mipmaps, and the other behaviour that `ModelBatch` and `Model::draw` share.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::camera::rh::proj::opengl;
use cna_llgl::glam::{Quat, vec3};
use cna_llgl::math::Ray;

use crate::*;

/// The image from a batch, and the image from `Model::draw`.
fn both_ways(
    device: &mut GraphicsDevice,
    eye: Mat4,
    projection: Mat4,
    model: &Model,
    world: Mat4,
) -> Result<[Vec<Color>; 2]> {
    let options = SceneOptions::new(eye, projection).with_tone_mapping(ToneMapping::None);
    let batched = picture(device, options.with_environment_intensity(0.0), &[(model, world)]);
    let mut effect = ModelEffect::default();
    (effect.world, effect.view, effect.projection) = (world, eye, projection);
    device.clear(Color::BLACK)?;
    model.draw(device, &model.rest_pose(), &effect)?;
    Ok([batched, device.back_buffer_data()?])
}

#[test]
fn a_two_sided_blended_mesh_shows_its_nearest_face_from_every_side() -> Result<()> {
    const SIDE: usize = 24;
    let device = &mut common::extended_device(SIDE as u32, SIDE as u32);
    let (cube, ball) = (PrimitiveData::cuboid(Vec3::ONE)?, PrimitiveData::sphere(0.4, 16)?);
    let mut inside_out = cube.clone();
    inside_out.indices.reverse();
    let pair = |shape: &PrimitiveData, offset: Vec3| {
        let [a, b] = [offset, -offset]
            .map(|offset| shape.clone().transformed(Mat4::from_translation(offset)).unwrap());
        PrimitiveData::merged(&[a, b])
    };
    let random = &mut fastrand::Rng::with_seed(3);
    for (number, mut shape) in
        [cube, inside_out, pair(&square()?, Vec3::Z * 0.2)?, pair(&ball, Vec3::X * 0.5)?]
            .into_iter()
            .enumerate()
    {
        // The colour encodes the position, and with an alpha of 1 the last face drawn hides the rest.
        shape.colors = shape.positions.iter().map(|at| (at / 2.0 + 0.5).extend(1.0)).collect();
        let mut material = unlit(Vec4::ONE);
        material.alpha_mode = AlphaMode::Blend;
        let model = model(device, Ok(shape), material);
        for turn in 0..12 {
            let rotation = Quat::from_array([(); 4].map(|()| random.f32() - 0.5)).normalize();
            let world = Mat4::from_quat(rotation)
                * Mat4::from_scale(vec3(if turn % 2 == 0 { 1.0 } else { -1.0 }, 1.0, 1.0));
            let pictures = both_ways(
                device,
                at(0.0, 0.0, -5.0),
                directx::orthographic(-1.0, 1.0, -1.0, 1.0, 0.0, 9.0),
                &model,
                world,
            )?;
            let mut wrong = 0;
            for index in 0..SIDE * SIDE {
                let ray = Ray::new(place(index, SIDE).extend(5.0), Vec3::NEG_Z);
                let Some(hit) = model.intersect(&model.rest_pose(), world, ray)? else { continue };
                let color = world.inverse().transform_point3(hit.position) / 2.0 + 0.5;
                let expected =
                    Color::from(color.map(|c| 1.055 * c.max(0.004).powf(1.0 / 2.4) - 0.055));
                wrong += pictures
                    .iter()
                    .filter(|picture| common::distance(picture[index], expected) > 14)
                    .count();
            }
            // A centre that lies on an edge may fall to either side.
            assert!(wrong <= 2, "{wrong} pixels of shape {number} in turn {turn}");
        }
    }
    Ok(())
}

#[test]
fn each_face_of_two_sided_copies_is_blended_once_in_one_draw() -> Result<()> {
    let device = &mut common::extended_device(1, 1);
    let cube =
        model(device, PrimitiveData::cuboid(Vec3::ONE), unlit(Vec4::new(1.0, 1.0, 1.0, 0.5)));
    let scene = [(&cube, at(0.1, 0.2, 0.0)), (&cube, at(0.1, 0.2, -2.0))];
    assert_close(light(device, front(), &scene)[0], Vec3::splat(1.0 - 0.5f32.powi(4)), 1e-4);
    device.present()?;
    picture(device, front(), &scene);
    device.present()?;
    assert_eq!(device.statistics().draws, 1);
    Ok(())
}

#[test]
fn a_fence_keeps_its_coverage_and_colour_at_any_distance_and_slant() -> Result<()> {
    let device = &mut common::extended_device(64, 64);
    let texel = |i: u32| {
        if i % 16 < 3 || i / 64 % 16 < 3 { Color::LIME } else { Color::rgba(255, 0, 0, 0) }
    };
    for repeats in [
        Vec2::splat(2.1),
        Vec2::splat(5.7),
        Vec2::splat(11.3),
        Vec2::splat(173.1),
        Vec2::new(3.1, 23.3),
    ] {
        let mut material = unlit(Vec4::ONE);
        (material.alpha_mode, material.base_color_map) =
            (AlphaMode::Mask, map(64, &Vec::from_iter((0..64 * 64).map(texel))));
        material.base_color_map.as_mut().unwrap().scale = repeats;
        let fence = model(device, square(), material);
        for picture in both_ways(
            device,
            at(0.0, 0.0, -5.0),
            directx::orthographic(-1.0, 1.0, -1.0, 1.0, 0.0, 9.0),
            &fence,
            Mat4::IDENTITY,
        )? {
            // The wires cover 1 - (13/16)² of it, which is 0.34.
            let share =
                picture.iter().filter(|&&pixel| pixel != Color::BLACK).count() as f32 / 4096.0;
            assert!((0.2..0.48).contains(&share), "{share} at {repeats}");
            assert!(
                picture.iter().all(
                    |&pixel| pixel == Color::BLACK || common::distance(pixel, Color::LIME) <= 1
                )
            );
        }
    }
    Ok(())
}

#[test]
fn lines_with_no_tangents_ignore_a_normal_map() -> Result<()> {
    let device = &mut common::extended_device(8, 8);
    let mut line = PrimitiveData::new(
        PrimitiveType::LineList,
        vec![vec3(-1.0, 0.1, 0.0), vec3(1.0, 0.1, 0.0)],
        vec![0, 1],
    );
    (line.normals, line.uvs) = (vec![Vec3::Z; 2], vec![vec![Vec2::ZERO, Vec2::ONE]]);
    let [plain, mapped] = [None, map(1, &[Color::rgb(255, 128, 128)])].map(|normal_map| {
        let mut material = chalk(Vec3::ONE);
        material.normal_map = normal_map;
        let line = model(device, Ok(line.clone()), material);
        let batched = picture(
            device,
            front().with_lights(&[Light::directional(Vec3::NEG_Z, Vec3::ONE, 2.0)]),
            &[(&line, Mat4::IDENTITY)],
        );
        device.clear(Color::BLACK).unwrap();
        line.draw(device, &line.rest_pose(), &ModelEffect::default()).unwrap();
        [batched[3 * 8 + 4], common::pixel(device, 4, 3)]
    });
    assert!(!plain.contains(&Color::BLACK));
    assert_eq!(mapped, plain);
    Ok(())
}

#[test]
fn a_map_whose_uv_set_has_no_room_is_refused() {
    let device = &mut common::extended_device(1, 1);
    let mut material = chalk(Vec3::ONE);
    material.clearcoat = 1.0;
    for (set, slot) in
        [&mut material.base_color_map, &mut material.emissive_map, &mut material.clearcoat_map]
            .into_iter()
            .enumerate()
    {
        slot.insert(map(1, &[Color::WHITE]).unwrap()).uv_set = set;
    }
    let wall = model(device, square(), material);
    common::assert_refused(
        draw(device, front(), &[(&wall, Mat4::IDENTITY)]),
        ErrorKind::Unsupported,
        &["UV set 2", "limit of 2"],
    );
}

#[test]
fn either_kind_of_projection_cuts_at_its_own_near_plane() {
    let device = &mut common::extended_device(1, 1);
    let wall = model(device, square(), unlit(Vec4::ONE));
    for (near, far) in [(0.1, 100.0), (1.0, 1000.0), (0.25, 50.0), (0.01, 300.0), (3.0, 100.0)] {
        for projection in [
            opengl::perspective(0.8, 1.0, near, far),
            directx::perspective(0.8, 1.0, near, far),
            opengl::orthographic(-1.0, 1.0, -1.0, 1.0, near, far),
            directx::orthographic(-1.0, 1.0, -1.0, 1.0, near, far),
        ] {
            let options =
                SceneOptions::new(Mat4::IDENTITY, projection).with_environment_intensity(0.0);
            let seen = [near * 0.9, near * 1.1, far * 0.9, far * 1.1].map(|depth| {
                light(
                    device,
                    options,
                    &[(&wall, at(0.0, 0.0, -depth) * Mat4::from_scale(Vec3::splat(depth)))],
                )[0]
                .x
            });
            assert_eq!(seen, [0.0, 1.0, 1.0, 0.0], "{near} to {far}: {projection}");
        }
    }
}
