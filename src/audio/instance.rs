//! A playing of a sound effect that the game keeps hold of.

use super::space::Spatial;
use super::voice::{Feed, Settings, Voice};
use super::{Audio, AudioEmitter, AudioListener};
use crate::error::Result;

/// What an instance or a player is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "MediaState")]
pub enum SoundState {
    /// It is playing.
    Playing,
    /// It can go on from where it is.
    Paused,
    /// It has not been played, has been stopped, or has come to its end.
    Stopped,
}

/// One playing of a [`SoundEffect`](super::SoundEffect), from [`create_instance`](super::SoundEffect::create_instance).
/// Dropping it stops it.
///
/// What is set before [`play`](Self::play) holds from the first sample. A later change, a pause
/// and a stop take 10 ms, so that they do not click.
#[derive(Debug)]
pub struct SoundEffectInstance {
    pub(super) feed: Feed,
    audio: Audio,
    settings: Settings,
    /// The number of its voice, which may have ended.
    voice: Option<u64>,
    paused: bool,
}

impl SoundEffectInstance {
    pub(super) fn new(feed: Feed, audio: Audio) -> Self {
        Self { feed, audio, settings: Settings::default(), voice: None, paused: false }
    }

    /// Returns whether there is a voice to do it to.
    fn with_voice(&self, action: impl FnOnce(&mut Voice)) -> bool {
        self.voice.and_then(|number| self.audio.engine().voice(number).map(action)).is_some()
    }

    /// Whether it is playing, paused or stopped.
    pub fn state(&self) -> SoundState {
        match (self.with_voice(|_| {}), self.paused) {
            (false, _) => SoundState::Stopped,
            (true, true) => SoundState::Paused,
            (true, false) => SoundState::Playing,
        }
    }

    /// Starts it if it is stopped, and resumes it if it is paused. Returns whether it is now
    /// playing, which it cannot start to while [`MAX_SOUNDS`](super::MAX_SOUNDS) are.
    pub fn play(&mut self) -> bool {
        self.resume();
        if self.state() == SoundState::Stopped {
            self.voice = self.audio.engine().start(self.feed.clone(), self.settings);
        }
        self.voice.is_some()
    }

    /// Holds it where it is, if it is playing.
    pub fn pause(&mut self) {
        self.set_paused(true);
    }

    /// Goes on, if it is paused.
    pub fn resume(&mut self) {
        self.set_paused(false);
    }

    fn set_paused(&mut self, paused: bool) {
        if paused != self.paused {
            self.paused = self.with_voice(|voice| voice.set_paused(paused)) && paused;
        }
    }

    /// Stops it, so that the next `play` starts from the beginning. To let a loop finish its round,
    /// call `set_looped(false)` instead.
    pub fn stop(&mut self) {
        self.with_voice(Voice::stop);
        (self.voice, self.paused) = (None, false);
    }

    fn change(&mut self, settings: Settings) {
        if std::mem::replace(&mut self.settings, settings) != settings
            && let Some(number) = self.voice
        {
            self.audio.engine().change(number, settings);
        }
    }

    /// Whether it starts again at its end, with no gap; at first not.
    pub fn is_looped(&self) -> bool {
        self.settings.looped
    }

    /// Sets whether it starts again at its end. This may change while it plays.
    ///
    /// If its file marks a loop, as a WAV's `smpl` chunk does, it plays up to the loop's end and then
    /// repeats the loop. What follows the loop is heard once it is no longer looped.
    pub fn set_looped(&mut self, looped: bool) {
        self.change(Settings { looped, ..self.settings });
    }

    /// From 0 to 1; at first 1.
    pub fn volume(&self) -> f32 {
        self.settings.volume
    }

    /// Sets the volume.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) outside 0 to 1.
    pub fn set_volume(&mut self, volume: f32) -> Result<()> {
        Settings { volume, ..self.settings }.checked().map(|settings| self.change(settings))
    }

    /// In octaves, from −1 to 1; at first 0.
    pub fn pitch(&self) -> f32 {
        self.settings.pitch
    }

    /// Sets the pitch.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) outside −1 to 1.
    pub fn set_pitch(&mut self, pitch: f32) -> Result<()> {
        Settings { pitch, ..self.settings }.checked().map(|settings| self.change(settings))
    }

    /// From −1, left, to 1, right; at first 0.
    pub fn pan(&self) -> f32 {
        self.settings.pan
    }

    /// Sets the pan, and ends what [`apply_3d`](Self::apply_3d) has set.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) outside −1 to 1.
    pub fn set_pan(&mut self, pan: f32) -> Result<()> {
        Settings { pan, spatial: None, ..self.settings }
            .checked()
            .map(|settings| self.change(settings))
    }

    /// Makes it sound from `emitter`, as `listener` hears it. Call it again whenever either moves.
    ///
    /// The direction takes the place of the pan. The distance lowers the volume, past
    /// [`Audio::distance_scale`], and the velocities move the pitch by up to an octave.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a vector is not finite, or the
    ///   listener's `forward` and `up` are zero or parallel.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a Doppler scale below 0.
    pub fn apply_3d(&mut self, listener: &AudioListener, emitter: &AudioEmitter) -> Result<()> {
        let spatial = Some(Spatial::new(listener, emitter)?);
        self.change(Settings { spatial, ..self.settings });
        Ok(())
    }
}

impl Drop for SoundEffectInstance {
    fn drop(&mut self) {
        self.stop();
    }
}
