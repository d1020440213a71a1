//! One asset on its way from its files to the cache, whatever its type.

use std::any::{Any, TypeId};
use std::path::{Path, PathBuf};

use super::Content;
use super::assets::Load;
use super::lookup::Lookup;
use super::names::Name;
use super::source::{Library, Source};
use crate::content::resolver::Resolver;
use crate::error::{Error, Result};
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

type Read = fn(&mut Source<'_>) -> Result<Loaded>;

/// It is given the asset that it replaces, if there is one.
type Upload = Box<
    dyn FnOnce(&mut GraphicsDevice, &mut Content, Option<&dyn Any>) -> Result<Box<dyn Any>> + Send,
>;

/// How an asset is read, with the options that it was asked for under.
#[derive(Clone)]
pub(super) struct Job {
    pub read: Read,
    pub library: Library,
}

/// An asset that has been read.
pub(super) struct Loaded {
    pub needs: Vec<Request>,
    pub upload: Upload,
}

/// How reading went, and the other files that this depended on.
pub(super) struct Attempt {
    pub path: PathBuf,
    pub outcome: Result<Loaded>,
    pub lookups: Vec<Lookup>,
}

impl Request {
    pub fn new<T: Load>(name: String) -> Self {
        Self { key: (TypeId::of::<T>(), name), extensions: T::EXTENSIONS, read: read::<T> }
    }

    pub fn resolve(&self, resolver: &Resolver) -> Name {
        let lookup = Lookup::new(resolver, resolver.root(), self.key.1.as_ref(), self.extensions);
        Name { key: self.key.clone(), lookup }
    }
}

impl Job {
    /// It never unwinds.
    pub fn run(&self, path: PathBuf) -> Attempt {
        let mut source = Source::new(&self.library, path.clone());
        let outcome = catch_panic("its loader gave up", || (self.read)(&mut source));
        Attempt { path, outcome, lookups: source.into_lookups() }
    }
}

/// Some loaders name the file themselves.
pub(super) fn blame(path: &Path, error: Error) -> Error {
    let is_named = error.to_string().starts_with(&*path.to_string_lossy());
    if is_named { error.with_path(path) } else { error.in_file(path) }
}

fn read<T: Load>(source: &mut Source<'_>) -> Result<Loaded> {
    let data = T::read(source)?;
    let needs = T::needs(&data);
    let upload: Upload = Box::new(|device, content, old| {
        Ok(Box::new(match old.and_then(<dyn Any>::downcast_ref::<T>) {
            Some(old) if old.replace(&data, device)? => old.clone(),
            _ => T::upload(data, device, content)?,
        }))
    });
    Ok(Loaded { needs, upload })
}
