//! Invalid input returns an error that names it, and changes nothing.

use cna_llgl::ErrorKind::*;
use cna_llgl::anyhow::Result;

use crate::common::assert_refused;
use crate::shadows::NOON;
use crate::*;

const LAMP: Light = Light::point(Vec3::Z, Vec3::ONE, 1.0);

#[test]
fn the_default_profile_refuses_it_all_by_name() {
    let device = &mut common::device(1, 1);
    let (words, white) =
        (&["Capability::ModelBatch", "Profile::Extended"], common::solid(device, Color::WHITE));
    assert_refused(ModelBatch::begin(device, front()), Unsupported, words);
    assert_refused(Environment::uniform(device, Vec3::ONE), Unsupported, words);
    assert_refused(SurfaceShader::new(device, Some(""), None), Unsupported, words);
    assert_refused(Finish::new().draw(device, &white), Unsupported, words);
}

#[test]
fn a_bad_camera_option_or_target_is_refused() -> Result<()> {
    let device = &mut common::extended_device(1, 1);
    let (lens, shadows) = (directx::perspective(1.0, 1.0, 0.1, 9.0), ShadowOptions::new());
    for (options, kind, word) in [
        (SceneOptions::new(at(f32::NAN, 0.0, 0.0), lens), InvalidArgument, "camera's view"),
        (
            SceneOptions::new(Mat4::IDENTITY, lens * f32::INFINITY),
            InvalidArgument,
            "camera's projection",
        ),
        (SceneOptions::new(Mat4::ZERO, lens), InvalidArgument, "not invertible"),
        (
            SceneOptions::new(
                Mat4::IDENTITY,
                glam::camera::lh::proj::directx::orthographic(-1.0, 1.0, -1.0, 1.0, -9.0, 9.0),
            ),
            InvalidArgument,
            "near plane",
        ),
        (front().with_exposure(-1.0), InvalidArgument, "exposure of -1"),
        (front().with_environment_intensity(f32::NAN), InvalidArgument, "intensity of NaN"),
        (front().with_environment_rotation(f32::INFINITY), InvalidArgument, "rotation of inf"),
        (front().with_fog(Some(Fog::new(Vec3::ONE, f32::NAN, 1.0))), InvalidArgument, "fog"),
        (front().with_max_anisotropy(0), OutOfRange, "max_anisotropy"),
        (front().with_shadows(shadows.with_size(1000)), OutOfRange, "1000"),
        (front().with_shadows(shadows.with_cascades(5)), OutOfRange, "5 cascades"),
        (front().with_shadows(shadows.with_softness(3.0)), OutOfRange, "softness of 3"),
        (front().with_shadows(shadows.with_distance(Some(0.0))), InvalidArgument, "distance of 0"),
        (front().with_lights(&[LAMP; 1025]), OutOfRange, "light 1024: a batch has a limit of 1024"),
        (
            front().with_lights(&[const { LAMP.with_shadows(true) }; 33]),
            OutOfRange,
            "light 32: a batch has a limit of 32",
        ),
        (front().with_lights(&[NOON; 3]), OutOfRange, "light 2: a batch has a limit of 2"),
    ] {
        assert_refused(ModelBatch::begin(device, options), kind, &[word]);
    }
    let flat = RenderTarget2D::new(device, 1, 1, RenderTargetOptions::new())?;
    device.set_render_target(&flat)?;
    assert_refused(ModelBatch::begin(device, front()), InvalidOperation, &["depth"]);
    assert_refused(Finish::new().draw(device, &flat), InvalidOperation, &["bound"]);
    assert_refused(Finish::new().with_bloom(2.0).draw(device, &flat), OutOfRange, &["bloom of 2"]);
    Ok(())
}

#[test]
fn a_refused_light_or_draw_adds_nothing_and_the_batch_goes_on() -> Result<()> {
    let stale = model(&mut common::extended_device(1, 1), square(), chalk(Vec3::ONE));
    let device = &mut common::extended_device(1, 1);
    let wall = model(device, square(), chalk(Vec3::ONE));
    // The model's light and first part are valid, and its second part is not.
    let mut data = ModelData::from_shape(square()?, unlit(Vec4::ONE));
    data.add_shape(square()?, chalk(Vec3::ONE));
    data.lights.push(LightData::new(LightKind::Directional, Vec3::ONE, 1.0));
    data.nodes[0].light = Some(0);
    let mut broken = StyledModel::new(&Model::new(device, &data)?);
    broken.material_mut(1)?.clearcoat = f32::NAN;
    let shader =
        SurfaceShader::new(device, Some("void cna_ChangeVertex(inout cna_Vertex v) {}"), None)?;

    let pixels = light_of(device, |device| {
        let (mut batch, pose) = (ModelBatch::begin(device, front())?, wall.rest_pose());
        batch.add_light(LAMP)?;
        for (light, word) in [
            (Light::point(Vec3::NAN, Vec3::ONE, 1.0), "position"),
            (Light::directional(Vec3::ZERO, Vec3::ONE, 1.0), "direction"),
            (Light::point(Vec3::Z, Vec3::NEG_X, 1.0), "colour"),
            (Light::point(Vec3::Z, Vec3::ONE, f32::INFINITY), "intensity of inf"),
            (LAMP.with_range(0.0), "range of 0"),
            (LAMP.with_cone(Vec3::X, 0.5, 0.4), "0.5 and 0.4"),
            (LAMP.with_cone(Vec3::X, 10.0, 30.0), "π/2"),
        ] {
            assert_refused(batch.add_light(light), InvalidArgument, &["light 1", word]);
        }
        let near = ModelPlacement::new(at(0.0, 0.0, 1.0));
        assert_refused(
            batch.draw(&broken, &broken.model().rest_pose(), near),
            InvalidArgument,
            &["material 1", "clearcoat of NaN"],
        );
        assert_refused(batch.draw(&broken, &pose, near), InvalidArgument, &["different models"]);
        assert_refused(batch.draw(&wall, &pose, at(f32::NAN, 0.0, 0.0)), InvalidArgument, &["NaN"]);
        assert_refused(
            batch.draw(&wall, &pose, near.with_tint(Vec3::INFINITY)),
            InvalidArgument,
            &["tint"],
        );
        assert_refused(
            batch.draw(&wall, &pose, near.with_material_shaders(&[(1, &shader)])),
            OutOfRange,
            &["material 1"],
        );
        assert_refused(batch.draw(&stale, &stale.rest_pose(), near), WrongDevice, &[]);
        batch.draw(&wall, &pose, Mat4::IDENTITY)?;
        batch.end()
    });
    assert_close(pixels[0], Vec3::splat(std::f32::consts::FRAC_1_PI), 0.001);
    Ok(())
}

#[test]
fn a_material_with_more_textures_than_a_shader_has_is_named_but_shared_ones_count_once() {
    let device = &mut common::extended_device(1, 1);
    for distinct in [1, 14] {
        let mut m = chalk(Vec3::ONE);
        (m.name, m.clearcoat, m.sheen_color, m.iridescence) =
            (Some("all".into()), 1.0, Vec3::ONE, 1.0);
        let mut next = (0..).map(|number| map(1, &[Color::rgb(number % distinct, 0, 0)]));
        for slot in [
            &mut m.base_color_map,
            &mut m.normal_map,
            &mut m.metallic_roughness_map,
            &mut m.occlusion_map,
            &mut m.emissive_map,
            &mut m.specular_map,
            &mut m.specular_color_map,
            &mut m.clearcoat_map,
            &mut m.clearcoat_roughness_map,
            &mut m.clearcoat_normal_map,
            &mut m.sheen_color_map,
            &mut m.sheen_roughness_map,
            &mut m.iridescence_map,
            &mut m.iridescence_thickness_map,
        ] {
            *slot = next.next().flatten();
        }
        let wall = model(device, square(), m);
        match (distinct, draw(device, front(), &[(&wall, Mat4::IDENTITY)])) {
            (1, outcome) => outcome.unwrap(),
            (_, outcome) => {
                assert_refused(outcome, OutOfRange, &["\"all\"", "17 textures", "limit is 16"])
            }
        }
    }
}
