//! What an effect declares, and how values reach its registers.

use cna_llgl::glam::{Mat3, Mat4, Vec2, Vec3, Vec4, vec2, vec3, vec4};
use cna_llgl::*;

use crate::builder::*;
use crate::common::{self, assert_refused};
use crate::probe::*;

/// XNA's M11 is 11, and so on.
fn numbered() -> Mat4 {
    Mat4::from_cols_array(&std::array::from_fn(|at| (11 + at / 4 * 10 + at % 4) as f32))
}

/// The values of the first five registers after `set` has run, with the layout `constants`.
fn registers(
    parameters: &[Variable],
    constants: &str,
    set: impl Fn(&CompiledEffect) -> Result<()>,
) -> [Vec4; 5] {
    let device = &mut *common::extended_device(1, 1);
    let source = "vs_2_0; dcl_position v0; mov oPos, v0; mova a0.x, c20.x; mov oT0, c0[a0.x]";
    let all = [parameters, &[Variable::numbers("at", INT, [1, 1], &[])]].concat();
    let effect = Fx::new(&all)
        .pass(&[vertex(source, &format!("{constants} at=c20")), plain_pixel()])
        .effect();
    set(&effect).unwrap();
    [0, 1, 2, 3, 4].map(|at| effect.set("at", at).map(|()| result(device, &effect)).unwrap())
}

#[test]
fn a_matrix_goes_to_registers_by_columns_unless_it_is_row_major() {
    let set = |effect: &CompiledEffect| effect.set("m", numbered());
    let [column, row] = [vec4(11.0, 21.0, 31.0, 41.0), vec4(11.0, 12.0, 13.0, 14.0)];
    let whole = [Variable::floats("m", 4, 4)];
    assert_eq!(registers(&whole, "m=c0:4", set)[..4], [0.0, 1.0, 2.0, 3.0].map(|n| column + n));
    assert_eq!(registers(&whole, "m=r1:4", set)[1..], [0.0, 10.0, 20.0, 30.0].map(|n| row + n));
    let narrow = registers(&[Variable::floats("m", 3, 2)], "m=c0:2", set);
    assert_eq!(narrow[..3], [column.with_w(0.0), (column + 1.0).with_w(0.0), Vec4::ZERO]);
}

#[test]
fn a_matrix_with_fewer_registers_leaves_its_neighbour_alone() {
    let parameters =
        [Variable::numbers("next", FLOAT, [1, 2], &[7.0, 8.0]), Variable::floats("m", 4, 4)];
    let found = registers(&parameters, "next=c3 m=c0:3", |effect| effect.set("m", numbered()));
    assert_eq!(found[2..4], [vec4(13.0, 23.0, 33.0, 43.0), vec4(7.0, 8.0, 0.0, 0.0)]);
}

#[test]
fn each_element_takes_a_register_and_those_that_are_not_set_keep_their_defaults() {
    let weights = [Variable::numbers("w", FLOAT, [1, 1], &[1.0, 2.0, 3.0]).times(3)];
    let found = registers(&weights, "w=c1:3", |effect| effect.set("w", &[8, 9]));
    assert_eq!(found.map(|register| register.x), [0.0, 8.0, 9.0, 3.0, 0.0]);

    let bones = [Variable::floats("bones", 4, 3).times(2)];
    let found = registers(&bones, "bones=c0:5", |effect| {
        effect.set("bones", &[Mat4::IDENTITY, numbered()])
    });
    assert_eq!(
        found,
        [Vec4::X, Vec4::Y, Vec4::Z, vec4(11.0, 21.0, 31.0, 41.0), vec4(12.0, 22.0, 32.0, 42.0)]
    );
}

fn lamps() -> Variable {
    let members = [
        Variable::numbers("color", FLOAT, [1, 3], &[1.0, 2.0, 3.0]),
        Variable::numbers("on", BOOL, [1, 1], &[1.0]),
    ];
    Variable::structure("lamps", &members).times(2)
}

#[test]
fn a_struct_is_set_member_by_member() {
    let found = registers(&[lamps()], "lamps=c0:4", |effect| {
        effect.set("lamps[1].color", vec3(4.0, 5.0, 6.0))?;
        effect.parameter("lamps[0]")?.members().nth(1).unwrap().set(false)
    });
    assert_eq!(
        found[..4],
        [vec4(1.0, 2.0, 3.0, 0.0), Vec4::ZERO, vec4(4.0, 5.0, 6.0, 0.0), Vec4::X]
    );
}

fn declared() -> CompiledEffect {
    let notes = [
        Variable::text("UIName", "Tint \"1\""),
        Variable::numbers("Range", INT, [1, 2], &[-1.0, 9.0]),
    ];
    let tint = Variable::numbers("tint", FLOAT, [1, 4], &[0.5, 0.25, 0.0, 1.0])
        .meaning("DIFFUSE")
        .annotated(&notes);
    let show = [plain_vertex(), pixel("ps_2_0; mov oC0, c0", "tint=c0")];
    let negate = [plain_vertex(), pixel("ps_2_0; mov oC0, -c0", "tint=c0")];
    Fx::new(&[Variable::floats("c", 1, 4).times(6), tint, Variable::floats("m", 4, 3), lamps()])
        .technique("Show", &[], &[&show])
        .technique("Both", &notes[..1], &[&show, &negate])
        .effect()
}

#[test]
fn parameters_techniques_passes_and_annotations_can_be_looked_at() -> Result<()> {
    let effect = declared();
    assert_eq!(
        effect.parameters().map(|each| each.name().to_owned()).collect::<Vec<_>>(),
        ["c", "tint", "m", "lamps"]
    );
    let tint = effect.parameter_by_semantic("diffuse").unwrap();
    assert_eq!(
        (tint.name(), tint.semantic(), tint.floats()),
        ("tint", Some("DIFFUSE"), vec![0.5, 0.25, 0.0, 1.0])
    );
    assert_eq!(
        (tint.class(), tint.parameter_type()),
        (EffectParameterClass::Vector, EffectParameterType::Single)
    );
    assert!(effect.parameter_by_semantic("").is_none());
    let [name, range] = <[_; 2]>::try_from(tint.annotations().collect::<Vec<_>>()).unwrap();
    assert_eq!(
        (name.text(), range.integers(), range.text()),
        (Some("Tint \"1\""), vec![-1, 9], None)
    );
    let matrix = effect.parameter("m")?;
    matrix.set(numbered())?;
    assert_eq!(
        (matrix.row_count(), matrix.column_count(), &matrix.floats()[2..5]),
        (4, 3, &[13.0, 21.0, 22.0][..])
    );
    assert_eq!(
        (effect.parameter("lamps")?.elements().len(), effect.parameter("lamps[1].on")?.booleans()),
        (2, vec![true])
    );

    let both = effect.technique("Both")?;
    assert_eq!(
        (both.annotations().len(), both.passes().len(), both.pass("P1")?.annotations().len()),
        (1, 2, 1)
    );
    assert_eq!(effect.current_technique().unwrap().name(), "Show");
    Ok(())
}

#[test]
fn a_draw_runs_every_pass_of_the_current_technique_or_one_that_is_given() -> Result<()> {
    let (device, effect) = (&mut *common::extended_device(1, 1), declared());
    let tint = vec4(0.5, 0.25, 0.0, 1.0);
    assert_eq!(result(device, &effect), tint);
    effect.set_technique("Both")?;
    assert_eq!(result(device, &effect), -tint);
    assert_eq!(result(device, &effect.technique("Both")?.pass("P0")?), tint);
    Ok(())
}

#[test]
fn a_clone_has_its_own_values_and_shares_the_programs() -> Result<()> {
    let (device, first) = (&mut *common::extended_device(1, 1), declared());
    first.set("tint", Color::RED)?;
    let second = first.clone();
    assert_eq!(result(device, &second), Color::RED.into());
    second.set("tint", Color::BLUE)?;
    for _ in 0..2 {
        assert_eq!(
            [result(device, &first), result(device, &second)],
            [Color::RED.into(), Color::BLUE.into()]
        );
    }
    second.set_technique("Both")?;
    assert_eq!((first.current_technique().unwrap().name(), first.program_count()), ("Show", 1));
    Ok(())
}

#[test]
fn a_value_that_does_not_fit_is_refused_and_changes_nothing() -> Result<()> {
    let (effect, kind) = (declared(), ErrorKind::InvalidArgument);
    assert_refused(effect.set("Tint", 1.0), kind, &[r#"no parameter "Tint" among ["c", "tint""#]);
    assert_refused(effect.set("lamps[2].on", true), kind, &["lamps[2].on"]);
    assert_refused(effect.set("tint", Vec3::ONE), kind, &["`tint` is a float4", "vec3"]);
    assert_refused(effect.set("tint", 1.0), kind, &["float4", "1 of float"]);
    assert_refused(effect.set("tint", Mat4::IDENTITY), kind, &["float4", "mat4"]);
    assert_refused(effect.set("m", Mat3::IDENTITY), kind, &["float4x3", "mat3"]);
    assert_refused(effect.set("lamps", vec2(1.0, 2.0)), kind, &["struct[2]"]);
    assert_refused(
        effect.set("c", &[Vec4::ONE; 7]),
        ErrorKind::OutOfRange,
        &["7 elements", "1 to 6"],
    );
    assert_refused(effect.set("c", &[Vec4::ONE; 0]), ErrorKind::OutOfRange, &["0 elements"]);
    assert_refused(effect.set("c", &[Vec2::ONE; 2]), kind, &["float4[6]", "2 of vec2"]);
    assert_refused(effect.set_technique("None"), kind, &[r#"["Show", "Both"]"#]);
    assert_refused(effect.technique("Both")?.pass("P2"), kind, &[r#"["P0", "P1"]"#]);
    assert_eq!(
        (effect.parameter("c")?.floats(), effect.parameter("tint")?.floats()[0]),
        (vec![0.0; 24], 0.5)
    );
    Ok(())
}

#[test]
fn the_three_matrices_are_found_by_semantic_or_name() -> Result<()> {
    let matrix = |name| Variable::floats(name, 4, 4);
    let parameters = [
        matrix("g_m").meaning("WORLDVIEWPROJECTION"),
        matrix("view_proj"),
        matrix("WorldInverseTranspose"),
        matrix("WorldMap"),
    ];
    let effect = Fx::new(&parameters).effect();
    let (world, view, projection) = (
        Mat4::from_scale(vec3(2.0, 4.0, 1.0)) * Mat4::from_translation(Vec3::X),
        Mat4::from_rotation_z(1.0),
        numbered(),
    );
    effect.set_transforms(world, view, projection)?;
    let expected =
        [projection * view * world, projection * view, world.inverse().transpose(), Mat4::ZERO];
    for (parameter, expected) in effect.parameters().zip(expected) {
        assert!(
            Mat4::from_cols_slice(&parameter.floats()).abs_diff_eq(expected, 1e-4),
            "{parameter:?}"
        );
    }
    let outcome = Fx::new(&parameters[2..]).effect().set_transforms(world, view, projection);
    assert_refused(outcome, ErrorKind::InvalidOperation, &["WorldMap", "draw_mesh"]);
    assert_refused(
        draw_quad(&mut common::extended_device(1, 1), &effect),
        ErrorKind::InvalidOperation,
        &["no pass"],
    );
    Ok(())
}
