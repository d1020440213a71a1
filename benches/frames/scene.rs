//! What every contender draws. It uses nothing of this crate.

#![allow(dead_code, reason = "not every contender has every workload")]

use glam::camera::rh::proj::directx::{orthographic, perspective};
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Quat, Vec2, Vec3, vec2, vec3};

pub const WIDTH: u32 = 1280;
pub const HEIGHT: u32 = 720;
pub const BACKGROUND: [u8; 4] = [100, 149, 237, 255];
pub const SPRITE_SIDE: u32 = 8;
pub const SPRITES: usize = 20_000;
pub const CIRCLES: usize = 10_000;
pub const CIRCLE_RADIUS: f32 = 8.0;
pub const CUBES: usize = 2000;

/// How many sprites a workload has, and through how many textures they cycle.
pub fn sprite_counts(workload: &str) -> Option<(usize, usize)> {
    match workload {
        "empty" => Some((0, 1)),
        "sprites" => Some((SPRITES, 1)),
        "switch" => Some((2000, 4)),
        _ => None,
    }
}

/// Sprites in each of `batches`' 5,000 batches.
pub const BATCH: usize = 4;

/// How many things a workload of small draws has.
pub fn small_count(workload: &str) -> Option<usize> {
    match workload {
        "batches" => Some(5000 * BATCH),
        "slices" => Some(10_000),
        "refill" => Some(2000),
        "textures" => Some(100_000),
        _ => None,
    }
}

pub fn sprite_position(number: usize) -> Vec2 {
    vec2((37 * number % 1272) as f32, (53 * number % 711) as f32)
}

/// Opaque, so that it is the same whether premultiplied or not.
pub fn shape_color(number: usize) -> [u8; 4] {
    [(number * 29) as u8, (number * 71) as u8, (number * 113) as u8, 255]
}

/// RGBA with an alpha of 192. Each channel is a multiple of 85, so premultiplying is exact.
pub fn sprite_texels(texture: usize, premultiplied: bool) -> Vec<u8> {
    let (side, step) = (SPRITE_SIDE as usize, if premultiplied { 64 } else { 85 });
    let texel =
        |i: usize| [i % side / 2, i / side / 2, texture % 4, 0].map(|level| level as u8 * step);
    (0..side * side).map(texel).flat_map(|[r, g, b, _]| [r, g, b, 192]).collect()
}

/// Positions with normals, and clockwise indices.
pub fn cube() -> (Vec<[Vec3; 2]>, Vec<u16>) {
    let normals = [Vec3::X, Vec3::Y, Vec3::Z].into_iter().flat_map(|axis| [axis, -axis]);
    let face = |normal: Vec3| {
        let right = vec3(normal.y, normal.z, normal.x);
        let up = normal.cross(right);
        [up - right, up + right, -up - right, right - up]
            .map(|corner| [(normal + corner) * 3.5, normal])
    };
    let indices = (0..6).flat_map(|face| [0, 1, 2, 3, 2, 1].map(|corner| 4 * face + corner));
    (normals.flat_map(face).collect(), indices.collect())
}

pub fn cube_world(number: usize) -> Mat4 {
    let place =
        vec3(27.0 + 25.0 * (number % 50) as f32, 28.0 + 17.0 * (number / 50 % 40) as f32, 0.0);
    let turn =
        Quat::from_rotation_y(0.37 * number as f32) * Quat::from_rotation_x(0.61 * number as f32);
    Mat4::from_rotation_translation(turn, place)
}

pub const EYE: Vec3 = vec3(640.0, 360.0, 500.0);

/// The view and the projection, with one unit to a pixel.
pub fn camera() -> (Mat4, Mat4) {
    (Mat4::from_translation(-EYE), orthographic(-640.0, 640.0, -360.0, 360.0, 1.0, 1000.0))
}

pub const LEVEL_MESHES: usize = 5000;
pub const LEVEL_MATERIALS: usize = 200;

/// The radius and the height of one of the level's cylinders, each of which has 100 triangles.
pub fn level_cylinder(number: usize) -> Vec2 {
    vec2(0.3 + (number % LEVEL_MESHES) as f32 * 2e-5, 0.6 + (number % 7) as f32 * 0.2)
}

pub fn level_place(number: usize) -> Vec3 {
    vec3((number % 100) as f32 - 49.5, 0.5, (number / 100 % 50) as f32 - 24.5)
        + Vec3::Y * 2.0 * (number / LEVEL_MESHES) as f32
}

pub fn level_texture(number: usize) -> usize {
    number * 7 % LEVEL_MATERIALS
}

/// 64 by 64 of them.
pub fn level_texels(texture: usize) -> Vec<[u8; 4]> {
    let channel = |i: usize, step: usize| {
        (64 + (texture * step + i / 256 * 40 + i % 64 / 4 * 24) % 192) as u8
    };
    (0..64 * 64).map(|i| [channel(i, 37), channel(i, 59), channel(i, 83), 255]).collect()
}

pub fn level_camera() -> (Mat4, Mat4) {
    let view = look_at_mat4(vec3(0.0, 70.0, 50.0), Vec3::ZERO, Vec3::Y);
    (view, perspective(0.8, WIDTH as f32 / HEIGHT as f32, 1.0, 200.0))
}
