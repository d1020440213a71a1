//! A zip archive, or files embedded in the program, as a layer.

mod archive;
mod index;
#[cfg(feature = "audio")]
mod inflater;
mod region;

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use self::archive::Archive;
use self::index::Index;
use self::region::Region;
use super::choice::{Wanted, folded};
use super::{Child, Found, Miss};
use crate::error::{Result, error};
use crate::fallible::try_to_vec;
use crate::file;
use crate::platform::files::{self, FileStamp};

/// The placeholder root path of embedded files.
const EMBEDDED: &str = "(embedded)";

#[derive(Clone)]
pub struct Package {
    pub(super) root: Arc<Path>,
    origin: Arc<Origin>,
    /// The subfolder that serves as the root, with a trailing slash, or empty.
    prefix: String,
}

enum Origin {
    Fixed(Arc<Opened>),
    /// An archive on disk, which is reopened when the file changes.
    File(PathBuf, Mutex<(FileStamp, Result<Arc<Opened>>)>),
}

struct Opened {
    index: Index,
    files: Files,
    /// The single top-level folder, with a trailing slash, or empty. Names may omit it, since a file manager's
    /// "compress this folder" adds it.
    wrapper: String,
}

enum Files {
    Zip(Archive),
    Embedded(Vec<&'static [u8]>),
}

/// One file of a package.
#[derive(Clone)]
pub struct PackedFile {
    opened: Arc<Opened>,
    number: usize,
}

impl Opened {
    fn of_zip(bytes: Region, path: &Path) -> Result<Arc<Self>> {
        let open = || {
            let archive = Archive::open(bytes)?;
            let index = Index::new(archive.names()?, path);
            let stem = folded(path.file_stem().unwrap_or_default());
            let wrapper =
                index.sole_folder().filter(|name| [&*stem, "content"].contains(&&*folded(name)));
            let wrapper = wrapper.map_or_else(String::new, |name| format!("{name}/"));
            Ok(Arc::new(Self { index, files: Files::Zip(archive), wrapper }))
        };
        open().map_err(|error: crate::error::Error| error.in_file(path))
    }

    fn of_zip_file(path: &Path) -> Result<Arc<Self>> {
        let (file, length): (File, u64) = file::open(path).map_err(|error| error.in_file(path))?;
        Self::of_zip(Region::of_file(file, length), path)
    }
}

impl Package {
    fn new(root: &Path, origin: Origin) -> Self {
        Self { root: root.into(), origin: Arc::new(origin), prefix: String::new() }
    }

    pub fn zip_file(path: &Path) -> Result<Self> {
        let missing = |cause| file::unreadable(cause).in_file(path);
        let path = files::real_path(path).map_err(missing)?;
        let stamp = FileStamp::of(&path).map_err(missing)?;
        let state = Mutex::new((stamp, Ok(Opened::of_zip_file(&path)?)));
        Ok(Self::new(&path, Origin::File(path.clone(), state)))
    }

    pub fn zip_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        let root = Path::new(EMBEDDED);
        Ok(Self::new(root, Origin::Fixed(Opened::of_zip(Region::of_bytes(bytes), root)?)))
    }

    pub fn embedded(files: impl Iterator<Item = (String, &'static [u8])>) -> Self {
        let root = Path::new(EMBEDDED);
        let (names, files): (Vec<String>, Vec<&[u8]>) = files.unzip();
        let (index, files) = (Index::new(names, root), Files::Embedded(files));
        Self::new(root, Origin::Fixed(Arc::new(Opened { index, files, wrapper: String::new() })))
    }

    pub(super) fn subfolder(&self, steps: &Path) -> Result<Self, Miss> {
        self.children(steps)?;
        let prefix = self.prefix.clone() + &with_slashes(steps, "/");
        Ok(Self { root: self.root.join(steps).into(), origin: self.origin.clone(), prefix })
    }

    fn opened(&self) -> Result<Arc<Opened>> {
        let (path, state) = match &*self.origin {
            Origin::Fixed(opened) => return Ok(opened.clone()),
            Origin::File(path, state) => (path, state),
        };
        let (stamp, opened) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
        // A deleted archive stays open. An archive that failed to open is retried, since it may only have been
        // locked.
        if let Ok(now) = FileStamp::of(path)
            && (now != *stamp || opened.is_err())
        {
            (*stamp, *opened) = (now, Opened::of_zip_file(path));
        }
        opened.clone()
    }

    /// Looks under the wrapper folder first, and then under the archive's root.
    fn in_root<T>(&self, ask: impl Fn(&Arc<Opened>, &str) -> Result<T, Miss>) -> Result<T, Miss> {
        let opened = self.opened()?;
        match ask(&opened, &(opened.wrapper.clone() + &self.prefix)) {
            Err(Miss::Absent(_)) if !opened.wrapper.is_empty() => ask(&opened, &self.prefix),
            outcome => outcome,
        }
    }

    pub(super) fn find(&self, steps: &Path, extensions: &[&str]) -> Result<Found, Miss> {
        let name = OsString::from(with_slashes(steps, ""));
        let wanted = Wanted { name: &name, extensions };
        self.in_root(|opened, prefix| {
            let fitting = opened.index.matching(prefix, &wanted.spellings());
            let names = fitting.iter().map(|(name, _)| name.into()).collect();
            let name = wanted.choose(names, &self.root)?;
            let number =
                fitting.iter().find(|(own, _)| **own == name).expect("it is one of them").1;
            let path =
                Path::new(&name).iter().fold(self.root.to_path_buf(), |path, step| path.join(step));
            let packed = Some(PackedFile { opened: opened.clone(), number });
            Ok(Found { path, root: self.root.clone(), packed })
        })
    }

    pub(super) fn children(&self, steps: &Path) -> Result<Vec<Child>, Miss> {
        let folder = with_slashes(steps, "/");
        self.in_root(|opened, prefix| {
            opened.index.children(&format!("{prefix}{folder}")).ok_or_else(|| {
                Miss::Absent(error!(
                    Content,
                    "there is no folder {steps:?} in {}",
                    self.root.display()
                ))
            })
        })
    }
}

/// Joins the components with slashes, and appends `end` unless there are none.
fn with_slashes(steps: &Path, end: &str) -> String {
    let steps: Vec<_> = steps.iter().map(|step| step.to_string_lossy()).collect();
    steps.join("/") + if steps.is_empty() { "" } else { end }
}

impl PackedFile {
    pub fn read(&self) -> Result<Vec<u8>> {
        match &self.opened.files {
            Files::Zip(archive) => archive.read(self.number),
            Files::Embedded(files) => try_to_vec(files[self.number]),
        }
    }

    /// A fingerprint that changes when the file's contents do.
    pub fn stamp(&self) -> [u64; 2] {
        match &self.opened.files {
            Files::Zip(archive) => archive.stamp(self.number),
            Files::Embedded(files) => {
                [files[self.number].as_ptr().addr(), files[self.number].len()].map(|n| n as u64)
            }
        }
    }

    /// Opens the file as a seekable stream, without reading it all into memory.
    #[cfg(feature = "audio")]
    pub fn stream(&self) -> Result<file::Stream> {
        match &self.opened.files {
            Files::Zip(archive) => archive.stream(self.number),
            Files::Embedded(files) => Ok(Region::of_bytes(files[self.number]).into_stream()),
        }
    }
}
