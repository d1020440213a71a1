//! Each layer of a material, under one light and in a white furnace.

use std::f32::consts::{FRAC_PI_2, PI};

use cna_llgl::anyhow::Result;
use cna_llgl::glam::vec3;

use crate::*;

type Change<'a> = &'a dyn Fn(&mut MaterialData);

const EYE: Vec3 = vec3(0.6, 0.0, 0.8);
const LAMP: Vec3 = vec3(-0.48, 0.36, 0.8);
const BASE: Vec3 = vec3(0.8, 0.4, 0.2);

/// What the middle of a square of this material shows from `EYE`, under a light of 1 from `lamp`.
fn shown(device: &mut GraphicsDevice, lamp: Vec3, change: impl FnOnce(&mut MaterialData)) -> Vec3 {
    let mut material = MaterialData::matte(BASE.extend(1.0));
    material.roughness = 0.5;
    change(&mut material);
    let square = model(device, square(), material);
    let lights = [Light::directional(-lamp, Vec3::ONE, 1.0)];
    light(device, seen_from(EYE * 5.0, 0.1).with_lights(&lights), &[(&square, Mat4::IDENTITY)])[0]
}

/// Appendix B of the glTF specification, for a normal of +Z.
fn lobe(roughness: f32, lamp: Vec3) -> f32 {
    let (a2, half) = (roughness.powi(4), (EYE + lamp).normalize());
    let masking = |cosine: f32| cosine + (a2 + (1.0 - a2) * cosine * cosine).sqrt();
    let root = |cosine: f32| masking(cosine) - cosine;
    let distribution = a2 / (PI * (half.z * half.z * (a2 - 1.0) + 1.0).powi(2));
    distribution * 0.5 / (lamp.z * root(EYE.z) + EYE.z * root(lamp.z)) * lamp.z
}

fn schlick(head_on: Vec3, cosine: f32) -> Vec3 {
    head_on + (1.0 - head_on) * (1.0 - cosine).powi(5)
}

fn plastic(head_on: Vec3, weight: f32, lobe: f32) -> Vec3 {
    let fresnel = schlick(head_on, EYE.dot((EYE + LAMP).normalize())) * weight;
    BASE / PI * LAMP.z * (1.0 - fresnel.max_element()) + fresnel * lobe
}

fn metal(lobe: f32) -> Vec3 {
    schlick(BASE, EYE.dot((EYE + LAMP).normalize())) * lobe
}

#[test]
fn the_core_brdf_and_its_specular_extensions_are_the_specifications() {
    let device = &mut common::extended_device(1, 1);
    let (usual, half) = (Vec3::splat(0.04), lobe(0.5, LAMP));
    let tinted = vec3(1.0, 0.5, 0.0);
    let cases: [(Change, Vec3); 9] = [
        (&|_| {}, plastic(usual, 1.0, half)),
        (&|m| m.roughness = 0.2, plastic(usual, 1.0, lobe(0.2, LAMP))),
        (&|m| m.metallic = 1.0, metal(half)),
        (&|m| m.metallic = 0.25, plastic(usual, 1.0, half).lerp(metal(half), 0.25)),
        (&|m| m.ior = 3.0, plastic(Vec3::splat(0.25), 1.0, half)),
        (
            &|m| (m.specular, m.specular_color) = (0.5, tinted * 5.0),
            plastic(tinted * 0.2, 0.5, half),
        ),
        (
            &|m| (m.specular_glossiness, m.specular_color) = (true, tinted * 0.6),
            plastic(tinted * 0.6, 1.0, half),
        ),
        (
            &|m| (m.emissive, m.emissive_strength) = (Vec3::Z, 7.0),
            plastic(usual, 1.0, half) + Vec3::Z * 7.0,
        ),
        (&|m| (m.unlit, m.emissive) = (true, Vec3::ONE), BASE),
    ];
    for (change, expected) in cases {
        assert_close(shown(device, LAMP, change), expected, 0.002);
    }
}

#[test]
fn a_clearcoat_lies_over_the_base_and_its_emission() {
    let device = &mut common::extended_device(1, 1);
    let coat = 0.5 * schlick(Vec3::splat(0.04), EYE.z).x;
    let below = plastic(Vec3::splat(0.04), 1.0, lobe(0.5, LAMP)) + Vec3::X;
    let coated = |m: &mut MaterialData| {
        (m.clearcoat, m.clearcoat_roughness, m.emissive) = (0.5, 0.45, Vec3::X)
    };
    assert_close(
        shown(device, LAMP, coated),
        below.lerp(Vec3::splat(lobe(0.45, LAMP)), coat),
        0.001,
    );
}

#[test]
fn anisotropy_stretches_the_lobe_along_the_turned_tangent() {
    let device = &mut common::extended_device(1, 1);
    for rotation in [0.0, 0.7] {
        let (along, across) = (
            Vec2::from_angle(rotation).extend(0.0),
            Vec2::from_angle(rotation + FRAC_PI_2).extend(0.0),
        );
        let (wide, narrow, half) = (0.25 + 0.75 * 0.64, 0.25, (EYE + LAMP).normalize());
        let ellipse = (half.dot(along) / wide).powi(2)
            + (half.dot(across) / narrow).powi(2)
            + half.z * half.z;
        let length = |v: Vec3| vec3(wide * v.dot(along), narrow * v.dot(across), v.z).length();
        let lobe = 0.5
            / (LAMP.z * length(EYE) + EYE.z * length(LAMP))
            / (PI * wide * narrow * ellipse * ellipse);
        let brushed = |m: &mut MaterialData| {
            (m.metallic, m.anisotropy, m.anisotropy_rotation) = (1.0, 0.8, rotation)
        };
        assert_close(shown(device, LAMP, brushed), metal(lobe * LAMP.z), 0.002);
    }
}

#[test]
fn sheen_is_charlies_lobe_with_the_specifications_masking() {
    let device = &mut common::extended_device(1, 1);
    // With a roughness of 1, D is 3 sin θ / 2π.
    let lamp = vec3(0.8, 0.0, 0.6);
    let fit = |x: f32| 21.5473 / (1.0 + 3.82987 * x.powf(0.19823)) - 1.97760 * x - 4.32054;
    let masking = |cosine: f32| (2.0 * fit(0.5) - fit(1.0 - cosine)).exp();
    let lobe = 3.0 * (EYE + lamp).normalize().x
        / (2.0 * PI)
        / ((1.0 + masking(EYE.z) + masking(lamp.z)) * 4.0 * EYE.z);
    let velvet = |m: &mut MaterialData| {
        (m.base_color, m.specular, m.sheen_color, m.sheen_roughness) = (Vec4::W, 0.0, BASE, 1.0);
    };
    assert_close(shown(device, lamp, velvet), BASE * lobe, 0.002);
}

#[test]
fn a_thin_film_cancels_the_wavelength_that_fits_it() {
    let device = &mut common::extended_device(1, 1);
    let white = Environment::uniform(device, Vec3::ONE).unwrap();
    let mut reflected = |thickness: f32| {
        let mut material = MaterialData::matte(Vec4::W);
        (material.roughness, material.iridescence, material.iridescence_ior) =
            (0.0, 1.0, 1.5f32.sqrt());
        material.iridescence_thickness.y = thickness;
        let glass = model(device, square(), material);
        light(
            device,
            front().with_environment(&white).with_environment_intensity(1.0),
            &[(&glass, Mat4::IDENTITY)],
        )[0]
    };
    // A quarter of green's wavelength is a lens's coating, and a half leaves bare glass's 4%.
    let quarter = 545.0 / 4.0 / 1.5f32.sqrt();
    let (coated, doubled) = (reflected(quarter), reflected(2.0 * quarter));
    assert!(coated.y < 0.002 && coated.z > 2.0 * coated.y, "{coated}");
    assert!((doubled.y - 0.04).abs() < 0.004 && doubled.z < 0.03, "{doubled}");
    assert_close(reflected(0.0), Vec3::splat(0.04), 0.01);
}

#[test]
fn in_a_white_furnace_every_white_material_vanishes() -> Result<()> {
    let device = &mut common::extended_device(24, 24);
    let white = Environment::new(device, &Panorama::from_fn(8, 4, |_| Vec3::ONE)?)?;
    let options = front().with_environment(&white).with_environment_intensity(2.0).with_sky(true);
    let layers: [fn(&mut MaterialData); 7] = [
        |_| {},
        |m| m.metallic = 1.0,
        |m| (m.clearcoat, m.clearcoat_roughness) = (1.0, 0.3),
        |m| (m.sheen_color, m.sheen_roughness) = (Vec3::ONE, 0.5),
        |m| (m.transmission, m.thickness) = (1.0, 0.5),
        |m| (m.metallic, m.anisotropy) = (1.0, 1.0),
        |m| (m.metallic, m.specular, m.ior) = (0.5, 0.5, 2.0),
    ];
    for (layer, roughness) in
        layers.into_iter().flat_map(|layer| [0.0, 0.4, 1.0].map(|r| (layer, r)))
    {
        let mut material = MaterialData::matte(Vec4::ONE);
        material.roughness = roughness;
        layer(&mut material);
        let ball = model(device, PrimitiveData::sphere(0.9, 32), material);
        for pixel in light(device, options, &[(&ball, Mat4::IDENTITY)]) {
            assert_close(pixel, Vec3::splat(2.0), 0.003);
        }
    }
    // The same scene does show a ball that is not white.
    let grey = model(device, PrimitiveData::sphere(0.9, 32), chalk(Vec3::splat(0.25)));
    assert_close(
        light(device, options, &[(&grey, Mat4::IDENTITY)])[12 * 25],
        Vec3::splat(0.5),
        0.003,
    );
    Ok(())
}

#[test]
fn glass_shows_what_is_behind_it_bent_tinted_and_dimmed_by_its_volume() {
    let device = &mut common::extended_device(200, 200);
    let wall = model(device, square(), unlit(Vec4::ONE));
    let mut material = chalk(vec3(1.0, 0.5, 1.0));
    (material.roughness, material.transmission, material.thickness) = (0.0, 1.0, 0.5);
    (material.attenuation_color, material.attenuation_distance) = (vec3(1.0, 1.0, 0.25), 2.0);
    let glass = model(device, square(), material);
    // The pane is turned by 45 degrees and doubled, and the wall's edge is at x = 0.
    let pane = Mat4::from_rotation_y(PI / 4.0) * Mat4::from_scale(Vec3::splat(2.0));
    let pixels = light_of(device, |device| {
        device.clear_with(Clear::new().with_color(Vec4::splat(0.125)))?;
        draw(device, front(), &[(&glass, pane), (&wall, at(1.0, 0.0, -3.0))])
    });
    let shift = (PI / 4.0 - (0.5f32.sqrt() / 1.5).asin()).sin();
    for (index, &pixel) in pixels.iter().enumerate().skip(100 * 200 + 10).take(180) {
        let seen = place(index, 200).x - shift;
        if seen.abs() > 0.011 {
            assert_close(pixel, vec3(1.0, 0.5, 0.5) * if seen > 0.0 { 1.0 } else { 0.125 }, 0.003);
        }
    }
}

#[test]
fn a_light_behind_frosted_glass_shows_as_its_mirror_image_would() {
    let device = &mut common::extended_device(1, 1);
    let frosted = |m: &mut MaterialData| (m.transmission, m.specular) = (1.0, 0.0);
    assert_close(
        shown(device, LAMP * vec3(1.0, 1.0, -1.0), frosted),
        BASE * lobe(0.5, LAMP),
        0.002,
    );
}

#[test]
fn each_map_multiplies_its_factor_by_its_own_channel() {
    let device = &mut common::extended_device(1, 1);
    let texel = map(1, &[Color::rgba(51, 102, 153, 204)]);
    let decoded = vec3(0.033_105, 0.132_868, 0.318_547);
    let layered = |m: &mut MaterialData| {
        (m.metallic, m.emissive, m.clearcoat, m.clearcoat_roughness) =
            (0.5, Vec3::splat(0.1), 1.0, 1.0);
        (m.sheen_color, m.sheen_roughness, m.transmission, m.thickness) =
            (Vec3::ONE, 1.0, 0.9, 1.0);
        (m.iridescence, m.anisotropy, m.attenuation_color, m.attenuation_distance) =
            (0.5, 0.5, BASE, 1.0);
    };
    type Slot = fn(&mut MaterialData) -> &mut Option<MaterialMap<ImageData>>;
    let cases: [(Slot, Change); 14] = [
        (|m| &mut m.base_color_map, &|m| m.base_color *= decoded.extend(1.0)),
        (|m| &mut m.metallic_roughness_map, &|m| (m.roughness, m.metallic) = (0.2, 0.3)),
        (|m| &mut m.emissive_map, &|m| m.emissive *= decoded),
        (|m| &mut m.specular_map, &|m| m.specular = 0.8),
        (|m| &mut m.specular_color_map, &|m| m.specular_color = decoded),
        (|m| &mut m.clearcoat_map, &|m| m.clearcoat = 0.2),
        (|m| &mut m.clearcoat_roughness_map, &|m| m.clearcoat_roughness = 0.4),
        (|m| &mut m.sheen_color_map, &|m| m.sheen_color = decoded),
        (|m| &mut m.sheen_roughness_map, &|m| m.sheen_roughness = 0.8),
        (|m| &mut m.transmission_map, &|m| m.transmission = 0.18),
        (|m| &mut m.thickness_map, &|m| m.thickness = 0.4),
        (|m| &mut m.iridescence_map, &|m| m.iridescence = 0.1),
        (|m| &mut m.iridescence_thickness_map, &|m| m.iridescence_thickness.y = 220.0),
        (|m| &mut m.anisotropy_map, &|m| {
            (m.anisotropy, m.anisotropy_rotation) = (0.3, (-0.2f32).atan2(-0.6))
        }),
    ];
    for (number, (slot, by_factor)) in cases.into_iter().enumerate() {
        // Only a light from behind shows the thickness.
        let lamp = if number == 10 { LAMP * vec3(1.0, 1.0, -1.0) } else { LAMP };
        let mut with = |change: &dyn Fn(&mut MaterialData)| {
            shown(device, lamp, |m| {
                layered(m);
                change(m);
            })
        };
        let (plain, expected, actual) =
            (with(&|_| {}), with(by_factor), with(&|m| slot(m).clone_from(&texel)));
        // Drivers may decode sRGB to about 8 bits.
        let change = (plain - expected).length();
        assert!(
            change > 1e-4 && actual.distance(expected) < change * 0.01,
            "map {number}: {actual}, {expected}, {plain}"
        );
    }
}

#[test]
fn a_normal_map_tilts_alike_with_tangents_without_them_mirrored_and_from_behind() -> Result<()> {
    let device = &mut common::extended_device(2, 2);
    let (texel, tilted) = (Color::rgb(204, 51, 255), vec3(0.6, -0.6, 1.0).normalize());
    let mut material = chalk(Vec3::ONE);
    material.double_sided = true;
    let mut bare = square()?;
    bare.tangents.clear();
    for shape in [square()?, bare] {
        let mut bumpy = StyledModel::new(&model(device, Ok(shape), material.clone()));
        bumpy.material_mut(0)?.normal_map = Some(MaterialMap::new(common::solid(device, texel)));
        for (scale, normal) in [
            (Vec3::ONE, tilted),
            (vec3(-1.0, 1.0, 1.0), tilted * vec3(-1.0, 1.0, 1.0)),
            (vec3(-1.0, 1.0, -1.0), tilted * vec3(1.0, -1.0, 1.0)),
        ] {
            let lights = [Light::directional(-LAMP, Vec3::ONE, PI)];
            let pixels = light_of(device, |device| {
                let mut batch = ModelBatch::begin(device, front().with_lights(&lights))?;
                batch.draw(&bumpy, &bumpy.model().rest_pose(), Mat4::from_scale(scale))?;
                batch.end()
            });
            assert_close(pixels[0], Vec3::splat(normal.dot(LAMP)), 0.005);
        }
    }
    Ok(())
}

#[test]
fn colours_are_decoded_before_they_are_filtered_and_follow_later_writes() -> Result<()> {
    let device = &mut common::extended_device(1, 1);
    let mut material = unlit(Vec4::ONE);
    material.base_color_map = map(2, &[Color::BLACK, Color::WHITE]);
    let square = model(device, square(), material);
    let options = front().with_max_anisotropy(1);
    common::assert_near(
        picture(device, options, &[(&square, Mat4::IDENTITY)])[0],
        Color::rgb(188, 188, 188),
    );
    let texture = &square.materials()[0].base_color_map.as_ref().unwrap().texture;
    texture.set_data(device, &[Color::RED, Color::BLUE])?;
    texture.generate_mips(device)?;
    common::assert_near(
        picture(device, options, &[(&square, Mat4::IDENTITY)])[0],
        Color::rgb(188, 0, 188),
    );
    Ok(())
}

#[test]
fn so_are_those_of_compressed_textures_and_of_what_the_gpu_has_drawn() -> Result<()> {
    let device = &mut common::extended_device(1, 1);
    let mut material = unlit(Vec4::ONE);
    material.base_color_map = map(2, &[Color::BLACK, Color::WHITE]);
    let mut square = model::StyledModel::new(&model(device, square(), material));
    let mut shown = |device: &mut GraphicsDevice, texture: &Texture2D| -> Result<Color> {
        square.set_texture(0, texture)?;
        let mut batch = ModelBatch::begin(device, front().with_max_anisotropy(1))?;
        batch.draw(&square, &square.model().rest_pose(), Mat4::IDENTITY)?;
        batch.end()?;
        Ok(device.back_buffer_data()?[0])
    };

    // The block's left half is white, and its right half black.
    let dxt =
        Texture2D::empty(device, 4, 4, TextureOptions::new().with_format(SurfaceFormat::Dxt1))?;
    dxt.set_data(device, &[0xFFu8, 0xFF, 0, 0, 0x50, 0x50, 0x50, 0x50])?;
    common::assert_near(shown(device, &dxt)?, Color::rgb(188, 188, 188));

    for options in [RenderTargetOptions::new(), RenderTargetOptions::new().with_mipmaps(true)] {
        let screen = RenderTarget2D::new(device, 2, 1, options)?;
        for (color, expected) in
            [(Color::RED, Color::rgb(188, 0, 0)), (Color::BLUE, Color::rgb(0, 0, 188))]
        {
            device.set_render_target(&screen)?;
            device.clear(Color::BLACK)?;
            let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
            batch.fill_rectangle(Rectangle::new(0, 0, 1, 1), color)?;
            batch.end()?;
            device.set_back_buffer()?;
            device.clear(Color::BLACK)?;
            common::assert_near(shown(device, &screen)?, expected);
        }
    }
    Ok(())
}

#[test]
fn a_normal_map_of_two_channels_has_its_z_worked_out() -> Result<()> {
    let device = &mut common::extended_device(1, 1);
    let mut wall = model::StyledModel::new(&model(device, square(), chalk(Vec3::ONE)));
    let bc5 =
        Texture2D::empty(device, 4, 4, TextureOptions::new().with_format(SurfaceFormat::Bc5))?;
    // X is 0.6 and Y is 0, so Z is 0.8.
    bc5.set_data(device, &[204u64, 128])?;
    let whole = Texture2D::new(device, 1, 1, &[Color::rgb(204, 128, 230)])?;
    let (pose, lights) = (
        wall.model().rest_pose(),
        [Light::directional(Vec3::NEG_Z, Vec3::ONE, std::f32::consts::PI)],
    );
    let mut stock = Vec::new();
    for texture in [bc5, whole] {
        wall.material_mut(0)?.normal_map = Some(MaterialMap::new(texture));
        let seen = light_of(device, |device| {
            let mut batch = ModelBatch::begin(device, front().with_lights(&lights))?;
            batch.draw(&wall, &pose, Mat4::IDENTITY).and_then(|()| batch.end())
        });
        assert_close(seen[0], Vec3::splat(0.8), 0.01);
        device.clear(Color::BLACK)?;
        let mut effect = ModelEffect::default();
        (effect.view, effect.projection) =
            (at(0.0, 0.0, -2.0), directx::perspective(0.5, 1.0, 1.0, 3.0));
        wall.draw(device, &pose, &effect)?;
        stock.push(device.back_buffer_data()?[0]);
    }
    assert!(stock[1].r > 50);
    common::assert_near(stock[0], stock[1]);
    Ok(())
}

/// `docs/models.md` has this square.
#[test]
fn a_mesh_built_in_code_shows_the_side_from_which_it_runs_clockwise() {
    let device = &mut common::extended_device(2, 2);
    let corners = vec![Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Z, Vec3::Z];
    let ground = PrimitiveData::new(PrimitiveType::TriangleList, corners, vec![0, 1, 2, 0, 2, 3]);
    let mut material = unlit(Vec4::ONE);
    material.double_sided = false;
    let ground = model(device, Ok(ground), material);
    let shown = [5.0, -5.0].map(|y| {
        light(device, seen_from(Vec3::Y * y, 1.0), &[(&ground, Mat4::IDENTITY)])
            .iter()
            .sum::<Vec3>()
    });
    assert_eq!(shown, [Vec3::ONE, Vec3::ZERO]);
}
