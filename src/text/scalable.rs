//! A typeface at one size.

use read_fonts::model::Font;
use read_fonts::types::GlyphId;

use super::kerning::Kerning;
use super::typeface::Typeface;

pub(super) struct ScalableFace {
    pub font: Font,
    pub size: f32,
    pub pixels_per_unit: f32,
    pub has_colors: bool,
    /// Whether an axis is off its default. Only the shaper follows that in kerning and alternates.
    pub is_varied: bool,
    kerning: Kerning,
}

impl ScalableFace {
    pub fn new(typeface: &Typeface, size: f32) -> Self {
        let font = typeface.font.clone();
        Self {
            size,
            pixels_per_unit: size / f32::from(font.units_per_em()),
            has_colors: !font.color_glyphs().is_empty() || !font.bitmap_strikes().is_empty(),
            is_varied: font.normalized_coords().iter().any(|axis| axis.to_bits() != 0),
            kerning: Kerning::new(&font),
            font,
        }
    }

    /// From the top of a line to its baseline, and to the next line.
    pub fn line(&self) -> (f32, f32) {
        let line = self.font.metrics().h_line().unwrap_or_default();
        let ascent = self.whole_pixels(line.ascender.to_f32());
        // Rounded apart, as the baseline is, so that descenders stay inside the line.
        let below = self.whole_pixels(line.line_gap.to_f32() - line.descender.to_f32());
        (ascent, (ascent + below).max(1.0))
    }

    pub fn whole_pixels(&self, units: f32) -> f32 {
        (units * self.pixels_per_unit).round()
    }

    pub fn glyph(&self, character: char) -> Option<u32> {
        self.font.charmap().map_unicode(character).map(GlyphId::to_u32).filter(|&id| id != 0)
    }

    /// In the font's units.
    pub fn advance(&self, id: u32) -> f32 {
        self.font.glyph_metrics().h_advance(GlyphId::new(id))
    }

    #[inline]
    pub fn kerning(&mut self, first: u32, second: u32) -> f32 {
        match self.kerning.between(&self.font, first, second) {
            0.0 => 0.0,
            units => self.whole_pixels(units),
        }
    }
}
