//! File names that are not text, and telling that a file has changed.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// The name that these bytes of a URI or of another name stand for.
pub fn name_from_bytes(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}

/// What differs once a file or folder has been written to or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileStamp {
    inode: u64,
    length: u64,
    pub modified: SystemTime,
    /// No program can set this time back.
    changed: [i64; 2],
}

impl FileStamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        let file = path.metadata()?;
        let changed = [file.ctime(), file.ctime_nsec()];
        Ok(Self { inode: file.ino(), length: file.len(), modified: file.modified()?, changed })
    }

    /// Two changes within this time may get the same stamp. FAT counts in steps of two seconds, and
    /// Linux otherwise in its ticks.
    pub fn resolution(&self) -> Duration {
        let since = self.modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Duration::from_millis(if since.subsec_nanos() == 0 { 2000 } else { 20 })
    }
}
