//! Unicode character properties. All of them come from other crates' tables.

use std::sync::LazyLock;

use harfrust::Script;
use regex_syntax::hir::{Class, ClassUnicode, HirKind};
use unicode_bidi::BidiClass;
use unicode_linebreak::{BreakClass, break_property};

const TEXT_SELECTOR: char = '\u{FE0E}';
const EMOJI_SELECTOR: char = '\u{FE0F}';
const KEYCAP: char = '\u{20E3}';

/// The set of characters that have certain binary properties.
struct Set(ClassUnicode);

impl Set {
    fn new(properties: &str) -> Self {
        match regex_syntax::parse(properties).map(|set| set.into_kind()) {
            Ok(HirKind::Class(Class::Unicode(set))) => Self(set),
            other => unreachable!("{properties} is not a set of characters: {other:?}"),
        }
    }

    fn contains(&self, character: char) -> bool {
        let ranges = self.0.ranges();
        let index = ranges.partition_point(|range| range.end() < character);
        ranges.get(index).is_some_and(|range| range.start() <= character)
    }
}

static IGNORABLE: LazyLock<Set> = LazyLock::new(|| Set::new(r"\p{Default_Ignorable_Code_Point}"));
static EMOJI: LazyLock<Set> = LazyLock::new(|| Set::new(r"\p{Emoji}"));
static EMOJI_PRESENTATION: LazyLock<Set> = LazyLock::new(|| Set::new(r"\p{Emoji_Presentation}"));
/// The characters that may change their neighbours' glyphs.
static CONTEXTUAL: LazyLock<Set> = LazyLock::new(|| {
    Set::new(r"[\p{Grapheme_Extend}\p{Default_Ignorable_Code_Point}\p{Emoji_Presentation}]")
});

/// Whether a character is default-ignorable, and so is skipped if no font has it.
pub(super) fn is_ignorable(character: char) -> bool {
    !character.is_ascii() && IGNORABLE.contains(character)
}

/// Whether a character has zero width in any font, like joiners, direction marks and variation selectors. The
/// Hangul fillers are ignorable too, but they are letters, and fonts give them a width.
pub(super) fn is_invisible(character: char) -> bool {
    character == '\r' || is_ignorable(character) && !character.is_alphabetic()
}

/// Whether a character forbids a line break on either side.
pub(super) fn is_non_breaking(character: char) -> bool {
    break_property(character.into()) == BreakClass::NonBreakingGlue
}

/// Whether a character is a mandatory line break. A carriage return is not, as in XNA.
#[inline]
pub(crate) fn is_line_end(character: char) -> bool {
    use BreakClass::{LineFeed, Mandatory, NextLine};
    !matches!(character, ' '..='~')
        && character.is_whitespace()
        && matches!(break_property(character.into()), LineFeed | Mandatory | NextLine)
}

/// A character's script, or `None` for a script-neutral one, such as a digit, punctuation or a combining mark.
pub(super) fn own_script(character: char) -> Option<Script> {
    Some(harfrust::unicode::script(character.into()))
        .filter(|&script| !matches!(script, Script::COMMON | Script::INHERITED | Script::UNKNOWN))
}

/// The scripts that are laid out without shaping, on whole pixels.
pub(super) const PLAIN_SCRIPTS: [Script; 3] = [Script::LATIN, Script::GREEK, Script::CYRILLIC];

/// Whether a character maps to one glyph in any context, and is left to right.
pub(super) fn is_plain(character: char) -> bool {
    character.is_ascii()
        || !CONTEXTUAL.contains(character)
            && own_script(character)
                .map_or_else(|| !may_be_rtl(character), |script| PLAIN_SCRIPTS.contains(&script))
}

pub(super) fn may_be_rtl(character: char) -> bool {
    use BidiClass::{AL, AN, R, RLE, RLI, RLO};
    !character.is_ascii()
        && matches!(unicode_bidi::bidi_class(character), AL | AN | R | RLE | RLI | RLO)
}

/// Whether a script's letters are connected, either cursively or by a headline.
pub(super) fn is_joined(script: Script) -> bool {
    [
        Script::ADLAM,
        Script::ARABIC,
        Script::BENGALI,
        Script::CHORASMIAN,
        Script::DEVANAGARI,
        Script::GURMUKHI,
        Script::HANIFI_ROHINGYA,
        Script::MANDAIC,
        Script::MANICHAEAN,
        Script::MODI,
        Script::MONGOLIAN,
        Script::NKO,
        Script::OGHAM,
        Script::OLD_UYGHUR,
        Script::PHAGS_PA,
        Script::PSALTER_PAHLAVI,
        Script::SHARADA,
        Script::SOGDIAN,
        Script::SYLOTI_NAGRI,
        Script::SYRIAC,
        Script::TIRHUTA,
    ]
    .contains(&script)
}

/// Whether a grapheme cluster wants text or emoji presentation, by Unicode's UTS #51.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Presentation {
    /// It has only one presentation.
    Any,
    /// Emoji fonts have it too, like digits, the space and ©, but it is text unless a variation selector follows.
    TextByDefault,
    Text,
    Emoji,
}

impl Presentation {
    pub fn of(grapheme: &str) -> Self {
        let mut rest = grapheme.chars();
        let base = rest.next().unwrap_or_default();
        let makes_emoji = |c: char| matches!(c, EMOJI_SELECTOR | KEYCAP) || EMOJI.contains(c);
        match rest.as_str() {
            _ if base.is_whitespace() => Self::TextByDefault,
            rest if rest.starts_with(TEXT_SELECTOR) => Self::Text,
            rest if rest.starts_with(EMOJI_SELECTOR) => Self::Emoji,
            _ if !EMOJI.contains(base) => Self::Any,
            rest if EMOJI_PRESENTATION.contains(base) || rest.contains(makes_emoji) => Self::Emoji,
            _ => Self::TextByDefault,
        }
    }
}
