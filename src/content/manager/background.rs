//! Loading while the game goes on.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use super::job::{Key, Loaded, Request};
use super::workers::Workers;
use super::{Asset, Content};
use crate::content::texture::Formats;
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
    /// Those that are still to come. A model adds its textures once it has been read.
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
    pending: HashSet<Key>,
    /// Those that have been read, and wait for the assets that they hold.
    waiting: Vec<(Request, Loaded)>,
    pub failures: HashMap<Key, Error>,
    loaded: usize,
    failed: usize,
}

impl Background {
    pub fn cancel(&mut self, key: &Key) {
        self.pending.remove(key);
        self.failures.remove(key);
        self.waiting.retain(|(request, _)| request.key != *key);
    }

    fn progress(&self) -> LoadProgress {
        LoadProgress { loaded: self.loaded, failed: self.failed, pending: self.pending.len() }
    }

    /// An asset that can go on, if one comes within `patience`.
    fn next(&mut self, patience: Duration) -> Option<(Request, Result<Loaded>, bool)> {
        let is_ready = |(_, loaded): &(Request, Loaded)| {
            !loaded.needs.iter().any(|need| self.pending.contains(&need.key))
        };
        if let Some(index) = self.waiting.iter().position(is_ready) {
            let (request, loaded) = self.waiting.remove(index);
            return Some((request, Ok(loaded), true));
        }
        let (request, outcome) = self.workers.as_ref()?.finished.recv_timeout(patience).ok()?;
        Some((request, outcome, false))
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
        self.queue(device, Request::new::<T>(name.to_owned()));
        Ok(())
    }

    fn queue(&mut self, device: &GraphicsDevice, request: Request) {
        if self.entry(&request.key).is_some() || self.background.pending.contains(&request.key) {
            return;
        }
        let (library, background) = (self.library(Formats::of(device)), &mut self.background);
        if background.pending.is_empty() {
            (background.loaded, background.failed) = (0, 0);
        }
        background.failures.remove(&request.key);
        background.pending.insert(request.key.clone());
        background.workers.as_ref().expect("they have been started").send(request, library);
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
        let Some((request, outcome, has_waited)) = self.background.next(patience) else {
            return false;
        };
        if !self.background.pending.contains(&request.key) {
            return true;
        }
        let outcome = match outcome {
            Ok(loaded) if !has_waited && !loaded.needs.is_empty() => {
                loaded.needs.iter().for_each(|need| self.queue(device, need.clone()));
                self.background.waiting.push((request, loaded));
                return true;
            }
            outcome => outcome.and_then(|loaded| self.keep(device, &request, loaded, None)),
        };
        let background = &mut self.background;
        background.cancel(&request.key);
        match outcome {
            Ok(()) => background.loaded += 1,
            Err(error) => {
                log::error!("{error}");
                background.failed += 1;
                background.failures.insert(request.key, error);
            }
        }
        true
    }

    /// An asset that has been asked for by this very name, or `None` while it is pending.
    ///
    /// # Errors
    ///
    /// What [`load`](Self::load) would have given, if it has failed, and
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if it has not been asked for.
    pub fn get<T: Asset>(&self, name: &str) -> Result<Option<T>> {
        let key = Request::new::<T>(name.to_owned()).key;
        match (self.kept(&key), self.background.failures.get(&key)) {
            (Some(asset), _) => Ok(Some(asset)),
            (_, Some(error)) => Err(error.clone()),
            _ if self.background.pending.contains(&key) => Ok(None),
            _ => bail!(InvalidOperation, "{name:?} has not been loaded or preloaded as this type"),
        }
    }

    /// Why assets have failed in the background, in no order. Preloading one again forgets its failure.
    pub fn failures(&self) -> impl Iterator<Item = &Error> {
        self.background.failures.values()
    }
}
