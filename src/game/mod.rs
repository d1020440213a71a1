//! A window, a game loop, keyboard, mouse and gamepads.
//! Needs the feature `game`.
//!
//! Implement [`Game`] and pass it to [`run`]. Each frame reads the window's events, calls [`Game::update`] as often
//! as the [`TimeStep`] requires, calls [`Game::draw`] once, and presents.
//!
//! ```
//! use cna_llgl::game::{self, Context, Game, GameOptions, GameTime, Key};
//! use cna_llgl::{Color, GraphicsDevice, anyhow::Result};
//!
//! struct Fade;
//!
//! impl Game for Fade {
//!     fn update(&mut self, context: &mut Context) -> Result<()> {
//!         let faded = context.time().total_seconds() > 0.25;
//!         if faded || context.keyboard().was_pressed(Key::Escape) {
//!             context.exit();
//!         }
//!         Ok(())
//!     }
//!
//!     fn draw(&mut self, device: &mut GraphicsDevice, time: GameTime) -> Result<()> {
//!         Ok(device.clear(Color::CORNFLOWER_BLUE * (time.total_seconds() * 4.0))?)
//!     }
//! }
//!
//! game::run(GameOptions::new("Fade", 800, 480), |_device| Ok(Fade))?;
//! # Ok::<(), cna_llgl::anyhow::Error>(())
//! ```

mod buttons;
mod context;
mod cursor;
mod event;
mod focus;
#[cfg(feature = "gamepad")]
mod gamepad;
mod key;
mod keyboard;
mod monitor;
mod mouse;
mod options;
mod pointer;
mod report;
mod sizing;
mod text;
#[cfg(feature = "font")]
mod text_field;
mod time;
mod update_id;
mod window;

use std::time::Instant;

pub use context::Context;
pub use cursor::{Cursor, CustomCursor};
pub use event::{Event, KeyEvent, Modifiers};
#[cfg(feature = "gamepad")]
pub use gamepad::{DeadZone, GamePad, GamePadAxis, GamePadButton, GamePadEvent, MAX_GAMEPADS};
pub use key::Key;
pub use keyboard::Keyboard;
pub use monitor::Monitor;
pub use mouse::{Mouse, MouseButton};
pub use options::GameOptions;
pub use pointer::PointerMode;
#[cfg(feature = "font")]
pub use text_field::TextField;
pub use time::{GameTime, TimeStep};
pub use update_id::UpdateId;

use crate::graphics::GraphicsDevice;
use report::Reporter;

/// A game's update and draw callbacks, which [`run`] calls each frame.
pub trait Game {
    /// Advances the game by one step. By default it does nothing.
    ///
    /// # Errors
    ///
    /// Any error ends the game, and [`run`] returns it.
    fn update(&mut self, context: &mut Context) -> anyhow::Result<()> {
        let _ = context;
        Ok(())
    }

    /// Draws one frame, which [`run`] then presents.
    ///
    /// At least one update precedes each draw. With an [`Interpolated`](TimeStep::Interpolated) step, that is true
    /// only of the first draw.
    ///
    /// # Errors
    ///
    /// Any error ends the game, and [`run`] returns it.
    fn draw(&mut self, device: &mut GraphicsDevice, time: GameTime) -> anyhow::Result<()>;
}

/// Opens a window, creates the game with `load`, and runs it until the window is closed or [`Context::exit`] is
/// called.
///
/// Any thread may run a game, and another afterwards, but all the games of a process must run on the same thread. A
/// panic in the game closes the window and propagates to the caller.
///
/// # Errors
///
/// Any error that `load` or the game returns, or an [`Error`](crate::Error):
///
/// - [`Surface`](crate::ErrorKind::Surface) if there is no display, or another program destroys the window.
/// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) or
///   [`OutOfRange`](crate::ErrorKind::OutOfRange) if an option is outside its stated limits.
/// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if a game is already running, or one has run on
///   another thread.
/// - The errors of [`GraphicsDevice::new`] and [`GraphicsDevice::present`].
#[doc(alias = "LoadContent")]
pub fn run<G: Game>(
    options: GameOptions,
    load: impl FnOnce(&mut GraphicsDevice) -> anyhow::Result<G>,
) -> anyhow::Result<()> {
    match &options.error_report {
        Some(storage) => Reporter::watch(&options.title, storage, |reporter| {
            play(&options, |device| {
                reporter.describe(device);
                load(device)
            })
        }),
        None => play(&options, load),
    }
}

fn play<G: Game>(
    options: &GameOptions,
    load: impl FnOnce(&mut GraphicsDevice) -> anyhow::Result<G>,
) -> anyhow::Result<()> {
    let mut context = Context::open(options)?;
    let mut game = load(context.device())?;
    context.follow_device_size()?;

    let mut last = Instant::now();
    loop {
        let is_minimised = context.device().back_buffer_size().min_element() == 0;
        context.read_events(context.clock.wait(is_minimised).saturating_sub(last.elapsed()))?;
        if context.is_exiting() {
            return Ok(());
        }
        let now = Instant::now();
        context.clock.advance(now - std::mem::replace(&mut last, now));

        while let Some(time) = context.clock.next_update() {
            context.begin_update(time);
            game.update(&mut context)?;
            if context.is_exiting() {
                return Ok(());
            }
            context.follow_device_size()?;
        }
        if let Some(time) = context.clock.next_draw() {
            game.draw(context.device(), time)?;
            context.follow_device_size()?;
            context.device().present()?;
        }
    }
}
