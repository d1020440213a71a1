//! Converts panics in third-party code into errors.

use std::any::Any;

pub(crate) fn message_of(panic: &dyn Any) -> &str {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic")
}

/// Runs a third-party decoder or a game's reader, which may panic on a corrupt file.
#[cfg(any(feature = "audio", feature = "content"))]
pub(crate) fn catch_panic<T>(
    fault: &str,
    work: impl FnOnce() -> crate::error::Result<T>,
) -> crate::error::Result<T> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    outcome.unwrap_or_else(|panic| {
        Err(crate::error::error!(Content, "{fault} ({})", message_of(&*panic)))
    })
}
