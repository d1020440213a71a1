//! One link of a chained Ogg file, containing Vorbis or FLAC (RFC 3533).
//!
//! Symphonia assembles pages into packets, but receives only the pages of one logical stream, and only while they
//! are intact and in sequence.

use std::io::{self, Cursor, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use symphonia::core::checksum::Crc32;
use symphonia::core::codecs::CodecParameters;
use symphonia::core::formats::FormatReader;
use symphonia::core::io::{MediaSourceStream, Monitor, ReadOnlySource};
use symphonia::default::formats::OggReader;

use super::codec::{Codec, damaged, truncated, unknown_codec};
use super::source::little_endian;
use super::{Block, Part, Source, check_sample_rate};
use crate::error::{Error, Result, bail, error};

const HEADER_BYTES: usize = 27;
const FIRST: u8 = 2;
const LAST: u8 = 4;

pub(super) fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(b"OggS\0")
}

struct Page {
    bytes: Vec<u8>,
    flags: u8,
    granule: u64,
    serial: u64,
    sequence: u64,
}

impl Page {
    /// Returns `None` unless a complete page with a valid CRC is at `at`.
    fn at(source: &mut Source, at: u64) -> Result<Option<Self>> {
        let header = source.array::<HEADER_BYTES>(at)?.filter(|header| starts(header));
        let Some(header) = header else { return Ok(None) };
        let segments = usize::from(header[26]);
        let lacing = source.bytes(at + HEADER_BYTES as u64, segments)?;
        let body: usize = lacing.iter().map(|&length| usize::from(length)).sum();
        let bytes = source.bytes(at, HEADER_BYTES + segments + body)?;
        let mut crc = Crc32::new(0);
        [&bytes[..22], &[0; 4], &bytes[26..]].iter().for_each(|run| crc.process_buf_bytes(run));
        Ok((u64::from(crc.crc()) == little_endian(&header[22..26])).then(|| Self {
            bytes: bytes.to_vec(),
            flags: header[5],
            granule: little_endian(&header[6..14]),
            serial: little_endian(&header[14..18]),
            sequence: little_endian(&header[18..22]),
        }))
    }

    fn body(&self) -> &[u8] {
        self.bytes.get(HEADER_BYTES + usize::from(self.bytes[26])..).unwrap_or_default()
    }
}

fn lost_page(at: u64) -> Error {
    error!(Content, "the sound is damaged: a page at byte {at} is bad or missing")
}

/// The pages of a link's audio stream.
struct Pages {
    source: Source,
    at: u64,
    /// The serial numbers of all the link's streams, which may include video.
    serials: Vec<u64>,
    serial: u64,
    next_sequence: u64,
    granule: u64,
    has_ended: bool,
    /// The part of the latest page that Symphonia has not read yet.
    unread: Cursor<Vec<u8>>,
}

impl Pages {
    /// Reads the first page of each logical stream, and selects the first audio stream.
    fn open(mut source: Source, mut at: u64) -> Result<Self> {
        let (mut serials, mut sound) = (Vec::new(), None);
        while let Some(page) = Page::at(&mut source, at)?.filter(|page| page.flags & FIRST != 0) {
            at += page.bytes.len() as u64;
            serials.push(page.serial);
            if [&b"\x01vorbis"[..], b"\x7FFLAC"].iter().any(|name| page.body().starts_with(name)) {
                sound.get_or_insert(page);
            }
        }
        let Some(Page { bytes, serial, sequence, .. }) = sound else {
            return Err(match serials.is_empty() {
                true if source.end - at < 64 => truncated(),
                true => lost_page(at),
                false => unknown_codec("such as Opus"),
            });
        };
        let (next_sequence, unread) = (sequence + 1, Cursor::new(bytes));
        Ok(Self {
            source,
            at,
            serials,
            serial,
            next_sequence,
            granule: 0,
            has_ended: false,
            unread,
        })
    }

    /// Returns `None` after the end-of-stream page.
    fn next(&mut self) -> Result<Option<Page>> {
        let start = self.at;
        while !self.has_ended {
            let mut page: Option<Page> = None;
            let found = self.source.find(self.at..u64::MAX, b"O", |source, at| {
                page = Page::at(source, at)?;
                Ok(page.is_some())
            })?;
            let (at, page) = found.zip(page).ok_or_else(truncated)?;
            self.at = at + page.bytes.len() as u64;
            if page.flags & FIRST != 0 {
                return Err(lost_page(start));
            }
            if page.serial == self.serial {
                if page.sequence != self.next_sequence {
                    return Err(lost_page(start));
                }
                (self.next_sequence, self.has_ended) = (page.sequence + 1, page.flags & LAST != 0);
                // A page on which no packet ends has no granule position.
                self.granule = if page.granule == u64::MAX { self.granule } else { page.granule };
                return Ok(Some(page));
            }
        }
        // The link's other streams may go on for longer.
        while let Some(page) = Page::at(&mut self.source, self.at)?
            && page.flags & FIRST == 0
            && page.serial != self.serial
            && self.serials.contains(&page.serial)
        {
            self.at += page.bytes.len() as u64;
        }
        Ok(None)
    }
}

#[derive(Clone)]
struct SharedPages(Arc<Mutex<Pages>>);

impl SharedPages {
    fn lock(&self) -> MutexGuard<'_, Pages> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Read for SharedPages {
    /// Never reads past the end of a page, so that an error is reported only after all the audio before it.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut pages = self.lock();
        if pages.unread.position() == pages.unread.get_ref().len() as u64 {
            let page = pages.next().map_err(io::Error::other)?;
            pages.unread = Cursor::new(page.map(|page| page.bytes).unwrap_or_default());
        }
        pages.unread.read(buffer)
    }
}

struct Ogg {
    pages: SharedPages,
    reader: OggReader<'static>,
    codec: Codec,
    sample_rate: u32,
    /// The first granule position, which is not 0 in a stream recorded from a broadcast.
    first_granule: u64,
}

pub(super) fn open(source: &mut Source, at: u64) -> Result<Box<dyn Part>> {
    let pages = SharedPages(Arc::new(Mutex::new(Pages::open(source.clone(), at)?)));
    let stream = Box::new(ReadOnlySource::new(pages.clone()));
    let stream = MediaSourceStream::new(stream, Default::default());
    let reader = OggReader::try_new(stream, Default::default()).map_err(damaged)?;
    let Some((track, Some(CodecParameters::Audio(parameters)))) =
        reader.tracks().first().map(|track| (track, &track.codec_params))
    else {
        bail!(Content, "the sound is damaged: its headers cannot be read");
    };
    let sample_rate = parameters.sample_rate.unwrap_or_default();
    check_sample_rate(sample_rate)?;
    let start = track.start_ts.get().saturating_add(track.delay.unwrap_or_default().into());
    let (codec, first_granule) = (Codec::new(parameters)?, start.max(0) as u64);
    Ok(Box::new(Ogg { pages, reader, codec, sample_rate, first_granule }))
}

impl Part for Ogg {
    fn read(&mut self, _: &mut Source) -> Result<Option<Block>> {
        let Some(mut packet) = self.reader.next_packet().map_err(damaged)? else { return Ok(None) };
        // Only the last page's granule position trims samples (Vorbis I, section A.2).
        if !self.pages.lock().has_ended {
            packet.trim_end = Default::default();
        }
        let frames = self.codec.decode(&packet.as_packet_ref())?;
        Ok(Some(Block { frames, sample_rate: self.sample_rate }))
    }

    fn measure(&mut self, _: &mut Source) -> Result<f64> {
        let mut pages = self.pages.lock();
        while pages.next()?.is_some() {}
        Ok(pages.granule.saturating_sub(self.first_granule) as f64 / f64::from(self.sample_rate))
    }

    fn end(&self) -> u64 {
        self.pages.lock().at
    }
}
