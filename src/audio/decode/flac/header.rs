//! FLAC's stream and frame headers (RFC 9639, sections 8.2 and 9.1).

use symphonia::core::checksum::Crc8Ccitt;
use symphonia::core::codecs::audio::{AudioCodecParameters, well_known::CODEC_ID_FLAC};
use symphonia::core::io::Monitor;

use crate::audio::decode::source::big_endian;

pub(super) const STREAM_INFO_BYTES: usize = 34;
pub(super) const MAX_HEADER_BYTES: usize = 16;

/// The sample format, which may change from one FLAC frame to the next.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Format {
    pub sample_rate: u32,
    pub channels: u64,
    pub bits: u64,
}

pub(super) struct StreamInfo {
    pub format: Format,
    /// The total number of sample frames, or 0 if the encoder did not know it.
    pub frames: u64,
    md5: [u8; 16],
}

impl StreamInfo {
    pub fn parse(bytes: [u8; STREAM_INFO_BYTES]) -> Self {
        let (fields, md5) = (big_endian(&bytes[10..18]), std::array::from_fn(|i| bytes[18 + i]));
        let (channels, bits) = ((fields >> 41 & 7) + 1, (fields >> 36 & 31) + 1);
        let format = Format { sample_rate: (fields >> 44) as u32, channels, bits };
        Self { format, frames: fields & ((1 << 36) - 1), md5 }
    }

    /// Returns the parameters of a decoder for FLAC frames in `format`, of any block size.
    pub fn parameters(&self, Format { channels, bits, .. }: Format) -> AudioCodecParameters {
        // The decoder does not use the sample rate, and rejects some valid ones.
        let fields = 48_000 << 44 | (channels - 1) << 41 | (bits - 1) << 36;
        let info = [&[0, 16, 0xFF, 0xFF][..], &[0; 6], &fields.to_be_bytes(), &self.md5].concat();
        let mut parameters = AudioCodecParameters::new();
        parameters.for_codec(CODEC_ID_FLAC).with_extra_data(info.into());
        parameters
    }
}

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub format: Format,
    /// The block size: the number of sample frames in this FLAC frame.
    pub block_frames: u64,
    /// Whether the block size is variable. If so, `number` counts sample frames; otherwise it counts blocks.
    pub is_variable: bool,
    pub number: u64,
}

impl Header {
    /// Parses a frame header. Fields that it omits are taken from `stream`.
    pub fn parse(bytes: &[u8], stream: Format) -> Option<Self> {
        let &[0xFF, sync @ (0xF8 | 0xF9), sizes, layout, lead, ..] = bytes else { return None };
        let mut length = 5;
        let mut take = |count: usize| {
            length += count;
            bytes.get(length - count..length)
        };
        // The frame number has a UTF-8-style variable-length encoding.
        let number = match lead.leading_ones() {
            0 => lead.into(),
            ones @ 2..=7 => take(ones as usize - 1)?
                .iter()
                .fold(u64::from(lead) & 0x7F >> ones, |number, &byte| {
                    number << 6 | u64::from(byte & 0x3F)
                }),
            _ => return None,
        };
        let block_frames = match sizes >> 4 {
            0 => return None,
            1 => 192,
            code @ 2..=5 => 144 << code,
            6 => big_endian(take(1)?) + 1,
            7 => big_endian(take(2)?) + 1,
            code => 1 << code,
        };
        let sample_rate = match sizes & 15 {
            0 => stream.sample_rate,
            code @ 1..=11 => [
                88_200, 176_400, 192_000, 8000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000,
                96_000,
            ][usize::from(code) - 1],
            12 => big_endian(take(1)?) as u32 * 1000,
            13 => big_endian(take(2)?) as u32,
            14 => big_endian(take(2)?) as u32 * 10,
            _ => return None,
        };
        let channels = match layout >> 4 {
            code @ 0..=7 => u64::from(code) + 1,
            8..=10 => 2,
            _ => return None,
        };
        let bits = [stream.bits, 8, 12, 0, 16, 20, 24, 32][usize::from(layout >> 1 & 7)];
        take(1)?;
        let mut crc = Crc8Ccitt::new(0);
        crc.process_buf_bytes(&bytes[..length]);
        let format = Format { sample_rate, channels, bits };
        let is_valid = crc.crc() == 0 && bits > 0 && layout & 1 == 0;
        is_valid.then_some(Self { format, block_frames, is_variable: sync == 0xF9, number })
    }

    /// Whether this frame directly follows `previous`. Encoders from before 2007 count sample frames without
    /// setting the variable block size flag.
    pub fn follows(&self, previous: &Self) -> bool {
        let step = self.number.wrapping_sub(previous.number);
        step == previous.block_frames || step == 1 && !previous.is_variable
    }

    /// An upper bound on the frame's size: four times its uncompressed size, which no encoder exceeds.
    pub fn max_frame_bytes(&self) -> u64 {
        self.block_frames * self.format.channels * self.format.bits / 2 + 1024
    }
}
