//! A context's renderer and version, which are queried before any other call.

use std::ffi::{CStr, c_char};
use std::sync::Mutex;

use super::Loader;
use crate::error::{Result, ensure, error};

/// `glClipControl` and direct state access are the newest features that the drivers use.
const MIN_VERSION: (u32, u32) = (4, 5);

/// Mesa's software renderers, and Windows's own.
const SOFTWARE_NAMES: [&str; 4] = ["llvmpipe", "softpipe", "GDI Generic", "Basic Render Driver"];

/// `GL_RENDERER` and `GL_VERSION` of the last context, even if that was too old to use.
static LAST_SEEN: Mutex<Option<[String; 2]>> = Mutex::new(None);

#[derive(Clone)]
pub(crate) struct Identity {
    /// `GL_RENDERER`.
    pub adapter_name: String,
    pub version: (u32, u32),
    pub is_mesa: bool,
}

impl Identity {
    /// Fails if the context returns no strings, as happens when the display has rejected it.
    ///
    /// # Safety
    ///
    /// `loader` must return the addresses of OpenGL's functions.
    pub unsafe fn of_current(loader: Loader<'_>) -> Result<Self> {
        type GetString = Option<unsafe extern "system" fn(u32) -> *const c_char>;
        // SAFETY: the address is null or that of `glGetString`, which returns null or a C string.
        let text = |name: u32| unsafe {
            let get: GetString = std::mem::transmute(loader(c"glGetString"));
            Some(CStr::from_ptr(get?(name).as_ref()?).to_string_lossy().into_owned())
        };
        let identify = || {
            let version = text(glow::VERSION)?;
            let (adapter_name, is_mesa) = (text(glow::RENDERER)?, version.contains("Mesa"));
            *LAST_SEEN.lock().ok()? = Some([adapter_name.clone(), version.clone()]);
            let mut numbers = version.split(['.', ' ']).map(str::parse::<u32>);
            let version = (numbers.next()?.ok()?, numbers.next()?.ok()?);
            Some(Self { adapter_name, version, is_mesa })
        };
        identify().ok_or_else(|| error!(Surface, "the display provided no working OpenGL context"))
    }

    /// The adapter's name and the driver's full version string, of the last context.
    #[cfg(feature = "game")]
    pub fn last_seen() -> Option<[String; 2]> {
        LAST_SEEN.lock().ok()?.clone()
    }

    pub fn check_version(&self) -> Result<()> {
        let (Self { adapter_name, version, .. }, least) = (self, MIN_VERSION);
        ensure!(
            *version >= least,
            Unsupported,
            "the adapter {adapter_name:?} offers OpenGL {}.{}; {}.{} is needed, which a newer graphics driver may offer",
            version.0,
            version.1,
            least.0,
            least.1
        );
        Ok(())
    }
}

/// Whether the adapter is a GPU or a software rasterizer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rasterizer {
    Hardware,
    /// Mesa's llvmpipe as the OpenGL driver itself.
    Llvmpipe,
    /// Such as softpipe, or llvmpipe under zink.
    OtherSoftware,
}

impl Rasterizer {
    pub fn of(adapter_name: &str) -> Self {
        if adapter_name.starts_with("llvmpipe") {
            Self::Llvmpipe
        } else if SOFTWARE_NAMES.iter().any(|name| adapter_name.contains(name)) {
            Self::OtherSoftware
        } else {
            Self::Hardware
        }
    }

    pub fn is_software(self) -> bool {
        self != Self::Hardware
    }
}
