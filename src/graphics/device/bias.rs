//! Measures the step of OpenGL's depth bias, so that XNA's bias can be given in depth.
//!
//! OpenGL leaves the step to the driver. It need not be the depth buffer's own: llvmpipe's is twice
//! that, and a bias scaled by the number of bits alone would come out double.

use glam::Vec2;

use super::GraphicsDevice;
use super::bars::Black;
use super::state::DrawState;
use crate::error::Result;
use crate::graphics::{
    Color, DepthFormat, PrimitiveType, Primitives, RasterizerState, RenderTarget2D,
    RenderTargetOptions, VertexPositionColor,
};

/// How many of OpenGL's steps make a depth of 1, with 16 bits and with 24.
#[derive(Clone, Copy, Debug)]
pub(super) struct BiasSteps([f32; 2]);

impl BiasSteps {
    pub const NOMINAL: Self = Self([65_535.0, 16_777_215.0]);

    pub fn of(self, depth_bits: u32) -> f32 {
        match depth_bits {
            // OpenGL fixes a float's step, which this is for depths from 0.5 to 1.
            32 => 16_777_216.0,
            bits => self.0[usize::from(bits > 16)],
        }
    }
}

impl GraphicsDevice {
    /// Adds a bias that covers rounding to the rasterizer state's: some steps of the depth buffer, and some of the
    /// depth's change across a pixel. It must be called while the states are preserved.
    #[cfg(feature = "gltf")]
    pub(crate) fn add_rounding_bias(&mut self, steps: f32, slope: f32) {
        self.state.bias_steps += steps as i8;
        self.state.rasterizer.slope_scale_depth_bias += slope;
        self.forget_pipeline();
    }

    /// For a device that has just opened. It leaves the states and statistics as they were.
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
        self.caches.forget_pipelines();
        self.state = DrawState::new(self.back_buffer.logical);
        (self.bias_steps, self.backlog.frame) = (measured, statistics);
        Ok(())
    }
}
