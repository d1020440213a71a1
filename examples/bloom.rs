//! Bloom from render targets and custom effects. Hold Space to see the scene without it.

mod common;

use std::f32::consts::TAU;
use std::process::ExitCode;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, Game, GameOptions, GameTime, Key};
use cna_llgl::glam::{Vec2, Vec3, vec2, vec3};
use cna_llgl::*;

const WIDTH: u32 = 1280;
const HEIGHT: u32 = 720;
/// The glow is rendered at the screen's size divided by this.
const SHRINK: u32 = 4;

/// The bright pass: keeps what is above the threshold. Four bilinear taps average 4×4 source texels.
const BRIGHT: &str = "
uniform sampler2D colorMap;
uniform float threshold;
in vec2 vTexCoord;
out vec4 color;

void main() {
    vec2 texel = 1.0 / vec2(textureSize(colorMap, 0));
    color = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        vec4 tap = texture(colorMap, vTexCoord + texel * (vec2(i % 2, i / 2) * 2.0 - 1.0));
        color += max(tap - threshold, 0.0) / (4.0 * (1.0 - threshold));
    }
}";

/// One direction of a Gaussian blur.
const BLUR: &str = "
uniform sampler2D colorMap;
uniform vec2 stride;
uniform float weights[7];
in vec2 vTexCoord;
out vec4 color;

void main() {
    color = vec4(0.0);
    for (int i = -6; i <= 6; i++) {
        color += weights[abs(i)] * texture(colorMap, vTexCoord + stride * float(i));
    }
}";

const COMBINE: &str = "
uniform sampler2D colorMap;
uniform sampler2D glow;
uniform float strength;
in vec2 vTexCoord;
out vec4 color;

void main() {
    vec3 scene = texture(colorMap, vTexCoord).rgb;
    vec3 haze = 1.0 - exp(-strength * texture(glow, vTexCoord).rgb);
    color = vec4(scene + haze * (1.0 - scene), 1.0);
}";

struct Bloom {
    scene: RenderTarget2D,
    /// Ping-pong targets for the blur.
    small: [RenderTarget2D; 2],
    bright: ShaderEffect,
    blur: ShaderEffect,
    combine: ShaderEffect,
}

impl Bloom {
    fn load(device: &mut GraphicsDevice) -> Result<Self> {
        let plain = RenderTargetOptions::new();
        let scene = RenderTarget2D::new(device, WIDTH, HEIGHT, plain.with_samples(4))?;
        let mut small = || RenderTarget2D::new(device, WIDTH / SHRINK, HEIGHT / SHRINK, plain);
        let small = [small()?, small()?];
        let bright = ShaderEffect::fragment(device, BRIGHT)?;
        let blur = ShaderEffect::fragment(device, BLUR)?;
        let combine = ShaderEffect::fragment(device, COMBINE)?;

        let bell: [f32; 7] = std::array::from_fn(|i| (-((i * i) as f32) / 18.0).exp());
        let sum = 2.0 * bell.iter().sum::<f32>() - bell[0];
        blur.set("weights", &bell.map(|weight| weight / sum))?;
        bright.set("threshold", 0.35)?;
        combine.set_texture("glow", &small[0], SamplerState::LINEAR_CLAMP)?;
        Ok(Self { scene, small, bright, blur, combine })
    }
}

/// Three neon curves over a grid that is too dim to glow.
fn draw_neon(device: &mut GraphicsDevice, time: f32) -> Result<()> {
    device.clear(Color::rgb(8, 6, 20))?;
    let size = vec2(WIDTH as f32, HEIGHT as f32);
    let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
    for offset in (40..WIDTH).step_by(80).map(|offset| offset as f32) {
        batch.draw_line(vec2(offset, 0.0), vec2(offset, size.y), 2.0, Color::rgb(26, 24, 60))?;
        batch.draw_line(vec2(0.0, offset), vec2(size.x, offset), 2.0, Color::rgb(26, 24, 60))?;
    }
    let curves = [
        (-400.0, 5.0, vec3(1.0, 0.25, 0.6)),
        (0.0, 7.0, vec3(0.25, 0.85, 1.0)),
        (400.0, 3.0, vec3(1.0, 0.7, 0.2)),
    ];
    for (x, petals, color) in curves {
        let point = |step: u32| {
            let angle = step as f32 / 300.0 * TAU;
            let ring = Vec2::from_angle(2.0 * angle + time * 0.4) * 115.0;
            size / 2.0
                + Vec2::X * x
                + ring
                + Vec2::from_angle((2.0 - petals) * angle) * (55.0 + 15.0 * (time + x).sin())
        };
        for step in 0..300 {
            let pulse = (1.0 - (time * 0.3 - step as f32 / 300.0).rem_euclid(1.0)).powi(8);
            batch.draw_line(
                point(step),
                point(step + 1),
                3.0 + 5.0 * pulse,
                color.lerp(Vec3::ONE, pulse).into(),
            )?;
        }
    }
    Ok(batch.end()?)
}

/// Stretches `source` over the bound target, through `effect`.
fn apply(device: &mut GraphicsDevice, effect: &ShaderEffect, source: &Texture2D) -> Result<()> {
    let whole = device.viewport().bounds();
    let options = SpriteOptions::new().with_blend(BlendState::OPAQUE).with_effect(effect);
    let mut batch = SpriteBatch::begin(device, options)?;
    batch.draw(source, whole)?;
    Ok(batch.end()?)
}

impl Game for Bloom {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        let strength = if context.keyboard().is_down(Key::Space) { 0.0 } else { 6.0 };
        Ok(self.combine.set("strength", strength)?)
    }

    fn draw(&mut self, device: &mut GraphicsDevice, time: GameTime) -> Result<()> {
        device.set_render_target(&self.scene)?;
        draw_neon(device, time.total_seconds())?;
        device.set_render_target(&self.small[0])?;
        apply(device, &self.bright, &self.scene)?;
        for (source, direction) in [(0, Vec2::X), (1, Vec2::Y)] {
            device.set_render_target(&self.small[1 - source])?;
            self.blur.set("stride", direction / self.small[source].size().as_vec2())?;
            apply(device, &self.blur, &self.small[source])?;
        }
        device.set_back_buffer()?;
        apply(device, &self.combine, &self.scene)
    }
}

fn main() -> ExitCode {
    let options = GameOptions::new("Bloom", WIDTH, HEIGHT);
    common::run(
        options.with_device(|d| d.with_presentation_mode(PresentationMode::Letterbox)),
        Bloom::load,
    )
}
