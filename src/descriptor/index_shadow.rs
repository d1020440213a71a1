//! A CPU copy of an index buffer, for finding the vertex range that a draw would read.

use std::cell::Cell;
use std::ops::Range;

use super::BufferUsage;
use crate::error::Result;
use crate::fallible::try_zeroed;

/// Indices per summary. A query scans at most two blocks and reads one summary for each other.
const BLOCK: usize = 128;

/// The minimum and maximum of some indices. The first exceeds the second if there are none.
type Bounds = (u32, u32);
const NO_BOUNDS: Bounds = (u32::MAX, 0);
const NO_QUERY: ([u32; 2], Bounds) = ([0, 0], NO_BOUNDS);

fn union(a: Bounds, b: Bounds) -> Bounds {
    (a.0.min(b.0), a.1.max(b.1))
}

#[derive(Debug)]
pub(crate) struct IndexShadow {
    bytes: Vec<u8>,
    index_bytes: usize,
    blocks: Vec<Bounds>,
    /// The last range that was queried, and its bounds.
    last: Cell<([u32; 2], Bounds)>,
}

impl IndexShadow {
    /// `count` zeros of `index_bytes` (2 or 4) each.
    pub(crate) fn new(count: usize, index_bytes: usize) -> Result<Self> {
        let (bytes, blocks) =
            (try_zeroed(count * index_bytes)?, try_zeroed(count.div_ceil(BLOCK))?);
        Ok(Self { bytes, index_bytes, blocks, last: Cell::new(NO_QUERY) })
    }

    /// The shadow of a new buffer, if that is an index buffer.
    pub(crate) fn of(usage: &BufferUsage, data: &[u8]) -> Result<Option<Self>> {
        let Some(index_bytes) = usage.index_bytes() else { return Ok(None) };
        let mut shadow = Self::new(data.len() / index_bytes, index_bytes)?;
        shadow.write(0, data);
        Ok(Some(shadow))
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len() / self.index_bytes
    }

    pub(crate) fn write(&mut self, offset_bytes: usize, data: &[u8]) {
        let end_bytes = offset_bytes + data.len();
        self.bytes[offset_bytes..end_bytes].copy_from_slice(data);
        self.last.set(NO_QUERY);
        let block_bytes = BLOCK * self.index_bytes;
        for block in offset_bytes / block_bytes..end_bytes.div_ceil(block_bytes) {
            self.blocks[block] = self.scan(block * BLOCK..self.len().min((block + 1) * BLOCK));
        }
    }

    /// The minimum and maximum index in `range`, excluding the primitive restart value.
    #[inline]
    pub(crate) fn bounds(&self, Range { start, end }: Range<u32>) -> Option<Bounds> {
        if self.last.get().0 != [start, end] {
            self.last.set(([start, end], self.look_up(start as usize..end as usize)));
        }
        Some(self.last.get().1).filter(|(lowest, highest)| lowest <= highest)
    }

    fn look_up(&self, range: Range<usize>) -> Bounds {
        let whole = range.start.div_ceil(BLOCK)..range.end / BLOCK;
        if whole.is_empty() {
            self.scan(range)
        } else {
            let head = self.scan(range.start..whole.start * BLOCK);
            let tail = self.scan(whole.end * BLOCK..range.end);
            self.blocks[whole].iter().copied().fold(union(head, tail), union)
        }
    }

    fn scan(&self, range: Range<usize>) -> Bounds {
        fn fold(indices: impl Iterator<Item = u32>, restart: u32) -> Bounds {
            let bounds = indices.map(|i| if i == restart { NO_BOUNDS } else { (i, i) });
            bounds.fold(NO_BOUNDS, union)
        }
        let bytes = &self.bytes[range.start * self.index_bytes..range.end * self.index_bytes];
        if self.index_bytes == 2 {
            fold(bytes.as_chunks().0.iter().map(|&i| u16::from_ne_bytes(i).into()), 0xFFFF)
        } else {
            fold(bytes.as_chunks().0.iter().map(|&i| u32::from_ne_bytes(i)), u32::MAX)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_equal_a_plain_scan_after_any_writes() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut plain = vec![0u16; 1000];
        let mut shadow = IndexShadow::new(plain.len(), 2).unwrap();
        for _ in 0..2000 {
            let start = random.usize(..1000);
            let end = random.usize(start..=1000.min(start + 40));
            plain[start..end].fill_with(|| random.u16(..) | [0, 0xFFFF][random.usize(..2)]);
            shadow.write(start * 2, bytemuck::cast_slice(&plain[start..end]));

            let start = random.usize(..1000);
            let range = start..random.usize(start..=1000);
            let real = plain[range.clone()].iter().filter(|&&i| i != 0xFFFF).map(|&i| i as u32);
            assert_eq!(
                shadow.bounds(range.start as u32..range.end as u32),
                real.clone().min().zip(real.max())
            );
        }
    }
}
