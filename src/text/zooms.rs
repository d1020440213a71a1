//! Distinguishes a steady zoom from an animated one.
//!
//! Text is rasterised at exactly a steady zoom. For an animated zoom, that would rasterise new glyphs in every
//! frame, and each would jitter from pixel to pixel. So it uses the next larger of a few fixed sizes, which the
//! sampler scales down smoothly.

use glam::Vec2;

const STEPS_PER_OCTAVE: f32 = 3.0;
/// A zoom is steady after this many frames. A game may update it at a quarter of the frame rate.
const SETTLING_FRAMES: u64 = 4;
/// New zooms count as steady until more than this many frames in close succession have introduced one.
const MAX_STEADY_CHANGES: u32 = 6;
/// The maximum numbers of steady zooms and of tracked zooms for one font.
const MAX_STEADY: usize = 16;
const MAX_WATCHED: usize = 64;

#[derive(Default)]
pub(super) struct Zooms {
    /// The oldest is first.
    watched: Vec<Watched>,
    frame: u64,
    /// The last frame that introduced a new zoom, and how many have done so since the last pause.
    last_change: Option<u64>,
    changes: u32,
}

struct Watched {
    zoom: Vec2,
    first_frame: u64,
    last_frame: u64,
}

impl Zooms {
    pub fn is_steady(&mut self, zoom: Vec2, frame: u64) -> bool {
        let zoom = quantized(zoom);
        if zoom == Vec2::ONE {
            return true;
        }
        if std::mem::replace(&mut self.frame, frame) != frame {
            self.watched.retain(|watched| watched.last_frame + 1 == frame);
            if self.last_change.is_some_and(|last| frame.abs_diff(last) > SETTLING_FRAMES) {
                self.changes = 0;
            }
        }
        let index = self.watched.iter().take_while(|watched| watched.zoom != zoom).count();
        if index == MAX_WATCHED {
            return false;
        }
        if index == self.watched.len() {
            self.watched.push(Watched { zoom, first_frame: frame, last_frame: frame });
            let is_first = self.last_change.replace(frame) != Some(frame);
            self.changes = self.changes.saturating_add(is_first.into());
        }
        let watched = &mut self.watched[index];
        watched.last_frame = frame;
        index < MAX_STEADY
            && (self.changes <= MAX_STEADY_CHANGES
                || frame - watched.first_frame >= SETTLING_FRAMES)
    }
}

/// Rounds a zoom up to the next fixed step.
pub(super) fn next_step(zoom: f32) -> f32 {
    ((zoom.log2() * STEPS_PER_OCTAVE - 1e-3).ceil() / STEPS_PER_OCTAVE).exp2()
}

/// Rounds each mantissa to 12 bits, so that scales which differ only by float error are equal.
pub(super) fn quantized(scale: Vec2) -> Vec2 {
    scale.map(|scale| f32::from_bits(scale.to_bits().wrapping_add(1 << 10) & !0x7FF))
}
