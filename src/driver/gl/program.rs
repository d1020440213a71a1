//! Programs and their uniforms.

use glow::HasContext;

use super::created;
use crate::descriptor::{ProgramReflection, UniformType};
use crate::driver::{
    MAX_BLOCK_SLOTS, MAX_STORAGE_SLOTS, MAX_TEXTURE_SLOTS, ProgramError, ProgramSource,
};
use crate::opengl::Gl;

pub(super) struct GlProgram {
    pub name: glow::Program,
    uniforms: Vec<(Option<glow::UniformLocation>, UniformType)>,
}

impl GlProgram {
    pub fn new(
        gl: &Gl,
        source: ProgramSource<'_>,
    ) -> Result<(Self, ProgramReflection), ProgramError> {
        Self::build(gl, |name| {
            attach(gl, name, glow::VERTEX_SHADER, source.vertex, ProgramError::Vertex)?;
            attach(gl, name, glow::FRAGMENT_SHADER, source.fragment, ProgramError::Fragment)?;
            link(gl, name, source.attribute_names).map(|()| gl.reflect(name))
        })
    }

    pub fn compute(gl: &Gl, source: &str) -> Result<(Self, ProgramReflection), ProgramError> {
        Self::build(gl, |name| {
            attach(gl, name, glow::COMPUTE_SHADER, source, ProgramError::Compute)?;
            link(gl, name, &[]).map(|()| gl.reflect_compute(name))
        })
    }

    /// Links, and binds each sampler and block to the slot of its index in the reflection, and each image to its
    /// index among the images.
    fn build(
        gl: &Gl,
        link: impl FnOnce(glow::Program) -> Result<ProgramReflection, ProgramError>,
    ) -> Result<(Self, ProgramReflection), ProgramError> {
        let api = &gl.api;
        // SAFETY: the context is current, and glow copies each name into a C string.
        unsafe {
            let name = created(api.create_program()).map_err(ProgramError::Other)?;
            let reflection = link(name).inspect_err(|_| api.delete_program(name))?;
            let mut images = 0..MAX_STORAGE_SLOTS;
            for (index, texture) in (0..MAX_TEXTURE_SLOTS).zip(&reflection.textures) {
                let location = api.get_uniform_location(name, &texture.name);
                if let Some(slot) = if texture.storage { images.next() } else { Some(index) } {
                    api.program_uniform_1_i32(name, location.as_ref(), slot as i32);
                }
            }
            for slot in 0..reflection.storage_blocks.len().min(MAX_STORAGE_SLOTS) as u32 {
                api.shader_storage_block_binding(name, slot, slot);
            }
            for slot in 0..reflection.blocks.len().min(MAX_BLOCK_SLOTS) as u32 {
                api.uniform_block_binding(name, slot, slot);
            }
            let uniforms = reflection.uniforms.iter();
            let uniforms =
                uniforms.map(|u| (api.get_uniform_location(name, &u.name), u.uniform_type));
            Ok((Self { name, uniforms: uniforms.collect() }, reflection))
        }
    }

    /// The program must be in use.
    pub fn set_uniform(&self, gl: &Gl, index: usize, words: &[u32]) {
        if let (Some(location), uniform_type) = &self.uniforms[index] {
            gl.set_current_uniform(location, *uniform_type, words);
        }
    }
}

fn link(gl: &Gl, program: glow::Program, attribute_names: &[&str]) -> Result<(), ProgramError> {
    // SAFETY: the context is current, and glow copies each name into a C string.
    unsafe {
        for (location, name) in (0..).zip(attribute_names) {
            gl.api.bind_attrib_location(program, location, name);
        }
        gl.api.link_program(program);
        if gl.api.get_program_link_status(program) {
            Ok(())
        } else {
            Err(ProgramError::Link(gl.api.get_program_info_log(program)))
        }
    }
}

fn attach(
    gl: &Gl,
    program: glow::Program,
    stage: u32,
    text: &str,
    failure: fn(String) -> ProgramError,
) -> Result<(), ProgramError> {
    let api = &gl.api;
    // SAFETY: the context is current, and OpenGL is told the length of `text`. A deleted shader
    // lives on for as long as it is attached.
    unsafe {
        let shader = created(api.create_shader(stage)).map_err(ProgramError::Other)?;
        api.shader_source(shader, text);
        api.compile_shader(shader);
        api.attach_shader(program, shader);
        api.delete_shader(shader);
        if api.get_shader_compile_status(shader) {
            Ok(())
        } else {
            Err(failure(api.get_shader_info_log(shader)))
        }
    }
}
