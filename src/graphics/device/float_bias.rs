//! A constant depth bias on a float depth buffer.
//!
//! There OpenGL's step goes by the exponent of each triangle's depth, so its bias would halve with each halving of
//! the depth. So every vertex shader of an extended device ends by adding a uniform to its depth. That is 0
//! unless such a bias is set.

use std::rc::Rc;

use super::GraphicsDevice;
use crate::descriptor::BuiltInDescriptor;
use crate::driver::ProgramError;
use crate::error::Result;
use crate::graphics::{Capability, DepthFormat, Parameters, PrimitiveType, Program};

/// It suits every version of GLSL, and calls no built-in function, as a shader may hide any of those. A vertex
/// between the near and the far plane stays between them, since a bias clamps and does not clip.
const ENDING: &str = "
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

/// `None` for a shader that places no vertex.
fn with_ending(vertex: &str) -> Option<String> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let words = vertex.split_inclusive(|c: char| !is_in_name(c));
    let renamed = words.flat_map(|word| match word.strip_prefix("main") {
        Some(rest) if !rest.starts_with(is_in_name) => ["cna_Unbiased", rest],
        _ => [word, ""],
    });
    vertex.contains("gl_Position").then(|| renamed.chain([ENDING]).collect())
}

impl GraphicsDevice {
    /// As [`link`](Self::link), of shaders whose built-in variables need some state.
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
        match can_bias.then(|| with_ending(vertex)).flatten().map(|vertex| link(&vertex)) {
            // The compiler's words must fit the source as it was written.
            None | Some(Err(ProgramError::Vertex(_) | ProgramError::Link(_))) => link(vertex),
            Some(outcome) => outcome,
        }
    }

    /// Whether the program adds the rasterizer state's constant bias, and OpenGL does not.
    pub(super) fn biases_in_shader(&self, program: &Program) -> bool {
        program.bias_uniform.is_some() && self.depth_format() == DepthFormat::Depth32Float
    }

    /// For the program that has just been bound.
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
