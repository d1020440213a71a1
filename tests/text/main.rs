//! Fonts and text. The tests make their own fonts, apart from those that `ci/test` installs.

#![cfg(feature = "font")]

mod bitmaps;
mod bmfont;
mod chains;
mod characters;
#[path = "../common/mod.rs"]
mod common;
#[path = "../common/files.rs"]
mod files;
mod fonts;
mod layouts;
mod outlines;
mod scales;
mod scripts;
mod ttf;

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::text::*;
use cna_llgl::*;

use files::{assert_refused, damaged, folder};
use fonts::{render, render_with, white_boxes};
use ttf::{BoxGlyph, Kerning};

const ORIGIN: Sprite = Sprite::at(Vec2::ZERO);

/// At 10 pixels, each of `characters` advances by 10, and is a box of 4 by 8 unless it is a space.
fn cells(characters: &str) -> Vec<BoxGlyph> {
    let characters: std::collections::BTreeSet<char> = characters.chars().collect();
    let ink = |character: char| if character == ' ' { [0; 4] } else { [10, 0, 50, 80] };
    characters
        .into_iter()
        .map(|character| BoxGlyph { character, advance: 100, ink: ink(character) })
        .collect()
}

fn cell_font(characters: &str) -> SpriteFont {
    SpriteFont::from_bytes(&ttf::font(&cells(characters), Kerning::None), 10.0).unwrap()
}

fn laid_out(font: &SpriteFont, text: &str) -> TextLayout {
    TextLayout::new(font, text, LayoutOptions::new()).unwrap()
}

fn within(width: f32) -> LayoutOptions {
    LayoutOptions::new().with_width(Some(width))
}

/// 32x32 blue pixels with boxes of `[left, top, width, height]`, each over those before.
fn colored_boxes(boxes: &[([i32; 4], Color)]) -> Vec<Color> {
    let mut pixels = white_boxes(&[]);
    for &(place, color) in boxes {
        let covered =
            pixels.iter_mut().zip(white_boxes(&[place])).filter(|pair| pair.1 == Color::WHITE);
        covered.for_each(|(pixel, _)| *pixel = color);
    }
    pixels
}
