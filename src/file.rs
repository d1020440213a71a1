//! Reads content files, with a size limit.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result, ensure, error};
use crate::fallible::try_with_capacity;

pub(crate) const MAX_FILE_BYTES: u64 = 2 << 30;

#[cfg(feature = "audio")]
pub(crate) trait ReadSeek: Read + std::io::Seek + Send {}

#[cfg(feature = "audio")]
impl<T: Read + std::io::Seek + Send> ReadSeek for T {}

/// An open file, on disk or in a package.
#[cfg(feature = "audio")]
pub(crate) struct Stream {
    pub reader: Box<dyn ReadSeek>,
    pub length: u64,
}

pub(crate) fn unreadable(cause: std::io::Error) -> Error {
    error!(Content, "cannot read the file: {cause}").caused_by(cause)
}

/// Opens a regular file, and returns it with its length. The caller adds the path to any error.
pub(crate) fn open(path: &Path) -> Result<(File, u64)> {
    // Checked before opening, because opening a FIFO blocks until it has a writer.
    let metadata = fs::metadata(path).map_err(unreadable)?;
    ensure!(!metadata.is_dir(), Content, "this is a folder, not a file");
    ensure!(metadata.is_file(), Content, "this is not a regular file");
    Ok((File::open(path).map_err(unreadable)?, metadata.len()))
}

/// Reads a whole file. The caller adds the path to any error.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let (file, length) = open(path)?;
    ensure!(
        length <= MAX_FILE_BYTES,
        OutOfRange,
        "a file of {length} bytes is over the limit of {MAX_FILE_BYTES}"
    );
    let mut bytes: Vec<u8> = try_with_capacity(length as usize)?;
    file.take(length).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

/// Reads a whole file, passes it to `load`, and prefixes any error with the path.
#[cfg(any(feature = "audio", feature = "image"))]
pub(crate) fn load<T>(path: &Path, load: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<T> {
    read(path).and_then(load).map_err(|error| error.in_file(path))
}

/// Rejects an empty file or a Git LFS pointer, with a clearer message than a decoder's.
#[cfg(any(feature = "audio", feature = "image"))]
pub(crate) fn check_content(bytes: &[u8]) -> Result<()> {
    ensure!(!bytes.is_empty(), Content, "the file is empty");
    ensure!(
        !bytes.starts_with(b"version https://git-lfs"),
        Content,
        "this is a Git LFS pointer, not the file itself; run `git lfs pull`"
    );
    Ok(())
}
