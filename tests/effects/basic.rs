//! `BasicEffect`: cameras, lights and fog.

use cna_llgl::glam::{Mat4, Vec3, camera::rh, vec2, vec3};
use cna_llgl::*;

use crate::bench::{Bench, FOG, effect, look_from, matrices, steps};
use crate::common::{self, CORNERS, assert_near};
use crate::probes::strip;

fn lit() -> BasicEffect {
    effect!(BasicEffect { lighting: Some(Lighting::DEFAULT), diffuse_color: vec3(0.6, 0.5, 0.7) })
}

fn one_light(direction: Vec3, diffuse: Vec3, specular: Vec3) -> Option<Lighting> {
    let mut lighting = Lighting::DARK;
    lighting.lights[0] = DirectionalLight::new(direction, diffuse, specular);
    Some(lighting)
}

#[test]
fn a_lit_pixel_has_the_value_worked_out_by_hand() -> Result<()> {
    // N = E = +Z and the light is 60° off, so N·L = 1/2 and (N·H)⁴ = cos⁴30° = 9/16.
    let mut device = common::device(1, 1);
    let mut effect = BasicEffect::default();
    effect.view = look_from(Vec3::Z * 2.0);
    effect.projection = rh::proj::directx::orthographic(-1.0, 1.0, -1.0, 1.0, 1.0, 3.0);
    effect.lighting = one_light(vec3(3f32.sqrt(), 0.0, -1.0), Vec3::ONE, Vec3::ONE);
    effect.diffuse_color = vec3(0.8, 0.0, 0.4);
    effect.specular_color = vec3(0.0, 1.0, 0.0);
    effect.emissive_color = vec3(0.0, 0.0, 0.6);
    effect.specular_power = 4.0;
    let quad = CORNERS.map(|(p, t)| VertexPositionNormalTexture::new(p.extend(0.0), Vec3::Z, t));
    device.draw_primitives(&effect, strip(&quad))?;
    assert_near(common::pixel(&mut device, 0, 0), Color::rgb(102, 143, 204));
    Ok(())
}

#[test]
fn unlit_colour_is_the_premultiplied_product_of_its_parts() {
    let mut bench = Bench::new(Profile::Cna);
    let texture = bench.texture();
    bench.check_steps(
        effect!(BasicEffect { diffuse_color: vec3(0.7, 0.5, 0.3) }),
        steps! {
            emissive_color = vec3(0.1, 0.3, 0.2);
            alpha = 0.7;
            vertex_color_enabled = true;
            texture = texture;
            texture = None;
        },
    );
}

#[test]
fn perspective_and_orthographic_cameras_place_and_light_the_mesh() {
    let mut bench = Bench::new(Profile::Cna);
    let mut effect = lit();
    effect.texture = bench.texture();
    bench.check_steps(
        effect,
        steps! {
            view = look_from(vec3(-1.6, -0.8, 1.5));
            projection = rh::proj::directx::perspective(1.4, 1.0, 0.1, 100.0);
            projection = rh::proj::directx::orthographic(-1.7, 1.3, -1.1, 1.4, 0.1, 9.0);
            view = look_from(vec3(2.0, 2.0, 3.0));
        },
    );
}

#[test]
fn the_near_and_far_planes_cut_at_depths_0_and_1() {
    Bench::new(Profile::Cna).check_steps(
        lit(),
        steps! {
            projection = rh::proj::directx::perspective(0.8, 1.3, 2.6, 20.0);
            projection = rh::proj::directx::perspective(0.8, 1.3, 0.5, 2.8);
        },
    );
}

#[test]
fn normals_survive_non_uniform_scale_shear_and_mirroring() {
    let shear = Mat4::from_cols_array_2d(&[
        [1.0, 0.0, 0.5, 0.0],
        [0.4, 1.0, 0.0, 0.0],
        [0.0, -0.6, 1.0, 0.0],
        [0.0, 0.0, 0.0, 1.0],
    ]);
    let mut bench = Bench::new(Profile::Cna);
    for per_pixel in [true, false] {
        let mut effect = lit();
        effect.prefer_per_pixel_lighting = per_pixel;
        bench.check_steps(
            effect,
            steps! {
                world = Mat4::from_rotation_y(0.4) * Mat4::from_scale(vec3(1.4, 0.5, 2.5));
                world = shear;
                world = Mat4::from_scale(vec3(-1.2, 0.8, 0.5));
            },
        );
    }
}

#[test]
fn a_model_of_any_size_is_lit_alike() {
    let mut bench = Bench::new(Profile::Cna);
    let mesh = bench.mesh.clone();
    for scale in [1e-6, 1e-3, 1e3, 1e6] {
        for (vertex, original) in bench.mesh.iter_mut().zip(&mesh) {
            vertex.position = original.position / scale;
        }
        let mut effect = lit();
        effect.world = matrices().0 * Mat4::from_scale(Vec3::splat(scale));
        bench.case = format!("scale {scale}");
        bench.check(&effect);
    }
}

#[test]
fn highlights_follow_the_eye_the_power_and_the_alpha() {
    let mut bench = Bench::new(Profile::Cna);
    let texture = bench.texture();
    let lighting = one_light(vec3(0.2, -0.3, -1.0), Vec3::splat(0.2), vec3(0.8, 0.7, 0.6));
    bench.check_steps(
        effect!(BasicEffect { lighting: lighting }),
        steps! {
            specular_power = 90.0;
            specular_power = 1.0;
            specular_power = 0.0;
            specular_power = 6.0;
            specular_color = vec3(0.3, 1.0, 0.6);
            view = look_from(vec3(-1.5, 0.0, 2.0));
            alpha = 0.6;
            texture = texture;
        },
    );
}

#[test]
fn a_light_behind_the_surface_gives_no_highlight() {
    // The light reaches part of the mesh, and on the rest N·H is still positive.
    let lighting = one_light(vec3(-1.0, 0.0, 0.1), Vec3::ZERO, Vec3::ONE);
    let mut bench = Bench::new(Profile::Cna);
    let pixels = bench.check(&effect!(BasicEffect { lighting: lighting, specular_power: 1.0 }));
    assert!(pixels.iter().filter(|&&pixel| pixel == Color::BLACK).count() > 50);
}

#[test]
fn lighting_per_vertex_misses_a_highlight_that_lighting_per_pixel_finds() {
    let lighting = one_light(vec3(-0.2, -0.5, -1.0), Vec3::splat(0.1), Vec3::splat(0.8));
    let mut effect = effect!(BasicEffect { lighting: lighting, specular_power: 120.0 });
    let mut bench = Bench::new(Profile::Cna);
    let [per_pixel, per_vertex] = [true, false].map(|per_pixel| {
        effect.prefer_per_pixel_lighting = per_pixel;
        bench.check(&effect).iter().map(|pixel| pixel.r).max().unwrap()
    });
    assert!(per_pixel > 200 && per_vertex < 100, "{per_pixel} and {per_vertex}");
}

#[test]
fn each_light_and_the_ambient_count_only_when_on() {
    let with = |on: [bool; 3], ambient| {
        let mut lighting = Lighting::DEFAULT;
        lighting.ambient_color = Vec3::splat(ambient);
        for (light, (on, x)) in lighting.lights.iter_mut().zip(on.into_iter().zip([-2.0, 0.0, 2.0]))
        {
            (light.enabled, light.direction) = (on, vec3(x, 1.0, -3.0));
        }
        Some(lighting)
    };
    Bench::new(Profile::Cna).check_steps(
        lit(),
        steps! {
            lighting = with([false; 3], 0.3);
            lighting = with([true, false, false], 0.0);
            lighting = with([false, true, false], 0.0);
            lighting = with([false, false, true], 0.0);
            emissive_color = vec3(0.3, 0.0, 0.1);
            lighting = None;
        },
    );
}

#[test]
fn default_lighting_has_xnas_figures() {
    let figures =
        Lighting::DEFAULT.lights.map(|l| [l.direction, l.diffuse_color, l.specular_color]);
    let (key, back) = (vec3(1.0, 0.960784, 0.807843), vec3(0.323137, 0.360784, 0.393726));
    let xna = [
        [vec3(-0.526541, -0.573577, -0.627507), key, key],
        [vec3(0.719846, 0.342020, 0.604023), vec3(0.964706, 0.760784, 0.407843), Vec3::ZERO],
        [vec3(0.454520, -0.766044, 0.454520), back, back],
    ];
    for (ours, theirs) in figures.as_flattened().iter().zip(xna.as_flattened()) {
        assert!(ours.abs_diff_eq(*theirs, 1e-6), "{ours} is not {theirs}");
    }
    assert!(Lighting::DEFAULT.ambient_color.abs_diff_eq(vec3(0.053333, 0.098824, 0.181961), 1e-6));
}

#[test]
fn fog_follows_depth_under_a_moved_camera_and_fades_with_alpha() {
    let fog = |range: cna_llgl::glam::Vec2| Some(Fog::new(vec3(0.9, 0.4, 0.1), range.x, range.y));
    Bench::new(Profile::Cna).check_steps(
        lit(),
        steps! {
            fog = FOG;
            view = look_from(vec3(-2.0, 1.0, 2.5));
            world = Mat4::from_translation(vec3(-0.5, 0.2, 0.7));
            alpha = 0.5;
            // Clamped at some vertices, which tells fog per vertex from fog per pixel.
            fog = fog(vec2(2.3, 2.7));
            fog = fog(vec2(4.0, 1.0));
            fog = fog(vec2(50.0, 50.0));
            fog = None;
        },
    );
}

#[test]
fn a_colour_that_is_worked_out_for_each_vertex_stops_at_one() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let quad = CORNERS.map(|(p, t)| VertexPositionNormalTexture::new(p.extend(0.5), Vec3::Z, t));
    let (texture, twice) =
        (Some(common::solid(device, Color::rgb(100, 100, 100))), Vec3::splat(2.0));
    let lighting = one_light(Vec3::NEG_Z, twice, Vec3::ZERO);
    let by_pixel = effect!(BasicEffect { texture: texture.clone(), lighting: lighting });
    let mut by_vertex = by_pixel.clone();
    by_vertex.prefer_per_pixel_lighting = false;
    let cases: [(&dyn Effect, u8); 5] = [
        (&effect!(BasicEffect { texture: texture.clone(), diffuse_color: twice }), 100),
        (&effect!(AlphaTestEffect { texture: texture.clone(), diffuse_color: twice }), 100),
        (
            &effect!(EnvironmentMapEffect {
                texture: texture.clone(),
                lighting: lighting.unwrap(),
                environment_map_amount: 0.0
            }),
            100,
        ),
        (&by_vertex, 100),
        (&by_pixel, 200),
    ];
    for (effect, red) in cases {
        device.draw_primitives(effect, strip(&quad))?;
        assert_eq!(common::pixel(device, 0, 0).r, red);
    }
    Ok(())
}
