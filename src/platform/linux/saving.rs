//! Renaming a file over another.

use std::fs::File;
use std::io;
use std::path::Path;

pub fn replace(new: &Path, target: &Path) -> io::Result<()> {
    std::fs::rename(new, target)?;
    // The rename is durable only once its folder is synced. It has happened even if the sync fails, as it does on
    // some network file systems.
    _ = target.parent().map(|folder| File::open(folder)?.sync_all());
    Ok(())
}
