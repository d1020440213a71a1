//! The landscape: hexagonal columns around the pool, one instance each.

use std::mem::offset_of;

use cna_llgl::bytemuck::{Pod, Zeroable};
use cna_llgl::glam::{FloatExt, IVec2, Vec2, Vec3, ivec2, vec2, vec3};
use cna_llgl::{VertexElementFormat as Format, VertexElementUsage as Usage, *};

const COUNT: usize = 10_000;
/// The distance between the centres of adjacent columns.
const SPACING: f32 = 0.9;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Column {
    /// The centre of its top.
    top: Vec3,
    /// Alpha is the emissive strength.
    color: Color,
}

impl Vertex for Column {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[
        VertexElement::new(offset_of!(Self, top), Format::Vector3, Usage::TextureCoordinate(1)),
        VertexElement::new(offset_of!(Self, color), Format::Color, Usage::Color(0)),
    ])
    .with_instance_frequency(1);
}

/// The columns, nearest to the centre first, so that the depth test skips most of the shading.
pub fn around(pool_radius: f32) -> Vec<Column> {
    let place = |cell: IVec2| {
        vec2(cell.x as f32 + cell.y as f32 / 2.0, cell.y as f32 * 0.75f32.sqrt()) * SPACING
    };
    let cells = (-70..=70).flat_map(|y| (-70..=70).map(move |x| ivec2(x, y)));
    let mut cells: Vec<IVec2> = cells.filter(|&cell| place(cell).length() > pool_radius).collect();
    cells.sort_by(|a, b| place(*a).length().total_cmp(&place(*b).length()));
    cells[..COUNT].iter().map(|&cell| column(place(cell), random(cell), pool_radius)).collect()
}

fn column(at: Vec2, chance: f32, pool_radius: f32) -> Column {
    let inland = at.length() - pool_radius;
    let hills = 0.65 * noise(at / 9.0 + 7.3) + 0.35 * noise(at / 3.7);
    // The land stays low where the camera circles, and rises beyond.
    let rise = ((inland - 7.0) / 26.0).clamp(0.0, 1.0);
    let shore = (inland / 4.0).min(1.0);
    let height =
        0.12 + shore * hills * 1.3 + rise * hills.powi(2) * 17.0 + chance * (0.22 + 0.9 * rise);

    let palette = [
        vec3(0.1, 0.42, 0.5),
        vec3(0.3, 0.62, 0.6),
        vec3(0.9, 0.8, 0.66),
        vec3(0.9, 0.52, 0.38),
        vec3(0.62, 0.3, 0.36),
    ];
    let band = ((height.sqrt() - 0.35) * 1.55 + 0.5 * (chance - 0.5)).clamp(0.0, 3.999);
    let color = palette[band as usize].lerp(palette[band as usize + 1], band.fract());
    let glows = (chance * 997.0).fract() < 0.022;
    let color = if glows { vec3(1.0, 0.6, 0.26).extend(1.0) } else { color.extend(0.0) };
    Column { top: vec3(at.x, height, at.y), color: color.into() }
}

/// A hash of the cell, from 0 to 1.
fn random(cell: IVec2) -> f32 {
    fastrand::Rng::with_seed(bytemuck::cast(cell.to_array())).f32()
}

/// Value noise from 0 to 1, with features about 1 apart.
fn noise(at: Vec2) -> f32 {
    let (cell, t) = (at.floor().as_ivec2(), (at - at.floor()).map(|t| t * t * (3.0 - 2.0 * t)));
    let row = |y| random(cell + ivec2(0, y)).lerp(random(cell + ivec2(1, y)), t.x);
    row(0).lerp(row(1), t.y)
}
