//! MonoGame's multidimensional arrays, which become a `Vec` of `Vec`s.

use super::input::XnbInput;
use super::object::XnbObject;
use crate::error::{Result, ensure};
use crate::fallible::try_collect;

/// As in .NET.
const MAX_RANK: usize = 32;

/// Reads an array; `items` reads a given number of elements. C#'s `array[i, j]` becomes `array[i][j]`.
pub(super) fn read<T: Clone + Send + Sync + 'static>(
    input: &mut XnbInput<'_>,
    items: impl FnOnce(&mut XnbInput<'_>, usize) -> Result<Vec<T>>,
) -> Result<XnbObject> {
    let rank = input.read::<u32>()? as usize;
    ensure!(
        (1..=MAX_RANK).contains(&rank),
        Content,
        "an array of {rank} dimensions is outside the limit of 1 to {MAX_RANK}"
    );
    let lengths = input.several(rank, |input| Ok(input.read::<u32>()? as usize))?;
    let mut count: usize = 1;
    for length in &lengths {
        input.count_objects(count)?;
        count = count.saturating_mul(*length);
    }
    nest(&items(input, count)?, &lengths, 0, 1)
}

/// Builds the subarray that starts at `first`. In the file, the first index varies fastest.
fn nest<T: Clone + Send + Sync + 'static>(
    items: &[T],
    lengths: &[usize],
    first: usize,
    stride: usize,
) -> Result<XnbObject> {
    let (length, inner) = (lengths[0], &lengths[1..]);
    let starts = (0..length).map(|index| first + index * stride);
    if inner.is_empty() {
        return try_collect(starts.map(|at| Ok(items[at].clone()))).map(XnbObject::new);
    }
    try_collect(starts.map(|at| nest(items, inner, at, stride * length))).map(XnbObject::new)
}
