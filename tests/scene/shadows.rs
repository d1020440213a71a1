//! Shadows, checked against ray casts and known geometry.

use std::f32::consts::PI;

use cna_llgl::anyhow::Result;
use cna_llgl::glam::vec3;
use cna_llgl::math::Ray;

use crate::lights::expected;
use crate::*;

pub const NOON: Light = Light::directional(Vec3::NEG_Y, Vec3::ONE, PI).with_shadows(true);

pub fn floor(device: &mut GraphicsDevice, side: f32) -> Model {
    model(device, PrimitiveData::plane(Vec2::splat(side)), chalk(Vec3::ONE))
}

/// An orthographic view of the floor from -4 to 4, from below all the casters.
pub fn from_above(lights: &[Light]) -> SceneOptions<'_> {
    seen_from(Vec3::Y * 0.5, 4.0)
        .with_lights(lights)
        .with_shadows(ShadowOptions::new().with_size(512))
}

/// A letter for each pixel of the middle row: lit, dark, or in between.
pub fn row(pixels: &[Vec3]) -> String {
    let side = pixels.len().isqrt();
    let letter = |pixel: &Vec3| match pixel.x {
        ..0.001 => '#',
        0.999.. => '.',
        _ => '?',
    };
    pixels[side * side / 2..][..side].iter().map(letter).collect()
}

#[test]
fn a_light_along_the_up_vector_casts_a_shadow() {
    let device = &mut common::extended_device(64, 64);
    let mut material = chalk(Vec3::ONE);
    material.double_sided = true;
    let (floor, roof) =
        (floor(device, 8.0), model(device, PrimitiveData::plane(Vec2::splat(2.0)), material));
    let scene = [(&floor, Mat4::IDENTITY), (&roof, at(0.0, 1.0, 0.0))];
    let [shadowed, plain] = [NOON, NOON.with_shadows(false)]
        .map(|sun| picture(device, seen_from(Vec3::Y * 0.5, 4.0).with_lights(&[sun]), &scene));
    for (index, (shadowed, plain)) in shadowed.into_iter().zip(plain).enumerate() {
        let from_middle = place(index, 64).abs().max_element() * 32.0;
        assert_eq!(plain, Color::WHITE);
        assert!(
            (from_middle > 6.0 || shadowed == Color::BLACK)
                && (from_middle < 10.0 || shadowed == plain)
        );
    }
}

#[test]
fn every_kind_of_light_darkens_just_what_a_ray_finds_hidden() -> Result<()> {
    const SIDE: usize = 100;
    let device = &mut common::extended_device(SIDE as u32, SIDE as u32);
    // A room's floor and back wall, and things that stand on the floor, hang above it or lie out of view.
    let mut data =
        ModelData::from_shape(PrimitiveData::plane(Vec2::splat(40.0))?, chalk(Vec3::ONE));
    for (size, place) in [
        (vec3(12.0, 6.0, 0.5), vec3(0.0, 3.0, -5.0)),
        (vec3(1.0, 2.0, 1.0), vec3(-2.0, 1.0, 0.0)),
        (vec3(0.5, 0.5, 2.0), vec3(2.0, 1.5, 0.0)),
        (vec3(1.0, 1.0, 0.1), vec3(0.3, 2.2, -2.0)),
        (vec3(2.0, 0.2, 2.0), vec3(9.0, 12.0, 6.0)),
    ] {
        let node = data.add_shape(PrimitiveData::cuboid(size)?, chalk(Vec3::ONE));
        data.nodes[node].transform.translation = place;
    }
    let room = Model::new(device, &data)?;
    let (pose, eye) =
        (room.rest_pose(), view::look_at_mat4(vec3(1.0, 5.0, 7.0), Vec3::ZERO, Vec3::Y));
    let projection = directx::perspective(1.0, 1.0, 0.1, 100.0);
    let lamp = Light::point(vec3(0.0, 2.5, 0.5), Vec3::ONE, 30.0);
    for light in [
        Light::directional(vec3(-3.0, -4.0, -1.0), Vec3::ONE, PI),
        Light::directional(vec3(4.0, -0.7, -1.0), Vec3::ONE, PI),
        lamp,
        lamp.with_range(7.0).with_cone(Vec3::NEG_Y, 1.0, 1.5),
        Light::point(vec3(-5.0, 5.0, 2.0), Vec3::ONE, 90.0).with_cone(
            vec3(5.0, -5.0, -2.0),
            0.5,
            0.7,
        ),
    ] {
        let lights = [light.with_shadows(true)];
        let options =
            SceneOptions::new(eye, projection).with_environment_intensity(0.0).with_lights(&lights);
        let (mut lit, mut dark) = (0, 0);
        for (index, pixel) in
            crate::light(device, options, &[(&room, Mat4::IDENTITY)]).into_iter().enumerate()
        {
            // What the eye sees through a part of the pixel, and whether the light does too.
            let sample = |offset: Vec2| {
                let center = Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5;
                let ray = device.viewport().ray(center + offset, projection * eye)?;
                let hit = room.intersect(&pose, Mat4::IDENTITY, ray).unwrap()?;
                let far = if light.kind == LightKind::Directional {
                    -light.direction * 99.0
                } else {
                    light.position - hit.position
                };
                let blocker = room
                    .intersect(
                        &pose,
                        Mat4::IDENTITY,
                        Ray::new(hit.position + hit.normal * 1e-3, far),
                    )
                    .unwrap();
                Some((hit, blocker.is_some_and(|blocker| blocker.distance < 1.0)))
            };
            let Some((hit, is_hidden)) = sample(Vec2::ZERO).filter(|_| index % 3 == 0) else {
                continue;
            };
            let around = [0.5, 1.0, 1.5].into_iter().flat_map(|far| {
                [Vec2::ONE, Vec2::NEG_ONE, Vec2::ONE.perp(), Vec2::NEG_ONE.perp()]
                    .map(|corner| corner * far)
            });
            let is_alike = |(other, is_also): &(ModelHit, bool)| {
                *is_also == is_hidden && other.normal == hit.normal && other.node == hit.node
            };
            let full = expected(&light, hit.position, hit.normal);
            if around.map(sample).all(|other| other.as_ref().is_some_and(is_alike)) && full.x > 0.01
            {
                let share = pixel.x / full.x;
                assert!(
                    (share - f32::from(!is_hidden)).abs() < 0.03,
                    "{share} at {} under {light:?}",
                    hit.position
                );
                *if is_hidden { &mut dark } else { &mut lit } += 1;
            }
        }
        assert!(lit > 500 && dark > 15, "{lit} lit and {dark} dark under {light:?}");
    }
    Ok(())
}

#[test]
fn a_ball_has_no_acne_and_a_shadow_starts_at_the_foot_of_its_wall() {
    let device = &mut common::extended_device(128, 128);
    let ball = model(device, PrimitiveData::sphere(0.9, 48), chalk(Vec3::ONE));
    let sun = Light::directional(vec3(-1.0, -0.5, -0.4), Vec3::ONE, PI);
    let [shadowed, plain] = [true, false].map(|on| {
        light(device, front().with_lights(&[sun.with_shadows(on)]), &[(&ball, Mat4::IDENTITY)])
    });
    // The faces at the terminator do shadow each other.
    assert!(
        shadowed.iter().zip(plain).all(
            |(shadowed, plain)| plain.x - shadowed.x < if plain.x < 0.1 { 0.05 } else { 0.001 }
        )
    );

    let (floor, wall) = (
        floor(device, 8.0),
        model(device, PrimitiveData::cuboid(vec3(0.01, 1.0, 4.0)), chalk(Vec3::ONE)),
    );
    let lights =
        [Light::directional(vec3(1.0, -1.0, 0.0), Vec3::ONE, PI * 2f32.sqrt()).with_shadows(true)];
    let pixels = light(
        device,
        seen_from(Vec3::Y * 2.0, 0.64).with_lights(&lights),
        &[(&floor, Mat4::IDENTITY), (&wall, at(-0.004, 0.5, 0.0))],
    );
    assert_eq!(row(&pixels)[64..], "#".repeat(64));
    assert_eq!(row(&pixels)[..62], ".".repeat(62));
}

#[test]
fn softness_widens_the_edge() {
    let device = &mut common::extended_device(256, 256);
    let (floor, roof) = (floor(device, 8.0), floor(device, 2.0));
    let widths = [0.0, 1.0, 2.0].map(|softness| {
        let options = from_above(&[NOON])
            .with_shadows(ShadowOptions::new().with_size(256).with_softness(softness));
        row(&light(device, options, &[(&floor, Mat4::IDENTITY), (&roof, at(0.0, 1.0, 0.0))]))
            .matches('?')
            .count()
    });
    assert!(widths[0] + 4 <= widths[1] && widths[1] + 4 <= widths[2], "{widths:?}");
}

#[test]
fn an_edge_stays_put_while_the_camera_moves_and_turns() {
    let device = &mut common::extended_device(64, 64);
    let (floor, roof) = (floor(device, 40.0), floor(device, 2.0));
    let lights = [Light::directional(vec3(0.3, -1.0, 0.2), Vec3::ONE, PI).with_shadows(true)];
    let scene = [(&floor, Mat4::IDENTITY), (&roof, at(0.0, 3.0, 0.0) * Mat4::from_rotation_y(0.3))];
    // A pixel is an eighth of a unit on the floor, which is no whole number of the map's texels.
    let mut from = |x: f32, up: Vec3| {
        let eye = view::look_to_mat4(vec3(x, 2.0, 0.0), Vec3::NEG_Y, up);
        let options =
            SceneOptions::new(eye, directx::perspective(2.0 * 2f32.atan(), 1.0, 0.1, 30.0));
        let options = options.with_shadows(ShadowOptions::new().with_size(256).with_cascades(2));
        light(device, options.with_environment_intensity(0.0).with_lights(&lights), &scene)
    };
    let (first, moved, turned) =
        (from(0.0, Vec3::NEG_Z), from(0.375, Vec3::NEG_Z), from(0.0, Vec3::Z));
    assert!(first.iter().filter(|pixel| (0.1..0.8).contains(&pixel.x)).count() > 50);
    for index in (0..64 * 64).filter(|index| index % 64 >= 3) {
        // Filtering weighs texels to 8 bits.
        let others = [moved[index - 3], turned[64 * 64 - 1 - index]];
        assert!(
            others.iter().all(|other| (other.x - first[index].x).abs() < 0.01),
            "{others:?} and {}",
            first[index]
        );
    }
}

#[test]
fn skins_morphs_and_cut_outs_cast_their_own_shape() -> Result<()> {
    let device = &mut common::extended_device(16, 16);
    let floor = floor(device, 8.0);
    let mut cast = |data: &ModelData, placement: ModelPlacement<'_>| {
        let roof = Model::new(device, data).unwrap();
        row(&light_of(device, |device| {
            let mut batch = ModelBatch::begin(device, from_above(&[NOON]))?;
            batch.draw(&roof, &roof.rest_pose(), placement)?;
            batch.draw(&floor, &floor.rest_pose(), Mat4::IDENTITY)?;
            batch.end()
        }))
    };
    let (plain, above) = (
        ModelData::from_shape(PrimitiveData::plane(Vec2::splat(2.0))?, chalk(Vec3::ONE)),
        at(0.0, 1.0, 0.0).into(),
    );
    assert_eq!(cast(&plain, above), "......####......");
    assert_eq!(cast(&plain, above.with_shadows(false)), "................");

    let mut data = plain.clone();
    data.meshes[0].primitives[0].morph_targets =
        vec![[1, 3].map(|corner| MorphDelta::new(corner, Vec3::X)).into()];
    data.meshes[0].morph_weights = vec![2.0];
    assert_eq!(cast(&data, above), "......########..");

    let shape = &mut data.meshes[0].primitives[0];
    (shape.joints, shape.weights) = (vec![[0; 8]; 4], vec![[1.0; 8]; 4]);
    data.nodes.push(NodeData::default());
    data.nodes[1].transform.translation = Vec3::X * -2.0;
    data.skins.push(SkinData::default());
    (data.skins[0].joints, data.nodes[0].skin) = (vec![1], Some(0));
    assert_eq!(cast(&data, above), "..########......");

    for mode in [AlphaMode::Mask, AlphaMode::Blend] {
        let mut data = plain.clone();
        data.materials[0].base_color_map = map(2, &[Color::TRANSPARENT, Color::WHITE]);
        data.materials[0].alpha_mode = mode;
        assert_eq!(cast(&data, above), "........##......");
    }
    let mut glass = plain.clone();
    glass.materials[0].transmission = 1.0;
    assert_eq!(cast(&glass, above), "................");
    Ok(())
}

#[test]
fn several_lights_each_have_their_own_shadow() {
    let device = &mut common::extended_device(16, 16);
    let (floor, roof) = (floor(device, 8.0), floor(device, 1.0));
    let mut lights = vec![
        Light::directional(vec3(-3.0, -1.0, 0.0), Vec3::X, 9.0),
        Light::point(vec3(0.0, 2.0, 0.0), Vec3::Y, 9.0),
        Light::point(vec3(-2.5, 2.0, 0.0), Vec3::Z, 90.0).with_cone(vec3(2.0, -1.0, 0.0), 0.9, 1.0),
        Light::directional(Vec3::Y, Vec3::ONE, 1.0),
    ];
    // These fill the atlas, and light nothing that is seen.
    lights.resize(32, Light::point(Vec3::NEG_Y, Vec3::ONE, 1.0));
    lights.iter_mut().for_each(|light| light.casts_shadows = true);
    let pixels = light(
        device,
        from_above(&lights).with_shadows(ShadowOptions::new().with_cascades(1)),
        &[(&floor, Mat4::IDENTITY), (&roof, at(0.0, 1.0, 0.0))],
    );
    let dark = |channel: usize| {
        (0..16).filter(|column| pixels[8 * 16 + column][channel] < 1e-4).collect::<Vec<_>>()
    };
    assert_eq!((dark(0), dark(1)), (vec![1, 2], vec![6, 7, 8, 9]));
    // The cone starts at x = -2.29, and the roof hides x = 1.5 to 3.5.
    assert_eq!(dark(2), [0, 1, 2, 11, 12, 13, 14]);
}
