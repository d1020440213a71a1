//! Shapes the characters of a line into clusters of glyphs, in logical order.
//!
//! Latin, Greek and Cyrillic are looked up a character at a time and kerned in pairs, on whole pixels.
//! Everything else goes through HarfRust.

use std::ops::Range;

use glam::{Vec2, vec2};
use harfrust::{
    Buffer, BufferFlags, Direction, Feature, Language, Script, ShapeOptions, ShapePlan, ShaperFont,
    Tag,
};
use unicode_bidi::Level;
use unicode_bidi_mirroring::get_mirrored;

use super::arrangement::{Arrangement, Cluster, PlacedGlyph};
use super::fallback::{CharGlyph, Face, FallbackChain, Kind};
use super::runs::{self, Paragraph, TextRun, graphemes};
use super::scalable::ScalableFace;
use super::unicode::{is_invisible, is_joined, own_script};
use crate::error::{Result, ensure, error};

/// The cache of shape plans is cleared at this many.
const MAX_PLANS: usize = 64;

/// A face, a script, whether the run is right to left, and whether it has subpixel positions.
type PlanKey = (u8, Script, bool, bool);

pub(super) struct Shaper {
    pub chain: FallbackChain,
    /// The extra space between two letters that do not join.
    pub spacing: f32,
    features: Vec<Feature>,
    language: Option<Language>,
    runs: Vec<TextRun>,
    buffer: Buffer,
    plans: Vec<(PlanKey, ShapePlan)>,
}

/// One line of a paragraph, while it is shaped.
struct Line<'a> {
    text: &'a str,
    range: Range<usize>,
    /// The byte index of the visible soft hyphen.
    hyphen: Option<usize>,
    out: &'a mut Arrangement,
    is_empty: bool,
    /// The glyph that the next one is kerned with.
    previous: Option<(u8, u32)>,
    /// Whether the last cluster is a letter of a connected script.
    is_joining: bool,
}

impl<'a> Line<'a> {
    fn new(
        text: &'a str,
        range: Range<usize>,
        hyphen: Option<usize>,
        out: &'a mut Arrangement,
    ) -> Self {
        Self { text, range, hyphen, out, is_empty: true, previous: None, is_joining: false }
    }

    fn characters(&self, range: Range<usize>) -> impl Iterator<Item = (usize, char)> + use<'a> {
        let (start, hyphen) = (range.start, self.hyphen);
        let characters = self.text[range].char_indices().map(move |(at, c)| (start + at, c));
        characters.map(move |(index, c)| (index, if Some(index) == hyphen { '-' } else { c }))
    }
}

impl Shaper {
    pub fn new(chain: FallbackChain) -> Self {
        let (features, language, runs, plans) = Default::default();
        Self { chain, spacing: 0.0, features, language, runs, buffer: Buffer::new(), plans }
    }

    pub fn set_features(&mut self, features: Vec<Feature>) {
        self.features = features;
        self.plans.clear();
    }

    pub fn set_language(&mut self, language: Option<Language>) {
        self.language = language;
        self.plans.clear();
    }

    /// Appends a line's clusters and glyphs. A glyph's position is relative to the left edge of its cluster.
    pub fn shape(
        &mut self,
        paragraph: &Paragraph<'_>,
        range: Range<usize>,
        hyphen: Option<usize>,
        out: &mut Arrangement,
    ) -> Result<()> {
        let text = paragraph.text;
        let is_styled = !self.features.is_empty() || self.language.is_some();
        let is_varied = |face: &Face| face.scalable().is_some_and(|face| face.is_varied);
        if paragraph.is_plain && !is_styled && !self.chain.faces.iter().any(is_varied) {
            let (clusters, glyphs) = (out.clusters.len(), out.glyphs.len());
            if self.add_plain(&mut Line::new(text, range.clone(), hyphen, out)).is_some() {
                return Ok(());
            }
            out.clusters.truncate(clusters);
            out.glyphs.truncate(glyphs);
        }
        let line = &mut Line::new(text, range.clone(), hyphen, out);
        runs::find(&mut self.chain, paragraph, range, &mut self.runs);
        for index in 0..self.runs.len() {
            let run = self.runs[index].clone();
            let face = run.face.map(|face| (face, &self.chain.faces[usize::from(face)]));
            match face {
                Some((index, Face::Scalable(face)))
                    if run.needs_shaping || is_styled || face.is_varied =>
                {
                    self.run_harfrust(line, &run, index)?;
                    self.add_shaped(line, &run, index)?;
                }
                _ => self.add_unshaped(line, &run)?,
            }
        }
        Ok(())
    }

    /// The fast path. Returns `None` at a character that no face has, since a face may have its decomposition.
    fn add_plain(&mut self, line: &mut Line<'_>) -> Option<()> {
        // As in a run, a script-neutral character takes the previous letter's script, or at the start the next
        // one's.
        let first = line.text[line.range.clone()].chars().find_map(own_script);
        let mut script = first.unwrap_or(Script::COMMON);
        for (index, character) in line.characters(line.range.clone()) {
            let letter = self.chain.own_letter(character)?;
            script = letter.script.unwrap_or(script);
            self.add_letter(line, index, letter, script, Level::ltr());
        }
        Some(())
    }

    #[inline]
    fn add_letter(
        &mut self,
        line: &mut Line<'_>,
        index: usize,
        letter: CharGlyph,
        script: Script,
        level: Level,
    ) {
        let CharGlyph { kind, glyph, bearing, advance, .. } = letter;
        let mut gap_before = 0.0;
        if kind != Kind::Invisible {
            gap_before = match (line.previous, glyph) {
                _ if line.is_empty => bearing.abs() - bearing,
                (Some(first), Some(second)) => {
                    self.spacing + self.chain.kerning(script, first, second)
                }
                _ => self.spacing,
            };
            (line.previous, line.is_empty, line.is_joining) = (glyph, false, false);
        }
        line.out.clusters.push(Cluster {
            start: index as u32,
            x: 0.0,
            gap_before,
            advance,
            level,
            kind,
        });
        if let Some((face, id)) = glyph {
            line.out.glyphs.push(PlacedGlyph::new(index, face, id, vec2(bearing, 0.0)));
        }
    }

    fn add_unshaped(&mut self, line: &mut Line<'_>, run: &TextRun) -> Result<()> {
        for grapheme in graphemes(line.text, run.range.clone()) {
            let codes = line.characters(grapheme.clone()).map(|(_, c)| u32::from(c));
            let composed = codes.map(Some).reduce(|a, b| harfrust::unicode::compose(a?, b?));
            let whole = composed.flatten().and_then(char::from_u32);
            let whole = whole.map(|c| get_mirrored(c).filter(|_| run.level.is_rtl()).unwrap_or(c));
            if let Some(letter) = whole.and_then(|whole| self.chain.own_letter(whole)) {
                self.add_letter(line, grapheme.start, letter, run.script, run.level);
                continue;
            }
            for (index, character) in line.characters(grapheme) {
                let is_missing = self.chain.own_letter(character).is_none();
                let letter = self.chain.letter(character)?;
                self.add_letter(line, index, letter, run.script, run.level);
                // One replacement character stands for the rest of the grapheme cluster.
                if is_missing {
                    break;
                }
            }
        }
        Ok(())
    }

    fn run_harfrust(&mut self, line: &Line<'_>, run: &TextRun, face: u8) -> Result<()> {
        let font = &self.chain.scalable(face).font;
        let direction =
            if run.level.is_rtl() { Direction::RightToLeft } else { Direction::LeftToRight };
        let key: PlanKey = (face, run.script, run.level.is_rtl(), run.is_subpixel);
        let plan = self.plans.iter().position(|plan| plan.0 == key).unwrap_or_else(|| {
            // Where ligatures are optional, they are off unless the user enables them.
            let optional =
                [b"liga", b"clig", b"calt"].map(|tag| Feature::new(Tag::new(tag), 0, ..));
            let is_emoji = self.chain.scalable(face).has_colors;
            let off = if run.is_subpixel || is_emoji { &[] } else { &optional[..] };
            let features = [off, &self.features].concat();
            if self.plans.len() >= MAX_PLANS {
                self.plans.clear();
            }
            let language = self.language.as_ref();
            self.plans.push((
                key,
                ShapePlan::new(font, direction, Some(run.script), language, &features),
            ));
            self.plans.len() - 1
        });

        let (buffer, own) = (&mut self.buffer, &self.chain.faces[usize::from(face)]);
        buffer.clear();
        for (index, character) in line.characters(run.range.clone()) {
            buffer.push(own.equivalent(character).unwrap_or(character).into(), index as u32);
        }
        buffer.set_pre_context(&line.text[line.range.start..run.range.start]);
        buffer.set_post_context(&line.text[run.range.end..line.range.end]);
        buffer.set_direction(direction);
        buffer.set_script(Some(run.script));
        buffer.set_flags(BufferFlags::REMOVE_DEFAULT_IGNORABLES);
        let options = ShapeOptions::new().plan(Some(&self.plans[plan].1));
        harfrust::shape(&ShaperFont::new(font), buffer, options)
            .map_err(|e| error!(Content, "the font cannot shape the text: {e}"))?;
        ensure!(
            buffer.allocation_successful(),
            Content,
            "the font's shaping rules exceed the shaper's limits for this text"
        );
        Ok(())
    }

    /// Appends the glyphs in HarfRust's buffer, which is in visual order.
    fn add_shaped(&mut self, line: &mut Line<'_>, run: &TextRun, face: u8) -> Result<()> {
        let (clusters, glyphs) = (line.out.clusters.len(), line.out.glyphs.len());
        let mut width = 0.0;
        for (info, position) in self.buffer.glyph_infos().iter().zip(self.buffer.glyph_positions())
        {
            let index = info.cluster as usize;
            let mut characters = line.characters(index..run.range.end).map(|pair| pair.1);
            let (glyph, offset, advance) = if info.glyph_id == 0 {
                let own = &self.chain.faces[usize::from(face)];
                let missing = characters.find(|&c| !is_invisible(c) && own.glyph(c).is_none());
                let letter = self.chain.letter(missing.unwrap_or_default())?;
                (letter.glyph, Vec2::X * letter.bearing, letter.advance)
            } else {
                let (offset, advance) =
                    in_pixels(self.chain.scalable(face), run, info.glyph_id, position);
                (Some((face, info.glyph_id)), offset, advance)
            };
            if line.out.clusters[clusters..].last().is_none_or(|last| last.start != info.cluster) {
                let visible =
                    line.characters(index..run.range.end).find(|pair| !is_invisible(pair.1));
                let kind = visible.map_or(Kind::Invisible, |pair| Kind::of(pair.1));
                let level = run.level;
                line.out.clusters.push(Cluster {
                    start: info.cluster,
                    x: 0.0,
                    gap_before: 0.0,
                    advance: 0.0,
                    level,
                    kind,
                });
            } else if let Some(last) = line.out.clusters.last_mut() {
                // Even a space is visible if it has a combining mark.
                last.kind = Kind::Ink;
            }
            let cluster = line.out.clusters.last_mut().expect("one has been added");
            let position = offset + Vec2::X * cluster.advance;
            line.out.glyphs.extend(glyph.map(|(face, id)| PlacedGlyph {
                is_subpixel: run.is_subpixel,
                ..PlacedGlyph::new(index, face, id, position)
            }));
            cluster.advance += advance;
            width += f64::from(advance);
        }
        // Round the run's width, so that the next run starts on a whole pixel.
        if let Some(rightmost) = line.out.clusters[clusters..].last_mut() {
            rightmost.advance += (width.round() - width) as f32;
        }
        if run.level.is_rtl() {
            line.out.clusters[clusters..].reverse();
            line.out.glyphs[glyphs..].reverse();
        }
        self.add_spacing(line, run, clusters);
        line.previous = None;
        Ok(())
    }

    /// Adds letter spacing to a shaped run's clusters, which start at `first`.
    fn add_spacing(&self, line: &mut Line<'_>, run: &TextRun, first: usize) {
        let is_joined = is_joined(run.script);
        for cluster in line.out.clusters[first..].iter_mut().filter(|c| c.kind != Kind::Invisible) {
            let mut characters = line.text[cluster.start as usize..].chars();
            let joins = is_joined
                && characters.find(|&c| !is_invisible(c)).is_some_and(char::is_alphabetic);
            if !(line.is_empty || joins && line.is_joining) {
                cluster.gap_before = self.spacing;
            }
            (line.is_empty, line.is_joining) = (false, joins);
        }
    }
}

/// A shaped glyph's offset and advance.
fn in_pixels(
    face: &ScalableFace,
    run: &TextRun,
    id: u32,
    position: &harfrust::GlyphPosition,
) -> (Vec2, f32) {
    let offset = vec2(position.x_offset as f32, -(position.y_offset as f32)) * face.pixels_per_unit;
    let advance = position.x_advance as f32;
    if run.is_subpixel {
        // Round to 1/256 pixel, so that sums are exact.
        return (offset, (advance * face.pixels_per_unit * 256.0).round() / 256.0);
    }
    // Round the same way as for an unshaped letter and its kerning. A combining mark has no advance.
    let own = if advance == 0.0 { 0.0 } else { face.advance(id) };
    (offset.round(), face.whole_advance(own) + face.whole_pixels(advance - own))
}
