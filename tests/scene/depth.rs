//! Reversed depth, and the scene's depth in a user's shader.

use cna_llgl::glam::{vec3, vec4};

use crate::common::{assert_refused, distance, extended_device};
use crate::*;

const LENS: Lens = Lens { eye: vec3(1.0, 3.0, 5.0), target: Vec3::ZERO };

pub fn reversed() -> Mat4 {
    directx::perspective_infinite_reverse(Lens::FIELD, 1.0, 0.1)
}

#[test]
fn a_reversed_projection_draws_what_the_usual_one_does() -> Result<()> {
    let device = &mut extended_device(64, 64);
    let ground = model(device, PrimitiveData::plane(Vec2::splat(6.0)), chalk(Vec3::ONE));
    let wall = model(device, PrimitiveData::cuboid(vec3(7.0, 5.0, 0.1)), chalk(Vec3::Y));
    let mut glass = chalk(vec3(1.0, 0.5, 0.5));
    (glass.transmission, glass.roughness, glass.thickness) = (1.0, 0.2, 0.5);
    let [ball, glass] =
        [chalk(Vec3::Z), glass].map(|own| model(device, PrimitiveData::sphere(0.7, 16), own));
    let lights = [
        Light::directional(vec3(1.0, -2.0, -1.0), Vec3::ONE, 2.0).with_shadows(true),
        Light::point(vec3(0.0, 2.0, 1.0), Vec3::X, 4.0).with_range(5.0).with_shadows(true),
    ];
    let mut render = |projection: Mat4, finish: Option<Finish>| -> Result<Vec<Color>> {
        let target = finish.map(|finish| finish.target(device)).transpose()?;
        target.iter().try_for_each(|target| device.set_render_target(target))?;
        device.clear(Color::BLACK)?;
        let options =
            SceneOptions::new(LENS.view(), projection).with_lights(&lights).with_sky(true);
        batch(device, options.with_ambient_occlusion(Some(AmbientOcclusion::new())), |batch| {
            put(batch, &ground, Mat4::IDENTITY)?;
            // These walls make enough overdraw for a prepass.
            (1..6).try_for_each(|z| put(batch, &wall, at(-2.0, -1.0, -1.0 - z as f32 / 4.0)))?;
            put(batch, &glass, at(0.0, 0.7, 0.0))?;
            put(batch, &ball, at(0.8, 0.7, 1.2))?;
            // This ball is in front of the glass, and inside the glass's bounding box.
            put(batch, &ball, at(-0.5, 1.2, 0.55) * Mat4::from_scale(Vec3::splat(0.3)))?;
            put(batch, &ball, ModelPlacement::new(at(-1.5, 0.7, 1.0)).with_opacity(0.5))?;
            let soft = BillboardMaterial::plain().with_softness(1.0);
            batch.draw_billboard(&soft, Billboard::new(vec3(1.5, 0.3, 0.0), Vec2::ONE))
        })?;
        device.set_back_buffer()?;
        finish.zip(target).map_or(Ok(()), |(finish, target)| finish.draw(device, &target))?;
        device.back_buffer_data()
    };
    let exact = Finish::new().with_float_depth(true);
    let flat = |near: f32, far: f32| directx::orthographic(-3.0, 3.0, -3.0, 3.0, near, far);
    for (usual, turned) in [
        (
            directx::perspective(Lens::FIELD, 1.0, 0.1, 50.0),
            directx::perspective(Lens::FIELD, 1.0, 50.0, 0.1),
        ),
        (directx::perspective_infinite(Lens::FIELD, 1.0, 0.1), reversed()),
        (flat(0.0, 20.0), flat(20.0, 0.0)),
    ] {
        for finish in [None, Some(exact), Some(exact.with_samples(4))] {
            let expected = render(usual, finish.map(|finish| finish.with_float_depth(false)))?;
            let pixels = render(turned, finish)?;
            let unlike =
                pixels.iter().zip(&expected).filter(|(a, b)| distance(**a, **b) > 2).count();
            assert!(unlike <= 4, "{unlike} pixels differ with {turned} and {finish:?}");
        }
    }
    Ok(())
}

#[test]
fn reversed_float_depth_tells_apart_what_is_a_metre_apart_at_fifty_kilometres() -> Result<()> {
    let device = &mut extended_device(4, 2);
    let [near, far] =
        [Vec3::Y, Vec3::X].map(|color| model(device, square(), unlit(color.extend(1.0))));
    let wall = |depth: f32| at(0.0, 0.0, -depth) * Mat4::from_scale(Vec3::splat(1e5));
    let lens = Lens { eye: Vec3::ZERO, target: Vec3::NEG_Z };
    let target = Finish::new().with_float_depth(true).target(device)?;
    device.set_render_target(&target)?;
    // The second view must not clear the first one's depth, nor a later batch its own.
    for (x, model, depth) in
        [(0, &near, 5e4), (2, &near, 5e4), (0, &far, 50_001.0), (2, &far, 50_001.0)]
    {
        device.set_viewport(Viewport::new(x, 0, 2, 2))?;
        draw(device, lens.with(reversed()), &[(model, wall(depth))])?;
    }
    device.set_back_buffer()?;
    Finish::new().with_tone_mapping(ToneMapping::None).draw(device, &target)?;
    assert_eq!(device.back_buffer_data()?, [Color::LIME; 8]);
    Ok(())
}

#[test]
fn the_depth_that_a_batch_returns_is_that_of_rays_with_and_without_samples() -> Result<()> {
    const SIDE: usize = 32;
    for samples in [1, 4] {
        let options =
            DeviceOptions::new(40, 36).with_profile(Profile::Extended).with_samples(samples);
        let device = &mut common::device_with(options.with_pixel_center(PixelCenter::OpenGl));
        let ground = model(device, PrimitiveData::plane(Vec2::splat(200.0)), chalk(Vec3::ONE));
        let usual = directx::perspective(Lens::FIELD, 1.0, 0.1, 8.0);
        let mut kept = Vec::new();
        for (projection, far, has_target) in
            [(usual, 8.0, false), (reversed(), 1e30, true), (usual, 8.0, true)]
        {
            if has_target {
                let target =
                    Finish::new().with_samples(samples).with_float_depth(true).target(device)?;
                device.set_render_target(&target)?;
            }
            device.clear(Color::BLACK)?;
            device.set_viewport(Viewport::new(5, 3, SIDE as i32, SIDE as i32))?;
            let mut batch = ModelBatch::begin(device, LENS.with(projection))?;
            put(&mut batch, &ground, Mat4::IDENTITY)?;
            kept.push((batch.end_with_depth()?, far));
            device.set_back_buffer()?;
            device.set_viewport(Viewport::new(0, 0, 40, 36))?;
        }
        for (texture, far) in kept {
            for (index, depth) in texture.data::<f32>(device)?.into_iter().enumerate() {
                // A sample lies within half a pixel of the centre.
                let drop = LENS.ray(index, SIDE).y;
                let slack = if samples > 1 { 0.5 / SIDE as f32 } else { 1e-4 };
                let [least, most] =
                    [drop - slack, drop + slack].map(|drop| (-LENS.eye.y / drop).min(far));
                assert!(
                    (least * 0.999..=most * 1.001).contains(&depth),
                    "{depth} is not from {least} to {most}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_surface_shader_reads_the_depth_of_the_opaque_surfaces_behind_it() -> Result<()> {
    const SIDE: usize = 16;
    let device = &mut extended_device(SIDE as u32, SIDE as u32);
    let bed = model(device, square(), unlit(Vec4::W));
    let code = "void cna_ChangeSurface(inout cna_Surface s) {
        s.baseColor = vec4(cna_SceneDepth() - s.depth, cna_SceneDepth(vec2(0.0, 2.0)), 0.0, 1.0);
    }";
    let shader = SurfaceShader::new(device, None, Some(code))?;
    let slope = at(0.0, 0.0, -2.0)
        * Mat4::from_rotation_x(0.5f32.atan())
        * Mat4::from_scale(Vec3::splat(2.0));
    for alpha in [0.5, 1.0] {
        let water = model(device, square(), unlit(vec4(1.0, 1.0, 1.0, alpha)));
        let pixels = light_in(device, front(), |batch| {
            put(batch, &water, ModelPlacement::new(Mat4::IDENTITY).with_shader(&shader))?;
            put(batch, &bed, slope)
        });
        for (index, &pixel) in pixels.iter().enumerate() {
            let below =
                |rows: usize| 2.0 - place((index / SIDE + rows).min(SIDE - 1) * SIDE, SIDE).y / 2.0;
            assert_close(pixel, vec3(below(0), 5.0 + below(2), 0.0), 1e-3);
        }
    }
    Ok(())
}

#[test]
fn depths_that_run_the_other_way_are_refused_and_do_not_hide_the_scene() -> Result<()> {
    let device = &mut extended_device(2, 2);
    let wall = model(device, square(), unlit(vec4(0.0, 1.0, 0.0, 1.0)));
    let scene = [(&wall, Mat4::from_scale(Vec3::splat(9.0)))];
    let (usual, turned) = (LENS.options(), LENS.with(reversed()));
    let shows = |device: &mut GraphicsDevice, options: SceneOptions<'_>| {
        device.clear_with(Clear::new().with_color(Color::RED))?;
        draw(device, options, &scene)?;
        device.back_buffer_data().map(|pixels| assert_eq!(pixels, [Color::LIME; 4]))
    };
    // A new device has had no clear.
    shows(device, turned)?;
    let words = ["is not reversed", "clear the depth to 1"];
    assert_refused(shows(device, usual), ErrorKind::InvalidOperation, &words);
    device.clear_with(Clear::new().with_depth(1.0))?;
    shows(device, usual)?;

    device.clear(Color::RED)?;
    common::fill(device, 0.9, Color::BLUE)?;
    let words = ["is reversed", "written since", "clear the depth to 0"];
    assert_refused(shows(device, turned), ErrorKind::InvalidOperation, &words);
    device.clear_with(Clear::new().with_depth(0.0))?;
    common::fill(device, 0.0, Color::BLUE)?;
    shows(device, turned)?;
    device.resize(1, 4)?;
    shows(device, usual)
}
