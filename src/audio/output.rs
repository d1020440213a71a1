//! What asks the mixer for samples: a sound card, a clock in its place, or the user.

use std::convert::Infallible;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use kira::backend::cpal::cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use kira::backend::cpal::cpal::{self, ErrorKind};
use kira::backend::{Backend, Renderer};

use crate::error::{Error, Result, error};

/// The rate of the mix until a sound card has given its own.
const SILENT_RATE: u32 = 48_000;
const TICK: Duration = Duration::from_millis(10);
/// How often an output that has been lost is looked for.
const RETRY: Duration = Duration::from_secs(2);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
struct Shared {
    /// Only one thread at a time mixes, so this is never waited for.
    renderer: Mutex<Option<Renderer>>,
    failure: Mutex<Option<Error>>,
    buffers: AtomicU64,
}

impl Shared {
    fn mix(&self, samples: &mut [f32], channels: u16) {
        if let Some(renderer) = &mut *lock(&self.renderer) {
            renderer.on_start_processing();
            renderer.process(samples, channels);
            self.buffers.fetch_add(1, Ordering::Release);
        }
    }

    fn set_sample_rate(&self, rate: u32) {
        lock(&self.renderer).iter_mut().for_each(|renderer| renderer.on_change_sample_rate(rate));
    }
}

/// Takes the samples of an [`Audio::offline`](super::Audio::offline). Time passes for its sounds
/// only as they are mixed, so the same calls always give the same samples.
pub struct OfflineMixer(Arc<Shared>);

impl OfflineMixer {
    /// Fills `frames` with the next left and right samples, which lie within −1 to 1.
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
    Card,
    /// With its sample rate.
    Offline(u32),
}

enum Message {
    Lost(cpal::Error),
    Stop,
}

pub(super) struct Output {
    sink: Sink,
    shared: Arc<Shared>,
    keeper: Option<(Sender<Message>, JoinHandle<()>)>,
}

impl Output {
    pub fn failure(&self) -> Option<Error> {
        lock(&self.shared.failure).clone()
    }

    /// How many buffers have been mixed.
    pub fn buffers(&self) -> u64 {
        self.shared.buffers.load(Ordering::Acquire)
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
        Ok((Self { sink, shared: Arc::default(), keeper: None }, rate))
    }

    /// Returns once it is known whether there is a sound card.
    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        *lock(&self.shared.renderer) = Some(renderer);
        if self.is_offline() {
            return Ok(());
        }
        let ((sender, messages), (tried, has_tried)) = (mpsc::channel(), mpsc::channel::<()>());
        let keeper = Keeper { shared: self.shared.clone(), sender: sender.clone(), messages };
        match std::thread::Builder::new().name("audio".into()).spawn(|| keeper.run(tried)) {
            Ok(thread) => self.keeper = Some((sender, thread)),
            Err(cause) => {
                *lock(&self.shared.failure) =
                    Some(error!(Driver, "cannot start the sound thread: {cause}"))
            }
        }
        // Nothing is sent. This ends when the keeper drops its side.
        let _ = has_tried.recv();
        Ok(())
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.keeper.take() {
            // Each fails only if the thread has ended already.
            let _ = (sender.send(Message::Stop), thread.join());
        }
    }
}

/// The thread that holds the sound card, and keeps time while there is none.
struct Keeper {
    shared: Arc<Shared>,
    sender: Sender<Message>,
    messages: Receiver<Message>,
}

impl Keeper {
    fn run(self, tried: Sender<()>) {
        let (mut tried, mut has_played) = (Some(tried), false);
        loop {
            let stream = self.open();
            self.report(stream.as_ref().err().cloned());
            tried.take();
            if let Ok(stream) = stream {
                let Ok(Message::Lost(cause)) = self.messages.recv() else { return };
                drop(stream);
                has_played = true;
                self.report(Some(error!(Driver, "the sound device has been lost: {cause}")));
            }
            // ALSA prints its complaints at each try, so an output that was never there is not
            // looked for again.
            if !self.keep_time(if has_played { RETRY } else { Duration::MAX }) {
                return;
            }
        }
    }

    fn report(&self, failure: Option<Error>) {
        if let Some(failure) = &failure {
            log::warn!("{failure}");
        }
        *lock(&self.shared.failure) = failure;
    }

    fn open(&self) -> Result<cpal::Stream> {
        let failed = |cause: cpal::Error| {
            error!(Driver, "cannot open the sound device: {cause}").caused_by(cause)
        };
        let device = cpal::default_host().default_output_device();
        let device = device.ok_or_else(|| error!(Driver, "there is no sound device"))?;
        let config = device.default_output_config().map_err(failed)?.config();
        let (shared, sender, channels) =
            (self.shared.clone(), self.sender.clone(), config.channels);
        shared.set_sample_rate(config.sample_rate);
        let on_error = move |cause: cpal::Error| {
            if matches!(cause.kind(), ErrorKind::DeviceNotAvailable | ErrorKind::StreamInvalidated)
            {
                // It fails only if the keeper has ended.
                let _ = sender.send(Message::Lost(cause));
            }
        };
        let mix =
            move |samples: &mut [f32], _: &cpal::OutputCallbackInfo| shared.mix(samples, channels);
        let stream = device.build_output_stream(config, mix, on_error, None).map_err(failed)?;
        stream.play().map_err(failed).map(|()| stream)
    }

    /// Mixes at the pace of a sound card, for nobody. Returns false if it is told to stop.
    fn keep_time(&self, length: Duration) -> bool {
        const FRAMES: usize = SILENT_RATE as usize / 100;
        self.shared.set_sample_rate(SILENT_RATE);
        let (start, mut mixed) = (Instant::now(), Duration::ZERO);
        while mixed < length {
            match self.messages.recv_timeout(mixed.saturating_sub(start.elapsed())) {
                Ok(Message::Lost(_)) => continue,
                Err(RecvTimeoutError::Timeout) => self.shared.mix(&mut [0.0; 2 * FRAMES], 2),
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return false,
            }
            mixed += TICK;
        }
        true
    }
}
