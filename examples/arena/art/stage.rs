//! The arena: flagstones, a ring of columns, braziers, a pool and the hills beyond.

use std::f32::consts::TAU;

use cna_llgl::glam::{Mat4, Vec2, Vec3, vec2, vec3};
use cna_llgl::model::{ImageData, MaterialData, MaterialMap, ModelData, PrimitiveData};
use cna_llgl::{Color, Result};

use super::{ball, block, drum, material, noise, random};

/// How far from the middle a robot can go.
pub const RADIUS: f32 = 14.0;
pub const POOL_RADIUS: f32 = 2.4;
pub const BRAZIERS: [Vec2; 4] =
    [vec2(5.0, 5.0), vec2(-5.0, 5.0), vec2(-5.0, -5.0), vec2(5.0, -5.0)];
pub const FLAME_HEIGHT: f32 = 1.75;

/// Half the side of the paving.
const PAVED: f32 = 21.0;
const COLUMNS: u32 = 24;
const SAND: Vec3 = vec3(0.72, 0.56, 0.4);
const MARBLE: Vec3 = vec3(0.85, 0.78, 0.68);
const TEAL: Vec3 = vec3(0.02, 0.22, 0.26);
const BRONZE: Vec3 = vec3(0.9, 0.55, 0.2);

pub fn data() -> Result<ModelData> {
    let (mut stone, mut bronze): (Vec<PrimitiveData>, Vec<PrimitiveData>) = Default::default();
    for number in 0..COLUMNS {
        let turn = Mat4::from_rotation_y(number as f32 / COLUMNS as f32 * TAU);
        stone.push(bay(number)?.transformed(turn)?);
    }
    for at in BRAZIERS {
        stone.push(block(vec3(at.x, 0.15, at.y), vec3(1.1, 0.3, 1.1), SAND)?);
        stone.push(drum(at, 0.32, [0.3, 1.3], MARBLE)?);
        bronze.push(ball(vec3(at.x, 1.45, at.y), vec3(1.0, 0.45, 1.0), BRONZE)?);
        bronze.push(drum(at, 0.54, [1.47, 1.6], BRONZE)?);
    }
    stone.push(drum(Vec2::ZERO, POOL_RADIUS + 1.2, [0.0, 0.02], TEAL)?);
    stone.push(drum(Vec2::ZERO, POOL_RADIUS, [0.0, 0.4], MARBLE)?);
    stone.push(drum(Vec2::ZERO, 0.3, [0.4, 1.6], MARBLE)?);
    bronze.push(drum(Vec2::ZERO, POOL_RADIUS + 1.35, [0.0, 0.01], BRONZE)?);
    bronze.push(ball(Vec3::Y * 2.2, Vec3::splat(1.3), BRONZE)?);

    let mut data = ModelData::default();
    data.add_shape(PrimitiveData::plane(Vec2::splat(2.0 * PAVED + 0.1))?, flagstones()?);
    data.add_shape(PrimitiveData::merged(&stone)?, material(0.0, 0.7));
    data.add_shape(PrimitiveData::merged(&bronze)?, material(1.0, 0.25));
    data.add_shape(
        drum(Vec2::ZERO, POOL_RADIUS - 0.3, [0.3, 0.41], TEAL * 0.6)?,
        material(0.0, 0.05),
    );
    data.add_shape(country()?, material(0.0, 1.0));
    Ok(data)
}

/// One column, and the wall, the beam and the banner between it and the next.
fn bay(number: u32) -> Result<PrimitiveData> {
    let (reach, worn) = (RADIUS + 4.0, 0.88 + 0.12 * random(number));
    let (at, width) = (vec2(0.0, reach), reach * TAU / COLUMNS as f32);
    let column = PrimitiveData::merged(&[
        block(vec3(0.0, 0.6, reach), vec3(1.3, 1.2, 1.3), SAND * worn)?,
        drum(at, 0.55, [1.2, 1.4], MARBLE)?,
        drum(at, 0.42, [1.4, 4.9], MARBLE * worn)?,
        drum(at, 0.5, [4.7, 4.9], TEAL)?,
        block(vec3(0.0, 5.05, reach), vec3(1.2, 0.3, 1.2), MARBLE)?,
    ])?;
    let mut span = vec![block(vec3(0.0, 0.4, reach), vec3(width, 0.8, 0.7), SAND * 0.8)?];
    // Some beams have fallen.
    if number % 6 != 4 {
        span.push(block(vec3(0.0, 5.5, reach - 0.15), vec3(width + 0.1, 0.6, 0.9), SAND * worn)?);
        span.push(block(
            vec3(0.0, 5.9, reach - 0.15),
            vec3(width + 0.15, 0.2, 1.3),
            MARBLE * worn,
        )?);
    }
    if number % 2 == 1 {
        span.push(block(vec3(0.0, 4.2, reach - 0.4), vec3(1.2, 2.0, 0.03), vec3(0.5, 0.03, 0.04))?);
        span.push(block(vec3(0.0, 3.4, reach - 0.4), vec3(1.22, 0.14, 0.05), BRONZE)?);
    }
    let between = Mat4::from_rotation_y(TAU / COLUMNS as f32 / 2.0);
    PrimitiveData::merged(&[column, PrimitiveData::merged(&span)?.transformed(between)?])
}

fn country() -> Result<PrimitiveData> {
    // Four fields surround the paving. Ground under it would be wasted overdraw.
    let field = block(
        vec3(130.0 - PAVED, -0.55, 130.0 + PAVED),
        vec3(260.0, 1.0, 260.0),
        vec3(0.13, 0.17, 0.04),
    )?;
    let turned = |quarter: u8| {
        field.clone().transformed(Mat4::from_rotation_y(f32::from(quarter) * TAU / 4.0))
    };
    let mut parts: Vec<PrimitiveData> = (0..4).map(turned).collect::<Result<_>>()?;
    for number in 0..60 {
        let [turn, far, size] = [0, 1, 2].map(|n| random(3 * number + n + 100));
        let way = Vec2::from_angle((number as f32 + turn) / 30.0 * TAU);
        parts.push(if number < 30 {
            let (at, height) = (way * (25.0 + 18.0 * far), 5.0 + 4.0 * size);
            ball(
                vec3(at.x, height * 0.45, at.y),
                vec3(1.7, height, 1.7),
                vec3(0.03, 0.09 + 0.05 * far, 0.03),
            )?
        } else {
            let at = way * (130.0 + 70.0 * far);
            ball(
                vec3(at.x, -6.0, at.y),
                vec3(110.0, 22.0 + 34.0 * size, 110.0),
                vec3(0.1, 0.11, 0.1),
            )?
        });
    }
    PrimitiveData::merged(&parts)
}

fn flagstones() -> Result<MaterialData> {
    const SIDE: u32 = 512;
    const STONES: f32 = 6.0;
    // The height and the colour at a point, where a stone is 1 across.
    let stone = |point: Vec2| {
        let shifted = point + Vec2::X * 0.5 * (point.y.floor() % 2.0);
        let cell = shifted.floor().rem_euclid(Vec2::splat(STONES)).as_uvec2();
        let edge = 0.5 - (shifted.fract_gl() - 0.5).abs().max_element();
        let (grain, top) = (noise(point * 3.0, STONES * 3.0), (edge * 28.0).min(1.0));
        let hue = vec3(0.8, 0.68, 0.54).lerp(vec3(0.7, 0.53, 0.42), random(cell.x * 31 + cell.y));
        (0.02 * top + 0.025 * grain, hue * (0.55 + 0.45 * top) * (0.86 + 0.24 * grain))
    };
    let map = |texel: &dyn Fn(Vec2) -> Vec3| -> Result<Option<MaterialMap<ImageData>>> {
        let point =
            |index: u32| vec2((index % SIDE) as f32, (index / SIDE) as f32) / SIDE as f32 * STONES;
        let pixels: Vec<Color> = (0..SIDE * SIDE).map(|index| texel(point(index)).into()).collect();
        let mut map = MaterialMap::new(ImageData::new(SIDE, SIDE, &pixels)?);
        map.scale = Vec2::splat(6.0);
        Ok(Some(map))
    };
    let mut paving = material(0.0, 0.55);
    paving.base_color_map = map(&|point| stone(point).1)?;
    paving.normal_map = map(&|point| {
        let slope = |way: Vec2| (stone(point + way * 0.01).0 - stone(point).0) / 0.01;
        vec3(-slope(Vec2::X), slope(Vec2::Y), 1.0).normalize() * 0.5 + 0.5
    })?;
    Ok(paving)
}
