//! Environment lighting, and the sky.

use std::f32::consts::FRAC_PI_2;

use cna_llgl::anyhow::Result;
use cna_llgl::glam::vec3;

use crate::common::assert_refused;
use crate::*;

fn steel(roughness: f32) -> MaterialData {
    let mut material = MaterialData::default();
    material.roughness = roughness;
    material
}

/// A Radiance file of 64x32 whose every pixel is 0.25, but for a sun of 131,072 towards +Z.
fn sunny(signature: &str, has_sun: bool) -> Vec<u8> {
    let is_sun = |index: usize| {
        has_sun && (47..=48).contains(&(index % 64)) && (15..=16).contains(&(index / 64))
    };
    let pixels =
        (0..64 * 32).flat_map(|index| [128, 128, 128, if is_sun(index) { 146 } else { 127 }]);
    format!("#?{signature}\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n")
        .bytes()
        .chain(pixels)
        .collect()
}

#[test]
fn a_mirror_a_matte_ball_and_the_sky_show_each_direction_where_it_is() -> Result<()> {
    let device = &mut common::extended_device(32, 32);
    // Light that is linear in the direction has two thirds of its slope left after the cosine lobe.
    let panorama =
        Environment::new(device, &Panorama::from_fn(256, 128, |direction| direction + 1.0)?)?;
    let cube =
        TextureCube::empty(device, 32, TextureOptions::new().with_format(SurfaceFormat::Vector4))?;
    for face in CubeMapFace::ALL {
        let to_world = face.view(Vec3::ZERO).inverse();
        let texel = |index| {
            (to_world.transform_vector3(place(index, 32).extend(-1.0)).normalize() + 1.0)
                .extend(1.0)
        };
        cube.set_data(device, face, &(0..32 * 32).map(texel).collect::<Vec<Vec4>>())?;
    }
    let cube = Environment::from_cube(device, &cube)?;
    let [mirror, matte] =
        [steel(0.0), chalk(Vec3::ONE)].map(|m| model(device, PrimitiveData::sphere(1.0, 128), m));
    for (environment, turn) in [(&panorama, 0.0), (&cube, 0.0), (&panorama, FRAC_PI_2)] {
        let around =
            |direction: Vec3| Mat4::from_rotation_y(-turn).transform_vector3(direction) + 1.0;
        let set = |options: SceneOptions<'static>| {
            options
                .with_environment(environment)
                .with_environment_intensity(1.0)
                .with_environment_rotation(turn)
        };
        let [mirrored, scattered] =
            [&mirror, &matte].map(|ball| light(device, set(front()), &[(ball, Mat4::IDENTITY)]));
        let eye = view::look_at_mat4(vec3(5.0, 6.0, 7.0), vec3(4.0, 6.5, 7.2), Vec3::Y);
        let sky = light(
            device,
            set(SceneOptions::new(eye, directx::perspective(FRAC_PI_2, 1.0, 0.1, 9.0)))
                .with_sky(true),
            &[],
        );
        for index in 0..32 * 32 {
            let at = place(index, 32);
            assert_close(
                sky[index],
                around(eye.inverse().transform_vector3(at.extend(-1.0)).normalize()),
                0.01,
            );
            if at.length() < 0.9 {
                let normal = at.extend((1.0 - at.length_squared()).sqrt());
                assert_close(mirrored[index], around(Vec3::NEG_Z.reflect(normal)), 0.01);
                // Diffuse light has 16 texels to a cube's side.
                assert_close(scattered[index], around(normal * 2.0 / 3.0), 0.02);
            }
        }
    }
    Ok(())
}

#[test]
fn a_sun_too_bright_for_half_floats_only_ever_adds_light() -> Result<()> {
    let device = &mut common::extended_device(33, 33);
    let mut load = |file: Vec<u8>| Environment::new(device, &Panorama::from_bytes(&file)?);
    let (with_sun, without) = (load(sunny("RADIANCE", true))?, load(sunny("RGBE", false))?);
    for roughness in [0.0, 0.5, 1.0] {
        let ball = model(device, PrimitiveData::sphere(0.9, 32), steel(roughness));
        let under = |environment| {
            front()
                .with_environment(environment)
                .with_environment_intensity(1.0)
                .with_tone_mapping(ToneMapping::Neutral)
        };
        assert!(
            light(device, under(&with_sun), &[(&ball, Mat4::IDENTITY)])
                .iter()
                .all(|pixel| pixel.is_finite())
        );
        let [bright, dim] =
            [&with_sun, &without].map(|e| picture(device, under(e), &[(&ball, Mat4::IDENTITY)]));
        assert_eq!((bright[33 * 33 / 2], dim[33 * 33 / 2].r), (Color::WHITE, 126));
        assert!(bright.iter().zip(dim).all(|(bright, dim)| bright.r >= dim.r.saturating_sub(1)));
    }
    // The sun's four pixels cover 4 × (2π / 64)² of the sphere.
    let wall = model(device, square(), chalk(Vec3::ONE));
    let facing = light(
        device,
        front().with_environment(&with_sun).with_environment_intensity(1.0),
        &[(&wall, Mat4::IDENTITY)],
    );
    assert_close(facing[0], Vec3::splat(131_072.0 * 4.0 * std::f32::consts::PI / 1024.0), 0.03);
    Ok(())
}

#[test]
fn with_no_set_up_a_metal_is_bright_and_shows_its_shape() {
    let device = &mut common::extended_device(16, 16);
    let ball = model(device, PrimitiveData::sphere(1.5, 32), steel(0.2));
    let pixels = light(device, front().with_environment_intensity(1.0), &[(&ball, Mat4::IDENTITY)]);
    let (least, most) =
        pixels.iter().fold((f32::MAX, 0f32), |(least, most), p| (least.min(p.y), most.max(p.y)));
    assert!(least > 0.15 && most > 2.0, "{least} to {most}");
}

#[test]
fn occlusion_dims_the_environment_and_not_the_lights() -> Result<()> {
    let device = &mut common::extended_device(1, 1);
    let mut material = chalk(Vec3::ONE);
    (material.occlusion_map, material.occlusion_strength) = (map(1, &[Color::rgb(51, 0, 0)]), 0.5);
    let (wall, red) = (model(device, square(), material), Environment::uniform(device, Vec3::X)?);
    let lights = [Light::directional(Vec3::NEG_Z, Vec3::Y, std::f32::consts::PI)];
    let options =
        front().with_environment(&red).with_environment_intensity(1.0).with_lights(&lights);
    assert_close(light(device, options, &[(&wall, Mat4::IDENTITY)])[0], vec3(0.6, 1.0, 0.0), 0.001);
    Ok(())
}

#[test]
fn a_bad_panorama_is_refused_with_its_cause() {
    let good = sunny("RADIANCE", true);
    assert_eq!(
        Panorama::from_bytes(&good).unwrap().pixels()[15 * 64 + 46..][..2],
        [0.25, 131_072.0].map(Vec3::splat)
    );
    for length in (2..good.len()).step_by(53) {
        assert_refused(Panorama::from_bytes(&good[..length]), ErrorKind::Content, &["HDR image"]);
    }
    let huge = b"#?RADIANCE\n\n-Y 9000 +X 18000\n";
    assert_refused(Panorama::from_bytes(huge), ErrorKind::OutOfRange, &["18000x9000"]);
    assert_refused(
        Panorama::from_bytes(b"\x76\x2f\x31\x01"),
        ErrorKind::Content,
        &["not a Radiance"],
    );
    assert_refused(Panorama::from_file("no such.hdr"), ErrorKind::Content, &["no such.hdr"]);
    assert_refused(
        Panorama::new(2, 1, vec![Vec3::ONE]),
        ErrorKind::InvalidArgument,
        &["1 pixels", "2x1"],
    );
    assert_refused(
        Panorama::from_fn(2, 1, |d| d),
        ErrorKind::InvalidArgument,
        &["pixel 0", "negative"],
    );
}
