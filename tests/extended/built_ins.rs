//! GLSL's built-in variables, functions and macros mean the same on every target and in every stage.

use cna_llgl::ErrorKind::*;
use cna_llgl::glam::{Vec3, vec3};
use cna_llgl::*;

use crate::common::{self, assert_refused, full_quad};
use crate::opengl::is_enabled;
use crate::probes::strip;
use crate::shaders::cover;

const WIDTH: u32 = 4;
const HEIGHT: u32 = 6;
const CLIP_DISTANCE0: u32 = 0x3000;
const PROGRAM_POINT_SIZE: u32 = 0x8642;

/// `row` runs from 0 at the top edge to 6 at the bottom.
fn vertex(globals: &str, body: &str) -> String {
    format!(
        "{globals}\nin vec3 cna_Position; out float row;
        void main() {{ gl_Position = vec4(cna_Position, 1.0); row = 3.0 - 3.0 * cna_Position.y; {body} }}"
    )
}

fn fragment(globals: &str, red: &str) -> String {
    format!(
        "{globals}\nin float row; out vec4 c; void main() {{ c = vec4(float({red}) / 255.0, 0, 0, 1); }}"
    )
}

fn options() -> DeviceOptions {
    DeviceOptions::new(WIDTH, HEIGHT).with_profile(Profile::Extended)
}

/// The red of each row in the third column: of the back buffer, and then of a target like it.
fn columns(
    device: &mut GraphicsDevice,
    draw: impl Fn(&mut GraphicsDevice) -> Result<()>,
) -> Result<[Vec<u8>; 2]> {
    let like = RenderTargetOptions::new().with_samples(device.samples());
    let target = RenderTarget2D::new(device, WIDTH, HEIGHT, like)?;
    device.set_render_target(&target)?;
    device.clear(Color::BLACK).and_then(|()| draw(device))?;
    device.set_back_buffer()?;
    device.clear(Color::BLACK).and_then(|()| draw(device))?;
    let pictures: [Vec<Color>; 2] = [device.back_buffer_data()?, target.data(device)?];
    Ok(pictures.map(|pixels| pixels.chunks(WIDTH as usize).map(|row| row[2].r).collect()))
}

#[test]
fn y_runs_from_the_top_on_every_target() -> Result<()> {
    let (rows, same) = ([5, 15, 25, 35, 45, 55], |value: u8| [value; 6]);
    let own_overload = "mat2 dFdy(mat2 m) { return mat2(dFdy(m[0]), dFdy(m[1])); }";
    let own_function = "#version 330\nfloat dFdyFine(float x) { return dFdy(x); }";
    for open in [common::device_with, common::shown_device] {
        let device = &mut *open(options());
        for (globals, red, expected) in [
            ("", "gl_FragCoord.y * 10.0", rows),
            ("", "gl_FragCoord.x * 10.0 + gl_FragCoord[3]", same(26)),
            ("vec4 early = gl_FragCoord;", "early.y * 10.0", rows),
            ("#define JOIN(a, b) a##b", "JOIN(gl_Frag, Coord).y * 10.0", rows),
            ("layout(origin_upper_left) in vec4 gl_FragCoord;", "gl_FragCoord.y * 10.0", rows),
            (
                "layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;",
                "gl_FragCoord.y * 10.0 + gl_FragCoord.x",
                [2, 12, 22, 32, 42, 52],
            ),
            (
                "layout(pixel_center_integer) in vec4 gl_FragCoord;",
                "gl_FragCoord.y",
                [0, 1, 2, 3, 4, 5],
            ),
            ("", "dFdy(row) + dFdyFine(vec2(row * 10.0)).y + dFdyCoarse(row * 100.0)", same(111)),
            ("", "dFdy(gl_FragCoord.y) * 10.0 + fwidth(row)", same(11)),
            (own_overload, "dFdy(mat2(row))[1].y * 10.0", same(10)),
            (own_function, "dFdyFine(row) * 10.0", same(10)),
            (
                "",
                "interpolateAtOffset(row, vec2(0, max(0.25, 0))) * 20.0",
                [15, 35, 55, 75, 95, 115],
            ),
            ("", "gl_FrontFacing ? 7 : 9", same(7)),
        ] {
            let effect = ShaderEffect::new(device, &vertex("", ""), &fragment(globals, red))?;
            let found = columns(device, |device| cover(device, &effect))?;
            assert_eq!(found, [expected; 2], "{globals} {red}");
        }
    }
    Ok(())
}

#[test]
fn y_runs_from_the_top_in_every_version_and_viewport() -> Result<()> {
    let device = &mut *common::device_with(options());
    for (head, output) in [
        (
            "100\n#extension GL_OES_standard_derivatives : enable\nprecision mediump float;",
            "gl_FragColor",
        ),
        ("110", "gl_FragColor"),
        ("300 es\nout highp vec4 c;", "c"),
        ("330\nout vec4 c;", "c"),
    ] {
        let red = "(gl_FragCoord.y * 10.0 + dFdy(gl_FragCoord.y)) / 255.0";
        let source = format!("#version {head}\nvoid main() {{ {output} = vec4({red}, 0, 0, 1); }}");
        let effect = ShaderEffect::fragment(device, &source)?;
        let found = columns(device, |device| {
            device.set_viewport(Viewport::new(0, 1, 4, 2))?;
            let mut batch = SpriteBatch::begin(device, SpriteOptions::new().with_effect(&effect))?;
            batch.fill_rectangle(Rectangle::new(0, 0, 4, 2), Color::WHITE)?;
            batch.end()
        })?;
        assert_eq!(found, [[0, 16, 26, 0, 0, 0]; 2], "{head}");
    }
    Ok(())
}

/// `row` is interpolated per sample, so its fraction is the sample's y offset within the pixel.
#[test]
fn a_samples_position_counts_from_the_top_of_its_pixel() -> Result<()> {
    for open in [common::device_with, common::shown_device] {
        let device = &mut *open(options().with_samples(4));
        assert_eq!(device.samples(), 4);
        let is_right = "abs(fract(row) - gl_SamplePosition.y) < 0.05 ? 200 : 0";
        let source = fragment("", is_right).replace("in float", "sample in float");
        let effect =
            ShaderEffect::new(device, &vertex("", "").replace("out", "sample out"), &source)?;
        assert_eq!(columns(device, |device| cover(device, &effect))?, [[200; 6]; 2]);
    }
    Ok(())
}

#[test]
fn a_point_has_its_size_and_its_coordinates_and_the_next_has_neither() -> Result<()> {
    let device = &mut *common::device_with(options());
    let point = |device: &mut GraphicsDevice, effect: &dyn Effect, at: Vec3| {
        let point = [VertexPositionColor::new(at, Color::RED)];
        device.draw_primitives(effect, Primitives::new(PrimitiveType::PointList, &point))
    };
    let sized = vertex("", "gl_PointSize = 4.0;");
    let effect = ShaderEffect::new(device, &sized, &fragment("", "gl_PointCoord.y * 80.0"))?;
    assert_eq!(
        columns(device, |device| point(device, &effect, Vec3::ZERO))?,
        [[0, 10, 30, 50, 70, 0]; 2]
    );
    assert!(is_enabled(device, PROGRAM_POINT_SIZE));

    let sometimes = vertex("", "if (row > 9.0) gl_PointSize = 4.0;");
    let sometimes = ShaderEffect::new(device, &sometimes, &fragment("", "255"))?;
    for effect in [&sometimes as &dyn Effect, &common::vertex_colors()] {
        let found = columns(device, |device| point(device, effect, vec3(0.25, 0.5, 0.0)))?;
        assert_eq!(found, [[0, 255, 0, 0, 0, 0]; 2]);
    }
    assert!(!is_enabled(device, PROGRAM_POINT_SIZE));
    Ok(())
}

/// llvmpipe applies written clip distances even when they are not enabled, and a GPU does not.
#[test]
fn each_clip_distance_that_a_shader_has_is_enabled_for_its_draws_alone() -> Result<()> {
    let device = &mut *common::device_with(options());
    let enabled = |device: &GraphicsDevice| {
        Vec::from_iter((0..8).filter(|plane| is_enabled(device, CLIP_DISTANCE0 + plane)))
    };
    let block =
        "out gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[]; };";
    let each = "for (int i = 0; i < N; i++) gl_ClipDistance[i] = float(5 - i) - row;";
    for (globals, body, count, expected) in [
        ("", "gl_ClipDistance[0] = row - 2.0;", 1, [0, 0, 9, 9, 9, 9]),
        ("const int K = 1;", "gl_ClipDistance[K + 1] = 4.0 - row;", 3, [9, 9, 9, 9, 0, 0]),
        ("#define N 3\nout float gl_ClipDistance[N];", each, 3, [9, 9, 9, 0, 0, 0]),
        (
            "out float gl_ClipDistance[gl_MaxClipDistances];",
            "gl_ClipDistance[7] = row - 1.0;",
            8,
            [0, 9, 9, 9, 9, 9],
        ),
        (block, "gl_ClipDistance[1] = row - 1.0;", 2, [0, 9, 9, 9, 9, 9]),
        (block, "", 0, [9; 6]),
        ("", "\n#if 0\ngl_ClipDistance[0] = -1.0;\n#endif\n", 0, [9; 6]),
        ("", "gl_CullDistance[0] = -1.0;", 0, [0; 6]),
        (
            "",
            "gl_CullDistance[0] = row - 3.0; gl_ClipDistance[0] = row - 1.0;",
            1,
            [0, 9, 9, 9, 9, 9],
        ),
    ] {
        let effect = ShaderEffect::new(device, &vertex(globals, body), &fragment("", "9"))?;
        let found = columns(device, |device| cover(device, &effect))?;
        assert_eq!(
            (found, enabled(device)),
            ([expected.to_vec(), expected.to_vec()], Vec::from_iter(0..count)),
            "{body}"
        );
        common::fill(device, 0.0, Color::RED)?;
        assert_eq!(device.back_buffer_data()?, [Color::RED; 24]);
        assert_eq!(enabled(device), [0u32; 0]);
    }
    let unknown = vertex("", "gl_ClipDistance[int(sqrt(4.0))] = 1.0;");
    let outcome = ShaderEffect::new(device, &unknown, &fragment("", "9"));
    assert_refused(outcome, Unsupported, &["out float gl_ClipDistance[2];"]);
    Ok(())
}

#[test]
fn the_built_in_uniforms_have_the_devices_values() -> Result<()> {
    let device = &mut *common::device_with(options().with_samples(4));
    let red = "gl_DepthRange.diff * 100.0 + float(gl_NumSamples)";
    let effect = ShaderEffect::new(device, &vertex("", ""), &fragment("", red))?;
    let found = columns(device, |device| {
        device.set_viewport(Viewport::new(0, 0, 4, 6).with_min_depth(0.25).with_max_depth(0.75))?;
        cover(device, &effect)
    })?;
    assert_eq!(found, [[54; 6]; 2]);
    Ok(())
}

#[test]
fn the_compatibility_profiles_variables_work_or_are_refused() -> Result<()> {
    let device = &mut *common::device_with(options());
    device.set_rasterizer_state(RasterizerState::CULL_NONE)?;
    let old = |body: &str| {
        format!(
            "#version 120\nattribute vec4 cna_Position; void main() {{ gl_Position = cna_Position; {body} }}"
        )
    };
    let colored = "#version 120\nvoid main() { gl_FragColor = gl_Color; }";
    let sides = old("gl_FrontColor = vec4(1, 0, 0, 1); gl_BackColor = vec4(0, 0, 1, 1);");
    let effect = ShaderEffect::new(device, &sides, colored)?;
    let mut quad = full_quad(0.0, Color::WHITE);
    for expected in [Color::RED, Color::BLUE] {
        device.draw_primitives(&effect, strip(&quad))?;
        assert_eq!(common::pixel(device, 0, 0), expected);
        quad.swap(1, 2);
    }
    let unfed = ShaderEffect::new(device, &old("gl_FrontColor = gl_Color;"), colored);
    assert_refused(unfed, Unsupported, &["`gl_Color`", "cna_Color0"]);
    assert_refused(
        ShaderEffect::fragment(device, colored),
        Shader,
        &["`gl_Color`", "gl_FrontColor"],
    );
    Ok(())
}

#[test]
fn a_mistake_in_a_shader_that_is_rewritten_has_its_own_line() {
    let device = &mut *common::device_with(options());
    let source = "out vec4 c;\nvoid main() {\n  c = gl_FragCoord;\n  c += oops;\n}";
    assert_refused(ShaderEffect::fragment(device, source), Shader, &["line 4", "oops"]);
}

#[test]
fn every_stage_sees_the_drivers_macros_and_the_sources_lines() -> Result<()> {
    let device = &mut *common::device_with(options());
    for (version, condition, holds) in [
        ("450", "defined(GL_ARB_shader_image_size) && GL_ARB_shader_image_size == 1", true),
        ("450", "defined(GL_NO_such_extension) || defined(GL_ES)", false),
        ("450", "HAS(GL_ARB_gpu_shader5) && GL_core_profile && __VERSION__ == 450", true),
        ("450 compatibility", "defined(GL_compatibility_profile)", true),
        ("310 es", "GL_ES && __VERSION__ == 310 && !defined(GL_ARB_gpu_shader5)", true),
        ("450", "__LINE__ == 5 && __FILE__ == 0", true),
    ] {
        // Only a uniform that our own preprocessor has seen can be set if it is not used.
        let head = format!(
            "#version {version}\n#define HAS(name) (name > 0)\n\n#include \"cna/fog.glsl\"\n#if {condition}
            #define VALUE 7\nuniform highp int spare;\n#else\n#define VALUE 9\n#endif\n"
        );
        let head = if version.ends_with("es") { head.replace("#include", "//") } else { head };
        let value = if holds { 7 } else { 9 };
        let body = "layout(local_size_x = 1) in; buffer B { int d[]; }; uniform int far;
            void main() { d[0] = VALUE; }";
        assert_eq!(
            crate::bounds::run(device, &format!("{head}{body}"), &[0])?,
            [value],
            "{condition}"
        );

        let shaders = [
            vertex(&head, "row = float(VALUE);"),
            fragment(
                &format!("{head}precision highp float;"),
                "row * 10.0 + dFdy(gl_FragCoord.y) * float(VALUE)",
            ),
        ];
        let effect = ShaderEffect::new(device, &shaders[0], &shaders[1])?;
        assert_eq!(effect.set("spare", 1).is_ok(), holds, "{condition}");
        assert_eq!(columns(device, |device| cover(device, &effect))?, [[11 * value as u8; 6]; 2]);
    }
    let effect = ShaderEffect::new(
        device,
        &vertex("", "row = float(__LINE__);"),
        &fragment("", "row * 10.0 + __LINE__"),
    )?;
    assert_eq!(columns(device, |device| cover(device, &effect))?, [[32; 6]; 2]);
    Ok(())
}

#[test]
fn a_sprites_inputs_are_those_of_the_branch_that_the_driver_takes() -> Result<()> {
    let device = &mut *common::device_with(options());
    let source = "#ifdef GL_ARB_gpu_shader5\nlayout(location = 1) in vec4 tint;\n#else\nin vec4 none;\n#endif
        out vec4 c; void main() { c = tint; }";
    let effect = ShaderEffect::fragment(device, source)?;
    let mut batch = SpriteBatch::begin(device, SpriteOptions::new().with_effect(&effect))?;
    batch.fill_rectangle(Rectangle::new(0, 0, 1, 1), Color::CYAN)?;
    batch.end()?;
    assert_eq!(common::pixel(device, 0, 0), Color::CYAN);
    Ok(())
}
