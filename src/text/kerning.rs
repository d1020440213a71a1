//! Pair kerning, for the text that needs no shaping.

use read_fonts::TableProvider;
use read_fonts::model::Font;
use read_fonts::tables::gpos::{PairPos, PositionSubtables};
use read_fonts::tables::kern::SubtableKind;
use read_fonts::types::{GlyphId, GlyphId16, Tag};

/// The cache has a place for 2 to the power of this many pairs, and never grows.
const CACHE_BITS: u32 = 13;

pub(super) struct Kerning {
    /// The lookups of the GPOS table that kern.
    lookups: Vec<u16>,
    /// Two glyphs and their kerning. It is empty if the font has none.
    cache: Vec<(u32, f32)>,
}

impl Kerning {
    pub fn new(font: &Font) -> Self {
        let mut lookups: Vec<u16> = Vec::new();
        if let Ok(list) = font.tables().gpos().and_then(|table| table.feature_list()) {
            let records = list.feature_records().iter();
            let kerning = records.filter(|record| record.feature_tag() == Tag::new(b"kern"));
            for feature in kerning.flat_map(|record| record.feature(list.offset_data())) {
                lookups.extend(feature.lookup_list_indices().iter().map(|index| index.get()));
                lookups.sort_unstable();
                lookups.dedup();
            }
        }
        let kerns = !lookups.is_empty() || font.tables().kern().is_ok();
        Self { lookups, cache: vec![(0, 0.0); usize::from(kerns) << CACHE_BITS] }
    }

    /// In the font's units.
    #[inline]
    pub fn between(&mut self, font: &Font, first: u32, second: u32) -> f32 {
        let pair = first << 16 | second & 0xFFFF;
        let place = (pair.wrapping_mul(0x9E37_79B9) >> (32 - CACHE_BITS)) as usize;
        let Some(entry) = self.cache.get_mut(place) else { return 0.0 };
        if entry.0 != pair {
            let [first, second] = [first, second].map(|id| GlyphId16::new(id as u16));
            let units = if self.lookups.is_empty() {
                from_kern_table(font, first.into(), second.into())
            } else {
                from_gpos(font, &self.lookups, first, second)
            };
            *entry = (pair, units.unwrap_or(0.0));
        }
        entry.1
    }
}

fn from_kern_table(font: &Font, first: GlyphId, second: GlyphId) -> Option<f32> {
    let subtables = font.tables().kern().ok()?.subtables().map_while(Result::ok);
    let units =
        subtables.filter(|table| table.is_horizontal() && !table.is_variable()).find_map(|table| {
            match table.kind().ok()? {
                SubtableKind::Format0(pairs) => pairs.kerning(first, second),
                SubtableKind::Format2(classes) => classes.kerning(first, second),
                SubtableKind::Format3(classes) => classes.kerning(first, second),
                SubtableKind::Format1(_) => None,
            }
        });
    Some(units? as f32)
}

/// Each lookup adds what its first matching subtable says.
fn from_gpos(font: &Font, lookups: &[u16], first: GlyphId16, second: GlyphId16) -> Option<f32> {
    let in_subtable = |subtable: PairPos<'_>| {
        let advance = match subtable {
            PairPos::Format1(pairs) => {
                let row = pairs.coverage().ok()?.get(first)?;
                let set = pairs.pair_sets().get(row as usize).ok()?;
                set.find_pair_value_record(second)?.value_record1().x_advance()
            }
            PairPos::Format2(classes) => {
                classes.coverage().ok()?.get(first)?;
                let row = classes.class_def1().ok()?.get(first).try_into().ok()?;
                let column = classes.class_def2().ok()?.get(second).try_into().ok()?;
                classes.value_record_refs(row, column)?[0].x_advance()
            }
            _ => return None,
        };
        Some(f32::from(advance.unwrap_or(0)))
    };
    let list = font.tables().gpos().ok()?.lookup_list().ok()?;
    let in_lookup = |&index: &u16| match list.lookups().get(index.into()).ok()?.subtables().ok()? {
        PositionSubtables::Pair(subtables) => subtables.iter().flatten().find_map(in_subtable),
        _ => None,
    };
    Some(lookups.iter().filter_map(in_lookup).sum())
}
