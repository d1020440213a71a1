//! Vertical sync, for the context of either driver.

use std::ffi::{CStr, c_void};
use std::mem::transmute;

use glutin::display::{DisplayFeatures, GetGlDisplay, GlDisplay};

use super::Surface;

impl Surface {
    /// Requests a swap interval. [`swap_interval`](Self::swap_interval) returns the result.
    pub(crate) fn set_swap_interval(&self, interval: u32) {
        type Set = unsafe extern "system" fn(i32) -> i32;
        if let Some(address) = self.swap_control(c"wglSwapIntervalEXT") {
            // SAFETY: the function has this type, and its context is current.
            unsafe { transmute::<*const c_void, Set>(address)(interval as i32) };
        }
    }

    /// The interval that the driver reports. It is `None` if the driver has no swap control, or no context is
    /// current on this window.
    pub(crate) fn swap_interval(&self) -> Option<u32> {
        type Get = unsafe extern "system" fn() -> i32;
        let address = self.swap_control(c"wglGetSwapIntervalEXT")?;
        // SAFETY: the function has this type, and its context is current.
        Some(unsafe { transmute::<*const c_void, Get>(address)() }.unsigned_abs())
    }

    fn swap_control(&self, name: &CStr) -> Option<*const c_void> {
        let display = self.config().display();
        let is_offered = display.supported_features().contains(DisplayFeatures::SWAP_CONTROL);
        let address = (is_offered && self.is_current()).then(|| display.get_proc_address(name));
        address.filter(|address| !address.is_null())
    }
}
