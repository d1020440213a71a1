//! Surfaces on windows that are known only by their id.

use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle, XlibDisplayHandle,
    XlibWindowHandle,
};

use super::Surface;
use crate::descriptor::Extent2D;
use crate::error::Result;

impl Surface {
    /// Creates a surface that covers the X11 window with this id on `$DISPLAY`, for clients that offer no raw
    /// window handle. The server must already have created the window.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn on_window(window: u32, size: Extent2D, samples: u32) -> Result<Self> {
        Self::new(&WindowId(window), size, samples)
    }
}

struct WindowId(u32);

impl HasWindowHandle for WindowId {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: the handle holds no pointer, and window ids are exempt from being valid.
        Ok(unsafe { WindowHandle::borrow_raw(XlibWindowHandle::new(self.0.into()).into()) })
    }
}

impl HasDisplayHandle for WindowId {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        // SAFETY: the handle holds no pointer.
        Ok(unsafe { DisplayHandle::borrow_raw(XlibDisplayHandle::new(None, 0).into()) })
    }
}
