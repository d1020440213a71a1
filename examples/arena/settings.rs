//! The options that the menu changes.

use cna_llgl::GraphicsDevice;

/// Each preset's name, render scale, MSAA sample count and anisotropic filtering level.
pub const QUALITIES: [(&str, f32, u32, u32); 4] =
    [("lowest", 0.35, 1, 1), ("low", 0.6, 1, 1), ("medium", 1.0, 1, 2), ("high", 1.0, 4, 8)];
pub const SHADOWS: [&str; 3] = ["off", "coarse", "fine"];
const SLOW_FRAME: f32 = 1.0 / 25.0;

#[derive(Clone, Copy)]
pub struct Settings {
    /// An index into [`QUALITIES`].
    pub quality: usize,
    /// An index into [`SHADOWS`].
    pub shadows: usize,
    pub bloom: bool,
    pub look_speed: f32,
    pub volume: f32,
    /// How long frames have been slow. It is `None` once the player has chosen a quality.
    slow_seconds: Option<f32>,
}

impl Settings {
    pub fn new(device: &GraphicsDevice) -> Self {
        let quality = if device.is_software() { 2 } else { 3 };
        Self {
            quality,
            shadows: 2,
            bloom: true,
            look_speed: 1.0,
            volume: 0.7,
            slow_seconds: Some(0.0),
        }
    }

    pub fn choose_quality(&mut self, quality: usize) {
        (self.quality, self.slow_seconds) = (quality, None);
    }

    /// Lowers the quality after two seconds of slow frames.
    pub fn keep_up(&mut self, frame_seconds: f32) {
        if let Some(slow) = &mut self.slow_seconds {
            *slow = if frame_seconds > SLOW_FRAME { *slow + frame_seconds } else { 0.0 };
            if *slow > 2.0 {
                (*slow, self.quality) = (0.0, self.quality.saturating_sub(1));
            }
        }
    }
}
