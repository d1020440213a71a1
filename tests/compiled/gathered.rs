//! Real effects, compared with reference images and a reflection listing from other implementations.

#[path = "../../examples/effect/case.rs"]
mod case;

use std::path::PathBuf;

use cna_llgl::anyhow::{Context, Result};
use cna_llgl::*;

use self::case::{Case, read_cases, read_table};
use crate::common::{self, assert_refused};

fn folder() -> PathBuf {
    let root = std::env::var_os("CNA_LLGL_GATHERED");
    PathBuf::from(root.expect("CNA_LLGL_GATHERED should name the gathered files")).join("effects")
}

/// Counts the pixels with a channel that differs from the reference by more than 6. An image may have 64.
fn wrong_pixels(
    device: &mut GraphicsDevice,
    case: &Case,
    effect: &CompiledEffect,
) -> Result<usize> {
    let drawn = case.draw(device, effect).context(case.name.clone())?;
    let expected = image::open(folder().join(format!("expected/{}.png", case.name)))?.into_rgba8();
    let expected: &[Color] = bytemuck::cast_slice(&expected);
    assert_eq!(drawn.len(), expected.len());
    Ok(drawn.iter().zip(expected).filter(|&(&a, &b)| common::distance(a, b) > 6).count())
}

#[test]
#[ignore = "needs the effects in CNA_LLGL_GATHERED"]
fn every_case_matches_its_picture() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let (cases, mut failures) = (read_cases(&folder().join("cases.tsv"))?, Vec::new());
    assert!(cases.len() >= 168);
    for case in &cases {
        let effect = CompiledEffect::from_file(&case.effect).map_err(Into::into);
        match effect.and_then(|effect| wrong_pixels(device, case, &effect)) {
            Ok(..=64) => {}
            outcome => failures.push(format!("{}: {outcome:?}", case.name)),
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
    Ok(())
}

#[test]
#[ignore = "needs the effects in CNA_LLGL_GATHERED"]
fn an_effect_of_monogame_draws_the_picture_of_its_bytecode() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let cases = read_cases(&folder().join("cases.tsv"))?;
    let case = cases.iter().find(|case| case.name == "nez-Invert-1").context("no such case")?;
    let effect = CompiledEffect::from_file(folder().join("other/nez-Invert.mgfxo"))?;
    assert!(wrong_pixels(device, case, &effect)? <= 64);
    Ok(())
}

#[test]
#[ignore = "needs the effects in CNA_LLGL_GATHERED"]
fn those_of_other_platforms_are_refused_by_name() {
    for (file, platform) in [
        ("xbox4-Pixellate.xnb", "Xbox 360"),
        ("xbox31-Pixellate.xnb", "Xbox 360"),
        ("monogame-SpriteEffect.mgfxo", "DirectX 11"),
    ] {
        let outcome = CompiledEffect::from_file(folder().join("other").join(file));
        assert_refused(outcome, ErrorKind::Unsupported, &[file, platform, "fxc /T fx_2_0"]);
    }
}

const COLUMNS: [&str; 10] =
    ["item", "owner", "name", "semantic", "class", "type", "rows", "columns", "elements", "value"];

/// Formats a default value as the listing does, with floats as Rust prints them.
fn default_value(floats: &[f32]) -> String {
    match floats {
        [] => "-".into(),
        _ if floats.iter().all(|&number| number == 0.0) => "0".into(),
        _ => floats.iter().map(f32::to_string).collect::<Vec<_>>().join(","),
    }
}

macro_rules! line {
    ($item:expr, $owner:expr, $variable:expr) => {{
        let variable = &$variable;
        let kind = format!("{:?}", variable.parameter_type()).to_lowercase();
        let text = variable.text().map(|text| serde_json::Value::from(text).to_string());
        format!(
            "{} {} {} {} {} {} {} {} {} {}",
            $item,
            $owner,
            variable.name(),
            variable.semantic().unwrap_or("-"),
            format!("{:?}", variable.class()).to_lowercase(),
            kind.replace("single", "float").replace("int32", "int"),
            variable.row_count(),
            variable.column_count(),
            variable.elements().len(),
            text.unwrap_or_else(|| default_value(&variable.floats()))
        )
    }};
}

fn list_members(lines: &mut Vec<String>, path: &str, parameter: &EffectParameter) {
    for (index, element) in parameter.elements().enumerate() {
        list_members(lines, &format!("{path}[{index}]"), &element);
    }
    for member in parameter.members() {
        lines.push(line!("member", path, member));
        list_members(lines, &format!("{path}.{}", member.name()), &member);
    }
}

fn listing(effect: &CompiledEffect) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let or_dash = |name: &str| if name.is_empty() { "-".to_owned() } else { name.to_owned() };
    for parameter in effect.parameters() {
        lines.push(line!("parameter", "-", parameter));
        list_members(&mut lines, parameter.name(), &parameter);
        lines.extend(
            parameter.annotations().map(|each| line!("annotation", parameter.name(), each)),
        );
    }
    for technique in effect.techniques() {
        let name = or_dash(technique.name());
        lines.push(format!("technique - {name} - - - - - - -"));
        lines.extend(technique.annotations().map(|each| line!("annotation", name, each)));
        for pass in technique.passes() {
            let own = or_dash(pass.name());
            lines.push(format!("pass {name} {own} - - - - - - -"));
            lines.extend(pass.annotations().map(|each| line!("annotation", own, each)));
        }
    }
    lines
}

#[test]
#[ignore = "needs the effects in CNA_LLGL_GATHERED"]
fn each_effect_declares_what_the_listing_has() -> Result<()> {
    let rows = read_table(&folder().join("reflection.tsv"))?;
    let files: Vec<_> = rows.chunk_by(|a, b| a["effect"] == b["effect"]).collect();
    assert!(files.len() >= 100);
    for rows in files {
        let expected = rows.iter().map(|row| {
            let mut cells = COLUMNS.map(|column| row[column].clone());
            cells[5].make_ascii_lowercase();
            if let Ok(floats) = cells[9].split(',').map(str::parse).collect::<Result<Vec<f32>, _>>()
            {
                cells[9] = default_value(&floats);
            }
            cells.join(" ")
        });
        let file = &rows[0]["effect"];
        let listed = listing(&CompiledEffect::from_file(folder().join(file))?);
        listed.iter().zip(expected).for_each(|(ours, theirs)| assert_eq!(*ours, theirs, "{file}"));
        assert_eq!(listed.len(), rows.len(), "{file}");
    }
    Ok(())
}
