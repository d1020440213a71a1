//! Contexts that need no display server, through EGL's device platform.

mod adapter;
mod context;

use std::ffi::{CStr, c_void};
use std::ptr::null;
use std::sync::OnceLock;

pub use self::adapter::GraphicsAdapter;
pub(super) use self::context::EglContext;
use crate::error::{Result, error};

type Egl = khronos_egl::DynamicInstance<khronos_egl::EGL1_5>;

const ADVICE: &str = "install Debian's libegl1 with libegl-mesa0 and libgl1-mesa-dri, or with \
    the graphics card's own EGL driver";

/// It stays loaded for the life of the process.
fn library() -> Result<&'static Egl> {
    static LIBRARY: OnceLock<Result<Egl>> = OnceLock::new();
    let load = || {
        // SAFETY: the system's library of this name has EGL's functions, with EGL's types.
        unsafe { Egl::load_required_from_filename("libEGL.so.1") }.map_err(|e| {
            error!(
                Unsupported,
                "a headless device needs EGL 1.5, which cannot be loaded ({e}); {ADVICE}"
            )
        })
    };
    LIBRARY.get_or_init(load).as_ref().map_err(Clone::clone)
}

/// The address of an OpenGL or EGL function, or null.
pub(super) fn proc_address(name: &CStr) -> *const c_void {
    let function = library().ok().and_then(|egl| egl.get_proc_address(name.to_str().ok()?));
    function.map_or(null(), |function| function as *const c_void)
}
