//! The type-erased job that loads one asset.

use std::any::{Any, TypeId};
use std::path::{Path, PathBuf};

use super::Content;
use super::asset::{Asset, Dependencies};
use super::file::{AssetFile, LoadContext, Requested};
use super::locator::Locator;
use super::lookup::Lookup;
use super::names::Name;
use crate::content::pipeline::unbuilt;
use crate::content::resolver::Found;
use crate::error::{Error, Result, chain_of, error};
use crate::graphics::GraphicsDevice;
use crate::unwind::catch_panic;

/// An asset's type, and its name as the game spelt it.
pub(super) type Key = (TypeId, String);

#[derive(Clone)]
pub(super) struct Request {
    pub key: Key,
    extensions: &'static [&'static str],
    pub read: Read,
}

type Read = fn(&mut AssetFile<'_>) -> Result<Upload>;

/// Creates the asset. The last argument is the asset being reloaded, if any.
pub(super) type Upload = Box<
    dyn FnOnce(&mut GraphicsDevice, &mut Content, Option<&dyn Any>) -> Result<Box<dyn Any>> + Send,
>;

/// An asset's read function, and the options in force when it was requested.
#[derive(Clone)]
pub(super) struct Job {
    pub read: Read,
    pub context: LoadContext,
}

/// The outcome of reading an asset, and the files and assets that it depended on.
pub(super) struct Attempt {
    pub path: PathBuf,
    pub outcome: Result<Upload>,
    pub needs: Vec<Request>,
    pub lookups: Vec<Lookup>,
}

impl Request {
    pub fn new<T: Asset>(name: String) -> Self {
        const { assert!(are_extensions(T::EXTENSIONS), "EXTENSIONS must be in lower case, with no dot") };
        Self { key: (TypeId::of::<T>(), name), extensions: T::EXTENSIONS, read: read::<T> }
    }

    pub fn resolve(&self, locator: &Locator) -> Name {
        let lookup = Lookup::new(locator, locator.root(), self.key.1.as_ref(), self.extensions);
        Name { key: self.key.clone(), lookup }
    }
}

impl Job {
    /// Reads the asset. A panic becomes an error.
    pub fn run(&self, found: Found) -> Attempt {
        let path = found.path.clone();
        let mut file = AssetFile::new(&self.context, found);
        let outcome = catch_panic("its loader panicked", || (self.read)(&mut file));
        let Requested { lookups, mut needs } = file.into_requested();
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

/// Prefixes an error with the file's path, unless the loader has already done so.
pub(super) fn add_path(path: &Path, error: Error) -> Error {
    let is_named = error.to_string().starts_with(&*path.to_string_lossy());
    if is_named { error.with_path(path) } else { error.in_file(path) }
}

/// Converts a loader's error. A library error keeps its kind, path and line under any context that the loader
/// added.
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
