//! Lists a folder's assets.

use std::collections::BTreeMap;

use super::{Asset, Content};
use crate::content::resolver::{Child, folded};
use crate::error::Result;

impl Content {
    /// The names of the files in a folder that have one of `T`'s extensions, from all layers. They are
    /// sorted, and are ready for [`load`](Self::load): each has the folder in front, and no extension.
    /// `""` is the root. Files whose names start with a dot are left out.
    ///
    /// No file is read, so an XNB file is listed for each type that one can hold. `list::<Bytes>` gives
    /// every file, with its extension.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if no layer has the folder, or it cannot be read.
    pub fn list<T: Asset>(&self, folder: &str) -> Result<Vec<String>> {
        self.list_names(folder, |child| match child.name.rsplit_once('.') {
            _ if child.is_folder => None,
            _ if T::EXTENSIONS.is_empty() => Some(&child.name),
            Some((stem, end)) if T::EXTENSIONS.contains(&&*folded(end)) => Some(stem),
            _ => None,
        })
    }

    /// The folders in a folder, as [`list`](Self::list) gives files.
    ///
    /// # Errors
    ///
    /// As for [`list`](Self::list).
    pub fn list_folders(&self, folder: &str) -> Result<Vec<String>> {
        self.list_names(folder, |child| child.is_folder.then_some(&child.name))
    }

    fn list_names(&self, folder: &str, name_of: fn(&Child) -> Option<&str>) -> Result<Vec<String>> {
        let children = self.locator.children(folder.as_ref())?;
        let folder = folder.trim_end_matches(['/', '\\']);
        let slash = if folder.is_empty() { "" } else { "/" };
        let names =
            children.iter().filter(|child| !child.name.starts_with('.')).filter_map(name_of);
        let names: BTreeMap<String, &str> = names.map(|name| (folded(name), name)).collect();
        Ok(names.into_values().map(|name| format!("{folder}{slash}{name}")).collect())
    }
}
