//! The OpenGL calls for which LLGL has no working counterpart.

use glow::{HasContext, NativeProgram, NativeUniformLocation};

use crate::opengl::Gl;

impl Gl {
    /// `None` for what cannot be set: built-in state and atomic counters.
    pub(super) fn location(
        &self,
        program: NativeProgram,
        name: &str,
    ) -> Option<NativeUniformLocation> {
        // SAFETY: the context is current. A name from reflection has no NUL.
        unsafe { self.api.get_uniform_location(program, name) }
    }

    pub(super) fn assign_texture_slot(&self, program: NativeProgram, name: &str, slot: u32) {
        let location = self.location(program, name);
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { self.api.program_uniform_1_i32(program, location.as_ref(), slot as i32) };
    }

    pub(super) fn assign_block_slot(&self, program: NativeProgram, index: usize, slot: u32) {
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { self.api.uniform_block_binding(program, index as u32, slot) };
    }

    pub(super) fn assign_storage_slot(&self, program: NativeProgram, index: usize, slot: u32) {
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { self.api.shader_storage_block_binding(program, index as u32, slot) };
    }

    /// Makes a program one that has failed to link, and stops using it. A shader that has not been
    /// compiled fails any link.
    pub(super) fn spoil(&self, program: NativeProgram) {
        // SAFETY: the context is current, and the calls take no pointer.
        unsafe {
            self.stop_using(program);
            if let Ok(shader) = self.api.create_shader(glow::FRAGMENT_SHADER) {
                self.api.attach_shader(program, shader);
                self.api.delete_shader(shader);
                self.api.link_program(program);
            }
        }
    }

    /// Makes what shaders have stored visible to all later work.
    pub(super) fn full_barrier(&self) {
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { self.api.memory_barrier(glow::ALL_BARRIER_BITS) };
    }
}
