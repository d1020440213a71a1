//! One playing of a sound effect: XNA's units, turned into kira's.

use std::time::Duration;

use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle, StaticSoundSettings};
use kira::sound::{PlaybackPosition, PlaybackState, Region};
use kira::{Decibels, Easing, Panning, StartTime, Tween};

use super::SoundEffect;
use super::space::{Scales, Spatial};
use crate::error::{Result, ensure};

/// A change takes this long, so that it does not click.
pub(super) const GLIDE: Tween = Tween {
    start_time: StartTime::Immediate,
    duration: Duration::from_millis(10),
    easing: Easing::Linear,
};

const NEVER: StartTime = StartTime::Delayed(Duration::from_secs(1 << 40));

pub(super) fn check_unit(name: &str, value: f32, least: f32) -> Result<()> {
    ensure!(
        (least..=1.0).contains(&value),
        OutOfRange,
        "a {name} of {value} is outside {least} to 1"
    );
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Settings {
    pub volume: f32,
    pub pitch: f32,
    pub pan: f32,
    pub looped: bool,
    /// It takes the place of `pan`.
    pub spatial: Option<Spatial>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { volume: 1.0, pitch: 0.0, pan: 0.0, looped: false, spatial: None }
    }
}

/// What all sound effects of an `Audio` share.
#[derive(Clone, Copy)]
pub(super) struct Bus {
    pub volume: f32,
    pub scales: Scales,
}

impl Settings {
    pub fn checked(self) -> Result<Self> {
        check_unit("volume", self.volume, 0.0)?;
        check_unit("pitch", self.pitch, -1.0)?;
        check_unit("pan", self.pan, -1.0).map(|()| self)
    }

    /// The volume, panning and playback rate that make kira give XNA's two gains.
    fn in_kira(&self, bus: Bus) -> (Decibels, Panning, f64) {
        let (gain, pan, doppler) =
            self.spatial.map_or((1.0, self.pan, 1.0), |spatial| spatial.heard(bus.scales));
        // kira shares out a constant power, of 2 in all, by the right side's part of it.
        let [left, right] = [1.0 - pan, 1.0 + pan].map(|side| side.min(1.0).powi(2));
        let amplitude = self.volume * bus.volume * gain * ((left + right) / 2.0).sqrt();
        let volume = Decibels((20.0 * amplitude.log10()).max(Decibels::SILENCE.0));
        (volume, Panning((right - left) / (left + right)), (self.pitch.exp2() * doppler).into())
    }

    pub fn sound_data(&self, effect: &SoundEffect, bus: Bus) -> StaticSoundData {
        let (volume, panning, rate) = self.in_kira(bus);
        let settings =
            StaticSoundSettings::new().volume(volume).panning(panning).playback_rate(rate);
        StaticSoundData {
            sample_rate: effect.sample_rate,
            frames: effect.frames.clone(),
            settings: settings.loop_region(self.looped.then(|| loop_region(effect))),
            slice: None,
        }
    }
}

pub(super) fn loop_region(effect: &SoundEffect) -> Region {
    let Some(frames) = &effect.loop_frames else { return Region::from(..) };
    Region::from(PlaybackPosition::Samples(frames.start)..PlaybackPosition::Samples(frames.end))
}

pub(super) struct Voice {
    pub number: u64,
    pub handle: StaticSoundHandle,
    pub settings: Settings,
    pub loop_region: Region,
    pub resumed_at: Option<u64>,
}

impl Voice {
    pub fn has_ended(&self) -> bool {
        self.handle.state() == PlaybackState::Stopped
    }

    /// `buffers` is how many have been mixed so far.
    pub fn set_paused(&mut self, paused: bool, buffers: u64) {
        if !paused {
            self.resumed_at = Some(buffers);
            return self.handle.resume(GLIDE);
        }
        self.handle.pause(GLIDE);
        // kira takes a buffer's pause before its resume, whichever came last. So a resume that it
        // may not have taken yet is put off for good.
        if self.resumed_at.take().is_some_and(|then| buffers < then + 2) {
            self.handle.resume_at(NEVER, GLIDE);
        }
    }

    pub fn change(&mut self, settings: Settings, bus: Bus) {
        let (volume, panning, rate) = settings.in_kira(bus);
        self.handle.set_volume(volume, GLIDE);
        self.handle.set_panning(panning, GLIDE);
        self.handle.set_playback_rate(rate, GLIDE);
        self.handle.set_loop_region(settings.looped.then_some(self.loop_region));
        self.settings = settings;
    }
}
