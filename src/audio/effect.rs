//! Sound effects, which are decoded into memory.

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
        "a sound effect of {frames} frames or more is over the limit of {MAX_FRAMES}; load it as a Song"
    );
    Ok(())
}

fn at_rate(frames: usize, from: u32, to: u32) -> usize {
    (frames as f64 * f64::from(to) / f64::from(from)).round() as usize
}

/// Concatenates runs of frames, resampling to the highest of their rates to avoid aliasing.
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

/// A short sound, decoded into memory. Clones share the samples, and it can be loaded on any thread.
///
/// It has at most 67,108,864 frames, which is 23 minutes at 48,000 Hz. More than two channels are
/// mixed down to two.
#[derive(Clone)]
pub struct SoundEffect {
    pub(super) frames: Arc<[Frame]>,
    pub(super) sample_rate: u32,
    /// The loop region, or `None` to loop the whole sound.
    pub(crate) loop_frames: Option<Range<usize>>,
}

impl SoundEffect {
    /// Loads a WAV, Ogg Vorbis, MP3 or FLAC file. The format is detected from the contents, not the extension.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes), or if the file is unreadable or over 2 GiB. The message starts with
    /// the path.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        file::load(path, |bytes| Self::decode(Source::from_bytes(bytes.into()).named(path)))
    }

    /// Decodes a WAV, Ogg Vorbis, MP3 or FLAC file from memory.
    ///
    /// Tags and wrong lengths in the header are tolerated. A truncated WAV or MP3 ends early, and damage within an
    /// MP3 becomes silence of the same length; both log a warning.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) for an unsupported format, a file with no samples, a truncated Ogg
    ///   or FLAC file, or damage in any format but MP3.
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
                        |_| error!(OutOfMemory, "cannot allocate memory for the sound's samples");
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

    /// Creates a sound from samples from −1 to 1, at `sample_rate` Hz. Stereo samples are interleaved, left first.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless there are 1 or 2 channels and the rate
    ///   is 1,000 to 768,000 Hz, or if the sound is too long.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `samples` is empty, a sample is not finite, or
    ///   the last frame lacks its right channel.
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
            "{count} samples are not a positive multiple of the channel count, {channels}"
        );
        check_length(count / channels)?;
        check_finite(samples)?;
        let mut frames: Vec<Frame> = try_with_capacity(count / channels)?;
        frames.extend(
            samples.chunks_exact(channels).map(|frame| Frame::new(frame[0], frame[channels - 1])),
        );
        Ok(Self { frames: frames.into(), sample_rate, loop_frames: None })
    }

    /// The duration at pitch 0.
    pub fn duration(&self) -> Duration {
        Duration::from_secs_f64(self.frames.len() as f64 / f64::from(self.sample_rate))
    }

    /// The sample rate in Hz. If the rate changes within the file, this is the highest.
    pub fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    /// Plays the sound once, fire and forget.
    ///
    /// Returns `false`, and plays nothing, if [`MAX_SOUNDS`](super::MAX_SOUNDS) effects are already playing.
    pub fn play(&self, audio: &Audio) -> bool {
        audio.engine().start(Feed::Effect(self.clone()), Settings::default()).is_some()
    }

    /// Like [`play`](Self::play), with a volume (0 to 1), a pitch (−1 to 1 octaves) and a pan (−1 left to 1 right).
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if the volume, pitch or pan is outside its range.
    pub fn play_with(&self, audio: &Audio, volume: f32, pitch: f32, pan: f32) -> Result<bool> {
        let settings = Settings { volume, pitch, pan, ..Settings::default() }.checked()?;
        Ok(audio.engine().start(Feed::Effect(self.clone()), settings).is_some())
    }

    /// Like [`play`](Self::play), positioned in 3D.
    ///
    /// The position is fixed for the whole sound. To follow a moving emitter or listener, use
    /// [`SoundEffectInstance::apply_3d`].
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

    /// Creates an instance of the sound that can be adjusted, looped, paused and stopped. It starts stopped.
    pub fn create_instance(&self, audio: &Audio) -> SoundEffectInstance {
        SoundEffectInstance::new(Feed::Effect(self.clone()), audio.clone())
    }
}

impl fmt::Debug for SoundEffect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SoundEffect({} frames at {} Hz)", self.frames.len(), self.sample_rate)
    }
}
