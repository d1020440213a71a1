//! Presenting and reading the back buffer.

use super::GraphicsDevice;
use crate::error::{Result, ensure};
use crate::fallible::try_zeroed;
use crate::graphics::Color;

impl GraphicsDevice {
    /// Presents the back buffer and ends the frame. The back buffer's contents are unspecified afterwards.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) while a render target is bound
    ///   or an occlusion query is running.
    /// - [`Surface`](crate::ErrorKind::Surface) if the window has been destroyed.
    /// - Any error from a [`SpriteBatch`](crate::SpriteBatch) that was dropped without `end`.
    pub fn present(&mut self) -> Result<()> {
        ensure!(
            self.targets.is_empty(),
            InvalidOperation,
            "a render target is bound; call set_back_buffer before present"
        );
        self.check_no_query("present")?;
        if let Some(error) = self.unreported_error.take() {
            return Err(error);
        }
        self.draw_letterbox_bars()?;
        self.end_pass()?;
        self.stop_gpu_timer()?;
        self.backlog.flushed()?.present()?;
        self.release_dropped()?;
        self.publish_statistics()?;
        self.end_scratch_frame();
        Ok(())
    }

    /// Reads the back buffer as `present` would show it: [`back_buffer_size`](Self::back_buffer_size) pixels, top
    /// row first. It blocks until the GPU has finished.
    ///
    /// On a desktop with no compositor, the pixels of a window that are covered or off screen may be undefined. A
    /// hidden or headless device keeps every pixel.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the window has been destroyed.
    #[doc(alias = "GetBackBufferData")]
    pub fn back_buffer_data(&mut self) -> Result<Vec<Color>> {
        let size = self.options.size;
        let mut pixels: Vec<Color> = try_zeroed(size.element_product() as usize)?;
        if pixels.is_empty() {
            return Ok(pixels);
        }
        self.read_back_buffer(bytemuck::cast_slice_mut(&mut pixels))?;
        for bar in self.back_buffer.bars() {
            let rows = pixels.chunks_exact_mut(size.x as usize).take(bar.bottom() as usize);
            for row in rows.skip(bar.y as usize) {
                row[bar.x as usize..bar.right() as usize].fill(Color::BLACK);
            }
        }
        Ok(pixels)
    }

    /// Whether vsync is on, as the OpenGL driver reports it: a user's driver settings can override the game's
    /// request. It is always off for a hidden or headless device.
    pub fn vsync(&self) -> bool {
        self.options.vsync
    }

    /// Requests vsync on or off. [`vsync`](Self::vsync) returns what the driver granted.
    ///
    /// # Errors
    ///
    /// [`Driver`](crate::ErrorKind::Driver) if the driver fails to finish the pending work.
    pub fn set_vsync(&mut self, enabled: bool) -> Result<()> {
        self.end_pass()?;
        self.options.vsync =
            self.off_screen.is_none() && self.backlog.flushed()?.set_vsync(enabled);
        Ok(())
    }
}
