//! Ending a frame: showing it, or reading it.

use super::GraphicsDevice;
use crate::error::{Result, ensure};
use crate::fallible::try_zeroed;
use crate::graphics::Color;

impl GraphicsDevice {
    /// Shows the back buffer, whose contents are then unspecified, and ends the frame.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) while a render target is bound
    ///   or an occlusion query is running.
    /// - [`Surface`](crate::ErrorKind::Surface) if the window has been destroyed.
    /// - The error of a [`SpriteBatch`](crate::SpriteBatch) that was dropped and not ended.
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
        self.paint_bars()?;
        self.end_pass()?;
        self.stop_gpu_timer()?;
        self.backlog.flushed()?.present()?;
        self.release_dropped()?;
        self.turn_statistics()?;
        self.turn_scratches();
        Ok(())
    }

    /// Reads what `present` would show: [`back_buffer_size`](Self::back_buffer_size) pixels, in
    /// rows from the top. It waits for the GPU.
    ///
    /// On a desktop with no compositor, OpenGL may not keep the pixels of a window that are covered
    /// or off the screen. A hidden or headless device keeps all.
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

    /// Whether `present` waits for the display, by the OpenGL driver's own account: a user's
    /// settings can override a game's wish. A hidden or headless device never waits.
    pub fn vsync(&self) -> bool {
        self.options.vsync
    }

    /// Asks `present` to wait for the display, or not to; [`vsync`](Self::vsync) tells the outcome.
    ///
    /// # Errors
    ///
    /// [`Driver`](crate::ErrorKind::Driver) if the work so far cannot be finished.
    pub fn set_vsync(&mut self, enabled: bool) -> Result<()> {
        self.end_pass()?;
        self.options.vsync =
            self.off_screen.is_none() && self.backlog.flushed()?.set_vsync(enabled);
        Ok(())
    }
}
