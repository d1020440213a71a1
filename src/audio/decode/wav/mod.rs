//! WAV and RF64 files: PCM, floats, A-law, µ-law and ADPCM.

mod chunks;
mod format;

use std::ops::Range;

use self::chunks::Chunks;
use self::format::Format;
use super::codec::{Codec, packet};
use super::{Block, Part, Source};
use crate::error::Result;

pub(super) fn starts(bytes: &[u8]) -> bool {
    bytes.get(8..12) == Some(b"WAVE") && matches!(&bytes[..4], b"RIFF" | b"RF64" | b"BW64")
}

struct Wav {
    format: Format,
    codec: Codec,
    /// The samples that are still to be read.
    data: Range<u64>,
    frames_left: u64,
    loop_frames: Option<Range<usize>>,
    end: u64,
}

pub(super) fn open(source: &mut Source, at: u64) -> Result<Box<dyn Part>> {
    let Chunks { format, data, fact_frames, loop_frames, end } = Chunks::read(source, at)?;
    let format = Format::parse(&format)?;
    let stored = format.frames_in(data.end - data.start);
    // `fact` says how much of the last block is padding. A count outside the last block is stale.
    let in_last_block = |&frames: &u64| frames <= stored && stored - frames < format.block_frames;
    let frames_left = fact_frames.filter(|&frames| frames > 0).filter(in_last_block);
    let (codec, frames_left) = (Codec::new(&format.parameters)?, frames_left.unwrap_or(stored));
    Ok(Box::new(Wav { format, codec, data, frames_left, loop_frames, end }))
}

impl Part for Wav {
    fn read(&mut self, source: &mut Source) -> Result<Option<Block>> {
        if self.frames_left == 0 {
            return Ok(None);
        }
        let Format { block_bytes, block_frames, packet_blocks, sample_rate, .. } = self.format;
        let blocks = self.frames_left.div_ceil(block_frames).min(packet_blocks);
        let length = (blocks * block_bytes).min(self.data.end - self.data.start);
        let mut bytes = source.bytes(self.data.start, length as usize)?.to_vec();
        // The last block of ADPCM may be short, and the codec accepts only complete blocks.
        bytes.resize((blocks * block_bytes) as usize, 0);
        let mut frames = self.codec.decode(&packet(&bytes, blocks * block_frames))?;
        let count = self.frames_left.min(blocks * block_frames);
        frames.truncate(count as usize);
        (self.data.start, self.frames_left) = (self.data.start + length, self.frames_left - count);
        Ok(Some(Block { frames, sample_rate }))
    }

    fn measure(&mut self, _: &mut Source) -> Result<f64> {
        Ok(self.frames_left as f64 / f64::from(self.format.sample_rate))
    }

    fn end(&self) -> u64 {
        self.end
    }

    fn loop_frames(&self) -> Option<Range<usize>> {
        self.loop_frames.clone()
    }
}
