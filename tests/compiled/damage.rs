//! Damaged and oversized effects return errors, and never panic or hang.

#[path = "../../fuzz/exercise.rs"]
mod exercise;

use cna_llgl::*;

use crate::builder::*;
use crate::common::{self, assert_refused};
use crate::files::{damaged, folder};
use crate::probe::draw_quad;

fn specimens() -> Vec<Vec<u8>> {
    let looping = "ps_3_0; defi i0, 2, 0, 1, 0; dcl_texcoord v0; dcl_2d s0; loop aL, i0; setp_gt p0, v0[aL], c0;
                   (p0) texldl r0, v0, s0; callnz l0, b0; breakp p0.x; endloop; mov oC0, r0; ret; label l0; texkill r0; ret";
    let old = "ps_1_1; tex t0; texm3x3pad t1, t0; texm3x3pad t2, t0; texm3x3vspec t3, t0; mov r0.rgb, t3; +mov r0.a, v0";
    let parameters = [
        Variable::structure(
            "s",
            &[Variable::floats("m", 2, 2), Variable::numbers("b", BOOL, [1, 1], &[])],
        )
        .times(2),
        Variable::pixel_shaders("all", vec![shader(looping, "s=c0:6 s=b0:3"), shader(old, "")]),
    ];
    let index = expression("mov o0, c0[c1]", &[1.0], "s=c0:2");
    let pass =
        [(PIXEL_SHADER, 0, Value::Element("all", index.clone())), (9, 0, Value::Code(index))];
    let picking = Fx::new(&parameters).technique(
        "T",
        &[],
        &[&pass, &[(PIXEL_SHADER, 0, Value::Named("all[1]"))]],
    );
    vec![
        crate::costs::typical().bytes(),
        picking.bytes(),
        crate::mgfx::file(10, 0, crate::mgfx::PIXEL),
    ]
}

#[test]
fn a_file_that_is_cut_short_is_refused_and_one_with_changed_bytes_never_panics() {
    let seeds = folder("effect-seeds");
    for (index, file) in specimens().iter().enumerate() {
        std::fs::write(seeds.join(index.to_string()), file).unwrap();
        assert!(exercise::exercise(file).is_ok());
        for length in 0..file.len() {
            assert!(
                exercise::exercise(&file[..length]).is_err(),
                "{length} bytes of specimen {index}"
            );
        }
        let accepted = damaged(file, 1500).filter(|copy| exercise::exercise(copy).is_ok()).count();
        assert!((100..1400).contains(&accepted), "{accepted} copies of specimen {index}");
    }
}

#[test]
fn a_changed_file_that_translates_compiles_and_draws_without_a_panic() {
    let (device, mut drawn) = (&mut *common::extended_device(1, 1), 0);
    for copy in damaged(&specimens()[0], 200) {
        match CompiledEffect::from_bytes(&copy).and_then(|effect| draw_quad(device, &effect)) {
            Ok(()) => drawn += 1,
            Err(error) => {
                assert!(!matches!(error.kind(), ErrorKind::Shader | ErrorKind::Driver), "{error}")
            }
        }
    }
    assert!(drawn > 20, "{drawn}");
}

#[test]
fn instructions_that_make_no_sense_are_refused_in_words() {
    let device = &mut *common::extended_device(1, 1);
    let (damaged, outsized) = (ErrorKind::Content, ErrorKind::OutOfRange);
    let calls = |label: usize| {
        format!("label l{label}; {} ret;", format!("call l{};", label + 1).repeat(40))
    };
    let explosion =
        format!("call l0; ret; {} label l3; nop; ret", (0..3).map(calls).collect::<String>());
    for (body, kind, words) in [
        ("mov r32, c0", damaged, "Temporary register 32"),
        ("mov c0, r0", damaged, "cannot write"),
        ("mov oPos, r0", damaged, "no registers of type 4"),
        ("add r0, c0", damaged, "operand"),
        ("mov r0, v3", damaged, "v3"),
        ("texld r0, c0, s2", damaged, "slot 2"),
        ("endif", damaged, "EndIf closes"),
        ("rep i0; endloop", damaged, "EndLoop closes"),
        ("if b0", damaged, "open"),
        ("break", damaged, "outside any loop"),
        ("call l4", damaged, "label 4"),
        ("ret; label l0; call l0; ret", outsized, "limit of 4"),
        (&"if b0;".repeat(33), outsized, "limit of 32"),
        (&explosion, outsized, "limit of 32768"),
        (&"nop;".repeat(32769), outsized, "limit of 32768"),
    ] {
        let file = Fx::new(&[]).pass(&[pixel(&format!("ps_3_0; {body}"), "")]).bytes();
        assert_refused(
            CompiledEffect::from_bytes(&file).and_then(|effect| effect.prepare(device)),
            kind,
            &[words],
        );
    }
    let swapped =
        Fx::new(&[]).pass(&[(VERTEX_SHADER, 0, Value::Code(shader("ps_2_0", "")))]).effect();
    assert_refused(swapped.prepare(device), damaged, &["Pixel shader as its Vertex shader"]);
}

#[test]
fn limits_of_size_are_refused_by_name() {
    let read = |parameters: &[Variable]| CompiledEffect::from_bytes(&Fx::new(parameters).bytes());
    let kind = ErrorKind::OutOfRange;
    assert_refused(read(&[Variable::structure("empty", &[]).times(u32::MAX)]), kind, &["65536"]);
    let nested =
        (0..17).fold(Variable::floats("x", 1, 1), |inner, _| Variable::structure("s", &[inner]));
    assert_refused(read(&[nested]), kind, &["limit of 16"]);
    assert_refused(
        read(&[Variable::floats("x".repeat(1000).leak(), 1, 1).times(5000)]),
        kind,
        &["4194304"],
    );
    assert_refused(
        CompiledEffect::from_bytes(&vec![1; (16 << 20) + 1]),
        kind,
        &["16777217", "16777216"],
    );
    let noisy = Value::Code(expression("noise o0, l0", &[0.0], ""));
    assert_refused(
        CompiledEffect::from_bytes(&Fx::new(&[]).pass(&[(8, 0, noisy)]).bytes()),
        ErrorKind::Unsupported,
        &["noise"],
    );
}

#[test]
fn no_name_from_the_file_reaches_the_glsl() {
    let name = "x;}discard;/*";
    let file = Fx::new(&[Variable::floats(name, 1, 4)]).technique(
        name,
        &[],
        &[&[pixel("ps_2_0; mov oC0, c0", &format!("{name}=c0"))]],
    );
    let programs = exercise::exercise(&file.bytes()).unwrap();
    assert!(
        programs[0].fragment.contains("ps_floats[0]") && !programs[0].fragment.contains("discard")
    );
}
