use cna_llgl::anyhow::Result;
use cna_llgl::*;
use serde_json::json;

use crate::models::{QUARTERS, TEXTURED, picture, textured};
use crate::samples::asset;
use crate::{assert_refused, common, damaged};

const RGB: u32 = 23;
const RGBA: u32 = 37;
const ZSTANDARD: u32 = 2;

/// `levels` are from the largest, and are stored from the smallest.
fn file(format: u32, side: u32, level_count: u32, scheme: u32, levels: &[Vec<u8>]) -> Vec<u8> {
    let descriptor = 80 + 24 * levels.len() as u32;
    let header =
        [format, 1, side, side, 0, 0, 1, level_count, scheme, descriptor, 4, 0, 0, 0, 0, 0, 0];
    let (mut index, mut data) = (Vec::<[u64; 3]>::new(), Vec::new());
    for level in levels.iter().rev() {
        // A Zstandard frame of one raw block.
        let frame = [0x28, 0xB5, 0x2F, 0xFD, 0x20, level.len() as u8];
        let block = (level.len() as u32 * 8 + 1).to_le_bytes();
        let stored =
            if scheme == ZSTANDARD { [&frame, &block[..3], level].concat() } else { level.clone() };
        index.insert(
            0,
            [descriptor as usize + 4 + data.len(), stored.len(), level.len()].map(|n| n as u64),
        );
        data.extend(stored);
    }
    [
        b"\xABKTX 20\xBB\r\n\x1A\n",
        bytemuck::cast_slice(&header),
        bytemuck::cast_slice(&index),
        &[4, 0, 0, 0],
        &data[..],
    ]
    .concat()
}

#[test]
fn a_files_levels_are_kept_and_a_count_of_zero_has_them_made() -> Result<()> {
    let device = &mut common::device(1, 1);
    let halves = [[0, 0, 0, 255], [0, 0, 0, 255], [200, 100, 40, 255], [200, 100, 40, 255]]
        .concat()
        .repeat(4);
    let made = Texture2D::from_bytes(device, &file(RGBA, 4, 0, 0, &[halves]), ImageOptions::new())?;
    assert_eq!(
        (made.level_count(), made.region::<u8>(device, 2, None)?),
        (3, vec![100, 50, 20, 255])
    );

    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];
    for (format, width, scheme) in [(RGBA, 4, 0), (RGBA, 4, ZSTANDARD), (RGB, 3, 0)] {
        let levels: Vec<Vec<u8>> =
            (0..3).map(|level| colors[level][..width].repeat(16 >> (2 * level))).collect();
        let texture = Texture2D::from_bytes(
            device,
            &file(format, 4, 3, scheme, &levels),
            ImageOptions::new(),
        )?;
        for level in 0..3 {
            assert_eq!(texture.region::<[u8; 4]>(device, level, None)?[0], colors[level as usize]);
        }
    }
    Ok(())
}

#[test]
fn a_model_takes_its_ktx2_image() -> Result<()> {
    let mut gltf = textured(json!({}), json!({}));
    let view = gltf.view(&file(RGBA, 2, 1, ZSTANDARD, &[QUARTERS.concat()]));
    gltf.json["images"][0] = json!({"bufferView": view, "mimeType": "image/ktx2"});
    gltf.json["textures"][0] =
        json!({"sampler": 0, "extensions": {"KHR_texture_basisu": {"source": 0}}});
    assert_eq!(picture(&gltf)?, TEXTURED);
    Ok(())
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let device = &mut common::device(1, 1);
    let mut load = |file: &[u8]| Texture2D::from_bytes(device, file, ImageOptions::new());
    let texel = [vec![0; 4]];
    assert_refused(load(&file(RGBA, 70_000, 1, 0, &texel)), ErrorKind::OutOfRange, "70000x70000");
    assert_refused(load(&file(RGBA, 2, 1, 0, &texel)), ErrorKind::Content, "4 of 16 bytes");
    assert_refused(
        load(&file(109, 1, 1, 0, &texel)),
        ErrorKind::Unsupported,
        "R32G32B32A32_SFLOAT",
    );
    assert_refused(load(&file(RGBA, 1, 1, 3, &texel)), ErrorKind::Unsupported, "ZLIB");
    let good = file(RGBA, 2, 2, ZSTANDARD, &[QUARTERS.concat(), vec![0; 4]]);
    (12..good.len())
        .for_each(|length| assert_refused(load(&good[..length]), ErrorKind::Content, "truncated"));
    assert!(damaged(&good, 2000).filter(|file| load(file).is_err()).count() > 1000);
}

#[test]
#[ignore = "needs StainedGlassLamp's textures in CNA_LLGL_TEST_DATA"]
fn basis_images_match_their_sources_as_dxt_and_as_colours() -> Result<()> {
    for (profile, name, format) in [
        (Profile::Cna, "basecolor", SurfaceFormat::Color),
        (Profile::Extended, "basecolor", SurfaceFormat::Dxt1),
        (Profile::Extended, "normal", SurfaceFormat::Color),
    ] {
        let path = asset(&format!("gltf/packed/ktx2/hardware_{name}.ktx2"))?;
        let source = image::open(path.with_extension("png"))?.into_rgba8();
        let device = &mut common::device_with(
            DeviceOptions::new(source.width(), source.height()).with_profile(profile),
        );
        let texture = Texture2D::from_file(device, &path, ImageOptions::new())?;
        assert_eq!(texture.format(), format);
        common::draw_sprite(device, SpriteOptions::new(), &texture, glam::Vec2::ZERO)?;
        let drawn = device.back_buffer_data()?;
        let differences = bytemuck::cast_slice::<Color, u8>(&drawn).iter().zip(source.iter());
        let mean =
            differences.map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / source.len() as f64;
        assert!(mean < 3.5, "{name} as {format:?}: {mean}");

        let good = std::fs::read(&path)?;
        let mut load = |file: &[u8]| Texture2D::from_bytes(device, file, ImageOptions::new());
        (12..good.len()).step_by(997).for_each(|length| {
            assert_refused(load(&good[..length]), ErrorKind::Content, "truncated")
        });
        let spoilt = damaged(&good[..600], 40)
            .map(|start| [&start, &good[600..]].concat())
            .chain(damaged(&good, 10));
        assert!(spoilt.filter(|file| load(file).is_err()).count() > 5);
    }
    Ok(())
}
