//! XNA's `FontTextureProcessor`: an image of glyphs, with magenta between them.

use super::Item;
use super::texture::import;
use crate::error::{Error, Result, ensure, error};
use crate::graphics::{Color, GraphicsDevice, MipChain, Rectangle};
use crate::text::font::SpriteFont;
use crate::text::{BitmapFont, BitmapGlyph, check_counts};

pub struct FontTexture {
    page: MipChain,
    glyphs: Vec<BitmapGlyph>,
}

/// Finds the rectangles that magenta surrounds, in row-major order of their top left corners.
fn cells(texels: &[Color], width: usize) -> Result<Vec<Rectangle>> {
    let height = texels.len() / width;
    let is_ink = |x: usize, y: usize| texels[y * width + x] != Color::MAGENTA;
    let mut cells: Vec<Rectangle> = Vec::new();
    // For each column, the row below the last cell that covers it.
    let mut covered: Vec<usize> = vec![0; width];
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        if covered[x] <= y && is_ink(x, y) {
            let right = (x..width).find(|&x| !is_ink(x, y)).unwrap_or(width);
            let bottom = (y..height).find(|&y| !is_ink(x, y)).unwrap_or(height);
            covered[x..right].fill(bottom);
            cells.push(Rectangle::new(x as i32, y as i32, (right - x) as i32, (bottom - y) as i32));
            check_counts(1, cells.len(), 0)?;
        }
    }
    Ok(cells)
}

impl FontTexture {
    pub fn read(bytes: &[u8], item: &Item) -> Result<Self> {
        let mut page = import(bytes)?;
        let texels: &mut [Color] = bytemuck::cast_slice_mut(&mut page.levels[0]);
        ensure!(
            texels.contains(&Color::MAGENTA),
            Content,
            "this image is not a font texture, since it has no magenta (255, 0, 255) between its glyphs"
        );
        let cells = cells(texels, page.size.x as usize)?;
        let has_alpha = texels.iter().any(|texel| texel.a != u8::MAX);
        let is_premultiplied = item.flag("PremultiplyAlpha", true)?;
        for texel in texels {
            // With no alpha, the glyphs are white on black.
            let brightness = (u16::from(texel.r) + u16::from(texel.g) + u16::from(texel.b)) / 3;
            *texel = match *texel {
                Color::MAGENTA => Color::TRANSPARENT,
                own if has_alpha => own,
                _ => Color::rgba(255, 255, 255, brightness as u8),
            };
            if is_premultiplied {
                *texel = texel.premultiplied();
            }
        }
        let given = item.parameter("firstcharacter").unwrap_or_default();
        let first = given.trim().chars().next().unwrap_or(' ');
        ensure!(
            given.trim().chars().count() <= 1,
            Content,
            "its project gives FirstCharacter as {given:?}, which is not one character"
        );
        let glyphs = (first..=char::MAX)
            .zip(cells)
            .map(|(character, cell)| BitmapGlyph::new(character, cell));
        Ok(Self { page, glyphs: glyphs.collect() })
    }

    pub fn upload(self, device: &mut GraphicsDevice) -> Result<SpriteFont> {
        let tallest = self.glyphs.iter().map(|glyph| glyph.source.height).max();
        let tallest = tallest.ok_or_else(|| error!(Content, "this font texture is all magenta"))?;
        let font = BitmapFont::new(self.page.upload(device, false)?, self.glyphs, tallest as f32);
        SpriteFont::from_bitmap(font).map_err(Error::in_content)
    }
}
