//! Sound: mixed offline and checked against arithmetic, and once through ALSA or WASAPI.

#![cfg(feature = "audio")]

#[cfg_attr(windows, path = "wasapi.rs")]
mod card;
#[cfg(target_os = "linux")]
#[path = "../common/child.rs"]
mod child;
mod damage;
mod dynamic;
mod effects;
mod files;
mod lengths;
mod parts;
mod songs;
mod space;
#[path = "../common/tool.rs"]
mod tool;
mod warnings;

use std::f32::consts::TAU;

use cna_llgl::audio::*;
use cna_llgl::{ErrorKind, Result};

const RATE: u32 = 48_000;

fn offline() -> (Audio, OfflineMixer) {
    Audio::offline(RATE).unwrap()
}

fn mix(mixer: &mut OfflineMixer, count: usize) -> Vec<[f32; 2]> {
    let mut frames = vec![[9.0; 2]; count];
    // In buffers, as a sound card asks.
    frames.chunks_mut(480).for_each(|buffer| mixer.mix(buffer));
    frames
}

/// The output frame after any parameter ramp has finished.
fn settled(mixer: &mut OfflineMixer) -> [f32; 2] {
    mix(mixer, 1440)[1439]
}

fn constant(value: f32, frames: usize) -> SoundEffect {
    SoundEffect::from_samples(&vec![value; frames], RATE, 1).unwrap()
}

fn sine(hertz: f32, rate: u32, index: usize) -> f32 {
    0.5 * (TAU * (f64::from(hertz) * index as f64 / f64::from(rate)).fract() as f32).sin()
}

/// A WAV file. Format 1 is integers, and 3 floats.
fn wav(format: u16, channels: u16, rate: u32, bits: u16, data: &[u8]) -> Vec<u8> {
    let (frame, length) = (channels * bits / 8, data.len() as u32);
    let (short, long) = (|n: u16| n.to_le_bytes().to_vec(), |n: u32| n.to_le_bytes().to_vec());
    let head = [
        b"RIFF".to_vec(),
        long(36 + length),
        b"WAVEfmt ".to_vec(),
        long(16),
        short(format),
        short(channels),
    ];
    let rest = [
        long(rate),
        long(rate * u32::from(frame)),
        short(frame),
        short(bits),
        b"data".to_vec(),
        long(length),
    ];
    [&head.concat(), &rest.concat(), data].concat()
}

#[track_caller]
fn assert_near(actual: [f32; 2], expected: [f32; 2]) {
    let is_near = (0..2).all(|side| (actual[side] - expected[side]).abs() <= 1e-3);
    assert!(is_near, "got {actual:?}, expected {expected:?}");
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}
