//! Bitmap fonts, whose glyphs are regions of textures.

use foldhash::HashMap;
use glam::{IVec2, Vec2};

use super::fallback::describe;
use crate::error::{Result, bail, ensure};
use crate::graphics::{Rectangle, Texture2D};

pub(crate) const MAX_PAGES: usize = 1024;
pub(crate) const MAX_GLYPHS: usize = 1 << 18;
pub(crate) const MAX_KERNING_PAIRS: usize = 1 << 22;
/// The limit on any metric of a font, in pixels.
pub(super) const MAX_LENGTH: f32 = 16384.0;

/// The description of a bitmap font, for [`SpriteFont::from_bitmap`](crate::SpriteFont::from_bitmap). All
/// metrics are in pixels.
///
/// ```
/// use cna_llgl::text::{BitmapFont, BitmapGlyph};
/// use cna_llgl::*;
///
/// # let device = &mut GraphicsDevice::hidden(DeviceOptions::new(8, 8))?;
/// # let sheet = Texture2D::empty(device, 80, 8, TextureOptions::new())?;
/// let digits = (0..).zip('0'..='9').map(|(i, digit)| BitmapGlyph::new(digit, Rectangle::new(8 * i, 0, 8, 8)));
/// let mut bitmap = BitmapFont::new(sheet, digits.collect(), 8.0);
/// bitmap.spacing = 1.0;
/// assert_eq!(SpriteFont::from_bitmap(bitmap)?.measure("120")?, glam::vec2(26.0, 8.0));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BitmapFont {
    /// The textures that contain the glyphs. They are drawn like any sprite.
    pub pages: Vec<Texture2D>,
    /// The glyphs. If a character appears twice, the later glyph is used.
    pub glyphs: Vec<BitmapGlyph>,
    /// Kerning pairs: the first character, the second, and the pixels added between them.
    pub kerning: Vec<(char, char, f32)>,
    /// The distance from one baseline to the next.
    pub line_spacing: f32,
    /// The distance from the top of a line to the baseline, which fallback fonts are aligned to.
    pub ascent: f32,
    /// The size at which fallback fonts are drawn.
    pub size: f32,
    /// The extra space between any two characters.
    pub spacing: f32,
    /// The character that replaces any that the font lacks. With `None`, a missing character is an error.
    pub default_character: Option<char>,
}

/// One character of a [`BitmapFont`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BitmapGlyph {
    /// The character that the glyph shows.
    pub character: char,
    /// The index of the glyph's texture in [`BitmapFont::pages`].
    pub page: usize,
    /// The glyph's rectangle in that texture. An empty rectangle draws nothing.
    pub source: Rectangle,
    /// Moves the image right from the pen and down from the top of the line, without changing the advance. It
    /// is the position of XNA's cropping rectangle.
    pub offset: Vec2,
    /// The space before the glyph. At the start of a line its absolute value is used, as in FNA.
    pub left_bearing: f32,
    /// The glyph's width. The advance is this plus both bearings.
    pub width: f32,
    /// The space after the glyph.
    pub right_bearing: f32,
    /// The minimum measured height of a text's last line, if this glyph is on it. It is the height of XNA's
    /// cropping rectangle.
    pub height: f32,
}

impl BitmapGlyph {
    /// Creates a glyph on the first page that is as wide as `source`, with no offset or bearings.
    pub const fn new(character: char, source: Rectangle) -> Self {
        Self {
            character,
            page: 0,
            source,
            offset: Vec2::ZERO,
            left_bearing: 0.0,
            width: source.width as f32,
            right_bearing: 0.0,
            height: 0.0,
        }
    }

    fn check(&self, pages: &[Texture2D]) -> Result<()> {
        let Self { page, source, offset, left_bearing, width, right_bearing, height, .. } = *self;
        [offset.x, offset.y].into_iter().try_for_each(|x| check_length("an offset", x))?;
        [left_bearing, right_bearing].into_iter().try_for_each(|x| check_length("a bearing", x))?;
        check_length("a width", width)?;
        check_length("a height", height)?;
        if source.width == 0 || source.height == 0 {
            return Ok(());
        }
        let Some(texture) = pages.get(page) else {
            bail!(OutOfRange, "it is on page {page}, and the font has {}", pages.len());
        };
        let (corner, size) = (IVec2::new(source.x, source.y), source.size());
        ensure!(
            corner.min(size).min_element() >= 0
                && corner.saturating_add(size).cmple(texture.size().as_ivec2()).all(),
            OutOfRange,
            "its {}x{} texels at {corner} lie outside its page of {}x{}",
            size.x,
            size.y,
            texture.width(),
            texture.height()
        );
        Ok(())
    }
}

impl BitmapFont {
    /// Creates a font of one page, with no kerning, spacing or default character.
    ///
    /// Its `size` is `line_spacing`, and its `ascent` is four fifths of that, rounded.
    pub fn new(page: Texture2D, glyphs: Vec<BitmapGlyph>, line_spacing: f32) -> Self {
        Self {
            pages: vec![page],
            glyphs,
            kerning: Vec::new(),
            line_spacing,
            ascent: (line_spacing * 0.8).round(),
            size: line_spacing,
            spacing: 0.0,
            default_character: None,
        }
    }
}

pub(crate) fn check_counts(pages: usize, glyphs: usize, pairs: usize) -> Result<()> {
    for (count, name, most) in [
        (pages, "pages", MAX_PAGES),
        (glyphs, "glyphs", MAX_GLYPHS),
        (pairs, "kerning pairs", MAX_KERNING_PAIRS),
    ] {
        ensure!(count <= most, OutOfRange, "{count} {name} are over the limit of {most}");
    }
    Ok(())
}

pub(super) fn check_length(name: &str, pixels: f32) -> Result<()> {
    ensure!(
        pixels.abs() <= MAX_LENGTH,
        OutOfRange,
        "{name} of {pixels} is outside the limit of ±{MAX_LENGTH} pixels"
    );
    Ok(())
}

pub(super) struct BitmapFace {
    pub pages: Vec<Texture2D>,
    /// A glyph's id is its index.
    pub glyphs: Vec<BitmapGlyph>,
    pub ids: HashMap<char, u32>,
    pub kerning: HashMap<(u32, u32), f32>,
}

impl BitmapFace {
    pub fn new(font: BitmapFont) -> Result<Self> {
        let BitmapFont { pages, glyphs, kerning: pairs, .. } = font;
        ensure!(!glyphs.is_empty(), InvalidArgument, "the font has no glyphs");
        check_counts(pages.len(), glyphs.len(), pairs.len())?;
        for glyph in &glyphs {
            glyph.check(&pages).map_err(|e| e.about(describe(glyph.character)))?;
        }
        let ids: HashMap<char, u32> = glyphs.iter().map(|glyph| glyph.character).zip(0..).collect();
        let mut kerning = HashMap::default();
        for (first, second, amount) in pairs {
            check_length("a kerning", amount)?;
            // Font tools write pairs for characters that they did not export.
            if let (Some(&first), Some(&second)) = (ids.get(&first), ids.get(&second)) {
                kerning.insert((first, second), amount);
            }
        }
        Ok(Self { pages, glyphs, ids, kerning })
    }
}
