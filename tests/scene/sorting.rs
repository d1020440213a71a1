//! The common sort order of blended meshes, fading models, billboards and glass.

use cna_llgl::glam::{vec3, vec4};

use crate::common::{extended_device, solid};
use crate::*;

#[test]
fn meshes_and_billboards_are_painted_as_a_sort_by_hand_has_them() -> Result<()> {
    const SIDE: usize = 16;
    let device = &mut extended_device(SIDE as u32, SIDE as u32);
    let mut random = fastrand::Rng::with_seed(29);
    // One more texture than a draw can bind, and then many more.
    for (count, textures, orders) in [(40, 9, 0), (2000, 20, 2)] {
        let colors: Vec<Color> = (0..textures)
            .map(|_| Color::rgb(random.u8(..), random.u8(..), random.u8(..)))
            .collect();
        let materials: Vec<_> =
            colors.iter().map(|&color| BillboardMaterial::new(&solid(device, color))).collect();
        let pane = model(device, square(), unlit(vec4(1.0, 1.0, 1.0, 0.5)));
        let mut depths: Vec<f32> =
            (0..count).map(|i| i as f32 / count as f32 * 8.0 - 4.0).collect();
        random.shuffle(&mut depths);
        let mut things: Vec<_> = depths
            .into_iter()
            .map(|z| {
                let center = vec3(random.i8(-7..8).into(), random.i8(-7..8).into(), z * 8.0) / 8.0;
                (
                    random.i16(-orders..=orders),
                    center,
                    random.usize(..textures),
                    random.f32(),
                    random.u8(..4) == 0,
                )
            })
            .collect();
        let pixels = light_in(device, front(), |batch| {
            things.iter().try_for_each(|&(order, center, texture, opacity, is_mesh)| {
                let world = Mat4::from_translation(center) * Mat4::from_scale(Vec3::splat(0.25));
                let placement = ModelPlacement::new(world).with_tint(linear(colors[texture]));
                let billboard =
                    Billboard::new(center, Vec2::splat(0.5)).with_opacity(opacity / 2.0);
                match is_mesh {
                    true => put(batch, &pane, placement.with_order(order).with_opacity(opacity)),
                    false => batch
                        .draw_billboard(&materials[texture].clone().with_order(order), billboard),
                }
            })
        });
        things.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.z.total_cmp(&b.1.z)));
        for (index, &pixel) in pixels.iter().enumerate() {
            let over = things.iter().filter(|thing| {
                (thing.1.truncate() - place(index, SIDE)).abs().max_element() < 0.25
            });
            let expected = over.fold(Vec3::ZERO, |below, thing| {
                below.lerp(linear(colors[thing.2]), thing.3 / 2.0)
            });
            assert_close(pixel, expected, 2e-3);
        }
    }
    Ok(())
}

#[test]
fn a_lake_is_painted_over_what_floats_on_its_far_side_only_if_its_order_is_higher() -> Result<()> {
    let device = &mut extended_device(33, 33);
    let lake =
        model(device, PrimitiveData::plane(Vec2::splat(40.0)), unlit(vec4(0.0, 0.0, 1.0, 0.75)));
    let lens = Lens { eye: vec3(0.0, 6.0, 12.0), target: vec3(0.0, 1.0, -10.0) };
    let mist = Billboard::new(lens.target, Vec2::ONE).with_color(Color::RED).with_opacity(0.5);
    for (order, expected) in [(1, vec3(0.125, 0.0, 0.75)), (0, vec3(0.5, 0.0, 0.375))] {
        let pixels = light_in(device, lens.options(), |batch| {
            batch.draw_billboard(&BillboardMaterial::plain(), mist)?;
            put(batch, &lake, ModelPlacement::new(Mat4::IDENTITY).with_order(order))
        });
        assert_close(pixels[33 * 33 / 2], expected, 1e-3);
    }
    Ok(())
}

#[test]
fn lakes_and_what_is_over_and_under_them_are_painted_as_rays_meet_them() -> Result<()> {
    const SIDE: usize = 48;
    let device = &mut extended_device(SIDE as u32, SIDE as u32);
    let white = || unlit(vec4(1.0, 1.0, 1.0, 0.5));
    let mut one_sided = white();
    one_sided.double_sided = false;
    let pane = model(device, square(), white());
    // Each is a level square from -1 to 1: a plane, one that is slanted in its mesh, and the top of a flattened cube.
    let slant = Mat4::from_rotation_z(0.7) * Mat4::from_rotation_x(0.4);
    let plane = || PrimitiveData::plane(Vec2::splat(2.0));
    let lakes = [
        (model(device, plane(), white()), Mat4::IDENTITY),
        (model(device, plane()?.transformed(slant), white()), slant.inverse()),
        (
            model(device, PrimitiveData::cuboid(Vec3::splat(2.0)), one_sided),
            Mat4::from_scale(vec3(1.0, 0.01, 1.0)) * at(0.0, -1.0, 0.0),
        ),
    ];
    let mut glass = chalk(Vec3::ONE);
    glass.transmission = 1.0;
    let glass = model(device, square(), glass);
    // The height, the middle's Z, half the side, and the colour. The lower lake's middle is the nearer.
    let levels = [(0.0, -6.0, 40.0, Vec3::Z), (-3.0, 2.0, 39.0, Vec3::Y)];
    let mut random = fastrand::Rng::with_seed(30);
    for (round, (lake, to_level)) in lakes.iter().cycle().take(5).enumerate() {
        // The fourth looks up from below, and the last has glass in a corner.
        let eye = if round == 3 { vec3(0.0, -14.0, 12.0) } else { vec3(1.0, 11.0, 12.0) };
        let lens = Lens { eye, target: Vec3::ZERO };
        let (to_world, depth) =
            (lens.view().inverse(), |point: Vec3| -lens.view().transform_point3(point).z);
        let things: Vec<(Vec3, Vec3)> = (0..90)
            .map(|i| {
                let [x, z, r, g, b] = [0; 5].map(|_| random.f32());
                (vec3(x * 12.0 - 6.0, [1.5, -1.5, -4.5][i % 3], z * 18.0 - 12.0), vec3(r, g, b))
            })
            .collect();
        let pixels = light_in(device, lens.options(), |batch| {
            for (y, z, half, color) in levels {
                let world = at(0.0, y, z) * Mat4::from_scale(Vec3::splat(half)) * to_level;
                put(batch, lake, ModelPlacement::new(world).with_tint(color))?;
            }
            if round == 4 {
                put(batch, &glass, to_world * at(-1.45, 1.45, -1.0))?;
            }
            things.iter().enumerate().try_for_each(|(i, &(center, color))| {
                let world = Mat4 { w_axis: center.extend(1.0), ..to_world };
                let red = Billboard::new(center, Vec2::splat(2.0)).with_color(Color::RED);
                match i % 2 {
                    0 => put(batch, &pane, ModelPlacement::new(world).with_tint(color)),
                    _ => batch.draw_billboard(&BillboardMaterial::plain(), red.with_opacity(0.5)),
                }
            })
        });
        let mut deep = 0;
        for (index, &pixel) in pixels.iter().enumerate().skip(4 * SIDE) {
            let ray = lens.ray(index, SIDE);
            // For each object: the ray's depth, the hit's offset from the centre as a fraction of its size, and its
            // colour.
            let lakes = levels.map(|(y, z, half, color)| {
                let along = (y - eye.y) / ray.y;
                (along, (eye + ray * along - Vec3::Z * z).with_y(0.0) / half, color)
            });
            let panes = things.iter().enumerate().map(|(i, &(center, color))| {
                let offset = lens.view().transform_vector3(eye + ray * depth(center) - center);
                (depth(center), offset, if i % 2 == 0 { color } else { Vec3::X })
            });
            let mut hits: Vec<_> =
                panes.chain(lakes).map(|hit| (hit.0, hit.1.abs().max_element(), hit.2)).collect();
            if hits.iter().any(|hit| (hit.1 - 1.0).abs() < 0.005) {
                continue;
            }
            hits.retain(|hit| hit.1 < 1.0);
            hits.sort_by(|a, b| b.0.total_cmp(&a.0));
            deep += usize::from(hits.len() > 3);
            let expected = hits.iter().fold(Vec3::ZERO, |below, hit| below.lerp(hit.2, 0.5));
            assert!(
                pixel.abs_diff_eq(expected, 2e-3),
                "{pixel} is not {expected} at {index} in round {round}"
            );
        }
        assert!(deep > 300, "{deep} pixels");
    }
    Ok(())
}

#[test]
fn what_is_behind_glass_is_seen_through_it_whatever_its_order() -> Result<()> {
    let device = &mut extended_device(16, 16);
    let mut glass = chalk(vec3(1.0, 0.5, 0.25));
    (glass.transmission, glass.roughness) = (1.0, 0.0);
    let (tint, window) = (glass.base_color.truncate(), model(device, square(), glass));
    let veil = model(device, square(), unlit(vec4(1.0, 1.0, 1.0, 0.5)));
    let small = Mat4::from_scale(Vec3::splat(0.25));
    // The pane slants, so that its middle is nearer than some of what is in front of it.
    let slanted = Mat4::from_rotation_y(1.0) * Mat4::from_scale(vec3(3.0, 2.0, 1.0));
    for (order, is_mesh) in [(0, false), (5, false), (-5, false), (5, true), (-5, true)] {
        let pixels = light_in(device, front(), |batch| {
            for center in [vec3(-0.75, 0.0, 0.5), vec3(0.75, 0.0, -0.5)] {
                let billboard = Billboard::new(center, Vec2::splat(0.5)).with_opacity(0.5);
                match is_mesh {
                    true => put(
                        batch,
                        &veil,
                        ModelPlacement::new(Mat4::from_translation(center) * small)
                            .with_order(order),
                    )?,
                    false => batch
                        .draw_billboard(&BillboardMaterial::plain().with_order(order), billboard)?,
                }
            }
            put(batch, &window, slanted)
        });
        assert_close(pixels[8 * 16 + 1], tint * 0.5, 0.01);
        assert_close(pixels[8 * 16 + 14], Vec3::splat(0.5), 0.01);
    }
    Ok(())
}

#[test]
fn a_hundred_thousand_billboards_of_eight_textures_take_one_draw() {
    let device = &mut extended_device(4, 4);
    let materials = [0; 8].map(|_| BillboardMaterial::new(&solid(device, Color::RED)));
    let draws = draws_in(device, front(), |batch| {
        (0..100_000).try_for_each(|i| {
            let billboard = Billboard::new(Vec3::Z * (i as f32 * 0.618).fract(), Vec2::splat(1e-3));
            batch.draw_billboard(&materials[i % 8].clone().with_additive(i % 3 == 0), billboard)
        })
    });
    assert_eq!(draws, 1);
}
