//! Playback parameters that the game thread sets and the mixer thread reads.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::{Result, ensure};

/// A parameter change is ramped over this time, to avoid clicks.
pub(super) const RAMP_SECONDS: f64 = 0.01;

pub(super) fn check_parameter(name: &str, value: f32, least: f32) -> Result<()> {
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

/// A value that ramps linearly to each new target. The first target applies immediately.
#[derive(Default)]
pub(super) struct Ramp {
    target: Option<f32>,
    step: f32,
    frames_left: u32,
}

impl Ramp {
    /// Starts a ramp to `target`. `seconds` is the duration of one frame.
    pub fn set_target(&mut self, target: f32, seconds: f64) {
        if self.target.is_some_and(|old| old != target) {
            let frames = (RAMP_SECONDS / seconds).round().max(1.0);
            (self.step, self.frames_left) = ((target - self.get()) / frames as f32, frames as u32);
        }
        self.target = Some(target);
    }

    #[inline]
    pub fn get(&self) -> f32 {
        self.target.unwrap_or_default() - self.step * self.frames_left as f32
    }

    /// Advances by one frame and returns the new value.
    #[inline]
    pub fn advance(&mut self) -> f32 {
        self.frames_left = self.frames_left.saturating_sub(1);
        self.get()
    }
}
