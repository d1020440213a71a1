//! Sample rate conversion by cubic interpolation.

use kira::{Frame, interpolate_frame};

/// The resampler's next input.
pub(super) enum Next {
    /// A frame and its sample rate.
    Frame(Frame, f64),
    /// No frame is available yet.
    Underrun,
    End,
}

pub(super) struct Resampler {
    /// The four frames around the playback position, which lies between the middle two.
    taps: [Frame; 4],
    rates: [f64; 4],
    fraction: f64,
    /// After the input has ended, the number of frames left until `taps` is flushed.
    tail: Option<u32>,
}

impl Resampler {
    pub fn new() -> Self {
        // Three frames must be read before the first is output.
        Self { taps: [Frame::ZERO; 4], rates: [0.0; 4], fraction: 3.0, tail: None }
    }

    pub fn has_ended(&self) -> bool {
        self.tail == Some(0)
    }

    /// Returns the frame at the current position, and advances by `seconds` of the source.
    #[inline]
    pub fn sample(&mut self, seconds: f64, mut next: impl FnMut() -> Next) -> Frame {
        while self.fraction >= 1.0 {
            let (frame, rate) = match if self.tail.is_some() { Next::End } else { next() } {
                Next::Frame(frame, rate) => (frame, rate),
                Next::Underrun => return Frame::ZERO,
                Next::End => {
                    self.tail = Some(self.tail.unwrap_or(4).saturating_sub(1));
                    (Frame::ZERO, self.rates[3])
                }
            };
            self.taps = [self.taps[1], self.taps[2], self.taps[3], frame];
            self.rates = [self.rates[1], self.rates[2], self.rates[3], rate];
            self.fraction -= 1.0;
        }
        let ([before, here, next, after], fraction) = (self.taps, self.fraction as f32);
        self.fraction += self.rates[1] * seconds;
        interpolate_frame(before, here, next, after, fraction)
    }
}
