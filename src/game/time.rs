//! XNA's game clock. It is told how much time has passed, and never reads a clock itself.

use std::mem;
use std::time::Duration;

use crate::error::{Result, ensure};

/// As in XNA, time beyond this in one frame is dropped, so that a stall is not replayed.
const MAX_ELAPSED: Duration = Duration::from_millis(500);
const MINIMISED_STEP: Duration = Duration::from_millis(16);
const MIN_STEP: Duration = Duration::from_micros(100);
const MAX_STEP: Duration = Duration::from_secs(3600);

/// How game time follows real time. A step must be between 100 µs and one hour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias("IsFixedTimeStep", "TargetElapsedTime"))]
pub enum TimeStep {
    /// Every update advances by this step. The loop sleeps when it is early, and runs several
    /// updates before a draw when it is late. The default, at 60 steps a second.
    Fixed(Duration),
    /// One update a frame, which advances by the real time since the last. Only vertical sync
    /// paces the loop.
    Variable,
    /// One update a frame, which advances by this step however long the frame took. Every run is
    /// the same, which suits tests and screenshots.
    Unpaced(Duration),
}

impl Default for TimeStep {
    fn default() -> Self {
        Self::Fixed(Duration::from_nanos(16_666_667))
    }
}

/// The game's time at an update or a draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GameTime {
    elapsed: Duration,
    total: Duration,
    running_slowly: bool,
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
    pub fn elapsed_seconds(self) -> f32 {
        self.elapsed.as_secs_f32()
    }

    /// [`total`](Self::total) in seconds. After two hours an `f32` resolves half a millisecond.
    pub fn total_seconds(self) -> f32 {
        self.total.as_secs_f32()
    }

    /// Whether this frame needs more than one fixed step to catch up with real time.
    pub fn is_running_slowly(self) -> bool {
        self.running_slowly
    }
}

#[derive(Debug)]
pub(super) struct Clock {
    step: TimeStep,
    /// Real time that no update has been scheduled for yet.
    owed: Duration,
    updates_due: u32,
    /// The time of the latest update.
    time: GameTime,
    since_draw: Option<Duration>,
}

impl Clock {
    pub fn new(step: TimeStep) -> Result<Self> {
        let mut owed = Duration::ZERO;
        if let TimeStep::Fixed(length) | TimeStep::Unpaced(length) = step {
            ensure!(
                (MIN_STEP..=MAX_STEP).contains(&length),
                OutOfRange,
                "a time step of {length:?} is outside the limit of {MIN_STEP:?} to {MAX_STEP:?}"
            );
            // The first frame does not wait.
            owed = length;
        }
        Ok(Self { step, owed, updates_due: 0, time: GameTime::default(), since_draw: None })
    }

    /// How much more real time must pass before an update is due. Vertical sync paces nothing while the
    /// window is minimised.
    pub fn wait(&self, is_minimised: bool) -> Duration {
        match self.step {
            TimeStep::Fixed(length) => length.saturating_sub(self.owed),
            TimeStep::Variable if is_minimised => MINIMISED_STEP,
            TimeStep::Variable | TimeStep::Unpaced(_) => Duration::ZERO,
        }
    }

    /// Schedules the updates that `real` time calls for.
    pub fn advance(&mut self, real: Duration) {
        (self.updates_due, self.time.elapsed) = match self.step {
            TimeStep::Fixed(length) => {
                self.owed = self.owed.saturating_add(real).min(MAX_ELAPSED.max(length));
                let steps = (self.owed.as_nanos() / length.as_nanos()) as u32;
                self.owed -= length * steps;
                (steps, length)
            }
            TimeStep::Variable => (1, real.min(MAX_ELAPSED)),
            TimeStep::Unpaced(length) => (1, length),
        };
        self.time.running_slowly = self.updates_due > 1;
    }

    pub fn next_update(&mut self) -> Option<GameTime> {
        self.updates_due = self.updates_due.checked_sub(1)?;
        self.time.total = self.time.total.saturating_add(self.time.elapsed);
        *self.since_draw.get_or_insert_default() += self.time.elapsed;
        Some(self.time)
    }

    /// The time to draw at, if there has been an update since the last draw.
    pub fn next_draw(&mut self) -> Option<GameTime> {
        mem::take(&mut self.since_draw).map(|elapsed| GameTime { elapsed, ..self.time })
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
    fn a_step_outside_the_limits_is_refused() {
        for step in [TimeStep::Fixed(ms(0)), TimeStep::Unpaced(Duration::MAX)] {
            assert_eq!(Clock::new(step).unwrap_err().kind(), ErrorKind::OutOfRange);
        }
    }
}
