//! Reads content files, up to a limit.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::error::{Result, ensure, error, with_room};

const MAX_FILE_BYTES: u64 = 2 << 30;

/// Reads a whole file. The caller adds its name to an error.
pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |e: std::io::Error| error!(Content, "cannot read the file: {e}").caused_by(e);
    // Asked before opening, because opening a pipe waits for its writer.
    let metadata = fs::metadata(path).map_err(unreadable)?;
    ensure!(!metadata.is_dir(), Content, "this is a folder, not a file");
    ensure!(metadata.is_file(), Content, "this is not a regular file");
    let length = metadata.len();
    ensure!(
        length <= MAX_FILE_BYTES,
        OutOfRange,
        "a file of {length} bytes is over the limit of {MAX_FILE_BYTES}"
    );
    let mut bytes: Vec<u8> = with_room(length as usize)?;
    File::open(path)
        .and_then(|file| file.take(length).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    Ok(bytes)
}

/// Names what is wrong with bytes that cannot be content of any kind.
pub(super) fn check_content(bytes: &[u8]) -> Result<()> {
    ensure!(!bytes.is_empty(), Content, "the file is empty");
    ensure!(
        !bytes.starts_with(b"version https://git-lfs"),
        Content,
        "this is a Git LFS pointer, not the file itself; run `git lfs pull`"
    );
    Ok(())
}
