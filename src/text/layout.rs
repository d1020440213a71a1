//! A text that is laid out once, and what a text field asks of it.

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
/// An index counts bytes of the text, as in a `str`. A position is in logical pixels from the layout's
/// top left corner.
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
    /// Lays a text out with the font's settings as they are now. It keeps the font alive.
    ///
    /// # Errors
    ///
    /// As for [`SpriteFont::wrap`].
    pub fn new(font: &SpriteFont, text: &str, options: LayoutOptions) -> Result<Self> {
        let (font, arrangement) = (font.clone(), Arrangement::default());
        let mut layout =
            Self { font, arrangement, text: String::new(), options, line_spacing: 0.0 };
        layout.set_text(text).map(|()| layout)
    }

    /// Lays another text out in its place, with no colours. This reuses the layout's memory.
    ///
    /// # Errors
    ///
    /// As for [`SpriteFont::measure`].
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

    /// What it shows.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The width that it is aligned in, and the height of its lines.
    pub fn size(&self) -> Vec2 {
        self.arrangement.size
    }

    /// Its lines from the top. Even the empty text has one.
    pub fn lines(&self) -> &[TextLine] {
        &self.arrangement.lines
    }

    /// Its glyphs, in the order of the text.
    pub fn glyphs(&self) -> &[PlacedGlyph] {
        &self.arrangement.glyphs
    }

    /// Gives the glyphs that start in a range a colour, in place of the sprite's. They still fade with
    /// the sprite's alpha. Nothing moves, so [`Color::TRANSPARENT`] can reveal a text letter by letter.
    ///
    /// # Errors
    ///
    /// As for [`caret`](Self::caret), or [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the
    /// range runs backwards.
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

    /// The top of the caret that stands before an index, or for the text's length after all of it. A
    /// caret is as high as the font's line spacing.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the index is past the text's length.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is inside a `char`.
    pub fn caret(&self, index: usize) -> Result<Vec2> {
        self.check(index)?;
        let line = &self.lines()[self.line_of(index)];
        Ok(line.position + Vec2::X * self.caret_in(line, index))
    }

    /// The index whose caret is nearest to a point, on the nearest line. It never parts a letter from
    /// its marks.
    pub fn index_at(&self, point: Vec2) -> usize {
        let number = ((point.y / self.line_spacing) as usize).min(self.lines().len() - 1);
        let line = &self.lines()[number];
        let starts = graphemes(&self.text, line.range.clone()).map(|grapheme| grapheme.start);
        // Where a line was wrapped with no space, its end is the start of the next.
        let end = Some(line.range.end).filter(|&end| self.line_of(end) == number);
        let x = (point.x - line.position.x).max(0.0).min(line.width);
        let distance = |index: usize| (self.caret_in(line, index) - x).abs();
        let nearest = starts.chain(end).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        nearest.unwrap_or(line.range.start)
    }

    /// The caret's next stop in the text: past a whole letter with its marks, or a whole emoji. At the
    /// end it stays.
    ///
    /// # Errors
    ///
    /// As for [`caret`](Self::caret).
    pub fn next_index(&self, index: usize) -> Result<usize> {
        self.check(index)?;
        Ok(self.grapheme_at(index).map_or(index, |grapheme| grapheme.end))
    }

    /// The caret's stop before an index, which is where Backspace deletes to. At the start it stays.
    ///
    /// # Errors
    ///
    /// As for [`caret`](Self::caret).
    pub fn previous_index(&self, index: usize) -> Result<usize> {
        self.check(index)?;
        let before = index.checked_sub(1).and_then(|last| self.grapheme_at(last));
        Ok(before.map_or(index, |grapheme| grapheme.start))
    }

    /// The rectangles that a range covers, from the top left: one for each line, and more where it
    /// runs both ways.
    ///
    /// # Errors
    ///
    /// As for [`set_color`](Self::set_color).
    pub fn selection(&self, range: impl RangeBounds<usize>) -> Result<Vec<Rectangle>> {
        let range = self.checked(range)?;
        let mut rectangles: Vec<Rectangle> = Vec::new();
        for line in &self.lines()[self.line_of(range.start)..=self.line_of(range.end)] {
            let mut spans: Vec<Vec2> = Vec::new();
            for number in line.clusters.clone() {
                let (cluster, bytes) = self.cluster(line, number);
                let (from, to) = (bytes.start.max(range.start), bytes.end.min(range.end));
                if from < to {
                    // The kerning before it is covered too, unless the range starts here.
                    let lead = if from > range.start { cluster.lead } else { 0.0 };
                    let lead = if cluster.level.is_rtl() { lead } else { -lead };
                    let (a, b) =
                        (inside(cluster, &bytes, from) + lead, inside(cluster, &bytes, to));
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

    /// From the left of the line.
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

/// Where an index lies in a cluster. The letters of a ligature share it evenly.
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
