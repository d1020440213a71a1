//! A game's window on Windows.

use std::mem;
use std::ptr::null;

use glam::{DVec2, IVec2, UVec2};
use windows_sys::Win32::Foundation::{HWND, RECT};
use windows_sys::Win32::UI::WindowsAndMessaging::{ClipCursor, GetClipCursor, SetCursorPos};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::monitor::MonitorHandle;
use winit::platform::windows::WindowExtWindows;
use winit::window::{CursorGrabMode, CursorIcon, Fullscreen, Icon, Window, WindowAttributes};

use super::clipboard::Clipboard;
use super::window_thread::WindowThread;
use super::{BorrowedLoop, Surface, WindowSurface, queries};
use crate::descriptor::Extent2D;
use crate::error::{Result, error};
use crate::platform::desktop::{Desktop, NativeEvent};

pub fn adjust(attributes: WindowAttributes) -> WindowAttributes {
    use winit::platform::windows::{IconExtWindows, WindowAttributesExtWindows};
    // Resource compilers give the program's own icon the number 1.
    let icon = winit::window::Icon::from_resource(1, None).ok();
    attributes.with_taskbar_icon(icon.clone()).with_window_icon(icon)
}

pub(in crate::platform) fn desktop_of(
    window: &Window,
    attributes: &WindowAttributes,
    events: &BorrowedLoop,
) -> Result<Box<dyn Desktop>> {
    // Windows would cascade it from the top left, which leaves a large one partly off the screen.
    if attributes.position.is_none() {
        let ([first, end], size) = (queries::work_area(hwnd_of(window)), window.outer_size());
        let room = end - first - IVec2::new(size.width as i32, size.height as i32);
        let corner = first + room.max(IVec2::ZERO) / 2;
        window.set_outer_position(PhysicalPosition::new(corner.x, corner.y));
        events.finish_requests();
    }
    Ok(Box::new(Win32Desktop {
        hwnd: hwnd_of(window),
        thread: events.thread.clone(),
        restored_position: IVec2::ZERO,
        deferred_position: None,
        deferred_size: None,
        grab: Grab::None,
        raw_motion: DVec2::ZERO,
        is_pointer_visible: true,
        clipboard: Clipboard::default(),
    }))
}

/// winit gives the window's handle only to the window's thread.
pub fn surface_of(window: &Window, size: Extent2D, samples: u32) -> Result<WindowSurface> {
    Surface::on_hwnd(hwnd_of(window), size, samples).map(WindowSurface)
}

fn hwnd_of(window: &Window) -> HWND {
    u64::from(window.id()) as HWND
}

/// winit's own grab pins a hidden pointer to the window's middle, and does not follow a resize.
#[derive(Clone, Copy, PartialEq)]
enum Grab {
    None,
    Confined,
    /// At this pixel of the window.
    Locked(IVec2),
}

struct Win32Desktop {
    hwnd: HWND,
    thread: WindowThread,
    /// The last position while not minimised. Windows moves a minimised window to −32,000.
    restored_position: IVec2,
    /// The position and size requested while the window is minimised.
    deferred_position: Option<IVec2>,
    deferred_size: Option<UVec2>,
    grab: Grab,
    raw_motion: DVec2,
    is_pointer_visible: bool,
    clipboard: Clipboard,
}

impl Win32Desktop {
    /// Windows, winit or another program may remove the clip at any time, so this is called every frame.
    fn clip_pointer(&self) {
        let [first, end] = queries::client_area(self.hwnd);
        let [first, end] = match self.grab {
            Grab::None => return,
            _ if queries::is_in_modal_loop(self.hwnd) || first.cmpge(end).any() => return,
            Grab::Confined => [first, end],
            Grab::Locked(pixel) => {
                let at = (first + pixel).clamp(first, end - 1);
                [at, at + 1]
            }
        };
        let wanted = RECT { left: first.x, top: first.y, right: end.x, bottom: end.y };
        let mut now = wanted;
        // SAFETY: the pointers are to `RECT`s.
        unsafe {
            GetClipCursor(&mut now);
            // Each `ClipCursor` call sends the window a mouse move.
            if [now.left, now.top, now.right, now.bottom] != [first.x, first.y, end.x, end.y] {
                ClipCursor(&wanted);
            }
        }
    }

    fn release_pointer(&mut self) {
        if mem::replace(&mut self.grab, Grab::None) != Grab::None {
            // SAFETY: null lifts the limit.
            unsafe { ClipCursor(null()) };
        }
    }
}

impl Drop for Win32Desktop {
    fn drop(&mut self) {
        self.release_pointer();
    }
}

impl Desktop for Win32Desktop {
    fn filter_event(&mut self, event: &mut NativeEvent) -> bool {
        const MINIMISED: PhysicalPosition<i32> = PhysicalPosition::new(-32000, -32000);
        const CORNER: PhysicalPosition<f64> = PhysicalPosition::new(0.0, 0.0);
        match *event {
            NativeEvent::Device(DeviceEvent::MouseMotion { delta }) => {
                self.raw_motion += DVec2::from(delta);
                false
            }
            NativeEvent::Window(WindowEvent::Moved(MINIMISED)) => false,
            NativeEvent::Window(WindowEvent::Moved(position)) => {
                self.restored_position = IVec2::new(position.x, position.y);
                true
            }
            // winit synthesises such a move at each click on the title bar.
            NativeEvent::Window(WindowEvent::CursorMoved { position: CORNER, .. }) => {
                queries::pointer_over(self.hwnd).is_some()
            }
            _ => true,
        }
    }

    fn synthetic_event(&mut self, window: &Window) -> Option<WindowEvent> {
        if let Some(size) = self.deferred_size.take() {
            self.request_size(window, size);
        }
        if let Some(position) = self.deferred_position.take() {
            self.set_position(window, position).ok()?;
        }
        None
    }

    fn has_focus(&self, window: &Window) -> bool {
        window.has_focus() && !queries::is_minimised(self.hwnd)
    }

    fn position(&self, window: &Window) -> Result<IVec2> {
        if queries::is_minimised(self.hwnd) {
            return Ok(self.deferred_position.unwrap_or(self.restored_position));
        }
        let position = window.outer_position().map_err(|cause| error!(Surface, "{cause}"))?;
        Ok(IVec2::new(position.x, position.y))
    }

    fn set_position(&mut self, window: &Window, position: IVec2) -> Result<()> {
        if queries::is_minimised(self.hwnd) {
            self.deferred_position = Some(position);
        } else {
            window.set_outer_position(PhysicalPosition::new(position.x, position.y));
            self.thread.finish_requests();
        }
        Ok(())
    }

    fn request_size(&mut self, window: &Window, size: UVec2) -> bool {
        if queries::is_minimised(self.hwnd) {
            self.deferred_size = Some(size);
            return true;
        }
        // winit would resize first, and then restore the size from before the window was maximised.
        if window.is_maximized() && window.inner_size() != PhysicalSize::new(size.x, size.y) {
            window.set_maximized(false);
            self.thread.finish_requests();
        }
        let _ = window.request_inner_size(PhysicalSize::new(size.x, size.y));
        self.thread.finish_requests();
        true
    }

    fn enter_fullscreen(&mut self, window: &Window, monitor: Option<MonitorHandle>) -> bool {
        // winit would otherwise save the fullscreen rectangle as the one to restore.
        if window.fullscreen().is_some() {
            window.set_fullscreen(None);
        }
        window.set_fullscreen(Some(Fullscreen::Borderless(monitor)));
        self.thread.finish_requests();
        true
    }

    fn leave_fullscreen(&mut self, window: &Window) {
        window.set_fullscreen(None);
        self.thread.finish_requests();
    }

    fn set_decorated(&mut self, window: &Window, decorated: bool) {
        let size = UVec2::from(<[u32; 2]>::from(window.inner_size()));
        window.set_decorations(decorated);
        self.thread.finish_requests();
        // Windows keeps the outer size.
        if size.min_element() > 0 && window.fullscreen().is_none() && !window.is_maximized() {
            self.request_size(window, size);
        }
    }

    fn set_icon(&self, window: &Window, icon: Icon) {
        window.set_taskbar_icon(Some(icon.clone()));
        window.set_window_icon(Some(icon));
    }

    fn pointer_position(&self) -> Option<IVec2> {
        queries::pointer_over(self.hwnd)
    }

    fn set_pointer_visible(&mut self, window: &Window, visible: bool) {
        if mem::replace(&mut self.is_pointer_visible, visible) != visible {
            window.set_cursor_visible(visible);
            self.clip_pointer();
        }
    }

    fn grab_pointer(&mut self, _: &Window, mode: CursorGrabMode) -> Result<bool> {
        self.release_pointer();
        let inside = self.pointer_position();
        // A click on the frame gives the focus too, and the window would follow the pointer in.
        let is_on_frame = inside.is_none() && queries::is_mouse_button_down();
        if mode != CursorGrabMode::None && (is_on_frame || queries::is_in_modal_loop(self.hwnd)) {
            return Ok(false);
        }
        let [first, end] = queries::client_area(self.hwnd);
        self.grab = match mode {
            CursorGrabMode::None => Grab::None,
            CursorGrabMode::Confined => Grab::Confined,
            CursorGrabMode::Locked => Grab::Locked(inside.unwrap_or((end - first) / 2)),
        };
        self.raw_motion = DVec2::ZERO;
        self.clip_pointer();
        Ok(true)
    }

    fn take_raw_motion(&mut self) -> Result<DVec2> {
        self.clip_pointer();
        Ok(mem::take(&mut self.raw_motion))
    }

    fn warp_pointer(&mut self, window: &Window, position: IVec2) -> Result<bool> {
        if let Grab::Locked(pixel) = &mut self.grab {
            *pixel = position;
            self.clip_pointer();
        }
        let (id, target) = (window.id(), queries::client_area(self.hwnd)[0] + position);
        // Windows coalesces the warp with the user's next move, so its event is synthesised here, in order.
        self.thread.run_in_turn(move |messages| {
            // SAFETY: the call takes no pointer.
            unsafe { SetCursorPos(target.x, target.y) };
            let (device_id, position) = (DeviceId::dummy(), position.as_dvec2().to_array().into());
            let moved = WindowEvent::CursorMoved { device_id, position };
            let _ = messages.send((Some(id), NativeEvent::Window(moved)));
        });
        Ok(true)
    }

    fn available_cursor(&mut self, icon: CursorIcon) -> Option<CursorIcon> {
        match icon {
            CursorIcon::ZoomIn | CursorIcon::ZoomOut => None,
            CursorIcon::Copy => Some(CursorIcon::Crosshair),
            _ => Some(icon),
        }
    }

    fn clipboard_text(&mut self) -> Result<Option<String>> {
        self.clipboard.text()
    }

    fn set_clipboard_text(&mut self, _: &Window, text: &str) -> Result<()> {
        self.clipboard.set_text(text)
    }
}
