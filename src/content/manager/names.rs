//! Which asset each of a game's names means, and which names each asset has.

use std::any::TypeId;
use std::collections::HashMap;
use std::path::PathBuf;

use super::job::Key;
use super::lookup::Lookup;
use crate::content::resolver::folded;

/// One asset: its type, and its file, or else the folded name that fits no one file.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct AssetId {
    pub file: Result<PathBuf, String>,
    pub kind: TypeId,
}

/// A name as the game gave it, and what it was found to mean.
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

/// The names of the assets that are kept, are pending or have failed in the background.
#[derive(Default)]
pub(super) struct Names {
    ids: HashMap<Key, AssetId>,
    /// Each asset's, from the one that it was first asked for by.
    names: HashMap<AssetId, Vec<Name>>,
}

impl Names {
    pub fn id(&self, key: &Key) -> Option<&AssetId> {
        self.ids.get(key)
    }

    pub fn of(&mut self, id: &AssetId) -> &mut [Name] {
        self.names.get_mut(id).map_or(&mut [], Vec::as_mut_slice)
    }

    /// Gives `id` the name. Returns the asset that had it, if that is left with none.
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
