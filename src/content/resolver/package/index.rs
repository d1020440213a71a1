//! The names of a package's files, sorted so that a name or a folder is found by binary search.

use std::ffi::OsString;
use std::path::Path;

use crate::content::resolver::Child;
use crate::content::resolver::choice::folded;

pub(super) struct Index(Vec<Entry>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    folded: String,
    /// The name with single forward slashes. A folder's name ends in a slash.
    name: String,
    number: usize,
}

/// Normalises an entry's name. Returns `None` for entries that are not content: the root itself, a name that leads
/// outside it, and macOS resource forks.
fn normalised(name: &str, package: &Path) -> Option<String> {
    let steps: Vec<&str> =
        name.split(['/', '\\']).filter(|step| !["", "."].contains(step)).collect();
    if steps.contains(&"..") || steps.iter().any(|step| step.get(1..2) == Some(":")) {
        log::warn!("{}: {name:?} leads outside the root, and is ignored", package.display());
        return None;
    }
    let end = if name.ends_with(['/', '\\']) { "/" } else { "" };
    (*steps.first()? != "__MACOSX").then(|| steps.join("/") + end)
}

impl Index {
    /// A file's number is its index in `names`. Of two entries with the same name, the later wins.
    pub fn new(names: Vec<String>, package: &Path) -> Self {
        let entry = |(number, name): (usize, String)| {
            normalised(&name, package).map(|name| Entry { folded: folded(&name), name, number })
        };
        let mut entries: Vec<Entry> = names.into_iter().enumerate().filter_map(entry).collect();
        entries.sort_unstable();
        entries.dedup_by(|later, kept| {
            let is_same = later.name == kept.name;
            if is_same {
                kept.number = later.number;
            }
            is_same
        });
        Self(entries)
    }

    /// The entries from the first that is not sorted before `folded`.
    fn from(&self, folded: &str) -> &[Entry] {
        &self.0[self.0.partition_point(|entry| *entry.folded < *folded)..]
    }

    /// The name of the single top-level folder, if it contains everything.
    pub fn sole_folder(&self) -> Option<&str> {
        let [first, last] =
            [self.0.first()?, self.0.last()?].map(|entry| entry.name.split_once('/'));
        (first?.0 == last?.0).then_some(first?.0)
    }

    /// The files in the folder `prefix` that match any of `spellings` case-insensitively, as sorted pairs of
    /// relative name and number.
    pub fn matching(&self, prefix: &str, spellings: &[OsString]) -> Vec<(&str, usize)> {
        let (folder, depth) = (folded(prefix), prefix.matches('/').count());
        let mut found: Vec<(&str, usize)> = Vec::new();
        for spelling in spellings {
            let wanted = folder.clone() + &folded(spelling);
            let same = self.from(&wanted).iter().take_while(|entry| entry.folded == wanted);
            found.extend(same.map(|entry| (entry.below(depth), entry.number)));
        }
        found.sort_unstable();
        found
    }

    /// `folder` is empty or ends in a slash. `None` if there is no such folder.
    pub fn children(&self, folder: &str) -> Option<Vec<Child>> {
        let (start, depth) = (folded(folder), folder.matches('/').count());
        let rest = self.from(&start);
        let inside = &rest[..rest.partition_point(|entry| entry.folded.starts_with(&start))];
        let mut children: Vec<Child> = Vec::new();
        for entry in inside {
            let rest = entry.below(depth);
            let (name, is_folder) =
                rest.split_once('/').map_or((rest, false), |(name, _)| (name, true));
            let is_new = children
                .last()
                .is_none_or(|last| (&*last.name, last.is_folder) != (name, is_folder));
            if is_new && !name.is_empty() {
                children.push(Child { name: name.to_owned(), is_folder });
            }
        }
        (folder.is_empty() || !inside.is_empty()).then_some(children)
    }
}

impl Entry {
    /// Its name without the first `depth` folders.
    fn below(&self, depth: usize) -> &str {
        self.name.splitn(depth + 1, '/').last().unwrap_or_default()
    }
}
