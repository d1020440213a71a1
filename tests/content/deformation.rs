//! Morphs and skins, checked against positions that are worked out here.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Mat3, Mat4, Quat, Vec2, Vec3, Vec4, vec2, vec3};
use cna_llgl::model::*;
use cna_llgl::*;
use serde_json::json;

use crate::builder::{self, Gltf, UNSIGNED_SHORT, unlit};
use crate::common;
use crate::models::{
    RED, RED_SQUARE, assert_middle, front_view, letters, lit_from, load, matte, picture_of, render,
};

/// A sphere whose every vertex has `weights` joints of `joints`, and is moved by a third of `targets`.
pub fn creature(joints: usize, weights: usize, targets: usize) -> Result<ModelData> {
    let random = &mut fastrand::Rng::with_seed((joints + targets) as u64);
    let mut shape = PrimitiveData::sphere(1.0, 48)?;
    let count = shape.positions.len();
    shape.morph_targets = vec![Vec::new(); targets];
    for (target, deltas) in shape.morph_targets.iter_mut().enumerate() {
        for vertex in (0..count).filter(|vertex| (vertex + target) % 3 == 0) {
            let mut delta = MorphDelta::new(vertex as u32, near_zero(random) * 0.05);
            (delta.normal, delta.tangent) = (near_zero(random) * 0.1, near_zero(random) * 0.1);
            deltas.push(delta);
        }
    }
    for vertex in (0..count).filter(|_| joints > 0) {
        shape.joints.push(std::array::from_fn(|i| ((vertex + i * 37) % joints) as u16));
        shape
            .weights
            .push(std::array::from_fn(|i| if i < weights { 0.1 + random.f32() } else { 0.0 }));
    }
    let mut data = ModelData::from_shape(shape, MaterialData::matte(Vec4::ONE));
    data.nodes[0].transform.translation = vec3(0.25, 0.0, 0.0);
    data.meshes[0].morph_weights = (0..targets).map(|_| random.f32() - 0.3).collect();
    if joints > 0 {
        let mut skin = SkinData::default();
        for _ in 0..joints {
            let mut node = NodeData::default();
            node.transform.translation = near_zero(random) * 0.2;
            node.transform.rotation =
                Quat::from_scaled_axis(near_zero(random) * 0.2 + Vec3::Z * 0.5);
            node.transform.scale = Vec3::ONE + near_zero(random) * 0.1;
            skin.joints.push(data.nodes.len());
            skin.inverse_bind_matrices.push(Mat4::from_translation(near_zero(random) * 0.1));
            data.nodes.push(node);
        }
        data.skins.push(skin);
        data.nodes[0].skin = Some(0);
    }
    Ok(data)
}

fn near_zero(random: &mut fastrand::Rng) -> Vec3 {
    vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

/// The same model with nothing left to morph or skin, by glTF's formulas.
pub fn baked(data: &ModelData) -> ModelData {
    let mut shape = data.meshes[0].primitives[0].clone();
    for (deltas, &weight) in shape.morph_targets.iter().zip(&data.meshes[0].morph_weights) {
        for delta in deltas {
            let vertex = delta.vertex as usize;
            shape.positions[vertex] += delta.position * weight;
            shape.normals[vertex] += delta.normal * weight;
            shape.tangents[vertex] += (delta.tangent * weight).extend(0.0);
        }
    }
    for vertex in 0..shape.positions.len() {
        let matrix = data.skins.first().map_or(data.nodes[0].matrix(), |skin| {
            let bone = |joint: u16| {
                data.nodes[skin.joints[joint as usize]].matrix()
                    * skin.inverse_bind_matrices[joint as usize]
            };
            let (joints, weights) = (shape.joints[vertex], shape.weights[vertex]);
            (0..8).map(|i| bone(joints[i]) * (weights[i] / weights.iter().sum::<f32>())).sum()
        });
        let linear = Mat3::from_mat4(matrix);
        shape.positions[vertex] = (matrix * shape.positions[vertex].extend(1.0)).truncate();
        shape.normals[vertex] = (linear.inverse().transpose() * shape.normals[vertex]).normalize();
        shape.tangents[vertex] =
            (linear * shape.tangents[vertex].truncate()).normalize().extend(1.0);
    }
    (shape.morph_targets, shape.joints, shape.weights) = Default::default();
    ModelData::from_shape(shape, data.materials[0].clone())
}

/// Joints, weights for each vertex, and targets.
const KINDS: [(usize, usize, usize); 7] =
    [(0, 0, 0), (0, 0, 1), (0, 0, 70), (72, 4, 0), (73, 4, 0), (9, 5, 3), (1200, 8, 9)];

#[test]
fn a_users_shader_gets_each_posed_vertex_from_the_include() -> Result<()> {
    const SIDE: usize = 36;
    let device = &mut common::extended_device(1, 1);
    let options = RenderTargetOptions::new().with_format(SurfaceFormat::Vector4);
    let targets =
        [(); 3].map(|()| RenderTarget2D::new(device, SIDE as u32, SIDE as u32, options).unwrap());
    let effect = ShaderEffect::new(
        device,
        r#"#include "cna/transform.glsl"
           #include "cna/model.glsl"
           in vec3 cna_Position, cna_Normal;
           in vec4 cna_Tangent;
           in vec2 cna_TexCoord0;
           out vec3 p, n, t;
           void main() {
               p = cna_Position; n = cna_Normal; t = cna_Tangent.xyz;
               cna_PoseVertex(p, n, t);
               p = (cna_World * vec4(p, 1.0)).xyz;
               gl_Position = vec4(cna_TexCoord0, 0.0, 1.0);
           }"#,
        "in vec3 p, n, t;
         layout(location = 0) out vec4 a;
         layout(location = 1) out vec4 b;
         layout(location = 2) out vec4 c;
         void main() { a = vec4(p, 1.0); b = vec4(normalize(n), 1.0); c = vec4(normalize(t), 1.0); }",
    )?;
    let offset = vec3(10.0, 0.0, 0.0);
    effect.set_transforms(Mat4::from_translation(offset), Mat4::IDENTITY, Mat4::IDENTITY)?;
    for (joints, weights, morphs) in KINDS {
        // Each vertex is a point on a pixel of its own.
        let mut data = creature(joints, weights, morphs)?;
        let shape = &mut data.meshes[0].primitives[0];
        let count = shape.positions.len();
        (shape.primitive_type, shape.indices) =
            (PrimitiveType::PointList, (0..count as u32).collect());
        let place =
            |i: usize| (vec2((i % SIDE) as f32, (i / SIDE) as f32) + 0.5) / SIDE as f32 * 2.0 - 1.0;
        shape.uvs[0] = (0..count).map(|i| place(i) * vec2(1.0, -1.0)).collect();
        let model = Model::new(device, &data)?;
        device.set_render_targets(&targets.each_ref().map(Into::into))?;
        model.draw_with(device, &model.rest_pose(), &effect)?;
        device.set_back_buffer()?;

        let expected = baked(&data).meshes.remove(0).primitives.remove(0);
        let [positions, normals, tangents] =
            targets.each_ref().map(|t| t.data::<Vec4>(device).unwrap());
        for i in 0..count {
            let all = [
                (positions[i], expected.positions[i] + offset),
                (normals[i], expected.normals[i]),
                (tangents[i], expected.tangents[i].truncate()),
            ];
            let is_right =
                all.iter().all(|(actual, wanted)| actual.truncate().abs_diff_eq(*wanted, 1e-4));
            assert!(is_right, "vertex {i} with {joints} joints and {morphs} targets: {all:?}");
        }
    }
    Ok(())
}

/// Rounding may give an edge's pixel to the other triangle.
#[track_caller]
pub fn assert_alike(actual: &[Color], expected: &[Color], what: &str) {
    let differing =
        actual.iter().zip(expected).filter(|(a, b)| common::distance(**a, **b) > 2).count();
    let covered = expected.iter().filter(|&&pixel| pixel != expected[0]).count();
    assert!(
        covered > expected.len() / 50 && differing <= covered / 200,
        "{what}: {differing} of {covered}"
    );
}

#[test]
fn the_default_profile_draws_what_the_cpu_works_out() -> Result<()> {
    let device = &mut common::device(96, 96);
    for kind @ (joints, weights, morphs) in KINDS {
        let data = creature(joints, weights, morphs)?;
        let [actual, expected] = [&data, &baked(&data)].map(|data| {
            let model = Model::new(device, data).unwrap();
            render(device, &model, &model.rest_pose(), &front_view()).unwrap()
        });
        assert_alike(&actual, &expected, &format!("{kind:?}"));

        let (expected, actual) = (baked(&data).triangles()?, data.triangles()?);
        let corners = actual.as_flattened().iter().zip(expected.as_flattened());
        assert!(actual.len() > 2000 && corners.into_iter().all(|(a, b)| a.abs_diff_eq(*b, 1e-5)));
        let model = Model::new(device, &data)?;
        let bounds = model.bounds(&model.rest_pose())?;
        let holds = |p: &Vec3| p.clamp(bounds.min, bounds.max).abs_diff_eq(*p, 1e-5);
        assert!(expected.as_flattened().iter().all(holds), "{kind:?}");
    }
    Ok(())
}

#[test]
fn every_stock_effect_draws_a_posed_model() -> Result<()> {
    let device = &mut common::extended_device(96, 96);
    let data = creature(100, 8, 4)?;
    let (model, twin) = (Model::new(device, &data)?, Model::new(device, &baked(&data))?);
    let camera = front_view();
    macro_rules! placed {
        ($effect:ty $(, $field:ident = $value:expr)*) => {{
            let mut effect = <$effect>::default();
            (effect.view, effect.projection) = (camera.view, camera.projection);
            effect.world = Mat4::from_rotation_y(1.0);
            $(effect.$field = $value;)*
            effect
        }};
    }
    let mut skinned_pbr = SkinnedPbrEffect::default();
    skinned_pbr.pbr = placed!(PbrEffect, metallic_factor = 0.0);
    let effects: [&dyn Effect; 8] = [
        &placed!(BasicEffect),
        &placed!(BasicEffect, lighting = Some(Lighting::DEFAULT)),
        &placed!(SkinnedEffect),
        &placed!(AlphaTestEffect),
        &placed!(DualTextureEffect),
        &placed!(EnvironmentMapEffect, environment_map_amount = 0.0),
        &skinned_pbr.pbr,
        &skinned_pbr,
    ];
    for (number, effect) in effects.into_iter().enumerate() {
        let [actual, expected] = [&model, &twin].map(|model| {
            device.clear(Color::BLUE).unwrap();
            model.draw_with(device, &model.rest_pose(), effect).unwrap();
            device.back_buffer_data().unwrap()
        });
        assert_alike(&actual, &expected, &format!("effect {number}"));
    }
    Ok(())
}

#[test]
fn one_model_is_drawn_in_two_poses_in_a_frame() -> Result<()> {
    let device = &mut common::device(8, 8);
    let mut gltf = Gltf::with_square(unlit(RED));
    gltf.primitive(0)["targets"] = json!([{"POSITION": gltf.floats(&[[1.0, 0.0, 0.0]; 4])}]);
    gltf.json["nodes"][0]["scale"] = json!([0.5, 1, 1]);
    let model = load(device, &gltf)?;
    let mut pose = model.rest_pose();
    device.clear(Color::BLACK)?;
    for weight in [-3.0, 2.0] {
        pose.set_morph_weight(0, 0, weight)?;
        model.draw(device, &pose, &front_view())?;
    }
    let expected = "........ ........ RR...RR. RR...RR. RR...RR. RR...RR. ........ ........";
    assert_eq!(letters(&device.back_buffer_data()?), expected);
    Ok(())
}

#[test]
fn a_nodes_weights_replace_its_meshs_and_sparse_targets_are_read() -> Result<()> {
    let device = &mut common::device(8, 8);
    let mut gltf = Gltf::with_square(unlit(RED));
    // It raises the two top corners.
    let (places, values) = (gltf.view(&[2u8, 3]), gltf.view(&[[0f32, 1.0, 0.0]; 2]));
    let indices = json!({"bufferView": places, "componentType": builder::UNSIGNED_BYTE});
    let sparse = json!({"count": 2, "indices": indices, "values": {"bufferView": values}});
    let raise =
        json!({"componentType": builder::FLOAT, "count": 4, "type": "VEC3", "sparse": sparse});
    gltf.primitive(0)["targets"] = json!([{}, {"POSITION": gltf.push("accessors", raise)}]);
    gltf.json["meshes"][0]["weights"] = json!([0, 1]);
    gltf.json["meshes"][0]["extras"] = json!({"targetNames": ["idle", "tall"]});
    let model = load(device, &gltf)?;
    assert_eq!(model.nodes()[0].morph_names(), ["idle", "tall"]);
    let tall = "..RRRR.. ..RRRR.. ..RRRR.. ..RRRR.. ..RRRR.. ..RRRR.. ........ ........";
    assert_eq!(picture_of(device, &model)?, tall);
    assert_eq!(model.bounds(&model.rest_pose())?.max.y, 2.0);

    gltf.json["nodes"][0]["weights"] = json!([1, 0]);
    let model = load(device, &gltf)?;
    assert_eq!(picture_of(device, &model)?, RED_SQUARE);
    Ok(())
}

#[test]
fn spline_weights_are_in_tangents_then_values_then_out_tangents() -> Result<()> {
    let mut gltf = Gltf::with_square(unlit(RED));
    let targets =
        [[4.0, 0.0, 0.0], [0.0, 4.0, 0.0]].map(|by| json!({"POSITION": gltf.floats(&[by])}));
    let attributes = json!({"POSITION": gltf.floats(&[[0.0; 3]])});
    *gltf.primitive(0) = json!({"attributes": attributes, "targets": targets, "mode": 0});
    let output = [0., 0., 0., 1., 1., 0., 0., 1., 1., 0., 0., 0.].map(|weight| [weight]);
    gltf.clip((0, "weights"), "CUBICSPLINE", &[0.0, 2.0], &output);
    let model = load(&mut common::device(8, 8), &gltf)?;
    let mut pose = model.rest_pose();
    for (seconds, weights) in [(0.0, [0.0, 1.0]), (2.0, [1.0, 0.0]), (1.0, [0.75, 0.25])] {
        pose.sample(&model.clips()[0], seconds)?;
        assert_eq!(pose.morph_weights(0)?, weights);
    }
    assert_eq!(model.bounds(&pose)?.max, vec3(3.0, 1.0, 0.0));
    Ok(())
}

#[test]
fn a_morphed_mesh_without_normals_is_flat_in_its_new_shape() -> Result<()> {
    let device = &mut common::device(8, 8);
    let mut gltf = matte();
    // It leans back by 60 degrees.
    let lean = [1.0, 1.0, -1.0, -1.0].map(|side| [0.0, 0.0, side * 3f32.sqrt()]);
    gltf.primitive(0)["targets"] = json!([{"POSITION": gltf.floats(&lean)}]);
    gltf.json["meshes"][0]["weights"] = json!([1]);
    let model = load(device, &gltf)?;
    assert_middle(&render(device, &model, &model.rest_pose(), &lit_from(Vec3::Z))?, [188; 3]);
    Ok(())
}

#[test]
fn a_file_keeps_the_strongest_eight_of_twelve_weights() -> Result<()> {
    let mut gltf = Gltf::with_square(unlit(RED));
    let joints: Vec<_> =
        (0..12).map(|x| gltf.push("nodes", json!({"translation": [x, 0, 0]}))).collect();
    gltf.json["nodes"][0]["skin"] = gltf.push("skins", json!({"joints": joints})).into();
    for (set, weights) in
        [[0.1, 1.0, 0.1, 1.0], [1.0, 0.1, 1.0, 0.1], [1.0; 4]].into_iter().enumerate()
    {
        let joints = gltf.accessor(UNSIGNED_SHORT, &[[0, 1, 2, 3].map(|i| set as u16 * 4 + i); 4]);
        gltf.primitive(0)["attributes"][format!("JOINTS_{set}")] = joints.into();
        gltf.primitive(0)["attributes"][format!("WEIGHTS_{set}")] =
            gltf.floats(&[weights; 4]).into();
    }
    let triangles = ModelData::from_bytes(&gltf.glb(), &ModelOptions::new())?.triangles()?;
    let mean = (1 + 3 + 4 + 6 + 8 + 9 + 10 + 11) as f32 / 8.0;
    assert_eq!(triangles[0][0].truncate(), Vec2::NEG_ONE + Vec2::X * mean);
    Ok(())
}

#[test]
fn a_faint_weight_on_a_far_joint_leaves_the_bounds_close() -> Result<()> {
    let mut shape = PrimitiveData::cuboid(Vec3::ONE)?;
    shape.joints = vec![[0, 1, 0, 0, 0, 0, 0, 0]; 24];
    shape.weights = vec![[0.99, 0.01, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]; 24];
    let mut data = ModelData::from_shape(shape, MaterialData::default());
    data.nodes.resize(3, NodeData::default());
    data.nodes[2].transform.translation = Vec3::X * 100.0;
    data.skins.push(SkinData::default());
    (data.skins[0].joints, data.nodes[0].skin) = (vec![1, 2], Some(0));
    let model = Model::new(&mut common::device(1, 1), &data)?;
    assert!(model.bounds(&model.rest_pose())?.max.abs_diff_eq(vec3(1.5, 0.5, 0.5), 1e-5));
    Ok(())
}

#[test]
fn a_files_targets_morph_uvs_and_colours_under_every_effect() -> Result<()> {
    use crate::models::{letters, load, render, textured};

    let device = &mut common::extended_device(8, 8);
    let mut gltf = textured(json!({}), json!({}));
    let (shift, white, yellow) = (
        gltf.floats(&[[1.0, 0.0]; 4]),
        gltf.floats(&[[1.0; 3]; 4]),
        gltf.floats(&[[1.0, 0.0, -4.0]; 4]),
    );
    let primitive = &mut gltf.json["meshes"][0]["primitives"][0];
    primitive["attributes"]["COLOR_0"] = white.into();
    primitive["targets"] = json!([{"TEXCOORD_0": shift}, {"COLOR_0": yellow}]);
    let (model, camera) = (load(device, &gltf)?, front_view());
    let mut basic = BasicEffect::default();
    (basic.view, basic.projection, basic.vertex_color_enabled) =
        (camera.view, camera.projection, true);
    basic.texture = model.materials()[0].base_color_map.as_ref().map(|map| map.texture.clone());
    device.set_sampler_state(0, SamplerState::POINT_WRAP)?;
    let options = scene::SceneOptions::new(camera.view, camera.projection);
    let options =
        options.with_environment_intensity(0.0).with_tone_mapping(scene::ToneMapping::None);

    let mut pose = model.rest_pose();
    // Half a width swaps the columns. Blue then falls to 0 and stops, and red stays at 1.
    for (weights, rows) in [
        ([0.0, 0.0], "..RRGG.. ..BBWW.."),
        ([0.5, 0.0], "..GGRR.. ..WWBB.."),
        ([0.5, 0.5], "..GGRR.. ..??...."),
    ] {
        (0..2).try_for_each(|target| pose.set_morph_weight(0, target, weights[target]))?;
        let own = render(device, &model, &pose, &camera)?;
        assert_eq!(&letters(&own)[27..44], rows);
        assert!(weights[1] == 0.0 || own[4 * 8 + 2] == Color::YELLOW);
        device.clear(Color::BLACK)?;
        model.draw_with(device, &pose, &basic)?;
        assert_eq!(device.back_buffer_data()?, own);
        device.clear(Color::BLACK)?;
        let mut batch = scene::ModelBatch::begin(device, options)?;
        batch.draw(&model, &pose, Mat4::IDENTITY)?;
        batch.end()?;
        assert_eq!(device.back_buffer_data()?, own);
    }

    gltf.json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_2"] = shift.into();
    gltf.json["meshes"][0]["primitives"][0]["targets"] = json!([{"TEXCOORD_2": shift}]);
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = 2.into();
    common::assert_refused(load(device, &gltf), ErrorKind::Unsupported, &["UV set 2", "0 and 1"]);
    Ok(())
}
