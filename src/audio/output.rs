//! The mixer's outputs: a sound device, a timer in its place, or the caller of an offline mixer.

use std::convert::Infallible;
use std::fmt;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use kira::backend::{Backend, Renderer};

use super::output_thread::{Message, OutputThread, SILENT_RATE};
use crate::error::{Error, Result, error};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub(super) struct Shared {
    /// Only one thread mixes at a time, so this lock is never contended.
    renderer: Mutex<Option<Renderer>>,
    failure: Mutex<Option<Error>>,
}

impl Shared {
    pub fn mix(&self, samples: &mut [f32], channels: u16) {
        if let Some(renderer) = &mut *lock(&self.renderer) {
            renderer.on_start_processing();
            renderer.process(samples, channels);
        }
    }

    /// Records the current failure, and logs it unless it is a repeat.
    pub fn report(&self, failure: Option<Error>) {
        let old = std::mem::replace(&mut *lock(&self.failure), failure.clone());
        match failure {
            Some(failure) if old.as_ref() != Some(&failure) => log::warn!("{failure}"),
            None if old.is_some() => log::info!("the sound device has recovered"),
            _ => {}
        }
    }

    pub fn set_sample_rate(&self, rate: u32) {
        lock(&self.renderer).iter_mut().for_each(|renderer| renderer.on_change_sample_rate(rate));
    }
}

/// Renders the output of an [`Audio::offline`](super::Audio::offline) into memory.
///
/// Time advances only as samples are mixed, so the same calls always produce the same samples.
pub struct OfflineMixer(Arc<Shared>);

impl OfflineMixer {
    /// Mixes the next stereo frames into `frames`, as `[left, right]` samples from −1 to 1.
    pub fn mix(&mut self, frames: &mut [[f32; 2]]) {
        self.0.mix(frames.as_flattened_mut(), 2);
    }
}

impl fmt::Debug for OfflineMixer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("OfflineMixer")
    }
}

#[derive(Clone, Copy)]
pub(super) enum Sink {
    Device,
    /// An offline mixer at this sample rate.
    Offline(u32),
}

pub(super) struct Output {
    sink: Sink,
    shared: Arc<Shared>,
    output_thread: Option<(Sender<Message>, JoinHandle<()>)>,
}

impl Output {
    pub fn failure(&self) -> Option<Error> {
        lock(&self.shared.failure).clone()
    }

    pub fn is_offline(&self) -> bool {
        matches!(self.sink, Sink::Offline(_))
    }

    pub fn offline_mixer(&self) -> OfflineMixer {
        OfflineMixer(self.shared.clone())
    }
}

impl Backend for Output {
    type Settings = Sink;
    type Error = Infallible;

    fn setup(sink: Sink, _: usize) -> Result<(Self, u32), Infallible> {
        let rate = if let Sink::Offline(rate) = sink { rate } else { SILENT_RATE };
        Ok((Self { sink, shared: Arc::default(), output_thread: None }, rate))
    }

    /// Blocks until the first attempt to open the device has finished.
    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        *lock(&self.shared.renderer) = Some(renderer);
        if self.is_offline() {
            return Ok(());
        }
        let ((sender, messages), (tried, has_tried)) = (mpsc::channel(), mpsc::channel::<()>());
        let output_thread = OutputThread::new(self.shared.clone(), sender.clone(), messages);
        match std::thread::Builder::new().name("audio".into()).spawn(|| output_thread.run(tried)) {
            Ok(thread) => self.output_thread = Some((sender, thread)),
            Err(cause) => {
                self.shared.report(Some(error!(Driver, "cannot start the sound thread: {cause}")))
            }
        }
        // Nothing is sent. This returns when the output thread drops its sender.
        let _ = has_tried.recv();
        Ok(())
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.output_thread.take() {
            // Each fails only if the thread has ended already.
            let _ = (sender.send(Message::Stop), thread.join());
        }
    }
}
