//! A long sound, which is decoded as it plays.

use std::fmt;
use std::io::{Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::decode::Decoder;
use crate::error::{Error, Result};
use crate::file;

#[derive(Clone)]
enum Source {
    File(PathBuf),
    Bytes(Arc<[u8]>),
}

/// Music for a [`MediaPlayer`](super::MediaPlayer). It is read and decoded as it plays, so its
/// length costs no memory. More than two channels are mixed down to two.
#[derive(Clone)]
pub struct Song {
    source: Source,
    duration: Option<Duration>,
}

impl Song {
    /// Checks the start of a WAV, Ogg Vorbis, MP3 or FLAC file. The file is opened again each time
    /// that it is played.
    ///
    /// # Errors
    ///
    /// As for [`SoundEffect::from_file`](super::SoundEffect::from_file), but a song may have any
    /// length. Damage further on shows in [`MediaPlayer::failure`](super::MediaPlayer::failure).
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        // The game may change its working folder before it plays the song.
        let path = path.as_ref();
        Self::checked(Source::File(std::path::absolute(path).unwrap_or_else(|_| path.to_owned())))
    }

    /// Keeps the bytes of such a file.
    ///
    /// # Errors
    ///
    /// As for [`from_file`](Self::from_file).
    pub fn from_bytes(bytes: impl Into<Arc<[u8]>>) -> Result<Self> {
        Self::checked(Source::Bytes(bytes.into()))
    }

    fn checked(source: Source) -> Result<Self> {
        let mut song = Self { source, duration: None };
        let mut decoder = song.open()?;
        decoder.read(&mut Vec::new()).map_err(|error| song.blame(error))?;
        let seconds = |frames: u64| frames as f64 / f64::from(decoder.sample_rate);
        song.duration = decoder.frame_count.map(seconds).map(Duration::from_secs_f64);
        Ok(song)
    }

    /// How long it lasts, if the file says. For an MP3 with no header for it, this is an estimate.
    pub fn duration(&self) -> Option<Duration> {
        self.duration
    }

    pub(super) fn open(&self) -> Result<Decoder> {
        let decoder = match &self.source {
            Source::Bytes(bytes) => file::check_content(bytes)
                .and_then(|()| Decoder::new(Box::new(Cursor::new(bytes.clone())))),
            Source::File(path) => file::open(path).and_then(|(mut opened, _)| {
                let mut start: Vec<u8> = Vec::new();
                opened
                    .by_ref()
                    .take(64)
                    .read_to_end(&mut start)
                    .and_then(|_| opened.rewind())
                    .map_err(file::unreadable)?;
                file::check_content(&start)?;
                Decoder::new(Box::new(opened))
            }),
        };
        decoder.map_err(|error| self.blame(error))
    }

    /// Adds the file's name to an error.
    pub(super) fn blame(&self, error: Error) -> Error {
        match &self.source {
            Source::File(path) => error.about(path.display()),
            Source::Bytes(_) => error,
        }
    }
}

impl fmt::Debug for Song {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.source {
            Source::File(path) => write!(f, "Song({path:?})"),
            Source::Bytes(bytes) => write!(f, "Song({} bytes)", bytes.len()),
        }
    }
}
