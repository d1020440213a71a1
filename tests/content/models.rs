//! What a model draws. The view is 8x8 pixels of the square from -2 to 2, seen from +Z.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::camera::rh::{proj, view};
use cna_llgl::glam::{Mat4, Vec3};
use cna_llgl::{
    BlendState, Color, DepthStencilState, DirectionalLight, GraphicsDevice, Lighting, Model,
    ModelEffect, ModelOptions, Pose, RasterizerState, SamplerState,
};
use serde_json::{Value, json};

use crate::builder::{self, Gltf, unlit};
use crate::common;

pub const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
pub const GREEN: [f32; 4] = [0.0, 1.0, 0.0, 1.0];
/// Red and green over blue and white.
pub const QUARTERS: [[u8; 4]; 4] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
pub const RED_SQUARE: &str =
    "........ ........ ..RRRR.. ..RRRR.. ..RRRR.. ..RRRR.. ........ ........";
pub const TEXTURED: &str =
    "........ ........ ..RRGG.. ..RRGG.. ..BBWW.. ..BBWW.. ........ ........";
pub const NOTHING: &str = "........ ........ ........ ........ ........ ........ ........ ........";
const NEAREST: u32 = 9728;

pub fn load(device: &mut GraphicsDevice, gltf: &Gltf) -> cna_llgl::Result<Model> {
    Model::from_bytes(device, &gltf.glb(), &ModelOptions::new())
}

pub fn front_view() -> ModelEffect {
    let mut effect = ModelEffect::default();
    effect.view = view::look_at_mat4(Vec3::Z * 5.0, Vec3::ZERO, Vec3::Y);
    effect.projection = proj::directx::orthographic(-2.0, 2.0, -2.0, 2.0, 1.0, 9.0);
    effect
}

pub fn render(
    device: &mut GraphicsDevice,
    model: &Model,
    pose: &Pose,
    effect: &ModelEffect,
) -> Result<Vec<Color>> {
    device.clear(Color::BLACK)?;
    model.draw(device, pose, effect)?;
    Ok(device.back_buffer_data()?)
}

/// A letter for each pure colour, row by row.
pub fn letters(pixels: &[Color]) -> String {
    let letter = |color: &Color| match [color.r, color.g, color.b, color.a] {
        [0, 0, 0, 255] => '.',
        [255, 0, 0, 255] => 'R',
        [0, 255, 0, 255] => 'G',
        [0, 0, 255, 255] => 'B',
        [255, 255, 255, 255] => 'W',
        _ => '?',
    };
    pixels.chunks(8).map(|row| row.iter().map(letter).collect()).collect::<Vec<String>>().join(" ")
}

pub fn picture_of(device: &mut GraphicsDevice, model: &Model) -> Result<String> {
    Ok(letters(&render(device, model, &model.rest_pose(), &front_view())?))
}

pub fn pixels(gltf: &Gltf, effect: &ModelEffect) -> Result<Vec<Color>> {
    let device = &mut common::device(8, 8);
    let model = load(device, gltf)?;
    render(device, &model, &model.rest_pose(), effect)
}

pub fn picture(gltf: &Gltf) -> Result<String> {
    Ok(letters(&pixels(gltf, &front_view())?))
}

#[track_caller]
pub fn assert_middle(pixels: &[Color], expected: [u8; 3]) {
    let Color { r, g, b, a } = pixels[3 * 8 + 3];
    let close =
        [r, g, b].iter().zip(expected).all(|(actual, expected)| actual.abs_diff(expected) <= 1);
    assert!(close && a == 255, "{:?} is not {expected:?}", [r, g, b, a]);
}

/// An unlit square of [`QUARTERS`]; `info` is added to the material's reference to the texture.
pub fn textured(mut sampler: Value, mut info: Value) -> Gltf {
    let mut gltf = Gltf::with_square(unlit([1.0; 4]));
    (sampler["magFilter"], sampler["minFilter"]) = (NEAREST.into(), NEAREST.into());
    info["index"] = gltf.texture(2, &QUARTERS, sampler).into();
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = info;
    gltf
}

#[test]
fn a_texture_is_upright() -> Result<()> {
    assert_eq!(picture(&textured(json!({}), json!({})))?, TEXTURED);
    Ok(())
}

#[test]
fn each_axis_wraps_as_its_sampler_says() -> Result<()> {
    let twice = json!({"extensions": {"KHR_texture_transform": {"scale": [2, 2]}}});
    let clamp_and_mirror = textured(json!({"wrapS": 33071, "wrapT": 33648}), twice.clone());
    let rows =
        |gltf| Ok::<_, cna_llgl::anyhow::Error>(picture(gltf)?.replace('.', "").trim().to_owned());
    assert_eq!(rows(&clamp_and_mirror)?, "RGGG BWWW BWWW RGGG");
    assert_eq!(rows(&textured(json!({}), twice))?, "RGRG BWBW RGRG BWBW");
    Ok(())
}

#[test]
fn a_texture_transform_turns_uvs_as_the_extension_says() -> Result<()> {
    // A quarter turn takes (u, v) to (v, -u).
    let turn = json!({"rotation": std::f32::consts::FRAC_PI_2, "offset": [0, 1]});
    let gltf = textured(json!({}), json!({"extensions": {"KHR_texture_transform": turn}}));
    assert_eq!(picture(&gltf)?.replace('.', "").trim(), "BBRR BBRR WWGG WWGG");
    Ok(())
}

#[test]
fn a_map_may_use_any_uv_set() -> Result<()> {
    let mut gltf = textured(json!({}), json!({"texCoord": 3}));
    gltf.primitive(0)["attributes"]["TEXCOORD_3"] = gltf.floats(&[[0.75, 0.25]; 4]).into();
    assert_eq!(picture(&gltf)?, RED_SQUARE.replace('R', "G"));
    Ok(())
}

#[test]
fn nodes_compose_and_only_the_default_scene_is_drawn() -> Result<()> {
    let mut gltf = Gltf::with_square(unlit(RED));
    gltf.json["nodes"][0]["translation"] = json!([2, 0, 0]);
    let matrix =
        Mat4::from_rotation_z(std::f32::consts::FRAC_PI_2) * Mat4::from_scale(Vec3::splat(0.5));
    gltf.push("nodes", json!({"children": [0], "matrix": matrix.to_cols_array()}));
    gltf.push("nodes", json!({"mesh": 0}));
    (gltf.json["scenes"], gltf.json["scene"]) =
        (json!([{}, {"nodes": [1]}, {"nodes": [2]}]), json!(1));
    assert_eq!(
        picture(&gltf)?,
        "........ ...RR... ...RR... ........ ........ ........ ........ ........"
    );
    Ok(())
}

#[test]
fn back_faces_show_only_when_double_sided_and_mirroring_keeps_the_front() -> Result<()> {
    let mut gltf = Gltf::with_square(unlit(RED));
    let mut mirrored_world = front_view();
    mirrored_world.world = Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    assert_eq!(letters(&pixels(&gltf, &mirrored_world)?), RED_SQUARE);
    for (scale, double_sided, expected) in [
        ([-1, 1, 1], false, RED_SQUARE),
        ([-1, 1, -1], false, NOTHING),
        ([1, 1, -1], false, NOTHING),
        ([-1, 1, -1], true, RED_SQUARE),
        ([1, 1, 0], false, RED_SQUARE),
        ([0, 0, 0], false, NOTHING),
    ] {
        gltf.json["nodes"][0]["scale"] = json!(scale);
        gltf.json["materials"][0]["doubleSided"] = double_sided.into();
        assert_eq!(picture(&gltf)?, expected, "{scale:?}");
    }
    Ok(())
}

#[test]
fn alpha_is_ignored_or_masks_as_the_mode_says() -> Result<()> {
    let mut gltf = Gltf::with_square(unlit([1.0, 0.0, 0.0, 0.4]));
    assert_eq!(picture(&gltf)?, RED_SQUARE);
    gltf.json["materials"][0]["alphaMode"] = "MASK".into();
    assert_eq!(picture(&gltf)?, NOTHING);
    gltf.json["materials"][0]["alphaCutoff"] = 0.3.into();
    assert_eq!(picture(&gltf)?, RED_SQUARE);
    Ok(())
}

#[test]
fn blended_parts_are_drawn_last_from_far_to_near() -> Result<()> {
    let mut gltf = Gltf::new();
    for (color, z) in
        [([1.0, 0.0, 0.0, 0.5], 2), ([0.0, 1.0, 0.0, 0.5], 1), ([0.0, 0.0, 1.0, 1.0], 0)]
    {
        let mut material = unlit(color);
        material["alphaMode"] = if z > 0 { "BLEND" } else { "OPAQUE" }.into();
        let mesh = gltf.square(material);
        gltf.push("nodes", json!({"mesh": mesh, "translation": [0, 0, z]}));
    }
    assert_middle(&pixels(&gltf, &front_view())?, [128, 64, 64]);
    Ok(())
}

#[test]
fn drawing_tests_depth_whatever_the_state_and_restores_it() -> Result<()> {
    let device = &mut common::device(8, 8);
    let mut gltf = textured(json!({}), json!({}));
    let behind = gltf.square(unlit(GREEN));
    gltf.push("nodes", json!({"mesh": behind, "translation": [0, 0, -1]}));
    let model = load(device, &gltf)?;
    device.set_blend_state(BlendState::ADDITIVE)?;
    device.set_depth_stencil_state(DepthStencilState::NONE)?;
    device.set_rasterizer_state(RasterizerState::CULL_CLOCKWISE)?;
    device.set_sampler_state(0, SamplerState::LINEAR_CLAMP)?;

    assert_eq!(picture_of(device, &model)?, TEXTURED);
    assert_eq!(device.blend_state(), BlendState::ADDITIVE);
    assert_eq!(device.depth_stencil_state(), DepthStencilState::NONE);
    assert_eq!(device.rasterizer_state(), RasterizerState::CULL_CLOCKWISE);
    assert_eq!(device.sampler_states()[0], SamplerState::LINEAR_CLAMP);
    Ok(())
}

#[test]
fn strips_and_fans_face_forwards() -> Result<()> {
    for (mode, order) in [(5, [0u8, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let mut gltf = Gltf::with_square(unlit(RED));
        gltf.primitive(0)["indices"] =
            gltf.accessor(builder::UNSIGNED_BYTE, &order.map(|i| [i])).into();
        gltf.primitive(0)["mode"] = mode.into();
        assert_eq!(picture(&gltf)?, RED_SQUARE, "mode {mode}");
    }
    Ok(())
}

#[test]
fn lines_without_normals_are_unlit() -> Result<()> {
    let mut gltf = Gltf::with_square(json!({"pbrMetallicRoughness": {"baseColorFactor": RED}}));
    // The corners fall on the centres of pixels.
    gltf.json["nodes"][0]["scale"] = json!([0.75, 0.75, 1]);
    gltf.primitive(0).as_object_mut().unwrap().remove("indices");
    gltf.primitive(0)["mode"] = 2.into();
    // OpenGL may leave out the pixel where a horizontal line meets a vertical one (§14.5.1).
    let wanted = "........ ........ ..?RR?.. ..R..R.. ..R..R.. ..?RR?.. ........ ........";
    let drawn = picture(&gltf)?;
    let agrees = |(drawn, wanted)| drawn == wanted || wanted == '?' && "R.".contains(drawn);
    assert!(
        drawn.len() == wanted.len() && drawn.chars().zip(wanted.chars()).all(agrees),
        "{drawn}"
    );
    Ok(())
}

#[test]
fn interleaved_quantized_and_sparse_accessors_are_read() -> Result<()> {
    let mut gltf = Gltf::with_square(unlit([1.0; 4]));
    // Three shorts of position, padding, then three bytes of colour. The last vertex is wrong.
    let (low, high, red) = (i16::MIN, i16::MAX, 0x00FF);
    let corners = [[low, low], [high, low], [high, high], [0, 0]];
    let view = gltf.view(&corners.map(|[x, y]| [x, y, 0, 0, red, 0]));
    gltf.json["bufferViews"][view]["byteStride"] = 12.into();
    let sparse = json!({
        "count": 1,
        "indices": {"bufferView": gltf.view(&[3u8]), "componentType": builder::UNSIGNED_BYTE},
        "values": {"bufferView": gltf.view(&[low, high, 0])},
    });
    let accessor = |component, offset| {
        json!({
            "bufferView": view, "byteOffset": offset, "componentType": component,
            "normalized": true, "count": 4, "type": "VEC3",
        })
    };
    let positions = gltf.push("accessors", accessor(builder::SHORT, 0));
    gltf.json["accessors"][positions]["sparse"] = sparse;
    let colors = gltf.push("accessors", accessor(builder::UNSIGNED_BYTE, 8));
    gltf.primitive(0)["attributes"] = json!({"POSITION": positions, "COLOR_0": colors});
    gltf.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_eq!(picture(&gltf)?, RED_SQUARE);
    Ok(())
}

#[test]
fn a_mesh_of_more_than_65535_vertices_draws() -> Result<()> {
    let mut gltf = Gltf::with_square(unlit(RED));
    let square =
        [[-1., -1., 0.], [1., -1., 0.], [1., 1., 0.], [-1., -1., 0.], [1., 1., 0.], [-1., 1., 0.]];
    let positions = [&vec![[0.0; 3]; 65532], &square[..]].concat();
    let attributes =
        json!({"POSITION": gltf.floats(&positions), "NORMAL": gltf.floats(&positions)});
    *gltf.primitive(0) = json!({"attributes": attributes, "material": 0});
    assert_eq!(picture(&gltf)?, RED_SQUARE);
    Ok(())
}

/// A white square that reflects nothing specularly, so it shows its light times N·L / π.
pub fn matte() -> Gltf {
    Gltf::with_square(json!({
        "pbrMetallicRoughness": {"metallicFactor": 0},
        "extensions": {"KHR_materials_specular": {"specularFactor": 0}},
    }))
}

/// One light of strength π, which comes from `source`.
pub fn lit_from(source: Vec3) -> ModelEffect {
    let mut effect = front_view();
    effect.lighting = Lighting::DARK;
    effect.lighting.lights[0] =
        DirectionalLight::new(-source, Vec3::splat(std::f32::consts::PI), Vec3::ZERO);
    effect
}

#[test]
fn missing_normals_are_generated_flat() -> Result<()> {
    // N·L is a half, which sRGB encodes as 188.
    assert_middle(&pixels(&matte(), &lit_from(Vec3::new(0.0, 3f32.sqrt(), 1.0)))?, [188; 3]);
    Ok(())
}

#[test]
fn generated_tangents_put_red_to_the_right_and_green_up() -> Result<()> {
    // 218 stands for 0.71, so each normal leans 45 degrees: at one light, and across the other.
    for (texel, lean, mirror) in [
        ([218, 128], Vec3::X, 1),
        ([128, 218], Vec3::Y, 1),
        ([218, 128], -Vec3::X, -1),
        ([128, 218], Vec3::Y, -1),
    ] {
        let mut gltf = matte();
        let texture = gltf.texture(1, &[[texel[0], texel[1], 218, 255]], json!({}));
        gltf.json["materials"][0]["normalTexture"] = json!({"index": texture});
        gltf.json["nodes"][0]["scale"] = json!([mirror, 1, 1]);
        assert_middle(&pixels(&gltf, &lit_from(Vec3::Z + lean))?, [255; 3]);
        assert_middle(&pixels(&gltf, &lit_from(Vec3::Z - lean * 1.1))?, [0; 3]);
    }
    Ok(())
}

#[test]
fn the_back_of_a_double_sided_face_is_lit_as_a_front_mirrored_or_not() -> Result<()> {
    let mut gltf = matte();
    gltf.json["materials"][0]["doubleSided"] = true.into();
    for scale in [[1, 1, 1], [-1, 1, -1], [-1, 1, 1], [1, 1, -1]] {
        gltf.json["nodes"][0]["scale"] = json!(scale);
        assert_eq!(
            letters(&pixels(&gltf, &lit_from(Vec3::Z))?),
            RED_SQUARE.replace('R', "W"),
            "{scale:?}"
        );
    }
    Ok(())
}

#[test]
fn emission_and_occlusion_use_their_own_maps_and_strengths() -> Result<()> {
    let mut gltf = matte();
    let [black, green] =
        [[0, 0, 0, 255], QUARTERS[1]].map(|texel| gltf.texture(1, &[texel], json!({})));
    let material = &mut gltf.json["materials"][0];
    material["occlusionTexture"] = json!({"index": black, "strength": 0.75});
    material["emissiveTexture"] = json!({"index": green});
    material["emissiveFactor"] = json!([0.125, 0.125, 0.125]);
    material["extensions"]["KHR_materials_emissive_strength"] = json!({"emissiveStrength": 2});
    let mut effect = lit_from(-Vec3::Z);
    effect.lighting.ambient_color = Vec3::ONE;
    // A quarter of the ambient light, which encodes as 137, and as much again in green.
    assert_middle(&pixels(&gltf, &effect)?, [137, 188, 137]);
    Ok(())
}

#[test]
fn lines_without_normals_add_their_emissive_colour() -> Result<()> {
    let material =
        json!({"pbrMetallicRoughness": {"baseColorFactor": RED}, "emissiveFactor": [0, 1, 0]});
    let mut gltf = Gltf::with_square(material);
    let line = gltf.floats(&[[-2., 0.25, 0.], [2., 0.25, 0.]]);
    *gltf.primitive(0) = json!({"attributes": {"POSITION": line}, "mode": 1, "material": 0});
    assert_middle(&pixels(&gltf, &front_view())?, [255, 255, 0]);
    Ok(())
}

#[test]
fn a_skinned_mesh_without_normals_is_flat_in_every_pose() -> Result<()> {
    // A joint lifts the right edge by 2, so the square slopes by 45° with no joint rotating.
    let mut skinned = Gltf::with_square(json!({"pbrMetallicRoughness": {"metallicFactor": 0}}));
    let mut rigid = skinned.clone();
    let joints =
        skinned.accessor(builder::UNSIGNED_BYTE, &[0u8, 1, 1, 0].map(|joint| [joint, 0, 0, 0]));
    let weights = skinned.floats(&[[1., 0., 0., 0.]; 4]);
    skinned.primitive(0)["attributes"]["JOINTS_0"] = joints.into();
    skinned.primitive(0)["attributes"]["WEIGHTS_0"] = weights.into();
    skinned.json["nodes"] = json!([{"mesh": 0, "skin": 0}, {}, {"translation": [0, 0, 2]}]);
    skinned.push("skins", json!({"joints": [1, 2]}));
    let sloping = rigid.floats(&[[-1., -1., 0.], [1., -1., 2.], [1., 1., 2.], [-1., 1., 0.]]);
    rigid.primitive(0)["attributes"]["POSITION"] = sloping.into();

    let mut perspective = front_view();
    perspective.projection = proj::directx::perspective(0.8, 1.0, 1.0, 9.0);
    for mut effect in [front_view(), perspective] {
        effect.lighting = Lighting::DARK;
        effect.lighting.lights[0] = DirectionalLight::new(Vec3::X, Vec3::ONE, Vec3::ZERO);
        let Color { r, g, b, .. } = pixels(&rigid, &effect)?[3 * 8 + 3];
        // The light grazes the square as it was made, which would be black.
        assert!(r > 100);
        assert_middle(&pixels(&skinned, &effect)?, [r, g, b]);
    }
    Ok(())
}
