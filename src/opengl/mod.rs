//! The OpenGL calls that both drivers need.
//!
//! The built-in driver draws through this module. `docs/llgl-internals.md` lists what the binding uses it for.

mod blend;
mod built_ins;
mod claim;
mod format;
mod identity;
mod reflect;
mod uniform;
mod vertex_arrays;

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::num::NonZeroU32;

use glow::HasContext;

pub(crate) use blend::blend_factors;
pub(crate) use claim::Claim;
pub(crate) use format::{internal_format, texture_target, transfer_format};
pub(crate) use identity::{Identity, Rasterizer};

use crate::descriptor::{BuiltInDescriptor, Format, TextureRegion};
use crate::error::{Result, bail};

/// Returns the address of an OpenGL function.
pub(crate) type Loader<'a> = &'a dyn Fn(&CStr) -> *const c_void;

type GetTextureSubImage =
    unsafe extern "system" fn(u32, i32, i32, i32, i32, i32, i32, i32, u32, u32, i32, *mut c_void);
type GetProgramResource =
    unsafe extern "system" fn(u32, u32, u32, i32, *const u32, i32, *mut i32, *mut i32);

/// The functions of an OpenGL 4.5 context that is current on this thread.
pub(crate) struct Gl {
    pub api: glow::Context,
    // glow lacks the following functions, except `glGetProgramResourceiv`, whose wrapper returns no values.
    pub get_texture_sub_image: GetTextureSubImage,
    clip_control: unsafe extern "system" fn(u32, u32),
    framebuffer_parameter: unsafe extern "system" fn(u32, u32, i32),
    sample_mask: unsafe extern "system" fn(u32, u32),
    get_program_resource_name: unsafe extern "system" fn(u32, u32, u32, i32, *mut i32, *mut c_char),
    get_program_resource: GetProgramResource,
    get_program_interface: unsafe extern "system" fn(u32, u32, u32, *mut i32),
    get_program: unsafe extern "system" fn(u32, u32, *mut i32),
    pub multi_draw_elements_indirect: unsafe extern "system" fn(u32, u32, usize, i32, i32),
    pub texture_view: unsafe extern "system" fn(u32, u32, u32, u32, u32, u32, u32, u32),
    /// `GL_RENDERER`.
    pub adapter_name: String,
    vertex_arrays: vertex_arrays::VertexArrays,
    /// The context's current state.
    built_ins: Cell<BuiltInDescriptor>,
    /// On Mesa, a framebuffer for `after_clear` that is never bound. It is freed with the context.
    idle_framebuffer: Option<glow::Framebuffer>,
}

impl Gl {
    /// With `debug`, the driver's messages go to `log`.
    ///
    /// # Safety
    ///
    /// `proc_address` must return the functions of the context that is current on this thread, and that context
    /// must stay current until the result is dropped.
    #[allow(clippy::missing_transmute_annotations)]
    pub unsafe fn load(proc_address: Loader<'_>, debug: bool) -> Result<Self> {
        // SAFETY: the caller vouches for the loader.
        let identity = unsafe { Identity::of_current(proc_address) }?;
        identity.check_version()?;
        // SAFETY: the context is current and has answered, and the calls take no pointer.
        let mut api = unsafe {
            let api = glow::Context::from_loader_function_cstr(proc_address);
            // Dithering is on by default and implementation-defined. XNA does not dither.
            api.disable(glow::DITHER);
            // LLGL enables this only if it finds an extension that is not needed for it.
            api.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS);
            api
        };
        if debug {
            // SAFETY: the context is current, and glow removes the callback when it is dropped.
            unsafe {
                api.enable(glow::DEBUG_OUTPUT);
                api.enable(glow::DEBUG_OUTPUT_SYNCHRONOUS);
                api.debug_message_callback(log_message);
            }
        }
        // SAFETY: OpenGL 4.5 has these functions, with the fields' types.
        Ok(unsafe {
            use std::mem::transmute;
            Self {
                idle_framebuffer: identity
                    .is_mesa
                    .then(|| api.create_named_framebuffer().ok())
                    .flatten(),
                api,
                get_texture_sub_image: transmute(proc_address(c"glGetTextureSubImage")),
                clip_control: transmute(proc_address(c"glClipControl")),
                framebuffer_parameter: transmute(proc_address(c"glNamedFramebufferParameteri")),
                sample_mask: transmute(proc_address(c"glSampleMaski")),
                get_program_resource_name: transmute(proc_address(c"glGetProgramResourceName")),
                get_program_resource: transmute(proc_address(c"glGetProgramResourceiv")),
                get_program_interface: transmute(proc_address(c"glGetProgramInterfaceiv")),
                get_program: transmute(proc_address(c"glGetProgramiv")),
                multi_draw_elements_indirect: transmute(proc_address(
                    c"glMultiDrawElementsIndirect",
                )),
                texture_view: transmute(proc_address(c"glTextureView")),
                adapter_name: identity.adapter_name,
                vertex_arrays: Default::default(),
                built_ins: Cell::default(),
            }
        })
    }

    /// Returns the error that OpenGL has recorded since the last check, if any.
    pub fn check(&self, action: &str) -> Result<()> {
        // OpenGL may have one error flag set for each of its eight kinds, and returns them in any order.
        // SAFETY: the context is current.
        let errors = std::iter::repeat_with(|| unsafe { self.api.get_error() }).take(8);
        let errors = errors.take_while(|&code| code != glow::NO_ERROR);
        match errors.max_by_key(|&code| code == glow::OUT_OF_MEMORY).unwrap_or(glow::NO_ERROR) {
            glow::NO_ERROR => Ok(()),
            glow::OUT_OF_MEMORY => bail!(OutOfMemory, "OpenGL ran out of memory while {action}"),
            code => bail!(Driver, "OpenGL had recorded error {code:#x} after {action}"),
        }
    }

    /// With `upper_left`, the top of clip space lands on row 0 of a texture. With `zero_to_one`,
    /// depth is clipped to 0…w and not to −w…w.
    pub fn set_clip_control(&self, upper_left: bool, zero_to_one: bool) {
        let origin = if upper_left { glow::UPPER_LEFT } else { glow::LOWER_LEFT };
        let depth = if zero_to_one { glow::ZERO_TO_ONE } else { glow::NEGATIVE_ONE_TO_ONE };
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { (self.clip_control)(origin, depth) };
    }

    /// Makes Mesa query the window's size now, while the window is known to exist, with a clear of nothing. Mesa
    /// queries it at the first use after a swap, and continues with garbage if the window is gone by then.
    pub fn settle_window_size(&self) {
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { self.api.clear(0) };
        self.after_clear();
    }

    /// Copies a region of the window to the same position in a 2D texture of the window's `height`, bottom row
    /// first. Bindings are preserved.
    ///
    /// On a multisampled window, Mesa's `glReadPixels` takes one sample, and NVIDIA's `glBlitFramebuffer` averages
    /// the samples as sRGB.
    pub fn copy_window(&self, texture: glow::Texture, height: u32, region: &TextureRegion) {
        let ([x, top, _], [w, h, _]) =
            (region.offset.map(|n| n as i32), region.extent.map(|n| n as i32));
        let y = height as i32 - top - h;
        // SAFETY: the context is current, and the calls take no pointer.
        unsafe {
            let bound = self.api.get_parameter_texture(glow::TEXTURE_BINDING_2D);
            let read = self.api.get_parameter_framebuffer(glow::READ_FRAMEBUFFER_BINDING);
            self.api.bind_texture(glow::TEXTURE_2D, Some(texture));
            self.api.bind_framebuffer(glow::READ_FRAMEBUFFER, None);
            self.api.copy_tex_sub_image_2d(glow::TEXTURE_2D, 0, x, y, x, y, w, h);
            self.api.bind_framebuffer(glow::READ_FRAMEBUFFER, read);
            self.api.bind_texture(glow::TEXTURE_2D, bound);
        }
    }

    /// Works around a Mesa bug: a clear resets the framebuffer's dirty flag, so a program that stays bound keeps
    /// the previous framebuffer's orientation and height for `gl_FragCoord` and `dFdy`. Modifying any framebuffer
    /// sets the flag again.
    pub fn after_clear(&self) {
        if let Some(idle) = self.idle_framebuffer {
            let width = glow::FRAMEBUFFER_DEFAULT_WIDTH;
            // SAFETY: the context is current, and the call takes no pointer.
            unsafe { (self.framebuffer_parameter)(idle.0.get(), width, 1) };
        }
    }

    /// Whether [`after_clear`](Self::after_clear) has anything to do.
    #[cfg(feature = "llgl")]
    pub fn forgets_framebuffer_at_clear(&self) -> bool {
        self.idle_framebuffer.is_some()
    }

    pub fn current_program(&self) -> Option<glow::Program> {
        NonZeroU32::new(self.integer(glow::CURRENT_PROGRAM)).map(glow::NativeProgram)
    }

    /// Unbinds `program` if it is current, since OpenGL does not free a deleted program while it is in use.
    pub fn stop_using(&self, program: glow::Program) {
        if self.current_program() == Some(program) {
            // SAFETY: the context is current, and the call takes no pointer.
            unsafe { self.api.use_program(None) };
        }
    }

    pub fn flush(&self) {
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { self.api.flush() };
    }

    /// A full memory barrier: makes shader writes visible to all later work.
    pub fn full_barrier(&self) {
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { self.api.memory_barrier(glow::ALL_BARRIER_BITS) };
    }

    /// Labels an object. `kind` is a namespace such as `GL_PROGRAM`.
    pub fn label(&self, kind: u32, object: NonZeroU32, name: &str) {
        // SAFETY: the context is current, and OpenGL is told the length of `name`.
        unsafe { self.api.object_label(kind, object.get(), Some(name)) };
    }

    /// Binds all layers of a texture's mip level 0 to an image unit.
    pub fn bind_image(&self, slot: u32, texture: glow::Texture, format: Format) {
        let (access, format) = (glow::READ_WRITE, internal_format(format));
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { self.api.bind_image_texture(slot, Some(texture), 0, true, 0, access, format) };
    }

    pub fn set_sample_mask(&self, mask: u32) {
        self.set_enabled(glow::SAMPLE_MASK, mask != u32::MAX);
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { (self.sample_mask)(0, mask) };
    }

    pub fn set_enabled(&self, capability: u32, enabled: bool) {
        // SAFETY: the context is current, and the calls take no pointer.
        unsafe { if enabled { self.api.enable(capability) } else { self.api.disable(capability) } }
    }

    pub fn integer(&self, parameter: u32) -> u32 {
        // SAFETY: the context is current, and callers name only parameters of one value.
        unsafe { self.api.get_parameter_i32(parameter) as u32 }
    }

    /// The maximum size of a shader storage block, in bytes.
    pub fn max_storage_block_bytes(&self) -> u64 {
        // SAFETY: the context is current, and the parameter is one value. It may not fit 32 bits.
        unsafe { self.api.get_parameter_i64(glow::MAX_SHADER_STORAGE_BLOCK_SIZE) as u64 }
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.api.supported_extensions().contains(name)
    }

    pub fn supports(&self, format: Format) -> bool {
        !format.is_compressed() || self.has_extension("GL_EXT_texture_compression_s3tc")
    }

    /// The sample counts above 1 that textures of `format` support.
    pub fn sample_counts(&self, format: Format) -> Vec<u32> {
        let mut counts = [0; 16];
        let (target, format) = (glow::TEXTURE_2D_MULTISAMPLE, internal_format(format));
        // SAFETY: the context is current, and OpenGL is told the length of `counts`.
        unsafe {
            self.api.get_internal_format_i32_slice(target, format, glow::SAMPLES, &mut counts)
        };
        counts.into_iter().filter(|&count| count > 1).map(|count| count as u32).collect()
    }
}

fn log_message(source: u32, kind: u32, _id: u32, severity: u32, text: &str) {
    let level = match (kind, severity) {
        // The call that compiled the shader returns these errors, and some come from the library's own probes.
        (glow::DEBUG_TYPE_ERROR, _) if source == glow::DEBUG_SOURCE_SHADER_COMPILER => {
            log::Level::Debug
        }
        (glow::DEBUG_TYPE_ERROR, _) => log::Level::Error,
        (_, glow::DEBUG_SEVERITY_HIGH | glow::DEBUG_SEVERITY_MEDIUM) => log::Level::Warn,
        _ => log::Level::Debug,
    };
    log::log!(target: "opengl", level, "{text}");
}
