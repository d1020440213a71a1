//! Source content, built as its project says.

use cna_llgl::content::*;
use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::math::{Curve, CurveLoopType};
use cna_llgl::text::Typeface;
use cna_llgl::*;

use crate::common;
use crate::files::assert_refused;
use crate::writer::*;

const HALF_RED: Color = Color::rgba(255, 0, 0, 51);
const PREMULTIPLIED: Color = Color::rgba(51, 0, 0, 51);

/// A plain BMP of 32 bits, from the bottom row up, as XNA's tools write them.
fn bmp(width: usize, texels: &[Color]) -> Vec<u8> {
    let header = xnb().raw(b"BM").put(
        [54 + 4 * texels.len(), 0, 54, 40, width, texels.len() / width, 0x20_0001]
            .map(|n| n as u32),
    );
    let rows = texels.chunks(width).rev().flatten().flat_map(|c| [c.b, c.g, c.r, c.a]);
    header.put([0u32; 6]).body()[2..].iter().copied().chain(rows).collect()
}

fn texels(device: &mut GraphicsDevice, content: &mut Content, name: &str) -> Result<Vec<Color>> {
    content.load::<Texture2D>(device, name)?.data(device)
}

#[test]
fn a_texture_is_processed_as_either_kind_of_project_says() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let mgcb = "\u{FEFF}#begin caf\u{e9}\r\n/platform:DesktopGL\r\n/processor:TextureProcessor\r\n/build:Art/default.bmp\r\n\
        /processorParam:ColorKeyColor=0,255,0,255\r\n/processorParam:PremultiplyAlpha=False\r\n/build:Art/green (1).bmp\r\n\
        /processor:TextureProcessor\r\n/processorParam:ColorKeyEnabled=False\r\n/processorParam:GenerateMipmaps=True\r\n\
        /build:Art/raw.bmp;Art/renamed.bmp\r\n/copy:Art/copied.png\r\n\
        /processor:TextureProcessor\r\n/processorParam:ResizeToPowerOfTwo=True\r\n/build:Art/wide.png";
    let item = |file: &str, inside: &str| {
        format!(
            r#"<Compile Include="Art\{file}"><Processor>TextureProcessor</Processor>{inside}</Compile>"#
        )
    };
    let parameter = |name: &str, value: &str| {
        format!("<ProcessorParameters_{name}>{value}</ProcessorParameters_{name}>")
    };
    let items = [
        item("default.bmp", "<Name>default</Name>"),
        item(
            "green %281%29.bmp",
            &(parameter("ColorKeyColor", "0, 255, 0, 255")
                + &parameter("PremultiplyAlpha", "False")),
        ),
        item(
            "raw.bmp",
            &(parameter("ColorKeyEnabled", "False")
                + &parameter("GenerateMipmaps", "True")
                + "<Name>renamed</Name>"),
        ),
        item("wide.png", &parameter("ResizeToPowerOfTwo", "True")),
    ];
    let msbuild = format!(
        r#"<?xml version="1.0"?><Project xmlns="urn:msbuild"><ItemGroup>{}</ItemGroup></Project>"#,
        items.concat()
    );
    let picture = bmp(1, &[Color::MAGENTA, Color::LIME, HALF_RED]);
    for project in [("Game/Content.mgcb", mgcb.into()), ("Game/Old.contentproj", msbuild.into())] {
        let mut files = vec![
            project,
            ("Game/Art/copied.png", png(1, Color::MAGENTA)),
            ("Game/Art/wide.png", png(3, Color::RED)),
        ];
        files.extend(
            ["Game/Art/default.bmp", "Game/Art/Green (1).bmp", "Game/Art/raw.bmp"]
                .map(|name| (name, picture.clone())),
        );
        // The project does not build this one.
        files.push(("Game/Art/default.tga", vec![1]));
        let content = &mut content("pipeline-textures", &files);
        assert_eq!(
            texels(device, content, "game/art/default")?,
            [Color::TRANSPARENT, Color::LIME, PREMULTIPLIED]
        );
        assert_eq!(
            texels(device, content, "game/art/green (1)")?,
            [Color::MAGENTA, Color::TRANSPARENT, HALF_RED]
        );
        assert_eq!(
            texels(device, content, "game/art/renamed")?,
            [Color::MAGENTA, Color::LIME, PREMULTIPLIED]
        );
        assert_eq!(texels(device, content, "game/art/copied")?, [Color::MAGENTA]);
        assert_eq!(texels(device, content, "game/art/wide")?, [Color::RED; 4]);
        let levels = ["default", "renamed"].map(|name| {
            content.load::<Texture2D>(device, &format!("game/art/{name}")).unwrap().level_count()
        });
        assert_eq!(levels, [1, 2]);
    }
    Ok(())
}

#[test]
fn a_change_to_the_project_reloads_its_textures() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let content = &mut content(
        "pipeline-reload",
        &[("Content.mgcb", "/build:a.png".into()), ("a.png", png(1, Color::MAGENTA))],
    );
    assert_eq!(texels(device, content, "a")?, [Color::TRANSPARENT]);
    write(content.root(), "Content.mgcb", b"/processorParam:ColorKeyEnabled=Maybe\n/build:a.png");
    let [(_, outcome)] = content.reload_changed(device).try_into().unwrap();
    assert_refused(outcome, ErrorKind::Content, r#"ColorKeyEnabled as "Maybe""#);
    write(content.root(), "Content.mgcb", b"/processorParam:ColorKeyEnabled=false\n/build:a.png\n");
    assert_eq!(content.reload_changed(device), [("a".to_owned(), Ok(()))]);
    assert_eq!(texels(device, content, "a")?, [Color::MAGENTA]);
    Ok(())
}

#[test]
fn a_mods_project_adds_to_the_base_games() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let magenta = |name| (name, png(1, Color::MAGENTA));
    let base =
        [("Content.mgcb", "/build:a.png\n/build:b.png".into()), magenta("a.png"), magenta("b.png")];
    let patch = [
        ("Content.mgcb", "/processorParam:ColorKeyEnabled=False\n/build:b.png".into()),
        magenta("b.png"),
    ];
    let (layered, patch) = (&mut content("project-base", &base), content("project-mod", &patch));
    layered.add_layer(patch.source());
    assert_eq!(texels(device, layered, "a")?, [Color::TRANSPARENT]);
    assert_eq!(texels(device, layered, "b")?, [Color::MAGENTA]);
    Ok(())
}

fn drawn(device: &mut GraphicsDevice, font: &SpriteFont, text: &str) -> Result<Vec<Color>> {
    device.clear(Color::TRANSPARENT)?;
    let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
    batch.draw_string(font, text, Vec2::ZERO)?;
    batch.end()?;
    device.back_buffer_data()
}

#[test]
fn a_font_texture_gives_a_glyph_for_each_cell() -> Result<()> {
    let device = &mut *common::device(3, 2);
    let sheet = |ink: Color, paper: Color| {
        let rows = ["mmmmmm", "m#.m#m", "m.#mmm", "mmmmmm", "m.mmmm", "mmmmmm"];
        let color = |c| [Color::MAGENTA, ink, paper]["m#.".find(c).unwrap()];
        bmp(6, &rows.concat().chars().map(color).collect::<Vec<_>>())
    };
    let files = [
        (
            "Content.mgcb",
            "/processor:FontTextureProcessor\n/processorParam:FirstCharacter=A\n/build:colour.bmp"
                .into(),
        ),
        ("colour.bmp", sheet(HALF_RED, Color::TRANSPARENT)),
        ("grey.bmp", sheet(Color::WHITE, Color::BLACK)),
        ("photo.png", png(2, Color::RED)),
    ];
    let content = &mut content("font-textures", &files);
    for (name, text, ink) in [("colour", "ABC", PREMULTIPLIED), ("grey", " !\"", Color::WHITE)] {
        let font: SpriteFont = content.load(device, name)?;
        assert_eq!((font.measure(text)?, font.contains('D')), (vec2(4.0, 2.0), false));
        let seen = drawn(device, &font, text)?.into_iter().map(|c| [c.r, c.g]).collect::<Vec<_>>();
        assert_eq!(seen, [1, 0, 1, 0, 1, 0].map(|on| [on * ink.r, on * ink.g]), "{name}");
    }
    assert_refused(content.load::<SpriteFont>(device, "photo"), ErrorKind::Content, "no magenta");
    Ok(())
}

fn spritefont(name: &str, points: u32, style: &str, rest: &str) -> Vec<u8> {
    format!(
        "\u{FEFF}<?xml version=\"1.0\" encoding=\"utf-8\"?>\r\n<XnaContent xmlns:Graphics=\"Microsoft.Xna\"><Asset Type=\"Graphics:FontDescription\">\
         <!-- <FontName>Other</FontName> --><FontName>{name}</FontName><Size>{points}</Size><Style>{style}</Style>{rest}</Asset></XnaContent>"
    )
    .into()
}

fn noto(face: &str) -> Vec<u8> {
    std::fs::read(format!("/usr/share/fonts/truetype/noto/NotoSans-{face}.ttf"))
        .expect("these tests need fonts-noto-core")
}

#[test]
fn a_spritefont_takes_its_font_from_beside_it_or_from_a_substitute() -> Result<()> {
    let device = &mut *common::device(120, 40);
    let files = [
        ("Fonts/one.TTF", noto("Regular")),
        ("Fonts/two.ttf", noto("Bold")),
        (
            "Fonts/family.spritefont",
            spritefont(
                "noto sans",
                18,
                "Regular",
                "<Spacing>2</Spacing><DefaultCharacter>*</DefaultCharacter>",
            ),
        ),
        ("Fonts/bold.spritefont", spritefont("Noto Sans", 18, "Bold", "")),
        ("Fonts/file.spritefont", spritefont("two", 18, "Bold", "")),
        ("Fonts/missing.spritefont", spritefont("Kootenay &amp; Co", 9, "Regular", "")),
        ("Fonts/other.spritefont", spritefont("Pericles &amp; Co", 9, "Regular", "")),
        ("Fonts/huge.spritefont", spritefont("one", 9000, "Regular", "")),
        ("Fonts/style.spritefont", spritefont("one", 9, "Heavy", "")),
    ];
    let content = &mut content("spritefonts", &files);
    // 18 points are 24 pixels, and XNA kerns no pairs.
    for (name, face, spacing, default) in [
        ("family", "Regular", 2.0, Some('*')),
        ("bold", "Bold", 0.0, None),
        ("file", "Bold", 0.0, None),
    ] {
        let font: SpriteFont = content.load(device, &format!("fonts/{name}"))?;
        let mut expected = SpriteFont::from_bytes(&noto(face), 24.0)?;
        expected.set_spacing(spacing)?;
        expected.set_features(&["-kern"])?;
        assert!(drawn(device, &font, "AVATo")? == drawn(device, &expected, "AVATo")?, "{name}");
        assert_eq!(
            (font.default_character(), font.line_spacing()),
            (default, expected.line_spacing())
        );
    }
    let mut load = |content: &mut Content, name| content.load::<SpriteFont>(device, name);
    assert_refused(
        load(content, "fonts/missing"),
        ErrorKind::Content,
        r#"missing.spritefont: its font "Kootenay & Co" is neither"#,
    );
    assert_refused(load(content, "fonts/huge"), ErrorKind::OutOfRange, "limit of 1 to 1024");
    assert_refused(load(content, "fonts/style"), ErrorKind::Content, r#"Style "Heavy""#);
    content.substitute_font("kootenay & co", &Typeface::built_in());
    content.substitute_font("*", &Typeface::from_bytes(&noto("Bold"))?);
    assert_eq!(
        load(content, "fonts/missing")?.measure("ii")?,
        SpriteFont::built_in(12.0)?.measure("ii")?
    );
    assert_eq!(
        load(content, "fonts/other")?.measure("ii")?,
        SpriteFont::from_bytes(&noto("Bold"), 12.0)?.measure("ii")?
    );
    Ok(())
}

#[test]
fn a_style_that_the_font_lacks_is_synthesised() -> Result<()> {
    let device = &mut *common::device(64, 80);
    let styles = ["Regular", "Bold", "Italic"]
        .map(|style| (format!("{style}.spritefont"), spritefont("a", 36, style, "")));
    let mut files = vec![("a.ttf", noto("Regular"))];
    files.extend(styles.iter().map(|(name, bytes)| (&**name, bytes.clone())));
    let content = &mut content("synthetic", &files);
    // The advance, and the ink's width and middle in two rows 20 pixels apart.
    let [regular, bold, italic] = ["regular", "bold", "italic"].map(|name| {
        let font: SpriteFont = content.load(device, name).unwrap();
        let picture = drawn(device, &font, "l").unwrap();
        let row = |y: usize| {
            let ink = picture[64 * y..][..64].iter().map(|texel| f32::from(texel.r) / 255.0);
            let width: f32 = ink.clone().sum();
            vec2(width, ink.zip(0_u8..).map(|(ink, x)| ink * f32::from(x)).sum::<f32>() / width)
        };
        (font.measure("l").unwrap().x, row(25), row(45))
    });
    // At 48 pixels, a stem gains one on each side, or leans by 12°.
    assert!(
        bold.0 == regular.0 + 2.0 && (bold.1.x - regular.1.x - 2.0).abs() < 0.1,
        "{bold:?} {regular:?}"
    );
    assert!((italic.1.y - italic.2.y - 20.0 * 12_f32.to_radians().tan()).abs() < 0.1, "{italic:?}");
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn a_spritefont_finds_an_installed_font() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let content = &mut content(
        "installed",
        &[("a.spritefont", spritefont("Noto Sans", 30, "Bold, Italic", ""))],
    );
    let expected = SpriteFont::from_bytes(&noto("BoldItalic"), 40.0)?.measure("minimum")?;
    assert_eq!(content.load::<SpriteFont>(device, "a")?.measure("minimum")?, expected);
    Ok(())
}

#[test]
fn a_source_that_cannot_be_built_names_its_tool() {
    let device = &mut *common::device(1, 1);
    let files = ["ship.FBX", "tank.x", "level.xml", "theme.wma", "bloom.fx"]
        .map(|name| (name, b"source".to_vec()));
    let content = &mut content("unbuilt", &files);
    let kind = ErrorKind::Unsupported;
    assert_refused(
        content.load::<XnaModel>(device, "ship"),
        kind,
        "ship.FBX: this is a model's source, which cannot be built",
    );
    assert_refused(
        content.load::<Model>(device, "tank.x"),
        kind,
        r#"`assimp export "tank.x" "tank.glb"`"#,
    );
    assert_refused(content.load::<Vec<i32>>(device, "level"), kind, "`mgcb`");
    assert_refused(content.load::<Xnb>(device, "bloom"), kind, "fxc /T fx_2_0");
    #[cfg(feature = "audio")]
    assert_refused(
        content.load::<audio::Song>(device, "theme"),
        kind,
        r#"`ffmpeg -i "theme.wma" "theme.ogg"`"#,
    );
    assert_refused(content.load::<Texture2D>(device, "ship"), ErrorKind::Content, "there is no");
}

#[test]
fn a_curve_loads_from_an_xnb_file() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let file = |post_loop: i32| {
        xnb()
            .object("Curve")
            .put([0, post_loop, 2])
            .put([0.0_f32, 1.0, 0.0, 4.0])
            .put(0)
            .put([2.0_f32, 5.0, 4.0, 0.0])
            .put(1)
            .plain()
    };
    let content = &mut content("curves", &[("good.xnb", file(2)), ("bad.xnb", file(5))]);
    let curve: Curve = content.load(device, "good")?;
    assert_eq!((curve.post_loop, curve.evaluate(2.5)), (CurveLoopType::CycleOffset, 6.0));
    assert_refused(
        content.load::<Curve>(device, "bad"),
        ErrorKind::Content,
        "5 is not a valid CurveLoopType",
    );
    Ok(())
}
