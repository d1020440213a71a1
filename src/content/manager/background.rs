//! Asynchronous loading on worker threads.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::{Duration, Instant};

use super::file::LoadContext;
use super::job::{Attempt, Job, Request};
use super::names::AssetId;
use super::workers::{Ticket, Workers};
use super::{Asset, Content};
use crate::error::{Error, Result, bail};
use crate::graphics::GraphicsDevice;

/// The progress of background loading.
///
/// The counts restart at the first [`preload`](Content::preload) after everything has finished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadProgress {
    /// The number of assets that have loaded.
    pub loaded: usize,
    /// The number of assets that failed to load. [`Content::failures`] has the errors.
    pub failed: usize,
    /// The number of assets still loading. It grows as their dependencies are discovered.
    pub pending: usize,
}

impl LoadProgress {
    /// The finished fraction from 0 to 1, for a progress bar. It is 1 when nothing is pending.
    pub fn fraction(&self) -> f32 {
        let done = self.loaded + self.failed;
        if self.pending == 0 { 1.0 } else { done as f32 / (done + self.pending) as f32 }
    }
}

#[derive(Default)]
pub(super) struct Background {
    workers: Option<Workers>,
    tickets: HashMap<AssetId, Ticket>,
    pending: HashMap<Ticket, Pending>,
    next_ticket: Ticket,
    /// The assets that are ready for upload. Some may have been cancelled.
    ready: VecDeque<Ticket>,
    pub failures: HashMap<AssetId, Error>,
    loaded: usize,
    failed: usize,
}

struct Pending {
    id: AssetId,
    job: Job,
    /// Set once the asset has been read, or its name has failed to resolve.
    read: Option<Result<Attempt>>,
    /// The number of its dependencies that are still pending.
    awaited: usize,
    /// The pending assets that depend on it.
    dependents: Vec<Ticket>,
}

impl Background {
    pub fn cancel(&mut self, id: &AssetId) {
        self.failures.remove(id);
        if let Some(&ticket) = self.tickets.get(id) {
            self.take(ticket);
        }
    }

    /// Removes a pending asset, and marks as ready the dependents that were waiting only for it.
    fn take(&mut self, ticket: Ticket) -> Option<Pending> {
        let pending = self.pending.remove(&ticket)?;
        self.tickets.remove(&pending.id);
        for ticket in &pending.dependents {
            if let Some(dependent) = self.pending.get_mut(ticket) {
                dependent.awaited -= 1;
                self.ready.extend((dependent.awaited == 0).then_some(ticket));
            }
        }
        Some(pending)
    }

    /// An asset and all its transitive dependents.
    fn waiting_for(&self, ticket: Ticket) -> HashSet<Ticket> {
        let (mut open, mut waiting) = (vec![ticket], HashSet::new());
        while let Some(ticket) = open.pop() {
            if waiting.insert(ticket) {
                open.extend(
                    self.pending.get(&ticket).iter().flat_map(|pending| &pending.dependents),
                );
            }
        }
        waiting
    }

    fn progress(&self) -> LoadProgress {
        LoadProgress { loaded: self.loaded, failed: self.failed, pending: self.pending.len() }
    }
}

impl Content {
    /// Starts loading an asset in the background, unless it is already cached or pending.
    ///
    /// Call [`update`](Self::update) every frame, and then [`get`](Self::get) or [`load`](Self::load) the asset.
    ///
    /// ```no_run
    /// # use cna_llgl::{content::Content, *};
    /// # use std::time::Duration;
    /// # let device = &mut GraphicsDevice::hidden(DeviceOptions::new(64, 64))?;
    /// let mut content = Content::new("Content")?;
    /// content.preload::<Texture2D>(device, "Backgrounds/Forest")?;
    ///
    /// // Each frame:
    /// let progress = content.update(device, Duration::from_millis(4));
    /// if let Some(forest) = content.get::<Texture2D>("Backgrounds/Forest")? {
    ///     // …
    /// }
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if no thread can be started. Errors in the asset itself are
    /// reported later, by [`get`](Self::get) and [`failures`](Self::failures).
    pub fn preload<T: Asset>(&mut self, device: &GraphicsDevice, name: &str) -> Result<()> {
        if self.background.workers.is_none() {
            self.background.workers = Some(Workers::start()?);
        }
        self.queue(&Request::new::<T>(name.to_owned()), self.context(device));
        Ok(())
    }

    /// Queues an asset and returns its ticket, or `None` if it is already cached.
    fn queue(&mut self, request: &Request, context: LoadContext) -> Option<Ticket> {
        if self.is_cached(&request.key) {
            return None;
        }
        let id = self.names.id(&request.key).filter(|id| id.file.is_ok());
        if let Some(&ticket) = id.and_then(|id| self.background.tickets.get(id)) {
            return Some(ticket);
        }
        let name = request.resolve(&self.locator);
        let (id, found) = (name.id(), name.lookup.found.clone());
        self.bind(name, &id);
        let background = &mut self.background;
        if self.assets.contains_key(&id) || background.tickets.contains_key(&id) {
            return background.tickets.get(&id).copied();
        }
        if background.pending.is_empty() {
            (background.loaded, background.failed) = (0, 0);
        }
        let (ticket, job) = (background.next_ticket, Job { read: request.read, context });
        let workers = background.workers.as_ref().expect("they have been started");
        let unresolved = found.map(|found| workers.send(ticket, job.clone(), found)).err();
        background.ready.extend(unresolved.is_some().then_some(ticket));
        background.next_ticket += 1;
        background.failures.remove(&id);
        background.tickets.insert(id.clone(), ticket);
        let pending =
            Pending { id, job, read: unresolved.map(Err), awaited: 0, dependents: Vec::new() };
        background.pending.insert(ticket, pending);
        Some(ticket)
    }

    /// Uploads the assets that have been read in the background, until the time `budget` is spent or none is left.
    ///
    /// It never blocks on a file. Each asset is uploaded in one step, and one step is taken even if the budget is
    /// zero.
    pub fn update(&mut self, device: &mut GraphicsDevice, budget: Duration) -> LoadProgress {
        let start = Instant::now();
        while self.step(device, Duration::ZERO) && start.elapsed() < budget {}
        self.background.progress()
    }

    /// Blocks until every preloaded asset has loaded or failed.
    pub fn wait(&mut self, device: &mut GraphicsDevice) -> LoadProgress {
        while !self.background.pending.is_empty() {
            self.step(device, Duration::MAX);
        }
        self.background.progress()
    }

    /// Advances one asset by a step, and returns whether there was one.
    fn step(&mut self, device: &mut GraphicsDevice, timeout: Duration) -> bool {
        if let Some(ticket) = self.background.ready.pop_front() {
            self.finish(device, ticket);
            return true;
        }
        let workers = self.background.workers.as_ref();
        let Some((ticket, attempt)) =
            workers.and_then(|own| own.finished.recv_timeout(timeout).ok())
        else {
            return false;
        };
        let Some(pending) = self.background.pending.get(&ticket) else { return true };
        let (context, mut awaited) = (pending.job.context.clone(), 0);
        // Waiting for a dependent would deadlock. The upload reports the cycle.
        let waiting = if attempt.needs.is_empty() {
            HashSet::new()
        } else {
            self.background.waiting_for(ticket)
        };
        for need in &attempt.needs {
            let dependency = self
                .queue(need, context.clone())
                .filter(|dependency| !waiting.contains(dependency));
            if let Some(dependency) =
                dependency.and_then(|dependency| self.background.pending.get_mut(&dependency))
            {
                dependency.dependents.push(ticket);
                awaited += 1;
            }
        }
        if let Some(pending) = self.background.pending.get_mut(&ticket) {
            (pending.read, pending.awaited) = (Some(Ok(attempt)), awaited);
        }
        if awaited == 0 {
            self.finish(device, ticket);
        }
        true
    }

    /// Uploads an asset, unless it has been cancelled or loaded meanwhile.
    fn finish(&mut self, device: &mut GraphicsDevice, ticket: Ticket) {
        let Some(Pending { id, job, read: Some(read), .. }) = self.background.take(ticket) else {
            return;
        };
        let outcome = read.and_then(|attempt| {
            if !self.assets.contains_key(&id) {
                let entry = self.upload(device, &id, &job, attempt, None);
                self.cache(&id, entry.map_err(|failure| failure.error)?);
            }
            Ok(())
        });
        match outcome {
            Ok(()) => self.background.loaded += 1,
            Err(error) => {
                log::error!("{error}");
                self.background.failed += 1;
                self.background.failures.insert(id, error);
            }
        }
    }

    /// Returns an asset that was loaded or preloaded under any of its names, or `None` while it is pending.
    ///
    /// # Errors
    ///
    /// The error that [`load`](Self::load) would have returned, if the asset failed, and
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if it was never requested.
    pub fn get<T: Asset>(&self, name: &str) -> Result<Option<T>> {
        let id = self.id_of(&Request::new::<T>(name.to_owned()));
        match (self.cached(&id), self.background.failures.get(&id)) {
            (Some(asset), _) => Ok(Some(asset)),
            (_, Some(error)) => Err(error.clone()),
            _ if self.background.tickets.contains_key(&id) => Ok(None),
            _ => bail!(InvalidOperation, "{name:?} has not been loaded or preloaded as this type"),
        }
    }

    /// The errors of the assets that failed in the background, in no particular order.
    ///
    /// Preloading an asset again clears its error.
    pub fn failures(&self) -> impl Iterator<Item = &Error> {
        self.background.failures.values()
    }
}
