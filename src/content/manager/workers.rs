//! The threads that read assets in the background.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;

use super::job::{Attempt, Job};
use crate::content::resolver::Found;
use crate::error::{Result, error};

const MAX_THREADS: usize = 4;
/// Threads wait once this many assets await their upload, which bounds the memory.
const MAX_WAITING: usize = 8;

/// Distinguishes repeated requests for the same file.
pub(super) type Ticket = u64;

/// The thread pool. When it is dropped, each thread exits after finishing its current asset.
pub(super) struct Workers {
    jobs: Sender<(Ticket, Job, Found)>,
    pub finished: Receiver<(Ticket, Attempt)>,
}

impl Workers {
    /// Starts the threads, leaving one core for the game.
    pub fn start() -> Result<Self> {
        let (jobs, queue) = mpsc::channel::<(Ticket, Job, Found)>();
        let (results, finished) = mpsc::sync_channel(MAX_WAITING);
        let queue = Arc::new(Mutex::new(queue));
        let cores = thread::available_parallelism().map_or(1, usize::from);
        for _ in 0..(cores - 1).clamp(1, MAX_THREADS) {
            let (queue, results) = (queue.clone(), results.clone());
            let work = move || {
                while let Some((ticket, job, found)) =
                    queue.lock().ok().and_then(|queue| queue.recv().ok())
                {
                    if results.send((ticket, job.run(found))).is_err() {
                        return;
                    }
                }
            };
            thread::Builder::new().name("cna-llgl content".into()).spawn(work).map_err(|e| {
                error!(OutOfMemory, "cannot start a thread for loading: {e}").caused_by(e)
            })?;
        }
        Ok(Self { jobs, finished })
    }

    pub fn send(&self, ticket: Ticket, job: Job, found: Found) {
        self.jobs.send((ticket, job, found)).expect("the threads run for as long as this lives");
    }
}
