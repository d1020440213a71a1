//! Preparing shaders: the first frame compiles none, and nothing else changes.

use cna_llgl::glam::{vec3, vec4};

use crate::common::{assert_refused, extended_device, fill, full_quad, solid, vertex_colors};
use crate::*;

const LENS: Lens = Lens { eye: vec3(0.0, 2.0, 6.0), target: Vec3::ZERO };
const SWAY: &str = "uniform float time;
    void cna_ChangeVertex(inout cna_Vertex vertex) { vertex.position.x += time; }";

/// The programs that a frame of `work` compiles.
fn compiled(device: &mut GraphicsDevice, work: Work<'_>) -> Result<u64> {
    device.present()?;
    work(device)?;
    device.present()?;
    Ok(device.statistics().compiled_programs)
}

/// A skinned ball, a cut-out, a pane of glass and a wall, in one model. The cut-out's node is hidden.
fn mixed(device: &mut GraphicsDevice) -> Result<StyledModel> {
    let (mut cut, mut glass) = (unlit(Vec4::ONE), chalk(Vec3::ONE));
    (cut.alpha_mode, cut.base_color_map) = (AlphaMode::Mask, map(1, &[Color::RED]));
    glass.transmission = 1.0;
    let ball = PrimitiveData::sphere(0.5, 8)?.with_joint(0);
    let mut data = ModelData::from_shape(ball, chalk(Vec3::X));
    let joint = data.add_node("joint", None, Vec3::ZERO)?;
    data.nodes[0].skin = Some(data.add_skin(&[joint])?);
    for (name, material) in [("cut", cut), ("glass", glass), ("wall", chalk(Vec3::Y))] {
        let mut other = ModelData::from_shape(square()?, material);
        other.meshes[0].primitives[0].material = Some(data.materials.len());
        let node = data.add_node(name, None, Vec3::NEG_Z * data.meshes.len() as f32)?;
        data.nodes[node].mesh = Some(data.meshes.len());
        data.meshes.append(&mut other.meshes);
        data.materials.append(&mut other.materials);
    }
    let mut styled = StyledModel::new(&Model::new(device, &data)?);
    styled.set_visible(styled.model().node_index("cut")?, false)?;
    Ok(styled)
}

#[test]
fn no_batch_of_a_prepared_scene_compiles_anything() -> Result<()> {
    let device = &mut extended_device(32, 32);
    let (hidden, texture) = (mixed(device)?, solid(device, Color::BLUE));
    let (all, ball) =
        (hidden.model(), model(device, PrimitiveData::sphere(0.5, 8), chalk(Vec3::Z)));
    let sway = SurfaceShader::new(device, Some(SWAY), None)?;
    let smoke = BillboardMaterial::new(&texture).with_lighting(true).with_softness(1.0);
    let finish = Finish::new().with_bloom(0.1).with_fxaa(true).with_resolution(0.5);
    let options = SceneOptions::new(LENS.view(), directx::perspective(0.9, 1.0, 0.1, 50.0));
    let options = options.with_sky(true).with_shadows(ShadowOptions::new().with_size(256));
    // It is out of view, and that must not matter.
    let swaying = ModelPlacement::new(at(0.0, 0.0, 100.0)).with_shader(&sway);
    let preparing = compiled(device, &|device| {
        let light = finish.target(device)?;
        device.set_render_target(&light)?;
        ModelBatch::prepare(device, options, &hidden, at(0.0, 0.0, 100.0))?;
        ModelBatch::prepare(
            device,
            PrepareOptions::new(options).with_fading(false),
            &ball,
            swaying,
        )?;
        ModelBatch::prepare_billboards(device, options, &smoke)?;
        device.set_back_buffer()?;
        finish.prepare(device)
    })?;
    assert!(preparing > 20, "{preparing} programs");

    let frame = |device: &mut GraphicsDevice, number: u8, sway_opacity: f32| {
        let [shadows, decals, fades, lines] = [1, 2, 4, 8].map(|bit| number & bit != 0);
        let light = finish.target(device)?;
        device.set_render_target(&light)?;
        let mut batch = ModelBatch::begin(device, options)?;
        batch.add_light(Light::point(Vec3::ONE * 2.0, Vec3::ONE, 9.0).with_shadows(shadows))?;
        // These models make enough overdraw for a prepass.
        for z in 0..6 {
            let world = at(0.0, 0.0, -z as f32) * Mat4::from_scale(Vec3::splat(3.0));
            let opacity = if fades && z == 0 { 0.3 } else { 1.0 };
            put(&mut batch, all, ModelPlacement::new(world).with_opacity(opacity))?;
        }
        let moving = ModelPlacement::new(at(f32::from(number) / 9.0, 0.0, 2.0));
        put(&mut batch, &ball, moving.with_shader(&sway).with_opacity(sway_opacity))?;
        if decals {
            batch.draw_decal(Decal::new(&texture, Mat4::IDENTITY))?;
        }
        if !fades {
            batch.draw_billboard(&smoke, Billboard::new(Vec3::Z * 3.0, Vec2::ONE))?;
        }
        batch.draw_lines(lines.then(|| Line::new(Vec3::ZERO, Vec3::ONE, Color::RED)))?;
        batch.end_with_depth()?;
        device.set_back_buffer()?;
        finish.draw(device, &light)
    };
    for number in 0..16 {
        assert_eq!(compiled(device, &|device| frame(device, number, 1.0))?, 0, "frame {number}");
    }
    // Only the variants that were not prepared are compiled: the colour shader and the shadow shader.
    assert_eq!(compiled(device, &|device| frame(device, 1, 0.5))?, 2);
    Ok(())
}

#[test]
fn the_prepass_and_the_occlusion_are_prepared_in_a_scene_with_no_shadows() -> Result<()> {
    for occlusion in [None, Some(AmbientOcclusion::new())] {
        let device = &mut extended_device(32, 32);
        let wall = model(device, square(), chalk(Vec3::ONE));
        let options = front().with_environment_intensity(1.0).with_ambient_occlusion(occlusion);
        let least = PrepareOptions::new(options).with_shadows(false).with_decals(false);
        ModelBatch::prepare(device, least.with_fading(false), &wall, Mat4::IDENTITY)?;
        let walls = [0.0, 1.0, 2.0, 3.0, 4.0, 4.5].map(|z| (&wall, at(0.0, 0.0, z)));
        assert_eq!(compiled(device, &|device| draw(device, options, &walls))?, 0);
        assert!(device.statistics().draws > 1, "there was no prepass");
    }
    Ok(())
}

#[test]
fn prepared_models_effects_and_sprites_compile_nothing() -> Result<()> {
    let device = &mut extended_device(8, 8);
    let (hidden, quad) = (mixed(device)?, full_quad(0.5, Color::RED));
    let (all, pose) = (hidden.model(), hidden.model().rest_pose());
    let strip = || Primitives::new(PrimitiveType::TriangleStrip, &quad);
    let (shared, plain) = (ModelEffect::default(), BasicEffect::default());
    let textures = [0; 16].map(|_| solid(device, Color::RED));
    let sharp = SpriteOptions::new().with_sampler(SamplerState::POINT_CLAMP);
    let cut_out = SpriteOptions::new().with_stock_effect(AlphaTestEffect::default());
    let sprites = |device: &mut GraphicsDevice, options: &SpriteOptions| {
        for (count, slots) in [(1, 1), (3, 3), (20, 16), (300, 1), (300, 2), (300, 7)] {
            let whole = Sprite::at(Vec2::ZERO);
            for sprite in [whole, whole.with_source(Rectangle::new(0, 0, 1, 1))] {
                let mut batch = SpriteBatch::begin(device, options.clone())?;
                (0..count).try_for_each(|i| batch.draw(&textures[i % slots], sprite))?;
                batch.end()?;
            }
        }
        Ok(())
    };
    let cases: [(Work<'_>, Work<'_>); 5] = [
        (&|device| hidden.prepare(device, &shared), &|device| all.draw(device, &pose, &shared)),
        (&|device| all.prepare_with(device, &plain), &|device| {
            all.draw_with(device, &pose, &plain)
        }),
        (&|device| device.prepare_effect(&vertex_colors(), strip()), &|device| {
            (0..9).try_for_each(|_| device.draw_primitives(&vertex_colors(), strip()))
        }),
        (&|device| SpriteBatch::prepare(device, sharp.clone()), &|device| sprites(device, &sharp)),
        (&|device| SpriteBatch::prepare(device, cut_out.clone()), &|device| {
            sprites(device, &cut_out)
        }),
    ];
    for (number, (prepare, draw)) in cases.into_iter().enumerate() {
        assert!(compiled(device, prepare)? > 0, "case {number}");
        assert_eq!(compiled(device, draw)?, 0, "case {number}");
    }
    Ok(())
}

#[test]
fn preparing_changes_no_pixel_no_depth_and_no_state() -> Result<()> {
    let device = &mut extended_device(4, 4);
    let (wall, quad) =
        (model(device, square(), unlit(vec4(1.0, 0.0, 0.0, 1.0))), full_quad(0.1, Color::RED));
    let options = RenderTargetOptions::new().with_depth_format(DepthFormat::Depth32Float);
    let target = RenderTarget2D::new(device, 4, 4, options)?;
    device.set_render_target(&target)?;
    device.clear(Color::BLUE)?;
    device.set_viewport(Viewport::new(1, 0, 3, 4))?;
    device.set_scissor_rectangle(Rectangle::new(0, 1, 4, 2))?;
    device.set_blend_state(BlendState::ADDITIVE)?;
    device.set_sampler_state(0, SamplerState::POINT_WRAP)?;
    let states = |d: &GraphicsDevice| {
        let pipeline = (d.blend_state(), d.depth_stencil_state(), d.rasterizer_state());
        let bound = (d.sampler_states().to_vec(), d.render_targets().to_vec());
        (pipeline, bound, d.viewport(), d.scissor_rectangle())
    };
    let before = states(device);
    for projection in [directx::perspective(0.9, 1.0, 0.1, 9.0), depth::reversed()] {
        let options = LENS.with(projection).with_sky(true).with_environment_intensity(1.0);
        ModelBatch::prepare(device, options, &wall, Mat4::IDENTITY)?;
        ModelBatch::prepare_billboards(device, options, &BillboardMaterial::plain())?;
    }
    Finish::new().with_bloom(0.5).prepare(device)?;
    wall.prepare(device, &ModelEffect::default())?;
    device
        .prepare_effect(&vertex_colors(), Primitives::new(PrimitiveType::TriangleStrip, &quad))?;
    SpriteBatch::prepare(device, SpriteOptions::new())?;
    let too_faint = ModelPlacement::new(Mat4::IDENTITY).with_opacity(-1.0);
    let refused = ModelBatch::prepare(device, front(), &wall, too_faint);
    assert_refused(refused, ErrorKind::OutOfRange, &["opacity of -1"]);
    let refused = device
        .prepare_effect(&vertex_colors(), Primitives::new(PrimitiveType::TriangleList, &quad));
    assert_refused(refused, ErrorKind::InvalidArgument, &["4"]);
    assert_eq!(states(device), before);

    // A draw afterwards lands as it would have.
    device.set_viewport(Viewport::new(0, 0, 4, 1))?;
    fill(device, 0.5, Color::LIME)?;
    device.set_back_buffer()?;
    let (colors, depths) = (target.data::<Color>(device)?, target.depth_texture(device)?);
    assert_eq!((&colors[..4], &colors[4..]), (&[Color::CYAN; 4][..], &[Color::BLUE; 12][..]));
    assert_eq!(depths.data::<f32>(device)?, [[0.5; 4], [1.0; 4], [1.0; 4], [1.0; 4]].concat());
    Ok(())
}

#[test]
fn preparing_between_two_frames_leaves_the_kept_shadows_right() -> Result<()> {
    let device = &mut extended_device(32, 32);
    let ground = model(device, PrimitiveData::plane(Vec2::splat(9.0)), chalk(Vec3::ONE));
    let ball = model(device, PrimitiveData::sphere(0.7, 8), chalk(Vec3::X));
    let sun = [Light::directional(vec3(1.0, -1.0, 0.0), Vec3::ONE, 3.0).with_shadows(true)];
    let options =
        LENS.options().with_lights(&sun).with_shadows(ShadowOptions::new().with_size(256));
    let scene = [(&ground, Mat4::IDENTITY), (&ball, at(0.0, 1.0, 0.0))];
    let first = picture(device, options, &scene);
    device.present()?;
    ModelBatch::prepare(device, options, &ball, Mat4::IDENTITY)?;
    assert_eq!(picture(device, options, &scene), first);
    Ok(())
}
