//! `SoundEffect` and `Song`.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::adpcm;
use super::input::XnbInput;
use super::object::XnbValue;
use crate::error::{Result, bail, ensure};
use crate::fallible::try_collect;

/// As for any sound effect.
const MAX_FRAMES: usize = 1 << 26;

/// The decoded samples of an XNB sound effect.
///
/// It needs neither a sound device nor the cargo feature `audio`. Clones share the samples.
#[derive(Clone)]
pub struct SoundData {
    samples: Arc<Vec<f32>>,
    channels: u32,
    sample_rate: u32,
    loop_frames: Range<usize>,
}

impl XnbValue for SoundData {}

impl SoundData {
    /// The interleaved samples, from −1 to 1. A 16-bit sample is divided by 32,768.
    pub fn samples(&self) -> &[f32] {
        &self.samples
    }

    /// The number of channels: 1 or 2.
    pub fn channels(&self) -> u32 {
        self.channels
    }

    /// The sample rate in Hz.
    pub fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    /// The loop region, in frames. It is never empty, and is the whole sound if the file has no loop points.
    pub fn loop_frames(&self) -> Range<usize> {
        self.loop_frames.clone()
    }
}

impl fmt::Debug for SoundData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frames = self.samples.len() / self.channels as usize;
        write!(f, "SoundData({frames} frames of {} at {} Hz)", self.channels, self.sample_rate)
    }
}

pub(super) fn check_frames(frames: usize) -> Result<()> {
    ensure!(frames > 0, Content, "the sound has no samples");
    ensure!(
        frames <= MAX_FRAMES,
        OutOfRange,
        "a sound effect of {frames} frames is over the limit of {MAX_FRAMES}"
    );
    Ok(())
}

fn pcm<const N: usize>(
    data: &[u8],
    channels: usize,
    value: fn([u8; N]) -> f32,
) -> Result<Vec<f32>> {
    let frames = data.len() / N / channels;
    check_frames(frames)?;
    try_collect(data.as_chunks().0[..frames * channels].iter().map(|&bytes| {
        let sample = value(bytes);
        ensure!(sample.is_finite(), Content, "the sound is damaged: a sample is {sample}");
        Ok(sample)
    }))
}

/// The format is Windows' `WAVEFORMATEX`.
pub(super) fn read_effect(input: &mut XnbInput<'_>) -> Result<SoundData> {
    const EXTENSIBLE: u16 = 0xFFFE;
    input.refuse_xbox("a sound")?;
    let (format, data) = (input.counted_bytes()?, input.counted_bytes()?);
    let [loop_start, loop_length, _milliseconds]: [u32; 3] =
        [input.read()?, input.read()?, input.read()?];
    ensure!(format.len() >= 16, Content, "a sound's format has {} of its 16 bytes", format.len());
    let words: Vec<u16> =
        format.as_chunks().0.iter().take(1024).map(|&w| u16::from_le_bytes(w)).collect();
    let tag = if words[0] == EXTENSIBLE { *words.get(12).unwrap_or(&EXTENSIBLE) } else { words[0] };
    let (channels, block_bytes, bits) = (usize::from(words[1]), usize::from(words[6]), words[7]);
    let sample_rate = u32::from(words[2]) | u32::from(words[3]) << 16;
    ensure!(
        matches!(channels, 1 | 2),
        OutOfRange,
        "{channels} channels are outside the limit of 1 to 2"
    );
    let samples = match (tag, bits) {
        (1, 8) => pcm(data, channels, |[byte]| (f32::from(byte) - 128.0) / 128.0)?,
        (1, 16) => pcm(data, channels, |bytes| f32::from(i16::from_le_bytes(bytes)) / 32768.0)?,
        (1, 24) => pcm(data, channels, |[a, b, c]| {
            i32::from_le_bytes([0, a, b, c]) as f32 / 2_147_483_648.0
        })?,
        (1, 32) => pcm(data, channels, |bytes| i32::from_le_bytes(bytes) as f32 / 2_147_483_648.0)?,
        (3, 32) => pcm(data, channels, f32::from_le_bytes)?,
        (2, _) => {
            adpcm::microsoft(data, channels, block_bytes, words.get(11..).unwrap_or_default())?
        }
        (0x11, _) => adpcm::ima(data, channels, block_bytes)?,
        _ => bail!(
            Unsupported,
            "WAVE format {tag:#x} with {bits} bits is not supported; build the sound as PCM or ADPCM"
        ),
    };
    let frames = samples.len() / channels;
    let looped = loop_start as usize..frames.min(loop_start as usize + loop_length as usize);
    let loop_frames = if looped.is_empty() { 0..frames } else { looped };
    Ok(SoundData {
        samples: Arc::new(samples),
        channels: channels as u32,
        sample_rate,
        loop_frames,
    })
}

/// A song's XNB file only names the file that is played.
#[derive(Clone)]
pub(in crate::content) struct SongFile(
    #[cfg_attr(not(feature = "audio"), allow(dead_code))] pub super::XnbReference,
);

impl XnbValue for SongFile {}

/// Reads a song's file name. The duration that follows, with or without a reader's index, is not needed.
pub(super) fn read_song(input: &mut XnbInput<'_>) -> Result<SongFile> {
    let Some(name) = input.reference()? else { bail!(Content, "the song names no file") };
    Ok(SongFile(name))
}
