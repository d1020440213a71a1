//! Ring buffers for streamed data: vertex and index slices, sprites and instance placements.

use super::{Backlog, Command, upload};
use crate::descriptor::{BufferUsage, MAX_BUFFER_BYTES};
use crate::driver::{DrawCommand, Driver, Id};
use crate::error::Result;
use crate::fallible::{try_with_capacity, try_zeroed};
use crate::graphics::geometry::{Layout, index_usage};
use crate::graphics::{FrameStatistics, Handle, HighWaterMark};

const MIN_RING_BYTES: usize = 1 << 18;
/// A ring grows to fit this many frames, so that a write rarely overlaps data that the GPU is still reading. If one
/// does, OpenGL synchronises it.
const FRAMES: usize = 3;
/// A ring grows beyond this size only to fit a single larger draw.
const SOFT_MAX_BYTES: usize = 1 << 24;
/// The capacity of a ring's CPU staging buffer.
const STAGING_BYTES: usize = 1 << 20;
/// From this size up, a direct upload costs less than a copy into staging.
const DIRECT_BYTES: usize = 1 << 16;

/// The type of a buffer's contents, which LLGL fixes at creation.
#[derive(Clone, Copy)]
pub(in crate::graphics) enum BufferKind {
    Vertices(&'static Layout),
    /// With the size of an index in bytes.
    Indices(usize),
    /// Indirect commands for multi-draws.
    Commands,
}

impl BufferKind {
    #[inline(always)]
    pub fn item_bytes(self) -> usize {
        match self {
            Self::Vertices(layout) => layout.stride_bytes,
            Self::Indices(size) => size,
            Self::Commands => size_of::<DrawCommand>(),
        }
    }

    /// Compares layouts by address. Equal layouts may have different addresses, so `false` is inconclusive.
    #[inline(always)]
    fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::Vertices(this), Self::Vertices(other)) => std::ptr::eq(this, other),
            (Self::Indices(this), Self::Indices(other)) => this == other,
            (Self::Commands, Self::Commands) => true,
            _ => false,
        }
    }

    fn equals(self, other: Self) -> bool {
        matches!((self, other), (Self::Vertices(this), Self::Vertices(other)) if this == other)
    }
}

/// A streaming buffer. There is one for each `BufferKind` that has been streamed.
pub(super) struct Ring {
    kind: BufferKind,
    buffer: Handle,
    /// `size`, `used` and `used_in_frame` count elements.
    size: usize,
    used: usize,
    used_in_frame: usize,
    /// Once the frame has used more items than this, the ring grows.
    frame_limit: usize,
    /// The tail of the used elements, which has not been uploaded yet.
    staged: Vec<u8>,
    /// The size in bytes that the largest recent frame would need.
    needed: HighWaterMark,
}

impl Ring {
    pub fn upload_staged(
        &mut self,
        driver: &mut dyn Driver,
        frame: &mut FrameStatistics,
    ) -> Result<()> {
        if self.staged.is_empty() {
            return Ok(());
        }
        let offset_bytes = self.used * self.kind.item_bytes() - self.staged.len();
        let outcome = upload(driver, frame, self.buffer.id(), offset_bytes, &self.staged);
        self.staged.clear();
        outcome
    }

    /// Wraps to the start now if a frame like the last would not fit, since wrapping in mid-frame splits draws.
    pub fn end_frame(&mut self) {
        let bytes = self.used_in_frame * self.kind.item_bytes();
        self.needed.record((2 * FRAMES * bytes).min(SOFT_MAX_BYTES).max(bytes));
        if self.used + std::mem::take(&mut self.used_in_frame) > self.size {
            self.used = 0;
        }
    }

    #[inline(always)]
    pub fn has_room(&self, count: usize) -> bool {
        self.used + count <= self.size && self.used_in_frame + count <= self.frame_limit
    }

    /// Reserves `count` elements, which must fit. Returns the buffer and the index of the first.
    #[inline(always)]
    fn take(&mut self, count: usize) -> (Id, u32) {
        let first = self.used as u32;
        self.used += count;
        self.used_in_frame += count;
        (self.buffer.id(), first)
    }

    /// Appends `count` elements, which must fit.
    #[inline(always)]
    pub fn append(
        &mut self,
        driver: &mut dyn Driver,
        frame: &mut FrameStatistics,
        bytes: &[u8],
        count: usize,
    ) -> Result<(Id, u32)> {
        if bytes.len() >= DIRECT_BYTES {
            self.upload_staged(driver, frame)?;
            upload(driver, frame, self.buffer.id(), self.used * self.kind.item_bytes(), bytes)?;
        } else {
            if bytes.len() > self.staged.capacity() - self.staged.len() {
                self.upload_staged(driver, frame)?;
            }
            self.staged.extend_from_slice(bytes);
        }
        Ok(self.take(count))
    }
}

impl Backlog {
    /// Streams `count` elements for a later draw. Returns the buffer and the index of the first. They are valid
    /// until the same kind is streamed again.
    #[inline(always)]
    pub fn stream(&mut self, kind: BufferKind, bytes: &[u8], count: usize) -> Result<(Id, u32)> {
        let ring = self.ring_with_room(kind, count)?;
        self.rings[ring].append(&mut *self.driver, &mut self.frame, bytes, count)
    }

    /// Appends an instance to the last draw, whose instances must be the last data streamed of this kind. Returns
    /// false, and does nothing, if that would need an upload or a new ring.
    #[inline(always)]
    pub fn add_instance(&mut self, kind: BufferKind, bytes: &[u8]) -> bool {
        if let Some(ring) = self.rings.iter_mut().find(|ring| ring.kind.is(kind))
            && ring.has_room(1)
            && bytes.len() <= ring.staged.capacity() - ring.staged.len()
            && let Some(Command::Draw(last)) = self.commands.last_mut()
        {
            ring.staged.extend_from_slice(bytes);
            last.instances.end = ring.take(1).1 + 1;
            self.frame.requested_draws += 1;
            return true;
        }
        false
    }

    /// Frees the rings that are much larger than recent frames needed. The backlog must have been flushed.
    pub fn trim_rings(&mut self) {
        self.rings.retain_mut(|ring| !ring.needed.is_far_below(ring.size * ring.kind.item_bytes()));
    }

    /// Makes the next `count` elements of this kind start at offset 0 of their ring.
    pub fn rewind(&mut self, kind: BufferKind, count: usize) -> Result<()> {
        let ring = self.ring_with_room(kind, count)?;
        if self.rings[ring].used > 0 {
            self.flush()?;
            self.rings[ring].used = 0;
        }
        Ok(())
    }

    /// Copies `count` elements of a vertex buffer, from `first` on, to the start of a ring, and returns the ring.
    pub fn copy_to_start(
        &mut self,
        kind: BufferKind,
        source: Id,
        first: usize,
        count: usize,
    ) -> Result<Id> {
        self.rewind(kind, count)?;
        let (ring, item_bytes) = (self.ring_with_room(kind, count)?, kind.item_bytes());
        let (buffer, _) = self.rings[ring].take(count);
        let bytes = first * item_bytes..(first + count) * item_bytes;
        self.flushed()?.copy_buffer(buffer, source, bytes).map(|()| buffer)
    }

    /// The index in `rings` of a ring with room for `count` elements. It may flush.
    #[inline(always)]
    pub(super) fn ring_with_room(&mut self, kind: BufferKind, count: usize) -> Result<usize> {
        match self.rings.iter().position(|ring| ring.kind.is(kind)) {
            Some(index) if self.rings[index].has_room(count) => Ok(index),
            _ => self.make_room(kind, count),
        }
    }

    #[cold]
    fn make_room(&mut self, kind: BufferKind, count: usize) -> Result<usize> {
        let holds = |ring: &Ring| ring.kind.is(kind) || ring.kind.equals(kind);
        let Some(index) = self.rings.iter().position(holds) else {
            let ring = self.new_ring(kind, count, 0)?;
            self.rings.push(ring);
            return Ok(self.rings.len() - 1);
        };
        let Ring { size, used, used_in_frame, frame_limit, .. } = self.rings[index];
        if count > size || used_in_frame + count > frame_limit {
            // The old buffer is queued for release, which happens after the draws that read it.
            self.rings[index].upload_staged(&mut *self.driver, &mut self.frame)?;
            self.rings[index] = self.new_ring(kind, count, used_in_frame)?;
        } else if used + count > size {
            self.flush()?;
            self.rings[index].used = 0;
        }
        self.rings[index].kind = kind;
        Ok(index)
    }

    fn new_ring(&mut self, kind: BufferKind, count: usize, used_in_frame: usize) -> Result<Ring> {
        let usage = match kind {
            BufferKind::Vertices(layout) => BufferUsage::Vertex(layout.native()?),
            BufferKind::Indices(size) => index_usage(size),
            BufferKind::Commands => BufferUsage::Indirect,
        };
        let item_bytes = kind.item_bytes();
        let for_frames = 2 * FRAMES * (used_in_frame + count) * item_bytes;
        let for_draw = (2 * count * item_bytes).min(MAX_BUFFER_BYTES);
        let bytes = for_frames.clamp(MIN_RING_BYTES, SOFT_MAX_BYTES).max(for_draw);
        let size = bytes / item_bytes;
        let staged: Vec<u8> = try_with_capacity(STAGING_BYTES)?;
        let buffer =
            self.queue.own(self.driver.create_buffer(usage, &try_zeroed(size * item_bytes)?)?);
        let frame_limit = if bytes < SOFT_MAX_BYTES { size / FRAMES } else { usize::MAX };
        Ok(Ring {
            kind,
            buffer,
            size,
            used: 0,
            used_in_frame,
            frame_limit,
            staged,
            needed: HighWaterMark::default(),
        })
    }
}
