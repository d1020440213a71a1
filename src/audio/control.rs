//! Values that the game sets and the mixer follows.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::{Result, ensure};

/// A change takes this long, so that it does not click.
pub(super) const GLIDE_SECONDS: f64 = 0.01;

pub(super) fn check_unit(name: &str, value: f32, least: f32) -> Result<()> {
    ensure!(
        (least..=1.0).contains(&value),
        OutOfRange,
        "a {name} of {value} is outside {least} to 1"
    );
    Ok(())
}

#[derive(Debug, Default)]
pub(super) struct AtomicF32(AtomicU32);

impl AtomicF32 {
    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }

    pub fn set(&self, value: f32) {
        self.0.store(value.to_bits(), Relaxed);
    }
}

/// A value that goes to each new target in a straight line. It has its first one at once.
#[derive(Default)]
pub(super) struct Ramp {
    target: Option<f32>,
    step: f32,
    frames_left: u32,
}

impl Ramp {
    /// A frame lasts `seconds`.
    pub fn aim(&mut self, target: f32, seconds: f64) {
        if self.target.is_some_and(|old| old != target) {
            let frames = (GLIDE_SECONDS / seconds).round().max(1.0);
            (self.step, self.frames_left) = ((target - self.get()) / frames as f32, frames as u32);
        }
        self.target = Some(target);
    }

    #[inline]
    pub fn get(&self) -> f32 {
        self.target.unwrap_or_default() - self.step * self.frames_left as f32
    }

    /// The value for the next frame.
    #[inline]
    pub fn advance(&mut self) -> f32 {
        self.frames_left = self.frames_left.saturating_sub(1);
        self.get()
    }
}
