//! Aseprite files that the tests write by the format's specification.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::*;
use cna_llgl_2d::*;

use crate::support::*;

const VISIBLE: u16 = 1;
const GROUP: u16 = 1;
const TILEMAP: u16 = 2;
const COMPOSES_GROUPS: u16 = 2;

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn string(text: &str) -> Vec<u8> {
    [&words(&[text.len() as u16]), text.as_bytes()].concat()
}

fn block(kind: u16, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [&(body.len() as u32 + 6).to_le_bytes()[..], &words(&[kind]), &body].concat()
}

/// Frame n lasts (n + 1) × 100 ms.
fn file([width, height, depth, flags]: [u16; 4], frames: &[&[Vec<u8>]]) -> Vec<u8> {
    let mut header = words(&[frames.len() as u16, width, height, depth, flags | 1]);
    header.resize(122, 0);
    let frames = (1..).zip(frames).map(|(number, chunks)| {
        block(0xF1FA, &[&words(&[chunks.len() as u16, number * 100, 0, 0, 0]), &chunks.concat()])
    });
    block(0xA5E0, &[&header, &frames.collect::<Vec<_>>().concat()])
}

fn layer(name: &str, [flags, kind, depth, mode, opacity]: [u16; 5]) -> Vec<u8> {
    block(0x2004, &[&words(&[flags, kind, depth, 0, 0, mode, opacity, 0]), &string(name), &[0; 4]])
}

fn plain_layer(name: &str) -> Vec<u8> {
    layer(name, [VISIBLE, 0, 0, 0, 255])
}

fn cel(layer: u16, [x, z_index]: [i16; 2], kind: u16, rest: &[&[u8]]) -> Vec<u8> {
    let (start, end) = (words(&[layer, x as u16, 0]), words(&[kind, z_index as u16]));
    block(0x2005, &[&start, &[255], &end, &[0; 5], &rest.concat()])
}

/// One row.
fn image_cel(layer: u16, x_and_z: [i16; 2], pixels: &[Color]) -> Vec<u8> {
    cel(
        layer,
        x_and_z,
        2,
        &[&words(&[pixels.len() as u16, 1]), &zlib(bytemuck::cast_slice(pixels))],
    )
}

fn first_frame(sprite: &Aseprite) -> Result<String> {
    Ok(letters(sprite.frame_image(0)?.pixels()?, sprite.size().x as usize))
}

/// Two frames of 4×1 pixels, with a group, a hidden layer, a linked cel, a tag and a slice.
pub fn sample() -> Vec<u8> {
    let first = [
        plain_layer("body"),
        block(0x2020, &[&words(&[1, 0]), &string("skin")]),
        layer("gear", [VISIBLE, GROUP, 0, 0, 0]),
        layer("hat", [VISIBLE, 0, 1, 0, 255]),
        layer("cape", [0, 0, 1, 0, 255]),
        block(
            0x2018,
            &[&words(&[1, 0, 0, 0, 0, 0, 1]), &[1], &words(&[1]), &[0; 10], &string("wave")],
        ),
        block(
            0x2022,
            &[
                &words(&[1, 0, 2, 0, 0, 0]),
                &string("hand"),
                &words(&[0, 0, 1, 0, 0, 0, 2, 0, 1, 0, 1, 0, 0, 0]),
            ],
        ),
        block(0x7777, &[b"of a later version"]),
        image_cel(0, [-1, 0], &colors("KRRR")),
        image_cel(2, [2, 0], &colors("G")),
        image_cel(3, [3, 0], &colors("BK")),
    ];
    file(
        [4, 1, 32, 0],
        &[&first, &[cel(0, [-1, 3], 1, &[&words(&[0])]), image_cel(2, [2, 0], &colors("GG"))]],
    )
}

#[test]
fn layers_tags_slices_links_and_z_indices_reach_the_atlas() -> Result<()> {
    with_device(|device| {
        let atlas: Atlas = content(&[("Hero.aseprite", &sample())]).load(device, "hero")?;
        let wave = atlas.animation("wave")?;
        assert_eq!((wave.is_looping(), wave.duration()), (false, 0.3));
        let hand = atlas.slice("hand", wave.frame_at(0.0))?.expect("it starts at frame 0");
        assert_eq!((hand.bounds, hand.pivot), (Rectangle::new(1, 0, 2, 1), Some(Vec2::X)));
        let drawn = picture(device, [4, 3], |batch| {
            wave.frame_at(0.0).draw(batch, Vec2::ZERO)?;
            wave.frame_at(0.2).draw(batch, Vec2::Y)?;
            hand.image.draw(batch, vec2(0.0, 2.0))
        });
        assert_eq!(drawn?, "RRRG RRG. RG..");
        Ok(())
    })
}

#[test]
fn layers_can_be_chosen() -> Result<()> {
    let sprite = Aseprite::from_bytes(&sample())?;
    let layers = sprite.layers();
    assert_eq!(
        (&*layers[0].user_data, layers[1].is_group, layers[3].group),
        ("skin", true, Some(1))
    );
    assert_eq!(first_frame(&sprite.clone().with_layer_visible("cape", true)?)?, "RRGB");
    assert_eq!(first_frame(&sprite.clone().with_layer_visible("gear", false)?)?, "RRR.");
    assert_eq!(first_frame(&sprite.clone().with_only_layer("gear")?)?, "..G.");
    assert_eq!(first_frame(&sprite.clone().with_only_layer("cape")?)?, "...B");
    assert_refused(sprite.frame_image(2), &["frame 2", "2 frames"]);
    assert_refused(sprite.with_only_layer("boots"), &["\"boots\"", "\"hat\""]);
    Ok(())
}

#[test]
fn each_blend_mode_follows_its_formula() -> Result<()> {
    // Worked out from the W3C's formulas, for a backdrop of (0.2, 0.4, 0.8) and a source of (0.6, 0.8, 0.2).
    #[rustfmt::skip]
    let expected: [[f32; 3]; 19] = [
        [0.6, 0.8, 0.2], [0.12, 0.32, 0.16], [0.68, 0.88, 0.84], [0.24, 0.64, 0.68], [0.2, 0.4, 0.2],
        [0.6, 0.8, 0.8], [0.5, 1.0, 1.0], [0.0, 0.25, 0.0], [0.36, 0.76, 0.32], [0.25, 0.539, 0.704],
        [0.4, 0.4, 0.6], [0.56, 0.56, 0.68], [0.324, 0.486, 0.0], [0.2, 0.4, 0.8], [0.324, 0.486, 0.0],
        [0.53, 0.687, 1.0], [0.8, 1.0, 1.0], [0.0, 0.0, 0.6], [0.333, 0.5, 1.0],
    ];
    for (mode, channels) in (0..).zip(expected) {
        let chunks = [
            plain_layer("below"),
            layer("above", [VISIBLE, 0, 0, mode, 255]),
            image_cel(0, [0, 0], &[Color::rgb(51, 102, 204)]),
            image_cel(1, [0, 0], &[Color::rgb(153, 204, 51); 2]),
        ];
        let image = Aseprite::from_bytes(&file([2, 1, 32, 0], &[&chunks]))?.frame_image(0)?;
        assert_near(
            image.pixels()?,
            &[glam::Vec3::from(channels).into(), Color::rgb(153, 204, 51)],
            2,
        );
    }
    Ok(())
}

#[test]
fn a_group_has_an_opacity_only_if_the_file_says_so() -> Result<()> {
    let chunks = [
        layer("group", [VISIBLE, GROUP, 0, 0, 128]),
        layer("below", [VISIBLE, 0, 1, 0, 255]),
        layer("above", [VISIBLE, 0, 1, 0, 255]),
        image_cel(1, [0, 0], &colors("R")),
        image_cel(2, [0, 0], &colors("B")),
    ];
    for (flags, alpha) in [(0, 255), (COMPOSES_GROUPS, 128)] {
        let image = Aseprite::from_bytes(&file([1, 1, 32, flags], &[&chunks]))?.frame_image(0)?;
        assert_eq!(image.pixels()?, [Color::rgba(0, 0, 255, alpha)]);
    }
    Ok(())
}

#[test]
fn a_tilemap_of_indexed_pixels_has_its_flips() -> Result<()> {
    let tiles: [u32; 5] = [1, 0x8000_0001, 0x4000_0001, 0xA000_0001, 0];
    let masks: [u32; 4] = [0x1FFF_FFFF, 0x8000_0000, 0x4000_0000, 0x2000_0000];
    let chunks = [
        block(0x0004, &[&words(&[1]), &[0, 4, 9, 9, 9, 255, 0, 0, 0, 255, 0, 0, 0, 255]]),
        block(
            0x2023,
            &[
                &words(&[0, 0, 6, 0, 2, 0, 2, 2]),
                &[0; 16],
                &string(""),
                &[0; 4],
                &zlib(&[0, 0, 0, 0, 1, 2, 3, 0]),
            ],
        ),
        layer("map", [VISIBLE, TILEMAP, 0, 0, 255]),
        cel(
            0,
            [0, 0],
            3,
            &[
                &words(&[5, 1, 32]),
                bytemuck::cast_slice(&masks),
                &[0; 10],
                &zlib(bytemuck::cast_slice(&tiles)),
            ],
        ),
    ];
    let sprite = Aseprite::from_bytes(&file([10, 2, 8, 0], &[&chunks]))?;
    assert_eq!(first_frame(&sprite)?, "RGGRB.BR.. B..BRG.G..");
    Ok(())
}

#[test]
fn a_cut_or_huge_file_is_refused_and_a_changed_byte_never_panics() -> Result<()> {
    let whole = sample();
    for length in 6..whole.len() {
        assert_refused(Aseprite::from_bytes(&whole[..length]), &["truncated"]);
    }
    let huge = [plain_layer(""), cel(0, [0, 0], 2, &[&words(&[60000, 60000])])];
    assert_refused(
        Aseprite::from_bytes(&file([9, 9, 32, 0], &[&huge])),
        &["60000", "limit of 268435456"],
    );
    assert_refused(Aseprite::from_bytes(&file([20000, 9, 32, 0], &[&[]])), &["20000", "16384"]);
    with_device(|device| {
        let mut refused = 0;
        for (at, value) in (0..whole.len()).flat_map(|at| [(at, 0), (at, 0xFF)]) {
            let mut bytes = whole.clone();
            bytes[at] = value;
            refused += usize::from(
                Aseprite::from_bytes(&bytes).and_then(|sprite| sprite.to_atlas(device)).is_err(),
            );
        }
        assert!(refused > 100, "only {refused} were refused");
        Ok(())
    })
}
