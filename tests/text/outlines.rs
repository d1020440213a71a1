//! Outlines of real glyphs, and outlined text that fades.

use crate::*;

fn sans(size: f32) -> Result<SpriteFont> {
    Ok(SpriteFont::from_file("/usr/share/fonts/truetype/noto/NotoSans-Regular.ttf", size)?)
}

#[test]
fn an_outline_covers_all_that_is_within_its_width_and_no_more() -> Result<()> {
    const WIDTH: usize = 150;
    let device = &mut common::device(WIDTH as u32, 90);
    let cff =
        SpriteFont::from_file("/usr/share/fonts/opentype/cantarell/Cantarell-Regular.otf", 30.0)?;
    let place = |index: usize| vec2((index % WIDTH) as f32, (index / WIDTH) as f32);
    for (mut font, width) in [(sans(32.0)?, 4.0), (sans(32.0)?, 9.0), (cff, 20.0)] {
        let at = Sprite::at(Vec2::splat(22.0));
        let plain = render(device, &font, "%8e°.", at)?;
        let ink =
            |least: u8| Vec::from_iter((0..plain.len()).filter(|&i| plain[i].r > least).map(place));
        let (solid, any) = (ink(127), ink(0));
        font.set_outline(width, Color::WHITE)?;
        for (index, pixel) in render(device, &font, "%8e°.", at)?.into_iter().enumerate() {
            let is_within =
                |ink: &[Vec2], reach: f32| ink.iter().any(|at| at.distance(place(index)) < reach);
            assert!(pixel == Color::WHITE || !is_within(&solid, width - 1.0), "{index} at {width}");
            assert!(pixel == Color::BLUE || is_within(&any, width + 1.5), "{index} at {width}");
        }
    }
    Ok(())
}

/// Letters that overlap their neighbours' outlines, over several tiles and lines.
fn crowded() -> Result<TextLayout> {
    let mut font = sans(30.0)?;
    font.add_fallback(&Typeface::from_file("/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf")?)?;
    font.set_outline(4.0, Color::rgb(200, 0, 30))?;
    font.set_spacing(-4.0)?;
    font.set_line_spacing(24.0)?;
    let mut layout = laid_out(&font, "Hitting gold\nflying😀 WWWW");
    layout.set_color(8..11, Color::GOLD)?;
    layout.set_color(13..15, Color::TRANSPARENT)?;
    Ok(layout)
}

fn draw(
    device: &mut GraphicsDevice,
    options: SpriteOptions,
    layout: &TextLayout,
    sprite: Sprite,
) -> Result<Vec<Color>> {
    device.clear(Color::BLUE)?;
    let mut batch = SpriteBatch::begin(device, options)?;
    batch.draw_layout(layout, sprite)?;
    batch.end()?;
    Ok(device.back_buffer_data()?)
}

#[test]
fn outlined_text_fades_as_one_picture() -> Result<()> {
    let (device, layout) = (&mut common::device(300, 120), crowded()?);
    let at = Sprite::at(vec2(6.0, 2.0));
    let larger = at.with_scale(Vec2::splat(1.5)).with_effects(SpriteEffects::FlipBoth);
    for sprite in [at, larger] {
        let opaque = draw(device, SpriteOptions::new(), &layout, sprite.with_color(Color::LIME))?;
        assert!([Color::LIME, Color::GOLD].iter().all(|color| opaque.contains(color)));
        for fade in [0.2, 0.6, 254.0 / 255.0] {
            let sprite = sprite.with_color(Color::LIME * fade);
            let faded = draw(device, SpriteOptions::new(), &layout, sprite)?;
            for (index, (&faded, &opaque)) in faded.iter().zip(&opaque).enumerate() {
                // Each of three layers is rounded, and so is each blend.
                let expected = Color::BLUE.lerp(opaque, fade);
                assert!(
                    common::distance(faded, expected) <= 3,
                    "{index} at {fade}: {faded:?}, {expected:?}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn tiles_have_no_seams_where_they_are_filtered() -> Result<()> {
    let device = &mut common::device(300, 32);
    let mut font = cell_font("A");
    font.set_spacing(-6.0)?;
    font.set_outline(2.0, Color::RED)?;
    let sprite = Sprite::at(vec2(-9.5, 4.5)).with_color(Color::WHITE * 0.4);
    let drawn = render(device, &font, &"A".repeat(90), sprite)?;
    for (row, color) in [(3, Color::RED), (4, Color::rgb(255, 128, 128)), (8, Color::WHITE)] {
        for &pixel in &drawn[row * 300..][..300] {
            common::assert_near(pixel, Color::BLUE.lerp(color, 0.4));
        }
    }
    Ok(())
}

#[test]
fn translucent_outlines_and_spans_do_not_add_up_or_show_through() -> Result<()> {
    let device = &mut common::device(32, 32);
    let mut font = cell_font("A");
    font.set_spacing(-4.0)?;
    font.set_outline(3.0, Color::RED * 0.4)?;
    // The glyphs are at x = 10 to 14 and 16 to 20, and both outlines lie between them.
    let (mut layout, at) = (laid_out(&font, "AA"), Sprite::at(vec2(9.0, 10.0)));
    let row = |pixels: Vec<Color>| [8, 13, 15, 16, 21].map(|x| pixels[14 * 32 + x]);
    let assert_row = |pixels: Vec<Color>, expected: [Color; 5]| {
        row(pixels).into_iter().zip(expected).for_each(|(a, b)| common::assert_near(a, b));
    };
    let (band, white) = (Color::BLUE.lerp(Color::RED, 0.4), Color::WHITE);
    assert_row(draw(device, SpriteOptions::new(), &layout, at)?, [band, white, band, white, band]);

    font.set_outline(3.0, Color::RED)?;
    layout.set_color(1.., Color::LIME * 0.4)?;
    let lime = Color::BLUE.lerp(Color::LIME, 0.4);
    assert_row(
        draw(device, SpriteOptions::new(), &layout, at)?,
        [Color::RED, white, Color::RED, lime, band],
    );

    layout.set_color(.., None)?;
    let straight = SpriteOptions::new().with_blend(BlendState::NON_PREMULTIPLIED);
    let drawn = draw(device, straight, &layout, at.with_color(Color::rgba(0, 255, 0, 102)))?;
    for x in [13, 16] {
        common::assert_near(Color { a: 255, ..drawn[14 * 32 + x] }, lime);
    }
    Ok(())
}

#[test]
fn a_fade_uploads_nothing_new_and_a_changing_text_keeps_a_small_atlas() -> Result<()> {
    let device = &mut common::device(300, 32);
    let mut font = cell_font("0123456789");
    font.set_outline(2.0, Color::RED)?;
    let mut frame = |number: u64, color: Color| -> Result<FrameStatistics> {
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        let text = number.wrapping_mul(0x9E37_79B9_7F4A_7C15).to_string();
        batch.draw_string(&font, &text, ORIGIN.with_color(color))?;
        batch.end()?;
        Ok(device.present().map(|()| device.statistics())?)
    };
    let first = frame(1, Color::WHITE * 0.9)?;
    assert!(first.bytes_uploaded > 4 * 200 * 12);
    for color in [Color::WHITE * 0.5, Color::GOLD * 0.1] {
        assert!(frame(1, color)?.bytes_uploaded < 1000);
    }
    // Their tiles have 1.2 million texels in all.
    for number in 2..200 {
        frame(number, Color::WHITE * 0.5)?;
        let described = format!("{font:?}");
        let texels = described.split(|c: char| !c.is_ascii_digit()).rfind(|word| !word.is_empty());
        assert!(texels.unwrap().parse::<u32>()? <= 520 * 520, "{described}");
    }
    Ok(())
}
