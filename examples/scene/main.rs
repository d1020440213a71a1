//! Draws a parity scene into a PNG file. `docs/parity.md` describes the format.

mod draw;
mod effect;
mod format;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use cna_llgl::{DeviceOptions, GraphicsDevice, PixelCenter, Profile};

const USAGE: &str =
    "usage: scene IN.scene OUT.png [--pixel-center gl|d3d9] [--profile cna|extended] [--headless]";
const MAX_SCENE_BYTES: u64 = 64 << 20;

fn run() -> Result<()> {
    let mut options = DeviceOptions::new(1, 1).with_vsync(false);
    let mut open: fn(DeviceOptions) -> cna_llgl::Result<GraphicsDevice> = GraphicsDevice::hidden;
    let mut paths: Vec<PathBuf> = Vec::new();
    let mut arguments = std::env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        let Some(flag) = argument.to_str().filter(|text| text.starts_with("--")) else {
            paths.push(argument.into());
            continue;
        };
        if flag == "--headless" {
            open = GraphicsDevice::headless;
            continue;
        }
        let value = arguments.next().unwrap_or_default();
        options = match (flag, value.to_str()) {
            ("--pixel-center", Some("gl")) => options.with_pixel_center(PixelCenter::OpenGl),
            ("--pixel-center", Some("d3d9")) => options.with_pixel_center(PixelCenter::Direct3D9),
            ("--profile", Some("cna")) => options.with_profile(Profile::Cna),
            ("--profile", Some("extended")) => options.with_profile(Profile::Extended),
            _ => bail!("cannot use {flag} {value:?}\n{USAGE}"),
        };
    }
    let [input, output] = &paths[..] else { bail!(USAGE) };

    let render = || {
        let length = std::fs::metadata(input)?.len();
        ensure!(length <= MAX_SCENE_BYTES, "it has {length} bytes; the limit is {MAX_SCENE_BYTES}");
        draw::render(&std::fs::read_to_string(input)?, |size| open(options.with_size(size)))
    };
    let picture = render().with_context(|| input.display().to_string())?;
    picture
        .save_with_format(output, image::ImageFormat::Png)
        .with_context(|| output.display().to_string())
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
