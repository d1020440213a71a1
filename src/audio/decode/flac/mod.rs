//! A FLAC stream (RFC 9639).
//!
//! A frame does not store its length. It ends where its CRC matches and the next frame's header follows.

mod header;

use std::ops::Range;

use symphonia::core::checksum::Crc16Ansi;
use symphonia::core::io::Monitor;

use self::header::{Format, Header, MAX_HEADER_BYTES, STREAM_INFO_BYTES, StreamInfo};
use super::codec::{Codec, packet, truncated};
use super::source::big_endian;
use super::{Block, Part, Source, check_sample_rate, signature, tags};
use crate::error::{Error, Result, error};

/// Whether `bytes` start with the FLAC signature and the header of the STREAMINFO block.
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
    /// The offset of the next frame, or of the end of the stream.
    at: u64,
    next: Option<Header>,
    frames_read: u64,
    /// Whether the latest block is shorter than the previous one, which only the last block of a stream may be.
    has_short_block: bool,
}

pub(super) fn open(source: &mut Source, start: u64) -> Result<Box<dyn Part>> {
    let info = source.array::<STREAM_INFO_BYTES>(start + 8)?.ok_or_else(truncated)?;
    let (info, mut at) = (StreamInfo::parse(info), start + 4);
    loop {
        let [kind, length @ ..] = source.array::<4>(at)?.ok_or_else(truncated)?;
        at += 4 + big_endian(&length);
        if kind & 0x80 != 0 {
            break;
        }
    }
    // An excerpt of another stream may start at any frame number, but only directly after the metadata.
    if header_at(source, at, info.format)?.is_none() {
        let first = source.find(at..u64::MAX, b"\xFF", |source, at| {
            Ok(header_at(source, at, info.format)?
                .is_some_and(|header| header.format == info.format && header.number == 0))
        })?;
        at = match first {
            Some(first) => first,
            None if at + MAX_HEADER_BYTES as u64 <= source.end => return Err(bad_frame(at)),
            None if at == source.end && info.frames == 0 => at,
            None => return Err(truncated()),
        };
    }
    let next = header_at(source, at, info.format)?;
    Ok(Box::new(Flac { info, codec: None, at, next, frames_read: 0, has_short_block: false }))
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
            self.has_short_block = !next.is_variable && next.block_frames < header.block_frames;
            (self.at, self.next) = (end, Some(next));
        } else {
            self.at = self.end_of_last_frame(source, &header)?;
        }
        Ok(Some((header, start..self.at)))
    }

    /// Finds the end of the frame at `self.at` when no frame follows it: either it is the last, or the stream is
    /// damaged.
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
        // The CRC can match by chance, so the longest match is used. The decoder stops at the frame's true end.
        let (mut crc, mut end) = (Crc16Ansi::new(0), None);
        for (&byte, after) in source.bytes(start, length as usize)?.iter().zip(start + 1..) {
            crc.process_byte(byte);
            end = if crc.crc() == 0 { Some(after) } else { end };
        }
        end.ok_or_else(truncated)
    }

    /// Checks for truncation. The header may overstate the length if a short last block or the MD5 sum proves that
    /// nothing is missing.
    fn check_length(&mut self, source: &mut Source) -> Result<()> {
        let (declared, found) = (self.info.frames, self.frames_read);
        let codec = self.codec.as_mut();
        if found < declared {
            if !self.has_short_block
                && !codec.is_some_and(|(_, codec)| codec.has_matched_checksum())
            {
                return Err(truncated());
            }
            source
                .warn(format_args!("the header declares {declared} frames, and there are {found}"));
        }
        // With no declared length, a leftover sync byte indicates truncation.
        let is_truncated =
            declared == 0 && !self.has_short_block && source.has(self.at, b"\xFF")?;
        if is_truncated { Err(truncated()) } else { Ok(()) }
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
