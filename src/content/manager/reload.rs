//! Hot reload.

use std::collections::BTreeMap;
use std::error::Error as _;
use std::sync::Arc;

use super::Content;
use super::job::{Job, Key};
use super::loading::Failure;
use super::names::{AssetId, Name};
use crate::content::resolver::Found;
use crate::content::texture::Formats;
use crate::error::Result;
use crate::graphics::GraphicsDevice;
use crate::platform::files::is_locked;

impl Content {
    /// Hot-reloads each asset whose files have changed, or whose name now resolves to another file.
    ///
    /// Returns each such asset's name and the result. It checks every file's metadata, so call it about once a
    /// second, or on a key press.
    ///
    /// An asset keeps the options that it was first loaded with. A shader, or a texture with the same size and
    /// format, is updated in place, so every clone shows the change. For any other asset, call [`load`](Self::load)
    /// to get the new one.
    ///
    /// If a reload fails, the old asset stays, and is retried once a file that it needs changes or appears. If a
    /// file is locked, as Windows programs lock one while saving it, the asset is left for a later call.
    #[doc(alias = "hot reload")]
    pub fn reload_changed(&mut self, device: &mut GraphicsDevice) -> Vec<(String, Result<()>)> {
        let mut outcomes: Vec<(Key, Result<()>)> = Vec::new();
        // An asset is reloaded after its dependencies.
        let mut by_depth: BTreeMap<usize, Vec<AssetId>> = BTreeMap::new();
        for (id, entry) in &self.assets {
            by_depth.entry(entry.depth).or_default().push(id.clone());
        }
        for mut stale in by_depth.into_values() {
            stale.retain(|id| self.refresh(id));
            stale.sort();
            for id in stale {
                self.reload(device, &id, &mut outcomes);
            }
        }
        outcomes.into_iter().map(|(key, outcome)| (key.1, outcome)).collect()
    }

    /// Checks an asset's files again, and returns whether it is stale.
    fn refresh(&mut self, id: &AssetId) -> bool {
        let Some(entry) = self.assets.get(id) else { return false };
        let revision =
            |(key, given): &(Key, u64)| self.entry(key).map_or(*given, |held| held.revision);
        let revisions: Vec<u64> = entry.needs.iter().map(revision).collect();
        let entry = self.assets.get_mut(id).expect("it has just been found");
        let mut is_stale = std::mem::take(&mut entry.was_locked);
        for ((_, given), now) in entry.needs.iter_mut().zip(revisions) {
            is_stale |= std::mem::replace(given, now) != now;
        }
        let own = self.names.of(id).iter_mut().map(|name| &mut name.lookup);
        let lookups = own.chain(&mut entry.lookups);
        lookups.fold(is_stale, |any, lookup| lookup.refresh(&self.locator) | any)
    }

    fn reload(
        &mut self,
        device: &mut GraphicsDevice,
        id: &AssetId,
        outcomes: &mut Vec<(Key, Result<()>)>,
    ) {
        let Some(mut job) = self.assets.get(id).map(|entry| entry.job.clone()) else { return };
        job.context.locator = self.locator.clone();
        job.context.formats = Formats::of(device);
        job.context.readers = Arc::new(job.context.readers.or(&self.readers));
        // The asset moves to another file only if none of its names still resolves to the current one.
        let mut names = self.names.of(id).to_vec();
        names.sort_by_key(|name| (name.id() != *id, name.lookup.found.is_err()));
        let Some(leader) = names.first().cloned() else { return };
        let new = leader.id();
        let outcome =
            leader.lookup.found.and_then(|found| self.renew(device, id, &new, &job, found));
        let has_failed = outcome.is_err();
        self.report(id, leader.key, outcome, outcomes);
        if has_failed {
            return;
        }
        for name in self.names.remove(id) {
            if name.id() == new {
                self.bind(name, &new);
            } else if name.lookup.found.is_ok() {
                let (key, outcome) = (name.key.clone(), self.split_off(device, name, &job, &new));
                self.report(&new, key, outcome, outcomes);
            }
        }
    }

    /// Records an outcome. A locked file is not a failure: it may have the same stamp once unlocked, so the asset
    /// stays stale.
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
        found: Found,
    ) -> Result<()> {
        if new == old || !self.assets.contains_key(new) {
            let asset = self.assets[old].asset.clone();
            match self.upload(device, old, job, job.run(found), Some(&*asset)) {
                Ok(entry) => self.cache(new, entry),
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

    /// Loads a separate asset for a name that now resolves to another file. If that fails, the name stays bound to
    /// `shared`.
    fn split_off(
        &mut self,
        device: &mut GraphicsDevice,
        name: Name,
        job: &Job,
        shared: &AssetId,
    ) -> Result<()> {
        let outcome = self.load_named(device, name.clone(), job).map_err(|failure| failure.error);
        outcome.inspect_err(|_| self.bind(name, shared))
    }
}
