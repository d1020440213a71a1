//! Asks OpenGL itself which objects exist in the context that is current on this thread.

/// No test that counts makes this many objects of one kind.
const NAMES: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Census {
    pub buffers: usize,
    pub vertex_arrays: usize,
    /// Those that keep the memory of an index buffer that has been deleted.
    pub stale_vertex_arrays: usize,
    pub textures: usize,
    pub samplers: usize,
    pub framebuffers: usize,
    pub renderbuffers: usize,
    pub shaders: usize,
    pub programs: usize,
    pub queries: usize,
}

pub fn census() -> Census {
    let glx = x11_dl::glx::Glx::open().unwrap();
    // SAFETY: a context is current. Each function has the type that OpenGL gives it, and the only
    // pointer is to the one integer that is asked for.
    unsafe {
        let address = |name: &std::ffi::CStr| {
            (glx.glXGetProcAddress)(name.as_ptr().cast())
                .map_or(std::ptr::null(), |f| f as *const _)
        };
        let is = |function: &std::ffi::CStr| -> unsafe extern "C" fn(u32) -> u8 {
            std::mem::transmute::<*const std::ffi::c_void, _>(address(function))
        };
        let names = |function| {
            let is = is(function);
            (1..NAMES).filter(move |&name| is(name) != 0)
        };
        let ask: unsafe extern "C" fn(u32, u32, *mut i32) =
            std::mem::transmute(address(c"glGetVertexArrayiv"));
        let is_stale = |&array: &u32| {
            let mut indices = 0;
            ask(array, glow::ELEMENT_ARRAY_BUFFER_BINDING, &mut indices);
            indices != 0 && is(c"glIsBuffer")(indices as u32) == 0
        };
        Census {
            buffers: names(c"glIsBuffer").count(),
            vertex_arrays: names(c"glIsVertexArray").count(),
            stale_vertex_arrays: names(c"glIsVertexArray").filter(is_stale).count(),
            textures: names(c"glIsTexture").count(),
            samplers: names(c"glIsSampler").count(),
            framebuffers: names(c"glIsFramebuffer").count(),
            renderbuffers: names(c"glIsRenderbuffer").count(),
            shaders: names(c"glIsShader").count(),
            programs: names(c"glIsProgram").count(),
            queries: names(c"glIsQuery").count(),
        }
    }
}
