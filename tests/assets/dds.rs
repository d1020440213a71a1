//! DDS files.

use cna_llgl::content::TextureData;
use cna_llgl::glam::UVec3;
use cna_llgl::*;

use crate::common;
use crate::files::assert_refused;
use crate::textures::{RED_TO_BLUE, RED_TO_BLUE_ROW};
use crate::writer::content;

pub enum Format {
    /// Blue, green, red and alpha, by masks.
    Bgra,
    /// The flags, the bits of a texel, and the masks of red, green, blue and alpha.
    Masks(u32, u32, [u32; 4]),
    FourCc(&'static [u8; 4]),
    /// A DXGI format and the length of its array.
    Dx10(u32, u32),
}

const CUBE: u32 = 0xFE00;
const VOLUME: u32 = 0x20_0000;

pub fn file(
    format: Format,
    [width, height, depth]: [u32; 3],
    levels: u32,
    shape: u32,
    data: &[u8],
) -> Vec<u8> {
    let flags = 0x1007 | 0x2_0000 | if shape == VOLUME { 0x80_0000 } else { 0 };
    let mut words = vec![u32::from_le_bytes(*b"DDS "), 124, flags, height, width, 0, depth, levels];
    words.extend([0; 11]);
    words.extend(match format {
        Format::Bgra => [32, 0x41, 0, 32, 0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000],
        Format::Masks(flags, bits, [r, g, b, a]) => [32, flags, 0, bits, r, g, b, a],
        Format::FourCc(code) => [32, 4, u32::from_le_bytes(*code), 0, 0, 0, 0, 0],
        Format::Dx10(..) => [32, 4, u32::from_le_bytes(*b"DX10"), 0, 0, 0, 0, 0],
    });
    words.extend([0x40_1008, shape, 0, 0, 0]);
    if let Format::Dx10(format, layers) = format {
        words.extend([format, 3, 0, layers, 0]);
    }
    [bytemuck::cast_slice(&words), data].concat()
}

pub fn dxt1() -> Vec<u8> {
    let blocks = [RED_TO_BLUE, [0x07E0, 0, 0, 0], [0xFFFF, 0, 0, 0]];
    file(Format::FourCc(b"DXT1"), [4, 4, 1], 3, 0, bytemuck::cast_slice(&blocks))
}

#[test]
fn dxt_keeps_its_levels_in_both_profiles() -> Result<()> {
    for (profile, format) in
        [(Profile::Cna, SurfaceFormat::Color), (Profile::Extended, SurfaceFormat::Dxt1)]
    {
        let device = &mut *common::device_with(DeviceOptions::new(7, 1).with_profile(profile));
        let texture = Texture2D::from_bytes(device, &dxt1(), ImageOptions::new())?;
        assert_eq!((texture.format(), texture.level_count()), (format, 3));
        let mut batch = SpriteBatch::begin(
            device,
            SpriteOptions::new().with_sampler(SamplerState::POINT_CLAMP),
        )?;
        for (x, side) in [(0, 4), (4, 2), (6, 1)] {
            batch.draw(&texture, Rectangle::new(x, 0, side, side))?;
        }
        batch.end()?;
        let expected = RED_TO_BLUE_ROW.into_iter().chain([Color::LIME, Color::LIME, Color::WHITE]);
        for (seen, expected) in device.back_buffer_data()?.into_iter().zip(expected) {
            assert!(common::distance(seen, expected) <= 3, "{seen:?} is not {expected:?}");
        }
    }
    Ok(())
}

/// Every texel of a channel's block takes the first of its two endpoints.
fn flat_block(value: u8) -> [u8; 8] {
    [value, 0, 0, 0, 0, 0, 0, 0]
}

#[test]
fn bc4_and_bc5_stay_compressed_and_look_as_they_do_decoded() -> Result<()> {
    use SurfaceFormat::{Bc4, Bc5};
    let two = |red: u8, green: u8| [flat_block(red), flat_block(green)].concat();
    for (code, blocks, format, expected) in [
        (b"ATI1", flat_block(200).to_vec(), Bc4, [200, 200, 200]),
        (b"BC4S", flat_block(-64i8 as u8).to_vec(), Bc4, [64, 64, 64]),
        (b"BC5U", two(10, 240), Bc5, [10, 240, 0]),
        (b"BC5S", two(0, 127), Bc5, [128, 255, 0]),
    ] {
        let device = &mut *common::extended_device(1, 1);
        let bytes = file(Format::FourCc(code), [4, 4, 1], 1, 0, &blocks);
        let texture = Texture2D::from_bytes(device, &bytes, ImageOptions::new())?;
        assert_eq!((texture.format(), texture.data::<u8>(device)?.len()), (format, blocks.len()));
        common::draw_sprite(
            device,
            SpriteOptions::new(),
            &texture,
            Sprite::from(Rectangle::new(0, 0, 1, 1)),
        )?;
        let (seen, decoded) =
            (device.back_buffer_data()?[0], TextureData::from_bytes(&bytes)?.colors(0, 0)?[0]);
        common::assert_near(seen, Color::rgb(expected[0], expected[1], expected[2]));
        common::assert_near(seen, Color { b: seen.b, ..decoded });
    }
    Ok(())
}

#[test]
fn image_options_apply_to_it() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let glass = file(Format::Bgra, [2, 1, 1], 1, 0, &[10, 100, 200, 51, 10, 100, 200, 51]);
    let straight = ImageOptions::new().with_alpha(TextureAlpha::Straight);
    assert_eq!(
        Texture2D::from_bytes(device, &glass, straight)?.data::<u8>(device)?[..4],
        [200, 100, 10, 51]
    );
    let texture = Texture2D::from_bytes(device, &glass, ImageOptions::new().with_mipmaps(true))?;
    assert_eq!(texture.region::<u8>(device, 1, None)?, [40, 20, 2, 51]);

    let one_level =
        file(Format::FourCc(b"DXT1"), [4, 4, 1], 1, 0, bytemuck::bytes_of(&RED_TO_BLUE));
    let texture = Texture2D::from_bytes(device, &one_level, straight.with_mipmaps(true))?;
    assert_eq!((texture.format(), texture.level_count()), (SurfaceFormat::Color, 3));
    Ok(())
}

#[test]
fn cubes_volumes_and_arrays_keep_their_order() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let greys = |count: u8| (0..count).flat_map(|i| [i; 4]).collect::<Vec<u8>>();
    let grey = |i: u8| Color::rgba(i, i, i, i);
    let files = [
        ("cube.dds", file(Format::Bgra, [2, 2, 1], 2, CUBE, &greys(30))),
        ("volume.dds", file(Format::Bgra, [1, 1, 4], 3, VOLUME, &greys(7))),
        ("array.dds", file(Format::Dx10(28, 3), [2, 1, 1], 2, 0, &greys(9))),
    ];
    let content = &mut content("dds", &files);
    let cube: TextureCube = content.load(device, "cube")?;
    assert_eq!(cube.data::<Color>(device, CubeMapFace::NegativeX)?, [5, 6, 7, 8].map(grey));
    assert_eq!(cube.region::<Color>(device, CubeMapFace::NegativeZ, 1, None)?, [grey(29)]);
    let volume: Texture3D = content.load(device, "volume")?;
    assert_eq!(
        volume.region::<Color>(device, 1, UVec3::ZERO, UVec3::new(1, 1, 2))?,
        [4, 5].map(grey)
    );
    let array: TextureArray = content.load(device, "array")?;
    assert_eq!(array.data::<Color>(device, 1)?, [3, 4].map(grey));
    assert_eq!(array.region::<Color>(device, 2, 1, None)?, [grey(8)]);
    Ok(())
}

#[test]
fn it_can_be_a_page_of_a_bitmap_font() -> Result<()> {
    let device = &mut *common::device(2, 1);
    let text = "common lineHeight=4\npage id=0 file=\"Page.dds\"\n\
                char id=65 x=0 y=0 width=2 height=1 xoffset=0 yoffset=0 xadvance=2 page=0";
    let font =
        content("dds-page", &[("a.fnt", text.into()), ("page.dds", dxt1())]).load(device, "a")?;
    let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
    batch.draw_string(&font, "A", glam::Vec2::ZERO)?;
    batch.end()?;
    assert_eq!(device.back_buffer_data()?, RED_TO_BLUE_ROW[..2]);
    Ok(())
}

#[test]
fn what_cannot_be_read_is_named() {
    let read = |bytes: Vec<u8>| TextureData::from_bytes(&bytes);
    let kind = ErrorKind::Content;
    assert_refused(read(file(Format::Bgra, [4, 4, 1], 1, 0, &[0; 63])), kind, "63 of its 64 bytes");
    assert_refused(
        read(file(Format::Bgra, [1, 1, 1], 1, 0x0E00, &[0; 8])),
        kind,
        "2 of its 6 faces",
    );
    assert_refused(read(dxt1()[..50].to_vec()), kind, "truncated");
    assert_refused(
        read(file(Format::FourCc(b"ETC1"), [4, 4, 1], 1, 0, &[0; 8])),
        ErrorKind::Unsupported,
        "ETC1",
    );
    assert_refused(
        read(file(Format::Bgra, [20_000, 1, 1], 1, 0, &[])),
        ErrorKind::OutOfRange,
        "16384",
    );
}

const ALPHA_PIXELS: u32 = 1;
const ALPHA: u32 = 2;
const RGB: u32 = 0x40;
const RGBA: u32 = RGB | ALPHA_PIXELS;
const GREY: u32 = 0x2_0000;
const GREY_ALPHA: u32 = GREY | ALPHA_PIXELS;
const SIGNED: u32 = 0x8_0000;

#[test]
fn texels_are_read_by_their_masks() -> Result<()> {
    let ten = [0x3FF, 0xF_FC00, 0x3FF0_0000, 0xC000_0000];
    /// The flags, the bits and the masks, a stored texel, and its colour.
    type Case = (u32, u32, [u32; 4], &'static [u8], [u8; 4]);
    let cases: [Case; 21] = [
        (GREY_ALPHA, 16, [0xFF, 0, 0, 0xFF00], &[200, 128], [200, 200, 200, 128]),
        (GREY_ALPHA, 16, [0xFF00, 0xFF00, 0xFF00, 0xFF], &[128, 200], [200, 200, 200, 128]),
        (GREY_ALPHA, 8, [0xF, 0, 0, 0xF0], &[0x3C], [0xCC, 0xCC, 0xCC, 0x33]),
        (GREY_ALPHA, 32, [0xFFFF, 0, 0, 0xFFFF_0000], &[9, 9, 7, 7], [9, 9, 9, 7]),
        (RGBA, 16, [0xFF, 0, 0, 0xFF00], &[200, 128], [200, 200, 200, 128]),
        // Masks that do not fit their texel.
        (GREY_ALPHA, 8, [0xFF, 0, 0, 0xFF00], &[200, 128], [200, 200, 200, 128]),
        (GREY_ALPHA, 16, [0xFF, 0xFF, 0xFF, 0xFF00_0000], &[200, 128], [200, 200, 200, 128]),
        (GREY, 8, [0xFF00_0000, 0xFF00_0000, 0xFF00_0000, 0], &[200], [200, 200, 200, 255]),
        (ALPHA, 8, [0, 0, 0, 0xFF], &[77], [0, 0, 0, 77]),
        (ALPHA_PIXELS, 8, [0, 0, 0, 0xFF], &[77], [0, 0, 0, 77]),
        (RGB, 8, [0xE0, 0x1C, 3, 0], &[0b1110_1001], [255, 73, 85, 255]),
        (RGB, 16, [0x7C00, 0x3E0, 0x1F, 0], &[0x10, 0x7C], [255, 0, 132, 255]),
        (RGB, 16, [0x1F, 0x7E0, 0xF800, 0], &[0x1F, 0], [255, 0, 0, 255]),
        (RGB, 32, [0xFF, 0xFF00, 0xFF_0000, 0], &[1, 2, 3, 4], [1, 2, 3, 255]),
        (RGBA, 32, [0xFF00_0000, 0xFF_0000, 0xFF00, 0xFF], &[1, 2, 3, 4], [4, 3, 2, 1]),
        (RGBA, 32, ten, &[0xFF, 3, 0, 0x40], [255, 0, 0, 85]),
        (RGBA, 32, [ten[2], ten[1], ten[0], ten[3]], &[0xFF, 3, 0, 0x40], [0, 0, 255, 85]),
        // An alpha mask with no alpha flag.
        (RGB, 32, [0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000], &[1, 2, 3, 4], [1, 2, 3, 4]),
        (RGB, 32, [0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000], &[1, 2, 3, 0], [1, 2, 3, 255]),
        (RGBA, 32, [0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000], &[1, 2, 3, 0], [1, 2, 3, 0]),
        (SIGNED, 24, [0xFF, 0xFF00, 0xFF_0000, 0], &[0x80, 0, 0x7F], [0, 128, 255, 255]),
    ];
    for (flags, bits, masks, texel, [r, g, b, a]) in cases {
        let bytes = file(Format::Masks(flags, bits, masks), [3, 2, 1], 2, 0, &texel.repeat(7));
        let data = TextureData::from_bytes(&bytes)?;
        let seen = [data.colors(0, 0)?, data.colors(0, 1)?].concat();
        assert_eq!(seen, [Color::rgba(r, g, b, a); 7], "{flags:X} {bits} {masks:X?}");
    }
    for (flags, masks, kind, words) in [
        (RGB, [0; 4], ErrorKind::Content, "no channels"),
        (RGB, [0xFF00, 0xF0, 0xF, 0], ErrorKind::Content, "within its 8 bits"),
        (0x20, [0; 4], ErrorKind::Unsupported, "palette"),
    ] {
        let bytes = file(Format::Masks(flags, 8, masks), [1; 3], 1, 0, &[0]);
        assert_refused(TextureData::from_bytes(&bytes), kind, words);
    }
    Ok(())
}

#[test]
fn a_pitch_counts_only_if_the_rows_are_padded_to_it() -> Result<()> {
    for texels in [&[1, 2, 3, 0, 4, 5, 6, 0][..], &[1, 2, 3, 4, 5, 6]] {
        let mut bytes = file(Format::Masks(GREY, 8, [0xFF, 0, 0, 0]), [3, 2, 1], 1, 0, texels);
        bytes[20] = 4;
        let expected = [1, 2, 3, 4, 5, 6].map(|grey| Color::rgb(grey, grey, grey));
        assert_eq!(TextureData::from_bytes(&bytes)?.colors(0, 0)?, expected);
    }
    Ok(())
}

#[test]
fn colours_of_any_width_are_premultiplied_once() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let dxt4 = [[51, 51, 0, 0, 0, 0, 0, 0], [0, 0x18, 0, 0x18, 0, 0, 0, 0]].concat();
    let cases: [(Format, &[u8], &[u8]); 4] = [
        (Format::Masks(GREY_ALPHA, 16, [0xFF, 0, 0, 0xFF00]), &[200, 51], &[40, 40, 40, 51]),
        (
            Format::Dx10(11, 1),
            bytemuck::bytes_of(&[65535u16, 500, 0, 13107]),
            bytemuck::bytes_of(&[13107u16, 100, 0, 13107]),
        ),
        (
            Format::Dx10(24, 1),
            &(1 << 30 | 30 << 20 | 1023u32).to_le_bytes(),
            &(1 << 30 | 10 << 20 | 341u32).to_le_bytes(),
        ),
        (Format::FourCc(b"DXT4"), &dxt4, &dxt4),
    ];
    for (format, stored, expected) in cases {
        let bytes = file(format, [1; 3], 1, 0, stored);
        let texture = Texture2D::from_bytes(device, &bytes, ImageOptions::new())?;
        assert_eq!(texture.data::<u8>(device)?, expected);
    }
    Ok(())
}

#[test]
fn floats_outside_0_to_1_are_kept_or_refused() -> Result<()> {
    use bytemuck::bytes_of;
    // Mode 11 of BC6H, with both endpoints at 528: (528 * 64 + 32) * 31 / 64 is the half float 0x3FFF.
    let bc6 = (0..6).fold(3u128, |block, end| block | 528 << (5 + 10 * end));
    let (two, half, one) = (0x4000u16, 0x3800, 0x3C00);
    let cases: [(u32, &[u8], &[u8], &str); 6] = [
        (10, bytes_of(&[0x3800u16, 0x4000, 0, 0]), bytes_of(&[0x3800u16, 0x4000, 0, 0]), "2,"),
        (41, bytes_of(&-3f32), bytes_of(&-3f32), "-3,"),
        (6, bytes_of(&[1e6f32, 0.5, 0.0]), bytes_of(&[1e6f32, 0.5, 0.0, 1.0]), "1000000,"),
        (
            26,
            bytes_of(&(16u32 << 6 | 14 << 17)),
            &[two, half, 0, one].map(u16::to_le_bytes).concat(),
            "2,",
        ),
        (
            67,
            bytes_of(&(256u32 | 64 << 9 | 17 << 27)),
            &[two, half, 0, one].map(u16::to_le_bytes).concat(),
            "2,",
        ),
        (95, bytes_of(&bc6), bytes_of(&[0x3FFFu16, 0x3FFF, 0x3FFF, 0x3C00]), "1.99"),
    ];
    for profile in [Profile::Cna, Profile::Extended] {
        let device = &mut *common::device_with(DeviceOptions::new(1, 1).with_profile(profile));
        for (format, stored, kept, value) in cases {
            let bytes = file(Format::Dx10(format, 1), [1; 3], 1, 0, stored);
            let texture = Texture2D::from_bytes(device, &bytes, ImageOptions::new());
            if profile == Profile::Cna {
                assert_refused(texture, ErrorKind::Unsupported, &format!("the value {value}"));
            } else {
                assert_eq!(texture?.data::<u8>(device)?, kept, "format {format}");
            }
        }
    }
    Ok(())
}
