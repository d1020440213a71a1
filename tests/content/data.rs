//! Models as plain data: read from a file, changed, or built in code.

use std::f32::consts::PI;

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Mat4, Vec2, Vec3, Vec4, vec2, vec3};
use cna_llgl::model::*;
use cna_llgl::*;
use serde_json::json;

use crate::builder::{self, Gltf, unlit};
use crate::models::{GREEN, QUARTERS, RED, RED_SQUARE, TEXTURED, load, picture_of, textured};
use crate::{animation, assert_refused, common, folder};

pub fn read(gltf: &Gltf) -> cna_llgl::Result<ModelData> {
    ModelData::from_bytes(&gltf.glb(), &ModelOptions::new())
}

#[test]
fn a_file_is_read_on_another_thread_with_no_device_and_then_changed() -> Result<()> {
    let mut gltf = textured(json!({}), json!({}));
    gltf.json["extras"] = json!({"level": 2.0});
    gltf.json["nodes"][0]["extras"] = json!(["door", {"extras": 1}]);
    gltf.json["materials"][0]["extras"] = json!("wood");
    let mut data = std::thread::spawn(move || read(&gltf)).join().unwrap()?;
    assert_eq!(data.extras.as_deref(), Some(r#"{"level":2.0}"#));
    assert_eq!(data.nodes[0].extras.as_deref(), Some(r#"["door",{"extras":1}]"#));
    assert_eq!(data.materials[0].extras.as_deref(), Some(r#""wood""#));

    let square = &data.meshes[0].primitives[0];
    let corner = |i: &u32| (square.positions[*i as usize].truncate(), square.uvs[0][*i as usize]);
    let first: Vec<(Vec2, Vec2)> = square.indices[..3].iter().map(corner).collect();
    assert_eq!(first, [(-Vec2::ONE, Vec2::Y), (Vec2::ONE, Vec2::X), (vec2(1.0, -1.0), Vec2::ONE)]);
    assert!(square.normals.len() == 4 && square.normals[3].abs_diff_eq(Vec3::Z, 1e-6));
    let image = &data.materials[0].base_color_map.as_ref().unwrap().texture;
    assert_eq!(bytemuck::cast_slice::<Color, [u8; 4]>(image.pixels()?), QUARTERS);

    let device = &mut common::device(8, 8);
    let model = Model::new(device, &data)?;
    assert_eq!(
        (picture_of(device, &model)?.as_str(), model.extras()),
        (TEXTURED, data.extras.as_deref())
    );
    data.materials[0].base_color_map = Some(MaterialMap::new(ImageData::new(1, 1, &[Color::RED])?));
    let model = Model::new(device, &data)?;
    assert_eq!(picture_of(device, &model)?, RED_SQUARE);
    Ok(())
}

#[test]
fn another_scene_can_be_chosen_and_only_then_does_its_damage_count() -> Result<()> {
    let device = &mut common::device(8, 8);
    let mut gltf = Gltf::with_square(unlit(GREEN));
    let missing = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 9}}});
    for material in [unlit(RED), missing, json!({})] {
        let mesh = gltf.square(material);
        gltf.push("nodes", json!({"mesh": mesh}));
    }
    gltf.primitive(3)["attributes"]["POSITION"] = 99.into();
    gltf.json["scenes"] = (0..4).map(|node| json!({"nodes": [node]})).collect();
    load(device, &gltf)?;
    let mut data = read(&gltf)?;
    data.scene = Some(1);
    let model = Model::new(device, &data)?;
    assert_eq!(picture_of(device, &model)?, RED_SQUARE);
    for (scene, words) in
        [(2, "material 2: baseColorTexture: there is no texture 9"), (3, "no accessor 99")]
    {
        data.scene = Some(scene);
        assert_refused(Model::new(device, &data), ErrorKind::Content, words);
    }
    Ok(())
}

#[test]
fn shapes_are_closed_face_outwards_and_have_the_tangents_that_would_be_made() -> Result<()> {
    let device = &mut common::device(1, 1);
    for (shape, volume) in [
        (PrimitiveData::cuboid(vec3(1.0, 2.0, 3.0))?, 6.0),
        (PrimitiveData::sphere(2.0, 128)?, 4.0 / 3.0 * PI * 8.0),
        (PrimitiveData::cylinder(2.0, 3.0, 128)?, PI * 12.0),
        (PrimitiveData::plane(vec2(2.0, 3.0))?, 0.0),
    ] {
        let mut sum = 0.0;
        for triangle in shape.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|i| shape.positions[i as usize]);
            sum += a.dot(c.cross(b)) / 6.0;
            let normal = (c - a).cross(b - a).normalize();
            assert!(triangle.iter().all(|&i| shape.normals[i as usize].dot(normal) > 0.99));
        }
        assert!((sum - volume).abs() <= volume * 0.002, "{sum} is not {volume}");

        let (mut bare, mut bumpy) = (shape.clone(), MaterialData::default());
        bare.tangents.clear();
        bumpy.normal_map = Some(MaterialMap::new(ImageData::new(1, 1, &[Color::BLUE])?));
        let model = Model::new(device, &ModelData::from_shape(bare, bumpy))?;
        let part = &model.meshes()[0].parts()[0];
        let vertices = part.vertex_buffer().data(device)?;
        for (made, &own) in part.index_buffer().data(device)?.into_iter().zip(&shape.indices) {
            let (made, own) =
                (Vec4::from(vertices[made as usize].tangent), shape.tangents[own as usize]);
            assert!(made.abs_diff_eq(own, 0.05), "{made} and {own}");
        }
    }
    assert_refused(PrimitiveData::sphere(1.0, 2), ErrorKind::OutOfRange, "2 segments");
    assert_refused(
        PrimitiveData::cuboid(vec3(1.0, -2.0, 1.0)),
        ErrorKind::InvalidArgument,
        "side of -2",
    );
    assert_refused(
        PrimitiveData::cylinder(1.0, f32::NAN, 8),
        ErrorKind::InvalidArgument,
        "height of NaN",
    );
    Ok(())
}

#[test]
fn data_that_does_not_hold_together_is_refused_by_name() -> Result<()> {
    let device = &mut common::device(1, 1);
    let good = read(&animation::skinned_square())?;
    fn shape(data: &mut ModelData) -> &mut PrimitiveData {
        &mut data.meshes[0].primitives[0]
    }
    type Fault = fn(&mut ModelData);
    let faults: [(Fault, &str); 17] = [
        (|d| shape(d).indices[0] = 4, "primitive 0: index 4 is past its 4 vertices"),
        (|d| shape(d).indices.push(0), "7 indices make no whole TriangleList"),
        (|d| shape(d).primitive_type = PrimitiveType::LineStrip, "must be a list"),
        (|d| shape(d).normals.truncate(3), "3 normals for 4 positions"),
        (|d| shape(d).weights.clear(), "0 weights for 4 joints"),
        (|d| shape(d).positions[2].x = f32::NAN, "vertex 2 has a position"),
        (|d| shape(d).material = Some(5), "no material 5"),
        (|d| shape(d).variant_materials.push((0, 0)), "no variant 0"),
        (|d| shape(d).morph_targets.push(vec![MorphDelta::new(9, Vec3::X)]), "index 9"),
        (|d| shape(d).morph_targets.push(vec![MorphDelta::new(1, Vec3::X); 2]), "vertex 1 twice"),
        (
            |d| d.materials[0].sheen_roughness = f32::INFINITY,
            "material 0: its sheen_roughness of inf",
        ),
        (|d| d.nodes[2].children.push(1), "form a cycle"),
        (|d| d.nodes[1].light = Some(0), "no light 0"),
        (|d| d.nodes[0].instances.push(Mat4::NAN), "instance 0"),
        (|d| d.skins[0].inverse_bind_matrices.truncate(1), "1 inverse bind matrices for 2"),
        (|d| d.clips[0].channels[0].values = [0.0; 5].into(), "channel 0: its 2 keys need"),
        (|d| d.scene = Some(0), "no scene 0"),
    ];
    for (spoil, words) in faults {
        let mut data = good.clone();
        spoil(&mut data);
        assert_refused(Model::new(device, &data), ErrorKind::InvalidArgument, words);
    }
    assert_refused(ImageData::new(2, 2, &[Color::RED]), ErrorKind::InvalidArgument, "1 pixels");
    Ok(())
}

#[test]
fn models_share_the_texture_of_one_image_file_for_as_long_as_they_live() -> Result<()> {
    let (mut gltf, folder) = (textured(json!({}), json!({})), folder("shared-textures"));
    for (name, pixels) in [("a", &QUARTERS[..]), ("b", &[[255, 0, 0, 255]; 4])] {
        std::fs::write(folder.join(format!("{name}.png")), builder::png(2, pixels))?;
    }
    for (name, image) in [("wall", "a.png"), ("door", "./a.png"), ("roof", "b.png")] {
        gltf.json["images"][0] = json!({"uri": image});
        std::fs::write(folder.join(name), gltf.embedded())?;
    }
    let (mut textures, options) = (SharedTextures::new(), ModelOptions::new());
    let texture = |model: &Model| model.materials()[0].base_color_map.clone().unwrap().texture;
    let mut device = common::device(8, 8);
    let wall = textures.load(&mut device, folder.join("wall"), &options)?;
    let door =
        textures.upload(&mut device, &ModelData::from_file(folder.join("door"), &options)?)?;
    let roof = textures.load(&mut device, folder.join("roof"), &options)?;
    assert!(texture(&wall) == texture(&door) && texture(&wall) != texture(&roof));
    assert_eq!(picture_of(&mut device, &roof)?, RED_SQUARE);

    // The old device's texture lives on in `wall`, and is of no use to the new one.
    drop(device);
    let device = &mut common::device(8, 8);
    let again = textures.load(device, folder.join("wall"), &options)?;
    assert_eq!(picture_of(device, &again)?, TEXTURED);
    Ok(())
}
