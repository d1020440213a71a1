//! Notes which files a piece of work opens, so that it can be done again when one of them changes.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

thread_local! {
    static OPENED: RefCell<Option<Vec<Stamp>>> = const { RefCell::new(None) };
}

/// A file, with its time and length if it was there.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stamp(PathBuf, Option<(SystemTime, u64)>);

impl Stamp {
    fn of(path: &Path) -> Self {
        Self(
            path.to_owned(),
            path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok(),
        )
    }

    /// Takes the file as it is now, and returns whether that is otherwise than before.
    pub fn refresh(&mut self) -> bool {
        let now = Self::of(&self.0);
        std::mem::replace(self, now) != *self
    }
}

pub(super) fn note(path: &Path) {
    OPENED.with_borrow_mut(|opened| opened.iter_mut().for_each(|list| list.push(Stamp::of(path))));
}

/// `work` does not unwind.
pub(crate) fn watching<T>(work: impl FnOnce() -> T) -> (T, Vec<Stamp>) {
    let outer = OPENED.replace(Some(Vec::new()));
    (work(), OPENED.replace(outer).unwrap_or_default())
}
