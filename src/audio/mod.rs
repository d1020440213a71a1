//! Sound effects and music, in XNA's units.
//! Needs the feature `audio`.
//!
//! [`Audio`] is the mixer and its output device. A [`SoundEffect`] is decoded into memory and can play many times
//! at once. A [`Song`] is streamed by a [`MediaPlayer`]. Both load from WAV, Ogg Vorbis, MP3 and FLAC files, and
//! loading needs no `Audio`.
//!
//! ```
//! use cna_llgl::audio::{Audio, SoundEffect};
//!
//! // A game calls `Audio::open()`. This one mixes into memory.
//! let (audio, mut mixer) = Audio::offline(48_000)?;
//! let hum = SoundEffect::from_samples(&[0.5; 4800], 48_000, 1)?;
//! hum.play_with(&audio, 0.5, 0.0, -1.0)?;
//!
//! let mut frames = [[0.0; 2]; 100];
//! mixer.mix(&mut frames);
//! let [left, right] = frames[50];
//! assert!((left - 0.25).abs() < 1e-4 && right == 0.0);
//! # Ok::<(), cna_llgl::Error>(())
//! ```
//!
//! | Parameter | Range | Meaning |
//! |---|---|---|
//! | Volume | 0 to 1 | Linear gain |
//! | Pitch | −1 to 1 | Octaves. The speed changes with it |
//! | Pan | −1 to 1 | From left to right. The far side fades, and in a stereo sound its channel moves to the near side |

mod control;
mod decode;
mod dynamic;
mod effect;
mod engine;
mod instance;
mod output;
mod output_thread;
mod player;
mod resample;
mod song;
mod space;
mod stream;
mod voice;

pub use dynamic::DynamicSoundEffectInstance;
pub use effect::SoundEffect;
pub use engine::{Audio, MAX_SOUNDS};
pub use instance::{SoundEffectInstance, SoundState};
pub use output::OfflineMixer;
pub use player::MediaPlayer;
pub use song::Song;
pub use space::{AudioEmitter, AudioListener};
