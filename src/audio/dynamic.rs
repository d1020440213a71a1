//! Streams samples that the game generates at run time.

use std::collections::VecDeque;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::voice::Feed;
use super::{Audio, AudioEmitter, AudioListener, SoundEffect, SoundEffectInstance, SoundState};
use crate::error::{Result, ensure};

/// As in XNA.
const MAX_PENDING_BUFFERS: usize = 64;
const WANTED_BUFFERS: usize = 3;

/// The queue of buffers from the game to the mixer.
#[derive(Debug, Default)]
pub(super) struct BufferQueue {
    waiting: Mutex<VecDeque<SoundEffect>>,
    /// The number of queued buffers, including the one that is playing.
    pending: AtomicUsize,
}

impl BufferQueue {
    /// Pops the next buffer. `has_finished` says whether the mixer has finished a buffer since the last call.
    pub fn next(&self, has_finished: bool) -> Option<SoundEffect> {
        self.pending.fetch_sub(has_finished.into(), Relaxed);
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner).pop_front()
    }
}

/// Streams samples that the game submits at run time, for synthesis, emulators and voice chat.
///
/// If it runs out of buffers, it is silent until the next one is submitted. Dropping it stops playback.
///
/// ```
/// use cna_llgl::audio::{Audio, DynamicSoundEffectInstance};
///
/// # let (audio, _mixer) = Audio::offline(48_000)?;
/// let mut tone = DynamicSoundEffectInstance::new(&audio, 48_000, 1)?;
/// tone.play();
/// // In each update:
/// while tone.needs_buffer() {
///     let samples: Vec<f32> = (0..1200).map(|i| if i % 120 < 60 { 0.1 } else { -0.1 }).collect();
///     tone.submit_buffer(&samples)?;
/// }
/// # Ok::<(), cna_llgl::Error>(())
/// ```
#[derive(Debug)]
pub struct DynamicSoundEffectInstance {
    instance: SoundEffectInstance,
    queue: Arc<BufferQueue>,
    sample_rate: u32,
    channels: u32,
}

/// Forwards methods to the inner `SoundEffectInstance`.
macro_rules! forward_to_instance {
    ($($name:ident(&$($mutable:ident)? ; $($argument:ident: $type:ty),*) -> $result:ty;)+) => {$(
        #[doc = concat!("See [`SoundEffectInstance::", stringify!($name), "`].")]
        #[allow(clippy::missing_errors_doc, reason = "the link has them")]
        pub fn $name(&$($mutable)? self, $($argument: $type),*) -> $result {
            self.instance.$name($($argument),*)
        }
    )+};
}

impl DynamicSoundEffectInstance {
    /// Creates a stopped instance with no buffers. `sample_rate` is in Hz.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless the rate is 1,000 to 768,000 Hz and there are 1
    /// or 2 channels.
    pub fn new(audio: &Audio, sample_rate: u32, channels: u32) -> Result<Self> {
        SoundEffect::from_samples(&[0.0; 2], sample_rate, channels)?;
        let queue = Arc::<BufferQueue>::default();
        let instance = SoundEffectInstance::new(Feed::Queue(queue.clone()), audio.clone());
        Ok(Self { instance, queue, sample_rate, channels })
    }

    /// Queues a buffer of interleaved samples from −1 to 1. It follows the previous buffer without a gap.
    ///
    /// # Errors
    ///
    /// - The errors of [`SoundEffect::from_samples`].
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) while 64 buffers are pending.
    pub fn submit_buffer(&mut self, samples: &[f32]) -> Result<()> {
        ensure!(
            self.pending_buffer_count() < MAX_PENDING_BUFFERS,
            InvalidOperation,
            "the limit of {MAX_PENDING_BUFFERS} pending buffers is reached; submit one only while `needs_buffer` is true"
        );
        let buffer = SoundEffect::from_samples(samples, self.sample_rate, self.channels)?;
        self.queue.pending.fetch_add(1, Relaxed);
        self.queue.waiting.lock().unwrap_or_else(PoisonError::into_inner).push_back(buffer);
        Ok(())
    }

    /// Queues a buffer of interleaved 16-bit PCM samples, as XNA's `SubmitBuffer` does.
    ///
    /// # Errors
    ///
    /// As for [`submit_buffer`](Self::submit_buffer).
    pub fn submit_pcm16(&mut self, samples: &[i16]) -> Result<()> {
        self.submit_buffer(
            &samples.iter().map(|&sample| f32::from(sample) / 32768.0).collect::<Vec<f32>>(),
        )
    }

    /// The number of submitted buffers that have not finished playing.
    pub fn pending_buffer_count(&self) -> usize {
        self.queue.pending.load(Relaxed)
    }

    /// Whether fewer than three buffers are pending, which is when XNA raises `BufferNeeded`.
    ///
    /// Each buffer should last at least one game frame.
    #[doc(alias = "BufferNeeded")]
    pub fn needs_buffer(&self) -> bool {
        self.pending_buffer_count() < WANTED_BUFFERS
    }

    /// The number of samples, over all channels, that play for `duration`.
    #[doc(alias("GetSampleSizeInBytes", "GetSampleDuration"))]
    pub fn sample_count(&self, duration: Duration) -> usize {
        ((duration.as_secs_f64() * f64::from(self.sample_rate)).round() as usize)
            .saturating_mul(self.channels as usize)
    }

    /// Stops playback and discards the pending buffers.
    pub fn stop(&mut self) {
        self.queue = Arc::default();
        self.instance.stop();
        self.instance.feed = Feed::Queue(self.queue.clone());
    }

    forward_to_instance! {
        state(&;) -> SoundState;
        play(&mut;) -> bool;
        pause(&mut;) -> ();
        resume(&mut;) -> ();
        volume(&;) -> f32;
        set_volume(&mut; volume: f32) -> Result<()>;
        pitch(&;) -> f32;
        set_pitch(&mut; pitch: f32) -> Result<()>;
        pan(&;) -> f32;
        set_pan(&mut; pan: f32) -> Result<()>;
        apply_3d(&mut; listener: &AudioListener, emitter: &AudioEmitter) -> Result<()>;
    }
}
