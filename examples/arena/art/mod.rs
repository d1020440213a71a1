//! All the game's art, generated in code. Colours are linear, and a unit is a metre.

pub mod figure;
pub mod sheet;
pub mod sky;
pub mod stage;

use cna_llgl::glam::{Mat4, Vec2, Vec3, Vec4, vec2, vec3};
use cna_llgl::model::{MaterialData, ModelData, PrimitiveData};
use cna_llgl::scene::Environment;
use cna_llgl::{Model, Result};

pub const HERO_GLOW: Vec3 = vec3(0.1, 0.8, 1.0);
pub const FOE_GLOW: Vec3 = vec3(1.0, 0.25, 0.03);

pub struct Art {
    pub hero: Model,
    pub foe: Model,
    pub stage: Model,
    pub sky: Environment,
    pub sheet: sheet::Sheet,
}

/// In the order of [`Art`].
pub const MODELS: [fn() -> Result<ModelData>; 3] = [
    || figure::data(vec3(0.8, 0.82, 0.85), vec3(0.02, 0.25, 0.5), HERO_GLOW, true),
    || figure::data(vec3(0.55, 0.04, 0.03), vec3(0.5, 0.3, 0.08), FOE_GLOW, false),
    stage::data,
];

fn material(metallic: f32, roughness: f32) -> MaterialData {
    let mut material = MaterialData::matte(Vec4::ONE);
    (material.metallic, material.roughness) = (metallic, roughness);
    material
}

fn glowing(light: Vec3) -> MaterialData {
    let mut material = MaterialData::matte(light.extend(1.0));
    material.unlit = true;
    material
}

/// Colours, scales and positions a unit-sized shape.
fn placed(shape: PrimitiveData, middle: Vec3, size: Vec3, color: Vec3) -> Result<PrimitiveData> {
    shape
        .with_color(color.extend(1.0))
        .transformed(Mat4::from_translation(middle) * Mat4::from_scale(size))
}

fn block(middle: Vec3, size: Vec3, color: Vec3) -> Result<PrimitiveData> {
    placed(PrimitiveData::cuboid(Vec3::ONE)?, middle, size, color)
}

fn ball(middle: Vec3, size: Vec3, color: Vec3) -> Result<PrimitiveData> {
    placed(PrimitiveData::sphere(0.5, 14)?, middle, size, color)
}

/// An upright cylinder from the height `from` to `to`.
fn drum(at: Vec2, radius: f32, [from, to]: [f32; 2], color: Vec3) -> Result<PrimitiveData> {
    let shape = PrimitiveData::cylinder(1.0, 1.0, if radius > 1.0 { 48 } else { 14 })?;
    placed(shape, vec3(at.x, (from + to) / 2.0, at.y), vec3(radius, to - from, radius), color)
}

/// A hash of `seed`, from 0 to 1.
pub fn random(seed: u32) -> f32 {
    let mixed =
        (0..3).fold(seed, |bits, _| (bits ^ bits >> 15).wrapping_add(1).wrapping_mul(0x9E37_79B1));
    (mixed >> 8) as f32 / (1 << 24) as f32
}

/// Four octaves of value noise from 0 to 1, with features about 1 across. It tiles with `period`.
fn noise(point: Vec2, period: f32) -> f32 {
    let octave = |scale: f32| {
        let (cell, within) = ((point * scale).floor(), (point * scale).fract_gl());
        let corner = |x: f32, y: f32| {
            let at = (cell + vec2(x, y)).rem_euclid(Vec2::splat(period * scale)).as_uvec2();
            random(at.x * 7919 + at.y)
        };
        let eased = within * within * (3.0 - 2.0 * within);
        let row = |y: f32| corner(0.0, y) * (1.0 - eased.x) + corner(1.0, y) * eased.x;
        (row(0.0) * (1.0 - eased.y) + row(1.0) * eased.y) / scale
    };
    [1.0, 2.0, 4.0, 8.0].map(octave).iter().sum::<f32>() / 1.875
}
