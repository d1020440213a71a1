//! Buffers that carry slices of vertices and indices to the GPU.

use std::ops::Range;

use super::GraphicsDevice;
use super::caches::ArrayKey;
use crate::descriptor::{BufferUsage, MAX_BUFFER_BYTES};
use crate::driver::{Draw, Id};
use crate::error::{Result, zeros};
use crate::graphics::geometry::{Extent, IndexData, Layout, VertexData, index_usage};
use crate::graphics::{Handle, Primitives, VertexSource};

const LEAST_BYTES: usize = 1 << 18;

/// What a buffer holds. LLGL fixes that when the buffer is made.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Vertices(&'static Layout),
    /// By the size of one.
    Indices(usize),
}

struct Ring {
    content: Content,
    buffer: Handle,
    size_bytes: usize,
    used_bytes: usize,
}

/// One ring for each type of vertex or index that has been drawn from a slice. Data is appended,
/// so a write seldom lands on what the GPU is still reading; OpenGL keeps it right when it does.
#[derive(Default)]
pub(super) struct Streams(Vec<Ring>);

impl GraphicsDevice {
    /// Puts all that a checked draw reads into buffers.
    #[inline]
    pub(super) fn upload(&mut self, primitives: &Primitives<'_>, extent: &Extent) -> Result<Draw> {
        // `shift` turns the number of a vertex in the stream into its number in the buffer.
        let (vertices, shift) = match primitives.streams() {
            [VertexSource { data: VertexData::Buffer(buffer, _), offset, .. }] => {
                (buffer.id(self)?, *offset as i32)
            }
            [VertexSource { data: VertexData::Slice(bytes), layout, .. }] => {
                let content = Content::Vertices(layout);
                let (id, first) =
                    self.append(content, bytes, layout.stride_bytes, &extent.vertices)?;
                (id, first as i32 - extent.vertices.start as i32)
            }
            streams => (self.gather(streams, extent)?, 0),
        };
        let from = |start: u32| start..start + extent.range.len() as u32;
        let (indices, range) = match primitives.indices {
            None => (None, from(extent.range.start.wrapping_add_signed(shift))),
            Some(IndexData::Buffer(storage)) => (Some(storage.id(self)?), extent.range.clone()),
            Some(IndexData::Slice(bytes, size)) => {
                let (id, first) =
                    self.append(Content::Indices(size), bytes, size, &extent.range)?;
                (Some(id), from(first))
            }
        };
        let indices = indices.map(|id| (id, primitives.base_vertex + shift));
        Ok(Draw { vertices, indices, range, instances: extent.instances })
    }

    /// Streams share one base vertex, so a slice, or a buffer with an offset, is copied to the
    /// start of its ring. Their usages differ, so no two share a ring.
    fn gather(&mut self, streams: &[VertexSource<'_>], extent: &Extent) -> Result<Id> {
        let mut buffers = ArrayKey::default();
        for (stream, slot) in streams.iter().zip(&mut buffers) {
            let (stride, content) = (stream.layout.stride_bytes, Content::Vertices(stream.layout));
            let length = stride
                * match stream.layout.instance_frequency() {
                    0 => extent.vertices.end,
                    frequency => extent.instances.div_ceil(frequency),
                } as usize;
            *slot = Some(match stream.data {
                VertexData::Buffer(buffer, _) if stream.offset == 0 => buffer.id(self)?,
                VertexData::Buffer(buffer, _) => {
                    let (source, start) = (buffer.id(self)?, stream.offset as usize * stride);
                    let (ring, _) = self.reserve(content, length, true)?;
                    self.driver.copy_buffer(ring, source, start..start + length).map(|()| ring)?
                }
                VertexData::Slice(bytes) => {
                    let (ring, _) = self.reserve(content, length, true)?;
                    self.frame.bytes_uploaded += length as u64;
                    self.driver.write_buffer(ring, 0, &bytes[..length]).map(|()| ring)?
                }
            });
        }
        self.buffer_array(buffers)
    }

    /// Returns the ring, and the number that the first of `items` has in it.
    fn append(
        &mut self,
        content: Content,
        bytes: &[u8],
        item_bytes: usize,
        items: &Range<u32>,
    ) -> Result<(Id, u32)> {
        let bytes = &bytes[items.start as usize * item_bytes..items.end as usize * item_bytes];
        let (ring, offset_bytes) = self.reserve(content, bytes.len(), false)?;
        self.driver.write_buffer(ring, offset_bytes, bytes)?;
        self.frame.bytes_uploaded += bytes.len() as u64;
        Ok((ring, (offset_bytes / item_bytes) as u32))
    }

    /// Finds room for `length` bytes, which are whole items.
    fn reserve(&mut self, content: Content, length: usize, at_start: bool) -> Result<(Id, usize)> {
        let serves = |ring: &Ring| ring.content == content && ring.size_bytes >= length;
        if !self.streams.0.iter().any(serves) {
            let ring = self.new_ring(content, length)?;
            self.streams.0.retain(|old| old.content != content);
            self.streams.0.push(ring);
        }
        let ring = self.streams.0.iter_mut().find(|ring| serves(ring)).expect("one has been made");
        let fits = !at_start && ring.used_bytes + length <= ring.size_bytes;
        let offset_bytes = if fits { ring.used_bytes } else { 0 };
        ring.used_bytes = offset_bytes + length;
        Ok((ring.buffer.id(), offset_bytes))
    }

    fn new_ring(&mut self, content: Content, length: usize) -> Result<Ring> {
        let (usage, item_bytes) = match content {
            Content::Vertices(layout) => {
                (BufferUsage::Vertex(layout.native()?), layout.stride_bytes)
            }
            Content::Indices(size) => (index_usage(size), size),
        };
        let size_bytes =
            (length * 2).clamp(LEAST_BYTES, MAX_BUFFER_BYTES) / item_bytes * item_bytes;
        let buffer = self.queue.own(self.driver.create_buffer(usage, &zeros(size_bytes)?)?);
        Ok(Ring { content, buffer, size_bytes, used_bytes: 0 })
    }
}
