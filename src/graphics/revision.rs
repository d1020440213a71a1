//! Revision counters and hashes for change detection.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU64, Ordering};

/// A new revision: above 0, and greater than every earlier one in this process.
pub(crate) fn next_revision() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

/// A 64-bit hash that is used in place of a value. Two different values collide with a probability of 2⁻⁶⁴.
#[inline]
pub(crate) fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
