//! The positions of a text's lines, clusters and glyphs.

use std::ops::Range;

use glam::Vec2;
use unicode_bidi::{BidiInfo, Level};

use super::fallback::{Face, Kind};
use super::options::{LayoutOptions, TextAlignment};
use super::runs::{Paragraph, paragraphs};
use super::shaper::Shaper;
use crate::error::{Result, ensure};
use crate::graphics::Color;

const MAX_TEXT_BYTES: usize = 16 << 20;
/// Buffers with more capacity than this are freed before the next text is arranged.
const KEPT_GLYPHS: usize = 1 << 20;

/// A positioned glyph of a [`TextLayout`](super::TextLayout).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedGlyph {
    /// The byte index in the text where the glyph's cluster of characters starts.
    pub index: usize,
    /// The font that supplies the glyph: 0 for the primary font, 1 for the first fallback, and so on.
    pub font: u8,
    /// The glyph ID in that font.
    pub id: u32,
    /// The glyph's origin on the baseline, in logical pixels from the layout's top left corner.
    pub position: Vec2,
    /// The colour from [`TextLayout::set_color`](super::TextLayout::set_color), if any.
    pub color: Option<Color>,
    /// Whether the glyph needs subpixel positioning.
    pub(super) is_subpixel: bool,
}

impl PlacedGlyph {
    pub(super) fn new(index: usize, font: u8, id: u32, position: Vec2) -> Self {
        Self { index, font, id, position, color: None, is_subpixel: false }
    }
}

/// A line of a [`TextLayout`](super::TextLayout).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextLine {
    /// The line's byte range in the text, without its line break or the spaces at which it was wrapped.
    pub range: Range<usize>,
    /// The line's top left corner, in logical pixels from the layout's top left corner.
    pub position: Vec2,
    /// The line's width in logical pixels.
    pub width: f32,
    /// Whether the line's paragraph has a right-to-left base direction.
    pub is_right_to_left: bool,
    pub(super) clusters: Range<usize>,
    glyphs: Range<usize>,
    /// Whether the line ends in a visible soft hyphen.
    pub(super) is_hyphenated: bool,
}

/// A shaping cluster: characters that map to a group of glyphs as a unit. It extends to the next cluster's start.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cluster {
    pub start: u32,
    /// The left edge, relative to the left edge of the line.
    pub x: f32,
    /// The kerning and spacing between this cluster and the previous one in logical order.
    pub gap_before: f32,
    pub advance: f32,
    pub level: Level,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub(super) struct Metrics {
    pub ascent: f32,
    pub line_spacing: f32,
    pub tab_width: f32,
}

impl Metrics {
    pub fn next_tab_stop(&self, pen: f32) -> f32 {
        ((pen / self.tab_width).floor() + 1.0) * self.tab_width
    }
}

/// A laid-out text. All three lists are in logical order.
#[derive(Clone, Default)]
pub(super) struct Arrangement {
    pub lines: Vec<TextLine>,
    pub clusters: Vec<Cluster>,
    pub glyphs: Vec<PlacedGlyph>,
    pub size: Vec2,
}

impl Arrangement {
    /// Lays out a text without wrapping.
    pub fn set(
        &mut self,
        shaper: &mut Shaper,
        metrics: Metrics,
        text: &str,
        options: LayoutOptions,
    ) -> Result<()> {
        self.start(text)?;
        for range in paragraphs(text) {
            let paragraph = Paragraph::new(text, range.clone(), options.direction);
            self.add_line(shaper, metrics, &paragraph, range, false)?;
        }
        self.finish(shaper, metrics, options);
        Ok(())
    }

    pub fn start(&mut self, text: &str) -> Result<()> {
        let length = text.len();
        ensure!(
            length <= MAX_TEXT_BYTES,
            OutOfRange,
            "a text of {length} bytes is over the limit of {MAX_TEXT_BYTES}"
        );
        if self.clusters.capacity().max(self.lines.capacity()) > KEPT_GLYPHS {
            *self = Self::default();
        }
        self.lines.clear();
        self.clusters.clear();
        self.glyphs.clear();
        Ok(())
    }

    /// Shapes a line, applies bidirectional reordering, and returns its width.
    pub fn add_line(
        &mut self,
        shaper: &mut Shaper,
        metrics: Metrics,
        paragraph: &Paragraph<'_>,
        range: Range<usize>,
        is_hyphenated: bool,
    ) -> Result<f32> {
        let (first, first_glyph) = (self.clusters.len(), self.glyphs.len());
        let hyphen = is_hyphenated.then(|| range.end - '\u{AD}'.len_utf8());
        shaper.shape(paragraph, range.clone(), hyphen, self)?;
        let clusters = &mut self.clusters[first..];
        // Tab stops are measured from the start of the line in reading direction.
        let mut width = 0.0;
        for cluster in clusters.iter_mut() {
            cluster.x = width + cluster.gap_before;
            if cluster.kind == Kind::Tab {
                cluster.advance = metrics.next_tab_stop(cluster.x) - cluster.x;
            }
            width = cluster.x + cluster.advance;
        }
        if paragraph.has_levels() {
            reorder(clusters, paragraph.base);
        }
        self.lines.push(TextLine {
            range,
            position: Vec2::Y * metrics.line_spacing * self.lines.len() as f32,
            width,
            is_right_to_left: paragraph.base.is_rtl(),
            clusters: first..self.clusters.len(),
            glyphs: first_glyph..self.glyphs.len(),
            is_hyphenated,
        });
        Ok(width)
    }

    pub fn glyphs_of(&self, line: &TextLine) -> &[PlacedGlyph] {
        &self.glyphs[line.glyphs.clone()]
    }

    pub fn remove_last_line(&mut self) {
        if let Some(line) = self.lines.pop() {
            self.clusters.truncate(line.clusters.start);
            self.glyphs.truncate(line.glyphs.start);
        }
    }

    /// Aligns the lines, and converts each glyph's position from cluster-relative to layout-relative.
    pub fn finish(&mut self, shaper: &Shaper, metrics: Metrics, options: LayoutOptions) {
        let widest = self.lines.iter().fold(0.0, |widest, line| line.width.max(widest));
        let width = options.width.filter(|width| width.is_finite()).unwrap_or(widest);
        for line in &mut self.lines {
            let share = match (options.alignment, line.is_right_to_left) {
                (TextAlignment::Center, _) => 0.5,
                (TextAlignment::Right, _)
                | (TextAlignment::Start, true)
                | (TextAlignment::End, false) => 1.0,
                _ => 0.0,
            };
            line.position.x = ((width - line.width) * share).floor();
            let origin = line.position + Vec2::Y * metrics.ascent;
            let mut cluster = line.clusters.start;
            for glyph in &mut self.glyphs[line.glyphs.clone()] {
                while self.clusters[cluster].start as usize != glyph.index {
                    cluster += 1;
                }
                glyph.position += origin + Vec2::X * self.clusters[cluster].x;
            }
        }
        let last = self.lines.last().expect("any text has a line");
        let mut height = metrics.line_spacing;
        if let Face::Bitmap(face) = &shaper.chain.faces[0] {
            let own = self.glyphs[last.glyphs.clone()].iter().filter(|glyph| glyph.font == 0);
            height = own.map(|glyph| face.glyphs[glyph.id as usize].height).fold(height, f32::max);
        }
        self.size = Vec2::new(width, last.position.y + height);
    }
}

/// Positions a line's clusters in visual order, by rules L1 and L2 of Unicode's bidirectional algorithm.
fn reorder(clusters: &mut [Cluster], base: Level) {
    let mut is_trailing = true;
    for cluster in clusters.iter_mut().rev() {
        is_trailing = cluster.kind == Kind::Tab || is_trailing && cluster.kind != Kind::Ink;
        if is_trailing {
            cluster.level = base;
        }
    }
    let levels: Vec<Level> = clusters.iter().map(|cluster| cluster.level).collect();
    // Where the direction changes, logical neighbours are not visual neighbours, so their spacing moves to the
    // visual boundary.
    let mut seams = Vec::new();
    for index in (1..clusters.len()).filter(|&index| levels[index] != levels[index - 1]) {
        let gap_before = std::mem::take(&mut clusters[index].gap_before);
        seams.extend((gap_before != 0.0).then_some(gap_before));
    }
    let (mut pen, mut last_level) = (0.0, None);
    for index in BidiInfo::reorder_visual(&levels) {
        let cluster = &mut clusters[index];
        if last_level.replace(cluster.level).is_some_and(|level| level != cluster.level) {
            pen += seams.pop().unwrap_or(0.0);
        }
        cluster.x = if cluster.level.is_rtl() { pen } else { pen + cluster.gap_before };
        pen += cluster.gap_before + cluster.advance;
    }
}
