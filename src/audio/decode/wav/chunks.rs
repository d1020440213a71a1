//! Finds a WAV file's chunks.
//!
//! A program that writes to a pipe, or is killed while recording, leaves placeholder or stale lengths. So a chunk's
//! length is trusted only if another chunk, a tag or the end of the file follows the chunk.

use std::ops::Range;

use crate::audio::decode::codec::truncated;
use crate::audio::decode::source::{Source, little_endian};
use crate::audio::decode::{signature, tags};
use crate::error::{Result, ensure};

/// The chunks that programs write after the samples.
const TRAILERS: [&[u8; 4]; 12] = [
    b"LIST", b"id3 ", b"ID3 ", b"smpl", b"cue ", b"inst", b"acid", b"bext", b"iXML", b"_PMX",
    b"JUNK", b"fact",
];
/// How much of the file's tail is searched for trailing chunks when the `data` length is wrong.
const MAX_TRAILER_BYTES: u64 = 1 << 20;
/// Less than a disk block after an otherwise complete file is padding, not audio.
const MAX_PADDING_BYTES: u64 = 4096;

pub(super) struct Chunks {
    pub format: Vec<u8>,
    pub data: Range<u64>,
    pub fact_frames: Option<u64>,
    pub loop_frames: Option<Range<usize>>,
    pub end: u64,
}

/// The name and the body of the chunk at `at`, which may run past the end of the file.
fn chunk(source: &mut Source, at: u64) -> Result<Option<([u8; 4], Range<u64>)>> {
    let Some([a, b, c, d, length @ ..]) = source.array::<8>(at)? else { return Ok(None) };
    let (name, body) = ([a, b, c, d], at + 8..at + 8 + little_endian(&length));
    let is_known = matches!(&name, b"fmt " | b"data") || TRAILERS.contains(&&name);
    let fits = name.iter().all(|byte| (b' '..=b'~').contains(byte)) && body.end <= source.end;
    Ok((is_known || fits).then_some((name, body)))
}

/// Where the next chunk, tag or file starts, if one follows `body` or the file ends there. Not every
/// program pads a body of odd length.
fn after(source: &mut Source, body: &Range<u64>) -> Result<Option<u64>> {
    for at in [body.end + (body.end - body.start) % 2, body.end] {
        let goes_on = chunk(source, at)?.is_some() || signature(source, at)?.is_some();
        if at == source.end || goes_on || tags::skip(source, at)? > at {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

/// Whether only chunks and tags lie between `at` and the end of the file.
fn is_trailer(source: &mut Source, mut at: u64) -> Result<bool> {
    const MAX_CHUNKS: usize = 32;
    for _ in 0..MAX_CHUNKS {
        if tags::skip(source, at)? == source.end {
            return Ok(true);
        }
        let Some((_, body)) = chunk(source, at)? else { break };
        let Some(next) = after(source, &body)? else { break };
        at = next;
    }
    Ok(false)
}

/// Finds the end of the samples. `declared` is their range, and `riff_end` the end of the file, according to the
/// header.
fn data_end(source: &mut Source, declared: &Range<u64>, riff_end: u64) -> Result<u64> {
    // Both lengths agree that the apparent ID3v1 tag is sample data.
    if declared.end > source.end && declared.end <= riff_end && riff_end == source.file_bytes {
        source.end = source.end.max(declared.end.min(source.file_bytes));
    }
    let length = declared.end - declared.start;
    let is_padded = length > 0
        && riff_end <= declared.end + 1
        && source.end.checked_sub(declared.end).is_some_and(|rest| {
            // A larger excess is a recording that continued after its header was last written.
            rest < MAX_PADDING_BYTES.min(length / 4)
        });
    if is_padded || after(source, declared)?.is_some() {
        return Ok(declared.end);
    }
    let tail = declared.start.max(source.end.saturating_sub(MAX_TRAILER_BYTES))..source.end;
    let trailer = source.find(tail, &TRAILERS.map(|name| name[0]), |source, at| {
        let is_named = source.array(at)?.is_some_and(|name| TRAILERS.contains(&&name));
        Ok((is_named || tags::is_id3v2(source, at)?) && is_trailer(source, at)?)
    })?;
    let end = trailer.unwrap_or(source.end);
    let found = end - declared.start;
    source
        .warn(format_args!("the header declares {length} bytes of samples, and there are {found}"));
    Ok(end)
}

/// The first loop of a `smpl` chunk. The chunk stores an inclusive end.
fn sampler_loop(body: &[u8]) -> Option<Range<usize>> {
    let field = |at: usize| body.get(at..at + 4).map(|bytes| little_endian(bytes) as usize);
    (field(28)? > 0).then_some(field(44)?..field(48)?.saturating_add(1))
}

impl Chunks {
    pub fn read(source: &mut Source, start: u64) -> Result<Self> {
        let mut riff_end = start + 8 + little_endian(source.bytes(start + 4, 4)?);
        let (mut format, mut data, mut fact_frames, mut loop_frames) = (None, None, None, None);
        // RF64 has its lengths in a chunk of their own.
        let mut long_data_bytes: Option<u64> = None;
        let mut at = start + 12;
        while signature(source, at)?.is_none() {
            let Some((name, mut body)) = chunk(source, at)? else {
                if data.is_some() && format.is_some() {
                    break;
                }
                let missing = if format.is_none() { b"fmt " } else { b"data" };
                let found = source.find(at..u64::MAX, &missing[..1], |s, at| s.has(at, missing))?;
                at = found.filter(|&found| found > at).ok_or_else(truncated)?;
                continue;
            };
            let head = source.bytes(body.start, (body.end - body.start).min(64) as usize)?;
            let number = |range: Range<usize>| head.get(range).map(little_endian);
            match &name {
                b"fmt " if format.is_none() => format = Some(head.to_vec()),
                b"fact" => fact_frames = number(0..4),
                b"smpl" => loop_frames = sampler_loop(head),
                b"ds64" => {
                    riff_end = number(0..7).map_or(riff_end, |bytes| start + 8 + bytes);
                    long_data_bytes = number(8..15);
                }
                b"data" if data.is_none() => {
                    body.end = long_data_bytes.map_or(body.end, |bytes| body.start + bytes);
                    body.end = data_end(source, &body, riff_end)?;
                    data = Some(body.clone());
                }
                _ => {}
            }
            at = match after(source, &body)? {
                Some(next) => next,
                None if data.is_some() => body.end.min(source.end),
                // The length is wrong, so search for the missing chunk.
                None => body.start.min(source.end - 1) + 1,
            };
        }
        ensure!(format.is_some() && data.is_some(), Content, "the file has no samples");
        let (format, data) = (format.unwrap_or_default(), data.unwrap_or_default());
        Ok(Self { format, data, fact_frames, loop_frames, end: at })
    }
}
