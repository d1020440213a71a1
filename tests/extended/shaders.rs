//! Effects that output a value unchanged, for probing.

use cna_llgl::glam::{Vec3, Vec4};
use cna_llgl::*;

use crate::common::full_quad;
use crate::probes::strip;

const FLAT: &str = "in vec3 cna_Position; void main() { gl_Position = vec4(cna_Position, 1.0); }";

/// An effect for vertices that are already in clip space.
pub fn flat(device: &mut GraphicsDevice, fragment: &str) -> ShaderEffect {
    ShaderEffect::new(device, FLAT, fragment).unwrap()
}

pub fn cover(device: &mut GraphicsDevice, effect: &ShaderEffect) -> Result<()> {
    device.draw_primitives(effect, strip(&full_quad(0.0, Color::WHITE)))
}

/// Samples a texture into a float target, so that nothing is clamped or rounded.
pub struct Reader {
    effect: ShaderEffect,
    target: RenderTarget2D,
}

impl Reader {
    /// `sampler_type` is GLSL's.
    pub fn new(device: &mut GraphicsDevice, sampler_type: &str) -> Self {
        let at = if sampler_type == "sampler2D" { "at.xy" } else { "at" };
        let source = format!(
            "uniform {sampler_type} source; uniform vec3 at; uniform float level; out vec4 color;
             void main() {{ color = vec4(textureLod(source, {at}, level)); }}"
        );
        let options = RenderTargetOptions::new().with_format(SurfaceFormat::Vector4);
        let target = RenderTarget2D::new(device, 1, 1, options).unwrap();
        Self { effect: flat(device, &source), target }
    }

    pub fn bind(&self, texture: impl Into<Texture>, sampler: SamplerState) -> &Self {
        self.effect.set_texture("source", texture, sampler).unwrap();
        self
    }

    pub fn read(&self, device: &mut GraphicsDevice, at: Vec3, level: u32) -> Vec4 {
        self.effect.set("at", at).unwrap();
        self.effect.set("level", level as f32).unwrap();
        device.set_render_target(&self.target).unwrap();
        cover(device, &self.effect).unwrap();
        device.set_back_buffer().unwrap();
        self.target.data(device).unwrap()[0]
    }

    pub fn color(&self, device: &mut GraphicsDevice, at: Vec3, level: u32) -> Color {
        self.read(device, at, level).into()
    }
}
