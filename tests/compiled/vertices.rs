//! Vertex inputs of any usage, index and format, and what passes between the stages.

use cna_llgl::glam::{Vec4, Vec4Swizzles, vec4};
use cna_llgl::{VertexElementFormat as Format, VertexElementUsage as Usage, *};

use crate::builder::{Variable, pixel, vertex};
use crate::common::{self, assert_refused};
use crate::probe::*;

fn element(place: usize, usage: Usage, index: u8) -> VertexElement {
    VertexElement::new(16 * place, Format::Vector4, usage).with_usage_index(index)
}

/// Draws the quad with more streams, whose vertices or instances are all alike.
fn with_streams(
    device: &mut GraphicsDevice,
    effect: &dyn Effect,
    streams: &[(VertexLayout, &[Vec4])],
) -> Result<Vec4> {
    let quad = common::full_quad(0.5, Color::WHITE);
    let data: Vec<Vec<Vec4>> = streams.iter().map(|stream| stream.1.repeat(4)).collect();
    let mut primitives = Primitives::new(PrimitiveType::TriangleStrip, &quad);
    for (stream, data) in streams.iter().zip(&data) {
        primitives = primitives.with_stream(stream.0.vertices(data)?);
    }
    Ok(capture(device, 1, |device| device.draw_primitives(effect, primitives))?.0[0])
}

#[test]
fn a_usage_with_an_index_is_found_in_any_stream_and_any_order() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let body =
        "dcl_position1 v1; dcl_normal2 v2; dcl_texcoord12 v3; dcl_psize v4; dcl_texcoord7 v5;
                mad r0, v1, v2, v3; mad oT0, r0, v4, v5";
    let (effect, [a, b, c, d, e, _]) = (vertex_effect("vs_2_0", body), C);
    let uv = Usage::TextureCoordinate(0);
    let semantics =
        [(Usage::Position, 1), (Usage::Normal, 2), (uv, 12), (Usage::PointSize, 0), (uv, 7)];
    for order in [[0, 1, 2, 3, 4], [4, 3, 2, 1, 0], [0, 1, 2, 3, 4]] {
        let elements = order.map(|at| element(at, semantics[at].0, semantics[at].1));
        let layout = VertexLayout::new(80, &elements, 0)?;
        assert_close(
            with_streams(device, &effect, &[(layout, &C[..5])])?,
            (a * b + c) * d + e,
            "one stream",
        );
    }
    let morph = |index| {
        VertexLayout::new(
            32,
            &[element(0, Usage::Position, index), element(1, Usage::Normal, index)],
            0,
        )
    };
    let effect = vertex_effect(
        "vs_2_0",
        "dcl_position1 v1; dcl_normal2 v2; dcl_position3 v3; mad oT0, v1, v2, v3",
    );
    let streams = [(morph(1)?, &C[..2]), (morph(2)?, &C[2..4]), (morph(3)?, &C[4..])];
    assert_close(with_streams(device, &effect, &streams)?, a * d + e, "a stream for each target");
    Ok(())
}

#[test]
fn an_instance_has_its_matrix_in_the_blend_weights_though_the_mesh_has_weights_too() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let effect =
        vertex_effect("vs_3_0", "dcl_blendweight0 v1; dcl_blendweight3 v2; sub o1, v1, v2");
    let matrix = VertexLayout::new(
        64,
        &[0, 1, 2, 3].map(|row| element(row, Usage::BlendWeight, row as u8)),
        1,
    )?;
    let weights = VertexLayout::new(16, &[element(0, Usage::BlendWeight, 0)], 0)?;
    let found = with_streams(device, &effect, &[(weights, &C[5..]), (matrix, &C[..4])])?;
    assert_close(found, C[0] - C[3], "the instance's");
    Ok(())
}

#[test]
fn integers_reach_the_shader_as_floats() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let effect = vertex_effect("vs_2_0", "dcl_blendindices v1; mov oT0, v1");
    let bits =
        [bytemuck::cast::<[u8; 16], Vec4>([200, 255, 2, 0, 7, 0, 8, 0, 0, 0, 0, 0, 0, 0, 0, 0])];
    for (format, expected) in [
        (Format::Byte4, vec4(200.0, 255.0, 2.0, 0.0)),
        (Format::Short2, vec4(-56.0, 2.0, 0.0, 1.0)),
        (Format::Short4, vec4(-56.0, 2.0, 7.0, 8.0)),
        (Format::Color, vec4(200.0, 255.0, 2.0, 0.0) / 255.0),
    ] {
        let layout =
            VertexLayout::new(16, &[VertexElement::new(0, format, Usage::BlendIndices)], 0)?;
        assert_close(
            with_streams(device, &effect, &[(layout, &bits)])?,
            expected,
            &format!("{format:?}"),
        );
    }
    Ok(())
}

#[test]
fn what_the_vertices_lack_or_cannot_hold_is_refused_by_name() -> Result<()> {
    let (device, kind) = (&mut *common::extended_device(1, 1), ErrorKind::InvalidArgument);
    let effect = vertex_effect("vs_2_0", "dcl_texcoord7 v1; mov oT0, v1");
    assert_refused(draw_quad(device, &effect), kind, &["P0", "TEXCOORD7", "lack"]);

    // `POSITION1` borrows the location of `TEXCOORD7`, and must not be mistaken for it.
    let one = |usage, index| VertexLayout::new(16, &[element(0, usage, index)], 0);
    let (morph, uv) =
        ((one(Usage::Position, 1)?, &C[..1]), (one(Usage::TextureCoordinate(0), 7)?, &C[..1]));
    assert_refused(with_streams(device, &effect, &[morph]), kind, &["TEXCOORD7"]);
    let source = "in vec4 cna_TexCoord7; void main() { gl_Position = cna_TexCoord7; }";
    let glsl =
        ShaderEffect::new(device, source, "out vec4 color; void main() { color = vec4(1.0); }")?;
    assert_refused(with_streams(device, &glsl, &[morph]), kind, &["TextureCoordinate(7)", "lack"]);
    assert_refused(
        with_streams(device, &effect, &[morph, uv]),
        kind,
        &["usage index", "TextureCoordinate(7)", "one stream"],
    );

    assert_refused(one(Usage::Normal, 16), ErrorKind::OutOfRange, &["16", "15"]);
    assert_refused(
        VertexLayout::new(16, &[element(0, Usage::Fog, 1); 2], 0),
        kind,
        &["Fog with usage index 1 twice"],
    );
    let many: Vec<_> = (0..17)
        .map(|at| element(0, [Usage::Normal, Usage::Tangent][at / 16], at as u8 % 16))
        .collect();
    assert_refused(VertexLayout::new(16, &many, 0), ErrorKind::OutOfRange, &["17", "16"]);
    assert_refused(uv.0.vertices(&[0u8; 20]), kind, &["20 bytes", "16"]);
    Ok(())
}

#[test]
fn the_stages_meet_by_semantic_across_models() {
    let (device, [a, b, c, ..]) = (&mut *common::extended_device(1, 1), C);
    let early = "vs_2_0; dcl_position v0; mov oPos, v0; mov oD0, c0; mov oT5, c1; mov oFog, c2.y";
    let late = "vs_3_0; dcl_position v0; dcl_position o7; dcl_color o0; dcl_texcoord5 o1.xy; dcl_normal2 o1.zw;
                mov o7, v0; mov o0, c0; mov o1, c2";
    for (first, second, expected) in [
        (early, "ps_3_0; dcl_color v4; mov oC0, v4", a.clamp(Vec4::ZERO, Vec4::ONE)),
        (
            early,
            "ps_3_0; dcl_texcoord5_centroid v0.xyz; dcl_fog v1.x; mul oC0, v0.xyzx, v1.x",
            b.xyzx() * c.y,
        ),
        (late, "ps_2_0; dcl v0; mov oC0, v0", a),
        (
            late,
            "ps_3_0; dcl_normal2 v0.zw; dcl_texcoord5 v1.xy; mov oC0.xy, v0.zwzw; mov oC0.zw, v1.xyxy",
            c.zwxy(),
        ),
        (late, "ps_2_0; dcl t2; mov oC0, t2", Vec4::W),
    ] {
        let effect = effect_of(&[], &[vertex(first, CONSTANTS), pixel(second, "")]);
        assert_close(result(device, &effect), expected, second);
    }
    assert_close(
        result(device, &effect_of(&[], &[plain_vertex()])),
        vec4(0.2, 0.4, 0.6, 0.8),
        "no pixel shader",
    );
}

#[test]
fn a_point_has_the_size_that_the_shader_writes() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    for (model, body) in [
        ("vs_1_1", "mov oPts, c2.z; mov oT0, c4"),
        ("vs_3_0", "dcl_psize o2; mov o2, c2.z; mov o1, c4"),
    ] {
        let (effect, point) =
            (vertex_effect(model, body), [VertexPositionColor::new(glam::Vec3::ZERO, Color::RED)]);
        let draw = |device: &mut GraphicsDevice| {
            device.draw_primitives(&effect, Primitives::new(PrimitiveType::PointList, &point))
        };
        assert_eq!(
            capture(device, 8, draw)?.0.iter().filter(|&&pixel| pixel == C[4]).count(),
            16,
            "{model}"
        );
    }
    Ok(())
}

#[test]
fn a_part_of_a_model_is_drawn_at_its_place_unless_it_is_morphed() -> Result<()> {
    use cna_llgl::glam::{Mat4, Vec3, vec3};
    use cna_llgl::model::{MaterialData, ModelData, MorphDelta, PrimitiveData};

    let device = &mut *common::extended_device(1, 1);
    device.set_rasterizer_state(RasterizerState::CULL_NONE)?;
    let mut data =
        ModelData::from_shape(PrimitiveData::cuboid(Vec3::ONE)?, MaterialData::default());
    let place = Mat4::from_translation(Vec3::X * 5.0) * Mat4::from_scale(vec3(2.0, 4.0, 0.5));
    data.nodes[0].set_matrix(place);
    let model = Model::new(device, &data)?;
    let source = "vs_2_0; dcl_position v0; m4x4 oPos, v0, c6; m3x3 oT0.xyz, c4, c10";
    let parameters =
        [Variable::floats("WorldViewProj", 4, 4), Variable::floats("WorldInverseTranspose", 3, 3)];
    let shader = vertex(source, "c=c0:6 WorldViewProj=c6:4 WorldInverseTranspose=c10:3");
    let (effect, world) = (
        effect_of(&parameters, &[shader, plain_pixel()]),
        Mat4::from_translation(vec3(-5.0, 0.0, 0.5)),
    );
    effect.set_transforms(world, Mat4::IDENTITY, Mat4::IDENTITY)?;
    let (colors, depths) =
        capture(device, 1, |device| model.draw_with(device, &model.rest_pose(), &effect))?;
    assert_close(colors[0], (C[4].xyz() / vec3(2.0, 4.0, 0.5)).extend(1.0), "a normal");
    assert_eq!(
        (depths[0], effect.parameter("WorldViewProj")?.floats()),
        (0.25, world.to_cols_array().to_vec())
    );

    let outcome = model.draw_with(device, &model.rest_pose(), &pixel_effect("ps_2_0; mov oC0, c0"));
    assert_refused(outcome, ErrorKind::InvalidOperation, &["`World`"]);
    let (part, mut delta) = (&mut data.meshes[0].primitives[0], MorphDelta::default());
    delta.position = Vec3::X;
    part.morph_targets.push(vec![delta]);
    data.meshes[0].morph_weights = vec![1.0];
    let morphed = Model::new(device, &data)?;
    assert_refused(
        morphed.draw_with(device, &morphed.rest_pose(), &effect),
        ErrorKind::Unsupported,
        &["morphed"],
    );
    Ok(())
}
