//! A constant depth bias on a float depth buffer.
//!
//! On float depth, OpenGL's polygon offset unit depends on the exponent of each triangle's depth, so the bias would
//! halve whenever the depth does. Instead, every vertex shader of an extended device ends by adding a uniform to
//! its depth. The uniform is 0 unless such a bias is set.

use std::rc::Rc;

use super::GraphicsDevice;
use crate::descriptor::BuiltInDescriptor;
use crate::driver::ProgramError;
use crate::error::Result;
use crate::graphics::{Capability, DepthFormat, Parameters, PrimitiveType, Program};

/// Valid in every GLSL version. It calls no built-in function, since a shader may shadow any of them. A vertex
/// between the near and far planes stays between them, because a bias must clamp and not clip.
const EPILOGUE: &str = "
uniform float cna_DepthBias;
void main() {
    cna_Unbiased();
    if (cna_DepthBias != 0.0) {
        bool cna_IsInside = gl_Position.z >= 0.0 && gl_Position.z <= gl_Position.w;
        gl_Position.z += cna_DepthBias * gl_Position.w;
        if (cna_IsInside && gl_Position.z < 0.0) gl_Position.z = 0.0;
        if (cna_IsInside && gl_Position.z > gl_Position.w) gl_Position.z = gl_Position.w;
    }
}
";

/// Wraps the shader's `main` with the epilogue. Returns `None` if the shader does not mention `gl_Position`.
fn with_epilogue(vertex: &str) -> Option<String> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let words = vertex.split_inclusive(|c: char| !is_in_name(c));
    let renamed = words.flat_map(|word| match word.strip_prefix("main") {
        Some(rest) if !rest.starts_with(is_in_name) => ["cna_Unbiased", rest],
        _ => [word, ""],
    });
    vertex.contains("gl_Position").then(|| renamed.chain([EPILOGUE]).collect())
}

impl GraphicsDevice {
    /// Like [`link`](Self::link), for shaders whose built-in variables need OpenGL state.
    pub(crate) fn link_with(
        &mut self,
        [vertex, fragment]: [&str; 2],
        names: &[&str],
        takes_placements: bool,
        built_ins: BuiltInDescriptor,
    ) -> Result<Rc<Program>, ProgramError> {
        let can_bias = self.supports(Capability::FloatDepth);
        let mut link = |vertex: &str| {
            self.link_as_written([vertex, fragment], names, takes_placements, built_ins)
        };
        match can_bias.then(|| with_epilogue(vertex)).flatten().map(|vertex| link(&vertex)) {
            // On failure, link the original source, so that the compiler's messages refer to it.
            None | Some(Err(ProgramError::Vertex(_) | ProgramError::Link(_))) => link(vertex),
            Some(outcome) => outcome,
        }
    }

    /// Whether the program applies the rasterizer state's constant bias in place of OpenGL.
    pub(super) fn biases_in_shader(&self, program: &Program) -> bool {
        program.bias_uniform.is_some() && self.depth_format() == DepthFormat::Depth32Float
    }

    /// Sets the bias uniform of the program that has just been bound.
    pub(super) fn send_bias(&mut self, program: &Program, kind: PrimitiveType) -> Result<()> {
        let Some(index) = program.bias_uniform else { return Ok(()) };
        let (viewport, mut bias) = (self.state.viewport, 0.0);
        let is_solid = matches!(kind, PrimitiveType::TriangleList | PrimitiveType::TriangleStrip);
        if is_solid && self.biases_in_shader(program) {
            let range = viewport.max_depth - viewport.min_depth;
            bias = self.state.rasterizer.depth_bias / range.max(1e-6);
        }
        // A uniform starts as 0.
        if bias == 0.0 && program.sent.borrow()[index].is_empty() {
            return Ok(());
        }
        Parameters { device: self, program, placement: &mut None }
            .set_uniform(index, &[bias.to_bits()])
    }
}
