//! The render states of passes, and the states of samplers.

use cna_llgl::glam::{Vec4, vec4};
use cna_llgl::*;

use crate::builder::*;
use crate::common::{self, assert_refused};
use crate::probe::*;
use crate::sampling::numbered_levels;

fn integers(states: &[(u32, u32)]) -> Vec<State> {
    states.iter().map(|&(number, value)| (number, 0, Value::Integer(value))).collect()
}

fn with_states(states: Vec<State>) -> CompiledEffect {
    effect_of(&[], &[states, vec![plain_vertex(), plain_pixel()]].concat())
}

#[test]
fn each_render_state_replaces_its_own_field_and_stays() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let blend = [
        (6, 5),
        (7, 14),
        (75, 3),
        (99, 1),
        (100, 9),
        (101, 4),
        (102, 5),
        (96, 0x0102_0304),
        (69, 5),
    ];
    let masks = [(73, 1), (93, 6), (94, 8), (95, 0)];
    let depth = [
        (0, 1),
        (3, 0),
        (9, 5),
        (22, 1),
        (23, 2),
        (24, 4),
        (25, 7),
        (26, 6),
        (27, 0x1FE),
        (28, 15),
        (29, 3),
    ];
    let others = [(88, 1), (89, 3), (90, 5), (91, 8), (92, 1), (8, 2), (1, 2), (78, 1), (68, 0)];
    let mut states = integers(&[&blend[..], &masks, &depth, &others].concat());
    states.extend([(98, 0, Value::Float(0.25)), (79, 0, Value::Float(-2.0))]);
    draw_quad(device, &with_states(states))?;

    use {ColorWriteChannels as Channels, StencilOperation as Operation};
    let blend = BlendState::new(Blend::SourceAlpha, Blend::BlendFactor)
        .with_color_blend_function(BlendFunction::ReverseSubtract)
        .with_alpha_source_blend(Blend::DestinationColor)
        .with_alpha_destination_blend(Blend::InverseSourceColor)
        .with_alpha_blend_function(BlendFunction::Max)
        .with_blend_factor(Color::rgba(2, 3, 4, 1))
        .with_multi_sample_mask(5)
        .with_color_write_channels([
            Channels::RED,
            Channels::GREEN | Channels::BLUE,
            Channels::ALPHA,
            Channels::NONE,
        ]);
    let depth = DepthStencilState::DEPTH_READ
        .with_depth_buffer_function(CompareFunction::Greater)
        .with_stencil_enable(true)
        .with_stencil_fail(Operation::Zero)
        .with_stencil_depth_buffer_fail(Operation::IncrementSaturation)
        .with_stencil_pass(Operation::Increment)
        .with_stencil_function(CompareFunction::NotEqual)
        .with_reference_stencil(0xFE)
        .with_stencil_mask(15)
        .with_stencil_write_mask(3)
        .with_two_sided_stencil_mode(true)
        .with_counter_clockwise_stencil_fail(Operation::Replace)
        .with_counter_clockwise_stencil_depth_buffer_fail(Operation::DecrementSaturation)
        .with_counter_clockwise_stencil_pass(Operation::Decrement)
        .with_counter_clockwise_stencil_function(CompareFunction::Never);
    let rasterizer = RasterizerState::CULL_CLOCKWISE
        .with_fill_mode(FillMode::WireFrame)
        .with_scissor_test_enable(true)
        .with_multi_sample_anti_alias(false)
        .with_depth_bias(0.25)
        .with_slope_scale_depth_bias(-2.0);
    assert_eq!(
        (device.blend_state(), device.depth_stencil_state(), device.rasterizer_state()),
        (blend, depth, rasterizer)
    );

    // The alpha test, 4, is not one of XNA 4's.
    draw_quad(device, &with_states(integers(&[(8, 1), (4, 1)])))?;
    assert_eq!(
        (device.blend_state(), device.rasterizer_state()),
        (blend, rasterizer.with_cull_mode(CullMode::None))
    );
    Ok(())
}

#[test]
fn the_factors_of_colour_serve_alpha_too_and_blending_can_be_turned_off() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    for (states, expected) in [
        (&[(13, 1), (6, 5), (7, 2)][..], BlendState::ADDITIVE),
        (&[(13, 1)], BlendState::ADDITIVE),
        (&[(13, 0), (6, 5)], BlendState::OPAQUE),
        (&[(6, 12)], BlendState::NON_PREMULTIPLIED),
    ] {
        draw_quad(device, &with_states(integers(states)))?;
        assert_eq!(device.blend_state(), expected, "{states:?}");
    }
    Ok(())
}

#[test]
fn a_later_pass_builds_on_the_shaders_and_states_of_the_one_before() {
    let first = [vec![plain_vertex(), plain_pixel()], integers(&[(6, 2), (7, 2)])].concat();
    let second = [pixel("ps_2_0; dcl t1; mov oC0, t1", "")];
    let effect = Fx::new(&[Variable::floats("c", 1, 4).times(6)])
        .technique("Two", &[], &[&first, &second])
        .effect();
    effect.set("c", &C).unwrap();
    assert_close(result(&mut common::extended_device(1, 1), &effect), C[4] + C[5], "the sum");
}

#[test]
fn a_state_follows_a_parameter_and_a_refused_draw_leaves_all_states_as_they_were() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let cull = Value::Code(expression("add o0, c0, l0", &[1.0], "side=c0"));
    let states = [(6, 0, Value::Named("factor")), (8, 0, cull), plain_vertex(), plain_pixel()];
    let parameters = [
        Variable::numbers("side", INT, [1, 1], &[]),
        Variable::numbers("factor", INT, [1, 1], &[2.0]),
    ];
    let effect = effect_of(&parameters, &states);
    for (side, expected) in [(0, C[4]), (1, Vec4::ZERO), (2, C[4])] {
        effect.set("side", side)?;
        assert_close(result(device, &effect), expected, "culling");
    }
    effect.set("factor", 5)?;
    effect.set("side", 3)?;
    assert_refused(
        draw_quad(device, &effect),
        ErrorKind::InvalidArgument,
        &["P0", "CullMode is 4", "1 to 3"],
    );
    effect.set("side", 0)?;
    let quad = common::full_quad(0.5, Color::RED);
    let half = Primitives::new(PrimitiveType::TriangleList, &quad);
    assert_refused(
        device.draw_primitives(&effect, half),
        ErrorKind::InvalidArgument,
        &["no whole"],
    );
    assert_eq!((device.blend_state(), device.rasterizer_state()), Default::default());
    assert_refused(
        draw_quad(device, &with_states(integers(&[(1, 1)]))),
        ErrorKind::Unsupported,
        &["Point"],
    );
    Ok(())
}

/// An effect that samples `Map` at `c[0]`, with `c[0].w` as the mip level.
fn sampling(states: &[State], others: &[Variable]) -> CompiledEffect {
    let states = [&[(TEXTURE_STATE, 0, Value::Named("Map"))], states].concat();
    let parameters =
        [&[Variable::texture("Map", TEXTURE), Variable::sampler("S", &states)], others].concat();
    let shader = pixel("ps_3_0; dcl_2d s2; texldl r0, c0, s2; mov oC0, r0", "c=c0 S=s2");
    effect_of(&parameters, &[plain_vertex(), shader])
}

#[test]
fn each_sampler_state_replaces_its_own_field_and_stays() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let mut states =
        integers(&[(165, 2), (166, 3), (167, 4), (168, 0x0102_0304), (170, 3), (173, 2), (174, 8)]);
    states.push((172, 0, Value::Float(-1.5)));
    draw_quad(device, &sampling(&states, &[]))?;
    let expected = SamplerState::ANISOTROPIC_CLAMP
        .with_address_u(TextureAddressMode::Mirror)
        .with_address_w(TextureAddressMode::Border)
        .with_border_color(Color::rgba(2, 3, 4, 1))
        .with_max_mip_level(2)
        .with_max_anisotropy(8)
        .with_mip_map_level_of_detail_bias(-1.5);
    assert_eq!(device.sampler_states()[1..3], [SamplerState::LINEAR_WRAP, expected]);

    let effect = sampling(&integers(&[(169, 1)]), &[]);
    for (before, after) in [
        (TextureFilter::Linear, TextureFilter::MinLinearMagPointMipLinear),
        (TextureFilter::MinPointMagLinearMipPoint, TextureFilter::Point),
    ] {
        device.set_sampler_state(2, expected.with_filter(before))?;
        draw_quad(device, &effect)?;
        assert_eq!(device.sampler_states()[2], expected.with_filter(after));
    }
    assert_refused(
        draw_quad(device, &sampling(&integers(&[(165, 5)]), &[])),
        ErrorKind::Unsupported,
        &["`S`", "MirrorOnce"],
    );
    Ok(())
}

#[test]
fn a_sampler_state_follows_a_parameter_and_no_mip_filter_reads_the_first_level() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let effect =
        sampling(&[(171, 0, Value::Named("mips"))], &[Variable::numbers("mips", INT, [1, 1], &[])]);
    effect.set_texture("Map", &numbered_levels(device)?)?;
    effect.set("c[0]", vec4(0.5, 0.5, 0.0, 1.75))?;
    for (filter, level) in [(1, 2.0), (0, 0.0), (2, 1.75)] {
        effect.set("mips", filter)?;
        common::assert_near(
            result(device, &effect).into(),
            vec4(level / 5.0, 0.0, 0.0, 1.0).into(),
        );
    }
    Ok(())
}

#[test]
fn a_pass_of_assembly_sets_textures_samplers_and_constants_itself() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let point = |name| {
        [vec![(TEXTURE_STATE, 0, Value::Named(name))], integers(&[(169, 1), (170, 1)])].concat()
    };
    let parameters = [
        Variable::texture("A", TEXTURE),
        Variable::texture("B", TEXTURE),
        Variable::samplers("both", vec![point("A"), point("B")]),
        Variable::numbers("which", INT, [1, 1], &[]),
    ];
    let source = "ps_2_0; dcl t0; dcl_2d s0; dcl_2d s1; texld r0, t0, s0; texld r1, t0, s1; mad oC0, r1, c2, r0";
    let states = [
        (178, 0, Value::Element("both", expression("mov o0, c0", &[], "which=c0"))),
        (TEXTURE_STATE, 1, Value::Named("B")),
        (156, 2, Value::Named("c[1]")),
        plain_vertex(),
        pixel(source, ""),
    ];
    let effect = effect_of(&parameters, &states);
    effect.set_texture("A", &ruler(device))?;
    effect.set_texture("B", &common::solid(device, Color::WHITE))?;
    assert_close(result(device, &effect), C[1] + ruled(C[4].x, C[4].y), "the first");
    effect.set("which", 1)?;
    assert_close(result(device, &effect), C[1] + 1.0, "the second");

    let shader = pixel(source, "c=c2 both=s0:2");
    let effect = effect_of(&parameters, &[plain_vertex(), shader]);
    effect.set_texture("B", &common::solid(device, Color::WHITE))?;
    assert_close(result(device, &effect), C[0] + Vec4::W, "an array in a constant table");
    Ok(())
}
