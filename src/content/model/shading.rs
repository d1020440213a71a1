//! The normals and tangents that a file leaves out. Triangles here are still counter-clockwise.

use std::collections::HashMap;

use bevy_mikktspace::TangentSpace;
use glam::{Vec3, Vec4};

use super::vertex::ModelVertex;
use crate::error::{Result, check_room, error, with_room};

/// MikkTSpace compares every two corners that are in one place. Past this many they are taken in
/// crowds, each of which gets a tangent of its own.
const MOST_SHARERS: u32 = 64;
/// More than MikkTSpace, or welding, takes.
const WORKING_BYTES_PER_CORNER: usize = 256;

/// Gives each corner of a list of triangles its face's normal, as glTF asks.
pub(super) fn flat_normals(corners: &mut [ModelVertex]) {
    for triangle in corners.as_chunks_mut::<3>().0 {
        let [a, b, c] = triangle.map(|corner| Vec3::from(corner.position));
        // Normalising the edges first keeps a tiny triangle's product from underflowing.
        let normal = (b - a).normalize_or_zero().cross((c - a).normalize_or_zero());
        for corner in triangle {
            corner.set_frame(normal, Vec4::ZERO);
        }
    }
}

/// Gives each corner the MikkTSpace tangent, which is what normal maps are baked against.
pub(super) fn tangents(corners: &mut [ModelVertex], uv_set: usize) -> Result<()> {
    check_room(corners.len() * WORKING_BYTES_PER_CORNER)?;
    // MikkTSpace searches all triangles for each corner of one that has no area, and never shows.
    let has_area = |face: &usize| {
        let [a, b, c] = [0, 1, 2].map(|corner| corners[face * 3 + corner].position);
        a != b && b != c && c != a
    };
    let faces: Vec<usize> = (0..corners.len() / 3).filter(has_area).collect();
    let mut shared: HashMap<[u32; 3], u32> = HashMap::new();
    let sharers = |corner: &ModelVertex| {
        let count = shared.entry(corner.position.map(|n| (n + 0.0).to_bits())).or_default();
        *count += 1;
        (*count - 1) / MOST_SHARERS
    };
    let crowds = faces.iter().flat_map(|face| &corners[face * 3..][..3]).map(sharers).collect();
    drop(shared);
    bevy_mikktspace::generate_tangents(&mut Triangles { corners, faces, crowds, uv_set })
        .map_err(|e| error!(Content, "cannot generate tangents: {e}"))
}

struct Triangles<'a> {
    corners: &'a mut [ModelVertex],
    /// The triangles that have an area.
    faces: Vec<usize>,
    /// For each of their corners, how many full crowds came before it in its place.
    crowds: Vec<u32>,
    uv_set: usize,
}

impl Triangles<'_> {
    fn index(&self, face: usize, corner: usize) -> usize {
        self.faces[face] * 3 + corner
    }
}

impl bevy_mikktspace::Geometry for Triangles<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    /// Each crowd stands one step of a float from the last, along the axis where a step is least.
    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        let mut position = self.corners[self.index(face, corner)].position;
        let axis = Vec3::from(position).abs().min_position();
        position[axis] = f32::from_bits(position[axis].to_bits() + self.crowds[face * 3 + corner]);
        position
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.corners[self.index(face, corner)].normal
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // glTF's v runs down the image, while green in its normal maps points up.
        let [u, v] = self.corners[self.index(face, corner)].uv[self.uv_set];
        [u, 1.0 - v]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            let corner = &mut self.corners[self.index(face, corner)];
            corner.set_frame(corner.normal.into(), space.tangent_encoded().into());
        }
    }
}

/// Shares the corners that are equal, and returns the vertices and an index for each corner.
pub(super) fn weld(corners: &[ModelVertex]) -> Result<(Vec<ModelVertex>, Vec<u32>)> {
    check_room(corners.len() * WORKING_BYTES_PER_CORNER)?;
    let (mut vertices, mut known) = (with_room(corners.len())?, HashMap::new());
    let index_of = |corner| {
        *known.entry(bytemuck::bytes_of(corner)).or_insert_with(|| {
            vertices.push(*corner);
            vertices.len() as u32 - 1
        })
    };
    let indices = corners.iter().map(index_of).collect();
    Ok((vertices, indices))
}
