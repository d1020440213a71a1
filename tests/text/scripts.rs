//! Real fonts, against HarfBuzz's own programs. `ci/test` installs both.

use crate::*;

const SANS: &str = "truetype/noto/NotoSans-Regular.ttf";
const ARABIC: &str = "truetype/noto/NotoSansArabic-Regular.ttf";
const HEBREW: &str = "truetype/noto/NotoSansHebrew-Regular.ttf";
const DEVANAGARI: &str = "truetype/noto/NotoSansDevanagari-Regular.ttf";
const THAI: &str = "truetype/noto/NotoSansThai-Regular.ttf";
const KHMER: &str = "truetype/noto/NotoSansKhmer-Regular.ttf";
const URDU: &str = "truetype/noto/NotoNastaliqUrdu-Regular.ttf";
const JAPANESE: &str = "truetype/droid/DroidSansFallbackFull.ttf";
const EMOJI: &str = "truetype/noto/NotoColorEmoji.ttf";
const VARIABLE: &str = "truetype/inter-vf/Inter-roman.var.ttf";
const CFF: &str = "opentype/cantarell/Cantarell-Regular.otf";

const SAMPLES: [(&str, &str); 7] = [
    (ARABIC, "مَرْحَبًا بالعالم لا إله"),
    (HEBREW, "שָׁלוֹם עוֹלָם"),
    (DEVANAGARI, "नमस्ते दुनिया क्षत्रिय र्कि क्\u{200D}ष"),
    (THAI, "สวัสดีชาวโลก ที่นี่น้ำป่า"),
    (KHMER, "សួស្តីពិភពលោក"),
    (URDU, "نستعلیق خط"),
    (JAPANESE, "こんにちは、世界。か\u{3099}カタカナ"),
];

fn typeface(name: &str) -> Typeface {
    Typeface::from_file(format!("/usr/share/fonts/{name}")).unwrap()
}

/// A Latin font that has all the others as fallbacks.
fn polyglot(size: f32) -> Result<SpriteFont> {
    let mut font = SpriteFont::new(&typeface(SANS), size)?;
    for name in [ARABIC, HEBREW, DEVANAGARI, THAI, KHMER, JAPANESE, EMOJI] {
        font.add_fallback(&typeface(name))?;
    }
    Ok(font)
}

fn harfbuzz(program: &str, name: &str, text: &str, arguments: &[&str]) -> Result<Vec<u8>> {
    let font = format!("/usr/share/fonts/{name}");
    crate::common::tool::run(
        &[&[program], arguments, &["--remove-default-ignorables", &font, text]].concat(),
        &[],
    )
}

/// Checks a font of 1000 pixels against `hb-shape`: each glyph, its position, and the total width.
#[track_caller]
fn assert_shaped(font: &SpriteFont, name: &str, text: &str, arguments: &[&str], tolerance: f32) {
    let arguments =
        [arguments, &["--output-format=json", "--no-glyph-names", "--font-size=256000"]].concat();
    let json: serde_json::Value =
        serde_json::from_slice(&harfbuzz("hb-shape", name, text, &arguments).unwrap()).unwrap();
    let (mut pen, mut expected) = (0.0, Vec::new());
    for glyph in json.as_array().unwrap() {
        let [id, x, y, advance] =
            ["g", "dx", "dy", "ax"].map(|key| glyph[key].as_f64().unwrap() as f32);
        expected.push((id as u32, vec2(pen + x / 256.0, font.ascent() - y / 256.0)));
        pen += advance / 256.0;
    }
    let layout = laid_out(font, text);
    if layout.lines()[0].is_right_to_left {
        expected.reverse();
    }
    let ids: Vec<u32> = layout.glyphs().iter().map(|glyph| glyph.id).collect();
    assert_eq!(ids, expected.iter().map(|glyph| glyph.0).collect::<Vec<_>>(), "{text}");
    for (ours, (id, place)) in layout.glyphs().iter().zip(expected) {
        assert!(
            ours.position.abs_diff_eq(place, tolerance),
            "{text}: {id} at {} and not {place}",
            ours.position
        );
    }
    assert!((font.measure(text).unwrap().x - pen).abs() <= tolerance.max(0.5), "{text}");
}

#[test]
fn glyphs_and_advances_are_harfbuzzs_as_the_first_font_and_as_a_fallback() -> Result<()> {
    let chain = polyglot(1000.0)?;
    for (name, text) in SAMPLES {
        assert_shaped(&SpriteFont::new(&typeface(name), 1000.0)?, name, text, &[], 0.01);
        // The first font has some Devanagari of its own, and Urdu is in the Arabic one.
        if ![DEVANAGARI, URDU].contains(&name) {
            assert_shaped(&chain, name, text, &[], 0.01);
        }
    }
    for text in ["👩\u{200D}🚀", "👍🏽", "🇧🇷", "❤\u{FE0F}", "1\u{FE0F}\u{20E3}"] {
        assert_shaped(&chain, EMOJI, text, &[], 0.5);
    }
    Ok(())
}

#[test]
fn latin_has_marks_and_kerning_but_ligatures_only_when_asked() -> Result<()> {
    let mut font = SpriteFont::new(&typeface(SANS), 1000.0)?;
    for text in ["AVA To office", "AVA To office q\u{323}\u{307} Vie\u{323}\u{302}t", "Уголь ΑΥΤΟ"]
    {
        assert_shaped(&font, SANS, text, &["--features=-liga"], 0.0);
    }
    font.set_features(&["liga", "smcp", "-kern"])?;
    assert_shaped(&font, SANS, "AVA office", &["--features=smcp,-kern"], 0.0);
    font.set_features(&["liga"])?;
    let ligature = laid_out(&font, "ffi");
    assert_eq!(ligature.glyphs().len(), 1);
    assert_eq!(ligature.index_at(ligature.size() * 0.3), 1);
    let usual = laid_out(&font, "б").glyphs()[0].id;
    font.set_language(Some("sr"))?;
    assert_shaped(&font, SANS, "б", &["--language=sr"], 0.0);
    assert_ne!(laid_out(&font, "б").glyphs()[0].id, usual);
    Ok(())
}

#[test]
fn an_axis_changes_advances_and_kerning() -> Result<()> {
    let regular = typeface(VARIABLE);
    let bold = regular.with_axis("wght", 800.0)?;
    let weights = [&regular, &bold]
        .map(|typeface| typeface.axes()[0].clone())
        .map(|a| (a.min, a.value, a.max));
    assert_eq!(weights, [(100.0, 400.0, 900.0), (100.0, 800.0, 900.0)]);
    // Each of three advances and two kernings is rounded to a pixel.
    assert_shaped(
        &SpriteFont::new(&bold, 1000.0)?,
        VARIABLE,
        "AVo",
        &["--variations=wght=800"],
        2.5,
    );
    assert_refused(
        bold.with_axis("wght", 901.0),
        ErrorKind::OutOfRange,
        "901 is outside the axis \"wght\"",
    );
    Ok(())
}

/// `hb-view` snaps its glyphs to whole or quarter pixels in its own way, so the images are compared in blocks
/// of 8 by 8, after aligning the centroids of their ink.
#[test]
fn pictures_are_those_of_hb_view() -> Result<()> {
    const SIZE: [usize; 2] = [1024, 256];
    let device = &mut common::device(SIZE[0] as u32, SIZE[1] as u32);
    let blocks = |width: usize, pixels: Vec<[u8; 3]>| {
        let ink = pixels.iter().enumerate().map(|(i, &pixel)| {
            (vec2((i % width) as f32, (i / width) as f32), glam::Vec3::from(pixel.map(f32::from)))
        });
        let weighed = ink
            .clone()
            .map(|(at, color)| at.extend(1.0).as_dvec3() * f64::from(color.element_sum()));
        let sum: glam::DVec3 = weighed.sum();
        let mut blocks = vec![glam::Vec3::ZERO; 256 * 256];
        for (at, color) in ink.filter(|pair| pair.1 != glam::Vec3::ZERO) {
            let block = ((at - (sum.truncate() / sum.z).as_vec2()) / 8.0 + 128.0).max(Vec2::ZERO);
            // Shared between four blocks, so that half a pixel changes little.
            for corner in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|step| block.floor() + step)
            {
                blocks[corner.y as usize * 256 + corner.x as usize] +=
                    color * (1.0 - (corner - block).abs()).element_product();
            }
        }
        blocks
    };
    let others = [(CFF, "Hamburg"), (VARIABLE, "Hamburg")];
    for (name, text) in SAMPLES.into_iter().chain(others) {
        let face = typeface(name);
        let face = if name == VARIABLE { face.with_axis("wght", 800.0)? } else { face };
        device.clear(Color::BLACK)?;
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        batch.draw_string(&SpriteFont::new(&face, 64.0)?, text, vec2(20.0, 20.0))?;
        batch.end()?;
        let ours =
            blocks(SIZE[0], device.back_buffer_data()?.iter().map(|c| [c.r, c.g, c.b]).collect());
        let arguments = [
            "-O",
            "png",
            "--font-size=64",
            "--foreground=#ffffff",
            "--background=#000000",
            "--variations=wght=800",
        ];
        let theirs =
            image::load_from_memory(&harfbuzz("hb-view", name, text, &arguments)?)?.into_rgb8();
        let theirs =
            blocks(theirs.width() as usize, theirs.pixels().map(|pixel| pixel.0).collect());
        let difference: f32 =
            ours.iter().zip(&theirs).map(|(a, b)| (a - b).abs().element_sum()).sum();
        let share = difference / theirs.iter().map(|block| block.element_sum()).sum::<f32>();
        println!("{name}: {share}");
        assert!(share < 0.06, "{name}: {share}");
    }
    Ok(())
}

#[test]
fn a_colour_picture_is_scaled_to_the_extents_that_harfbuzz_gives() -> Result<()> {
    let (device, font) = (&mut common::device(32, 32), polyglot(20.0)?);
    let arguments = ["--output-format=json", "--show-extents", "--font-size=20000"];
    let json: serde_json::Value =
        serde_json::from_slice(&harfbuzz("hb-shape", EMOJI, "🟥", &arguments)?)?;
    let [x, y, width, height] =
        ["xb", "yb", "w", "h"].map(|key| json[0][key].as_f64().unwrap() as f32 / 1000.0);
    let (middle, half) =
        (vec2(x + width / 2.0, font.ascent() - y - height / 2.0), vec2(width, -height) / 2.0);
    // The red square nearly fills its bitmap.
    for (index, pixel) in
        render(device, &font, "🟥", ORIGIN.with_color(Color::BLACK))?.into_iter().enumerate()
    {
        let beyond = ((vec2((index % 32) as f32, (index / 32) as f32) + 0.5 - middle).abs() - half)
            .max_element();
        assert!(beyond > -3.0 || pixel.r > 200 && pixel.b < 130, "{index}: {pixel:?}");
        assert!(beyond < 1.0 || pixel == Color::BLUE, "{index}: {pixel:?}");
    }
    Ok(())
}

#[test]
#[cfg(not(feature = "dictionaries"))]
fn thai_breaks_at_spaces_and_then_between_letters() -> Result<()> {
    let font = polyglot(20.0)?;
    let width = font.measure("ภาษาไทยง่าย")?.x - 1.0;
    assert_eq!(font.wrap("ภาษา ไทยง่าย", width)?, "ภาษา\nไทยง่าย");
    assert_eq!(font.wrap("ภาษาไทยง่าย", width)?, "ภาษาไทยง่า\nย");
    Ok(())
}

#[test]
#[cfg(feature = "dictionaries")]
fn thai_and_khmer_break_between_words() -> Result<()> {
    let font = polyglot(20.0)?;
    for words in [["ภาษา", "ไทย", "ง่าย"], ["ខ្ញុំ", "ស្រឡាញ់", "អ្នក"]]
    {
        let width = font.measure(&words.concat())?.x - 1.0;
        assert_eq!(
            font.wrap(&words.concat(), width)?,
            format!("{}{}\n{}", words[0], words[1], words[2])
        );
    }
    Ok(())
}

#[test]
fn any_mixture_fits_loses_nothing_and_has_a_caret_everywhere() -> Result<()> {
    const INVISIBLE: &str =
        "\u{AD}\u{200B}\u{200C}\u{200D}\u{200F}\u{202E}\u{202C}\u{2067}\u{FE0F}\u{FEFF}";
    let (font, mut random) = (polyglot(16.0)?, fastrand::Rng::with_seed(5));
    let mut pool: Vec<char> = SAMPLES.iter().flat_map(|sample| sample.1.chars()).collect();
    pool.extend("AVfi(1)-.      \t\r\n\u{301}\0👩🏽🇧\u{10FFFF}".chars().chain(INVISIBLE.chars()));
    let is_blank = |text: &str| text.chars().all(|c| c.is_whitespace() || INVISIBLE.contains(c));
    for _ in 0..400 {
        let text: String =
            (0..random.usize(..30)).map(|_| pool[random.usize(..pool.len())]).collect();
        let width = random.u32(..200) as f32;
        let layout = TextLayout::new(&font, &text, within(width))?;
        let mut end = 0;
        for line in layout.lines() {
            assert!(is_blank(&text[end..line.range.start]), "{text:?} at {width}");
            end = line.range.end;
            let letters = std::iter::successors(Some(line.range.start), |&at| {
                layout.next_index(at).ok().filter(|&next| next > at && next < end)
            });
            let letters =
                letters.filter(|&at| layout.glyphs().iter().any(|glyph| glyph.index == at));
            assert!(
                line.width <= width || letters.count() <= 1,
                "{:?} of {text:?} at {width}",
                line.range
            );
        }
        assert!(is_blank(&text[end..]), "{text:?} at {width}");
        for (index, _) in text.char_indices() {
            let caret = layout.caret(index)?;
            assert_eq!(
                layout.caret(layout.index_at(caret + Vec2::Y))?.y,
                caret.y,
                "{text:?} at {width}"
            );
            layout.selection(index..)?;
        }
    }
    Ok(())
}
