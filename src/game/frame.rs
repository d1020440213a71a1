//! What a game can ask of its window. A window manager answers in its own time, and may refuse.

use glam::{IVec2, UVec2};
use winit::monitor::MonitorHandle;
use winit::window::Window as NativeWindow;

use super::{Context, Monitor};
use crate::error::{Result, ensure, error};
use crate::platform::MAX_SURFACE_SIDE;

/// Not every display server takes a longer one.
const MAX_TITLE_BYTES: usize = 65536;

impl Context {
    /// Sets the window's title.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it holds a NUL.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if it is over 65,536 bytes.
    /// - [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_title(&mut self, title: &str) -> Result<()> {
        check_title(title)?;
        self.window.request(|window| window.set_title(title))
    }

    /// The size of the window's inside in points, the unit of [`GameOptions::new`](super::GameOptions::new).
    /// [`back_buffer_size`](crate::GraphicsDevice::back_buffer_size) is the same in pixels.
    pub fn window_size(&self) -> UVec2 {
        (self.device.back_buffer_size().as_vec2() / self.device.display_scale()).round().as_uvec2()
    }

    /// Asks for a size in points, and waits a moment for the answer. In full screen, it sets the
    /// size to come back to.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a side outside 1 to 16,384.
    /// - [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_window_size(&mut self, size: UVec2) -> Result<()> {
        check_size(size)?;
        let pixels = self.sizing.in_pixels(size);
        self.sizing.ask_for(&self.window, &mut self.device, pixels)
    }

    /// Sets the size in points below which the window cannot go, and grows it to that if it is
    /// smaller. `None`, as at first, is no limit.
    ///
    /// # Errors
    ///
    /// As for [`set_window_size`](Self::set_window_size).
    pub fn set_min_window_size(&mut self, size: Option<UVec2>) -> Result<()> {
        size.map_or(Ok(()), check_size)?;
        self.sizing.set_min_size(&self.window, &mut self.device, size)
    }

    /// The top left corner of the window's frame, in the desktop's pixels.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) on a desktop that places windows itself, as
    ///   Wayland's do.
    /// - [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn window_position(&self) -> Result<IVec2> {
        self.window.position()
    }

    /// Asks for the window's frame to be put at `position`. In full screen, it sets the place to
    /// come back to.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) outside −32,768 to 32,767.
    /// - Those of [`window_position`](Self::window_position).
    pub fn set_window_position(&mut self, position: IVec2) -> Result<()> {
        check_position(position)?;
        self.sizing.set_position(&self.window, position)
    }

    /// Whether the user may resize the window.
    pub fn is_resizable(&self) -> bool {
        self.sizing.is_resizable()
    }

    /// Sets whether the user may resize the window. The game always may.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    #[doc(alias = "AllowUserResizing")]
    pub fn set_resizable(&mut self, resizable: bool) -> Result<()> {
        self.sizing.set_resizable(&self.window, resizable)
    }

    /// Whether the window has been asked to have no title bar or border.
    pub fn is_borderless(&self) -> bool {
        !self.window.query(NativeWindow::is_decorated).unwrap_or(true)
    }

    /// Takes the window's title bar and border away, or brings them back.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_borderless(&mut self, borderless: bool) -> Result<()> {
        self.window.desktop(|desktop, window| desktop.set_decorated(window, !borderless))
    }

    /// The monitors that are switched on.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn monitors(&self) -> Result<Vec<Monitor>> {
        self.window.desktop(|desktop, window| {
            let primary = desktop.primary_monitor(window);
            monitors_of(window).iter().map(|each| Monitor::of(each, primary.as_ref())).collect()
        })
    }

    /// The monitor that shows most of the window, if one is switched on.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn current_monitor(&self) -> Result<Option<Monitor>> {
        let name = self.window.query(|window| window.current_monitor()?.name())?;
        Ok(self.monitors()?.into_iter().find(|monitor| Some(&monitor.name) == name.as_ref()))
    }

    /// Whether the window has been asked to fill its monitor.
    pub fn is_fullscreen(&self) -> bool {
        self.window.is_fullscreen()
    }

    /// Asks the window manager to fill the monitor with the window, or to restore it. The video
    /// mode does not change. It works for a window that is not resizable too.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    #[doc(alias = "ToggleFullScreen")]
    pub fn set_fullscreen(&mut self, fullscreen: bool) -> Result<()> {
        match (fullscreen, self.is_fullscreen()) {
            (true, false) => self.sizing.enter_fullscreen(&self.window, None),
            (false, true) => self.sizing.leave_fullscreen(&self.window),
            _ => Ok(()),
        }
    }

    /// Like [`set_fullscreen`](Self::set_fullscreen), on one of the [`monitors`](Self::monitors).
    /// Leaving full screen brings the window back to where it was.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the monitor has gone since.
    /// - [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_fullscreen_on(&mut self, monitor: &Monitor) -> Result<()> {
        let handles = self.window.query(monitors_of)?;
        let names: Vec<String> =
            handles.iter().map(|each| each.name().unwrap_or_default()).collect();
        let index = names.iter().position(|name| *name == monitor.name);
        let index = index.ok_or_else(|| {
            error!(InvalidArgument, "there is no monitor {:?}, only {names:?}", monitor.name)
        })?;
        self.sizing.enter_fullscreen(&self.window, Some(handles[index].clone()))
    }
}

/// winit can list one twice.
fn monitors_of(window: &NativeWindow) -> Vec<MonitorHandle> {
    let mut handles: Vec<MonitorHandle> = Vec::new();
    for handle in window.available_monitors() {
        if !handles.contains(&handle) {
            handles.push(handle);
        }
    }
    handles
}

pub(super) fn check_size(UVec2 { x: width, y: height }: UVec2) -> Result<()> {
    ensure!(
        width.min(height) > 0 && width.max(height) <= MAX_SURFACE_SIDE,
        OutOfRange,
        "a window of {width}x{height} is outside the limit of 1 to {MAX_SURFACE_SIDE} a side"
    );
    Ok(())
}

pub(super) fn check_position(position: IVec2) -> Result<()> {
    let fits = position.to_array().iter().all(|&n| i16::try_from(n).is_ok());
    ensure!(fits, OutOfRange, "a window position of {position} is outside -32768 to 32767");
    Ok(())
}

pub(super) fn check_title(title: &str) -> Result<()> {
    ensure!(
        title.len() <= MAX_TITLE_BYTES,
        OutOfRange,
        "a title of {} bytes is over the limit of {MAX_TITLE_BYTES}",
        title.len()
    );
    ensure!(!title.contains('\0'), InvalidArgument, "the title {title:?} holds a NUL character");
    Ok(())
}
