//! Bitmap fonts, made in code and from BMFont files.

use image::{DynamicImage, GrayImage, ImageFormat, RgbaImage};

use crate::*;

const TEXT: &str = "\
info face=\"Two Words\" size=-10 bold=0 charset=\"\" padding=0,0,0,0 spacing=-1,-1
common lineHeight=12 base=9 scaleW=8 scaleH=4 pages=2 packed=0
page id=0 file=\"first page.png\"
page id=1 file=\"sub\\Second.PNG\"
chars count=4
char id=-1   x=4 y=0 width=4 height=4 xoffset=0 yoffset=0 xadvance=6 page=0 chnl=15 letter=\"\"\"
char id=65   x=0 y=0 width=4 height=4 xoffset=0 yoffset=0 xadvance=10 page=0 chnl=15 letter=\"=\"
char id=66   x=0 y=0 width=4 height=4 xoffset=0 yoffset=0 xadvance=9 page=1 chnl=15 letter=\" \"
char id=128512 x=0 y=0 width=4 height=4 xoffset=-1 yoffset=3 xadvance=5 page=1 chnl=15
kernings count=2
kerning first=65 second=66 amount=-2
kerning first=65 second=67 amount=-9
";

fn xml() -> String {
    let element = |line: &str| {
        let (tag, fields) = line.split(" letter").next().unwrap().split_once(' ').unwrap();
        let quoted = |field: &str| field.replace('"', "").replace('=', "=\"") + "\"";
        let fields = fields.replace("Two ", "Two&#32;").replace("first page", "first&#32;page");
        format!(
            "<{tag} {}/>\n",
            fields.split_whitespace().map(quoted).collect::<Vec<_>>().join(" ")
        )
    };
    format!(
        "<?xml version=\"1.0\"?>\n<font>\n{}</font>",
        TEXT.lines().map(element).collect::<String>()
    )
}

fn binary() -> Vec<u8> {
    let shorts =
        |values: &[i16]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    let glyphs = [
        [-1, -1, 4, 0, 4, 4, 0, 0, 6, 0xF00],
        [65, 0, 0, 0, 4, 4, 0, 0, 10, 0xF00],
        [66, 0, 0, 0, 4, 4, 0, 0, 9, 0xF01],
        [0xF600_u16 as i16, 1, 0, 0, 4, 4, -1, 3, 5, 0xF01],
    ];
    let blocks = [
        [shorts(&[-10, 0, 100, 0, 0, 0, 0]), b"Two Words\0".to_vec()].concat(),
        [shorts(&[12, 9, 8, 4, 2]), vec![0; 5]].concat(),
        b"first page.png\0sub\\Second.PNG\0".to_vec(),
        shorts(glyphs.as_flattened()),
        shorts(&[65, 0, 66, 0, -2]),
    ];
    let framed = |(block, kind): (Vec<u8>, u8)| {
        [vec![kind], (block.len() as u32).to_le_bytes().to_vec(), block].concat()
    };
    b"BMF\x03".iter().copied().chain(blocks.into_iter().zip(1..).flat_map(framed)).collect()
}

pub fn png(image: impl Into<DynamicImage>) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

/// A page whose left and right halves have two colours.
fn page(left: Color, right: Color) -> Vec<u8> {
    png(RgbaImage::from_fn(8, 4, |x, _| {
        bytemuck::cast::<_, [u8; 4]>(if x < 4 { left } else { right }).into()
    }))
}

const MAGENTA: Color = Color::rgb(255, 0, 255);

fn load(device: &mut GraphicsDevice, file: &[u8]) -> cna_llgl::Result<SpriteFont> {
    let (first, second) = (page(Color::RED, MAGENTA), page(Color::LIME, Color::BLACK));
    SpriteFont::from_bmfont_bytes(
        device,
        file,
        &[("first page.png", &first), ("sub\\second.png", &second)],
    )
}

#[test]
fn every_form_of_a_file_gives_the_same_font() -> Result<()> {
    let (device, folder) = (&mut common::device(32, 32), folder("bmfont"));
    std::fs::create_dir(folder.join("Sub"))?;
    std::fs::write(folder.join("First Page.png"), page(Color::RED, MAGENTA))?;
    std::fs::write(folder.join("Sub/second.png"), page(Color::LIME, Color::BLACK))?;
    let saved = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into_bytes();
    let ansi = TEXT.bytes().map(|byte| if byte == b'T' { 0xC9 } else { byte }).collect();
    for file in [
        TEXT.into(),
        saved(TEXT),
        TEXT.replace('\n', "\r").into(),
        ansi,
        xml().into(),
        saved(&xml()),
        binary(),
    ] {
        std::fs::write(folder.join("font.fnt"), &file)?;
        let font = SpriteFont::from_bmfont(device, folder.join("font.fnt"))?;
        assert_eq!(
            (font.measure("AB")?, font.measure("AZ")?),
            (vec2(17.0, 12.0), vec2(16.0, 12.0))
        );
        assert_eq!((font.size(), font.ascent()), (10.0, 9.0));
        let boxes = [
            (0, 0, Color::RED),
            (8, 0, Color::LIME),
            (0, 12, Color::RED),
            (10, 12, MAGENTA),
            (15, 15, Color::LIME),
        ];
        let expected = colored_boxes(&boxes.map(|(x, y, color)| ([x, y, 4, 4], color)));
        assert_eq!(render(device, &font, "AB\nAZ😀", ORIGIN)?, expected);
    }
    for (name, words) in [
        ("../x.png", "outside"),
        ("C:\\x.png", "outside"),
        ("/x.png", "outside"),
        ("x.png", "no \"x.png\""),
    ] {
        std::fs::write(folder.join("font.fnt"), TEXT.replace("first page.png", name))?;
        assert_refused(
            SpriteFont::from_bmfont(device, folder.join("font.fnt")),
            ErrorKind::Content,
            words,
        );
    }
    Ok(())
}

#[test]
fn a_grey_page_or_one_channel_is_white_ink() -> Result<()> {
    let device = &mut common::device(32, 32);
    let grey = png(GrayImage::from_fn(8, 4, |x, _| [if x < 2 { 255 } else { 0 }].into()));
    let packed = png(RgbaImage::from_fn(8, 4, |x, y| {
        [0, if y < 1 { 255 } else { 0 }, if x < 1 { 255 } else { 0 }, 0].into()
    }));
    let file = TEXT
        .replace("9 page=1 chnl=15", "9 page=1 chnl=1")
        .replace("5 page=1 chnl=15", "5 page=1 chnl=2");
    let font = SpriteFont::from_bmfont_bytes(
        device,
        file.as_bytes(),
        &[("first page.png", &grey), ("sub\\Second.PNG", &packed)],
    )?;
    assert_eq!(
        render(device, &font, "AB😀", ORIGIN)?,
        white_boxes(&[[0, 0, 2, 4], [8, 0, 1, 4], [16, 3, 4, 1]])
    );
    Ok(())
}

#[test]
fn a_bad_file_is_named_with_its_cause() {
    let device = &mut common::device(1, 1);
    let utf16: Vec<u8> = "\u{FEFF}info".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (file, words) in [
        (TEXT.replace("xadvance=9", "xadvance=wide").into(), "line 8: xadvance=\"wide\""),
        (TEXT[..TEXT.len() - 10].into(), "line 12: `amount` is missing"),
        (TEXT.replace("9 page=1", "9 page=7").into(), "'B' is on page 7"),
        (TEXT.replace("first page", "third").into(), "its page \"third.png\""),
        (xml().replace("</font>", "").into(), "XML is damaged"),
        (binary()[..60].into(), "truncated in its block 3"),
        (b"BMF\x02".into(), "version 2"),
        (utf16, "UTF-16"),
        (b"hello".into(), "not a BMFont"),
    ] {
        assert_refused(load(device, &file), ErrorKind::Content, words);
    }
    let outside = load(device, TEXT.replace("id=66   x=0", "id=66 x=5").as_bytes());
    assert_refused(
        outside,
        ErrorKind::OutOfRange,
        "U+0042 'B': its 4x4 texels at [5, 0] lie outside its page of 8x4",
    );
}

#[test]
fn a_damaged_file_is_an_error_or_a_picture() {
    let device = &mut common::device(8, 8);
    for good in [TEXT.into(), xml().into_bytes(), binary()] {
        let cut = (0..good.len()).map(|length| good[..length].to_vec());
        let drawn = damaged(&good, 1000).chain(cut).filter(|file| {
            let font = load(device, file);
            font.is_ok_and(|font| {
                render(device, &font, &font.wrap("AB Z😀", 9.0).unwrap_or_default(), ORIGIN).is_ok()
            })
        });
        assert!((1..1000 + good.len()).contains(&drawn.count()));
    }
}

#[test]
fn a_font_made_in_code_has_xnas_spacing_and_bearings() -> Result<()> {
    let device = &mut common::device(32, 32);
    let sheet = Texture2D::new(device, 4, 4, &[Color::WHITE; 16])?;
    let mut glyphs =
        ['(', ')', 'A', 'j', 'א'].map(|c| BitmapGlyph::new(c, Rectangle::new(0, 0, 4, 4)));
    glyphs[0].source.height = 1;
    (glyphs[2].left_bearing, glyphs[2].right_bearing) = (1.0, 2.0);
    (glyphs[3].left_bearing, glyphs[3].offset, glyphs[3].height) = (-1.0, vec2(0.0, 5.0), 13.0);
    let mut bitmap = BitmapFont::new(sheet, glyphs.into(), 10.0);
    bitmap.spacing = 3.0;
    let mut font = SpriteFont::from_bitmap(bitmap.clone())?;
    assert_eq!((font.measure("Aj")?, font.measure("j\nA")?), (vec2(13.0, 13.0), vec2(7.0, 20.0)));
    let expected = white_boxes(&[[1, 0, 4, 4], [9, 5, 4, 4], [1, 15, 4, 4], [9, 10, 4, 4]]);
    assert_eq!(render(device, &font, "Aj\njA", ORIGIN)?, expected);
    // From the right, the closing bracket is on the left and has the shape of the opening one.
    assert_eq!(render(device, &font, "א)", ORIGIN)?, white_boxes(&[[0, 0, 4, 1], [7, 0, 4, 4]]));

    font.add_fallback(&Typeface::from_bytes(&ttf::font(&cells("B"), Kerning::None))?)?;
    assert_eq!(render(device, &font, "AB", ORIGIN)?, white_boxes(&[[1, 0, 4, 4], [11, 0, 4, 8]]));
    assert_refused(font.set_outline(1.0, Color::RED), ErrorKind::InvalidOperation, "bitmap font");
    bitmap.default_character = Some('?');
    assert_refused(SpriteFont::from_bitmap(bitmap.clone()), ErrorKind::InvalidArgument, "U+003F");
    bitmap.glyphs[2].width = f32::NAN;
    assert_refused(SpriteFont::from_bitmap(bitmap), ErrorKind::OutOfRange, "'A': a width of NaN");
    Ok(())
}
