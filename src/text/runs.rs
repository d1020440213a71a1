//! Itemisation: splits a line into runs of one face, one script and one direction.

use std::ops::Range;

use harfrust::{Script, unicode};
use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_segmentation::UnicodeSegmentation;

use super::fallback::{Face, FallbackChain, Kind};
use super::options::TextDirection;
use super::unicode::{
    PLAIN_SCRIPTS, Presentation, is_invisible, is_line_end, is_plain, may_be_rtl, own_script,
};

/// The text between two line breaks.
pub(super) struct Paragraph<'a> {
    /// The whole text, which all ranges index into.
    pub text: &'a str,
    pub range: Range<usize>,
    pub base: Level,
    /// Whether each character maps to one glyph, and all are left to right.
    pub is_plain: bool,
    /// The bidi embedding level of each byte. Empty if all are `base`.
    levels: Vec<Level>,
}

impl<'a> Paragraph<'a> {
    pub fn new(text: &'a str, range: Range<usize>, direction: TextDirection) -> Self {
        let own = &text[range.clone()];
        let base = match direction {
            TextDirection::Auto => None,
            TextDirection::LeftToRight => Some(Level::ltr()),
            TextDirection::RightToLeft => Some(Level::rtl()),
        };
        let is_reversed = direction == TextDirection::RightToLeft;
        let is_plain = !is_reversed && (own.is_ascii() || own.chars().all(is_plain));
        if is_plain || !is_reversed && !own.chars().any(may_be_rtl) {
            return Self { text, range, base: Level::ltr(), is_plain, levels: Vec::new() };
        }
        let ParagraphBidiInfo { paragraph_level, levels, .. } = ParagraphBidiInfo::new(own, base);
        Self { text, range, base: paragraph_level, is_plain, levels }
    }

    pub fn has_levels(&self) -> bool {
        !self.levels.is_empty()
    }

    pub fn level(&self, index: usize) -> Level {
        self.levels.get(index - self.range.start).copied().unwrap_or(self.base)
    }
}

/// The byte ranges between a text's line breaks. There is at least one.
pub(super) fn paragraphs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ends = text.match_indices(is_line_end);
    ends.chain([(text.len(), "")]).scan(0, |start, (index, end)| {
        let from = std::mem::replace(start, index + end.len());
        Some(from..from + text[from..index].trim_end_matches('\r').len())
    })
}

/// The byte range of each grapheme cluster, such as a letter with its marks or a whole emoji.
pub(super) fn graphemes(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let offset = range.start;
    text[range].grapheme_indices(true).map(move |(at, one)| offset + at..offset + at + one.len())
}

#[derive(Clone)]
pub(super) struct TextRun {
    pub range: Range<usize>,
    /// `None` for tabs, and for characters that no face has.
    pub face: Option<u8>,
    pub script: Script,
    pub level: Level,
    pub needs_shaping: bool,
    /// Whether the run has letters of a script that needs subpixel positioning.
    pub is_subpixel: bool,
}

/// Fills `runs` with the runs of a line.
pub(super) fn find(
    chain: &mut FallbackChain,
    paragraph: &Paragraph<'_>,
    line: Range<usize>,
    runs: &mut Vec<TextRun>,
) {
    runs.clear();
    for range in graphemes(paragraph.text, line) {
        let grapheme = &paragraph.text[range.clone()];
        let first = grapheme.chars().next().unwrap_or_default();
        let (level, is_single) = (paragraph.level(range.start), first.len_utf8() == range.len());
        let (own, presentation) = (own_script(first), Presentation::of(grapheme));
        let last = runs.last_mut();
        let script = match &last {
            // The shaping rules of a script such as Devanagari would split an emoji sequence.
            _ if presentation == Presentation::Emoji => Script::COMMON,
            Some(last) => own.unwrap_or(last.script),
            None => own.unwrap_or(Script::COMMON),
        };
        let is_subpixel = own.is_some_and(|own| !PLAIN_SCRIPTS.contains(&own));

        let letter = chain.own_letter(first);
        let usual = letter.and_then(|letter| letter.glyph).map(|glyph| glyph.0);
        let has_it = |face: &u8| chain.faces[usize::from(*face)].glyph(first).is_some();
        let face = match (Kind::of(first), &last) {
            _ if first.is_control() => None,
            (Kind::Invisible, Some(last)) if grapheme.chars().all(is_invisible) => last.face,
            // A space after a word in a fallback font comes from that font.
            (Kind::Space, Some(last)) if is_single && last.is_subpixel => {
                last.face.filter(has_it).or(usual)
            }
            _ if is_single && usual.is_some() => usual,
            _ => face_for(chain, grapheme, presentation),
        };
        let is_blank = letter.is_some() && usual.is_none();
        let needs_shaping =
            is_subpixel || level.is_rtl() || !is_single || face != usual && !is_blank;
        match last {
            Some(last)
                if (last.face, last.level) == (face, level)
                    && [script, Script::COMMON].contains(&last.script) =>
            {
                (last.range.end, last.script) = (range.end, script);
                last.needs_shaping |= needs_shaping;
                last.is_subpixel |= is_subpixel;
            }
            _ => runs.push(TextRun { range, face, script, level, needs_shaping, is_subpixel }),
        }
    }
}

/// The first face that has a whole grapheme cluster, or else the first that has its base character.
fn face_for(chain: &FallbackChain, grapheme: &str, presentation: Presentation) -> Option<u8> {
    let visible = || grapheme.chars().filter(|&character| !is_invisible(character));
    let base = visible().next()?;
    let composed = visible().map(u32::from).skip(1).try_fold(base.into(), unicode::compose);
    let has_all = |face: &Face| {
        visible().all(|character| has(face, character))
            || composed.and_then(char::from_u32).is_some_and(|whole| face.glyph(whole).is_some())
    };
    chain
        .choose(presentation, has_all)
        .or_else(|| chain.choose(presentation, |face| has(face, base)))
}

/// Whether a face has a character, or all parts of its decomposition.
fn has(face: &Face, character: char) -> bool {
    let has_code = |code: u32| char::from_u32(code).is_some_and(|part| has(face, part));
    face.equivalent(character).is_some()
        || face.scalable().is_some()
            && match unicode::decompose(character.into()) {
                Some(unicode::Decomposed::Pair(base, mark)) => has_code(base) && has_code(mark),
                Some(unicode::Decomposed::Singleton(same)) => has_code(same),
                None => false,
            }
}
