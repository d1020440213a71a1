//! A bitmap font that is made in code.

use cna_llgl::text::{BitmapFont, BitmapGlyph};
use cna_llgl::{Color, GraphicsDevice, Rectangle, Result, SpriteFont, Texture2D};

/// Five rows of three pixels, each row an octal digit.
const SHAPES: [(char, u32); 12] = [
    (' ', 0),
    ('0', 0o75557),
    ('1', 0o26227),
    ('2', 0o71747),
    ('5', 0o74717),
    ('C', 0o34443),
    ('E', 0o74647),
    ('H', 0o55755),
    ('I', 0o72227),
    ('O', 0o25552),
    ('R', 0o65655),
    ('S', 0o34216),
];

pub fn font(device: &mut GraphicsDevice) -> Result<SpriteFont> {
    let width = 4 * SHAPES.len();
    let texel = |index: usize| {
        let (x, y) = (index % width, index / width);
        let is_set = x % 4 < 3 && SHAPES[x / 4].1 >> (14 - 3 * y - x % 4) & 1 == 1;
        if is_set {
            Color::WHITE.lerp(Color::rgb(255, 90, 40), y as f32 / 4.0)
        } else {
            Color::TRANSPARENT
        }
    };
    let texels: Vec<Color> = (0..width * 5).map(texel).collect();
    let sheet = Texture2D::new(device, width as u32, 5, &texels)?;
    let glyphs = (0..)
        .zip(SHAPES)
        .map(|(i, shape)| BitmapGlyph::new(shape.0, Rectangle::new(4 * i, 0, 3, 5)));
    let mut font = BitmapFont::new(sheet, glyphs.collect(), 6.0);
    font.spacing = 1.0;
    SpriteFont::from_bitmap(font)
}
