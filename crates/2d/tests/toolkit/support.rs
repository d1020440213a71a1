//! Devices, files, and images written as letters.

use std::io::Write;
use std::sync::Mutex;

use base64::Engine;
use cna_llgl::anyhow::Result;
use cna_llgl::content::{Asset, Content, ContentSource};
use cna_llgl::glam::Vec2;
use cna_llgl::*;
use cna_llgl_2d::{MapOptions, TileMap};

const LETTERS: [(char, Color); 9] = [
    ('R', Color::RED),
    ('G', Color::LIME),
    ('B', Color::BLUE),
    ('W', Color::WHITE),
    ('Y', Color::YELLOW),
    ('C', Color::CYAN),
    ('M', Color::MAGENTA),
    ('K', Color::BLACK),
    ('.', Color::TRANSPARENT),
];

pub fn with_device(test: impl FnOnce(&mut GraphicsDevice) -> Result<()>) -> Result<()> {
    with_profile(Profile::Cna, test)
}

pub fn with_profile(
    profile: Profile,
    test: impl FnOnce(&mut GraphicsDevice) -> Result<()>,
) -> Result<()> {
    static ONE_DEVICE: Mutex<()> = Mutex::new(());
    let _lock = ONE_DEVICE.lock();
    test(&mut GraphicsDevice::hidden(DeviceOptions::new(16, 16).with_profile(profile))?)
}

/// From rows of letters with spaces between them.
pub fn colors(picture: &str) -> Vec<Color> {
    let color = |letter: char| Some(LETTERS.iter().find(|known| known.0 == letter)?.1);
    picture.chars().filter_map(color).collect()
}

pub fn letters(pixels: &[Color], width: usize) -> String {
    let letter =
        |pixel: &Color| LETTERS.iter().find(|known| known.1 == *pixel).map_or('?', |known| known.0);
    let rows = pixels.chunks(width).map(|row| row.iter().map(letter).collect());
    rows.collect::<Vec<String>>().join(" ")
}

pub fn png_of(width: usize, pixels: &[Color]) -> Vec<u8> {
    let mut bytes: Vec<u8> = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgba);
    let written = encoder
        .write_header()
        .and_then(|mut png| png.write_image_data(bytemuck::cast_slice(pixels)));
    written.expect("the pixels fill their rows");
    bytes
}

pub fn png(picture: &str) -> Vec<u8> {
    png_of(picture.find(' ').unwrap_or(picture.len()), &colors(picture))
}

pub fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("memory takes any bytes")
}

pub fn base64(bytes: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

pub type Files<'a> = [(&'a str, &'a [u8])];

pub fn content(files: &Files<'_>) -> Content {
    let files = files.iter().map(|&(name, bytes)| (name, &*bytes.to_vec().leak()));
    Content::from_source(ContentSource::embedded(files))
}

/// Loads the first of the files.
pub fn load<T: Asset>(device: &mut GraphicsDevice, files: &Files<'_>) -> Result<T> {
    Ok(content(files).load(device, files[0].0)?)
}

/// Tiles 1 to 4 are 2×2 pixels of red, green, blue and white, and tile 5 has all four.
pub const TILES: &str = "RRGGBBWWRG RRGGBBWWBW";
pub const TILESET: &str = r#"<tileset firstgid="1" name="tiles" tilewidth="2" tileheight="2"><image source="tiles.png"/></tileset>"#;

/// A map of cells of 2×2 pixels, with [`TILESET`].
pub fn tmx(attributes: &str, layers: &str) -> String {
    format!(r#"<map tilewidth="2" tileheight="2" {attributes}>{TILESET}{layers}</map>"#)
}

pub fn layer(attributes: &str, csv: &str) -> String {
    format!(r#"<layer {attributes}><data encoding="csv">{csv}</data></layer>"#)
}

pub fn load_map(device: &mut GraphicsDevice, text: &str) -> Result<TileMap> {
    load(device, &[("map.tmx", text.as_bytes()), ("tiles.png", &png(TILES))])
}

pub fn point_sampled() -> SpriteOptions {
    SpriteOptions::new().with_sampler(SamplerState::POINT_CLAMP)
}

pub fn looking_from(corner: Vec2) -> SpriteOptions {
    point_sampled().with_transform(glam::Mat4::from_translation(-corner.extend(0.0)))
}

pub fn render(
    device: &mut GraphicsDevice,
    [width, height]: [u32; 2],
    options: SpriteOptions,
    draw: impl FnOnce(&mut SpriteBatch<'_>) -> Result<()>,
) -> Result<Vec<Color>> {
    let target = RenderTarget2D::new(device, width, height, RenderTargetOptions::new())?;
    device.set_render_target(&target)?;
    device.clear(Color::TRANSPARENT)?;
    let mut batch = SpriteBatch::begin(device, options)?;
    let drawn = draw(&mut batch).and(batch.end().map_err(Into::into));
    device.set_back_buffer()?;
    drawn.and(Ok(target.data(device)?))
}

pub fn picture(
    device: &mut GraphicsDevice,
    size: [u32; 2],
    draw: impl FnOnce(&mut SpriteBatch<'_>) -> Result<()>,
) -> Result<String> {
    Ok(letters(&render(device, size, point_sampled(), draw)?, size[0] as usize))
}

pub fn map_picture(device: &mut GraphicsDevice, size: [u32; 2], map: &TileMap) -> Result<String> {
    picture(device, size, |batch| map.draw(batch, MapOptions::new()))
}

pub fn difference(a: Color, b: Color) -> u8 {
    a.r.abs_diff(b.r).max(a.g.abs_diff(b.g)).max(a.b.abs_diff(b.b)).max(a.a.abs_diff(b.a))
}

#[track_caller]
pub fn assert_near(got: &[Color], want: &[Color], tolerance: u8) {
    let is_near = got.len() == want.len()
        && got.iter().zip(want).all(|(&a, &b)| difference(a, b) <= tolerance);
    assert!(is_near, "{got:?} is not {want:?}");
}

#[track_caller]
pub fn assert_refused<T>(outcome: Result<T>, parts: &[&str]) {
    let message =
        format!("{:#}", outcome.err().unwrap_or_else(|| panic!("no error with {parts:?}")));
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
