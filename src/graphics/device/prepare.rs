//! Compiles shaders ahead of their first use, by draws that reach no pixel.
//!
//! Linking a program is only half of the work. Most OpenGL drivers generate its machine code at the first
//! draw, for the states and the formats that are then bound. So the draws are real, under an empty scissor.

use super::GraphicsDevice;
use super::instancing::SINGLE_DRAWS;
use crate::error::Result;
use crate::graphics::{Effect, Primitives};

impl GraphicsDevice {
    /// Compiles the shader that `effect` needs for such primitives, so that its first draw has no hitch. Call it
    /// while loading. No pixel and no state changes.
    ///
    /// A stock effect has a shader for each combination of texture, vertex colours, fog and lights, so give it
    /// the fields that it will be drawn with. A driver may compile again for other states or another format of
    /// target, so set those first too.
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
        // The last of these is an instance, which has other vertex inputs.
        self.preparing(|device| {
            (0..=SINGLE_DRAWS).try_for_each(|_| device.draw_primitives(effect, primitives.clone()))
        })
    }

    /// Has the draws of `work` leave the bound target alone, and puts the states back. Its internal passes
    /// draw as ever, since what they make may be kept.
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
