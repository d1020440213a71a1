//! Random access to a deflated file, so that a compressed song can stream from an archive.
//!
//! Deflate can only be decoded forwards. So the decoder's state is kept at intervals, and a read far
//! from the last one starts at the checkpoint before it.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZError, MZFlush};

use super::region::{Region, position_after};

const BLOCK_BYTES: usize = 1 << 17;
/// A checkpoint takes 43 KiB, which is 1% of the data between two checkpoints.
const BLOCKS_PER_CHECKPOINT: u64 = 32;

/// The decoder at the start of a block.
#[derive(Clone)]
pub(super) struct Cursor {
    state: Box<InflateState>,
    packed_offset: u64,
    block: u64,
}

/// The checkpoints that all readers of one file share. The first is at block `BLOCKS_PER_CHECKPOINT`.
pub(super) type Checkpoints = Arc<Mutex<Vec<Cursor>>>;

pub(super) struct Inflater {
    packed: Region,
    length: u64,
    position: u64,
    checkpoints: Checkpoints,
    cursor: Cursor,
    /// The last two blocks and their numbers, since the audio demuxers often seek back a little.
    recent: [Option<(u64, Vec<u8>)>; 2],
}

impl Cursor {
    fn start() -> Self {
        Self { state: InflateState::new_boxed(DataFormat::Raw), packed_offset: 0, block: 0 }
    }
}

impl Inflater {
    pub fn new(packed: Region, length: u64, checkpoints: Checkpoints) -> Self {
        Self {
            packed,
            length,
            position: 0,
            checkpoints,
            cursor: Cursor::start(),
            recent: [None, None],
        }
    }

    fn block(&mut self, number: u64) -> io::Result<&[u8]> {
        let slot = (number % 2) as usize;
        if self.recent[slot].as_ref().is_none_or(|(own, _)| *own != number) {
            self.go_near(number);
            while self.cursor.block <= number {
                self.decode_block().inspect_err(|_| self.cursor = Cursor::start())?;
            }
        }
        Ok(self.recent[slot].as_ref().map_or(&[], |(_, bytes)| bytes))
    }

    fn go_near(&mut self, number: u64) {
        let checkpoints = self.checkpoints.lock().unwrap_or_else(PoisonError::into_inner);
        let nearest = checkpoints.iter().rfind(|checkpoint| checkpoint.block <= number);
        if !(nearest.map_or(0, |nearest| nearest.block)..=number).contains(&self.cursor.block) {
            self.cursor = nearest.cloned().unwrap_or_else(Cursor::start);
        }
    }

    fn decode_block(&mut self) -> io::Result<()> {
        let cursor = &mut self.cursor;
        let left = self.length - cursor.block * BLOCK_BYTES as u64;
        let mut bytes = vec![0; left.min(BLOCK_BYTES as u64) as usize];
        let (mut input, mut filled) = (vec![0; BLOCK_BYTES / 2], 0);
        while filled < bytes.len() {
            self.packed.seek(SeekFrom::Start(cursor.packed_offset))?;
            let count = self.packed.read(&mut input)?;
            let step =
                inflate(&mut cursor.state, &input[..count], &mut bytes[filled..], MZFlush::None);
            if step.status == Err(MZError::Data) || step.bytes_consumed + step.bytes_written == 0 {
                return Err(io::Error::other("its compressed data is damaged"));
            }
            cursor.packed_offset += step.bytes_consumed as u64;
            filled += step.bytes_written;
        }
        self.recent[(cursor.block % 2) as usize] = Some((cursor.block, bytes));
        cursor.block += 1;
        let mut checkpoints = self.checkpoints.lock().unwrap_or_else(PoisonError::into_inner);
        if cursor.block == (checkpoints.len() as u64 + 1) * BLOCKS_PER_CHECKPOINT {
            checkpoints.push(cursor.clone());
        }
        Ok(())
    }
}

impl Read for Inflater {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.length {
            return Ok(0);
        }
        let (number, offset) =
            (self.position / BLOCK_BYTES as u64, self.position as usize % BLOCK_BYTES);
        let count = (&self.block(number)?[offset..]).read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Inflater {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = position_after(to, self.position, self.length)?;
        Ok(self.position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_in_any_order_give_the_original_bytes() {
        let mut random = fastrand::Rng::with_seed(3);
        let phrase: Vec<u8> = (0..20_011).map(|_| random.u8(..)).collect();
        let mut original = phrase.repeat(450);
        original.chunks_mut(997).for_each(|chunk| chunk[0] = random.u8(..));
        let packed = Region::of_bytes(miniz_oxide::deflate::compress_to_vec(&original, 1));
        let checkpoints = Checkpoints::default();
        for _ in 0..2 {
            let mut reader =
                Inflater::new(packed.clone(), original.len() as u64, checkpoints.clone());
            let last = original.len() - 200_000;
            for at in [last, 0].into_iter().chain((0..4).map(|_| random.usize(..last))) {
                let mut bytes = vec![0; 200_000];
                reader.seek(SeekFrom::Start(at as u64)).unwrap();
                reader.read_exact(&mut bytes).unwrap();
                assert!(bytes == original[at..][..200_000], "at {at}");
            }
        }
        assert_eq!(checkpoints.lock().unwrap().len(), 2);

        let mut cut =
            Inflater::new(packed.part(0, 30_000), original.len() as u64, Checkpoints::default());
        assert!(cut.read_to_end(&mut Vec::new()).unwrap_err().to_string().contains("damaged"));
    }
}
