//! Draco, meshopt and KTX2.

#[cfg(feature = "draco")]
mod draco;
#[cfg(feature = "ktx2")]
mod ktx2;
#[cfg(feature = "ktx2")]
mod ktx2_layout;
#[cfg(feature = "meshopt")]
mod meshopt;

use cna_llgl::anyhow::Result;
use cna_llgl::model::{ImageData, ModelData};
use cna_llgl::*;
use serde_json::json;

use crate::builder::{Gltf, unlit};
use crate::models::{RED, load};
use crate::{assert_refused, common};

#[test]
fn a_required_extension_loads_or_names_its_feature() -> Result<()> {
    let device = &mut common::device(8, 8);
    for (extension, feature, is_on) in [
        ("KHR_draco_mesh_compression", "`draco`", cfg!(feature = "draco")),
        ("EXT_meshopt_compression", "`meshopt`", cfg!(feature = "meshopt")),
        ("KHR_texture_basisu", "`ktx2`", cfg!(feature = "ktx2")),
    ] {
        let mut gltf = Gltf::with_square(unlit(RED));
        gltf.json["extensionsUsed"] = json!([extension]);
        load(device, &gltf)?;
        gltf.json["extensionsRequired"] = json!([extension]);
        match is_on {
            true => drop(load(device, &gltf)?),
            false => assert_refused(load(device, &gltf), ErrorKind::Unsupported, feature),
        }
    }
    let outcome = Texture2D::from_bytes(device, b"\xABKTX 20\xBB\r\n\x1A\n", ImageOptions::new());
    match cfg!(feature = "ktx2") {
        true => assert_refused(outcome, ErrorKind::Content, "the KTX2 image is truncated"),
        false => assert_refused(outcome, ErrorKind::Unsupported, "`ktx2`"),
    }
    Ok(())
}

/// Damages a file's binary data in many ways. Each must give data or an error, and some an error.
#[allow(dead_code, reason = "the features may be off")]
fn survives_damage(gltf: &Gltf, count: usize) {
    let read = |binary| {
        ModelData::from_bytes(&Gltf { binary, ..gltf.clone() }.glb(), &ModelOptions::new())
    };
    let refused = crate::damaged(&gltf.binary, count).map(read).filter(Result::is_err).count();
    assert!(refused > count / 50, "only {refused} were refused");
}

/// A sample's JSON and its one buffer, without its images.
#[allow(dead_code, reason = "the features may be off")]
fn sample(name: &str) -> Result<Gltf> {
    let path = crate::samples::asset(name)?;
    let bytes = std::fs::read(&path)?;
    let (text, binary) = match gltf::Glb::from_slice(&bytes) {
        Ok(glb) => (glb.json, glb.bin.map(Vec::from)),
        Err(_) => (bytes.as_slice().into(), None),
    };
    let mut json: serde_json::Value = serde_json::from_slice(&text)?;
    json["materials"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .for_each(|material| *material = json!({}));
    let beside = || std::fs::read(path.with_file_name(json["buffers"][0]["uri"].as_str().unwrap()));
    Ok(Gltf { binary: binary.map_or_else(beside, Ok)?, json })
}

/// Two files draw alike, at rest and in the middle of each clip.
#[allow(dead_code, reason = "the features may be off")]
fn assert_twins(packed: &str, plain: &str) -> Result<()> {
    let device = &mut common::device(128, 128);
    // A smooth image shows wrong UVs, and not those that are merely rounded.
    let ramp = ImageData::new(2, 2, &[Color::RED, Color::WHITE, Color::BLUE, Color::CYAN])?;
    let mut open = |name| -> Result<Model> {
        let mut data = ModelData::from_file(crate::samples::asset(name)?, &ModelOptions::new())?;
        let maps =
            data.materials.iter_mut().filter_map(|material| material.base_color_map.as_mut());
        maps.for_each(|map| map.texture = ramp.clone());
        Ok(Model::new(device, &data)?)
    };
    let models = [open(packed)?, open(plain)?];
    assert_eq!(models[0].triangle_count(), models[1].triangle_count());
    let effect = crate::samples::framing(models[1].bounds(&models[1].rest_pose())?);
    for clip in [None].into_iter().chain((0..models[1].clips().len()).map(Some)) {
        let [actual, expected] = models.each_ref().map(|model| {
            let mut pose = model.rest_pose();
            clip.inspect(|&clip| pose.sample(&model.clips()[clip], 0.4).unwrap());
            crate::models::render(device, model, &pose, &effect).unwrap()
        });
        // Compression quantises positions and keys, which moves edges by a fraction of a pixel.
        let covered = expected.iter().filter(|&&pixel| pixel != Color::BLACK).count();
        let differing =
            actual.iter().zip(&expected).filter(|(a, b)| common::distance(**a, **b) > 8).count();
        assert!(
            covered > 500 && differing * 25 < covered,
            "{packed}, {clip:?}: {differing} of {covered}"
        );
    }
    Ok(())
}
