//! Fallbacks, collections, outlines and colour glyphs.

use crate::ttf::{longs, words};
use crate::*;

#[test]
fn a_fallback_has_the_same_size_and_baseline() -> Result<()> {
    let device = &mut common::device(32, 32);
    let typeface = |character, metrics: [i32; 3]| {
        let glyph = BoxGlyph {
            character,
            advance: metrics[0],
            ink: [0, 0, metrics[0] / 2, metrics[0] / 2],
        };
        Typeface::from_bytes(&ttf::file(ttf::tables(&[glyph], Kerning::None, metrics), 0))
    };
    let mut font = SpriteFont::new(&typeface('A', [1000, 800, 200])?, 20.0)?;
    assert_refused(font.measure("AB"), ErrorKind::InvalidArgument, "U+0042");
    font.add_fallback(&typeface('B', [2048, 2400, 672])?)?;
    assert!(font.contains('B'));
    assert_eq!(font.measure("AB")?, vec2(40.0, 20.0));
    assert_eq!(
        render(device, &font, "AB", ORIGIN)?,
        white_boxes(&[[0, 6, 10, 10], [20, 6, 10, 10]])
    );
    Ok(())
}

#[test]
fn a_letter_and_its_mark_come_from_one_font() -> Result<()> {
    let mut font = cell_font("?eqé");
    font.add_fallback(&Typeface::from_bytes(&ttf::font(&cells("q\u{301}"), Kerning::None))?)?;
    let glyphs =
        |text| laid_out(&font, text).glyphs().iter().map(|g| (g.font, g.id)).collect::<Vec<_>>();
    assert_eq!(glyphs("qq\u{301}"), [(0, 3), (1, 1), (1, 2)]);
    assert_eq!(glyphs("e\u{301}"), [(0, 4)]);
    // No font has this mark.
    assert_eq!(glyphs("e\u{302}"), [(0, 2), (0, 1)]);
    Ok(())
}

#[test]
fn white_space_is_never_drawn() -> Result<()> {
    let device = &mut common::device(32, 32);
    let mut font = cell_font("?");
    font.set_default_character(None)?;
    for space in ('\0'..='\u{3000}').filter(|c| c.is_whitespace()) {
        assert_eq!(
            render(device, &font, &space.to_string(), ORIGIN)?,
            white_boxes(&[]),
            "{space:?}"
        );
    }
    Ok(())
}

#[test]
fn each_font_of_a_collection_can_be_chosen() -> Result<()> {
    let member =
        |em, start| ttf::file(ttf::tables(&cells("A"), Kerning::None, [em, 80, 20]), start);
    let second = 20 + member(100, 0).len();
    let file =
        [b"ttcf".to_vec(), longs(&[0x10000, 2, 20, second]), member(100, 20), member(200, second)];
    let first = Typeface::from_bytes(&file.concat())?;
    let width = |typeface: &Typeface| SpriteFont::new(typeface, 10.0)?.measure("A");
    assert_eq!(
        (first.collection_len(), width(&first)?.x, width(&first.with_index(1)?)?.x),
        (2, 10.0, 5.0)
    );
    assert_refused(first.with_index(2), ErrorKind::OutOfRange, "no font 2; the file has 2");
    assert_refused(first.with_axis("wght", 1.0), ErrorKind::InvalidArgument, "no axis \"wght\"");
    // It can be loaded on another thread.
    assert_eq!(std::thread::spawn(Typeface::built_in).join().unwrap().collection_len(), 1);
    Ok(())
}

#[test]
fn a_font_of_svg_pictures_alone_is_refused() {
    let mut tables = ttf::tables(&cells(" "), Kerning::None, [100, 80, 20]);
    tables.push((b"SVG ", words(&[0, 0, 10, 0, 0, 0])));
    assert_refused(Typeface::from_bytes(&ttf::file(tables, 0)), ErrorKind::Content, "SVG images");
}

#[test]
fn an_outline_has_its_width_and_lies_under_every_glyph() -> Result<()> {
    let device = &mut common::device(32, 32);
    let mut font = cell_font("A");
    font.set_spacing(-5.0)?;
    for (width, sort_mode) in [(3, SpriteSortMode::Deferred), (2, SpriteSortMode::BackToFront)] {
        font.set_outline(width as f32, Color::RED)?;
        device.clear(Color::BLUE)?;
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new().with_sort_mode(sort_mode))?;
        batch.draw_string(&font, "AA", Sprite::at(vec2(9.0, 10.0)).with_color(Color::LIME))?;
        batch.end()?;
        // The glyphs are at x = 10 to 14 and 15 to 19, and y = 10 to 18.
        for (index, pixel) in device.back_buffer_data()?.into_iter().enumerate() {
            let at = vec2((index % 32) as f32, (index / 32) as f32) + 0.5;
            let from = |left: f32| at.distance(at.clamp(vec2(left, 10.0), vec2(left + 4.0, 18.0)));
            let expected = match from(10.0).min(from(15.0)) {
                0.0 => Color::LIME,
                near if near < width as f32 - 0.7 || near == width as f32 - 0.5 && at.y == 14.5 => {
                    Color::RED
                }
                far if far > width as f32 + 0.7 || at.y == 14.5 => Color::BLUE,
                _ => continue,
            };
            assert_eq!(pixel, expected, "{at} with {width}");
        }
    }
    assert_eq!(font.measure("AA")?.x, 15.0);
    assert_refused(font.set_outline(257.0, Color::RED), ErrorKind::OutOfRange, "257");
    Ok(())
}

/// `😀` is in colour. Glyph 1 is the box (0, 0) to (8, 8) at 10 pixels, and glyph 2 its left half. The
/// palette has red and lime.
fn color_file(colr: Vec<u8>) -> Vec<u8> {
    let glyph = |character, right| BoxGlyph { character, advance: 100, ink: [0, 0, right, 80] };
    let mut tables = ttf::tables(
        &[glyph('1', 80), glyph('2', 40), glyph('😀', 10)],
        Kerning::None,
        [100, 80, 20],
    );
    let palette = [words(&[0, 2, 1, 2, 0, 14, 0]), vec![0, 0, 255, 255, 0, 255, 0, 255]].concat();
    tables.extend([(b"COLR", colr), (b"CPAL", palette)]);
    ttf::file(tables, 0)
}

/// A COLR table of version 1, in which glyph 3 is this paint.
fn painted(paint: &[&[u8]]) -> Vec<u8> {
    let list = [longs(&[1]), words(&[3]), longs(&[10])].concat();
    color_file(
        [words(&[1, 0, 0, 0, 0, 0, 0]), longs(&[34, 0, 0, 0, 0]), list, paint.concat()].concat(),
    )
}

const IN_BOX: &[u8] = &[10, 0, 0, 6, 0, 1];
const RED_TO_LIME: &[u8] = &[0, 0, 2, 0, 0, 0, 0, 64, 0, 64, 0, 0, 1, 64, 0];

#[test]
fn layers_keep_their_colours_and_take_only_the_alpha() -> Result<()> {
    let device = &mut common::device(32, 32);
    let file = color_file(words(&[0, 1, 0, 14, 0, 20, 2, 3, 0, 2, 1, 0, 2, 1]));
    // The first font has the character too, but not in colour.
    let mut font = cell_font("A😀");
    font.add_fallback(&Typeface::from_bytes(&file)?)?;
    let black = ORIGIN.with_color(Color::BLACK);
    let expected =
        [([0, 0, 8, 8], Color::RED), ([0, 0, 4, 8], Color::LIME), ([11, 0, 4, 8], Color::BLACK)];
    assert_eq!(render(device, &font, "😀😀\u{FE0E}", black)?, colored_boxes(&expected));
    let faint = render(device, &font, "😀", ORIGIN.with_color(Color::rgba(0, 0, 0, 51)))?;
    assert!(common::distance(faint[6], Color::rgb(51, 0, 204)) <= 1, "{:?}", faint[6]);
    Ok(())
}

#[test]
fn a_layer_without_a_colour_takes_the_texts() -> Result<()> {
    let device = &mut common::device(32, 32);
    let file = color_file(words(&[0, 1, 0, 14, 0, 20, 2, 3, 0, 2, 1, 0, 2, 0xFFFF]));
    let mut font = SpriteFont::from_bytes(&file, 10.0)?;
    for color in [Color::BLACK, Color::YELLOW] {
        let expected = colored_boxes(&[([0, 0, 8, 8], Color::RED), ([0, 0, 4, 8], color)]);
        assert_eq!(render(device, &font, "😀", ORIGIN.with_color(color))?, expected);
    }
    font.set_outline(1.0, Color::WHITE)?;
    let faded = render(device, &font, "😀", ORIGIN.with_color(Color::LIME * 0.4))?;
    common::assert_near(faded[34], Color::BLUE.lerp(Color::LIME, 0.4));
    common::assert_near(faded[38], Color::BLUE.lerp(Color::RED, 0.4));
    Ok(())
}

#[test]
fn gradients_transforms_and_blends_are_painted() -> Result<()> {
    let device = &mut common::device(32, 32);
    let linear = [IN_BOX, &[4, 0, 0, 16], &words(&[0, 0, 80, 0, 0, 80]), RED_TO_LIME].concat();
    let radial = [IN_BOX, &[6, 0, 0, 16], &words(&[0, 0, 0, 0, 0, 120]), RED_TO_LIME].concat();
    // From 0 to 90 degrees, counter-clockwise. The table's angles are in half turns, less one.
    let sweep = [IN_BOX, &[8, 0, 0, 12], &words(&[0, 0, -16384, -8192]), RED_TO_LIME].concat();
    let shares: [fn(Vec2) -> f32; 3] =
        [|at| at.x / 8.0, |at| at.length() / 12.0, |at| at.to_angle().to_degrees() / 90.0];
    for (paint, share) in [linear, radial, sweep].iter().zip(shares) {
        let drawn =
            render(device, &SpriteFont::from_bytes(&painted(&[paint]), 10.0)?, "😀", ORIGIN)?;
        for (x, y) in (0..64).map(|i| (i % 8, i / 8)) {
            let expected =
                Color::RED.lerp(Color::LIME, share(vec2(x as f32 + 0.5, 7.5 - y as f32)));
            assert!(
                common::distance(drawn[y * 32 + x], expected) <= 2,
                "{x}, {y}: {:?}",
                drawn[y * 32 + x]
            );
        }
    }
    // The left half in lime, moved right by 2 pixels, is added to the red box.
    let moved: &[u8] = &[14, 0, 0, 8, 0, 20, 0, 0, 10, 0, 0, 6, 0, 2, 2, 0, 1, 64, 0];
    let file = painted(&[&[32, 0, 0, 8, 12, 0, 0, 27], moved, IN_BOX, &[2, 0, 0, 64, 0]]);
    let drawn = render(device, &SpriteFont::from_bytes(&file, 10.0)?, "😀", ORIGIN)?;
    assert_eq!(
        drawn,
        colored_boxes(&[([0, 0, 8, 8], Color::RED), ([2, 0, 4, 8], Color::rgb(255, 255, 0))])
    );

    let survivors = damaged(&file, 400).filter(|file| {
        let font = SpriteFont::from_bytes(file, 2.0);
        font.is_ok_and(|font| render(device, &font, "1😀\u{301}", ORIGIN).is_ok())
    });
    assert!((1..400).contains(&survivors.count()));
    Ok(())
}
