//! Reads the little-endian values of an Aseprite file.

use std::io::Read;

use cna_llgl::Rectangle;
use cna_llgl::anyhow::{Context, Result, ensure};

/// The bytes that are yet to be read.
pub(super) struct Input<'a>(pub &'a [u8]);

impl<'a> Input<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let left = self.0.len();
        let taken = self.0.split_off(..count);
        taken
            .with_context(|| format!("the file is truncated: expected {count} bytes, found {left}"))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into()?)
    }

    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    pub fn word(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn short(&mut self) -> Result<i32> {
        Ok(self.array().map(i16::from_le_bytes)?.into())
    }

    pub fn dword(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn long(&mut self) -> Result<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn string(&mut self) -> Result<String> {
        let length = self.word()?;
        Ok(String::from_utf8_lossy(self.take(length.into())?).into_owned())
    }

    pub fn rectangle(&mut self) -> Result<Rectangle> {
        Ok(Rectangle::new(self.long()?, self.long()?, self.long()?.max(0), self.long()?.max(0)))
    }

    /// Reads a frame or a chunk, which starts with a length that includes the length field.
    pub fn block(&mut self) -> Result<Self> {
        let length = self.dword()? as usize;
        self.take(length.saturating_sub(4)).map(Self)
    }

    /// Decompresses the remaining bytes, which must expand to exactly `length` bytes.
    pub fn inflate(&self, length: usize) -> Result<Vec<u8>> {
        let mut bytes: Vec<u8> = Vec::new();
        let mut decoder = flate2::read::ZlibDecoder::new(self.0).take(length as u64 + 1);
        decoder.read_to_end(&mut bytes).context("the compressed pixels are corrupt")?;
        ensure!(bytes.len() == length, "the pixel data has {} bytes, not {length}", bytes.len());
        Ok(bytes)
    }
}
