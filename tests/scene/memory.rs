//! What a batch keeps from frame to frame.

use cna_llgl::anyhow::Result;

use crate::heap::HEAP;
use crate::*;

#[test]
fn a_changing_order_of_draws_allocates_nothing_and_draws_no_more() -> Result<()> {
    let device = &mut common::extended_device(4, 4);
    let models: Vec<Model> = (0..20).map(|_| model(device, square(), unlit(Vec4::ONE))).collect();
    let poses: Vec<Pose> = models.iter().map(Model::rest_pose).collect();
    // One model is drawn 2,000 times and the rest once, in a different order in each frame.
    let mut order: Vec<usize> = (0..20).chain([0; 2000]).collect();
    let random = &mut fastrand::Rng::with_seed(5);
    for frame in 0..40 {
        order.sort_unstable();
        order.rotate_right(frame % 20);
        if frame % 3 == 0 {
            random.shuffle(&mut order);
        }
        let before = HEAP.get().0;
        let mut batch = ModelBatch::begin(device, front())?;
        order.iter().try_for_each(|&index| {
            batch.draw(&models[index], &poses[index], Mat4::from_scale(Vec3::splat(0.01)))
        })?;
        batch.end()?;
        device.present()?;
        assert!(
            frame < 6 || (HEAP.get().0 - before, device.statistics().draws) == (0, 1),
            "frame {frame}"
        );
    }
    Ok(())
}

#[test]
fn a_steady_frame_with_billboards_decals_values_and_levels_allocates_nothing() -> Result<()> {
    let device = &mut common::extended_device(16, 16);
    let mut glass = chalk(Vec3::ONE);
    glass.transmission = 1.0;
    let [wall, pane] = [chalk(Vec3::ONE), glass].map(|material| model(device, square(), material));
    let (poses, image) = ([wall.rest_pose(), pane.rest_pose()], common::solid(device, Color::RED));
    let code = "uniform float flash, list[2]; uniform sampler2D last;
        void cna_ChangeSurface(inout cna_Surface s) { s.emissive.r = flash + list[1] + texture(last, s.uv).r; }";
    let shader = SurfaceShader::new(device, None, Some(code))?;
    shader.set_texture("last", &image, SamplerState::POINT_CLAMP)?;
    let (group, mut state) = (LodGroup::new(&wall)?.with_level(9.0, &wall)?, LodState::new());
    let smoke = BillboardMaterial::new(&image).with_softness(1.0).with_lighting(true).with_order(1);
    let finish = Finish::new().with_fxaa(true);
    for frame in 0..12 {
        let before = HEAP.get().0;
        let target = finish.target(device)?;
        device.set_render_target(&target)?;
        let options = front().with_environment_intensity(1.0);
        let mut batch = ModelBatch::begin(
            device,
            options.with_ambient_occlusion(Some(AmbientOcclusion::new())),
        )?;
        shader.set("list", &[0.0, frame as f32])?;
        for z in (0..20).map(|i| i as f32 / 10.0) {
            shader.set("flash", z)?;
            batch.draw(
                &wall,
                &poses[0],
                ModelPlacement::new(at(0.0, 0.0, z)).with_shader(&shader).with_opacity(0.5),
            )?;
            batch.draw_billboard(&smoke, Billboard::new(Vec3::Z * z, Vec2::ONE))?;
            batch.draw_decal(Decal::new(&image, at(0.0, z, 0.0)))?;
        }
        batch.draw(&pane, &poses[1], Mat4::IDENTITY)?;
        batch.draw_lod(&group, &mut state, &poses[0], at(0.0, 0.0, -1.0))?;
        batch.draw_ribbon(&smoke, Vec3::AXES.map(|point| RibbonPoint::new(point, 0.1)))?;
        batch.draw_lines([Line::new(Vec3::ZERO, Vec3::ONE, Color::RED)])?;
        let depth = batch.end_with_depth()?;
        shader.set_texture("last", &depth, SamplerState::POINT_CLAMP)?;
        device.set_back_buffer()?;
        finish.draw(device, &target)?;
        device.present()?;
        assert!(frame < 6 || HEAP.get().0 == before, "frame {frame}");
    }
    Ok(())
}

#[test]
fn what_one_large_frame_took_comes_back_whether_or_not_batches_go_on() -> Result<()> {
    let device = &mut common::extended_device(4, 4);
    let mut glass = chalk(Vec3::ONE);
    glass.transmission = 1.0;
    let [wall, pane] = [chalk(Vec3::ONE), glass].map(|material| model(device, square(), material));
    let (pose, small) = (wall.rest_pose(), [(&wall, Mat4::IDENTITY)]);
    let large = |device: &mut GraphicsDevice| -> Result<()> {
        let options =
            front().with_lights(&[shadows::NOON]).with_shadows(ShadowOptions::new().with_size(512));
        let mut batch = ModelBatch::begin(device, options)?;
        (0..100_000).try_for_each(|_| batch.draw(&wall, &pose, at(0.0, 0.0, -90.0)))?;
        batch.draw(&pane, &pane.rest_pose(), Mat4::IDENTITY)?;
        batch.end()?;
        Finish::new().target(device)?;
        Ok(device.present()?)
    };
    let settle = |device: &mut GraphicsDevice, goes_on: bool| -> Result<(isize, u64)> {
        for _ in 0..300 {
            if goes_on {
                draw(device, front(), &small)?;
            }
            device.present()?;
        }
        Ok((HEAP.get().1, device.statistics().live_resources))
    };
    for goes_on in [true, false] {
        large(device)?;
        let (held, resources) = (HEAP.get().1, device.statistics().live_resources);
        let (later, fewer) = settle(device, goes_on)?;
        // An item takes 96 bytes. The atlas, the backdrop's four targets and the finish's have 10 textures.
        assert!(
            held - later > 9_600_000 && resources >= fewer + 10,
            "{held} to {later}, {resources} to {fewer}"
        );
    }
    Ok(())
}
