//! Branches, loops, subroutines and predicates.

use cna_llgl::glam::{Vec4, vec4};
use cna_llgl::*;

use crate::builder::{BOOL, INT, Variable, pixel};
use crate::common;
use crate::probe::*;

#[test]
fn each_comparison_picks_its_branch_and_sets_its_predicate() {
    let device = &mut *common::extended_device(1, 1);
    // Each comparison's results for c3's −1, 0 and 1 against 0.
    let truths = [
        ("gt", [0, 0, 1]),
        ("eq", [0, 1, 0]),
        ("ge", [0, 1, 1]),
        ("lt", [1, 0, 0]),
        ("ne", [1, 0, 1]),
        ("le", [1, 1, 0]),
    ];
    for (name, truth) in truths {
        let [x, y, z] = truth.map(|holds| if holds == 1 { 1.0 } else { -1.0 });
        let branch = |(to, from): (&str, &str)| {
            format!("ifc_{name} c3.{from}, c3.x; mov r0.{to}, c3.y; else; mov r0.{to}, c3.z; endif")
        };
        let branches = [("x", "z"), ("y", "x"), ("z", "y")].map(branch).join(";");
        let predicated = format!(
            "setp_{name} p0, c3.zxy, c3.x; (p0) add r0.xyz, r0, c3.y; (!p0) add r0.xyz, r0, c3.z"
        );
        check_pixel_shaders(
            device,
            "ps_3_0",
            &[(&format!("{branches}; {predicated}"), 2.0 * vec4(x, y, z, 0.0))],
        );
    }
}

#[test]
fn loops_repeat_count_and_break() {
    let (device, [a, b, c, d, e, f]) = (&mut *common::extended_device(1, 1), C);
    let cases = [
        ("defi i0, 3, 0, 0, 0; rep i0; add r0, r0, c0; endrep", 3.0 * a),
        ("defi i0, 3, 1, 2, 0; loop aL, i0; add r0, r0, c0[aL]; endloop", b + d + f),
        ("defi i0, 2, 4, -2, 0; loop aL, i0; add r0, r0, c0[aL]; endloop", e + c),
        ("defi i0, 9, 0, 0, 0; rep i0; add r0, r0, c0; break; endrep", a),
        ("defi i0, 9, 0, 0, 0; rep i0; add r0, r0, c0; breakc_ge r0.x, c0.z; endrep", 4.0 * a),
        (
            "defi i0, 9, 0, 0, 0; rep i0; add r0, r0, c0; setp_lt p0, r0, c1; breakp !p0.x; endrep",
            6.0 * a,
        ),
        // The outer loop's counter is restored after the inner loop.
        (
            "defi i0, 2, 0, 1, 0; defi i1, 1, 5, 0, 0;
             loop aL, i0; loop aL, i1; add r0, r0, c0[aL]; endloop; add r0, r0, c0[aL]; endloop",
            2.0 * f + a + b,
        ),
        ("defb b0, 1; defb b1, 0; if b0; mov r0, c0; endif; if b1; mov r0, c1; endif", a),
        ("setp_gt p0, c0, c1; if p0.z; mov r0, c2; endif; if !p0.y; add r0, r0, c3; endif", c + d),
    ];
    check_vertex_shaders(device, "vs_3_0", &cases);
}

#[test]
fn inputs_and_outputs_of_model_3_take_indices() {
    let device = &mut *common::extended_device(1, 1);
    let effect =
        vertex_effect("vs_3_0", "defi i0, 1, 1, 1, 0; loop aL, i0; mov o0[aL], c2; endloop");
    assert_close(result(device, &effect), C[2], "an output");
    let start = "ps_3_0; dcl_texcoord0 v0; dcl_texcoord1 v1; dcl_texcoord3 v2; defi i0, 2, 1, 1, 0";
    check_pixel_shaders(
        device,
        start,
        &[("loop aL, i0; add r0, r0, v0[aL]; endloop", C[5] + C[1])],
    );
}

#[test]
fn subroutines_are_called_and_see_the_loop_counter() {
    let effect = vertex_effect(
        "vs_3_0",
        "defi i0, 2, 1, 1, 0; defb b0, 1; defb b1, 0; mov r0, c3.x; setp_gt p0, c0, c1;
         loop aL, i0; call l7; endloop; callnz l1, b0; callnz l1, b1; callnz l1, !p0.x; mov o1, r0; ret;
         label l7; add r0, r0, c0[aL]; ret;
         label l1; add r0, r0, c4; call l2; ret;
         label l2; add r0, r0, c5; ret",
    );
    let expected = C[1] + C[2] + 2.0 * (C[4] + C[5]);
    assert_close(result(&mut common::extended_device(1, 1), &effect), expected, "calls");
}

#[test]
fn parameters_reach_integer_and_boolean_registers() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let parameters = [
        Variable::numbers("count", INT, [1, 1], &[2.0]),
        Variable::numbers("flags", BOOL, [1, 2], &[]),
    ];
    // A scalar leaves the loop's start at 0 and its step at 1. One name is in two sets of registers.
    let source = "ps_3_0; dcl_texcoord0 v0; dcl_texcoord1 v1; dcl_texcoord2 v2; mov r0, c3.x;
                  loop aL, i2; add r0, r0, v0[aL]; endloop; if b4; mul r0, r0, c6.x; endif; mov oC0, r0";
    let shader = pixel(source, "c=c0:6 count=i2 count=c6 flags=b3:2");
    let effect = effect_of(&parameters, &[plain_vertex(), shader]);
    assert_close(result(device, &effect), C[4] + C[5], "the defaults");
    effect.set("count", 3)?;
    effect.set("flags", &[false, true])?;
    assert_close(result(device, &effect), 3.0 * (C[4] + C[5] + C[0]), "three rounds");
    effect.set("count", -1)?;
    assert_close(result(device, &effect), Vec4::ZERO, "none");
    Ok(())
}

#[test]
fn nested_loops_stop_at_their_limit() {
    let effect = vertex_effect(
        "vs_3_0",
        "defi i0, 255, 0, 0, 0; mov r0, c3.x; rep i0; rep i0; rep i0; rep i0; add r0, r0, c3.y;
         endrep; endrep; endrep; endrep; mov o1, r0",
    );
    let rounds = result(&mut common::extended_device(1, 1), &effect).x;
    assert!((60_000.0..=65_536.0).contains(&rounds), "{rounds}");
}
