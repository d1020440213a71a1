//! A sound that is held in memory.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use kira::Frame;

use super::decode::{Block, Decoder, Source, check_finite, check_sample_rate};
use super::resample::{Next, Resampler};
use super::space::Spatial;
use super::voice::{Feed, Settings};
use super::{Audio, AudioEmitter, AudioListener, SoundEffectInstance};
use crate::error::{Result, ensure, error};
use crate::fallible::try_with_capacity;
use crate::file;

/// 512 MiB of frames, which is 23 minutes at 48,000 Hz.
const MAX_FRAMES: usize = 1 << 26;

fn check_length(frames: usize) -> Result<()> {
    ensure!(
        frames <= MAX_FRAMES,
        OutOfRange,
        "a sound effect of {frames} frames or more is past the limit of {MAX_FRAMES}; load it as a Song"
    );
    Ok(())
}

fn at_rate(frames: usize, from: u32, to: u32) -> usize {
    (frames as f64 * f64::from(to) / f64::from(from)).round() as usize
}

/// One or more runs as one, at the highest of their rates so that nothing aliases.
fn join(mut runs: Vec<Block>) -> Result<Block> {
    if runs.len() == 1 {
        return Ok(runs.remove(0));
    }
    let sample_rate = runs.iter().map(|run| run.sample_rate).max().unwrap_or_default();
    let total =
        runs.iter().map(|run| at_rate(run.frames.len(), run.sample_rate, sample_rate)).sum();
    check_length(total)?;
    let mut frames: Vec<Frame> = try_with_capacity(total)?;
    let mut input = runs
        .iter()
        .flat_map(|run| run.frames.iter().map(|&frame| Next::Frame(frame, run.sample_rate.into())));
    let (mut resampler, seconds) = (Resampler::new(), f64::from(sample_rate).recip());
    frames.resize_with(total, || resampler.sample(seconds, || input.next().unwrap_or(Next::End)));
    Ok(Block { frames, sample_rate })
}

/// A short sound, decoded once. Clones share its samples, and it can be loaded on any thread.
///
/// It has at most 67,108,864 frames, which is 23 minutes at 48,000 Hz. More than two channels are
/// mixed down to two.
#[derive(Clone)]
pub struct SoundEffect {
    pub(super) frames: Arc<[Frame]>,
    pub(super) sample_rate: u32,
    /// Those that repeat, if they are not all.
    pub(crate) loop_frames: Option<Range<usize>>,
}

impl SoundEffect {
    /// Loads a WAV, Ogg Vorbis, MP3 or FLAC file. Its contents say which, and not its name.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes), with the path in the message, and
    /// [`Content`](crate::ErrorKind::Content) if it cannot be read.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        file::load(path, |bytes| Self::decode(Source::from_bytes(bytes.into()).named(path)))
    }

    /// Decodes the bytes of such a file.
    ///
    /// Tags and the lengths in its header make no difference. A WAV or MP3 ends where its file does,
    /// and damage within an MP3 becomes silence of the same length; each is logged as a warning.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if they are of another kind or have no samples, for
    ///   an Ogg or FLAC that is cut short, and for damage in anything but an MP3.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the sound is too long, or its sample rate
    ///   is outside 1,000 to 768,000 Hz.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::decode(Source::from_bytes(bytes.into()))
    }

    fn decode(source: Source) -> Result<Self> {
        let mut decoder = Decoder::new(source)?;
        let marked = decoder.loop_frames();
        let (mut runs, mut count): (Vec<Block>, usize) = Default::default();
        while let Some(block) = decoder.read()? {
            count += block.frames.len();
            check_length(count)?;
            match runs.last_mut().filter(|run| run.sample_rate == block.sample_rate) {
                Some(run) => {
                    let no_room =
                        |_| error!(OutOfMemory, "there is no memory for the sound's samples");
                    run.frames.try_reserve(block.frames.len()).map_err(no_room)?;
                    run.frames.extend(block.frames);
                }
                None => runs.push(block),
            }
        }
        let first_rate = runs[0].sample_rate;
        let Block { frames, sample_rate } = join(runs)?;
        let place = |frame: usize| at_rate(frame, first_rate, sample_rate).min(frames.len());
        let loop_frames = marked.map(|marked| place(marked.start)..place(marked.end));
        let loop_frames = loop_frames.filter(|frames| !frames.is_empty());
        Ok(Self { frames: frames.into(), sample_rate, loop_frames })
    }

    /// A sound of samples from −1 to 1. With 2 `channels`, left and right take turns.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless there are 1 or 2 channels and the rate
    ///   is 1,000 to 768,000 Hz, or if the sound is too long.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if there is no sample, one is not
    ///   finite, or the last frame lacks its right channel.
    pub fn from_samples(samples: &[f32], sample_rate: u32, channels: u32) -> Result<Self> {
        check_sample_rate(sample_rate)?;
        ensure!(
            matches!(channels, 1 | 2),
            OutOfRange,
            "{channels} channels are outside the limit of 1 to 2"
        );
        let (count, channels) = (samples.len(), channels as usize);
        ensure!(
            count > 0 && count.is_multiple_of(channels),
            InvalidArgument,
            "{count} samples are not one or more whole frames of {channels}"
        );
        check_length(count / channels)?;
        check_finite(samples)?;
        let mut frames: Vec<Frame> = try_with_capacity(count / channels)?;
        frames.extend(
            samples.chunks_exact(channels).map(|frame| Frame::new(frame[0], frame[channels - 1])),
        );
        Ok(Self { frames: frames.into(), sample_rate, loop_frames: None })
    }

    /// How long it lasts at pitch 0.
    pub fn duration(&self) -> Duration {
        Duration::from_secs_f64(self.frames.len() as f64 / f64::from(self.sample_rate))
    }

    /// Frames a second. If the rate changes within its file, this is the highest.
    pub fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    /// Plays it once, to its end, with nothing to keep. Returns false, and plays nothing, while
    /// [`MAX_SOUNDS`](super::MAX_SOUNDS) are playing.
    pub fn play(&self, audio: &Audio) -> bool {
        audio.engine().start(Feed::Effect(self.clone()), Settings::default()).is_some()
    }

    /// Like [`play`](Self::play), in the [module's units](super).
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if one of the three is outside its range.
    pub fn play_with(&self, audio: &Audio, volume: f32, pitch: f32, pan: f32) -> Result<bool> {
        let settings = Settings { volume, pitch, pan, ..Settings::default() }.checked()?;
        Ok(audio.engine().start(Feed::Effect(self.clone()), settings).is_some())
    }

    /// Like [`play`](Self::play), for a sound that comes from a place and is over before that has
    /// moved far. For a longer one, use [`SoundEffectInstance::apply_3d`].
    ///
    /// # Errors
    ///
    /// As for [`SoundEffectInstance::apply_3d`].
    pub fn play_3d(
        &self,
        audio: &Audio,
        listener: &AudioListener,
        emitter: &AudioEmitter,
    ) -> Result<bool> {
        let settings =
            Settings { spatial: Some(Spatial::new(listener, emitter)?), ..Settings::default() };
        Ok(audio.engine().start(Feed::Effect(self.clone()), settings).is_some())
    }

    /// One playing of it that can be changed, looped, paused and stopped. It starts stopped.
    pub fn create_instance(&self, audio: &Audio) -> SoundEffectInstance {
        SoundEffectInstance::new(Feed::Effect(self.clone()), audio.clone())
    }
}

impl fmt::Debug for SoundEffect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SoundEffect({} frames at {} Hz)", self.frames.len(), self.sample_rate)
    }
}
