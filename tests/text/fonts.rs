//! Measuring, wrapping and drawing text, mostly with fonts whose glyphs are boxes.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::{
    Color, ErrorKind, GraphicsDevice, Rectangle, Sprite, SpriteBatch, SpriteEffects, SpriteFont,
    SpriteOptions, SpriteSortMode,
};

use crate::ttf::{self, BoxGlyph, Kerning};
use crate::{assert_refused, common, damaged, folder};

/// At 10 pixels each advance is 8. `?` is 2.5 by 1 pixels on the baseline; `A` is 4 by 8.
fn boxes(kerning: Kerning) -> Vec<u8> {
    let glyph = |character, ink| BoxGlyph { character, advance: 80, ink };
    let (low, tall) = ([0, 0, 25, 10], [10, 0, 50, 80]);
    ttf::font(&[glyph(' ', [0; 4]), glyph('-', low), glyph('?', low), glyph('A', tall)], kerning)
}

fn box_font() -> Result<SpriteFont> {
    Ok(SpriteFont::from_bytes(&boxes(Kerning::None), 10.0)?)
}

pub fn render(
    device: &mut GraphicsDevice,
    font: &SpriteFont,
    text: &str,
    sprite: Sprite,
) -> Result<Vec<Color>> {
    render_with(device, SpriteOptions::new(), font, text, sprite)
}

pub fn render_with(
    device: &mut GraphicsDevice,
    options: SpriteOptions,
    font: &SpriteFont,
    text: &str,
    sprite: Sprite,
) -> Result<Vec<Color>> {
    device.clear(Color::BLUE)?;
    let mut batch = SpriteBatch::begin(device, options)?;
    batch.draw_string(font, text, sprite)?;
    batch.end()?;
    Ok(device.back_buffer_data()?)
}

/// 32x32 blue pixels with white boxes of `[left, top, width, height]`.
pub fn white_boxes(boxes: &[[i32; 4]]) -> Vec<Color> {
    let covers = |i: i32, &[x, y, w, h]: &[i32; 4]| {
        (x..x + w).contains(&(i % 32)) && (y..y + h).contains(&(i / 32))
    };
    let pixel = |i| if boxes.iter().any(|b| covers(i, b)) { Color::WHITE } else { Color::BLUE };
    (0..32 * 32).map(pixel).collect()
}

#[test]
fn line_ends_and_missing_characters_measure_as_stated() -> Result<()> {
    let font = box_font()?;
    for (text, size) in [
        ("A\r\nA", [8.0, 20.0]),
        ("A\tA", [40.0, 10.0]),
        ("AAAA\tA", [72.0, 10.0]),
        ("A\u{3000}\u{A0}\u{2002}", [31.0, 10.0]),
        ("A\u{2028}A\u{85}A", [8.0, 30.0]),
        ("A\u{202A}\u{2066}\u{E0001}A", [16.0, 10.0]),
        ("👩\u{200D}🚀", [8.0, 10.0]),
        ("A😀", [16.0, 10.0]),
        ("", [0.0, 0.0]),
        ("\u{FEFF}A", [8.0, 10.0]),
        ("A\nAAA\n", [24.0, 30.0]),
    ] {
        assert_eq!(font.measure(text)?, Vec2::from(size), "{text:?}");
    }
    Ok(())
}

#[test]
fn without_a_default_character_a_missing_one_is_named_and_nothing_is_drawn() -> Result<()> {
    let device = &mut common::device(32, 32);
    let mut font = box_font()?;
    assert_refused(font.set_default_character(Some('é')), ErrorKind::InvalidArgument, "U+00E9");
    assert_eq!(font.default_character(), Some('?'));
    font.set_default_character(None)?;
    assert_refused(font.measure("A\tB"), ErrorKind::InvalidArgument, "U+0042");

    device.clear(Color::BLUE)?;
    let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
    let at = Sprite::at(Vec2::ZERO);
    assert_refused(batch.draw_string(&font, "A\tB", at), ErrorKind::InvalidArgument, "U+0042");
    let cropped = at.with_source(Rectangle::new(0, 0, 1, 1));
    assert_refused(batch.draw_string(&font, "A", cropped), ErrorKind::InvalidArgument, "source");
    batch.end()?;
    assert_eq!(device.back_buffer_data()?, white_boxes(&[]));
    Ok(())
}

#[test]
fn pairs_kern_from_either_table() -> Result<()> {
    for kerning in [Kerning::KernTable, Kerning::GposPairs, Kerning::GposClasses] {
        let font = SpriteFont::from_bytes(&boxes(kerning), 10.0)?;
        let widths = [" -", "- ", " A", " \n-"].map(|text| font.measure(text).unwrap().x);
        assert_eq!(widths, [14.0, 16.0, 16.0, 8.0], "{kerning:?}");
    }
    Ok(())
}

#[test]
fn text_wraps_at_spaces_then_hyphens_then_anywhere() -> Result<()> {
    let font = box_font()?;
    for (text, wrapped) in [
        ("AA AA AA", "AA AA\nAA"),
        ("AAAAA   AA", "AAAAA\nAA"),
        ("AAAAAAAAAAAA", "AAAAA\nAAAAA\nAA"),
        ("AA-AAAA", "AA-\nAAAA"),
        ("AAA -AA", "AAA\n-AA"),
        ("  A\r\n\r\nAAAAA  ", "  A\n\nAAAAA"),
        ("éééééé", "ééééé\né"),
        ("", ""),
        ("  AAAAAAA", "  AAA\nAAAA"),
        ("AAAA\tA", "AAAA\nA"),
        ("AA\u{A0}AA AA\u{A0}AAA", "AA\u{A0}AA\nAA\u{A0}AA\nA"),
        ("AAA\u{200B}AAA", "AAA\u{200B}\nAAA"),
        ("AA\u{AD}AA\u{AD}AAA", "AA\u{AD}AA-\nAAA"),
        ("AA\u{AD}AAA\u{AD}AA", "AA-\nAAA\u{AD}AA"),
        ("今日は雨が。明日", "今日は雨\nが。明日"),
        ("A 今日は雨です", "A 今日は\n雨です"),
        ("今日は雨「です」", "今日は雨\n「です」"),
    ] {
        assert_eq!(font.wrap(text, 40.0)?, wrapped, "{text:?}");
    }
    assert_eq!(font.wrap("A\u{AD}A", 8.0)?, "A\u{AD}\nA");
    assert_eq!(font.wrap("AA A", 0.0)?, "A\nA\nA");
    assert_refused(font.wrap("A", f32::NAN), ErrorKind::InvalidArgument, "NaN");
    Ok(())
}

#[test]
fn wrapped_text_fits_and_loses_only_spaces() -> Result<()> {
    let font = SpriteFont::from_bytes(&boxes(Kerning::GposPairs), 10.0)?;
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let text: String = (0..30)
            .filter_map(|_| random.choice(['A', 'A', 'A', 'é', ' ', ' ', '-', '\n']))
            .collect();
        let width = random.u32(8..100) as f32;
        let wrapped = font.wrap(&text, width)?;
        assert!(font.measure(&wrapped)?.x <= width, "{text:?} at {width}");
        assert_eq!(wrapped.replace([' ', '\n'], ""), text.replace([' ', '\n'], ""));
    }
    Ok(())
}

#[test]
fn glyphs_land_where_the_metrics_say() -> Result<()> {
    let device = &mut common::device(32, 32);
    let mut font = box_font()?;
    font.set_line_spacing(12.0)?;
    let drawn = render(device, &font, "A A\n A", Sprite::at(vec2(2.0, 3.0)))?;
    assert_eq!(drawn, white_boxes(&[[3, 3, 4, 8], [19, 3, 4, 8], [11, 15, 4, 8]]));
    Ok(())
}

#[test]
fn partial_coverage_blends_instead_of_drawing_a_box() -> Result<()> {
    let device = &mut common::device(32, 32);
    let drawn = render(device, &box_font()?, "?", Sprite::at(Vec2::ZERO))?;
    let mut expected = white_boxes(&[[0, 7, 2, 1]]);
    expected[7 * 32 + 2] = Color::rgb(128, 128, 255);
    assert_eq!(drawn, expected);
    Ok(())
}

#[test]
fn text_turns_and_flips_as_one_sprite() -> Result<()> {
    let device = &mut common::device(32, 32);
    let (font, at) = (box_font()?, Sprite::at(Vec2::ZERO));
    // "A \n A" is 16x20, with boxes at (1, 0) and (9, 10).
    let turned = Sprite::at(vec2(20.0, 8.0))
        .with_origin(vec2(8.0, 0.0))
        .with_rotation(std::f32::consts::FRAC_PI_2);
    for (sprite, expected) in [
        (at.with_effects(SpriteEffects::FlipHorizontally), [[11, 0, 4, 8], [3, 10, 4, 8]]),
        (at.with_effects(SpriteEffects::FlipVertically), [[1, 12, 4, 8], [9, 2, 4, 8]]),
        (turned, [[12, 1, 8, 4], [2, 9, 8, 4]]),
    ] {
        assert_eq!(render(device, &font, "A \n A", sprite)?, white_boxes(&expected), "{sprite:?}");
    }
    let large = SpriteFont::from_bytes(&boxes(Kerning::None), 20.0)?;
    let halved = render(device, &large, "A \n A", at.with_scale(Vec2::splat(0.5)))?;
    assert_eq!(halved, white_boxes(&[[1, 0, 4, 8], [9, 10, 4, 8]]));
    Ok(())
}

#[test]
fn a_growing_atlas_leaves_queued_text_alone() -> Result<()> {
    let device = &mut common::device(32, 32);
    let others: String = ('Ā'..).take(200).collect();
    let square = |character| BoxGlyph { character, advance: 100, ink: [0, 0, 100, 100] };
    let narrow = BoxGlyph { ink: [0, 0, 35, 60], ..square('A') };
    let glyphs: Vec<_> = [narrow].into_iter().chain(others.chars().map(square)).collect();
    let new_font = || SpriteFont::from_bytes(&ttf::font(&glyphs, Kerning::None), 16.0);
    let lone = render(device, &new_font()?, "A", Sprite::at(Vec2::ZERO))?;
    assert!(lone.contains(&Color::WHITE));

    for sort_mode in
        [SpriteSortMode::Deferred, SpriteSortMode::Texture, SpriteSortMode::BackToFront]
    {
        let font = new_font()?;
        device.clear(Color::BLUE)?;
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new().with_sort_mode(sort_mode))?;
        batch.draw_string(&font, "A", Sprite::at(Vec2::ZERO))?;
        assert!(format!("{font:?}").contains("atlas_side: Some(64)"), "{font:?}");
        batch.draw_string(&font, &others, Sprite::at(vec2(0.0, 100.0)))?;
        batch.draw_string(&font, "A", Sprite::at(vec2(0.0, 16.0)))?;
        batch.end()?;
        assert_eq!(device.back_buffer_data()?, lone[..512].repeat(2), "{sort_mode:?}");
        assert!(format!("{font:?}").contains("atlas_side: Some(256)"), "{font:?}");
    }
    Ok(())
}

#[test]
fn the_built_in_font_draws_inside_what_it_measures() -> Result<()> {
    let device = &mut common::device(128, 32);
    let font = SpriteFont::built_in(20.0)?;
    let (text, size) = ("Hjž→Ж", font.measure("Hjž→Ж")?);
    let drawn = render(device, &font, text, Sprite::at(Vec2::ZERO).with_color(Color::RED))?;
    let ink = (0..).zip(&drawn).filter(|(_, pixel)| **pixel != Color::BLUE);
    let extent =
        ink.fold(Vec2::ZERO, |most, (i, _)| most.max(vec2((i % 128) as f32, (i / 128) as f32)));
    assert!(extent.cmplt(size).all() && extent.cmpgt(size - 4.0).all(), "{extent} in {size}");
    assert!(drawn.contains(&Color::RED));
    Ok(())
}

#[test]
fn a_bad_font_or_size_is_named_with_its_cause() -> Result<()> {
    let (file, path) = (boxes(Kerning::None), folder("bad-fonts").join("text.ttf"));
    for (bytes, words) in [
        (&file[..file.len() - 20], "text.ttf: the font is truncated"),
        (b"wOF2 and the rest", "text.ttf: this is a WOFF"),
        (b"info face=\"Arial\"", "SpriteFont::from_bmfont"),
        (b"no font at all", "text.ttf: this is not a readable TTF or OTF"),
    ] {
        std::fs::write(&path, bytes)?;
        assert_refused(SpriteFont::from_file(&path, 10.0), ErrorKind::Content, words);
    }
    for size in [0.0, -3.0, 1025.0, f32::NAN] {
        assert_refused(
            SpriteFont::built_in(size),
            ErrorKind::OutOfRange,
            &format!("{size} is outside"),
        );
    }
    assert_refused(box_font()?.set_line_spacing(f32::NAN), ErrorKind::OutOfRange, "NaN");
    Ok(())
}

#[test]
fn a_damaged_font_is_an_error_or_a_picture() -> Result<()> {
    let device = &mut common::device(32, 32);
    let good = boxes(Kerning::GposClasses);
    let drawn = damaged(&good, 200).filter(|file| {
        let font = SpriteFont::from_bytes(file, 2.0);
        font.is_ok_and(|font| render(device, &font, " -?A", Sprite::at(Vec2::ZERO)).is_ok())
    });
    assert!((1..200).contains(&drawn.count()));
    Ok(())
}

#[test]
fn glyphs_that_fill_several_pages_are_each_uploaded_once() -> Result<()> {
    let device = &mut common::device(32, 32);
    // Nine of these fill a page.
    let glyph = |character| BoxGlyph { character, advance: 100, ink: [0, 0, 110, 110] };
    let file = ttf::font(&('A'..='z').map(glyph).collect::<Vec<_>>(), Kerning::None);
    let font = SpriteFont::from_bytes(&file, 1024.0)?;
    let mut frame = |text: String| {
        device.clear(Color::BLUE)?;
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        batch.draw_string(&font, &text, Sprite::at(vec2(-99.0, -500.0)))?;
        batch.end()?;
        assert_eq!(device.back_buffer_data()?, [Color::WHITE; 1024]);
        device.present().map(|()| device.statistics())
    };
    let twenty = || ('A'..).take(20).cycle().take(200).collect::<String>();
    let first = frame(twenty())?;
    assert_eq!(first.bytes_uploaded / (4 * 1120 * 1120), 20);
    assert!(frame(twenty())?.bytes_uploaded < 1 << 20);
    // Pages that no batch uses make way for new ones.
    let full = frame(('U'..).take(16).collect())?;
    let later = frame(('e'..='z').collect())?;
    assert_eq!(later.live_resources, full.live_resources);
    Ok(())
}
