//! A font with its fallbacks, and the lookup of characters in them.

use foldhash::HashMap;
use harfrust::Script;
use harfrust::unicode::{Decomposed, decompose};

use super::bitmap::BitmapFace;
use super::scalable::ScalableFace;
use super::unicode::{Presentation, is_ignorable, is_invisible, is_non_breaking, own_script};
use crate::error::{Result, ensure, error};

const MAX_FACES: usize = 255;
/// The cache is cleared at this many characters, so that no text can grow it without bound.
const MAX_CACHED: usize = 1 << 16;

pub(super) enum Face {
    Scalable(ScalableFace),
    Bitmap(BitmapFace),
}

impl Face {
    pub fn glyph(&self, character: char) -> Option<u32> {
        match self {
            Self::Scalable(face) => face.glyph(character),
            Self::Bitmap(face) => face.ids.get(&character).copied(),
        }
    }

    /// The character itself, or else an equivalent one, if this face has a glyph for it.
    pub fn equivalent(&self, character: char) -> Option<char> {
        const HYPHENS: [char; 3] = ['\u{2010}', '-', '\u{2011}'];
        let has = |&character: &char| self.glyph(character).is_some();
        if has(&character) {
            Some(character)
        } else if HYPHENS.contains(&character) {
            HYPHENS.into_iter().find(has)
        } else if let Some(Decomposed::Singleton(same)) = decompose(character.into()) {
            self.equivalent(char::from_u32(same)?)
        } else {
            None
        }
    }

    fn has_colors(&self) -> bool {
        self.scalable().is_some_and(|face| face.has_colors)
    }

    pub fn scalable(&self) -> Option<&ScalableFace> {
        match self {
            Self::Scalable(face) => Some(face),
            Self::Bitmap(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Ink,
    /// White space that hangs at the end of a wrapped line.
    Space,
    Tab,
    Invisible,
}

impl Kind {
    pub fn of(character: char) -> Self {
        match character {
            '\t' => Self::Tab,
            _ if is_invisible(character) => Self::Invisible,
            _ if character.is_whitespace() && !is_non_breaking(character) => Self::Space,
            _ => Self::Ink,
        }
    }
}

/// A character's glyph and metrics, without shaping.
#[derive(Clone, Copy, Debug)]
pub(super) struct CharGlyph {
    pub kind: Kind,
    /// `None` for a character that many scripts share.
    pub script: Option<Script>,
    /// The face index and the glyph ID, if there is a glyph.
    pub glyph: Option<(u8, u32)>,
    /// The left side bearing: the offset from the pen to the glyph.
    pub bearing: f32,
    pub advance: f32,
}

pub(super) struct FallbackChain {
    pub faces: Vec<Face>,
    pub size: f32,
    pub default_character: Option<char>,
    /// `None` for a character that needs a glyph and has none.
    letters: HashMap<char, Option<CharGlyph>>,
}

impl FallbackChain {
    pub fn new(face: Face, size: f32) -> Self {
        Self { faces: vec![face], size, default_character: None, letters: HashMap::default() }
    }

    pub fn add(&mut self, face: Face) -> Result<()> {
        let most = MAX_FACES - 1;
        ensure!(self.faces.len() < MAX_FACES, OutOfRange, "a font has at most {most} fallbacks");
        self.faces.push(face);
        self.letters.clear();
        Ok(())
    }

    /// The face at `index`, which must be scalable.
    pub fn scalable(&self, index: u8) -> &ScalableFace {
        self.faces[usize::from(index)]
            .scalable()
            .expect("only a scalable face is shaped or rasterised")
    }

    pub fn contains(&self, character: char) -> bool {
        self.faces.iter().any(|face| face.glyph(character).is_some())
    }

    /// Looks up a character, or its replacement if it is missing.
    #[inline]
    pub fn letter(&mut self, character: char) -> Result<CharGlyph> {
        self.own_letter(character).map_or_else(|| self.replacement(character), Ok)
    }

    pub fn replacement(&mut self, missing: char) -> Result<CharGlyph> {
        let letter = self.default_character.and_then(|default| {
            let alike = ascii_equivalent(missing).and_then(|alike| self.own_letter(alike));
            alike.or_else(|| self.own_letter(default))
        });
        letter.map(|letter| CharGlyph { kind: Kind::Ink, ..letter }).ok_or_else(|| {
            let name = describe(missing);
            error!(InvalidArgument, "the font has no glyph for {name}, and no default character")
        })
    }

    #[inline]
    pub fn own_letter(&mut self, character: char) -> Option<CharGlyph> {
        self.letters.get(&character).copied().unwrap_or_else(|| self.resolve_and_cache(character))
    }

    #[cold]
    fn resolve_and_cache(&mut self, character: char) -> Option<CharGlyph> {
        let kind = Kind::of(character);
        let blank =
            |advance: f32| CharGlyph { kind, script: None, glyph: None, bearing: 0.0, advance };
        let letter = match kind {
            Kind::Tab | Kind::Invisible => Some(blank(0.0)),
            _ => self.find(character).or_else(|| match character {
                _ if character.is_whitespace() => Some(blank(self.blank_width(character))),
                _ => is_ignorable(character).then(|| blank(0.0)),
            }),
        };
        if self.letters.len() >= MAX_CACHED {
            self.letters.clear();
        }
        self.letters.insert(character, letter);
        letter
    }

    fn find(&self, character: char) -> Option<CharGlyph> {
        let presentation = Presentation::of(character.encode_utf8(&mut [0; 4]));
        let index = self.choose(presentation, |face| face.equivalent(character).is_some())?;
        let face = &self.faces[usize::from(index)];
        let id = face.glyph(face.equivalent(character)?)?;
        let (bearing, advance) = match face {
            Face::Scalable(face) => (0.0, face.whole_advance(face.advance(id))),
            Face::Bitmap(face) => {
                let glyph = &face.glyphs[id as usize];
                (glyph.left_bearing, glyph.left_bearing + glyph.width + glyph.right_bearing)
            }
        };
        let (kind, script) = (Kind::of(character), own_script(character));
        Some(CharGlyph { kind, script, glyph: Some((index, id)), bearing, advance })
    }

    /// The first face for which `serves` is true and that matches `presentation`, or else the first for which
    /// `serves` is true.
    pub fn choose(&self, presentation: Presentation, serves: impl Fn(&Face) -> bool) -> Option<u8> {
        let suits = |&(index, face): &(u8, &Face)| match presentation {
            Presentation::Any => true,
            Presentation::TextByDefault => index == 0 || !face.has_colors(),
            Presentation::Text => !face.has_colors(),
            Presentation::Emoji => face.has_colors(),
        };
        let serving = || (0..=u8::MAX).zip(&self.faces).filter(|pair| serves(pair.1));
        serving().find(suits).or_else(|| serving().next()).map(|pair| pair.0)
    }

    /// The width of a white space character that no face has.
    pub fn blank_width(&self, character: char) -> f32 {
        let like = |other: char| {
            self.find(other).map_or((self.size / 4.0).round(), |letter| letter.advance)
        };
        let ems = match character {
            '\u{2001}' | '\u{2003}' | '\u{3000}' => 1.0,
            '\u{2000}' | '\u{2002}' => 0.5,
            '\u{2004}' => 1.0 / 3.0,
            '\u{2005}' | '\u{205F}' => 0.25,
            '\u{2006}' | '\u{2009}' | '\u{202F}' => 1.0 / 6.0,
            '\u{200A}' => 1.0 / 16.0,
            '\u{2007}' => return like('0'),
            '\u{2008}' => return like('.'),
            _ => return like(' '),
        };
        (self.size * ems).round()
    }

    #[inline]
    pub fn kerning(&mut self, script: Script, first: (u8, u32), second: (u8, u32)) -> f32 {
        match &mut self.faces[usize::from(first.0)] {
            _ if first.0 != second.0 => 0.0,
            Face::Scalable(face) => face.kerning(script, first.1, second.1),
            Face::Bitmap(face) => face.kerning.get(&(first.1, second.1)).copied().unwrap_or(0.0),
        }
    }
}

/// The ASCII equivalent of a typographic dash or quotation mark.
fn ascii_equivalent(character: char) -> Option<char> {
    match character {
        '‒' | '–' | '—' | '―' | '−' => Some('-'),
        '‘' | '’' | 'ʼ' | '′' => Some('\''),
        '“' | '”' | '„' | '″' => Some('"'),
        _ => None,
    }
}

pub(super) fn describe(character: char) -> String {
    format!("U+{:04X} {character:?}", u32::from(character))
}
