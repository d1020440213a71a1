//! Instanced quads that the vertex shader expands. They need no capability, since the instancing is invisible to a
//! game.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::GraphicsDevice;
use super::caches::pair;
use crate::descriptor::BufferUsage;
use crate::driver::{Draw, Id};
use crate::error::Result;
use crate::graphics::backlog::{BufferKind, Merge};
use crate::graphics::geometry::Layout;
use crate::graphics::{
    Apply, Inputs, PixelCenter, PrimitiveType, Vertex, VertexDeclaration, VertexElement,
    VertexElementFormat, VertexElementUsage,
};

/// A corner of the unit quad. It is an attribute because GLSL ES 1.00 has no `gl_VertexID`.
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

/// The geometry of one instance.
#[derive(Clone, Copy)]
pub(crate) enum QuadShape {
    /// A strip of four vertices. The instance type must leave `Position` free for the corner.
    One,
    /// This many quads of two triangles each, which the shader distinguishes by `gl_VertexID`.
    Several(u32),
}

/// Streamed instances. They are valid until more of the same type are streamed.
pub(crate) struct Quads {
    ring: Id,
    first: u32,
    inputs: Inputs,
    shape: QuadShape,
    /// The pixel centre convention; OpenGL's by default.
    pub center: PixelCenter,
}

impl GraphicsDevice {
    /// Streams at least one instance. `V` must be declared per-instance.
    #[inline(always)]
    pub(crate) fn stream_quads<V: Vertex>(
        &mut self,
        quads: &[V],
        shape: QuadShape,
    ) -> Result<Quads> {
        let layout = Layout::of::<V>();
        let mut inputs = self.inputs_of(layout)?;
        if let QuadShape::One = shape {
            inputs = inputs.join(Inputs::single(0, false))?;
        }
        let bytes: &[u8] = bytemuck::cast_slice(quads);
        let (ring, first) =
            self.backlog.stream(BufferKind::Vertices(layout), bytes, quads.len())?;
        Ok(Quads { ring, first, inputs, shape, center: PixelCenter::OpenGl })
    }

    /// Draws a non-empty range of the instances.
    #[inline(always)]
    pub(crate) fn draw_quads(
        &mut self,
        effect: &dyn Apply,
        quads: &Quads,
        range: Range<u32>,
    ) -> Result<()> {
        let (kind, count) = match quads.shape {
            QuadShape::One => (PrimitiveType::TriangleStrip, 4),
            QuadShape::Several(count) => (PrimitiveType::TriangleList, 6 * count),
        };
        self.bind_effect(effect, quads.inputs, kind, &mut None)?;
        if self.is_back_buffer_empty() {
            return Ok(());
        }
        self.bind_viewport_and_scissor(quads.center)?;
        let vertices = match quads.shape {
            QuadShape::One => {
                let corners = match &self.caches.corners {
                    Some(known) => known.id(),
                    None => self.make_corners()?,
                };
                self.buffer_array(pair(corners, quads.ring))?
            }
            QuadShape::Several(_) => quads.ring,
        };
        let instances = quads.first + range.start..quads.first + range.end;
        self.backlog
            .draw(Draw { vertices, indices: None, range: 0..count, instances }, Merge::Instances)
    }

    #[cold]
    fn make_corners(&mut self) -> Result<Id> {
        let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(Corner);
        let usage = BufferUsage::Vertex(Layout::of::<Corner>().native()?);
        let id = self.backlog.unordered().create_buffer(usage, bytemuck::cast_slice(&corners))?;
        Ok(self.caches.corners.insert(self.queue.own(id)).id())
    }
}
