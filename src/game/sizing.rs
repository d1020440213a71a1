//! Keeps the back buffer and the window the same size, whichever of them is resized, and restores the window after
//! fullscreen.

use std::time::{Duration, Instant};

use glam::{IVec2, UVec2};
use winit::dpi::PhysicalSize;
use winit::monitor::MonitorHandle;

use crate::error::Result;
use crate::graphics::GraphicsDevice;
use crate::platform::{MAX_SURFACE_SIDE, Window};

/// How long to wait for the window manager to apply a size or position. It may never report a refusal.
const TIMEOUT: Duration = Duration::from_millis(250);
const LARGEST: UVec2 = UVec2::splat(MAX_SURFACE_SIDE);

#[derive(Debug)]
pub(super) struct Sizing {
    resizable: bool,
    /// Pixels per point.
    scale: f32,
    /// In points. The other sizes are in pixels.
    min_size: Option<UVec2>,
    /// The position to restore after fullscreen.
    windowed_position: Option<IVec2>,
    /// The window size that the back buffer was last resized to.
    followed: UVec2,
    /// The last non-empty window size. On Windows, a minimised window's size is zero.
    restored: UVec2,
    /// The size to restore after fullscreen.
    windowed: UVec2,
    /// Whether to request that size on leaving fullscreen, because no window manager will restore it.
    must_restore_size: bool,
    /// A size that the window manager has refused, so that it is not waited for again.
    refused: Option<UVec2>,
}

fn physical(size: UVec2) -> PhysicalSize<u32> {
    PhysicalSize::new(size.x, size.y)
}

fn wait_while(mut is_unanswered: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while is_unanswered()? && start.elapsed() < TIMEOUT {
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

impl Sizing {
    /// Sets the size, in pixels, of a window that is not yet shown.
    pub fn new(window: &Window, size: UVec2, scale: f32, resizable: bool) -> Result<Self> {
        let size = size.clamp(UVec2::ONE, LARGEST);
        let this = Self {
            resizable,
            scale,
            min_size: None,
            windowed_position: None,
            followed: size,
            restored: size,
            windowed: size,
            must_restore_size: false,
            refused: None,
        };
        this.request_windowed_size(window).map(|_| this)
    }

    /// Resizes the back buffer to the window's size. In a window above the size limit, it covers the top left.
    pub fn follow(&mut self, device: &mut GraphicsDevice, size: UVec2) -> Result<()> {
        let size = size.min(LARGEST);
        if std::mem::replace(&mut self.followed, size) != size {
            self.refused = None;
        }
        if size.min_element() > 0 {
            self.restored = size;
        }
        device.resize(size.x, size.y)
    }

    /// If the game has resized the device, requests a window of that size, and matches the back buffer to the
    /// result.
    pub fn follow_device_size(
        &mut self,
        window: &Window,
        device: &mut GraphicsDevice,
    ) -> Result<()> {
        let wanted = device.back_buffer_size();
        if wanted == self.followed {
            return Ok(());
        }
        if wanted.min_element() == 0 || self.refused == Some(wanted) {
            return self.follow(device, window.size()?);
        }
        self.request_size(window, device, wanted)?;
        self.refused = (self.followed != wanted).then_some(wanted);
        Ok(())
    }

    /// Requests a window size in pixels, and matches the back buffer to the result.
    pub fn request_size(
        &mut self,
        window: &Window,
        device: &mut GraphicsDevice,
        size: UVec2,
    ) -> Result<()> {
        self.windowed = size.clamp(self.min_pixels(), LARGEST);
        self.must_restore_size = window.is_fullscreen();
        if !self.must_restore_size {
            let before = window.size()?;
            if !self.request_windowed_size(window)? {
                wait_while(|| Ok(before != self.windowed && window.size()? == before))?;
            }
        }
        self.follow(device, window.size()?)
    }

    pub fn in_pixels(&self, points: UVec2) -> UVec2 {
        (points.as_vec2() * self.scale).round().as_uvec2().clamp(UVec2::ONE, LARGEST)
    }

    fn min_pixels(&self) -> UVec2 {
        self.min_size.map_or(UVec2::ONE, |points| self.in_pixels(points))
    }

    /// Keeps the window's size and limits constant in points. winit has already requested the new size, but under
    /// the old limits.
    pub fn set_scale(&mut self, window: &Window, scale: f32) -> Result<()> {
        let (is_fullscreen, old_min) = (window.is_fullscreen(), self.min_pixels());
        let pixels = if self.resizable && !is_fullscreen { self.restored } else { self.windowed };
        let points = (pixels.as_vec2() / std::mem::replace(&mut self.scale, scale)).round();
        self.windowed = self.in_pixels(points.as_uvec2()).max(self.min_pixels());
        (self.must_restore_size, self.refused) = (is_fullscreen, None);
        if !is_fullscreen && (!self.resizable || self.windowed.cmplt(old_min).any()) {
            self.request_windowed_size(window).map(drop)
        } else {
            self.apply_limits(window, is_fullscreen)
        }
    }

    pub fn set_min_size(
        &mut self,
        window: &Window,
        device: &mut GraphicsDevice,
        points: Option<UVec2>,
    ) -> Result<()> {
        self.min_size = points;
        let size = if window.is_fullscreen() { self.windowed } else { self.restored };
        if size.cmplt(self.min_pixels()).any() {
            self.request_size(window, device, size)
        } else {
            self.apply_limits(window, window.is_fullscreen())
        }
    }

    pub fn is_resizable(&self) -> bool {
        self.resizable
    }

    pub fn set_resizable(&mut self, window: &Window, resizable: bool) -> Result<()> {
        if std::mem::replace(&mut self.resizable, resizable) == resizable {
            return Ok(());
        }
        if !window.is_fullscreen() {
            self.windowed = self.restored;
        }
        window.request(|window| window.set_resizable(resizable))?;
        self.apply_limits(window, window.is_fullscreen())
    }

    pub fn set_position(&mut self, window: &Window, position: IVec2) -> Result<()> {
        let before = window.position()?;
        if window.is_fullscreen() {
            self.windowed_position = Some(position);
            return Ok(());
        }
        window.set_position(position)?;
        wait_while(|| Ok(before != position && window.position()? == before))
    }

    /// `None` means the window's current monitor.
    pub fn enter_fullscreen(
        &mut self,
        window: &Window,
        monitor: Option<MonitorHandle>,
    ) -> Result<()> {
        if !window.is_fullscreen() {
            // Wayland reports no position. Restoring a maximised window's position would unmaximise it.
            let is_maximised = window.query(|window| window.is_maximized())?;
            self.windowed_position = window.position().ok().filter(|_| !is_maximised);
            if self.resizable {
                self.windowed = self.restored;
            }
        } else if window.query(|window| window.current_monitor())? == monitor {
            return Ok(());
        }
        self.apply_limits(window, true)?;
        let is_restored =
            window.desktop(|desktop, window| desktop.enter_fullscreen(window, monitor))?;
        self.must_restore_size |= !is_restored;
        Ok(())
    }

    pub fn leave_fullscreen(&mut self, window: &Window) -> Result<()> {
        window.desktop(|desktop, window| desktop.leave_fullscreen(window))?;
        // Otherwise the window manager remembers the size, and whether it was maximised.
        if std::mem::take(&mut self.must_restore_size) || !self.resizable {
            self.request_windowed_size(window)?;
        }
        self.windowed_position
            .take()
            .map_or(Ok(()), |windowed_position| window.set_position(windowed_position))
    }

    /// Returns whether the request has already been answered.
    fn request_windowed_size(&self, window: &Window) -> Result<bool> {
        self.apply_limits(window, false)?;
        window.desktop(|desktop, window| desktop.request_size(window, self.windowed))
    }

    /// Sets the size limits. A window manager does not make a window fullscreen if its limits forbid that size.
    fn apply_limits(&self, window: &Window, fullscreen: bool) -> Result<()> {
        let fixed = (!self.resizable && !fullscreen).then_some(self.windowed);
        window.request(|window| {
            window.set_min_inner_size(Some(physical(fixed.unwrap_or(self.min_pixels()))));
            window.set_max_inner_size(Some(physical(fixed.unwrap_or(LARGEST))));
        })
    }
}
