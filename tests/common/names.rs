//! Asks OpenGL itself which objects exist in the context that is current on this thread.

/// The object names that are probed. No test that counts objects creates this many of one kind.
const NAMES: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Census {
    pub buffers: usize,
    pub vertex_arrays: usize,
    /// Vertex arrays that keep a deleted index buffer's memory alive.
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
    // SAFETY: a context is current. Each function has the type that OpenGL gives it, and the only
    // pointer is to the one integer that is asked for.
    unsafe {
        let is = |function: &std::ffi::CStr| -> unsafe extern "system" fn(u32) -> u8 {
            std::mem::transmute::<*const std::ffi::c_void, _>(address(function))
        };
        let names = |function| {
            let is = is(function);
            (1..NAMES).filter(move |&name| is(name) != 0)
        };
        let ask: unsafe extern "system" fn(u32, u32, *mut i32) =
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

/// The address of an OpenGL function. GLX and EGL share their function pointers.
#[cfg(target_os = "linux")]
pub fn address(name: &std::ffi::CStr) -> *const std::ffi::c_void {
    let glx = x11_dl::glx::Glx::open().unwrap();
    // SAFETY: the name is a C string.
    unsafe { (glx.glXGetProcAddress)(name.as_ptr().cast()) }
        .map_or(std::ptr::null(), |f| f as *const _)
}

/// The address of an OpenGL function. OpenGL 1.1's are exported by the DLL itself.
#[cfg(windows)]
pub fn address(name: &std::ffi::CStr) -> *const std::ffi::c_void {
    use windows_sys::Win32::Graphics::OpenGL::wglGetProcAddress;
    use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};
    let name = name.as_ptr().cast();
    // SAFETY: the names are C strings.
    unsafe {
        GetProcAddress(GetModuleHandleA(c"opengl32.dll".as_ptr().cast()), name)
            .or(wglGetProcAddress(name))
    }
    .map_or(std::ptr::null(), |f| f as *const _)
}

/// The debug labels of all objects, sorted.
#[allow(dead_code, reason = "not every suite names objects")]
pub fn labels() -> Vec<String> {
    let kinds = [
        (glow::BUFFER, c"glIsBuffer"),
        (glow::FRAMEBUFFER, c"glIsFramebuffer"),
        (glow::PROGRAM, c"glIsProgram"),
        (glow::SAMPLER, c"glIsSampler"),
        (glow::SHADER, c"glIsShader"),
        (glow::TEXTURE, c"glIsTexture"),
        (glow::VERTEX_ARRAY, c"glIsVertexArray"),
    ];
    let mut labels = Vec::new();
    for (kind, test) in kinds {
        // SAFETY: a context is current, each function has OpenGL's type, and `text` has 256 bytes.
        unsafe {
            let is: unsafe extern "system" fn(u32) -> u8 = std::mem::transmute(address(test));
            let ask: unsafe extern "system" fn(u32, u32, i32, *mut i32, *mut u8) =
                std::mem::transmute(address(c"glGetObjectLabel"));
            for name in (1..NAMES).filter(|&name| is(name) != 0) {
                let (mut text, mut length) = ([0; 256], 0);
                ask(kind, name, 256, &mut length, text.as_mut_ptr());
                labels.push(String::from_utf8_lossy(&text[..length as usize]).into_owned());
            }
        }
    }
    labels.retain(|label| !label.is_empty());
    labels.sort();
    labels
}

/// How many debug groups are open.
#[allow(dead_code, reason = "not every suite opens groups")]
pub fn open_groups() -> i32 {
    let mut depth = 0;
    // SAFETY: a context is current, the function has OpenGL's type, and the value is one integer.
    unsafe {
        let ask: unsafe extern "system" fn(u32, *mut i32) =
            std::mem::transmute(address(c"glGetIntegerv"));
        ask(glow::DEBUG_GROUP_STACK_DEPTH, &mut depth);
    }
    depth - 1
}
