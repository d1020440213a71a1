//! Procedural meshes for the 3D examples. Front faces are wound clockwise.

#![allow(dead_code, reason = "each example uses a part")]

use std::f32::consts::{PI, TAU};

use cna_llgl::glam::{Vec2, Vec3, vec2, vec3};
use cna_llgl::*;

pub type ShapeVertex = VertexPositionNormalTangentTexture;

/// An indexed triangle list in memory.
#[derive(Default)]
pub struct Shape {
    vertices: Vec<ShapeVertex>,
    indices: Vec<u32>,
}

impl Shape {
    /// A parametric surface: `point` receives U and V from 0 to 1. Seen from the front, U runs right and V runs down.
    pub fn surface(columns: u32, rows: u32, point: impl Fn(Vec2) -> Vec3) -> Self {
        const STEP: f32 = 2e-3;
        let mut shape = Self::default();
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |c| (row, c))) {
            let uv = vec2(column as f32 / columns as f32, row as f32 / rows as f32);
            // The derivatives are degenerate at a pole, so take them just inside it.
            let inside = uv.with_y(uv.y.clamp(STEP, 1.0 - STEP));
            let slope = |axis: Vec2| point(inside + axis * STEP) - point(inside - axis * STEP);
            let (right, down) = (slope(Vec2::X).normalize(), slope(Vec2::Y).normalize());
            let (normal, tangent) = (down.cross(right).normalize(), right.extend(1.0).into());
            shape.vertices.push(ShapeVertex::new(point(uv), normal, tangent, uv));
            if row < rows && column < columns {
                let (top, bottom) =
                    (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
                shape.indices.extend([top, top + 1, bottom, bottom, top + 1, bottom + 1]);
            }
        }
        shape
    }

    /// A surface of revolution about Y. `profile` returns a radius and a height, from the top at 0 to the bottom at 1.
    pub fn lathe(columns: u32, rows: u32, profile: impl Fn(f32) -> Vec2) -> Self {
        Self::surface(columns, rows, |uv| {
            let ((sin, cos), at) = ((uv.x * TAU).sin_cos(), profile(uv.y));
            vec3(at.x * sin, at.y, at.x * cos)
        })
    }

    /// A sphere of radius 1.
    pub fn sphere(rows: u32) -> Self {
        Self::lathe(2 * rows, rows, |v| (v * PI).sin_cos().into())
    }

    /// A ring of radius 1 about Y.
    pub fn torus(thickness: f32) -> Self {
        Self::lathe(96, 20, |v| Vec2::X + Vec2::from((v * TAU).sin_cos()) * thickness)
    }

    /// A disc of radius 1, facing +Y.
    pub fn disc() -> Self {
        Self::lathe(96, 1, |v| vec2(v, 0.0))
    }

    /// A tube along a trefoil, of radius about 1.
    pub fn knot(columns: u32, rows: u32) -> Self {
        let path = |t: f32| {
            (Vec2::from_angle(t) - 2.0 * Vec2::from_angle(-2.0 * t)).extend((3.0 * t).sin()) * 0.3
        };
        Self::surface(columns, rows, |uv| {
            let (t, (sin, cos)) = (uv.x * TAU, (uv.y * TAU).sin_cos());
            let along = (path(t + 0.01) - path(t - 0.01)).normalize();
            let side = along.cross(Vec3::Z).normalize();
            path(t) + (side * cos + along.cross(side) * sin) * 0.17
        })
    }

    /// A flat-shaded prism of radius 1, from height 0 to 1, with a top but no bottom.
    pub fn prism(sides: u32) -> Self {
        let corner = |side: u32, height: f32| {
            let (sin, cos) = (side as f32 / sides as f32 * TAU).sin_cos();
            vec3(sin, height, cos)
        };
        let mut shape = Self::default();
        shape.polygon(&(0..sides).rev().map(|side| corner(side, 1.0)).collect::<Vec<_>>());
        for side in 0..sides {
            let next = side + 1;
            shape.polygon(&[
                corner(side, 1.0),
                corner(next, 1.0),
                corner(next, 0.0),
                corner(side, 0.0),
            ]);
        }
        shape
    }

    /// Adds a flat, convex, clockwise polygon.
    fn polygon(&mut self, corners: &[Vec3]) {
        let (first, right) = (self.vertices.len() as u32, (corners[1] - corners[0]).normalize());
        let normal = (corners[2] - corners[0]).cross(right).normalize();
        self.vertices.extend(corners.iter().map(|&corner| {
            let uv =
                vec2(right.dot(corner - corners[0]), right.cross(normal).dot(corner - corners[0]));
            ShapeVertex::new(corner, normal, right.extend(1.0).into(), uv)
        }));
        self.indices
            .extend((2..corners.len() as u32).flat_map(|i| [first, first + i - 1, first + i]));
    }

    /// Repeats the texture this many times.
    pub fn tiled(mut self, across: f32, down: f32) -> Self {
        self.vertices.iter_mut().for_each(|vertex| vertex.texture_coordinate *= vec2(across, down));
        self
    }

    pub fn upload(&self, device: &mut GraphicsDevice) -> Result<Mesh> {
        self.upload_as(device, |vertex| vertex)
    }

    pub fn upload_as<V: Vertex>(
        &self,
        device: &mut GraphicsDevice,
        convert: impl Fn(ShapeVertex) -> V,
    ) -> Result<Mesh<V>> {
        let vertices: Vec<V> = self.vertices.iter().copied().map(convert).collect();
        let vertices = VertexBuffer::new(device, &vertices)?;
        Ok(Mesh { vertices, indices: IndexBuffer::new(device, &self.indices)? })
    }
}

/// An indexed triangle list on the GPU.
#[derive(Clone)]
pub struct Mesh<V = ShapeVertex> {
    vertices: VertexBuffer<V>,
    indices: IndexBuffer<u32>,
}

impl<V: Vertex> Mesh<V> {
    pub fn primitives(&self) -> Primitives<'_> {
        Primitives::new(PrimitiveType::TriangleList, &self.vertices).with_indices(&self.indices)
    }
}
