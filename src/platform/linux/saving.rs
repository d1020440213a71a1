//! Renaming a file over another.

use std::fs::File;
use std::io;
use std::path::Path;

pub fn replace(new: &Path, target: &Path) -> io::Result<()> {
    std::fs::rename(new, target)?;
    // The rename is on the disk only once its folder is. It has been made even if this fails, as it does on
    // some network file systems.
    _ = target.parent().map(|folder| File::open(folder)?.sync_all());
    Ok(())
}
