//! A FLAC stream (RFC 9639).
//!
//! A frame does not say how long it is. It ends where its checksum comes out right and the next
//! frame's header follows.

mod header;

use std::ops::Range;

use symphonia::core::checksum::Crc16Ansi;
use symphonia::core::io::Monitor;

use self::header::{Format, Header, MAX_HEADER_BYTES, STREAM_INFO_BYTES, StreamInfo};
use super::codec::{Codec, cut_short, packet};
use super::source::big_endian;
use super::{Block, Part, Source, check_sample_rate, signature, tags};
use crate::error::{Error, Result, error};

/// The signature, and the header of the block that must come first.
pub(super) fn starts(bytes: &[u8]) -> bool {
    matches!(bytes, [b'f', b'L', b'a', b'C', 0 | 0x80, 0, 0, 34, ..])
}

fn bad_frame(at: u64) -> Error {
    error!(Content, "the sound is damaged: a frame at byte {at} is bad or missing")
}

fn header_at(source: &mut Source, at: u64, stream: Format) -> Result<Option<Header>> {
    Ok(Header::parse(source.bytes(at, MAX_HEADER_BYTES)?, stream))
}

struct Flac {
    info: StreamInfo,
    codec: Option<(Format, Codec)>,
    /// Where the next frame starts, or the stream has ended.
    at: u64,
    next: Option<Header>,
    frames_read: u64,
    /// Whether the latest block is shorter than the one before, as only a stream's last may be.
    is_closed: bool,
}

pub(super) fn open(source: &mut Source, start: u64) -> Result<Box<dyn Part>> {
    let info = source.array::<STREAM_INFO_BYTES>(start + 8)?.ok_or_else(cut_short)?;
    let (info, mut at) = (StreamInfo::parse(info), start + 4);
    loop {
        let [kind, length @ ..] = source.array::<4>(at)?.ok_or_else(cut_short)?;
        at += 4 + big_endian(&length);
        if kind & 0x80 != 0 {
            break;
        }
    }
    // A stream that was cut from another may start with any number, but only right here.
    if header_at(source, at, info.format)?.is_none() {
        let first = source.find(at..u64::MAX, b"\xFF", |source, at| {
            Ok(header_at(source, at, info.format)?
                .is_some_and(|header| header.format == info.format && header.number == 0))
        })?;
        at = match first {
            Some(first) => first,
            None if at + MAX_HEADER_BYTES as u64 <= source.end => return Err(bad_frame(at)),
            None if at == source.end && info.frames == 0 => at,
            None => return Err(cut_short()),
        };
    }
    let next = header_at(source, at, info.format)?;
    Ok(Box::new(Flac { info, codec: None, at, next, frames_read: 0, is_closed: false }))
}

impl Flac {
    fn next_frame(&mut self, source: &mut Source) -> Result<Option<(Header, Range<u64>)>> {
        let Some(header) = self.next.take() else { return Ok(None) };
        check_sample_rate(header.format.sample_rate)?;
        let (start, stream) = (self.at, self.info.format);
        let (mut crc, mut summed, mut next) = (Crc16Ansi::new(0), start, None);
        let reach = start + 1..start + header.max_frame_bytes();
        let end = source.find(reach, b"\xFF", |source, at| {
            next = header_at(source, at, stream)?.filter(|next| next.follows(&header));
            if next.is_some() {
                crc.process_buf_bytes(source.bytes(summed, (at - summed) as usize)?);
                summed = at;
            }
            Ok(next.is_some() && crc.crc() == 0)
        })?;
        self.frames_read += header.block_frames;
        if let Some((end, next)) = end.zip(next) {
            self.is_closed = !next.is_variable && next.block_frames < header.block_frames;
            (self.at, self.next) = (end, Some(next));
        } else {
            self.at = self.end_of_last_frame(source, &header)?;
        }
        Ok(Some((header, start..self.at)))
    }

    /// No frame comes right after the one at `self.at`, so it is the last or there is damage.
    fn end_of_last_frame(&self, source: &mut Source, header: &Header) -> Result<u64> {
        let (start, stream) = (self.at, self.info.format);
        let is_later = |source: &mut Source, at: u64| {
            let later = header_at(source, at, stream)?;
            Ok(later.is_some_and(|later| later.format == header.format && later.number > 0))
        };
        let limit = source.find(start + 1..u64::MAX, b"RBOfI\xFF", |source, at| {
            Ok(signature(source, at)?.is_some()
                || tags::is_id3v2(source, at)?
                || is_later(source, at)?)
        })?;
        if let Some(limit) = limit
            && is_later(source, limit)?
        {
            return Err(bad_frame(start));
        }
        let length = (limit.unwrap_or(source.end) - start).min(header.max_frame_bytes());
        // The checksum can come out right by chance, so the longest such frame is taken. The
        // decoder stops at its true end.
        let (mut crc, mut end) = (Crc16Ansi::new(0), None);
        for (&byte, after) in source.bytes(start, length as usize)?.iter().zip(start + 1..) {
            crc.process_byte(byte);
            end = if crc.crc() == 0 { Some(after) } else { end };
        }
        end.ok_or_else(cut_short)
    }

    /// A stream may declare more than it has if its encoder has shown that nothing is missing.
    fn check_length(&mut self, source: &mut Source) -> Result<()> {
        let (declared, found) = (self.info.frames, self.frames_read);
        let codec = self.codec.as_mut();
        if found < declared {
            if !self.is_closed && !codec.is_some_and(|(_, codec)| codec.has_matched_checksum()) {
                return Err(cut_short());
            }
            source
                .warn(format_args!("the header declares {declared} frames, and there are {found}"));
        }
        // With no length to go by, what is left of a frame tells of a cut.
        let is_cut = declared == 0 && !self.is_closed && source.has(self.at, b"\xFF")?;
        if is_cut { Err(cut_short()) } else { Ok(()) }
    }
}

impl Part for Flac {
    fn read(&mut self, source: &mut Source) -> Result<Option<Block>> {
        let Some((Header { format, block_frames, .. }, bytes)) = self.next_frame(source)? else {
            return self.check_length(source).map(|()| None);
        };
        let codec = match &mut self.codec {
            Some((current, codec)) if *current == format => codec,
            other => &mut other.insert((format, Codec::new(&self.info.parameters(format))?)).1,
        };
        let bytes = source.bytes(bytes.start, (bytes.end - bytes.start) as usize)?;
        let frames = codec.decode(&packet(bytes, block_frames))?;
        Ok(Some(Block { frames, sample_rate: format.sample_rate }))
    }

    fn measure(&mut self, source: &mut Source) -> Result<f64> {
        let (mut seconds, mut frames, mut rate) = (0.0, 0, self.info.format.sample_rate.max(1));
        while let Some((header, _)) = self.next_frame(source)? {
            if header.format.sample_rate != rate {
                seconds += std::mem::take(&mut frames) as f64 / f64::from(rate);
                rate = header.format.sample_rate;
            }
            frames += header.block_frames;
        }
        Ok(seconds + frames as f64 / f64::from(rate))
    }

    fn end(&self) -> u64 {
        self.at
    }
}
