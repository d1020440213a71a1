//! `TextLayout`: retained text layout, with the caret and hit-testing queries that a text field needs.

use std::fmt;
use std::ops::{Bound, Range, RangeBounds};

use glam::{Vec2, vec2};

use super::arrangement::{Arrangement, Cluster, PlacedGlyph, TextLine};
use super::font::{SpriteFont, State};
use super::options::LayoutOptions;
use super::runs::graphemes;
use crate::error::{Result, ensure};
use crate::graphics::{Color, Rectangle};

/// A text that is shaped, wrapped and aligned once, for
/// [`SpriteBatch::draw_layout`](crate::SpriteBatch::draw_layout) to draw many times.
///
/// Indices are byte offsets into the text, as in a `str`. Positions are in logical pixels from the layout's top
/// left corner.
///
/// ```
/// use cna_llgl::text::{LayoutOptions, TextAlignment, TextLayout};
/// use cna_llgl::{glam::vec2, *};
///
/// # let device = &mut GraphicsDevice::hidden(DeviceOptions::new(320, 180))?;
/// let font = SpriteFont::built_in(20.0)?;
/// let options = LayoutOptions::new().with_width(Some(200.0)).with_alignment(TextAlignment::Center);
/// let mut layout = TextLayout::new(&font, "You have found the golden key", options)?;
/// layout.set_color(19..25, Color::GOLD)?;
/// assert_eq!(layout.index_at(layout.caret(19)?), 19);
///
/// let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
/// batch.draw_layout(&layout, vec2(60.0, 40.0))?;
/// batch.end()?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct TextLayout {
    pub(super) font: SpriteFont,
    pub(super) arrangement: Arrangement,
    text: String,
    options: LayoutOptions,
    line_spacing: f32,
}

impl TextLayout {
    /// Lays out a text with the font's current settings. The layout keeps the font alive.
    ///
    /// # Errors
    ///
    /// Same as [`SpriteFont::wrap`].
    pub fn new(font: &SpriteFont, text: &str, options: LayoutOptions) -> Result<Self> {
        let (font, arrangement) = (font.clone(), Arrangement::default());
        let mut layout =
            Self { font, arrangement, text: String::new(), options, line_spacing: 0.0 };
        layout.set_text(text).map(|()| layout)
    }

    /// Replaces the text and clears the colours. This reuses the layout's memory.
    ///
    /// # Errors
    ///
    /// Same as [`SpriteFont::measure`].
    pub fn set_text(&mut self, text: &str) -> Result<()> {
        let State { shaper, metrics, breaker, scratch, .. } = &mut *self.font.state.borrow_mut();
        breaker.arrange(shaper, *metrics, text, self.options, scratch)?;
        self.arrangement.lines.clone_from(&scratch.lines);
        self.arrangement.clusters.clone_from(&scratch.clusters);
        self.arrangement.glyphs.clone_from(&scratch.glyphs);
        (self.arrangement.size, self.line_spacing) = (scratch.size, metrics.line_spacing);
        text.clone_into(&mut self.text);
        Ok(())
    }

    /// The text that was laid out.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The size in logical pixels: the wrap width or else the longest line's width, and the total height.
    pub fn size(&self) -> Vec2 {
        self.arrangement.size
    }

    /// The lines, from top to bottom. Even the empty string has one.
    pub fn lines(&self) -> &[TextLine] {
        &self.arrangement.lines
    }

    /// The glyphs, in logical order, which is the order of the text.
    pub fn glyphs(&self) -> &[PlacedGlyph] {
        &self.arrangement.glyphs
    }

    /// Sets the colour of the glyphs that start in a byte range. `None` restores the sprite's colour.
    ///
    /// The sprite's alpha still applies. The layout does not change, so [`Color::TRANSPARENT`] can reveal a
    /// text letter by letter.
    ///
    /// # Errors
    ///
    /// Same as [`caret`](Self::caret) for each end, and [`InvalidArgument`](crate::ErrorKind::InvalidArgument)
    /// if the range ends before it starts.
    pub fn set_color(
        &mut self,
        range: impl RangeBounds<usize>,
        color: impl Into<Option<Color>>,
    ) -> Result<()> {
        let (range, color) = (self.checked(range)?, color.into());
        let glyphs = &mut self.arrangement.glyphs;
        let [from, to] =
            [range.start, range.end].map(|at| glyphs.partition_point(|glyph| glyph.index < at));
        glyphs[from..to].iter_mut().for_each(|glyph| glyph.color = color);
        Ok(())
    }

    /// The position of the top of the caret before a byte index. The text's length is the index after the last
    /// character.
    ///
    /// A caret is as high as the font's line spacing.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the index is past the text's length.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is not on a `char` boundary.
    #[doc(alias = "cursor")]
    pub fn caret(&self, index: usize) -> Result<Vec2> {
        self.check(index)?;
        let line = &self.lines()[self.line_of(index)];
        Ok(line.position + Vec2::X * self.caret_in(line, index))
    }

    /// Hit-tests a point: returns the byte index of the nearest caret position on the nearest line.
    ///
    /// The index is always on a grapheme cluster boundary.
    #[doc(alias = "hit_test")]
    pub fn index_at(&self, point: Vec2) -> usize {
        let number = ((point.y / self.line_spacing) as usize).min(self.lines().len() - 1);
        let line = &self.lines()[number];
        let starts = graphemes(&self.text, line.range.clone()).map(|grapheme| grapheme.start);
        // Where a line was wrapped without a space, its end index belongs to the next line.
        let end = Some(line.range.end).filter(|&end| self.line_of(end) == number);
        let x = (point.x - line.position.x).max(0.0).min(line.width);
        let distance = |index: usize| (self.caret_in(line, index) - x).abs();
        let nearest = starts.chain(end).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        nearest.unwrap_or(line.range.start)
    }

    /// The next caret position after `index`, one grapheme cluster on, such as a letter with its marks or an emoji.
    ///
    /// At the end of the text it returns `index`.
    ///
    /// # Errors
    ///
    /// Same as [`caret`](Self::caret).
    pub fn next_index(&self, index: usize) -> Result<usize> {
        self.check(index)?;
        Ok(self.grapheme_at(index).map_or(index, |grapheme| grapheme.end))
    }

    /// The previous caret position before `index`, one grapheme cluster back. At the start of the text it
    /// returns `index`.
    ///
    /// # Errors
    ///
    /// Same as [`caret`](Self::caret).
    pub fn previous_index(&self, index: usize) -> Result<usize> {
        self.check(index)?;
        let before = index.checked_sub(1).and_then(|last| self.grapheme_at(last));
        Ok(before.map_or(index, |grapheme| grapheme.start))
    }

    /// The rectangles that highlight a byte range, relative to the layout's top left corner.
    ///
    /// There is one for each line, and more where a line mixes directions.
    ///
    /// # Errors
    ///
    /// Same as [`set_color`](Self::set_color).
    pub fn selection(&self, range: impl RangeBounds<usize>) -> Result<Vec<Rectangle>> {
        let range = self.checked(range)?;
        let mut rectangles: Vec<Rectangle> = Vec::new();
        for line in &self.lines()[self.line_of(range.start)..=self.line_of(range.end)] {
            let mut spans: Vec<Vec2> = Vec::new();
            for number in line.clusters.clone() {
                let (cluster, bytes) = self.cluster(line, number);
                let (from, to) = (bytes.start.max(range.start), bytes.end.min(range.end));
                if from < to {
                    // Include the kerning before the cluster, unless the range starts here.
                    let gap_before = if from > range.start { cluster.gap_before } else { 0.0 };
                    let gap_before = if cluster.level.is_rtl() { gap_before } else { -gap_before };
                    let (a, b) =
                        (inside(cluster, &bytes, from) + gap_before, inside(cluster, &bytes, to));
                    spans.push((vec2(a.min(b), a.max(b)) + line.position.x).round());
                }
            }
            spans.sort_by(|a, b| a.x.total_cmp(&b.x));
            let (y, height) = (line.position.y as i32, self.line_spacing.ceil() as i32);
            for [left, right] in spans.iter().map(|span| span.as_ivec2().to_array()) {
                match rectangles.last_mut() {
                    Some(last) if last.y == y && last.x.saturating_add(last.width) >= left => {
                        last.width = last.width.max(right.saturating_sub(last.x));
                    }
                    _ => {
                        rectangles.push(Rectangle::new(left, y, right.saturating_sub(left), height))
                    }
                }
            }
        }
        Ok(rectangles)
    }

    fn check(&self, index: usize) -> Result<()> {
        let length = self.text.len();
        ensure!(index <= length, OutOfRange, "index {index} is past the text's {length} bytes");
        let is_whole = self.text.is_char_boundary(index);
        ensure!(is_whole, InvalidArgument, "index {index} is inside a character");
        Ok(())
    }

    pub(crate) fn checked(&self, range: impl RangeBounds<usize>) -> Result<Range<usize>> {
        let start = match range.start_bound() {
            Bound::Included(&index) => index,
            Bound::Excluded(&index) => index.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&index) => index.saturating_add(1),
            Bound::Excluded(&index) => index,
            Bound::Unbounded => self.text.len(),
        };
        self.check(start).and(self.check(end))?;
        ensure!(start <= end, InvalidArgument, "the range {start}..{end} runs backwards");
        Ok(start..end)
    }

    fn line_of(&self, index: usize) -> usize {
        self.lines().partition_point(|line| line.range.start <= index) - 1
    }

    fn grapheme_at(&self, byte: usize) -> Option<Range<usize>> {
        let start = self.lines()[self.line_of(byte)].range.start;
        graphemes(&self.text, start..self.text.len()).find(|grapheme| grapheme.end > byte)
    }

    fn cluster(&self, line: &TextLine, number: usize) -> (&Cluster, Range<usize>) {
        let clusters = &self.arrangement.clusters[..line.clusters.end];
        let end = clusters.get(number + 1).map_or(line.range.end, |next| next.start as usize);
        (&clusters[number], clusters[number].start as usize..end)
    }

    /// The caret's x, relative to the left edge of the line.
    fn caret_in(&self, line: &TextLine, index: usize) -> f32 {
        let clusters = &self.arrangement.clusters[line.clusters.clone()];
        if clusters.is_empty() {
            return 0.0;
        }
        let after = clusters.partition_point(|cluster| cluster.start as usize <= index);
        let (cluster, bytes) = self.cluster(line, line.clusters.start + after.saturating_sub(1));
        inside(cluster, &bytes, index.clamp(bytes.start, bytes.end))
    }
}

/// The x of a byte index within a cluster. A ligature's width is divided evenly among its bytes.
fn inside(cluster: &Cluster, bytes: &Range<usize>, index: usize) -> f32 {
    let share = (index - bytes.start) as f32 / bytes.len().max(1) as f32;
    cluster.x + cluster.advance * if cluster.level.is_rtl() { 1.0 - share } else { share }
}

impl fmt::Debug for TextLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TextLayout")
            .field("text", &self.text)
            .field("size", &self.size())
            .finish_non_exhaustive()
    }
}
