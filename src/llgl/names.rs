//! The names that graphics debuggers show, and OpenGL's own.

use std::num::NonZeroU32;

use super::context::{Disturbed, SystemState};
use super::{
    Buffer, BufferArray, PipelineState, RenderTarget, Resource, Sampler, Shader, Texture, ffi,
};
use crate::descriptor::check_debug_name;
use crate::error::Result;

macro_rules! debug_names {
    ($($type:ident: $function:ident,)+) => {$(
        impl $type {
            /// Names it in graphics debuggers.
            ///
            /// # Errors
            ///
            /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless the name has 1 to 255 bytes.
            /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it holds a NUL.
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
    /// Names it in graphics debuggers.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::set_debug_name`].
    pub fn set_debug_name(&self, name: &str) -> Result<()> {
        // LLGL's debug layer would keep the name to itself.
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
    /// Names its program in graphics debuggers. Pipelines of the same shaders share the name.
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
    /// OpenGL's name for the buffer, texture or sampler, or `None` with the Null module.
    pub fn native_handle(&self) -> Option<NonZeroU32> {
        if let Self::Texture(texture) = self {
            // An LLGL without direct state access binds it, to ask for its size.
            texture.0.object.context.disturb(Disturbed::RESOURCES);
        }
        // SAFETY: the resource is alive.
        NonZeroU32::new(unsafe { ffi::native_handle(self.raw()) })
    }
}
