//! Which of the files that a name could mean it does mean.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::Miss;
use crate::error::error;

/// The same for all spellings of a name. Each letter is folded alone, since the lower case of a whole
/// string depends on what follows a sigma.
pub fn folded(name: impl AsRef<OsStr>) -> String {
    let fold = |letter: char| letter.to_uppercase().flat_map(char::to_lowercase);
    let mut name = name.as_ref().to_string_lossy().replace('\\', "/");
    name.make_ascii_lowercase();
    if name.is_ascii() {
        return name;
    }
    let letters = name.chars();
    // An archive from macOS has its accents as characters of their own.
    #[cfg(feature = "content")]
    let letters = unicode_normalization::UnicodeNormalization::nfc(letters);
    letters.flat_map(fold).collect()
}

/// A name that is looked up, and the extensions that it may have left out.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub name: &'a OsStr,
    pub extensions: &'a [&'a str],
}

impl Wanted<'_> {
    /// Whether a file of this very name would win over any other.
    pub fn is_complete(self) -> bool {
        let name = folded(self.name);
        self.extensions.is_empty()
            || name.rsplit_once('.').is_some_and(|(_, end)| self.extensions.contains(&end))
    }

    pub fn spellings(self) -> Vec<OsString> {
        let extended = |end: &&str| OsString::from_iter([self.name, ".".as_ref(), end.as_ref()]);
        self.extensions.iter().map(extended).chain([self.name.to_owned()]).collect()
    }

    /// `fitting` are the names in `folder` that are one of the spellings in any letter case, sorted.
    pub fn choose(self, mut fitting: Vec<OsString>, folder: &Path) -> Result<OsString, Miss> {
        let Self { name, extensions } = self;
        let (wanted, is_complete) = (folded(name), self.is_complete());
        // A built file wins over its source, unless the name has the source's extension.
        let rank = |found: &OsString| match folded(found).strip_prefix(&wanted) {
            Some("") if is_complete => 0,
            Some(".xnb") => 1,
            Some("") => 2,
            // It only describes a font, which another file of the name holds ready.
            Some(".spritefont") => 4,
            _ => 3,
        };
        let best = fitting.iter().map(rank).min();
        fitting.retain(|found| Some(rank(found)) == best);
        let is_exact =
            |found: &OsString| found.as_encoded_bytes().starts_with(name.as_encoded_bytes());
        if let Some(exact) = fitting.iter().find(|found| is_exact(found)).map(folded) {
            fitting.retain(|found| is_exact(found) || folded(found) != exact);
        }
        let place = folder.display();
        if fitting.len() > 1 {
            return Err(error!(Content, "{name:?} could be any of {fitting:?} in {place}").into());
        }
        fitting.pop().ok_or_else(|| {
            let mut message = format!("there is no {name:?} in {place}");
            if !extensions.is_empty() {
                message += &format!(", as it is or with any of {extensions:?}");
            }
            let error = error!(Content, "{message}").with_path(&folder.join(name));
            Miss::Absent(error.caused_by(std::io::Error::from(std::io::ErrorKind::NotFound)))
        })
    }
}
