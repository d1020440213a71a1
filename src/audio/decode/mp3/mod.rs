//! An MP3 stream. MP3 has no reliable checksums, so damage is never an error: lost frames become silence of the
//! same length.

mod frames;
mod header;

use std::ops::Range;

use kira::Frame;
use symphonia::core::codecs::audio::{AudioCodecParameters, well_known::CODEC_ID_MP3};

pub(super) use self::frames::starts;
use self::frames::{Frames, Step};
use self::header::Header;
use super::codec::{Codec, packet, truncated};
use super::{Block, Part, Source};
use crate::error::Result;

/// The frames that a stream declares but lacks, to be distributed over its gaps by length.
#[derive(Clone, Copy)]
struct Losses {
    frames: u64,
    gap_bytes: u64,
}

struct Mp3 {
    frames: Frames,
    codec: Codec,
    /// The losses in the remaining gaps. They are counted at the first gap, and are `Some(None)` if the stream has
    /// no usable frame count.
    losses: Option<Option<Losses>>,
    lost_frames: u64,
    silent_frames_due: u64,
    delay_left: usize,
    /// The latest samples, held back because they are padding if the stream ends here.
    held: Vec<Frame>,
    has_ended: bool,
}

/// Opens a stream. `run` is the offset of the first run of valid frames at or after `from`.
pub(super) fn open(source: &mut Source, from: u64, run: u64) -> Result<Box<dyn Part>> {
    let header = Header::at(source, run)?.ok_or_else(truncated)?;
    // Early damage may keep the first frames from forming a run.
    let first = Header::at(source, from)?.filter(|first| first.format == header.format);
    let frames = Frames::new(source, first.map_or(run, |_| from), first.unwrap_or(header))?;
    Ok(Box::new(Mp3 {
        codec: Codec::new(AudioCodecParameters::new().for_codec(CODEC_ID_MP3))?,
        losses: None,
        lost_frames: 0,
        silent_frames_due: 0,
        delay_left: frames.info.delay as usize,
        held: Vec::new(),
        has_ended: false,
        frames,
    }))
}

impl Mp3 {
    /// Counts the lost frames by scanning on from the first gap, which is `gap_bytes` long.
    fn count_losses(&self, source: &mut Source, mut gap_bytes: u64) -> Result<Option<Losses>> {
        let Some(declared) = self.frames.info.frames else { return Ok(None) };
        let mut ahead = self.frames.clone();
        while let Some(step) = ahead.next(source)? {
            if let Step::Gap(gap) = step {
                gap_bytes += gap.end - gap.start;
            }
        }
        // Bytes may have been dropped as well as overwritten, but it is implausible that more were dropped than
        // remain.
        let most = gap_bytes / ahead.format.frame_lengths()[0] + ahead.count;
        let frames = declared.checked_sub(ahead.count).filter(|&frames| frames <= most);
        Ok(frames.filter(|_| !ahead.is_truncated).map(|frames| Losses { frames, gap_bytes }))
    }

    fn frames_lost_in(&mut self, source: &mut Source, gap: &Range<u64>) -> Result<u64> {
        let (bytes, goes_on) = (gap.end - gap.start, self.frames.goes_on(source)?);
        if self.losses.is_none() {
            self.losses = Some(self.count_losses(source, bytes)?);
        }
        let lost = match self.losses.as_mut().and_then(Option::as_mut) {
            Some(losses) => {
                let share = bytes as f64 / losses.gap_bytes.max(bytes) as f64;
                let lost = (losses.frames as f64 * share).round() as u64;
                losses.frames -= lost;
                losses.gap_bytes = losses.gap_bytes.saturating_sub(bytes);
                // Frames that are missing after the last bytes were truncated, so they do not become silence.
                if goes_on { lost } else { lost.min(bytes / self.frames.format.frame_lengths()[0]) }
            }
            None if goes_on => self.frames.estimate_frames_in(source, gap)?,
            None => 0,
        };
        self.lost_frames += lost;
        Ok(lost)
    }

    /// The number of padding samples at the end of a finished stream.
    fn padding(&self) -> u64 {
        let is_whole = self.frames.info.frames == Some(self.frames.count + self.lost_frames);
        if is_whole || self.frames.has_declared_bytes() { self.frames.info.padding } else { 0 }
    }

    fn warn_of_loss(&self, source: &mut Source, at: u64, frames: u64) {
        let format = self.frames.format;
        let milliseconds = frames * format.samples() * 1000 / u64::from(format.sample_rate);
        source.warn(format_args!("damage at byte {at} is played as {milliseconds} ms of silence"));
    }

    /// The next frame's samples, with the encoder's delay and padding.
    fn next_samples(&mut self, source: &mut Source) -> Result<Option<Vec<Frame>>> {
        let samples = self.frames.format.samples();
        while self.silent_frames_due == 0 {
            let (at, lost) = match self.frames.next(source)? {
                None => return Ok(None),
                Some(Step::Gap(gap)) => (gap.start, self.frames_lost_in(source, &gap)?),
                Some(Step::Frame(frame)) => {
                    let bytes = source.bytes(frame.start, (frame.end - frame.start) as usize)?;
                    match self.codec.decode(&packet(bytes, samples)) {
                        Ok(decoded) => return Ok(Some(decoded)),
                        Err(_) => (frame.start, 1),
                    }
                }
            };
            if lost > 0 {
                // The bit reservoir is invalid after a gap.
                self.codec.reset();
                self.warn_of_loss(source, at, lost);
            } else if self.frames.goes_on(source)? {
                source.warn(format_args!("the stray bytes from byte {at} on are skipped"));
            }
            self.silent_frames_due = lost;
        }
        self.silent_frames_due -= 1;
        Ok(Some(vec![Frame::ZERO; samples as usize]))
    }
}

impl Part for Mp3 {
    fn read(&mut self, source: &mut Source) -> Result<Option<Block>> {
        if self.has_ended {
            return Ok(None);
        }
        let mut frames = std::mem::take(&mut self.held);
        let padding = if let Some(samples) = self.next_samples(source)? {
            let delay = self.delay_left.min(samples.len());
            self.delay_left -= delay;
            frames.extend_from_slice(&samples[delay..]);
            self.frames.info.padding
        } else {
            self.has_ended = true;
            let found = self.frames.count + self.lost_frames;
            if let Some(declared) = self.frames.info.frames.filter(|&declared| declared > found) {
                source.warn(format_args!(
                    "the header declares {declared} MPEG frames, and there are {found}"
                ));
            } else if self.frames.is_truncated {
                source.warn(format_args!("the last MPEG frame is truncated"));
            }
            self.padding()
        };
        self.held = frames.split_off(frames.len().saturating_sub(padding as usize));
        Ok(Some(Block { frames, sample_rate: self.frames.format.sample_rate }))
    }

    fn measure(&mut self, source: &mut Source) -> Result<f64> {
        while let Some(step) = self.frames.next(source)? {
            if let Step::Gap(gap) = step {
                self.frames_lost_in(source, &gap)?;
            }
        }
        let Frames { format, info, count, .. } = self.frames;
        let samples = (count + self.lost_frames) * format.samples();
        let samples = samples.saturating_sub(info.delay + self.padding());
        Ok(samples as f64 / f64::from(format.sample_rate))
    }

    fn end(&self) -> u64 {
        self.frames.at
    }
}
