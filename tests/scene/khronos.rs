//! The `render` example, compared with the Khronos Sample Viewer's images, which are not in the repository.

#[allow(dead_code, reason = "the example prints the usage")]
#[path = "../../examples/render/thumbnail.rs"]
mod thumbnail;

use std::ffi::OsString;
use std::path::PathBuf;

use cna_llgl::anyhow::{Context, Result};

use self::thumbnail::Arguments;
use crate::*;

fn parse(line: &str) -> Result<Arguments> {
    Arguments::parse(line.split('\t').map(OsString::from))?.context("it asks for help")
}

/// The mean channel difference, over the pixels that are not background in either image.
fn score(ours: &[Color], theirs: &image::RgbImage) -> f64 {
    let is_background = |color: Color| common::distance(color, Color::rgb(90, 109, 130)) <= 1;
    let pairs = ours.iter().zip(theirs.pixels()).map(|(&a, b)| (a, Color::rgb(b[0], b[1], b[2])));
    let shown: Vec<(Color, Color)> =
        pairs.filter(|&(a, b)| !is_background(a) || !is_background(b)).collect();
    let channels =
        shown.iter().flat_map(|(a, b)| [a.r.abs_diff(b.r), a.g.abs_diff(b.g), a.b.abs_diff(b.b)]);
    channels.map(f64::from).sum::<f64>() / (3 * shown.len()) as f64
}

#[test]
#[ignore = "needs the Khronos viewer's pictures in CNA_LLGL_TEST_DATA"]
fn the_samples_look_as_the_khronos_viewer_draws_them() -> Result<()> {
    let root = std::env::var_os("CNA_LLGL_TEST_DATA").context("CNA_LLGL_TEST_DATA is not set")?;
    let folder = PathBuf::from(root).join("assets/khronos");
    let device = &mut common::device_with(Arguments::default().device_options());
    let environment = Environment::from_file(device, folder.join("environment.hdr"))?;
    let mut scores = Vec::new();
    for line in std::fs::read_to_string(folder.join("cases.tsv"))?.lines().skip(1) {
        let [name, model, eye, target, near, far, clip, time, _] =
            line.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        let moment =
            if clip == "-" { String::new() } else { format!("\t--clip\t{clip}\t--time\t{time}") };
        let model = folder.join(model);
        let line = format!(
            "{}\tunused\t--eye\t{eye}\t--target\t{target}\t--near\t{near}\t--far\t{far}{moment}",
            model.display()
        );
        let ours = parse(&line)?.draw(device, Some(&environment))?;
        let score =
            score(&ours, &image::open(folder.join(name).with_extension("png"))?.into_rgb8());
        println!("{name}: {score:.2}");
        assert!(score <= 8.0, "{name}: {score}");
        scores.push(score);
    }
    scores.sort_by(f64::total_cmp);
    let median = scores[(scores.len() - 1) / 2].midpoint(scores[scores.len() / 2]);
    println!("median: {median:.2}");
    assert!(scores.len() >= 34 && median <= 1.0, "{scores:?}");
    Ok(())
}

#[test]
fn with_no_camera_a_model_is_framed_and_a_bad_argument_is_named() -> Result<()> {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("far-triangle.gltf");
    std::fs::write(
        &path,
        r#"{"asset": {"version": "2.0"}, "nodes": [{"mesh": 0, "translation": [900, 0, 0], "scale": [50, 50, 50]}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "buffers": [{"byteLength": 36, "uri": "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}]}"#,
    )?;
    let line = format!("{}\tunused\t--size\t32\t--background\t0, 0,255", path.display());
    let device = &mut common::device_with(parse(&line)?.device_options());
    let pixels = parse(&line)?.draw(device, None)?;
    let covered: Vec<usize> = (0..32 * 32).filter(|&index| pixels[index] != Color::BLUE).collect();
    assert!(
        covered.len() > 150
            && covered.iter().all(|&index| place(index, 32).abs().max_element() < 0.95)
    );
    for (more, words) in [
        ("--size\t0", "1 to 4096, not \"0\""),
        ("--eye\t1,2", "three numbers"),
        ("--background\t0,0,256", "0 to 255"),
        ("--clip\t0", "no clip 0; the model has 0"),
        ("--time\t1", "needs a --clip"),
        ("--near\t5\t--far\t4", "--near of 5"),
        ("--eye\t1,1,1\t--target\t1,1,1", "same point"),
        ("--zoom\t2", "unexpected"),
    ] {
        let error = parse(&format!("{line}\t{more}"))
            .and_then(|arguments| arguments.draw(device, None))
            .unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    Ok(())
}
