//! Sprites that a stock effect places and shades.

use cna_llgl::glam::camera::rh::proj::directx;
use cna_llgl::glam::{Mat4, Vec2, Vec3, vec2, vec3};
use cna_llgl::*;

use crate::common::{self, assert_refused};
use crate::{BLACK, BLUE, GREEN, RED, WHITE, letters, sharp};

#[test]
fn a_basic_effect_puts_sprites_in_perspective_with_their_own_textures_and_tints() -> Result<()> {
    let device = &mut *common::device(4, 4);
    let (white, flag) = (common::solid(device, WHITE), Texture2D::new(device, 1, 2, &[RED, BLUE])?);
    let mut effect = common::vertex_colors();
    effect.world = Mat4::from_scale(vec3(1.0, -1.0, -1.0));
    effect.projection = directx::perspective(90f32.to_radians(), 1.0, 0.5, 10.0);
    device.clear(BLACK)?;
    let options = sharp()
        .with_depth_stencil(DepthStencilState::DEFAULT)
        .with_transform(Mat4::from_translation(Vec3::NEG_X));
    let mut batch = SpriteBatch::begin(device, options.with_stock_effect(effect))?;
    // At a distance of 2 a unit is a pixel, and at 4 half of one.
    batch.draw(&flag, Sprite::at(vec2(1.0, -2.0)).with_depth(2.0))?;
    batch.draw(
        &white,
        Sprite::at(vec2(-3.0, -2.0)).with_scale(vec2(6.0, 4.0)).with_depth(4.0).with_color(GREEN),
    )?;
    batch.end()?;
    assert_eq!(letters(device), "..R. GGB. GGG. ....");
    Ok(())
}

#[test]
fn an_alpha_test_cuts_sprites_out_and_lighting_is_refused() -> Result<()> {
    let device = &mut *common::device(2, 1);
    let texture = Texture2D::new(device, 2, 1, &[Color::rgba(255, 0, 0, 100), BLUE])?;
    let mut effect = AlphaTestEffect::default();
    (effect.projection, effect.reference_alpha) =
        (directx::orthographic(0.0, 2.0, 1.0, 0.0, 0.0, 1.0), 128);
    device.clear(BLACK)?;
    common::draw_sprite(device, sharp().with_stock_effect(effect), &texture, Vec2::ZERO)?;
    assert_eq!(letters(device), ".B");

    let mut lit = BasicEffect::default();
    lit.lighting = Some(Lighting::DEFAULT);
    let drawn = common::draw_sprite(device, sharp().with_stock_effect(lit), &texture, Vec2::ZERO);
    assert_refused(drawn, ErrorKind::InvalidArgument, &["Normal"]);
    Ok(())
}
