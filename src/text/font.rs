//! A font at one size, and its settings.

use std::cell::RefCell;
use std::fmt;
use std::path::Path;
use std::rc::Rc;

use glam::Vec2;
use harfrust::{Feature, Language, Tag};

use super::arrangement::{Arrangement, Metrics};
use super::bitmap::{BitmapFace, BitmapFont, MAX_LENGTH, check_length};
use super::breaks::{Breaker, with_line_ends};
use super::fallback::{Face, FallbackChain, describe};
use super::glyph_caches::GlyphCaches;
use super::options::LayoutOptions;
use super::scalable::ScalableFace;
use super::shaper::Shaper;
use super::typeface::Typeface;
use super::zooms::Zooms;
use crate::error::{Result, ensure, error};
use crate::graphics::Color;

pub(super) const MAX_SIZE: f32 = 1024.0;
const MAX_OUTLINE: f32 = 256.0;
const MAX_FEATURES: usize = 64;

/// A font at one size, for [`SpriteBatch::draw_string`](crate::SpriteBatch::draw_string).
///
/// It shapes text in any script and direction, and takes missing characters from its fallback fonts.
///
/// Needs the feature `font`.
///
/// The size and all metrics are in logical pixels. Glyphs are rasterised when first drawn, at their size in
/// physical pixels, and the font then belongs to that device. Clones share the font and its settings.
///
/// ```
/// use cna_llgl::glam::vec2;
/// use cna_llgl::{Color, Sprite, SpriteBatch, SpriteFont, SpriteOptions};
///
/// # let mut device = cna_llgl::GraphicsDevice::hidden(cna_llgl::DeviceOptions::new(320, 180))?;
/// let font = SpriteFont::built_in(20.0)?;
/// let text = font.wrap("The princess is in another castle", 200.0)?;
/// assert_eq!(text, "The princess is\nin another\ncastle");
///
/// let centered = Sprite::at(vec2(160.0, 90.0)).with_origin((font.measure(&text)? / 2.0).round());
/// let mut batch = SpriteBatch::begin(&mut device, SpriteOptions::new())?;
/// batch.draw_string(&font, &text, centered.with_color(Color::WHITE))?;
/// batch.end()?;
/// # Ok::<(), cna_llgl::Error>(())
/// ```
#[derive(Clone)]
pub struct SpriteFont {
    /// Measuring and drawing fill caches through a shared reference.
    pub(super) state: Rc<RefCell<State>>,
}

pub(super) struct State {
    pub shaper: Shaper,
    pub metrics: Metrics,
    pub outline: Option<(f32, Color)>,
    pub glyph_caches: GlyphCaches,
    pub zooms: Zooms,
    pub breaker: Breaker,
    /// The text that is being measured or drawn.
    pub scratch: Arrangement,
}

fn check_extent(name: &str, pixels: f32, most: f32) -> Result<()> {
    ensure!(
        (1.0..=most).contains(&pixels),
        OutOfRange,
        "{name} of {pixels} is outside the limit of 1 to {most} pixels"
    );
    Ok(())
}

impl SpriteFont {
    /// Creates the built-in font, Hack, at `size` pixels per em.
    ///
    /// Hack is monospaced, and has Latin, Greek, Cyrillic, arrows and box drawing.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless `size` is 1 to 1024.
    pub fn built_in(size: f32) -> Result<Self> {
        Self::new(&Typeface::built_in(), size)
    }

    /// Loads a TTF or OTF file, or the first font of a collection, at `size` pixels per em.
    ///
    /// # Errors
    ///
    /// Same as [`from_bytes`](Self::from_bytes). It also fails if the file is unreadable or over 2 GiB. The
    /// message starts with the path.
    pub fn from_file(path: impl AsRef<Path>, size: f32) -> Result<Self> {
        let path = path.as_ref();
        Self::new(&Typeface::from_file(path)?, size).map_err(|e| e.in_file(path))
    }

    /// Loads a TTF or OTF font from memory, or the first font of a collection. `size` is the em size in logical
    /// pixels, like CSS's `font-size`.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if the font is damaged or has no glyphs to draw.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless `size` is 1 to 1024.
    pub fn from_bytes(bytes: &[u8], size: f32) -> Result<Self> {
        Self::new(&Typeface::from_bytes(bytes)?, size)
    }

    /// Creates a font from a typeface. `size` is the em size in logical pixels.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless `size` is 1 to 1024.
    pub fn new(typeface: &Typeface, size: f32) -> Result<Self> {
        check_extent("a font size", size, MAX_SIZE)?;
        let face = ScalableFace::new(typeface, size);
        let (ascent, line_spacing) = face.line();
        let mut chain = FallbackChain::new(Face::Scalable(face), size);
        chain.default_character = ['\u{FFFD}', '?'].into_iter().find(|&c| chain.contains(c));
        Ok(Self::with_chain(chain, ascent, line_spacing, 0.0))
    }

    /// Creates a font from bitmap glyphs, which are drawn without shaping.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a glyph lies outside its page, a metric exceeds 16384
    ///   pixels, `size` or `line_spacing` is below 1, or there are over 1024 pages, 262,144 glyphs or 4,194,304
    ///   kerning pairs.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the font has no glyphs, or none for its
    ///   default character.
    pub fn from_bitmap(font: BitmapFont) -> Result<Self> {
        let BitmapFont { line_spacing, ascent, size, spacing, default_character, .. } = font;
        check_extent("a line spacing", line_spacing, MAX_LENGTH)?;
        check_extent("a font size", size, MAX_LENGTH)?;
        check_length("an ascent", ascent)?;
        check_length("a spacing", spacing)?;
        let chain = FallbackChain::new(Face::Bitmap(BitmapFace::new(font)?), size);
        let mut font = Self::with_chain(chain, ascent, line_spacing, spacing);
        font.set_default_character(default_character).map(|()| font)
    }

    fn with_chain(chain: FallbackChain, ascent: f32, line_spacing: f32, spacing: f32) -> Self {
        let tab_width = (4.0 * (chain.blank_width(' ') + spacing)).max(1.0);
        let mut shaper = Shaper::new(chain);
        shaper.spacing = spacing;
        let metrics = Metrics { ascent, line_spacing, tab_width };
        let (glyph_caches, zooms, breaker, scratch) = Default::default();
        let state = State { shaper, metrics, outline: None, glyph_caches, zooms, breaker, scratch };
        Self { state: Rc::new(state.into()) }
    }

    /// Appends a fallback typeface, for characters that the font and earlier fallbacks lack.
    ///
    /// It is drawn at this font's size and on its baseline, and does not change the line spacing.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) for more than 254 fallbacks, or if this is a bitmap font of
    /// a size over 1024.
    pub fn add_fallback(&mut self, typeface: &Typeface) -> Result<()> {
        let size = self.size();
        check_extent("a font size", size, MAX_SIZE)?;
        self.state.borrow_mut().shaper.chain.add(Face::Scalable(ScalableFace::new(typeface, size)))
    }

    /// The size that the font was created with, in logical pixels.
    pub fn size(&self) -> f32 {
        self.state.borrow().shaper.chain.size
    }

    /// The distance from the top of a line to its baseline, in logical pixels.
    pub fn ascent(&self) -> f32 {
        self.state.borrow().metrics.ascent
    }

    /// The line height: the distance from one baseline to the next, in logical pixels.
    #[doc(alias = "line_height")]
    pub fn line_spacing(&self) -> f32 {
        self.state.borrow().metrics.line_spacing
    }

    /// Overrides the [`line_spacing`](Self::line_spacing), in logical pixels.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless `pixels` is 1 to 16384.
    pub fn set_line_spacing(&mut self, pixels: f32) -> Result<()> {
        check_extent("a line spacing", pixels, MAX_LENGTH)?;
        self.state.borrow_mut().metrics.line_spacing = pixels;
        Ok(())
    }

    /// The letter spacing: extra space between characters, in logical pixels.
    ///
    /// It is not added between a letter and its combining marks, or inside words of a cursive or connected
    /// script such as Arabic or Devanagari. It is 0 by default, except that a bitmap font has its own.
    pub fn spacing(&self) -> f32 {
        self.state.borrow().shaper.spacing
    }

    /// Sets the letter [`spacing`](Self::spacing), in logical pixels.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless `pixels` is within ±16384.
    #[doc(alias("letter_spacing", "tracking"))]
    pub fn set_spacing(&mut self, pixels: f32) -> Result<()> {
        check_length("a spacing", pixels)?;
        self.state.borrow_mut().shaper.spacing = pixels;
        Ok(())
    }

    /// The distance between tab stops, in logical pixels. The default is the width of four spaces.
    pub fn tab_width(&self) -> f32 {
        self.state.borrow().metrics.tab_width
    }

    /// Sets the distance between tab stops, in logical pixels.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless `pixels` is 1 to 16384.
    pub fn set_tab_width(&mut self, pixels: f32) -> Result<()> {
        check_extent("a tab width", pixels, MAX_LENGTH)?;
        self.state.borrow_mut().metrics.tab_width = pixels;
        Ok(())
    }

    /// Sets an outline of `width` logical pixels around each glyph. A width of 0, the default, disables it.
    ///
    /// The outline does not affect layout, and fades together with the text as one image. Colour bitmap emoji
    /// get no outline.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless `width` is 0 to 256.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) for a bitmap font.
    #[doc(alias("stroke", "border"))]
    pub fn set_outline(&mut self, width: f32, color: Color) -> Result<()> {
        ensure!(
            (0.0..=MAX_OUTLINE).contains(&width),
            OutOfRange,
            "an outline of {width} is outside the limit of 0 to {MAX_OUTLINE} pixels"
        );
        let state = &mut *self.state.borrow_mut();
        let is_scalable = state.shaper.chain.faces[0].scalable().is_some();
        ensure!(
            is_scalable || width == 0.0,
            InvalidOperation,
            "a bitmap font cannot have an outline"
        );
        state.outline = (width > 0.0).then_some((width, color));
        Ok(())
    }

    /// Sets the OpenType features to apply, replacing any set before.
    ///
    /// `"liga"` and `"calt"` enable ligatures, which are off by default for Latin, Greek and Cyrillic. `"tnum"`
    /// selects tabular digits, `"-kern"` disables kerning, and `"salt=2"` selects an alternate. Features that
    /// the font lacks are ignored.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a feature in none of those forms.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for more than 64 features.
    pub fn set_features(&mut self, features: &[&str]) -> Result<()> {
        let count = features.len();
        ensure!(
            count <= MAX_FEATURES,
            OutOfRange,
            "{count} features are over the limit of {MAX_FEATURES}"
        );
        let parse = |text: &&str| {
            let (tag, value) = match text.strip_prefix('-') {
                Some(tag) => (tag, "0"),
                None => text.split_once('=').unwrap_or((text, "1")),
            };
            let tag = Tag::new_checked(tag.as_bytes()).ok().filter(|_| tag.len() == 4);
            tag.zip(value.parse().ok()).map(|(tag, value)| Feature::new(tag, value, ..)).ok_or_else(
                || {
                    error!(
                        InvalidArgument,
                        "{text:?} is not a feature such as \"liga\", \"-kern\" or \"salt=2\""
                    )
                },
            )
        };
        self.state
            .borrow_mut()
            .shaper
            .set_features(features.iter().map(parse).collect::<Result<_>>()?);
        Ok(())
    }

    /// Sets the language for localised glyph forms, as a BCP 47 tag such as `"ja"`, `"zh-Hant"` or `"sr"`.
    ///
    /// `None`, the default, selects the font's default forms.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless the tag is 2 to 64 ASCII letters,
    /// digits, hyphens and underscores.
    pub fn set_language(&mut self, tag: Option<&str>) -> Result<()> {
        if let Some(tag) = tag {
            let fits = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
            let is_tag = (2..=64).contains(&tag.len()) && tag.chars().all(fits);
            ensure!(
                is_tag,
                InvalidArgument,
                "{tag:?} is not a language tag such as \"ja\" or \"pt-BR\""
            );
        }
        self.state.borrow_mut().shaper.set_language(tag.and_then(Language::new));
        Ok(())
    }

    /// Whether the font, or one of its fallbacks, has a glyph for `character`.
    pub fn contains(&self, character: char) -> bool {
        self.state.borrow().shaper.chain.contains(character)
    }

    /// The character that is drawn in place of any that the font lacks. With `None`, a missing character is an
    /// error.
    ///
    /// For a scalable font the default is U+FFFD if the font has it, or else `?` if it has that. A missing
    /// dash, minus sign or curly quote is replaced by its ASCII form instead, if the font has that.
    pub fn default_character(&self) -> Option<char> {
        self.state.borrow().shaper.chain.default_character
    }

    /// Sets the [`default_character`](Self::default_character), which replaces missing characters.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the font lacks `character` itself.
    pub fn set_default_character(&mut self, character: Option<char>) -> Result<()> {
        if let Some(character) = character {
            let known = self.contains(character);
            ensure!(known, InvalidArgument, "the font has no glyph for {}", describe(character));
        }
        self.state.borrow_mut().shaper.chain.default_character = character;
        Ok(())
    }

    /// Measures a text in logical pixels: the width of the longest line, and the total height.
    ///
    /// Lines end at `\n`, `\r\n` and Unicode's line and paragraph separators. The empty string measures zero.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a character that the font lacks,
    /// if it has no [`default_character`](Self::default_character), and
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) for a text of over 16 MiB.
    #[doc(alias = "MeasureString")]
    pub fn measure(&self, text: &str) -> Result<Vec2> {
        let State { shaper, metrics, scratch, .. } = &mut *self.state.borrow_mut();
        scratch.set(shaper, *metrics, text, LayoutOptions::new())?;
        Ok(if text.is_empty() { Vec2::ZERO } else { scratch.size })
    }

    /// Word-wraps a text: returns it with newlines inserted so that no line is wider than `width` logical pixels.
    ///
    /// Lines break where Unicode allows it, and inside a word that is too long for a line. Each line keeps at
    /// least one character. A line whose own base direction would differ from its paragraph's gets an invisible
    /// direction mark.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `width` is negative or NaN, and the errors of
    /// [`measure`](Self::measure).
    #[doc(alias = "word_wrap")]
    pub fn wrap(&self, text: &str, width: f32) -> Result<String> {
        let State { shaper, metrics, breaker, scratch, .. } = &mut *self.state.borrow_mut();
        breaker.arrange(
            shaper,
            *metrics,
            text,
            LayoutOptions::new().with_width(Some(width)),
            scratch,
        )?;
        Ok(with_line_ends(text, scratch))
    }
}

impl fmt::Debug for SpriteFont {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = self.state.borrow();
        let atlas_side =
            state.glyph_caches.latest().and_then(|cache| Some(cache.glyphs.as_ref()?.side()));
        f.debug_struct("SpriteFont")
            .field("size", &self.size())
            .field("atlas_side", &atlas_side)
            .field("cached_texels", &state.glyph_caches.texels())
            .finish_non_exhaustive()
    }
}
