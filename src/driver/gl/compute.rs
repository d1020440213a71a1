//! Running a compute program.

use glow::HasContext;

use super::GlDriver;
use crate::driver::{Dispatch, Driver};
use crate::error::Result;

impl GlDriver {
    pub(super) fn run(&mut self, dispatch: &Dispatch<'_>) -> Result<()> {
        self.use_program(dispatch.program);
        for (index, words) in dispatch.uniforms.iter().enumerate().filter(|(_, w)| !w.is_empty()) {
            self.set_uniform(index, words)?;
        }
        for (index, &block) in dispatch.blocks.iter().enumerate() {
            self.set_constant_buffer(index, block)?;
        }
        for (index, &(texture, sampler)) in dispatch.textures.iter().enumerate() {
            sampler.map_or(Ok(()), |sampler| self.set_texture(index, texture, sampler))?;
        }
        let (gl, [x, y, z]) = (&self.context.gl, dispatch.groups);
        let images = dispatch.textures.iter().filter(|(_, sampler)| sampler.is_none());
        for (slot, image) in (0..).zip(images.map(|&(id, _)| self.objects[id].texture())) {
            gl.bind_image(slot, image.name, image.descriptor.format);
        }
        // SAFETY: the context is current, and the calls take no pointer. The program clamps every array index into
        // its storage, and each buffer is large enough for its block.
        unsafe {
            for (slot, &buffer) in (0..).zip(dispatch.buffers) {
                let name = self.objects[buffer].buffer().name;
                gl.api.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, slot, Some(name));
            }
            gl.api.dispatch_compute(x, y, z);
        }
        gl.full_barrier();
        Ok(())
    }
}
