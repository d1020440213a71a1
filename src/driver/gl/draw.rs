//! Draws, and the buffers that they bind.

use glow::HasContext;

use super::GlDriver;
use crate::descriptor::{BufferUsage, Format};
use crate::driver::{Draw, DrawCommand, Id, MultiDraw};

impl GlDriver {
    #[inline]
    fn bind_geometry(&mut self, vertices: Id, indices: Option<Id>) {
        let api = &self.context.gl.api;
        // SAFETY: the context is current, and the calls take no pointer.
        unsafe {
            if self.bound.vertices.replace(vertices) != Some(vertices) {
                api.bind_vertex_array(self.objects[vertices].vertex_array());
                self.bound.indices = None;
            }
            if let Some(indices) = indices.filter(|&id| self.bound.indices.replace(id) != Some(id))
            {
                api.bind_buffer(
                    glow::ELEMENT_ARRAY_BUFFER,
                    Some(self.objects[indices].buffer().name),
                );
            }
        }
    }

    #[inline]
    pub(super) fn draw_one(&mut self, draw: &Draw) {
        self.bind_geometry(draw.vertices, draw.indices.map(|(id, _)| id));
        let (api, mode) = (&self.context.gl.api, self.topology);
        let (first, count) = (draw.range.start as i32, draw.range.len() as i32);
        let (first_instance, instances) = (draw.instances.start, draw.instances.len() as i32);
        // SAFETY: the context is current. `graphics` has checked that every index and vertex that
        // the draw reads lies in its buffer, and an index buffer is bound, so the offset is no
        // pointer.
        unsafe {
            let Some((indices, base)) = draw.indices else {
                return api.draw_arrays_instanced_base_instance(
                    mode,
                    first,
                    count,
                    instances,
                    first_instance,
                );
            };
            let (kind, offset) = match self.objects[indices].buffer().usage {
                BufferUsage::Index(Format::R16UInt) => (glow::UNSIGNED_SHORT, first * 2),
                _ => (glow::UNSIGNED_INT, first * 4),
            };
            api.draw_elements_instanced_base_vertex_base_instance(
                mode,
                count,
                kind,
                offset,
                instances,
                base,
                first_instance,
            );
        }
    }

    pub(super) fn draw_many(&mut self, draws: &MultiDraw) {
        self.bind_geometry(draws.vertices, Some(draws.indices));
        let (gl, buffer) = (&self.context.gl, self.objects[draws.commands].buffer().name);
        let (offset, count) =
            (draws.range.start as usize * size_of::<DrawCommand>(), draws.range.len() as i32);
        // SAFETY: the context is current, and an indirect buffer is bound, so the offset is no pointer.
        // `graphics` vouches for the commands there.
        unsafe {
            if self.bound.commands.replace(draws.commands) != Some(draws.commands) {
                gl.api.bind_buffer(glow::DRAW_INDIRECT_BUFFER, Some(buffer));
            }
            (gl.multi_draw_elements_indirect)(self.topology, glow::UNSIGNED_INT, offset, count, 0);
        }
    }
}
