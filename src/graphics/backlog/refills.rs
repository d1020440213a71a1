//! Small writes to buffers that a held-back draw has yet to read.
//!
//! Such a write waits in memory until the next flush. A draw that reads nothing else of the buffer
//! takes it from there, as if it were a slice.

use std::ops::Range;

use super::{Backlog, BufferKind, upload};
use crate::driver::{Driver, Id};
use crate::error::Result;
use crate::graphics::FrameStatistics;

/// Past this size of a write or a draw, copying it costs more than a flush.
const MAX_COPY_BYTES: usize = 1 << 15;
const MAX_HELD_BYTES: usize = 1 << 20;
const MAX_BUFFERS: usize = 32;

/// What one stretch of a buffer now holds.
struct Refill {
    buffer: Id,
    start: usize,
    bytes: Vec<u8>,
    /// The items that have been streamed since the last write, and where the first went.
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
    held: Vec<Refill>,
    /// The memory of those that have been committed.
    spare: Vec<Vec<u8>>,
}

impl Refills {
    /// Returns false, and keeps nothing, for a write that is large or apart from an earlier one.
    pub fn hold(&mut self, buffer: Id, start: usize, data: &[u8]) -> bool {
        let has_room = self.held.len() < MAX_BUFFERS;
        let refill = match self.held.iter_mut().find(|refill| refill.buffer == buffer) {
            _ if data.len() > MAX_COPY_BYTES => return false,
            Some(refill) => refill,
            None if has_room => {
                let bytes = self.spare.pop().unwrap_or_default();
                self.held.push_mut(Refill { buffer, start, bytes, streamed: None })
            }
            None => return false,
        };
        if !(refill.start..=refill.end()).contains(&start) || start - refill.start > MAX_HELD_BYTES
        {
            return false;
        }
        let (from, to) = (start - refill.start, start - refill.start + data.len());
        refill.bytes.resize(refill.bytes.len().max(to), 0);
        refill.bytes[from..to].copy_from_slice(data);
        refill.streamed = None;
        true
    }

    /// Comes after the draws that read the old data.
    pub fn commit(&mut self, driver: &mut dyn Driver, frame: &mut FrameStatistics) -> Result<()> {
        let mut outcome = Ok(());
        // Backwards, so that the same writes get the same memory in the next frame.
        for Refill { buffer, start, mut bytes, .. } in self.held.drain(..).rev() {
            outcome = outcome.and(upload(driver, frame, buffer, start, &bytes));
            bytes.clear();
            self.spare.push(bytes);
        }
        outcome
    }

    #[inline(always)]
    fn overlapping(&self, buffer: Id, bytes: &Range<usize>) -> Option<usize> {
        let overlaps = |refill: &Refill| refill.start < bytes.end && bytes.start < refill.end();
        self.held.iter().position(|refill| refill.buffer == buffer && overlaps(refill))
    }
}

fn in_bytes(items: &Range<u32>, item_bytes: usize) -> Range<usize> {
    items.start as usize * item_bytes..items.end as usize * item_bytes
}

impl Backlog {
    /// Where a draw finds `items` of a buffer as they now stand: the buffer, and the first one's
    /// place. Unless they `may_move`, that is where they are.
    #[inline(always)]
    pub fn locate(
        &mut self,
        buffer: Id,
        kind: BufferKind,
        items: &Range<u32>,
        may_move: bool,
    ) -> Result<(Id, u32)> {
        if self.refills.held.is_empty() {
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
        let refill = &self.refills.held[index];
        if !may_move || bytes.len() > MAX_COPY_BYTES || refill.get(&bytes).is_none() {
            return self.flush().map(|()| None);
        }
        if let Some((_, place)) = refill.streamed.as_ref().filter(|(streamed, _)| streamed == items)
        {
            return Ok(Some(*place));
        }
        let ring = self.ring_with_room(kind, items.len())?;
        // Making room may have flushed, and then the buffer has the write.
        let Some(refill) = self.refills.held.get_mut(index) else { return Ok(None) };
        let data = refill.get(&bytes).expect("it held them above");
        let place =
            self.rings[ring].append(&mut *self.driver, &mut self.frame, data, items.len())?;
        refill.streamed = Some((items.clone(), place));
        Ok(Some(place))
    }

    /// The lowest and highest of some indices of a buffer, as they now stand. There is at least one.
    #[inline(always)]
    pub fn index_bounds(&self, buffer: Id, index_bytes: usize, indices: Range<u32>) -> (u32, u32) {
        let bounds = match self.refills.overlapping(buffer, &in_bytes(&indices, index_bytes)) {
            None => self.driver.index_bounds(buffer, indices),
            Some(index) => self.refilled_bounds(&self.refills.held[index], index_bytes, indices),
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
