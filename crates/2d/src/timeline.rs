//! Maps a time to an animation frame.

/// The frame times of a looping animation. They are whole microseconds, so that the eighth frame of 0.1 s starts at 0.7
/// s although no `f32` equals 0.7.
#[derive(Clone, Debug)]
pub(crate) struct Timeline {
    /// When each frame ends. There is at least one.
    ends: Vec<u64>,
}

/// Returns 0 for a negative time or NaN.
pub(crate) fn microseconds(seconds: f64) -> u64 {
    (seconds * 1e6).round() as u64
}

impl Timeline {
    /// `None` if there are no frames.
    pub fn new(seconds: impl IntoIterator<Item = f32>) -> Option<Self> {
        let ends = seconds.into_iter().scan(0, |end: &mut u64, seconds| {
            *end = end.saturating_add(microseconds(seconds.into()));
            Some(*end)
        });
        Some(Self { ends: ends.collect() }).filter(|timeline| !timeline.ends.is_empty())
    }

    fn cycle(&self) -> u64 {
        self.ends[self.ends.len() - 1]
    }

    pub fn index_at(&self, time: u64) -> usize {
        let time = time.checked_rem(self.cycle());
        time.map_or(0, |time| self.ends.partition_point(|&end| end <= time))
    }

    /// The duration of the first `count` frames, which may span several loops.
    pub fn length_of(&self, count: usize) -> u64 {
        let (cycles, rest) = (count / self.ends.len(), count % self.ends.len());
        let rest = rest.checked_sub(1).map_or(0, |last| self.ends[last]);
        self.cycle().saturating_mul(cycles as u64).saturating_add(rest)
    }
}
