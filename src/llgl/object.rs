//! Ownership of LLGL's objects.

use std::rc::Rc;

use super::context::SystemState;
use super::ffi;
use crate::error::{Result, ensure, error};

/// One of the bridge's `release_` functions.
pub(super) type Release<T> = unsafe fn(*mut ffi::System, *mut T);

/// LLGL's bind flags. `cpp/pin.h` checks the values against the headers.
pub(super) mod bind {
    pub const VERTEX_BUFFER: i64 = 1 << 0;
    pub const INDEX_BUFFER: i64 = 1 << 1;
    pub const CONSTANT_BUFFER: i64 = 1 << 2;
    pub const STREAM_OUTPUT_BUFFER: i64 = 1 << 3;
    pub const INDIRECT_BUFFER: i64 = 1 << 4;
    pub const SAMPLED: i64 = 1 << 5;
    pub const STORAGE: i64 = 1 << 6;
    pub const COLOR_ATTACHMENT: i64 = 1 << 7;
    pub const DEPTH_STENCIL_ATTACHMENT: i64 = 1 << 8;
    pub const COPY: i64 = 1 << 10 | 1 << 11;
}

/// Turns an exception that the bridge caught into an error.
pub(super) fn caught<T>(outcome: Result<T, cxx::Exception>, action: &str) -> Result<T> {
    outcome.map_err(|e| error!(Driver, "LLGL failed while {action}: {}", e.what().trim_end()))
}

/// Releases a native object. It does not keep the system loaded, so only an [`Object`] and the
/// [`SystemState`] itself may hold one.
pub(super) struct Native<T> {
    system: *mut ffi::System,
    raw: *mut T,
    release: Release<T>,
}

impl<T> Native<T> {
    /// Not null, and valid while `self` lives.
    pub fn raw(&self) -> *mut T {
        self.raw
    }
}

impl<T> Drop for Native<T> {
    fn drop(&mut self) {
        // SAFETY: every holder drops this before the system is unloaded, and only this releases
        // `raw`.
        unsafe { (self.release)(self.system, self.raw) }
    }
}

/// A native object, with the system that made it.
///
/// Only one system lives at a time, so any two objects belong to the same one.
pub(super) struct Object<T> {
    raw: *mut T,
    /// Declared before `context`, so that it is dropped first.
    pub native: Rc<Native<T>>,
    pub context: Rc<SystemState>,
}

impl<T> Object<T> {
    /// Takes ownership of the result of one of the bridge's `create_` functions.
    ///
    /// # Safety
    ///
    /// `created` must be new from `context`'s system, and `release` its counterpart.
    pub unsafe fn adopt(
        context: &Rc<SystemState>,
        created: Result<*mut T, cxx::Exception>,
        release: Release<T>,
        action: &str,
    ) -> Result<Self> {
        let raw = caught(created, action)?;
        ensure!(!raw.is_null(), Driver, "LLGL returned null while {action}");
        let native = Rc::new(Native { system: context.raw(), raw, release });
        Ok(Self { raw, native, context: context.clone() })
    }

    /// Not null, and valid while `self` lives.
    pub fn raw(&self) -> *mut T {
        self.raw
    }
}
