//! Cuts a line into runs of one face, one script and one direction.

use std::ops::Range;

use harfrust::{Script, unicode};
use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo};
use unicode_segmentation::UnicodeSegmentation;

use super::chain::{Chain, Face, Kind, is_invisible};
use super::options::TextDirection;

/// A stretch of a text between two line ends.
pub(super) struct Paragraph<'a> {
    /// All of the text, which ranges count in.
    pub text: &'a str,
    pub range: Range<usize>,
    pub base: Level,
    /// Whether each character is one glyph, and all run left to right.
    pub is_plain: bool,
    /// One for each byte, or none if all are `base`.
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
        if is_plain || !is_reversed && !own.chars().any(may_reverse) {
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

/// The ranges between the line ends of a text. There is at least one.
pub(super) fn paragraphs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ends = text.match_indices(['\n', '\u{B}', '\u{C}', '\u{85}', '\u{2028}', '\u{2029}']);
    ends.chain([(text.len(), "")]).scan(0, |start, (index, end)| {
        let from = std::mem::replace(start, index + end.len());
        Some(from..from + text[from..index].trim_end_matches('\r').len())
    })
}

/// Latin, Greek, Cyrillic, and the punctuation and symbols that go with them.
fn is_plain(character: char) -> bool {
    matches!(
        character,
        ..'\u{300}' | '\u{370}'..'\u{483}' | '\u{48A}'..'\u{530}' | '\u{1E00}'..'\u{200C}'
            | '\u{2010}'..'\u{2028}' | '\u{202F}'..'\u{2060}' | '\u{20A0}'..'\u{20D0}'
            | '\u{2100}'..'\u{2C00}'
    )
}

fn may_reverse(character: char) -> bool {
    use BidiClass::{AL, AN, R, RLE, RLI, RLO};
    character >= '\u{590}'
        && matches!(unicode_bidi::bidi_class(character), AL | AN | R | RLE | RLI | RLO)
}

/// The bytes of each character as a reader counts them: a letter with its marks, or a whole emoji.
pub(super) fn graphemes(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let offset = range.start;
    text[range].grapheme_indices(true).map(move |(at, one)| offset + at..offset + at + one.len())
}

#[derive(Clone)]
pub(super) struct Run {
    pub range: Range<usize>,
    /// `None` for tabs, and for characters that no face has.
    pub face: Option<u8>,
    pub script: Script,
    pub level: Level,
    pub needs_shaping: bool,
    /// Whether it has letters of a script that is not placed on whole pixels.
    pub is_fractional: bool,
}

/// Replaces `runs` by those of a line.
pub(super) fn find(
    chain: &mut Chain,
    paragraph: &Paragraph<'_>,
    line: Range<usize>,
    runs: &mut Vec<Run>,
) {
    runs.clear();
    for range in graphemes(paragraph.text, line) {
        let grapheme = &paragraph.text[range.clone()];
        let first = grapheme.chars().next().unwrap_or_default();
        let (level, is_single) = (paragraph.level(range.start), first.len_utf8() == range.len());
        let own = unicode::script(first.into());
        let is_neutral = matches!(own, Script::COMMON | Script::INHERITED | Script::UNKNOWN);
        let last = runs.last_mut();
        let script = match &last {
            Some(last) if is_neutral => last.script,
            _ if is_neutral => Script::COMMON,
            _ => own,
        };
        let is_fractional =
            !is_neutral && !matches!(own, Script::LATIN | Script::GREEK | Script::CYRILLIC);

        let usual = chain.own_letter(first).and_then(|letter| letter.glyph).map(|glyph| glyph.0);
        let has_it = |face: &u8| chain.faces[usize::from(*face)].glyph(first).is_some();
        let face = match (Kind::of(first), &last) {
            _ if first.is_control() => None,
            (Kind::Invisible, Some(last)) if grapheme.chars().all(is_invisible) => last.face,
            // A space between two words of one fallback font is that font's.
            (Kind::Space, Some(last)) if is_single && last.is_fractional => {
                last.face.filter(has_it).or(usual)
            }
            _ if is_single && usual.is_some() && first < FIRST_EMOJI => usual,
            _ => face_for(chain, grapheme),
        };
        let needs_shaping =
            is_fractional || level.is_rtl() || !is_single || face != usual && usual.is_some();
        match last {
            Some(last)
                if (last.face, last.level) == (face, level)
                    && [script, Script::COMMON].contains(&last.script) =>
            {
                (last.range.end, last.script) = (range.end, script);
                last.needs_shaping |= needs_shaping;
                last.is_fractional |= is_fractional;
            }
            _ => runs.push(Run { range, face, script, level, needs_shaping, is_fractional }),
        }
    }
}

/// From here on, pictures are in colour unless the text asks otherwise.
const FIRST_EMOJI: char = '\u{1F000}';

/// The first face that has all of a grapheme, or else the first that has its base.
fn face_for(chain: &Chain, grapheme: &str) -> Option<u8> {
    let visible = || grapheme.chars().filter(|&character| !is_invisible(character));
    let base = visible().next()?;
    let composed = visible().map(u32::from).skip(1).try_fold(base.into(), unicode::compose);
    let has_all = |face: &Face| {
        visible().all(|character| has(face, character))
            || composed.and_then(char::from_u32).is_some_and(|whole| face.glyph(whole).is_some())
    };
    let is_emoji = |c: char| c == '\u{FE0F}' || (FIRST_EMOJI..'\u{1FB00}').contains(&c);
    let wants_colors = grapheme
        .contains('\u{FE0E}')
        .then_some(false)
        .or(grapheme.contains(is_emoji).then_some(true));
    let suits =
        |face: &Face| Some(face.scalable().is_some_and(|face| face.has_colors)) == wants_colors;
    let faces = || chain.faces.iter();
    let index = (faces().position(|face| suits(face) && has_all(face)))
        .or_else(|| faces().position(has_all))
        .or_else(|| faces().position(|face| has(face, base)));
    index.map(|index| index as u8)
}

/// Whether a face has a character, or the parts that the shaper makes it of.
fn has(face: &Face, character: char) -> bool {
    let has_code = |code: u32| char::from_u32(code).is_some_and(|part| has(face, part));
    face.glyph(character).is_some()
        || face.scalable().is_some()
            && match unicode::decompose(character.into()) {
                Some(unicode::Decomposed::Pair(base, mark)) => has_code(base) && has_code(mark),
                Some(unicode::Decomposed::Singleton(same)) => has_code(same),
                None => false,
            }
}
