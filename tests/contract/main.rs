//! CNA's capability contract under `Profile::Cna`, and the CNA bugs that must not be reproduced.

mod cna_bugs;
#[path = "../common/mod.rs"]
mod common;
mod lifetime;
mod model;
mod presentation;
mod refused_rows;
mod selection;
mod shader_effect;
mod shader_source;
mod supported_rows;
mod surface;
#[cfg_attr(target_os = "linux", path = "x11.rs")]
#[cfg_attr(windows, path = "win32.rs")]
mod system;
mod targets;
mod textures;

use cna_llgl::*;

const RED: Color = Color::RED;
const GREEN: Color = Color::LIME;
const BLUE: Color = Color::BLUE;
const BLACK: Color = Color::BLACK;
const WHITE: Color = Color::WHITE;

const PLAIN: RenderTargetOptions = RenderTargetOptions::new();
const PRESERVED: RenderTargetOptions = PLAIN.with_usage(RenderTargetUsage::PreserveContents);
/// llvmpipe lets samples leak half a pixel above and left of a scissor, so these cover whole pixels.
const SCISSORED: RasterizerState = RasterizerState::CULL_COUNTER_CLOCKWISE
    .with_scissor_test_enable(true)
    .with_multi_sample_anti_alias(false);

/// Copies texels as they are.
fn copying() -> SpriteOptions {
    SpriteOptions::new().with_blend(BlendState::OPAQUE).with_sampler(SamplerState::POINT_CLAMP)
}

/// A target that has been cleared to `color`, with the back buffer bound again.
fn target_of(device: &mut GraphicsDevice, width: u32, height: u32, color: Color) -> RenderTarget2D {
    let target = RenderTarget2D::new(device, width, height, PRESERVED).unwrap();
    device.set_render_target(&target).unwrap();
    device.clear(color).unwrap();
    device.set_back_buffer().unwrap();
    target
}

/// `inside` within the rectangle, and `outside` elsewhere.
fn picture(
    width: i32,
    height: i32,
    rectangle: Rectangle,
    inside: Color,
    outside: Color,
) -> Vec<Color> {
    let color = |index: i32| {
        if rectangle.contains((index % width, index / width).into()) { inside } else { outside }
    };
    (0..width * height).map(color).collect()
}

/// Texels that all differ.
fn pattern(count: u32, seed: u8) -> Vec<Color> {
    (0..count).map(|i| Color::rgba(i as u8, (i >> 8) as u8, seed, (i * 7) as u8)).collect()
}
