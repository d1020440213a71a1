//! Wraps Symphonia's decoders, which decode a packet into stereo frames.

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::ErrorKind::UnexpectedEof;

use kira::Frame;
use symphonia::core::audio::{Channels, Position};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as Fault;
use symphonia::core::packet::PacketRef;

use super::{DECODER_PANICKED, FORMATS, check_finite};
use crate::error::{Error, Result, bail, error};
use crate::unwind::catch_panic;

pub(super) fn truncated() -> Error {
    error!(Content, "the file is truncated")
}

pub(super) fn unknown_codec(name: &str) -> Error {
    error!(Content, "the file's codec, {name}, is not supported; convert it to {FORMATS}")
}

pub(super) fn damaged(fault: Fault) -> Error {
    if let Fault::IoError(cause) = &fault
        && let Some(ours) = cause.get_ref().and_then(|inner| inner.downcast_ref::<Error>())
    {
        return ours.clone();
    }
    match &fault {
        Fault::IoError(cause) if cause.kind() == UnexpectedEof => truncated(),
        Fault::Unsupported(what) => {
            error!(Content, "this is not {FORMATS} in a supported format: {what}")
        }
        other => error!(Content, "the sound is damaged: {other}"),
    }
    .caused_by(fault)
}

/// Makes a packet with no trimming and no timestamp.
pub(super) fn packet(bytes: &[u8], frames: u64) -> PacketRef<'_> {
    PacketRef::new(0, Default::default(), frames.into(), bytes)
}

pub(super) struct Codec {
    decoder: Box<dyn AudioDecoder>,
    samples: Vec<f32>,
}

impl Codec {
    pub fn new(parameters: &AudioCodecParameters) -> Result<Self> {
        let options = AudioDecoderOptions::default().verify(true);
        let decoder = symphonia::default::get_codecs().make_audio_decoder(parameters, &options);
        Ok(Self { decoder: decoder.map_err(damaged)?, samples: Vec::new() })
    }

    pub fn decode(&mut self, packet: &PacketRef<'_>) -> Result<Vec<Frame>> {
        catch_panic(DECODER_PANICKED, || {
            let buffer = self.decoder.decode_ref(packet).map_err(damaged)?;
            buffer.copy_to_vec_interleaved(&mut self.samples);
            let mut frames: Vec<Frame> = Vec::with_capacity(buffer.frames());
            append_stereo(&self.samples, buffer.spec().channels(), &mut frames).map(|()| frames)
        })
    }

    /// Resets the decoder's state after a discontinuity.
    pub fn reset(&mut self) {
        self.decoder.reset();
    }

    /// Whether the stream has a checksum of all its samples, and the samples decoded so far match it.
    pub fn has_matched_checksum(&mut self) -> bool {
        self.decoder.finalize().verify_ok == Some(true)
    }
}

fn append_stereo(samples: &[f32], channels: &Channels, frames: &mut Vec<Frame>) -> Result<()> {
    check_finite(samples).map_err(|cause| error!(Content, "the sound is damaged: {cause}"))?;
    match (channels.count(), channels) {
        (1, _) => frames.extend(samples.iter().copied().map(Frame::from_mono)),
        (2, _) => frames
            .extend(samples.as_chunks().0.iter().map(|&[left, right]| Frame::new(left, right))),
        (count @ 3.., Channels::Positioned(positions)) => {
            let gains = || positions.iter().map(downmix_gains);
            let mix = |frame: &[f32]| {
                gains().zip(frame).fold(Frame::ZERO, |sum, (gain, &sample)| sum + gain * sample)
            };
            frames.extend(samples.chunks_exact(count).map(mix));
        }
        (count, _) => {
            bail!(Content, "the file has {count} channels, but no channel layout")
        }
    }
    Ok(())
}

/// A speaker's left and right gains in the stereo downmix. Speakers other than the front pair are attenuated by 3
/// dB, and the LFE channel is dropped.
fn downmix_gains(speaker: Position) -> Frame {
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
