//! The process-wide lock on having an OpenGL context.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Result, ensure};

static TAKEN: AtomicBool = AtomicBool::new(false);

/// Held by the one live device or render system. LLGL keeps its context in unsynchronised globals, and both drivers
/// rely on their context staying current.
#[derive(Debug)]
pub(crate) struct Claim(());

impl Claim {
    pub fn take() -> Result<Self> {
        ensure!(
            !TAKEN.swap(true, Ordering::Acquire),
            InvalidOperation,
            "a process can have one graphics device or render system at a time; drop the other first"
        );
        Ok(Self(()))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        TAKEN.store(false, Ordering::Release);
    }
}
