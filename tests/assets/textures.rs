//! Textures and fonts from XNB files.

use cna_llgl::content::TextureData;
use cna_llgl::glam::{IVec4, UVec3, Vec2, Vec3, vec2, vec3};
use cna_llgl::*;

use crate::common;
use crate::files::assert_refused;
use crate::writer::*;

fn load(device: &mut GraphicsDevice, file: &[u8]) -> Result<Texture2D> {
    Texture2D::from_bytes(device, file, ImageOptions::new())
}

/// A DXT1 block whose columns are red, blue, and the two colours between them.
pub const RED_TO_BLUE: [u16; 4] = [0xF800, 0x001F, 0xE4E4, 0xE4E4];
pub const RED_TO_BLUE_ROW: [Color; 4] =
    [Color::RED, Color::BLUE, Color::rgb(170, 0, 85), Color::rgb(85, 0, 170)];

#[test]
fn a_file_is_the_same_plain_and_packed_in_both_ways() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let texels: Vec<Color> =
        (0..128 * 72).map(|i| Color::rgb((i % 128) as u8, (i / 128) as u8, 7)).collect();
    let file = xnb().texture(0, [128, 72], &[&texels]);
    let lzx = file.lzx();
    assert_eq!(file.body().len(), 36_939);
    assert_eq!(lzx[14..20], [0x80, 0x10, 0x09, 0x30, 0xB0, 0x04]);
    assert_eq!(lzx[16 + 0x8010..][..5], [0xFF, 0x10, 0x4B, 0x10, 0x4C]);
    for mut bytes in [file.plain(), lzx, file.lz4()] {
        assert!(load(device, &bytes)?.data::<Color>(device)? == texels);
        bytes.truncate(bytes.len() - 100);
        assert_refused(load(device, &bytes), ErrorKind::Content, "truncated");
        // The same, though its header now agrees.
        let length = bytes.len() as u32;
        bytes[6..10].copy_from_slice(&length.to_le_bytes());
        assert_refused(load(device, &bytes), ErrorKind::Content, "truncated");
    }
    Ok(())
}

#[test]
fn a_format_is_kept_where_the_profile_has_it_and_is_color_elsewhere() -> Result<()> {
    use SurfaceFormat as F;
    let half = [0x3C00u16, 0x3400, 0, 0x3C00];
    let cases: [(i32, i32, &[u8], F, Color); 8] = [
        (1, 9, &[0x1F, 0xF8], F::Bgr565, Color::MAGENTA),
        (2, 10, &[0xE0, 0x03], F::Bgra5551, Color::rgba(0, 255, 0, 0)),
        (3, 12, &[0x21, 0x43], F::Bgra4444, Color::rgba(0x33, 0x22, 0x11, 0x44)),
        (4, 28, bytemuck::bytes_of(&RED_TO_BLUE), F::Dxt1, Color::RED),
        (9, 6, &[0xFF, 0x03, 0x00, 0x40], F::Rgba1010102, Color::rgba(255, 0, 0, 85)),
        (12, 15, &[77], F::Alpha8, Color::rgba(0, 0, 0, 77)),
        (18, 27, bytemuck::bytes_of(&half), F::HalfVector4, Color::rgb(255, 64, 0)),
        (0, 4, &[1, 2, 3, 4], F::Color, Color::rgba(1, 2, 3, 4)),
    ];
    for profile in [Profile::Cna, Profile::Extended] {
        let device = &mut *common::device_with(DeviceOptions::new(1, 1).with_profile(profile));
        for (number, old_number, texel, format, color) in cases {
            for (file, alpha) in [
                (xnb().texture(number, [1, 1], &[texel]), TextureAlpha::Premultiplied),
                (old_xnb().texture(old_number, [1, 1], &[texel]), TextureAlpha::Straight),
            ] {
                let options = ImageOptions::new().with_alpha(alpha);
                let texture = Texture2D::from_bytes(device, &file.plain(), options)?;
                let expected = if profile == Profile::Cna {
                    (F::Color, bytemuck::bytes_of(&color))
                } else {
                    (format, texel)
                };
                assert_eq!(
                    (texture.format(), &texture.data::<u8>(device)?[..]),
                    expected,
                    "{format:?}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn xna_3_has_blue_first_and_the_xbox_its_high_bytes() -> Result<()> {
    let first =
        |file: Writer| Ok::<_, Error>(TextureData::from_bytes(&file.plain())?.colors(0, 0)?[0]);
    assert_eq!(first(old_xnb().texture(1, [1, 1], &[&[1u8, 2, 3, 4]]))?, Color::rgba(3, 2, 1, 4));
    let mut xbox = xnb();
    xbox.platform = b'x';
    assert_eq!(
        first(xbox.clone().texture(0, [1, 1], &[&[1u8, 2, 3, 4]]))?,
        Color::rgba(4, 3, 2, 1)
    );
    assert_eq!(
        first(xbox.clone().texture(4, [1, 1], &[&RED_TO_BLUE.map(u16::swap_bytes)]))?,
        Color::RED
    );
    assert_refused(first(xbox.texture(13, [1, 1], &[&[1f32]])), ErrorKind::Unsupported, "Xbox 360");
    assert_refused(
        first(xnb().texture(60, [4, 4], &[&[0u64]])),
        ErrorKind::Unsupported,
        "DesktopGL",
    );
    Ok(())
}

#[test]
fn a_chain_of_levels_that_stops_early_is_sampled_at_its_last() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let file = xnb().texture(0, [8, 8], &[&[Color::RED; 64], &[Color::LIME; 16]]);
    let texture = load(device, &file.plain())?;
    assert_eq!(texture.level_count(), 2);
    let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
    batch.draw(&texture, Rectangle::new(0, 0, 1, 1))?;
    batch.end()?;
    assert_eq!(device.back_buffer_data()?, [Color::LIME]);
    Ok(())
}

pub fn cube() -> Writer {
    let start = xnb().object("TextureCube").put([0, 2, 2]);
    start.each(0..6, |file, face| {
        file.bytes(&[Color::rgb(face, 0, 0); 4]).bytes(&[Color::rgb(face, 1, 0)])
    })
}

pub fn volume() -> Writer {
    let texels: Vec<u16> = (0..16).collect();
    xnb()
        .object("Texture3D")
        .put([3, 2, 2, 4, 3])
        .bytes(&texels)
        .bytes(&[0xF00Fu16, 0xF0F0])
        .bytes(&[0xFF00u16])
}

#[test]
fn cubes_and_volumes_have_every_level() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let content = &mut content("shapes", &[("sky.xnb", cube().lzx()), ("fog.xnb", volume().lz4())]);
    let sky: TextureCube = content.load(device, "sky")?;
    for (number, face) in (0..).zip(CubeMapFace::ALL) {
        assert_eq!(sky.data::<Color>(device, face)?, [Color::rgb(number, 0, 0); 4]);
        assert_eq!(sky.region::<Color>(device, face, 1, None)?, [Color::rgb(number, 1, 0)]);
    }
    let fog: Texture3D = content.load(device, "fog")?;
    let expected: Vec<Color> = (0..16).map(|i| Color::rgba(0, 0, 17 * i, 0)).collect();
    assert_eq!(fog.data::<Color>(device)?, expected);
    assert_eq!(
        fog.region::<Color>(device, 1, UVec3::ZERO, UVec3::new(1, 1, 2))?,
        [Color::BLUE, Color::LIME]
    );
    assert_eq!(fog.region::<Color>(device, 2, UVec3::ZERO, UVec3::ONE)?, [Color::RED]);
    let wrong = content.load::<Texture2D>(device, "sky");
    assert_refused(
        wrong,
        ErrorKind::Content,
        "sky.xnb: it contains a TextureCube, not a Texture2D",
    );
    Ok(())
}

/// "A" is a red texel, and "é" two green ones that hang a row down.
pub fn font() -> Writer {
    font_on(xnb().object("SpriteFont").texture(
        0,
        [3, 1],
        &[&[Color::RED, Color::LIME, Color::LIME]],
    ))
}

fn font_on(file: Writer) -> Writer {
    let rectangles = |file: Writer, list: [[i32; 4]; 2]| {
        file.list("Microsoft.Xna.Framework.Rectangle").counted(&list.map(IVec4::from))
    };
    let file =
        rectangles(rectangles(file, [[0, 0, 1, 1], [1, 0, 2, 1]]), [[0, 0, 1, 2], [0, 1, 2, 5]]);
    let file = file.list("System.Char").put(2).raw("Aé".as_bytes()).put(3).put(1f32);
    let widths: [Vec3; 2] = [vec3(-1.0, 1.0, 0.0), vec3(1.0, 2.0, 3.0)];
    file.list("Microsoft.Xna.Framework.Vector3").counted(&widths).put(1u8).raw(b"A")
}

#[test]
fn a_font_has_xnas_bearings_cropping_and_default_character() -> Result<()> {
    let device = &mut *common::device(7, 2);
    let font: SpriteFont = content("font", &[("hud.xnb", font().plain())]).load(device, "hud")?;
    assert_eq!((font.measure("A")?, font.measure("?é")?), (vec2(2.0, 3.0), vec2(9.0, 5.0)));
    device.clear(Color::BLACK)?;
    let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
    batch.draw_string(&font, "Aé", Vec2::ZERO)?;
    batch.end()?;
    let mut expected = [Color::BLACK; 14];
    (expected[1], expected[7 + 4], expected[7 + 5]) = (Color::RED, Color::LIME, Color::LIME);
    assert_eq!(device.back_buffer_data()?, expected);
    Ok(())
}

#[test]
fn xna_3s_straight_alpha_is_right_under_the_default_blend() -> Result<()> {
    let device = &mut *common::device(4, 1);
    let glass = |file: Writer| file.texture(1, [3, 1], &[&[[0u8, 0, 255, 51]; 3]]);
    let files = [
        ("glass.xnb", glass(old_xnb()).plain()),
        ("hud.xnb", font_on(glass(old_xnb().object("SpriteFont"))).plain()),
    ];
    let content = &mut content("xna-3-alpha", &files);
    let (font, texture): (SpriteFont, Texture2D) =
        (content.load(device, "hud")?, content.load(device, "glass")?);
    let uploaded = content.load::<TextureData>(device, "glass")?.to_texture_2d(device)?;
    device.clear(Color::BLUE)?;
    let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
    batch.draw_string(&font, "A", Vec2::ZERO)?;
    batch.draw(&texture, Rectangle::new(2, 0, 1, 1))?;
    batch.draw(&uploaded, Rectangle::new(3, 0, 1, 1))?;
    batch.end()?;
    for seen in &device.back_buffer_data()?[1..] {
        assert!(common::distance(*seen, Color::rgb(51, 0, 204)) <= 1, "{seen:?}");
    }
    Ok(())
}
