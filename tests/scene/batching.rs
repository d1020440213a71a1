//! Order, culling, instancing, and what a batch leaves behind.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::vec3;

use crate::common::assert_near;
use crate::heap::HEAP;
use crate::shadows::NOON;
use crate::*;

/// A square that is skinned to node 1.
pub fn puppet(material: MaterialData) -> Result<ModelData> {
    let mut shape = square()?;
    (shape.joints, shape.weights) = (vec![[0; 8]; 4], vec![[1.0; 8]; 4]);
    let mut data = ModelData::from_shape(shape, material);
    data.nodes.push(NodeData::default());
    data.skins.push(SkinData::default());
    (data.skins[0].joints, data.nodes[0].skin) = (vec![1], Some(0));
    Ok(data)
}

#[test]
fn blended_parts_are_sorted_across_models_by_where_their_vertices_are() -> Result<()> {
    let device = &mut common::extended_device(1, 1);
    let [red, green] = [(Vec3::X, -1.0), (Vec3::Y, -2.0)].map(|(color, z)| {
        let mut shape = square().unwrap();
        shape.positions.iter_mut().for_each(|position| position.z = z);
        model(device, Ok(shape), unlit(color.extend(0.5)))
    });
    for (z, look, expected) in
        [(0.0, Vec3::NEG_Z, Color::rgb(128, 64, 0)), (-3.0, Vec3::Z, Color::rgb(64, 128, 0))]
    {
        let eye = view::look_to_mat4(Vec3::Z * z, look, Vec3::Y);
        let options = SceneOptions::new(eye, directx::perspective(0.5, 1.0, 0.1, 9.0));
        let options = options.with_environment_intensity(0.0).with_tone_mapping(ToneMapping::None);
        for order in [[&red, &green], [&green, &red]] {
            assert_near(
                picture(device, options, &order.map(|model| (model, Mat4::IDENTITY)))[0],
                expected,
            );
        }
    }
    Ok(())
}

#[test]
fn a_crowd_is_one_draw_in_which_each_has_its_own_pose_and_tint() -> Result<()> {
    let device = &mut common::extended_device(64, 64);
    let puppet = Model::new(device, &puppet(unlit(Vec4::ONE))?)?;
    let tint = |index: usize| vec3((index % 64) as f32, (index / 64) as f32, 1.0);
    let mut pose = puppet.rest_pose();
    let pixels = light_of(device, |device| {
        let mut batch = ModelBatch::begin(device, front())?;
        for index in 0..64 * 64 {
            let (translation, scale) = (place(index, 64).extend(0.0), Vec3::splat(1.0 / 80.0));
            pose.set_local(1, NodeTransform { translation, scale, ..NodeTransform::IDENTITY })?;
            batch.draw(
                &puppet,
                &pose,
                ModelPlacement::new(Mat4::IDENTITY).with_tint(tint(index)),
            )?;
        }
        batch.end()
    });
    assert!(pixels.into_iter().enumerate().all(|(index, pixel)| pixel == tint(index)));
    Ok(())
}

#[test]
fn draws_do_not_grow_with_a_crowd_and_a_steady_frame_allocates_nothing() -> Result<()> {
    let device = &mut common::extended_device(16, 16);
    let mut glass = chalk(Vec3::ONE);
    glass.transmission = 1.0;
    let materials = [chalk(Vec3::ONE), MaterialData::matte(Vec4::splat(0.5)), glass];
    let models = materials.map(|material| Model::new(device, &puppet(material).unwrap()).unwrap());
    let poses = models.each_ref().map(Model::rest_pose);
    let shader = SurfaceShader::new(
        device,
        Some("uniform float up; void cna_ChangeVertex(inout cna_Vertex v) { v.position.y += up; }"),
        None,
    )?;
    let lights = [NOON, Light::point(Vec3::Z, Vec3::ONE, 1.0).with_range(3.0).with_shadows(true)];
    let options = RenderTargetOptions::new()
        .with_format(SurfaceFormat::HalfVector4)
        .with_depth_format(DepthFormat::Depth24);
    let target = RenderTarget2D::new(device, 16, 16, options)?;
    let mut frame = |count: usize| -> Result<(u64, usize)> {
        let before = HEAP.get().0;
        device.set_render_target(&target)?;
        shader.set("up", 0.01)?;
        let options =
            front().with_lights(&lights).with_shadows(ShadowOptions::new().with_size(256));
        let mut batch = ModelBatch::begin(device, options.with_sky(true))?;
        for index in 0..count {
            let small =
                at(0.0, 0.0, (index % 3) as f32 * 0.1) * Mat4::from_scale(Vec3::splat(0.01));
            batch.draw(
                &models[index % 3],
                &poses[index % 3],
                ModelPlacement::new(small).with_material_shaders(&[(0, &shader)]),
            )?;
        }
        batch.end()?;
        device.set_back_buffer()?;
        Finish::new().with_bloom(0.1).draw(device, &target)?;
        device.present()?;
        Ok((device.statistics().draws, HEAP.get().0 - before))
    };
    let ((_, first), (few, _)) = (frame(3)?, frame(3)?);
    frame(600)?;
    frame(600)?;
    assert!(first > 0);
    assert_eq!(frame(600)?, (few, 0));
    Ok(())
}

#[test]
fn what_is_out_of_view_is_not_drawn() -> Result<()> {
    let device = &mut common::extended_device(8, 8);
    let wall = model(device, square(), unlit(Vec4::ONE));
    let mut drawn = |world: Mat4| {
        let is_seen = picture(device, front(), &[(&wall, world)]).contains(&Color::WHITE);
        device.present().map(|()| (is_seen, device.statistics().draws))
    };
    drawn(Mat4::IDENTITY)?;
    for (axis, edge) in [
        (Vec3::X, 2.0),
        (Vec3::NEG_X, 2.0),
        (Vec3::Y, 2.0),
        (Vec3::NEG_Y, 2.0),
        (Vec3::Z, 5.0),
        (Vec3::NEG_Z, 5.0),
    ] {
        assert_eq!(drawn(Mat4::from_translation(axis * (edge - 0.2)))?, (true, 1));
        assert_eq!(drawn(Mat4::from_translation(axis * (edge + 0.2)))?, (false, 0));
    }
    Ok(())
}

#[test]
fn fronts_are_seen_through_any_mirror() {
    let device = &mut common::extended_device(1, 1);
    let wall = model(device, square(), chalk(Vec3::ONE));
    let (mirror, lights) =
        (Mat4::from_scale(vec3(-1.0, 1.0, 1.0)), [Light::directional(Vec3::NEG_Z, Vec3::ONE, 9.0)]);
    for bits in 0..8 {
        let [world, eye, lens] =
            [1, 2, 4].map(|bit| if bits & bit == 0 { Mat4::IDENTITY } else { mirror });
        let options = SceneOptions::new(
            eye * at(0.0, 0.0, -5.0),
            lens * directx::perspective(0.1, 1.0, 1.0, 9.0),
        );
        let options = options.with_environment_intensity(0.0).with_lights(&lights);
        assert!(light(device, options, &[(&wall, world)])[0].x > 1.0, "{bits}");
        let lights = [
            Light::directional(Vec3::NEG_Z, Vec3::ONE, 9.0),
            Light::directional(Vec3::Z, Vec3::ONE, 9.0),
        ];
        let turned = world * Mat4::from_rotation_y(3.0);
        assert_eq!(
            light(device, options.with_lights(&lights), &[(&wall, turned)])[0],
            Vec3::ZERO,
            "{bits}"
        );
    }
}

#[test]
fn a_batch_keeps_the_target_its_pixels_and_the_states_and_leaves_its_depth() -> Result<()> {
    let device = &mut common::extended_device(1, 1);
    let wall = model(device, square(), unlit(Vec4::new(1.0, 0.0, 0.0, 1.0)));
    let (blue, options) = (
        common::solid(device, Color::BLUE),
        RenderTargetOptions::new().with_depth_format(DepthFormat::Depth24),
    );
    for samples in [1, 4] {
        let target = RenderTarget2D::new(device, 4, 1, options.with_samples(samples))?;
        device.set_render_target(&target)?;
        device.clear(Color::LIME)?;
        device.set_viewport(Viewport::new(1, 0, 2, 1))?;
        device.set_blend_state(BlendState::ADDITIVE)?;
        device.set_depth_stencil_state(DepthStencilState::NONE)?;
        let options =
            front().with_lights(&[NOON]).with_shadows(ShadowOptions::new().with_size(256));
        // It covers the viewport's left half, at a depth of 0.5.
        draw(device, options, &[(&wall, at(-1.0, 0.0, 0.0))])?;
        let states = (device.viewport(), device.blend_state(), device.depth_stencil_state());
        assert_eq!(
            states,
            (Viewport::new(1, 0, 2, 1), BlendState::ADDITIVE, DepthStencilState::NONE)
        );
        let tested = SpriteOptions::new().with_depth_stencil(DepthStencilState::DEFAULT);
        common::draw_sprite(
            device,
            tested,
            &blue,
            Sprite::from(Rectangle::new(0, 0, 2, 1)).with_depth(0.6),
        )?;
        device.set_back_buffer()?;
        assert_eq!(
            target.data::<Color>(device)?,
            [Color::LIME, Color::RED, Color::BLUE, Color::LIME]
        );
    }
    Ok(())
}

#[test]
fn a_look_is_taken_as_it_is_at_each_draw_and_a_dropped_batch_draws() -> Result<()> {
    let device = &mut common::extended_device(2, 1);
    let mut wall = StyledModel::new(&model(device, square(), unlit(Vec4::ONE)));
    let pose = wall.model().rest_pose();
    let mut batch = ModelBatch::begin(device, front())?;
    for (x, color) in [(-1.0, Color::RED), (1.0, Color::BLUE)] {
        wall.material_mut(0)?.base_color = color.into();
        batch.draw(&wall, &pose, at(x, 0.0, 0.0))?;
    }
    drop(wall);
    drop(batch);
    assert_eq!(device.back_buffer_data()?, [Color::RED, Color::BLUE]);
    Ok(())
}
