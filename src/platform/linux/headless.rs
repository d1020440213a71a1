//! Contexts that need no display server, through EGL's device platform.

use glutin::api::egl::device::Device;
use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{NotCurrentContext, PossiblyCurrentContext, PossiblyCurrentGlContext};
use glutin::display::{Display, GlDisplay};

use crate::error::{Error, Result, bail, error};
use crate::opengl::{Identity, Rasterizer};
use crate::platform::context::{CurrentContext, Drawable, create_context, on_own_thread};

pub(super) const EGL_ADVICE: &str = "install Debian's libegl1 with libegl-mesa0 and libgl1-mesa-dri, or with \
    the graphics card's own EGL driver";

/// LLGL needs an X server.
pub const SUITS_LLGL: bool = false;

/// An adapter that may or may not open: some have no driver, or may not be read.
struct Adapter(Device);

impl Adapter {
    fn all() -> Result<Vec<Self>> {
        let devices = Device::query_devices().map_err(|cause| {
            error!(
                Unsupported,
                "there is no EGL that works without a display ({cause}); {EGL_ADVICE}"
            )
        })?;
        Ok(devices.map(Self).collect())
    }

    /// glutin terminates an EGL display only where EGL reference-counts it, so other users keep their contexts.
    fn open(&self) -> Result<CurrentContext> {
        // SAFETY: no display handle is given.
        let display = unsafe { glutin::api::egl::display::Display::with_device(&self.0, None) };
        surfaceless_context(&Display::Egl(display.map_err(failed("open an adapter"))?))
    }
}

/// Each adapter that can be opened, with its index.
pub fn adapters() -> Result<Vec<(usize, Identity)>> {
    on_own_thread(|| {
        let identify = |(number, adapter): (usize, Adapter)| {
            Some((number, adapter.open().ok()?.identity().ok()?))
        };
        Ok(Adapter::all()?.into_iter().enumerate().filter_map(identify).collect())
    })
}

/// Opens the adapter with this index, or else the first GPU with OpenGL 4.5, or else a software renderer.
pub(in crate::platform) fn open(number: Option<usize>) -> Result<Drawable> {
    let mut causes: Vec<String> = Vec::new();
    let mut chosen: Option<(CurrentContext, &Adapter)> = None;
    let adapters = Adapter::all()?;
    let wanted =
        adapters.iter().enumerate().filter(|(index, _)| number.is_none_or(|n| n == *index));
    for (_, adapter) in wanted {
        let checked = |context: CurrentContext| {
            let identity = context.identity()?;
            identity.check_version().map(|()| (context, Rasterizer::of(&identity.adapter_name)))
        };
        match adapter.open().and_then(checked) {
            Ok((context, Rasterizer::Hardware)) => {
                chosen = Some((context, adapter));
                break;
            }
            Ok((context, _)) => _ = chosen.get_or_insert((context, adapter)),
            Err(cause) => causes.push(cause.to_string()),
        }
    }
    if let Some((context, adapter)) = chosen {
        causes.iter().for_each(|cause| log::warn!("skipped an adapter: {cause}"));
        // Trying a later adapter may have made this context non-current.
        return Ok(Drawable::None(if context.is_current() { context } else { adapter.open()? }));
    }
    if causes.is_empty() {
        causes.push("EGL lists no adapter".to_owned());
    }
    bail!(Unsupported, "{}; {EGL_ADVICE}", causes.join("; "))
}

/// A context of an EGL display, with no default framebuffer.
pub(super) fn surfaceless_context(display: &Display) -> Result<CurrentContext> {
    let template = ConfigTemplateBuilder::new()
        .with_surface_type(ConfigSurfaceTypes::empty())
        .with_api(Api::OPENGL);
    // SAFETY: the template names no window.
    let configs = unsafe { display.find_configs(template.build()) };
    let config = configs.map_err(failed("list its configurations"))?.next();
    let config = config.ok_or_else(|| error!(Unsupported, "EGL offers no desktop OpenGL"))?;
    let NotCurrentContext::Egl(context) = create_context(&config)? else {
        unreachable!("an EGL display makes EGL contexts")
    };
    let context = context.make_current_surfaceless().map_err(failed("bind a context"))?;
    Ok(CurrentContext(PossiblyCurrentContext::Egl(context)))
}

fn failed(action: &str) -> impl Fn(glutin::error::Error) -> Error {
    move |cause| error!(Unsupported, "EGL cannot {action}: {cause}")
}
