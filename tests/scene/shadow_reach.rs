//! Shadows are in the right place, whatever the camera's planes, the ground's size or the distance from the origin.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{DVec3, vec3};

use crate::shadows::floor;
use crate::*;

const SIDE: usize = 64;
/// A roof of 1 by 1 floats this high over the middle of the ground.
const HEIGHT: f32 = 1.0;

#[derive(Clone, Copy, Debug)]
struct Case {
    origin: Vec3,
    /// Multiplies every length.
    scale: f32,
    ground: f32,
    is_slab: bool,
    eye: Vec3,
    projection: Mat4,
}

fn usual() -> Case {
    let projection = directx::perspective(0.6, 1.0, 0.1, 100.0);
    Case {
        origin: Vec3::ZERO,
        scale: 1.0,
        ground: 40.0,
        is_slab: false,
        eye: vec3(1.0, 4.0, 6.0),
        projection,
    }
}

fn cases() -> Vec<Case> {
    let lens = |near: f32, far: f32| directx::perspective(0.6, 1.0, near, far);
    let parallel = |near: f32, far: f32| directx::orthographic(-2.5, 2.5, -2.5, 2.5, near, far);
    let (endless, low) = (directx::perspective_infinite(0.6, 1.0, 0.01), vec3(0.0, 1.7, 6.0));
    let mut cases = vec![
        Case { projection: lens(0.001, 100.0), ..usual() },
        Case { projection: lens(0.1, 100_000.0), ..usual() },
        Case { projection: parallel(0.0, 10_000.0), ..usual() },
        Case { projection: parallel(-5000.0, 5000.0), ground: 4000.0, ..usual() },
        Case { projection: parallel(0.0, 1000.0), eye: usual().eye * 100.0, ..usual() },
        Case {
            projection: directx::perspective(0.006, 1.0, 1.0, 2000.0),
            eye: usual().eye * 100.0,
            ..usual()
        },
        Case { origin: vec3(10_000.0, 500.0, -30_000.0), ..usual() },
        Case { scale: 0.001, projection: lens(0.0001, 10.0), ..usual() },
        Case { scale: 100.0, projection: lens(1.0, 1e6), eye: low, ground: 2000.0, ..usual() },
    ];
    for (ground, is_slab) in [(40.0, false), (40_000.0, false), (4000.0, true)] {
        cases.push(Case { ground, is_slab, eye: low, projection: endless, ..usual() });
    }
    cases
}

fn check(device: &mut GraphicsDevice, case: Case, light: Light) -> Result<()> {
    let Case { origin, scale, .. } = case;
    let place_at = |at: Vec3| {
        Mat4::from_translation(origin + at * scale) * Mat4::from_scale(Vec3::splat(scale))
    };
    let (ground, sunk) = match case.is_slab {
        true => (
            model(
                device,
                PrimitiveData::cuboid(vec3(case.ground, 1.0, case.ground)),
                chalk(Vec3::ONE),
            ),
            -0.5,
        ),
        false => (floor(device, case.ground), 0.0),
    };
    // The eye must not see the roof, so it faces down.
    let roof = floor(device, 1.0);
    let flip = Mat4::from_scale(vec3(1.0, -1.0, 1.0));
    let scene = [(&ground, place_at(Vec3::Y * sunk)), (&roof, place_at(Vec3::Y * HEIGHT) * flip)];
    let eye = view::look_at_mat4(origin + case.eye * scale, origin, Vec3::Y);
    let mut placed = light;
    placed.position = origin + light.position * scale;
    placed.intensity *= if light.kind == LightKind::Directional { 1.0 } else { scale * scale };
    let [shadowed, plain] = [true, false].map(|on| {
        let lights = [placed.with_shadows(on)];
        let options = SceneOptions::new(eye, case.projection)
            .with_shadows(ShadowOptions::new().with_size(1024));
        crate::light(device, options.with_environment_intensity(0.0).with_lights(&lights), &scene)
    });

    let from_clip = (case.projection.as_dmat4() * eye.as_dmat4()).inverse();
    let (mut lit, mut dark) = (0, 0);
    for index in (0..SIDE * SIDE).filter(|&index| plain[index].x > 0.02) {
        let at = |z: f64| {
            (from_clip.project_point3(place(index, SIDE).as_dvec2().extend(z))
                - DVec3::from(origin))
                / f64::from(scale)
        };
        let (near, further) = (at(0.0), at(0.5));
        let hit = near.lerp(further, near.y / (near.y - further.y)).as_vec3();
        let to_light = if light.kind == LightKind::Directional {
            -light.direction
        } else {
            light.position - hit
        };
        let crossing = hit + to_light * (HEIGHT / to_light.y);
        let (from_middle, share) =
            (crossing.x.abs().max(crossing.z.abs()), shadowed[index].x / plain[index].x);
        if (from_middle - 0.5).abs() > 0.1 {
            assert!(
                (share - f32::from(from_middle > 0.5)).abs() < 0.05,
                "{share} at {hit} of {case:?} under {light:?}"
            );
            *if from_middle > 0.5 { &mut lit } else { &mut dark } += 1;
        }
    }
    assert!(lit > 300 && dark > 30, "{lit} lit and {dark} dark in {case:?} under {light:?}");
    Ok(())
}

#[test]
fn the_suns_shadow_depends_on_no_accident() -> Result<()> {
    let device = &mut common::extended_device(SIDE as u32, SIDE as u32);
    let sun = Light::directional(vec3(0.5, -1.0, 0.4), Vec3::ONE, 3.0);
    cases().into_iter().try_for_each(|case| check(device, case, sun))
}

#[test]
fn nor_does_that_of_a_lamp_with_no_range() -> Result<()> {
    let device = &mut common::extended_device(SIDE as u32, SIDE as u32);
    let lamp = Light::point(vec3(-0.4, 2.2, -0.2), Vec3::ONE, 30.0);
    for light in [lamp, lamp.with_cone(Vec3::NEG_Y, 0.9, 1.0)] {
        cases().into_iter().try_for_each(|case| check(device, case, light))?;
    }
    Ok(())
}

#[test]
fn a_caster_far_out_of_view_or_right_beside_the_lamp_still_casts() {
    let device = &mut common::extended_device(8, 8);
    let (ground, roof) = (floor(device, 8.0), floor(device, 20.0));
    let lamp = Light::point(Vec3::Y * 5.0, Vec3::ONE, 100.0).with_range(1e6).with_shadows(true);
    for (light, height) in [(shadows::NOON, 100_000.0), (lamp, 4.999)] {
        let mut brightest = |scene: &[(&Model, Mat4)]| {
            crate::light(device, shadows::from_above(&[light]), scene)
                .iter()
                .fold(0.0, |most, pixel| pixel.x.max(most))
        };
        assert!(brightest(&[(&ground, Mat4::IDENTITY)]) > 0.9);
        assert_eq!(brightest(&[(&ground, Mat4::IDENTITY), (&roof, at(0.0, height, 0.0))]), 0.0);
    }
}

#[test]
fn an_edge_stays_put_while_something_comes_and_goes_in_the_distance() -> Result<()> {
    let device = &mut common::extended_device(48, 48);
    let (ground, roof) = (floor(device, 400.0), floor(device, 1.0));
    let lights = [Light::directional(vec3(0.5, -1.0, 0.4), Vec3::ONE, 3.0).with_shadows(true)];
    let eye = view::look_at_mat4(vec3(0.0, 1.7, 5.0), Vec3::ZERO, Vec3::Y);
    let options =
        SceneOptions::new(eye, directx::perspective(0.8, 1.0, 0.1, 500.0)).with_lights(&lights);
    let options =
        options.with_environment_intensity(0.0).with_shadows(ShadowOptions::new().with_size(256));
    let mut frames = Vec::new();
    for distance in [35.0, 20.0, 35.0, 25.0] {
        let scene = [
            (&ground, Mat4::IDENTITY),
            (&roof, at(0.0, 0.5, 0.0)),
            (&roof, at(0.0, 0.5, -distance)),
        ];
        frames.push(light(device, options, &scene).split_off(16 * 48));
        device.present()?;
    }
    assert!(frames[0].iter().filter(|pixel| (0.1..0.7).contains(&pixel.x)).count() > 10);
    assert!(frames.iter().all(|frame| *frame == frames[0]));
    Ok(())
}

#[test]
fn a_given_distance_is_where_shadows_end() {
    let device = &mut common::extended_device(4, 4);
    let (ground, roof) = (floor(device, 8.0), floor(device, 20.0));
    let scene = [(&ground, Mat4::IDENTITY), (&roof, at(0.0, 9.0, 0.0))];
    let eye = view::look_to_mat4(Vec3::Y * 5.0, Vec3::NEG_Y, Vec3::Z);
    for projection in [
        directx::perspective(0.5, 1.0, 0.1, 50.0),
        directx::orthographic(-1.0, 1.0, -1.0, 1.0, 0.0, 50.0),
    ] {
        for (distance, expected) in [(0.01, 1.0), (4.9, 1.0), (6.0, 0.0), (1e9, 0.0)] {
            let options = SceneOptions::new(eye, projection)
                .with_environment_intensity(0.0)
                .with_lights(&[shadows::NOON]);
            let options = options
                .with_shadows(ShadowOptions::new().with_size(256).with_distance(Some(distance)));
            assert_close(light(device, options, &scene)[5], Vec3::splat(expected), 0.001);
        }
    }
}
