//! AngelCode's BMFont files, which many tools write.

mod parse;

use std::path::Path;

use super::image::Encoded;
use super::resolver::{Resolver, folded};
use crate::error::{Result, bail, ensure, error};
use crate::file;
use crate::graphics::{Color, GraphicsDevice, Levels};
use crate::text::BitmapFont;
use crate::text::font::SpriteFont;

const MAX_TEXELS: u64 = 1 << 30;

/// A BMFont with its pages decoded.
pub(super) struct BmFont {
    description: parse::Description,
    /// The glyphs count their pages in this.
    pages: Vec<Levels>,
}

impl BmFont {
    pub fn read(bytes: &[u8], mut read_page: impl FnMut(&str) -> Result<Vec<u8>>) -> Result<Self> {
        let mut description = parse::parse(bytes)?;
        // Each is the id of a page, and the one channel of it that is used, if any.
        let mut uses: Vec<(usize, Option<usize>)> = Vec::new();
        let (mut pages, mut texels) = (Vec::new(), 0);
        for (glyph, channels) in &mut description.glyphs {
            if glyph.source.width == 0 || glyph.source.height == 0 {
                continue;
            }
            let wanted = (glyph.page, [4, 2, 1, 8].iter().position(|bit| bit == channels));
            glyph.page = uses.iter().position(|&used| used == wanted).unwrap_or(uses.len());
            if glyph.page < uses.len() {
                continue;
            }
            let Some((_, name)) = description.pages.iter().find(|page| page.0 == wanted.0) else {
                bail!(
                    Content,
                    "{:?} is on page {}, which the file does not name",
                    glyph.character,
                    wanted.0
                );
            };
            let page = read_page(name).and_then(|file| decode(&file, wanted.1));
            let page = page.map_err(|e| e.about(format_args!("its page {name:?}")))?;
            texels += u64::from(page.size.element_product());
            ensure!(
                texels <= MAX_TEXELS,
                OutOfRange,
                "its pages are over the limit of {MAX_TEXELS} texels in all"
            );
            uses.push(wanted);
            pages.push(page);
        }
        Ok(Self { description, pages })
    }

    pub fn upload(self, device: &mut GraphicsDevice) -> Result<SpriteFont> {
        let parse::Description { size, line_height, base, glyphs, kerning, .. } = self.description;
        let line_spacing = line_height.unwrap_or_default();
        let has = |character: &char| glyphs.iter().any(|glyph| glyph.0.character == *character);
        let font = BitmapFont {
            pages: self
                .pages
                .iter()
                .map(|page| page.upload(device, false))
                .collect::<Result<_>>()?,
            default_character: [parse::INVALID, '\u{FFFD}', '?'].into_iter().find(has),
            glyphs: glyphs.into_iter().map(|glyph| glyph.0).collect(),
            kerning,
            line_spacing,
            ascent: base.unwrap_or(line_spacing),
            // A negative size says that it is of the characters, and not of their cells.
            size: if size.abs() >= 1.0 { size.abs() } else { line_spacing },
            spacing: 0.0,
        };
        SpriteFont::from_bitmap(font).map_err(|e| e.in_content())
    }
}

/// A page, premultiplied. One channel of it, or the grey of a page with no alpha, becomes white ink.
fn decode(file: &[u8], channel: Option<usize>) -> Result<Levels> {
    let mut page = Encoded::open(file)?.decode_upright()?;
    page.levels.truncate(1);
    let texels: &mut [Color] = bytemuck::cast_slice_mut(&mut page.levels[0]);
    let is_grey = texels.iter().all(|texel| *texel == Color::rgb(texel.r, texel.r, texel.r));
    let channel = if is_grey { Some(0) } else { channel };
    for texel in texels {
        let ink = channel.map(|channel| [texel.r, texel.g, texel.b, texel.a][channel]);
        *texel = ink.map_or(texel.premultiplied(), |ink| Color::rgba(ink, ink, ink, ink));
    }
    Ok(page)
}

impl SpriteFont {
    /// Loads a BMFont file in its text, XML or binary form, and the pages that it names. Those must be
    /// in its folder or below, in any letter case.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if it or a page is missing or damaged, and
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) past the limits of
    /// [`from_bitmap`](Self::from_bitmap). The message starts with the path.
    pub fn from_bmfont(device: &mut GraphicsDevice, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        file::load(path, |bytes| {
            let folder = Resolver::new(path.parent().unwrap_or(path), "")?;
            let read_page =
                |name: &str| file::read(&folder.find(folder.root(), name.as_ref(), &[])?);
            BmFont::read(&bytes, read_page)?.upload(device)
        })
    }

    /// As [`from_bmfont`](Self::from_bmfont), from memory. `pages` has each page's name, as the font
    /// gives it, and its image file.
    ///
    /// # Errors
    ///
    /// As for [`from_bmfont`](Self::from_bmfont).
    pub fn from_bmfont_bytes(
        device: &mut GraphicsDevice,
        bytes: &[u8],
        pages: &[(&str, &[u8])],
    ) -> Result<Self> {
        let read_page = |name: &str| {
            let exact = pages.iter().find(|page| page.0 == name);
            let page = exact.or_else(|| pages.iter().find(|page| folded(page.0) == folded(name)));
            page.map(|page| page.1.to_vec())
                .ok_or_else(|| error!(Content, "it is not among those given"))
        };
        BmFont::read(bytes, read_page)?.upload(device)
    }
}
