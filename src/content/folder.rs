//! Finds files by names that were written on Windows, without leaving a folder.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::error::{Result, bail, ensure, error};

/// The file that `name` means, from the folder `root`. Either slash parts it, and letter case counts
/// only to choose between files that differ in nothing else.
pub(super) fn find(root: &Path, name: &str) -> Result<PathBuf> {
    let root = if root.as_os_str().is_empty() { Path::new(".") } else { root };
    let unreadable = |path: &Path, e: std::io::Error| {
        error!(Content, "cannot open {}: {e}", path.display()).caused_by(e)
    };
    let outside = || error!(Content, "{name:?} lies outside the folder {}", root.display());
    let mut parts: Vec<&str> = Vec::new();
    for (index, part) in name.split(['/', '\\']).enumerate() {
        match part {
            _ if index == 0 && (part.is_empty() && !name.is_empty() || part.ends_with(':')) => {
                return Err(outside());
            }
            "" | "." => {}
            ".." => _ = parts.pop().ok_or_else(outside)?,
            _ => parts.push(part),
        }
    }
    ensure!(!parts.is_empty(), Content, "{name:?} names no file");
    let real_root = root.canonicalize().map_err(|e| unreadable(root, e))?;
    let mut path = root.to_owned();
    for part in parts {
        if path.join(part).exists() {
            path.push(part);
        } else {
            let entries = std::fs::read_dir(&path).map_err(|e| unreadable(&path, e))?;
            let wanted = part.to_lowercase();
            let names = entries.flatten().map(|entry| entry.file_name());
            let mut fitting: Vec<OsString> =
                names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).collect();
            fitting.sort();
            match &fitting[..] {
                [only] => path.push(only),
                [] => bail!(Content, "there is no {part:?} in {}", path.display()),
                _ => bail!(Content, "{part:?} could be any of {fitting:?} in {}", path.display()),
            }
        }
        // A link may lead out.
        if !path.canonicalize().map_err(|e| unreadable(&path, e))?.starts_with(&real_root) {
            return Err(outside());
        }
    }
    Ok(path)
}
