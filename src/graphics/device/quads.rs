//! Draws quads that a vertex shader makes from one instance each. It needs no capability, as a
//! game cannot tell.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::GraphicsDevice;
use crate::descriptor::BufferUsage;
use crate::driver::{Draw, Id};
use crate::error::Result;
use crate::graphics::backlog::{Content, Merge};
use crate::graphics::geometry::Layout;
use crate::graphics::{
    Apply, Inputs, PixelCenter, PrimitiveType, Vertex, VertexDeclaration, VertexElement,
    VertexElementFormat, VertexElementUsage,
};

/// 0 or 1 across, and down. GLSL ES 1.00 has no `gl_VertexID` to tell it by.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Corner([f32; 2]);

impl Vertex for Corner {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[VertexElement::new(
        0,
        VertexElementFormat::Vector2,
        VertexElementUsage::Position,
    )]);
}

/// Instances that have been streamed. They can be drawn until more of their type are.
pub(crate) struct Quads {
    buffers: [Id; 2],
    first: u32,
    inputs: Inputs,
}

impl GraphicsDevice {
    /// `V` steps by instance, and leaves `Position` to the corner. There is at least one.
    pub(crate) fn stream_quads<V: Vertex>(&mut self, quads: &[V]) -> Result<Quads> {
        let (layout, corners) = (Layout::of::<V>(), self.corners()?);
        let inputs = self.inputs_of(layout)?.join(Inputs::single(0, false))?;
        let bytes: &[u8] = bytemuck::cast_slice(quads);
        let (ring, first) = self.backlog.stream(Content::Vertices(layout), bytes, quads.len())?;
        Ok(Quads { buffers: [corners, ring], first, inputs })
    }

    /// Draws a range of `quads` that is not empty.
    pub(crate) fn draw_quads(
        &mut self,
        effect: &dyn Apply,
        quads: &Quads,
        range: Range<u32>,
    ) -> Result<()> {
        self.bind_effect(effect, quads.inputs, PrimitiveType::TriangleStrip, &mut None)?;
        if self.is_blind() {
            return Ok(());
        }
        self.bind_rectangles(PixelCenter::OpenGl)?;
        let [corners, ring] = quads.buffers.map(Some);
        let vertices = self.buffer_array([corners, ring, None, None])?;
        let instances = quads.first + range.start..quads.first + range.end;
        self.backlog
            .draw(Draw { vertices, indices: None, range: 0..4, instances }, Merge::Instances)
    }

    fn corners(&mut self) -> Result<Id> {
        if let Some(corners) = &self.caches.corners {
            return Ok(corners.id());
        }
        let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(Corner);
        let usage = BufferUsage::Vertex(Layout::of::<Corner>().native()?);
        let id = self.backlog.unordered().create_buffer(usage, bytemuck::cast_slice(&corners))?;
        Ok(self.caches.corners.insert(self.queue.own(id)).id())
    }
}
