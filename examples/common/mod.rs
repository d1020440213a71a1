//! The command line that every windowed example shares: `[--frames N] [--screenshot OUT.png]`.
//!
//! With either option the example runs unpaced, so that it draws the same frames on every machine,
//! and exits after the last. A program of your own calls [`game::run`] directly.

#![allow(dead_code, reason = "each example uses one of the entry points")]

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use cna_llgl::GraphicsDevice;
use cna_llgl::anyhow::{Context as _, Result, bail};
use cna_llgl::game::{self, Context, Game, GameOptions, GameTime, Key, TimeStep};

const OPTIONS: &str = "\
  --frames N            draw N frames of 1/60 s each, without waiting, then exit
  --screenshot OUT.png  save the last frame (the first, without --frames), then exit";

/// Runs an example that takes no file. Escape closes it, and F11 toggles full screen.
pub fn run<G: Game>(
    options: GameOptions,
    load: impl FnOnce(&mut GraphicsDevice) -> Result<G>,
) -> ExitCode {
    report(start(options, false, |_| Phase::Running, |device, _| load(device)))
}

/// An example's current phase, which decides frame counting and what Escape does.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// Frames do not count towards `--frames`.
    Loading,
    Running,
    /// The example handles Escape itself.
    Played,
}

/// Like [`run`], for a game with a loading screen and a menu.
pub fn run_in_phases<G: Game>(
    options: GameOptions,
    phase: fn(&G) -> Phase,
    load: impl FnOnce(&mut GraphicsDevice) -> Result<G>,
) -> ExitCode {
    report(start(options, false, phase, |device, _| load(device)))
}

/// Like [`run`], for an example that takes an optional file.
pub fn run_with_file<G: Game>(
    options: GameOptions,
    load: impl FnOnce(&mut GraphicsDevice, Option<PathBuf>) -> Result<G>,
) -> ExitCode {
    report(start(options, true, |_| Phase::Running, load))
}

fn report(outcome: Result<()>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn start<G: Game>(
    mut options: GameOptions,
    takes_file: bool,
    phase: fn(&G) -> Phase,
    load: impl FnOnce(&mut GraphicsDevice, Option<PathBuf>) -> Result<G>,
) -> Result<()> {
    let file_usage = if takes_file { " [FILE]" } else { "" };
    let usage = format!("usage: {} [OPTIONS]{file_usage}\n  {OPTIONS}", env!("CARGO_CRATE_NAME"));
    let (mut frames_left, mut screenshot, mut file) = (None, None, None);
    let mut arguments = std::env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        let name = argument.to_string_lossy();
        let mut value = || arguments.next().with_context(|| format!("{name} needs a value"));
        match &*name {
            "--frames" => {
                let text = value()?;
                let count = text.to_str().and_then(|text| text.parse().ok()).filter(|&n| n > 0);
                let refusal = || format!("--frames needs a whole number from 1 up, not {text:?}");
                frames_left = Some(count.with_context(refusal)?);
            }
            "--screenshot" => screenshot = Some(PathBuf::from(value()?)),
            "--help" | "-h" => {
                println!("{usage}");
                return Ok(());
            }
            _ if takes_file && file.is_none() && !name.starts_with('-') => {
                file = Some(PathBuf::from(&argument));
            }
            _ => bail!("unexpected argument {name:?}\n{usage}"),
        }
    }

    if frames_left.is_some() || screenshot.is_some() {
        frames_left.get_or_insert(1);
        options = options
            .with_time_step(TimeStep::Unpaced(Duration::from_secs(1) / 60))
            .with_device(|device| device.with_vsync(false));
    }
    game::run(options, |device| {
        Ok(Example { game: load(device, file)?, phase, frames_left, screenshot })
    })
}

struct Example<G> {
    game: G,
    phase: fn(&G) -> Phase,
    frames_left: Option<u64>,
    screenshot: Option<PathBuf>,
}

impl<G: Game> Game for Example<G> {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        let is_played = (self.phase)(&self.game) == Phase::Played;
        if self.frames_left == Some(0) || !is_played && context.keyboard().was_pressed(Key::Escape)
        {
            context.exit();
            return Ok(());
        }
        if context.keyboard().was_pressed(Key::F11) {
            context.set_fullscreen(!context.is_fullscreen())?;
        }
        self.game.update(context)
    }

    fn draw(&mut self, device: &mut GraphicsDevice, time: GameTime) -> Result<()> {
        self.game.draw(device, time)?;
        let is_counted = (self.phase)(&self.game) != Phase::Loading;
        self.frames_left = self.frames_left.map(|frames| frames - u64::from(is_counted));
        if let (Some(0), Some(path)) = (self.frames_left, &self.screenshot) {
            device.save_back_buffer_png(path)?;
        }
        Ok(())
    }
}
