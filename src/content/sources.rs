//! `ContentSource`: where a `Content` finds its files.

use std::fmt;
use std::path::{Path, PathBuf};

use super::resolver::package::Package;
use super::resolver::{Folder, Layer, Resolver};
use crate::error::{Result, ensure, error};

/// Where a [`Content`](super::Content) reads its files: a folder, a zip archive, embedded files, or layers of
/// those.
///
/// Every asset type loads from every kind of source.
///
/// ```no_run
/// use cna_llgl::content::{Content, ContentSource};
///
/// let base = ContentSource::beside_program("Content")?;
/// let content = Content::from_source(base.with_layer(ContentSource::open("mods/winter.zip")?));
/// # Ok::<(), cna_llgl::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias("TitleContainer", "zip", "archive", "mod", "vfs"))]
pub struct ContentSource(pub(super) Resolver);

impl ContentSource {
    fn of(layer: Layer) -> Self {
        Self(Resolver::of_layers(vec![layer]))
    }

    /// Opens a folder, or a zip archive with any extension.
    ///
    /// A relative path is resolved against the current working directory.
    ///
    /// If an archive's files are all in one top-level folder, named `Content` or after the archive, asset names may
    /// omit that folder.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if there is no such folder, or the file is not a complete zip
    ///   archive.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if an archive has over 1,048,576 files, or would unpack to
    ///   more than 100 times its size plus 4 GiB.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let is_zip = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip"));
        Ok(Self::of(if path.is_file() || (is_zip && !path.exists()) {
            Layer::Package(Package::zip_file(path)?)
        } else {
            Layer::Folder(Folder::new(path)?)
        }))
    }

    /// Opens the folder `name` or the archive `name.zip` beside the executable, whatever the working directory.
    ///
    /// If both exist, the folder is a layer over the archive. If neither does, and the program runs under
    /// `cargo run` or `cargo test`, they are looked for beside `Cargo.toml`.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if neither is found. The message lists the folders searched.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `name` is an absolute path.
    /// - The errors of [`open`](Self::open).
    pub fn beside_program(name: &str) -> Result<Self> {
        ensure!(
            !Path::new(name).has_root(),
            InvalidArgument,
            "{name:?} is an absolute path; use `ContentSource::open` for that"
        );
        let program = std::env::current_exe()
            .map_err(|e| error!(Content, "cannot find the executable's path: {e}").caused_by(e))?;
        let package = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
        let mut tried: Vec<String> = Vec::new();
        for folder in program.parent().into_iter().chain(package.as_deref()) {
            let archive = folder.join(format!("{}.zip", name.trim_end_matches(['/', '\\'])));
            // On Linux the program itself may have the name.
            let paths = [archive, folder.join(name)];
            let found =
                paths.iter().filter(|path| path.exists() && **path != program).map(Self::open);
            if let Some(source) = found.reduce(|lower, upper| Ok(lower?.with_layer(upper?))) {
                return source;
            }
            tried.push(folder.display().to_string());
        }
        Err(error!(Content, "there is no {name:?} or \"{name}.zip\" in {}", tried.join(" or in ")))
    }

    /// Opens a zip archive in memory, such as one from `include_bytes!`.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    pub fn from_zip_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        Package::zip_bytes(bytes).map(Layer::Package).map(Self::of)
    }

    /// Creates a source from pairs of a file name and its static bytes.
    ///
    /// [`embed_content!`](crate::embed_content) embeds a whole folder.
    pub fn embedded<N: Into<String>>(files: impl IntoIterator<Item = (N, &'static [u8])>) -> Self {
        let files = files.into_iter().map(|(name, bytes)| (name.into(), bytes));
        Self::of(Layer::Package(Package::embedded(files)))
    }

    #[doc(hidden)]
    pub fn __of_included(root: &'static include_dir::Dir<'static>) -> Self {
        let (mut folders, mut files) = (vec![root], Vec::new());
        while let Some(folder) = folders.pop() {
            files.extend(
                folder.files().map(|file| (file.path().to_string_lossy(), file.contents())),
            );
            folders.extend(folder.dirs());
        }
        Self::embedded(files)
    }

    /// Adds `upper` as the top layer, for a patch or a mod.
    ///
    /// A name resolves to the file in the highest layer that has a match. So does a reference inside a file,
    /// whichever layer that file is in.
    #[must_use]
    pub fn with_layer(self, upper: Self) -> Self {
        Self(Resolver::of_layers([self.0.layers(), upper.0.layers()].concat()))
    }

    /// Returns a source rooted at a subfolder, made of each layer that has that folder.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if there is no such folder.
    pub fn subfolder(&self, name: &str) -> Result<Self> {
        self.0.subfolder(name.as_ref()).map(Self)
    }
}

impl fmt::Debug for ContentSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let roots: Vec<&Path> = self.0.layers().iter().map(|layer| &**layer.root()).collect();
        write!(f, "ContentSource({roots:?})")
    }
}

/// Embeds a folder in the executable, and returns it as a [`ContentSource`](crate::content::ContentSource). Needs
/// the feature `content`.
///
/// Cargo rebuilds the program when one of the files changes. To detect new files too, print
/// `cargo::rerun-if-changed=Content` from a build script.
///
/// ```
/// use cna_llgl::content::Content;
///
/// let content = Content::from_source(cna_llgl::embed_content!("$CARGO_MANIFEST_DIR/shaders"));
/// assert!(content.list_folders("")?.contains(&"cna".to_owned()));
/// # Ok::<(), cna_llgl::Error>(())
/// ```
#[macro_export]
macro_rules! embed_content {
    ($folder:tt) => {{
        use $crate::content::__include_dir as include_dir;
        static FOLDER: include_dir::Dir<'static> = include_dir::include_dir!($folder);
        $crate::content::ContentSource::__of_included(&FOLDER)
    }};
}
