//! Fallible allocation, for sizes chosen by a user or a file. Running out of memory is an error, not an abort.

use crate::error::{Error, Result, error};

pub(crate) fn out_of_memory<T>(count: usize) -> Error {
    error!(
        OutOfMemory,
        "out of memory: cannot allocate {} bytes",
        count.saturating_mul(size_of::<T>())
    )
}

pub(crate) fn try_zeroed<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(count).map_err(|()| out_of_memory::<T>(count))
}

pub(crate) fn try_with_capacity<T>(count: usize) -> Result<Vec<T>> {
    let mut items: Vec<T> = Vec::new();
    items.try_reserve_exact(count).map_err(|e| out_of_memory::<T>(count).caused_by(e))?;
    Ok(items)
}

#[cfg(feature = "image")]
pub(crate) fn try_to_vec<T: Copy>(items: &[T]) -> Result<Vec<T>> {
    let mut copy: Vec<T> = try_with_capacity(items.len())?;
    copy.extend_from_slice(items);
    Ok(copy)
}

#[cfg(any(feature = "font", feature = "gltf"))]
pub(crate) fn try_collect<T>(items: impl ExactSizeIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut list: Vec<T> = try_with_capacity(items.len())?;
    for item in items {
        list.push(item?);
    }
    Ok(list)
}
