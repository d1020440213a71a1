//! Sound effects and songs as assets.

use super::plain_asset;
use crate::audio::{Song, SoundEffect};
use crate::content::AssetFile;
use crate::content::manager::file::Contents;
use crate::content::xnb::{SongFile, SoundData, XnbReference};
use crate::error::{Error, Result, error};

const SOUNDS: &[&str] = &["xnb", "wav", "ogg", "oga", "mp3", "flac"];

impl SoundData {
    /// Converts the data to a playable sound effect, whose loop region is [`loop_frames`](Self::loop_frames).
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless the sample rate is 1,000 to 768,000 Hz.
    pub fn to_sound_effect(&self) -> Result<SoundEffect> {
        let mut effect =
            SoundEffect::from_samples(self.samples(), self.sample_rate(), self.channels())?;
        effect.loop_frames = Some(self.loop_frames())
            .filter(|frames| frames.len() * (self.channels() as usize) < self.samples().len());
        Ok(effect)
    }
}

plain_asset! {
    [] SoundEffect, SOUNDS, |file| read_effect(file);
    [] Song, SOUNDS, |file| read_song(file);
}

fn read_effect(file: &mut AssetFile<'_>) -> Result<SoundEffect> {
    match file.contents()? {
        Contents::Xnb(xnb) => {
            xnb.asset().get::<SoundData>()?.to_sound_effect().map_err(Error::in_content)
        }
        Contents::Other(bytes) => SoundEffect::from_bytes(&bytes),
    }
}

fn read_song(file: &mut AssetFile<'_>) -> Result<Song> {
    if !file.has_extension("xnb") {
        return streamed(file);
    }
    let SongFile(reference) = file.xnb()?.asset().get()?;
    let name: &str = &reference.0;
    let played = match name.rsplit_once('.') {
        Some((stem, kind))
            if ["wma", "m4a"].iter().any(|other| kind.eq_ignore_ascii_case(other)) =>
        {
            // Prefer the Ogg copy to the source that the song was built from.
            let copy = file.find(stem, &["ogg"]).or_else(|_| file.find(stem, &SOUNDS[1..]));
            copy.map_err(|cause| {
                    let (kind, owner) = (kind.to_uppercase(), file.name());
                    let [name, stem] = [name, stem].map(|own| XnbReference(own.into()).name_from(&owner));
                    error!(Unsupported, "{name} is {kind}, which is not supported; put an Ogg Vorbis copy beside it, as `ffmpeg -i {name:?} \"{stem}.ogg\"` does")
                        .caused_by(cause)
                })?
        }
        _ => file.find(name, &SOUNDS[1..])?,
    };
    streamed(&played)
}

/// Opens a song for streaming. A song in an archive is looked up each time it is played, since the archive may have
/// been replaced.
fn streamed(file: &AssetFile<'_>) -> Result<Song> {
    let Some(packed) = file.found.packed.clone() else { return Song::from_file(file.path()) };
    let (locator, name) = (file.context.locator.clone(), file.found.relative().to_owned());
    Song::streamed(file.path().to_owned(), move || {
        let now = locator.find(locator.root(), name.as_ref(), &[])?.packed;
        now.as_ref().unwrap_or(&packed).stream()
    })
}
