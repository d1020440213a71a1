//! Dummy objects, which LLGL is made to bind so that it unbinds a user's.
//!
//! LLGL never deletes the vertex array that it creates for a vertex buffer or a buffer array, which keeps the
//! buffers allocated. It also rebinds the last index buffer by name, even if that has been deleted. It caches its
//! bindings, so it is made to bind dummy buffers before either is deleted.

use std::num::NonZeroU32;
use std::rc::Rc;

use glow::{NativeVertexArray, VertexArray};

use super::context::{DirtyBindings, SystemState};
use super::object::{Native, Object, bind};
use super::vertex_input::native_attributes;
use super::{AttachmentDescriptor, CommandBufferMode, RenderSystem, RenderTargetDescriptor, ffi};
use crate::descriptor::{Format, TextureDescriptor, TextureType, VertexAttribute, VertexFormat};
use crate::error::Result;

/// Owned by the [`SystemState`], which drops them before it unloads.
pub(super) struct Dummies {
    commands: Rc<Native<ffi::CommandBuffer>>,
    vertices: Rc<Native<ffi::Buffer>>,
    indices: Rc<Native<ffi::Buffer>>,
    target: Rc<Native<ffi::RenderTarget>>,
    texture: Rc<Native<ffi::Texture>>,
}

impl Dummies {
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
    /// Runs `work` in a separate immediate command buffer, whatever else is recording. It does nothing with the
    /// Null module, which has no state to repair.
    pub(super) fn run_now(&self, work: impl FnOnce(*mut ffi::CommandBuffer)) {
        let Some(Dummies { commands, .. }) = self.dummies.get() else { return };
        // SAFETY: the command buffer is alive, and records only here.
        unsafe { ffi::begin(commands.raw()) };
        work(commands.raw());
        // SAFETY: it is recording.
        unsafe { ffi::end(commands.raw()) };
    }

    /// Records an empty pass in `commands`, which must be recording and outside a pass.
    pub(super) fn visit_dummy_target(&self, commands: *mut ffi::CommandBuffer) {
        let Some(Dummies { target, .. }) = self.dummies.get() else { return };
        // SAFETY: the target lives as long as the context, which every command buffer holds.
        unsafe {
            ffi::begin_render_pass(commands, target.raw(), std::ptr::null_mut(), &[]);
            ffi::end_render_pass(commands);
        }
    }

    /// Records an image memory barrier before the next draw or dispatch in `commands`.
    pub(super) fn record_image_barrier(&self, commands: *mut ffi::CommandBuffer) {
        let Some(Dummies { texture, .. }) = self.dummies.get() else { return };
        // SAFETY: the texture is storage, and lives as long as the context.
        unsafe { ffi::texture_barrier(commands, texture.raw()) };
    }

    fn bind_dummies(&self) {
        let Some(Dummies { vertices, indices, .. }) = self.dummies.get() else { return };
        self.mark_dirty(DirtyBindings::VERTICES);
        // SAFETY: the buffers are alive, and of these kinds.
        self.run_now(|commands| unsafe {
            ffi::set_vertex_buffer(commands, vertices.raw());
            ffi::set_index_buffer(commands, indices.raw());
        });
    }

    /// Call this before an index buffer is released.
    pub(super) fn unbind_index_buffer(&self) {
        self.bind_dummies();
        self.gl().inspect(|gl| gl.note_index_buffer_deleted());
    }

    /// Frees the memory of released index buffers. LLGL reattaches the index buffer whenever it binds a vertex
    /// array.
    pub(super) fn detach_index_buffers(&self) {
        if self.gl().is_some_and(|gl| gl.detach_index_buffers()) {
            self.bind_dummies();
        }
    }
}

/// Deletes the vertex array of a vertex buffer or a buffer array. It must be dropped before its buffer.
pub(super) struct OwnedVertexArray {
    pub name: VertexArray,
    context: Rc<SystemState>,
}

impl OwnedVertexArray {
    /// LLGL creates the vertex array when it is first bound, which `bind` must do. Returns `None` with the Null
    /// module.
    pub fn find(
        context: &Rc<SystemState>,
        bind: impl FnOnce(*mut ffi::CommandBuffer),
    ) -> Option<Self> {
        let gl = context.gl()?;
        context.mark_dirty(DirtyBindings::VERTICES);
        context.run_now(bind);
        let name = NativeVertexArray(NonZeroU32::new(gl.integer(glow::VERTEX_ARRAY_BINDING))?);
        gl.note_vertex_array(name);
        Some(Self { name, context: context.clone() })
    }
}

impl Drop for OwnedVertexArray {
    fn drop(&mut self) {
        self.context.bind_dummies();
        self.context.gl().inspect(|gl| gl.delete_vertex_array(self.name));
    }
}
