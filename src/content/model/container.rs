//! From a `.gltf` or `.glb` file's bytes to its parsed JSON and its binary chunk.

use gltf::json::{self, Value};

use super::document::check_unpacked;
use crate::error::{Result, bail, check_room, ensure, error};

const EXTENSIONS: [&str; 6] = [
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_specular",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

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
            // glTF leaves other chunks to extensions, and asks readers to pass over them.
            _ => {}
        }
        rest = after;
    }
    Ok((text.ok_or_else(|| error!(Content, "damaged GLB: it has no JSON chunk"))?, blob))
}

pub(super) fn parse_json(text: &[u8]) -> Result<json::Root> {
    // Parsed JSON can be a hundred times its text: an object or list takes a first allocation, and
    // each further member a slot. An embedded buffer is one string, which costs only its length.
    let cost = |byte: &u8| match byte {
        b'{' => 640,
        b'[' => 128,
        b',' => 64,
        _ => 1,
    };
    let cost: usize = text.iter().map(cost).sum();
    check_unpacked(cost)?;
    // It is there twice for a moment, as values and as structs.
    check_room(2 * cost)?;
    let text = str::from_utf8(text).map_err(|e| {
        error!(Content, "this is neither a GLB file nor glTF in UTF-8: {e}").caused_by(e)
    })?;
    // Editors on Windows add the byte-order mark, and some exporters pad a GLB's JSON with zeros.
    let text = text.trim_start_matches('\u{FEFF}').trim_end_matches('\0');
    let mut value: Value = json::deserialize::from_str(text).map_err(|e| {
        let problem = if e.is_eof() { "the file is truncated" } else { "this is not glTF's JSON" };
        error!(Content, "{problem}: {e}").caused_by(e)
    })?;
    // These come first, because another version or an extension may change the rest of the schema.
    check_version_and_extensions(&value)?;
    simplify(&mut value);
    fill_optional_fields(&mut value);
    json::deserialize::from_value(value)
        .map_err(|e| error!(Content, "invalid glTF: {e}").caused_by(e))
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
        names.filter(|name| !EXTENSIONS.contains(name)).collect::<Vec<_>>().join(", ")
    };
    let (required, used) = (lacking("extensionsRequired"), lacking("extensionsUsed"));
    ensure!(
        required.is_empty(),
        Unsupported,
        "the model requires {required}, which is not supported"
    );
    if !used.is_empty() {
        log::warn!("the model's optional {used} is not supported, and is left out");
    }
    Ok(())
}

/// The parser takes only an object for `extras`, and only digits for an integer. glTF allows any
/// value for the one, and `3.0` or `3e2` for the other.
fn simplify(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.remove("extras");
            members.values_mut().for_each(simplify);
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

/// The parser insists on a scene's nodes and a channel's node, which glTF lets a file leave out.
fn fill_optional_fields(root: &mut Value) {
    fn list<'a>(value: &'a mut Value, key: &str) -> Option<&'a mut Vec<Value>> {
        value.get_mut(key)?.as_array_mut()
    }
    for scene in list(root, "scenes").into_iter().flatten().filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for animation in list(root, "animations").into_iter().flatten() {
        if let Some(channels) = list(animation, "channels") {
            channels.retain(|channel| !channel["target"]["node"].is_null());
        }
    }
}
