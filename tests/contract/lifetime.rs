//! Every kind of resource, dropped while queued, while bound, and after its device.

use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::*;

use crate::common::*;
use crate::*;

struct Everything {
    texture: Texture2D,
    cube: TextureCube,
    volume: Texture3D,
    target: RenderTarget2D,
    vertices: VertexBuffer<VertexPositionColor>,
    indices: IndexBuffer<u16>,
    query: OcclusionQuery,
    effect: ShaderEffect,
}

impl Everything {
    fn new(device: &mut GraphicsDevice) -> Result<Self> {
        let shader =
            "uniform B { vec4 extra; }; out vec4 c; void main() { c = vec4(0, 0, 1, 1) + extra; }";
        Ok(Self {
            texture: solid(device, RED),
            cube: TextureCube::empty(device, 2, TextureOptions::new())?,
            volume: Texture3D::empty(device, 2, 2, 2, TextureOptions::new())?,
            target: RenderTarget2D::new(
                device,
                1,
                1,
                PLAIN.with_samples(4).with_depth_format(DepthFormat::Depth24),
            )?,
            vertices: VertexBuffer::new(device, &full_quad(0.0, GREEN))?,
            indices: IndexBuffer::new(device, &[0, 1, 2, 3])?,
            query: OcclusionQuery::new(device)?,
            effect: ShaderEffect::fragment(device, shader)?,
        })
    }

    /// Leaves the query running and the target bound.
    fn use_all(&self, device: &mut GraphicsDevice) -> Result<()> {
        self.query.begin(device)?;
        let strip = Primitives::new(PrimitiveType::TriangleStrip, &self.vertices)
            .with_indices(&self.indices);
        device.draw_primitives(&vertex_colors(), strip)?;
        draw_sprite(device, copying(), &self.texture, Vec2::ZERO)?;
        draw_sprite(device, copying().with_effect(&self.effect), &self.texture, vec2(2.0, 0.0))?;
        device.set_render_target(&self.target)
    }
}

#[test]
fn what_is_dropped_in_use_finishes_its_work_and_is_then_released() -> Result<()> {
    let mut device = device(3, 1);
    let mut live = Vec::new();
    for _ in 0..4 {
        device.clear(BLACK)?;
        Everything::new(&mut device)?.use_all(&mut device)?;
        device.set_back_buffer()?;
        assert_eq!(device.back_buffer_data()?, [RED, GREEN, BLUE]);
        device.present()?;
        live.push(device.statistics().live_resources);
    }
    assert_eq!(live[1], live[3]);
    let kept = Everything::new(&mut device)?;
    device.present()?;
    // The target has two colour images, depth and a framebuffer, and the effect has a block.
    assert_eq!(device.statistics().live_resources, live[3] + 12);
    drop(kept);
    device.present()?;
    assert_eq!(device.statistics().live_resources, live[3]);
    Ok(())
}

#[test]
fn opengl_keeps_no_name_of_anything_that_has_been_dropped() -> Result<()> {
    let device = &mut *extended_device(3, 1);
    let kept = VertexBuffer::new(device, &full_quad(0.0, GREEN))?;
    let mut round = |side: u32| {
        let everything = Everything::new(device)?;
        // This draw leaves an index buffer bound to the vertex array of a buffer that survives.
        let strip = Primitives::new(PrimitiveType::TriangleStrip, &kept);
        device.draw_primitives(&vertex_colors(), strip.with_indices(&everything.indices))?;
        let normals = VertexBuffer::new(device, &[Normal([0.0; 3]); 4])?;
        let streams = Primitives::new(PrimitiveType::TriangleStrip, &kept).with_stream(&normals);
        device.draw_primitives(&vertex_colors(), streams)?;
        let cube = RenderTargetCube::new(device, 2, PLAIN.with_samples(4).with_mipmaps(true))?;
        device.set_render_target(cube.face(CubeMapFace::NegativeY))?;
        device.set_back_buffer()?;
        everything.effect.reload(device, None, "out vec4 c; void main() { c = vec4(1); }")?;
        assert!(ShaderEffect::fragment(device, "void main() { nonsense; }").is_err());
        device.resize(side, 1)?;
        device.set_gpu_timing(true)?;
        device.present()?;
        everything.use_all(device)?;
        device.set_back_buffer()?;
        device.set_gpu_timing(false)?;
        let during = names::census();
        drop((everything, normals, cube));
        device.present()?;
        device.present().map(|()| (during, names::census()))
    };
    // The first round makes the device's own shaders, samplers and streams.
    let (during, first) = round(4)?;
    let kinds = |c: names::Census| {
        [c.buffers, c.vertex_arrays, c.textures, c.framebuffers, c.shaders, c.programs, c.queries]
    };
    assert!(kinds(first).iter().zip(kinds(during)).all(|(&after, during)| after < during));
    assert_eq!(first.stale_vertex_arrays, 0);
    assert_eq!([round(5)?.1, round(6)?.1], [first; 2]);
    Ok(())
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Normal([f32; 3]);

impl Vertex for Normal {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[VertexElement::new(
        0,
        VertexElementFormat::Vector3,
        VertexElementUsage::Normal,
    )]);
}

#[test]
fn a_texture_dropped_while_queued_is_still_drawn() -> Result<()> {
    let mut device = device(2, 1);
    let (a, b) = (target_of(&mut device, 1, 1, GREEN), target_of(&mut device, 1, 1, BLUE));
    let mut batch = SpriteBatch::begin(&mut device, copying())?;
    batch.draw(&a, Vec2::ZERO)?;
    drop(a);
    batch.draw(&b, Vec2::X)?;
    drop(b);
    batch.end()?;
    assert_eq!(target_of(&mut device, 1, 1, RED).data::<Color>(&mut device)?, [RED]);
    assert_eq!(device.back_buffer_data()?, [GREEN, BLUE]);
    Ok(())
}

#[test]
fn resources_outlive_their_device_and_the_next_one_refuses_them() -> Result<()> {
    let _lock = lock();
    let mut first = open(DeviceOptions::new(3, 1));
    let old = Everything::new(&mut first)?;
    old.use_all(&mut first)?;
    drop(first);

    let device = &mut open(DeviceOptions::new(3, 1));
    let new = Everything::new(device)?;
    let strip = |vertices| Primitives::new(PrimitiveType::TriangleStrip, vertices);
    for outcome in [
        old.texture.set_data(device, &[BLUE]),
        old.cube.data::<u8>(device, CubeMapFace::PositiveX).map(drop),
        old.volume.data::<u8>(device).map(drop),
        old.query.begin(device),
        old.indices.set_data(device, 0, &[1]),
        device.set_render_target(&old.target),
        device.draw_primitives(&vertex_colors(), strip(&old.vertices)),
        device.draw_primitives(&vertex_colors(), strip(&new.vertices).with_indices(&old.indices)),
        draw_sprite(device, copying(), &old.texture, Vec2::ZERO),
        draw_sprite(device, copying().with_effect(&old.effect), &new.texture, Vec2::ZERO),
    ] {
        assert_refused(outcome, ErrorKind::WrongDevice, &["dropped"]);
    }
    // The old resources have the same ids as the new ones, which dropping them must not release.
    drop(old);
    device.present()?;
    device.clear(BLACK)?;
    new.use_all(device)?;
    assert_eq!(device.back_buffer_data()?, [RED, GREEN, BLUE]);
    Ok(())
}

#[test]
fn a_second_device_is_an_error_and_the_first_goes_on() -> Result<()> {
    let mut device = device(64, 64);
    device.clear(RED)?;
    assert_refused(
        GraphicsDevice::hidden(DeviceOptions::new(64, 64)),
        ErrorKind::InvalidOperation,
        &["one graphics device"],
    );
    assert!(device.back_buffer_data()? == [RED; 4096]);
    Ok(())
}

/// llvmpipe's threads write into a query that is destroyed with its context while it runs. That
/// corrupts the heap, and glibc then aborts in a later round.
#[test]
fn a_device_dropped_with_queries_running_and_work_queued_leaves_the_next_one_sound() -> Result<()> {
    let _lock = lock();
    for _ in 0..12 {
        let device = &mut open(DeviceOptions::new(512, 512));
        let query = OcclusionQuery::new(device)?;
        query.begin(device)?;
        fill(device, 0.0, RED)?;
        query.end(device)?;
        assert_eq!(query.pixel_count(device)?, 512 * 512);

        device.set_gpu_timing(true)?;
        device.present()?;
        query.begin(device)?;
        (0..40).try_for_each(|_| fill(device, 0.0, GREEN))?;
    }
    Ok(())
}
