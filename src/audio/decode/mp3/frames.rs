//! Walks an MP3 stream from frame to frame, and over the gaps that damage leaves.
//!
//! A header has few fixed bits and no checksum, so it counts only if others follow it.

use std::ops::Range;

use super::header::{Format, Header, Info};
use crate::audio::decode::{Source, signature, tags};
use crate::error::Result;

/// So many headers in a row do not come about by chance.
const NEW_STREAM_HEADERS: usize = 4;
/// Fewer do where the format is known.
const KNOWN_STREAM_HEADERS: usize = 2;

/// Whether `count` headers of `format` follow each other from `at`, or fewer whose frames end the
/// file or come before a tag.
fn is_run(source: &mut Source, mut at: u64, format: Format, count: usize) -> Result<bool> {
    for seen in 0..count {
        match Header::at(source, at)? {
            Some(header) if header.format == format => at += header.bytes,
            // The file may be cut within a frame.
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
    /// Bytes that are no frames. More frames may follow, or the stream's end.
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
    /// The bit rate, while all frames have had the same.
    constant_kilobits: Option<u64>,
    /// Whether the stream has ended within a frame.
    pub is_cut: bool,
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
            is_cut: false,
            has_ended: false,
        })
    }

    /// Whether the stream so far has just the length in bytes that it declares.
    pub fn has_declared_bytes(&self) -> bool {
        self.info.bytes == Some(self.at - self.start)
    }

    /// How many frames the latest gap had, by its length. That is exact at a constant bit rate.
    /// Otherwise the shorter of the frames beside it is the measure, which errs towards too many.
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

    /// The header at `at`, if that is a frame of this stream's sound.
    fn header(&self, source: &mut Source, at: u64) -> Result<Option<Header>> {
        let header = Header::at(source, at)?.filter(|header| header.format == self.format);
        let Some(header) = header else { return Ok(None) };
        Ok(Info::at(source, at, header)?.is_none().then_some(header))
    }

    /// The first place from `from` on where this stream goes on, or something else starts.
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
            // Its bit rate is damaged if no other frame has that, or if another leads to the next.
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
            self.is_cut = next < start + header.bytes && self.header(source, next)?.is_none();
            self.has_ended = self.is_cut;
            return Ok((!self.is_cut).then_some(Step::Gap(start..next)));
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
