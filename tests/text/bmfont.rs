//! The charsets and the channels of the files that BMFont itself writes.

use image::{GrayImage, RgbaImage};

use crate::bitmaps::png;
use crate::*;

/// The export settings that a file records.
#[derive(Clone, Copy)]
struct Settings {
    /// The charset's name and number, or `None` for Unicode.
    charset: Option<(&'static str, u8)>,
    outline: u8,
    /// Alpha, red, green and blue.
    channels: [u8; 4],
}

const DEFAULTS: Settings = Settings { charset: None, outline: 0, channels: [1, 0, 0, 0] };

/// The three forms of a font. Each glyph has an id, the left of its 4x1 texels, and its channel's bit.
/// The first is kerned with the last by -1.
fn forms(settings: Settings, glyphs: &[(u16, u16, u16)]) -> [Vec<u8>; 3] {
    let Settings { charset, outline, channels: [a, r, g, b] } = settings;
    let ((name, number), unicode) = (charset.unwrap_or(("", 0)), u8::from(charset.is_none()));
    let (first, last) = (glyphs[0].0, glyphs[glyphs.len() - 1].0);
    let mut lines = vec![
        format!(
            "info face=\"A&B\" size=\"4\" charset=\"{name}\" unicode=\"{unicode}\" outline=\"{outline}\""
        ),
        format!(
            "common lineHeight=\"4\" base=\"4\" alphaChnl=\"{a}\" redChnl=\"{r}\" greenChnl=\"{g}\" blueChnl=\"{b}\""
        ),
        "page id=\"0\" file=\"a&b\"".into(),
        format!("kerning first=\"{first}\" second=\"{last}\" amount=\"-1\""),
    ];
    lines.extend(glyphs.iter().map(|(id, x, channel)| {
        format!(
            "char id=\"{id}\" x=\"{x}\" y=\"0\" width=\"4\" height=\"1\" xoffset=\"0\" yoffset=\"0\" \
             xadvance=\"4\" page=\"0\" chnl=\"{channel}\""
        )
    }));
    let shorts =
        |values: &[u16]| Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes()));
    let glyph =
        |&(id, x, channel): &(u16, u16, u16)| shorts(&[id, 0, x, 0, 4, 1, 0, 0, 4, channel << 8]);
    let blocks = [
        vec![4, 0, 0x80 | unicode << 6, number, 100, 0, 1, 0, 0, 0, 0, 1, 1, outline, b'A', 0],
        [shorts(&[4, 4, 12, 4, 1]), vec![0, a, r, g, b]].concat(),
        b"a&b\0".to_vec(),
        glyphs.iter().flat_map(glyph).collect(),
        shorts(&[first, 0, last, 0, u16::MAX]),
    ];
    let framed = |(block, kind): (Vec<u8>, u8)| {
        [vec![kind], shorts(&[block.len() as u16, 0]), block].concat()
    };
    [
        lines.join("\r\n").into(),
        format!("<?xml version=\"1.0\"?><font><{}/></font>", lines.join("/>\r\n<")).into(),
        b"BMF\x03".iter().copied().chain(blocks.into_iter().zip(1..).flat_map(framed)).collect(),
    ]
}

#[test]
fn ids_are_bytes_of_the_files_charset() -> Result<()> {
    let device = &mut common::device(1, 1);
    let page = png(GrayImage::new(4, 1));
    let mut load = |charset, ids: [u16; 2]| {
        let files = forms(Settings { charset, ..DEFAULTS }, &ids.map(|id| (id, 0, 15)));
        files.map(|file| SpriteFont::from_bmfont_bytes(device, &file, &[("a&b", &page)]))
    };
    for (charset, ids, text) in [
        (Some(("ANSI", 0)), [128, 146], "€’"),
        (Some(("DEFAULT", 1)), [156, 233], "œé"),
        (Some(("EASTEUROPE", 238)), [179, 232], "łč"),
        (Some(("RUSSIAN", 204)), [168, 255], "Ёя"),
        (Some(("GREEK", 161)), [217, 225], "Ωα"),
        (Some(("TURKISH", 162)), [240, 253], "ğı"),
        (Some(("HEBREW", 177)), [224, 250], "את"),
        (Some(("ARABIC", 178)), [199, 200], "اب"),
        (Some(("BALTIC", 186)), [224, 254], "ąž"),
        (Some(("VIETNAMESE", 163)), [240, 253], "đư"),
        (Some(("THAI", 222)), [161, 162], "กข"),
        (Some(("SHIFTJIS", 128)), [177, 221], "ｱﾝ"),
        (Some(("MAC", 77)), [128, 165], "Ä•"),
        (Some(("OEM", 255)), [130, 219], "é█"),
        (Some(("SYMBOL", 2)), [65, 252], "Aü"),
        (None, [179, 232], "³è"),
        (Some(("RUSSIAN", 204)), [233, 1103], "éя"),
    ] {
        for font in load(charset, ids) {
            let font = font?;
            assert!(text.chars().all(|character| font.contains(character)), "{charset:?}");
            assert_eq!(font.measure(text)?.x, 7.0, "{charset:?}");
        }
    }
    for font in load(Some(("99", 99)), [65, 200]) {
        assert_refused(font, ErrorKind::Content, "id 200 is in charset 99");
    }
    Ok(())
}

/// A glyph's four texels, and those of its outline.
const GLYPH: [u8; 4] = [255, 102, 0, 0];
const OUTLINE: [u8; 4] = [255, 255, 255, 102];
const ICON: [u8; 4] = [0, 255, 0, 102];

/// What BMFont puts into a channel at a texel. The glyph is the first four.
fn value(content: u8, has_outline: bool, x: u32, y: u32) -> u8 {
    let at = |texels: [u8; 4]| texels.get(x as usize).copied().filter(|_| y == 0).unwrap_or(0);
    match content {
        3 => 0,
        4 => 255,
        1 if has_outline => at(OUTLINE),
        2 if has_outline && at(GLYPH) > 0 => 0x80 | at(GLYPH) >> 1,
        2 if has_outline => at(OUTLINE) >> 1,
        _ => at(GLYPH),
    }
}

/// Draws `text` in yellow on blue, and checks its first pixels against the premultiplied colours `ink`.
#[track_caller]
fn assert_ink(
    device: &mut GraphicsDevice,
    files: [Vec<u8>; 3],
    page: &[u8],
    text: &str,
    ink: [Color; 4],
) {
    for file in files {
        let font = SpriteFont::from_bmfont_bytes(device, &file, &[("a&b", page)]).unwrap();
        let drawn = render(device, &font, text, ORIGIN.with_color(Color::YELLOW)).unwrap();
        for (pixel, ink) in drawn.into_iter().zip(ink) {
            common::assert_near(pixel, Color::rgb(ink.r, ink.g, 255 - ink.a));
        }
    }
}

fn ink(white: [u8; 4], alpha: [u8; 4]) -> [Color; 4] {
    std::array::from_fn(|i| Color::rgba(white[i], white[i], white[i], alpha[i]))
}

#[test]
fn each_way_of_filling_the_channels_gives_the_same_ink_and_leaves_icons_alone() {
    let device = &mut common::device(4, 1);
    let (plain, outlined) = (ink(GLYPH, GLYPH), ink(GLYPH, OUTLINE));
    for (channels, outline, is_inverted, expected) in [
        ([1, 0, 0, 0], 0, false, plain),
        ([0, 4, 4, 4], 0, false, plain),
        ([0, 3, 3, 3], 0, false, ink([0; 4], GLYPH)),
        ([4, 0, 0, 0], 0, false, plain),
        ([4, 0, 0, 0], 0, true, plain),
        ([3, 3, 0, 3], 0, false, plain),
        ([2, 2, 2, 2], 0, false, plain),
        ([1, 0, 0, 0], 1, false, outlined),
        ([2, 2, 2, 2], 1, false, outlined),
        ([2, 4, 4, 4], 1, false, outlined),
        ([4, 0, 1, 3], 1, false, outlined),
        ([0, 1, 1, 1], 1, false, outlined),
    ] {
        println!("{channels:?}, outline {outline}, inverted: {is_inverted}");
        let page = png(RgbaImage::from_fn(12, 4, |x, y| {
            let [a, r, g, b] = channels.map(|content| value(content, outline > 0, x, y));
            let texel = if is_inverted { [!r, !g, !b, a] } else { [r, g, b, a] };
            if x >= 8 && y == 0 { ICON } else { texel }.into()
        }));
        let files =
            || forms(Settings { outline, channels, ..DEFAULTS }, &[(65, 0, 15), (66, 8, 15)]);
        assert_ink(device, files(), &page, "A", expected);
        assert_ink(device, files(), &page, "B", [Color::rgba(0, 102, 0, 102); 4]);
    }
}

/// A page of 12x4 texels, with the flags, FourCC, bits and masks of its format.
#[cfg(feature = "content")]
fn dds(format: [u32; 7], texels: &[u8]) -> Vec<u8> {
    let mut header = [0; 31];
    header[..4].copy_from_slice(&[124, 0x1007, 4, 12]);
    (header[18], header[26]) = (32, 0x1000);
    header[19..26].copy_from_slice(&format);
    [b"DDS ", bytemuck::cast_slice(&header), texels].concat()
}

#[test]
fn a_page_of_8_bits_and_a_packed_channel_are_filled_as_alpha_is() {
    let device = &mut common::device(4, 1);
    for (content, outline, flip, expected) in [
        (1, 0, 0, ink(GLYPH, GLYPH)),
        (0, 0, 255, ink(GLYPH, GLYPH)),
        (1, 1, 0, ink(OUTLINE, OUTLINE)),
        (2, 1, 0, ink(GLYPH, OUTLINE)),
    ] {
        let settings = Settings { outline, channels: [content, 3, 3, 3], ..DEFAULTS };
        let at = |x, y| value(content, outline > 0, x, y) ^ flip;
        let grey = GrayImage::from_fn(12, 4, |x, y| [at(x, y)].into());
        #[cfg(feature = "content")]
        for flag in [1, 2] {
            let page = dds([flag, 0, 8, 0, 0, 0, 0xFF], &grey);
            assert_ink(device, forms(settings, &[(65, 0, 15)]), &page, "A", expected);
        }
        assert_ink(device, forms(settings, &[(65, 0, 15)]), &png(grey), "A", expected);
        for (channel, bit) in [4, 2, 1, 8].into_iter().enumerate() {
            let texel = |x, y| std::array::from_fn(|c| if c == channel { at(x, y) } else { 77 });
            let page = png(RgbaImage::from_fn(12, 4, |x, y| image::Rgba(texel(x, y))));
            assert_ink(device, forms(settings, &[(65, 0, bit)]), &page, "A", expected);
        }
    }
}

#[test]
#[cfg(feature = "content")]
fn a_compressed_page_whose_colour_is_its_alpha_is_not_multiplied_again() {
    // The first row's alphas are 255, 102, 0 and 0, and its greys 255, 85, 0 and 0.
    let block = [0x6F, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF, 0, 0, 0b0101_1100, 0x55, 0x55, 0x55];
    let format = [4, u32::from_le_bytes(*b"DXT3"), 0, 0, 0, 0, 0];
    let page = dds(format, &[block, [0; 16], [0; 16]].concat());
    assert_ink(
        &mut common::device(4, 1),
        forms(DEFAULTS, &[(65, 0, 15)]),
        &page,
        "A",
        ink(GLYPH, GLYPH),
    );
}
