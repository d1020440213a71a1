//! Per-placement values: opacity, shader uniforms and depth layers.

use std::f32::consts::PI;

use cna_llgl::glam::{IVec2, Mat2, vec2, vec3, vec4};

use crate::common::{assert_refused, extended_device, solid};
use crate::shadows::{NOON, floor, from_above};
use crate::*;

/// Places a square on one pixel of a row of `count`.
fn column(index: usize, count: usize) -> ModelPlacement<'static> {
    let width = 1.0 / count as f32;
    (at((2 * index + 1) as f32 * width - 1.0, 0.0, 0.0) * Mat4::from_scale(vec3(width, 1.0, 1.0)))
        .into()
}

#[test]
fn values_of_every_type_hold_for_the_draws_after_them_and_those_stay_one_draw() -> Result<()> {
    let device = &mut extended_device(4, 1);
    let wall = model(device, square(), unlit(Vec4::W));
    let vertex = "uniform highp float shared_, unread; flat out float doubled;
        void cna_ChangeVertex(inout cna_Vertex v) { doubled = 2.0 * shared_; }";
    let surface = "#define DECLARE(type, name) uniform type name;
        DECLARE(ivec2, whole) uniform float list[2], shared_; layout(location = 90) uniform mat2 turn;
        uniform uint bits; uniform bool is_on; uniform float bias = 7; flat in float doubled;
        float early = shared_ + bias;
        void cna_ChangeSurface(inout cna_Surface s) {
            bool is_exact = whole.x == -2147483647 && bits == 0xFFC00001u;
            s.emissive = vec3(early + doubled, turn[1][0] + float(whole.y) + list[1], float(is_on && is_exact));
        }";
    let shader = SurfaceShader::new(device, Some(vertex), Some(surface))?;
    shader.set_reach(0.0)?;
    shader.set("bits", 0xFFC0_0001u32)?;
    shader.set("list", &[0.0, 100.0])?;
    let work = |batch: &mut ModelBatch<'_>| {
        (0..4).try_for_each(|i| {
            shader.set("shared_", i as f32)?;
            shader.set("whole", IVec2::new(-i32::MAX, -(i as i32)))?;
            shader.set("turn", Mat2::from_cols(Vec2::ZERO, vec2(10.0 * i as f32, 0.0)))?;
            shader.set("is_on", i % 2 == 1)?;
            if i == 2 {
                shader.set("bias", 1.0)?;
            }
            put(batch, &wall, column(i, 4).with_shader(&shader))
        })
    };
    let expected = [[7.0, 100.0, 0.0], [10.0, 109.0, 1.0], [7.0, 118.0, 0.0], [10.0, 127.0, 1.0]];
    assert_eq!(light_in(device, front(), work), expected.map(Vec3::from));
    assert_eq!(draws_in(device, front(), work), 1);
    assert_refused(
        shader.set("bias", &[1.0, 2.0]),
        ErrorKind::OutOfRange,
        &["`bias`", "2 elements"],
    );
    Ok(())
}

#[test]
fn arrays_structs_and_textures_hold_for_the_draws_after_them_too() -> Result<()> {
    let device = &mut extended_device(4, 1);
    let wall = model(device, square(), unlit(Vec4::W));
    let code = "struct Glow { float size; }; uniform Glow glow = Glow(5.0); uniform float list[2]; uniform sampler2D image;
        void cna_ChangeSurface(inout cna_Surface s) { s.emissive = vec3(texture(image, s.uv).r, list[1], glow.size); }";
    let shader = SurfaceShader::new(device, None, Some(code))?;
    let images = [Color::RED, Color::BLACK].map(|color| solid(device, color));
    // It is drawn last, with the values that came first.
    let veil = model(device, square(), unlit(vec4(0.0, 0.0, 0.0, 0.5)));
    let pixels = light_in(device, front(), |batch| {
        (0..4).try_for_each(|i| {
            shader.set_texture("image", &images[i % 2], SamplerState::POINT_CLAMP)?;
            if i > 1 {
                shader.set("list", &[0.0, i as f32])?;
                shader.set("glow.size", 9.0)?;
            }
            let placement = column(i, 4).with_shader(&shader);
            put(batch, if i % 3 == 0 { &veil } else { &wall }, placement.with_order(-(i as i16)))
        })
    });
    assert_eq!(
        pixels,
        [[0.5, 0.0, 2.5], [0.0, 0.0, 5.0], [1.0, 2.0, 9.0], [0.0, 1.5, 4.5]].map(Vec3::from)
    );
    Ok(())
}

/// GLSL can index a sampler array only with a dynamically uniform value.
#[test]
fn values_that_can_pick_among_samplers_take_a_draw_each() -> Result<()> {
    let device = &mut extended_device(2, 1);
    let wall = model(device, square(), unlit(Vec4::W));
    let code = "uniform int which; uniform sampler2D images[2];
        void cna_ChangeSurface(inout cna_Surface s) { s.emissive = texture(images[which], s.uv).rgb; }";
    let shader = SurfaceShader::new(device, None, Some(code))?;
    for (name, color) in [("images[0]", Color::RED), ("images[1]", Color::BLUE)] {
        shader.set_texture(name, &solid(device, color), SamplerState::POINT_CLAMP)?;
    }
    let work = |batch: &mut ModelBatch<'_>| {
        (0..2).try_for_each(|i| {
            shader.set("which", i as i32)?;
            put(batch, &wall, column(i, 2).with_shader(&shader))
        })
    };
    assert_eq!(light_in(device, front(), work), [Vec3::X, Vec3::Z]);
    assert_eq!(draws_in(device, front(), work), 2);
    Ok(())
}

#[test]
fn a_set_takes_the_values_that_stand_at_each_of_its_draws() -> Result<()> {
    let device = &mut extended_device(4, 1);
    let wall = model(device, square(), unlit(Vec4::W));
    let shader = SurfaceShader::new(
        device,
        Some(
            "uniform float shift; void cna_ChangeVertex(inout cna_Vertex v) { v.position.x += shift; }",
        ),
        Some(
            "uniform vec3 glow[1]; void cna_ChangeSurface(inout cna_Surface s) { s.emissive = glow[0]; }",
        ),
    )?;
    let mut set = PlacementSet::new();
    set.insert(&wall, &wall.rest_pose(), column(0, 4).with_shader(&shader))?;
    set.insert(&wall, &wall.rest_pose(), column(1, 4).with_shader(&shader).with_opacity(0.5))?;
    let pixels = light_in(device, front(), |batch| {
        for (shift, glow) in [(0.0, Vec3::X), (1.0, Vec3::Y)] {
            shader.set("shift", shift)?;
            shader.set("glow", &[glow])?;
            batch.draw_set(&set)?;
        }
        shader.set("shift", 9.0)
    });
    assert_eq!(pixels, [Vec3::X, Vec3::X / 2.0, Vec3::Y, Vec3::Y / 2.0]);
    Ok(())
}

/// A ball with a box through it and one inside it, which have another material unless it is `plain`.
fn figure(device: &mut GraphicsDevice, is_plain: bool) -> Result<Model> {
    let mut data = ModelData::from_shape(PrimitiveData::sphere(0.3, 12)?, chalk(Vec3::X));
    data.materials.push(chalk(Vec3::Y));
    for size in [vec3(0.9, 0.2, 0.2), Vec3::splat(0.3)] {
        let mut shape = PrimitiveData::cuboid(size)?;
        shape.material = Some(usize::from(!is_plain));
        data.meshes[0].primitives.push(shape);
    }
    Model::new(device, &data)
}

#[test]
fn a_fading_model_shows_only_its_nearest_surface_over_those_behind_it() -> Result<()> {
    let device = &mut extended_device(48, 48);
    let figures = [figure(device, false)?, figure(device, true)?];
    let sun = [Light::directional(vec3(-1.0, -1.0, -2.0), Vec3::ONE, PI)];
    let mut random = fastrand::Rng::with_seed(3);
    let copies: Vec<_> = (0..9u8)
        .map(|i| {
            let world = at(random.f32() - 0.5, random.f32() - 0.5, f32::from(i) - 4.0)
                * Mat4::from_rotation_y(random.f32() * 6.0);
            (&figures[random.usize(..2)], world, 0.1 + 0.8 * random.f32())
        })
        .collect();
    let mut expected = vec![Vec3::ZERO; 48 * 48];
    let fog = Some(Fog::new(Vec3::Z, 0.0, 100.0));
    let options = front().with_lights(&sun).with_fog(fog);
    for &(figure, world, opacity) in &copies {
        // The fog gives every pixel that it covers some blue.
        for (below, own) in expected.iter_mut().zip(light(device, options, &[(figure, world)])) {
            *below = if own.z > 0.0 { below.lerp(own, opacity) } else { *below };
        }
    }
    random.seed(5);
    let mut shuffled = copies.clone();
    random.shuffle(&mut shuffled);
    let pixels = light_in(device, options, |batch| {
        shuffled.iter().try_for_each(|copy| {
            put(batch, copy.0, ModelPlacement::new(copy.1).with_opacity(copy.2))
        })
    });
    pixels
        .into_iter()
        .zip(expected)
        .for_each(|(pixel, expected)| assert_close(pixel, expected, 1e-3));
    Ok(())
}

#[test]
fn copies_with_their_own_opacity_and_values_take_no_more_draws() -> Result<()> {
    let device = &mut extended_device(4, 4);
    let code = "uniform float flash; void cna_ChangeSurface(inout cna_Surface s) { s.emissive.r = flash; }";
    let shader = SurfaceShader::new(device, None, Some(code))?;
    // Copies with two materials need their depth first, and so must not overlap.
    for (is_plain, columns, expected) in [(true, 45, 1), (false, 12, 4)] {
        let figure = figure(device, is_plain)?;
        let draws = draws_in(device, front(), |batch| {
            (0..columns * columns).try_for_each(|i| {
                let center = place(i, columns).extend((i % 7) as f32 / 2.0);
                let world = Mat4::from_translation(center) * Mat4::from_scale(Vec3::splat(0.1));
                shader.set("flash", i as f32)?;
                put(
                    batch,
                    &figure,
                    ModelPlacement::new(world)
                        .with_shader(&shader)
                        .with_opacity((i % 9 + 1) as f32 / 10.0),
                )
            })
        });
        assert_eq!(draws, expected);
    }
    Ok(())
}

#[test]
fn a_shadow_fades_with_its_caster() {
    let device = &mut extended_device(16, 16);
    let (ground, roof) = (floor(device, 8.0), floor(device, 4.0));
    // The cached shadow map must be updated too.
    for ninths in [9.0, 6.0, 2.0, 0.0] {
        let pixels = light_in(device, from_above(&[NOON]), |batch| {
            put(batch, &ground, Mat4::IDENTITY)?;
            put(batch, &roof, ModelPlacement::new(at(0.0, 30.0, 0.0)).with_opacity(ninths / 9.0))
        });
        for index in [7 * 16 + 7, 8 * 16 + 9] {
            assert_close(pixels[index], Vec3::splat(1.0 - ninths / 9.0), 0.01);
        }
    }
}

#[test]
fn an_additive_material_adds_its_light_in_a_batch_and_out_of_one() -> Result<()> {
    let device = &mut extended_device(1, 1);
    let mut flame = unlit(vec4(1.0, 0.0, 0.0, 0.5));
    flame.alpha_mode = AlphaMode::Additive;
    let (flame, wall) = (model(device, square(), flame), model(device, square(), unlit(Vec4::ONE)));
    let fog = Some(Fog::new(Vec3::Y, 0.0, 10.0));
    let pixels = light_in(device, front().with_fog(fog), |batch| {
        put(batch, &flame, ModelPlacement::new(Mat4::IDENTITY).with_opacity(0.5))?;
        put(batch, &wall, at(0.0, 0.0, -1.0))
    });
    assert_close(pixels[0], vec3(0.4 + 0.125, 1.0, 0.4), 1e-3);

    device.clear(Color::rgb(100, 50, 0))?;
    let mut effect = ModelEffect::default();
    effect.world = at(0.0, 0.0, 0.5) * Mat4::from_scale(Vec3::splat(3.0));
    flame.draw(device, &flame.rest_pose(), &effect)?;
    common::assert_near(device.back_buffer_data()?[0], Color::rgb(227, 50, 0));
    Ok(())
}

#[test]
fn the_highest_depth_layer_of_coplanar_meshes_shows_from_every_side() -> Result<()> {
    let device = &mut extended_device(32, 32);
    let mut plane = |size: f32, color: Vec3| {
        model(device, PrimitiveData::plane(Vec2::splat(size)), unlit(color.extend(1.0)))
    };
    let planes = [plane(2000.0, Vec3::X), plane(700.0, Vec3::Y), plane(300.0, Vec3::Z)];
    let mut random = fastrand::Rng::with_seed(8);
    let mut flickers = [0; 2];
    for round in 0..24 {
        let world = at(300.0, 20.0, -500.0)
            * Mat4::from_rotation_x(random.f32() * 0.3)
            * Mat4::from_rotation_z(0.2);
        let eye = vec3(random.f32() * 10.0 * f32::from(round % 2 == 0) + 0.01, 10.0, 0.0)
            * (0.2 + 3.0 * random.f32());
        let lens =
            Lens { eye: world.transform_point3(eye), target: world.transform_point3(Vec3::ZERO) };
        let projection = [
            directx::perspective(Lens::FIELD, 1.0, 0.1, 3000.0),
            crate::depth::reversed(),
            directx::orthographic(-9.0, 9.0, -9.0, 9.0, -50.0, 100.0),
        ][round % 3];
        for (has_layers, flickers) in (0..).zip(&mut flickers) {
            let pixels = light_in(device, lens.with(projection), |batch| {
                (0..3).rev().try_for_each(|layer| {
                    let turned = world * Mat4::from_rotation_y(f32::from(layer));
                    put(
                        batch,
                        &planes[usize::from(layer)],
                        ModelPlacement::new(turned).with_depth_layer(layer * has_layers),
                    )
                })
            });
            *flickers += pixels.iter().filter(|&&pixel| pixel != Vec3::Z).count();
        }
    }
    assert!(flickers[0] > 1000 && flickers[1] == 0, "{flickers:?}");
    Ok(())
}

#[test]
fn bad_values_are_named_and_leave_the_batch_as_it_was() {
    let device = &mut extended_device(1, 1);
    let (wall, placement) = (model(device, square(), unlit(Vec4::ONE)), column(0, 1));
    let pixels = light_in(device, front(), |batch| {
        assert_refused(
            put(batch, &wall, placement.with_opacity(f32::NAN)),
            ErrorKind::OutOfRange,
            &["opacity of NaN"],
        );
        assert_refused(
            put(batch, &wall, placement.with_depth_layer(16)),
            ErrorKind::OutOfRange,
            &["16", "15"],
        );
        put(batch, &wall, placement.with_opacity(0.25))
    });
    assert_eq!(pixels, [Vec3::splat(0.25)]);
}
