//! Buffers and vertex arrays.

use std::cell::RefCell;
use std::ops::Range;

use glow::HasContext;

use super::created;
use crate::descriptor::{BufferUsage, Encoding, IndexShadow, VertexFormat};
use crate::error::Result;
use crate::opengl::{Gl, transfer_format};

pub(super) struct Buffer {
    pub name: glow::Buffer,
    pub usage: BufferUsage,
    /// For a vertex buffer, a vertex array object that reads only this buffer.
    pub array: Option<glow::VertexArray>,
    /// For an index buffer, a CPU copy of its values.
    pub shadow: Option<RefCell<IndexShadow>>,
}

impl Buffer {
    /// `flags` are those of `glBufferStorage`.
    pub fn new(gl: &Gl, usage: BufferUsage, data: &[u8], flags: u32) -> Result<Self> {
        let shadow = IndexShadow::of(&usage, data)?.map(RefCell::new);
        // SAFETY: the context is current, and `data` has the length that OpenGL is told.
        let name = unsafe {
            let name = created(gl.api.create_buffer())?;
            gl.api.bind_buffer(glow::COPY_WRITE_BUFFER, Some(name));
            gl.api.buffer_storage(glow::COPY_WRITE_BUFFER, data.len() as i32, Some(data), flags);
            name
        };
        let array = usage.vertex_format().map(|format| vertex_array(gl, &[(name, format)]));
        Ok(Self { name, array: array.transpose()?, usage, shadow })
    }

    pub fn write(&self, gl: &Gl, offset_bytes: usize, data: &[u8]) {
        // SAFETY: the context is current, and OpenGL is told the length of `data`.
        unsafe { gl.api.named_buffer_sub_data_u8_slice(self.name, offset_bytes as i32, data) };
        self.shadow.as_ref().inspect(|shadow| shadow.borrow_mut().write(offset_bytes, data));
    }

    pub fn read(&self, gl: &Gl, offset_bytes: usize, data: &mut [u8]) {
        // SAFETY: the context is current, and OpenGL is told the length of `data`.
        unsafe {
            gl.api.bind_buffer(glow::COPY_READ_BUFFER, Some(self.name));
            gl.api.get_buffer_sub_data(glow::COPY_READ_BUFFER, offset_bytes as i32, data);
        }
    }

    pub fn copy_from(&self, gl: &Gl, source: &Self, bytes: Range<usize>) {
        let (read, write) = (glow::COPY_READ_BUFFER, glow::COPY_WRITE_BUFFER);
        // SAFETY: the context is current, and the calls take no pointer.
        unsafe {
            gl.api.bind_buffer(read, Some(source.name));
            gl.api.bind_buffer(write, Some(self.name));
            gl.api.copy_buffer_sub_data(read, write, bytes.start as i32, 0, bytes.len() as i32);
        }
    }
}

pub(super) fn vertex_array(
    gl: &Gl,
    streams: &[(glow::Buffer, &VertexFormat)],
) -> Result<glow::VertexArray> {
    let api = &gl.api;
    // SAFETY: the context is current, and the calls take no pointer.
    unsafe {
        let array = created(api.create_named_vertex_array())?;
        for (binding, &(buffer, format)) in (0..).zip(streams) {
            let stride = format.stride_bytes as i32;
            api.vertex_array_vertex_buffer(array, binding, Some(buffer), 0, stride);
            for attribute in &format.attributes {
                let (location, offset) = (attribute.location, attribute.offset_bytes);
                let size = attribute.format.components() as i32;
                let (_, kind) = transfer_format(attribute.format);
                if attribute.format.is_integer() {
                    api.vertex_array_attrib_format_i32(array, location, size, kind, offset);
                } else {
                    let norm = attribute.format.encoding() != Encoding::Float;
                    api.vertex_array_attrib_format_f32(array, location, size, kind, norm, offset);
                }
                api.vertex_array_attrib_binding_f32(array, location, binding);
                api.enable_vertex_array_attrib(array, location);
            }
            api.bind_vertex_array(Some(array));
            api.vertex_binding_divisor(binding, format.instance_divisor);
        }
        gl.note_vertex_array(array);
        Ok(array)
    }
}
