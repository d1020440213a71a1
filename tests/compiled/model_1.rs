//! Pixel shaders of models 1.1 to 1.4.

use cna_llgl::glam::{Vec3, Vec4, Vec4Swizzles, vec3, vec4};
use cna_llgl::*;

use crate::builder::{Value, pixel};
use crate::common;
use crate::probe::*;

/// The coordinates of each stage.
const T: [Vec4; 4] = [C[4], C[5], C[0], C[1]];
const DIFFUSE: Vec4 = vec4(0.2, 0.4, 0.6, 0.8);

#[test]
fn its_own_modifiers_apply_and_its_constants_are_clamped() {
    let (device, [a, .., e, f]) = (&mut *common::extended_device(1, 1), C);
    for (source, expected) in [
        ("ps_1_1; mov r0, c0", a.clamp(Vec4::NEG_ONE, Vec4::ONE)),
        ("ps_1_1; mul r0, v0, v1", DIFFUSE * f),
        ("ps_1_1; add r0, c4_bias, -c5_bias", e - f),
        ("ps_1_1; mul r0, c4_bx2, -c5_bx2", (2.0 * e - 1.0) * (1.0 - 2.0 * f)),
        ("ps_1_1; mul_x2 r0, 1-c4, c5", 2.0 * (1.0 - e) * f),
        ("ps_1_4; mad_d4 r0, c4_x2, -c5_x2, c4", (e - 4.0 * e * f) / 4.0),
        ("ps_1_4; mov_x8 r1, c5; mov_d8 r0, r1; mov_x4_sat r0.a, c4.r", f.with_w(1.0)),
        ("ps_1_1; mov r0, c5; cnd r0, r0.a, c4, v0", e),
        ("ps_1_4; cnd r0, c0.xyzw, c4, c5", vec4(f.x, f.y, e.z, e.w)),
        ("ps_1_2; cmp r0, c3, c4, c5", vec4(e.x, e.y, f.z, e.w)),
        // Both co-issued instructions read before either writes.
        ("ps_1_1; mov r0, c4; mov r0.rgb, r0.a; +mov r0.a, r0.b", e.wwwz()),
    ] {
        assert_close(result(device, &pixel_effect(source)), expected, source);
    }
}

fn run(device: &mut GraphicsDevice, source: &str, texture: impl Into<Texture>) -> (Vec4, f32) {
    // Stage 1's bump matrix, in the order 00, 01, 10, 11, and its luminance's scale and offset.
    let bumps = [(112, 0.5), (113, 0.25), (114, -0.5), (115, 1.0), (117, 0.5), (118, 0.25)];
    let mut states = bumps.map(|(number, value)| (number, 1, Value::Float(value))).to_vec();
    states.extend([plain_vertex(), pixel(source, CONSTANTS)]);
    let (effect, texture) = (effect_of(&[], &states), texture.into());
    (0..4).for_each(|slot| effect.set_slot_texture(slot, texture.clone()).unwrap());
    let (colors, depths) = capture(device, 1, |device| draw_quad(device, &effect)).unwrap();
    (colors[0], depths[0])
}

/// The dot product of a stage's coordinates with those of stage 0.
fn row(stage: usize) -> f32 {
    T[stage].xyz().dot(T[0].xyz())
}

#[test]
fn each_texture_instruction_samples_a_plane_where_it_should() {
    let device = &mut *common::extended_device(1, 1);
    sample_by_point(device);
    let (ruler, [t0, t1, ..]) = (ruler(device), T);
    let (u, v) = (t1.x + 0.5 * t0.x - 0.5 * t0.y, t1.y + 0.25 * t0.x + t0.y);
    for (source, expected) in [
        ("ps_1_1; tex t1; mov r0, t1", ruled(t1.x, t1.y)),
        ("ps_1_1; texcoord t2; mov r0, t2", vec4(0.5, 0.0, 1.0, 1.0)),
        ("ps_1_1; texkill t0; mov r0, v0", DIFFUSE),
        ("ps_1_1; texkill t3; mov r0, v0", Vec4::ZERO),
        ("ps_1_1; texcoord t0; texbem t1, t0; mov r0, t1", ruled(u, v)),
        ("ps_1_1; texcoord t0; texbeml t1, t0; mov r0, t1", ruled(u, v) * (0.5 * t0.z + 0.25)),
        ("ps_1_1; texcoord t0; texreg2ar t1, t0_bias; mov r0, t1", ruled(0.5, t0.x - 0.5)),
        ("ps_1_2; texcoord t0; texreg2gb t1, t0; mov r0, t1", ruled(t0.y, t0.z)),
        ("ps_1_2; texcoord t0; texreg2rgb t1, t0; mov r0, t1", ruled(t0.x, t0.y)),
        ("ps_1_2; texcoord t0; texdp3 t1, t0; mov r0, t1", Vec4::splat(row(1))),
        ("ps_1_2; texcoord t0; texdp3tex t1, t0; mov r0, t1", ruled(row(1), 0.0)),
        (
            "ps_1_1; texcoord t0; texm3x2pad t1, t0; texm3x2tex t2, t0; mov r0, t2",
            ruled(row(1), row(2)),
        ),
        (
            "ps_1_2; texcoord t0; texm3x3pad t1, t0; texm3x3pad t2, t0; texm3x3 t3, t0; mov r0, t3",
            vec4(row(1), row(2), row(3), 1.0),
        ),
        ("ps_1_4; texld r0, t1", ruled(t1.x, t1.y)),
        ("ps_1_4; texld r0, t1_dw.zxyx", ruled(t1.z / t1.x, 0.0)),
        ("ps_1_4; texcrd r1.xyz, t1; phase; texld r0, r1_dz", ruled(t1.x / t1.z, t1.y / t1.z)),
        ("ps_1_4; texcrd r0.xyz, t2; mov r0.a, c4", T[2].with_w(C[4].w)),
        ("ps_1_4; bem r1.xy, c5, c4; mov r0, r1.xyxy", vec4(u, v, u, v)),
    ] {
        assert_close(run(device, source, &ruler).0, expected, source);
    }
}

#[test]
fn a_slot_with_no_declaration_reads_a_cube_if_it_is_given_one() {
    let device = &mut *common::extended_device(1, 1);
    sample_by_point(device);
    let (cube, normal) = (numbered_cube(device), vec3(row(1), row(2), row(3)));
    let mirrored = |eye: Vec3| 2.0 * normal.dot(eye) / normal.length_squared() * normal - eye;
    let start = "ps_1_1; texcoord t0; texm3x3pad t1, t0; texm3x3pad t2, t0";
    for (last, direction) in [
        ("texm3x3tex t3, t0", normal),
        ("texm3x3spec t3, t0, c3", mirrored(C[3].xyz())),
        ("texm3x3spec t3, t0, c4", mirrored(C[4].xyz())),
        ("texm3x3vspec t3, -t0", mirrored(vec3(T[1].w, T[2].w, T[3].w))),
    ] {
        let source = format!("{start}; {last}; mov r0, t3");
        let source = if last.ends_with("-t0") { source.replace(", t0;", ", -t0;") } else { source };
        assert_close(run(device, &source, &cube).0, face_towards(direction), last);
    }
}

#[test]
fn two_instructions_replace_the_depth() {
    let device = &mut *common::extended_device(1, 1);
    let white = device.white_texture().clone();
    for (source, expected) in [
        (
            "ps_1_3; texcoord t0; texm3x2pad t2, t0; texm3x2depth t3, t0; mov r0, v0",
            row(2) / row(3),
        ),
        ("ps_1_4; mov r5, c4; phase; texdepth r5; mov r0, v0", C[4].x / C[4].y),
    ] {
        let depth = run(device, source, &white).1;
        assert_close(Vec4::splat(depth), Vec4::splat(expected), source);
    }
}
