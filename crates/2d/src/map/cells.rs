//! A sparse, unbounded grid, stored in chunks.

use std::ops::RangeInclusive;
use std::sync::Arc;

use cna_llgl::Rectangle;
use cna_llgl::anyhow::{Result, ensure};
use cna_llgl::glam::{IVec2, ivec2};

const SHIFT: i32 = 5;
const SIDE: i32 = 1 << SHIFT;
/// The limit of a cell coordinate, in either direction. Beyond it, an `f32` cannot resolve the pixels of small tiles.
pub(crate) const MAX_CELL: i32 = 1 << 20;

/// Copy-on-write: clones of a map share a chunk until one of them changes a cell in it.
type Chunk<T> = Arc<[T; (SIDE * SIDE) as usize]>;
/// A row of chunks, sorted by x.
type Band<T> = Vec<(i32, Chunk<T>)>;

/// A sparse grid. Only chunks in which a cell has been set are allocated.
#[derive(Clone, Default)]
pub(crate) struct Cells<T> {
    /// Sorted by y.
    bands: Vec<(i32, Band<T>)>,
    chunk_count: usize,
    bounds: Option<Rectangle>,
}

pub(crate) fn check_cell(cell: IVec2) -> Result<()> {
    ensure!(
        cell.min_element() >= -MAX_CELL && cell.max_element() < MAX_CELL,
        "the cell {cell} is past the limit of ±{MAX_CELL}"
    );
    Ok(())
}

fn index_of(cell: IVec2) -> usize {
    ((cell.y & (SIDE - 1)) * SIDE + (cell.x & (SIDE - 1))) as usize
}

fn within<T>(sorted: &[(i32, T)], keys: RangeInclusive<i32>) -> &[(i32, T)] {
    let rest = &sorted[sorted.partition_point(|item| item.0 < *keys.start())..];
    &rest[..rest.partition_point(|item| item.0 <= *keys.end())]
}

fn entry<T>(sorted: &mut Vec<(i32, T)>, key: i32, new: impl FnOnce() -> T) -> &mut T {
    let index = sorted.binary_search_by_key(&key, |item| item.0).unwrap_or_else(|index| {
        sorted.insert(index, (key, new()));
        index
    });
    &mut sorted[index].1
}

/// Iterates over `0..count`, in reverse if `backwards`.
#[inline]
pub(crate) fn indices(count: usize, backwards: bool) -> impl Iterator<Item = usize> {
    (0..count).map(move |index| if backwards { count - 1 - index } else { index })
}

impl<T: Copy + Default + PartialEq> Cells<T> {
    pub fn get(&self, cell: IVec2) -> T {
        let find = || {
            let band = self.bands.binary_search_by_key(&(cell.y >> SHIFT), |band| band.0).ok()?;
            let chunks = &self.bands[band].1;
            let chunk = chunks.binary_search_by_key(&(cell.x >> SHIFT), |chunk| chunk.0).ok()?;
            Some(chunks[chunk].1[index_of(cell)])
        };
        find().unwrap_or_default()
    }

    /// Sets a row of cells, from `start` to the right. The caller must have checked the coordinates.
    pub fn set_row(&mut self, mut start: IVec2, mut values: &[T]) {
        while !values.is_empty() {
            let room = (SIDE - (start.x & (SIDE - 1))) as usize;
            let (run, rest) = values.split_at(room.min(values.len()));
            self.set_run(start, run);
            (start.x, values) = (start.x + run.len() as i32, rest);
        }
    }

    fn set_run(&mut self, start: IVec2, run: &[T]) {
        let is_set = |value: &T| *value != T::default();
        if let (Some(first), Some(last)) =
            (run.iter().position(is_set), run.iter().rposition(is_set))
        {
            let area =
                Rectangle::new(start.x + first as i32, start.y, (last - first + 1) as i32, 1);
            self.bounds = Some(self.bounds.map_or(area, |bounds| bounds.union(area)));
        } else if !self.has_chunk(start) {
            return;
        }
        let chunk =
            entry(entry(&mut self.bands, start.y >> SHIFT, Vec::new), start.x >> SHIFT, || {
                self.chunk_count += 1;
                Arc::new([T::default(); _])
            });
        Arc::make_mut(chunk)[index_of(start)..][..run.len()].copy_from_slice(run);
    }

    fn has_chunk(&self, cell: IVec2) -> bool {
        let IVec2 { x, y } = cell >> SHIFT;
        within(&self.bands, y..=y).iter().any(|band| !within(&band.1, x..=x).is_empty())
    }

    /// The number of allocated cells.
    pub fn capacity(&self) -> u64 {
        self.chunk_count as u64 * (SIDE * SIDE) as u64
    }

    /// The bounding box of all cells that have ever been set.
    pub fn bounds(&self) -> Option<Rectangle> {
        self.bounds
    }

    /// Visits the stored cells from `first` to `last` row by row, in runs that each lie in one chunk. Runs
    /// come from the right if `backwards[0]`, and rows from the bottom if `backwards[1]`.
    #[inline]
    pub fn visit_runs(
        &self,
        [first, last]: [IVec2; 2],
        backwards: [bool; 2],
        mut visit: impl FnMut(IVec2, &[T]) -> Result<()>,
    ) -> Result<()> {
        let bands = within(&self.bands, first.y >> SHIFT..=last.y >> SHIFT);
        for (band, chunks) in indices(bands.len(), backwards[1]).map(|index| &bands[index]) {
            let chunks = within(chunks, first.x >> SHIFT..=last.x >> SHIFT);
            let (top, bottom) = (first.y.max(band * SIDE), last.y.min(band * SIDE + SIDE - 1));
            for row in indices((bottom - top + 1).max(0) as usize, backwards[1]) {
                for (x, chunk) in indices(chunks.len(), backwards[0]).map(|index| &chunks[index]) {
                    let start = ivec2(first.x.max(x * SIDE), top + row as i32);
                    let count = (last.x.min(x * SIDE + SIDE - 1) - start.x + 1).max(0);
                    visit(start, &chunk[index_of(start)..][..count as usize])?;
                }
            }
        }
        Ok(())
    }

    /// Iterates over the cells that are set, chunk by chunk.
    pub fn iter(&self) -> impl Iterator<Item = (IVec2, T)> {
        let chunks = self.bands.iter().flat_map(|(y, chunks)| {
            chunks.iter().map(move |(x, chunk)| (ivec2(*x, *y) * SIDE, chunk))
        });
        let cells = chunks.flat_map(|(corner, chunk)| {
            (0..)
                .zip(chunk.iter())
                .map(move |(at, &value)| (corner + ivec2(at % SIDE, at / SIDE), value))
        });
        cells.filter(|cell| cell.1 != T::default())
    }
}
