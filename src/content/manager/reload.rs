//! Loads assets again whose files have changed.

use std::collections::HashSet;
use std::error::Error as _;
use std::path::PathBuf;
use std::sync::Arc;

use super::job::{Job, Key};
use super::names::{AssetId, Name};
use super::{Content, Failure};
use crate::content::texture::Formats;
use crate::error::Result;
use crate::graphics::GraphicsDevice;
use crate::platform::files::is_locked;

impl Content {
    /// Loads each asset again of which a file has changed, or whose name now means another file, and
    /// gives its name and how that went. This asks the system about every file, so call it about once
    /// a second, or on a key.
    ///
    /// An asset keeps the options that it was first loaded with. A texture that has kept its size and
    /// format changes in place, so every clone shows it. For any other asset, [`load`](Self::load)
    /// gives the new one. One that fails stays as it was, and is tried again once a file that it
    /// needs has changed or appeared. One whose file is locked, as Windows's programs lock a file while
    /// they save it, is left for a later call.
    pub fn reload_changed(&mut self, device: &mut GraphicsDevice) -> Vec<(String, Result<()>)> {
        let mut outcomes: Vec<(Key, Result<()>)> = Vec::new();
        let mut renewed: HashSet<Key> = HashSet::new();
        // An asset that holds others comes after them.
        let (plain, holders): (Vec<AssetId>, _) =
            self.assets.keys().cloned().partition(|id| self.assets[id].needs.is_empty());
        for mut stale in [plain, holders] {
            stale.retain(|id| self.refresh(id, &renewed));
            stale.sort();
            for id in stale {
                self.reload(device, &id, &mut outcomes, &mut renewed);
            }
        }
        outcomes.into_iter().map(|(key, outcome)| (key.1, outcome)).collect()
    }

    /// Looks at an asset's files again, and returns whether it is stale.
    fn refresh(&mut self, id: &AssetId, renewed: &HashSet<Key>) -> bool {
        let Some(entry) = self.assets.get_mut(id) else { return false };
        let is_stale = std::mem::take(&mut entry.was_locked)
            || entry.needs.iter().any(|need| renewed.contains(need));
        let own = self.names.of(id).iter_mut().map(|name| &mut name.lookup);
        let lookups = own.chain(&mut entry.lookups);
        lookups.fold(is_stale, |any, lookup| lookup.refresh(&self.resolver) | any)
    }

    fn reload(
        &mut self,
        device: &mut GraphicsDevice,
        id: &AssetId,
        outcomes: &mut Vec<(Key, Result<()>)>,
        renewed: &mut HashSet<Key>,
    ) {
        let Some(mut job) = self.assets.get(id).map(|entry| entry.job.clone()) else { return };
        job.library.formats = Formats::of(device);
        job.library.readers = Arc::new(job.library.readers.or(&self.readers));
        // The asset follows its first name to another file only if no name is left to its own.
        let mut names = self.names.of(id).to_vec();
        names.sort_by_key(|name| (name.id() != *id, name.lookup.path.is_err()));
        let Some(leader) = names.first().cloned() else { return };
        let new = leader.id();
        let outcome = leader.lookup.path.and_then(|path| self.renew(device, id, &new, &job, path));
        let has_failed = outcome.is_err();
        self.report(id, leader.key, outcome, outcomes);
        if has_failed {
            return;
        }
        for name in self.names.remove(id) {
            renewed.insert(name.key.clone());
            if name.id() == new {
                self.bind(name, &new);
            } else if name.lookup.path.is_ok() {
                let (key, outcome) = (name.key.clone(), self.split_off(device, name, &job, &new));
                self.report(&new, key, outcome, outcomes);
            }
        }
    }

    /// A locked file is no failure. It may look the same once it is free, so the asset stays stale.
    fn report(
        &mut self,
        id: &AssetId,
        key: Key,
        outcome: Result<()>,
        outcomes: &mut Vec<(Key, Result<()>)>,
    ) {
        let cause = outcome.as_ref().err().and_then(|error| error.source()?.downcast_ref());
        match self.assets.get_mut(id) {
            Some(entry) if cause.is_some_and(is_locked) => entry.was_locked = true,
            _ => outcomes.push((key, outcome)),
        }
    }

    /// Replaces the asset `old` by the one in the file of `new`.
    fn renew(
        &mut self,
        device: &mut GraphicsDevice,
        old: &AssetId,
        new: &AssetId,
        job: &Job,
        path: PathBuf,
    ) -> Result<()> {
        if new == old || !self.assets.contains_key(new) {
            let asset = self.assets[old].asset.clone();
            match self.upload(device, job, job.run(path), Some(&*asset)) {
                Ok(entry) => self.keep(new, entry),
                Err(Failure { error, lookups }) => {
                    self.assets.entry(old.clone()).and_modify(|entry| entry.lookups = lookups);
                    return Err(error);
                }
            }
        }
        if new != old {
            self.assets.remove(old);
        }
        Ok(())
    }

    /// Gives a name that now means another file an asset of its own. If that fails, it stays one of
    /// the names of `shared`.
    fn split_off(
        &mut self,
        device: &mut GraphicsDevice,
        name: Name,
        job: &Job,
        shared: &AssetId,
    ) -> Result<()> {
        self.load_named(device, name.clone(), job).inspect_err(|_| self.bind(name, shared))
    }
}
