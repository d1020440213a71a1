//! A game's window on Wayland.

use std::mem;

use glam::{DVec2, IVec2, UVec2};
use raw_window_handle::{HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::monitor::MonitorHandle;
use winit::window::{CursorGrabMode, Fullscreen, Icon, Window, WindowAttributes};

use super::clipboard::Clipboard;
use super::handle::SurfaceHandle;
use crate::error::{Error, Result, ensure, error};
use crate::platform::desktop::{Desktop, NativeEvent};

pub(in crate::platform) fn is_wayland(window: &Window) -> bool {
    window
        .window_handle()
        .is_ok_and(|handle| matches!(handle.as_raw(), RawWindowHandle::Wayland(_)))
}

pub(in crate::platform) struct WaylandDesktop {
    surface: SurfaceHandle,
    clipboard: Clipboard,
    /// A request to enter or leave fullscreen that the compositor has not answered yet.
    requested_fullscreen: Option<bool>,
    /// A size requested before the window had left fullscreen.
    deferred_size: Option<UVec2>,
    /// The pointer, while it is over the window.
    pointer: Option<DeviceId>,
    grab: CursorGrabMode,
    raw_motion: DVec2,
    /// The compositor sends no event for a warp.
    warped_to: Option<IVec2>,
}

fn cannot_place() -> Error {
    error!(Unsupported, "Wayland does not let a program read or set its window's position")
}

impl WaylandDesktop {
    /// `window` must belong to the game loop, whose connection stays open until the process ends.
    pub fn new(window: &Window, attributes: &WindowAttributes) -> Result<Self> {
        if attributes.position.is_some() {
            log::warn!("the window's position is ignored: {}", cannot_place());
        }
        // SAFETY: nothing is promised.
        let surface = unsafe { SurfaceHandle::new(window, false) }?;
        let RawDisplayHandle::Wayland(display) = surface.raw_display else {
            unreachable!("a surface's handle has a Wayland display")
        };
        // SAFETY: the connection stays open until the process ends.
        let clipboard = unsafe { smithay_clipboard::Clipboard::new(display.display.as_ptr()) };
        Ok(Self {
            surface,
            clipboard: Clipboard::new(clipboard)?,
            requested_fullscreen: None,
            deferred_size: None,
            pointer: None,
            grab: CursorGrabMode::None,
            raw_motion: DVec2::ZERO,
            warped_to: None,
        })
    }
}

impl Desktop for WaylandDesktop {
    fn filter_event(&mut self, event: &mut NativeEvent) -> bool {
        match *event {
            NativeEvent::Device(DeviceEvent::MouseMotion { delta }) => {
                self.raw_motion += DVec2::from(delta);
            }
            NativeEvent::Window(WindowEvent::CursorEntered { device_id }) => {
                self.pointer = Some(device_id);
            }
            NativeEvent::Window(WindowEvent::CursorLeft { .. }) => self.pointer = None,
            _ => {}
        }
        true
    }

    fn synthetic_event(&mut self, window: &Window) -> Option<WindowEvent> {
        let is_fullscreen = window.fullscreen().is_some();
        self.requested_fullscreen.take_if(|requested| *requested == is_fullscreen);
        if let Some(size) = self.deferred_size.take_if(|_| !is_fullscreen) {
            self.request_size(window, size);
            return Some(WindowEvent::Resized(window.inner_size()));
        }
        let (at, device_id) = self.warped_to.take().zip(self.pointer)?;
        let position = PhysicalPosition::new(at.x.into(), at.y.into());
        Some(WindowEvent::CursorMoved { device_id, position })
    }

    fn position(&self, _: &Window) -> Result<IVec2> {
        Err(cannot_place())
    }

    fn set_position(&mut self, _: &Window, _: IVec2) -> Result<()> {
        Err(cannot_place())
    }

    /// The size applies at once, unless the window is tiled, maximised or fullscreen.
    fn request_size(&mut self, window: &Window, size: UVec2) -> bool {
        self.deferred_size = window.fullscreen().and(Some(size));
        window.request_inner_size(PhysicalSize::new(size.x, size.y)).is_some()
    }

    /// Wayland has no primary monitor, so the first is used.
    fn primary_monitor(&self, window: &Window) -> Option<MonitorHandle> {
        window.available_monitors().next()
    }

    fn is_fullscreen(&self, window: &Window) -> bool {
        self.requested_fullscreen.unwrap_or_else(|| window.fullscreen().is_some())
    }

    fn enter_fullscreen(&mut self, window: &Window, monitor: Option<MonitorHandle>) -> bool {
        self.requested_fullscreen = Some(true);
        window.set_fullscreen(Some(Fullscreen::Borderless(monitor)));
        true
    }

    fn leave_fullscreen(&mut self, window: &Window) {
        self.requested_fullscreen = Some(false);
        window.set_fullscreen(None);
    }

    fn set_icon(&self, _: &Window, _: Icon) {
        log::warn!("a Wayland desktop takes a window's icon from the program's .desktop file");
    }

    /// Only a pointer that is over the window can be grabbed.
    fn grab_pointer(&mut self, window: &Window, mode: CursorGrabMode) -> Result<bool> {
        let mode_given = if self.pointer.is_some() { mode } else { CursorGrabMode::None };
        window.set_cursor_grab(mode_given).map_err(|cause| {
            error!(Unsupported, "this Wayland compositor cannot grab the pointer: {cause}")
        })?;
        (self.grab, self.raw_motion) = (mode_given, DVec2::ZERO);
        Ok(mode_given == mode)
    }

    fn take_raw_motion(&mut self) -> Result<DVec2> {
        Ok(mem::take(&mut self.raw_motion))
    }

    /// The only way to warp a pointer is to lock it, set a position hint, and unlock it.
    fn warp_pointer(&mut self, window: &Window, position: IVec2) -> Result<bool> {
        let is_hinted = self.pointer.is_some()
            && window.set_cursor_grab(CursorGrabMode::Locked).is_ok()
            && window.set_cursor_position(PhysicalPosition::new(position.x, position.y)).is_ok();
        if is_hinted {
            self.surface.proxy()?.commit();
            self.warped_to = Some(position);
        }
        // These fail only where the lock has failed too.
        let _ = window.set_cursor_grab(CursorGrabMode::None).and(window.set_cursor_grab(self.grab));
        Ok(is_hinted)
    }

    fn clipboard_text(&mut self) -> Result<Option<String>> {
        self.clipboard.text()
    }

    fn set_clipboard_text(&mut self, window: &Window, text: &str) -> Result<()> {
        ensure!(
            window.has_focus(),
            InvalidOperation,
            "a Wayland desktop lets only the active window copy text"
        );
        self.clipboard.set_text(text)
    }
}
