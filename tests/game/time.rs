//! The time step of a running game.

use std::time::Duration;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{self, Context, Game, GameTime, TimeStep};
use cna_llgl::{ErrorKind, GraphicsDevice};

use crate::script::*;
use crate::server::on_server;

const STEP: Duration = Duration::from_millis(50);

/// Loads for 12 steps' time in its second update, and then changes to a step that never ends.
#[derive(Default)]
struct Loader {
    updates: u32,
    draws_since_change: u32,
    last: GameTime,
}

impl Game for Loader {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        self.updates += 1;
        if self.updates == 2 {
            std::thread::sleep(12 * STEP);
            context.reset_elapsed_time();
        } else if self.updates == 3 {
            assert!(!context.time().is_running_slowly());
            refused(
                context.set_time_step(TimeStep::Fixed(Duration::ZERO)),
                ErrorKind::OutOfRange,
                "100µs",
            );
            assert_eq!(context.time_step(), TimeStep::Fixed(STEP));
            context.set_time_step(TimeStep::Interpolated(Duration::from_secs(3600)))?;
        }
        Ok(())
    }

    fn draw(&mut self, _: &mut GraphicsDevice, time: GameTime) -> Result<()> {
        assert_eq!(self.last.total() + time.elapsed(), time.total());
        self.last = time;
        self.draws_since_change += u32::from(self.updates >= 3);
        cna_llgl::anyhow::ensure!(self.draws_since_change < 20, "{} updates", self.updates);
        Ok(())
    }
}

#[test]
fn a_load_is_not_caught_up_with_and_an_interpolated_step_draws_with_no_update() -> Result<()> {
    on_server(&[], |_| {
        let outcome =
            game::run(options().with_time_step(TimeStep::Fixed(STEP)), |_| Ok(Loader::default()));
        assert_eq!(outcome.unwrap_err().to_string(), "3 updates");
        Ok(())
    })
}
