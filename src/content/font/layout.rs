//! Where each glyph of a text goes, and where its lines break.

use glam::Vec2;

use super::face::{Face, Glyph};
use crate::error::{Result, error};

pub(super) struct Layout {
    pub face: Face,
    pub line_spacing: f32,
    pub default_character: Option<char>,
}

/// The pen on one line.
#[derive(Default)]
struct Pen {
    x: f32,
    previous: Option<u16>,
}

impl Layout {
    pub fn new(mut face: Face) -> Self {
        let default_character = ['\u{FFFD}', '?'].into_iter().find(|&c| face.glyph(c).is_some());
        Self { line_spacing: face.line_spacing(), default_character, face }
    }

    /// Moves the pen over `character`, and returns its glyph and where that starts.
    fn advance(&mut self, pen: &mut Pen, character: char) -> Result<Option<(u16, f32)>> {
        if is_invisible(character) {
            return Ok(None);
        }
        let glyph = self.glyph(character)?;
        if let Some(previous) = pen.previous.replace(glyph.id) {
            pen.x += self.face.kerning(previous, glyph.id);
        }
        let start = pen.x;
        pen.x += glyph.advance;
        Ok(Some((glyph.id, start)))
    }

    fn glyph(&mut self, character: char) -> Result<Glyph> {
        let glyph = self.face.glyph(character).or_else(|| self.face.glyph(self.default_character?));
        glyph.ok_or_else(|| {
            let name = describe(character);
            error!(InvalidArgument, "the font has no glyph for {name}, and no default character")
        })
    }

    /// Calls `place` with each glyph and its pen, at the top of the line. Returns the text's size.
    pub fn arrange(&mut self, text: &str, mut place: impl FnMut(u16, Vec2)) -> Result<Vec2> {
        let mut size = Vec2::ZERO;
        if text.is_empty() {
            return Ok(size);
        }
        for line in text.split('\n') {
            let mut pen = Pen::default();
            for character in line.chars() {
                if let Some((id, x)) = self.advance(&mut pen, character)? {
                    place(id, Vec2::new(x, size.y));
                }
            }
            size = Vec2::new(size.x.max(pen.x), size.y + self.line_spacing);
        }
        Ok(size)
    }

    pub fn wrap(&mut self, text: &str, width: f32) -> Result<String> {
        let mut wrapped = String::with_capacity(text.len());
        for (index, paragraph) in text.split('\n').enumerate() {
            if index > 0 {
                wrapped.push('\n');
            }
            let mut rest = paragraph.trim_end_matches('\r');
            while let Some(end) = self.line_end(rest, width)? {
                wrapped.push_str(rest[..end].trim_end_matches(' '));
                rest = rest[end..].trim_start_matches(' ');
                if !rest.is_empty() {
                    wrapped.push('\n');
                }
            }
            wrapped.push_str(rest);
        }
        Ok(wrapped)
    }

    /// Where to end the first line of `paragraph`, or `None` if all of it fits.
    fn line_end(&mut self, paragraph: &str, width: f32) -> Result<Option<usize>> {
        let (mut pen, mut last_break, mut previous) = (Pen::default(), None, ' ');
        for (index, character) in paragraph.char_indices() {
            let first = pen.previous.is_none();
            if (character == ' ' && previous != ' ') || previous == '-' {
                last_break = Some(index);
            }
            let visible = self.advance(&mut pen, character)?.is_some();
            if visible && !first && pen.x > width {
                return Ok(Some(last_break.unwrap_or(index)));
            }
            // Only a hyphen inside a word offers a break; a minus sign does not.
            let is_sign = character == '-' && !previous.is_alphanumeric();
            previous = if is_sign { '+' } else { character };
        }
        Ok(None)
    }
}

/// Carriage returns, soft hyphens, joiners, direction marks, variation selectors and the
/// byte-order mark.
fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\r' | '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}'
            | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}'
    )
}

pub(super) fn describe(character: char) -> String {
    format!("U+{:04X} {character:?}", u32::from(character))
}
