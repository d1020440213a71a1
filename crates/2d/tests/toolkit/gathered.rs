//! Real files, against Tiled's rasterizer and the images that LDtk and Aseprite exported.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::glam::{IVec2, ivec2};
use cna_llgl::*;

use crate::export::{self, Request};
use crate::support::*;

const TOLERANCE: u8 = 6;
/// Cases with these labels have sampling ties, or the rasterizer's rounding of a tint.
const INEXACT: [&str; 6] =
    ["fractional", "object-scale", "object-rotation", "hex-rotate-60", "tint", "bg-image"];

fn folder() -> Result<PathBuf> {
    let folder = std::env::var_os("CNA_LLGL_GATHERED").context("CNA_LLGL_GATHERED is not set")?;
    Ok(Path::new(&folder).join("maps"))
}

/// With straight alpha.
fn read_png(path: &Path) -> Result<(IVec2, Vec<Color>)> {
    let mut reader = png::Decoder::new(Cursor::new(std::fs::read(path)?)).read_info()?;
    let size = ivec2(reader.info().width as i32, reader.info().height as i32);
    let mut pixels: Vec<Color> = bytemuck::zeroed_vec(size.element_product() as usize);
    reader.next_frame(bytemuck::cast_slice_mut(&mut pixels))?;
    Ok((size, pixels))
}

/// Most cases must have no wrong pixel. An inexact one may have a few, nearly all beside a right one.
fn judge(got: &[Color], want: &[Color], size: IVec2, is_inexact: bool) -> Result<()> {
    let width = size.x as usize;
    let expected = |at: IVec2| {
        let at = at.clamp(IVec2::ZERO, size - 1);
        want[at.y as usize * width + at.x as usize].premultiplied()
    };
    let (mut wrong, mut far) = (0, 0);
    // Opaque runs that are equal need no closer look, which keeps a debug build quick.
    for (run, (got, want)) in got.chunks(64).zip(want.chunks(64)).enumerate() {
        let bytes: [&[u8]; 2] = [got, want].map(bytemuck::cast_slice);
        if bytes[0] == bytes[1]
            && (bytes[1] == &[0; 256][..] || want.iter().all(|pixel| pixel.a == 255))
        {
            continue;
        }
        for (offset, (&got, &want)) in got.iter().zip(want).enumerate() {
            if got != want.premultiplied() && difference(got, want.premultiplied()) > TOLERANCE {
                let at = ivec2(
                    ((run * 64 + offset) % width) as i32,
                    ((run * 64 + offset) / width) as i32,
                );
                let mut around = (0..9).map(|step| expected(at + ivec2(step % 3, step / 3) - 1));
                wrong += 1;
                far += usize::from(around.all(|near| difference(got, near) > TOLERANCE));
            }
        }
    }
    if wrong == 0 {
        return Ok(());
    }
    ensure!(is_inexact, "{wrong} pixels are wrong");
    // Counting stops once there are enough.
    let drawn = want.iter().filter(|pixel| pixel.a > 0).take((200 * wrong).max(1000 * far)).count();
    let is_edge = |a: &Color, b: &Color| {
        a != b && difference(a.premultiplied(), b.premultiplied()) > TOLERANCE
    };
    let across =
        want.chunks(width).flat_map(<[Color]>::array_windows).filter(|[a, b]| is_edge(a, b));
    let down = want.iter().zip(&want[width..]).filter(|(a, b)| is_edge(a, b));
    let edges = across.take(5 * wrong).count().min(down.take(5 * wrong).count());
    ensure!(
        wrong <= (drawn / 200).min(edges / 5) && far <= (drawn / 1000).min(32),
        "{wrong} pixels are wrong, and {far} of them far from any that is like them"
    );
    Ok(())
}

#[test]
fn the_judge_fails_a_shifted_picture() {
    let want: Vec<Color> = colors("RRGGBBWW").repeat(50);
    assert!(judge(&want, &want, ivec2(20, 20), false).is_ok());
    assert!(judge(&[&want[1..], &want[..1]].concat(), &want, ivec2(20, 20), true).is_err());
}

#[test]
#[ignore = "needs the editors' files and pictures in CNA_LLGL_GATHERED"]
fn every_case_matches_its_editors_picture() -> Result<()> {
    let folder = folder()?;
    let cases = std::fs::read_to_string(folder.join("cases.tsv"))?;
    let mut failures: Vec<String> = Vec::new();
    with_device(|device| {
        for case in cases.lines().skip(1) {
            let fields: Vec<&str> = case.split('\t').collect();
            let [name, _, _, commit, path, arguments, _, uses] = fields[..] else {
                panic!("{case}")
            };
            let mut check = || {
                let request = Request::parse(&serde_json::from_str::<Vec<String>>(arguments)?)?;
                let target = export::draw(device, &folder.join(commit).join(path), &request)?;
                let (size, want) = read_png(&folder.join(format!("expected/{name}.png")))?;
                ensure!(
                    target.size() == size.as_uvec2(),
                    "its size is {}, and not {size}",
                    target.size()
                );
                judge(
                    &target.data(device)?,
                    &want,
                    size,
                    uses.split(',').any(|label| INEXACT.contains(&label)),
                )
            };
            failures.extend(check().err().map(|error| format!("{name}: {error:#}")));
        }
        Ok(())
    })?;
    assert!(cases.lines().count() > 90 && failures.is_empty(), "{failures:#?}");
    Ok(())
}
