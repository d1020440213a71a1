//! Holds our pictures against those that C++ CNA and real XNA drew from the same scenes.

#[path = "../common/mod.rs"]
mod common;
mod corpus;
#[path = "../../examples/scene/draw.rs"]
mod draw;
#[path = "../../examples/scene/effect.rs"]
mod effect;
#[path = "../../examples/scene/format.rs"]
mod format;

use std::fs;

use cna_llgl::{DeviceOptions, GraphicsDevice};
use corpus::{OPTIONS, Rule, output_folder};
use image::{Rgba, RgbaImage};

fn open(options: DeviceOptions) -> cna_llgl::Result<(GraphicsDevice, ())> {
    Ok((common::off_screen(options)?, ()))
}

fn render(text: &str, options: DeviceOptions) -> anyhow::Result<RgbaImage> {
    corpus::render(text, options).map(|(picture, _)| picture)
}

#[test]
fn a_card_may_be_off_by_two_in_a_few_pixels_and_only_where_it_filters() {
    let expected = RgbaImage::from_pixel(100, 100, Rgba([9; 4]));
    let off = |by: u8, count: u32| {
        RgbaImage::from_fn(100, 100, |x, y| Rgba([if y * 100 + x < count { 9 + by } else { 9 }; 4]))
    };
    let rule = |adapter: &str, text: &str| Rule::new(adapter, text, None);
    let (sprites, point) =
        ("spritebatchmode=true", "spritebatchmode=true\nspritesampler=PointWrap");
    let card = rule("NVIDIA H100", sprites);
    let mismatches = |rule: Rule, actual| rule.mismatches(&actual, &expected, "card");
    assert_eq!(
        [off(2, 50), off(2, 51), off(3, 1)].map(|actual| mismatches(card, actual)),
        [0, 51, 1]
    );
    for strict in [rule("llvmpipe (LLVM 15)", sprites), rule("NVIDIA H100", point)] {
        assert_eq!(mismatches(strict, off(2, 1)), 1);
    }
}

#[test]
fn a_difference_of_two_is_a_mismatch_and_leaves_three_images() {
    let gray = |alpha| RgbaImage::from_pixel(2, 2, Rgba([9, 9, 9, alpha]));
    let difference = output_folder().join("rule.difference.png");
    let _ = fs::remove_file(&difference);
    assert_eq!(Rule::new("llvmpipe", "", None).mismatches(&gray(100), &gray(101), "rule"), 0);
    assert!(!difference.exists());
    assert_eq!(Rule::new("llvmpipe", "", Some(0)).mismatches(&gray(100), &gray(102), "rule"), 1);
    assert!(difference.exists());
}

#[test]
fn a_bom_crlf_and_capitals_give_the_same_picture() {
    let clean = include_str!("cna/sprite_rotated_origin.scene");
    let saved = format!("\u{FEFF}{}", clean.to_uppercase().replace('\n', "\r\n"));
    assert_eq!(render(&saved, OPTIONS).unwrap(), render(clean, OPTIONS).unwrap());
}

#[test]
fn a_bad_scene_names_its_fault() {
    for (text, cause) in [
        ("width=4\nwidht=4", "line 2: unknown key \"widht\""),
        (
            "clearcolor=1,2,300,4",
            "line 1: clearcolor=1,2,300,4: 300 is not a whole number from 0 to 255",
        ),
        ("# A comment\rwidth=4\r", "line 1 holds a lone CR"),
        ("", "no key=value line"),
        ("vertex=0,0,0", "expected 7 numbers, not 3"),
        ("width=99999", "99999x256"),
        ("effect=PbrEffect\nnormalmap=2,1,9,9,9,9", "normalmap"),
        ("world=1,0,0", "expected 16 numbers, not 3"),
        ("effect=Toon", "expected one of BasicEffect"),
        ("effect=EnvironmentMapEffect", "Profile::Extended"),
    ] {
        let message = format!("{:#}", render(text, OPTIONS).unwrap_err());
        assert!(message.contains(cause), "{message}");
    }
}
