//! Asks OpenGL itself about state that llvmpipe's pixels do not show.

use std::ffi::{CStr, c_char, c_void};
use std::sync::LazyLock;

/// `T` is the type of the function, and a device is open on this thread.
unsafe fn function<T: Copy>(name: &CStr) -> T {
    // SAFETY: the device has loaded this library, or its twin for EGL, which shares its functions.
    static LIBRARY: LazyLock<libloading::Library> =
        LazyLock::new(|| unsafe { libloading::Library::new("libGL.so.1") }.unwrap());
    type Find = unsafe extern "C" fn(*const c_char) -> *const c_void;
    // SAFETY: that is the type of `glXGetProcAddress`, and the caller vouches for `T`.
    unsafe {
        let find = LIBRARY.get::<Find>(b"glXGetProcAddress").unwrap();
        std::mem::transmute_copy(&find(name.as_ptr()))
    }
}

pub fn is_enabled(_: &cna_llgl::GraphicsDevice, capability: u32) -> bool {
    // SAFETY: that is the function's type.
    unsafe { function::<extern "C" fn(u32) -> u8>(c"glIsEnabled")(capability) != 0 }
}

/// The `GL_BUFFER_STORAGE_FLAGS` of each buffer that has this size.
pub fn storage_flags(_: &cna_llgl::GraphicsDevice, size_bytes: i32) -> Vec<i32> {
    const BUFFER_SIZE: u32 = 0x8764;
    const BUFFER_STORAGE_FLAGS: u32 = 0x8220;
    // SAFETY: those are the functions' types.
    let (is_buffer, get) = unsafe {
        (
            function::<extern "C" fn(u32) -> u8>(c"glIsBuffer"),
            function::<extern "C" fn(u32, u32, &mut i32)>(c"glGetNamedBufferParameteriv"),
        )
    };
    let parameter = |buffer: u32, name: u32| {
        let mut value = 0;
        get(buffer, name, &mut value);
        value
    };
    let buffers = (1..1000).filter(|&buffer| is_buffer(buffer) != 0);
    let sized = buffers.filter(|&buffer| parameter(buffer, BUFFER_SIZE) == size_bytes);
    sized.map(|buffer| parameter(buffer, BUFFER_STORAGE_FLAGS)).collect()
}
