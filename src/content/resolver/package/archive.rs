//! The files of a zip archive, and the limits that reject a zip bomb.

use std::io::{BufReader, Read};
use std::sync::Arc;

use zip::read::{ZipArchiveMetadata, ZipFileEntry};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive, ZipReadOptions};

use super::region::Region;
use crate::error::{Error, Result, ensure, error};
use crate::fallible::try_with_capacity;
use crate::file::{self, MAX_FILE_BYTES};

const MAX_ENTRIES: usize = 1 << 20;
/// The highest compression ratio allowed for a file or an archive, beyond a fixed allowance. A blank texture
/// compresses 1,000 to 1, as a bomb does, so a ratio alone cannot tell them apart.
const MAX_RATIO: u64 = 100;
const FREE_FILE_BYTES: u64 = 256 << 20;
const FREE_ARCHIVE_BYTES: u64 = 4 << 30;

pub(super) struct Archive {
    bytes: Region,
    directory: Arc<ZipArchiveMetadata>,
    #[cfg(feature = "audio")]
    checkpoints: std::sync::Mutex<std::collections::HashMap<usize, super::inflater::Checkpoints>>,
}

fn damaged(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    error!(Content, "the archive is damaged: {cause}").caused_by(cause)
}

fn check_ratio(what: &str, packed: u64, unpacked: u64, free: u64) -> Result<()> {
    ensure!(
        unpacked <= packed.saturating_mul(MAX_RATIO).saturating_add(free),
        OutOfRange,
        "{what} of {packed} bytes would unpack to {unpacked}, as a zip bomb does; the limit is \
         {MAX_RATIO} times its size and {} MiB more",
        free >> 20
    );
    Ok(())
}

impl Archive {
    pub fn open(bytes: Region) -> Result<Self> {
        let mut start: Vec<u8> = Vec::new();
        bytes.clone().take(64).read_to_end(&mut start).map_err(file::unreadable)?;
        file::check_content(&start)?;
        let opened = ZipArchive::new(BufReader::with_capacity(1 << 16, bytes.clone()));
        let directory = opened.map(|archive| archive.metadata()).map_err(|cause| match cause {
            ZipError::UnsupportedArchive(why) => {
                error!(Unsupported, "this archive cannot be read: {why}")
            }
            _ if start.starts_with(b"PK") => {
                error!(Content, "the archive is truncated or damaged: {cause}").caused_by(cause)
            }
            _ => error!(Content, "this is not a zip archive").caused_by(cause),
        })?;
        let count = directory.len();
        ensure!(
            count <= MAX_ENTRIES,
            OutOfRange,
            "its {count} files are over the limit of {MAX_ENTRIES}"
        );
        let archive = Self {
            bytes,
            directory,
            #[cfg(feature = "audio")]
            checkpoints: Default::default(),
        };
        let sizes = (0..count).map(|number| archive.entry(number).size());
        let unpacked = sizes.fold(0, u64::saturating_add);
        check_ratio("an archive", archive.bytes.length, unpacked, FREE_ARCHIVE_BYTES)?;
        Ok(archive)
    }

    fn entry(&self, number: usize) -> ZipFileEntry<'_> {
        self.directory.entry(number).expect("the index has only the directory's numbers")
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let name = |number| self.entry(number).name().map(String::from).map_err(damaged);
        (0..self.directory.len()).map(name).collect()
    }

    pub fn stamp(&self, number: usize) -> [u64; 2] {
        let entry = self.entry(number);
        [entry.size(), entry.crc32().into()]
    }

    fn checked_entry(&self, number: usize) -> Result<ZipFileEntry<'_>> {
        let entry = self.entry(number);
        ensure!(!entry.is_symlink(), Content, "this is a symbolic link; pack the file itself");
        ensure!(
            !entry.encrypted(),
            Unsupported,
            "this file is encrypted; pack it with no password"
        );
        let method = match entry.compression() {
            CompressionMethod::STORE | CompressionMethod::DEFLATE => None,
            CompressionMethod::DEFLATE64 => Some("Deflate64".into()),
            CompressionMethod::BZIP2 => Some("bzip2".into()),
            CompressionMethod::LZMA | CompressionMethod::XZ => Some("LZMA".into()),
            CompressionMethod::ZSTD => Some("Zstandard".into()),
            other => Some(format!("the method {other:?}")),
        };
        if let Some(method) = method {
            return Err(error!(
                Unsupported,
                "this file is compressed with {method}; pack it with Deflate, or stored"
            ));
        }
        check_ratio(
            "a file",
            entry.compressed_size().min(self.bytes.length),
            entry.size(),
            FREE_FILE_BYTES,
        )?;
        Ok(entry)
    }

    pub fn read(&self, number: usize) -> Result<Vec<u8>> {
        let entry = self.checked_entry(number)?;
        let length = entry.size();
        ensure!(
            length <= MAX_FILE_BYTES,
            OutOfRange,
            "a file of {length} bytes is over the limit of {MAX_FILE_BYTES}"
        );
        let mut packed = self.bytes.clone();
        let file = entry.with_reader(&mut packed, ZipReadOptions::new()).map_err(damaged)?;
        // Reading one more byte detects a false length, and reaches the end of the stream, where the CRC is
        // checked.
        let mut bytes: Vec<u8> = try_with_capacity(length as usize + 1)?;
        file.take(length + 1).read_to_end(&mut bytes).map_err(damaged)?;
        ensure!(
            bytes.len() as u64 == length,
            Content,
            "the archive is damaged: this file does not have the {length} bytes that it declares"
        );
        Ok(bytes)
    }

    #[cfg(feature = "audio")]
    pub fn stream(&self, number: usize) -> Result<file::Stream> {
        let (entry, mut whole) = (self.checked_entry(number)?, self.bytes.clone());
        let file = entry.with_reader(&mut whole, ZipReadOptions::new()).map_err(damaged)?;
        let start = file.data_start().expect("its local header has been read");
        let (packed, length) = (self.bytes.part(start, file.compressed_size()), file.size());
        if file.compression() == CompressionMethod::STORE {
            return Ok(packed.into_stream());
        }
        let mut all = self.checkpoints.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let inflater =
            super::inflater::Inflater::new(packed, length, all.entry(number).or_default().clone());
        Ok(file::Stream { reader: Box::new(inflater), length })
    }
}
