//! `AssetFile`: reads an asset's files, on any thread.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::fmt;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::asset::{Asset, Dependency};
use super::job::Request;
use super::locator::Locator;
use super::lookup::Lookup;
use crate::content::gltf::Files;
use crate::content::image::ImageOptions;
use crate::content::pipeline::{Item, Substitutes};
use crate::content::resolver::Found;
use crate::content::texture::Formats;
use crate::content::xnb::{self, Xnb, XnbReaders, XnbReference};
use crate::error::{Result, bail, ensure, error};

const MAX_REFERENCES: usize = 16;

/// All that reading needs to know.
#[derive(Clone)]
pub(super) struct Library {
    pub locator: Locator,
    pub readers: Arc<XnbReaders>,
    pub image_options: ImageOptions,
    pub substitutes: Arc<Substitutes>,
    pub formats: Formats,
}

/// The file that [`Asset::read`] is given, in whatever folder or archive it lies.
///
/// A name inside it starts at its own folder, or with a slash in front at the content's root. The asset
/// is reloaded when any file changes that it has opened, looked for or requested.
pub struct AssetFile<'a> {
    pub(super) library: &'a Library,
    pub(super) found: Found,
    asked: Rc<RefCell<Asked>>,
}

/// What reading an asset has asked for.
#[derive(Default)]
pub(super) struct Asked {
    pub lookups: Vec<Lookup>,
    pub needs: Vec<Request>,
}

/// What a file turned out to be.
pub(super) enum Contents {
    Xnb(Xnb),
    Other(Vec<u8>),
}

impl<'a> AssetFile<'a> {
    /// Its name from the content's root, with forward slashes and its extension.
    pub fn name(&self) -> String {
        self.found.relative().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// Where it lies, for messages. In an archive, this goes on from the archive's own path.
    pub fn path(&self) -> &Path {
        &self.found.path
    }

    /// Reads all of it.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if it cannot be read, and
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if it is over 2 GiB or is a zip bomb.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.found.read().map_err(|error| error.with_path(self.path()))
    }

    /// Reads it as UTF-8, without a byte-order mark. Line ends stay as they are.
    ///
    /// # Errors
    ///
    /// Those of [`bytes`](Self::bytes), and [`Content`](crate::ErrorKind::Content) with the line if it is
    /// not UTF-8.
    pub fn text(&self) -> Result<String> {
        let mut text = String::from_utf8(self.bytes()?).map_err(|cause| {
            let valid = &cause.as_bytes()[..cause.utf8_error().valid_up_to()];
            let line = valid.split(|&byte| byte == b'\n').count();
            let error = error!(Content, "line {line} is not UTF-8 text; save the file as UTF-8");
            error.with_line(line).with_path(self.path())
        })?;
        if text.starts_with('\u{FEFF}') {
            text.remove(0);
        }
        Ok(text)
    }

    /// Finds another file that is a part of this asset. `name` has its extension.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if no file fits the name, two do, or it lies outside the root.
    pub fn open(&self, name: &str) -> Result<Self> {
        self.find(name, &[])
    }

    /// As [`open`](Self::open), for a file that the asset can do without.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open), unless no file fits the name.
    pub fn open_if_there(&self, name: &str) -> Result<Option<Self>> {
        match self.open(name) {
            Err(error) if error.is_not_found() => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// Asks for an asset that this one holds. It is loaded first, and is shared with all else that loads
    /// it. If it fails, this one does too. Assets may hold each other 64 deep, and not in a cycle.
    pub fn request<T: Asset>(&self, name: &str) -> Dependency<T> {
        let name = match name.strip_prefix(['/', '\\']) {
            Some(name) => name.to_owned(),
            None => XnbReference(name.to_owned()).name_from(&self.name()),
        };
        let request = Request::new::<T>(name);
        let key = request.key.clone();
        self.asked.borrow_mut().needs.push(request);
        Dependency(key, PhantomData)
    }

    pub(super) fn new(library: &'a Library, found: Found) -> Self {
        Self { library, found, asked: Rc::default() }
    }

    pub(super) fn into_asked(self) -> Asked {
        self.asked.take()
    }

    /// As [`open`](Self::open), for a name that may leave out any of `extensions`.
    pub(super) fn find(&self, name: &str, extensions: &'static [&'static str]) -> Result<Self> {
        let locator = &self.library.locator;
        let (folder, name) = match name.strip_prefix(['/', '\\']) {
            Some(name) => (None, name),
            None => (self.found.relative().parent(), name),
        };
        let from: PathBuf = locator.root().join(folder.unwrap_or(Path::new("")));
        let found = record(&self.asked, Lookup::new(locator, &from, name.as_ref(), extensions))?;
        Ok(Self { library: self.library, found, asked: self.asked.clone() })
    }

    /// The same for a glTF file.
    pub(super) fn files(&self) -> Result<Files> {
        let (locator, asked) = (self.library.locator.clone(), self.asked.clone());
        let from = locator.root().join(self.found.real_folder()?);
        let find = move |name: &OsStr| record(&asked, Lookup::new(&locator, &from, name, &[]));
        Ok(Files(Box::new(find)))
    }

    /// How a content project says that it is built.
    pub(super) fn project_item(&self) -> Result<Option<Arc<Item>>> {
        self.library.locator.item_of(&self.found, &mut self.asked.borrow_mut().lookups)
    }

    pub(super) fn has_extension(&self, wanted: &str) -> bool {
        self.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
    }

    /// An XNB file that only names another is that one, and this then becomes its source.
    pub(super) fn contents(&mut self) -> Result<Contents> {
        let mut seen: Vec<String> = Vec::new();
        loop {
            let bytes = self.found.read()?;
            if !bytes.starts_with(xnb::SIGNATURE) && !self.has_extension("xnb") {
                return Ok(Contents::Other(bytes));
            }
            let file = Xnb::from_bytes(&bytes, &self.library.readers)?;
            let Ok(reference) = file.asset().as_ref::<XnbReference>() else {
                return Ok(Contents::Xnb(file));
            };
            seen.push(self.name());
            self.found = self.find(&reference.0, &["xnb"])?.found;
            ensure!(
                !seen.contains(&self.name()),
                Content,
                "the references of {seen:?} form a cycle"
            );
            ensure!(
                seen.len() < MAX_REFERENCES,
                OutOfRange,
                "the references of {seen:?} go on past the limit of {MAX_REFERENCES}"
            );
        }
    }

    pub(super) fn xnb(&mut self) -> Result<Xnb> {
        match self.contents()? {
            Contents::Xnb(file) => Ok(file),
            Contents::Other(_) => {
                bail!(Content, "this is not an XNB file; any file loads as `Text` or `Bytes`")
            }
        }
    }
}

fn record(asked: &RefCell<Asked>, lookup: Lookup) -> Result<Found> {
    let found = lookup.found.clone();
    asked.borrow_mut().lookups.push(lookup);
    found
}

impl fmt::Debug for AssetFile<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AssetFile({:?})", self.path())
    }
}
