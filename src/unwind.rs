//! Turns the panic of code that is not ours into an error.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Result, error};

/// Runs a crate's decoder, or a game's reader, which may assert what a damaged file makes untrue.
pub(crate) fn catch_panic<T>(fault: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let reason = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(error!(Content, "{fault} ({reason})"))
    })
}
