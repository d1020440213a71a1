//! A pixel test for each row that the contract supports.

use cna_llgl::glam::{UVec3, Vec2, vec2, vec3};
use cna_llgl::*;

use crate::common::*;
use crate::*;

#[test]
fn the_thirteen_answers_are_the_contracts() {
    let device = device(1, 1);
    let supported = Capability::ALL.iter().filter(|&&capability| device.supports(capability));
    let names: Vec<String> = supported.map(|capability| format!("{capability:?}")).collect();
    let contract = "ThreeD DepthStencilBuffer MultipleRenderTargets AnisotropicFiltering \
                    OcclusionQuery CustomEffects Texture3D WireFrame AdditiveBlending";
    assert_eq!(names.join(" "), contract);
}

#[test]
fn the_documented_table_is_the_codes() {
    let answers = |device: TestDevice| {
        Capability::ALL.iter().map(|&c| device.supports(c)).collect::<Vec<_>>()
    };
    let cna = answers(device(1, 1));
    let extended = answers(extended_device(1, 1));
    let word = |supported: bool| if supported { "yes" } else { "no" };
    let rows = Capability::ALL.iter().zip(cna).zip(extended);
    let expected: Vec<String> =
        rows.map(|((name, a), b)| format!("| `{name:?}` | {} | {} ", word(a), word(b))).collect();

    let page = include_str!("../../docs/capabilities.md");
    let table = page.lines().skip_while(|line| !line.starts_with("| Capability |")).skip(2);
    let documented: Vec<String> = table
        .take_while(|line| line.starts_with('|'))
        .map(|line| line.split('|').take(4).collect::<Vec<_>>().join("|"))
        .collect();
    assert_eq!(documented, expected);
}

#[test]
fn three_d() -> Result<()> {
    let mut device = device(1, 1);
    let quads = [RED, RED, GREEN, BLUE].map(|color| full_quad(0.5, color));
    let vertices = VertexBuffer::new(&mut device, quads.as_flattened())?;
    let indices = IndexBuffer::new(&mut device, &[0u16, 1, 2, 3, 4, 5, 6, 7])?;
    // The vertex offset, the base vertex and the start index each move on by one quad.
    let strip = Primitives::new(PrimitiveType::TriangleStrip, vertices.with_offset(4));
    device.draw_primitives(&vertex_colors(), strip.clone().with_range(4..8))?;
    assert_eq!(pixel(&mut device, 0, 0), GREEN);
    device.draw_primitives(
        &vertex_colors(),
        strip.with_indices(&indices).with_base_vertex(4).with_range(4..8),
    )?;
    assert_eq!(pixel(&mut device, 0, 0), BLUE);
    Ok(())
}

#[test]
fn depth_stencil_buffer() -> Result<()> {
    let mut device = device(1, 1);
    fill(&mut device, 0.5, RED)?;
    fill(&mut device, 0.6, GREEN)?;
    assert_eq!(pixel(&mut device, 0, 0), RED);
    device.set_depth_stencil_state(DepthStencilState::DEPTH_READ)?;
    fill(&mut device, 0.1, GREEN)?;
    fill(&mut device, 0.4, BLUE)?;
    assert_eq!(pixel(&mut device, 0, 0), BLUE);
    Ok(())
}

pub const FOUR_OUTPUTS: &str = "
    in vec4 vColor;
    layout(location = 0) out vec4 outputs[4];
    void main() {
        for (int i = 0; i < 4; i++) outputs[i] = vColor * float(i + 1) / 5.0;
    }";

#[test]
fn multiple_render_targets() -> Result<()> {
    let mut device = device(1, 1);
    let effect = ShaderEffect::fragment(&mut device, FOUR_OUTPUTS)?;
    let white = solid(&mut device, WHITE);
    let masks = [
        ColorWriteChannels::ALL,
        ColorWriteChannels::GREEN,
        ColorWriteChannels::NONE,
        ColorWriteChannels::RED | ColorWriteChannels::ALPHA,
    ];
    let cases = [
        ([ColorWriteChannels::ALL; 4], [51, 102, 153, 204].map(|v| Color::rgba(v, v, v, v))),
        (
            masks,
            [
                Color::rgba(51, 51, 51, 51),
                Color::rgb(0, 102, 0),
                BLACK,
                Color::rgba(204, 0, 0, 204),
            ],
        ),
    ];
    for (count, samples) in [(2, 1), (3, 1), (4, 1), (4, 4)] {
        let make = |_| RenderTarget2D::new(&mut device, 2, 1, PLAIN.with_samples(samples));
        let targets = (0..count).map(make).collect::<Result<Vec<_>>>()?;
        for (masks, expected) in cases {
            device.set_render_targets(&targets.iter().map(Into::into).collect::<Vec<_>>())?;
            let blend = BlendState::OPAQUE.with_color_write_channels(masks);
            draw_sprite(
                &mut device,
                copying().with_blend(blend).with_effect(&effect),
                &white,
                Vec2::ZERO,
            )?;
            device.set_back_buffer()?;
            for (target, expected) in targets.iter().zip(expected) {
                assert_eq!(target.data::<Color>(&mut device)?, [expected, BLACK]);
            }
        }
    }
    assert_eq!(pixel(&mut device, 0, 0), BLACK);
    Ok(())
}

#[test]
fn anisotropic_filtering() -> Result<()> {
    // Stripes that run along the direction in which the texture is squeezed eight times.
    let mut device = device(64, 8);
    let stripes = Texture2D::empty(&mut device, 64, 64, TextureOptions::new().with_mipmaps(true))?;
    let texels: Vec<Color> =
        (0..64 * 64).map(|i| if i / 4 % 2 == 0 { WHITE } else { BLACK }).collect();
    stripes.set_data(&mut device, &texels)?;
    stripes.generate_mips(&mut device)?;
    let mut contrast = |sampler: SamplerState| {
        draw_sprite(
            &mut device,
            copying().with_sampler(sampler),
            &stripes,
            Rectangle::new(0, 0, 64, 8),
        )
        .unwrap();
        pixel(&mut device, 33, 4).r.abs_diff(pixel(&mut device, 37, 4).r)
    };
    // Level 3 averages a white and a black stripe; level 0 keeps them apart.
    assert!(contrast(SamplerState::LINEAR_WRAP) <= 1);
    assert!(contrast(SamplerState::ANISOTROPIC_WRAP.with_max_anisotropy(16)) > 200);
    Ok(())
}

#[test]
fn occlusion_query() -> Result<()> {
    let mut device = device(16, 8);
    let query = OcclusionQuery::new(&mut device)?;
    assert_refused(query.poll(&mut device), ErrorKind::InvalidOperation, &["end"]);
    assert_refused(query.end(&mut device), ErrorKind::InvalidOperation, &["begun"]);
    device.set_viewport(Viewport::new(0, 0, 5, 3))?;
    fill(&mut device, 0.2, RED)?;
    device.set_viewport(Viewport::new(0, 0, 16, 8))?;

    for (depth, expected) in [(0.5, 16 * 8 - 5 * 3), (0.9, 0), (0.1, 16 * 8)] {
        query.begin(&mut device)?;
        fill(&mut device, depth, GREEN)?;
        assert_refused(query.begin(&mut device), ErrorKind::InvalidOperation, &["running"]);
        assert_refused(query.pixel_count(&mut device), ErrorKind::InvalidOperation, &["end"]);
        assert_refused(device.present(), ErrorKind::InvalidOperation, &["running"]);
        query.end(&mut device)?;
        assert_eq!(query.pixel_count(&mut device)?, expected);
    }

    // One query can span targets, a clear and a readback, and polling alone eventually returns its result.
    query.begin(&mut device)?;
    fill(&mut device, 0.0, BLUE)?;
    let target = target_of(&mut device, 3, 3, RED);
    device.back_buffer_data()?;
    device.set_render_target(&target)?;
    fill(&mut device, 0.0, BLUE)?;
    query.end(&mut device)?;
    let polls = std::iter::repeat_with(|| query.poll(&mut device).unwrap()).take(10_000_000);
    assert_eq!(polls.flatten().next(), Some(16 * 8 + 9));
    Ok(())
}

/// A shader pair in the form that CNA documents: its block at binding 1, its texture at 2.
#[test]
fn custom_effects() -> Result<()> {
    const BLOCK: &str = "#version 450
        layout(std140, binding = 1) uniform PC { vec4 vpSize_pad; mat4 uMatrix; vec4 uColor; vec4 uFloats; } pc;";
    let vertex = format!(
        "{BLOCK}
        layout(location = 0) in vec2 position;
        layout(location = 1) in vec2 texCoord;
        layout(location = 2) in vec4 color;
        layout(location = 0) out vec2 uv;
        layout(location = 1) out vec4 tint;
        void main() {{
            vec2 unit = (pc.uMatrix * vec4(position, 0, 1)).xy / pc.vpSize_pad.xy;
            gl_Position = vec4(2.0 * unit.x - 1.0, 1.0 - 2.0 * unit.y, 0, 1);
            uv = texCoord;
            tint = color;
        }}"
    );
    let fragment = format!(
        "{BLOCK}
        layout(binding = 2) uniform sampler2D picture;
        layout(location = 0) in vec2 uv;
        layout(location = 1) in vec4 tint;
        layout(location = 0) out vec4 result;
        void main() {{ result = texture(picture, uv) * tint * pc.uColor * pc.uFloats.x; }}"
    );
    let mut device = device(4, 3);
    let effect = ShaderEffect::new(&mut device, &vertex, &fragment)?;
    effect.set("uMatrix", glam::Mat4::from_translation(vec3(1.0, 0.0, 0.0)))?;
    effect.set("uColor", glam::vec4(0.5, 0.5, 0.0, 0.5))?;
    effect.set("PC.uFloats", glam::vec4(2.0, 0.0, 0.0, 0.0))?;
    let texture = solid(&mut device, Color::rgb(200, 100, 255));
    let options = copying()
        .with_effect(&effect)
        .with_transform(glam::Mat4::from_translation(vec3(0.0, 1.0, 0.0)));
    draw_sprite(
        &mut device,
        options,
        &texture,
        Sprite::at(vec2(1.0, 1.0)).with_color(Color::CYAN),
    )?;
    assert_eq!(
        device.back_buffer_data()?,
        picture(4, 3, Rectangle::new(2, 2, 1, 1), Color::rgb(0, 100, 0), BLACK)
    );
    Ok(())
}

#[test]
fn texture_3d() -> Result<()> {
    let mut device = device(1, 1);
    let volume = Texture3D::empty(&mut device, 7, 5, 3, TextureOptions::new().with_mipmaps(true))?;
    assert_eq!((volume.level_count(), volume.data::<u32>(&mut device)?), (3, vec![0; 105]));
    let mut expected = pattern(105, 1);
    volume.set_data(&mut device, &expected)?;
    volume.set_region(&mut device, 1, UVec3::ZERO, UVec3::new(3, 2, 1), &pattern(6, 2))?;

    let (corner, size, patch) = (UVec3::new(4, 1, 1), UVec3::new(3, 2, 2), pattern(12, 3));
    volume.set_region(&mut device, 0, corner, size, &patch)?;
    for (i, &texel) in patch.iter().enumerate() {
        expected[(1 + i / 6) * 35 + (1 + i / 3 % 2) * 7 + 4 + i % 3] = texel;
    }
    assert_eq!(volume.data::<Color>(&mut device)?, expected);
    assert_eq!(volume.region::<Color>(&mut device, 0, corner, size)?, patch);
    assert_eq!(
        volume.region::<Color>(&mut device, 1, UVec3::ZERO, UVec3::new(3, 2, 1))?,
        pattern(6, 2)
    );
    assert_refused(
        volume.region::<Color>(&mut device, 1, corner, size),
        ErrorKind::OutOfRange,
        &["4..7", "0..3"],
    );
    Ok(())
}

#[test]
fn wire_frame() -> Result<()> {
    let mut device = device(16, 16);
    device.set_rasterizer_state(RasterizerState::CULL_NONE.with_fill_mode(FillMode::WireFrame))?;
    // The corners are the centres of pixels (2,2), (13,2) and (2,13).
    let corners = [vec2(2.5, 2.5), vec2(13.5, 2.5), vec2(2.5, 13.5)];
    let triangle =
        corners.map(|p| VertexPositionColor::new(vec3(p.x / 8.0 - 1.0, 1.0 - p.y / 8.0, 0.0), RED));
    device.draw_primitives(
        &vertex_colors(),
        Primitives::new(PrimitiveType::TriangleList, &triangle),
    )?;
    let seen = [(7, 2), (2, 7), (8, 7), (5, 5)].map(|(x, y)| pixel(&mut device, x, y));
    assert_eq!(seen, [RED, RED, RED, BLACK]);
    Ok(())
}

#[test]
fn additive_blending() -> Result<()> {
    let mut device = device(1, 1);
    device.clear(Color::rgba(10, 20, 250, 0))?;
    device.set_blend_state(BlendState::ADDITIVE)?;
    fill(&mut device, 0.0, Color::rgba(100, 200, 100, 51))?;
    assert_near(pixel(&mut device, 0, 0), Color::rgba(30, 60, 255, 10));
    Ok(())
}
