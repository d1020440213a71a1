//! A voice: one playback of a sound effect.
//!
//! kira's own sounds pan each channel separately, whereas XNA mixes the far channel into the near one.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use kira::Frame;
use kira::info::Info;
use kira::sound::{Sound, SoundData};

use super::SoundEffect;
use super::control::{AtomicF32, Ramp, check_parameter};
use super::dynamic::BufferQueue;
use super::resample::{Next, Resampler};
use super::space::{Scales, Spatial};
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Settings {
    pub volume: f32,
    pub pitch: f32,
    pub pan: f32,
    pub looped: bool,
    /// Overrides `pan`.
    pub spatial: Option<Spatial>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { volume: 1.0, pitch: 0.0, pan: 0.0, looped: false, spatial: None }
    }
}

impl Settings {
    pub fn checked(self) -> Result<Self> {
        check_parameter("volume", self.volume, 0.0)?;
        check_parameter("pitch", self.pitch, -1.0)?;
        check_parameter("pan", self.pan, -1.0).map(|()| self)
    }
}

/// Where a voice's frames come from.
#[derive(Clone, Debug)]
pub(super) enum Feed {
    Effect(SoundEffect),
    Queue(Arc<BufferQueue>),
}

/// The settings that all sound effects of an `Audio` share.
#[derive(Clone, Copy)]
pub(super) struct Bus {
    pub volume: f32,
    pub scales: Scales,
}

/// The state that the game and the mixer share for a voice.
#[derive(Default)]
struct Controls {
    gain: AtomicF32,
    pan: AtomicF32,
    speed: AtomicF32,
    looped: AtomicBool,
    paused: AtomicBool,
    stopped: AtomicBool,
    /// Set by the mixer.
    ended: AtomicBool,
}

/// The game's side of a voice.
pub(super) struct Voice {
    pub number: u64,
    pub settings: Settings,
    controls: Arc<Controls>,
}

impl Voice {
    pub fn new(number: u64, settings: Settings, bus: Bus) -> Self {
        let mut voice = Self { number, settings, controls: Arc::default() };
        voice.change(settings, bus);
        voice
    }

    /// Creates the mixer's side of the voice.
    pub fn playback(&self, feed: Feed) -> Playback {
        let (effect, queue) = match feed {
            Feed::Effect(effect) => (Some(effect), None),
            Feed::Queue(queue) => (None, Some(queue)),
        };
        let (controls, resampler) = (self.controls.clone(), Resampler::new());
        let (position, gain, pan, speed) = Default::default();
        Playback { effect, queue, controls, position, resampler, gain, pan, speed }
    }

    pub fn has_ended(&self) -> bool {
        self.controls.ended.load(Relaxed)
    }

    pub fn set_paused(&mut self, paused: bool) {
        self.controls.paused.store(paused, Relaxed);
    }

    pub fn stop(&mut self) {
        self.controls.stopped.store(true, Relaxed);
    }

    pub fn change(&mut self, settings: Settings, bus: Bus) {
        let Settings { volume, pitch, pan, looped, spatial } = settings;
        let (gain, pan, doppler) =
            spatial.map_or((1.0, pan, 1.0), |at| at.gain_pan_doppler(bus.scales));
        self.controls.gain.set(volume * bus.volume * gain);
        self.controls.pan.set(pan);
        self.controls.speed.set(pitch.exp2() * doppler);
        self.controls.looped.store(looped, Relaxed);
        self.settings = settings;
    }
}

/// XNA's pan law. The far side fades and the near side tends to the mean of both channels, so a mono sound keeps
/// its volume there.
#[inline]
fn panned(Frame { left, right }: Frame, pan: f32) -> Frame {
    match pan < 0.0 {
        true => Frame::new(left + (left - right) * pan / 2.0, right * (1.0 + pan)),
        false => Frame::new(left * (1.0 - pan), right + (left - right) * pan / 2.0),
    }
}

pub(super) struct Playback {
    /// The current buffer, or `None` if the queue has run dry.
    effect: Option<SoundEffect>,
    queue: Option<Arc<BufferQueue>>,
    controls: Arc<Controls>,
    /// The index of the next frame for the resampler.
    position: usize,
    resampler: Resampler,
    gain: Ramp,
    pan: Ramp,
    speed: Ramp,
}

impl Sound for Playback {
    fn process(&mut self, out: &mut [Frame], seconds: f64, _: &Info<'_>) {
        let controls = &*self.controls;
        let (is_stopped, is_looped) =
            (controls.stopped.load(Relaxed), controls.looped.load(Relaxed));
        let is_muted = is_stopped || controls.paused.load(Relaxed);
        self.gain.set_target(if is_muted { 0.0 } else { controls.gain.get() }, seconds);
        self.pan.set_target(controls.pan.get(), seconds);
        self.speed.set_target(controls.speed.get(), seconds);
        let mut next = || {
            let length = self.effect.as_ref().map_or(0, |effect| effect.frames.len());
            if let Some(queue) = self.queue.as_ref().filter(|_| self.position == length) {
                (self.effect, self.position) = (queue.next(self.effect.is_some()), 0);
            }
            let Some(effect) = &self.effect else { return Next::Underrun };
            if is_looped {
                let repeated = effect.loop_frames.clone().unwrap_or(0..length);
                if self.position == repeated.end || self.position == length {
                    self.position = repeated.start;
                }
            }
            let Some(&frame) = effect.frames.get(self.position) else { return Next::End };
            self.position += 1;
            Next::Frame(frame, effect.sample_rate.into())
        };
        for frame in out {
            let (gain, pan, speed) =
                (self.gain.advance(), self.pan.advance(), self.speed.advance());
            *frame = match is_muted && gain == 0.0 {
                true => Frame::ZERO,
                false => {
                    panned(self.resampler.sample(seconds * f64::from(speed), &mut next), pan) * gain
                }
            };
        }
        let has_faded = is_stopped && self.gain.get() == 0.0;
        controls.ended.store(has_faded || self.resampler.has_ended(), Relaxed);
    }

    fn finished(&self) -> bool {
        self.controls.ended.load(Relaxed)
    }
}

impl SoundData for Playback {
    type Error = Infallible;
    type Handle = ();

    fn into_sound(self) -> Result<(Box<dyn Sound>, ()), Infallible> {
        Ok((Box::new(self), ()))
    }
}
