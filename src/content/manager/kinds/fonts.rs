//! Fonts as assets.

use super::plain_asset;
use super::textures::IMAGES;
use crate::content::bmfont::BmFont;
use crate::content::manager::file::Contents;
use crate::content::pipeline::{FontDescription, FontTexture, among_files, installed};
use crate::content::resolver::folded;
use crate::content::xnb::font::FontData;
use crate::content::{Asset, AssetFile, Dependencies};
use crate::error::{Result, error};
use crate::graphics::GraphicsDevice;
use crate::text::Typeface;
use crate::text::font::SpriteFont;

plain_asset! {
    [] Typeface, &["ttf", "otf", "ttc"], |file| Self::from_bytes(&file.bytes()?);
}

/// A font that has been read but not uploaded.
#[expect(missing_debug_implementations, reason = "no game can name it")]
pub struct ReadFont(FontFile);

enum FontFile {
    Xnb(FontData),
    BmFont(BmFont),
    Description(FontDescription, Typeface),
    Texture(FontTexture),
}

/// Finds a `.spritefont`'s typeface. The search order is: the font files in its folder by family name, then by file
/// name, the game's substitute, the installed fonts, and the `"*"` substitute.
fn typeface_for(file: &AssetFile<'_>, description: &FontDescription) -> Result<Typeface> {
    let (name, style, context) = (&*description.font_name, description.style, file.context);
    let folder = file.found.relative().parent().unwrap_or("".as_ref());
    let is_font = |name: &String| {
        name.rsplit_once('.').is_some_and(|(_, end)| Typeface::EXTENSIONS.contains(&&*folded(end)))
    };
    let beside =
        context.locator.children(folder.as_ref())?.into_iter().filter(|child| !child.is_folder);
    let files =
        beside.map(|child| child.name).filter(is_font).map(|name| file.open(&name)?.bytes());
    if let Some(typeface) = among_files(files.collect::<Result<_>>()?, name, style)? {
        return Ok(typeface);
    }
    if let Ok(own) = file.find(name, Typeface::EXTENSIONS) {
        return own
            .bytes()
            .and_then(|bytes| Typeface::from_bytes(&bytes))
            .map_err(|e| e.in_file(own.path()));
    }
    let found = context
        .substitutes
        .get(name)
        .map_or_else(|| installed(name, style), |own| Ok(Some(own)))?;
    found.or_else(|| context.substitutes.get("*")).ok_or_else(|| {
        error!(Content, "its font {name:?} is neither beside it nor installed; put its TTF file there, or name another with `Content::substitute_font`")
    })
}

impl Asset for SpriteFont {
    const EXTENSIONS: &[&str] = &["xnb", "fnt", "spritefont"];
    type Data = ReadFont;

    fn read(file: &mut AssetFile<'_>) -> anyhow::Result<ReadFont> {
        if file.has_extension("spritefont") {
            let description = FontDescription::parse(&file.text()?)?;
            let typeface = typeface_for(file, &description)?;
            return Ok(ReadFont(FontFile::Description(description, typeface)));
        }
        Ok(ReadFont(match file.contents()? {
            Contents::Xnb(xnb) => {
                let mut font: FontData = xnb.asset().get()?;
                font.texture = font.texture.upgraded()?.converted_for(file.context.formats)?;
                FontFile::Xnb(font)
            }
            Contents::Other(bytes)
                if IMAGES.iter().any(|extension| file.has_extension(extension)) =>
            {
                FontFile::Texture(FontTexture::read(
                    &bytes,
                    &file.project_item()?.unwrap_or_default(),
                )?)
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
            FontFile::Description(description, typeface) => description.font(&typeface),
            FontFile::Texture(font) => font.upload(device),
        }?)
    }
}
