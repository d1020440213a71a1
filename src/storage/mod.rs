//! Save files and settings, in the user's folder for the game. Needs the feature `storage`.
//!
//! ```no_run
//! use cna_llgl::storage::Storage;
//!
//! let storage = Storage::new("Acme", "Fox Run")?;
//! let best: Option<Vec<u8>> = storage.read("best.txt")?;
//! storage.write("best.txt", "41.3")?;
//! # Ok::<(), cna_llgl::Error>(())
//! ```

mod atomic;
mod name;

use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use self::name::check_name;
use crate::error::{Error, Result, ensure, error};
use crate::file::{self, MAX_FILE_BYTES};

/// A folder of a game's own files, each of which is written atomically. The bytes are the game's, and no
/// format is added. It can be cloned and sent to another thread, to save in the background.
///
/// A name is one file name that both Linux and Windows take: up to 200 bytes, with none of `<>:"/\|?*`, no
/// dot in front, no dot or space at its end, and not a device such as `CON`. Windows ignores letter case
/// and Linux does not, so spell each name one way.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias("StorageDevice", "StorageContainer", "IsolatedStorageFile", "save", "settings"))]
pub struct Storage {
    folder: PathBuf,
}

fn failed(action: &str, path: &Path, cause: io::Error) -> Error {
    error!(Content, "cannot {action}: {cause}").caused_by(cause).in_file(path)
}

impl Storage {
    /// The user's folder for a game. It is made at the first write.
    ///
    /// | System | Folder |
    /// |---|---|
    /// | Linux | `$XDG_DATA_HOME/studio/game`, which is under `~/.local/share` by default |
    /// | Windows | `%APPDATA%\studio\game` |
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if either is no [valid name](Self).
    /// - [`Content`](crate::ErrorKind::Content) if the user has no home folder.
    pub fn new(studio: &str, game: &str) -> Result<Self> {
        let folders = etcetera::choose_base_strategy()
            .map_err(|e| error!(Content, "there is no folder for saves: {e}").caused_by(e))?;
        Self::in_folder(folders.data_dir())?.subfolder(studio)?.subfolder(game)
    }

    /// Any other folder, as for a portable install or a test. A relative path starts at the working folder
    /// as it is now.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if the path is empty.
    pub fn in_folder(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let folder =
            std::path::absolute(folder).map_err(|e| failed("use the folder", folder, e))?;
        Ok(Self { folder })
    }

    /// A folder inside it, as for each player's profile.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is no [valid name](Self).
    pub fn subfolder(&self, name: &str) -> Result<Self> {
        self.path(name).map(|folder| Self { folder })
    }

    /// Its absolute path. The folder is there once a file has been written.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn path(&self, name: &str) -> Result<PathBuf> {
        check_name(name).map(|()| self.folder.join(name))
    }

    /// A file's bytes, or `None` if there is no such file.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is no [valid name](Self).
    /// - [`Content`](crate::ErrorKind::Content) if it is there and cannot be read. A game should then not
    ///   write over it.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if it is over 2 GiB.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.path(name)?;
        match file::read(&path) {
            Err(error) if error.is_not_found() => Ok(None),
            outcome => outcome.map(Some).map_err(|error| error.in_file(&path)),
        }
    }

    /// Replaces a file, and returns once the bytes are on the disk. If the game is killed, the disk is full
    /// or the power fails, then the old file or the new one is there, whole. Threads and processes that
    /// write at once take turns.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is no [valid name](Self).
    /// - [`Content`](crate::ErrorKind::Content) if it cannot be written. The old file is then as it was.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for over 2 GiB.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let (path, bytes) = (self.path(name)?, bytes.as_ref());
        ensure!(
            bytes.len() as u64 <= MAX_FILE_BYTES,
            OutOfRange,
            "{name:?} of {} bytes is over the limit of {MAX_FILE_BYTES}",
            bytes.len()
        );
        std::fs::create_dir_all(&self.folder)
            .map_err(|e| failed("make the folder", &self.folder, e))?;
        atomic::write(&path, bytes).map_err(|e| failed("write the file", &path, e))
    }

    /// Deletes a file, and returns whether it was there.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is no [valid name](Self), and
    /// [`Content`](crate::ErrorKind::Content) if it cannot be deleted.
    pub fn remove(&self, name: &str) -> Result<bool> {
        let path = self.path(name)?;
        match std::fs::remove_file(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(false),
            outcome => outcome.map(|()| true).map_err(|e| failed("delete the file", &path, e)),
        }
    }

    /// The names of its files, sorted.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if the folder is there and cannot be read.
    pub fn list(&self) -> Result<Vec<String>> {
        self.names(Path::is_file)
    }

    /// The names of its [subfolders](Self::subfolder), sorted.
    ///
    /// # Errors
    ///
    /// As for [`list`](Self::list).
    pub fn list_folders(&self) -> Result<Vec<String>> {
        self.names(Path::is_dir)
    }

    fn names(&self, is_wanted: fn(&Path) -> bool) -> Result<Vec<String>> {
        let entries = match self.folder.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>)
        {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            outcome => outcome.map_err(|e| failed("read the folder", &self.folder, e))?,
        };
        let wanted = entries.iter().filter(|entry| is_wanted(&entry.path()));
        let mut names: Vec<String> =
            wanted.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.retain(|name| check_name(name).is_ok());
        names.sort();
        Ok(names)
    }
}
