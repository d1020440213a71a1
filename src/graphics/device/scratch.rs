//! Memory that is kept from frame to frame, and given back once a large frame is long past.

use std::any::Any;

use super::GraphicsDevice;

/// What has not been needed for this many frames is given back within as many again.
const TRIM_FRAMES: u32 = 128;
/// Less than this is not worth allocating again.
const LEAST_TRIMMED_BYTES: usize = 1 << 19;

/// What a layer above the device keeps in it, so that a steady frame allocates nothing.
pub(crate) trait Scratch: Any {
    /// Called at each present.
    fn turn_frame(&mut self) {}

    /// Drops what has been far larger than needed since the last call.
    fn trim(&mut self);
}

/// The most bytes that have been needed since the last trim.
#[derive(Default)]
pub(crate) struct HighWaterMark(usize);

impl HighWaterMark {
    #[inline]
    pub fn record(&mut self, bytes: usize) {
        self.0 = self.0.max(bytes);
    }

    /// Whether so much is held that it should be given back. The count starts again.
    pub fn is_far_below(&mut self, held_bytes: usize) -> bool {
        held_bytes > (4 * std::mem::take(&mut self.0)).max(LEAST_TRIMMED_BYTES)
    }
}

#[derive(Default)]
pub(super) struct Scratches {
    kept: Vec<Box<dyn Scratch>>,
    frames: u32,
}

impl GraphicsDevice {
    /// The one of this type that was kept, or a new one.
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

    /// After a frame's work has been flushed.
    pub(super) fn turn_scratches(&mut self) {
        let Scratches { kept, frames } = &mut self.scratches;
        kept.iter_mut().for_each(|scratch| scratch.turn_frame());
        *frames = (*frames + 1) % TRIM_FRAMES;
        if *frames == 0 {
            kept.iter_mut().for_each(|scratch| scratch.trim());
            self.backlog.trim_rings();
        }
    }
}
