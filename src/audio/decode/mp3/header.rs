//! The header of an MPEG Layer III frame, and the Xing or VBRI frame that may start a stream.

use crate::audio::decode::source::{Source, big_endian};
use crate::error::Result;

const MPEG1_KILOBITS: [u64; 14] = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const MPEG2_KILOBITS: [u64; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
/// The latency of an MP3 decoder's filter bank, in samples.
const DECODER_DELAY: u64 = 529;

/// What all frames of a stream have in common.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Format {
    pub sample_rate: u32,
    is_mono: bool,
}

impl Format {
    fn is_mpeg1(self) -> bool {
        self.sample_rate >= 32_000
    }

    /// The number of samples per channel in a frame.
    pub fn samples(self) -> u64 {
        if self.is_mpeg1() { 1152 } else { 576 }
    }

    fn kilobits(self) -> &'static [u64; 14] {
        if self.is_mpeg1() { &MPEG1_KILOBITS } else { &MPEG2_KILOBITS }
    }

    /// The mean length of a frame at this bit rate. Some frames have a byte of padding to reach it.
    pub fn mean_bytes(self, kilobits: u64) -> f64 {
        (self.samples() * kilobits * 125) as f64 / f64::from(self.sample_rate)
    }

    /// The length of an unpadded frame at each bit rate, in ascending order.
    pub fn frame_lengths(self) -> [u64; 14] {
        self.kilobits().map(|kilobits| self.mean_bytes(kilobits) as u64)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub format: Format,
    pub kilobits: u64,
    /// The length of the whole frame.
    pub bytes: u64,
}

impl Header {
    pub fn at(source: &mut Source, at: u64) -> Result<Option<Self>> {
        Ok(source.array(at)?.and_then(Self::parse))
    }

    /// Parses a damaged header at `at`, using only its bit rate and padding fields.
    pub fn repaired(source: &mut Source, at: u64, format: Format) -> Result<Option<Self>> {
        Ok(source.array(at + 2)?.and_then(|[rates]| Self::of(format, rates)))
    }

    fn parse([sync, kind, rates, mode]: [u8; 4]) -> Option<Self> {
        let halvings = match (sync, kind & 0xFE) {
            (0xFF, 0xFA) => 0,
            (0xFF, 0xF2) => 1,
            (0xFF, 0xE2) => 2,
            _ => return None,
        };
        let sample_rate = [44_100, 48_000, 32_000].get(usize::from(rates >> 2 & 3))? >> halvings;
        Self::of(Format { sample_rate, is_mono: mode >> 6 == 3 }, rates)
    }

    fn of(format: Format, rates: u8) -> Option<Self> {
        let kilobits = *format.kilobits().get(usize::from(rates >> 4).checked_sub(1)?)?;
        let bytes = format.mean_bytes(kilobits) as u64 + u64::from(rates >> 1 & 1);
        Some(Self { format, kilobits, bytes })
    }
}

/// The Xing or VBRI metadata that a stream's first frame may contain in place of audio.
#[derive(Clone, Copy, Default)]
pub(super) struct Info {
    /// The number of frames, excluding the metadata frame.
    pub frames: Option<u64>,
    /// The length of the stream, including the metadata frame.
    pub bytes: Option<u64>,
    /// The encoder delay at the start and the padding at the end, in samples.
    pub delay: u64,
    pub padding: u64,
}

impl Info {
    /// Returns `None` for an audio frame.
    pub fn at(source: &mut Source, at: u64, header: Header) -> Result<Option<Self>> {
        let frame = source.bytes(at, header.bytes as usize)?;
        let side_info = match (header.format.is_mpeg1(), header.format.is_mono) {
            (true, false) => 32,
            (false, true) => 9,
            _ => 17,
        };
        // The two bytes after the header may be a checksum.
        if !frame.get(6..4 + side_info).is_some_and(|side| side.iter().all(|&byte| byte == 0)) {
            return Ok(None);
        }
        Ok(Self::xing(&frame[4 + side_info..]).or_else(|| Self::vbri(frame.get(36..)?)))
    }

    fn xing(bytes: &[u8]) -> Option<Self> {
        let mut rest = bytes.strip_prefix(b"Xing").or_else(|| bytes.strip_prefix(b"Info"))?;
        let flags = big_endian(rest.split_off(..4)?);
        let [frames, bytes, _table, _quality] = [(1, 4), (2, 4), (4, 100), (8, 4)]
            .map(|(flag, length)| if flags & flag != 0 { rest.split_off(..length) } else { None });
        // An encoder that wrote to a pipe has left zeros.
        let [frames, bytes] = [frames, bytes].map(|field| field.map(big_endian).filter(|&n| n > 0));
        let is_lame = [b"LAME", b"Lavf", b"Lavc"].iter().any(|name| rest.starts_with(*name));
        let trims = rest.get(21..24).filter(|_| is_lame).map(big_endian);
        let delay = trims.map_or(0, |trims| (trims >> 12) + DECODER_DELAY);
        let padding = trims.map_or(0, |trims| (trims & 0xFFF).saturating_sub(DECODER_DELAY));
        Some(Self { frames, bytes, delay, padding })
    }

    fn vbri(bytes: &[u8]) -> Option<Self> {
        let fields = bytes.strip_prefix(b"VBRI")?.get(6..14)?;
        let [bytes, frames] = [&fields[..4], &fields[4..]].map(|field| Some(big_endian(field)));
        Some(Self { frames, bytes, ..Self::default() })
    }
}
