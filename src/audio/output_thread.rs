//! The thread that owns the output device, reopens it after a failure, and keeps the mixer running meanwhile.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use kira::backend::cpal::cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use kira::backend::cpal::cpal::{self, ErrorKind, FromSample, SampleFormat, SizedSample};

use super::output::Shared;
use crate::error::{Error, Result, bail, error};
use crate::platform::audio::silence_library_errors;

/// The sample rate of the mix while there is no device.
pub(super) const SILENT_RATE: u32 = 48_000;
const TICK: Duration = Duration::from_millis(10);
/// The interval between attempts to open a missing device.
const RETRY: Duration = Duration::from_secs(2);
/// The interval at which the watchdog checks that the device still requests samples.
const WATCHDOG_INTERVAL: Duration = Duration::from_millis(250);
/// The device counts as stalled after this many idle checks. Bluetooth can take seconds to start.
const MAX_IDLE_CHECKS: u32 = 16;
/// More underruns per second than this mean that writes are failing immediately, not that the CPU is busy.
const MAX_UNDERRUNS: u32 = 1000;

pub(super) enum Message {
    Lost(cpal::Error),
    Stop,
}

/// The state that a stream's callbacks share with each other and with the output thread.
#[derive(Default)]
struct Health {
    has_mixed: AtomicBool,
    is_lost: AtomicBool,
}

pub(super) struct OutputThread {
    shared: Arc<Shared>,
    sender: Sender<Message>,
    messages: Receiver<Message>,
}

fn cannot_open(cause: cpal::Error) -> Error {
    error!(Driver, "cannot open the sound device: {cause}").caused_by(cause)
}

impl OutputThread {
    pub fn new(shared: Arc<Shared>, sender: Sender<Message>, messages: Receiver<Message>) -> Self {
        Self { shared, sender, messages }
    }

    /// Drops `tried` once the first attempt to open the device has finished.
    pub fn run(self, tried: Sender<()>) {
        let mut opened = self.open();
        self.shared.report(opened.as_ref().err().cloned());
        drop(tried);
        // The time up to which audio has been mixed. The mix catches up on the time that a failed attempt takes.
        let mut mixed_until = Instant::now();
        loop {
            if let Ok((stream, health)) = opened {
                let Some(failure) = self.watch(&health) else { return };
                health.is_lost.store(true, Relaxed);
                self.shared.report(Some(failure));
                drop(stream);
                mixed_until = Instant::now();
            }
            if !self.mix_silently(&mut mixed_until) {
                return;
            }
            silence_library_errors();
            opened = self.open();
        }
    }

    /// Waits for the stream to fail, or returns `None` if it is told to stop.
    fn watch(&self, health: &Health) -> Option<Error> {
        let mut idle_checks = 0;
        while idle_checks < MAX_IDLE_CHECKS {
            match self.messages.recv_timeout(WATCHDOG_INTERVAL) {
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return None,
                Ok(Message::Lost(cause)) => {
                    return Some(error!(Driver, "the sound device has been lost: {cause}"));
                }
                // A device that opens may still fail at its first write, so only this counts as recovery.
                Err(RecvTimeoutError::Timeout) if health.has_mixed.swap(false, Relaxed) => {
                    idle_checks = 0;
                    self.shared.report(None);
                }
                Err(RecvTimeoutError::Timeout) => idle_checks += 1,
            }
        }
        Some(error!(Driver, "the sound device has been lost: it has stopped requesting samples"))
    }

    fn open(&self) -> Result<(cpal::Stream, Arc<Health>)> {
        let device = cpal::default_host().default_output_device();
        let device = device.ok_or_else(|| error!(Driver, "there is no sound device"))?;
        let supported = device.default_output_config().map_err(cannot_open)?;
        let build = match supported.sample_format() {
            SampleFormat::F32 => Self::build::<f32>,
            SampleFormat::F64 => Self::build::<f64>,
            SampleFormat::I32 => Self::build::<i32>,
            SampleFormat::I24 => Self::build::<cpal::I24>,
            SampleFormat::I16 => Self::build::<i16>,
            SampleFormat::U8 => Self::build::<u8>,
            other => bail!(
                Driver,
                "cannot open the sound device: its sample format, {other}, is not supported"
            ),
        };
        let (config, health) = (supported.config(), Arc::new(Health::default()));
        self.shared.set_sample_rate(config.sample_rate);
        let stream = build(self, &device, config, health.clone()).map_err(cannot_open)?;
        stream.play().map_err(cannot_open).map(|()| (stream, health))
    }

    fn build<T: SizedSample + FromSample<f32>>(
        &self,
        device: &cpal::Device,
        config: cpal::StreamConfig,
        health: Arc<Health>,
    ) -> Result<cpal::Stream, cpal::Error> {
        let (shared, channels, seen) = (self.shared.clone(), config.channels, health.clone());
        let mut mixed = vec![0.0; 1024 * usize::from(channels)];
        let mix = move |samples: &mut [T], _: &cpal::OutputCallbackInfo| {
            // A stream whose writes fail calls back as fast as it can, and would run through every sound.
            if seen.is_lost.load(Relaxed) {
                return;
            }
            for samples in samples.chunks_mut(mixed.len()) {
                shared.mix(&mut mixed[..samples.len()], channels);
                // Integer formats cannot represent +1.
                let most = if T::FORMAT.is_float() { 1.0 } else { 1.0 - f32::EPSILON };
                for (sample, &value) in samples.iter_mut().zip(&mixed) {
                    *sample = T::from_sample(value.min(most));
                }
            }
            seen.has_mixed.store(true, Relaxed);
        };
        let (sender, mut second, mut underruns) = (self.sender.clone(), Instant::now(), 0);
        let on_error = move |cause: cpal::Error| {
            let is_lost = match cause.kind() {
                ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => false,
                ErrorKind::Xrun => {
                    if second.elapsed() >= Duration::from_secs(1) {
                        (second, underruns) = (Instant::now(), 0);
                    }
                    underruns += 1;
                    underruns > MAX_UNDERRUNS
                }
                _ => true,
            };
            if is_lost && !health.is_lost.swap(true, Relaxed) {
                silence_library_errors();
                // It fails only if the output thread has ended.
                let _ = sender.send(Message::Lost(cause));
            }
        };
        device.build_output_stream(config, mix, on_error, None)
    }

    /// Mixes in real time and discards the result, until it is time to retry the device. Returns false if told to
    /// stop.
    fn mix_silently(&self, mixed_until: &mut Instant) -> bool {
        const FRAMES: usize = SILENT_RATE as usize / 100;
        self.shared.set_sample_rate(SILENT_RATE);
        let retry = Instant::now() + RETRY;
        while *mixed_until < retry {
            match self.messages.recv_timeout(mixed_until.saturating_duration_since(Instant::now()))
            {
                Ok(Message::Lost(_)) => continue,
                Err(RecvTimeoutError::Timeout) => self.shared.mix(&mut [0.0; 2 * FRAMES], 2),
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return false,
            }
            *mixed_until += TICK;
        }
        true
    }
}
