//! Calls the public API with hostile values. Each call may succeed or return an error, but must never panic, crash
//! or cause a driver error, and the next frame must be correct.
//!
//! `CNA_LLGL_STRESS_SEEDS` runs more seeds than the default four.

#[path = "../common/mod.rs"]
mod common;
mod hostile;

use cna_llgl::glam::{Vec2, uvec2};
use cna_llgl::*;
use common::*;
use hostile::Hostile;

/// The first of each list is from a device that has been dropped.
#[derive(Default)]
struct Pool {
    textures: Vec<Texture2D>,
    cubes: Vec<TextureCube>,
    volumes: Vec<Texture3D>,
    targets: Vec<RenderTargetBinding>,
    vertices: Vec<VertexBuffer<VertexPositionNormalTextureSkinnedColor>>,
    indices: Vec<IndexBuffer<u16>>,
    queries: Vec<OcclusionQuery>,
    effects: Vec<ShaderEffect>,
}

/// Adds a resource, and drops an old one if there are many.
fn keep<T>(list: &mut Vec<T>, item: T) {
    if list.len() > 4 {
        list.remove(1);
    }
    list.push(item);
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Instance(f32);

impl Vertex for Instance {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[VertexElement::new(
        0,
        VertexElementFormat::Single,
        VertexElementUsage::Color(1),
    )])
    .with_instance_frequency(2);
}

impl Pool {
    fn add_one_of_each(&mut self, device: &mut GraphicsDevice) -> Result<()> {
        self.textures.push(Texture2D::empty(device, 4, 4, TextureOptions::new())?);
        self.cubes.push(TextureCube::empty(device, 4, TextureOptions::new())?);
        self.volumes.push(Texture3D::empty(device, 4, 2, 2, TextureOptions::new())?);
        self.targets.push((&RenderTarget2D::new(device, 4, 4, RenderTargetOptions::new())?).into());
        self.vertices.push(VertexBuffer::empty(device, 6)?);
        self.indices.push(IndexBuffer::empty(device, 6)?);
        self.queries.push(OcclusionQuery::new(device)?);
        let vertex = "in vec4 cna_Position; void main() { gl_Position = cna_Position; }";
        let fragment = "uniform sampler2D image; uniform float n[2]; out vec4 c; void main() { c = texture(image, vec2(n[0], n[1])); }";
        self.effects.push(ShaderEffect::new(device, vertex, fragment)?);
        Ok(())
    }

    fn resource(&mut self, device: &mut GraphicsDevice, h: &mut Hostile) -> Result<()> {
        let face = h.pick(&CubeMapFace::ALL);
        let part = h.flag().then(|| h.rectangle());
        match h.0.u8(..16) {
            0 => keep(
                &mut self.textures,
                Texture2D::empty(device, h.count(), h.count(), h.texture_options())?,
            ),
            1 => keep(&mut self.cubes, TextureCube::empty(device, h.count(), h.texture_options())?),
            2 => keep(
                &mut self.volumes,
                Texture3D::empty(device, h.count(), h.count(), h.count(), h.texture_options())?,
            ),
            3 => {
                let target = RenderTarget2D::new(device, h.count(), 4, h.target_options())?;
                keep(&mut self.targets, (&target).into());
                keep(
                    &mut self.textures,
                    if h.flag() {
                        target.depth_texture(device)?
                    } else {
                        Texture2D::clone(&target)
                    },
                );
            }
            4 => {
                let cube = RenderTargetCube::new(device, h.count(), h.target_options())?;
                keep(&mut self.targets, cube.face(face));
                keep(&mut self.cubes, TextureCube::clone(&cube));
            }
            5 => keep(&mut self.vertices, VertexBuffer::empty(device, h.count())?),
            6 => keep(&mut self.indices, IndexBuffer::empty(device, h.count())?),
            7 => h.pick(&self.textures).set_region(device, h.index(), part, &h.bytes())?,
            8 => drop(h.pick(&self.textures).region::<u16>(device, h.index(), part)?),
            9 => h.pick(&self.cubes).set_region(device, face, h.index(), part, &h.bytes())?,
            10 => drop(h.pick(&self.cubes).region::<u8>(device, face, h.index(), part)?),
            11 => {
                let (volume, corner, size) = (
                    h.pick(&self.volumes),
                    h.extent().saturating_sub(glam::UVec3::splat(4)),
                    h.extent(),
                );
                let bytes: Vec<u8> =
                    volume.region(device, h.index(), corner, size.min(h.extent()))?;
                volume.set_region(device, h.index(), corner, size, &bytes)?;
            }
            12 => h
                .pick(&self.textures)
                .generate_mips(device)
                .and(h.pick(&self.cubes).generate_mips(device))
                .and(h.pick(&self.volumes).generate_mips(device))?,
            13 => h.pick(&self.indices).set_data(
                device,
                h.index(),
                &[h.index() as u16, h.index() as u16],
            )?,
            _ => {
                let vertex = VertexPositionNormalTextureSkinnedColor::new(
                    h.vector(),
                    h.vector(),
                    h.point(),
                    [h.float(); 4],
                    [h.index() as u8; 4],
                    h.color(),
                );
                h.pick(&self.vertices).set_data(device, h.index(), &[vertex])?;
            }
        }
        Ok(())
    }

    fn state(&mut self, device: &mut GraphicsDevice, h: &mut Hostile) -> Result<()> {
        use PresentationMode::*;
        match h.0.u8(..16) {
            0 => device.set_blend_state(h.blend()),
            1 => device.set_rasterizer_state(h.rasterizer()),
            2 => device.set_sampler_state(h.index() as usize, h.sampler()),
            3 => device
                .set_depth_stencil_state(DepthStencilState::DEFAULT.with_stencil_enable(h.flag())),
            4 => device.set_viewport(
                Viewport::new(0, 0, 1, 1).with_bounds(h.rectangle()).with_max_depth(h.float()),
            ),
            5 => device.set_scissor_rectangle(h.rectangle()),
            6 | 7 => device.set_render_targets(
                &(0..h.0.u8(..3) * h.0.u8(1..4)).map(|_| h.pick(&self.targets)).collect::<Vec<_>>(),
            ),
            8 => device
                .clear_with(Clear::new().with_color(h.vector().extend(1.0)).with_depth(h.float())),
            9 => device.resize(h.count(), h.count()),
            10 => {
                device.set_presentation_mode(h.pick(&[
                    Letterbox,
                    Overscan,
                    Stretch,
                    NativeBackBuffer,
                    FixedHeightDynamicWidth,
                    IntegerScale,
                ]));
                let sides = [h.count(), h.count(), 16384];
                device.set_virtual_size(Some(uvec2(h.pick(&sides), h.pick(&sides))))
            }
            11 => {
                let mapped = device.window_to_logical(h.point());
                assert!(
                    mapped.is_none_or(|point| point.cmplt(device.logical_size().as_vec2()).all())
                );
                device.set_display_scale(h.float())
            }
            12 => h.pick(&self.queries).begin(device),
            13 => self.queries[1]
                .end(device)
                .and_then(|()| self.queries[1].pixel_count(device).map(drop)),
            14 => {
                device.set_gpu_timing(h.flag()).and(device.set_vsync(false)).and(device.present())
            }
            _ => device.back_buffer_data().map(drop),
        }
    }

    fn draw(&mut self, device: &mut GraphicsDevice, h: &mut Hostile) -> Result<()> {
        let (texture, custom) = (h.pick(&self.textures), h.pick(&self.effects));
        custom.set_texture("image", &texture, h.sampler())?;
        custom.set("n", &[h.float(), h.float()])?;
        if h.flag() {
            let modes =
                [SpriteSortMode::Immediate, SpriteSortMode::Texture, SpriteSortMode::BackToFront];
            let options =
                SpriteOptions::new().with_sort_mode(h.pick(&modes)).with_transform(h.matrix());
            let options = if h.0.u8(..4) == 0 {
                options.with_effect(&custom)
            } else {
                options.with_sampler(h.sampler())
            };
            let mut batch = SpriteBatch::begin(device, options)?;
            let sprites = [(); 3].map(|()| batch.draw(&h.pick(&self.textures), h.sprite()));
            let shapes = batch
                .draw_line(h.point(), h.point(), h.float(), h.color())
                .and(batch.draw_rectangle(h.rectangle(), h.float(), h.color()));
            return batch.end().and(shapes).and(sprites.into_iter().collect());
        }

        let mut skinned = SkinnedEffect::default();
        (skinned.world, skinned.view, skinned.specular_power) = (h.matrix(), h.matrix(), h.float());
        (skinned.texture, skinned.fog) =
            (Some(texture), Some(Fog::new(h.vector(), h.float(), h.float())));
        skinned.bones = vec![h.matrix(); h.pick(&[0, 1, 72, 73])];
        let mut mirror = EnvironmentMapEffect::default();
        (mirror.environment_map, mirror.fresnel_factor) = (Some(h.pick(&self.cubes)), h.float());
        let mut pbr = PbrEffect::default();
        (pbr.ior, pbr.base_color_map.uv_set, pbr.lighting.lights[0].direction) =
            (h.float(), h.index() as u8, h.vector());

        let (vertices, indices) = (h.pick(&self.vertices), h.pick(&self.indices));
        let (loose, instances) = ([(); 6].map(|()| h.index()), [Instance(1.0); 2]);
        let kind = h.pick(&[
            PrimitiveType::TriangleList,
            PrimitiveType::TriangleStrip,
            PrimitiveType::LineStrip,
        ]);
        let mut primitives = Primitives::new(kind, vertices.with_offset(h.index()));
        for _ in 0..h.0.u8(..4) {
            primitives = match h.0.u8(..6) {
                0 => primitives.with_indices(&indices),
                1 => primitives.with_indices(&loose),
                2 => primitives.with_range(h.index()..h.count()),
                3 => primitives.with_indices(&indices).with_base_vertex(h.integer()),
                4 => primitives.with_stream(&instances),
                _ => primitives.with_instances(h.count()),
            };
        }
        device
            .draw_primitives(h.pick::<&dyn Effect>(&[&skinned, &mirror, &pbr, &custom]), primitives)
    }
}

/// Puts the device back as it was, and draws a picture that needs everything to work. Readback
/// reports any error that OpenGL has recorded.
fn check_next_frame(device: &mut GraphicsDevice, running: &OcclusionQuery) -> Result<()> {
    let _ = running.end(device);
    device.set_back_buffer()?;
    device.set_virtual_size(None)?;
    device.resize(2, 2)?;
    device.clear(Color::BLUE)?;
    let texture = Texture2D::new(device, 2, 1, &[Color::RED, Color::LIME])?;
    draw_sprite(
        device,
        SpriteOptions::new().with_sampler(SamplerState::POINT_CLAMP),
        &texture,
        Vec2::Y,
    )?;
    assert_eq!(device.back_buffer_data()?, [Color::BLUE, Color::BLUE, Color::RED, Color::LIME]);
    device.present()
}

#[test]
fn hostile_calls_are_refused_or_work_and_the_next_frame_is_right() -> Result<()> {
    let _lock = lock();
    let seeds: u64 = std::env::var("CNA_LLGL_STRESS_SEEDS").map_or(4, |text| text.parse().unwrap());
    for seed in 0..seeds {
        let profile = if seed % 4 == 3 { Profile::Cna } else { Profile::Extended };
        let options = DeviceOptions::new(8, 8).with_profile(profile);
        let (mut pool, mut h) = (Pool::default(), Hostile(fastrand::Rng::with_seed(seed)));
        pool.add_one_of_each(&mut open(options))?;
        let device = &mut open(options);
        pool.add_one_of_each(device)?;

        let mut worked = [0; 3];
        for step in 0..900 {
            match [Pool::resource, Pool::state, Pool::draw][step % 3](&mut pool, device, &mut h) {
                Ok(()) => worked[step % 3] += 1,
                Err(error) => {
                    use ErrorKind::*;
                    let foreseen =
                        [InvalidArgument, OutOfRange, InvalidOperation, Unsupported, WrongDevice];
                    assert!(
                        foreseen.contains(&error.kind()),
                        "seed {seed}, step {step}: {error:?}"
                    );
                }
            }
            if step % 100 == 99 {
                check_next_frame(device, &pool.queries[1])?;
            }
        }
        assert!(
            worked.iter().all(|count| (5..295).contains(count)),
            "both outcomes should be common: {worked:?}"
        );
    }
    Ok(())
}

/// A child process with 512 MiB of spare address space requests textures of 1 GiB.
#[cfg(target_os = "linux")]
#[test]
fn a_texture_too_large_to_allocate_is_an_error_and_the_device_goes_on() -> Result<()> {
    if child::passed_in_child(&[]) {
        return Ok(());
    }
    let mut device = device(2, 2);
    let query = OcclusionQuery::new(&mut device)?;
    check_next_frame(&mut device, &query)?;
    let pages: u64 = std::fs::read_to_string("/proc/self/statm")
        .unwrap()
        .split(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    let limit =
        [format!("--pid={}", std::process::id()), format!("--as={}", pages * 4096 + (1 << 29))];
    assert!(std::process::Command::new("prlimit").args(limit).status().unwrap().success());

    // GPU memory does not count towards the process's limit, so on a GPU it takes many textures to run out.
    let mut kept = Vec::new();
    let outcome = (0..512).try_for_each(|_| {
        RenderTarget2D::new(&mut device, 16384, 16384, RenderTargetOptions::new())
            .map(|target| kept.push(target))
    });
    assert_refused(outcome, ErrorKind::OutOfMemory, &["memory"]);
    drop(kept);
    check_next_frame(&mut device, &query)
}
