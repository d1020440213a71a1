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
    assert_refused(read(dxt1()[..50].to_vec()), kind, "cut short");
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
