//! Plays one song at a time.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::control::check_parameter;
use super::engine::MAX_SONGS;
use super::stream::{Controls, Stream};
use super::{Audio, Song, SoundState};
use crate::error::{Error, Result, ensure};

/// Plays one [`Song`] at a time. Dropping it stops the song.
///
/// To cross-fade between songs, use two players and change their volumes.
#[derive(Debug)]
pub struct MediaPlayer {
    audio: Audio,
    volume: f32,
    repeating: bool,
    /// The controls of the last song played, unless it has been stopped.
    controls: Option<Arc<Controls>>,
}

impl MediaPlayer {
    /// Creates a stopped player.
    pub fn new(audio: &Audio) -> Self {
        Self { audio: audio.clone(), volume: 1.0, repeating: false, controls: None }
    }

    /// Plays `song` from its start, replacing the current song.
    ///
    /// # Errors
    ///
    /// - The errors of [`Song::from_file`], if the file has changed since the song was loaded.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if 16 other songs are playing or paused.
    /// - [`Driver`](crate::ErrorKind::Driver) if the decoding thread cannot be started.
    pub fn play(&mut self, song: &Song) -> Result<()> {
        let is_blocking = self.audio.engine().is_offline();
        let stream = Stream::new(song, is_blocking)?;
        let controls = stream.controls();
        controls.volume.set(self.volume);
        controls.repeating.store(self.repeating, Relaxed);
        self.stop();
        let plays = self.audio.engine().start_song(stream);
        ensure!(plays, OutOfRange, "the limit of {MAX_SONGS} simultaneous songs is reached");
        self.controls = Some(controls);
        Ok(())
    }

    /// Pauses the song, if one is playing.
    pub fn pause(&mut self) {
        self.controls.iter().for_each(|controls| controls.paused.store(true, Relaxed));
    }

    /// Resumes the song, if it is paused.
    pub fn resume(&mut self) {
        self.controls.iter().for_each(|controls| controls.paused.store(false, Relaxed));
    }

    /// Stops the song, if there is one.
    pub fn stop(&mut self) {
        self.controls.take().iter().for_each(|controls| controls.over.store(true, Relaxed));
    }

    fn current(&self) -> Option<&Controls> {
        self.controls.as_deref().filter(|controls| !controls.is_over())
    }

    /// Whether the player is playing, paused or stopped.
    pub fn state(&self) -> SoundState {
        match self.current().map(|controls| controls.paused.load(Relaxed)) {
            None => SoundState::Stopped,
            Some(true) => SoundState::Paused,
            Some(false) => SoundState::Playing,
        }
    }

    /// The playback position in the song. It restarts when the song repeats, and is zero while stopped.
    ///
    /// This is the mixer's position; the device's output lags it by some tens of milliseconds.
    pub fn position(&self) -> Duration {
        self.current().map_or(Duration::ZERO, Controls::position)
    }

    /// The error that stopped the last song early, if its file is damaged, truncated or unreadable.
    pub fn failure(&self) -> Option<Error> {
        self.controls.as_ref()?.failure.get().cloned()
    }

    /// The player's volume, as a linear gain from 0 to 1. The default is 1.
    pub fn volume(&self) -> f32 {
        self.volume
    }

    /// Sets the player's volume, which is multiplied by [`Audio::music_volume`] and [`Audio::master_volume`].
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) outside 0 to 1.
    pub fn set_volume(&mut self, volume: f32) -> Result<()> {
        check_parameter("volume", volume, 0.0)?;
        self.volume = volume;
        self.controls.iter().for_each(|controls| controls.volume.set(volume));
        Ok(())
    }

    /// Whether songs loop, without a gap. The default is `false`.
    pub fn is_repeating(&self) -> bool {
        self.repeating
    }

    /// Sets whether songs loop. This can be changed during playback.
    #[doc(alias = "IsRepeating")]
    pub fn set_repeating(&mut self, repeating: bool) {
        self.repeating = repeating;
        self.controls.iter().for_each(|controls| controls.repeating.store(repeating, Relaxed));
    }
}

impl Drop for MediaPlayer {
    fn drop(&mut self) {
        self.stop();
    }
}
