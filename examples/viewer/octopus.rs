//! The model that the viewer shows when it is given none: an octopus, built in code, with a skin,
//! morph targets, a variant and three clips.

use std::f32::consts::{PI, TAU};

use cna_llgl::PrimitiveType;
use cna_llgl::glam::{Mat4, Quat, Vec3, vec3};
use cna_llgl::model::{
    ChannelData, ChannelTarget, ClipData, MaterialData, MeshData, ModelData, MorphDelta, NodeData,
    PrimitiveData, SkinData,
};

const ARMS: usize = 8;
const JOINTS_PER_ARM: usize = 8;
/// The body is joint 0, and each joint is the node of the same index.
const JOINTS: usize = 1 + ARMS * JOINTS_PER_ARM;
const SEGMENT: f32 = 0.24;
/// How far from the body's axis each arm starts.
const SHOULDER: f32 = 0.22;
const BODY_HEIGHT: f32 = 0.85;

const CORAL: Vec3 = vec3(0.85, 0.13, 0.08);
const PLUM: Vec3 = vec3(0.42, 0.04, 0.2);
const CREAM: Vec3 = vec3(1.0, 0.62, 0.42);

/// How far a joint bends upwards and sideways, from the clip's phase, the arm's direction and the
/// joint's place along the arm.
type Motion = fn(phase: f32, around: f32, along: f32) -> (f32, f32);

const CLIPS: [(&str, f32, Motion); 3] = [
    ("Drift", 4.0, |phase, around, along| {
        let wave = phase + around * 2.0 - along * 4.0;
        (curl(along) + wave.sin() * 0.16, (wave + around).cos() * 0.3 * along)
    }),
    ("Swim", 2.0, |phase, _, along| (curl(along) * 0.6 + (phase - along * 3.5).sin() * 0.3, 0.0)),
    ("Twirl", 3.0, |phase, _, along| (curl(along) * 0.8, (phase - along * 1.5).sin() * 0.35)),
];

/// The bend at rest: down from the shoulder, then up into a curl.
fn curl(along: f32) -> f32 {
    if along == 0.0 { -0.75 } else { along * along * 1.15 + 0.08 }
}

fn arm_direction(arm: usize) -> f32 {
    (arm as f32 + 0.5) / ARMS as f32 * TAU
}

fn joint_index(arm: usize, segment: usize) -> usize {
    1 + arm * JOINTS_PER_ARM + segment
}

/// From an arm's space, in which it lies straight along +X, to the body's.
fn arm_space(arm: usize) -> Mat4 {
    Mat4::from_rotation_y(arm_direction(arm)) * Mat4::from_translation(Vec3::X * SHOULDER)
}

fn joint_rotation(arm: usize, segment: usize, (up, side): (f32, f32)) -> Quat {
    let facing = if segment == 0 { arm_direction(arm) } else { 0.0 };
    Quat::from_rotation_y(facing + side) * Quat::from_rotation_z(up)
}

struct Mesh(PrimitiveData);

impl Mesh {
    /// Revolves an outline of (height, radius), from the bottom up, around the Y axis of `space`. `paint` receives
    /// each point and normal before `space` transforms them.
    fn lathe(
        &mut self,
        space: Mat4,
        (rings, sides): (u32, u32),
        outline: impl Fn(f32) -> (f32, f32),
        paint: impl Fn(Vec3, Vec3) -> Vec3,
        arm: Option<usize>,
    ) {
        let first = self.0.positions.len() as u32;
        let normal_space = space.inverse().transpose();
        for (ring, side) in (0..=rings).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            let t = ring as f32 / rings as f32;
            let [before, (y, radius), after] =
                [t - 0.001, t, t + 0.001].map(|t| outline(t.clamp(0.0, 1.0)));
            let turn = Quat::from_rotation_y(side as f32 / sides as f32 * TAU);
            let point = turn * vec3(radius, y, 0.0);
            let normal = turn * vec3(after.0 - before.0, before.1 - after.1, 0.0).normalize();
            let position = space.transform_point3(point);
            self.0.positions.push(position);
            self.0.normals.push(normal_space.transform_vector3(normal).normalize());
            self.0.colors.push(paint(point, normal).extend(1.0));
            self.add_weights(position, arm);
            if ring < rings {
                let at = |up, on| first + (ring + up) * sides + (side + on) % sides;
                self.0.indices.extend([at(0, 0), at(1, 1), at(0, 1), at(0, 0), at(1, 0), at(1, 1)]);
            }
        }
    }

    /// Weights an arm's vertex to three joints with a quadratic B-spline, for a smooth bend.
    fn add_weights(&mut self, position: Vec3, arm: Option<usize>) {
        let (mut joints, mut weights) = ([0; 8], [0.0; 8]);
        weights[0] = 1.0;
        if let Some(arm) = arm {
            let along = (arm_space(arm).inverse().transform_point3(position).x / SEGMENT).max(0.0);
            let (segment, t) = (along as usize, along.fract());
            let joint = |segment: usize| joint_index(arm, segment.min(JOINTS_PER_ARM - 1)) as u16;
            joints[..3]
                .copy_from_slice(&[segment.saturating_sub(1), segment, segment + 1].map(joint));
            weights[..3].copy_from_slice(&[(1.0 - t).powi(2) / 2.0, 0.5 + t - t * t, t * t / 2.0]);
        }
        self.0.joints.push(joints);
        self.0.weights.push(weights);
    }

    fn ball(&mut self, center: Vec3, radius: f32, color: Vec3, arm: Option<usize>) {
        let space = Mat4::from_translation(center) * Mat4::from_scale(Vec3::splat(radius));
        let detail = if radius > 0.08 { (16, 32) } else { (5, 10) };
        self.lathe(space, detail, |t| (-(t * PI).cos(), (t * PI).sin()), |_, _| color, arm);
    }
}

/// The skin, the eyes and the crown.
fn meshes() -> [Mesh; 3] {
    let [mut skin, mut eyes, mut crown] = [(); 3]
        .map(|()| Mesh(PrimitiveData::new(PrimitiveType::TriangleList, Vec::new(), Vec::new())));
    let head = |t: f32| (0.5 - (t * PI).cos() * 0.72, (t * PI).sin() * (0.5 + t * 0.24));
    let shade = |point: Vec3, _| CORAL.lerp(PLUM, ((point.y - 0.3) / 0.9).clamp(0.0, 1.0));
    skin.lathe(Mat4::IDENTITY, (32, 48), head, shade, None);

    let length = SEGMENT * JOINTS_PER_ARM as f32;
    let girth = |t: f32| (0.2 * (1.0 - t).powf(1.3) + 0.028) * (1.0 - t.powi(90)).sqrt();
    for arm in 0..ARMS {
        // The lathe's +Y becomes the arm's +X, and its +X the underside.
        let space = arm_space(arm) * Mat4::from_rotation_z(-PI / 2.0);
        let shade = |_, normal: Vec3| CORAL.lerp(CREAM, (normal.x * 1.5 - 0.2).clamp(0.0, 1.0));
        skin.lathe(space, (56, 16), |t| (t * length, girth(t)), shade, Some(arm));
        for sucker in 0..22 {
            let t = 0.25 + sucker as f32 * 0.033;
            let across = if sucker % 2 == 0 { 0.4 } else { -0.4 };
            let center =
                space.transform_point3(vec3(girth(t) * 0.85, t * length, girth(t) * across));
            skin.ball(center, girth(t) * 0.25 + 0.008, vec3(1.0, 0.82, 0.68), Some(arm));
        }
    }

    for side in [-1.0, 1.0] {
        eyes.ball(vec3(side * 0.26, 0.42, 0.45), 0.19, Vec3::splat(0.9), None);
        eyes.ball(vec3(side * 0.275, 0.42, 0.545), 0.115, vec3(0.004, 0.006, 0.015), None);
    }

    let space = Mat4::from_rotation_z(-0.18) * Mat4::from_translation(vec3(-0.1, 1.15, 0.0));
    let band = |t: f32| (0.06 - (t * TAU).cos() * 0.08, 0.25 + (t * TAU).sin() * 0.03);
    crown.lathe(space, (16, 40), band, |_, _| Vec3::ONE, None);
    for point in 0..8 {
        let space = space
            * Mat4::from_rotation_y(point as f32 * TAU / 8.0)
            * Mat4::from_translation(vec3(0.235, 0.08, 0.0))
            * Mat4::from_rotation_z(-0.3)
            * Mat4::from_scale(vec3(0.4, 1.0, 1.0));
        crown.lathe(space, (1, 12), |t| (t * 0.24, 0.1 * (1.0 - t)), |_, _| Vec3::ONE, None);
        eyes.ball(space.transform_point3(Vec3::Y * 0.24), 0.035, vec3(0.1, 0.75, 0.8), None);
    }
    [skin, eyes, crown]
}

fn animation((name, seconds, motion): (&str, f32, Motion)) -> ClipData {
    let phases: Vec<f32> = (0..=32).map(|key| key as f32 / 32.0 * TAU).collect();
    let times: Vec<f32> = phases.iter().map(|phase| phase / TAU * seconds).collect();
    let channel = |node, target, key: &dyn Fn(f32) -> Vec<f32>| {
        let values: Vec<f32> = phases.iter().flat_map(|&phase| key(phase)).collect();
        ChannelData::new(node, target, &times, &values)
    };
    let mut clip = ClipData::default();
    clip.name = Some(name.into());
    clip.channels = vec![
        channel(0, ChannelTarget::Translation, &|phase| {
            vec![0.0, BODY_HEIGHT - phase.sin() * 0.1, 0.0]
        }),
        channel(JOINTS, ChannelTarget::MorphWeights, &|phase| vec![0.2 + phase.cos() * 0.2, 0.0]),
    ];
    for (arm, segment) in joints() {
        let along = segment as f32 / JOINTS_PER_ARM as f32;
        let key = |phase| joint_rotation(arm, segment, motion(phase, arm_direction(arm), along));
        let turn = |phase| key(phase).to_array().into();
        clip.channels.push(channel(joint_index(arm, segment), ChannelTarget::Rotation, &turn));
    }
    clip
}

fn joints() -> impl Iterator<Item = (usize, usize)> {
    (0..ARMS).flat_map(|arm| (0..JOINTS_PER_ARM).map(move |segment| (arm, segment)))
}

/// The morph targets "puff" and "stretch", which move the head's vertices.
fn morph_targets(shape: &PrimitiveData) -> Vec<Vec<MorphDelta>> {
    let target = |offset: fn(Vec3) -> Vec3| {
        let head = (0..shape.positions.len()).filter(|&vertex| shape.joints[vertex][0] == 0);
        head.map(|vertex| MorphDelta::new(vertex as u32, offset(shape.positions[vertex]))).collect()
    };
    vec![
        target(|at| at.with_y(0.0) * 0.35 * (at.y * 2.0).clamp(0.0, 1.0)),
        target(|at| Vec3::Y * at.y.max(0.0) * 0.4),
    ]
}

pub fn data() -> ModelData {
    let mut data = ModelData::default();
    let mut skin = SkinData::default();
    data.nodes.resize(JOINTS + 1, NodeData::default());
    data.nodes[0].transform.translation = Vec3::Y * BODY_HEIGHT;
    (skin.joints, skin.inverse_bind_matrices) = ((0..JOINTS).collect(), vec![Mat4::IDENTITY]);
    for (arm, segment) in joints() {
        let bind = arm_space(arm) * Mat4::from_translation(Vec3::X * SEGMENT * segment as f32);
        let index = joint_index(arm, segment);
        let bend = (curl(segment as f32 / JOINTS_PER_ARM as f32), 0.0);
        let place = &mut data.nodes[index].transform;
        place.translation = if segment == 0 { bind.w_axis.truncate() } else { Vec3::X * SEGMENT };
        place.rotation = joint_rotation(arm, segment, bend);
        data.nodes[if segment == 0 { 0 } else { index - 1 }].children.push(index);
        skin.inverse_bind_matrices.push(bind.inverse());
    }
    let node = &mut data.nodes[JOINTS];
    (node.name, node.mesh, node.skin) = (Some("Octopus".into()), Some(0), Some(0));

    let material = |name: &str, color: Vec3, metallic: f32, roughness: f32| {
        let mut material = MaterialData::matte(color.extend(1.0));
        (material.name, material.metallic, material.roughness) =
            (Some(name.into()), metallic, roughness);
        material
    };
    data.materials = vec![
        material("skin", Vec3::ONE, 0.0, 0.36),
        material("eyes", Vec3::ONE, 0.0, 0.2),
        material("gold", vec3(1.0, 0.6, 0.08), 1.0, 0.35),
        material("dark skin", vec3(0.1, 0.7, 1.0), 0.0, 0.2),
        material("silver", Vec3::splat(0.9), 1.0, 0.2),
    ];
    let mut mesh = MeshData::default();
    mesh.morph_names = vec!["puff".into(), "stretch".into()];
    for (index, Mesh(mut shape)) in meshes().into_iter().enumerate() {
        (shape.material, shape.morph_targets) = (Some(index), morph_targets(&shape));
        mesh.primitives.push(shape);
    }
    data.variants = vec!["Deep sea".into()];
    mesh.primitives[0].variant_materials = vec![(0, 3)];
    mesh.primitives[2].variant_materials = vec![(0, 4)];
    (data.meshes, data.skins, data.clips) = (vec![mesh], vec![skin], CLIPS.map(animation).into());
    data
}
