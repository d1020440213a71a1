//! The two-way mapping between asset names and assets.

use std::any::TypeId;
use std::collections::HashMap;
use std::path::PathBuf;

use super::job::Key;
use super::lookup::Lookup;
use crate::content::resolver::folded;

/// Identifies an asset by its type and its file, or by its case-folded name if that did not resolve.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct AssetId {
    pub file: Result<PathBuf, String>,
    pub kind: TypeId,
}

/// A name as the game spelt it, and what it resolved to.
#[derive(Clone)]
pub(super) struct Name {
    pub key: Key,
    pub lookup: Lookup,
}

impl Name {
    pub fn id(&self) -> AssetId {
        let file = self.lookup.path().map(PathBuf::from).ok_or_else(|| folded(&self.key.1));
        AssetId { file, kind: self.key.0 }
    }
}

/// The names of the assets that are cached, pending, or failed in the background.
#[derive(Default)]
pub(super) struct Names {
    ids: HashMap<Key, AssetId>,
    /// Each asset's names, in the order of their first request.
    names: HashMap<AssetId, Vec<Name>>,
}

impl Names {
    pub fn id(&self, key: &Key) -> Option<&AssetId> {
        self.ids.get(key)
    }

    pub fn of(&mut self, id: &AssetId) -> &mut [Name] {
        self.names.get_mut(id).map_or(&mut [], Vec::as_mut_slice)
    }

    /// Binds the name to `id`. Returns the asset that it was bound to before, if that has no name left.
    pub fn bind(&mut self, name: Name, id: &AssetId) -> Option<AssetId> {
        let before = self.ids.insert(name.key.clone(), id.clone());
        if let Some(names) = before.as_ref().and_then(|before| self.names.get_mut(before)) {
            names.retain(|own| own.key != name.key);
        }
        self.names.entry(id.clone()).or_default().push(name);
        before.filter(|before| self.of(before).is_empty())
    }

    pub fn remove(&mut self, id: &AssetId) -> Vec<Name> {
        let names = self.names.remove(id).unwrap_or_default();
        for name in &names {
            self.ids.remove(&name.key);
        }
        names
    }
}
