//! Draws the black letterbox bars. They are needed because a clear covers the whole back buffer.

use std::rc::Rc;

use glam::{Vec2, Vec3};

use super::GraphicsDevice;
use super::state::DrawState;
use crate::error::{Result, error};
use crate::graphics::presentation::Canvas;
use crate::graphics::{
    Apply, Color, DepthStencilState, Inputs, Parameters, PixelCenter, PrimitiveType, Primitives,
    Program, VertexPositionColor,
};

/// Draws clip-space positions in black.
pub(super) struct Black;

impl Apply for Black {
    fn program(&self, device: &mut GraphicsDevice, _: Inputs) -> Result<Rc<Program>> {
        device.stock_program((u8::MAX, 0), |device| {
            let stage = |name| {
                format!(
                    "#version 450\n#define {name}\n{}",
                    include_str!("../../../shaders/black.glsl")
                )
            };
            let program = device.link(&stage("VERTEX"), &stage("FRAGMENT"), &[], false);
            program.map_err(|cause| error!(Driver, "the device's own shader failed: {cause:?}"))
        })
    }

    fn apply(&self, _: &mut Parameters<'_>) -> Result<()> {
        Ok(())
    }
}

impl GraphicsDevice {
    pub(super) fn draw_letterbox_bars(&mut self) -> Result<()> {
        let (canvas, state) = (self.back_buffer, self.state);
        if canvas.bars().next().is_none() {
            return Ok(());
        }
        self.back_buffer = Canvas::unscaled(canvas.physical);
        self.state =
            DrawState { depth_stencil: DepthStencilState::NONE, ..DrawState::new(canvas.physical) };
        self.invalidate_pipeline();
        self.invalidate_viewport_and_scissor();
        let outcome = canvas.bars().try_for_each(|bar| {
            let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| {
                let pixel = bar.position().as_vec2() + corner * bar.size().as_vec2();
                let Vec2 { x, y } = pixel / canvas.physical.as_vec2() * 2.0 - 1.0;
                VertexPositionColor::new(Vec3::new(x, -y, 0.0), Color::BLACK)
            });
            let quad = Primitives::new(PrimitiveType::TriangleStrip, &corners);
            self.draw(&Black, &quad, PixelCenter::OpenGl)
        });
        (self.back_buffer, self.state) = (canvas, state);
        self.invalidate_pipeline();
        self.invalidate_viewport_and_scissor();
        outcome
    }
}
