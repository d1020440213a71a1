//! Reads an asset's files, on any thread.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::content::folder;
use crate::content::image::ImageOptions;
use crate::content::texture::Formats;
use crate::content::xnb::{self, Xnb, XnbReaders, XnbReference};
use crate::error::{Result, bail, ensure};
use crate::file;

const MAX_REFERENCES: usize = 16;

/// All that reading needs to know.
#[derive(Clone)]
pub(super) struct Library {
    pub root: Arc<Path>,
    pub readers: Arc<XnbReaders>,
    pub image_options: ImageOptions,
    pub formats: Formats,
}

/// An asset's file.
pub(super) struct Source<'a> {
    pub library: &'a Library,
    pub path: PathBuf,
}

/// What a file turned out to be.
pub(super) enum Contents {
    Xnb(Xnb),
    Other(Vec<u8>),
}

impl Library {
    pub fn find(&self, name: &str, extensions: &[&str]) -> Result<Source<'_>> {
        folder::find(&self.root, name, extensions).map(|path| Source { library: self, path })
    }
}

impl Source<'_> {
    /// From the root, with its extension.
    pub fn name(&self) -> String {
        self.path
            .strip_prefix(&self.library.root)
            .unwrap_or(&self.path)
            .to_string_lossy()
            .into_owned()
    }

    pub fn is_xnb(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xnb"))
    }

    /// The name from the root of what this file names from its own folder.
    pub fn name_of(&self, reference: &XnbReference) -> String {
        reference.name_from(&self.name())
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
            self.path = self.library.find(&self.name_of(reference), &["xnb"])?.path;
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
