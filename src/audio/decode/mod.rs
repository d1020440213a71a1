//! Decodes a sound file into stereo frames, a block at a time.
//!
//! A file is one or more parts, with tags before, between and after them. A part is a whole WAV,
//! FLAC or MP3 stream, or one link of a chained Ogg, and has a format of its own.
//!
//! Symphonia decodes the packets, but the demuxing is done here. Its demuxers trust a header's lengths over the
//! file, and silently skip damage, which shortens the sound.

mod codec;
mod flac;
mod mp3;
mod ogg;
mod source;
mod tags;
mod wav;

use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use kira::Frame;

pub(super) use self::source::Source;
use crate::error::{Result, ensure, error};
use crate::unwind::catch_panic;

const SAMPLE_RATES: RangeInclusive<u32> = 1000..=768_000;
const DECODER_PANICKED: &str = "the sound is damaged: its decoder panicked";
const FORMATS: &str = "WAV, Ogg Vorbis, MP3 or FLAC";
/// The most junk bytes allowed between a file's leading tags and its audio.
const MAX_LEADING_BYTES: u64 = 1 << 20;
/// A block has at least this many frames, unless the sound ends or its rate changes.
const BLOCK_FRAMES: usize = 4096;

pub(super) fn check_sample_rate(rate: u32) -> Result<()> {
    let (low, high) = SAMPLE_RATES.into_inner();
    ensure!(
        SAMPLE_RATES.contains(&rate),
        OutOfRange,
        "a sample rate of {rate} Hz is outside the limit of {low} to {high}"
    );
    Ok(())
}

pub(super) fn check_finite(samples: &[f32]) -> Result<()> {
    match samples.iter().find(|sample| !sample.is_finite()) {
        Some(sample) => Err(error!(InvalidArgument, "a sample of {sample} is not finite")),
        None => Ok(()),
    }
}

/// Decoded frames with one sample rate.
pub(super) struct Block {
    pub frames: Vec<Frame>,
    pub sample_rate: u32,
}

trait Part: Send {
    /// Decodes the next packet, which may have no frames. Returns `None` at the end of the part.
    fn read(&mut self, source: &mut Source) -> Result<Option<Block>>;

    /// Scans the whole part without decoding, and returns its duration in seconds.
    fn measure(&mut self, source: &mut Source) -> Result<f64>;

    /// The file offset of the part's end. Valid only once the end has been reached.
    fn end(&self) -> u64;

    /// The loop region that the file declares, in frames.
    fn loop_frames(&self) -> Option<Range<usize>> {
        None
    }
}

type Open = fn(&mut Source, u64) -> Result<Box<dyn Part>>;

/// Returns the function that opens the part whose signature is at `at`. MP3 has no signature.
fn signature(source: &mut Source, at: u64) -> Result<Option<Open>> {
    Ok(match source.bytes(at, 12)? {
        bytes if wav::starts(bytes) => Some(wav::open),
        bytes if ogg::starts(bytes) => Some(ogg::open),
        bytes if flac::starts(bytes) => Some(flac::open),
        _ => None,
    })
}

/// Opens the first part at or after `from`, if one starts within `reach` bytes of the last tag.
fn next_part(source: &mut Source, mut from: u64, reach: u64) -> Result<Option<Box<dyn Part>>> {
    loop {
        from = tags::skip(source, from)?;
        let found = source.find(from..from.saturating_add(reach), b"RBOfI\xFF", |source, at| {
            Ok(signature(source, at)?.is_some()
                || tags::is_id3v2(source, at)?
                || mp3::starts(source, at)?)
        })?;
        let Some(at) = found else { return Ok(None) };
        if let Some(open) = signature(source, at)? {
            return open(source, at).map(Some);
        }
        if !tags::is_id3v2(source, at)? {
            return mp3::open(source, from, at).map(Some);
        }
        from = at;
    }
}

pub(super) struct Decoder {
    source: Source,
    /// `None` at the end of the file.
    part: Option<Box<dyn Part>>,
    /// The read-ahead result that ended the previous block.
    ahead: Option<Result<Option<Block>>>,
    has_frames: bool,
}

impl Decoder {
    pub fn new(mut source: Source) -> Result<Self> {
        crate::file::check_content(source.bytes(0, 64)?)?;
        tags::cut_trailing(&mut source)?;
        let part = catch_panic(DECODER_PANICKED, || next_part(&mut source, 0, MAX_LEADING_BYTES))?;
        ensure!(part.is_some(), Content, "this is not {FORMATS} in a supported format");
        Ok(Self { source, part, ahead: None, has_frames: false })
    }

    /// The loop region that the file declares, in frames. Call this before the first `read`.
    pub fn loop_frames(&self) -> Option<Range<usize>> {
        self.part.as_ref()?.loop_frames()
    }

    /// Returns at least one frame, or `None` at the end. An error is returned only after the frames that precede
    /// it.
    pub fn read(&mut self) -> Result<Option<Block>> {
        let Some(mut block) = self.ahead.take().unwrap_or_else(|| self.read_packet())? else {
            ensure!(self.has_frames, Content, "the file has no samples");
            return Ok(None);
        };
        while block.frames.len() < BLOCK_FRAMES && self.ahead.is_none() {
            match self.read_packet() {
                Ok(Some(next)) if next.sample_rate == block.sample_rate => {
                    block.frames.extend(next.frames)
                }
                other => self.ahead = Some(other),
            }
        }
        self.has_frames = true;
        Ok(Some(block))
    }

    fn read_packet(&mut self) -> Result<Option<Block>> {
        catch_panic(DECODER_PANICKED, || {
            while let Some(part) = &mut self.part {
                match part.read(&mut self.source)? {
                    Some(block) if block.frames.is_empty() => {}
                    Some(block) => return Ok(Some(block)),
                    None => self.part = next_part(&mut self.source, part.end(), u64::MAX)?,
                }
            }
            Ok(None)
        })
    }

    /// Computes the duration by scanning the packets, without decoding them.
    pub fn duration(mut self) -> Result<Duration> {
        catch_panic(DECODER_PANICKED, || {
            let mut seconds = 0.0;
            while let Some(part) = &mut self.part {
                seconds += part.measure(&mut self.source)?;
                self.part = next_part(&mut self.source, part.end(), u64::MAX)?;
            }
            Duration::try_from_secs_f64(seconds)
                .map_err(|_| error!(Content, "the sound is damaged: it declares {seconds} s"))
        })
    }
}
