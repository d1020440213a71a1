//! A window that is never shown, for OpenGL to draw into.

use std::io;
use std::mem::zeroed;
use std::ptr::null;
use std::sync::{Once, mpsc};

use windows_sys::Win32::Foundation::{HINSTANCE, HWND};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::*;
use windows_sys::core::{PCWSTR, w};

use crate::descriptor::Extent2D;
use crate::error::{Result, error};

const CLASS: PCWSTR = w!("cna-llgl surface");
/// Ends the thread of a hidden window.
const WM_END: u32 = WM_APP;

/// A dedicated thread pumps its messages, since a program that broadcasts one would otherwise hang.
pub(super) struct HiddenWindow {
    hwnd: HWND,
}

impl HiddenWindow {
    pub fn new(size: Extent2D) -> Result<Self> {
        let (sender, made) = mpsc::channel();
        let run = move || {
            let window = create(size);
            // The receiver waits for this.
            let _ = sender.send(window.clone());
            window.map(answer_messages)
        };
        let thread = std::thread::Builder::new().name("hidden window".to_owned()).spawn(run);
        thread.map_err(|cause| error!(OutOfMemory, "cannot start a window's thread: {cause}"))?;
        let hwnd = made.recv().expect("the thread sends before it ends")?;
        Ok(Self { hwnd })
    }

    pub fn hwnd(&self) -> HWND {
        self.hwnd
    }

    pub fn resize(&self, Extent2D { width, height }: Extent2D) {
        let flags = SWP_NOMOVE | SWP_NOZORDER | SWP_NOACTIVATE;
        // SAFETY: the call takes no pointer, and only fails for a dead window.
        unsafe { SetWindowPos(self.hwnd, 0, 0, 0, width as i32, height as i32, flags) };
    }
}

impl Drop for HiddenWindow {
    fn drop(&mut self) {
        // SAFETY: the call takes no pointer, and only fails for a dead window.
        unsafe { PostMessageW(self.hwnd, WM_END, 0, 0) };
    }
}

/// The module that the class is registered for.
pub(super) fn instance() -> HINSTANCE {
    // SAFETY: null asks for the program itself.
    unsafe { GetModuleHandleW(null()) }
}

fn create(size: Extent2D) -> Result<HWND> {
    static REGISTERED: Once = Once::new();
    // SAFETY: zero is valid for each field, and the name is a static wide string. If this fails, so does
    // making the window.
    REGISTERED.call_once(|| unsafe {
        RegisterClassW(&WNDCLASSW {
            style: CS_OWNDC,
            lpfnWndProc: Some(DefWindowProcW),
            hInstance: instance(),
            lpszClassName: CLASS,
            ..zeroed()
        });
    });
    // `SetPixelFormat` needs the last two.
    let style = WS_POPUP | WS_CLIPCHILDREN | WS_CLIPSIBLINGS;
    let (width, height) = (size.width as i32, size.height as i32);
    // SAFETY: the class's name is a static wide string, and the other pointers may be null.
    let hwnd = unsafe {
        CreateWindowExW(0, CLASS, null(), style, 0, 0, width, height, 0, 0, instance(), null())
    };
    match hwnd {
        0 => Err(error!(Surface, "cannot make a window: {}", io::Error::last_os_error())),
        _ => Ok(hwnd),
    }
}

fn answer_messages(window: HWND) {
    // SAFETY: zero is a valid `MSG`, which Windows fills. This thread made the window.
    unsafe {
        let mut message: MSG = zeroed();
        while GetMessageW(&mut message, 0, 0, 0) > 0 && message.message != WM_END {
            DispatchMessageW(&message);
        }
        DestroyWindow(window);
    }
}
