use cna_llgl::anyhow::Result;
use cna_llgl::*;
use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, Mesh, MeshEncoder,
    PointAttribute,
};
use serde_json::json;

use super::{assert_twins, sample, survives_damage};
use crate::builder::{FLOAT, Gltf, UNSIGNED_BYTE, UNSIGNED_SHORT, unlit};
use crate::models::{assert_middle, front_view, load, pixels};
use crate::{assert_refused, common};

/// An unlit square of one colour, which Draco does not mark as normalized.
fn square(color: &[u8], kind: DataType, component: u32) -> Gltf {
    let mut mesh = Mesh::new();
    mesh.set_num_points(4);
    let positions = [[-1f32, -1., 0.], [1., -1., 0.], [1., 1., 0.], [-1., 1., 0.]];
    for (role, width, kind, bytes) in [
        (GeometryAttributeType::Position, 3, DataType::Float32, bytemuck::cast_slice(&positions)),
        (GeometryAttributeType::Color, 4, kind, &color.repeat(4)[..]),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(role, width, kind, false, 4);
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute);
    }
    mesh.set_num_faces(2);
    mesh.set_faces_from_flat_indices(&[0, 1, 2, 0, 2, 3]);
    let (mut encoder, mut packed) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut packed).unwrap();

    let mut gltf = Gltf::new();
    let draco = json!({"bufferView": gltf.view(packed.data()), "attributes": {"POSITION": 0, "COLOR_0": 1}});
    gltf.json["accessors"] = json!([
        {"componentType": FLOAT, "count": 4, "type": "VEC3"},
        {"componentType": component, "count": 4, "type": "VEC4", "normalized": true},
        {"componentType": UNSIGNED_SHORT, "count": 6, "type": "SCALAR"},
    ]);
    gltf.json["meshes"] = json!([{"primitives": [{
        "attributes": {"POSITION": 0, "COLOR_0": 1},
        "indices": 2,
        "material": gltf.push("materials", unlit([1.0; 4])),
        "extensions": {"KHR_draco_mesh_compression": draco},
    }]}]);
    gltf.push("nodes", json!({"mesh": 0}));
    gltf
}

#[test]
fn the_accessor_decides_whether_integers_are_normalized() -> Result<()> {
    let shorts = [65535u16, 32896, 16448, 65535];
    for gltf in [
        square(&[255, 128, 64, 255], DataType::Uint8, UNSIGNED_BYTE),
        square(bytemuck::cast_slice(&shorts), DataType::Uint16, UNSIGNED_SHORT),
    ] {
        assert_middle(&pixels(&gltf, &front_view())?, [255, 188, 137]);
    }
    Ok(())
}

#[test]
fn damage_is_an_error_and_sizes_are_counted_first() {
    let device = &mut common::device(8, 8);
    let good = square(&[255; 4], DataType::Uint8, UNSIGNED_BYTE);
    survives_damage(&good, 2000);
    for length in 0..good.json["bufferViews"][0]["byteLength"].as_u64().unwrap() {
        let mut gltf = good.clone();
        gltf.json["bufferViews"][0]["byteLength"] = length.into();
        assert_refused(
            load(device, &gltf),
            ErrorKind::Content,
            "primitive 0: its Draco data is truncated",
        );
    }
    let mut gltf = good.clone();
    gltf.json["accessors"][0]["count"] = 100_000_000.into();
    assert_refused(load(device, &gltf), ErrorKind::OutOfRange, "over the limit of 4294967296");
}

#[test]
#[ignore = "needs Khronos's samples in CNA_LLGL_TEST_DATA"]
fn samples_match_their_plain_twins_and_survive_damage() -> Result<()> {
    for name in ["RiggedFigure", "MorphPrimitivesTest"] {
        let packed = format!("gltf/packed/{name}-Draco/{name}.gltf");
        assert_twins(&packed, &format!("khronos/models/{name}/{name}.glb"))?;
        survives_damage(&sample(&packed)?, 200);
    }
    Ok(())
}
