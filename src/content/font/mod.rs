//! Text from TrueType and OpenType fonts.

mod atlas;
mod draw;
mod face;
mod layout;
mod shelves;

use std::cell::RefCell;
use std::fmt;
use std::path::Path;

use glam::Vec2;

use crate::error::{Result, ensure};
use crate::file;
use atlas::Atlas;
use face::Face;
use layout::{Layout, describe};

const MAX_LINE_SPACING: f32 = 16384.0;

/// A font at one size, for [`SpriteBatch::draw_string`](crate::SpriteBatch::draw_string).
///
/// Glyphs are rasterised when first drawn, and the font then belongs to that device. Text runs
/// left to right with pair kerning, on whole pixels; there is no shaping for scripts that need it.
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
pub struct SpriteFont {
    size: f32,
    /// Measuring and drawing fill caches, which callers need not know.
    state: RefCell<State>,
}

struct State {
    layout: Layout,
    atlas: Option<Atlas>,
    /// The glyphs of the text being drawn, and their pens.
    placed: Vec<(u16, Vec2)>,
}

impl SpriteFont {
    /// The font that needs no file: Hack, a monospaced face with Latin, Greek, Cyrillic, arrows and
    /// box drawing.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless `size` is 1 to 1024.
    pub fn built_in(size: f32) -> Result<Self> {
        Self::from_bytes(epaint_default_fonts::HACK_REGULAR, size)
    }

    /// Loads a TTF or OTF file, as [`from_bytes`](Self::from_bytes) does.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes), or if the file is unreadable or over 2 GiB. The
    /// message starts with the path.
    pub fn from_file(path: impl AsRef<Path>, size: f32) -> Result<Self> {
        let path = path.as_ref();
        file::read(path)
            .and_then(|bytes| Self::new(bytes, size))
            .map_err(|e| e.about(path.display()))
    }

    /// Reads a TTF or OTF font, or the first of a collection. `size` is the em in pixels, like
    /// CSS's `font-size`.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if the font is damaged or has no outlines.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless `size` is 1 to 1024.
    pub fn from_bytes(bytes: &[u8], size: f32) -> Result<Self> {
        Self::new(bytes.to_vec(), size)
    }

    fn new(bytes: Vec<u8>, size: f32) -> Result<Self> {
        let layout = Layout::new(Face::new(bytes, size)?);
        Ok(Self { size, state: RefCell::new(State { layout, atlas: None, placed: Vec::new() }) })
    }

    /// The size that the font was loaded at.
    pub fn size(&self) -> f32 {
        self.size
    }

    /// From the top of a line to its baseline, in pixels.
    pub fn ascent(&self) -> f32 {
        self.state.borrow().layout.face.ascent()
    }

    /// From one line to the next, in pixels.
    pub fn line_spacing(&self) -> f32 {
        self.state.borrow().layout.line_spacing
    }

    /// Replaces the font's own [`line_spacing`](Self::line_spacing).
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless `pixels` is 1 to 16384.
    pub fn set_line_spacing(&mut self, pixels: f32) -> Result<()> {
        ensure!(
            (1.0..=MAX_LINE_SPACING).contains(&pixels),
            OutOfRange,
            "a line spacing of {pixels} is outside the limit of 1 to {MAX_LINE_SPACING} pixels"
        );
        self.state.get_mut().layout.line_spacing = pixels;
        Ok(())
    }

    /// Whether the font has a glyph for `character`.
    pub fn contains(&self, character: char) -> bool {
        self.state.borrow_mut().layout.face.glyph(character).is_some()
    }

    /// What stands in for each character that the font lacks. It starts as U+FFFD if the font has
    /// that, and otherwise as `?`. With `None`, such a character is an error.
    pub fn default_character(&self) -> Option<char> {
        self.state.borrow().layout.default_character
    }

    /// Replaces the [`default_character`](Self::default_character).
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the font lacks `character` itself.
    pub fn set_default_character(&mut self, character: Option<char>) -> Result<()> {
        if let Some(character) = character {
            let known = self.contains(character);
            ensure!(known, InvalidArgument, "the font has no glyph for {}", describe(character));
        }
        self.state.get_mut().layout.default_character = character;
        Ok(())
    }

    /// The width of the longest line and the height of all lines, in pixels. A line ends at `\n`
    /// or `\r\n`, and the empty text measures zero.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a character that the font lacks,
    /// if it has no [`default_character`](Self::default_character).
    pub fn measure(&self, text: &str) -> Result<Vec2> {
        self.state.borrow_mut().layout.arrange(text, |_, _| {})
    }

    /// Adds line ends so that no line is over `width` pixels. Lines break at spaces and after
    /// hyphens, and inside a word that fits on no line. Each keeps at least one character.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `width` is negative or NaN, or as
    /// for [`measure`](Self::measure).
    pub fn wrap(&self, text: &str, width: f32) -> Result<String> {
        ensure!(width >= 0.0, InvalidArgument, "cannot wrap text to a width of {width}");
        self.state.borrow_mut().layout.wrap(text, width)
    }
}

impl fmt::Debug for SpriteFont {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let atlas_side = self.state.borrow().atlas.as_ref().map(|atlas| atlas.side());
        f.debug_struct("SpriteFont")
            .field("size", &self.size)
            .field("atlas_side", &atlas_side)
            .finish_non_exhaustive()
    }
}
