//! Shader warm-up: compiles shaders before their first use, with draws that write no pixels.
//!
//! Linking a program is only half of the work. Most OpenGL drivers generate machine code at the first draw, for the
//! states and formats that are bound then. So these are real draws, with an empty scissor rectangle.

use super::GraphicsDevice;
use super::instancing::SINGLE_DRAWS;
use crate::error::Result;
use crate::graphics::{Effect, Primitives};

impl GraphicsDevice {
    /// Precompiles the shader that `effect` needs for these primitives, so that its first draw does not stutter.
    /// Call it while loading. It changes no pixel and no state.
    ///
    /// A stock effect has a shader variant for each combination of texture, vertex colours, fog and lights, so set
    /// its fields as they will be when drawing. A driver may recompile for other render states or another target
    /// format, so set those first too.
    ///
    /// ```
    /// use cna_llgl::*;
    ///
    /// fn load(device: &mut GraphicsDevice, effect: &BasicEffect, mesh: &VertexBuffer<VertexPositionColor>) -> Result<()> {
    ///     device.prepare_effect(effect, Primitives::new(PrimitiveType::TriangleList, mesh))
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`draw_primitives`](Self::draw_primitives).
    #[doc(alias("warm_up", "precompile"))]
    pub fn prepare_effect(
        &mut self,
        effect: &dyn Effect,
        primitives: Primitives<'_>,
    ) -> Result<()> {
        // The last of these draws is instanced, and so has other vertex inputs.
        self.preparing(|device| {
            (0..=SINGLE_DRAWS).try_for_each(|_| device.draw_primitives(effect, primitives.clone()))
        })
    }

    /// Runs `work` with its draws scissored away, and then restores the states. Internal passes still draw
    /// normally, since their results may be cached.
    pub(crate) fn preparing(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let samplers = self.samplers;
        let outcome = self.preserving_states(|device| {
            device.end_pass()?;
            device.state.is_preparing = true;
            work(device).and(device.end_pass())
        });
        self.samplers = samplers;
        outcome
    }
}
