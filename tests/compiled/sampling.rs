//! The texture instructions of models 2 and 3, and where a sampler's texture comes from.

use cna_llgl::glam::{Vec2, Vec4, Vec4Swizzles, vec2, vec4};
use cna_llgl::*;

use crate::builder::*;
use crate::common::{self, assert_refused};
use crate::probe::*;

/// An 8×8 mipmapped texture whose red is the level number divided by 5.
pub fn numbered_levels(device: &mut GraphicsDevice) -> Result<Texture2D> {
    let texture = Texture2D::empty(device, 8, 8, TextureOptions::new().with_mipmaps(true))?;
    for level in 0..4 {
        let texels = vec![Color::rgb(51 * level as u8, 0, 0); 64 >> (2 * level)];
        texture.set_region(device, level, None, &texels)?;
    }
    Ok(texture)
}

#[test]
fn each_instruction_samples_its_place_and_its_level() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    sample_by_point(device);
    let (ruler, levels, cube) = (ruler(device), numbered_levels(device)?, numbered_cube(device));
    let volume = Texture3D::empty(device, 1, 1, 2, TextureOptions::new())?;
    volume.set_data(device, &[Color::RED, Color::BLUE])?;
    let ([.., e, f], level) = (C, |level: f32| vec4(level / 5.0, 0.0, 0.0, 1.0));
    for (body, expected) in [
        ("texld r0, c4, s0", ruled(e.x, e.y)),
        ("texld r0, c4.zx, s0.wxyz", ruled(e.z, e.x).wxyz()),
        ("texldp r0, c5.zyxx, s0", ruled(f.z / f.x, f.y / f.x)),
        ("texldl r0, c0.xxxz, s1", level(2.0)),
        // A quarter of the texture to a pixel is two texels, and so level 1.
        ("mul r1, c1.y, c3.yxxx; texldd r0, c4, s1, r1, r1.yxzw", level(1.0)),
        ("mul r1.xy, vPos, c1.y; mov r1.zw, c0.z; texldb r0, r1, s1", level(3.0)),
        ("texld r0, c2.wxyz, s2", face_towards(C[2].wxy())),
        ("texld r0, c4, s3", vec4(0.0, 0.0, 1.0, 1.0)),
        ("texld r0, c4, s4", Vec4::W),
    ] {
        let declarations =
            "dcl vPos.xy; dcl_2d s0; dcl_2d s1; dcl_cube s2; dcl_volume s3; dcl_2d s4";
        let effect = pixel_effect(&format!("ps_3_0; {declarations}; {body}; mov oC0, r0"));
        let textures = [Texture::from(&ruler), (&levels).into(), (&cube).into(), (&volume).into()];
        textures
            .into_iter()
            .enumerate()
            .try_for_each(|(slot, each)| effect.set_slot_texture(slot, each))?;
        assert_close(result(device, &effect), expected, body);
    }
    Ok(())
}

#[test]
fn texkill_tests_the_components_of_its_mask() {
    let cases = [
        ("mov r0, c4; texkill r0", C[4]),
        ("mov r0, c3; texkill r0.xyw", C[3]),
        ("mov r0, c3; texkill r0", Vec4::ZERO),
        ("mov r0, c2.yzyw; texkill r0", Vec4::ZERO),
        ("mov r0, c4; texkill t2", Vec4::ZERO),
    ];
    check_pixel_shaders(&mut common::extended_device(1, 1), "ps_2_0; dcl t2", &cases);
}

#[test]
fn a_vertex_shader_samples_a_slot_of_its_own() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let states = [
        (TEXTURE_STATE, 0, Value::Named("Heights")),
        (169, 0, Value::Integer(1)),
        (170, 0, Value::Integer(1)),
    ];
    let parameters = [Variable::texture("Heights", TEXTURE), Variable::sampler("Terrain", &states)];
    let source = "vs_3_0; dcl_position v0; dcl_position o0; dcl_texcoord o1; dcl_2d s0; mov o0, v0; texldl o1, c4, s0";
    let scaled = pixel("ps_2_0; dcl t0; dcl_2d s0; texld r0, t0, s0; mul oC0, r0, t0", "");
    let effect = effect_of(&parameters, &[vertex(source, "c=c0:6 Terrain=s0"), scaled]);
    effect.set_texture("Heights", &ruler(device))?;
    effect.set_slot_texture(0, &common::solid(device, Color::rgb(255, 51, 0)))?;
    assert_close(result(device, &effect), ruled(C[4].x, C[4].y) * vec4(1.0, 0.2, 0.0, 1.0), "both");
    assert_eq!(device.sampler_states()[0], SamplerState::LINEAR_WRAP);
    Ok(())
}

fn named_sampler() -> CompiledEffect {
    let parameters = [
        Variable::texture("Map", TEXTURE),
        Variable::texture("Sky", TEXTURE_CUBE),
        Variable::sampler("MapSampler", &[(TEXTURE_STATE, 0, Value::Named("Map"))]),
    ];
    let shader = pixel("ps_2_0; dcl t0; dcl_2d s3; texld r0, t0, s3; mov oC0, r0", "MapSampler=s3");
    effect_of(&parameters, &[plain_vertex(), shader])
}

#[test]
fn a_sampler_reads_its_own_texture_or_its_parameter_or_its_slot_or_black() -> Result<()> {
    let (device, effect) = (&mut *common::extended_device(1, 1), named_sampler());
    let [red, lime, blue] =
        [Color::RED, Color::LIME, Color::BLUE].map(|color| common::solid(device, color));
    effect.set_slot_texture(3, &red)?;
    effect.set_texture("Map", &lime)?;
    effect.set_texture("MapSampler", &blue)?;
    assert_eq!(result(device, &effect), Color::BLUE.into());
    effect.parameter("MapSampler")?.clear_texture()?;
    assert_eq!(result(device, &effect), Color::LIME.into());
    assert!(effect.parameter("Map")?.texture().is_some());
    effect.parameter("Map")?.clear_texture()?;
    assert_eq!(result(device, &effect), Color::RED.into());
    effect.clear_slot_texture(3)?;
    assert_eq!(result(device, &effect), Color::BLACK.into());
    Ok(())
}

#[test]
fn a_colour_channel_that_the_format_lacks_is_one() -> Result<()> {
    let (device, effect) = (&mut *common::extended_device(1, 1), named_sampler());
    let mut dot =
        |format| Texture2D::empty(device, 1, 1, TextureOptions::new().with_format(format));
    let (single, pair) = (dot(SurfaceFormat::Single)?, dot(SurfaceFormat::Vector2)?);
    single.set_data(device, &[0.25f32])?;
    pair.set_data::<Vec2>(device, &[vec2(0.25, 0.5)])?;
    let red = common::solid(device, Color::RED);
    for (texture, expected) in [
        (single, vec4(0.25, 1.0, 1.0, 1.0)),
        (pair, vec4(0.25, 0.5, 1.0, 1.0)),
        (red, Color::RED.into()),
    ] {
        effect.set_texture("Map", &texture)?;
        assert_eq!(result(device, &effect), expected);
    }
    Ok(())
}

#[test]
fn a_texture_that_does_not_suit_is_refused_by_name() -> Result<()> {
    let (device, effect) = (&mut *common::extended_device(1, 1), named_sampler());
    let (kind, white) = (ErrorKind::InvalidArgument, device.white_texture().clone());
    assert_refused(effect.set_texture("Sky", &white), kind, &["`Sky`", "TextureCube", "Texture2D"]);
    assert_refused(effect.set_texture("c", &white), kind, &["`c` is a float4[6]"]);
    assert_refused(effect.set_slot_texture(16, &white), ErrorKind::OutOfRange, &["16", "15"]);
    effect.set_texture("Map", &numbered_cube(device))?;
    assert_refused(draw_quad(device, &effect), kind, &["`MapSampler`", "Texture2D", "TextureCube"]);
    let target = RenderTarget2D::new(device, 1, 1, RenderTargetOptions::new())?;
    effect.set_texture("Map", &target)?;
    device.set_render_target(&target)?;
    assert_refused(draw_quad(device, &effect), ErrorKind::InvalidOperation, &["`MapSampler`"]);
    Ok(())
}
