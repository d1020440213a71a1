//! Remembers what each name meant, so that an asset can be loaded again when that changes.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::content::resolver::Resolver;
use crate::error::Result;
use crate::platform::files::FileStamp;

/// A name that was looked up, and what was there.
#[derive(Clone)]
pub(super) struct Lookup {
    from: PathBuf,
    name: OsString,
    extensions: &'static [&'static str],
    pub path: Result<PathBuf>,
    stamp: Option<FileStamp>,
}

impl Lookup {
    pub fn new(
        resolver: &Resolver,
        from: &Path,
        name: &OsStr,
        extensions: &'static [&'static str],
    ) -> Self {
        let path = resolver.find(from, name, extensions);
        let stamp = path.as_ref().ok().and_then(|path| FileStamp::of(path).ok());
        Self { from: from.to_owned(), name: name.to_owned(), extensions, path, stamp }
    }

    /// Looks again, and returns whether the file has changed, come or gone, or is now another.
    pub fn refresh(&mut self, resolver: &Resolver) -> bool {
        let now = Self::new(resolver, &self.from, &self.name, self.extensions);
        let before = std::mem::replace(self, now);
        (before.path.as_ref().ok(), before.stamp) != (self.path.as_ref().ok(), self.stamp)
    }
}
