//! File names, and detecting that a file has changed or is locked.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::mem::zeroed;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::Storage::FileSystem::*;

/// Converts raw bytes, such as those of a decoded URI, to a file name.
pub fn name_from_bytes(bytes: &[u8]) -> Cow<'_, OsStr> {
    Cow::Owned(String::from_utf8_lossy(bytes).into_owned().into())
}

/// An absolute path with no links, and without the `\\?\` prefix that few programs accept.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// `name` as it is stored in `folder`, which is a [real path](real_path), if the file exists. Windows also opens a
/// file by aliases such as `HERO~1.PNG` and `hero.png.`, and treats `CON` as the console. The caller compares the
/// two names.
pub fn stored_name(folder: &Path, name: &OsStr) -> Option<OsString> {
    // Only the verbatim form has no limit of length. A real path that is not on a drive has it already.
    let is_verbatim = folder.as_os_str().as_encoded_bytes().starts_with(br"\\");
    let prefix = if is_verbatim { "" } else { r"\\?\" }.encode_utf16();
    let path: Vec<u16> =
        prefix.chain(folder.join(name).as_os_str().encode_wide()).chain([0]).collect();
    // SAFETY: the path ends in NUL, zero is a valid result for Windows to fill, and only a search that
    // has begun is closed.
    let found = unsafe {
        let mut found: WIN32_FIND_DATAW = zeroed();
        let search = FindFirstFileW(path.as_ptr(), &mut found);
        (search != INVALID_HANDLE_VALUE).then(|| FindClose(search))?;
        found.cFileName
    };
    found.split(|&unit| unit == 0).next().map(OsString::from_wide)
}

/// Whether another program has the file locked, as many do while they save it.
#[cfg(feature = "content")]
pub fn is_locked(error: &io::Error) -> bool {
    use windows_sys::Win32::Foundation::{ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION};
    let code = error.raw_os_error().map(i32::cast_unsigned);
    matches!(code, Some(ERROR_SHARING_VIOLATION | ERROR_LOCK_VIOLATION))
}

/// Metadata that changes when a file or folder is written to or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileStamp {
    index: [u32; 2],
    length: u64,
    pub modified: SystemTime,
    /// Copying a file does not set this time back. FAT has none, and gives 0.
    changed: i64,
}

impl FileStamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        // With no access rights requested, this opens a locked file too, and takes no lock.
        let file =
            File::options().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?;
        let (metadata, handle) = (file.metadata()?, file.as_raw_handle() as isize);
        // SAFETY: the file is open, and Windows is told the size of `times`. Zero is valid for both
        // results, and is what a file system that lacks one leaves.
        let (identity, times) = unsafe {
            let (mut identity, mut times): (BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO) = zeroed();
            GetFileInformationByHandle(handle, &mut identity);
            let size = size_of_val(&times) as u32;
            GetFileInformationByHandleEx(handle, FileBasicInfo, (&raw mut times).cast(), size);
            (identity, times)
        };
        Ok(Self {
            index: [identity.nFileIndexHigh, identity.nFileIndexLow],
            length: metadata.len(),
            modified: metadata.modified()?,
            changed: times.ChangeTime,
        })
    }

    /// Two changes of a folder within this time may get the same stamp. NTFS counts in the system's
    /// ticks, and on FAT a folder's time never changes.
    pub fn resolution(&self) -> Duration {
        if self.changed == 0 { Duration::MAX } else { Duration::from_millis(20) }
    }
}
