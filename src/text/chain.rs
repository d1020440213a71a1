//! A font and its fallbacks, and what each character is in them.

use foldhash::HashMap;

use super::bitmap::BitmapFace;
use super::scalable::ScalableFace;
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
            '\u{A0}' | '\u{2007}' | '\u{202F}' => Self::Ink,
            _ if is_invisible(character) => Self::Invisible,
            _ if character.is_whitespace() => Self::Space,
            _ => Self::Ink,
        }
    }
}

/// A character on its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Letter {
    pub kind: Kind,
    /// The face and the glyph, if there is one.
    pub glyph: Option<(u8, u32)>,
    /// From the pen to the glyph.
    pub bearing: f32,
    pub advance: f32,
}

pub(super) struct Chain {
    pub faces: Vec<Face>,
    pub size: f32,
    pub default_character: Option<char>,
    /// `None` for a character that needs a glyph and has none.
    letters: HashMap<char, Option<Letter>>,
}

impl Chain {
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

    pub fn contains(&self, character: char) -> bool {
        self.faces.iter().any(|face| face.glyph(character).is_some())
    }

    /// The character, or else what stands in for it.
    #[inline]
    pub fn letter(&mut self, character: char) -> Result<Letter> {
        self.own_letter(character).map_or_else(|| self.stand_in(character), Ok)
    }

    pub fn stand_in(&mut self, missing: char) -> Result<Letter> {
        let letter = self.default_character.and_then(|character| self.own_letter(character));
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
        let blank = |advance: f32| Letter { kind, glyph: None, bearing: 0.0, advance };
        let letter = match kind {
            Kind::Tab | Kind::Invisible => Some(blank(0.0)),
            _ => self
                .find(character)
                .or_else(|| character.is_whitespace().then(|| blank(self.blank_width(character)))),
        };
        if self.letters.len() >= MAX_CACHED {
            self.letters.clear();
        }
        self.letters.insert(character, letter);
        letter
    }

    fn find(&self, character: char) -> Option<Letter> {
        (0..).zip(&self.faces).find_map(|(index, face)| {
            let id = face.glyph(character)?;
            let (bearing, advance) = match face {
                Face::Scalable(face) => (0.0, face.whole_pixels(face.advance(id))),
                Face::Bitmap(face) => {
                    let glyph = &face.glyphs[id as usize];
                    (glyph.left_bearing, glyph.left_bearing + glyph.width + glyph.right_bearing)
                }
            };
            Some(Letter { kind: Kind::of(character), glyph: Some((index, id)), bearing, advance })
        })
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
    pub fn kerning(&mut self, first: (u8, u32), second: (u8, u32)) -> f32 {
        match &mut self.faces[usize::from(first.0)] {
            _ if first.0 != second.0 => 0.0,
            Face::Scalable(face) => face.kerning(first.1, second.1),
            Face::Bitmap(face) => face.kerning.get(&(first.1, second.1)).copied().unwrap_or(0.0),
        }
    }
}

/// Carriage returns, soft hyphens, joiners, direction marks, variation selectors, tags and the
/// byte-order mark.
pub(super) fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\r' | '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{17B4}' | '\u{17B5}' | '\u{180B}'..='\u{180F}'
            | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}'
            | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{E0000}'..='\u{E0FFF}'
    )
}

pub(super) fn describe(character: char) -> String {
    format!("U+{:04X} {character:?}", u32::from(character))
}
