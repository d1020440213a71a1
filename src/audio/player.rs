//! Plays one song at a time.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::control::check_unit;
use super::engine::MAX_SONGS;
use super::stream::{Controls, Stream};
use super::{Audio, Song, SoundState};
use crate::error::{Error, Result, ensure};

/// Plays one [`Song`] at a time. Dropping it stops the song.
///
/// To fade from one song to another, use two players and move their volumes.
#[derive(Debug)]
pub struct MediaPlayer {
    audio: Audio,
    volume: f32,
    repeating: bool,
    /// Of the song that was last played, unless it has been stopped.
    controls: Option<Arc<Controls>>,
}

impl MediaPlayer {
    /// A player that is stopped.
    pub fn new(audio: &Audio) -> Self {
        Self { audio: audio.clone(), volume: 1.0, repeating: false, controls: None }
    }

    /// Plays `song` from its start, in place of any that was playing.
    ///
    /// # Errors
    ///
    /// - Those of [`Song::from_file`], if the file has changed since.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the mixer has 16 other songs.
    pub fn play(&mut self, song: &Song) -> Result<()> {
        let waits = self.audio.engine().is_offline();
        let stream = Stream::new(song, waits)?;
        let controls = stream.controls();
        controls.volume.set(self.volume);
        controls.repeating.store(self.repeating, Relaxed);
        self.stop();
        let plays = self.audio.engine().start_song(stream);
        ensure!(plays, OutOfRange, "one more song is past the limit of {MAX_SONGS} at once");
        self.controls = Some(controls);
        Ok(())
    }

    /// Holds the song where it is, if one is playing.
    pub fn pause(&mut self) {
        self.controls.iter().for_each(|controls| controls.paused.store(true, Relaxed));
    }

    /// Goes on, if a song is paused.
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

    /// Whether a song is playing or paused, or none is.
    pub fn state(&self) -> SoundState {
        match self.current().map(|controls| controls.paused.load(Relaxed)) {
            None => SoundState::Stopped,
            Some(true) => SoundState::Paused,
            Some(false) => SoundState::Playing,
        }
    }

    /// How much of the song has been mixed in this round; zero while it is stopped. The sound card
    /// is some tens of milliseconds behind.
    pub fn position(&self) -> Duration {
        self.current().map_or(Duration::ZERO, Controls::position)
    }

    /// Why the last song stopped before its end, if its file is damaged, is cut short or could not be
    /// read.
    pub fn failure(&self) -> Option<Error> {
        self.controls.as_ref()?.failure.get().cloned()
    }

    /// From 0 to 1; at first 1.
    pub fn volume(&self) -> f32 {
        self.volume
    }

    /// Sets the volume, which [`Audio::music_volume`] and [`Audio::master_volume`] multiply.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) outside 0 to 1.
    pub fn set_volume(&mut self, volume: f32) -> Result<()> {
        check_unit("volume", volume, 0.0)?;
        self.volume = volume;
        self.controls.iter().for_each(|controls| controls.volume.set(volume));
        Ok(())
    }

    /// Whether a song starts again at its end, with no gap; at first not.
    pub fn is_repeating(&self) -> bool {
        self.repeating
    }

    /// Sets whether a song starts again at its end. This may change while it plays.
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
