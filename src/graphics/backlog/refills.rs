//! Deferred writes: small updates to buffers that a recorded draw has yet to read.
//!
//! Such a write stays in CPU memory until the next flush. A later draw that reads only the written range streams it
//! from there, as it would a slice.

use std::ops::Range;

use super::{Backlog, BufferKind, upload};
use crate::driver::{Driver, Id};
use crate::error::Result;
use crate::graphics::FrameStatistics;

/// Above this size of write or draw, copying costs more than a flush.
const MAX_COPY_BYTES: usize = 1 << 15;
const MAX_PENDING_BYTES: usize = 1 << 20;
const MAX_BUFFERS: usize = 32;

/// The pending contents of one contiguous range of a buffer.
struct Refill {
    buffer: Id,
    start: usize,
    bytes: Vec<u8>,
    /// The elements that have been streamed since the last write, and the ring position of the first.
    streamed: Option<(Range<u32>, (Id, u32))>,
}

impl Refill {
    fn end(&self) -> usize {
        self.start + self.bytes.len()
    }

    fn get(&self, bytes: &Range<usize>) -> Option<&[u8]> {
        self.bytes.get(bytes.start.checked_sub(self.start)?..bytes.end - self.start)
    }
}

#[derive(Default)]
pub(super) struct Refills {
    pending: Vec<Refill>,
    /// Allocations of committed writes, kept for reuse.
    spare: Vec<Vec<u8>>,
}

impl Refills {
    /// Defers a write. Returns false, and stores nothing, if it is large or not contiguous with the buffer's
    /// pending one.
    pub fn defer(&mut self, buffer: Id, start: usize, data: &[u8]) -> bool {
        let has_room = self.pending.len() < MAX_BUFFERS;
        let refill = match self.pending.iter_mut().find(|refill| refill.buffer == buffer) {
            _ if data.len() > MAX_COPY_BYTES => return false,
            Some(refill) => refill,
            None if has_room => {
                let bytes = self.spare.pop().unwrap_or_default();
                self.pending.push_mut(Refill { buffer, start, bytes, streamed: None })
            }
            None => return false,
        };
        if !(refill.start..=refill.end()).contains(&start)
            || start - refill.start > MAX_PENDING_BYTES
        {
            return false;
        }
        let (from, to) = (start - refill.start, start - refill.start + data.len());
        refill.bytes.resize(refill.bytes.len().max(to), 0);
        refill.bytes[from..to].copy_from_slice(data);
        refill.streamed = None;
        true
    }

    /// Uploads the pending writes. Call it after the draws that read the old data have been submitted.
    pub fn commit(&mut self, driver: &mut dyn Driver, frame: &mut FrameStatistics) -> Result<()> {
        let mut outcome = Ok(());
        // In reverse, so that the same writes reuse the same allocations in the next frame.
        for Refill { buffer, start, mut bytes, .. } in self.pending.drain(..).rev() {
            outcome = outcome.and(upload(driver, frame, buffer, start, &bytes));
            bytes.clear();
            self.spare.push(bytes);
        }
        outcome
    }

    #[inline(always)]
    fn overlapping(&self, buffer: Id, bytes: &Range<usize>) -> Option<usize> {
        let overlaps = |refill: &Refill| refill.start < bytes.end && bytes.start < refill.end();
        self.pending.iter().position(|refill| refill.buffer == buffer && overlaps(refill))
    }
}

fn in_bytes(items: &Range<u32>, item_bytes: usize) -> Range<usize> {
    items.start as usize * item_bytes..items.end as usize * item_bytes
}

impl Backlog {
    /// Returns the buffer and first element from which a draw reads the current contents of `items`. That is their
    /// original location, unless `may_move` allows streaming a pending write.
    #[inline(always)]
    pub fn locate(
        &mut self,
        buffer: Id,
        kind: BufferKind,
        items: &Range<u32>,
        may_move: bool,
    ) -> Result<(Id, u32)> {
        if self.refills.pending.is_empty() {
            return Ok((buffer, items.start));
        }
        let moved = self.locate_refilled(buffer, kind, items, may_move)?;
        Ok(moved.unwrap_or((buffer, items.start)))
    }

    fn locate_refilled(
        &mut self,
        buffer: Id,
        kind: BufferKind,
        items: &Range<u32>,
        may_move: bool,
    ) -> Result<Option<(Id, u32)>> {
        let bytes = in_bytes(items, kind.item_bytes());
        let Some(index) = self.refills.overlapping(buffer, &bytes) else { return Ok(None) };
        let refill = &self.refills.pending[index];
        if !may_move || bytes.len() > MAX_COPY_BYTES || refill.get(&bytes).is_none() {
            return self.flush().map(|()| None);
        }
        if let Some((_, place)) = refill.streamed.as_ref().filter(|(streamed, _)| streamed == items)
        {
            return Ok(Some(*place));
        }
        let ring = self.ring_with_room(kind, items.len())?;
        // Making room may have flushed, which commits the write to the buffer.
        let Some(refill) = self.refills.pending.get_mut(index) else { return Ok(None) };
        let data = refill.get(&bytes).expect("the range was checked above");
        let place =
            self.rings[ring].append(&mut *self.driver, &mut self.frame, data, items.len())?;
        refill.streamed = Some((items.clone(), place));
        Ok(Some(place))
    }

    /// The minimum and maximum of a non-empty range of an index buffer, including pending writes.
    #[inline(always)]
    pub fn index_bounds(&self, buffer: Id, index_bytes: usize, indices: Range<u32>) -> (u32, u32) {
        let bounds = match self.refills.overlapping(buffer, &in_bytes(&indices, index_bytes)) {
            None => self.driver.index_bounds(buffer, indices),
            Some(index) => self.refilled_bounds(&self.refills.pending[index], index_bytes, indices),
        };
        bounds.expect("no index is the restart value")
    }

    fn refilled_bounds(
        &self,
        refill: &Refill,
        index_bytes: usize,
        indices: Range<u32>,
    ) -> Option<(u32, u32)> {
        let start = indices.start.max((refill.start / index_bytes) as u32);
        let end = indices.end.min((refill.end() / index_bytes) as u32);
        let held = refill.get(&in_bytes(&(start..end), index_bytes))?.chunks_exact(index_bytes);
        let value = |index: &[u8]| match *index {
            [a, b] => u16::from_ne_bytes([a, b]).into(),
            _ => bytemuck::pod_read_unaligned::<u32>(index),
        };
        let outside = [indices.start..start, end..indices.end].into_iter();
        let outside = outside.filter_map(|part| self.driver.index_bounds(refill.buffer, part));
        let all = held.map(value).map(|index| (index, index)).chain(outside);
        all.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}
