//! Win32 queries about a window, callable from any thread. Positions are in desktop pixels.

use std::mem::zeroed;
use std::ptr::null_mut;

use glam::IVec2;
use windows_sys::Win32::Foundation::{HWND, POINT, RECT};
use windows_sys::Win32::Graphics::Gdi::{
    ClientToScreen, GetMonitorInfoW, MONITOR_DEFAULTTONEAREST, MONITORINFO, MonitorFromWindow,
};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{GetAsyncKeyState, VK_LBUTTON, VK_RBUTTON};
use windows_sys::Win32::UI::WindowsAndMessaging::*;

/// The top left pixel of the client area, and the one past its bottom right.
pub(super) fn client_area(window: HWND) -> [IVec2; 2] {
    let (mut corner, mut size) =
        (POINT { x: 0, y: 0 }, RECT { left: 0, top: 0, right: 0, bottom: 0 });
    // SAFETY: the pointers are to values of the right types, which a dead window leaves as they are.
    unsafe {
        ClientToScreen(window, &mut corner);
        GetClientRect(window, &mut size);
    }
    let corner = IVec2::new(corner.x, corner.y);
    [corner, corner + IVec2::new(size.right, size.bottom)]
}

/// The same two corners for the work area of the window's monitor, which excludes the taskbar.
pub(super) fn work_area(window: HWND) -> [IVec2; 2] {
    // SAFETY: zero is a valid result for Windows to fill, and it is told its size.
    let RECT { left, top, right, bottom } = unsafe {
        let mut monitor = MONITORINFO { cbSize: size_of::<MONITORINFO>() as u32, ..zeroed() };
        GetMonitorInfoW(MonitorFromWindow(window, MONITOR_DEFAULTTONEAREST), &mut monitor);
        monitor.rcWork
    };
    [IVec2::new(left, top), IVec2::new(right, bottom)]
}

/// The pointer's position, or `None` while the desktop is locked.
pub(super) fn pointer() -> Option<IVec2> {
    let mut point = POINT { x: 0, y: 0 };
    // SAFETY: the pointer is to a `POINT`.
    (unsafe { GetCursorPos(&mut point) } != 0).then_some(IVec2::new(point.x, point.y))
}

/// The pixel of the window that the pointer is over, unless another window covers that.
pub(super) fn pointer_over(window: HWND) -> Option<IVec2> {
    let ([first, end], at) = (client_area(window), pointer()?);
    let is_inside = at.cmpge(first).all() && at.cmplt(end).all();
    // SAFETY: the call takes no pointer.
    let is_on_top = || unsafe { WindowFromPoint(POINT { x: at.x, y: at.y }) } == window;
    (is_inside && is_on_top()).then_some(at - first)
}

pub(super) fn is_minimised(window: HWND) -> bool {
    // SAFETY: the call takes no pointer.
    unsafe { IsIconic(window) != 0 }
}

/// Whether the user is moving or resizing the window, or has its menu open. Windows then runs a message
/// loop of its own, which takes the keys.
pub(super) fn is_in_modal_loop(window: HWND) -> bool {
    // SAFETY: zero is a valid result for Windows to fill, and it is told its size.
    let flags = unsafe {
        let mut thread = GUITHREADINFO { cbSize: size_of::<GUITHREADINFO>() as u32, ..zeroed() };
        GetGUIThreadInfo(GetWindowThreadProcessId(window, null_mut()), &mut thread);
        thread.flags
    };
    flags & (GUI_INMOVESIZE | GUI_INMENUMODE) != 0
}

/// Checks both buttons, since the user may have swapped them.
pub(super) fn is_mouse_button_down() -> bool {
    // SAFETY: the call takes no pointer.
    [VK_LBUTTON, VK_RBUTTON].into_iter().any(|key| unsafe { GetAsyncKeyState(key.into()) } < 0)
}
