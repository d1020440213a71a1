//! Makes a thumbnail of a glTF file. It needs no X server.

mod thumbnail;

use std::process::ExitCode;

use cna_llgl::anyhow::Result;
use cna_llgl::scene::Environment;
use cna_llgl::{ErrorKind, GraphicsDevice, Texture2D, TextureAlpha};

use thumbnail::{Arguments, USAGE};

fn render() -> Result<()> {
    let Some(arguments) = Arguments::parse(std::env::args_os().skip(1))? else {
        println!("{USAGE}");
        return Ok(());
    };
    let options = arguments.device_options();
    let device = &mut match GraphicsDevice::hidden(options) {
        Err(error) if error.kind() == ErrorKind::Surface => GraphicsDevice::headless(options),
        device => device,
    }?;
    let environment =
        arguments.environment.as_ref().map(|path| Environment::from_file(device, path));
    let pixels = arguments.draw(device, environment.transpose()?.as_ref())?;
    let picture = Texture2D::new(device, arguments.size(), arguments.size(), &pixels)?;
    Ok(picture.save_png(device, &arguments.files[1], TextureAlpha::Straight)?)
}

fn main() -> ExitCode {
    match render() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
