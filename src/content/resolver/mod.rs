//! Finds files by names that were written on Windows, without leaving a folder.
//!
//! Every name goes through here: those that a game gives `Content`, and those in glTF, BMFont and XNB
//! files.

mod listing;

use std::ffi::{OsStr, OsString};
use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf};
use std::sync::Arc;

use self::listing::Listings;
use crate::error::{Error, Result, bail, ensure, error};
use crate::platform::files::{self, name_from_bytes};

/// Clones share what they have learnt of the folders.
#[derive(Clone)]
pub(super) struct Resolver {
    root: Arc<Path>,
    /// What the error for a name that leads out ends with.
    advice: &'static str,
    listings: Arc<Listings>,
}

fn unreadable(path: &Path, cause: std::io::Error) -> Error {
    error!(Content, "cannot open {}: {cause}", path.display()).caused_by(cause).with_path(path)
}

/// An absolute path with no links. The folder of a bare file name is the empty path.
pub(super) fn real_folder(path: &Path) -> Result<PathBuf> {
    let name = path.display();
    let real = files::real_path(&Path::new(".").join(path));
    let real =
        real.map_err(|e| error!(Content, "cannot open the folder {name}: {e}").caused_by(e))?;
    ensure!(real.is_dir(), Content, "{name} is not a folder");
    Ok(real)
}

/// The same for all spellings of a name. Each letter is folded alone, since the lower case of a whole
/// string depends on what follows a sigma.
pub(super) fn folded(name: impl AsRef<OsStr>) -> String {
    let fold = |letter: char| letter.to_uppercase().flat_map(char::to_lowercase);
    let mut name = name.as_ref().to_string_lossy().replace('\\', "/");
    name.make_ascii_lowercase();
    if name.is_ascii() { name } else { name.chars().flat_map(fold).collect() }
}

/// The folder's own spelling of a name, on a system that opens a file by any.
fn stored_name(folder: &Path, name: &OsStr) -> Option<OsString> {
    files::stored_name(folder, name)
        .filter(|stored| stored == name || folded(stored) == folded(name))
}

impl Resolver {
    pub fn new(root: &Path, advice: &'static str) -> Result<Self> {
        Ok(Self { root: real_folder(root)?.into(), advice, listings: Arc::default() })
    }

    #[cfg(feature = "font")]
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The file that `name` means, from the absolute folder `from`. It may leave out any of
    /// `extensions`, which are in lower case. Letter case counts only to choose between files that
    /// differ in nothing else.
    pub fn find(&self, from: &Path, name: &OsStr, extensions: &[&str]) -> Result<PathBuf> {
        let outside = || {
            let (root, advice) = (self.root.display(), self.advice);
            error!(Content, "{name:?} lies outside the folder {root}{advice}")
        };
        // Checked as written, so that nothing outside is even looked up.
        let written = join(from, name).ok_or_else(outside)?;
        let steps = written.strip_prefix(&self.root).map_err(|_| outside())?;
        let count = steps.iter().count();
        ensure!(count > 0, Content, "{name:?} names no file");
        let mut path = self.root.to_path_buf();
        for (index, step) in steps.iter().enumerate() {
            path = self.entry(&path, step, (index + 1 == count).then_some(extensions))?;
            let real = |path: &Path| path.canonicalize().map_err(|e| unreadable(path, e));
            if path.is_symlink() && !real(&path)?.starts_with(real(&self.root)?) {
                return Err(outside());
            }
        }
        Ok(path)
    }

    /// A folder in `folder`, or with `extensions` a file.
    fn entry(&self, folder: &Path, name: &OsStr, extensions: Option<&[&str]>) -> Result<PathBuf> {
        let is_of_kind = |name: &OsStr| {
            folder.join(name).metadata().is_ok_and(|found| found.is_dir() == extensions.is_none())
        };
        let extensions = extensions.unwrap_or_default();
        let wanted = folded(name);
        let is_complete = extensions.is_empty()
            || wanted.rsplit_once('.').is_some_and(|(_, end)| extensions.contains(&end));
        if is_complete
            && let Some(stored) = stored_name(folder, name).filter(|name| is_of_kind(name))
        {
            return Ok(folder.join(stored));
        }
        let extended = extensions
            .iter()
            .map(|extension| OsString::from_iter([name, OsStr::new("."), OsStr::new(extension)]));
        let spellings: Vec<OsString> = extended.chain([name.to_owned()]).collect();
        let found = self.listings.matching(folder, &spellings, is_of_kind);
        let mut fitting = found.map_err(|e| unreadable(folder, e))?;

        // A built file wins over its source, unless the name has the source's extension.
        let rank = |found: &OsString| match folded(found).strip_prefix(&wanted) {
            Some("") if is_complete => 0,
            Some(".xnb") => 1,
            Some("") => 2,
            _ => 3,
        };
        let best = fitting.iter().map(rank).min();
        fitting.retain(|found| Some(rank(found)) == best);
        let is_exact =
            |found: &OsString| found.as_encoded_bytes().starts_with(name.as_encoded_bytes());
        if let Some(exact) = fitting.iter().find(|found| is_exact(found)).map(folded) {
            fitting.retain(|found| is_exact(found) || folded(found) != exact);
        }
        match &fitting[..] {
            [only] => Ok(folder.join(only)),
            [] => {
                let mut message = format!("there is no {name:?} in {}", folder.display());
                if !extensions.is_empty() {
                    message += &format!(", as it is or with any of {extensions:?}");
                }
                Err(error!(Content, "{message}").with_path(&folder.join(name)))
            }
            _ => bail!(Content, "{name:?} could be any of {fitting:?} in {}", folder.display()),
        }
    }
}

/// Joins as URIs do: `..` removes the name before it. Either slash parts names. A name on one of
/// Windows's drives has a path only on Windows.
fn join(from: &Path, name: &OsStr) -> Option<PathBuf> {
    let (mut path, mut bytes) = (from.to_owned(), name.as_encoded_bytes());
    if let Some(Component::Prefix(drive)) = Path::new(name).components().next() {
        (path, bytes) = (drive.as_os_str().into(), &bytes[drive.as_os_str().len()..]);
    }
    for (index, step) in bytes.split(|byte| b"/\\".contains(byte)).enumerate() {
        match step {
            [] if index == 0 && !name.is_empty() => path.push(MAIN_SEPARATOR_STR),
            [.., b':'] if index == 0 => return None,
            [] | b"." => {}
            b".." => _ = path.pop(),
            _ => path.push(name_from_bytes(step)),
        }
    }
    Some(path)
}
