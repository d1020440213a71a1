//! One font file at one size: advances, kerning and glyph bitmaps, all in whole pixels.

use std::collections::HashMap;

use ab_glyph::{Font, FontVec, GlyphId};
use glam::{IVec2, UVec2};
use ttf_parser::gpos::{PairAdjustment, PositioningSubtable};

use crate::error::{Result, check_room, ensure, error, zeros};
use crate::file;

const MAX_SIZE: f32 = 1024.0;
/// The kerning cache starts again at this many pairs, so that no text can grow it without bound.
const MAX_CACHED_PAIRS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Glyph {
    pub id: u16,
    pub advance: f32,
}

/// A glyph's coverage, row by row.
pub(super) struct Bitmap {
    /// From the pen, at the top of the line, to the top left corner.
    pub offset: IVec2,
    pub size: UVec2,
    pub coverage: Vec<u8>,
}

pub(super) struct Face {
    font: FontVec,
    pixels_per_unit: f32,
    glyphs: HashMap<char, Glyph>,
    pairs: HashMap<(u16, u16), f32>,
    /// The lookups of the GPOS table that kern.
    kerning_lookups: Vec<u16>,
}

impl Face {
    pub fn new(bytes: Vec<u8>, size: f32) -> Result<Self> {
        ensure!(
            (1.0..=MAX_SIZE).contains(&size),
            OutOfRange,
            "a font size of {size} is outside the limit of 1 to {MAX_SIZE} pixels"
        );
        file::check_content(&bytes)?;
        ensure!(
            !bytes.starts_with(b"wOF"),
            Content,
            "this is a WOFF web font; convert it to TTF or OTF"
        );
        let kerning_lookups = kerning_lookups(&parse(&bytes)?);
        let font = FontVec::try_from_vec(bytes).map_err(|e| error!(Content, "{e}").caused_by(e))?;
        let pixels_per_unit = size / font.units_per_em().unwrap_or(1.0);
        let (glyphs, pairs) = Default::default();
        let face = Self { font, pixels_per_unit, glyphs, pairs, kerning_lookups };
        ensure!(face.font.height_unscaled() > 0.0, Content, "the font's lines have no height");
        Ok(face)
    }

    /// From the top of a line to its baseline.
    pub fn ascent(&self) -> f32 {
        self.pixels(self.font.ascent_unscaled())
    }

    pub fn line_spacing(&self) -> f32 {
        // Rounded apart, as the baseline is, so that descenders stay inside the line.
        let below = self.pixels(self.font.line_gap_unscaled() - self.font.descent_unscaled());
        (self.ascent() + below).max(1.0)
    }

    fn pixels(&self, units: f32) -> f32 {
        (units * self.pixels_per_unit).round()
    }

    pub fn glyph(&mut self, character: char) -> Option<Glyph> {
        if let Some(&glyph) = self.glyphs.get(&character) {
            return Some(glyph);
        }
        let id = Some(self.font.glyph_id(character)).filter(|id| id.0 != 0)?;
        let glyph = Glyph { id: id.0, advance: self.pixels(self.font.h_advance_unscaled(id)) };
        self.glyphs.insert(character, glyph);
        Some(glyph)
    }

    pub fn kerning(&mut self, first: u16, second: u16) -> f32 {
        if let Some(&kerning) = self.pairs.get(&(first, second)) {
            return kerning;
        }
        let units = if self.kerning_lookups.is_empty() {
            self.font.kern_unscaled(GlyphId(first), GlyphId(second))
        } else {
            self.gpos_kerning(first, second).unwrap_or(0.0)
        };
        if self.pairs.len() >= MAX_CACHED_PAIRS {
            self.pairs.clear();
        }
        let kerning = self.pixels(units);
        self.pairs.insert((first, second), kerning);
        kerning
    }

    /// Each lookup adds what its first matching subtable says.
    fn gpos_kerning(&self, first: u16, second: u16) -> Option<f32> {
        let (first, second) = (ttf_parser::GlyphId(first), ttf_parser::GlyphId(second));
        let adjustment = |subtable| {
            let PositioningSubtable::Pair(pairs) = subtable else { return None };
            let row = pairs.coverage().get(first)?;
            let (value, _) = match pairs {
                PairAdjustment::Format1 { sets, .. } => sets.get(row)?.get(second)?,
                PairAdjustment::Format2 { classes, matrix, .. } => {
                    matrix.get((classes.0.get(first), classes.1.get(second)))?
                }
            };
            Some(f32::from(value.x_advance))
        };
        let table = ttf_parser::Face::parse(self.font.as_slice(), 0).ok()?.tables().gpos?;
        let lookups = self.kerning_lookups.iter().filter_map(|&index| table.lookups.get(index));
        Some(lookups.filter_map(|lookup| lookup.subtables.into_iter().find_map(adjustment)).sum())
    }

    /// `None` for a glyph without ink, such as a space.
    pub fn rasterize(&self, id: u16, max_side: u32) -> Result<Option<Bitmap>> {
        // ab_glyph's scale is the height of a line, not of the em.
        let scale = self.pixels_per_unit * self.font.height_unscaled();
        let Some(outline) = self.font.outline_glyph(GlyphId(id).with_scale(scale)) else {
            return Ok(None);
        };
        let bounds = outline.px_bounds();
        let size = UVec2::new(bounds.width() as u32, bounds.height() as u32);
        ensure!(
            size.max_element() <= max_side,
            OutOfRange,
            "glyph {id} is {}x{} pixels, over the limit of {max_side} a side",
            size.x,
            size.y
        );
        if size.min_element() == 0 {
            return Ok(None);
        }
        let mut coverage: Vec<u8> = zeros((size.x * size.y) as usize)?;
        // The rasteriser works in floats.
        check_room(coverage.len() * 4)?;
        outline.draw(|x, y, part| coverage[(y * size.x + x) as usize] = (part * 255.0 + 0.5) as u8);
        let offset = IVec2::new(bounds.min.x as i32, (bounds.min.y + self.ascent()) as i32);
        Ok(Some(Bitmap { offset, size, coverage }))
    }
}

/// Refuses the fonts that would otherwise load and then draw nothing.
fn parse(bytes: &[u8]) -> Result<ttf_parser::Face<'_>> {
    let unreadable = |e: ttf_parser::FaceParsingError| {
        error!(Content, "this is not a readable TTF or OTF font: {e}").caused_by(e)
    };
    for table in ttf_parser::RawFace::parse(bytes, 0).map_err(unreadable)?.table_records {
        let end = u64::from(table.offset) + u64::from(table.length);
        ensure!(
            end <= bytes.len() as u64,
            Content,
            "the font is truncated: its table {} ends at byte {end} of {}",
            table.tag,
            bytes.len()
        );
    }
    let face = ttf_parser::Face::parse(bytes, 0).map_err(unreadable)?;
    let tables = face.tables();
    ensure!(
        tables.glyf.is_some() || tables.cff.is_some() || tables.cff2.is_some(),
        Content,
        "the font has no outlines; bitmap fonts are not supported"
    );
    ensure!(tables.cmap.is_some(), Content, "the font has no character map");
    Ok(face)
}

fn kerning_lookups(face: &ttf_parser::Face<'_>) -> Vec<u16> {
    let features = face.tables().gpos.into_iter().flat_map(|table| table.features);
    let kerning = features.filter(|feature| feature.tag == ttf_parser::Tag::from_bytes(b"kern"));
    let lookups: std::collections::BTreeSet<u16> =
        kerning.flat_map(|feature| feature.lookup_indices).collect();
    lookups.into_iter().collect()
}
