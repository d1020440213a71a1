//! Atomic file replacement: after any failure, the file has either its old or its new contents.
//!
//! The bytes are written to a temporary file in the same folder, which is synced to disk and renamed over the
//! target. The temporary name is fixed, so a killed game leaves at most one behind, and the next write reuses it. A
//! file lock, which the system releases when its process dies, keeps two writers from sharing it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::platform::saving;

pub(super) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let lock = File::options()
        .create(true)
        .write(true)
        .truncate(false)
        .open(path.with_file_name(".lock"))?;
    match lock.lock() {
        Err(cause) if cause.kind() != io::ErrorKind::Unsupported => return Err(cause),
        _ => {}
    }
    // A player may have replaced the file with a symbolic link into a cloud-synced folder.
    let target = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
    let name = target.file_name().unwrap_or_default();
    let temporary =
        target.with_file_name(OsString::from_iter([".".as_ref(), name, ".part".as_ref()]));
    let outcome = write_and_flush(&temporary, bytes, &target)
        .and_then(|()| saving::replace(&temporary, &target));
    outcome.inspect_err(|_| _ = fs::remove_file(&temporary))
}

fn write_and_flush(temporary: &Path, bytes: &[u8], target: &Path) -> io::Result<()> {
    let mut file = File::create(temporary)?;
    if let Ok(old) = target.metadata() {
        if old.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        // This may fail on a file system without permissions.
        _ = file.set_permissions(old.permissions());
    }
    file.write_all(bytes)?;
    file.sync_all()
}
