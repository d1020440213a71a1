use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Vec3, vec3};
use cna_llgl::model::ModelData;
use cna_llgl::*;
use meshoptimizer_rs::{Workspace, codec};
use serde_json::json;

use super::{assert_twins, sample, survives_damage};
use crate::builder::{FLOAT, Gltf, SHORT};
use crate::data::read;
use crate::{assert_refused, common, folder};

const NAME: &str = "EXT_meshopt_compression";
const NORMAL: Vec3 = vec3(0.48, -0.6, -0.64);

/// One triangle, whose views lie in a buffer that is not there.
fn triangle() -> Result<Gltf> {
    let (mut gltf, workspace) = (Gltf::new(), &mut Workspace::default());
    let positions = bytemuck::cast_slice(&[[0f32, 0., 0.], [2., 0., 0.], [0., 3., 0.]]);
    let normals =
        codec::encode_filter_oct(3, 8, 16, &NORMAL.extend(0.0).to_array().repeat(3), workspace)?;
    for (packed, stride, mode, filter) in [
        (
            codec::encode_vertex_buffer(positions, 3, 12, Default::default(), workspace)?,
            12,
            "ATTRIBUTES",
            "NONE",
        ),
        (
            codec::encode_vertex_buffer(&normals, 3, 8, Default::default(), workspace)?,
            8,
            "ATTRIBUTES",
            "OCTAHEDRAL",
        ),
        (
            codec::encode_index_buffer(&[0, 1, 2], Default::default(), workspace)?,
            4,
            "TRIANGLES",
            "NONE",
        ),
    ] {
        let view = gltf.view(&packed);
        let mut source = gltf.json["bufferViews"][view].take();
        (source["count"], source["byteStride"]) = (3.into(), stride.into());
        (source["mode"], source["filter"]) = (mode.into(), filter.into());
        gltf.json["bufferViews"][view] = json!({"buffer": 1, "byteLength": 3 * stride, "byteStride": stride, "extensions": {NAME: source}});
    }
    gltf.json["buffers"] =
        json!([{}, {"byteLength": 36, "extensions": {NAME: {"fallback": true}}}]);
    gltf.json["accessors"] = json!([
        {"bufferView": 0, "componentType": FLOAT, "count": 3, "type": "VEC3"},
        {"bufferView": 1, "componentType": SHORT, "count": 3, "type": "VEC3", "normalized": true},
        {"bufferView": 2, "componentType": 5125, "count": 3, "type": "SCALAR"},
    ]);
    gltf.json["meshes"] =
        json!([{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2}]}]);
    (gltf.json["extensionsUsed"], gltf.json["extensionsRequired"]) = (json!([NAME]), json!([NAME]));
    gltf.push("nodes", json!({"mesh": 0}));
    Ok(gltf)
}

#[test]
fn a_placeholder_buffer_is_not_taken_for_a_missing_file() -> Result<()> {
    let device = &mut common::device(1, 1);
    let (gltf, folder) = (triangle()?, folder("meshopt"));
    std::fs::write(folder.join("data.bin"), &gltf.binary)?;
    for (name, file) in
        [("a.glb", gltf.glb()), ("a.gltf", gltf.text(Some("data.bin")).into_bytes())]
    {
        std::fs::write(folder.join(name), file)?;
        let model = Model::from_file(device, folder.join(name), &ModelOptions::new())?;
        assert_eq!(
            model.bounds(&model.rest_pose())?,
            BoundingBox { min: Vec3::ZERO, max: vec3(2.0, 3.0, 0.0) }
        );
        let data = ModelData::from_file(folder.join(name), &ModelOptions::new())?;
        assert!(data.meshes[0].primitives[0].normals[2].abs_diff_eq(NORMAL, 1e-4));
    }
    Ok(())
}

#[test]
fn damage_is_an_error_and_sizes_are_counted_first() -> Result<()> {
    let good = triangle()?;
    survives_damage(&good, 2000);
    for (key, value, kind, words) in [
        (
            "byteLength",
            json!(20),
            ErrorKind::Content,
            "buffer view 0: its meshopt data is truncated",
        ),
        ("count", json!(4), ErrorKind::Content, "4 elements of 12 bytes, but it has 36"),
        ("filter", json!("QUATERNION"), ErrorKind::Content, "meshopt data"),
        ("mode", json!("FANS"), ErrorKind::Content, "\"FANS\""),
        ("buffer", json!(1), ErrorKind::Content, "buffer 1 has no URI"),
    ] {
        let mut gltf = good.clone();
        gltf.json["bufferViews"][0]["extensions"][NAME][key] = value;
        assert_refused(read(&gltf), kind, words);
    }
    let mut gltf = good.clone();
    gltf.json["bufferViews"][0]["byteLength"] = 12_000_000_000u64.into();
    gltf.json["bufferViews"][0]["extensions"][NAME]["count"] = 1_000_000_000.into();
    assert_refused(read(&gltf), ErrorKind::OutOfRange, "over the limit of 4294967296");
    Ok(())
}

#[test]
#[ignore = "needs Khronos's Fox, plain and packed, in CNA_LLGL_TEST_DATA"]
fn the_fox_matches_its_plain_twin_and_survives_damage() -> Result<()> {
    assert_twins("gltf/packed/Fox-meshopt.glb", "gltf/Fox.glb")?;
    survives_damage(&sample("gltf/packed/Fox-meshopt.glb")?, 200);
    Ok(())
}
