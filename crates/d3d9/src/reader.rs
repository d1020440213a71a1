//! A bounds-checked little-endian reader, and the limit on how much a file may expand when parsed.

use crate::error::{Result, bail, ensure};

/// Many offsets in a file can point at the same large item, so the file's length does not bound memory use.
const MAX_UNITS: usize = 1 << 22;

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// A reader of the same bytes, at an offset from their start.
    pub fn at(&self, offset: usize) -> Self {
        Self { bytes: self.bytes, position: offset }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.position..).unwrap_or_default()
    }

    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        let (start, length) = (self.position, self.bytes.len());
        let Some(bytes) = self.rest().get(..count) else {
            bail!(Damaged, "{count} bytes at offset {start} run past the end at {length}");
        };
        self.position += count;
        Ok(bytes)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.bytes(N).map(|bytes| std::array::from_fn(|index| bytes[index]))
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// A 32-bit offset, index or count.
    pub fn index(&mut self) -> Result<usize> {
        self.u32().map(|number| number as usize)
    }

    /// A 32-bit length, that many bytes, and padding to a multiple of 4.
    pub fn padded_bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.index()?;
        let bytes = self.bytes(length)?;
        self.position += length.wrapping_neg() % 4;
        Ok(bytes)
    }
}

/// Counts the items that have been created from a file.
#[derive(Default)]
pub(crate) struct Budget(usize);

impl Budget {
    pub fn spend(&mut self, units: usize) -> Result<()> {
        self.0 = self.0.saturating_add(units);
        ensure!(
            self.0 <= MAX_UNITS,
            Limit,
            "the effect expands to at least {} items when parsed; the limit is {MAX_UNITS}",
            self.0
        );
        Ok(())
    }

    /// The text before the first NUL.
    pub fn text(&mut self, bytes: &[u8]) -> Result<String> {
        let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
        self.spend(text.len() + 1)?;
        Ok(String::from_utf8_lossy(text).into_owned())
    }
}
