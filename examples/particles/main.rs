//! A million particles, updated by a compute shader and drawn from the same buffer, so they never pass through
//! the CPU. Hold the left mouse button to attract them, or the right to repel them.
//!
//! A software rasterizer gets a tenth as many. `PARTICLES=N` sets the number.

#[path = "../common/mod.rs"]
mod common;

use std::process::ExitCode;

use cna_llgl::anyhow::{Context as _, Result};
use cna_llgl::game::{Context, Game, GameOptions, GameTime, MouseButton};
use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::*;

const WIDTH: u32 = 1280;
const HEIGHT: u32 = 720;

/// The memory layout matches the compute shader's `Particle`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[bytemuck(crate = "cna_llgl::bytemuck")]
#[repr(C)]
struct Particle {
    position: Vec2,
    velocity: Vec2,
}

impl Vertex for Particle {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[
        VertexElement::new(0, VertexElementFormat::Vector2, VertexElementUsage::Position),
        VertexElement::new(
            8,
            VertexElementFormat::Vector2,
            VertexElementUsage::TextureCoordinate(0),
        ),
    ]);
}

const PLACE: &str = "
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 velocity;
uniform vec2 cna_ViewportSize;
uniform float brightness;
out vec3 light;

void main() {
    gl_Position = vec4(position.x * cna_ViewportSize.y / cna_ViewportSize.x, position.y, 0.0, 1.0);
    light = brightness * mix(vec3(0.1, 0.35, 1.0), vec3(1.0, 0.4, 0.12), smoothstep(0.1, 0.5, length(velocity)));
}";

const GLOW: &str = "in vec3 light; out vec4 color; void main() { color = vec4(light, 1.0); }";

/// Tone-maps the accumulated light to a displayable colour.
const EXPOSE: &str = "
uniform sampler2D colorMap;
in vec2 vTexCoord;
out vec4 color;

void main() { color = vec4(sqrt(1.0 - exp(-texture(colorMap, vTexCoord).rgb)), 1.0); }";

struct Particles {
    particles: VertexBuffer<Particle>,
    step: ComputeEffect,
    glow: ShaderEffect,
    expose: ShaderEffect,
    light: RenderTarget2D,
    font: SpriteFont,
    /// The number of particles near the pointer: the GPU counter, a pending readback, and the last result.
    counter: StorageBuffer<u32>,
    counting: Option<Readback<u32>>,
    near_pointer: u32,
}

impl Particles {
    fn load(device: &mut GraphicsDevice) -> Result<Self> {
        let count: u32 = match std::env::var("PARTICLES") {
            Ok(text) => text
                .parse()
                .with_context(|| format!("PARTICLES needs a whole number, not {text:?}"))?,
            Err(_) if device.is_software() => 100_000,
            Err(_) => 1_000_000,
        };
        let (particles, counter) =
            (VertexBuffer::empty(device, count)?, StorageBuffer::empty(device, 1)?);
        particles.set_name(device, "Particles")?;
        let step = ComputeEffect::new(device, include_str!("move.comp"))?;
        step.set_buffer("Particles", &particles)?;
        step.set_buffer("Counts", &counter)?;
        step.set("restart", true)?;
        let glow = ShaderEffect::new(device, PLACE, GLOW)?;
        glow.set("brightness", 1e5 / count as f32)?;
        let options = RenderTargetOptions::new().with_format(SurfaceFormat::HalfVector4);
        Ok(Self {
            particles,
            step,
            glow,
            expose: ShaderEffect::fragment(device, EXPOSE)?,
            light: RenderTarget2D::new(device, WIDTH, HEIGHT, options)?,
            font: SpriteFont::built_in(20.0)?,
            counter,
            counting: None,
            near_pointer: 0,
        })
    }

    fn advance(&mut self, device: &mut GraphicsDevice, time: GameTime) -> Result<()> {
        self.step.set("time", time.total_seconds())?;
        self.step.set("step", time.elapsed_seconds().min(0.05))?;
        self.counter.set_data(device, 0, &[0])?;
        device.dispatch(&self.step, self.step.groups_for([self.particles.vertex_count(), 1, 1]))?;
        self.step.set("restart", false)?;

        match &self.counting {
            None => self.counting = Some(self.counter.read_back(device, 0..1)?),
            Some(read) => {
                if let Some(counts) = read.poll(device)? {
                    (self.near_pointer, self.counting) = (counts[0], None);
                }
            }
        }
        Ok(())
    }
}

impl Game for Particles {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        let (mouse, half) = (context.mouse(), vec2(WIDTH as f32, HEIGHT as f32) / 2.0);
        let held = |button: MouseButton| f32::from(mouse.is_down(button));
        if let Some(position) = mouse.position() {
            self.step.set("pointer", (position - half) / vec2(half.y, -half.y))?;
        }
        Ok(self.step.set("pull", 1.5 * (held(MouseButton::Left) - held(MouseButton::Right)))?)
    }

    fn draw(&mut self, device: &mut GraphicsDevice, time: GameTime) -> Result<()> {
        device.push_debug_group("Move")?;
        self.advance(device, time)?;
        device.pop_debug_group()?;

        device.push_debug_group("Draw")?;
        device.set_render_target(&self.light)?;
        device.set_blend_state(BlendState::ADDITIVE)?;
        device.draw_primitives(
            &self.glow,
            Primitives::new(PrimitiveType::PointList, &self.particles),
        )?;
        device.set_back_buffer()?;
        device.pop_debug_group()?;

        let options = SpriteOptions::new().with_blend(BlendState::OPAQUE).with_effect(&self.expose);
        let mut batch = SpriteBatch::begin(device, options)?;
        batch.draw(&self.light, Vec2::ZERO)?;
        batch.end()?;
        let (count, near) = (self.particles.vertex_count(), self.near_pointer);
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        batch.draw_string(
            &self.font,
            &format!("{count} particles, {near} near the pointer"),
            vec2(16.0, 12.0),
        )?;
        Ok(batch.end()?)
    }
}

fn main() -> ExitCode {
    let options = GameOptions::new("Particles", WIDTH, HEIGHT)
        .with_profile(Profile::Extended)
        .with_device(|device| device.with_presentation_mode(PresentationMode::Letterbox));
    common::run(options, Particles::load)
}
