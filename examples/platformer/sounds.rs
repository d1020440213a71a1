//! The game's sounds, each a square wave that slides from one pitch to another.

use cna_llgl::anyhow::Result;
use cna_llgl::audio::{Audio, SoundEffect};
use cna_llgl::glam::Vec2;

use crate::world::Cue;

const RATE: u32 = 48_000;

/// Synthesises consecutive sweeps, each with its start frequency, end frequency and duration in seconds.
fn chirp(stretches: &[(f32, f32, f32)]) -> Result<SoundEffect> {
    let (mut samples, mut phase): (Vec<f32>, f32) = Default::default();
    for &(from, to, seconds) in stretches {
        let count = (seconds * RATE as f32) as u32;
        samples.extend((0..count).map(|index| {
            let done = index as f32 / count as f32;
            phase = (phase + (from + (to - from) * done) / RATE as f32).fract();
            0.08 * (0.5 - phase).signum() * (1.0 - done)
        }));
    }
    Ok(SoundEffect::from_samples(&samples, RATE, 1)?)
}

pub struct Sounds {
    audio: Audio,
    effects: [(Cue, SoundEffect); 6],
}

impl Sounds {
    pub fn new() -> Result<Self> {
        let fanfare = [(523.0, 0.12), (659.0, 0.12), (784.0, 0.12), (1047.0, 0.5)];
        let effects = [
            (Cue::Jump, chirp(&[(220.0, 520.0, 0.14)])?),
            (Cue::Coin, chirp(&[(988.0, 988.0, 0.06), (1319.0, 1319.0, 0.2)])?),
            (Cue::Stomp, chirp(&[(300.0, 80.0, 0.12)])?),
            (Cue::Spring, chirp(&[(150.0, 900.0, 0.3)])?),
            (Cue::Fall, chirp(&[(440.0, 60.0, 0.45)])?),
            (Cue::Finish, chirp(&fanfare.map(|(pitch, seconds)| (pitch, pitch, seconds)))?),
        ];
        Ok(Self { audio: Audio::open(), effects })
    }

    pub fn play(&self, cues: &[(Cue, Vec2)]) {
        for (_, effect) in
            self.effects.iter().filter(|(own, _)| cues.iter().any(|(cue, _)| cue == own))
        {
            effect.play(&self.audio);
        }
    }
}
