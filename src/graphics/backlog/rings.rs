//! Buffers that carry what changes with every draw: slices, sprites and placements.

use super::{Backlog, Command, upload};
use crate::descriptor::{BufferUsage, MAX_BUFFER_BYTES};
use crate::driver::{DrawCommand, Driver, Id};
use crate::error::Result;
use crate::fallible::{try_with_capacity, try_zeroed};
use crate::graphics::geometry::{Layout, index_usage};
use crate::graphics::{FrameStatistics, Handle, HighWaterMark};

const LEAST_BYTES: usize = 1 << 18;
/// A ring grows until it holds this many frames, so that a write seldom lands on what the GPU is
/// still reading. OpenGL keeps it right when it does.
const FRAMES: usize = 3;
/// Only a single draw that is larger takes a ring past this size.
const AMPLE_BYTES: usize = 1 << 24;
/// The most that waits in memory to be uploaded.
const STAGING_BYTES: usize = 1 << 20;
/// From this size on, an upload of its own costs less than a copy.
const DIRECT_BYTES: usize = 1 << 16;

/// What a buffer holds. LLGL fixes that when the buffer is made.
#[derive(Clone, Copy)]
pub(in crate::graphics) enum BufferKind {
    Vertices(&'static Layout),
    /// By the size of one.
    Indices(usize),
    /// Of multi-draws.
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

    /// One layout may have several addresses, so this alone cannot tell that two differ.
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

/// There is one for each kind of buffer that has been streamed.
pub(super) struct Ring {
    kind: BufferKind,
    buffer: Handle,
    /// These three count items.
    size: usize,
    used: usize,
    used_in_frame: usize,
    /// Once the frame has used more items than this, the ring grows.
    frame_limit: usize,
    /// The last of the used items, which the buffer does not have yet.
    staged: Vec<u8>,
    /// The size that it would have been given for the largest recent frame.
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

    /// Starts again now if a frame like the last would have to, as that would split its draws.
    pub fn turn_frame(&mut self) {
        let bytes = self.used_in_frame * self.kind.item_bytes();
        self.needed.record((2 * FRAMES * bytes).min(AMPLE_BYTES).max(bytes));
        if self.used + std::mem::take(&mut self.used_in_frame) > self.size {
            self.used = 0;
        }
    }

    #[inline(always)]
    pub fn has_room(&self, count: usize) -> bool {
        self.used + count <= self.size && self.used_in_frame + count <= self.frame_limit
    }

    /// Takes `count` items, for which there is room. Returns the buffer, and the first of them.
    #[inline(always)]
    fn take(&mut self, count: usize) -> (Id, u32) {
        let first = self.used as u32;
        self.used += count;
        self.used_in_frame += count;
        (self.buffer.id(), first)
    }

    /// Appends `count` items, for which there is room.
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
    /// Puts `count` items, which are `bytes`, where a later draw can read them. Returns the buffer,
    /// and the first item's place in it. They stay until the same kind is streamed again.
    #[inline(always)]
    pub fn stream(&mut self, kind: BufferKind, bytes: &[u8], count: usize) -> Result<(Id, u32)> {
        let ring = self.ring_with_room(kind, count)?;
        self.rings[ring].append(&mut *self.driver, &mut self.frame, bytes, count)
    }

    /// Adds an instance to the last draw, whose last instance is the last that was streamed of this
    /// kind. Returns false, and does nothing, if that takes more than a copy.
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

    /// Drops the rings that recent frames have made little use of. Nothing may be waiting.
    pub fn trim_rings(&mut self) {
        self.rings.retain_mut(|ring| !ring.needed.is_far_below(ring.size * ring.kind.item_bytes()));
    }

    /// Makes the next `count` items of this kind start their buffer.
    pub fn rewind(&mut self, kind: BufferKind, count: usize) -> Result<()> {
        let ring = self.ring_with_room(kind, count)?;
        if self.rings[ring].used > 0 {
            self.flush()?;
            self.rings[ring].used = 0;
        }
        Ok(())
    }

    /// Copies `count` items of a vertex buffer, from `first` on, to the start of a buffer.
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

    /// The place in `rings` of one that can take `count` items. It may flush.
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
            // The old buffer is queued for release, which comes after the draws that read it.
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
        let bytes = for_frames.clamp(LEAST_BYTES, AMPLE_BYTES).max(for_draw);
        let size = bytes / item_bytes;
        let staged: Vec<u8> = try_with_capacity(STAGING_BYTES)?;
        let buffer =
            self.queue.own(self.driver.create_buffer(usage, &try_zeroed(size * item_bytes)?)?);
        let frame_limit = if bytes < AMPLE_BYTES { size / FRAMES } else { usize::MAX };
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
