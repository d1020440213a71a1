//! One asset on its way from its files to the cache, whatever its type.

use std::any::{Any, TypeId};
use std::path::{Path, PathBuf};

use super::Content;
use super::asset::{Asset, Dependencies};
use super::file::{Asked, AssetFile, Library};
use super::locator::Locator;
use super::lookup::Lookup;
use super::names::Name;
use crate::content::pipeline::unbuilt;
use crate::content::resolver::Found;
use crate::error::{Error, Result, chain_of, error};
use crate::graphics::GraphicsDevice;
use crate::unwind::catch_panic;

/// An asset's type, and its name as the game gave it.
pub(super) type Key = (TypeId, String);

#[derive(Clone)]
pub(super) struct Request {
    pub key: Key,
    extensions: &'static [&'static str],
    pub read: Read,
}

type Read = fn(&mut AssetFile<'_>) -> Result<Upload>;

/// It is given the asset that it replaces, if there is one.
pub(super) type Upload = Box<
    dyn FnOnce(&mut GraphicsDevice, &mut Content, Option<&dyn Any>) -> Result<Box<dyn Any>> + Send,
>;

/// How an asset is read, with the options that it was asked for under.
#[derive(Clone)]
pub(super) struct Job {
    pub read: Read,
    pub library: Library,
}

/// How reading went, and the other files that this depended on.
pub(super) struct Attempt {
    pub path: PathBuf,
    pub outcome: Result<Upload>,
    pub needs: Vec<Request>,
    pub lookups: Vec<Lookup>,
}

impl Request {
    pub fn new<T: Asset>(name: String) -> Self {
        const { assert!(are_extensions(T::EXTENSIONS), "EXTENSIONS are in lower case, with no dot") };
        Self { key: (TypeId::of::<T>(), name), extensions: T::EXTENSIONS, read: read::<T> }
    }

    pub fn resolve(&self, locator: &Locator) -> Name {
        let lookup = Lookup::new(locator, locator.root(), self.key.1.as_ref(), self.extensions);
        Name { key: self.key.clone(), lookup }
    }
}

impl Job {
    /// It never unwinds.
    pub fn run(&self, found: Found) -> Attempt {
        let path = found.path.clone();
        let mut file = AssetFile::new(&self.library, found);
        let outcome = catch_panic("its loader gave up", || (self.read)(&mut file));
        let Asked { lookups, mut needs } = file.into_asked();
        needs.retain(|_| outcome.is_ok());
        Attempt { path, outcome, needs, lookups }
    }
}

const fn are_extensions(extensions: &[&str]) -> bool {
    let [first, rest @ ..] = extensions else { return true };
    let mut bytes = first.as_bytes();
    while let [byte, later @ ..] = bytes {
        if *byte == b'.' || byte.is_ascii_uppercase() {
            return false;
        }
        bytes = later;
    }
    are_extensions(rest)
}

/// Some loaders name the file themselves.
pub(super) fn blame(path: &Path, error: Error) -> Error {
    let is_named = error.to_string().starts_with(&*path.to_string_lossy());
    if is_named { error.with_path(path) } else { error.in_file(path) }
}

/// An error of the library's keeps its kind, path and line under whatever a loader has added.
fn from_loader(error: anyhow::Error) -> Error {
    let message = chain_of(&error);
    if let Some(own) = error.chain().find_map(|cause| cause.downcast_ref::<Error>()) {
        return own.clone().reworded(message);
    }
    error!(Content, "{message}")
        .caused_by_boxed(error.reallocate_into_boxed_dyn_error_without_backtrace())
}

fn read<T: Asset>(file: &mut AssetFile<'_>) -> Result<Upload> {
    let data = T::read(file).map_err(|error| {
        let source = T::EXTENSIONS.contains(&"xnb").then(|| unbuilt(file.path())).flatten();
        source.unwrap_or_else(|| from_loader(error))
    })?;
    Ok(Box::new(|device, content, old| {
        let loaded = &mut Dependencies(content);
        Ok(Box::new(match old.and_then(<dyn Any>::downcast_ref::<T>) {
            Some(old) if old.replace(&data, device, loaded).map_err(from_loader)? => old.clone(),
            _ => T::upload(data, device, loaded).map_err(from_loader)?,
        }))
    }))
}
