//! The trait that `graphics` draws through, and its three implementations.
//!
//! [`Driver`] follows LLGL's design: immutable pipeline states, render passes, and objects identified by an [`Id`].
//! `llgl` forwards it to the binding, and so gets the binding's checks too. `gl` makes the OpenGL calls that LLGL
//! would make, so that a game draws the same pixels with no C++. `null` accepts everything and draws nothing, which
//! measures the library's own cost. Both real drivers have the same drawing features, but only `gl` runs on
//! Wayland, or on Linux with no display.
//!
//! A driver only translates. `graphics` has validated every argument, knows XNA's rules, and decides when an object
//! is released. All work takes effect in call order. The conventions are Direct3D's on every driver and target:
//! pixels, viewports and scissors count from the top left, the top of clip space is row 0, and clip depth runs from
//! 0 to 1. `glClipControl` provides that with no change to a shader.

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

/// The maximum numbers of textures and of uniform blocks in one program.
pub(crate) const MAX_TEXTURE_SLOTS: usize = 16;
pub(crate) const MAX_BLOCK_SLOTS: usize = 12;
/// The maximum number of storage blocks in a compute program, and also of images.
pub(crate) const MAX_STORAGE_SLOTS: usize = 8;

/// The adapter's name and limits.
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

/// Mip level 0 of a texture, of a cube face or of an array layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Attachment {
    pub texture: Id,
    pub array_layer: u32,
}

/// The attachments of a framebuffer, which must all have the same size and sample count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TargetDescriptor {
    pub size: Extent2D,
    /// One to four colour attachments.
    pub colors: Vec<Attachment>,
    /// One resolve target per colour attachment if those are multisampled, otherwise none. Ending a pass resolves.
    pub resolves: Vec<Attachment>,
    pub depth_stencil: Option<Id>,
    /// Stores the bottom row first, as a window does.
    pub bottom_up: bool,
}

/// GLSL sources, which must not contain a NUL.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ProgramSource<'a> {
    pub vertex: &'a str,
    pub fragment: &'a str,
    /// A vertex input with one of these names and no `layout` is bound to the location of the name's index.
    pub attribute_names: &'a [&'a str],
}

/// Why a program failed to build. The strings are the compiler's log, with the source's own line numbers.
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
    /// An index buffer, and the base vertex.
    pub indices: Option<(Id, i32)>,
    /// A non-empty range of indices, or of vertices in a non-indexed draw.
    pub range: Range<u32>,
    /// A non-empty range. Its start is the base instance, which offsets per-instance streams but not
    /// `gl_InstanceID`.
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

/// Indirect indexed draws. No driver can validate their arguments, so `graphics` guarantees that each would be a
/// valid [`Draw`].
#[derive(Clone, Debug)]
pub(crate) struct MultiDraw {
    /// A buffer array.
    pub vertices: Id,
    /// A buffer of 32-bit indices.
    pub indices: Id,
    /// An indirect buffer of [`DrawCommand`]s. `range` selects at least one of them.
    pub commands: Id,
    pub range: Range<u32>,
}

/// A compute dispatch. Each list is in the order of the program's reflection.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dispatch<'a> {
    pub program: Id,
    /// An empty entry leaves that uniform unchanged.
    pub uniforms: &'a [Vec<u32>],
    pub blocks: &'a [Id],
    /// Storage buffers, each large enough for its block.
    pub buffers: &'a [Id],
    /// Textures with their samplers. An image has no sampler, and must have the format that the program declares.
    pub textures: &'a [(Id, Option<Id>)],
    pub groups: [u32; 3],
}

pub(crate) trait Driver {
    fn info(&self) -> &DriverInfo;
    /// The sample counts above 1 that textures of `format` can have.
    fn sample_counts(&self, format: Format) -> Vec<u32>;
    /// The number of ids that have been allocated and not released.
    fn live_objects(&self) -> usize;

    // Objects. These may be called inside a pass, and leave all bindings unchanged.

    /// Creates a vertex, index, constant, storage or indirect buffer from `data`, which is not empty.
    fn create_buffer(&mut self, usage: BufferUsage, data: &[u8]) -> Result<Id>;
    /// Creates a storage buffer in CPU-readable memory. Mesa's AMD drivers read any other buffer through a copy,
    /// which waits for all queued work.
    fn create_readback_buffer(&mut self, data: &[u8]) -> Result<Id>;
    fn write_buffer(&mut self, buffer: Id, offset_bytes: usize, data: &[u8]) -> Result<()>;
    fn read_buffer(&mut self, buffer: Id, offset_bytes: usize, data: &mut [u8]) -> Result<()>;
    /// The minimum and maximum of an in-bounds range of indices, from the CPU copy. `None` if the range has only
    /// primitive restart values.
    fn index_bounds(&self, buffer: Id, indices: Range<u32>) -> Option<(u32, u32)>;
    /// Copies a range of a vertex or storage buffer to the start of another.
    fn copy_buffer(&mut self, destination: Id, source: Id, bytes: Range<usize>) -> Result<()>;
    /// Copies texels that are not compressed, depth or sRGB to the start of a storage buffer.
    fn copy_texels(&mut self, buffer: Id, texture: Id, region: &TextureRegion) -> Result<()>;
    /// Copies a region of a 2D texture, a face or a layer to the same position in a 2D texture of the same format.
    #[cfg_attr(not(feature = "gltf"), allow(dead_code))]
    fn copy_texture(&mut self, destination: Id, source: Id, region: &TextureRegion) -> Result<()>;
    /// Creates a vertex array from two or more vertex buffers with no location in common.
    fn create_buffer_array(&mut self, buffers: &[Id]) -> Result<Id>;
    /// Creates a 2D, multisampled 2D, 2D array, 3D or cube texture. BC4 is swizzled to sample as grey.
    fn create_texture(&mut self, descriptor: &TextureDescriptor) -> Result<Id>;
    /// Creates an sRGB view of a 2D texture. It can be sampled, and can generate mips.
    #[cfg_attr(not(feature = "gltf"), allow(dead_code))]
    fn create_srgb_view(&mut self, texture: Id) -> Result<Id>;
    fn write_texture(&mut self, texture: Id, region: &TextureRegion, data: &[u8]) -> Result<()>;
    /// Never called for a compressed or multisampled texture.
    fn read_texture(&mut self, texture: Id, region: &TextureRegion, data: &mut [u8]) -> Result<()>;
    fn generate_mips(&mut self, texture: Id) -> Result<()>;
    fn create_sampler(&mut self, descriptor: &SamplerDescriptor) -> Result<Id>;
    /// Positions in the reflection's lists are the indices that the `set_` calls take. An interface that `graphics`
    /// will reject must not fail here; such a program is released unused.
    fn create_program(
        &mut self,
        source: ProgramSource<'_>,
    ) -> Result<(Id, ProgramReflection), ProgramError>;
    /// Like `create_program`, for a compute shader. It is dispatched only if it clamps every array index into its
    /// storage.
    fn create_compute_program(
        &mut self,
        source: &str,
    ) -> Result<(Id, ProgramReflection), ProgramError>;
    fn create_pipeline(&mut self, program: Id, state: &GraphicsState) -> Result<Id>;
    fn create_render_target(&mut self, descriptor: &TargetDescriptor) -> Result<Id>;
    fn create_query(&mut self, query_type: QueryType) -> Result<Id>;
    /// Called only outside a pass, and never for a running query. Objects built on this one are never used again,
    /// but may be released after it.
    fn release(&mut self, object: Id);

    /// Called outside a pass. Its writes are visible to all later work.
    fn dispatch(&mut self, dispatch: &Dispatch<'_>) -> Result<()>;
    /// Creates a fence that is signalled when all work so far has finished.
    fn create_fence(&mut self) -> Result<Id>;
    /// Polls a fence without blocking. Polling alone must be enough for it to be signalled eventually.
    fn is_fence_signaled(&mut self, fence: Id) -> Result<bool>;

    // For graphics debuggers.

    /// Labels a buffer, a texture or a program.
    fn set_name(&mut self, object: Id, name: &str) -> Result<()>;
    fn push_debug_group(&mut self, name: &str) -> Result<()>;
    fn pop_debug_group(&mut self) -> Result<()>;

    // Queries. One of each type may run, across passes and presents.

    fn begin_query(&mut self, query: Id) -> Result<()>;
    fn end_query(&mut self, query: Id) -> Result<()>;
    /// The result of an ended query. Without `wait` it does not block, but polling alone must eventually return it.
    fn query_result(&mut self, query: Id, wait: bool) -> Result<Option<u64>>;

    // Passes. A pass begins with the target's contents preserved, the viewport and scissor covering it, and no
    // pipeline bound.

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
    /// `words` contains every active element, with no padding.
    fn set_uniform(&mut self, index: usize, words: &[u32]) -> Result<()>;
    fn set_constant_buffer(&mut self, index: usize, buffer: Id) -> Result<()>;
    fn set_texture(&mut self, index: usize, texture: Id, sampler: Id) -> Result<()>;
    fn draw(&mut self, draw: &Draw) -> Result<()>;
    fn multi_draw(&mut self, draws: &MultiDraw) -> Result<()>;
    /// Prefetches into the CPU cache what an upcoming draw will need.
    fn prefetch(&self, _: &Draw) {}
    /// Whether `prefetch` does anything.
    fn wants_prefetch(&self) -> bool {
        false
    }
    /// Reads the whole window as RGBA8, top row first, whatever the state. Called inside a pass on the window. A
    /// pipeline must be set again afterwards.
    fn read_back_buffer(&mut self, data: &mut [u8]) -> Result<()>;
    /// Like `read_back_buffer`, but copies a region of colour or depth into a texture of the window's size and of
    /// that format. Returns whether the texture has its bottom row first.
    #[cfg_attr(not(feature = "gltf"), allow(dead_code))]
    fn copy_back_buffer(&mut self, texture: Id, region: &TextureRegion) -> Result<bool>;

    // The window. These are called outside a pass, and without a window only `present` is.

    fn present(&mut self) -> Result<()>;
    fn resize(&mut self, size: Extent2D) -> Result<()>;
    /// Returns whether the OpenGL driver reports that vsync is on.
    fn set_vsync(&mut self, enabled: bool) -> bool;
}

/// Flips an image vertically, in place.
pub(crate) fn flip_rows(data: &mut [u8], row_bytes: usize) {
    let mut rows = data.chunks_exact_mut(row_bytes);
    while let (Some(top), Some(bottom)) = (rows.next(), rows.next_back()) {
        top.swap_with_slice(bottom);
    }
}
