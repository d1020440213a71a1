//! A range of an open file or of memory, with a read position of its own.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone)]
enum Bytes {
    File(Arc<Mutex<File>>),
    Memory(Arc<dyn AsRef<[u8]> + Send + Sync>),
}

#[derive(Clone)]
pub(super) struct Region {
    bytes: Bytes,
    start: u64,
    pub length: u64,
    position: u64,
}

impl Region {
    pub fn of_file(file: File, length: u64) -> Self {
        Self { bytes: Bytes::File(Arc::new(Mutex::new(file))), start: 0, length, position: 0 }
    }

    pub fn of_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        let length = bytes.as_ref().len() as u64;
        Self { bytes: Bytes::Memory(Arc::new(bytes)), start: 0, length, position: 0 }
    }

    /// Returns a subrange, clamped to this region.
    #[cfg(feature = "audio")]
    pub fn part(&self, offset: u64, length: u64) -> Self {
        let offset = offset.min(self.length);
        let length = length.min(self.length - offset);
        Self { bytes: self.bytes.clone(), start: self.start + offset, length, position: 0 }
    }

    #[cfg(feature = "audio")]
    pub fn into_stream(self) -> crate::file::Stream {
        crate::file::Stream { length: self.length, reader: Box::new(self) }
    }
}

impl Read for Region {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.length.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        let (buffer, at) = (&mut buffer[..count], self.start + self.position.min(self.length));
        let count = match &self.bytes {
            Bytes::File(file) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(at))?;
                file.read(buffer)?
            }
            Bytes::Memory(bytes) => {
                (**bytes).as_ref().get(at as usize..).unwrap_or_default().read(buffer)?
            }
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Region {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = position_after(to, self.position, self.length)?;
        Ok(self.position)
    }
}

pub(super) fn position_after(seek: SeekFrom, position: u64, length: u64) -> io::Result<u64> {
    let position = match seek {
        SeekFrom::Start(offset) => Some(offset),
        SeekFrom::End(offset) => length.checked_add_signed(offset),
        SeekFrom::Current(offset) => position.checked_add_signed(offset),
    };
    position.ok_or_else(|| io::ErrorKind::InvalidInput.into())
}
