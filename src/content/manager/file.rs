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

/// The settings and services that reading an asset needs.
#[derive(Clone)]
pub(super) struct LoadContext {
    pub locator: Locator,
    pub readers: Arc<XnbReaders>,
    pub image_options: ImageOptions,
    pub substitutes: Arc<Substitutes>,
    pub formats: Formats,
}

/// The file that [`Asset::read`] reads, from a folder, an archive or embedded data.
///
/// Names passed to its methods are relative to the file's folder, or to the content root if they start with a
/// slash. Hot reload watches every file that the asset has opened, looked for or requested.
pub struct AssetFile<'a> {
    pub(super) context: &'a LoadContext,
    pub(super) found: Found,
    requested: Rc<RefCell<Requested>>,
}

/// The files and dependencies that reading an asset has requested.
#[derive(Default)]
pub(super) struct Requested {
    pub lookups: Vec<Lookup>,
    pub needs: Vec<Request>,
}

/// What a file turned out to be.
pub(super) enum Contents {
    Xnb(Xnb),
    Other(Vec<u8>),
}

impl<'a> AssetFile<'a> {
    /// The file's name relative to the content root, with forward slashes and its extension.
    pub fn name(&self) -> String {
        self.found.relative().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// The file's full path, for messages. For a file in an archive, it starts with the archive's path.
    pub fn path(&self) -> &Path {
        &self.found.path
    }

    /// Reads the whole file.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if it cannot be read, and
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if it is over 2 GiB or is a zip bomb.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.found.read().map_err(|error| error.with_path(self.path()))
    }

    /// Reads the file as UTF-8 text, without its byte-order mark. Line endings are unchanged.
    ///
    /// # Errors
    ///
    /// The errors of [`bytes`](Self::bytes), and [`Content`](crate::ErrorKind::Content) with the line number if it
    /// is not UTF-8.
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

    /// Opens another file that is part of this asset. `name` must include its extension.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if the name matches no file, is ambiguous, or leads outside the root.
    pub fn open(&self, name: &str) -> Result<Self> {
        self.find(name, &[])
    }

    /// Like [`open`](Self::open), but returns `None` if the file does not exist.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open), except for a missing file.
    pub fn open_optional(&self, name: &str) -> Result<Option<Self>> {
        match self.open(name) {
            Err(error) if error.is_not_found() => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// Requests another asset as a dependency of this one.
    ///
    /// The dependency is loaded first and shared through the cache. If it fails, this asset fails too. Dependencies
    /// may nest 64 deep, and must not form a cycle.
    pub fn request<T: Asset>(&self, name: &str) -> Dependency<T> {
        let name = match name.strip_prefix(['/', '\\']) {
            Some(name) => name.to_owned(),
            None => XnbReference(name.to_owned()).name_from(&self.name()),
        };
        let request = Request::new::<T>(name);
        let key = request.key.clone();
        self.requested.borrow_mut().needs.push(request);
        Dependency(key, PhantomData)
    }

    pub(super) fn new(context: &'a LoadContext, found: Found) -> Self {
        Self { context, found, requested: Rc::default() }
    }

    pub(super) fn into_requested(self) -> Requested {
        self.requested.take()
    }

    /// As [`open`](Self::open), for a name that may omit any of `extensions`.
    pub(super) fn find(&self, name: &str, extensions: &'static [&'static str]) -> Result<Self> {
        let locator = &self.context.locator;
        let (folder, name) = match name.strip_prefix(['/', '\\']) {
            Some(name) => (None, name),
            None => (self.found.relative().parent(), name),
        };
        let from: PathBuf = locator.root().join(folder.unwrap_or(Path::new("")));
        let found =
            record(&self.requested, Lookup::new(locator, &from, name.as_ref(), extensions))?;
        Ok(Self { context: self.context, found, requested: self.requested.clone() })
    }

    /// Returns a resolver for the URIs in this glTF file, which records them as `find` does.
    pub(super) fn files(&self) -> Result<Files> {
        let (locator, requested) = (self.context.locator.clone(), self.requested.clone());
        let from = locator.root().join(self.found.real_folder()?);
        let find = move |name: &OsStr| record(&requested, Lookup::new(&locator, &from, name, &[]));
        Ok(Files(Box::new(find)))
    }

    /// The file's build settings, if a content project lists it.
    pub(super) fn project_item(&self) -> Result<Option<Arc<Item>>> {
        self.context.locator.item_of(&self.found, &mut self.requested.borrow_mut().lookups)
    }

    pub(super) fn has_extension(&self, wanted: &str) -> bool {
        self.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
    }

    /// Reads the file. If it is an XNB external reference, this follows it, and `self` becomes the file referred
    /// to.
    pub(super) fn contents(&mut self) -> Result<Contents> {
        let mut seen: Vec<String> = Vec::new();
        loop {
            let bytes = self.found.read()?;
            if !bytes.starts_with(xnb::SIGNATURE) && !self.has_extension("xnb") {
                return Ok(Contents::Other(bytes));
            }
            let file = Xnb::from_bytes(&bytes, &self.context.readers)?;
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
                "the references of {seen:?} exceed the limit of {MAX_REFERENCES}"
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

fn record(requested: &RefCell<Requested>, lookup: Lookup) -> Result<Found> {
    let found = lookup.found.clone();
    requested.borrow_mut().lookups.push(lookup);
    found
}

impl fmt::Debug for AssetFile<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AssetFile({:?})", self.path())
    }
}
