//! The only differences between drawing sprites on llvmpipe and on a GPU.

use crate::graphics::GraphicsDevice;
use crate::opengl::Rasterizer;

#[derive(Clone, Copy)]
pub(super) struct Tuning {
    /// Whether the shader indexes the sampler array by slot. GLSL requires a dynamically uniform index, but llvmpipe
    /// shades one triangle at a time, so a flat varying works there, whereas a branch would sample every slot.
    pub indexes_slots: bool,
    /// A draw call with at least this many sprites packs four into each instance. llvmpipe's cost is per instance and
    /// barely depends on its size, whereas a GPU would fetch all four for every vertex.
    pub min_quads_for_fours: usize,
}

impl Tuning {
    pub fn of(device: &GraphicsDevice) -> Self {
        match Rasterizer::of(device.adapter_name()) {
            Rasterizer::Llvmpipe => Self { indexes_slots: true, min_quads_for_fours: 256 },
            _ => Self { indexes_slots: false, min_quads_for_fours: usize::MAX },
        }
    }
}
