//! Debug names for graphics debuggers, and OpenGL object names.

use std::num::NonZeroU32;

use super::context::{DirtyBindings, SystemState};
use super::{
    Buffer, BufferArray, PipelineState, RenderTarget, Resource, Sampler, Shader, Texture, ffi,
};
use crate::descriptor::check_debug_name;
use crate::error::Result;

macro_rules! debug_names {
    ($($type:ident: $function:ident,)+) => {$(
        impl $type {
            /// Sets the object's name in graphics debuggers.
            ///
            /// # Errors
            ///
            /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless the name has 1 to 255 bytes.
            /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it contains a NUL.
            pub fn set_debug_name(&self, name: &str) -> Result<()> {
                self.0.object.context.ready()?;
                check_debug_name(name)?;
                // SAFETY: the object is alive, and LLGL copies the name.
                unsafe { ffi::$function(self.0.object.raw(), name) };
                Ok(())
            }
        }
    )+};
}

debug_names! {
    Buffer: name_buffer,
    RenderTarget: name_render_target,
    Sampler: name_sampler,
    Shader: name_shader,
    Texture: name_texture,
}

impl BufferArray {
    /// Sets the array's name in graphics debuggers.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::set_debug_name`].
    pub fn set_debug_name(&self, name: &str) -> Result<()> {
        // LLGL's debug layer would not pass the name on to OpenGL.
        let array = self.0.vertex_array.as_ref().map(|array| array.name.0);
        label(&self.0.object.context, glow::VERTEX_ARRAY, array, name)
    }
}

fn label(context: &SystemState, kind: u32, object: Option<NonZeroU32>, name: &str) -> Result<()> {
    let gl = context.ready()?.gl.as_ref();
    check_debug_name(name)?;
    gl.zip(object).inspect(|(gl, object)| gl.label(kind, *object, name));
    Ok(())
}

impl PipelineState {
    /// Sets the program's name in graphics debuggers. Pipelines with the same shaders share the name.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::set_debug_name`].
    pub fn set_debug_name(&self, name: &str) -> Result<()> {
        let program = self.0.program.name.map(|program| program.0);
        label(&self.0.object.context, glow::PROGRAM, program, name)
    }
}

impl Resource {
    /// The OpenGL object name of the buffer, texture or sampler, or `None` with the Null module.
    pub fn native_handle(&self) -> Option<NonZeroU32> {
        if let Self::Texture(texture) = self {
            // Without direct state access, LLGL binds the texture to query its size.
            texture.0.object.context.mark_dirty(DirtyBindings::RESOURCES);
        }
        // SAFETY: the resource is alive.
        NonZeroU32::new(unsafe { ffi::native_handle(self.raw()) })
    }
}
