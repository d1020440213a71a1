//! AngelCode's BMFont files, which many tools write.

mod charset;
mod ink;
mod parse;

use std::path::Path;

use super::image::Encoded;
use super::resolver::{Resolver, folded};
use crate::error::{Result, bail, ensure, error};
use crate::file;
use crate::graphics::{GraphicsDevice, MipChain, Rectangle};
use crate::text::BitmapFont;
use crate::text::font::SpriteFont;

const MAX_TEXELS: u64 = 1 << 30;
const MAX_SIDES: glam::UVec2 = glam::UVec2::splat(16384);

/// A BMFont with its pages decoded.
pub(super) struct BmFont {
    description: parse::Description,
    /// Each glyph's `page` is an index into this.
    pages: Vec<MipChain>,
}

impl BmFont {
    pub fn read(bytes: &[u8], mut read_page: impl FnMut(&str) -> Result<Vec<u8>>) -> Result<Self> {
        let mut description = parse::parse(bytes)?;
        let (mut uses, mut glyph_texels) = (Vec::<PageTexture>::new(), 0);
        for (glyph, channels) in &mut description.glyphs {
            if glyph.source.width == 0 || glyph.source.height == 0 {
                continue;
            }
            let (id, channel) = (glyph.page, [4, 2, 1, 8].iter().position(|bit| bit == channels));
            glyph.page =
                uses.iter().take_while(|used| (used.id, used.channel) != (id, channel)).count();
            if glyph.page == uses.len() {
                let Some((_, name)) = description.pages.iter().find(|page| page.0 == id) else {
                    bail!(
                        Content,
                        "{:?} is on page {id}, which the file does not name",
                        glyph.character
                    );
                };
                uses.push(PageTexture { id, name, channel, glyphs: Vec::new() });
            }
            uses[glyph.page].glyphs.push(glyph.source);
            // A glyph that is too large for any page is rejected later, with its character in the message.
            glyph_texels +=
                u64::from(glyph.source.size().as_uvec2().min(MAX_SIDES).element_product());
        }
        check_texels("glyphs", glyph_texels)?;
        let (mut pages, mut texels) = (Vec::new(), 0);
        for used in &uses {
            let page =
                read_page(used.name).and_then(|file| used.decode(&file, description.channels));
            let page = page.map_err(|e| e.about(format_args!("its page {:?}", used.name)))?;
            texels += u64::from(page.size.element_product());
            check_texels("pages", texels)?;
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
            // A negative size is the character height, not the cell height.
            size: if size.abs() >= 1.0 { size.abs() } else { line_spacing },
            spacing: 0.0,
        };
        SpriteFont::from_bitmap(font).map_err(|e| e.in_content())
    }
}

fn check_texels(parts: &str, texels: u64) -> Result<()> {
    ensure!(
        texels <= MAX_TEXELS,
        OutOfRange,
        "its {parts} are over the limit of {MAX_TEXELS} texels in all"
    );
    Ok(())
}

/// A page of the file, or one channel of it, which becomes a texture.
struct PageTexture<'a> {
    id: usize,
    name: &'a str,
    channel: Option<usize>,
    glyphs: Vec<Rectangle>,
}

impl PageTexture<'_> {
    fn decode(&self, file: &[u8], channels: ink::Channels) -> Result<MipChain> {
        let image = Encoded::open(file)?;
        let (is_alpha_only, is_lossy) = match &image {
            #[cfg(feature = "content")]
            Encoded::Dds(data) => {
                use dds::Format::{A8_UNORM, BC1_UNORM, BC2_UNORM, BC3_UNORM};
                let format = data.header.format;
                (format == A8_UNORM, matches!(format, BC1_UNORM | BC2_UNORM | BC3_UNORM))
            }
            _ => (false, false),
        };
        let mut page = image.decode_upright()?;
        page.levels.truncate(1);
        let texels = bytemuck::cast_slice_mut(&mut page.levels[0]);
        ink::Page { texels, size: page.size, is_alpha_only, is_lossy }.into_ink(
            channels,
            self.channel,
            &self.glyphs,
        )?;
        Ok(page)
    }
}

impl SpriteFont {
    /// Loads a BMFont file (text, XML or binary) and its page images.
    ///
    /// The pages must be in the font's folder or below it. Their names are matched case-insensitively.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if the font or a page is missing or damaged, and
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) beyond the limits of [`from_bitmap`](Self::from_bitmap). The
    /// message starts with the path.
    pub fn from_bmfont(device: &mut GraphicsDevice, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        file::load(path, |bytes| {
            let folder = Resolver::new(path.parent().unwrap_or(path), "")?;
            let read_page = |name: &str| folder.find(folder.root(), name.as_ref(), &[])?.read();
            BmFont::read(&bytes, read_page)?.upload(device)
        })
    }

    /// Loads a BMFont file from memory, like [`from_bmfont`](Self::from_bmfont).
    ///
    /// `pages` pairs each page's file name, as written in the font, with the bytes of its image file.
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
