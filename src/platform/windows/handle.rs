//! Reads another toolkit's window handle.

use raw_window_handle::{HandleError, HasWindowHandle, RawWindowHandle};
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::UI::WindowsAndMessaging::{GetWindowThreadProcessId, IsWindow};

use crate::error::{Result, bail, ensure};

pub(super) fn hwnd_of(window: &(impl HasWindowHandle + ?Sized)) -> Result<HWND> {
    match window.window_handle().map(|handle| handle.as_raw()) {
        Ok(RawWindowHandle::Win32(handle)) => Ok(handle.hwnd.get()),
        Ok(other) => {
            let text = format!("{other:?}");
            let system = text.split('(').next().unwrap_or_default();
            bail!(Unsupported, "expected a Win32 window, but received {system}")
        }
        Err(HandleError::Unavailable) => bail!(
            Surface,
            "the window returned no handle; on Windows, open the device on the thread that made the window"
        ),
        Err(cause) => bail!(Surface, "the window returned no handle: {cause}"),
    }
}

pub(super) fn exists(window: HWND) -> bool {
    // SAFETY: the call takes no pointer, and any number may be asked about.
    unsafe { IsWindow(window) != 0 }
}

/// OpenGL draws only into the windows of its own process.
pub(super) fn check_is_ours(window: HWND) -> Result<()> {
    let mut process: u32 = 0;
    // SAFETY: the pointer is to a `u32`, and a dead window only gives 0.
    let thread = unsafe { GetWindowThreadProcessId(window, &mut process) };
    ensure!(thread != 0, Surface, "there is no such window");
    ensure!(process == std::process::id(), Surface, "it belongs to another process, {process}");
    Ok(())
}
