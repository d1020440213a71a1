//! `ShaderEffect` on a `SpriteBatch`.

use cna_llgl::glam::{IVec2, Mat2, Mat3, Mat4, UVec3, Vec2, Vec3, vec2, vec3};
use cna_llgl::*;

use crate::common::*;
use crate::*;

/// Shades pixel (0, 0) with a white sprite, and reads it.
pub fn shade(device: &mut GraphicsDevice, effect: &ShaderEffect) -> Result<Color> {
    let white = device.white_texture().clone();
    draw_sprite(device, copying().with_effect(effect), &white, Vec2::ZERO)?;
    Ok(pixel(device, 0, 0))
}

const FLAT: &str = "uniform vec4 paint; out vec4 c; void main() { c = paint; }";

#[test]
fn each_batch_and_each_immediate_draw_sees_its_own_value() -> Result<()> {
    let mut device = device(4, 1);
    let (effect, white) = (ShaderEffect::fragment(&mut device, FLAT)?, solid(&mut device, WHITE));
    for (x, color) in [(0.0, RED), (1.0, GREEN)] {
        effect.set("paint", color)?;
        draw_sprite(&mut device, copying().with_effect(&effect), &white, vec2(x, 0.0))?;
    }
    let mut batch = SpriteBatch::begin(
        &mut device,
        copying().with_effect(&effect).with_sort_mode(SpriteSortMode::Immediate),
    )?;
    for (x, color) in [(2.0, BLUE), (3.0, WHITE)] {
        effect.set("paint", color)?;
        batch.draw(&white, vec2(x, 0.0))?;
    }
    batch.end()?;
    assert_eq!(device.back_buffer_data()?, [RED, GREEN, BLUE, WHITE]);
    Ok(())
}

#[test]
fn two_effects_of_one_source_keep_their_own_values() -> Result<()> {
    let mut device = device(1, 1);
    let [a, b] = [RED, BLUE].map(|color| {
        let effect = ShaderEffect::fragment(&mut device, FLAT).unwrap();
        effect.set("paint", color).map(|()| effect).unwrap()
    });
    assert_eq!([&a, &b, &a].map(|effect| shade(&mut device, effect).unwrap()), [RED, BLUE, RED]);
    Ok(())
}

#[test]
fn every_type_arrives_alone_and_in_a_block() -> Result<()> {
    let members = "float f; ivec2 i; uvec3 u; bool b; mat2 m2; mat3 m3; mat4 m4; vec3 list[3]; Lamp lamps[2];";
    let plain = members.split_inclusive(';').map(|member| format!("uniform {member}")).collect();
    let mut device = device(1, 1);
    for declarations in [
        plain,
        format!("uniform B {{ {members} }};"),
        format!("layout(std140, row_major) uniform B {{ {members} }};"),
    ] {
        let source = format!(
            "struct Lamp {{ vec2 at; float glow; }};
            {declarations}
            out vec4 c;
            void main() {{
                c = vec4(f + float(i.y + int(u.z)) + (b ? 8.0 : 0.0), m2[1].x + m3[2].y + m4[3].z,
                         list[0].x + list[1].y + list[2].z, lamps[0].at.y + lamps[1].glow) / 255.0;
            }}"
        );
        let effect = ShaderEffect::fragment(&mut device, &source)?;
        effect.set("f", 1.0)?;
        effect.set("i", IVec2::new(0, -2))?;
        effect.set("u", UVec3::new(0, 0, 20))?;
        effect.set("b", true)?;
        effect.set("m2", Mat2::from_cols_array(&std::array::from_fn(|i| i as f32)))?;
        effect.set("m3", Mat3::from_cols_array(&std::array::from_fn(|i| i as f32)))?;
        effect.set("m4", Mat4::from_cols_array(&std::array::from_fn(|i| i as f32)))?;
        effect.set("list", &[Vec3::ONE, vec3(0.0, 10.0, 0.0), vec3(0.0, 0.0, 100.0)])?;
        effect.set("list", vec3(5.0, 0.0, 0.0))?;
        effect.set("lamps[0].at", vec2(0.0, 30.0))?;
        effect.set("lamps[1].glow", 40.0)?;
        assert_eq!(
            shade(&mut device, &effect)?,
            Color::rgba(27, 2 + 7 + 14, 115, 70),
            "{declarations}"
        );
    }
    Ok(())
}

#[test]
fn several_textures_have_their_own_samplers() -> Result<()> {
    let mut device = device(1, 1);
    let source = "uniform sampler2D colorMap, extra[2]; out vec4 c; void main() {
        vec2 uv = vec2(1.25, 0.5);
        c = vec4(texture(colorMap, uv).r, texture(extra[0], uv).g, texture(extra[1], uv).b, 1);
    }";
    let effect = ShaderEffect::fragment(&mut device, source)?;
    let ramp =
        Texture2D::new(&mut device, 2, 1, &[Color::rgb(10, 20, 30), Color::rgb(40, 50, 60)])?;
    effect.set_texture("extra[0]", &ramp, SamplerState::POINT_WRAP)?;
    assert_refused(shade(&mut device, &effect), ErrorKind::InvalidOperation, &["extra[1]"]);
    effect.set_texture("extra[1]", &ramp, SamplerState::POINT_CLAMP)?;
    drop(ramp);
    assert_eq!(shade(&mut device, &effect)?, Color::rgb(255, 20, 60));
    Ok(())
}

#[test]
fn a_fragment_effect_gets_the_sprite_matrix_and_inputs_by_name_or_location() -> Result<()> {
    let mut device = device(6, 2);
    let white = solid(&mut device, WHITE);
    for inputs in [
        "in vec2 vTexCoord; in vec4 vColor;",
        "layout(location = 0) in vec2 vTexCoord; layout (location=1) in vec4 vColor;",
    ] {
        let source = format!(
            "{inputs} uniform vec2 cna_ViewportSize; out vec4 c;
            void main() {{ c = vec4(vTexCoord.x, vColor.g, cna_ViewportSize.x / 255.0, 1); }}"
        );
        let effect = ShaderEffect::fragment(&mut device, &source)?;
        let transform =
            Mat4::from_translation(vec3(3.0, 1.0, 0.0)) * Mat4::from_scale(vec3(2.0, 1.0, 1.0));
        device.clear(BLACK)?;
        let sprite = Sprite::at(Vec2::ZERO).with_color(Color::rgb(0, 77, 0));
        draw_sprite(
            &mut device,
            copying().with_effect(&effect).with_transform(transform),
            &white,
            sprite,
        )?;
        assert_near(pixel(&mut device, 3, 1), Color::rgb(64, 77, 6));
        assert_near(pixel(&mut device, 4, 1), Color::rgb(191, 77, 6));
        assert_eq!(device.back_buffer_data()?.iter().filter(|&&color| color == BLACK).count(), 10);
    }
    Ok(())
}

#[test]
fn a_bom_and_crlf_are_fine_and_an_error_gives_the_users_line() -> Result<()> {
    let mut device = device(1, 1);
    for first in ["#version 330 core", "// grün", "#include \"cna/fog.glsl\""] {
        let source = |name: &str| {
            format!(
                "\u{FEFF}{first}\r\nout vec4 c;\r\nvoid main() {{ c = {name}(0, 1, 0, 1); }}\r\n"
            )
        };
        let effect = ShaderEffect::fragment(&mut device, &source("vec4"))?;
        assert_eq!(shade(&mut device, &effect)?, GREEN);
        assert_refused(
            ShaderEffect::fragment(&mut device, &source("vec5")),
            ErrorKind::Shader,
            &["fragment shader, line 3:", "vec5"],
        );
    }
    let vertex = "/* one\ntwo */\n#version 450\n\nvoid main() { gl_Position = nothing; }";
    assert_refused(
        ShaderEffect::new(&mut device, vertex, FLAT),
        ErrorKind::Shader,
        &["vertex shader, line 5:"],
    );
    Ok(())
}

#[test]
fn a_shader_that_cannot_work_is_refused_with_its_cause() {
    use ErrorKind::{OutOfRange, Shader, Unsupported};
    let mut device = device(1, 1);
    let using = |declaration: &str, value: &str| {
        format!("{declaration} out vec4 c; void main() {{ c = vec4({value}); }}")
    };
    for (source, kind, cause) in [
        (String::new(), Shader, ""),
        (format!("{FLAT}\n\0"), Shader, "line 2: U+0000"),
        (format!("#include \"/etc/passwd\"\n{FLAT}"), Shader, "cna/lighting.glsl"),
        (using("in vec4 tint;", "tint"), Shader, "tint"),
        (using("uniform double d;", "d"), Unsupported, "`d`"),
        (using("uniform usampler2D u;", "texture(u, vec2(0))"), Unsupported, "`u`"),
        (using("buffer S { float s; };", "s"), Unsupported, "storage"),
        (
            using("uniform sampler2D t[17]; uniform int i;", "texture(t[i], vec2(0))"),
            OutOfRange,
            "17 textures",
        ),
        (" ".repeat(1 << 21), OutOfRange, "1048576"),
    ] {
        let outcome = ShaderEffect::fragment(&mut device, &source);
        assert!(outcome.is_err(), "this was accepted: {source:.200}");
        assert_refused(outcome, kind, &[cause]);
    }
    let unplaced = "in vec2 corner; void main() { gl_Position = vec4(corner, 0, 1); }";
    assert_refused(
        ShaderEffect::new(&mut device, unplaced, FLAT),
        Shader,
        &["`corner`", "location"],
    );
}

#[test]
fn a_wrong_name_type_or_length_is_refused_and_the_value_stays() -> Result<()> {
    use ErrorKind::{InvalidArgument, OutOfRange};
    let mut device = device(1, 1);
    let source =
        "uniform vec4 paint = vec4(0, 0, 1, 1); uniform float gains[4]; uniform float unused;
        uniform sampler2D colorMap; out vec4 c;
        void main() { c = paint * texture(colorMap, vec2(0)) + gains[1]; }";
    let effect = ShaderEffect::fragment(&mut device, source)?;
    assert_refused(
        effect.set("pain", RED),
        InvalidArgument,
        &["\"pain\"", "[\"colorMap\", \"gains\", \"paint\"]"],
    );
    assert_refused(effect.set("paint", Vec3::ONE), InvalidArgument, &["vec4", "vec3"]);
    assert_refused(effect.set("paint", &[RED; 2]), OutOfRange, &["2 elements", "1 to 1"]);
    assert_refused(effect.set("gains", &[1.0; 5]), OutOfRange, &["5 elements", "1 to 4"]);
    assert_refused(effect.set("colorMap", 1), InvalidArgument, &["set_texture"]);
    assert_refused(
        effect.set_texture("paint", device.white_texture(), SamplerState::POINT_WRAP),
        InvalidArgument,
        &["not a texture"],
    );
    // The compiler may remove these, but the shader declares them.
    effect.set("unused", 1.0)?;
    effect.set("gains", &[0.0; 4])?;
    assert_eq!(shade(&mut device, &effect)?, BLUE, "the shader's own initial value stands");
    Ok(())
}
