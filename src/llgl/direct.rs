//! Direct OpenGL calls, for which LLGL has no working equivalent.

use std::num::NonZeroU32;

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

    /// Unbinds a program and relinks it so that linking fails. An uncompiled shader fails any link.
    pub(super) fn force_link_failure(&self, program: NativeProgram) {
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

    /// The linker's log, if a vertex shader compiles but cannot stream these outputs.
    pub(super) fn stream_output_link_error(
        &self,
        source: &str,
        outputs: &[&str],
    ) -> Option<String> {
        let api = &self.api;
        // SAFETY: the context is current, and glow copies each text, none of which has a NUL.
        unsafe {
            let (program, shader) =
                (api.create_program().ok()?, api.create_shader(glow::VERTEX_SHADER).ok()?);
            api.shader_source(shader, source);
            api.compile_shader(shader);
            api.attach_shader(program, shader);
            api.transform_feedback_varyings(program, outputs, glow::INTERLEAVED_ATTRIBS);
            api.link_program(program);
            let fails =
                api.get_shader_compile_status(shader) && !api.get_program_link_status(program);
            let fault = fails.then(|| api.get_program_info_log(program));
            api.delete_shader(shader);
            api.delete_program(program);
            fault
        }
    }

    /// Queries a linked program's parameter, such as its geometry shader's input type.
    pub(super) fn program_parameter(&self, program: NativeProgram, parameter: u32) -> u32 {
        // SAFETY: the context is current, and callers name only parameters of one value.
        unsafe { self.api.get_program_parameter_i32(program, parameter) as u32 }
    }

    /// The bound draw and read framebuffers.
    pub(super) fn framebuffers(&self) -> [u32; 2] {
        [glow::DRAW_FRAMEBUFFER_BINDING, glow::READ_FRAMEBUFFER_BINDING].map(|p| self.integer(p))
    }

    pub(super) fn bind_framebuffers(&self, names: [u32; 2]) {
        for (target, name) in
            [glow::DRAW_FRAMEBUFFER, glow::READ_FRAMEBUFFER].into_iter().zip(names)
        {
            let framebuffer = NonZeroU32::new(name).map(glow::NativeFramebuffer);
            // SAFETY: the context is current, and the call takes no pointer.
            unsafe { self.api.bind_framebuffer(target, framebuffer) };
        }
    }
}
