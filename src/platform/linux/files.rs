//! File names, and telling that a file has changed or is locked.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// The name that these bytes of a URI or of another name stand for.
pub fn name_from_bytes(bytes: &[u8]) -> Cow<'_, OsStr> {
    OsStr::from_bytes(bytes).into()
}

/// An absolute path with no links.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// `name` as the folder spells it, if it is there. A file has no other spelling here.
pub fn stored_name(_folder: &Path, name: &OsStr) -> Option<OsString> {
    Some(name.to_owned())
}

/// No program can keep another from reading a file.
#[cfg(feature = "content")]
pub fn is_locked(_: &io::Error) -> bool {
    false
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
