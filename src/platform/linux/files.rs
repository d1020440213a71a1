//! File names, and detecting that a file has changed or is locked.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Converts raw bytes, such as those of a decoded URI, to a file name.
pub fn name_from_bytes(bytes: &[u8]) -> Cow<'_, OsStr> {
    OsStr::from_bytes(bytes).into()
}

/// An absolute path with no links.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// `name` as it is stored in the folder. On Linux a file has no other spelling.
pub fn stored_name(_folder: &Path, name: &OsStr) -> Option<OsString> {
    Some(name.to_owned())
}

/// Linux has no mandatory file locks.
#[cfg(feature = "content")]
pub fn is_locked(_: &io::Error) -> bool {
    false
}

/// Metadata that changes when a file or folder is written to or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileStamp {
    inode: u64,
    length: u64,
    pub modified: SystemTime,
    /// The ctime, which no program can set back.
    changed: [i64; 2],
}

impl FileStamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        let file = path.metadata()?;
        let changed = [file.ctime(), file.ctime_nsec()];
        Ok(Self { inode: file.ino(), length: file.len(), modified: file.modified()?, changed })
    }

    /// Two changes within this time may get the same stamp. FAT has a resolution of two seconds, and other file
    /// systems one of a kernel tick.
    pub fn resolution(&self) -> Duration {
        let since = self.modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Duration::from_millis(if since.subsec_nanos() == 0 { 2000 } else { 20 })
    }
}
