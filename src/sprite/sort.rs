//! The order of a sorted batch.

use super::SpriteSortMode;
use super::quad::Quad;
use crate::math::sort::{ascending, sort_by_high_half};

/// For each quad, its sort key in the high half and its index in the low one.
#[derive(Default)]
pub(super) struct Order {
    keys: Vec<u64>,
    spare: Vec<u64>,
}

impl Order {
    /// Records the next quad's sort key, unless the mode keeps the call order.
    #[inline]
    pub fn push(&mut self, mode: SpriteSortMode, quad: &Quad) {
        let key = match mode {
            SpriteSortMode::Deferred | SpriteSortMode::Immediate => return,
            SpriteSortMode::BackToFront => !ascending(quad.depth),
            SpriteSortMode::FrontToBack => ascending(quad.depth),
            SpriteSortMode::Texture => quad.slot as u32,
        };
        self.keys.push(u64::from(key) << 32 | self.keys.len() as u64);
    }

    /// Returns the quads' indices in sorted order, or `None` if the quads are already sorted.
    pub fn sort(&mut self) -> Option<impl Iterator<Item = usize>> {
        if self.keys.is_sorted() {
            return None;
        }
        sort_by_high_half(&mut self.keys, &mut self.spare);
        Some(self.keys.iter().map(|&key| key as u32 as usize))
    }

    pub fn clear(&mut self) {
        self.keys.clear();
    }
}
