//! One asset on its way from its files to the cache, whatever its type.

use std::any::{Any, TypeId};
use std::path::PathBuf;

use super::Content;
use super::assets::Load;
use super::source::Library;
use crate::error::{Error, Result, guarded};
use crate::file::stamps::{Stamp, watching};
use crate::graphics::GraphicsDevice;

/// An asset's type, and its name as the game gave it.
pub(super) type Key = (TypeId, String);

#[derive(Clone)]
pub(super) struct Request {
    pub key: Key,
    find: fn(&Library, &str) -> Result<PathBuf>,
    read: fn(&Library, PathBuf) -> Result<Read>,
}

type Read = (Upload, Vec<Request>);

/// It is given the asset that it replaces, if there is one.
type Upload = Box<
    dyn FnOnce(&mut GraphicsDevice, &mut Content, Option<&dyn Any>) -> Result<Box<dyn Any>> + Send,
>;

/// An asset that has been read.
pub(super) struct Loaded {
    pub path: PathBuf,
    pub stamps: Vec<Stamp>,
    pub needs: Vec<Request>,
    pub upload: Upload,
}

impl Request {
    pub fn new<T: Load>(name: String) -> Self {
        let find = |library: &Library, name: &str| T::find(library, name).map(|source| source.path);
        Self { key: (TypeId::of::<T>(), name), find, read: read::<T> }
    }

    pub fn find(&self, library: &Library) -> Result<PathBuf> {
        (self.find)(library, &self.key.1)
    }

    /// It never unwinds.
    pub fn read(&self, library: &Library, path: PathBuf) -> Result<Loaded> {
        let (outcome, stamps) =
            watching(|| guarded("its loader gave up", || (self.read)(library, path.clone())));
        let (upload, needs) = outcome.map_err(|error| blame(&path, error))?;
        Ok(Loaded { path, stamps, needs, upload })
    }
}

/// Some loaders name the file themselves.
pub(super) fn blame(path: &std::path::Path, error: Error) -> Error {
    let name = path.display().to_string();
    if error.to_string().starts_with(&name) { error } else { error.about(name) }
}

fn read<T: Load>(library: &Library, path: PathBuf) -> Result<Read> {
    let data = T::read(&mut super::source::Source { library, path })?;
    let needs = T::needs(&data);
    let upload: Upload = Box::new(|device, content, old| {
        Ok(Box::new(match old.and_then(<dyn Any>::downcast_ref::<T>) {
            Some(old) if old.replace(&data, device)? => old.clone(),
            _ => T::upload(data, device, content)?,
        }))
    });
    Ok((upload, needs))
}
