//! Fonts as assets.

use super::plain_asset;
use crate::content::bmfont::BmFont;
use crate::content::manager::file::Contents;
use crate::content::xnb::font::FontData;
use crate::content::{Asset, AssetFile, Dependencies};
use crate::graphics::GraphicsDevice;
use crate::text::Typeface;
use crate::text::font::SpriteFont;

plain_asset! {
    [] Typeface, &["ttf", "otf", "ttc"], |file| Self::from_bytes(&file.bytes()?);
}

/// A font that has been read.
#[expect(missing_debug_implementations, reason = "no game can name it")]
pub struct ReadFont(FontFile);

enum FontFile {
    Xnb(FontData),
    BmFont(BmFont),
}

impl Asset for SpriteFont {
    const EXTENSIONS: &[&str] = &["xnb", "fnt"];
    type Data = ReadFont;

    fn read(file: &mut AssetFile<'_>) -> anyhow::Result<ReadFont> {
        Ok(ReadFont(match file.contents()? {
            Contents::Xnb(xnb) => {
                let mut font: FontData = xnb.asset().get()?;
                font.texture = font.texture.upgraded()?.fitted(file.library.formats)?;
                FontFile::Xnb(font)
            }
            Contents::Other(bytes) => {
                FontFile::BmFont(BmFont::read(&bytes, |page| file.open(page)?.found.read())?)
            }
        }))
    }

    fn upload(
        data: ReadFont,
        device: &mut GraphicsDevice,
        _: &mut Dependencies<'_>,
    ) -> anyhow::Result<Self> {
        Ok(match data.0 {
            FontFile::Xnb(font) => font.upload(device),
            FontFile::BmFont(font) => font.upload(device),
        }?)
    }
}
