//! A game's window on X11.

use std::mem;

use glam::{DVec2, IVec2, UVec2};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::{DeviceEvent, WindowEvent};
use winit::monitor::MonitorHandle;
use winit::window::{CursorGrabMode, CursorIcon, Fullscreen, Window};

use super::queries::ServerWindow;
use super::raw_mouse::RawMouse;
use crate::error::{Result, error};
use crate::platform::clipboard::Clipboard;
use crate::platform::desktop::{Desktop, NativeEvent};

pub(in crate::platform) struct X11Desktop {
    server: ServerWindow,
    is_xwayland: bool,
    /// Whether the display scale is forced to 1. If none is configured, winit guesses it from the monitor's size,
    /// but a Wayland compositor has already scaled the window.
    ignores_scale: bool,
    size: PhysicalSize<u32>,
    /// Whether the next wheel event is a duplicate, caused by the release of a wheel button.
    skips_next_wheel: bool,
    /// `Some` while the pointer is locked.
    raw_mouse: Option<RawMouse>,
    /// A cache of each requested cursor's substitute.
    cursors: Vec<(CursorIcon, Option<CursorIcon>)>,
    clipboard: Clipboard,
}

impl X11Desktop {
    pub fn new(window: &Window) -> Result<Self> {
        // This round trip ensures that the server has created the window.
        let size = window.inner_size();
        let server = ServerWindow::new(window.id().into())?;
        server.set_black_background();
        // An XWayland too old to have its own extension names its monitors after itself.
        let mut names = window.available_monitors().filter_map(|monitor| monitor.name());
        let is_xwayland =
            server.has_extension(c"XWAYLAND") || names.any(|name| name.starts_with("XWAYLAND"));
        Ok(Self {
            ignores_scale: is_xwayland && !server.has_explicit_scale(),
            server,
            is_xwayland,
            size,
            skips_next_wheel: false,
            raw_mouse: None,
            cursors: Vec::new(),
            clipboard: Clipboard::default(),
        })
    }
}

impl Desktop for X11Desktop {
    fn filter_event(&mut self, event: &mut NativeEvent) -> bool {
        match event {
            // A wheel without smooth scrolling is buttons 4 to 7, and winit reports a scroll for both the press and
            // the release.
            NativeEvent::Device(DeviceEvent::Button { button: 4..=7, state }) => {
                self.skips_next_wheel = !state.is_pressed();
                return false;
            }
            NativeEvent::Window(WindowEvent::MouseWheel { .. }) => {
                return !mem::take(&mut self.skips_next_wheel);
            }
            NativeEvent::Window(WindowEvent::CursorEntered { .. }) => self.skips_next_wheel = false,
            NativeEvent::Window(WindowEvent::Resized(size)) => self.size = *size,
            NativeEvent::Window(WindowEvent::ScaleFactorChanged { inner_size_writer, .. })
                if self.ignores_scale =>
            {
                // It fails only once the event has been handled.
                let _ = inner_size_writer.request_inner_size(self.size);
                return false;
            }
            _ => {}
        }
        true
    }

    fn scale_factor(&self, window: &Window) -> f64 {
        if self.ignores_scale { 1.0 } else { window.scale_factor() }
    }

    fn has_focus(&self, _: &Window) -> bool {
        self.server.has_focus()
    }

    fn position(&self, window: &Window) -> Result<IVec2> {
        let position = window.outer_position().map_err(|cause| error!(Surface, "{cause}"))?;
        Ok(IVec2::new(position.x, position.y))
    }

    fn set_position(&mut self, window: &Window, position: IVec2) -> Result<()> {
        window.set_outer_position(PhysicalPosition::new(position.x, position.y));
        Ok(())
    }

    fn request_size(&mut self, window: &Window, size: UVec2) -> bool {
        self.size = PhysicalSize::new(size.x, size.y);
        window.request_inner_size(self.size).is_some()
    }

    fn enter_fullscreen(&mut self, window: &Window, monitor: Option<MonitorHandle>) -> bool {
        // Not every window manager moves a window that is in full screen.
        if window.fullscreen().is_some() {
            window.set_fullscreen(None);
        }
        // With no window manager to do it, the window covers the monitor by itself.
        let is_managed = self.server.has_window_manager();
        let covered = monitor.clone().or_else(|| window.current_monitor()).filter(|_| !is_managed);
        window.set_fullscreen(Some(Fullscreen::Borderless(monitor)));
        if let Some(covered) = covered {
            window.set_outer_position(covered.position());
            self.request_size(window, <[u32; 2]>::from(covered.size()).into());
        }
        is_managed
    }

    fn pointer_position(&self) -> Option<IVec2> {
        self.server.pointer().map(IVec2::from)
    }

    fn grab_pointer(&mut self, window: &Window, mode: CursorGrabMode) -> Result<bool> {
        self.raw_mouse = None;
        // X11 has no pointer lock. The pointer is confined, and the game loop hides it and warps it back.
        let locks = mode == CursorGrabMode::Locked;
        // A refusal means that another program has the pointer.
        let is_given =
            window.set_cursor_grab(if locks { CursorGrabMode::Confined } else { mode }).is_ok();
        self.raw_mouse = (locks && is_given).then(RawMouse::open).transpose()?;
        Ok(is_given)
    }

    fn take_raw_motion(&mut self) -> Result<DVec2> {
        self.raw_mouse.as_mut().map_or(Ok(DVec2::ZERO), RawMouse::take_motion)
    }

    fn warp_pointer(&mut self, window: &Window, position: IVec2) -> Result<bool> {
        // XWayland moves only a hidden pointer.
        if self.is_xwayland {
            window.set_cursor_visible(false);
        }
        window
            .set_cursor_position(PhysicalPosition::new(position.x, position.y))
            .map_err(|cause| error!(Surface, "cannot move the pointer: {cause}"))?;
        // This round trip ensures that the warp's event has arrived.
        window.inner_size();
        Ok(true)
    }

    fn available_cursor(&mut self, icon: CursorIcon) -> Option<CursorIcon> {
        if let Some(&(_, known)) = self.cursors.iter().find(|&&(asked, _)| asked == icon) {
            return known;
        }
        let found = super::cursors::available(self.server.connection, icon);
        self.cursors.push((icon, found));
        found
    }

    fn takes_premultiplied_cursor(&self) -> bool {
        true
    }

    /// winit talks to XIM only after its next event, which must not be the first key.
    fn flush_input_method(&self) {
        self.server.send_empty_event();
    }

    fn clipboard_text(&mut self) -> Result<Option<String>> {
        self.clipboard.text()
    }

    fn set_clipboard_text(&mut self, _: &Window, text: &str) -> Result<()> {
        self.clipboard.set_text(text)
    }
}
