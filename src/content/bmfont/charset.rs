//! Windows charsets. A font's character ids are bytes in one of these, unless it was exported as Unicode.

use read_fonts::tables::name::MacRomanMapping;
use yore::CodePage;
use yore::code_pages::{
    CP437, CP874, CP1250, CP1251, CP1252, CP1253, CP1254, CP1255, CP1256, CP1257, CP1258,
};

use crate::error::{Result, bail};

/// Each charset's name in the text and XML formats, and its number in the binary format.
const NAMES: [(&str, u8); 19] = [
    ("ANSI", 0),
    ("DEFAULT", 1),
    ("SYMBOL", 2),
    ("MAC", 77),
    ("SHIFTJIS", 128),
    ("HANGUL", 129),
    ("JOHAB", 130),
    ("GB2312", 134),
    ("CHINESEBIG5", 136),
    ("GREEK", 161),
    ("TURKISH", 162),
    ("VIETNAMESE", 163),
    ("HEBREW", 177),
    ("ARABIC", 178),
    ("BALTIC", 186),
    ("RUSSIAN", 204),
    ("THAI", 222),
    ("EASTEUROPE", 238),
    ("OEM", 255),
];

#[derive(Clone, Copy)]
pub(super) struct Charset(pub u8);

impl Charset {
    /// Other tools leave the name empty, or write a list of their characters there.
    pub fn named(name: &str) -> Option<Self> {
        let known = NAMES.iter().find(|known| known.0.eq_ignore_ascii_case(name));
        known.map(|known| known.1).or_else(|| name.parse().ok()).map(Self)
    }

    /// Returns `None` for a byte that is not a character by itself.
    pub fn decode(self, byte: u8) -> Result<Option<char>> {
        if byte.is_ascii() {
            return Ok(Some(byte.into()));
        }
        let name = NAMES.iter().find(|known| known.1 == self.0).map(|known| known.0);
        let page: &dyn CodePage = match name {
            // DEFAULT and OEM depend on the machine that made the font. These are the usual ones.
            Some("ANSI" | "DEFAULT") => &CP1252,
            Some("OEM") => &CP437,
            Some("EASTEUROPE") => &CP1250,
            Some("RUSSIAN") => &CP1251,
            Some("GREEK") => &CP1253,
            Some("TURKISH") => &CP1254,
            Some("HEBREW") => &CP1255,
            Some("ARABIC") => &CP1256,
            Some("BALTIC") => &CP1257,
            Some("VIETNAMESE") => &CP1258,
            Some("THAI") => &CP874,
            Some("MAC") => return Ok(Some(MacRomanMapping.decode(byte))),
            // Symbol glyphs have no Unicode characters, so a game addresses them by number.
            Some("SYMBOL") => return Ok(Some(byte.into())),
            // Unicode has the half-width katakana in the same order.
            Some("SHIFTJIS") => {
                return Ok(('｡'..='ﾟ').zip(0xA1..).find(|pair| pair.1 == byte).map(|pair| pair.0));
            }
            Some("GB2312") => return Ok((byte == 0x80).then_some('€')),
            // In the other East Asian charsets, this is the lead byte of a double-byte character.
            Some(_) => return Ok(None),
            None => bail!(
                Content,
                "character id {byte} is in charset {}, which is unknown; export the font as Unicode",
                self.0
            ),
        };
        Ok(page.decode(&[byte]).ok().and_then(|text| text.chars().next()))
    }
}
