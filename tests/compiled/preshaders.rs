//! Preshaders, and the shaders that expressions pick.

use cna_llgl::glam::{Vec4, Vec4Swizzles, vec4};
use cna_llgl::*;
use cna_llgl_d3d9 as d3d9;

use crate::builder::*;
use crate::common::{self, assert_refused};
use crate::probe::*;

fn preshaded(shader: &str, constants: &str, preshader: &str) -> State {
    let preshader = expression(preshader, &[2.0, -0.5, 10.0, 0.0], CONSTANTS);
    (PIXEL_SHADER, 0, Value::Code(shader_with_preshader(shader, constants, &preshader)))
}

#[test]
fn each_operation_gives_its_value() {
    let (device, [a, b, c, d, e, f]) = (&mut *common::extended_device(1, 1), C);
    let pairs = |apply: fn(f32, f32) -> f32| Vec4::from([0, 1, 2, 3].map(|at| apply(a[at], b[at])));
    for (source, expected) in [
        ("mov.4 o0, c4", b),
        ("neg.3 o1, c0", vec4(0.0, -a.x, -a.y, -a.z)),
        ("rcp.4 o0, c0", a.recip()),
        ("frc.4 o0, c0", vec4(0.5, 0.75, 0.0, 0.75)),
        ("exp.4 o0, c0", a.map(f32::exp2)),
        ("log.4 o0, c0", a.abs().map(f32::log2)),
        ("rsq.4 o0, c0", a.abs().powf(-0.5)),
        ("sin.4 o0, c0", a.map(f32::sin)),
        ("cos.4 o0, c0", a.map(f32::cos)),
        ("asin.4 o0, c16", e.map(f32::asin)),
        ("acos.4 o0, c20", f.map(f32::acos)),
        ("atan.4 o0, c0", a.map(f32::atan)),
        ("min.4 o0, c0, c4", a.min(b)),
        ("max.4 o0, c0, c4", a.max(b)),
        ("lt.4 o0, c0, c4", vec4(1.0, 1.0, 0.0, 0.0)),
        ("ge.4 o0, c0, c4", vec4(0.0, 0.0, 1.0, 1.0)),
        ("add.4 o0, c0, c4", a + b),
        ("mul.s4 o0, l2, c4", 10.0 * b),
        ("atan2.4 o0, c0, c4", pairs(f32::atan2)),
        ("div.4 o0, c0, c4", a / b),
        ("cmp.4 o0, c12, c0, c4", vec4(a.x, a.y, b.z, a.w)),
        ("movc.4 o0, c12, c0, c4", vec4(b.x, a.y, a.z, a.w)),
        ("dot.3 o1, c0, c4", vec4(0.0, a.xyz().dot(b.xyz()), 0.0, 0.0)),
        ("dotswiz o0, c0, c1, c2, c6, c5, c4", vec4(a.xyz().dot(b.zyx()), 0.0, 0.0, 0.0)),
        ("add.4 r4, c0, c4; mul.4 o0, r4, c8", (a + b) * c),
        ("mov r0, c2; mov.4 o0, c4[r0]", d),
        ("mov r0, l2; add.4 o0, c4[r0], c0", a),
    ] {
        let effect =
            effect_of(&[], &[plain_vertex(), preshaded("ps_2_0; mov oC0, c0", "", source)]);
        assert_close(result(device, &effect), expected, source);
    }
}

#[test]
fn one_writes_integer_and_boolean_registers_and_follows_its_inputs() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let shader = "ps_3_0; mov r0, c3.x; rep i1; add r0, r0, c4; endrep; if b2; mov r0, -r0; endif; mov oC0, r0";
    let pass = preshaded(shader, CONSTANTS, "mul i4, c2, l0; lt b8, c1, l3");
    let effect = effect_of(&[], &[plain_vertex(), pass]);
    assert_close(result(device, &effect), -4.0 * C[4], "at first");
    effect.set("c[0]", vec4(0.0, 1.0, 1.5, 0.0))?;
    assert_close(result(device, &effect), 3.0 * C[4], "after a change");
    Ok(())
}

#[test]
fn one_runs_only_when_an_input_has_changed() {
    let parameters = [Variable::floats("c", 1, 4).times(6), Variable::floats("other", 1, 4)];
    let file = Fx::new(&parameters).pass(&[preshaded(
        "ps_2_0; add oC0, c0, c1",
        "other=c1",
        "rcp o0, c0",
    )]);
    let effect = &d3d9::Effect::read(&file.bytes()).unwrap();
    let (mut values, pass) = (d3d9::Values::new(effect), &effect.passes[0]);
    let object = values.choose(effect, pass.shaders[1].unwrap()).unwrap();
    let mut after = |name: &str, number: f32| {
        values.set_words(&effect.variables[effect.find(name).unwrap()], &[number.to_bits()]);
        let floats = &values.registers(effect, pass, (object, effect.shader(object).unwrap()))[0];
        ([floats[0], floats[4]].map(f32::from_bits), values.preshader_runs())
    };
    assert_eq!(after("c", 4.0), ([0.25, 0.0], 1));
    assert_eq!(after("other", 7.0), ([0.25, 7.0], 1));
    assert_eq!(after("c", 4.0), ([0.25, 7.0], 1));
    assert_eq!(after("c", 2.0), ([0.5, 7.0], 2));
}

#[test]
fn an_expression_picks_a_shader_from_an_array() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let shaders = (0..3).map(|index| shader(&format!("ps_2_0; mov oC0, c{index}"), CONSTANTS));
    let parameters = [
        Variable::numbers("choice", INT, [1, 1], &[]),
        Variable::numbers("order", INT, [1, 1], &[2.0, 0.0, 1.0, 3.0]).times(4),
        Variable::pixel_shaders("shaders", shaders.collect()),
    ];
    let index = expression("mov o0, c4[c0]", &[], "choice=c0 order=c1:4");
    let effect = effect_of(
        &parameters,
        &[plain_vertex(), (PIXEL_SHADER, 0, Value::Element("shaders", index))],
    );
    for (choice, expected) in [(0, C[2]), (1, C[0]), (2, C[1]), (0, C[2])] {
        effect.set("choice", choice)?;
        assert_eq!(result(device, &effect), expected);
    }
    assert_eq!(effect.program_count(), 3);
    effect.set("choice", 3)?;
    assert_refused(
        draw_quad(device, &effect),
        ErrorKind::OutOfRange,
        &["element 3 of `shaders`, which has 3"],
    );

    let fixed =
        effect_of(&parameters, &[plain_vertex(), (PIXEL_SHADER, 0, Value::Named("shaders[1]"))]);
    assert_eq!(result(device, &fixed), C[1]);
    Ok(())
}
