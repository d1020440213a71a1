//! The objects that an `Id` can refer to.

use glow::HasContext;

use super::buffer::Buffer;
use super::program::GlProgram;
use super::state::Blending;
use super::target::Target;
use super::texture::Texture;
use crate::descriptor::GraphicsState;
use crate::driver::Id;
use crate::opengl::Gl;

pub(super) struct Pipeline {
    pub program: Id,
    pub state: GraphicsState,
    pub blend: Blending,
    pub all_but_blend: u64,
}

impl Pipeline {
    pub fn new(program: Id, state: &GraphicsState) -> Self {
        let all_but_blend = GraphicsState { blend: Default::default(), ..*state }.digest();
        Self { program, state: *state, blend: (&state.blend).into(), all_but_blend }
    }
}

pub(super) struct Query {
    pub name: glow::Query,
    pub target: u32,
}

macro_rules! objects {
    ($($variant:ident($type:ty) as $accessor:ident,)+) => {
        pub(super) enum Object {
            $($variant($type),)+
        }

        impl Object {
            $(pub fn $accessor(&self) -> &$type {
                match self {
                    Self::$variant(object) => object,
                    _ => unreachable!("the id refers to another type of object"),
                }
            })+
        }
    };
}

objects! {
    Buffer(Buffer) as buffer,
    BufferArray(glow::VertexArray) as buffer_array,
    Texture(Texture) as texture,
    Sampler(glow::Sampler) as sampler,
    Program(GlProgram) as program,
    Pipeline(Box<Pipeline>) as pipeline,
    Target(Target) as target,
    Query(Query) as query,
    Fence(glow::Fence) as fence,
}

impl Object {
    pub fn vertex_array(&self) -> Option<glow::VertexArray> {
        match self {
            Self::Buffer(buffer) => buffer.array,
            other => Some(*other.buffer_array()),
        }
    }

    pub fn label(&self, gl: &Gl, name: &str) {
        match self {
            Self::Buffer(buffer) => gl.label(glow::BUFFER, buffer.name.0, name),
            Self::Texture(texture) => gl.label(glow::TEXTURE, texture.name.0, name),
            other => gl.label(glow::PROGRAM, other.program().name.0, name),
        }
    }

    pub fn delete(self, gl: &Gl) {
        let api = &gl.api;
        // SAFETY: the context is current, and the calls take no pointer of ours.
        unsafe {
            match self {
                Self::Buffer(buffer) => {
                    buffer.array.inspect(|&array| gl.delete_vertex_array(array));
                    buffer.shadow.inspect(|_| gl.note_index_buffer_deleted());
                    api.delete_buffer(buffer.name);
                }
                Self::BufferArray(array) => gl.delete_vertex_array(array),
                Self::Texture(texture) => api.delete_texture(texture.name),
                Self::Sampler(sampler) => api.delete_sampler(sampler),
                Self::Program(program) => {
                    gl.stop_using(program.name);
                    api.delete_program(program.name);
                }
                Self::Pipeline(_) => {}
                Self::Target(target) => {
                    target.resolve.inspect(|&resolve| api.delete_framebuffer(resolve));
                    api.delete_framebuffer(target.framebuffer);
                }
                Self::Query(query) => api.delete_query(query.name),
                Self::Fence(fence) => api.delete_sync(fence),
            }
        }
    }
}
