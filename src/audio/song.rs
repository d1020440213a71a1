//! Songs, which are streamed and decoded during playback.

use std::fmt;
use std::panic::{AssertUnwindSafe, RefUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::decode::{Decoder, Source};
use crate::error::{Error, Result};
use crate::file::{self, Stream};

#[derive(Clone)]
enum Origin {
    /// A path for error messages, and a function that opens the file.
    File(PathBuf, Arc<dyn Fn() -> Result<Stream> + Send + Sync + RefUnwindSafe>),
    Bytes(Arc<[u8]>),
}

/// Music that a [`MediaPlayer`](super::MediaPlayer) streams.
///
/// It is read and decoded during playback, so its length costs no memory. More than two channels are mixed down to
/// two.
#[derive(Clone)]
pub struct Song {
    origin: Origin,
    duration: Arc<OnceLock<Option<Duration>>>,
}

impl Song {
    /// Opens a WAV, Ogg Vorbis, MP3 or FLAC file for streaming, and validates its start.
    ///
    /// The file is reopened each time the song is played.
    ///
    /// # Errors
    ///
    /// As for [`SoundEffect::from_file`](super::SoundEffect::from_file), but a song may have any length. An error
    /// later in the file is reported by [`MediaPlayer::failure`](super::MediaPlayer::failure).
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        // The game may change its working directory before it plays the song.
        let path = path.as_ref();
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        Self::streamed(path.clone(), move || {
            file::open(&path).map(|(file, length)| Stream { reader: Box::new(file), length })
        })
    }

    /// Creates a song that calls `open` each time it is played.
    pub(crate) fn streamed(
        path: PathBuf,
        open: impl Fn() -> Result<Stream> + Send + Sync + 'static,
    ) -> Result<Self> {
        let open = AssertUnwindSafe(open);
        Self::checked(Origin::File(path, Arc::new(move || (*open)())))
    }

    /// Creates a song from a WAV, Ogg Vorbis, MP3 or FLAC file in memory.
    ///
    /// # Errors
    ///
    /// As for [`from_file`](Self::from_file).
    pub fn from_bytes(bytes: impl Into<Arc<[u8]>>) -> Result<Self> {
        Self::checked(Origin::Bytes(bytes.into()))
    }

    fn checked(origin: Origin) -> Result<Self> {
        let song = Self { origin, duration: Arc::default() };
        song.open(Source::without_warnings)?.read().map_err(|error| song.add_path(error))?;
        Ok(song)
    }

    /// The song's duration, or `None` if its file is unreadable or found to be damaged.
    ///
    /// Headers can be wrong, so the first call scans the whole file, without decoding it.
    pub fn duration(&self) -> Option<Duration> {
        let measure = || self.open(Source::without_warnings).and_then(Decoder::duration).ok();
        *self.duration.get_or_init(measure)
    }

    pub(super) fn open(&self, prepare: fn(Source) -> Source) -> Result<Decoder> {
        let source = match &self.origin {
            Origin::Bytes(bytes) => Ok(Source::from_bytes(bytes.clone())),
            Origin::File(path, open) => {
                open().map(|stream| Source::from_stream(stream).named(path))
            }
        };
        source.map(prepare).and_then(Decoder::new).map_err(|error| self.add_path(error))
    }

    /// Adds the file's name to an error.
    pub(super) fn add_path(&self, error: Error) -> Error {
        match &self.origin {
            Origin::File(path, _) => error.in_file(path),
            Origin::Bytes(_) => error,
        }
    }
}

impl fmt::Debug for Song {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.origin {
            Origin::File(path, _) => write!(f, "Song({path:?})"),
            Origin::Bytes(bytes) => write!(f, "Song({} bytes)", bytes.len()),
        }
    }
}
