//! glTF files as they are stored: containers, URIs, and damage.

use std::fs;

use cna_llgl::anyhow::Result;
use cna_llgl::{ErrorKind, Model, ModelOptions};
use serde_json::{Value, json};

use crate::animation::skinned_square;
use crate::builder::{self, Gltf, unlit};
use crate::models::{QUARTERS, RED, RED_SQUARE, TEXTURED, front_view, load, picture_of, textured};
use crate::{assert_refused, common, folder};

#[test]
fn every_way_of_saving_a_model_gives_the_same_picture() -> Result<()> {
    let device = &mut common::device(8, 8);
    let (gltf, folder) = (textured(json!({}), json!({})), folder("saved-models"));
    fs::create_dir(folder.join("my maps"))?;
    fs::write(folder.join("data é.bin"), &gltf.binary)?;
    fs::write(folder.join("my maps/base.png"), builder::png(2, &QUARTERS))?;
    let separate = |buffer, image| {
        let mut gltf = gltf.clone();
        gltf.json["images"][0] = json!({"uri": image});
        gltf.text(Some(buffer)).into_bytes()
    };
    for (name, file) in [
        ("binary.GLB", gltf.glb()),
        ("padded.glb", [gltf.glb(), vec![0; 5]].concat()),
        ("embedded.gltf", gltf.embedded().into_bytes()),
        (
            "notepad.glb",
            format!("\u{FEFF}{}\n", gltf.embedded()).replace('\n', "\r\n").into_bytes(),
        ),
        ("escaped.gltf", separate("data%20%C3%A9.bin", "./my%20maps/../my%20maps/base.png")),
        ("windows.gltf", separate("data é.bin", "my maps\\base.png")),
        ("capitals.gltf", separate("DATA%20%C3%89.BIN", "My Maps%5CBase.PNG")),
    ] {
        fs::write(folder.join(name), file)?;
        let model = Model::from_file(device, folder.join(name), &ModelOptions::new())?;
        assert_eq!(picture_of(device, &model)?, TEXTURED, "{name}");
    }
    Ok(())
}

#[test]
fn uris_stay_in_the_models_folder_unless_a_wider_one_is_allowed() -> Result<()> {
    let device = &mut common::device(8, 8);
    let (gltf, folder) = (Gltf::with_square(unlit(RED)), folder("confined"));
    let (outside, path) = (folder.join("shared.bin"), folder.join("model/square.gltf"));
    fs::create_dir(folder.join("model"))?;
    fs::write(&outside, &gltf.binary)?;
    #[cfg(target_os = "linux")]
    std::os::unix::fs::symlink(&outside, folder.join("model/link.bin"))?;

    let wider = ModelOptions::new().with_root(&folder);
    for uri in [
        "../shared.bin",
        "%2E%2E%2Fshared.bin",
        "..\\shared.bin",
        #[cfg(target_os = "linux")]
        "link.bin",
        #[cfg(target_os = "linux")]
        outside.to_str().unwrap(),
    ] {
        fs::write(&path, gltf.text(Some(uri)))?;
        assert_refused(
            Model::from_file(device, &path, &ModelOptions::new()),
            ErrorKind::Content,
            "lies outside",
        );
        let model = Model::from_file(device, &path, &wider)?;
        assert_eq!(picture_of(device, &model)?, RED_SQUARE, "{uri}");
    }

    let mut from_bytes =
        |uri, options: &_| Model::from_bytes(device, gltf.text(Some(uri)).as_bytes(), options);
    assert_eq!(from_bytes("shared.bin", &wider)?.triangle_count(), 2);
    assert_refused(from_bytes("shared.bin", &ModelOptions::new()), ErrorKind::Content, "with_root");
    assert_refused(from_bytes("share.bin", &wider), ErrorKind::Content, r#"no "share.bin" in"#);
    assert_refused(from_bytes("C:\\shared.bin", &wider), ErrorKind::Content, "only relative paths");
    fs::write(&outside, &gltf.binary[..10])?;
    assert_refused(from_bytes("shared.bin", &wider), ErrorKind::Content, "shared.bin is truncated");
    Ok(())
}

#[test]
fn a_missing_or_truncated_file_is_named() -> Result<()> {
    let device = &mut common::device(8, 8);
    let (gltf, path) = (skinned_square(), folder("truncated-models").join("hero.glb"));
    let mut open = || Model::from_file(device, &path, &ModelOptions::new());
    assert_refused(open(), ErrorKind::Content, "hero.glb: cannot read");
    for file in [gltf.glb(), gltf.embedded().into_bytes()] {
        for length in (12..file.len()).step_by(97) {
            fs::write(&path, &file[..length])?;
            assert_refused(open(), ErrorKind::Content, "hero.glb: the file is truncated");
        }
    }
    Ok(())
}

#[test]
fn each_fault_in_a_file_is_refused_by_name() -> Result<()> {
    use ErrorKind::{Content, OutOfRange, Unsupported};
    let device = &mut common::device(8, 8);
    let mut good = skinned_square();
    good.primitive(0)["mode"] = 4.into();
    good.json["extensionsRequired"] = json!(["KHR_materials_unlit"]);
    let (backwards, not_finite) = (good.floats(&[[1.0], [0.0]]), good.floats(&[[f32::NAN; 3]; 4]));
    let endless = json!({"componentType": builder::FLOAT, "count": 1u64 << 40, "type": "VEC3"});
    for (pointer, value, kind, words) in [
        ("/asset/version", json!("1.0"), Unsupported, "glTF 1.0"),
        ("/extensionsRequired/0", json!("ACME_holograms"), Unsupported, "ACME_holograms is not"),
        ("/nodes/1/children", json!([1, 2]), Content, "node 1 (\"hip\") form a cycle"),
        ("/nodes/1/children", json!([2, 2]), Content, "is a child of both"),
        ("/meshes/0/primitives/0/mode", json!(7), Content, "its mode"),
        ("/nodes/0/mesh", json!(7), Content, "no mesh 7; the model has 1"),
        ("/skins/0/joints", json!([1]), Content, "joint 1"),
        ("/accessors/0", endless, OutOfRange, "1099511627776 elements"),
        ("/accessors/0/count", json!(5), Content, "bytes 0..60 of a buffer view of 48"),
        ("/accessors/0/count", json!(3), Content, "index 3 is out of range for 3 vertices"),
        ("/accessors/0/type", json!("VEC2"), Content, "POSITION: accessor 0: its type is Vec2"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), Content, "buffer view 0"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(not_finite), Content, "not finite"),
        ("/animations/0/samplers/0/input", json!(backwards), Content, "go backwards"),
        ("/animations/0/samplers/0/interpolation", json!("CUBICSPLINE"), Content, "need 6 values"),
    ] {
        let mut gltf = good.clone();
        *gltf.json.pointer_mut(pointer).unwrap() = value;
        assert_refused(load(device, &gltf), kind, words);
    }
    Ok(())
}

#[test]
fn a_small_file_that_would_unpack_to_gigabytes_is_refused() {
    let device = &mut common::device(8, 8);
    let mut gltf = Gltf::with_square(unlit(RED));
    let zeros = json!({"componentType": builder::FLOAT, "count": 100_000_000, "type": "VEC3"});
    *gltf.primitive(0) = json!({"attributes": {"POSITION": gltf.push("accessors", zeros)}});
    assert_refused(load(device, &gltf), ErrorKind::OutOfRange, "100000000 indices, over the limit");

    let objects = format!("[{}0]", "{},".repeat(7_000_000));
    let outcome = Model::from_bytes(device, objects.as_bytes(), &ModelOptions::new());
    assert_refused(outcome, ErrorKind::OutOfRange, "over the limit of 4294967296");
}

#[test]
fn a_chain_of_nodes_may_be_very_deep() -> Result<()> {
    let device = &mut common::device(8, 8);
    let mut gltf = Gltf::with_square(unlit(RED));
    for child in 0..30_000 {
        gltf.push("nodes", json!({"children": [child]}));
    }
    let model = load(device, &gltf)?;
    assert_eq!(picture_of(device, &model)?, RED_SQUARE);
    Ok(())
}

/// The JSON pointer of every value.
fn pointers(value: &Value, prefix: &str, all: &mut Vec<String>) {
    let members =
        value.as_object().into_iter().flatten().map(|(key, member)| (key.clone(), member));
    let elements = value
        .as_array()
        .into_iter()
        .flatten()
        .zip(0..)
        .map(|(element, i)| (format!("{i}"), element));
    for (key, child) in members.chain(elements) {
        all.push(format!("{prefix}/{key}"));
        pointers(child, &format!("{prefix}/{key}"), all);
    }
}

#[test]
fn any_one_wrong_value_gives_an_error_or_a_model_that_draws() -> Result<()> {
    let device = &mut common::device(8, 8);
    let mut good = skinned_square();
    let texture = good.texture(2, &QUARTERS, json!({"wrapS": 33071, "minFilter": 9987}));
    good.json["materials"][0]["normalTexture"] =
        json!({"index": texture, "scale": 1, "texCoord": 0});
    good.primitive(0)["mode"] = 4.into();
    let mut all = Vec::new();
    pointers(&good.json, "", &mut all);

    let (mut refused, mut drawn) = (0, 0);
    for pointer in all {
        for value in
            [json!(0), json!(2), json!(u32::MAX), json!(-1e39), json!(null), json!([]), json!("x")]
        {
            let mut gltf = good.clone();
            *gltf.json.pointer_mut(&pointer).unwrap() = value.clone();
            let Ok(model) = load(device, &gltf) else {
                refused += 1;
                continue;
            };
            let mut pose = model.rest_pose();
            model.clips().iter().try_for_each(|clip| pose.sample(clip, 0.5))?;
            assert_eq!(model.draw(device, &pose, &front_view()), Ok(()), "{pointer} = {value}");
            drawn += 1;
        }
    }
    assert!(refused > 500 && drawn > 100, "{refused} refused and {drawn} drawn");
    Ok(())
}

#[test]
fn extras_of_any_type_integers_with_fractions_and_unknown_chunks_are_valid() -> Result<()> {
    let device = &mut common::device(8, 8);
    let mut files: Vec<Vec<u8>> = Vec::new();
    for extras in [json!([{"hp": 3}]), json!("door"), json!(3), json!(true), json!(null)] {
        let mut gltf = Gltf::with_square(unlit(RED));
        for path in [
            "",
            "/asset",
            "/nodes/0",
            "/meshes/0/primitives/0",
            "/materials/0/pbrMetallicRoughness",
        ] {
            gltf.json.pointer_mut(path).unwrap()["extras"] = extras.clone();
        }
        files.push(gltf.glb());
    }
    let gltf = Gltf::with_square(unlit(RED));
    let text =
        gltf.embedded().replace(": 0", ": 0.0").replace("5126", "5.126e3").replace(": 4", ": 4.00");
    assert!(text.contains("\"mesh\": 0.0") && text.contains("\"count\": 4.00"));
    files.push(text.replace("4.008", "48").into_bytes());

    let glb = gltf.glb();
    let (chunk, binary_at) = (b"\x04\0\0\0NOTEabcd", glb.len() - gltf.binary.len() - 8);
    for at in [binary_at, glb.len()] {
        let mut file = [&glb[..at], chunk, &glb[at..]].concat();
        file[8..12].copy_from_slice(&(glb.len() as u32 + 12).to_le_bytes());
        files.push(file);
    }
    for file in files {
        let model = Model::from_bytes(device, &file, &ModelOptions::new())?;
        assert_eq!(picture_of(device, &model)?, RED_SQUARE);
    }
    Ok(())
}

#[test]
fn a_later_version_loads_unless_it_needs_a_later_reader() -> Result<()> {
    let device = &mut common::device(8, 8);
    let mut gltf = Gltf::with_square(unlit(RED));
    gltf.json["asset"] = json!({"version": "2.1", "minVersion": "2.0"});
    load(device, &gltf)?;
    gltf.json["asset"]["minVersion"] = "2.1".into();
    assert_refused(
        load(device, &gltf),
        ErrorKind::Unsupported,
        "minVersion asks for a reader of glTF 2.1",
    );
    Ok(())
}

#[test]
fn an_error_keeps_its_cause_through_clones_and_panics() {
    use std::error::Error as _;
    let device = &mut common::device(8, 8);
    let missing = Model::from_file(device, "no such.glb", &ModelOptions::new()).unwrap_err();
    let copy = std::panic::catch_unwind(|| missing.clone()).unwrap();
    let cause = copy.source().and_then(|cause| cause.downcast_ref::<std::io::Error>());
    assert_eq!(
        (cause.map(std::io::Error::kind), &copy),
        (Some(std::io::ErrorKind::NotFound), &missing)
    );
    let broken = Model::from_bytes(device, b"{]", &ModelOptions::new()).unwrap_err();
    assert!(broken.source().is_some_and(|cause| cause.is::<serde_json::Error>()));
}
