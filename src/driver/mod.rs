//! The trait that `graphics` draws through, and its three implementations.
//!
//! [`Driver`] has LLGL's shape: immutable pipeline states, render passes, and objects that are named by an
//! [`Id`]. `llgl` forwards it to the binding, and so has the binding's checks too. `gl` makes the OpenGL
//! calls that LLGL would make, so that the same game draws the same pixels with no C++. `null` accepts
//! everything and draws nothing, which measures the library's own cost. No feature is added to `gl` that
//! `llgl` cannot have.
//!
//! A driver only translates. `graphics` has validated every argument, knows XNA's rules, and decides when an
//! object is released. All work takes effect in call order. The conventions are Direct3D's on every driver
//! and target: pixels, viewports and scissors count from the top left, the top of clip space is row 0, and
//! clip depth runs from 0 to 1. `glClipControl` gives that with no change to a shader.

#[allow(unsafe_code)]
mod gl;
#[cfg(feature = "llgl")]
pub(crate) mod llgl;
mod null;
mod slab;

use std::ops::Range;

pub(crate) use gl::GlDriver;
pub(crate) use null::NullDriver;
pub(crate) use slab::Id;

use crate::descriptor::{
    BufferUsage, ClearValue, Extent2D, Format, GraphicsState, ProgramReflection, QueryType,
    SamplerDescriptor, Scissor, TextureDescriptor, TextureRegion, Viewport,
};
use crate::error::{Error, Result};

/// The most textures that one program may sample, and the most uniform blocks that it may have.
pub(crate) const MAX_TEXTURE_SLOTS: usize = 16;
pub(crate) const MAX_BLOCK_SLOTS: usize = 12;
/// The most storage blocks that a compute program may have, and the most images.
pub(crate) const MAX_STORAGE_SLOTS: usize = 8;

/// What a driver runs on, and that device's measured limits.
#[derive(Clone, Debug)]
pub(crate) struct DriverInfo {
    /// `GL_RENDERER`.
    pub device_name: String,
    pub max_2d_texture_size: u32,
    pub max_3d_texture_size: u32,
    pub max_cube_texture_size: u32,
    pub max_color_attachments: u32,
    pub max_anisotropy: u32,
    pub max_storage_block_bytes: u64,
    pub has_compressed_formats: bool,
}

/// The top level of a texture, or of one face of a cube.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Attachment {
    pub texture: Id,
    pub array_layer: u32,
}

/// Textures of one size and one sample count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TargetDescriptor {
    pub size: Extent2D,
    /// One to four.
    pub colors: Vec<Attachment>,
    /// One for each colour if those are multisampled, else none. Ending a pass fills them.
    pub resolves: Vec<Attachment>,
    pub depth_stencil: Option<Id>,
    /// Stores the picture as a window does, with its bottom row first.
    pub bottom_up: bool,
}

/// GLSL with no NUL in it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ProgramSource<'a> {
    pub vertex: &'a str,
    pub fragment: &'a str,
    /// A vertex input that has one of these names and no `layout` gets the name's index.
    pub attribute_names: &'a [&'a str],
}

/// Why there is no program. The texts are the compiler's, with the source's own line numbers.
#[derive(Debug)]
pub(crate) enum ProgramError {
    Vertex(String),
    Fragment(String),
    Compute(String),
    Link(String),
    Other(Error),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Draw {
    /// A vertex buffer or a buffer array.
    pub vertices: Id,
    /// An index buffer, and the number that is added to each index.
    pub indices: Option<(Id, i32)>,
    /// Of indices if there are any, else of vertices. It is not empty.
    pub range: Range<u32>,
    /// It is not empty. Its start moves the streams that step by instance, and not `gl_InstanceID`.
    pub instances: Range<u32>,
}

/// One draw of a [`MultiDraw`], as the GPU reads it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct DrawCommand {
    pub index_count: u32,
    pub instance_count: u32,
    pub first_index: u32,
    pub base_vertex: i32,
    pub first_instance: u32,
}

/// Indexed draws whose arguments are in a buffer. No driver can check those, so `graphics` vouches that
/// each would be a valid [`Draw`].
#[derive(Clone, Debug)]
pub(crate) struct MultiDraw {
    /// A buffer array.
    pub vertices: Id,
    /// Of 32 bits each.
    pub indices: Id,
    /// An indirect buffer of [`DrawCommand`]s, and those to run, of which there is at least one.
    pub commands: Id,
    pub range: Range<u32>,
}

/// A run of a compute program. Each list is in the order of its reflection.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dispatch<'a> {
    pub program: Id,
    /// One that is empty keeps its value.
    pub uniforms: &'a [Vec<u32>],
    pub blocks: &'a [Id],
    /// Each holds all that its block declares.
    pub buffers: &'a [Id],
    /// Each with its sampler, unless it is an image of the format that the program declares.
    pub textures: &'a [(Id, Option<Id>)],
    pub groups: [u32; 3],
}

pub(crate) trait Driver {
    fn info(&self) -> &DriverInfo;
    /// The sample counts above 1 that textures of `format` can have.
    fn sample_counts(&self, format: Format) -> Vec<u32>;
    /// How many ids have been given out and not released.
    fn live_objects(&self) -> usize;

    // Objects. These may be called inside a pass, and leave all that is bound as it was.

    /// A vertex, index, constant, storage or indirect buffer that holds `data`, which is not empty.
    fn create_buffer(&mut self, usage: BufferUsage, data: &[u8]) -> Result<Id>;
    /// The same as a storage buffer, but in memory that the CPU reads directly. Mesa's drivers for
    /// AMD read any other through a copy, which waits behind all the work that has been queued.
    fn create_readback_buffer(&mut self, data: &[u8]) -> Result<Id>;
    fn write_buffer(&mut self, buffer: Id, offset_bytes: usize, data: &[u8]) -> Result<()>;
    fn read_buffer(&mut self, buffer: Id, offset_bytes: usize, data: &mut [u8]) -> Result<()>;
    /// The lowest and highest of some indices, which lie in the buffer, without asking the GPU.
    /// It is `None` if there are none but the value that restarts a strip.
    fn index_bounds(&self, buffer: Id, indices: Range<u32>) -> Option<(u32, u32)>;
    /// Copies a range of a vertex or storage buffer to the start of another.
    fn copy_buffer(&mut self, destination: Id, source: Id, bytes: Range<usize>) -> Result<()>;
    /// Copies texels that are not compressed, depth or sRGB to the start of a storage buffer.
    fn copy_texels(&mut self, buffer: Id, texture: Id, region: &TextureRegion) -> Result<()>;
    /// Copies a region of a 2D image, a face or a layer to the same place in a 2D texture of its
    /// format.
    #[cfg_attr(not(feature = "gltf"), allow(dead_code))]
    fn copy_texture(&mut self, destination: Id, source: Id, region: &TextureRegion) -> Result<()>;
    /// Two or more vertex buffers with no location in common.
    fn create_buffer_array(&mut self, buffers: &[Id]) -> Result<Id>;
    /// A 2D, multisampled 2D, 3D or cube texture. One of BC4 is sampled as grey.
    fn create_texture(&mut self, descriptor: &TextureDescriptor) -> Result<Id>;
    /// A 2D texture's own memory in the sRGB form of its format. It can be sampled, and can generate mips.
    #[cfg_attr(not(feature = "gltf"), allow(dead_code))]
    fn create_srgb_view(&mut self, texture: Id) -> Result<Id>;
    fn write_texture(&mut self, texture: Id, region: &TextureRegion, data: &[u8]) -> Result<()>;
    /// Never asked of compressed or multisampled textures.
    fn read_texture(&mut self, texture: Id, region: &TextureRegion, data: &mut [u8]) -> Result<()>;
    fn generate_mips(&mut self, texture: Id) -> Result<()>;
    fn create_sampler(&mut self, descriptor: &SamplerDescriptor) -> Result<Id>;
    /// Positions in the reflection's lists are the indices that the `set_` calls take. A program
    /// whose interface `graphics` refuses is released unused, so that must not fail here.
    fn create_program(
        &mut self,
        source: ProgramSource<'_>,
    ) -> Result<(Id, ProgramReflection), ProgramError>;
    /// The same, of a compute shader. If it is ever dispatched, each subscript of its storage is
    /// clamped.
    fn create_compute_program(
        &mut self,
        source: &str,
    ) -> Result<(Id, ProgramReflection), ProgramError>;
    fn create_pipeline(&mut self, program: Id, state: &GraphicsState) -> Result<Id>;
    fn create_render_target(&mut self, descriptor: &TargetDescriptor) -> Result<Id>;
    fn create_query(&mut self, query_type: QueryType) -> Result<Id>;
    /// Called outside a pass only, and never for a running query. What is built on the object is
    /// released before its next use, but perhaps after the object.
    fn release(&mut self, object: Id);

    /// Outside a pass. All later work sees what it stores.
    fn dispatch(&mut self, dispatch: &Dispatch<'_>) -> Result<()>;
    /// A mark after all work so far.
    fn create_fence(&mut self) -> Result<Id>;
    /// It does not stall, but polling alone must bring the mark in.
    fn has_passed(&mut self, fence: Id) -> Result<bool>;

    // For graphics debuggers.

    /// Of a buffer, a texture or a program.
    fn set_name(&mut self, object: Id, name: &str) -> Result<()>;
    fn push_debug_group(&mut self, name: &str) -> Result<()>;
    fn pop_debug_group(&mut self) -> Result<()>;

    // Queries. One of each type may run, across passes and presents.

    fn begin_query(&mut self, query: Id) -> Result<()>;
    fn end_query(&mut self, query: Id) -> Result<()>;
    /// Of an ended query. Without `wait` it does not stall, but polling alone must bring it in.
    fn query_result(&mut self, query: Id, wait: bool) -> Result<Option<u64>>;

    // Passes. One begins with the contents kept, the viewport and scissor covering the target,
    // and no pipeline.

    /// `None` is the window. It fails if the window has been destroyed.
    fn begin_pass(&mut self, target: Option<Id>) -> Result<()>;
    fn end_pass(&mut self) -> Result<()>;
    /// Clears the whole target whatever the state. A pipeline must be set again afterwards.
    fn clear(&mut self, value: ClearValue) -> Result<()>;
    fn set_viewport(&mut self, viewport: Viewport) -> Result<()>;
    fn set_scissor(&mut self, scissor: Scissor) -> Result<()>;
    /// The stencil reference and the blend factor must be set again afterwards, and so must textures and
    /// constant buffers unless the pass's last pipeline had the same program. Uniform values stay with the program.
    fn set_pipeline(&mut self, pipeline: Id) -> Result<()>;
    fn set_stencil_reference(&mut self, reference: u8) -> Result<()>;
    fn set_blend_factor(&mut self, factor: [f32; 4]) -> Result<()>;
    /// `words` holds every active element, with no padding.
    fn set_uniform(&mut self, index: usize, words: &[u32]) -> Result<()>;
    fn set_constant_buffer(&mut self, index: usize, buffer: Id) -> Result<()>;
    fn set_texture(&mut self, index: usize, texture: Id, sampler: Id) -> Result<()>;
    fn draw(&mut self, draw: &Draw) -> Result<()>;
    fn multi_draw(&mut self, draws: &MultiDraw) -> Result<()>;
    /// Has the processor's cache fetch what a draw that is soon to come will need.
    fn prefetch(&self, _: &Draw) {}
    /// Whether that does anything.
    fn wants_prefetch(&self) -> bool {
        false
    }
    /// Inside a pass on the window: all of it as RGBA8, top row first, whatever the state.
    /// A pipeline must be set again afterwards.
    fn read_back_buffer(&mut self, data: &mut [u8]) -> Result<()>;
    /// The same for a region of its colour or its depth, into a texture of the window's size and of that
    /// format. Returns whether the texture's rows run from the bottom.
    #[cfg_attr(not(feature = "gltf"), allow(dead_code))]
    fn copy_back_buffer(&mut self, texture: Id, region: &TextureRegion) -> Result<bool>;

    // The window. These are called outside a pass, and without a window only `present` is.

    fn present(&mut self) -> Result<()>;
    fn resize(&mut self, size: Extent2D) -> Result<()>;
    /// Returns whether, by the OpenGL driver's own account, a present now waits for the display.
    fn set_vsync(&mut self, enabled: bool) -> bool;
}

/// Turns a picture whose bottom row is first upright.
pub(crate) fn flip_rows(data: &mut [u8], row_bytes: usize) {
    let mut rows = data.chunks_exact_mut(row_bytes);
    while let (Some(top), Some(bottom)) = (rows.next(), rows.next_back()) {
        top.swap_with_slice(bottom);
    }
}
