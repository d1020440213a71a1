//! The one place where sprites are drawn otherwise on llvmpipe than on a graphics card.

use crate::graphics::GraphicsDevice;
use crate::opengl::Rasterizer;

#[derive(Clone, Copy)]
pub(super) struct Tuning {
    /// GLSL lets only a value that is the same across a draw index samplers. llvmpipe shades one
    /// triangle at a time, so there a flat one works, and a branch would sample every slot.
    pub indexes_slots: bool,
    /// From this many on, the sprites of a draw go four to an instance. llvmpipe pays for each
    /// instance and little for its size, while a card would fetch all four for every vertex.
    pub least_for_fours: usize,
}

impl Tuning {
    pub fn of(device: &GraphicsDevice) -> Self {
        match Rasterizer::of(device.adapter_name()) {
            Rasterizer::Llvmpipe => Self { indexes_slots: true, least_for_fours: 256 },
            _ => Self { indexes_slots: false, least_for_fours: usize::MAX },
        }
    }
}
