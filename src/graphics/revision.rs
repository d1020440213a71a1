//! Numbers that tell whether something has changed.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU64, Ordering};

/// A number above 0 that is greater than all before it in this process.
pub(crate) fn next_revision() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

/// A hash that stands for a value: two that differ share one with a chance of 2⁻⁶⁴.
#[inline]
pub(crate) fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
