//! Loads an asset after its dependencies.

use std::any::Any;
use std::collections::HashSet;

use super::job::{Attempt, Job, Key, Request, add_path};
use super::lookup::Lookup;
use super::names::{AssetId, Name};
use super::{Content, Entry};
use crate::error::{Error, Result, ensure, error};
use crate::graphics::GraphicsDevice;

/// The maximum depth of a chain of dependencies.
pub(super) const MAX_DEPTH: usize = 64;

/// A load error, and the files to watch for a fix.
pub(super) struct Failure {
    pub error: Error,
    pub lookups: Vec<Lookup>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, lookups: Vec::new() }
    }
}

fn cycle(key: &Key) -> Error {
    error!(Content, "it needs {:?}, which needs it in turn; assets cannot form a cycle", key.1)
}

fn check_depth(depth: usize) -> Result<()> {
    ensure!(
        depth <= MAX_DEPTH,
        OutOfRange,
        "asset dependencies are nested more than {MAX_DEPTH} deep"
    );
    Ok(())
}

impl Content {
    pub(super) fn load_named(
        &mut self,
        device: &mut GraphicsDevice,
        name: Name,
        job: &Job,
    ) -> Result<(), Failure> {
        let (id, found) = (name.id(), name.lookup.found.clone()?);
        if !self.assets.contains_key(&id) {
            if self.load_stack.contains(&id) {
                return Err(cycle(&name.key).into());
            }
            check_depth(self.load_stack.len())?;
            let entry = self.upload(device, &id, job, job.run(found), None)?;
            self.cache(&id, entry);
        }
        self.bind(name, &id);
        Ok(())
    }

    /// Loads an asset's dependencies, and then uploads it.
    pub(super) fn upload(
        &mut self,
        device: &mut GraphicsDevice,
        id: &AssetId,
        job: &Job,
        attempt: Attempt,
        old: Option<&dyn Any>,
    ) -> Result<Entry, Failure> {
        let Attempt { path, outcome, needs, mut lookups } = attempt;
        let uploaded = outcome.and_then(|upload| {
            self.load_stack.push(id.clone());
            let loaded = needs
                .iter()
                .try_for_each(|need| self.load_dependency(device, need, job, &mut lookups));
            self.load_stack.pop();
            loaded?;
            let dependencies =
                needs.into_iter().filter_map(|need| Some((self.entry(&need.key)?, need.key)));
            let (depths, needs): (Vec<usize>, Vec<(Key, u64)>) =
                dependencies.map(|(entry, key)| (entry.depth + 1, (key, entry.revision))).unzip();
            let depth = depths.into_iter().max().unwrap_or(0);
            check_depth(depth)?;
            // Only a reload can create a cycle through assets that are already cached.
            if old.is_some()
                && let Some((key, _)) = needs.iter().find(|(key, _)| self.depends_on(key, id))
            {
                return Err(cycle(key));
            }
            Ok((upload(device, self, old)?.into(), needs, depth))
        });
        self.revisions += 1;
        match uploaded {
            Ok((asset, needs, depth)) => {
                let (job, revision) = (job.clone(), self.revisions);
                Ok(Entry { asset, job, lookups, needs, depth, revision, was_locked: false })
            }
            Err(error) => Err(Failure { error: add_path(&path, error), lookups }),
        }
    }

    /// Loads a dependency with its dependent's options. On failure, adds the files to watch to `lookups`.
    fn load_dependency(
        &mut self,
        device: &mut GraphicsDevice,
        need: &Request,
        dependent: &Job,
        lookups: &mut Vec<Lookup>,
    ) -> Result<()> {
        if self.is_cached(&need.key) {
            return Ok(());
        }
        let (name, job) =
            (need.resolve(&self.locator), Job { read: need.read, ..dependent.clone() });
        let lookup = name.lookup.clone();
        self.load_named(device, name, &job).map_err(|failure| {
            lookups.extend(failure.lookups.into_iter().chain([lookup]));
            failure.error
        })
    }

    /// Whether the asset `dependent` is `id`, or depends on it transitively.
    fn depends_on(&self, dependent: &Key, id: &AssetId) -> bool {
        let (mut open, mut seen) = (vec![dependent], HashSet::<&AssetId>::new());
        while let Some(key) = open.pop() {
            if let Some(own) = self.names.id(key).filter(|own| seen.insert(own)) {
                let needs = self.assets.get(own).into_iter().flat_map(|entry| &entry.needs);
                open.extend(needs.map(|(key, _)| key));
            }
        }
        seen.contains(id)
    }
}
