//! Each arithmetic instruction and modifier, against its definition.

use cna_llgl::glam::{Vec4, Vec4Swizzles, vec4};
use cna_llgl::*;

use crate::builder::pixel;
use crate::common;
use crate::probe::*;

#[test]
fn a_pixel_shader_works_out_each_instruction() {
    let ([a, b, c, d, ..], all) = (C, Vec4::splat);
    let cases = [
        ("nop; mov r0, c0", a),
        ("add r0, c0, c1", a + b),
        ("sub r0, c0, c1", a - b),
        ("mul r0, c0, c1", a * b),
        ("mad r0, c0, c1, c2", a * b + c),
        ("lrp r0, c0, c1, c2", a * b + (1.0 - a) * c),
        ("min r0, c0, c1", a.min(b)),
        ("max r0, c0, c1", a.max(b)),
        ("abs r0, c2", c.abs()),
        ("frc r0, c0", vec4(0.5, 0.75, 0.0, 0.75)),
        ("rcp r0, c0.y", all(-0.8)),
        ("rsq r0, c1.y; rsq r0.x, -c2.z", vec4(0.5, 2.0, 2.0, 2.0)),
        ("exp r0, c1.x; exp r0.y, c2.x", vec4(8.0, 0.25, 8.0, 8.0)),
        ("log r0, c2.z; log r0.w, c1.z", vec4(2.0, 2.0, 2.0, -1.0)),
        ("pow r0, c2.x, c1.x; pow r0.y, c2.z, c0.x", vec4(8.0, 2.0, 8.0, 8.0)),
        ("dp2add r0, c0, c1, c2.z", all(a.xy().dot(b.xy()) + c.z)),
        ("dp3 r0, c0, c1", all(a.xyz().dot(b.xyz()))),
        ("dp4 r0, c0, c1", all(a.dot(b))),
        ("crs r0.xyz, c0, c1", a.xyz().cross(b.xyz()).extend(0.0)),
        ("nrm r0, c0", a / a.xyz().length()),
        ("cmp r0, c3, c0, c1", vec4(a.x, a.y, b.z, a.w)),
        ("sincos r0.xy, c0.y", vec4(a.y.cos(), a.y.sin(), 0.0, 0.0)),
        ("m4x4 r0, c4, c0", Vec4::from([a, b, c, d].map(|row| row.dot(C[4])))),
        ("m4x3 r0.xyz, c4, c1", vec4(b.dot(C[4]), c.dot(C[4]), d.dot(C[4]), 0.0)),
        ("m3x4 r0, c4, c0", Vec4::from([a, b, c, d].map(|row| row.xyz().dot(C[4].xyz())))),
        (
            "m3x3 r0.xyz, c4, c0",
            Vec4::from([a, b, c, Vec4::ZERO].map(|row| row.xyz().dot(C[4].xyz()))),
        ),
        ("m3x2 r0.xy, c4, c1", vec4(b.xyz().dot(C[4].xyz()), c.xyz().dot(C[4].xyz()), 0.0, 0.0)),
    ];
    check_pixel_shaders(&mut common::extended_device(1, 1), "ps_3_0", &cases);
}

#[test]
fn a_vertex_shader_works_out_those_that_are_its_own() {
    let (device, [a, b, c, d, e, _]) = (&mut *common::extended_device(1, 1), C);
    let cases = [
        ("slt r0, c0, c1", vec4(1.0, 1.0, 0.0, 0.0)),
        ("sge r0, c0, c1", vec4(0.0, 0.0, 1.0, 1.0)),
        ("sgn r0, c3, r1, r2", vec4(0.0, 1.0, -1.0, 1.0)),
        ("dst r0, c0, c2", vec4(1.0, a.y * c.y, a.z, c.w)),
        ("lit r0, c4", vec4(1.0, e.x, e.y.powf(e.w), 1.0)),
        ("lit r0, c0", vec4(1.0, a.x, 0.0, 1.0)),
        ("lit r0, c2", vec4(1.0, 0.0, 0.0, 1.0)),
        ("expp r0, c3.w", Vec4::splat(2.5f32.exp2())),
        ("logp r0, -c2.z", Vec4::splat(2.0)),
        ("sincos r0.xy, c1.x, c4, c5", vec4(b.x.cos(), b.x.sin(), 0.0, 0.0)),
        // 0.75 rounds up to 1, and −1.25 up to −1.
        ("mova a0.xy, c0.wy; add r0, c2[a0.x], c2[a0.y]", d + b),
        (
            "mova a0.x, c0.z; m3x2 r0.xy, c4, c0[a0.x]",
            vec4(c.xyz().dot(e.xyz()), d.xyz().dot(e.xyz()), 0.0, 0.0),
        ),
    ];
    check_vertex_shaders(device, "vs_2_0", &cases);
    let cases = [
        ("expp r0, c3.w", vec4(4.0, 0.5, 2.5f32.exp2(), 1.0)),
        ("rcp r0, c0", Vec4::splat(1.0 / a.w)),
        ("mov a0.x, c2.y; mov r0, c1[a0.x]", c),
    ];
    check_vertex_shaders(device, "vs_1_1", &cases);
}

#[test]
fn masks_swizzles_and_modifiers_apply_and_a_destination_can_be_a_source() {
    let [a, b, c, ..] = C;
    let cases = [
        ("mov r0.yw, c0.wzyx", vec4(0.0, a.z, 0.0, a.x)),
        ("add r0, -c0, c2_abs", c.abs() - a),
        ("mov r0, -c2_abs.yzwx", -c.abs().yzwx()),
        ("add_sat_pp r0, c0, c1", (a + b).clamp(Vec4::ZERO, Vec4::ONE)),
        ("mov r0, c0; mov r0, r0.yzwx", a.yzwx()),
        ("mov r0, c0; cmp r0, r0.yxxy, r0.wzyx, r0", vec4(a.x, a.z, a.y, a.w)),
    ];
    check_pixel_shaders(&mut common::extended_device(1, 1), "ps_3_0", &cases);
}

#[test]
fn zero_gives_the_largest_float_and_not_infinity_so_a_product_with_zero_is_zero() {
    let cases = [
        (
            "rcp r1.x, c3.x; rsq r1.y, c3.x; log r1.z, c3.x; mov r1.w, c3.x; mad r0, r1, c3.x, c0",
            C[0],
        ),
        ("nrm r0, c3.x; add r0, r0, c1", C[1]),
        ("pow r0, c3.x, c3.x; pow r0.y, c3.x, c1.x", vec4(1.0, 0.0, 1.0, 1.0)),
    ];
    check_pixel_shaders(&mut common::extended_device(1, 1), "ps_2_0", &cases);
}

#[test]
fn a_definition_wins_over_a_parameter_and_an_index_outside_the_constants_reads_zero() {
    let defined = vec4(9.0, -8.0, 1e-3, 6.0);
    let cases = [
        ("def c1, 9, -8, 0.001, 6; mov r0, c1", defined),
        ("def c1, 9, -8, 0.001, 6; mova a0.x, c3.y; mov r0, c0[a0.x]", defined),
        ("def c40, 9, -8, 0.001, 6; mova a0.x, c3.y; mov r0, c39[a0.x]", defined),
        ("mova a0.xy, c2.xz; add r0, c1[a0.x], c5[a0.y]; add r0, r0, c4", C[4]),
    ];
    check_vertex_shaders(&mut common::extended_device(1, 1), "vs_3_0", &cases);
}

#[test]
fn positions_and_derivatives_run_down_from_the_top_in_a_target_and_in_the_back_buffer() -> Result<()>
{
    let source = "ps_3_0; def c8, 0.2, 0.2, 0.4, 0.8; dcl vPos.xy;
                  mov r0.xy, vPos; dsx r0.z, vPos.x; dsy r0.w, vPos.y; mul oC0, r0, c8";
    for (center, offset) in [(PixelCenter::OpenGl, 0.5), (PixelCenter::Direct3D9, 0.0)] {
        let options =
            DeviceOptions::new(4, 4).with_profile(Profile::Extended).with_pixel_center(center);
        let (device, effect) = (&mut *common::device_with(options), pixel_effect(source));
        let in_target = capture(device, 4, |device| draw_quad(device, &effect))?.0;
        draw_quad(device, &effect)?;
        for (at, (&number, color)) in in_target.iter().zip(device.back_buffer_data()?).enumerate() {
            let [x, y] = [at % 4, at / 4].map(|n| 0.2 * (n as f32 + offset));
            assert_close(number, vec4(x, y, 0.4, 0.8), "the target");
            common::assert_near(color, vec4(x, y, 0.4, 0.8).into());
        }
    }
    Ok(())
}

#[test]
fn a_clockwise_triangle_faces_the_front() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    device.set_rasterizer_state(RasterizerState::CULL_NONE)?;
    let effect = pixel_effect("ps_3_0; dcl vFace; cmp oC0, vFace, c4, c5");
    let mut quad = common::full_quad(0.5, Color::WHITE);
    for expected in [C[4], C[5]] {
        let draw = |device: &mut GraphicsDevice| {
            device.draw_primitives(&effect, Primitives::new(PrimitiveType::TriangleStrip, &quad))
        };
        assert_close(capture(device, 1, draw)?.0[0], expected, "the target");
        draw(device)?;
        common::assert_near(common::pixel(device, 0, 0), expected.into());
        quad.rotate_left(2);
    }
    Ok(())
}

#[test]
fn a_pixel_shader_writes_depth_and_several_targets() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let source = "ps_2_0; mov oC0, c4; mov oC1, c5; mov oDepth, c1.y";
    let effect = effect_of(&[], &[plain_vertex(), pixel(source, CONSTANTS)]);
    assert_eq!(capture(device, 1, |device| draw_quad(device, &effect))?.1, [0.25]);
    let mut target = || RenderTarget2D::new(device, 1, 1, RenderTargetOptions::new());
    let (first, second) = (target()?, target()?);
    device.set_render_targets(&[(&first).into(), (&second).into()])?;
    draw_quad(device, &effect)?;
    device.set_back_buffer()?;
    common::assert_near(first.data(device)?[0], C[4].into());
    common::assert_near(second.data(device)?[0], C[5].into());
    Ok(())
}
