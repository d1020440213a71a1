//! Loads OpenGL, and chooses the pixel format, which decides a window's depth, stencil and samples.

use std::num::NonZeroIsize;
use std::sync::OnceLock;

use glutin::config::{AsRawConfig, Config, ConfigTemplateBuilder, GlConfig, RawConfig};
use glutin::display::{Display, DisplayApiPreference, GlDisplay};
use raw_window_handle::{RawWindowHandle, Win32WindowHandle, WindowsDisplayHandle};
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::Graphics::Gdi::{GetDC, HDC};
use windows_sys::Win32::Graphics::OpenGL::GetPixelFormat;

use super::context::bind_new_context;
use super::hidden_window::{HiddenWindow, instance};
use crate::descriptor::Extent2D;
use crate::error::{Error, Result, error};
use crate::opengl::Identity;
use crate::platform::context::{choose_config, on_own_thread, samples_of};

const ADVICE: &str = "install the graphics driver from the maker of the graphics card (AMD, Intel or \
    NVIDIA); without one, Windows has only OpenGL 1.1";

/// The system's OpenGL, which is the same for every window.
pub(super) struct OpenGl {
    pub display: Display,
    pub identity: Identity,
}

impl OpenGl {
    /// Loads OpenGL, whatever its version.
    pub fn get() -> Result<&'static Self> {
        static LOADED: OnceLock<OpenGl> = OnceLock::new();
        if let Some(loaded) = LOADED.get() {
            return Ok(loaded);
        }
        let loaded = on_own_thread(Self::load)?;
        Ok(LOADED.get_or_init(|| loaded))
    }

    fn load() -> Result<Self> {
        let window = HiddenWindow::new(Extent2D::new(1, 1))?;
        let api = DisplayApiPreference::Wgl(Some(raw_handle(window.hwnd())));
        // SAFETY: the window is alive, and its class is registered for the handle's module.
        let display = unsafe { Display::new(WindowsDisplayHandle::new().into(), api) };
        let display = display.map_err(no_driver)?;
        let config = configs(&display, window.hwnd())?.into_iter().next();
        let config = config.ok_or_else(|| no_driver("there is no pixel format"))?;
        apply(&config, window.hwnd())?;
        let context =
            bind_new_context(&config, device_context(window.hwnd())).map_err(no_driver)?;
        Ok(Self { identity: context.identity().map_err(no_driver)?, display })
    }

    pub fn check_version(&self) -> Result<()> {
        self.identity.check_version().map_err(|too_old| error!(Unsupported, "{too_old}; {ADVICE}"))
    }
}

fn no_driver(cause: impl std::fmt::Display) -> Error {
    error!(Unsupported, "OpenGL does not work ({cause}); {ADVICE}")
}

/// Gives the window the format whose sample count is closest to `samples`. A window's format can be set
/// only once, so one that has a format keeps it.
pub(super) fn set(window: HWND, samples: u32) -> Result<Config> {
    let opengl = OpenGl::get()?;
    opengl.check_version()?;
    // SAFETY: the call takes no pointer, and gives 0 for a dead window too.
    let existing = unsafe { GetPixelFormat(device_context(window)) };
    let mut configs = configs(&opengl.display, window)?;
    configs.retain(|config| existing == 0 || config.raw_config() == RawConfig::Wgl(existing));
    let samples = configs.first().filter(|_| existing != 0).map_or(samples, samples_of);
    let config = choose_config(configs.into_iter(), samples).ok_or_else(|| match existing {
        0 => error!(Surface, "there is no pixel format with RGBA8, depth 24 and stencil 8"),
        _ => error!(
            Surface,
            "the window's pixel format {existing} cannot be changed, and lacks RGBA8, depth 24 or stencil 8"
        ),
    })?;
    if existing == 0 {
        apply(&config, window)?;
    }
    Ok(config)
}

/// The device context is released with the window.
pub(super) fn device_context(window: HWND) -> HDC {
    // SAFETY: the call takes no pointer, and gives 0 for a dead window.
    unsafe { GetDC(window) }
}

/// The graphics driver's formats. Those of Windows's own OpenGL 1.1 count only if there is no other.
fn configs(display: &Display, window: HWND) -> Result<Vec<Config>> {
    let template = ConfigTemplateBuilder::new().compatible_with_native_window(raw_handle(window));
    // SAFETY: Windows checks the window's handle.
    let found = unsafe { display.find_configs(template.build()) }.map_err(no_driver)?;
    let (accelerated, generic): (Vec<Config>, _) = found.partition(Config::hardware_accelerated);
    Ok(if accelerated.is_empty() { generic } else { accelerated })
}

fn apply(config: &Config, window: HWND) -> Result<()> {
    #[allow(irrefutable_let_patterns, reason = "another crate may turn glutin's EGL on")]
    let Config::Wgl(config) = config else { unreachable!("a WGL display has WGL formats") };
    // SAFETY: Windows checks the window's handle.
    unsafe { config.apply_on_native_window(&raw_handle(window)) }
        .map_err(|cause| error!(Surface, "cannot set the window's pixel format: {cause}"))
}

fn raw_handle(window: HWND) -> RawWindowHandle {
    let mut handle = Win32WindowHandle::new(NonZeroIsize::new(window).expect("the window exists"));
    handle.hinstance = NonZeroIsize::new(instance());
    handle.into()
}
