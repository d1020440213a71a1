//! The DXT formats.

use cna_llgl::glam::{Vec3, vec3};
use cna_llgl::*;

use crate::common::{self, assert_near, assert_refused};
use crate::shaders::Reader;

const RED: u16 = 0xF800;
const BLUE: u16 = 0x001F;

/// A colour block with these four rows of 2-bit codes.
fn block(first: u16, second: u16, rows: [u8; 4]) -> Vec<u8> {
    [&first.to_le_bytes()[..], &second.to_le_bytes(), &rows].concat()
}

fn solid(color: u16) -> Vec<u8> {
    block(color, 0, [0; 4])
}

fn options(format: SurfaceFormat) -> TextureOptions {
    TextureOptions::new().with_format(format)
}

#[test]
fn each_format_decodes_its_colours_and_its_alpha() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let reader = Reader::new(device, "sampler2D");
    // Only the top row differs from code 0. GPUs disagree on the interpolated colours, so none is used.
    let colors = block(RED, BLUE, [0b01_00_01_00, 0, 0, 0]);
    let with_alpha =
        |a: [u8; 4]| [0, 1, 2, 3].map(|x| Color { a: a[x], ..[Color::RED, Color::BLUE][x % 2] });
    let cases = [
        (SurfaceFormat::Dxt1, colors.clone(), with_alpha([255; 4])),
        // With the lesser colour first, code 3 is transparent.
        (
            SurfaceFormat::Dxt1,
            block(BLUE, RED, [0b11_01_11_00, 0, 0, 0]),
            [Color::BLUE, Color::TRANSPARENT, Color::RED, Color::TRANSPARENT],
        ),
        (
            SurfaceFormat::Dxt3,
            [&[0x50, 0xFA, 0, 0, 0, 0, 0, 0], &colors[..]].concat(),
            with_alpha([0, 85, 170, 255]),
        ),
        // The 3-bit codes 0, 1, 6 and 7: the two ends, then 0 and 255.
        (
            SurfaceFormat::Dxt5,
            [&[40, 200, 0x88, 0x0F, 0, 0, 0, 0], &colors[..]].concat(),
            with_alpha([40, 200, 0, 255]),
        ),
    ];
    for (format, bytes, top_row) in cases {
        let texture = Texture2D::empty(device, 4, 4, options(format))?;
        texture.set_data(device, &bytes)?;
        assert_eq!(texture.data::<u8>(device)?, bytes);
        reader.bind(&texture, SamplerState::POINT_CLAMP);
        for (u, expected) in [0.125, 0.375, 0.625, 0.875].into_iter().zip(top_row) {
            assert_near(reader.color(device, vec3(u, 0.125, 0.0), 0), expected);
        }
    }
    Ok(())
}

#[test]
fn levels_that_are_no_multiple_of_4_have_whole_blocks_and_keep_their_colour() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let texture =
        Texture2D::empty(device, 120, 60, options(SurfaceFormat::Dxt1).with_mipmaps(true))?;
    assert_eq!(texture.level_count(), 7);
    let reader = Reader::new(device, "sampler2D");
    reader.bind(&texture, SamplerState::POINT_CLAMP);
    for (level, length) in (0..).zip([3600, 960, 256, 64, 16, 8, 8]) {
        assert_eq!(reader.color(device, Vec3::splat(0.01), level), Color::BLACK, "level {level}");
        texture.set_region(device, level, None, &solid(RED).repeat(length / 8))?;
        assert_eq!(texture.region::<u8>(device, level, None)?.len(), length);
        for corner in [0.001, 0.999] {
            assert_eq!(
                reader.color(device, Vec3::splat(corner), level),
                Color::RED,
                "level {level}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_region_replaces_whole_blocks_up_to_a_ragged_edge() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let texture = Texture2D::empty(device, 10, 6, options(SurfaceFormat::Dxt1))?;
    texture.set_data(device, &solid(RED).repeat(6))?;
    texture.set_region(device, 0, Rectangle::new(8, 4, 2, 2), &solid(BLUE))?;
    texture.set_region(device, 0, Rectangle::new(4, 0, 4, 4), &solid(BLUE))?;
    let cut = texture.set_region(device, 0, Rectangle::new(2, 0, 4, 4), &solid(BLUE));
    assert_refused(cut, ErrorKind::InvalidArgument, &["block"]);

    let blocks = [RED, BLUE, RED, RED, RED, BLUE];
    assert_eq!(texture.data::<u8>(device)?, blocks.map(solid).concat());
    let reader = Reader::new(device, "sampler2D");
    reader.bind(&texture, SamplerState::POINT_CLAMP);
    for (index, word) in (0u8..).zip(blocks) {
        let at = vec3(f32::from(index % 3 * 4) + 0.5, f32::from(index / 3 * 4) + 0.5, 0.0)
            / vec3(10.0, 6.0, 1.0);
        assert_eq!(reader.color(device, at, 0), if word == RED { Color::RED } else { Color::BLUE });
    }
    Ok(())
}

#[test]
fn each_face_of_a_compressed_cube_is_its_own() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let cube = TextureCube::empty(device, 4, options(SurfaceFormat::Dxt1))?;
    let faces = [
        (Vec3::X, RED, Color::RED),
        (Vec3::NEG_X, BLUE, Color::BLUE),
        (Vec3::Y, 0x07E0, Color::LIME),
        (Vec3::NEG_Y, 0xFFE0, Color::YELLOW),
        (Vec3::Z, 0x07FF, Color::CYAN),
        (Vec3::NEG_Z, 0xFFFF, Color::WHITE),
    ];
    for (face, (_, word, _)) in CubeMapFace::ALL.into_iter().zip(faces) {
        cube.set_data(device, face, &solid(word))?;
    }
    let reader = Reader::new(device, "samplerCube");
    reader.bind(&cube, SamplerState::POINT_CLAMP);
    for (face, (direction, word, color)) in CubeMapFace::ALL.into_iter().zip(faces) {
        assert_eq!(reader.color(device, direction, 0), color);
        assert_eq!(cube.data::<u8>(device, face)?, solid(word));
    }
    Ok(())
}
