//! Calibrates the unit of OpenGL's polygon offset, so that XNA's depth bias can be in units of depth.
//!
//! The unit is implementation-defined, and need not be the depth buffer's step: llvmpipe's is twice that, so
//! scaling by the bit depth alone would double the bias.

use glam::Vec2;

use super::GraphicsDevice;
use super::bars::Black;
use super::state::DrawState;
use crate::error::Result;
use crate::graphics::{
    Color, DepthFormat, PrimitiveType, Primitives, RasterizerState, RenderTarget2D,
    RenderTargetOptions, VertexPositionColor,
};

/// The number of polygon offset units in a depth of 1, for 16-bit and for 24-bit depth.
#[derive(Clone, Copy, Debug)]
pub(super) struct BiasSteps([f32; 2]);

impl BiasSteps {
    pub const NOMINAL: Self = Self([65_535.0, 16_777_215.0]);

    pub fn of(self, depth_bits: u32) -> f32 {
        match depth_bits {
            // OpenGL defines the unit for float depth; this is its value for depths from 0.5 to 1.
            32 => 16_777_216.0,
            bits => self.0[usize::from(bits > 16)],
        }
    }
}

impl GraphicsDevice {
    /// Adds a bias against rounding error to the rasterizer state's: `steps` of the depth buffer, plus `slope`
    /// times the depth slope. Call it only inside `preserving_states`.
    #[cfg(feature = "gltf")]
    pub(crate) fn add_rounding_bias(&mut self, steps: f32, slope: f32) {
        self.state.bias_steps += steps as i8;
        self.state.rasterizer.slope_scale_depth_bias += slope;
        self.invalidate_pipeline();
    }

    /// Measures the unit on a newly opened device, leaving its states and statistics unchanged.
    pub(super) fn measure_bias_steps(&mut self) -> Result<()> {
        const DEPTH: f32 = 0.25;
        const BIAS: f32 = 0.125;
        let triangle = [Vec2::new(0.0, 4.0), Vec2::new(4.0, -4.0), Vec2::new(-4.0, -4.0)]
            .map(|corner| VertexPositionColor::new(corner.extend(DEPTH), Color::WHITE));
        let (mut measured, statistics) = (self.bias_steps, self.backlog.frame);
        self.set_rasterizer_state(RasterizerState::CULL_NONE.with_depth_bias(BIAS))?;
        for (format, steps) in
            [DepthFormat::Depth16, DepthFormat::Depth24].into_iter().zip(&mut measured.0)
        {
            let options = RenderTargetOptions::new().with_depth_format(format);
            let target = RenderTarget2D::new(self, 1, 1, options)?;
            self.set_render_target(&target)?;
            let primitives = Primitives::new(PrimitiveType::TriangleList, &triangle);
            self.draw(&Black, &primitives, self.pixel_center())?;
            self.set_back_buffer()?;
            let moved = target.depth_texture(self)?.data::<f32>(self)?[0] - DEPTH;
            // The null renderer reads zeros.
            if moved > 0.0 {
                *steps *= BIAS / moved;
            }
        }
        self.caches.clear_pipelines();
        self.state = DrawState::new(self.back_buffer.logical);
        (self.bias_steps, self.backlog.frame) = (measured, statistics);
        Ok(())
    }
}
