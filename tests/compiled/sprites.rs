//! Compiled effects on a `SpriteBatch`, in the `Cna` profile.

use cna_llgl::glam::{Mat4, Vec2, Vec3, Vec4, camera::rh, vec2};
use cna_llgl::*;

use crate::builder::*;
use crate::common::{self, assert_near, assert_refused};
use crate::probe::draw_quad;

pub const TINTED: &str =
    "ps_2_0; dcl v0; dcl t0; dcl_2d s0; texld r0, t0, s0; mul r0, r0, v0; mul oC0, r0, c0";

/// Texel times tint times `Scale`, which is 1 at first.
pub fn scaling() -> Fx {
    let parameters = [
        Variable::numbers("Scale", FLOAT, [1, 4], &[1.0; 4]),
        Variable::texture("Map", TEXTURE),
        Variable::sampler("S", &[(TEXTURE_STATE, 0, Value::Named("Map"))]),
    ];
    Fx::new(&parameters).pass(&[pixel(TINTED, "Scale=c0 S=s0")])
}

#[test]
fn a_pixel_shader_gets_each_sprites_texture_tint_and_place() -> Result<()> {
    let (device, effect) = (&mut *common::device(4, 1), scaling().effect());
    let pair = Texture2D::new(device, 2, 1, &[Color::YELLOW, Color::CYAN])?;
    let white = device.white_texture().clone();
    effect.set("Scale", Vec4::new(1.0, 0.4, 1.0, 1.0))?;
    effect.set_texture("Map", &common::solid(device, Color::RED))?;
    let options = SpriteOptions::new()
        .with_compiled_effect(&effect)
        .with_transform(Mat4::from_translation(Vec3::X));
    let mut batch = SpriteBatch::begin(device, options)?;
    batch.draw(&pair, Vec2::ZERO)?;
    batch.draw(&white, Sprite::at(vec2(2.0, 0.0)).with_color(Color::rgb(0, 255, 51)))?;
    batch.end()?;
    let expected =
        [Color::BLACK, Color::rgb(255, 102, 0), Color::rgb(0, 102, 255), Color::rgb(0, 102, 51)];
    device
        .back_buffer_data()?
        .into_iter()
        .zip(expected)
        .for_each(|(seen, expected)| assert_near(seen, expected));
    Ok(())
}

#[test]
fn a_batch_uses_the_values_that_stand_when_it_draws() -> Result<()> {
    let (device, effect) = (&mut *common::device(2, 1), scaling().effect());
    let white = device.white_texture().clone();
    for (mode, first) in
        [(SpriteSortMode::Immediate, Color::RED), (SpriteSortMode::Deferred, Color::BLUE)]
    {
        let mut batch = SpriteBatch::begin(
            device,
            SpriteOptions::new().with_compiled_effect(&effect).with_sort_mode(mode),
        )?;
        for (x, color) in [(0.0, Color::RED), (1.0, Color::BLUE)] {
            effect.set("Scale", color)?;
            batch.draw(&white, vec2(x, 0.0))?;
        }
        batch.end()?;
        assert_eq!(device.back_buffer_data()?, [first, Color::BLUE]);
    }
    Ok(())
}

#[test]
fn a_vertex_shader_places_sprites_by_its_own_matrix_and_needs_no_pixel_shader() -> Result<()> {
    let device = &mut *common::device(4, 1);
    let source = "vs_2_0; dcl_position v0; dcl_color v1; dcl_texcoord v2; m4x4 oPos, v0, c0; mov oD0, v1; mov oT0, v2";
    let effect = Fx::new(&[Variable::floats("MatrixTransform", 4, 4)])
        .pass(&[vertex(source, "MatrixTransform=c0:4")])
        .effect();
    let camera = Mat4::from_translation(Vec3::X);
    effect.set(
        "MatrixTransform",
        rh::proj::directx::orthographic(0.0, 4.0, 1.0, 0.0, 0.0, 1.0) * camera,
    )?;
    let pair = Texture2D::new(device, 2, 1, &[Color::YELLOW, Color::CYAN])?;
    let options = SpriteOptions::new().with_compiled_effect(&effect).with_transform(camera);
    common::draw_sprite(device, options, &pair, Sprite::at(Vec2::ZERO).with_color(Color::MAGENTA))?;
    assert_eq!(device.back_buffer_data()?, [Color::BLACK, Color::RED, Color::BLUE, Color::BLACK]);
    Ok(())
}

#[test]
fn a_batch_draws_every_pass_or_the_one_that_it_is_given() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let pass = |color: &str| [pixel(&format!("ps_3_0; def c0, {color}, 1; mov oC0, c0"), "")];
    let effect = Fx::new(&[]).technique("Two", &[], &[&pass("1, 0, 0"), &pass("0, 0, 1")]).effect();
    let (white, adding) =
        (device.white_texture().clone(), SpriteOptions::new().with_blend(BlendState::ADDITIVE));
    let second = adding.clone().with_effect_pass(&effect.technique("Two")?.pass("P1")?);
    for (options, expected) in
        [(adding.with_compiled_effect(&effect), Color::MAGENTA), (second, Color::BLUE)]
    {
        device.clear(Color::BLACK)?;
        common::draw_sprite(device, options, &white, Vec2::ZERO)?;
        assert_eq!(device.back_buffer_data()?, [expected]);
    }
    Ok(())
}

#[test]
fn other_geometry_needs_the_extended_profile_and_a_vertex_shader() {
    let effect = scaling().effect();
    assert_refused(
        draw_quad(&mut common::device(1, 1), &effect),
        ErrorKind::Unsupported,
        &["CustomEffects3D"],
    );
    let outcome = draw_quad(&mut common::extended_device(1, 1), &effect);
    assert_refused(
        outcome,
        ErrorKind::InvalidOperation,
        &["P0", "no vertex shader", "SpriteBatch"],
    );
}

#[test]
fn a_mesh_in_the_batch_is_shaded_as_its_sprites_are() -> Result<()> {
    let (device, effect) = (&mut *common::device(2, 1), scaling().effect());
    let white = device.white_texture().clone();
    effect.set("Scale", Color::YELLOW)?;
    let corners = [vec2(0.0, -4.0), vec2(1.0, 0.5), vec2(0.0, 4.0)];
    let triangle = corners.map(|corner| Vertex2D::new(corner, Color::CYAN));
    let mut batch = SpriteBatch::begin(device, SpriteOptions::new().with_compiled_effect(&effect))?;
    batch.draw_mesh(Mesh2D::new(&triangle))?;
    batch.draw(&white, Vec2::X)?;
    batch.end()?;
    assert_eq!(device.back_buffer_data()?, [Color::LIME, Color::YELLOW]);
    Ok(())
}
