//! `ContentSource`: where a `Content` finds its files.

use std::fmt;
use std::path::{Path, PathBuf};

use super::resolver::package::Package;
use super::resolver::{Folder, Layer, Resolver};
use crate::error::{Result, ensure, error};

/// A tree of files for a [`Content`](super::Content): a folder, a zip archive, files embedded in the
/// program, or several of those in layers. Every kind of asset loads from each.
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

    /// A folder, or a zip archive of any extension. A relative path starts at the working folder as it
    /// is now.
    ///
    /// If all of an archive lies in one folder that is called `Content`, or has the archive's own name,
    /// then names may leave that folder out.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if there is no such folder, or the file is no whole zip
    ///   archive.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if an archive has over 1,048,576 files, or would
    ///   unpack to more than 100 times its size and 4 GiB.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let is_zip = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip"));
        Ok(Self::of(if path.is_file() || (is_zip && !path.exists()) {
            Layer::Package(Package::zip_file(path)?)
        } else {
            Layer::Folder(Folder::new(path)?)
        }))
    }

    /// The folder `name` or the archive `name.zip` beside the program, wherever that was started from.
    /// If both are there, the folder is a layer over the archive. If neither is, and the program runs
    /// under `cargo run` or `cargo test`, they are looked for beside `Cargo.toml`.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content), with each place that was tried, if there is none. Those
    /// of [`open`](Self::open) otherwise.
    pub fn beside_program(name: &str) -> Result<Self> {
        ensure!(
            !Path::new(name).has_root(),
            InvalidArgument,
            "{name:?} is an absolute path, which `ContentSource::open` takes"
        );
        let program = std::env::current_exe()
            .map_err(|e| error!(Content, "cannot tell where the program is: {e}").caused_by(e))?;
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

    /// A zip archive in memory, such as one from `include_bytes!`.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    pub fn from_zip_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        Package::zip_bytes(bytes).map(Layer::Package).map(Self::of)
    }

    /// Files in the program, each under its name. [`embed_content!`](crate::embed_content) embeds a
    /// whole folder.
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

    /// Puts `upper` on top, as a patch or a mod. A name means the file in the highest layer that has one
    /// that fits, and so does a name inside a file, whichever layer that file is in.
    #[must_use]
    pub fn with_layer(self, upper: Self) -> Self {
        Self(Resolver::of_layers([self.0.layers(), upper.0.layers()].concat()))
    }

    /// One of its folders as the root, in each layer that has it.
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

/// Embeds a folder in the program, and gives it as a [`ContentSource`](crate::content::ContentSource).
/// Needs the feature `content`.
///
/// Cargo builds the program again when one of the files changes. To have it notice new files too, print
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
