//! Pair kerning, for text that needs no shaping.

use harfrust::Script;
use read_fonts::TableProvider;
use read_fonts::model::Font;
use read_fonts::tables::gpos::{PairPos, PositionSubtables};
use read_fonts::tables::kern::SubtableKind;
use read_fonts::types::{GlyphId, GlyphId16, Tag};

use super::unicode::PLAIN_SCRIPTS;

/// The cache has 2 to the power of this many entries, and never grows.
const CACHE_BITS: u32 = 13;

pub(super) struct Kerning {
    /// The GPOS kerning lookups for each of `PLAIN_SCRIPTS`, and then for all other text.
    lookups: [Option<Vec<u16>>; PLAIN_SCRIPTS.len() + 1],
    /// Each entry is a glyph pair, its script's index in `lookups`, and its kerning. Empty if the font has no
    /// kerning.
    cache: Vec<(u32, u8, f32)>,
}

impl Kerning {
    pub fn new(font: &Font) -> Self {
        let lookups = std::array::from_fn(|index| {
            lookups_for(font, PLAIN_SCRIPTS.get(index).copied().unwrap_or(Script::COMMON))
        });
        let kerns = lookups.iter().any(Option::is_some) || font.tables().kern().is_ok();
        Self { lookups, cache: vec![(0, 0, 0.0); usize::from(kerns) << CACHE_BITS] }
    }

    /// The kerning between two glyphs, in font units.
    #[inline]
    pub fn between(&mut self, font: &Font, script: Script, first: u32, second: u32) -> f32 {
        let script = PLAIN_SCRIPTS.iter().take_while(|&&plain| plain != script).count();
        let pair = first << 16 | second & 0xFFFF;
        let place = (pair.wrapping_mul(0x9E37_79B9) >> (32 - CACHE_BITS)) as usize ^ script;
        let Some(entry) = self.cache.get_mut(place) else { return 0.0 };
        if (entry.0, entry.1) != (pair, script as u8) {
            let [first, second] = [first, second].map(|id| GlyphId16::new(id as u16));
            let units = match &self.lookups[script] {
                Some(lookups) => from_gpos(font, lookups, first, second),
                None => from_kern_table(font, first.into(), second.into()),
            };
            *entry = (pair, script as u8, units.unwrap_or(0.0));
        }
        entry.2
    }
}

/// The lookups of the `kern` feature that the shaper would choose for a script, with no language set.
fn lookups_for(font: &Font, script: Script) -> Option<Vec<u16>> {
    let (table, kern) = (font.tables().gpos().ok()?, Tag::new(b"kern"));
    let (scripts, features) = (table.script_list().ok()?, table.feature_list().ok()?);
    let records = features.feature_records();
    let record = if scripts.script_count() == 0 {
        // A table with no scripts cannot select among its features, so take the first.
        records.iter().find(|record| record.feature_tag() == kern)?
    } else {
        let script = scripts.get(scripts.select(script.tags().as_slice())?.index).ok()?;
        let language = match script.lang_sys_index_for_tag(Tag::new(b"dflt")) {
            Some(index) => script.lang_sys(index).ok()?.element,
            None => script.default_lang_sys()?.ok()?,
        };
        records.get(usize::from(language.feature_index_for_tag(&features, kern)?))?
    };
    let feature = record.feature(features.offset_data()).ok()?;
    let mut lookups: Vec<u16> = feature.lookup_list_indices().iter().map(|i| i.get()).collect();
    lookups.sort_unstable();
    lookups.dedup();
    Some(lookups)
}

/// Sums the subtables of the `kern` table.
fn from_kern_table(font: &Font, first: GlyphId, second: GlyphId) -> Option<f32> {
    let subtables = font.tables().kern().ok()?.subtables().map_while(Result::ok);
    let units = subtables
        .filter(|table| table.is_horizontal() && !table.is_variable() && !table.is_cross_stream())
        .filter_map(|table| match table.kind().ok()? {
            SubtableKind::Format0(pairs) => pairs.kerning(first, second),
            SubtableKind::Format2(classes) => classes.kerning(first, second),
            SubtableKind::Format3(classes) => classes.kerning(first, second),
            SubtableKind::Format1(_) => None,
        });
    Some(units.map(|units| units as f32).sum())
}

/// Sums the first matching subtable of each GPOS lookup.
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
