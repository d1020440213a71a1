//! Converts an XNB or DDS file to a PNG, or an XNB sound to a WAV.
//!
//! A texture is saved as its top mip level, a cube map as its six faces in a row, and a volume or an array as its
//! first slice. A font is drawn as a pangram, and a model with XNA's default lighting.

mod pictures;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use cna_llgl::anyhow::{Context, Result, anyhow, bail, ensure};
use cna_llgl::content::{Content, SoundData, TextureData, TextureShape, Xnb, XnbKind, XnbReaders};
use cna_llgl::glam::Vec3;
use cna_llgl::{DeviceOptions, Error, GraphicsDevice, Profile};

use pictures::Camera;

const USAGE: &str =
    "usage: unpack FILE OUT [--eye X,Y,Z --target X,Y,Z --near N --far N] [--root FOLDER|FILE.zip]";

struct Arguments {
    file: PathBuf,
    out: PathBuf,
    camera: Camera,
    /// The folder or archive that contains a model's textures. `file` may be an asset's name in it.
    root: Option<PathBuf>,
}

fn numbers<const N: usize>(flag: &str, value: &str) -> Result<[f32; N]> {
    let parsed: Option<Vec<f32>> = value
        .split(',')
        .map(|part| part.trim().parse().ok().filter(|x: &f32| x.is_finite()))
        .collect();
    parsed
        .and_then(|list| list.try_into().ok())
        .with_context(|| format!("{flag} takes {N} comma-separated numbers, not {value:?}"))
}

fn arguments() -> Result<Arguments> {
    let (mut paths, mut camera, mut root) = (Vec::new(), Camera::default(), None);
    let mut words = std::env::args_os().skip(1);
    while let Some(word) = words.next() {
        let Some(flag) = word.to_str().filter(|word| word.starts_with("--")) else {
            paths.push(PathBuf::from(word));
            continue;
        };
        let value = words.next().with_context(|| format!("{flag} needs a value\n{USAGE}"))?;
        let text = &value.to_string_lossy();
        match flag {
            "--eye" => camera.eye = Some(Vec3::from(numbers(flag, text)?)),
            "--target" => camera.target = Some(Vec3::from(numbers(flag, text)?)),
            "--near" => camera.near = Some(numbers::<1>(flag, text)?[0]),
            "--far" => camera.far = Some(numbers::<1>(flag, text)?[0]),
            "--root" => root = Some(PathBuf::from(&value)),
            _ => bail!("unknown flag {flag}\n{USAGE}"),
        }
    }
    let [file, out] = paths.try_into().ok().context(USAGE)?;
    Ok(Arguments { file, out, camera, root })
}

fn device() -> Result<GraphicsDevice> {
    let options = DeviceOptions::new(1, 1).with_profile(Profile::Extended);
    let has_display = std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty());
    Ok(if has_display {
        GraphicsDevice::hidden(options)
    } else {
        GraphicsDevice::headless(options)
    }?)
}

fn write_wav(sound: &SoundData, out: &Path) -> Result<()> {
    let (channels, rate) = (sound.channels(), sound.sample_rate());
    let length = 2 * sound.samples().len() as u32;
    let format = [
        16,
        1 | channels << 16,
        rate,
        rate.saturating_mul(2 * channels),
        (2 * channels) | 16 << 16,
    ];
    let mut wav =
        [b"RIFF", &(36 + length).to_le_bytes(), b"WAVE", b"fmt "].map(|word| *word).concat();
    wav.extend(format.iter().flat_map(|word| word.to_le_bytes()));
    wav.extend([*b"data", length.to_le_bytes()].concat());
    wav.extend(
        sound.samples().iter().flat_map(|sample| ((sample * 32768.0).round() as i16).to_le_bytes()),
    );
    std::fs::write(out, wav).with_context(|| format!("cannot write {}", out.display()))
}

/// Returns the content root and the file's name in it. A model's textures are often in a sibling folder, so the
/// default root is the nearest ancestor called `Content`.
fn content_of(file: &Path, root: Option<PathBuf>) -> Result<(Content, String)> {
    if let Some(root) = root.as_ref().filter(|root| !root.is_dir() || !file.is_file()) {
        let (content, name) = (Content::new(root)?, file.to_string_lossy());
        let full = ["", ".xnb", ".dds"].map(|extension| format!("{name}{extension}"));
        let is_missing = |error: Error| {
            let cause = std::error::Error::source(&error)
                .and_then(|cause| cause.downcast_ref::<io::Error>());
            cause.is_some_and(|cause| cause.kind() == io::ErrorKind::NotFound)
        };
        let found = full.iter().find(|name| !content.read_file(name).is_err_and(is_missing));
        let name = found.unwrap_or(&full[0]).clone();
        return Ok((content, name));
    }
    let file = file.canonicalize().with_context(|| format!("cannot read {}", file.display()))?;
    let is_content = |folder: &&Path| {
        folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("content"))
    };
    let usual = file.ancestors().skip(1).find(is_content).or(file.parent()).map(Path::to_owned);
    let content = Content::new(root.or(usual).unwrap_or_default())?;
    let name = file.strip_prefix(content.root().canonicalize()?).ok().and_then(Path::to_str);
    let name = name.with_context(|| {
        format!("{} is not inside {}", file.display(), content.root().display())
    })?;
    Ok((content, name.to_owned()))
}

fn run() -> Result<()> {
    let Arguments { file, out, camera, root } = arguments()?;
    let (mut content, name) = content_of(&file, root)?;
    let bytes = content.read_file(&name)?;
    let is_input = |out: PathBuf| [content.root(), &content.root().join(&name)].contains(&&*out);
    ensure!(!out.canonicalize().is_ok_and(is_input), "OUT must not be FILE itself");
    let in_file = |error: Error| anyhow!("{}: {error}", content.root().join(&name).display());
    if !bytes.starts_with(b"XNB") {
        let data = TextureData::from_bytes(&bytes).map_err(in_file)?;
        return pictures::texture(&mut device()?, &data, &out);
    }
    let xnb = Xnb::from_bytes(&bytes, &XnbReaders::new()).map_err(in_file)?;
    match xnb.kind() {
        XnbKind::SoundEffect => write_wav(&xnb.asset().get()?, &out),
        XnbKind::Texture => {
            let (data, device) = (xnb.asset().get::<TextureData>()?, &mut device()?);
            if data.shape() != TextureShape::Texture2D {
                return pictures::texture(device, &data, &out);
            }
            let texture = data.to_texture_2d(device)?;
            pictures::sampled(device, &texture, &out)
        }
        kind @ (XnbKind::SpriteFont | XnbKind::Model) => {
            let device = &mut device()?;
            if kind == XnbKind::Model {
                let model = content.load(device, &name)?;
                return pictures::model(device, model, camera, &out);
            }
            let font = content.load(device, &name)?;
            pictures::font(device, &font, &out)
        }
        XnbKind::Song => {
            bail!("{} is a Song, which only names the sound file beside it", file.display())
        }
        _ => bail!(
            "{} contains {:?}, which is not a texture, font, model or sound",
            file.display(),
            xnb.asset()
        ),
    }
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("unpack: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
