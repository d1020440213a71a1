//! Chooses among the files that a name could refer to.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::Miss;
use crate::error::error;

/// Case-folds a name and normalises its slashes. Each letter is folded separately, since lower-casing a whole
/// string treats a final sigma differently.
pub fn folded(name: impl AsRef<OsStr>) -> String {
    let fold = |letter: char| letter.to_uppercase().flat_map(char::to_lowercase);
    let mut name = name.as_ref().to_string_lossy().replace('\\', "/");
    name.make_ascii_lowercase();
    if name.is_ascii() {
        return name;
    }
    let letters = name.chars();
    // Archives from macOS have decomposed (NFD) names.
    #[cfg(feature = "content")]
    let letters = unicode_normalization::UnicodeNormalization::nfc(letters);
    letters.flat_map(fold).collect()
}

/// A name that is looked up, and the extensions that it may omit.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub name: &'a OsStr,
    pub extensions: &'a [&'a str],
}

impl Wanted<'_> {
    /// Whether a file with exactly this name would take priority over any other.
    pub fn is_complete(self) -> bool {
        let name = folded(self.name);
        self.extensions.is_empty()
            || name.rsplit_once('.').is_some_and(|(_, end)| self.extensions.contains(&end))
    }

    pub fn spellings(self) -> Vec<OsString> {
        let extended = |end: &&str| OsString::from_iter([self.name, ".".as_ref(), end.as_ref()]);
        self.extensions.iter().map(extended).chain([self.name.to_owned()]).collect()
    }

    /// Picks one of `matches`, the sorted names in `folder` that match a spelling case-insensitively.
    pub fn choose(self, mut matches: Vec<OsString>, folder: &Path) -> Result<OsString, Miss> {
        let Self { name, extensions } = self;
        let (wanted, is_complete) = (folded(name), self.is_complete());
        // A built file wins over its source, unless the name has the source's extension.
        let rank = |found: &OsString| match folded(found).strip_prefix(&wanted) {
            Some("") if is_complete => 0,
            Some(".xnb") => 1,
            Some("") => 2,
            // A `.spritefont` only describes a font, so any other file of that name is preferred.
            Some(".spritefont") => 4,
            _ => 3,
        };
        let best = matches.iter().map(rank).min();
        matches.retain(|found| Some(rank(found)) == best);
        let is_exact =
            |found: &OsString| found.as_encoded_bytes().starts_with(name.as_encoded_bytes());
        if let Some(exact) = matches.iter().find(|found| is_exact(found)).map(folded) {
            matches.retain(|found| is_exact(found) || folded(found) != exact);
        }
        let place = folder.display();
        if matches.len() > 1 {
            return Err(error!(Content, "{name:?} could be any of {matches:?} in {place}").into());
        }
        matches.pop().ok_or_else(|| {
            let mut message = format!("there is no {name:?} in {place}");
            if !extensions.is_empty() {
                message += &format!(", as it is or with any of {extensions:?}");
            }
            let error = error!(Content, "{message}").with_path(&folder.join(name));
            Miss::Absent(error.caused_by(std::io::Error::from(std::io::ErrorKind::NotFound)))
        })
    }
}
