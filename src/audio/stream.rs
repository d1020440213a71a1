//! Streams a song from a decoding thread to the mixer.
//!
//! kira's own streams need a file's exact length, cannot skip a damaged packet, and cannot block an offline mixer
//! until data is ready.

use std::convert::Infallible;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use kira::Frame;
use kira::info::Info;
use kira::sound::{Sound, SoundData};

use super::Song;
use super::control::{AtomicF32, RAMP_SECONDS};
use super::decode::{Block, Decoder, Source};
use super::resample::{Next, Resampler};
use crate::error::{Error, Result, error};

/// About 0.7 s is decoded ahead.
const CHUNKS_AHEAD: usize = 8;

/// The state that the game and the mixer share for one playback of a song.
#[derive(Debug, Default)]
pub(super) struct Controls {
    pub volume: AtomicF32,
    pub bus_volume: AtomicF32,
    pub repeating: AtomicBool,
    pub paused: AtomicBool,
    /// Set by the game to stop the song, and by the mixer at its end.
    pub over: AtomicBool,
    pub failure: OnceLock<Error>,
    nanoseconds_played: AtomicU64,
}

impl Controls {
    pub fn is_over(&self) -> bool {
        self.over.load(Relaxed)
    }

    pub fn position(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds_played.load(Relaxed))
    }
}

enum Chunk {
    Frames(Block),
    /// The song has ended. Its start follows, in case it is to repeat.
    End,
    Failure(Error),
}

/// Runs until the song fails, or the mixer drops its receiver.
fn decode(song: &Song, mut decoder: Decoder, chunks: &SyncSender<Chunk>) -> Option<()> {
    let fail = |error: Error| chunks.send(Chunk::Failure(error));
    loop {
        match decoder.read().map_err(|error| fail(song.add_path(error))).ok()? {
            Some(block) => chunks.send(Chunk::Frames(block)).ok()?,
            None => {
                chunks.send(Chunk::End).ok()?;
                // The first pass has already logged the file's warnings.
                decoder = song.open(Source::without_warnings).map_err(fail).ok()?;
            }
        }
    }
}

/// The mixer's side of the channel from the decoding thread.
struct Feed {
    chunks: Receiver<Chunk>,
    /// Whether to block on the decoder, as an offline mixer does. A real device gets silence on an underrun.
    is_blocking: bool,
    frames: std::vec::IntoIter<Frame>,
    sample_rate: f64,
    /// The playback position since the song last started or repeated.
    seconds: f64,
}

impl Feed {
    fn next(&mut self, controls: &Controls) -> Next {
        loop {
            if let Some(frame) = self.frames.next() {
                self.seconds += self.sample_rate.recip();
                return Next::Frame(frame, self.sample_rate);
            }
            let chunk = match self.is_blocking {
                true => self.chunks.recv().map_err(TryRecvError::from),
                false => self.chunks.try_recv(),
            };
            match chunk {
                Err(TryRecvError::Empty) => return Next::Underrun,
                Ok(Chunk::Frames(Block { frames, sample_rate })) => {
                    (self.frames, self.sample_rate) = (frames.into_iter(), sample_rate.into())
                }
                Ok(Chunk::End) if controls.repeating.load(Relaxed) => self.seconds = 0.0,
                Ok(Chunk::End) | Err(TryRecvError::Disconnected) => return Next::End,
                Ok(Chunk::Failure(error)) => {
                    controls.failure.get_or_init(|| error);
                    return Next::End;
                }
            }
        }
    }
}

pub(super) struct Stream {
    controls: Arc<Controls>,
    feed: Feed,
    resampler: Resampler,
    /// `None` before the first frame, which gets its volume without a ramp.
    gain: Option<f32>,
}

impl Stream {
    /// Decodes the first chunk, so that the song starts with the next buffer.
    pub fn new(song: &Song, is_blocking: bool) -> Result<Self> {
        let (mut decoder, song) = (song.open(|source| source)?, song.clone());
        let first = decoder.read().map_err(|error| song.add_path(error))?;
        let Block { frames, sample_rate } = first.expect("a file with no frames is an error");
        let (sender, chunks) = mpsc::sync_channel(CHUNKS_AHEAD);
        let thread = std::thread::Builder::new().name("song".into());
        let spawned = thread.spawn(move || decode(&song, decoder, &sender));
        spawned.map_err(|cause| error!(Driver, "cannot start a thread for the song: {cause}"))?;
        let (frames, sample_rate) = (frames.into_iter(), sample_rate.into());
        let feed = Feed { chunks, is_blocking, frames, sample_rate, seconds: 0.0 };
        Ok(Self { controls: Arc::default(), feed, resampler: Resampler::new(), gain: None })
    }

    pub fn controls(&self) -> Arc<Controls> {
        self.controls.clone()
    }
}

impl Sound for Stream {
    fn process(&mut self, out: &mut [Frame], seconds: f64, _: &Info<'_>) {
        let (controls, feed) = (&*self.controls, &mut self.feed);
        let is_muted = controls.is_over() || controls.paused.load(Relaxed);
        let wanted = if is_muted { 0.0 } else { controls.volume.get() * controls.bus_volume.get() };
        let (mut gain, max_step) = (self.gain.unwrap_or(wanted), (seconds / RAMP_SECONDS) as f32);
        for frame in out {
            gain += (wanted - gain).clamp(-max_step, max_step);
            *frame = match is_muted && gain == 0.0 {
                true => Frame::ZERO,
                false => self.resampler.sample(seconds, || feed.next(controls)) * gain,
            };
        }
        self.gain = Some(gain);
        controls.nanoseconds_played.store((feed.seconds * 1e9) as u64, Relaxed);
        controls.over.fetch_or(self.resampler.has_ended(), Relaxed);
    }

    fn finished(&self) -> bool {
        let is_silent = self.gain.is_none_or(|gain| gain == 0.0);
        self.resampler.has_ended() || self.controls.is_over() && is_silent
    }
}

impl SoundData for Stream {
    type Error = Infallible;
    type Handle = ();

    fn into_sound(self) -> Result<(Box<dyn Sound>, ()), Infallible> {
        Ok((Box::new(self), ()))
    }
}
