//! A game that runs the steps of a test.

use std::time::{Duration, Instant};

use cna_llgl::anyhow::{Result, ensure};
use cna_llgl::game::{self, Context, Game, GameOptions, GameTime, TimeStep};
use cna_llgl::glam::Vec2;
use cna_llgl::*;

use crate::user::User;

/// A script that waits for longer than this many updates is stuck.
pub const MAX_UPDATES: usize = 3000;
/// So is one whose steps are slow, as those that take a screenshot are, after this long.
const MAX_TIME: Duration = Duration::from_secs(40);

/// A step of a script, called each update until it returns `true`.
pub type Step<'a> = &'a dyn Fn(&mut Context) -> Result<bool>;

/// Runs steps in turn, then exits. Draws red and green over blue and white, 64x32 in all.
pub struct Script<'a> {
    steps: &'a [Step<'a>],
    done: usize,
    updates: usize,
    start: Instant,
    quarters: Texture2D,
}

impl Game for Script<'_> {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        self.updates += 1;
        let is_in_time = self.updates < MAX_UPDATES && self.start.elapsed() < MAX_TIME;
        ensure!(is_in_time, "step {} never finished", self.done);
        match self.steps.get(self.done) {
            Some(step) => self.done += usize::from(step(context)?),
            None => context.exit(),
        }
        Ok(())
    }

    fn draw(&mut self, device: &mut GraphicsDevice, _: GameTime) -> Result<()> {
        device.clear(Color::BLACK)?;
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        batch.draw(&self.quarters, Sprite::at(Vec2::ZERO))?;
        Ok(batch.end()?)
    }
}

pub fn options() -> GameOptions {
    options_of_size(64, 32)
}

pub fn options_of_size(width: u32, height: u32) -> GameOptions {
    GameOptions::new("Test", width, height)
        .with_time_step(TimeStep::Fixed(Duration::from_millis(4)))
        .with_device(|device| {
            device.with_virtual_size(64, 32).with_presentation_mode(PresentationMode::Letterbox)
        })
}

const QUARTERS: [[u8; 3]; 4] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]];

pub fn play(options: GameOptions, steps: &[Step<'_>]) -> Result<()> {
    game::run(options, |device| {
        let color = |i: usize| QUARTERS[i / 64 / 16 * 2 + i % 64 / 32];
        let pixels: Vec<_> = (0..64 * 32).map(color).map(|[r, g, b]| Color::rgb(r, g, b)).collect();
        let quarters = Texture2D::new(device, 64, 32, &pixels)?;
        Ok(Script { steps, done: 0, updates: 0, start: Instant::now(), quarters })
    })
}

/// Whether the window shows the test image's corners at these positions.
pub fn shows(user: &dyn User, [left, top, right, bottom]: [i16; 4]) -> Result<bool> {
    let corners = [(left, top), (right, top), (left, bottom), (right, bottom)];
    Ok(corners.iter().map(|&(x, y)| user.pixel(x, y)).collect::<Result<Vec<_>>>()? == QUARTERS)
}

pub fn done(action: Result<()>) -> Result<bool> {
    action.map(|()| true)
}

pub fn refusal(outcome: Result<()>) -> (ErrorKind, String) {
    let error = outcome.unwrap_err().downcast::<Error>().unwrap();
    (error.kind(), error.to_string())
}

/// A step that lets this many updates pass, and runs `check` in each.
pub fn during(updates: u32, check: impl Fn(&mut Context)) -> impl Fn(&mut Context) -> Result<bool> {
    let seen = std::cell::Cell::new(0u32);
    move |context| {
        check(context);
        seen.set(seen.get() + 1);
        Ok(seen.get().is_multiple_of(updates))
    }
}

/// A step that lets this many updates pass, and their time too: after a slow step they come all at once.
pub fn pause(updates: u32) -> impl Fn(&mut Context) -> Result<bool> {
    let begun = std::cell::Cell::new(None);
    move |_| {
        let (start, seen) = begun.take().unwrap_or((Instant::now(), 1));
        let is_over =
            seen >= updates && start.elapsed() >= Duration::from_millis(4) * (updates - 1);
        begun.set((!is_over).then_some((start, seen + 1)));
        Ok(is_over)
    }
}

/// A call was refused with this kind, in a message that has `words`.
#[track_caller]
pub fn refused<T: std::fmt::Debug>(outcome: cna_llgl::Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}
