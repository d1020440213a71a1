//! Which glyph a character gets, and its spacing from the next.

use crate::ttf::words;
use crate::*;

fn noto(name: &str) -> Result<Typeface> {
    Ok(Typeface::from_file(format!("/usr/share/fonts/truetype/noto/Noto{name}.ttf"))?)
}

fn cell_typeface(characters: &str) -> Result<Typeface> {
    Ok(Typeface::from_bytes(&ttf::font(&cells(characters), Kerning::None))?)
}

fn glyphs(font: &SpriteFont, text: &str) -> Vec<(u8, u32)> {
    laid_out(font, text).glyphs().iter().map(|glyph| (glyph.font, glyph.id)).collect()
}

#[test]
fn spacing_parts_all_letters_but_those_that_join() -> Result<()> {
    let mut font = SpriteFont::new(&noto("Sans-Regular")?, 20.0)?;
    for name in [
        "SansArabic-Regular",
        "SansHebrew-Regular",
        "SansThai-Regular",
        "SansBengali-Regular",
        "ColorEmoji",
    ] {
        font.add_fallback(&noto(name)?)?;
    }
    font.add_fallback(&cell_typeface("春夏秋")?)?;
    for features in [&[][..], &["tnum"]] {
        font.set_features(features)?;
        for (text, gaps) in [
            ("A123", 3),
            ("q\u{323}\u{307}a\u{200B}\u{AD}b", 2),
            ("春夏a秋", 3),
            ("😀👩\u{200D}🚀🇧🇷1\u{FE0F}\u{20E3}", 3),
            ("שָׁלוֹם", 3),
            ("ที่นี่", 1),
            ("مرحبـــا", 0),
            ("بكم بكم", 2),
            ("কলম", 0),
            ("a بكم b", 4),
            ("ab\nab", 1),
        ] {
            font.set_spacing(0.0)?;
            let tight = font.measure(text)?.x;
            font.set_spacing(10.0)?;
            assert_eq!(font.measure(text)?.x - tight, 10.0 * gaps as f32, "{text}");
        }
    }
    Ok(())
}

#[test]
fn spacing_is_even_where_the_direction_changes_and_counts_in_wrapping() -> Result<()> {
    let mut font = cell_font("abאב1春");
    font.set_spacing(3.0)?;
    for text in ["abאבab", "אבabאב", "aאב11ב", "אבאבab"] {
        let layout = laid_out(&font, text);
        let mut places = Vec::from_iter(layout.glyphs().iter().map(|g| g.position.x as i32));
        places.sort();
        assert_eq!((places, layout.size().x), (vec![0, 13, 26, 39, 52, 65], 75.0), "{text}");
    }
    assert_eq!(font.wrap("春春春春", 35.0)?, "春春\n春春");
    Ok(())
}

#[test]
fn emoji_come_from_the_font_of_their_presentation() -> Result<()> {
    let text_forms = "?1#© ⚡☕❤☝⛓🌡😀💥🇧🇷🏽\u{20E3}";
    let (mut first, mut last) = (cell_font(text_forms), cell_font("?"));
    first.add_fallback(&noto("ColorEmoji")?)?;
    last.add_fallback(&noto("ColorEmoji")?)?;
    last.add_fallback(&cell_typeface(text_forms)?)?;
    for (font, text_font) in [(first, 0), (last, 2)] {
        for text in ["1", "#", "©", " ", "❤", "☝", "🌡", "⚡\u{FE0E}", "😀\u{FE0E}"] {
            assert_eq!(
                Vec::from_iter(glyphs(&font, text).iter().map(|g| g.0)),
                [text_font],
                "{text}"
            );
        }
        for text in [
            "⚡",
            "☕",
            "⌚",
            "😀",
            "❤\u{FE0F}",
            "©\u{FE0F}",
            "☝🏽",
            "#\u{FE0F}\u{20E3}",
            "1\u{20E3}",
            "🇧🇷",
            "❤\u{200D}🔥",
            "🏳\u{FE0F}\u{200D}🌈",
            "🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}",
        ] {
            let alone = glyphs(&font, text);
            assert!(matches!(alone[..], [(1, _)]), "{text}: {alone:?}");
            // The emoji stays one glyph next to any script, and in either direction.
            for before in ["a", "क", "ب", "ก"] {
                assert_eq!(glyphs(&font, &format!("{before}{text}"))[1..], alone, "{before}{text}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_font_spells_a_character_with_the_glyphs_that_it_has() -> Result<()> {
    let mut ascii = cell_font("?-'\"aeKΩ\u{301}");
    // The hyphen of the text's own font matches its letters.
    ascii.add_fallback(&cell_typeface("\u{2011}—")?)?;
    let typographic = cell_font("?a\u{2010}");
    for language in [None, Some("en")] {
        ascii.set_language(language)?;
        for (text, same) in [
            ("a\u{2010}a\u{2011}a", "a-a-a"),
            ("\u{212A}\u{2126}", "KΩ"),
            ("aé", "ae\u{301}"),
            ("“a’a”–−", "\"a'a\"--"),
            ("a国", "a?"),
        ] {
            assert_eq!(glyphs(&ascii, text), glyphs(&ascii, same), "{text}");
        }
        assert_eq!(glyphs(&ascii, "—"), [(1, 2)]);
    }
    assert_eq!(glyphs(&typographic, "-\u{2011}"), [(0, 3); 2]);
    assert_eq!(typographic.wrap("aa\u{AD}aa", 30.0)?, "aa-\naa");
    assert_eq!(ascii.wrap("a aa\u{2011}aa", 50.0)?, "a\naa\u{2011}aa");
    ascii.set_default_character(None)?;
    assert_eq!(ascii.measure("\u{2010}")?.x, 10.0);
    assert_refused(ascii.measure("’"), ErrorKind::InvalidArgument, "U+2019");
    Ok(())
}

#[test]
fn ignorable_characters_take_no_room_and_are_never_missing() -> Result<()> {
    let mut font = cell_font("a");
    font.set_default_character(None)?;
    for ignorable in "\u{34F}\u{61C}\u{115F}\u{17B4}\u{180E}\u{2064}\u{3164}\u{FE00}\u{FFA0}\u{FFF0}\u{1BCA0}\u{1D173}\u{E0100}".chars() {
        assert_eq!(font.measure(&format!("a{ignorable}a"))?.x, 20.0, "{ignorable:?}");
    }
    Ok(())
}

#[test]
fn a_bitmap_font_mirrors_every_bracket() -> Result<()> {
    let sheet = Texture2D::new(&mut common::device(1, 1), 1, 1, &[Color::WHITE])?;
    let all = ['א', '≤', '≥', '「', '」'].map(|c| BitmapGlyph::new(c, Rectangle::new(0, 0, 1, 1)));
    let font = SpriteFont::from_bitmap(BitmapFont::new(sheet, all.into(), 1.0))?;
    assert_eq!(glyphs(&font, "א≤「"), [(0, 0), (0, 2), (0, 4)]);
    Ok(())
}

/// Each of `scripts` kerns the first glyph after itself by its own amount.
fn kerned_by_script(scripts: &[(&[u8; 4], i32)]) -> Result<SpriteFont> {
    let count = scripts.len() as i32;
    // A list of `count` records, and then what each points to.
    let list = |tag: &dyn Fn(usize) -> Vec<u8>, body: &dyn Fn(usize) -> Vec<u8>| {
        let (start, size) = (2 + count * (tag(0).len() as i32 + 2), body(0).len() as i32);
        let records =
            (0..count).flat_map(|i| [tag(i as usize), words(&[start + i * size])].concat());
        [words(&[count]), records.collect(), (0..scripts.len()).flat_map(body).collect()].concat()
    };
    let names = list(&|i| scripts[i].0.to_vec(), &|i| words(&[4, 0, 0, 0xFFFF, 1, i as i32]));
    let features = list(&|_| b"kern".to_vec(), &|i| words(&[0, 1, i as i32]));
    let lookup = |i: usize| words(&[2, 0, 1, 8, 1, 12, 4, 0, 1, 18, 1, 1, 1, 1, 1, scripts[i].1]);
    let ends = [names.len(), names.len() + features.len()].map(|end| 10 + end as i32);
    let gpos = [words(&[1, 0, 10, ends[0], ends[1]]), names, features, list(&|_| vec![], &lookup)];
    let mut tables = ttf::tables(&cells("1aαб"), Kerning::None, [100, 80, 20]);
    tables.push((b"GPOS", gpos.concat()));
    Ok(SpriteFont::from_bytes(&ttf::file(tables, 0), 10.0)?)
}

#[test]
fn pairs_kern_by_the_script_of_their_text() -> Result<()> {
    for (scripts, expected) in [
        (&[(b"DFLT", -10), (b"cyrl", -20), (b"latn", -30)][..], [-1, -3, -3, -2, -1, -5]),
        (&[(b"cyrl", -20), (b"latn", -30)], [-3, -3, -3, -2, -3, -5]),
        (&[(b"grek", -40)], [0, 0, 0, 0, -4, 0]),
    ] {
        let mut font = kerned_by_script(scripts)?;
        for language in [None, Some("xx")] {
            font.set_language(language)?;
            let kerning = ["11", "a11", "11a", "б11", "α11", "a11б11"].map(|text| {
                font.measure(text).unwrap().x as i32 - 10 * text.chars().count() as i32
            });
            assert_eq!(kerning, expected, "{language:?}");
        }
    }
    Ok(())
}

/// `A` and `☕` are boxes of 4 by 8 at 10 pixels. A strike for that size has `A` as one of 3 by 8.
fn with_strike(has_outlines: bool) -> Vec<u8> {
    let ink = if has_outlines { [10, 0, 50, 80] } else { [0; 4] };
    let glyphs = ['A', '☕'].map(|character| BoxGlyph { character, advance: 100, ink });
    let size =
        [words(&[0, 56, 0, 24, 0, 1, 0, 0]), vec![0; 24], words(&[1, 1]), vec![10, 10, 1, 1]];
    let eblc = [words(&[2, 0, 0, 1]), size.concat(), words(&[1, 1, 0, 8, 1, 1, 0, 4, 0, 0, 0, 13])];
    let ebdt = [words(&[2, 0]), vec![8, 8, 0, 8, 10], vec![0b0011_1000; 8]];
    let mut tables = ttf::tables(&glyphs, Kerning::None, [100, 80, 20]);
    tables.extend([(b"EBLC", eblc.concat()), (b"EBDT", ebdt.concat())]);
    ttf::file(tables, 0)
}

#[test]
fn a_strike_serves_its_own_size_and_outlines_all_others() -> Result<()> {
    let device = &mut common::device(32, 32);
    let doubled = ORIGIN.with_scale(Vec2::splat(2.0));
    for (has_outlines, size, sprite, expected) in [
        (true, 10.0, ORIGIN, [2, 0, 3, 8]),
        (true, 5.0, doubled, [2, 0, 3, 8]),
        (true, 20.0, ORIGIN, [2, 0, 8, 16]),
        (true, 10.0, doubled, [2, 0, 8, 16]),
        (false, 20.0, ORIGIN, [4, 0, 6, 16]),
        (false, 10.0, doubled, [4, 0, 6, 16]),
    ] {
        let mut font = SpriteFont::from_bytes(&with_strike(has_outlines), size)?;
        assert_eq!(
            render(device, &font, "A", sprite)?,
            white_boxes(&[expected]),
            "{size} {sprite:?}"
        );
        font.set_outline(1.0, Color::RED)?;
        let ([left, _, width, _], outlined) = (expected, render(device, &font, "A", sprite)?);
        let beside = [left - 1, left, left + width].map(|x| outlined[4 * 32 + x as usize]);
        assert_eq!(beside, [Color::RED, Color::WHITE, Color::RED], "{size} {sprite:?}");
    }
    // Monochrome bitmaps do not make it an emoji font.
    let mut font = SpriteFont::from_bytes(&with_strike(true), 10.0)?;
    font.add_fallback(&noto("ColorEmoji")?)?;
    assert_eq!(glyphs(&font, "☕")[0].0, 1);
    Ok(())
}
