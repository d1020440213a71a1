//! The game's sounds, each heard from where it happens.

use std::f32::consts::TAU;

use cna_llgl::Result;
use cna_llgl::audio::{Audio, AudioEmitter, AudioListener, SoundEffect, SoundEffectInstance};

use crate::art::random;
use crate::world::{Cue, World};

const RATE: u32 = 24_000;

/// Synthesises a sound. `wave` receives the time in seconds, and white noise from −1 to 1.
fn sound(seconds: f32, wave: impl Fn(f32, f32) -> f32) -> Result<SoundEffect> {
    let sample = |index: u32| wave(index as f32 / RATE as f32, 2.0 * random(index) - 1.0);
    SoundEffect::from_samples(
        &Vec::from_iter((0..(seconds * RATE as f32) as u32).map(sample)),
        RATE,
        1,
    )
}

/// A tone that slides from one frequency to another, with some noise, and dies away.
fn slide(seconds: f32, from: f32, to: f32, hiss: f32) -> Result<SoundEffect> {
    sound(seconds, |time, noise| {
        let tone = (TAU * time * (from + (to - from) * time / seconds / 2.0)).sin();
        0.35 * (tone + hiss * noise) * (1.0 - time / seconds).powi(2) * (time * 400.0).min(1.0)
    })
}

pub struct Sounds {
    audio: Audio,
    effects: [(Cue, SoundEffect); 4],
    /// The ambient loop, which stops when it is dropped.
    _drone: SoundEffectInstance,
}

impl Sounds {
    pub fn new() -> Result<Self> {
        let audio = Audio::open();
        audio.set_distance_scale(6.0)?;
        let effects = [
            (Cue::Shot, slide(0.18, 1500.0, 200.0, 0.1)?),
            (Cue::Hit, slide(0.15, 420.0, 300.0, 0.7)?),
            (Cue::Fall, slide(0.6, 240.0, 30.0, 0.5)?),
            (Cue::Arrival, slide(0.4, 150.0, 700.0, 0.0)?),
        ];
        // Every note and its swell has a whole number of periods, so that the loop has no click.
        let chord = sound(8.0, |time, _| {
            let note = |(swells, hertz): (u8, f32)| {
                (TAU * (hertz * time).fract()).sin()
                    * (1.2 + (TAU * time * f32::from(swells) / 8.0).sin())
            };
            0.012 * (1..).zip([110.0, 165.0, 220.0, 262.0, 330.0]).map(note).sum::<f32>()
        })?;
        let mut drone = chord.create_instance(&audio);
        drone.set_looped(true);
        drone.play();
        Ok(Self { audio, effects, _drone: drone })
    }

    pub fn play(&self, world: &World, volume: f32) -> Result<()> {
        self.audio.set_master_volume(volume)?;
        let ears = AudioListener::from_view(world.view());
        for &(cue, place) in &world.cues {
            for (_, effect) in self.effects.iter().filter(|effect| effect.0 == cue) {
                effect.play_3d(&self.audio, &ears, &AudioEmitter::at(place))?;
            }
        }
        Ok(())
    }
}
