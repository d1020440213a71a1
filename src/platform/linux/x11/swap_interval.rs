//! The swap interval (vsync).

use std::ffi::{CStr, c_int, c_uint};
use std::mem::transmute;

use x11_dl::xlib::{Display, Window};

use super::Surface;
use super::connection::Connection;
use super::context::proc_address;

const GLX_SWAP_INTERVAL_EXT: c_int = 0x20F1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SwapControl {
    Ext,
    Mesa,
}

impl SwapControl {
    /// Only the extension list shows what works. Under libglvnd every name has an address, so Mesa's function is
    /// found on NVIDIA too, where it does nothing.
    fn among(extensions: &str) -> Option<Self> {
        let has = |name: &str| extensions.split(' ').any(|entry| entry == name);
        let ext = has("GLX_EXT_swap_control").then_some(Self::Ext);
        ext.or(has("GLX_MESA_swap_control").then_some(Self::Mesa))
    }
}

impl Surface {
    /// Requests a swap interval. [`swap_interval`](Self::swap_interval) returns the result.
    pub(crate) fn set_swap_interval(&self, interval: u32) {
        type Ext = unsafe extern "C" fn(*mut Display, Window, c_int);
        type Mesa = unsafe extern "C" fn(c_uint) -> c_int;
        let display = self.connection().display;
        // SAFETY: the display is open and a context is current on this window. Each function is
        // called only if its extension is listed, with the type that the extension gives it.
        unsafe {
            match self.swap_control() {
                Some(SwapControl::Ext) => {
                    let set: Ext = transmute(proc_address(c"glXSwapIntervalEXT"));
                    set(display, self.id(), interval as c_int);
                }
                Some(SwapControl::Mesa) => {
                    let set: Mesa = transmute(proc_address(c"glXSwapIntervalMESA"));
                    set(interval);
                }
                None => {}
            }
        }
    }

    /// The interval that the driver reports, which the user's settings may have overridden. It is `None` if the
    /// display has no swap control, or no context is current on this window.
    pub(crate) fn swap_interval(&self) -> Option<u32> {
        type Mesa = unsafe extern "C" fn() -> c_int;
        let Connection { glx, display, .. } = *self.connection();
        // SAFETY: as in `set_swap_interval`. Mesa 22 crashes on this query where it does not list
        // the extension.
        unsafe {
            match self.swap_control()? {
                SwapControl::Ext => {
                    let mut interval: c_uint = 0;
                    (glx.glXQueryDrawable)(
                        display,
                        self.id(),
                        GLX_SWAP_INTERVAL_EXT,
                        &mut interval,
                    );
                    Some(interval)
                }
                SwapControl::Mesa => {
                    let get: Mesa = transmute(proc_address(c"glXGetSwapIntervalMESA"));
                    u32::try_from(get()).ok()
                }
            }
        }
    }

    fn swap_control(&self) -> Option<SwapControl> {
        if !self.is_current() {
            return None;
        }
        let Connection { glx, display, .. } = *self.connection();
        // SAFETY: the display is open and has this screen, and GLX returns null or a C string.
        let list = unsafe {
            let list = (glx.glXQueryExtensionsString)(display, self.visual().info.screen);
            CStr::from_ptr(list.as_ref()?)
        };
        SwapControl::among(&list.to_string_lossy())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_listed_extension_is_used() {
        let nvidia = "GLX_SGI_swap_control GLX_EXT_swap_control GLX_EXT_swap_control_tear";
        assert_eq!(SwapControl::among(nvidia), Some(SwapControl::Ext));
        assert_eq!(SwapControl::among("GLX_MESA_swap_control "), Some(SwapControl::Mesa));
        assert_eq!(SwapControl::among("GLX_EXT_swap_control_tear GLX_SGI_swap_control"), None);
    }
}
