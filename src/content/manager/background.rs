//! Loading while the game goes on.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::{Duration, Instant};

use super::file::Library;
use super::job::{Attempt, Job, Request};
use super::names::AssetId;
use super::workers::{Ticket, Workers};
use super::{Asset, Content};
use crate::error::{Error, Result, bail};
use crate::graphics::GraphicsDevice;

/// How far loading in the background has come. The counts start again with the first
/// [`preload`](Content::preload) after all has been loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadProgress {
    /// The assets that are ready.
    pub loaded: usize,
    /// Those that could not be loaded. [`Content::failures`] says why.
    pub failed: usize,
    /// Those that are still to come. An asset adds those that it holds once it has been read.
    pub pending: usize,
}

impl LoadProgress {
    /// From 0 to 1, for a bar. It is 1 when nothing is pending.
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
    /// Those that wait for nothing more. Some may have been cancelled.
    ready: VecDeque<Ticket>,
    pub failures: HashMap<AssetId, Error>,
    loaded: usize,
    failed: usize,
}

struct Pending {
    id: AssetId,
    job: Job,
    /// Once it has been read, or its name has been found to fit no one file.
    read: Option<Result<Attempt>>,
    /// How many of the assets that it holds are still pending.
    awaited: usize,
    /// Those that hold it, and wait for it.
    holders: Vec<Ticket>,
}

impl Background {
    pub fn cancel(&mut self, id: &AssetId) {
        self.failures.remove(id);
        if let Some(&ticket) = self.tickets.get(id) {
            self.take(ticket);
        }
    }

    /// Ends an asset's wait, and that of those for which it was the last.
    fn take(&mut self, ticket: Ticket) -> Option<Pending> {
        let pending = self.pending.remove(&ticket)?;
        self.tickets.remove(&pending.id);
        for ticket in &pending.holders {
            if let Some(holder) = self.pending.get_mut(ticket) {
                holder.awaited -= 1;
                self.ready.extend((holder.awaited == 0).then_some(ticket));
            }
        }
        Some(pending)
    }

    /// An asset, and all that wait for it through any others.
    fn waiting_for(&self, ticket: Ticket) -> HashSet<Ticket> {
        let (mut open, mut waiting) = (vec![ticket], HashSet::new());
        while let Some(ticket) = open.pop() {
            if waiting.insert(ticket) {
                open.extend(self.pending.get(&ticket).iter().flat_map(|pending| &pending.holders));
            }
        }
        waiting
    }

    fn progress(&self) -> LoadProgress {
        LoadProgress { loaded: self.loaded, failed: self.failed, pending: self.pending.len() }
    }
}

impl Content {
    /// Starts to read an asset on another thread, unless it is kept or on its way. Call
    /// [`update`](Self::update) in each frame, and then [`get`](Self::get) or [`load`](Self::load) it.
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
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if no thread can be started. The asset's own
    /// faults come later, from [`get`](Self::get) and [`failures`](Self::failures).
    pub fn preload<T: Asset>(&mut self, device: &GraphicsDevice, name: &str) -> Result<()> {
        if self.background.workers.is_none() {
            self.background.workers = Some(Workers::start()?);
        }
        self.queue(&Request::new::<T>(name.to_owned()), self.library(device));
        Ok(())
    }

    /// Returns the asset's ticket, unless it is kept.
    fn queue(&mut self, request: &Request, library: Library) -> Option<Ticket> {
        if self.is_kept(&request.key) {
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
        let (ticket, job) = (background.next_ticket, Job { read: request.read, library });
        let workers = background.workers.as_ref().expect("they have been started");
        let unresolved = found.map(|found| workers.send(ticket, job.clone(), found)).err();
        background.ready.extend(unresolved.is_some().then_some(ticket));
        background.next_ticket += 1;
        background.failures.remove(&id);
        background.tickets.insert(id.clone(), ticket);
        let pending =
            Pending { id, job, read: unresolved.map(Err), awaited: 0, holders: Vec::new() };
        background.pending.insert(ticket, pending);
        Some(ticket)
    }

    /// Uploads assets that have been read, until `budget` is spent or none is left. It never waits for
    /// a file. An asset is uploaded whole, and one is even if the budget is zero.
    pub fn update(&mut self, device: &mut GraphicsDevice, budget: Duration) -> LoadProgress {
        let start = Instant::now();
        while self.step(device, Duration::ZERO) && start.elapsed() < budget {}
        self.background.progress()
    }

    /// Waits until nothing is pending.
    pub fn wait(&mut self, device: &mut GraphicsDevice) -> LoadProgress {
        while !self.background.pending.is_empty() {
            self.step(device, Duration::MAX);
        }
        self.background.progress()
    }

    /// Takes one asset further, and returns whether there was one.
    fn step(&mut self, device: &mut GraphicsDevice, patience: Duration) -> bool {
        if let Some(ticket) = self.background.ready.pop_front() {
            self.finish(device, ticket);
            return true;
        }
        let workers = self.background.workers.as_ref();
        let Some((ticket, attempt)) =
            workers.and_then(|own| own.finished.recv_timeout(patience).ok())
        else {
            return false;
        };
        let Some(pending) = self.background.pending.get(&ticket) else { return true };
        let (library, mut awaited) = (pending.job.library.clone(), 0);
        // To wait for one of these would be to wait for ever. The upload reports the cycle.
        let waiting = if attempt.needs.is_empty() {
            HashSet::new()
        } else {
            self.background.waiting_for(ticket)
        };
        for need in &attempt.needs {
            let held = self.queue(need, library.clone()).filter(|held| !waiting.contains(held));
            if let Some(held) = held.and_then(|held| self.background.pending.get_mut(&held)) {
                held.holders.push(ticket);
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
                self.keep(&id, entry.map_err(|failure| failure.error)?);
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

    /// An asset that has been asked for by any of its names, or `None` while it is pending.
    ///
    /// # Errors
    ///
    /// What [`load`](Self::load) would have given, if it has failed, and
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if it has not been asked for.
    pub fn get<T: Asset>(&self, name: &str) -> Result<Option<T>> {
        let id = self.id_of(&Request::new::<T>(name.to_owned()));
        match (self.kept(&id), self.background.failures.get(&id)) {
            (Some(asset), _) => Ok(Some(asset)),
            (_, Some(error)) => Err(error.clone()),
            _ if self.background.tickets.contains_key(&id) => Ok(None),
            _ => bail!(InvalidOperation, "{name:?} has not been loaded or preloaded as this type"),
        }
    }

    /// Why assets have failed in the background, in no order. Preloading one again forgets its failure.
    pub fn failures(&self) -> impl Iterator<Item = &Error> {
        self.background.failures.values()
    }
}
