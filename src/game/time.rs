//! XNA's game clock. The caller supplies the elapsed real time, so it never reads the system clock.

use std::mem;
use std::time::Duration;

use crate::error::{Result, ensure};

/// As in XNA, time beyond this in one frame is dropped, so that a stall is not replayed.
const MAX_ELAPSED: Duration = Duration::from_millis(500);
const MINIMISED_STEP: Duration = Duration::from_millis(16);
const MIN_STEP: Duration = Duration::from_micros(100);
const MAX_STEP: Duration = Duration::from_secs(3600);

/// How often [`Game::update`](super::Game::update) runs, and how much game time each update advances.
///
/// A step must be between 100 µs and one hour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias("IsFixedTimeStep", "TargetElapsedTime"))]
pub enum TimeStep {
    /// A fixed time step. The default, at 60 steps a second.
    ///
    /// The loop sleeps when it is early, and runs several updates before a draw when it is late.
    Fixed(Duration),
    /// A fixed time step, with drawing at the display's refresh rate.
    ///
    /// A frame may have no update, so `draw` interpolates between the last two by [`GameTime::fraction`].
    Interpolated(Duration),
    /// One update per frame, which advances by the real elapsed time. Only vsync limits the frame rate.
    Variable,
    /// One update per frame, which advances by this step however long the frame took.
    ///
    /// It is deterministic, which suits tests and screenshots.
    Unpaced(Duration),
}

impl TimeStep {
    fn check(self) -> Result<()> {
        let (Self::Fixed(length) | Self::Interpolated(length) | Self::Unpaced(length)) = self
        else {
            return Ok(());
        };
        ensure!(
            (MIN_STEP..=MAX_STEP).contains(&length),
            OutOfRange,
            "a time step of {length:?} is outside the limit of {MIN_STEP:?} to {MAX_STEP:?}"
        );
        Ok(())
    }

    /// The step length, for the modes that accumulate real time.
    fn paced_length(self) -> Option<Duration> {
        match self {
            Self::Fixed(length) | Self::Interpolated(length) => Some(length),
            Self::Variable | Self::Unpaced(_) => None,
        }
    }
}

impl Default for TimeStep {
    fn default() -> Self {
        Self::Fixed(Duration::from_nanos(16_666_667))
    }
}

/// The elapsed and total game time of an update or a draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GameTime {
    elapsed: Duration,
    total: Duration,
    running_slowly: bool,
    /// How far `total` is behind the last update, and the length of that update.
    lag: Option<[Duration; 2]>,
}

impl GameTime {
    /// Game time since the previous update or, in a draw, since the previous draw.
    pub fn elapsed(self) -> Duration {
        self.elapsed
    }

    /// Game time since the start, [`elapsed`](Self::elapsed) included.
    pub fn total(self) -> Duration {
        self.total
    }

    /// [`elapsed`](Self::elapsed) in seconds.
    #[doc(alias("delta_time", "dt"))]
    pub fn elapsed_seconds(self) -> f32 {
        self.elapsed.as_secs_f32()
    }

    /// [`total`](Self::total) in seconds. After two hours, its `f32` resolution is half a millisecond.
    pub fn total_seconds(self) -> f32 {
        self.total.as_secs_f32()
    }

    /// The interpolation factor of this draw between the last two updates, from 0 to 1.
    ///
    /// Draw an object at `previous.lerp(current, fraction)`. [`total`](Self::total) is the time of that same
    /// moment.
    ///
    /// It is 1 in an update, and with any step but [`TimeStep::Interpolated`], so the same code works with every
    /// step.
    #[doc(alias("alpha", "interpolation"))]
    pub fn fraction(self) -> f32 {
        self.lag.map_or(1.0, |[lag, step]| 1.0 - lag.div_duration_f32(step))
    }

    /// Whether this frame needs more than one fixed step to catch up with real time.
    pub fn is_running_slowly(self) -> bool {
        self.running_slowly
    }
}

#[derive(Debug)]
pub(super) struct Clock {
    step: TimeStep,
    /// Real time that no update has used yet.
    accumulator: Duration,
    has_frame_updated: bool,
    /// Whether this frame counts as at most one step.
    is_reset: bool,
    /// The time of the latest update.
    time: GameTime,
    /// The total game time of the latest draw.
    drawn: Duration,
}

impl Clock {
    pub fn new(step: TimeStep) -> Result<Self> {
        step.check()?;
        // The first frame does not wait.
        let accumulator = step.paced_length().unwrap_or_default();
        let (has_frame_updated, is_reset, time, drawn) = Default::default();
        Ok(Self { step, accumulator, has_frame_updated, is_reset, time, drawn })
    }

    pub fn step(&self) -> TimeStep {
        self.step
    }

    pub fn set_step(&mut self, step: TimeStep) -> Result<()> {
        step.check().map(|()| self.step = step)
    }

    /// Also drops the updates that are still due in this frame.
    pub fn reset(&mut self) {
        let length = self.step.paced_length().map_or(1, |length| length.as_nanos());
        self.accumulator = Duration::from_nanos((self.accumulator.as_nanos() % length) as u64);
        self.is_reset = true;
    }

    /// How much more real time must pass before the next frame. Vsync does not limit the frame rate while the
    /// window is minimised.
    pub fn wait(&self, is_minimised: bool) -> Duration {
        match self.step {
            TimeStep::Fixed(length) => length.saturating_sub(self.accumulator),
            TimeStep::Interpolated(length) if is_minimised => {
                length.saturating_sub(self.accumulator)
            }
            TimeStep::Variable if is_minimised => MINIMISED_STEP,
            TimeStep::Interpolated(_) | TimeStep::Variable | TimeStep::Unpaced(_) => Duration::ZERO,
        }
    }

    /// Starts a frame, `real` time after the last.
    pub fn advance(&mut self, real: Duration) {
        let length = self.step.paced_length().unwrap_or_default();
        let real = if mem::take(&mut self.is_reset) { real.min(length) } else { real };
        self.accumulator = self.accumulator.saturating_add(real).min(MAX_ELAPSED.max(length));
        self.time.running_slowly = !length.is_zero() && self.accumulator >= 2 * length;
        self.has_frame_updated = false;
    }

    pub fn next_update(&mut self) -> Option<GameTime> {
        let elapsed = match self.step {
            TimeStep::Fixed(length) | TimeStep::Interpolated(length) => {
                self.accumulator = self.accumulator.checked_sub(length)?;
                length
            }
            _ if self.has_frame_updated => return None,
            TimeStep::Variable => mem::take(&mut self.accumulator),
            TimeStep::Unpaced(length) => {
                self.accumulator = Duration::ZERO;
                length
            }
        };
        self.has_frame_updated = true;
        (self.time.elapsed, self.time.total) = (elapsed, self.time.total.saturating_add(elapsed));
        Some(self.time)
    }

    /// The time to draw at, if the frame has anything new to show.
    pub fn next_draw(&mut self) -> Option<GameTime> {
        let GameTime { elapsed: step, total, .. } = self.time;
        let lag = match self.step {
            // Drawn time never goes backwards, even when the step has changed.
            TimeStep::Interpolated(_) => {
                step.saturating_sub(self.accumulator).min(total - self.drawn)
            }
            _ if self.has_frame_updated => Duration::ZERO,
            _ => return None,
        };
        let elapsed = total - lag - mem::replace(&mut self.drawn, total - lag);
        let (total, lag) = (total - lag, (!lag.is_zero()).then_some([lag, step]));
        Some(GameTime { elapsed, total, lag, ..self.time })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind;

    const fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    /// The length of each update, and of the draw.
    fn frame(clock: &mut Clock, real: Duration) -> (Vec<Duration>, Option<Duration>) {
        clock.advance(real);
        let updates = std::iter::from_fn(|| clock.next_update()).map(GameTime::elapsed).collect();
        (updates, clock.next_draw().map(GameTime::elapsed))
    }

    #[test]
    fn a_fixed_step_waits_when_early_and_catches_up_when_late() -> Result<()> {
        let mut clock = Clock::new(TimeStep::Fixed(ms(10)))?;
        assert_eq!(frame(&mut clock, ms(0)), (vec![ms(10)], Some(ms(10))));
        assert_eq!(frame(&mut clock, ms(4)), (vec![], None));
        assert_eq!(clock.wait(false), ms(6));
        assert_eq!(frame(&mut clock, ms(29)), (vec![ms(10); 3], Some(ms(30))));
        assert!(clock.time.is_running_slowly());
        assert_eq!(frame(&mut clock, ms(7)), (vec![ms(10)], Some(ms(10))));
        assert!(!clock.time.is_running_slowly());
        assert_eq!(clock.time.total(), ms(50));
        Ok(())
    }

    #[test]
    fn a_stall_counts_as_half_a_second() -> Result<()> {
        let mut fixed = Clock::new(TimeStep::Fixed(ms(10)))?;
        assert_eq!(frame(&mut fixed, Duration::MAX).0.len(), 50);
        let mut variable = Clock::new(TimeStep::Variable)?;
        assert_eq!(frame(&mut variable, ms(7)), (vec![ms(7)], Some(ms(7))));
        assert_eq!(frame(&mut variable, ms(9000)).0, [ms(500)]);
        Ok(())
    }

    #[test]
    fn a_step_longer_than_a_stall_still_comes() -> Result<()> {
        let mut clock = Clock::new(TimeStep::Fixed(ms(2000)))?;
        let counts = [0, 1500, 500].map(|real| frame(&mut clock, ms(real)).0.len());
        assert_eq!(counts, [1, 0, 1]);
        Ok(())
    }

    #[test]
    fn an_unpaced_step_ignores_real_time() -> Result<()> {
        let mut clock = Clock::new(TimeStep::Unpaced(ms(10)))?;
        for real in [0, 3, 800] {
            assert_eq!(frame(&mut clock, ms(real)), (vec![ms(10)], Some(ms(10))));
            assert_eq!(clock.wait(false), ms(0));
        }
        Ok(())
    }

    #[test]
    fn a_variable_step_does_not_spin_while_the_window_is_minimised() -> Result<()> {
        let clock = Clock::new(TimeStep::Variable)?;
        assert_eq!([false, true].map(|is_minimised| clock.wait(is_minimised)), [ms(0), ms(16)]);
        Ok(())
    }

    #[test]
    fn an_interpolated_step_draws_every_frame_one_step_behind_real_time() -> Result<()> {
        let mut clock = Clock::new(TimeStep::Interpolated(ms(16)))?;
        let (mut real, mut updates, mut position) = (ms(0), 0, [0.0_f32; 2]);
        for frame in [0, 7, 7, 7, 7, 40, 1, 7].map(ms) {
            assert_eq!(clock.wait(false), ms(0));
            clock.advance(frame);
            real += frame;
            while let Some(time) = clock.next_update() {
                assert_eq!((time.elapsed(), time.fraction()), (ms(16), 1.0));
                (updates, position) = (updates + 1, [position[1], position[1] + 16.0]);
            }
            let time = clock.next_draw().unwrap();
            assert_eq!((time.elapsed(), time.total()), (frame, real));
            let drawn = position[0] + (position[1] - position[0]) * time.fraction();
            assert_eq!(drawn, real.as_millis() as f32);
        }
        assert_eq!((updates, clock.wait(true)), (5, ms(4)));
        Ok(())
    }

    #[test]
    fn after_a_reset_a_long_frame_counts_as_one_step() -> Result<()> {
        for (step, after) in [
            (TimeStep::Fixed(ms(10)), ms(10)),
            (TimeStep::Interpolated(ms(10)), ms(10)),
            (TimeStep::Variable, ms(0)),
        ] {
            let mut clock = Clock::new(step)?;
            clock.advance(ms(45));
            clock.next_update();
            clock.reset();
            assert_eq!(clock.next_update(), None);
            assert_eq!(frame(&mut clock, ms(1000)).0, [after]);
            assert_eq!(frame(&mut clock, ms(30)).0.iter().sum::<Duration>(), ms(30));
        }
        Ok(())
    }

    #[test]
    fn a_new_step_takes_over_the_time_that_is_owed() -> Result<()> {
        let mut clock = Clock::new(TimeStep::Fixed(ms(10)))?;
        clock.advance(ms(25));
        clock.next_update();
        clock.set_step(TimeStep::Fixed(ms(4)))?;
        assert!(clock.set_step(TimeStep::Interpolated(ms(0))).is_err());
        assert_eq!(frame(&mut clock, ms(0)), (vec![ms(4); 6], Some(ms(34))));
        clock.set_step(TimeStep::Variable)?;
        assert_eq!(frame(&mut clock, ms(2)).0, [ms(3)]);
        Ok(())
    }

    #[test]
    fn drawn_time_adds_up_through_any_changes() -> Result<()> {
        let mut random = fastrand::Rng::with_seed(8);
        let (mut clock, mut drawn) = (Clock::new(TimeStep::Interpolated(ms(9)))?, ms(0));
        for _ in 0..5000 {
            clock.advance(ms(random.u64(..40)));
            while clock.next_update().is_some() {
                let length = ms(random.u64(1..30));
                let steps =
                    [TimeStep::Fixed(length), TimeStep::Interpolated(length), TimeStep::Variable];
                match steps.get(random.usize(..12)) {
                    Some(&step) => clock.set_step(step)?,
                    None if random.u8(..9) == 0 => clock.reset(),
                    None => {}
                }
            }
            if let Some(time) = clock.next_draw() {
                drawn += time.elapsed();
                assert!(
                    time.total() == drawn && (0.0..=1.0).contains(&time.fraction()),
                    "{time:?}"
                );
            }
        }
        Ok(())
    }

    #[test]
    fn a_step_outside_the_limits_is_refused() {
        for step in [TimeStep::Fixed(ms(0)), TimeStep::Unpaced(Duration::MAX)] {
            assert_eq!(Clock::new(step).unwrap_err().kind(), ErrorKind::OutOfRange);
        }
    }
}
