//! Points, cameras, and the extensions that need no cargo feature.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Vec3, vec2, vec3};
use cna_llgl::model::*;
use cna_llgl::*;
use serde_json::json;

use crate::builder::{self, Gltf, unlit};
use crate::common;
use crate::data::read;
use crate::models::*;

#[test]
fn points_are_single_pixels_and_unlit_without_normals() -> Result<()> {
    let mut gltf = Gltf::with_square(json!({"pbrMetallicRoughness": {"baseColorFactor": RED}}));
    let positions = gltf.floats(&[[-1.75, 1.75, 0.0], [0.25, -0.25, 0.0]]);
    *gltf.primitive(0) = json!({"attributes": {"POSITION": positions}, "mode": 0, "material": 0});
    assert_eq!(
        picture(&gltf)?,
        "R....... ........ ........ ........ ....R... ........ ........ ........"
    );
    Ok(())
}

#[test]
fn specular_glossiness_is_a_metal_or_a_plastic_of_the_same_reflectance() -> Result<()> {
    let light = lit_from(vec3(0.3, 0.2, 1.0));
    let glossy = |factors| {
        Gltf::with_square(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": factors}}))
    };
    let plain = |color: [f32; 4], metallic: f32| {
        let factors =
            json!({"baseColorFactor": color, "metallicFactor": metallic, "roughnessFactor": 0.6});
        pixels(&Gltf::with_square(json!({"pbrMetallicRoughness": factors})), &light)
    };
    let plastic = glossy(
        json!({"diffuseFactor": [0.5, 0.2, 0.1, 1], "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.4}),
    );
    assert_eq!(pixels(&plastic, &light)?, plain([0.5, 0.2, 0.1, 1.0], 0.0)?);

    // The map's colour is sRGB for 1, 0.2158 and 0, and its alpha is 0.8.
    let mut gold = glossy(
        json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [0.5, 1, 1], "glossinessFactor": 0.5}),
    );
    let map = gold.texture(1, &[[255, 128, 0, 204]], json!({}));
    gold.json["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"]["specularGlossinessTexture"] =
        json!({"index": map});
    gold.json["extensionsRequired"] = json!(["KHR_materials_pbrSpecularGlossiness"]);
    let Color { r, g, b, .. } = plain([0.5, 0.2158, 0.0, 1.0], 1.0)?[27];
    assert!(r > 150);
    assert_middle(&pixels(&gold, &light)?, [r, g, b]);
    Ok(())
}

#[test]
fn instances_lie_within_their_node_and_become_few_draws() -> Result<()> {
    let device = &mut common::device(8, 8);
    let mut gltf = Gltf::with_square(unlit(RED));
    // A quarter turn about Z, as normalized shorts.
    let rotations = gltf.accessor(builder::SHORT, &[[0i16, 0, 23170, 23170]; 100]);
    gltf.json["accessors"][rotations]["normalized"] = true.into();
    let attributes = json!({
        "TRANSLATION": gltf.floats(&[[-2.75, 0.0, 0.0], [0.25, 1.0, 0.0]].repeat(50)),
        "ROTATION": rotations,
        "SCALE": gltf.floats(&[[0.5, 0.25, 1.0]; 100]),
    });
    let extensions = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    gltf.json["nodes"][0] = json!({"mesh": 0, "translation": [1, 0, 0], "extensions": extensions});
    let model = load(device, &gltf)?;
    assert_eq!(
        picture_of(device, &model)?,
        "........ ......R. ......R. R....... R....... ........ ........ ........"
    );
    device.present()?;
    assert!(model.triangle_count() == 200 && device.statistics().draws <= 4);
    assert!(model.bounds(&model.rest_pose())?.min.abs_diff_eq(vec3(-2.0, -0.5, 0.0), 1e-4));
    Ok(())
}

#[test]
fn a_webp_image_is_taken_before_the_plain_one() -> Result<()> {
    let mut gltf = textured(json!({}), json!({}));
    let mut file = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(1, 1, [255, 0, 0, 255].into())
        .write_to(&mut file, image::ImageFormat::WebP)?;
    let view = gltf.view(file.get_ref());
    let webp = gltf.push("images", json!({"bufferView": view, "mimeType": "image/webp"}));
    gltf.json["textures"][0]["extensions"] = json!({"EXT_texture_webp": {"source": webp}});
    assert_eq!(picture(&gltf)?, RED_SQUARE);
    gltf.json["images"][webp] = json!({"uri": "missing.webp"});
    assert_eq!(picture(&gltf)?, TEXTURED);
    Ok(())
}

#[test]
fn cameras_lights_and_every_layer_of_a_material_are_read() -> Result<()> {
    let mut gltf = textured(json!({}), json!({}));
    let map = |set: u32| json!({"index": 0, "texCoord": set, "scale": 0.5});
    let layers = json!({
        "KHR_materials_clearcoat": {"clearcoatFactor": 0.1, "clearcoatRoughnessFactor": 0.2, "clearcoatNormalTexture": map(1)},
        "KHR_materials_sheen": {"sheenColorFactor": [1, 0, 0], "sheenRoughnessFactor": 0.3, "sheenRoughnessTexture": map(0)},
        "KHR_materials_transmission": {"transmissionFactor": 0.4},
        "KHR_materials_volume": {"thicknessFactor": 2, "attenuationDistance": 3, "attenuationColor": [0, 1, 0]},
        "KHR_materials_iridescence": {"iridescenceFactor": 0.5, "iridescenceIor": 1.8, "iridescenceThicknessMaximum": 900},
        "KHR_materials_anisotropy": {"anisotropyStrength": 0.6, "anisotropyRotation": 0.7, "anisotropyTexture": map(2)},
    });
    gltf.json["extensionsRequired"] = layers.as_object().unwrap().keys().cloned().collect();
    gltf.json["materials"][0]["extensions"] = layers;
    let lamp = json!({"type": "spot", "name": "lamp", "intensity": 5, "range": 7, "spot": {"innerConeAngle": 0.25}});
    gltf.json["extensions"] =
        json!({"KHR_lights_punctual": {"lights": [{"type": "directional"}, lamp]}});
    gltf.push("cameras", json!({"type": "perspective", "perspective": {"yfov": std::f32::consts::FRAC_PI_2, "znear": 1}}));
    gltf.push("cameras", json!({"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 4, "znear": 1, "zfar": 3}}));
    gltf.push("nodes", json!({"camera": 1, "extensions": {"KHR_lights_punctual": {"light": 1}}}));

    let m = read(&gltf)?.materials.remove(0);
    assert_eq!(
        [m.clearcoat, m.clearcoat_roughness, m.clearcoat_normal_scale, m.sheen_roughness],
        [0.1, 0.2, 0.5, 0.3]
    );
    assert_eq!(
        [m.transmission, m.thickness, m.attenuation_distance, m.iridescence],
        [0.4, 2.0, 3.0, 0.5]
    );
    assert_eq!([m.iridescence_ior, m.anisotropy, m.anisotropy_rotation], [1.8, 0.6, 0.7]);
    assert_eq!(
        (m.sheen_color, m.attenuation_color, m.iridescence_thickness),
        (Vec3::X, Vec3::Y, vec2(100.0, 900.0))
    );
    let maps = [m.sheen_roughness_map, m.clearcoat_normal_map, m.anisotropy_map, m.thickness_map];
    assert_eq!(maps.map(|map| Some(map?.uv_set)), [Some(0), Some(1), Some(2), None]);

    let model = load(&mut common::device(1, 1), &gltf)?;
    assert_eq!((model.nodes()[1].camera(), model.nodes()[1].light()), (Some(1), Some(1)));
    let LightData { kind, intensity, range, color, .. } = model.lights()[1];
    let cone = LightKind::Spot { inner_angle: 0.25, outer_angle: std::f32::consts::FRAC_PI_4 };
    assert_eq!((kind, intensity, range, color), (cone, 5.0, Some(7.0), Vec3::ONE));
    let seen = |camera: usize| {
        model.cameras()[camera].projection(2.0).project_point3(vec3(2.0, 2.0, -2.0))
    };
    assert!(
        seen(0).abs_diff_eq(vec3(0.5, 1.0, 0.5), 1e-6)
            && seen(1).abs_diff_eq(vec3(1.0, 0.5, 0.5), 1e-6)
    );
    Ok(())
}
