//! The mixer, its voices and songs, and the global volumes.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings};

use super::control::check_parameter;
use super::decode::check_sample_rate;
use super::output::{OfflineMixer, Output, Sink};
use super::space::Scales;
use super::stream::{Controls, Stream};
use super::voice::{Bus, Feed, Settings, Voice};
use crate::error::{Error, Result, ensure};

/// The maximum number of sound effects that play at once, including paused ones.
pub const MAX_SOUNDS: usize = 256;
/// The maximum number of songs that play at once. It is separate, so that effects cannot crowd out music.
pub(super) const MAX_SONGS: usize = 16;

pub(super) struct Engine {
    manager: AudioManager<Output>,
    voices: Vec<Voice>,
    started: u64,
    songs: Vec<Weak<Controls>>,
    master_volume: f32,
    effects_volume: f32,
    music_volume: f32,
    scales: Scales,
}

impl Engine {
    fn bus(&self) -> Bus {
        Bus { volume: self.master_volume * self.effects_volume, scales: self.scales }
    }

    /// Returns the new voice's number, or `None` if the mixer is full.
    pub fn start(&mut self, feed: Feed, settings: Settings) -> Option<u64> {
        self.voices.retain(|voice| !voice.has_ended());
        if self.voices.len() >= MAX_SOUNDS {
            return None;
        }
        let voice = Voice::new(self.started + 1, settings, self.bus());
        self.manager.play(voice.playback(feed)).ok()?;
        self.started += 1;
        self.voices.push(voice);
        Some(self.started)
    }

    /// Returns `None` once the voice has ended.
    pub fn voice(&mut self, number: u64) -> Option<&mut Voice> {
        self.voices.iter_mut().find(|voice| voice.number == number && !voice.has_ended())
    }

    pub fn change(&mut self, number: u64, settings: Settings) {
        let bus = self.bus();
        self.voice(number).into_iter().for_each(|voice| voice.change(settings, bus));
    }

    /// Returns false if the mixer is full.
    pub fn start_song(&mut self, stream: Stream) -> bool {
        self.songs.retain(|song| song.upgrade().is_some_and(|song| !song.is_over()));
        let controls = stream.controls();
        controls.bus_volume.set(self.master_volume * self.music_volume);
        let plays = self.songs.len() < MAX_SONGS && self.manager.play(stream).is_ok();
        self.songs.extend(plays.then(|| Arc::downgrade(&controls)));
        plays
    }

    pub fn is_offline(&mut self) -> bool {
        self.manager.backend_mut().is_offline()
    }

    /// Applies `change` and updates every voice and song. The global volumes are multiplied into each sound's own
    /// gain, so a sound that starts after a change has the new volume from its first sample.
    fn update_buses(&mut self, change: impl FnOnce(&mut Self)) {
        change(self);
        let (bus, music) = (self.bus(), self.master_volume * self.music_volume);
        self.voices.iter_mut().for_each(|voice| voice.change(voice.settings, bus));
        self.songs.iter().filter_map(Weak::upgrade).for_each(|song| song.bus_volume.set(music));
    }
}

/// The audio mixer and its output device. Clones share the mixer, and any thread may use one.
///
/// Keep it alive for as long as you want sound. Output stops once the last clone, the last
/// [`SoundEffectInstance`](super::SoundEffectInstance) and the last [`MediaPlayer`](super::MediaPlayer) have been
/// dropped.
#[derive(Clone)]
pub struct Audio(Arc<Mutex<Engine>>);

impl Audio {
    /// Opens the system's default output device. This never fails.
    ///
    /// With no device, sounds still play in real time but are not heard, and
    /// [`silence_reason`](Self::silence_reason) says why. A missing or failed device is retried every two seconds.
    pub fn open() -> Self {
        Self::on(Sink::Device)
    }

    /// Creates a mixer with no output device, for tests and for rendering to a file.
    ///
    /// It mixes, at `sample_rate` Hz, only when [`OfflineMixer::mix`] is called.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless the rate is 1,000 to 768,000 Hz.
    pub fn offline(sample_rate: u32) -> Result<(Self, OfflineMixer)> {
        check_sample_rate(sample_rate)?;
        let audio = Self::on(Sink::Offline(sample_rate));
        let mixer = audio.engine().manager.backend_mut().offline_mixer();
        Ok((audio, mixer))
    }

    fn on(sink: Sink) -> Self {
        // A sound that has ended keeps its slot in kira until the next buffer is mixed.
        let track = MainTrackBuilder::new().sound_capacity(2 * (MAX_SOUNDS + MAX_SONGS));
        let Ok(manager) = AudioManager::new(AudioManagerSettings {
            capacities: Default::default(),
            main_track_builder: track,
            internal_buffer_size: 128,
            backend_settings: sink,
        });
        Self(Arc::new(Mutex::new(Engine {
            manager,
            voices: Vec::new(),
            started: 0,
            songs: Vec::new(),
            master_volume: 1.0,
            effects_volume: 1.0,
            music_volume: 1.0,
            scales: Scales { distance: 1.0, doppler: 1.0 },
        })))
    }

    pub(super) fn engine(&self) -> MutexGuard<'_, Engine> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The error that keeps audio from being heard: no output device could be opened, or it was lost.
    ///
    /// Returns `None` while a device is playing, and for an offline mixer.
    pub fn silence_reason(&self) -> Option<Error> {
        self.engine().manager.backend_mut().failure()
    }

    /// The volume of all effects and songs, from 0 to 1. The default is 1.
    pub fn master_volume(&self) -> f32 {
        self.engine().master_volume
    }

    /// Sets the volume of all effects and songs, including those that are playing.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) outside 0 to 1.
    pub fn set_master_volume(&self, volume: f32) -> Result<()> {
        check_parameter("volume", volume, 0.0)?;
        self.engine().update_buses(|engine| engine.master_volume = volume);
        Ok(())
    }

    /// The volume of all sound effects (XNA's `SoundEffect.MasterVolume`), from 0 to 1. The default is 1.
    pub fn effects_volume(&self) -> f32 {
        self.engine().effects_volume
    }

    /// Sets the volume of all sound effects.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) outside 0 to 1.
    pub fn set_effects_volume(&self, volume: f32) -> Result<()> {
        check_parameter("volume", volume, 0.0)?;
        self.engine().update_buses(|engine| engine.effects_volume = volume);
        Ok(())
    }

    /// The volume of all songs, from 0 to 1. The default is 1.
    pub fn music_volume(&self) -> f32 {
        self.engine().music_volume
    }

    /// Sets the volume of all songs.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) outside 0 to 1.
    pub fn set_music_volume(&self, volume: f32) -> Result<()> {
        check_parameter("volume", volume, 0.0)?;
        self.engine().update_buses(|engine| engine.music_volume = volume);
        Ok(())
    }

    /// The distance, in world units, within which an emitter has full volume. The default is 1.
    ///
    /// Beyond it, the volume is inversely proportional to the distance: half at twice the distance.
    pub fn distance_scale(&self) -> f32 {
        self.engine().scales.distance
    }

    /// Sets the distance, in world units, within which an emitter has full volume.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless it is finite and above 0.
    pub fn set_distance_scale(&self, scale: f32) -> Result<()> {
        ensure!(
            scale > 0.0 && scale.is_finite(),
            OutOfRange,
            "a distance scale of {scale} is invalid; it must be finite and above 0"
        );
        self.engine().update_buses(|engine| engine.scales.distance = scale);
        Ok(())
    }

    /// The multiplier on velocities for the Doppler effect; 0 disables the effect.
    ///
    /// The default is 1, which suits velocities in metres per second.
    pub fn doppler_scale(&self) -> f32 {
        self.engine().scales.doppler
    }

    /// Sets the multiplier on velocities for the Doppler effect.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless it is finite and at least 0.
    pub fn set_doppler_scale(&self, scale: f32) -> Result<()> {
        super::space::check_doppler_scale(scale)?;
        self.engine().update_buses(|engine| engine.scales.doppler = scale);
        Ok(())
    }
}

impl fmt::Debug for Audio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Audio")
            .field("silence_reason", &self.silence_reason())
            .finish_non_exhaustive()
    }
}
