//! Creates winit's event loop and windows, with informative errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use winit::error::EventLoopError;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopBuilder};
use winit::window::{Window, WindowAttributes};

use crate::error::{Error, Result, bail, error};

/// winit allows one event loop per process. `display` names the window system in errors.
pub(super) fn build<T>(builder: &mut EventLoopBuilder<T>, display: &str) -> Result<EventLoop<T>> {
    // winit does not try to connect a second time, so the cause has to be kept.
    static FAILURE: OnceLock<Error> = OnceLock::new();

    if let Some(failure) = FAILURE.get() {
        return Err(failure.clone());
    }
    // winit panics when a library that it loads at run time is missing.
    let cause = match catch_unwind(AssertUnwindSafe(|| builder.build())) {
        Ok(Ok(event_loop)) => return Ok(event_loop),
        Ok(Err(EventLoopError::RecreationAttempt)) => bail!(
            InvalidOperation,
            "the event loop is in use: a process runs one game at a time, all on one thread"
        ),
        Ok(Err(cause)) => without_source_path(&cause),
        Err(panic) => panic.downcast_ref::<String>().cloned().unwrap_or_default(),
    };
    let failure = error!(Surface, "cannot open {display}: {cause}");
    Err(FAILURE.get_or_init(|| failure).clone())
}

pub(super) fn create_window(
    event_loop: &ActiveEventLoop,
    attributes: WindowAttributes,
) -> Result<Window> {
    let window = event_loop.create_window(attributes);
    window.map_err(|cause| error!(Surface, "cannot open a window: {}", without_source_path(&cause)))
}

/// winit starts a message with the file and line that it came from.
fn without_source_path(cause: &dyn std::fmt::Display) -> String {
    let text = cause.to_string();
    let start = text.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    start.map_or(text.as_str(), |(_, message)| message).to_owned()
}
