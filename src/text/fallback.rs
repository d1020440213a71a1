//! A font and its fallbacks, and what each character is in them.

use foldhash::HashMap;
use harfrust::Script;
use harfrust::unicode::{Decomposed, decompose};

use super::bitmap::BitmapFace;
use super::scalable::ScalableFace;
use super::unicode::{Presentation, is_glue, is_ignorable, is_invisible, own_script};
use crate::error::{Result, ensure, error};

const MAX_FACES: usize = 255;
/// The cache starts again at this many characters, so that no text can grow it without bound.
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

    /// The character, or another with the same shape, that this face has a glyph for.
    pub fn spelling(&self, character: char) -> Option<char> {
        const HYPHENS: [char; 3] = ['\u{2010}', '-', '\u{2011}'];
        let has = |&character: &char| self.glyph(character).is_some();
        if has(&character) {
            Some(character)
        } else if HYPHENS.contains(&character) {
            HYPHENS.into_iter().find(has)
        } else if let Some(Decomposed::Singleton(same)) = decompose(character.into()) {
            self.spelling(char::from_u32(same)?)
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
            _ if character.is_whitespace() && !is_glue(character) => Self::Space,
            _ => Self::Ink,
        }
    }
}

/// A character on its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Letter {
    pub kind: Kind,
    /// `None` for a character that many scripts share.
    pub script: Option<Script>,
    /// The face and the glyph, if there is one.
    pub glyph: Option<(u8, u32)>,
    /// From the pen to the glyph.
    pub bearing: f32,
    pub advance: f32,
}

pub(super) struct FallbackChain {
    pub faces: Vec<Face>,
    pub size: f32,
    pub default_character: Option<char>,
    /// `None` for a character that needs a glyph and has none.
    letters: HashMap<char, Option<Letter>>,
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

    /// A face that is known to be scalable.
    pub fn scalable(&self, index: u8) -> &ScalableFace {
        self.faces[usize::from(index)]
            .scalable()
            .expect("only a scalable face is shaped or rasterised")
    }

    pub fn contains(&self, character: char) -> bool {
        self.faces.iter().any(|face| face.glyph(character).is_some())
    }

    /// The character, or else what stands in for it.
    #[inline]
    pub fn letter(&mut self, character: char) -> Result<Letter> {
        self.own_letter(character).map_or_else(|| self.stand_in(character), Ok)
    }

    pub fn stand_in(&mut self, missing: char) -> Result<Letter> {
        let letter = self.default_character.and_then(|default| {
            let alike = look_alike(missing).and_then(|alike| self.own_letter(alike));
            alike.or_else(|| self.own_letter(default))
        });
        letter.map(|letter| Letter { kind: Kind::Ink, ..letter }).ok_or_else(|| {
            let name = describe(missing);
            error!(InvalidArgument, "the font has no glyph for {name}, and no default character")
        })
    }

    #[inline]
    pub fn own_letter(&mut self, character: char) -> Option<Letter> {
        self.letters.get(&character).copied().unwrap_or_else(|| self.learn(character))
    }

    #[cold]
    fn learn(&mut self, character: char) -> Option<Letter> {
        let kind = Kind::of(character);
        let blank =
            |advance: f32| Letter { kind, script: None, glyph: None, bearing: 0.0, advance };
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

    fn find(&self, character: char) -> Option<Letter> {
        let presentation = Presentation::of(character.encode_utf8(&mut [0; 4]));
        let index = self.choose(presentation, |face| face.spelling(character).is_some())?;
        let face = &self.faces[usize::from(index)];
        let id = face.glyph(face.spelling(character)?)?;
        let (bearing, advance) = match face {
            Face::Scalable(face) => (0.0, face.whole_advance(face.advance(id))),
            Face::Bitmap(face) => {
                let glyph = &face.glyphs[id as usize];
                (glyph.left_bearing, glyph.left_bearing + glyph.width + glyph.right_bearing)
            }
        };
        let (kind, script) = (Kind::of(character), own_script(character));
        Some(Letter { kind, script, glyph: Some((index, id)), bearing, advance })
    }

    /// The first face that serves and suits a presentation, or else the first that serves.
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

    /// The width of white space that no face has.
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

/// What a typewriter has for the punctuation that word processors put in its place.
fn look_alike(character: char) -> Option<char> {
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
