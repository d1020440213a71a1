//! A typeface at one size.

use harfrust::Script;
use read_fonts::model::Font;
use read_fonts::model::glyph::bitmap::BitmapSource;
use read_fonts::types::GlyphId;

use super::kerning::Kerning;
use super::typeface::Typeface;

/// The tangent of 12°.
const SLANT: f32 = 0.2126;

pub(super) struct ScalableFace {
    pub font: Font,
    pub size: f32,
    pub pixels_per_unit: f32,
    /// The side of a square that contains every glyph and their common origin, in pixels.
    pub extent: f32,
    pub has_colors: bool,
    /// Whether a variation axis differs from its default. Only the shaper applies that to kerning and alternates.
    pub is_varied: bool,
    /// How many pixels a synthetic bold adds to each side of a stem.
    pub boldness: f32,
    /// The shear of a synthetic italic, per unit of height.
    pub slant: f32,
    kerning: Option<Kerning>,
}

impl ScalableFace {
    pub fn new(typeface: &Typeface, size: f32) -> Self {
        let font = typeface.font.clone();
        let (pixels_per_unit, bounds) =
            (size / f32::from(font.units_per_em()), font.metrics().bounds);
        let spans = [(bounds.x_min, bounds.x_max), (bounds.y_min, bounds.y_max)];
        let [width, height] = spans.map(|(min, max)| max.to_f32().max(0.0) - min.to_f32().min(0.0));
        Self {
            size,
            pixels_per_unit,
            // The font's bounding box excludes its variations and its bitmaps.
            extent: (width.max(height) * pixels_per_unit).max(size) + size,
            has_colors: !font.color_glyphs().is_empty()
                || font
                    .bitmap_strikes()
                    .source()
                    .is_some_and(|source| source != BitmapSource::Ebdt),
            is_varied: font.normalized_coords().iter().any(|axis| axis.to_bits() != 0),
            boldness: if typeface.synthesis.is_emboldened { (size / 48.0).max(0.35) } else { 0.0 },
            slant: if typeface.synthesis.is_slanted { SLANT } else { 0.0 },
            kerning: (!typeface.synthesis.is_unkerned).then(|| Kerning::new(&font)),
            font,
        }
    }

    /// The ascent and the line spacing, in pixels.
    pub fn line(&self) -> (f32, f32) {
        let line = self.font.metrics().h_line().unwrap_or_default();
        let ascent = self.whole_pixels(line.ascender.to_f32());
        // Rounded separately from the ascent, so that descenders stay inside the line.
        let below = self.whole_pixels(line.line_gap.to_f32() - line.descender.to_f32());
        (ascent, (ascent + below).max(1.0))
    }

    pub fn whole_pixels(&self, units: f32) -> f32 {
        (units * self.pixels_per_unit).round()
    }

    /// An advance in whole pixels, with room for a synthetic bold.
    pub fn whole_advance(&self, units: f32) -> f32 {
        self.whole_pixels(units) + if units == 0.0 { 0.0 } else { (2.0 * self.boldness).round() }
    }

    pub fn glyph(&self, character: char) -> Option<u32> {
        self.font.charmap().map_unicode(character).map(GlyphId::to_u32).filter(|&id| id != 0)
    }

    /// A glyph's advance in font units.
    pub fn advance(&self, id: u32) -> f32 {
        self.font.glyph_metrics().h_advance(GlyphId::new(id))
    }

    #[inline]
    pub fn kerning(&mut self, script: Script, first: u32, second: u32) -> f32 {
        match self
            .kerning
            .as_mut()
            .map_or(0.0, |own| own.between(&self.font, script, first, second))
        {
            0.0 => 0.0,
            units => self.whole_pixels(units),
        }
    }
}
