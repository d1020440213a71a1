//! Reads an asset's files, on any thread.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::lookup::Lookup;
use crate::content::gltf::Files;
use crate::content::image::ImageOptions;
use crate::content::resolver::{Resolver, real_folder};
use crate::content::texture::Formats;
use crate::content::xnb::{self, Xnb, XnbReaders, XnbReference};
use crate::error::{Result, bail, ensure};
use crate::file;

const MAX_REFERENCES: usize = 16;

/// All that reading needs to know.
#[derive(Clone)]
pub(super) struct Library {
    pub resolver: Resolver,
    pub readers: Arc<XnbReaders>,
    pub image_options: ImageOptions,
    pub formats: Formats,
}

/// An asset's file.
pub(super) struct Source<'a> {
    pub library: &'a Library,
    pub path: PathBuf,
    /// Every name that reading the asset has asked for.
    lookups: Rc<RefCell<Vec<Lookup>>>,
}

/// What a file turned out to be.
pub(super) enum Contents {
    Xnb(Xnb),
    Other(Vec<u8>),
}

impl<'a> Source<'a> {
    pub fn new(library: &'a Library, path: PathBuf) -> Self {
        Self { library, path, lookups: Rc::default() }
    }

    pub fn into_lookups(self) -> Vec<Lookup> {
        self.lookups.take()
    }

    /// A file that this one names from its own folder.
    pub fn find(&self, name: &str, extensions: &'static [&'static str]) -> Result<Self> {
        let from = self.path.parent().unwrap_or(&self.path);
        let lookup = Lookup::new(&self.library.resolver, from, name.as_ref(), extensions);
        let path = record(&self.lookups, lookup)?;
        Ok(Self { library: self.library, path, lookups: self.lookups.clone() })
    }

    /// The same for a glTF file.
    pub fn files(&self) -> Result<Files> {
        let (resolver, lookups) = (self.library.resolver.clone(), self.lookups.clone());
        let from = real_folder(self.path.parent().unwrap_or(&self.path))?;
        let find = move |name: &OsStr| record(&lookups, Lookup::new(&resolver, &from, name, &[]));
        Ok(Files(Box::new(find)))
    }

    /// From the root, with its extension.
    pub fn name(&self) -> String {
        self.path
            .strip_prefix(self.library.resolver.root())
            .unwrap_or(&self.path)
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    }

    pub fn is_xnb(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xnb"))
    }

    /// An XNB file that only names another is that one, and this then becomes its source.
    pub fn open(&mut self) -> Result<Contents> {
        let mut seen: Vec<String> = Vec::new();
        loop {
            let bytes = file::read(&self.path)?;
            if !bytes.starts_with(xnb::SIGNATURE) && !self.is_xnb() {
                return Ok(Contents::Other(bytes));
            }
            let file = Xnb::from_bytes(&bytes, &self.library.readers)?;
            let Ok(reference) = file.asset().as_ref::<XnbReference>() else {
                return Ok(Contents::Xnb(file));
            };
            seen.push(self.name());
            self.path = self.find(&reference.0, &["xnb"])?.path;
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

    pub fn xnb(&mut self) -> Result<Xnb> {
        match self.open()? {
            Contents::Xnb(file) => Ok(file),
            Contents::Other(_) => bail!(Content, "this is not an XNB file"),
        }
    }
}

fn record(lookups: &RefCell<Vec<Lookup>>, lookup: Lookup) -> Result<PathBuf> {
    let path = lookup.path.clone();
    lookups.borrow_mut().push(lookup);
    path
}
