//! Resolves Windows-style names (case-insensitive, with either slash) to files, confined to a root.
//!
//! Every name goes through here: those that a game passes to `Content`, and those in glTF, BMFont and XNB files. A
//! name is first joined lexically to a path under the lowest layer's root. That path's components, called steps
//! here, are then looked up in each layer, from the top.

mod choice;
mod folder;
mod listing;
#[cfg(feature = "content")]
pub(super) mod package;

use std::ffi::OsStr;
use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf};
use std::sync::Arc;

#[cfg(feature = "font")]
pub(super) use self::choice::folded;
pub(super) use self::folder::Folder;
#[cfg(feature = "gltf")]
pub(super) use self::folder::real_folder;
#[cfg(feature = "content")]
use self::package::{Package, PackedFile};
use crate::error::{Error, Result, ensure, error};
use crate::file;
use crate::platform::files::name_from_bytes;

/// Clones share the cached folder listings.
#[derive(Clone)]
pub(super) struct Resolver {
    /// The layers, lowest first. There is at least one.
    layers: Arc<[Layer]>,
    /// The advice appended to the error for a name outside the root.
    advice: &'static str,
}

/// One tree of files.
#[derive(Clone)]
pub(super) enum Layer {
    Folder(Folder),
    #[cfg(feature = "content")]
    Package(Package),
}

/// The file that a name resolved to.
#[derive(Clone)]
pub(super) struct Found {
    /// For a file in an archive, this starts with the archive's path.
    pub path: PathBuf,
    #[cfg(feature = "content")]
    root: Arc<Path>,
    #[cfg(feature = "content")]
    pub packed: Option<PackedFile>,
}

/// Why a layer found no file.
enum Miss {
    /// The file does not exist in this layer, so the next is tried.
    Absent(Error),
    /// A link leads out of the root.
    Outside,
    Fault(Error),
}

impl From<Error> for Miss {
    fn from(error: Error) -> Self {
        Self::Fault(error)
    }
}

impl Found {
    /// The caller adds the path to an error.
    pub fn read(&self) -> Result<Vec<u8>> {
        #[cfg(feature = "content")]
        if let Some(packed) = &self.packed {
            return packed.read();
        }
        file::read(&self.path)
    }

    /// The file's path relative to the root.
    #[cfg(feature = "content")]
    pub fn relative(&self) -> &Path {
        self.path.strip_prefix(&self.root).unwrap_or(&self.path)
    }

    /// The path of the file's folder relative to the root, with symbolic links resolved.
    #[cfg(feature = "content")]
    pub fn real_folder(&self) -> Result<PathBuf> {
        let folder = self.path.parent().unwrap_or(&self.path);
        let folder = if self.packed.is_some() { folder.to_owned() } else { real_folder(folder)? };
        Ok(folder.strip_prefix(&self.root).unwrap_or(&folder).to_owned())
    }
}

impl Layer {
    pub fn root(&self) -> &Arc<Path> {
        match self {
            Self::Folder(folder) => &folder.root,
            #[cfg(feature = "content")]
            Self::Package(package) => &package.root,
        }
    }

    fn find(&self, steps: &Path, extensions: &[&str]) -> Result<Found, Miss> {
        match self {
            Self::Folder(folder) => Ok(Found {
                path: folder.find(steps, Some(extensions))?,
                #[cfg(feature = "content")]
                root: folder.root.clone(),
                #[cfg(feature = "content")]
                packed: None,
            }),
            #[cfg(feature = "content")]
            Self::Package(package) => package.find(steps, extensions),
        }
    }
}

/// An entry of a folder.
#[cfg(feature = "content")]
pub(super) struct Child {
    pub name: String,
    pub is_folder: bool,
}

impl Resolver {
    pub fn new(root: &Path, advice: &'static str) -> Result<Self> {
        Ok(Self { layers: [Layer::Folder(Folder::new(root)?)].into(), advice })
    }

    /// `layers` must not be empty.
    #[cfg(feature = "content")]
    pub fn of_layers(layers: Vec<Layer>) -> Self {
        Self { layers: layers.into(), advice: "" }
    }

    #[cfg(feature = "content")]
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The lowest layer's root.
    pub fn root(&self) -> &Path {
        self.layers[0].root()
    }

    /// Resolves `name` relative to the folder `from`, which is under [`root`](Self::root). The name may omit any of
    /// `extensions`, which are in lower case. Case matters only between files whose names differ in nothing else.
    pub fn find(&self, from: &Path, name: &OsStr, extensions: &[&str]) -> Result<Found> {
        let steps = self.steps(from, name)?;
        ensure!(steps.iter().next().is_some(), Content, "{name:?} names no file");
        let mut absent: Option<Error> = None;
        for layer in self.layers.iter().rev() {
            match layer.find(&steps, extensions) {
                Ok(found) => return Ok(found),
                Err(miss) => absent = Some(self.unless_fault(miss, name)?),
            }
        }
        Err(self.in_no_layer(absent))
    }

    /// Lists a folder in every layer that has it.
    #[cfg(feature = "content")]
    pub fn children(&self, folder: &OsStr) -> Result<Vec<Child>> {
        let listed = self.in_each_layer(folder, |layer, steps| match layer {
            Layer::Folder(own) => own.children(steps),
            Layer::Package(own) => own.children(steps),
        });
        Ok(listed?.into_iter().flatten().collect())
    }

    #[cfg(feature = "content")]
    pub fn subfolder(&self, folder: &OsStr) -> Result<Self> {
        let layers = self.in_each_layer(folder, |layer, steps| match layer {
            Layer::Folder(own) => Ok(Layer::Folder(Folder::new(&own.find(steps, None)?)?)),
            Layer::Package(own) => own.subfolder(steps).map(Layer::Package),
        });
        layers.map(Self::of_layers)
    }

    /// Calls `ask` on each layer that has `folder`, lowest first. It is an error if none has.
    #[cfg(feature = "content")]
    fn in_each_layer<T>(
        &self,
        folder: &OsStr,
        ask: impl Fn(&Layer, &Path) -> Result<T, Miss>,
    ) -> Result<Vec<T>> {
        let steps = self.steps(self.root(), folder)?;
        let (mut answers, mut absent) = (Vec::<T>::new(), None);
        for layer in self.layers.iter() {
            match ask(layer, &steps) {
                Ok(answer) => answers.push(answer),
                Err(miss) => absent = absent.or(Some(self.unless_fault(miss, folder)?)),
            }
        }
        if answers.is_empty() { Err(self.in_no_layer(absent)) } else { Ok(answers) }
    }

    /// Returns the name's path relative to the root. The check is lexical, so nothing outside the root is ever
    /// accessed.
    pub fn steps(&self, from: &Path, name: &OsStr) -> Result<PathBuf> {
        let written = join(from, name).ok_or_else(|| self.outside(name))?;
        written.strip_prefix(self.root()).map(Path::to_owned).map_err(|_| self.outside(name))
    }

    fn outside(&self, name: &OsStr) -> Error {
        let (root, advice) = (self.root().display(), self.advice);
        error!(Content, "{name:?} lies outside the folder {root}{advice}")
    }

    fn unless_fault(&self, miss: Miss, name: &OsStr) -> Result<Error> {
        match miss {
            Miss::Absent(error) => Ok(error),
            Miss::Outside => Err(self.outside(name)),
            Miss::Fault(error) => Err(error),
        }
    }

    fn in_no_layer(&self, lowest: Option<Error>) -> Error {
        let lowest = lowest.expect("there is a layer");
        let others =
            self.layers[1..].iter().map(|layer| format!("; nor in {}", layer.root().display()));
        let message: String = [lowest.to_string()].into_iter().chain(others).collect();
        lowest.reworded(message)
    }
}

/// Joins lexically, as for URIs: `..` removes the previous component, and either slash is a separator. A name with
/// a drive letter resolves only on Windows.
fn join(from: &Path, name: &OsStr) -> Option<PathBuf> {
    let (mut path, mut bytes) = (from.to_owned(), name.as_encoded_bytes());
    if let Some(Component::Prefix(drive)) = Path::new(name).components().next() {
        (path, bytes) = (drive.as_os_str().into(), &bytes[drive.as_os_str().len()..]);
    }
    for (index, step) in bytes.split(|byte| b"/\\".contains(byte)).enumerate() {
        match step {
            [] if index == 0 && !name.is_empty() => path.push(MAIN_SEPARATOR_STR),
            [.., b':'] if index == 0 => return None,
            [] | b"." => {}
            b".." => _ = path.pop(),
            _ => path.push(name_from_bytes(step)),
        }
    }
    Some(path)
}
