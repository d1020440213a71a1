//! The mixer, the sounds that it plays, and the volumes that they share.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings};

use super::control::check_unit;
use super::decode::check_sample_rate;
use super::output::{OfflineMixer, Output, Sink};
use super::space::Scales;
use super::stream::{Controls, Stream};
use super::voice::{Bus, Feed, Settings, Voice};
use crate::error::{Error, Result, ensure};

/// The most sound effects that play at once, those that are paused among them.
pub const MAX_SOUNDS: usize = 256;
/// The same for songs, which effects therefore cannot crowd out.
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

    /// `None` once it has ended.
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

    /// Each sound carries the shared volumes in its own, so that one that starts after a change has
    /// the new volume from its first sample.
    fn retune(&mut self, change: impl FnOnce(&mut Self)) {
        change(self);
        let (bus, music) = (self.bus(), self.master_volume * self.music_volume);
        self.voices.iter_mut().for_each(|voice| voice.change(voice.settings, bus));
        self.songs.iter().filter_map(Weak::upgrade).for_each(|song| song.bus_volume.set(music));
    }
}

/// Mixes sounds for the sound card. Clones are the same mixer, and any thread may use one.
///
/// Keep one for as long as there is to be sound. All falls silent when the last is dropped, and
/// with it the last [`SoundEffectInstance`](super::SoundEffectInstance) and
/// [`MediaPlayer`](super::MediaPlayer).
#[derive(Clone)]
pub struct Audio(Arc<Mutex<Engine>>);

impl Audio {
    /// Opens the system's default output. If there is none, everything works and takes its time as
    /// usual, but nothing is heard, and [`silence_reason`](Self::silence_reason) says why. An
    /// output that is missing or fails is tried again every two seconds.
    pub fn open() -> Self {
        Self::on(Sink::Card)
    }

    /// Mixes only when the [`OfflineMixer`] is asked to, for tests and for rendering to a file.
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
        // A sound that has ended keeps its place in kira until the next buffer is mixed.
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

    /// Why nothing is heard: no output could be opened, or it has been lost. It is `None` while a
    /// sound card plays, and for an offline mixer.
    pub fn silence_reason(&self) -> Option<Error> {
        self.engine().manager.backend_mut().failure()
    }

    /// The volume of everything; at first 1.
    pub fn master_volume(&self) -> f32 {
        self.engine().master_volume
    }

    /// Sets the volume of everything, also of what is playing.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) outside 0 to 1.
    pub fn set_master_volume(&self, volume: f32) -> Result<()> {
        check_unit("volume", volume, 0.0)?;
        self.engine().retune(|engine| engine.master_volume = volume);
        Ok(())
    }

    /// The volume of all sound effects, XNA's `SoundEffect.MasterVolume`; at first 1.
    pub fn effects_volume(&self) -> f32 {
        self.engine().effects_volume
    }

    /// Sets the volume of all sound effects.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) outside 0 to 1.
    pub fn set_effects_volume(&self, volume: f32) -> Result<()> {
        check_unit("volume", volume, 0.0)?;
        self.engine().retune(|engine| engine.effects_volume = volume);
        Ok(())
    }

    /// The volume of all songs; at first 1.
    pub fn music_volume(&self) -> f32 {
        self.engine().music_volume
    }

    /// Sets the volume of all songs.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) outside 0 to 1.
    pub fn set_music_volume(&self, volume: f32) -> Result<()> {
        check_unit("volume", volume, 0.0)?;
        self.engine().retune(|engine| engine.music_volume = volume);
        Ok(())
    }

    /// The distance up to which an emitter has its full volume; at first 1. At twice that it has
    /// half.
    pub fn distance_scale(&self) -> f32 {
        self.engine().scales.distance
    }

    /// Sets the distance up to which an emitter has its full volume.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless it is finite and above 0.
    pub fn set_distance_scale(&self, scale: f32) -> Result<()> {
        ensure!(
            scale > 0.0 && scale.is_finite(),
            OutOfRange,
            "a distance scale of {scale} is not finite and above 0"
        );
        self.engine().retune(|engine| engine.scales.distance = scale);
        Ok(())
    }

    /// What velocities are multiplied by for the Doppler effect; at first 1, which suits metres a
    /// second. 0 switches the effect off.
    pub fn doppler_scale(&self) -> f32 {
        self.engine().scales.doppler
    }

    /// Sets what velocities are multiplied by for the Doppler effect.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless it is finite and at least 0.
    pub fn set_doppler_scale(&self, scale: f32) -> Result<()> {
        super::space::check_doppler_scale(scale)?;
        self.engine().retune(|engine| engine.scales.doppler = scale);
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
