//! Tells a zoom that stands still from one that is animated.
//!
//! Text is rasterised for a steady zoom exactly. For an animated one that would cost new glyphs in
//! every frame, and each would jump from pixel to pixel on its own. It gets the next of a few fixed
//! sizes, which the sampler shrinks smoothly.

use glam::Vec2;

const STEPS_PER_OCTAVE: f32 = 3.0;
/// A zoom is steady after this many frames. It may be updated at a quarter of the display's rate.
const SETTLING_FRAMES: u64 = 4;
/// New zooms count as steady until this many frames, close together, have brought some.
const PATIENCE: u32 = 6;
/// The most zooms of one font that are steady at once, and that are watched.
const MAX_STEADY: usize = 16;
const MAX_WATCHED: usize = 64;

#[derive(Default)]
pub(super) struct Zooms {
    /// The oldest is first.
    watched: Vec<Watched>,
    frame: u64,
    /// The last frame that brought a new zoom, and how many have done so since the last pause.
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
            && (self.changes <= PATIENCE || frame - watched.first_frame >= SETTLING_FRAMES)
    }
}

/// The least of the fixed zooms that is no less than this one.
pub(super) fn next_step(zoom: f32) -> f32 {
    ((zoom.log2() * STEPS_PER_OCTAVE - 1e-3).ceil() / STEPS_PER_OCTAVE).exp2()
}

/// Keeps 12 bits of each fraction, so that scales which differ by rounding errors are equal.
pub(super) fn quantized(scale: Vec2) -> Vec2 {
    scale.map(|scale| f32::from_bits(scale.to_bits().wrapping_add(1 << 10) & !0x7FF))
}
