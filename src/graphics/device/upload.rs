//! Resolves each vertex stream and the indices of a validated draw to a GPU buffer, streaming slices as needed.

use std::ops::Range;

use super::GraphicsDevice;
use super::caches::ArrayKey;
use crate::driver::{Draw, Id};
use crate::error::Result;
use crate::graphics::backlog::BufferKind;
use crate::graphics::geometry::{CheckedDraw, IndexData, VertexData};
use crate::graphics::{Primitives, Program, VertexSource};

/// A slice of at most this many indices has its base vertex added on the CPU, so that its draw can merge with
/// others.
const MAX_REBASED_INDICES: usize = 256;

fn items_of<'a>(bytes: &'a [u8], item_bytes: usize, items: &Range<u32>) -> &'a [u8] {
    &bytes[items.start as usize * item_bytes..items.end as usize * item_bytes]
}

impl GraphicsDevice {
    /// Builds the driver's draw. If the program reads `gl_VertexID`, vertices are not moved to other indices.
    #[inline(always)]
    pub(super) fn upload(
        &mut self,
        primitives: &Primitives<'_>,
        checked: &CheckedDraw,
        program: &Program,
    ) -> Result<Draw> {
        let may_move = !program.reads_vertex_id;
        // `shift` converts a vertex's index in the stream to its index in the buffer.
        let (vertices, shift, first_instance) = match primitives.streams() {
            [stream] if !matches!(stream.data, VertexData::Pooled(_)) => {
                let (id, first) = self.locate_vertices(stream, &checked.vertices, may_move)?;
                (id, first as i32 - checked.vertices.start as i32, 0)
            }
            streams if primitives.pooled().is_some() => {
                self.gather_pooled(streams, checked, (program.inputs, may_move))?
            }
            streams => self.gather(streams, checked, may_move).map(|(id, first)| (id, 0, first))?,
        };
        let (base, count) = (primitives.base_vertex + shift, checked.range.len());
        let (indices, first) = match primitives.indices {
            None => (None, checked.range.start.wrapping_add_signed(shift)),
            Some(IndexData::Buffer(storage)) => {
                let kind = BufferKind::Indices(storage.item_bytes);
                let (id, first) =
                    self.backlog.locate(storage.own_id(), kind, &checked.range, true)?;
                (Some((id, base)), first)
            }
            Some(IndexData::Pooled(mesh)) => (
                Some((mesh.arena().index_id(self)?, base)),
                mesh.range.first_index + checked.range.start,
            ),
            Some(IndexData::Slice(bytes, size)) => {
                let bytes = items_of(bytes, size, &checked.range);
                let (id, first, base) = if may_move && count <= MAX_REBASED_INDICES {
                    self.rebase_indices(bytes, size, base).map(|(id, first)| (id, first, 0))?
                } else {
                    let (id, first) =
                        self.backlog.stream(BufferKind::Indices(size), bytes, count)?;
                    (id, first, base)
                };
                (Some((id, base)), first)
            }
        };
        let (range, instances) = (first..first + count as u32, checked.instances);
        Ok(Draw { vertices, indices, range, instances: first_instance..first_instance + instances })
    }

    /// The buffer that contains `items` of a stream, and the index of the first.
    #[inline(always)]
    fn locate_vertices(
        &mut self,
        stream: &VertexSource<'_>,
        items: &Range<u32>,
        may_move: bool,
    ) -> Result<(Id, u32)> {
        let kind = BufferKind::Vertices(stream.layout);
        match stream.data {
            VertexData::Buffer(buffer, _) => {
                let items = items.start + stream.offset..items.end + stream.offset;
                self.backlog.locate(buffer.own_id(), kind, &items, may_move)
            }
            VertexData::Slice(bytes) if may_move => {
                self.backlog.stream(kind, items_of(bytes, kind.item_bytes(), items), items.len())
            }
            _ => Ok((self.locate_at_start(stream, items.end)?, items.start)),
        }
    }

    /// A buffer that starts with the first `count` items of a stream.
    fn locate_at_start(&mut self, stream: &VertexSource<'_>, count: u32) -> Result<Id> {
        let (kind, length) = (BufferKind::Vertices(stream.layout), count as usize);
        match stream.data {
            VertexData::Buffer(buffer, _) if stream.offset == 0 => {
                Ok(self.backlog.locate(buffer.own_id(), kind, &(0..count), false)?.0)
            }
            VertexData::Buffer(buffer, _) => {
                self.backlog.copy_to_start(kind, buffer.own_id(), stream.offset as usize, length)
            }
            VertexData::Slice(bytes) => {
                self.backlog.rewind(kind, length)?;
                let bytes = items_of(bytes, kind.item_bytes(), &(0..count));
                Ok(self.backlog.stream(kind, bytes, length)?.0)
            }
            VertexData::Pooled(_) => unreachable!("`gather_pooled` locates these"),
        }
    }

    /// Returns a buffer array, and the first instance. Streams share one base vertex and one base instance, so each
    /// must begin at offset 0 of its buffer, unless it is the only per-instance stream. Their usages differ, so no
    /// two share a ring.
    fn gather(
        &mut self,
        streams: &[VertexSource<'_>],
        checked: &CheckedDraw,
        may_move: bool,
    ) -> Result<(Id, u32)> {
        let stepping = streams.iter().filter(|stream| stream.layout.instance_frequency() > 0);
        let (mut buffers, is_alone) = (ArrayKey::default(), may_move && stepping.count() == 1);
        let first_instance =
            self.locate_streams(streams.iter().zip(&mut buffers), checked, is_alone)?;
        Ok((self.buffer_array(buffers)?, first_instance))
    }

    /// Fills each stream's slot with its buffer, and returns the first instance.
    pub(super) fn locate_streams<'a>(
        &mut self,
        streams: impl Iterator<Item = (&'a VertexSource<'a>, &'a mut Option<Id>)>,
        checked: &CheckedDraw,
        is_alone: bool,
    ) -> Result<u32> {
        let mut first_instance = 0;
        for (stream, slot) in streams {
            *slot = Some(match stream.layout.instance_frequency() {
                0 => self.locate_at_start(stream, checked.vertices.end)?,
                frequency if is_alone => {
                    let items = 0..checked.instances.div_ceil(frequency);
                    let (id, first) = self.locate_vertices(stream, &items, true)?;
                    first_instance = first;
                    id
                }
                frequency => self.locate_at_start(stream, checked.instances.div_ceil(frequency))?,
            });
        }
        Ok(first_instance)
    }

    /// Streams indices with `base` added to each.
    fn rebase_indices(&mut self, bytes: &[u8], size: usize, base: i32) -> Result<(Id, u32)> {
        let sums = &mut self.caches.rebased_indices;
        sums.clear();
        let add = |index: u32| index.wrapping_add_signed(base);
        match size {
            2 => sums.extend(bytemuck::cast_slice::<u8, u16>(bytes).iter().map(|&i| add(i.into()))),
            _ => sums.extend(bytemuck::cast_slice::<u8, u32>(bytes).iter().map(|&i| add(i))),
        }
        self.backlog.stream(BufferKind::Indices(4), bytemuck::cast_slice(sums), sums.len())
    }

    /// Tells the backlog which of the user's buffers the draw just recorded reads.
    #[inline(always)]
    pub(super) fn track_reads(&mut self, primitives: &Primitives<'_>) {
        for stream in primitives.streams() {
            if let VertexData::Buffer(buffer, _) = stream.data {
                self.backlog.note_read(buffer.own_id());
            }
        }
        if let Some(IndexData::Buffer(buffer)) = primitives.indices {
            self.backlog.note_read(buffer.own_id());
        }
    }
}
