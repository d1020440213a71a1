//! `SpriteBatch`, its shapes and its camera.

mod camera;
#[path = "../common/mod.rs"]
mod common;
mod meshes;
mod nine_slices;
mod order;
mod pixel_art;
mod placement;
mod ported;
mod seamless;
mod shapes;
mod stock;
mod variants;

use cna_llgl::*;

const RED: Color = Color::RED;
const GREEN: Color = Color::LIME;
const BLUE: Color = Color::BLUE;
const BLACK: Color = Color::BLACK;
const WHITE: Color = Color::WHITE;

fn sharp() -> SpriteOptions {
    SpriteOptions::new().with_sampler(SamplerState::POINT_CLAMP)
}

/// The back buffer as rows of letters, each the initial of a pure colour, with `.` for black.
fn letters(device: &mut GraphicsDevice) -> String {
    let names = [(RED, 'R'), (GREEN, 'G'), (BLUE, 'B'), (WHITE, 'W'), (BLACK, '.')];
    let letter =
        |color: &Color| names.iter().find(|(known, _)| known == color).map_or('?', |name| name.1);
    let pixels = device.back_buffer_data().unwrap();
    let rows = pixels.chunks(device.back_buffer_size().x as usize);
    rows.map(|row| row.iter().map(letter).collect()).collect::<Vec<String>>().join(" ")
}
