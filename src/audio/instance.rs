//! Controllable instances of a sound effect.

use super::space::Spatial;
use super::voice::{Feed, Settings, Voice};
use super::{Audio, AudioEmitter, AudioListener};
use crate::error::Result;

/// The playback state of a sound effect instance or a media player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "MediaState")]
pub enum SoundState {
    /// The sound is playing.
    Playing,
    /// The sound is paused, and can resume from its position.
    Paused,
    /// The sound has not been started, was stopped, or has finished.
    Stopped,
}

/// A controllable playback of a [`SoundEffect`](super::SoundEffect), from
/// [`create_instance`](super::SoundEffect::create_instance). Dropping it stops the sound.
///
/// Settings made before [`play`](Self::play) apply from the first sample. Later changes, pausing and stopping are
/// ramped over 10 ms to avoid clicks.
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

    /// Runs `action` on the voice, and returns whether there was one.
    fn with_voice(&self, action: impl FnOnce(&mut Voice)) -> bool {
        self.voice.and_then(|number| self.audio.engine().voice(number).map(action)).is_some()
    }

    /// Whether the instance is playing, paused or stopped.
    pub fn state(&self) -> SoundState {
        match (self.with_voice(|_| {}), self.paused) {
            (false, _) => SoundState::Stopped,
            (true, true) => SoundState::Paused,
            (true, false) => SoundState::Playing,
        }
    }

    /// Starts the instance if it is stopped, or resumes it if it is paused.
    ///
    /// Returns `false` if it cannot start because [`MAX_SOUNDS`](super::MAX_SOUNDS) effects are already playing.
    pub fn play(&mut self) -> bool {
        self.resume();
        if self.state() == SoundState::Stopped {
            self.voice = self.audio.engine().start(self.feed.clone(), self.settings);
        }
        self.voice.is_some()
    }

    /// Pauses the instance, if it is playing.
    pub fn pause(&mut self) {
        self.set_paused(true);
    }

    /// Resumes the instance, if it is paused.
    pub fn resume(&mut self) {
        self.set_paused(false);
    }

    fn set_paused(&mut self, paused: bool) {
        if paused != self.paused {
            self.paused = self.with_voice(|voice| voice.set_paused(paused)) && paused;
        }
    }

    /// Stops the instance, so that the next `play` starts from the beginning.
    ///
    /// To let a loop play to its end, call `set_looped(false)` instead.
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

    /// Whether the sound loops, without a gap. The default is `false`.
    pub fn is_looped(&self) -> bool {
        self.settings.looped
    }

    /// Sets whether the sound loops. This can be changed during playback.
    ///
    /// If the file has loop points, as in a WAV's `smpl` chunk, the sound plays up to the loop's end and then
    /// repeats the loop. The part after the loop plays once looping is turned off.
    pub fn set_looped(&mut self, looped: bool) {
        self.change(Settings { looped, ..self.settings });
    }

    /// The volume, as a linear gain from 0 to 1. The default is 1.
    pub fn volume(&self) -> f32 {
        self.settings.volume
    }

    /// Sets the volume, as a linear gain from 0 to 1.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) outside 0 to 1.
    pub fn set_volume(&mut self, volume: f32) -> Result<()> {
        Settings { volume, ..self.settings }.checked().map(|settings| self.change(settings))
    }

    /// The pitch shift in octaves, from −1 to 1. The default is 0.
    pub fn pitch(&self) -> f32 {
        self.settings.pitch
    }

    /// Sets the pitch shift in octaves, from −1 to 1. The playback speed changes with it.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) outside −1 to 1.
    pub fn set_pitch(&mut self, pitch: f32) -> Result<()> {
        Settings { pitch, ..self.settings }.checked().map(|settings| self.change(settings))
    }

    /// The stereo pan, from −1 (left) to 1 (right). The default is 0.
    pub fn pan(&self) -> f32 {
        self.settings.pan
    }

    /// Sets the stereo pan, from −1 (left) to 1 (right), and cancels [`apply_3d`](Self::apply_3d).
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) outside −1 to 1.
    pub fn set_pan(&mut self, pan: f32) -> Result<()> {
        Settings { pan, spatial: None, ..self.settings }
            .checked()
            .map(|settings| self.change(settings))
    }

    /// Positions the sound in 3D at `emitter`, relative to `listener`. Call it again whenever either moves.
    ///
    /// The direction replaces the pan. The volume is attenuated beyond [`Audio::distance_scale`], and the Doppler
    /// effect shifts the pitch by up to an octave.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a vector is not finite, or the
    ///   listener's `forward` and `up` are zero or parallel.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the emitter's Doppler scale is negative or not finite.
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
