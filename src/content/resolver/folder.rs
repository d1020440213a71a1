//! A folder on disk as a layer.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Miss;
use super::choice::{Wanted, folded};
use super::listing::Listings;
use crate::error::{Error, Result, ensure, error};
use crate::platform::files;

#[derive(Clone)]
pub struct Folder {
    pub(super) root: Arc<Path>,
    listings: Arc<Listings>,
}

fn unreadable(path: &Path, cause: std::io::Error) -> Error {
    error!(Content, "cannot open {}: {cause}", path.display()).caused_by(cause).with_path(path)
}

/// Canonicalises a folder's path. The empty path, which is the parent of a bare file name, means the working
/// directory.
pub fn real_folder(path: &Path) -> Result<PathBuf> {
    let name = path.display();
    let real = files::real_path(&Path::new(".").join(path));
    let real =
        real.map_err(|e| error!(Content, "cannot open the folder {name}: {e}").caused_by(e))?;
    ensure!(real.is_dir(), Content, "{name} is not a folder");
    Ok(real)
}

/// The name's spelling on disk, on a case-insensitive file system.
pub(super) fn stored_name(folder: &Path, name: &OsStr) -> Option<OsString> {
    files::stored_name(folder, name)
        .filter(|stored| stored == name || folded(stored) == folded(name))
}

impl Folder {
    pub fn new(root: &Path) -> Result<Self> {
        Ok(Self { root: real_folder(root)?.into(), listings: Arc::default() })
    }

    /// Finds a folder, or a file if `extensions` is given.
    pub(super) fn find(&self, steps: &Path, extensions: Option<&[&str]>) -> Result<PathBuf, Miss> {
        let count = steps.iter().count();
        let mut path = self.root.to_path_buf();
        for (index, step) in steps.iter().enumerate() {
            path = self.entry(&path, step, extensions.filter(|_| index + 1 == count))?;
            if !self.contains(&path)? {
                return Err(Miss::Outside);
            }
        }
        Ok(path)
    }

    /// Whether a directory entry stays inside the root, which a symbolic link may not.
    fn contains(&self, path: &Path) -> Result<bool> {
        let real = |path: &Path| path.canonicalize().map_err(|e| unreadable(path, e));
        Ok(!path.is_symlink() || real(path)?.starts_with(real(&self.root)?))
    }

    fn entry(
        &self,
        folder: &Path,
        name: &OsStr,
        extensions: Option<&[&str]>,
    ) -> Result<PathBuf, Miss> {
        let is_of_kind = |name: &OsStr| {
            folder.join(name).metadata().is_ok_and(|found| found.is_dir() == extensions.is_none())
        };
        let wanted = Wanted { name, extensions: extensions.unwrap_or_default() };
        if wanted.is_complete()
            && let Some(stored) = stored_name(folder, name).filter(|name| is_of_kind(name))
        {
            return Ok(folder.join(stored));
        }
        let fitting = self.listings.matching(folder, &wanted.spellings(), is_of_kind);
        Ok(folder.join(wanted.choose(fitting.map_err(|e| unreadable(folder, e))?, folder)?))
    }

    /// Lists a folder, skipping what cannot be loaded: non-Unicode names, and links that lead outside the root.
    #[cfg(feature = "content")]
    pub(super) fn children(&self, steps: &Path) -> Result<Vec<super::Child>, Miss> {
        let folder = self.find(steps, None)?;
        let mut children = Vec::new();
        for entry in folder.read_dir().map_err(|e| unreadable(&folder, e))? {
            let entry = entry.map_err(|e| unreadable(&folder, e))?;
            let path = entry.path();
            if let (Ok(name), Ok(true)) = (entry.file_name().into_string(), self.contains(&path)) {
                children.push(super::Child { name, is_folder: path.is_dir() });
            }
        }
        Ok(children)
    }
}
