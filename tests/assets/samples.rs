//! Real XNB and DDS files, with FNA's and other decoders' results. The project does not carry them:
//! `CNA_LLGL_TEST_DATA` names a folder that holds `assets/xna/`, whose `METHOD.md` has the tolerances.

#[path = "../../examples/unpack/pictures.rs"]
mod pictures;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::content::{Content, SoundData, TextureData, TextureShape, XnaModel, Xnb, XnbKind};
use cna_llgl::glam::{Vec2, Vec3};
use cna_llgl::*;

use crate::common;
use crate::files::{assert_refused, folder};

fn root() -> Result<PathBuf> {
    let data = std::env::var_os("CNA_LLGL_TEST_DATA").context("CNA_LLGL_TEST_DATA is not set")?;
    Ok(PathBuf::from(data).join("assets/xna"))
}

struct Case<'a> {
    kind: &'a str,
    file: &'a str,
    expected: PathBuf,
    details: HashMap<&'a str, &'a str>,
}

impl Case<'_> {
    fn numbers(&self, name: &str) -> Vec<f32> {
        self.details[name].split(',').map(|number| number.parse().unwrap()).collect()
    }

    fn count(&self, name: &str) -> usize {
        self.details[name].parse().unwrap()
    }
}

fn pixels(png: &Path) -> Result<Vec<Color>> {
    Ok(bytemuck::pod_collect_to_vec(image::open(png)?.to_rgba8().as_raw()))
}

fn distances(seen: &[Color], case: &Case) -> Result<Vec<u8>> {
    let expected = pixels(&case.expected)?;
    ensure!(seen.len() == expected.len(), "it has {} pixels, not {}", seen.len(), expected.len());
    Ok(seen.iter().zip(expected).map(|(&a, b)| common::distance(a, b)).collect())
}

fn check_texture(
    device: &mut GraphicsDevice,
    content: &mut Content,
    case: &Case,
    out: &Path,
) -> Result<()> {
    let data = TextureData::from_file(content.root().join(case.file))?;
    pictures::texture(device, &data, out)?;
    let mut results = vec![pixels(out)?];
    let levels = match data.shape() {
        TextureShape::Cube => content.load::<TextureCube>(device, case.file)?.level_count(),
        TextureShape::Volume => content.load::<Texture3D>(device, case.file)?.level_count(),
        _ => {
            let texture: Texture2D = content.load(device, case.file)?;
            pictures::sampled(device, &texture, out)?;
            results.push(pixels(out)?);
            texture.level_count()
        }
    };
    ensure!(levels as usize == case.count("mips"), "it has {levels} levels");
    let allowed = match case.details["format"].to_uppercase() {
        format
            if format.starts_with("DXT")
                || format.starts_with("BC") && !format.starts_with("BC7") =>
        {
            3
        }
        format => u8::from(format.starts_with("B5G") || format.ends_with("16F")),
    };
    for seen in results {
        let most = distances(&seen, case)?.into_iter().max().unwrap();
        ensure!(most <= allowed, "a texel is off by {most}");
    }
    Ok(())
}

fn share_off(seen: &[Color], case: &Case) -> Result<f32> {
    Ok(distances(seen, case)?.iter().filter(|&&off| off > 8).count() as f32 / seen.len() as f32)
}

fn check_font(
    device: &mut GraphicsDevice,
    font: &SpriteFont,
    case: &Case,
    out: &Path,
) -> Result<()> {
    let size = font.measure(pictures::PANGRAM)?;
    ensure!(
        size.abs_diff_eq(Vec2::from_slice(&case.numbers("measure")), 0.01),
        "it measures {size}"
    );
    ensure!(
        font.default_character().map(|c| (c as u32).to_string()).as_deref()
            == case.details.get("default_char").copied()
    );
    pictures::font(device, font, out)?;
    let share = share_off(&pixels(out)?, case)?;
    ensure!(share <= 0.001, "{share} of its pixels are off");
    Ok(())
}

fn check_model(
    device: &mut GraphicsDevice,
    model: XnaModel,
    case: &Case,
    out: &Path,
) -> Result<()> {
    let index_count: usize =
        model.meshes.iter().flat_map(|mesh| &mesh.parts).map(|part| part.indices.len()).sum();
    ensure!(
        [model.bones.len(), model.meshes.len(), index_count / 3]
            == ["bones", "meshes", "triangles"].map(|name| case.count(name))
    );
    let [eye, target] = ["eye", "target"].map(|name| Some(Vec3::from_slice(&case.numbers(name))));
    let [near, far] = ["near", "far"].map(|name| Some(case.numbers(name)[0]));
    pictures::model(device, model, pictures::Camera { eye, target, near, far }, out)?;
    let seen = pixels(out)?;
    // The mean of each pixel's worst channel, which is stricter than the mean of all channels.
    let mean = distances(&seen, case)?.into_iter().map(f32::from).sum::<f32>() / seen.len() as f32;
    let share = share_off(&seen, case)?;
    ensure!(mean <= 1.0 && share <= 0.02, "it is off by {mean}, and {share} of its pixels are");
    Ok(())
}

fn check_sound(
    device: &mut GraphicsDevice,
    content: &mut Content,
    case: &Case,
    out: &Path,
) -> Result<()> {
    let sound: SoundData = content.load(device, case.file)?;
    let channels = sound.channels() as usize;
    let found = [channels, sound.sample_rate() as usize, sound.samples().len() / channels];
    ensure!(
        found == ["channels", "rate", "frames"].map(|name| case.count(name)),
        "it has {found:?}"
    );
    if let Some(hash) = case.details.get("sha256") {
        let whole: Vec<i16> =
            sound.samples().iter().map(|sample| (sample * 32768.0) as i16).collect();
        std::fs::write(out, bytemuck::cast_slice(&whole))?;
        let sum = common::tool::run(&["sha256sum", &common::tool::host_path(out)], &[])?;
        ensure!(sum.starts_with(hash.as_bytes()));
    } else {
        // The others are the same tone in other codecs. ADPCM takes a moment to catch up with it.
        let (stem, _) = case.file.rsplit_once('_').unwrap();
        let exact: SoundData = content.load(device, &format!("{stem}_16bit"))?;
        let pairs = sound.samples().iter().zip(exact.samples()).skip(100);
        let most = pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        ensure!(most < 0.02, "a sample is off by {most}");
    }
    Ok(())
}

#[test]
#[ignore = "needs the XNA files in CNA_LLGL_TEST_DATA"]
fn real_files_give_what_fna_gives_in_both_profiles() -> Result<()> {
    let (root, out) = (root()?, &folder("xna-samples").join("out.png"));
    let table = std::fs::read_to_string(root.join("cases.tsv"))?;
    assert_eq!(table.lines().skip(1).count(), 71);
    let mut faults: Vec<String> = Vec::new();
    for profile in [Profile::Cna, Profile::Extended] {
        let device = &mut *common::device_with(DeviceOptions::new(1, 1).with_profile(profile));
        let content = &mut Content::new(&root)?;
        content.set_image_options(ImageOptions::new().with_alpha(TextureAlpha::Straight));
        for line in table.lines().skip(1) {
            let [name, kind, file, expected, details, _] =
                line.split('\t').collect::<Vec<_>>().try_into().unwrap();
            let details = details.split(' ').filter_map(|pair| pair.split_once('=')).collect();
            let case = &Case { kind, file, expected: root.join(expected), details };
            let mut check = || match case.kind {
                "font" => content
                    .load(device, file)
                    .map_err(Into::into)
                    .and_then(|font| check_font(device, &font, case, out)),
                "model" => content
                    .load(device, file)
                    .map_err(Into::into)
                    .and_then(|model| check_model(device, model, case, out)),
                "sound" => check_sound(device, content, case, out),
                _ => check_texture(device, content, case, out),
            };
            faults.extend(check().err().map(|error| format!("{name} under {profile:?}: {error}")));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    Ok(())
}

#[test]
#[ignore = "needs the XNA files in CNA_LLGL_TEST_DATA"]
fn a_real_song_is_known_and_a_games_own_font_is_refused_by_name() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let content = &mut Content::new(root()?.join("files/other"))?;
    assert_eq!(content.load::<Xnb>(device, "one_two_three")?.kind(), XnbKind::Song);
    let font = content.load::<SpriteFont>(device, "NezDefaultBMFont");
    assert_refused(font, ErrorKind::Unsupported, "Nez.BitmapFonts.BitmapFontReader");
    Ok(())
}
