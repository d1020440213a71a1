//! The workloads of shapes and triangles in a `SpriteBatch`.

use cna_llgl::glam::{Affine2, Vec2, vec2};
use cna_llgl::*;

use super::scene;
use super::workloads::Workload;

pub fn circles(count: usize) -> Workload {
    each(count, |batch, number| {
        let circle = Shape2D::circle(scene::sprite_position(number), scene::CIRCLE_RADIUS);
        batch.fill_shape(circle, color(number))
    })
}

/// Five-pointed stars, 40 pixels across.
pub fn polygons(count: usize) -> Workload {
    let point =
        |i: usize| Vec2::from_angle(i as f32 * std::f32::consts::TAU / 10.0) * [20.0, 8.0][i % 2];
    let star: [Vec2; 10] = std::array::from_fn(point);
    each(count, move |batch, number| {
        let placed = Affine2::from_angle_translation(number as f32, scene::sprite_position(number));
        batch.fill_shape(Shape2D::polygon(&star).with_transform(placed), color(number))
    })
}

/// One line across the window, 2 pixels wide, through this many points.
pub fn chart(count: usize) -> Workload {
    let point = |x: f32| vec2(x, 360.0 + 200.0 * (x / 90.0).sin() + 30.0 * (x / 3.0).sin());
    let points: Vec<Vec2> = (0..count).map(|i| point(i as f32 * 1280.0 / count as f32)).collect();
    each(1, move |batch, _| batch.draw_shape(Shape2D::polyline(&points), 2.0, Color::WHITE))
}

/// Triangles of half a sprite each, one to a call.
pub fn triangles(count: usize) -> Workload {
    each(count, |batch, number| {
        let (at, color) = (scene::sprite_position(number), color(number));
        let corners =
            [Vec2::ZERO, Vec2::X, Vec2::Y].map(|corner| Vertex2D::new(at + 8.0 * corner, color));
        batch.draw_mesh(Mesh2D::new(&corners))
    })
}

fn color(number: usize) -> Color {
    bytemuck::cast(scene::shape_color(number))
}

fn each(
    count: usize,
    add: impl Fn(&mut SpriteBatch<'_>, usize) -> Result<()> + 'static,
) -> Workload {
    Box::new(move |device| {
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        (0..count).try_for_each(|number| add(&mut batch, number))?;
        batch.end()
    })
}
