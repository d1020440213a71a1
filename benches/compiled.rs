//! What a draw costs with a compiled effect, beside a `ShaderEffect`: `cargo bench --bench compiled`.
//!
//! Each draw has a matrix of its own. It runs on the null renderer, and then on OpenGL with every
//! triangle outside the view.

#[path = "../tests/compiled/assembler.rs"]
mod assembler;
#[allow(dead_code, reason = "this needs a part of it")]
#[path = "../tests/compiled/builder.rs"]
mod builder;

use std::time::Instant;

use builder::*;
use cna_llgl::glam::{Mat4, Vec3};
use cna_llgl::*;

const DRAWS: usize = 2000;
const ROUNDS: usize = 200;

const VERTEX: &str = "uniform mat4 Matrix; in vec4 cna_Position, cna_Color0; out vec4 tint;
    void main() { gl_Position = Matrix * cna_Position; tint = cna_Color0; }";
const PLAIN: &str = "in vec4 tint; out vec4 color; void main() { color = tint; }";
const TEXTURED: &str = "uniform sampler2D Map; in vec4 tint; out vec4 color; void main() { color = texture(Map, tint.xy); }";

/// The same in bytecode. `preshader` works on the matrix.
fn compiled(is_textured: bool, preshader: &str) -> CompiledEffect {
    let source = "vs_2_0; dcl_position v0; dcl_color v1; m4x4 oPos, v0, c0; mov oT0, v1";
    let first =
        shader_with_preshader(source, "Matrix=c0:4", &expression(preshader, &[], "Matrix=c0:4"));
    let second = match is_textured {
        true => pixel("ps_2_0; dcl t0; dcl_2d s0; texld r0, t0, s0; mov oC0, r0", "S=s0"),
        false => pixel("ps_2_0; dcl t0; mov oC0, t0", ""),
    };
    let states = [(TEXTURE_STATE, 0, Value::Named("Map")), (165, 0, Value::Integer(3))];
    let parameters = [
        Variable::floats("Matrix", 4, 4),
        Variable::texture("Map", TEXTURE),
        Variable::sampler("S", &states),
    ];
    Fx::new(&parameters).pass(&[(VERTEX_SHADER, 0, Value::Code(first)), second]).effect()
}

/// The nanoseconds of one draw in one frame.
fn frame(
    device: &mut GraphicsDevice,
    effect: &dyn Effect,
    set: impl Fn(Mat4) -> Result<()>,
) -> Result<f64> {
    let corners =
        [Vec3::X, Vec3::Y, Vec3::Z].map(|corner| VertexPositionColor::new(corner, Color::RED));
    let (triangle, start) = (VertexBuffer::new(device, &corners)?, Instant::now());
    for step in 0..DRAWS {
        set(Mat4::from_translation(Vec3::X * (step + 2) as f32))?;
        device.draw_primitives(effect, Primitives::new(PrimitiveType::TriangleList, &triangle))?;
    }
    device.present().map(|()| start.elapsed().as_secs_f64() * 1e9 / DRAWS as f64)
}

fn main() -> Result<()> {
    for renderer in [Renderer::Null, Renderer::OpenGl] {
        let options =
            DeviceOptions::new(64, 64).with_profile(Profile::Extended).with_renderer(renderer);
        let device =
            &mut GraphicsDevice::hidden(options).or_else(|_| GraphicsDevice::headless(options))?;
        println!("{:?} on {:?}, in ns a draw:", device.renderer(), device.driver());
        for (title, is_textured, preshader) in [
            ("a matrix", false, ""),
            ("a matrix and a texture", true, ""),
            ("a matrix that a preshader reads", false, "rcp r0, c0; mul.s4 o16, r0, c4"),
        ] {
            let glsl =
                ShaderEffect::new(device, VERTEX, if is_textured { TEXTURED } else { PLAIN })?;
            let effect = compiled(is_textured, preshader);
            if is_textured {
                glsl.set_texture("Map", device.white_texture(), SamplerState::LINEAR_CLAMP)?;
                effect.set_texture("Map", device.white_texture())?;
            }
            let (parameter, mut best) = (effect.parameter("Matrix")?, [f64::MAX; 3]);
            for _ in 0..ROUNDS {
                let times = [
                    frame(device, &glsl, |matrix| glsl.set("Matrix", matrix))?,
                    frame(device, &effect, |matrix| effect.set("Matrix", matrix))?,
                    frame(device, &effect, |matrix| parameter.set(matrix))?,
                ];
                best = std::array::from_fn(|at| best[at].min(times[at]));
            }
            let [base, by_name, by_handle] = best;
            println!(
                "  {title:32} ShaderEffect {base:6.1}, compiled {by_name:6.1} ({:.2}×), through an \
                 EffectParameter {by_handle:6.1} ({:.2}×)",
                by_name / base,
                by_handle / base
            );
        }
    }
    Ok(())
}
