//! Scratch memory that is reused from frame to frame, and trimmed some time after a spike.

use std::any::Any;

use super::GraphicsDevice;

/// The trim interval. Memory that is unused for this many frames is freed within as many again.
const TRIM_FRAMES: u32 = 128;
/// Allocations smaller than this are never trimmed.
const MIN_TRIMMED_BYTES: usize = 1 << 19;

/// Memory that a higher layer keeps in the device, so that a steady-state frame does not allocate.
pub(crate) trait Scratch: Any {
    /// Called at each present.
    fn turn_frame(&mut self) {}

    /// Frees allocations that have been far larger than needed since the last call.
    fn trim(&mut self);
}

/// The peak number of bytes needed since the last trim.
#[derive(Default)]
pub(crate) struct HighWaterMark(usize);

impl HighWaterMark {
    #[inline]
    pub fn record(&mut self, bytes: usize) {
        self.0 = self.0.max(bytes);
    }

    /// Whether `held_bytes` is far enough above the peak to be freed. Resets the peak.
    pub fn is_far_below(&mut self, held_bytes: usize) -> bool {
        held_bytes > (4 * std::mem::take(&mut self.0)).max(MIN_TRIMMED_BYTES)
    }
}

#[derive(Default)]
pub(super) struct Scratches {
    kept: Vec<Box<dyn Scratch>>,
    frames: u32,
}

impl GraphicsDevice {
    /// Takes the stored scratch of this type, or creates one.
    #[inline]
    pub(crate) fn take_scratch<T: Scratch + Default>(&mut self) -> Box<T> {
        let kept = &mut self.scratches.kept;
        let place = kept.iter().rposition(|scratch| (&**scratch as &dyn Any).is::<T>());
        place
            .and_then(|place| (kept.swap_remove(place) as Box<dyn Any>).downcast().ok())
            .unwrap_or_default()
    }

    #[inline]
    pub(crate) fn keep_scratch(&mut self, scratch: Box<dyn Scratch>) {
        self.scratches.kept.push(scratch);
    }

    /// Ends the frame for all scratch memory. The backlog must have been flushed.
    pub(super) fn end_scratch_frame(&mut self) {
        let Scratches { kept, frames } = &mut self.scratches;
        kept.iter_mut().for_each(|scratch| scratch.turn_frame());
        *frames = (*frames + 1) % TRIM_FRAMES;
        if *frames == 0 {
            kept.iter_mut().for_each(|scratch| scratch.trim());
            self.backlog.trim_rings();
        }
    }
}
