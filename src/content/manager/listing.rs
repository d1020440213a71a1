//! Lists a folder's assets.

use std::collections::BTreeMap;

use super::{Asset, Content};
use crate::content::resolver::{Child, folded};
use crate::error::Result;

impl Content {
    /// Lists the assets in a folder that have one of `T`'s extensions, across all layers. `""` is the root.
    ///
    /// The names are sorted and can be passed to [`load`](Self::load): each starts with the folder and has no
    /// extension. Files whose names start with a dot are skipped.
    ///
    /// No file is read, so an XNB file is listed for every type that XNB can contain. `list::<Bytes>` returns every
    /// file, with its extension.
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

    /// Lists the subfolders of a folder across all layers, in the same form as [`list`](Self::list).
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
