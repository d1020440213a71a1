//! Turns a sound file into stereo frames, a packet at a time.

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::ErrorKind::UnexpectedEof;
use std::ops::RangeInclusive;

use kira::Frame;
use symphonia::core::audio::{Channels, Position};
use symphonia::core::codecs::CodecParameters;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};

use crate::error::{Error, Result, bail, ensure, error, guarded};

const SAMPLE_RATES: RangeInclusive<u32> = 1000..=768_000;
const GAVE_UP: &str = "the sound is damaged: its decoder gave up";
const KINDS: &str = "WAV, Ogg Vorbis, MP3 or FLAC";

pub(super) fn check_sample_rate(rate: u32) -> Result<()> {
    let (low, high) = SAMPLE_RATES.into_inner();
    ensure!(
        SAMPLE_RATES.contains(&rate),
        OutOfRange,
        "a sample rate of {rate} Hz is outside the limit of {low} to {high}"
    );
    Ok(())
}

fn damaged(fault: Fault) -> Error {
    match &fault {
        Fault::IoError(cause) if cause.kind() == UnexpectedEof => {
            error!(Content, "the file is cut short")
        }
        Fault::IoError(cause) => error!(Content, "cannot read the file: {cause}"),
        Fault::Unsupported(what) => error!(Content, "this is not {KINDS} of a known kind: {what}"),
        other => error!(Content, "the sound is damaged: {other}"),
    }
    .caused_by(fault)
}

pub(super) struct Decoder {
    reader: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track: u32,
    pub sample_rate: u32,
    /// What the file says of itself. An MP3 with no header for it gives an estimate.
    pub frame_count: Option<u64>,
    decoded: u64,
    samples: Vec<f32>,
}

impl Decoder {
    pub fn new(source: Box<dyn MediaSource>) -> Result<Self> {
        guarded(GAVE_UP, || {
            let stream = MediaSourceStream::new(source, Default::default());
            let (hint, format, tags) = Default::default();
            let reader = symphonia::default::get_probe()
                .probe(&hint, stream, format, tags)
                .map_err(damaged)?;
            let track = reader.default_track(TrackType::Audio);
            let Some((track, Some(CodecParameters::Audio(parameters)))) =
                track.map(|track| (track, &track.codec_params))
            else {
                bail!(Content, "the file has no sound that is {KINDS}");
            };
            let sample_rate = parameters.sample_rate.unwrap_or_default();
            check_sample_rate(sample_rate)?;
            let codec = symphonia::default::get_codecs()
                .make_audio_decoder(parameters, &Default::default());
            let codec = codec.map_err(|fault| match fault {
                Fault::Unsupported(_) => error!(
                    Content,
                    "the file's codec, such as Opus, is not read; convert it to {KINDS}"
                ),
                other => damaged(other),
            })?;
            let (track, frame_count) = (track.id, track.num_frames);
            Ok(Self {
                reader,
                codec,
                track,
                sample_rate,
                frame_count,
                decoded: 0,
                samples: Vec::new(),
            })
        })
    }

    /// Appends at least one frame, or returns false at the end.
    pub fn read(&mut self, frames: &mut Vec<Frame>) -> Result<bool> {
        guarded(GAVE_UP, || {
            let before = frames.len();
            while frames.len() == before {
                let packet = match self.reader.next_packet() {
                    Ok(Some(packet)) if packet.track_id == self.track => packet,
                    Ok(Some(_)) => continue,
                    // A WAV that was written to a pipe has no length, and ends where the file does.
                    Err(Fault::IoError(cause))
                        if cause.kind() == UnexpectedEof && self.frame_count.is_none() =>
                    {
                        return self.end();
                    }
                    Ok(None) => return self.end(),
                    Err(Fault::ResetRequired) => {
                        bail!(Content, "several streams are chained in the file; encode it as one")
                    }
                    Err(fault) => return Err(damaged(fault)),
                };
                let buffer = self.codec.decode(&packet).map_err(damaged)?;
                buffer.copy_to_vec_interleaved(&mut self.samples);
                append_stereo(&self.samples, buffer.spec().channels(), frames)?;
            }
            self.decoded += (frames.len() - before) as u64;
            Ok(true)
        })
    }

    fn end(&self) -> Result<bool> {
        ensure!(self.decoded > 0, Content, "the file has no samples");
        Ok(false)
    }
}

pub(super) fn check_finite(samples: &[f32]) -> Result<()> {
    match samples.iter().find(|sample| !sample.is_finite()) {
        Some(sample) => Err(error!(InvalidArgument, "a sample of {sample} is not finite")),
        None => Ok(()),
    }
}

fn append_stereo(samples: &[f32], channels: &Channels, frames: &mut Vec<Frame>) -> Result<()> {
    check_finite(samples).map_err(|cause| error!(Content, "the sound is damaged: {cause}"))?;
    match (channels.count(), channels) {
        (1, _) => frames.extend(samples.iter().copied().map(Frame::from_mono)),
        (2, _) => frames
            .extend(samples.as_chunks().0.iter().map(|&[left, right]| Frame::new(left, right))),
        (count @ 3.., Channels::Positioned(positions)) => {
            let shares = || positions.iter().map(share);
            let mix = |frame: &[f32]| {
                shares().zip(frame).fold(Frame::ZERO, |sum, (share, &sample)| sum + share * sample)
            };
            frames.extend(samples.chunks_exact(count).map(mix));
        }
        (count, _) => {
            bail!(Content, "the file has {count} channels, and does not say where they are")
        }
    }
    Ok(())
}

/// What a speaker gives to the left and the right. Those beside the front two are 3 dB down, and
/// the subwoofer is left out.
fn share(speaker: Position) -> Frame {
    let left = Position::REAR_LEFT | Position::SIDE_LEFT | Position::FRONT_LEFT_CENTER;
    let right = Position::REAR_RIGHT | Position::SIDE_RIGHT | Position::FRONT_RIGHT_CENTER;
    match speaker {
        Position::FRONT_LEFT => Frame::new(1.0, 0.0),
        Position::FRONT_RIGHT => Frame::new(0.0, 1.0),
        Position::LFE1 => Frame::ZERO,
        _ if left.contains(speaker) => Frame::new(FRAC_1_SQRT_2, 0.0),
        _ if right.contains(speaker) => Frame::new(0.0, FRAC_1_SQRT_2),
        _ => Frame::from_mono(FRAC_1_SQRT_2),
    }
}
