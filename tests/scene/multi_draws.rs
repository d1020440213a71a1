//! Many different meshes in one call, the buffers that they share, and the depth prepass.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::vec3;

use crate::common::assert_refused;
use crate::heap::HEAP;
use crate::*;

/// A square that covers one pixel of an 8×8 image, and has `extra` unused vertices before its own.
fn tile(pixel: usize, extra: usize) -> Result<PrimitiveData> {
    let to_pixel =
        Mat4::from_translation(place(pixel, 8).extend(0.0)) * Mat4::from_scale(Vec3::splat(0.125));
    let mut shape = square()?.transformed(to_pixel)?;
    shape.indices.iter_mut().for_each(|index| *index += extra as u32);
    shape.positions.splice(..0, vec![Vec3::ZERO; extra]);
    (shape.normals, shape.tangents, shape.uvs) = Default::default();
    Ok(shape)
}

fn paint(number: usize) -> Color {
    [Color::RED, Color::LIME, Color::BLUE][number % 3]
}

#[test]
fn equal_materials_of_different_models_are_one_draw() -> Result<()> {
    let device = &mut common::extended_device(8, 8);
    for alpha_mode in [AlphaMode::Opaque, AlphaMode::Blend] {
        let own = |pixel: usize| {
            let mut material = unlit(paint(pixel / 22).into());
            (material.name, material.alpha_mode, material.double_sided) =
                (Some(pixel.to_string()), alpha_mode, false);
            // The buffers grow several times.
            model(device, Ok(tile(pixel, 40 * pixel).unwrap()), material)
        };
        let models: Vec<Model> = (0..64).map(own).collect();
        let placed: Vec<(&Model, Mat4)> =
            models.iter().map(|model| (model, Mat4::IDENTITY)).collect();
        picture(device, front(), &placed);
        device.present()?;
        assert_eq!(
            picture(device, front(), &placed),
            (0..64).map(|pixel| paint(pixel / 22)).collect::<Vec<_>>()
        );
        device.present()?;
        assert_eq!((device.statistics().draws, device.statistics().requested_draws), (3, 64));
    }
    Ok(())
}

#[test]
fn models_that_come_and_go_keep_their_meshes_and_memory_stays_flat() -> Result<()> {
    let device = &mut common::extended_device(8, 8);
    let (random, mut models) = (&mut fastrand::Rng::with_seed(9), vec![None::<Model>; 64]);
    let mut peaks = [(0, 0); 2];
    for step in 0..1200 {
        let pixel = random.usize(..64);
        let mut shape = tile(pixel, random.usize(..600))?;
        shape.indices = shape.indices.repeat(random.usize(1..200));
        models[pixel] = Some(model(device, Ok(shape), unlit(paint(pixel).into())))
            .filter(|_| random.u8(..4) > 0);
        if step % 50 == 49 {
            let placed: Vec<(&Model, Mat4)> =
                models.iter().flatten().map(|model| (model, Mat4::IDENTITY)).collect();
            let expected = (0..64)
                .map(|pixel| if models[pixel].is_some() { paint(pixel) } else { Color::BLACK });
            assert_eq!(
                picture(device, front(), &placed),
                expected.collect::<Vec<_>>(),
                "step {step}"
            );
            device.present()?;
            let peak = &mut peaks[step / 600];
            *peak = (peak.0.max(HEAP.get().1), peak.1.max(device.statistics().live_resources));
        }
    }
    // With no reuse, the second half would add 1.4 MB of indices to the copy that the driver keeps.
    assert!(peaks[1].0 - peaks[0].0 < 200_000 && peaks[1].1 <= peaks[0].1, "{peaks:?}");
    Ok(())
}

#[test]
fn a_still_textured_and_normal_mapped_vertex_takes_36_bytes_and_its_colours_no_copy() -> Result<()>
{
    let device = &mut common::extended_device(1, 1);
    let mut material = chalk(Vec3::ONE);
    (material.base_color_map, material.normal_map) =
        (map(1, &[Color::RED]), map(1, &[Color::rgb(128, 128, 255)]));
    let warm_up = model(device, square(), material.clone());
    picture(device, front(), &[(&warm_up, Mat4::IDENTITY)]);
    device.present()?;

    material.base_color_map = map(256, &[Color::BLUE; 256 * 256]);
    let shape = PrimitiveData::sphere(1.0, 64)?;
    let (vertices, indices) = (shape.positions.len() as u64, shape.indices.len() as u64);
    let ball = model(device, Ok(shape), material);
    device.present()?;
    assert_eq!(
        device.statistics().bytes_uploaded,
        36 * vertices + 4 * indices + 4 * (256 * 256 + 1)
    );
    picture(device, front(), &[(&ball, Mat4::IDENTITY)]);
    device.present()?;
    assert!(device.statistics().bytes_uploaded < 4096);
    Ok(())
}

#[test]
fn a_part_serves_any_draw_as_buffers_of_its_own_would() -> Result<()> {
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[bytemuck(crate = "cna_llgl::bytemuck")]
    #[repr(transparent)]
    struct Extra<const FREQUENCY: u32>(f32);
    impl<const FREQUENCY: u32> Vertex for Extra<FREQUENCY> {
        const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[VertexElement::new(
            0,
            VertexElementFormat::Single,
            VertexElementUsage::Binormal,
        )])
        .with_instance_frequency(FREQUENCY);
    }

    let device = &mut common::extended_device(1, 1);
    // The part is not at the start of the shared buffers.
    let [_first, wall] = [PrimitiveData::sphere(1.0, 8), square()]
        .map(|shape| model(device, shape, chalk(Vec3::ONE)));
    let part = &wall.meshes()[0].parts()[0];
    let shown = |device: &mut GraphicsDevice,
                 color: &str,
                 primitives: Primitives<'_>|
     -> Result<Color> {
        let vertex = format!(
            "in vec3 cna_Position, cna_Normal; in vec2 cna_TexCoord1; in vec4 cna_Color0; in float cna_Binormal;
             out vec3 shade; void main() {{ gl_Position = vec4(cna_Position, 1); shade = {color}; }}"
        );
        let effect = ShaderEffect::new(
            device,
            &vertex,
            "in vec3 shade; out vec4 color; void main() { color = vec4(shade, 1); }",
        )?;
        device.clear(Color::BLACK)?;
        device.draw_primitives(&effect, primitives)?;
        Ok(device.back_buffer_data()?[0])
    };
    let (each, once) = ([Extra::<0>(1.0); 4], [Extra::<1>(0.0), Extra(1.0)]);
    for (color, primitives, expected) in [
        ("cna_Normal", part.primitives(), Color::BLUE),
        ("vec3(cna_TexCoord1, cna_Color0.g)", part.primitives(), Color::BLUE),
        ("vec3(gl_VertexID < 4, 0, 0)", part.primitives(), Color::RED),
        (
            "vec3(cna_Binormal, 0, cna_Normal.z)",
            part.primitives().with_stream(&each),
            Color::MAGENTA,
        ),
        (
            "vec3(cna_Binormal, 0, cna_Normal.z)",
            part.primitives().with_stream(&once),
            Color::MAGENTA,
        ),
        (
            "vec3(cna_Binormal, cna_Color0.g, 0)",
            part.primitives().with_stream(&once),
            Color::YELLOW,
        ),
        (
            "cna_Normal",
            part.primitives().with_indices(&[1u16, 0, 2, 0, 1, 2, 1, 2, 3, 2, 1, 3]),
            Color::BLUE,
        ),
    ] {
        assert_eq!(shown(device, color, primitives)?, expected, "{color}");
    }

    let mut vertices = part.vertex_buffer().data(device)?;
    vertices.iter_mut().for_each(|vertex| vertex.normal = [0.0, 1.0, 0.0]);
    part.vertex_buffer().set_data(device, 0, &vertices)?;
    assert_refused(
        part.vertex_buffer().set_data(device, 1, &vertices),
        ErrorKind::OutOfRange,
        &["vertices 1..5"],
    );
    assert_refused(
        part.index_buffer().set_data(device, 0, &[0, 1, 4]),
        ErrorKind::OutOfRange,
        &["index 4"],
    );
    (vertices[0].normal, vertices[2].color) = ([1.0, 0.0, 0.0], [0.5; 4]);
    assert_refused(
        part.vertex_buffer().set_data(device, 0, &vertices),
        ErrorKind::Unsupported,
        &["vertex 2 has a colour"],
    );
    assert_eq!(shown(device, "cna_Normal", part.primitives())?, Color::LIME);
    part.index_buffer().set_data(device, 0, &[0; 6])?;
    assert_eq!(shown(device, "cna_Normal", part.primitives())?, Color::BLACK);
    Ok(())
}

#[test]
fn a_depth_prepass_changes_no_pixel() -> Result<()> {
    let device = &mut common::extended_device(96, 96);
    let random = &mut fastrand::Rng::with_seed(4);
    let kinds = [Vec3::X, Vec3::Y, Vec3::Z]
        .map(|color| model(device, PrimitiveData::cuboid(Vec3::splat(3.0)), chalk(color)));
    let mut placed: Vec<(&Model, Mat4)> = Vec::new();
    for number in 0..30 {
        let [x, y, z] = [(); 3].map(|()| 4.0 * random.f32() - 2.0);
        // Some are mirrored, and some lie exactly on another.
        let world = at(x, y, z - 6.0)
            * Mat4::from_rotation_y(x * y)
            * Mat4::from_scale(vec3(z.signum(), 1.0, 1.0));
        placed
            .push((&kinds[number % 3], if number % 5 == 4 { placed[number - 1].1 } else { world }));
    }
    let options = SceneOptions::new(Mat4::IDENTITY, directx::perspective(1.0, 1.0, 2.5, 20.0));
    picture(device, options, &placed);
    device.present()?;
    for (depth_format, samples) in [(DepthFormat::Depth24, 1), (DepthFormat::Depth16, 4)] {
        let shape =
            RenderTargetOptions::new().with_depth_format(depth_format).with_samples(samples);
        let target = RenderTarget2D::new(device, 96, 96, shape)?;
        let query = OcclusionQuery::new(device)?;
        // There is no prepass while samples are counted.
        let mut frame = |query: Option<&OcclusionQuery>| -> Result<(Vec<Color>, u64)> {
            device.set_render_target(&target)?;
            query.map(|query| query.begin(device)).transpose()?;
            draw(device, options, &placed)?;
            query.map(|query| query.end(device)).transpose()?;
            device.set_back_buffer()?;
            device.present()?;
            Ok((target.data(device)?, device.statistics().draws))
        };
        let (with, without) = (frame(None)?, frame(Some(&query))?);
        assert_eq!((with.1, without.1), (8, 6));
        assert!(with.0 == without.0);
    }
    Ok(())
}
