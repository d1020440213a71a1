//! MonoGame's MGFX.

use cna_llgl::glam::{Mat4, Vec2, Vec4, vec3, vec4};
use cna_llgl::*;

use crate::common::{self, assert_refused};
use crate::probe::*;
use crate::writer::{Writer, xnb};

const VERTEX: &str = "#ifdef GL_ES\r\nprecision highp float;\r\n#endif\r
uniform vec4 vs_uniforms_vec4[3];
uniform vec4 posFixup;
#define vs_c0 vs_uniforms_vec4[0]
attribute vec4 vs_v0;
attribute vec4 vs_v1;
varying vec4 vFrontColor;
varying vec4 vTexCoord0;
varying vec4 io_3_0;
void main() {
    gl_Position = vec4(dot(vs_v0, vs_c0), dot(vs_v0, vs_uniforms_vec4[1]), dot(vs_v0, vs_uniforms_vec4[2]), 1.0);
    vFrontColor = vs_v1;
    vTexCoord0 = vec4(0.3, 0.9, 0.0, 1.0);
    io_3_0 = vec4(0.0, 0.0, 4.0, 0.0);
    gl_Position.y = gl_Position.y * posFixup.y;
    gl_Position.xy += posFixup.zw * gl_Position.ww;
    gl_Position.z = gl_Position.z * 2.0 - gl_Position.w;
}";
pub const PIXEL: &str = "uniform vec4 ps_uniforms_vec4[3];
uniform sampler2D ps_s1;
varying vec4 io_3_0;
varying vec4 vTexCoord0;
varying vec4 vFrontColor;
#define ps_oC0 gl_FragColor
void main() {
    ps_oC0 = texture2D(ps_s1, vTexCoord0.xy) * ps_uniforms_vec4[2].x + vFrontColor * ps_uniforms_vec4[1].x;
    ps_oC0.z += io_3_0.z + gl_FragCoord.y;
}";

/// An MGFX file with two techniques. The first has both shaders and all states, and the second is for sprites.
pub fn file(version: u8, profile: u8, pixel: &str) -> Vec<u8> {
    let number = |file: Writer, n: i32| if version >= 10 { file.put(n) } else { file.put(n as u8) };
    let none = |file: Writer| number(file, 0);
    let shader = |file: Writer, is_vertex: u8, text: &str| {
        let file = file.put(is_vertex);
        if version >= 11 { file.text("a.fx").text("main") } else { file }.bytes(text.as_bytes())
    };
    let parameter = |file: Writer, kind: [u8; 2], name: &str, shape: [u8; 2], elements: i32| {
        number(none(file.put(kind).text(name).text("")).put(shape), elements)
    };
    let mut file = number(xnb().raw(b"MGFX").put([version, profile]).put(0), 2);
    file = none(number(file.text("vs_uniforms_vec4").put(48u16), 1)).put(0u16);
    file = number(number(file.text("ps_uniforms_vec4").put(48u16), 2), 1).put(0u16);
    file = number(number(file, 2).put(32u16), 2);
    file = shader(file, 1, VERTEX).raw(&[0, 1, 0, 2]);
    file = file.text("vs_v0").raw(&[0, 0, 0, 0]).text("vs_v1").raw(&[1, 0, 0, 0]);
    // One sampler, in slot 1, with mirrored U addressing and point filtering.
    file = shader(file, 0, pixel).raw(&[1, 0, 1, 1, 1, 2, 0, 1, 9, 8, 7, 6, 1]).put([4, 0, 0]);
    file = number(file.text("ps_s1").raw(&[3, 1, 1, 0]), 4);
    let columns = [1f32, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.25];
    file = none(parameter(file, [2, 3], "World", [4, 3], 0)).put(columns);
    file = parameter(file, [0, 3], "Weights", [1, 1], 2);
    file =
        none(file.each([0f32, 1.0], |file, n| none(parameter(file, [0, 3], "", [1, 1], 0)).put(n)));
    file = none(parameter(file, [0, 2], "Count", [1, 1], 0)).put(2f32);
    file = none(parameter(file, [3, 7], "Map", [0, 0], 0));
    file = number(none(number(file, 2).text("Mesh")), 1);
    file = number(number(none(file.text("P0")), 0), 1);
    file = file.raw(&[1, 0, 1, 0, 255, 255, 255, 255, 0, 0, 0, 15, 15, 15, 15]).put(i32::MAX);
    file = file
        .raw(&[1, 0, 0, 0, 0, 1, 2, 1])
        .put(0)
        .raw(&[0, 0, 0, 0])
        .put(-1)
        .put(0u8)
        .put(-1)
        .put(0u8);
    file = file.raw(&[1, 0]).put(0f32).raw(&[0, 1, 0]).put(0f32);
    file = number(none(file.text("Sprite")), 1);
    file = number(number(none(file.text("P0")), -1), 1).raw(&[0, 0, 0]);
    // The writer starts with two counts of its own.
    if version >= 10 { file.raw(b"MGFX") } else { file }.body().split_off(2)
}

#[test]
fn each_version_has_its_parameters_shaders_and_states() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let ruler = ruler(device);
    for version in 8..=11 {
        let effect = CompiledEffect::from_bytes(&file(version, 0, PIXEL))?;
        assert_eq!(
            (effect.parameter("World")?.floats()[11], effect.parameter("Count")?.integers()),
            (0.25, vec![2])
        );
        effect.set_texture("Map", &ruler)?;
        effect.set("Weights[1]", 0.5)?;
        // The quad moves up by half the target, and so covers the top row alone.
        effect.set("World", Mat4::from_translation(vec3(0.0, 1.0, 0.125)))?;
        let (colors, depths) = capture(device, 2, |device| draw_quad(device, &effect))?;
        let expected = 2.0 * ruled(0.3, 0.9) + 0.5 * vec4(0.2, 0.4, 0.6, 0.8) + 4.5 * Vec4::Z;
        assert_close(colors[0], expected, "the top");
        assert_eq!((colors[2], depths[0]), (Vec4::ZERO, 0.625));

        let blend = BlendState::OPAQUE.with_color_destination_blend(Blend::One);
        let depth = DepthStencilState::DEFAULT.with_depth_buffer_function(CompareFunction::Less);
        let states =
            (device.blend_state(), device.depth_stencil_state(), device.rasterizer_state());
        assert_eq!(states, (blend, depth, RasterizerState::CULL_NONE));
        let sampler = SamplerState::POINT_WRAP
            .with_address_u(TextureAddressMode::Mirror)
            .with_address_w(TextureAddressMode::Clamp)
            .with_border_color(Color::rgba(9, 8, 7, 6));
        assert_eq!(device.sampler_states()[1], sampler);
    }
    Ok(())
}

#[test]
fn a_pixel_shader_alone_shades_sprites() -> Result<()> {
    let (device, effect) =
        (&mut *common::device(1, 1), CompiledEffect::from_bytes(&file(10, 0, PIXEL))?);
    effect.set_technique("Sprite")?;
    effect.set_texture("Map", &common::solid(device, Color::rgb(51, 0, 0)))?;
    let (white, options) =
        (device.white_texture().clone(), SpriteOptions::new().with_compiled_effect(&effect));
    common::draw_sprite(
        device,
        options,
        &white,
        Sprite::at(Vec2::ZERO).with_color(Color::rgb(0, 80, 0)),
    )?;
    common::assert_near(common::pixel(device, 0, 0), Color::rgb(102, 80, 128));
    Ok(())
}

#[test]
fn other_platforms_versions_and_dialects_are_refused_by_name() {
    let read = |version, profile, pixel| CompiledEffect::from_bytes(&file(version, profile, pixel));
    let kind = ErrorKind::Unsupported;
    assert_refused(read(10, 1, PIXEL), kind, &["DirectX 11", "DesktopGL"]);
    assert_refused(read(10, 80, PIXEL), kind, &["Vulkan"]);
    assert_refused(read(7, 0, PIXEL), kind, &["version 7", "8 to 11"]);
    assert_refused(read(12, 0, PIXEL), kind, &["version 12"]);
    for line in [
        "#version 330",
        "uniform mat4 own;",
        "float x; uniform vec4 ps_floats[9];",
        "uniform vec4 ps_uniforms_vec4[2000];",
    ] {
        assert_refused(read(10, 0, line), kind, &[line]);
    }
    assert_refused(read(10, 0, "void main() {}\0"), ErrorKind::Content, &["plain text"]);
    let broken = read(10, 0, "void main() { gl_FragColor = missing; }").unwrap();
    assert_refused(
        broken.prepare(&mut common::device(1, 1)),
        ErrorKind::Shader,
        &["P0", "pixel shader", "missing"],
    );
}

#[test]
fn the_constants_of_a_sine_get_back_the_digits_that_the_file_lacks() -> Result<()> {
    // With six decimals, half a turn less π would come to −4.8e-7.
    let pixel = "const vec4 ps_c5 = vec4(0.159155, 0.5, 6.283185, -3.141593);
                 void main() { gl_FragColor = vec4((ps_c5.y * ps_c5.z + ps_c5.w) * 1e6, 16.283185, 0.0, 1.0); }";
    let effect = CompiledEffect::from_bytes(&file(10, 0, pixel))?;
    assert_eq!(result(&mut common::extended_device(1, 1), &effect), vec4(0.0, 16.283185, 0.0, 1.0));
    Ok(())
}
