//! Parses the three BMFont formats: text, XML and binary.

use std::str::FromStr;

use glam::vec2;

use super::charset::Charset;
use super::ink::{ChannelContent, Channels};
use crate::content::xml;
use crate::error::{Result, bail, ensure, error};
use crate::file;
use crate::graphics::Rectangle;
use crate::text::{BitmapGlyph, MAX_GLYPHS, MAX_KERNING_PAIRS, MAX_PAGES};

/// The character that stands for BMFont's fallback glyph, id -1. It is a noncharacter, so no text contains it.
pub(super) const INVALID: char = '\u{FFFF}';

#[derive(Default)]
pub(super) struct Description {
    pub size: f32,
    pub line_height: Option<f32>,
    pub base: Option<f32>,
    /// The id and the file of each page.
    pub pages: Vec<(usize, String)>,
    /// Each glyph, with its page's id in `page`, and its channel mask.
    pub glyphs: Vec<(BitmapGlyph, u8)>,
    pub kerning: Vec<(char, char, f32)>,
    pub channels: Channels,
    /// The charset of the character ids, or `None` for Unicode.
    charset: Option<Charset>,
}

pub(super) fn parse(bytes: &[u8]) -> Result<Description> {
    file::check_content(bytes)?;
    let mut font = Description::default();
    if let Some(blocks) = bytes.strip_prefix(b"BMF") {
        font.read_binary(blocks)?;
    } else {
        ensure!(
            !matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]),
            Content,
            "the file is UTF-16; save it as UTF-8"
        );
        // BMFont writes a face's name in the system's code page.
        let text = String::from_utf8_lossy(bytes);
        let text = text.trim_start_matches('\u{FEFF}');
        if text.trim_start().starts_with('<') {
            font.read_xml(text)
        } else {
            font.read_text(text)
        }?;
    }
    ensure!(
        font.line_height.is_some(),
        Content,
        "this is not a BMFont file, or it lacks its `common` part"
    );
    font.decode_ids().map(|()| font)
}

/// Converts an id to a character, if it is valid. Tools write -1 either signed or unsigned.
fn character(id: i64) -> Option<char> {
    if id == -1 || id == i64::from(u32::MAX) {
        Some(INVALID)
    } else {
        char::from_u32(id.try_into().ok()?)
    }
}

/// BMFont writes the names of a face and its pages into XML unescaped, such as "Black & White".
fn with_escaped_ampersands(xml: &str) -> String {
    let mut parts = xml.split('&');
    let mut escaped = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_reference =
            ["#", "amp;", "lt;", "gt;", "quot;", "apos;"].iter().any(|name| part.starts_with(name));
        escaped.extend([if is_reference { "&" } else { "&amp;" }, part]);
    }
    escaped
}

/// The attributes of one tag.
struct Fields<'a>(Vec<(&'a str, &'a str)>);

impl Fields<'_> {
    fn text(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|field| field.0.eq_ignore_ascii_case(key)).map(|field| field.1)
    }

    fn get<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        let parse = |value: &str| {
            value.parse().map_err(|_| {
                error!(Content, "{key}={value:?} is not a valid number for that field")
            })
        };
        self.text(key).map(parse).transpose()
    }

    fn need<T: FromStr>(&self, key: &str) -> Result<T> {
        self.get(key)?.ok_or_else(|| error!(Content, "`{key}` is missing"))
    }
}

impl Description {
    fn read_text(&mut self, text: &str) -> Result<()> {
        let mut declared = 0;
        for (number, line) in
            (1..).zip(text.split_terminator('\n').flat_map(|line| line.trim_end().split('\r')))
        {
            let (tag, mut rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line, ""));
            let mut fields = Fields(Vec::new());
            while let Some((key, value)) = rest.split_once('=') {
                let (value, after) = match value.strip_prefix('"') {
                    // Tools do not escape quotes, so only one before a space ends a value.
                    Some(quoted) => {
                        let is_end = |&at: &usize| {
                            quoted[at + 1..].chars().next().is_none_or(char::is_whitespace)
                        };
                        let end = quoted.match_indices('"').map(|found| found.0).find(is_end);
                        end.map_or((quoted, ""), |end| (&quoted[..end], &quoted[end + 1..]))
                    }
                    None => value
                        .trim_start()
                        .split_once(char::is_whitespace)
                        .unwrap_or((value.trim_start(), "")),
                };
                fields.0.push((key.split_whitespace().next_back().unwrap_or_default(), value));
                rest = after;
            }
            if tag.eq_ignore_ascii_case("chars") {
                declared = fields.get("count").ok().flatten().unwrap_or(0);
            }
            self.read_tag(tag, &fields).map_err(|e| e.about(format_args!("line {number}")))?;
        }
        // Some tools miscount, so this cannot be an error.
        if self.glyphs.len() + 1 < declared {
            log::warn!("a BMFont file declares {declared} glyphs, but has {}", self.glyphs.len());
        }
        Ok(())
    }

    fn read_xml(&mut self, text: &str) -> Result<()> {
        let text = with_escaped_ampersands(text);
        let document = xml::parse(&text)?;
        for node in document.descendants() {
            let fields =
                Fields(node.attributes().map(|field| (field.name(), field.value())).collect());
            self.read_tag(node.tag_name().name(), &fields).map_err(|e| {
                e.about(format_args!("line {}", document.text_pos_at(node.range().start).row))
            })?;
        }
        Ok(())
    }

    fn read_tag(&mut self, tag: &str, fields: &Fields<'_>) -> Result<()> {
        match tag.to_ascii_lowercase().as_str() {
            "info" => {
                self.size = fields.get("size")?.unwrap_or(0.0);
                let is_unicode = fields.text("unicode").is_some_and(|flag| flag != "0");
                self.charset =
                    fields.text("charset").filter(|_| !is_unicode).and_then(Charset::named);
                self.channels.has_outline = fields.get("outline").ok().flatten() > Some(0.0);
            }
            "common" => {
                (self.line_height, self.base) =
                    (Some(fields.need("lineHeight")?), fields.get("base")?);
                self.set_contents(
                    ["redChnl", "greenChnl", "blueChnl", "alphaChnl"]
                        .map(|key| fields.get(key).ok().flatten()),
                );
            }
            "page" => self.pages.push((fields.need("id")?, fields.need("file")?)),
            "char" => {
                let [x, y, width, height] =
                    ["x", "y", "width", "height"].map(|key| fields.need(key));
                let lengths =
                    [fields.need("xoffset")?, fields.need("yoffset")?, fields.need("xadvance")?];
                let (page, channels) =
                    (fields.get("page")?.unwrap_or(0), fields.get("chnl")?.unwrap_or(15));
                self.add_glyph(
                    fields.need("id")?,
                    Rectangle::new(x?, y?, width?, height?),
                    lengths,
                    page,
                    channels,
                );
            }
            "kerning" => {
                self.add_pair(fields.need("first")?, fields.need("second")?, fields.need("amount")?)
            }
            _ => {}
        }
        self.check_counts()
    }

    fn read_binary(&mut self, bytes: &[u8]) -> Result<()> {
        let Some((&version, mut rest)) = bytes.split_first() else {
            bail!(Content, "the file is truncated")
        };
        ensure!(
            version == 3,
            Content,
            "this is version {version} of BMFont's binary format; only 3 is supported"
        );
        let short = |bytes: &[u8], at: usize| i16::from_le_bytes([bytes[at], bytes[at + 1]]);
        let id =
            |bytes: &[u8], at: usize| u32::from_le_bytes(std::array::from_fn(|i| bytes[at + i]));
        while let Some(&kind) = rest.first() {
            let block =
                rest.get(5..).and_then(|after| after.split_at_checked(id(rest, 1) as usize));
            let Some((block, after)) = block else {
                bail!(Content, "the file is truncated in its block {kind}")
            };
            rest = after;
            match (kind, block.len()) {
                (1, 2..) => {
                    self.size = short(block, 0).into();
                    // BMFont counts the bits from the highest, and other tools from the lowest.
                    let is_unicode = block.get(2).is_some_and(|flags| flags & 0b0100_0010 != 0);
                    self.charset = block.get(3).copied().filter(|_| !is_unicode).map(Charset);
                    self.channels.has_outline = block.get(13) > Some(&0);
                }
                (2, 4..) => {
                    (self.line_height, self.base) =
                        (Some(short(block, 0).into()), Some(short(block, 2).into()));
                    self.set_contents([12, 13, 14, 11].map(|at| block.get(at).copied()));
                }
                (3, _) => {
                    let names = block.split(|&byte| byte == 0).filter(|name| !name.is_empty());
                    let names = names
                        .take(MAX_PAGES + 1)
                        .map(|name| String::from_utf8_lossy(name).into_owned());
                    self.pages = names.enumerate().collect();
                }
                (4, length) if length % 20 == 0 => {
                    for glyph in block.chunks(20).take(MAX_GLYPHS + 1) {
                        let [x, y, width, height] =
                            [4, 6, 8, 10].map(|at| i32::from(short(glyph, at) as u16));
                        let lengths = [12, 14, 16].map(|at| short(glyph, at).into());
                        let source = Rectangle::new(x, y, width, height);
                        self.add_glyph(
                            id(glyph, 0).into(),
                            source,
                            lengths,
                            glyph[18].into(),
                            glyph[19],
                        );
                    }
                }
                (5, length) if length % 10 == 0 => {
                    for pair in block.chunks(10).take(MAX_KERNING_PAIRS + 1) {
                        self.add_pair(
                            id(pair, 0).into(),
                            id(pair, 4).into(),
                            short(pair, 8).into(),
                        );
                    }
                }
                (_, length) => {
                    bail!(Content, "its block {kind} of {length} bytes is not one of BMFont's")
                }
            }
            self.check_counts()?;
        }
        Ok(())
    }

    fn set_contents(&mut self, numbers: [Option<u8>; 4]) {
        if let [Some(r), Some(g), Some(b), Some(a)] =
            numbers.map(|n| ChannelContent::from_number(n?))
        {
            self.channels.contents = Some([r, g, b, a]);
        }
    }

    /// Converts ids in a legacy charset to Unicode characters.
    fn decode_ids(&mut self) -> Result<()> {
        // Some tools declare a charset but write Unicode anyway.
        let is_byte = |character: char| character == INVALID || u8::try_from(character).is_ok();
        let are_bytes = self.glyphs.iter().all(|glyph| is_byte(glyph.0.character));
        let Some(charset) = self.charset.filter(|_| are_bytes) else { return Ok(()) };
        let decode = |id: char| u8::try_from(id).map_or(Ok(Some(id)), |byte| charset.decode(byte));
        for (glyph, channels) in std::mem::take(&mut self.glyphs) {
            let character = decode(glyph.character)?;
            self.glyphs
                .extend(character.map(|character| (BitmapGlyph { character, ..glyph }, channels)));
        }
        for (first, second, amount) in std::mem::take(&mut self.kerning) {
            self.kerning.extend(decode(first)?.zip(decode(second)?).map(|(a, b)| (a, b, amount)));
        }
        Ok(())
    }

    fn add_glyph(
        &mut self,
        id: i64,
        source: Rectangle,
        [x, y, advance]: [f32; 3],
        page: usize,
        channels: u8,
    ) {
        if let Some(character) = character(id) {
            let glyph = BitmapGlyph {
                page,
                offset: vec2(x, y),
                width: advance,
                ..BitmapGlyph::new(character, source)
            };
            self.glyphs.push((glyph, channels));
        }
    }

    fn add_pair(&mut self, first: i64, second: i64, amount: f32) {
        self.kerning.extend(character(first).zip(character(second)).map(|(a, b)| (a, b, amount)));
    }

    fn check_counts(&self) -> Result<()> {
        crate::text::check_counts(self.pages.len(), self.glyphs.len(), self.kerning.len())
    }
}
