//! Records what each name resolved to, so that hot reload can detect a change.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::locator::Locator;
use crate::content::resolver::Found;
use crate::error::Result;
use crate::platform::files::FileStamp;

/// A name that was looked up, and the result.
#[derive(Clone)]
pub(super) struct Lookup {
    from: PathBuf,
    name: OsString,
    extensions: &'static [&'static str],
    pub found: Result<Found>,
    stamp: Option<Stamp>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stamp {
    Loose(FileStamp),
    Packed([u64; 2]),
}

impl Lookup {
    pub fn new(
        locator: &Locator,
        from: &Path,
        name: &OsStr,
        extensions: &'static [&'static str],
    ) -> Self {
        let found = locator.locate(from, name, extensions);
        let stamp = found.as_ref().ok().and_then(|found| match &found.packed {
            Some(packed) => Some(Stamp::Packed(packed.stamp())),
            None => FileStamp::of(&found.path).ok().map(Stamp::Loose),
        });
        Self { from: from.to_owned(), name: name.to_owned(), extensions, found, stamp }
    }

    pub fn path(&self) -> Option<&Path> {
        self.found.as_ref().ok().map(|found| &*found.path)
    }

    /// Repeats the lookup, and returns whether the file has changed, appeared or vanished, or the name resolves to
    /// another file.
    pub fn refresh(&mut self, locator: &Locator) -> bool {
        let now = Self::new(locator, &self.from, &self.name, self.extensions);
        let before = std::mem::replace(self, now);
        (before.path(), before.stamp) != (self.path(), self.stamp)
    }
}
