//! Objects of the binding's own, for LLGL to bind when it must let go of a user's.
//!
//! LLGL never deletes the vertex array that it makes for a vertex buffer or a buffer array, and
//! that keeps the buffers' memory. It also binds the last index buffer again by name, even if that
//! has been deleted. It remembers what it has bound, so it is given spare buffers to bind before
//! either is taken away.

use std::num::NonZeroU32;
use std::rc::Rc;

use glow::{NativeVertexArray, VertexArray};

use super::context::{Disturbed, SystemState};
use super::object::{Native, Object, bind};
use super::vertex_input::native_attributes;
use super::{AttachmentDescriptor, CommandBufferMode, RenderSystem, RenderTargetDescriptor, ffi};
use crate::descriptor::{Format, TextureDescriptor, TextureType, VertexAttribute, VertexFormat};
use crate::error::Result;

/// They belong to the [`SystemState`], which drops them before it unloads.
pub(super) struct Spares {
    commands: Rc<Native<ffi::CommandBuffer>>,
    vertices: Rc<Native<ffi::Buffer>>,
    indices: Rc<Native<ffi::Buffer>>,
    target: Rc<Native<ffi::RenderTarget>>,
    texture: Rc<Native<ffi::Texture>>,
}

impl Spares {
    pub fn new(system: &RenderSystem) -> Result<Self> {
        let buffer = |flags: i64, format: u32, attributes: &[ffi::Attribute]| {
            // SAFETY: the context exists, four bytes hold one vertex or index, and the buffer is new.
            let object = unsafe {
                let created =
                    ffi::create_buffer(system.0.raw(), &[0; 4], flags, 0, format, attributes);
                Object::adopt(&system.0, created, ffi::release_buffer, "creating a buffer")
            };
            object.map(|object| object.native)
        };
        let attributes =
            vec![VertexAttribute { location: 0, format: Format::R32Float, offset_bytes: 0 }];
        let format = VertexFormat { attributes, stride_bytes: 4, instance_divisor: 0 };
        let texel = TextureDescriptor::new(TextureType::Texture2D, Format::RGBA8UNorm, [1; 3]);
        let texture = system.create_texture(&texel)?;
        let color_attachments = vec![AttachmentDescriptor::new(&texture, 0, 0)];
        let target = RenderTargetDescriptor { color_attachments, ..Default::default() };
        Ok(Self {
            target: system.create_render_target(&target)?.0.object.native.clone(),
            texture: texture.0.object.native.clone(),
            commands: system.create_native_commands(CommandBufferMode::Immediate)?.native,
            vertices: buffer(bind::VERTEX_BUFFER, 0, &native_attributes(&format))?,
            indices: buffer(bind::INDEX_BUFFER, Format::R32UInt as u32, &[])?,
        })
    }
}

impl SystemState {
    /// Runs `work` in an immediate command buffer of its own, whatever else is recording. With the
    /// Null module, which has no state to put right, it does nothing.
    pub(super) fn run_now(&self, work: impl FnOnce(*mut ffi::CommandBuffer)) {
        let Some(Spares { commands, .. }) = self.spares.get() else { return };
        // SAFETY: the command buffer is alive, and records only here.
        unsafe { ffi::begin(commands.raw()) };
        work(commands.raw());
        // SAFETY: it is recording.
        unsafe { ffi::end(commands.raw()) };
    }

    /// Records an empty pass in `commands`, which is recording and outside one.
    pub(super) fn visit_spare_target(&self, commands: *mut ffi::CommandBuffer) {
        let Some(Spares { target, .. }) = self.spares.get() else { return };
        // SAFETY: the target lives as long as the context, which every command buffer holds.
        unsafe {
            ffi::begin_render_pass(commands, target.raw(), std::ptr::null_mut(), &[]);
            ffi::end_render_pass(commands);
        }
    }

    /// Has the next draw or dispatch in `commands` wait for stores into texels of any kind.
    pub(super) fn wait_for_texels(&self, commands: *mut ffi::CommandBuffer) {
        let Some(Spares { texture, .. }) = self.spares.get() else { return };
        // SAFETY: the texture is storage, and lives as long as the context.
        unsafe { ffi::texture_barrier(commands, texture.raw()) };
    }

    fn bind_spares(&self) {
        let Some(Spares { vertices, indices, .. }) = self.spares.get() else { return };
        self.disturb(Disturbed::VERTICES);
        // SAFETY: the buffers are alive, and of these kinds.
        self.run_now(|commands| unsafe {
            ffi::set_vertex_buffer(commands, vertices.raw());
            ffi::set_index_buffer(commands, indices.raw());
        });
    }

    /// Call this before an index buffer is released.
    pub(super) fn let_go_of_index_buffer(&self) {
        self.bind_spares();
        self.gl().inspect(|gl| gl.note_index_buffer_deleted());
    }

    /// Lets the memory of released index buffers go. LLGL attaches the index buffer again whenever
    /// it binds a vertex array.
    pub(super) fn detach_index_buffers(&self) {
        if self.gl().is_some_and(|gl| gl.detach_index_buffers()) {
            self.bind_spares();
        }
    }
}

/// Deletes the vertex array of a vertex buffer or a buffer array. It must be dropped before that.
pub(super) struct OwnedVertexArray {
    pub name: VertexArray,
    context: Rc<SystemState>,
}

impl OwnedVertexArray {
    /// LLGL makes the array when it is first bound, which `bind` must do. It is `None` with the
    /// Null module.
    pub fn find(
        context: &Rc<SystemState>,
        bind: impl FnOnce(*mut ffi::CommandBuffer),
    ) -> Option<Self> {
        let gl = context.gl()?;
        context.disturb(Disturbed::VERTICES);
        context.run_now(bind);
        let name = NativeVertexArray(NonZeroU32::new(gl.integer(glow::VERTEX_ARRAY_BINDING))?);
        gl.note_vertex_array(name);
        Some(Self { name, context: context.clone() })
    }
}

impl Drop for OwnedVertexArray {
    fn drop(&mut self) {
        self.context.bind_spares();
        self.context.gl().inspect(|gl| gl.delete_vertex_array(self.name));
    }
}
