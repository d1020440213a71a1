//! Draws a Tiled map, an LDtk level or a frame of an Aseprite file into a PNG file, as its editor would
//! export it.
//!
//!     map FILE OUT.png [--hide LAYER]... [--level NAME] [--frame N]

mod export;

use std::path::Path;
use std::process::ExitCode;

use cna_llgl::anyhow::{Result, bail};
use cna_llgl::{DeviceOptions, GraphicsDevice, TextureAlpha};

use export::Request;

fn run() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, out, flags @ ..] = &arguments[..] else {
        bail!("usage: map FILE OUT.png [--hide LAYER]... [--level NAME] [--frame N]");
    };
    let request = Request::parse(flags)?;
    let device = &mut GraphicsDevice::hidden(DeviceOptions::new(1, 1))?;
    let picture = export::draw(device, Path::new(file), &request)?;
    Ok(picture.save_png(device, out, TextureAlpha::Premultiplied)?)
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    // The library's errors already include their causes in the message.
    if error.is::<cna_llgl::Error>() {
        eprintln!("map: {error}");
    } else {
        eprintln!("map: {error:#}");
    }
    ExitCode::FAILURE
}
