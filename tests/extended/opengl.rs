//! Asks OpenGL itself about state that llvmpipe's pixels do not show.

use std::ffi::CStr;

/// `T` is the type of the function, and a device is open on this thread.
unsafe fn function<T: Copy>(name: &CStr) -> T {
    // SAFETY: the caller vouches for `T`.
    unsafe { std::mem::transmute_copy(&crate::common::names::address(name)) }
}

pub fn is_enabled(_: &cna_llgl::GraphicsDevice, capability: u32) -> bool {
    // SAFETY: that is the function's type.
    unsafe { function::<extern "system" fn(u32) -> u8>(c"glIsEnabled")(capability) != 0 }
}

/// The `GL_BUFFER_STORAGE_FLAGS` of each buffer that has this size.
pub fn storage_flags(_: &cna_llgl::GraphicsDevice, size_bytes: i32) -> Vec<i32> {
    const BUFFER_SIZE: u32 = 0x8764;
    const BUFFER_STORAGE_FLAGS: u32 = 0x8220;
    // SAFETY: those are the functions' types.
    let (is_buffer, get) = unsafe {
        (
            function::<extern "system" fn(u32) -> u8>(c"glIsBuffer"),
            function::<extern "system" fn(u32, u32, &mut i32)>(c"glGetNamedBufferParameteriv"),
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
