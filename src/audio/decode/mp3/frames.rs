//! Iterates over the frames of an MP3 stream, and over the gaps that damage leaves.
//!
//! A frame header has few fixed bits and no checksum, so it is trusted only if other headers follow it.

use std::ops::Range;

use super::header::{Format, Header, Info};
use crate::audio::decode::{Source, signature, tags};
use crate::error::Result;

/// This many consecutive valid headers do not occur by chance.
const NEW_STREAM_HEADERS: usize = 4;
/// Fewer headers are enough when the format is known.
const KNOWN_STREAM_HEADERS: usize = 2;

/// Whether `count` consecutive headers of `format` start at `at`. Fewer are enough if a tag or the end of the file
/// follows.
fn is_run(source: &mut Source, mut at: u64, format: Format, count: usize) -> Result<bool> {
    for seen in 0..count {
        match Header::at(source, at)? {
            Some(header) if header.format == format => at += header.bytes,
            // The file may be truncated within a frame.
            _ if seen > 1 && at + 4 > source.end => return Ok(true),
            _ => return Ok(seen > 0 && (at == source.end || tags::skip(source, at)? > at)),
        }
    }
    Ok(true)
}

pub(in crate::audio::decode) fn starts(source: &mut Source, at: u64) -> Result<bool> {
    let Some(header) = Header::at(source, at)? else { return Ok(false) };
    Ok(Info::at(source, at, header)?.is_some()
        || is_run(source, at, header.format, NEW_STREAM_HEADERS)?)
}

pub(super) enum Step {
    Frame(Range<u64>),
    /// Bytes that are not frames. More frames may follow, or the end of the stream.
    Gap(Range<u64>),
}

#[derive(Clone)]
pub(super) struct Frames {
    pub format: Format,
    pub info: Info,
    start: u64,
    pub at: u64,
    pub count: u64,
    last_frame_bytes: u64,
    /// The bit rate in kbit/s, as long as it has been constant.
    constant_kilobits: Option<u64>,
    /// Whether the stream has ended within a frame.
    pub is_truncated: bool,
    has_ended: bool,
}

impl Frames {
    pub fn new(source: &mut Source, start: u64, header: Header) -> Result<Self> {
        let info = Info::at(source, start, header)?;
        let at = if info.is_some() { start + header.bytes } else { start };
        Ok(Self {
            format: header.format,
            info: info.unwrap_or_default(),
            start,
            at,
            count: 0,
            last_frame_bytes: header.bytes,
            constant_kilobits: Some(header.kilobits),
            is_truncated: false,
            has_ended: false,
        })
    }

    /// Whether the bytes read so far match the length that the stream declares.
    pub fn has_declared_bytes(&self) -> bool {
        self.info.bytes == Some(self.at - self.start)
    }

    /// Estimates from its length how many frames the latest gap replaced. This is exact at a constant bit rate.
    /// Otherwise it divides by the shorter neighbouring frame, which tends to overestimate.
    pub fn estimate_frames_in(&self, source: &mut Source, gap: &Range<u64>) -> Result<u64> {
        let bytes = gap.end - gap.start;
        let next = Header::at(source, gap.end)?;
        let frame_bytes = match self.constant_kilobits {
            Some(kilobits) if next.is_none_or(|next| next.kilobits == kilobits) => {
                self.format.mean_bytes(kilobits)
            }
            _ => match Header::repaired(source, gap.start, self.format)? {
                Some(lost) if lost.bytes == bytes => return Ok(1),
                _ => next.map_or(u64::MAX, |next| next.bytes).min(self.last_frame_bytes) as f64,
            },
        };
        // A few stray bytes are not a frame.
        Ok((bytes as f64 / frame_bytes - 0.1).ceil() as u64)
    }

    /// The header at `at`, if it starts an audio frame of this stream.
    fn header(&self, source: &mut Source, at: u64) -> Result<Option<Header>> {
        let header = Header::at(source, at)?.filter(|header| header.format == self.format);
        let Some(header) = header else { return Ok(None) };
        Ok(Info::at(source, at, header)?.is_none().then_some(header))
    }

    /// The first offset at or after `from` where this stream resumes, or another stream or a tag starts.
    fn resynchronise(&self, source: &mut Source, from: u64) -> Result<u64> {
        let found = source.find(from..u64::MAX, b"RBOfI\xFF", |source, at| {
            Ok(is_run(source, at, self.format, KNOWN_STREAM_HEADERS)?
                || starts(source, at)?
                || signature(source, at)?.is_some()
                || tags::is_id3v2(source, at)?)
        })?;
        Ok(found.unwrap_or(source.end))
    }

    /// Where the next frame starts, if the one at `self.at` is not as long as its `header` says.
    fn true_end(&self, source: &mut Source, header: Header) -> Result<Option<u64>> {
        let (end, is_usual) =
            (self.at + header.bytes, self.constant_kilobits == Some(header.kilobits));
        let is_followed = end == source.end
            || Header::at(source, end)?.is_some_and(|next| next.format == self.format)
            || tags::skip(source, end)? > end;
        let mut lengths =
            self.format.frame_lengths().into_iter().flat_map(|bytes| [bytes, bytes + 1]);
        if !is_followed {
            let next = self.resynchronise(source, self.at + 1)?;
            if Header::repaired(source, end, self.format)?
                .is_some_and(|bad| end + bad.bytes == next)
            {
                return Ok(None);
            }
            // The bit rate field is damaged if no other frame has that rate, or if another rate would end at the
            // next frame.
            let is_odd = self.constant_kilobits.is_some() && self.count > 1
                || lengths.any(|bytes| self.at + bytes == next);
            let is_damaged = !is_usual && is_odd && self.header(source, next)?.is_some();
            return Ok((next < end || is_damaged).then_some(next));
        }
        // A damaged bit rate can also make a frame just as long as two.
        for bytes in lengths.take_while(|&bytes| !is_usual && bytes + 1 < header.bytes) {
            if is_run(source, self.at + bytes, self.format, NEW_STREAM_HEADERS)? {
                return Ok(Some(self.at + bytes));
            }
        }
        Ok(None)
    }

    pub fn next(&mut self, source: &mut Source) -> Result<Option<Step>> {
        // Another stream of the same format may follow, with nothing to mark its start.
        self.has_ended |= self.info.frames == Some(self.count) && self.has_declared_bytes();
        if self.has_ended {
            return Ok(None);
        }
        let start = tags::skip(source, self.at)?;
        let header = self.header(source, start)?;
        if header.is_none() && (start >= source.end || self.is_other_stream(source, start)?) {
            self.has_ended = true;
            return Ok(None);
        }
        self.at = start;
        let Some(header) = header else {
            self.at = self.resynchronise(source, start + 1)?;
            return Ok(Some(Step::Gap(start..self.at)));
        };
        if let Some(next) = self.true_end(source, header)? {
            self.at = next;
            self.is_truncated = next < start + header.bytes && self.header(source, next)?.is_none();
            self.has_ended = self.is_truncated;
            return Ok((!self.is_truncated).then_some(Step::Gap(start..next)));
        }
        let kilobits = self.constant_kilobits.filter(|&kilobits| kilobits == header.kilobits);
        self.constant_kilobits = if self.count == 0 { Some(header.kilobits) } else { kilobits };
        (self.count, self.last_frame_bytes) = (self.count + 1, header.bytes);
        self.at += header.bytes;
        Ok(Some(Step::Frame(start..self.at)))
    }

    fn is_other_stream(&self, source: &mut Source, at: u64) -> Result<bool> {
        Ok(starts(source, at)? || signature(source, at)?.is_some())
    }

    /// Whether a frame of this stream comes next.
    pub fn goes_on(&self, source: &mut Source) -> Result<bool> {
        let at = tags::skip(source, self.at)?;
        Ok(self.header(source, at)?.is_some())
    }
}
