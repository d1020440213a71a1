//! The back buffer's size, and how the size that a game draws for is fitted to it.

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
        "a back buffer of {width}x{height} is past the limit of {MAX_SURFACE_SIDE} a side"
    );
    Ok(())
}

impl GraphicsDevice {
    /// The back buffer's size in real pixels.
    pub fn back_buffer_size(&self) -> UVec2 {
        self.options.size
    }

    /// The back buffer's size in the logical pixels that draws use. It is never empty.
    pub fn logical_size(&self) -> UVec2 {
        self.back_buffer.logical
    }

    /// Follows the window to a new size in real pixels, which clears the back buffer to black.
    /// While a side is 0 the logical size stays, and nothing is drawn into the back buffer.
    ///
    /// Under `game::run` it asks the window to take that size. The back buffer then follows the
    /// window, whose manager may refuse.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a side above 16384, or for more than
    ///   1 GiB of colour samples in a hidden or headless device.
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
            self.in_own_pass(self.back_buffer_target(), |driver| driver.clear(DISCARDED))?;
            self.depth_direction.take();
        }
        self.options.size = size;
        Ok(())
    }

    /// How the virtual size is fitted to the back buffer.
    pub fn presentation_mode(&self) -> PresentationMode {
        self.options.presentation_mode
    }

    /// Changes how the virtual size is fitted, from the next draw on.
    pub fn set_presentation_mode(&mut self, mode: PresentationMode) {
        self.options.presentation_mode = mode;
        self.fit(self.back_buffer.physical);
    }

    /// The size that the game draws for; `None` follows the back buffer.
    pub fn virtual_size(&self) -> Option<UVec2> {
        self.options.virtual_size
    }

    /// Changes the size that the game draws for, from the next draw on.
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
            self.reset_rectangles();
        }
    }

    /// Real pixels to one point of the window; at first 1.
    pub fn display_scale(&self) -> f32 {
        self.display_scale
    }

    /// Sets the scale that the two mappings below use.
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

    /// The logical position under a point of the window, or `None` outside the picture.
    pub fn window_to_logical(&self, point: Vec2) -> Option<Vec2> {
        let visible = self.options.size.min_element() > 0;
        self.back_buffer.logical_point(point * self.display_scale).filter(|_| visible)
    }

    /// The point of the window that shows a logical position.
    pub fn logical_to_window(&self, position: Vec2) -> Vec2 {
        self.back_buffer.physical_point(position.as_dvec2()).as_vec2() / self.display_scale
    }
}
