//! EGL contexts with no surface.

use khronos_egl::{self as egl, Display};

use super::adapter::{Device, devices};
use super::{ADVICE, Egl, library, proc_address};
use crate::error::{Error, Result, bail, error};
use crate::opengl::Identity;

const PLATFORM_DEVICE_EXT: egl::Enum = 0x313F;

/// A context that is current on the creating thread for all its life.
pub(in crate::platform) struct EglContext {
    egl: &'static Egl,
    /// It is never terminated: EGL gives everyone in the process the same display for one device,
    /// and does not count them.
    display: Display,
    context: egl::Context,
}

impl EglContext {
    /// Opens the device of this number, or else the first that has OpenGL 4.5.
    pub fn on_adapter(number: Option<usize>) -> Result<Self> {
        let mut causes: Vec<String> = Vec::new();
        let devices = devices()?.into_iter().enumerate();
        for (_, device) in devices.filter(|(index, _)| number.is_none_or(|n| n == *index)) {
            let open = || {
                let context = Self::on_device(device)?;
                context.identity()?.check_version().map(|()| context)
            };
            match open() {
                Ok(context) => {
                    causes.iter().for_each(|cause| log::warn!("passed over an adapter: {cause}"));
                    return Ok(context);
                }
                Err(cause) => causes.push(cause.to_string()),
            }
        }
        if causes.is_empty() {
            causes.push("EGL lists no adapter".to_owned());
        }
        bail!(Unsupported, "{}; {ADVICE}", causes.join("; "))
    }

    /// Makes the same kind of context as a window gets: the newest compatibility one.
    pub(super) fn on_device(device: Device) -> Result<Self> {
        let egl = library()?;
        let failed = |action: &'static str| {
            move |cause: egl::Error| -> Error {
                error!(Unsupported, "EGL cannot {action}: {cause}")
            }
        };
        // SAFETY: the handle is one of EGL's devices, which is what this platform takes.
        let display = unsafe {
            egl.get_platform_display(PLATFORM_DEVICE_EXT, device.handle, &[egl::ATTRIB_NONE])
        };
        let display = display.map_err(failed("open an adapter"))?;
        egl.initialize(display).map_err(failed("start an adapter"))?;
        egl.bind_api(egl::OPENGL_API).map_err(failed("offer desktop OpenGL"))?;
        let wanted =
            [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
        let config = egl.choose_first_config(display, &wanted);
        let config = config.and_then(|config| config.ok_or(egl::Error::BadConfig));
        let config = config.map_err(failed("find a configuration for OpenGL"))?;
        let context = egl.create_context(display, config, None, &[egl::NONE]);
        let this = Self { egl, display, context: context.map_err(failed("make a context"))? };
        let bound = egl.make_current(display, None, None, Some(this.context));
        bound.map_err(failed("bind a context")).map(|()| this)
    }

    pub(super) fn identity(&self) -> Result<Identity> {
        // SAFETY: this context is current.
        unsafe { Identity::of_current(&proc_address) }
    }
}

impl Drop for EglContext {
    fn drop(&mut self) {
        // Neither can fail with a display and a context that EGL has given out.
        if self.egl.get_current_context() == Some(self.context) {
            let _ = self.egl.make_current(self.display, None, None, None);
        }
        let _ = self.egl.destroy_context(self.display, self.context);
    }
}
