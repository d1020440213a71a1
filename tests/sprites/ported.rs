//! The effect that the porting page takes from HLSL.

use std::f32::consts::FRAC_PI_2;

use cna_llgl::glam::Vec2;
use cna_llgl::*;

use crate::common;
use crate::{BLUE, GREEN, RED, WHITE, letters, sharp};

#[test]
fn the_ported_effect_ripples_and_tints() -> Result<()> {
    let device = &mut *common::device(4, 1);
    let (_, rest) = include_str!("../../docs/porting.md").split_once("```glsl").unwrap();
    let effect = ShaderEffect::fragment(device, rest.split_once("```").unwrap().0)?;
    let texture = Texture2D::new(device, 4, 1, &[RED, GREEN, BLUE, WHITE])?;
    // The row's v is a half, so the sine is at its top, and each pixel reads the next texel.
    effect.set("Time", 5.0 * FRAC_PI_2 - 3.0)?;
    common::draw_sprite(device, sharp().with_effect(&effect), &texture, Vec2::ZERO)?;
    assert_eq!(letters(device), "GBWR");
    effect.set("Tint", RED)?;
    common::draw_sprite(device, sharp().with_effect(&effect), &texture, Vec2::ZERO)?;
    assert_eq!(letters(device), "..RR");
    Ok(())
}
