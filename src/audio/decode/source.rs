//! The bytes of a sound file, in memory or on disk, read at any offset.

use std::fmt;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::Result;
use crate::file::{self, ReadSeek, Stream};

const WINDOW_BYTES: usize = 1 << 16;
/// Keeps a badly damaged file from flooding the log.
const MAX_WARNINGS: u32 = 8;

/// Clones share the file, but read independently.
#[derive(Clone)]
pub(in crate::audio) struct Source {
    file: Option<Arc<Mutex<Box<dyn ReadSeek>>>>,
    /// The buffered bytes from `window_start` on. With no file, this is the whole source.
    window: Arc<[u8]>,
    window_start: u64,
    name: Arc<str>,
    warnings_left: u32,
    pub(super) file_bytes: u64,
    /// The offset where the trailing tags start. Nothing is read past it.
    pub(super) end: u64,
}

impl Source {
    pub fn from_bytes(bytes: Arc<[u8]>) -> Self {
        let length = bytes.len() as u64;
        Self {
            file: None,
            window: bytes,
            window_start: 0,
            name: format!("a sound of {length} bytes").into(),
            warnings_left: MAX_WARNINGS,
            file_bytes: length,
            end: length,
        }
    }

    pub fn from_stream(Stream { reader, length }: Stream) -> Self {
        Self {
            file: Some(Arc::new(Mutex::new(reader))),
            file_bytes: length,
            end: length,
            ..Self::from_bytes(Arc::default())
        }
    }

    /// Prefixes warnings with `path`.
    pub fn named(self, path: &Path) -> Self {
        Self { name: path.display().to_string().into(), ..self }
    }

    /// Suppresses warnings, for a pass over a file whose warnings another pass logs.
    pub fn without_warnings(self) -> Self {
        Self { warnings_left: 0, ..self }
    }

    pub(super) fn warn(&mut self, message: fmt::Arguments<'_>) {
        if let Some(left) = self.warnings_left.checked_sub(1) {
            self.warnings_left = left;
            log::warn!("{}: {message}", self.name);
        }
    }

    /// `count` bytes from `at`, or as many as there are before the end.
    pub(super) fn bytes(&mut self, at: u64, count: usize) -> Result<&[u8]> {
        let count = self.end.saturating_sub(at).min(count as u64) as usize;
        if count == 0 {
            return Ok(&[]);
        }
        let window_end = self.window_start + self.window.len() as u64;
        if let Some(file) = &self.file
            && (at < self.window_start || at + count as u64 > window_end)
        {
            // Readers look ahead and then come back, so the window starts a little earlier.
            let start = at.saturating_sub(WINDOW_BYTES as u64 / 4);
            let end = self.file_bytes.min(at + (count + WINDOW_BYTES) as u64);
            let mut window = vec![0; (end - start) as usize];
            let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
            let read = file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut window));
            read.map_err(file::unreadable)?;
            (self.window, self.window_start) = (window.into(), start);
        }
        Ok(&self.window[(at - self.window_start) as usize..][..count])
    }

    /// Returns `None` if fewer than `N` bytes remain.
    pub(super) fn array<const N: usize>(&mut self, at: u64) -> Result<Option<[u8; N]>> {
        Ok(self.bytes(at, N)?.try_into().ok())
    }

    pub(super) fn has(&mut self, at: u64, bytes: &[u8]) -> Result<bool> {
        Ok(self.bytes(at, bytes.len())? == bytes)
    }

    /// The first offset in `range` that has one of the bytes `firsts` and passes `test`.
    pub(super) fn find(
        &mut self,
        range: Range<u64>,
        firsts: &[u8],
        mut test: impl FnMut(&mut Self, u64) -> Result<bool>,
    ) -> Result<Option<u64>> {
        let mut is_first = [false; 256];
        firsts.iter().for_each(|&byte| is_first[usize::from(byte)] = true);
        let (mut at, end) = (range.start, range.end.min(self.end));
        while at < end {
            let bytes = self.bytes(at, (end - at).min(4096) as usize)?;
            let Some(offset) = bytes.iter().position(|&byte| is_first[usize::from(byte)]) else {
                at += bytes.len() as u64;
                continue;
            };
            at += offset as u64;
            if test(self, at)? {
                return Ok(Some(at));
            }
            at += 1;
        }
        Ok(None)
    }
}

/// Decodes a little-endian integer of up to 8 bytes.
pub(super) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Decodes a big-endian integer of up to 8 bytes.
pub(super) fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
