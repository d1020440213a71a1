//! A song on its way from a decoding thread to the mixer.
//!
//! kira's own streams need a file's exact length, never get past a damaged packet, and cannot be
//! waited for by an offline mixer.

use std::convert::Infallible;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use kira::info::Info;
use kira::sound::{Sound, SoundData};
use kira::{Frame, interpolate_frame};

use super::Song;
use super::decode::Decoder;
use super::voice::GLIDE;
use crate::error::{Error, Result, error};

/// About 0.7 s is decoded ahead.
const CHUNK_FRAMES: usize = 4096;
const CHUNKS_AHEAD: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Volume(AtomicU32);

impl Volume {
    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }

    pub fn set(&self, volume: f32) {
        self.0.store(volume.to_bits(), Relaxed);
    }
}

/// What the game and the mixer tell each other about one playing of a song.
#[derive(Debug, Default)]
pub(super) struct Controls {
    pub volume: Volume,
    pub bus_volume: Volume,
    pub repeating: AtomicBool,
    pub paused: AtomicBool,
    /// Set by the game to stop the song, and by the mixer at its end.
    pub over: AtomicBool,
    pub failure: OnceLock<Error>,
    frames_played: AtomicU64,
    sample_rate: u32,
}

impl Controls {
    pub fn is_over(&self) -> bool {
        self.over.load(Relaxed)
    }

    pub fn position(&self) -> Duration {
        Duration::from_secs_f64(
            self.frames_played.load(Relaxed) as f64 / f64::from(self.sample_rate),
        )
    }
}

enum Chunk {
    Frames(Vec<Frame>),
    /// The song has ended. Its start follows, in case it is to repeat.
    End,
    Failure(Error),
}

/// Up to a chunk of frames, and whether there may be more.
fn fill(decoder: &mut Decoder) -> (Vec<Frame>, Result<bool>) {
    let (mut frames, mut more) = (Vec::with_capacity(2 * CHUNK_FRAMES), Ok(true));
    while frames.len() < CHUNK_FRAMES && more == Ok(true) {
        more = decoder.read(&mut frames);
    }
    (frames, more)
}

/// Runs until the song fails, or the mixer drops its side. `more` is what the last read gave.
fn decode(
    song: &Song,
    mut decoder: Decoder,
    mut more: Result<bool>,
    chunks: &SyncSender<Chunk>,
) -> Option<()> {
    loop {
        let next = match more.map_err(|error| song.blame(error)) {
            Ok(true) => Ok(decoder),
            Ok(false) => chunks.send(Chunk::End).ok().map(|()| song.open())?,
            Err(error) => Err(error),
        };
        decoder = next.map_err(|error| chunks.send(Chunk::Failure(error))).ok()?;
        let frames;
        (frames, more) = fill(&mut decoder);
        chunks.send(Chunk::Frames(frames)).ok()?;
    }
}

pub(super) struct Stream {
    controls: Arc<Controls>,
    chunks: Receiver<Chunk>,
    /// An offline mixer waits for the decoder. A sound card gets silence instead.
    waits: bool,
    frames: std::vec::IntoIter<Frame>,
    /// The frames around the place that is heard, which lies between the middle two.
    around: [Frame; 4],
    fraction: f64,
    frames_taken: u64,
    /// Once the song has run out, how many more frames it takes to empty `around`.
    tail: Option<u32>,
    /// `None` before the first frame, which has its volume at once.
    gain: Option<f32>,
}

impl Stream {
    /// Decodes the first chunk, so that the song starts with the next buffer.
    pub fn new(song: &Song, waits: bool) -> Result<Self> {
        let mut decoder = song.open()?;
        let controls =
            Arc::new(Controls { sample_rate: decoder.sample_rate, ..Controls::default() });
        let ((frames, more), song) = (fill(&mut decoder), song.clone());
        let (sender, chunks) = mpsc::sync_channel(CHUNKS_AHEAD);
        let thread = std::thread::Builder::new().name("song".into());
        let spawned = thread.spawn(move || decode(&song, decoder, more, &sender));
        spawned.map_err(|cause| error!(Driver, "cannot start a thread for the song: {cause}"))?;
        let (frames, around) = (frames.into_iter(), [Frame::ZERO; 4]);
        // Three frames come in before the first is heard.
        Ok(Self {
            controls,
            chunks,
            waits,
            frames,
            around,
            fraction: 3.0,
            frames_taken: 0,
            tail: None,
            gain: None,
        })
    }

    pub fn controls(&self) -> Arc<Controls> {
        self.controls.clone()
    }

    /// `None` if the decoder is late.
    fn next_frame(&mut self) -> Option<Frame> {
        loop {
            if let Some(left) = &mut self.tail {
                *left = left.saturating_sub(1);
                return Some(Frame::ZERO);
            }
            if let Some(frame) = self.frames.next() {
                self.frames_taken += 1;
                return Some(frame);
            }
            let chunk = match self.waits {
                true => self.chunks.recv().map_err(TryRecvError::from),
                false => self.chunks.try_recv(),
            };
            match chunk {
                Err(TryRecvError::Empty) => return None,
                Ok(Chunk::Frames(frames)) => self.frames = frames.into_iter(),
                Ok(Chunk::End) if self.controls.repeating.load(Relaxed) => self.frames_taken = 0,
                Ok(Chunk::End) | Err(TryRecvError::Disconnected) => self.tail = Some(4),
                Ok(Chunk::Failure(error)) => {
                    self.controls.failure.get_or_init(|| error);
                    self.tail = Some(4);
                }
            }
        }
    }

    fn next_sample(&mut self, step: f64) -> Option<Frame> {
        while self.fraction >= 1.0 {
            self.around = [self.around[1], self.around[2], self.around[3], self.next_frame()?];
            self.fraction -= 1.0;
        }
        let ([before, here, next, after], fraction) = (self.around, self.fraction as f32);
        self.fraction += step;
        (self.tail != Some(0)).then(|| interpolate_frame(before, here, next, after, fraction))
    }
}

impl Sound for Stream {
    fn process(&mut self, out: &mut [Frame], seconds: f64, _: &Info<'_>) {
        let controls = &*self.controls;
        let holds = controls.is_over() || controls.paused.load(Relaxed);
        let wanted = if holds { 0.0 } else { controls.volume.get() * controls.bus_volume.get() };
        let (step, glide) = (
            f64::from(controls.sample_rate) * seconds,
            (seconds / GLIDE.duration.as_secs_f64()) as f32,
        );
        let mut gain = self.gain.unwrap_or(wanted);
        for frame in out {
            gain += (wanted - gain).clamp(-glide, glide);
            let sample = if holds && gain == 0.0 { None } else { self.next_sample(step) };
            *frame = sample.unwrap_or(Frame::ZERO) * gain;
        }
        self.gain = Some(gain);
        self.controls.frames_played.store(self.frames_taken, Relaxed);
        self.controls.over.fetch_or(self.tail == Some(0), Relaxed);
    }

    fn finished(&self) -> bool {
        self.tail == Some(0) || self.controls.is_over() && self.gain.is_none_or(|gain| gain == 0.0)
    }
}

impl SoundData for Stream {
    type Error = Infallible;
    type Handle = ();

    fn into_sound(self) -> Result<(Box<dyn Sound>, ()), Infallible> {
        Ok((Box::new(self), ()))
    }
}
