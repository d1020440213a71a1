//! Splits a `.gltf` or `.glb` file into its parsed JSON and its binary chunk.

use serde_json::Value;

use super::document::check_unpacked;
use crate::error::{Result, bail, ensure, error};

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const MESHOPT: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];
pub(super) const BASIS: &str = "KHR_texture_basisu";
/// Where [`simplify`] puts the text of an object's `extras`.
pub(super) const EXTRAS: &str = "extras as text";

/// Each extension that needs a cargo feature, the feature, and whether that is on.
const OPT_IN: [(&str, &str, bool); 4] = [
    (DRACO, "draco", cfg!(feature = "draco")),
    (MESHOPT[0], "meshopt", cfg!(feature = "meshopt")),
    (MESHOPT[1], "meshopt", cfg!(feature = "meshopt")),
    (BASIS, "ktx2", cfg!(feature = "ktx2")),
];

const EXTENSIONS: [&str; 19] = [
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
    // This extension contains only metadata.
    "KHR_xmp_json_ld",
];

/// Returns an error, with the reason, for an extension that this build does not support.
pub(super) fn require(extension: &str) -> Result<()> {
    match OPT_IN.iter().find(|row| row.0 == extension) {
        Some((_, feature, false)) => {
            bail!(Unsupported, "{extension} needs cna-llgl's cargo feature `{feature}`")
        }
        None if !EXTENSIONS.contains(&extension) => {
            bail!(Unsupported, "{extension} is not supported")
        }
        _ => Ok(()),
    }
}

/// The JSON, and a GLB's binary chunk.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let word = |at: usize| bytes.get(at..)?.first_chunk().map(|word| u32::from_le_bytes(*word));
    let (Some(version), Some(length @ 12..)) = (word(4), word(8)) else {
        bail!(Content, "the GLB header is truncated or damaged");
    };
    ensure!(version == 2, Unsupported, "this is GLB version {version}; only 2 is supported");
    let Some(mut rest) = bytes.get(12..length as usize) else {
        bail!(Content, "the file is truncated: it has {} of {length} bytes", bytes.len());
    };
    let (mut text, mut blob): (Option<&[u8]>, Option<&[u8]>) = (None, None);
    while blob.is_none()
        && let Some((&[a, b, c, d, ref kind @ ..], after)) = rest.split_first_chunk::<8>()
    {
        let length = u32::from_le_bytes([a, b, c, d]) as usize;
        let Some((chunk, after)) = after.split_at_checked(length) else {
            bail!(Content, "damaged GLB: a chunk has {} of its {length} bytes", after.len());
        };
        match kind {
            b"JSON" => text = text.or(Some(chunk)),
            b"BIN\0" => blob = Some(chunk),
            // glTF leaves other chunks to extensions, and asks readers to skip them.
            _ => {}
        }
        rest = after;
    }
    Ok((text.ok_or_else(|| error!(Content, "damaged GLB: it has no JSON chunk"))?, blob))
}

pub(super) fn parse_json(text: &[u8]) -> Result<Value> {
    // Parsed JSON can take a hundred times the memory of its text: each object or array makes an allocation, and
    // each member takes a slot. An embedded buffer is one string, which costs only its length.
    let cost = |byte: &u8| match byte {
        b'{' => 640,
        b'[' => 128,
        b',' => 64,
        _ => 1,
    };
    let cost: usize = text.iter().map(cost).sum();
    check_unpacked(cost)?;
    let text = str::from_utf8(text).map_err(|e| {
        error!(Content, "this is neither a GLB file nor glTF in UTF-8: {e}").caused_by(e)
    })?;
    // Editors on Windows add the byte-order mark, and some exporters pad a GLB's JSON with zeros.
    let text = text.trim_start_matches('\u{FEFF}').trim_end_matches('\0');
    let mut value: Value = serde_json::from_str(text).map_err(|e| {
        let problem = if e.is_eof() { "the file is truncated" } else { "this is not glTF's JSON" };
        error!(Content, "{problem}: {e}").caused_by(e)
    })?;
    check_version_and_extensions(&value)?;
    simplify(&mut value);
    Ok(value)
}

fn check_version_and_extensions(root: &Value) -> Result<()> {
    let Some(version) = root["asset"]["version"].as_str() else {
        bail!(Content, "this JSON is not glTF: it has no asset.version");
    };
    ensure!(
        version.starts_with("2."),
        Unsupported,
        "this is glTF {version}; only 2.x is supported"
    );
    let least = root["asset"]["minVersion"].as_str().unwrap_or("2.0");
    ensure!(
        least.parse::<f64>().is_ok_and(|least| least <= 2.0),
        Unsupported,
        "the model's minVersion asks for a reader of glTF {least}; this one reads 2.0"
    );
    let lacking = |list: &str| {
        let names = root[list].as_array().into_iter().flatten().filter_map(Value::as_str);
        let reasons = names.filter_map(|name| Some(require(name).err()?.to_string()));
        reasons.collect::<Vec<_>>().join(", and ")
    };
    let (required, used) = (lacking("extensionsRequired"), lacking("extensionsUsed"));
    ensure!(
        required.is_empty(),
        Unsupported,
        "the model requires unavailable extensions: {required}"
    );
    if !used.is_empty() {
        log::warn!("optional extensions of the model are ignored: {used}");
    }
    Ok(())
}

/// Replaces each `extras` with its JSON text. Elsewhere, converts numbers such as `3.0` or `3e2` to integers, since
/// glTF allows those spellings.
fn simplify(value: &mut Value) {
    match value {
        Value::Object(members) => {
            let extras = members.remove("extras");
            members.values_mut().for_each(simplify);
            members.extend(extras.map(|extras| (EXTRAS.into(), extras.to_string().into())));
        }
        Value::Array(items) => items.iter_mut().for_each(simplify),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|&n| n == n as u64 as f64) {
                *value = Value::from(whole as u64);
            }
        }
        _ => {}
    }
}
