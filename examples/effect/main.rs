//! Draws one pass of a compiled effect into a PNG file, as described by a row of a table.
//!
//! ```text
//! cargo run --example effect -- CASES.tsv NAME OUT.png
//! ```
//!
//! `case.rs` describes the table. It needs no window.

mod case;

use std::path::Path;

use cna_llgl::anyhow::{Context, Result, bail};
use cna_llgl::*;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [table, name, out] = &arguments[..] else { bail!("usage: effect CASES.tsv NAME OUT.png") };
    let cases = case::read_cases(Path::new(table))?;
    let case = cases.iter().find(|case| case.name == *name);
    let case = case.with_context(|| format!("{table} has no case {name:?}"))?;
    let effect = CompiledEffect::from_file(&case.effect)?;

    let options = DeviceOptions::new(1, 1).with_profile(Profile::Extended);
    let device =
        &mut GraphicsDevice::hidden(options).or_else(|_| GraphicsDevice::headless(options))?;
    let pixels = case.draw(device, &effect)?;
    // Save the pixels unchanged, without undoing premultiplied alpha.
    let (bytes, color) = (bytemuck::cast_slice(&pixels), image::ColorType::Rgba8);
    image::save_buffer_with_format(
        out,
        bytes,
        case::SIDE,
        case::SIDE,
        color,
        image::ImageFormat::Png,
    )
    .with_context(|| format!("cannot write {out}"))
}
