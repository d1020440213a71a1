//! GLSL as people write it.

use cna_llgl::glam::{Mat3, Vec2, Vec3};
use cna_llgl::*;

use crate::common::*;
use crate::shader_effect::shade;
use crate::*;

const GREEN_BODY: &str = "out vec4 c; void main() { c = vec4(0, 1, 0, 1); }";

/// Checks that a shader outputs the texture coordinate and the tint of a one-pixel sprite.
fn reads_the_sprite(device: &mut GraphicsDevice, source: &str) -> Result<()> {
    let effect = ShaderEffect::fragment(device, source).expect(source);
    let white = device.white_texture().clone();
    let sprite = Sprite::at(Vec2::ZERO).with_color(Color::rgb(0, 77, 0));
    device.clear(BLACK)?;
    draw_sprite(device, copying().with_effect(&effect), &white, sprite)?;
    assert!(distance(pixel(device, 0, 0), Color::rgb(128, 77, 0)) <= 1, "{source}");
    Ok(())
}

#[test]
fn every_version_of_glsl_and_glsl_es_shades_a_sprite() -> Result<()> {
    let old = "varying vec2 vTexCoord; varying vec4 vColor;
        void main() { gl_FragColor = vec4(vTexCoord.x, vColor.gba); }";
    let new = "in vec2 vTexCoord; flat in vec4 vColor; out vec4 c;
        void main() { c = vec4(vTexCoord.x, vColor.gba); }";
    let precision = "\n#ifdef GL_ES\nprecision mediump float;\n#endif\n";
    for center in [PixelCenter::OpenGl, PixelCenter::Direct3D9] {
        let device = &mut *device_with(DeviceOptions::new(1, 1).with_pixel_center(center));
        for (version, body) in [
            ("100", old),
            ("120", old),
            ("130", new),
            ("300 es", new),
            ("310 es", new),
            ("330 core", new),
        ] {
            reads_the_sprite(device, &format!("#version {version}{precision}{body}"))?;
        }
    }
    Ok(())
}

#[test]
fn inputs_are_found_by_name_or_location_in_any_mixture() -> Result<()> {
    let device = &mut *device(1, 1);
    for (inputs, uv, tint) in [
        ("layout(location = 0) in vec2 uv; in vec4 vColor;", "uv", "vColor"),
        ("in vec2 vTexCoord; layout(location = 1) in vec4 location;", "vTexCoord", "location"),
        (
            "layout(location = 1) in vec2 vTexCoord; layout(location = 0) in vec4 vColor;",
            "vTexCoord",
            "vColor",
        ),
        ("#define IN(n) layout(location = n) in\nIN(0) vec2 a; IN(2 - 1) vec4 b;", "a", "b"),
        (
            "#if 0\nlayout(location = 0) in vec4 b;\n#endif\nin vec2 vTexCoord; in vec4 vColor;",
            "vTexCoord",
            "vColor",
        ),
        (
            "in vec2 vTexCoord; in vec4 vColor; float f(in float location) { return 0.0; }",
            "vTexCoord",
            "vColor",
        ),
    ] {
        let main = format!(
            "layout(location = 0) out vec4 c; void main() {{ c = vec4({uv}.x, {tint}.gba); }}"
        );
        reads_the_sprite(device, &format!("{inputs}\n{main}"))?;
    }
    Ok(())
}

#[test]
fn a_branch_that_is_not_taken_has_no_effect_and_a_comment_ends_no_directive() -> Result<()> {
    let device = &mut *device(1, 1);
    for head in [
        "#ifdef MY_EDITOR\n#include \"mine.glsl\"\n#endif",
        "#ifdef GL_ES\n#version 300 es\n#endif",
        "#ifndef GL_ES\n#version 330\n#endif\n#if __VERSION__ != 330\n#error\n#endif",
        "#if 0\ndéjà vu\n#line 500\n#endif",
        "/*\n#include \"mine.glsl\"\n#version 100\n*/",
        "#define SUM 1.0 /* one\n and */ + 2.0\nconst float three = SUM;",
        "#version 330\n#define TWO \\\n 2.0\n// C:\\\nconst float two = TWO; float f() { return two; }",
        "#define included 1\n#define version 2",
    ] {
        for ending in ["\n", "\r\n", "\r"] {
            let source = format!("{head}\n// The rest.\n{GREEN_BODY}\n").replace('\n', ending);
            let effect = ShaderEffect::fragment(device, &source).expect(&source);
            assert_eq!(shade(device, &effect)?, GREEN);
            let line = format!("line {}:", head.lines().count() + 2);
            let broken = ShaderEffect::fragment(device, &source.replace("vec4(0", "vec5(0"));
            assert_refused(broken, ErrorKind::Shader, &[&line, "vec5"]);
        }
    }
    let renumbered = ShaderEffect::fragment(device, "#line 500\nvoid main() { nothing; }");
    assert_refused(renumbered, ErrorKind::Shader, &["line 500:"]);
    let taken = ShaderEffect::fragment(device, "#if 1\n#include \"mine.glsl\"\n#endif");
    assert_refused(taken, ErrorKind::Shader, &["line 2: there is no include \"mine.glsl\""]);
    Ok(())
}

#[test]
fn a_vertex_input_needs_a_location_whatever_hides_it() -> Result<()> {
    let device = &mut *device(1, 1);
    let compile = |device: &mut GraphicsDevice, head: &str| {
        let vertex = format!("{head}\nvoid main() {{ gl_Position = vec4(corner, 0, 1); }}");
        ShaderEffect::new(device, &vertex, GREEN_BODY)
    };
    for head in [
        "#define AT(n) layout(location = n)\nAT(0) in vec2 corner;",
        "#if 1\nlayout(location = 0) in vec2 corner;\n#else\nin vec2 corner;\n#endif",
        "layout(location = 0) in vec2 corner; in vec3 unread; void f(in vec2 corner);",
    ] {
        compile(device, head).expect(head);
    }
    for head in
        ["#define IN in\nIN vec2 corner;", "layout(location = 1) in vec2 uv; highp in vec2 corner;"]
    {
        assert_refused(compile(device, head), ErrorKind::Shader, &["`corner`", "location"]);
    }
    Ok(())
}

#[test]
fn only_what_is_declared_as_a_uniform_can_be_set_used_or_not() -> Result<()> {
    use ErrorKind::{InvalidArgument, OutOfRange};
    let device = &mut *device(1, 1);
    let source = "#define NAMED(name) uniform float u_##name;
        const int COUNT = 2;
        struct Lamp { vec3 color; float glow[COUNT]; };
        uniform Lamp sun, lamps[COUNT + 1];
        uniform mat3x3 turn;
        uniform sampler2D maps[2];
        NAMED(spare)
        #if 0
        uniform float gone;
        #endif
        out vec4 c;
        void main() { float local = 1.0; c = vec4(sun.color, local); }";
    let effect = ShaderEffect::fragment(device, source)?;
    effect.set("sun.color", Vec3::Y)?;
    effect.set("lamps[2].glow", &[1.0, 2.0])?;
    effect.set("turn", Mat3::IDENTITY)?;
    effect.set("u_spare", 1.0)?;
    let white = device.white_texture().clone();
    effect.set_texture("maps[1]", &white, SamplerState::POINT_WRAP)?;

    assert_refused(
        effect.set("sun", Vec3::X),
        InvalidArgument,
        &["struct", "[\"color\", \"glow\"]"],
    );
    assert_refused(effect.set("lamps", Vec3::X), InvalidArgument, &["`lamps[0]`"]);
    for name in ["sun.local", "sun.main", "lamps[3].color", "lamps.color", "gone", "COUNT", "Lamp"]
    {
        assert_refused(effect.set(name, 1.0), InvalidArgument, &["no parameter", name]);
    }
    assert_refused(effect.set("turn", 1.0), InvalidArgument, &["mat3", "float"]);
    assert_refused(effect.set("lamps[0].glow", &[1.0; 3]), OutOfRange, &["1 to 2"]);
    assert_refused(effect.set("maps[0]", 1), InvalidArgument, &["set_texture"]);
    for (name, words) in
        [("maps", "`maps[0]`"), ("maps[2]", "no parameter"), ("turn", "not a texture")]
    {
        let outcome = effect.set_texture(name, &white, SamplerState::POINT_WRAP);
        assert_refused(outcome, InvalidArgument, &[words]);
    }
    assert_eq!(shade(device, &effect)?, GREEN);
    Ok(())
}

#[test]
fn an_array_keeps_the_rest_of_its_initialiser() -> Result<()> {
    let device = &mut *device(1, 1);
    let source = "uniform float parts[] = float[](0.2, 0.4, 0.6, 0.8, 1.0); out vec4 c;
        void main() { c = vec4(parts[0], parts[1], parts[2], 1); }";
    let effect = ShaderEffect::fragment(device, source)?;
    effect.set("parts", 1.0)?;
    assert_eq!(shade(device, &effect)?, Color::rgb(255, 102, 153));
    effect.set("parts", &[0.0; 5])?;
    assert_refused(effect.set("parts", &[1.0; 6]), ErrorKind::OutOfRange, &["1 to 5"]);
    assert_refused(effect.set("parts[1]", 1.0), ErrorKind::InvalidArgument, &["set `parts`"]);
    assert_refused(effect.set("float", 1.0), ErrorKind::InvalidArgument, &["no parameter"]);
    assert_eq!(shade(device, &effect)?, BLACK);
    Ok(())
}

#[test]
fn a_source_of_many_thousand_lines_compiles() -> Result<()> {
    let device = &mut *device(1, 1);
    let lines: String =
        (0..5000).map(|n| format!("#define M{n} ({n} + 1)\nconst int c{n} = M{n};\n")).collect();
    let effect =
        ShaderEffect::fragment(device, &format!("{lines}uniform float last[c6];{GREEN_BODY}"))?;
    assert_refused(effect.set("last", &[0.0; 8]), ErrorKind::OutOfRange, &["1 to 7"]);
    Ok(())
}
