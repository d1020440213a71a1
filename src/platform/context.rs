//! The built-in driver's OpenGL context.

use std::ops::Deref;

use glutin::config::{ColorBufferType, Config, GlConfig};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext, PossiblyCurrentContext,
    PossiblyCurrentGlContext, Version,
};
use glutin::display::{GetGlDisplay, GlDisplay};

use super::system::{self, WindowSurface};
use crate::descriptor::{Extent2D, closest_sample_count};
use crate::error::{Result, error};
use crate::opengl::{Claim, Gl, Identity};

/// A context whose default framebuffer is a window's back buffer.
pub(crate) trait WindowContext {
    fn current(&self) -> &CurrentContext;

    /// In pixels.
    fn size(&self) -> Extent2D;

    /// Called before each render pass. It fails once the window has been destroyed, since OpenGL
    /// would then crash.
    fn prepare_to_draw(&self) -> Result<()>;

    /// The new size applies from the next draw on. Nothing is presented meanwhile.
    fn resize(&mut self, size: Extent2D) -> Result<()>;

    /// Returns whether vsync is now on.
    fn set_vsync(&mut self, enabled: bool) -> bool;

    /// Whether the desktop shows through wherever the back buffer's alpha is below 1.
    fn is_blended_with_desktop(&self) -> bool {
        false
    }

    fn swap_buffers(&mut self) -> Result<()>;
}

/// An OpenGL 4.5 context that is current on the creating thread for all its life.
pub(crate) struct GlContext {
    // These drop in this order.
    pub gl: Gl,
    drawable: Drawable,
    _claim: Claim,
}

pub(super) enum Drawable {
    Window(Box<dyn WindowContext>),
    /// There is no default framebuffer.
    #[cfg_attr(windows, expect(dead_code))]
    None(CurrentContext),
}

impl GlContext {
    /// A context whose default framebuffer is the surface's.
    pub fn on_surface(surface: WindowSurface, debug: bool) -> Result<Self> {
        Self::new(debug, || surface.into_context().map(Drawable::Window))
    }

    /// A context on the desktop's adapter, which shows nothing.
    pub fn hidden(debug: bool) -> Result<Self> {
        Self::new(debug, system::hidden_context)
    }

    /// A context that needs no display server, on the adapter with this index or on the best one.
    pub fn headless(adapter: Option<usize>, debug: bool) -> Result<Self> {
        Self::new(debug, || system::headless::open(adapter))
    }

    fn new(debug: bool, open: impl FnOnce() -> Result<Drawable>) -> Result<Self> {
        let (_claim, drawable) = (Claim::take()?, open()?);
        let display = match &drawable {
            Drawable::Window(window) => window.current().display(),
            Drawable::None(context) => context.display(),
        };
        // SAFETY: the context is current, and is dropped after `gl` both here and in the result.
        let gl = unsafe { Gl::load(&|name| display.get_proc_address(name), debug) }?;
        Ok(Self { gl, drawable, _claim })
    }

    pub fn window(&self) -> Option<&dyn WindowContext> {
        match &self.drawable {
            Drawable::Window(window) => Some(&**window),
            Drawable::None(_) => None,
        }
    }

    pub fn window_mut(&mut self) -> Option<&mut dyn WindowContext> {
        match &mut self.drawable {
            Drawable::Window(window) => Some(&mut **window),
            Drawable::None(_) => None,
        }
    }
}

/// A context that is made non-current when it is dropped.
pub(crate) struct CurrentContext(pub(super) PossiblyCurrentContext);

impl CurrentContext {
    pub(super) fn identity(&self) -> Result<Identity> {
        // SAFETY: this context is current, and its display gives its functions.
        unsafe { Identity::of_current(&|name| self.display().get_proc_address(name)) }
    }
}

impl Deref for CurrentContext {
    type Target = PossiblyCurrentContext;

    fn deref(&self) -> &PossiblyCurrentContext {
        &self.0
    }
}

impl Drop for CurrentContext {
    fn drop(&mut self) {
        if self.0.is_current() {
            // This fails only if the display is gone, and the context with it.
            let _ = self.0.make_not_current_in_place();
        }
    }
}

/// Runs `work` on a new thread, so that the contexts it makes current do not replace this thread's.
pub(super) fn on_own_thread<T: Send + 'static>(work: fn() -> Result<T>) -> Result<T> {
    let thread = std::thread::Builder::new().spawn(work);
    let thread = thread.map_err(|cause| error!(OutOfMemory, "cannot start a thread: {cause}"))?;
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Creates the same kind of context as LLGL does: the newest compatibility profile.
///
/// RenderDoc captures only a context that was requested by version. If 4.5 is refused, any version is accepted, so
/// that the error can name it.
pub(super) fn create_context(config: &Config) -> Result<NotCurrentContext> {
    let create = |version: Version| {
        let attributes = ContextAttributesBuilder::new()
            .with_profile(GlProfile::Compatibility)
            .with_context_api(ContextApi::OpenGl(Some(version)));
        // SAFETY: the attributes name no window.
        unsafe { config.display().create_context(config, &attributes.build(None)) }
    };
    create(Version::new(4, 5))
        .or_else(|_| create(Version::new(1, 0)))
        .map_err(|cause| error!(Surface, "the display refused an OpenGL context: {cause}"))
}

/// Chooses the RGBA8, depth 24, stencil 8 configuration whose sample count is closest to `samples`.
pub(super) fn choose_config(configs: impl Iterator<Item = Config>, samples: u32) -> Option<Config> {
    let rgb8 = ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 };
    let configs: Vec<Config> = configs
        .filter(|config| config.color_buffer_type() == Some(rgb8))
        .filter(|config| {
            [config.alpha_size(), config.depth_size(), config.stencil_size()] == [8, 24, 8]
        })
        .collect();
    let samples = closest_sample_count(configs.iter().map(samples_of), samples);
    // Some drivers resolve the samples of an sRGB-capable window as sRGB, whatever the context says.
    configs
        .into_iter()
        .filter(|config| samples_of(config) == samples)
        .min_by_key(Config::srgb_capable)
}

pub(super) fn samples_of(config: &Config) -> u32 {
    config.num_samples().max(1).into()
}
