//! Plays synthesised tones: a tune, and a hum that circles the listener in 3D.
//!
//! The keys 1 to 8 play a scale, Space pauses the hum, and Up and Down set the master volume.
//! Given a file, it plays that as a song in place of the tune.

mod common;

use std::f32::consts::TAU;
use std::path::PathBuf;
use std::process::ExitCode;

use cna_llgl::anyhow::Result;
use cna_llgl::audio::*;
use cna_llgl::game::{Context, Game, GameOptions, GameTime, Key};
use cna_llgl::glam::{Vec2, Vec3Swizzles, vec2, vec3};
use cna_llgl::*;

const RATE: u32 = 48_000;
const KEYS: [Key; 8] = [Key::D1, Key::D2, Key::D3, Key::D4, Key::D5, Key::D6, Key::D7, Key::D8];
/// A major scale, in semitones.
const SCALE: [f32; 8] = [0.0, 2.0, 4.0, 5.0, 7.0, 9.0, 11.0, 12.0];
const TUNE: [usize; 16] = [0, 2, 4, 7, 5, 3, 5, 7, 4, 2, 4, 6, 7, 4, 2, 1];
const BEAT_SECONDS: f32 = 0.3;

/// Synthesises one second of sound from a function of time.
fn tone(wave: impl Fn(f32) -> f32) -> Result<SoundEffect> {
    let samples: Vec<f32> = (0..RATE).map(|index| wave(index as f32 / RATE as f32)).collect();
    Ok(SoundEffect::from_samples(&samples, RATE, 1)?)
}

struct Sound {
    audio: Audio,
    bell: SoundEffect,
    hum: SoundEffectInstance,
    emitter: AudioEmitter,
    player: Option<MediaPlayer>,
    beats: usize,
    /// How brightly each note's bar shines.
    glow: [f32; 8],
    font: SpriteFont,
}

impl Sound {
    fn new(_: &mut GraphicsDevice, file: Option<PathBuf>) -> Result<Self> {
        let audio = Audio::open();
        let bell = tone(|t| {
            let ring = (TAU * 440.0 * t).sin() + 0.3 * (TAU * 1320.0 * t).sin() * (-9.0 * t).exp();
            0.5 * ring * (t * 400.0).min(1.0) * (1.0 - t).powi(5)
        })?;
        // A whole number of cycles per second, so that the loop is seamless.
        let hum = tone(|t| 0.3 * (TAU * 110.0 * t).sin() + 0.1 * (TAU * 331.0 * t).sin())?;
        let mut hum = hum.create_instance(&audio);
        hum.set_looped(true);
        let mut player = None;
        if let Some(file) = file {
            player.insert(MediaPlayer::new(&audio)).play(&Song::from_file(file)?)?;
        }
        let (emitter, font) = (AudioEmitter::default(), SpriteFont::built_in(16.0)?);
        Ok(Self { audio, bell, hum, emitter, player, beats: 0, glow: [0.0; 8], font })
    }

    fn ring(&mut self, note: usize) -> Result<()> {
        self.bell.play_with(&self.audio, 0.6, SCALE[note] / 12.0, note as f32 / 7.0 - 0.5)?;
        self.glow[note] = 1.0;
        Ok(())
    }
}

impl Game for Sound {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        let (keyboard, time) = (context.keyboard(), context.time());
        self.glow = self.glow.map(|glow| (glow - 2.0 * time.elapsed_seconds()).max(0.0));
        if self.player.is_none() && time.total_seconds() >= self.beats as f32 * BEAT_SECONDS {
            self.ring(TUNE[self.beats % TUNE.len()])?;
            self.beats += 1;
        }
        (0..8)
            .filter(|&note| keyboard.was_pressed(KEYS[note]))
            .try_for_each(|note| self.ring(note))?;

        let (sin, cos) = time.total_seconds().sin_cos();
        self.emitter.position = vec3(4.0 * sin, 0.0, 1.0 - 2.5 * cos);
        self.emitter.velocity = vec3(4.0 * cos, 0.0, 2.5 * sin);
        self.hum.apply_3d(&AudioListener::default(), &self.emitter)?;
        match (self.hum.state(), keyboard.was_pressed(Key::Space)) {
            (SoundState::Playing, true) => self.hum.pause(),
            (SoundState::Paused, true) | (SoundState::Stopped, _) => _ = self.hum.play(),
            _ => {}
        }

        let change = f32::from(keyboard.is_down(Key::Up)) - f32::from(keyboard.is_down(Key::Down));
        let volume = self.audio.master_volume() + change * time.elapsed_seconds();
        Ok(self.audio.set_master_volume(volume.clamp(0.0, 1.0))?)
    }

    fn draw(&mut self, device: &mut GraphicsDevice, _: GameTime) -> Result<()> {
        device.clear(Color::rgb(24, 26, 40))?;
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        for (note, glow) in (0..).zip(self.glow) {
            let bar = Rectangle::new(40 + 44 * note, 130 + 8 * note, 36, 220 - 16 * note);
            batch.fill_rectangle(bar, Color::rgb(60, 70, 110).lerp(Color::GOLD, glow))?;
            batch.draw_string(
                &self.font,
                &(note + 1).to_string(),
                vec2(bar.x as f32 + 13.0, 360.0),
            )?;
        }
        let things =
            [(Vec2::ZERO, "you", Color::WHITE), (self.emitter.position.xz(), "hum", Color::CYAN)];
        for (place, name, color) in things {
            let at = (vec2(600.0, 220.0) + place * 36.0).as_ivec2();
            batch.fill_rectangle(Rectangle::new(at.x - 7, at.y - 7, 14, 14), color)?;
            batch.draw_string(&self.font, name, at.as_vec2() + vec2(-14.0, 10.0))?;
        }
        let mut status =
            format!("1-8 notes   Space hum   Up/Down volume {:.2}", self.audio.master_volume());
        if let Some(player) = &self.player {
            status += &format!("\nThe song is {:?} at {:.1?}", player.state(), player.position());
        }
        if let Some(reason) = self.audio.silence_reason() {
            status += &self.font.wrap(&format!("\nSilent: {reason}"), 720.0)?;
        }
        batch.draw_string(&self.font, &status, vec2(40.0, 24.0))?;
        Ok(batch.end()?)
    }
}

fn main() -> ExitCode {
    common::run_with_file(GameOptions::new("Sound", 800, 420), Sound::new)
}
