//! A WAV file's `fmt ` chunk, which is Windows' `WAVEFORMATEX`.

use symphonia::core::audio::{Channels, Position};
use symphonia::core::codecs::audio::{AudioCodecParameters, well_known as codecs};

use crate::audio::decode::check_sample_rate;
use crate::audio::decode::codec::unknown_codec;
use crate::audio::decode::source::little_endian;
use crate::error::{Result, ensure};

const PCM: u64 = 1;
const MICROSOFT_ADPCM: u64 = 2;
const FLOAT: u64 = 3;
const A_LAW: u64 = 6;
const MU_LAW: u64 = 7;
const IMA_ADPCM: u64 = 0x11;
const EXTENSIBLE: u64 = 0xFFFE;
const PACKET_FRAMES: u64 = 4096;

/// A block is one frame, except in ADPCM.
pub(super) struct Format {
    pub parameters: AudioCodecParameters,
    pub sample_rate: u32,
    pub block_bytes: u64,
    pub block_frames: u64,
    pub packet_blocks: u64,
    adpcm: Option<Adpcm>,
}

/// A block is a header with some whole frames, and then units of 4-bit samples.
#[derive(Clone, Copy)]
struct Adpcm {
    header_bytes: u64,
    header_frames: u64,
    unit_bytes: u64,
    unit_frames: u64,
}

impl Adpcm {
    fn of(tag: u64, channels: u64) -> Option<Self> {
        let (header, header_frames, unit_bytes) = match tag {
            MICROSOFT_ADPCM => (7, 2, 1),
            IMA_ADPCM => (4, 1, if channels == 1 { 1 } else { 4 * channels }),
            _ => return None,
        };
        let (header_bytes, unit_frames) = (header * channels, 2 * unit_bytes / channels);
        Some(Self { header_bytes, header_frames, unit_bytes, unit_frames })
    }

    fn frames_in(self, bytes: u64) -> u64 {
        let frames = |rest: u64| self.header_frames + rest / self.unit_bytes * self.unit_frames;
        bytes.checked_sub(self.header_bytes).map_or(0, frames)
    }
}

impl Format {
    pub fn parse(chunk: &[u8]) -> Result<Self> {
        let length = chunk.len();
        ensure!(length >= 16, Content, "the sound's format has {length} of its 16 bytes");
        let field = |at: usize, bytes: usize| chunk.get(at..at + bytes).map_or(0, little_endian);
        let (count, sample_rate, bits) = (field(2, 2), field(4, 4) as u32, field(14, 2));
        let (tag, mask) = match field(0, 2) {
            EXTENSIBLE => (field(24, 2), field(20, 4) as u32),
            tag => (tag, 0),
        };
        check_sample_rate(sample_rate)?;
        ensure!(count > 0, Content, "the file has no channels");
        let codec = match (tag, bits) {
            (PCM, 1..=8) => codecs::CODEC_ID_PCM_U8,
            (PCM, 9..=16) => codecs::CODEC_ID_PCM_S16LE,
            (PCM, 17..=24) => codecs::CODEC_ID_PCM_S24LE,
            (PCM, 25..=32) => codecs::CODEC_ID_PCM_S32LE,
            (FLOAT, 32) => codecs::CODEC_ID_PCM_F32LE,
            (FLOAT, 64) => codecs::CODEC_ID_PCM_F64LE,
            (A_LAW, 8) => codecs::CODEC_ID_PCM_ALAW,
            (MU_LAW, 8) => codecs::CODEC_ID_PCM_MULAW,
            (MICROSOFT_ADPCM, 4) => codecs::CODEC_ID_ADPCM_MS,
            (IMA_ADPCM, 4) => codecs::CODEC_ID_ADPCM_IMA_WAV,
            _ => return Err(unknown_codec(&format!("WAVE format {tag:#x} with {bits} bits"))),
        };
        let adpcm = Adpcm::of(tag, count);
        let block_bytes = if adpcm.is_some() { field(12, 2) } else { count * bits.div_ceil(8) };
        let block_frames = adpcm.map_or(1, |adpcm| adpcm.frames_in(block_bytes));
        ensure!(block_frames > 0, Content, "an ADPCM block of {block_bytes} bytes has no samples");
        let packet_blocks = PACKET_FRAMES.div_ceil(block_frames);
        let mut parameters = AudioCodecParameters::new();
        parameters
            .for_codec(codec)
            .with_sample_rate(sample_rate)
            .with_channels(channels(count as u32, mask)?)
            .with_frames_per_block(block_frames)
            .with_max_frames_per_packet(packet_blocks * block_frames);
        Ok(Self { parameters, sample_rate, block_bytes, block_frames, packet_blocks, adpcm })
    }

    pub fn frames_in(&self, bytes: u64) -> u64 {
        let last = self.adpcm.map_or(0, |adpcm| adpcm.frames_in(bytes % self.block_bytes));
        bytes / self.block_bytes * self.block_frames + last
    }
}

/// The channel layout from the WAVE channel mask, or the default layout if the mask does not match the channel
/// count.
fn channels(count: u32, mask: u32) -> Result<Channels> {
    let usual = match count {
        4 => 0x33,
        5 => 0x37,
        7 => 0x70F,
        8 => 0x63F,
        _ => 0,
    };
    let named = [mask, usual].into_iter().filter(|mask| mask.count_ones() == count);
    let positions = named.filter_map(Position::from_wave_channel_mask).next();
    let positions = positions.or_else(|| Position::from_count(count.min(32)));
    ensure!(positions.is_some(), OutOfRange, "{count} channels are outside the limit of 1 to 26");
    Ok(positions.map_or(Channels::None, Channels::Positioned))
}
