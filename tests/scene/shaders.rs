//! A user's own GLSL in a material.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::vec3;

use crate::common::assert_refused;
use crate::shadows::{NOON, floor, from_above, row};
use crate::*;

#[test]
fn moved_and_dissolved_surfaces_cast_their_new_shape_and_changed_ones_are_still_lit() -> Result<()>
{
    let device = &mut common::extended_device(16, 16);
    let (floor, roof) = (floor(device, 8.0), floor(device, 2.0));
    let vertex = "\u{FEFF}uniform float shift;\r\nout float across;\r\n\
        void cna_ChangeVertex(inout cna_Vertex v) { v.position.x += shift; across = v.meshPosition.x; }";
    let surface = "in float across; void cna_ChangeSurface(inout cna_Surface s) { if (across < 0.0) discard; }";
    let moving = SurfaceShader::new(device, Some(vertex), Some(surface))?;
    // This shader uses common names, which must not collide with the library's.
    let paint = "uniform sampler2D color; uniform float light[2]; const float PI = 0.5;
        float depth() { return light[1] * PI; }
        void cna_ChangeSurface(inout cna_Surface s) { s.baseColor.rgb *= texture(color, s.uv).rgb * depth(); }";
    let painting = SurfaceShader::new(device, None, Some(paint))?;
    painting.set_texture(
        "color",
        &common::solid(device, Color::YELLOW),
        SamplerState::POINT_CLAMP,
    )?;
    painting.set("light", &[0.0, 2.0])?;
    moving.set_reach(20.0)?;
    for (shift, expected) in [(18.0, "....##.........."), (22.0, "............##..")] {
        let pixels = light_of(device, |device| {
            let mut batch = ModelBatch::begin(device, from_above(&[NOON]))?;
            moving.set("shift", shift)?;
            batch.draw(
                &roof,
                &roof.rest_pose(),
                ModelPlacement::new(at(-20.0, 1.0, 0.0)).with_shader(&moving),
            )?;
            batch.draw(
                &floor,
                &floor.rest_pose(),
                ModelPlacement::new(Mat4::IDENTITY).with_material_shaders(&[(0, &painting)]),
            )?;
            batch.end()
        });
        assert_eq!(row(&pixels), expected);
        assert_close(pixels[0], vec3(1.0, 1.0, 0.0), 0.001);
    }
    Ok(())
}

#[test]
fn a_mistake_is_named_by_its_own_line() -> Result<()> {
    use ErrorKind::{InvalidArgument, InvalidOperation, Shader};
    let device = &mut common::extended_device(1, 1);
    let typo = "/* one\ntwo */\nvoid cna_ChangeSurface(inout cna_Surface s) {\n    s.roughness = rough;\n}";
    assert_refused(
        SurfaceShader::new(device, None, Some(typo)),
        Shader,
        &["fragment shader, line 4", "rough"],
    );
    assert_refused(
        SurfaceShader::new(device, Some("\nfloat é;"), None),
        Shader,
        &["vertex shader, line 2", "U+00E9"],
    );
    assert_refused(
        SurfaceShader::new(device, Some("void other() {}"), None),
        Shader,
        &["cna_ChangeVertex"],
    );
    assert_refused(SurfaceShader::new(device, None, None), InvalidArgument, &["one stage"]);

    let code = "uniform sampler2D noise; uniform float amount;
        void cna_ChangeSurface(inout cna_Surface s) { s.emissive = texture(noise, s.uv).rgb * amount; }";
    let shader = SurfaceShader::new(device, None, Some(code))?;
    assert_refused(shader.set("amout", 1.0), InvalidArgument, &["amout", r#"["amount", "noise"]"#]);
    assert_refused(shader.set("amount", 1), InvalidArgument, &["float"]);
    assert_refused(shader.set("cna_BaseColor", Vec4::ONE), InvalidArgument, &["set by the batch"]);
    let wall = model(device, square(), chalk(Vec3::ONE));
    let mut batch = ModelBatch::begin(device, front())?;
    batch.draw(
        &wall,
        &wall.rest_pose(),
        ModelPlacement::new(Mat4::IDENTITY).with_shader(&shader),
    )?;
    assert_refused(batch.end(), InvalidOperation, &["`noise` had not been set"]);
    Ok(())
}
