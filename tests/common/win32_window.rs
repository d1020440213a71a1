//! Win32 windows as a caller makes them.

use std::num::NonZeroIsize;
use std::ptr::null;

use cna_llgl::glam::UVec2;
use cna_llgl::raw_window_handle::*;
use cna_llgl::{Color, DeviceOptions, GraphicsDevice};
use windows_sys::Win32::Foundation::{HWND, POINT};
use windows_sys::Win32::Graphics::Gdi::{ClientToScreen, GetDC, GetPixel, ReleaseDC};
use windows_sys::Win32::UI::WindowsAndMessaging::*;
use windows_sys::core::w;

pub struct Handles(pub RawWindowHandle, pub RawDisplayHandle);

impl HasWindowHandle for Handles {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: Windows checks its handles, and the others are refused unread.
        Ok(unsafe { WindowHandle::borrow_raw(self.0) })
    }
}

impl HasDisplayHandle for Handles {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        // SAFETY: as above.
        Ok(unsafe { DisplayHandle::borrow_raw(self.1) })
    }
}

pub fn win32(window: u32) -> Handles {
    let hwnd = NonZeroIsize::new(window as HWND).unwrap();
    Handles(Win32WindowHandle::new(hwnd).into(), WindowsDisplayHandle::new().into())
}

/// A visible, borderless, topmost window.
pub struct Window {
    pub id: u32,
    height: i32,
}

impl Window {
    /// The window is at least 16x16, so that a back buffer can grow a little.
    pub fn new(size: UVec2) -> Self {
        let [width, height] = size.max(UVec2::splat(16)).as_ivec2().to_array();
        let (extra, style) = (
            WS_EX_TOPMOST | WS_EX_NOACTIVATE | WS_EX_TOOLWINDOW,
            WS_POPUP | WS_VISIBLE | WS_CLIPCHILDREN,
        );
        // SAFETY: the class is one of Windows's own, and the other pointers may be null.
        let hwnd = unsafe {
            CreateWindowExW(
                extra,
                w!("STATIC"),
                null(),
                style,
                0,
                0,
                width,
                height,
                0,
                0,
                0,
                null(),
            )
        };
        assert_ne!(hwnd, 0, "a window should open");
        // SAFETY: `DefWindowProcW` is a window procedure. The class's own would paint over the frame.
        unsafe { SetWindowLongPtrW(hwnd, GWLP_WNDPROC, DefWindowProcW as *const () as isize) };
        answer_messages();
        Self { id: hwnd as u32, height }
    }

    pub fn handles(&self) -> Handles {
        win32(self.id)
    }

    pub fn open(&self, options: DeviceOptions) -> cna_llgl::Result<GraphicsDevice> {
        GraphicsDevice::new(&self.handles(), options.with_vsync(false))
    }

    pub fn destroy(&self) {
        // SAFETY: the call takes no pointer.
        unsafe { DestroyWindow(self.id as HWND) };
    }

    /// What the screen shows of a back buffer of this size, which OpenGL has at the bottom left.
    pub fn shown(&self, width: u16, height: u16) -> cna_llgl::anyhow::Result<Vec<Color>> {
        answer_messages();
        let top = self.height - i32::from(height);
        let row =
            |y: i32| (0..width.into()).map(move |x| screen_pixel(self.id as HWND, x, top + y));
        Ok((0..height.into()).flat_map(row).map(|[r, g, b]| Color::rgb(r, g, b)).collect())
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.destroy();
    }
}

/// The colour on the screen at a point of a window's client area.
pub fn screen_pixel(window: HWND, x: i32, y: i32) -> [u8; 3] {
    let mut point = POINT { x, y };
    // SAFETY: the pointer is to a `POINT`.
    let [r, g, b, _] = unsafe {
        ClientToScreen(window, &mut point);
        let screen = GetDC(0);
        let color = GetPixel(screen, point.x, point.y);
        ReleaseDC(0, screen);
        color.to_le_bytes()
    };
    [r, g, b]
}

pub fn answer_messages() {
    // SAFETY: zero is a valid `MSG`, which Windows fills.
    unsafe {
        let mut message = std::mem::zeroed();
        while PeekMessageW(&mut message, 0, 0, 0, PM_REMOVE) != 0 {
            DispatchMessageW(&message);
        }
    }
}
