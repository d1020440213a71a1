//! The window's title, size, position and fullscreen mode. The window manager handles requests asynchronously, and
//! may refuse them.

use glam::{IVec2, UVec2};
use winit::monitor::MonitorHandle;
use winit::window::Window as NativeWindow;

use super::{Context, Monitor};
use crate::error::{Result, ensure, error};
use crate::platform::MAX_SURFACE_SIDE;

/// Some display servers reject a longer title.
const MAX_TITLE_BYTES: usize = 65536;

impl Context {
    /// Sets the window's title.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it contains a NUL character.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if it is over 65,536 bytes.
    /// - [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_title(&mut self, title: &str) -> Result<()> {
        check_title(title)?;
        self.window.request(|window| window.set_title(title))
    }

    /// The size of the window's client area, in points (pixels divided by the display scale).
    ///
    /// [`back_buffer_size`](crate::GraphicsDevice::back_buffer_size) is the same size in pixels.
    pub fn window_size(&self) -> UVec2 {
        (self.device.back_buffer_size().as_vec2() / self.device.display_scale()).round().as_uvec2()
    }

    /// Requests a client area size in points, and waits up to 250 ms for the window manager to apply it.
    ///
    /// In fullscreen, it sets the size to restore afterwards.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the width or height is outside 1 to 16,384.
    /// - [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_window_size(&mut self, size: UVec2) -> Result<()> {
        check_size(size)?;
        let pixels = self.sizing.in_pixels(size);
        self.sizing.request_size(&self.window, &mut self.device, pixels)
    }

    /// Sets the window's minimum size in points, and enlarges a smaller window to it. The default, `None`, is no
    /// limit.
    ///
    /// # Errors
    ///
    /// As for [`set_window_size`](Self::set_window_size).
    pub fn set_min_window_size(&mut self, size: Option<UVec2>) -> Result<()> {
        size.map_or(Ok(()), check_size)?;
        self.sizing.set_min_size(&self.window, &mut self.device, size)
    }

    /// The position of the window frame's top left corner, in desktop pixels.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) on Wayland, where the compositor positions windows.
    /// - [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn window_position(&self) -> Result<IVec2> {
        self.window.position()
    }

    /// Requests a position for the window frame's top left corner, in desktop pixels.
    ///
    /// In fullscreen, it sets the position to restore afterwards.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a coordinate is outside −32,768 to 32,767.
    /// - The errors of [`window_position`](Self::window_position).
    pub fn set_window_position(&mut self, position: IVec2) -> Result<()> {
        check_position(position)?;
        self.sizing.set_position(&self.window, position)
    }

    /// Whether the user may resize the window.
    pub fn is_resizable(&self) -> bool {
        self.sizing.is_resizable()
    }

    /// Sets whether the user may resize the window. The game itself can always resize it.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    #[doc(alias = "AllowUserResizing")]
    pub fn set_resizable(&mut self, resizable: bool) -> Result<()> {
        self.sizing.set_resizable(&self.window, resizable)
    }

    /// Whether a window without a title bar or border has been requested.
    pub fn is_borderless(&self) -> bool {
        !self.window.query(NativeWindow::is_decorated).unwrap_or(true)
    }

    /// Removes or restores the window's title bar and border.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_borderless(&mut self, borderless: bool) -> Result<()> {
        self.window.desktop(|desktop, window| desktop.set_decorated(window, !borderless))
    }

    /// Lists the enabled monitors.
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

    /// The monitor that shows most of the window, or `None` if no monitor is enabled.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn current_monitor(&self) -> Result<Option<Monitor>> {
        let name = self.window.query(|window| window.current_monitor()?.name())?;
        Ok(self.monitors()?.into_iter().find(|monitor| Some(&monitor.name) == name.as_ref()))
    }

    /// Whether fullscreen has been requested.
    pub fn is_fullscreen(&self) -> bool {
        self.window.is_fullscreen()
    }

    /// Enters or leaves borderless fullscreen on the window's monitor.
    ///
    /// The video mode does not change. The window need not be resizable.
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

    /// Enters borderless fullscreen on one of the [`monitors`](Self::monitors). Leaving fullscreen restores the
    /// window's previous position.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the monitor is no longer connected.
    /// - [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_fullscreen_on(&mut self, monitor: &Monitor) -> Result<()> {
        let handles = self.window.query(monitors_of)?;
        let names: Vec<String> =
            handles.iter().map(|each| each.name().unwrap_or_default()).collect();
        let index = names.iter().position(|name| *name == monitor.name);
        let index = index.ok_or_else(|| {
            error!(
                InvalidArgument,
                "there is no monitor {:?}; the monitors are {names:?}", monitor.name
            )
        })?;
        self.sizing.enter_fullscreen(&self.window, Some(handles[index].clone()))
    }
}

/// Lists the monitors without the duplicates that winit can report.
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
        "a window of {width}x{height} is outside the limit of 1 to {MAX_SURFACE_SIDE} per side"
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
    ensure!(!title.contains('\0'), InvalidArgument, "the title {title:?} contains a NUL character");
    Ok(())
}
