//! The workloads of `ModelBatch`.

use std::f32::consts::TAU;

use cna_llgl::anyhow::Result;
use cna_llgl::glam::camera::rh::{proj::directx, view};
use cna_llgl::glam::{Mat4, Quat, Vec2, Vec3, Vec4, vec3};
use cna_llgl::model::*;
use cna_llgl::scene::{Light, ModelBatch, SceneOptions};
use cna_llgl::*;

use super::scene::{HEIGHT, WIDTH};
use super::workloads::Workload;

pub const NAMES: [&str; 3] = ["crowd", "lights", "few-lights"];

const ASPECT_RATIO: f32 = WIDTH as f32 / HEIGHT as f32;
const LIMBS: usize = 6;
const JOINTS_PER_LIMB: usize = 4;

/// Six legs of four joints and 96 triangles each, which a clip of 30 keys moves.
fn character() -> Result<ModelData> {
    let mut shape = PrimitiveData::new(PrimitiveType::TriangleList, Vec::new(), Vec::new());
    let (mut nodes, mut skin, mut clip) = (Vec::new(), SkinData::default(), ClipData::default());
    let times: Vec<f32> = (0..30).map(|key| key as f32 / 29.0).collect();
    let segment = PrimitiveData::cylinder(0.05, 0.22, 6)?;
    for joint in 0..LIMBS * JOINTS_PER_LIMB {
        let (limb, along) = (joint / JOINTS_PER_LIMB, joint % JOINTS_PER_LIMB);
        let first = shape.positions.len() as u32;
        shape.indices.extend(segment.indices.iter().map(|index| first + index));
        shape.normals.extend(&segment.normals);
        for position in &segment.positions {
            shape.positions.push(position + Vec3::Y * (0.1 + 0.2 * along as f32));
            let inner = if position.y < 0.0 && along > 0 { 0.5 } else { 0.0 };
            shape.joints.push([joint, joint.saturating_sub(1), 0, 0, 0, 0, 0, 0].map(|j| j as u16));
            shape.weights.push([1.0 - inner, inner, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        }
        let mut node = NodeData::default();
        node.transform.translation = Vec3::Y * if along == 0 { 0.45 } else { 0.2 };
        node.children.extend(Some(joint + 2).filter(|_| along + 1 < JOINTS_PER_LIMB));
        nodes.push(node);
        skin.joints.push(joint + 1);
        skin.inverse_bind_matrices.push(Mat4::from_translation(Vec3::NEG_Y * 0.2 * along as f32));
        let facing = if along == 0 { limb as f32 / LIMBS as f32 * TAU } else { 0.0 };
        let key = |time: &f32| {
            let bend = 0.75 + 0.2 * (time * TAU + joint as f32).sin();
            (Quat::from_rotation_y(facing) * Quat::from_rotation_x(bend)).to_array()
        };
        let keys: Vec<f32> = times.iter().flat_map(key).collect();
        clip.channels.push(ChannelData::new(joint + 1, ChannelTarget::Rotation, &times, &keys));
    }
    let mut data = ModelData::from_shape(shape, MaterialData::matte(Vec4::new(0.8, 0.3, 0.1, 1.0)));
    data.nodes[0].skin = Some(0);
    data.nodes.extend(nodes);
    (data.skins, data.clips) = (vec![skin], vec![clip]);
    Ok(data)
}

pub fn crowd(device: &mut GraphicsDevice, count: usize) -> Result<Workload> {
    let model = Model::new(device, &character()?)?;
    let columns = (count as f32).sqrt().ceil() as usize;
    let width = columns as f32 * 1.4;
    let floor = PrimitiveData::plane(Vec2::splat(width + 2.0))?;
    let floor = Model::new(device, &ModelData::from_shape(floor, MaterialData::matte(Vec4::ONE)))?;
    let (mut poses, still) = (vec![model.rest_pose(); count], floor.rest_pose());
    let view = view::look_at_mat4(vec3(0.0, 0.75, 0.9) * width, Vec3::Z * 0.08 * width, Vec3::Y);
    let projection = directx::perspective(0.8, ASPECT_RATIO, width / 100.0, width * 2.0);
    let sun = [Light::directional(vec3(-1.0, -1.5, -0.5), Vec3::ONE, 2.0).with_shadows(true)];
    let mut seconds = 0.0;
    Ok(Box::new(move |device| {
        seconds += 1.0 / 60.0;
        let options = SceneOptions::new(view, projection).with_environment_intensity(0.3);
        let mut batch = ModelBatch::begin(device, options.with_lights(&sun))?;
        batch.draw(&floor, &still, Mat4::IDENTITY)?;
        let clip = &model.clips()[0];
        for (number, pose) in poses.iter_mut().enumerate() {
            pose.sample(clip, clip.looped(seconds + number as f32 * 0.137))?;
            let cell = vec3((number % columns) as f32, 0.0, (number / columns) as f32)
                + vec3(0.5, 0.0, 0.5);
            let place = cell * 1.4 - vec3(width, 0.0, width) / 2.0;
            batch.draw(&model, pose, Mat4::from_translation(place))?;
        }
        batch.end()
    }))
}

/// A wall of 50 by 40 studs, of 100 triangles each, that fills the view.
pub fn lights(device: &mut GraphicsDevice, count: usize) -> Result<Workload> {
    let mut material = MaterialData::matte(Vec4::new(0.8, 0.8, 0.8, 1.0));
    material.roughness = 0.5;
    let model = Model::new(
        device,
        &ModelData::from_shape(PrimitiveData::cylinder(0.75, 0.1, 25)?, material),
    )?;
    let pose = model.rest_pose();
    let size = vec3(18.0 * ASPECT_RATIO, 18.0, 0.0);
    let projection = directx::perspective(2.0 * 0.5f32.atan(), ASPECT_RATIO, 0.1, 100.0);
    let view = Mat4::from_translation(Vec3::NEG_Z * 18.0);
    // On the wall, half a unit away, each reaches a circle of 2% of the view.
    let range = (0.02 * size.x * size.y / std::f32::consts::PI + 0.25).sqrt();
    let light = |number: usize| {
        let spread = (vec3(0.754_877_7, 0.569_840_3, 0.0) * number as f32 + 0.5).fract() - 0.5;
        let color = (vec3(0.31, 0.47, 0.73) * number as f32).fract();
        Light::point(spread * size + Vec3::Z * 0.5, color, 1.5).with_range(range)
    };
    let lights: Vec<Light> = (0..count).map(light).collect();
    let stud =
        Mat4::from_scale(size / vec3(50.0, 40.0, 1.0) + Vec3::Z) * Mat4::from_rotation_x(TAU / 4.0);
    Ok(Box::new(move |device| {
        let options = SceneOptions::new(view, projection).with_environment_intensity(0.05);
        let mut batch = ModelBatch::begin(device, options.with_lights(&lights))?;
        for number in 0..2000u16 {
            let cell = vec3(f32::from(number % 50) + 0.5, f32::from(number / 50) + 0.5, 0.0);
            // Later ones lie behind, so that no pixel is shaded twice.
            let place =
                (cell / vec3(50.0, 40.0, 1.0) - 0.5) * size - Vec3::Z * f32::from(number) * 5e-5;
            batch.draw(&model, &pose, Mat4::from_translation(place) * stud)?;
        }
        batch.end()
    }))
}
