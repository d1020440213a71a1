//! Sound effects and songs as assets.

use super::Content;
use super::assets::Load;
use super::source::{Contents, Source};
use crate::audio::{Song, SoundEffect};
use crate::content::xnb::{SongFile, SoundData, XnbReference};
use crate::error::{Error, Result, error};
use crate::graphics::GraphicsDevice;

const SOUNDS: &[&str] = &["xnb", "wav", "ogg", "oga", "mp3", "flac"];

impl SoundData {
    /// The sound to play, which loops over its [`loop_frames`](Self::loop_frames).
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless its rate is 1,000 to 768,000 Hz.
    pub fn to_sound_effect(&self) -> Result<SoundEffect> {
        let mut effect =
            SoundEffect::from_samples(self.samples(), self.sample_rate(), self.channels())?;
        effect.loop_frames = Some(self.loop_frames())
            .filter(|frames| frames.len() * (self.channels() as usize) < self.samples().len());
        Ok(effect)
    }
}

impl Load for SoundEffect {
    const EXTENSIONS: &[&str] = SOUNDS;
    type Data = Self;

    fn read(source: &mut Source<'_>) -> Result<Self> {
        match source.open()? {
            Contents::Xnb(file) => {
                file.asset().get::<SoundData>()?.to_sound_effect().map_err(Error::in_content)
            }
            Contents::Other(bytes) => Self::from_bytes(&bytes),
        }
    }

    fn upload(data: Self, _: &mut GraphicsDevice, _: &mut Content) -> Result<Self> {
        Ok(data)
    }
}

impl Load for Song {
    const EXTENSIONS: &[&str] = SOUNDS;
    type Data = Self;

    fn read(source: &mut Source<'_>) -> Result<Self> {
        if !source.is_xnb() {
            return Self::from_file(&source.path);
        }
        let SongFile(reference) = source.xnb()?.asset().get()?;
        let name: &str = &reference.0;
        let played = match name.rsplit_once('.') {
            Some((stem, kind))
                if ["wma", "m4a"].iter().any(|other| kind.eq_ignore_ascii_case(other)) =>
            {
                // The copy wins over the source that the song was built from.
                let copy = source.find(stem, &["ogg"]).or_else(|_| source.find(stem, &SOUNDS[1..]));
                copy.map_err(|cause| {
                    let (kind, owner) = (kind.to_uppercase(), source.name());
                    let [name, stem] = [name, stem].map(|own| XnbReference(own.into()).name_from(&owner));
                    error!(Unsupported, "{name} is {kind}, which is not played; put an Ogg Vorbis copy beside it, as `ffmpeg -i {name:?} \"{stem}.ogg\"` does")
                        .caused_by(cause)
                })?
            }
            _ => source.find(name, &SOUNDS[1..])?,
        };
        Self::from_file(played.path)
    }

    fn upload(data: Self, _: &mut GraphicsDevice, _: &mut Content) -> Result<Self> {
        Ok(data)
    }
}
