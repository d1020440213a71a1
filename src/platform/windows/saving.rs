//! Renaming a file over another.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION};

/// Virus scanners, the indexer and cloud folders each hold a new file open for a moment.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn replace(new: &Path, target: &Path) -> io::Result<()> {
    let start = Instant::now();
    loop {
        let outcome = std::fs::rename(new, target);
        let code = outcome.as_ref().err().and_then(io::Error::raw_os_error).map(i32::cast_unsigned);
        if !matches!(code, Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
            || start.elapsed() > PATIENCE
        {
            return outcome;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}
