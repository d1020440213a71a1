//! The back buffer's size, and the scaling of the virtual resolution to it.

use glam::{UVec2, Vec2};

use super::GraphicsDevice;
use super::clear::DISCARDED;
use crate::error::{Result, ensure};
use crate::graphics::PresentationMode;
use crate::graphics::presentation::{Canvas, check_virtual_size};
use crate::platform::MAX_SURFACE_SIDE;

pub(super) fn check_size(UVec2 { x: width, y: height }: UVec2) -> Result<()> {
    ensure!(
        width.max(height) <= MAX_SURFACE_SIDE,
        OutOfRange,
        "a back buffer of {width}x{height} exceeds the limit of {MAX_SURFACE_SIDE} per side"
    );
    Ok(())
}

impl GraphicsDevice {
    /// The back buffer's size in physical pixels.
    pub fn back_buffer_size(&self) -> UVec2 {
        self.options.size
    }

    /// The back buffer's size in logical pixels, the units of viewports and sprites. Neither side is ever 0.
    pub fn logical_size(&self) -> UVec2 {
        self.back_buffer.logical
    }

    /// Resizes the back buffer, in physical pixels, and clears it to black. Call it when the window's size changes.
    /// While either side is 0, the logical size is unchanged and draws to the back buffer are skipped.
    ///
    /// Under `game::run` it requests that size for the window. The back buffer then follows the window, and the
    /// window manager may ignore the request.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a side is above 16384, or the colour buffer of a hidden or
    ///   headless device would exceed 1 GiB, counting its samples.
    /// - [`Surface`](crate::ErrorKind::Surface) if the window has been destroyed.
    #[doc(alias("Reset", "ApplyChanges"))]
    pub fn resize(&mut self, width: u32, height: u32) -> Result<()> {
        let size = UVec2::new(width, height);
        check_size(size)?;
        if size == self.options.size {
            return Ok(());
        }
        if size.min_element() > 0 {
            self.resize_back_buffer(size)?;
            self.fit(size);
            self.in_separate_pass(self.back_buffer_target(), |driver| driver.clear(DISCARDED))?;
            self.depth_direction.take();
        }
        self.options.size = size;
        Ok(())
    }

    /// How the virtual resolution is scaled to the back buffer.
    pub fn presentation_mode(&self) -> PresentationMode {
        self.options.presentation_mode
    }

    /// Sets how the virtual resolution is scaled to the back buffer, from the next draw on.
    pub fn set_presentation_mode(&mut self, mode: PresentationMode) {
        self.options.presentation_mode = mode;
        self.fit(self.back_buffer.physical);
    }

    /// The virtual resolution that the game draws at, or `None` if it draws at the back buffer's size.
    pub fn virtual_size(&self) -> Option<UVec2> {
        self.options.virtual_size
    }

    /// Sets the virtual resolution, from the next draw on. `None` uses the back buffer's size.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless each side is 1 to 16384.
    pub fn set_virtual_size(&mut self, size: Option<UVec2>) -> Result<()> {
        check_virtual_size(size)?;
        self.options.virtual_size = size;
        self.fit(self.back_buffer.physical);
        Ok(())
    }

    fn fit(&mut self, physical: UVec2) {
        self.back_buffer = Canvas::new(self.presentation_mode(), self.virtual_size(), physical);
        if self.targets.is_empty() {
            self.reset_viewport_and_scissor();
        }
    }

    /// The number of physical pixels per window coordinate unit (the DPI scale). The default is 1.
    pub fn display_scale(&self) -> f32 {
        self.display_scale
    }

    /// Sets the DPI scale that [`window_to_logical`](Self::window_to_logical) and
    /// [`logical_to_window`](Self::logical_to_window) use.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) outside 1/64 to 64.
    pub fn set_display_scale(&mut self, scale: f32) -> Result<()> {
        ensure!(
            (1.0 / 64.0..=64.0).contains(&scale),
            OutOfRange,
            "a display scale of {scale} is outside 1/64 to 64"
        );
        self.display_scale = scale;
        Ok(())
    }

    /// Converts window coordinates to logical pixels. Returns `None` outside the window or in the letterbox bars.
    pub fn window_to_logical(&self, point: Vec2) -> Option<Vec2> {
        let visible = self.options.size.min_element() > 0;
        self.back_buffer.logical_point(point * self.display_scale).filter(|_| visible)
    }

    /// Converts logical pixels to window coordinates.
    pub fn logical_to_window(&self, position: Vec2) -> Vec2 {
        self.back_buffer.physical_point(position.as_dvec2()).as_vec2() / self.display_scale
    }
}
