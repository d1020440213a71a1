//! Direction, alignment, colours and carets, in fonts whose glyphs are all 10 pixels wide.

use crate::*;

/// A to F stand for the first six Hebrew letters.
fn hebrew(text: &str) -> String {
    let letter = |c: char| char::from_u32(c as u32 - 'A' as u32 + 0x5D0).unwrap();
    text.chars().map(|c| if ('A'..='F').contains(&c) { letter(c) } else { c }).collect()
}

const KNOWN: &str = " !()12abcdABCDEF";

/// Each line in visual order, from the left.
fn seen(layout: &TextLayout) -> Vec<String> {
    let mut glyphs = layout.glyphs().to_vec();
    glyphs.sort_by_key(|glyph| (glyph.position.y as i32, glyph.position.x as i32));
    let lines = glyphs.chunk_by(|a, b| a.position.y == b.position.y);
    lines
        .map(|line| {
            line.iter().map(|glyph| KNOWN.as_bytes()[glyph.id as usize - 1] as char).collect()
        })
        .collect()
}

#[test]
fn text_is_wrapped_before_it_is_reordered() -> Result<()> {
    let font = cell_font(&hebrew(KNOWN));
    for (text, lines) in [
        ("AB CD (12) EF", ["DC BA", "FE (12)"]),
        ("ab AB CD cd", ["ab BA", "DC cd"]),
        ("AB CD ab cd!", ["DC BA", "!ab cd"]),
    ] {
        let text = hebrew(text);
        assert_eq!(seen(&TextLayout::new(&font, &text, within(70.0))?), lines);
        assert_eq!(seen(&laid_out(&font, &font.wrap(&text, 70.0)?)), lines);
    }
    let forced = LayoutOptions::new().with_direction(TextDirection::RightToLeft);
    assert_eq!(seen(&TextLayout::new(&font, &hebrew("ab AB!"), forced)?), ["!BA ab"]);
    assert_eq!(seen(&laid_out(&font, &hebrew("ab AB!"))), ["ab BA!"]);
    Ok(())
}

#[test]
fn lines_are_aligned_and_tab_stops_count_from_the_side_that_is_read_from() -> Result<()> {
    use TextAlignment::*;
    let (font, text) = (cell_font(&hebrew(KNOWN)), hebrew("abcd ab\nABC"));
    for (alignment, lefts) in [
        (Start, [0.0, 0.0, 25.0]),
        (End, [15.0, 35.0, 0.0]),
        (Left, [0.0; 3]),
        (Center, [7.0, 17.0, 12.0]),
        (Right, [15.0, 35.0, 25.0]),
    ] {
        let layout = TextLayout::new(&font, &text, within(55.0).with_alignment(alignment))?;
        let corners: Vec<Vec2> = layout.lines().iter().map(|line| line.position).collect();
        assert_eq!(corners, [0, 1, 2].map(|i| vec2(lefts[i], 10.0 * i as f32)));
        assert_eq!(
            (layout.size(), layout.glyphs()[4].position),
            (vec2(55.0, 30.0), vec2(lefts[1], 18.0))
        );
    }
    let places = |text| {
        laid_out(&font, &hebrew(text)).glyphs().iter().map(|g| g.position.x).collect::<Vec<_>>()
    };
    assert_eq!((places("a\tbc"), places("A\tBC")), (vec![0.0, 40.0, 50.0], vec![50.0, 10.0, 0.0]));
    Ok(())
}

#[test]
fn spans_replace_the_colour_and_a_refused_text_changes_nothing() -> Result<()> {
    let device = &mut common::device(32, 32);
    let mut layout = TextLayout::new(&cell_font("aé "), "aé aaa", within(30.0))?;
    layout.set_color(1..5, Color::RED)?;
    layout.set_color(6.., Color::TRANSPARENT)?;
    assert_refused(
        layout.set_color(2..4, Color::RED),
        ErrorKind::InvalidArgument,
        "index 2 is inside",
    );
    assert_refused(
        layout.set_color(..=7, Color::RED),
        ErrorKind::OutOfRange,
        "index 8 is past the text's 7",
    );
    assert_refused(layout.set_text("b"), ErrorKind::InvalidArgument, "U+0062");
    assert_refused(
        layout.set_text(&"a".repeat((16 << 20) + 1)),
        ErrorKind::OutOfRange,
        "limit of 16777216",
    );
    device.clear(Color::BLUE)?;
    let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
    batch.draw_layout(&layout, ORIGIN.with_color(Color::BLACK))?;
    batch.end()?;
    let boxes =
        [(1, 0, Color::BLACK), (11, 0, Color::RED), (1, 10, Color::RED), (11, 10, Color::BLACK)];
    assert_eq!(
        device.back_buffer_data()?,
        colored_boxes(&boxes.map(|(x, y, color)| ([x, y, 4, 8], color)))
    );
    Ok(())
}

#[test]
fn carets_and_selections_follow_the_reading_order() -> Result<()> {
    let font = cell_font(&hebrew(KNOWN));
    // In visual order it is "ab CBA" above "cd", and then an empty line.
    let layout = TextLayout::new(&font, &hebrew("ab ABC  cd\r\n"), within(70.0))?;
    for (index, x, y) in [
        (0, 0, 0),
        (2, 20, 0),
        (3, 60, 0),
        (5, 50, 0),
        (9, 30, 0),
        (11, 0, 10),
        (13, 20, 10),
        (15, 0, 20),
    ] {
        let caret = vec2(x as f32, y as f32);
        assert_eq!((layout.caret(index)?, layout.index_at(caret + 4.0)), (caret, index));
    }
    assert_eq!(
        [vec2(-99.0, -99.0), vec2(1e30, 15.0), Vec2::INFINITY].map(|at| layout.index_at(at)),
        [0, 13, 15]
    );
    let boxes = [[10, 0, 20], [50, 0, 10]].map(|[x, y, width]| Rectangle::new(x, y, width, 10));
    assert_eq!(layout.selection(1..5)?, boxes);
    assert_eq!(
        layout.selection(..)?,
        [Rectangle::new(0, 0, 60, 10), Rectangle::new(0, 10, 20, 10)]
    );
    assert_eq!(
        (layout.next_index(13)?, layout.previous_index(15)?, layout.next_index(15)?),
        (15, 13, 15)
    );

    let marked = laid_out(&cell_font("?"), "e\u{301}👩\u{200D}🚀");
    assert_eq!(
        (marked.next_index(0)?, marked.next_index(3)?, marked.previous_index(14)?),
        (3, 14, 3)
    );
    let empty = TextLayout::new(&font, "", within(50.0).with_alignment(TextAlignment::Center))?;
    assert_eq!(
        (empty.caret(0)?, empty.index_at(Vec2::NAN), empty.size().y),
        (vec2(25.0, 0.0), 0, 10.0)
    );
    Ok(())
}

#[test]
fn bad_settings_are_named() {
    let mut font = cell_font("a");
    assert_refused(
        font.set_features(&["liga", "not one"]),
        ErrorKind::InvalidArgument,
        "\"not one\"",
    );
    assert_refused(font.set_language(Some("日本")), ErrorKind::InvalidArgument, "\"日本\"");
    assert_refused(font.set_tab_width(0.0), ErrorKind::OutOfRange, "tab width of 0");
    assert_refused(font.set_spacing(f32::NAN), ErrorKind::OutOfRange, "NaN");
    assert_refused(
        TextLayout::new(&font, "a", within(-1.0)),
        ErrorKind::InvalidArgument,
        "width of -1",
    );
}
