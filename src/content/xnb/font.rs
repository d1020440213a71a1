//! `SpriteFont`.

use glam::Vec3;

use super::input::XnbInput;
use super::object::XnbValue;
use crate::content::texture::TextureData;
use crate::error::{Error, Result, ensure};
use crate::graphics::{GraphicsDevice, Rectangle};
use crate::text::font::SpriteFont;
use crate::text::{BitmapFont, BitmapGlyph, check_counts};

#[derive(Clone)]
pub(in crate::content) struct FontData {
    pub texture: TextureData,
    glyphs: Vec<BitmapGlyph>,
    line_spacing: i32,
    spacing: f32,
    default_character: Option<char>,
}

impl XnbValue for FontData {}

pub(super) fn read(input: &mut XnbInput<'_>) -> Result<FontData> {
    let texture: TextureData = input.object()?;
    let (sources, croppings): (Vec<Rectangle>, Vec<Rectangle>) = (input.object()?, input.object()?);
    let characters: Vec<char> = input.object()?;
    let (line_spacing, spacing) = (input.read()?, input.read()?);
    let widths: Vec<Vec3> = input.object()?;
    let default_character = input.read::<bool>()?.then(|| input.read()).transpose()?;
    let counts = [sources.len(), croppings.len(), characters.len(), widths.len()];
    ensure!(counts == [counts[0]; 4], Content, "the font's lists differ in length: {counts:?}");
    check_counts(1, counts[0], 0)?;
    let glyph = |index: usize| BitmapGlyph {
        offset: croppings[index].position().as_vec2(),
        left_bearing: widths[index].x,
        width: widths[index].y,
        right_bearing: widths[index].z,
        height: croppings[index].height as f32,
        ..BitmapGlyph::new(characters[index], sources[index])
    };
    let glyphs = (0..counts[0]).map(glyph).collect();
    Ok(FontData { texture, glyphs, line_spacing, spacing, default_character })
}

impl FontData {
    pub fn upload(self, device: &mut GraphicsDevice) -> Result<SpriteFont> {
        let page = self.texture.to_texture_2d(device)?;
        // The file has no baseline, so it is taken from the bottom of "H".
        let standing = self.glyphs.iter().find(|glyph| glyph.character == 'H');
        let ascent = standing.map(|glyph| glyph.offset.y + glyph.source.height as f32);
        let mut font = BitmapFont::new(page, self.glyphs, self.line_spacing as f32);
        (font.spacing, font.default_character) = (self.spacing, self.default_character);
        font.ascent = ascent.unwrap_or(font.ascent);
        SpriteFont::from_bitmap(font).map_err(Error::in_content)
    }
}
