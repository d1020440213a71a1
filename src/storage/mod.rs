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

/// A folder for a game's saves and settings, whose files are written atomically.
///
/// Files contain exactly the bytes written. To save in the background, send a clone to another thread.
///
/// A name must be a single file name that is valid on both Linux and Windows: 1 to 200 bytes, with no control
/// character and none of `<>:"/\|?*`, no leading dot, no trailing dot or space, and not a device name such as
/// `CON`. Names are case-sensitive only on Linux, so spell each one consistently.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias("StorageDevice", "StorageContainer", "IsolatedStorageFile", "save", "settings"))]
pub struct Storage {
    folder: PathBuf,
}

fn failed(action: &str, path: &Path, cause: io::Error) -> Error {
    error!(Content, "cannot {action}: {cause}").caused_by(cause).in_file(path)
}

impl Storage {
    /// Uses the per-user data folder of a game. The folder is created at the first write.
    ///
    /// | System | Folder |
    /// |---|---|
    /// | Linux | `$XDG_DATA_HOME/studio/game`, which is under `~/.local/share` by default |
    /// | Windows | `%APPDATA%\studio\game` |
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `studio` or `game` is not a [valid name](Self).
    /// - [`Content`](crate::ErrorKind::Content) if the user has no home folder.
    pub fn new(studio: &str, game: &str) -> Result<Self> {
        let folders = etcetera::choose_base_strategy()
            .map_err(|e| error!(Content, "there is no folder for saves: {e}").caused_by(e))?;
        Self::in_folder(folders.data_dir())?.subfolder(studio)?.subfolder(game)
    }

    /// Uses any folder, as for a portable install or a test. A relative path is resolved now, against the working
    /// directory.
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

    /// Returns the storage for a subfolder, such as one player's profile.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `name` is not a [valid name](Self).
    pub fn subfolder(&self, name: &str) -> Result<Self> {
        self.path(name).map(|folder| Self { folder })
    }

    /// The folder's absolute path. The folder may not exist until a file has been written.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn path(&self, name: &str) -> Result<PathBuf> {
        check_name(name).map(|()| self.folder.join(name))
    }

    /// Reads a file, or returns `None` if it does not exist.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `name` is not a [valid name](Self).
    /// - [`Content`](crate::ErrorKind::Content) if the file exists but cannot be read. A game should then not
    ///   overwrite it.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if it is over 2 GiB.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.path(name)?;
        match file::read(&path) {
            Err(error) if error.is_not_found() => Ok(None),
            outcome => outcome.map(Some).map_err(|error| error.in_file(&path)),
        }
    }

    /// Creates or replaces a file atomically, and returns once the bytes are on disk.
    ///
    /// If the game is killed, the disk is full or the power fails, either the old file or the new one is left
    /// intact. Concurrent writes from threads and processes are serialised.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `name` is not a [valid name](Self).
    /// - [`Content`](crate::ErrorKind::Content) if the file cannot be written. The old file is then unchanged.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for more than 2 GiB.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let (path, bytes) = (self.path(name)?, bytes.as_ref());
        ensure!(
            bytes.len() as u64 <= MAX_FILE_BYTES,
            OutOfRange,
            "{name:?} of {} bytes is over the limit of {MAX_FILE_BYTES}",
            bytes.len()
        );
        std::fs::create_dir_all(&self.folder)
            .map_err(|e| failed("create the folder", &self.folder, e))?;
        atomic::write(&path, bytes).map_err(|e| failed("write the file", &path, e))
    }

    /// Deletes a file, and returns whether it existed.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `name` is not a [valid name](Self), and
    /// [`Content`](crate::ErrorKind::Content) if the file cannot be deleted.
    pub fn remove(&self, name: &str) -> Result<bool> {
        let path = self.path(name)?;
        match std::fs::remove_file(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(false),
            outcome => outcome.map(|()| true).map_err(|e| failed("delete the file", &path, e)),
        }
    }

    /// Lists the folder's files by name, sorted.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if the folder exists but cannot be read.
    pub fn list(&self) -> Result<Vec<String>> {
        self.names(Path::is_file)
    }

    /// Lists the [subfolders](Self::subfolder) by name, sorted.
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
