//! Bounds checks for draws, shared by the renderer and the binding.

use std::ops::Range;

use crate::error::{Result, ensure};

/// Checks that `range` is within `count` vertices or indices.
#[inline]
pub(crate) fn check_range(items: &str, range: &Range<u32>, count: u32) -> Result<()> {
    ensure!(
        range.start <= range.end && range.end <= count,
        OutOfRange,
        "{items} {range:?} are not among the {count} that there are"
    );
    Ok(())
}

/// The vertex range that indices from `lowest` to `highest` reference, checked against `vertex_count`.
#[inline]
pub(crate) fn indexed_vertices(
    (lowest, highest): (u32, u32),
    base_vertex: i32,
    vertex_count: u32,
) -> Result<Range<u32>> {
    let vertex = |index: u32| {
        let vertex = i64::from(index) + i64::from(base_vertex);
        ensure!(
            (0..vertex_count.into()).contains(&vertex),
            OutOfRange,
            "index {index} with base vertex {base_vertex} is outside the {vertex_count} vertices"
        );
        Ok(vertex as u32)
    };
    Ok(vertex(lowest)?..vertex(highest)? + 1)
}
