//! Draws the reference scenes on whatever `crate::open` gives, and holds them to the rule.

use std::fs;
use std::path::{Path, PathBuf};

use cna_llgl::{DeviceOptions, PixelCenter, Profile};
use image::{Rgba, RgbaImage};

use crate::{common, draw};

pub const OPTIONS: DeviceOptions = DeviceOptions::new(1, 1);

/// The picture, and the adapter that drew it.
pub fn render(text: &str, options: DeviceOptions) -> anyhow::Result<(RgbaImage, String)> {
    let _lock = common::lock();
    let (mut adapter, mut _window) = (String::new(), None);
    let picture = draw::render(text, |size| {
        let (device, window) = crate::open(options.with_size(size))?;
        assert_eq!(device.driver(), common::expected_driver());
        (adapter, _window) = (device.adapter_name().to_owned(), Some(window));
        Ok(device)
    })?;
    Ok((picture, adapter))
}

/// When a picture matches. `docs/parity.md` gives the reasons.
#[derive(Clone, Copy)]
pub struct Rule {
    /// Whether one pixel in 200 may be off by 2.
    lenient: bool,
    /// A row and a column that are left out.
    exempt: Option<u32>,
}

impl Rule {
    pub fn new(adapter: &str, scene: &str, exempt: Option<u32>) -> Self {
        let has = |start: &str| scene.lines().any(|line| line.starts_with(start));
        let filters = has("spritebatchmode=true") && !has("spritesampler=Point")
            || has("texturefilter=Linear")
            || has("texture2=true")
            || scene.lines().any(|line| line.contains("map=") && !line.starts_with("environment"));
        Self { lenient: filters && !adapter.starts_with("llvmpipe"), exempt }
    }

    /// The number of pixels that break the rule. If there are any, the actual, expected and
    /// difference images are written.
    pub fn mismatches(self, actual: &RgbaImage, expected: &RgbaImage, name: &str) -> usize {
        assert_eq!(actual.dimensions(), expected.dimensions(), "{name}");
        let (wrong, right) = (Rgba([255, 0, 0, 255]), Rgba([0, 0, 0, 255]));
        let beyond = |levels: u8| {
            let difference = RgbaImage::from_fn(actual.width(), actual.height(), |x, y| {
                let mut channels = actual[(x, y)].0.into_iter().zip(expected[(x, y)].0);
                let differs = channels.any(|(a, b)| a.abs_diff(b) > levels);
                if differs && self.exempt != Some(x) && self.exempt != Some(y) {
                    wrong
                } else {
                    right
                }
            });
            (difference.pixels().filter(|&&pixel| pixel == wrong).count(), difference)
        };
        let (mut count, mut difference) = beyond(1);
        if self.lenient && count <= actual.pixels().len() / 200 {
            (count, difference) = beyond(2);
        }
        if count > 0 {
            fs::create_dir_all(output_folder()).unwrap();
            for (kind, image) in
                [("actual", actual), ("expected", expected), ("difference", &difference)]
            {
                image.save(output_folder().join(format!("{name}.{kind}.png"))).unwrap();
            }
        }
        count
    }
}

pub fn output_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(env!("CARGO_CRATE_NAME"))
}

/// Draws every scene of `folder` that has a reference with this extension; returns how many.
fn check(folder: &Path, extension: &str, options: DeviceOptions) -> usize {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let scenes = files.filter(|path| path.extension().is_some_and(|e| e == "scene"));
    let scenes: Vec<PathBuf> =
        scenes.filter(|path| path.with_extension(extension).exists()).collect();
    let mut failures = Vec::new();
    for scene in &scenes {
        let name = scene.file_stem().unwrap().to_str().unwrap();
        // In these a point sample falls exactly between two texels, along row and column 128.
        let ties = name.starts_with("alphatest_")
            || ["textured_quad", "lit_textured_quad"].contains(&name);
        let exempt = (ties && options.pixel_center() == PixelCenter::Direct3D9).then_some(128);
        let profile = if name.starts_with("envmap_") { Profile::Extended } else { Profile::Cna };

        let text = fs::read_to_string(scene).unwrap();
        let (actual, adapter) = render(&text, options.with_profile(profile)).expect(name);
        let expected = image::open(scene.with_extension(extension)).unwrap().into_rgba8();
        let label = format!("{name}.{:?}", options.pixel_center());
        let count = Rule::new(&adapter, &text, exempt).mismatches(&actual, &expected, &label);
        if count > 0 {
            failures.push(format!("{name}: {count} pixels"));
        }
    }
    assert!(failures.is_empty(), "see {}: {failures:#?}", output_folder().display());
    scenes.len()
}

fn xna_corpus() -> PathBuf {
    let data = std::env::var_os("CNA_LLGL_TEST_DATA").expect("CNA_LLGL_TEST_DATA should be set");
    Path::new(&data).join("parity/xna")
}

#[test]
fn our_scenes_match_cna() {
    assert_eq!(check(Path::new("tests/parity/cna"), "png", OPTIONS), 32);
}

#[test]
fn our_scenes_with_cameras_and_pbr_match_cna() {
    assert_eq!(check(Path::new("tests/parity/cna-3d"), "png", OPTIONS), 25);
}

#[test]
#[ignore = "needs CNA's scene corpus under CNA_LLGL_TEST_DATA"]
fn cnas_scenes_match_cna() {
    assert_eq!(check(&xna_corpus(), "cna.png", OPTIONS), 35);
}

#[test]
#[ignore = "needs CNA's scene corpus under CNA_LLGL_TEST_DATA"]
fn cnas_scenes_match_real_xna() {
    assert_eq!(check(&xna_corpus(), "png", OPTIONS.with_pixel_center(PixelCenter::Direct3D9)), 39);
}
