//! A small platform game. It plays itself until a key is pressed.
//!
//! Arrows or A and D run, Space jumps, and R restarts. The features `audio` and `gamepad` add sound and gamepad input.
//!
//! The level is a Tiled map, the characters come from an atlas, and both load through `cna-llgl-2d`. The world is drawn
//! into a 320x180 render target, so that everything is on its pixel grid. A post-process pass adds bloom and a
//! vignette, and the window shows the result at an integer scale.
//!
//! It is also the game that `docs/shipping.md` ships.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

#[path = "../common/mod.rs"]
mod common;
mod effects;
mod level;
#[cfg(feature = "gamepad")]
mod pad;
mod record;
mod scene;
#[cfg(feature = "audio")]
mod sounds;
mod world;

use std::process::ExitCode;

use cna_llgl::anyhow::Result;
use cna_llgl::content::Content;
use cna_llgl::game::{Context, Game, GameOptions, GameTime, Key, Keyboard};
use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::storage::Storage;
use cna_llgl::{
    BlendState, Color, GraphicsDevice, PresentationMode, Rectangle, RenderTarget2D,
    RenderTargetOptions, SamplerState, ShaderEffect, Sprite, SpriteBatch, SpriteFont,
    SpriteOptions,
};
use cna_llgl_2d::Atlas;

use effects::Effects;
use level::Level;
use record::Record;
use world::{Controls, World};

const WIDTH: u32 = 320;
const HEIGHT: u32 = 180;
const VIEW: Vec2 = vec2(WIDTH as f32, HEIGHT as f32);
/// Text is drawn at the window's resolution, from a font this many times its logical size.
const TEXT_DETAIL: f32 = 4.0;
const NIGHT: Color = Color::rgb(26, 16, 48);

struct Platformer {
    world: World,
    playing: bool,
    record: Record,
    /// The top left corner of the view.
    camera: Vec2,
    atlas: Atlas,
    effects: Effects,
    frame: RenderTarget2D,
    graded: RenderTarget2D,
    post_process: ShaderEffect,
    font: SpriteFont,
    #[cfg(feature = "audio")]
    sounds: sounds::Sounds,
    #[cfg(feature = "gamepad")]
    pad: pad::Pad,
}

/// The player's input for one update.
struct Input {
    controls: Controls,
    restart: bool,
    /// Whether anything at all was pressed.
    any: bool,
}

impl Input {
    fn of(keyboard: &Keyboard) -> Self {
        let held = |keys: &[Key]| keys.iter().any(|&key| keyboard.is_down(key));
        let jump_keys = [Key::Space, Key::Up, Key::W];
        let controls = Controls {
            run: f32::from(held(&[Key::Right, Key::D])) - f32::from(held(&[Key::Left, Key::A])),
            jump_pressed: jump_keys.iter().any(|&key| keyboard.was_pressed(key)),
            jump_held: held(&jump_keys),
        };
        Self {
            controls,
            restart: keyboard.was_pressed(Key::R),
            any: !keyboard.pressed_keys().is_empty(),
        }
    }
}

impl Platformer {
    fn new(device: &mut GraphicsDevice, storage: Storage) -> Result<Self> {
        // An example's content is not beside `Cargo.toml`, so fall back to its folder in the checkout.
        let in_checkout = |error| {
            Content::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/platformer/Content"))
                .map_err(|_| error)
        };
        let mut content = Content::beside_program("Content").or_else(in_checkout)?;
        let level = Level::new(content.load(device, "level")?)?;
        let atlas: Atlas = content.load(device, "sprites")?;
        Ok(Self {
            effects: Effects::new(&atlas, &level)?,
            atlas,
            world: World::new(level),
            playing: false,
            record: Record::load(storage)?,
            camera: vec2(0.0, 16.0),
            frame: RenderTarget2D::new(device, WIDTH, HEIGHT, RenderTargetOptions::new())?,
            graded: RenderTarget2D::new(device, WIDTH, HEIGHT, RenderTargetOptions::new())?,
            post_process: content.load(device, "post_process")?,
            font: SpriteFont::built_in(7.0 * TEXT_DETAIL)?,
            #[cfg(feature = "audio")]
            sounds: sounds::Sounds::new()?,
            #[cfg(feature = "gamepad")]
            pad: pad::Pad::default(),
        })
    }

    /// Draws text with a shadow. `anchor` is the point of the text, from 0 to 1, that is at `at`.
    fn label(&self, batch: &mut SpriteBatch, text: &str, at: Vec2, anchor: Vec2) -> Result<()> {
        let origin = (self.font.measure(text)? * anchor).round();
        for (offset, color) in [(0.5, NIGHT), (0.0, Color::rgb(255, 241, 220))] {
            let sprite = Sprite::at(at + offset).with_origin(origin).with_color(color);
            batch.draw_string(
                &self.font,
                text,
                sprite.with_scale(Vec2::splat(1.0 / TEXT_DETAIL)),
            )?;
        }
        Ok(())
    }

    fn draw_text(&self, device: &mut GraphicsDevice) -> Result<()> {
        let World { score, falls, seconds, finished_at, .. } = self.world;
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        self.label(&mut batch, &format!("SCORE {score:04}"), vec2(6.0, 4.0), Vec2::ZERO)?;
        let clock = format!("TIME {:.1}", finished_at.unwrap_or(seconds));
        self.label(&mut batch, &clock, vec2(VIEW.x - 6.0, 4.0), Vec2::X)?;
        if let Some(best) = self.record.seconds {
            self.label(
                &mut batch,
                &format!("BEST {best:.1}"),
                vec2(VIEW.x / 2.0, 4.0),
                vec2(0.5, 0.0),
            )?;
        }
        if finished_at.is_some() {
            batch.fill_rectangle(Rectangle::new(112, 40, 96, 64), NIGHT * 0.75)?;
            let coins = self.world.coins.len();
            let text = format!(
                "Home before dark!\n\nCoins missed {coins:4}\nFalls {falls:11}\n\nR to play again"
            );
            self.label(&mut batch, &text, VIEW * vec2(0.5, 0.4), Vec2::splat(0.5))?;
        } else if !self.playing {
            batch.fill_rectangle(Rectangle::new(0, 166, 320, 14), NIGHT * 0.75)?;
            let help = "Press any key to play    ← → run    Space jump";
            self.label(&mut batch, help, VIEW * vec2(0.5, 0.98), vec2(0.5, 1.0))?;
        }
        Ok(batch.end()?)
    }
}

impl Game for Platformer {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        let (input, seconds) =
            (&mut Input::of(context.keyboard()), context.time().elapsed_seconds());
        #[cfg(feature = "gamepad")]
        self.pad.read(context, input);

        let takes_over = !self.playing && input.any;
        let demo_is_over =
            !self.playing && self.world.finished_at.is_some_and(|at| self.world.seconds > at + 3.0);
        if takes_over || demo_is_over || input.restart {
            (self.world, self.playing) = (World::new(self.world.level.clone()), !demo_is_over);
            self.camera.x = 0.0;
        }

        self.world
            .step(if self.playing { input.controls } else { self.world.autopilot() }, seconds);
        self.effects.update(&self.world.cues, seconds)?;
        if let Some(seconds) = self.world.finished_at {
            self.record.offer(seconds, self.playing)?;
        }
        #[cfg(feature = "audio")]
        self.sounds.play(&self.world.cues);
        #[cfg(feature = "gamepad")]
        self.pad.shake(context, if self.playing { &self.world.cues } else { &[] })?;

        // The camera is locked to the player horizontally, so that rounding moves both on the same frame.
        let goal = self.world.player.position.round() - VIEW * vec2(0.4, 0.62);
        let y = self.camera.y + (goal.y - self.camera.y) * (3.0 * seconds).min(1.0);
        let x = self.camera.x + (goal.x - self.camera.x).clamp(-8.0, 8.0);
        self.camera = vec2(x, y).clamp(Vec2::ZERO, self.world.level.size() - VIEW);
        Ok(())
    }

    fn draw(&mut self, device: &mut GraphicsDevice, _: GameTime) -> Result<()> {
        device.set_render_target(&self.frame)?;
        scene::draw(device, &self.world, (&self.atlas, &self.effects), self.camera.round())?;

        device.set_render_target(&self.graded)?;
        copy(device, &self.frame, SpriteOptions::new().with_effect(&self.post_process))?;

        device.set_back_buffer()?;
        copy(device, &self.graded, SpriteOptions::new().with_sampler(SamplerState::POINT_CLAMP))?;
        self.draw_text(device)
    }
}

fn copy(
    device: &mut GraphicsDevice,
    source: &RenderTarget2D,
    options: SpriteOptions,
) -> Result<()> {
    let mut batch = SpriteBatch::begin(device, options.with_blend(BlendState::OPAQUE))?;
    batch.draw(source, Vec2::ZERO)?;
    Ok(batch.end()?)
}

cna_llgl::prefer_discrete_gpu!();

fn main() -> Result<ExitCode> {
    let storage = Storage::new("cna-llgl", "Platformer")?;
    let mut options = GameOptions::new("Platformer", WIDTH * 4, HEIGHT * 4).with_device(|device| {
        device
            .with_virtual_size(WIDTH, HEIGHT)
            .with_presentation_mode(PresentationMode::IntegerScale)
    });
    // A run from a script has nobody to close the error dialog.
    if std::env::args_os().len() == 1 {
        options = options.with_error_report(&storage);
    }
    Ok(common::run(options, |device| Platformer::new(device, storage)))
}
