//! Generates a primitive's missing normals and tangents. A corner is one triangle's use of a vertex.

use bevy_mikktspace::TangentSpace;
use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};

use super::primitive::PrimitiveData;
use super::vertex::frame;
use crate::error::{Result, error};
use crate::fallible::{out_of_memory, try_collect, try_with_capacity};

/// MikkTSpace compares every pair of corners at the same position. Above this count they are split into groups,
/// each of which gets its own tangent.
const MAX_COINCIDENT: u32 = 64;

impl PrimitiveData {
    /// Whether [`complete`](Self::complete) has anything to do.
    pub(crate) fn is_incomplete(&self, tangent_set: Option<usize>) -> bool {
        let lacks_tangents = tangent_set.is_some() && self.tangents.is_empty();
        self.has_triangles()
            && !self.indices.is_empty()
            && (self.normals.is_empty() || lacks_tangents)
    }

    /// Generates flat normals where there are none, as glTF requires, and tangents from the UVs of `tangent_set`. A
    /// vertex is split if its corners get different normals or tangents.
    pub(crate) fn complete(&mut self, tangent_set: Option<usize>) -> Result<()> {
        if !self.is_incomplete(tangent_set) {
            return Ok(());
        }
        let is_flat = self.normals.is_empty();
        let uvs = tangent_set.and_then(|set| self.uvs.get(set));
        let corner = |&vertex: &u32| {
            let index = vertex as usize;
            let uv = uvs.and_then(|uvs| uvs.get(index)).copied().filter(|uv| uv.is_finite());
            let (normal, tangent) =
                frame(self.normals.get(index).copied().unwrap_or(Vec3::Z), Vec4::ZERO);
            Corner {
                vertex,
                position: self.positions[index],
                uv: uv.unwrap_or_default(),
                normal,
                tangent,
            }
        };
        let mut corners: Vec<Corner> = try_collect(self.indices.iter().map(corner).map(Ok))?;
        if is_flat {
            flat_normals(&mut corners);
            self.flat_shading = true;
            for delta in self.morph_targets.iter_mut().flatten() {
                (delta.normal, delta.tangent) = (Vec3::ZERO, Vec3::ZERO);
            }
        }
        if tangent_set.is_some() {
            tangents(&mut corners)?;
        }

        let mut known: HashMap<(u32, [u32; 7]), u32> = HashMap::default();
        known.try_reserve(corners.len()).map_err(|_| out_of_memory::<[u32; 9]>(corners.len()))?;
        let mut kept: Vec<&Corner> = try_with_capacity(corners.len())?;
        for (index, corner) in self.indices.iter_mut().zip(&corners) {
            let (Vec3 { x, y, z }, [a, b, c, d]) = (corner.normal, corner.tangent.to_array());
            let key = (corner.vertex, [x, y, z, a, b, c, d].map(f32::to_bits));
            *index = *known.entry(key).or_insert_with(|| {
                kept.push(corner);
                kept.len() as u32 - 1
            });
        }
        drop(known);
        (self.normals, self.tangents) = Default::default();
        self.gather(&kept.iter().map(|corner| corner.vertex).collect::<Vec<u32>>())?;
        self.normals = try_collect(kept.iter().map(|corner| Ok(corner.normal)))?;
        if tangent_set.is_some() {
            self.tangents = try_collect(kept.iter().map(|corner| Ok(corner.tangent)))?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Corner {
    vertex: u32,
    position: Vec3,
    uv: Vec2,
    normal: Vec3,
    tangent: Vec4,
}

fn flat_normals(corners: &mut [Corner]) {
    for triangle in corners.as_chunks_mut::<3>().0 {
        let [a, b, c] = triangle.map(|corner| corner.position);
        // Normalising the edges first keeps a tiny triangle's product from underflowing.
        let normal = (c - a).normalize_or_zero().cross((b - a).normalize_or_zero());
        for corner in triangle {
            (corner.normal, corner.tangent) = frame(normal, Vec4::ZERO);
        }
    }
}

/// Gives each corner the MikkTSpace tangent, which is what normal maps are baked against.
fn tangents(corners: &mut [Corner]) -> Result<()> {
    bevy_mikktspace::generate_tangents(&mut Triangles::new(corners))
        .map_err(|e| error!(InvalidArgument, "cannot generate tangents: {e}"))
}

struct Triangles<'a> {
    corners: &'a mut [Corner],
    /// The corner indices of the non-degenerate triangles.
    order: Vec<usize>,
    /// For each of those corners, its group among the corners at the same position.
    groups: Vec<u32>,
}

impl<'a> Triangles<'a> {
    fn new(corners: &'a mut [Corner]) -> Self {
        // MikkTSpace searches all triangles for each corner of a degenerate one, which is invisible anyway.
        let has_area = |face: &usize| {
            let [a, b, c] = [0, 1, 2].map(|corner| corners[face * 3 + corner].position);
            a != b && b != c && c != a
        };
        // MikkTSpace expects counter-clockwise winding.
        let order: Vec<usize> = (0..corners.len() / 3)
            .filter(has_area)
            .flat_map(|face| [0, 2, 1].map(|corner| face * 3 + corner))
            .collect();
        let mut shared: HashMap<[u32; 3], u32> = HashMap::default();
        let group_of = |&corner: &usize| {
            let place = corners[corner].position.to_array().map(|n| (n + 0.0).to_bits());
            let count = shared.entry(place).or_default();
            *count += 1;
            (*count - 1) / MAX_COINCIDENT
        };
        let groups = order.iter().map(group_of).collect();
        Self { corners, order, groups }
    }

    fn corner(&self, face: usize, corner: usize) -> &Corner {
        &self.corners[self.order[face * 3 + corner]]
    }
}

impl bevy_mikktspace::Geometry for Triangles<'_> {
    fn num_faces(&self) -> usize {
        self.order.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    /// Each group is offset from the previous one by one ULP, along the axis where an ULP is smallest.
    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        let mut position = self.corner(face, corner).position;
        let axis = position.abs().min_position();
        position[axis] = f32::from_bits(position[axis].to_bits() + self.groups[face * 3 + corner]);
        position.into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.corner(face, corner).normal.into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // glTF's v runs down the image, while green in its normal maps points up.
        let uv = self.corner(face, corner).uv;
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            let corner = &mut self.corners[self.order[face * 3 + corner]];
            corner.tangent = frame(corner.normal, space.tangent_encoded().into()).1;
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy_mikktspace::Geometry;

    use super::*;

    /// MikkTSpace is quadratic in the corners at one position, and scans all triangles for each degenerate one.
    #[test]
    fn mikktspace_gets_no_crowded_place_and_no_triangle_without_area() {
        let rim = |step: u32| Vec2::from_angle(step as f32 / 1000.0).extend(0.0);
        let fan =
            (0..5000).flat_map(|i| [Vec3::ZERO, rim(i), rim(i + 1), rim(i), rim(i), rim(i + 1)]);
        let corner = |position| Corner {
            vertex: 0,
            position,
            uv: Vec2::ZERO,
            normal: Vec3::Z,
            tangent: Vec4::X,
        };
        let mut corners: Vec<Corner> = fan.map(corner).collect();
        let triangles = Triangles::new(&mut corners);
        assert_eq!(triangles.num_faces(), 5000);
        let mut counts: HashMap<[u32; 3], u32> = HashMap::default();
        for index in 0..3 * 5000 {
            *counts
                .entry(triangles.position(index / 3, index % 3).map(f32::to_bits))
                .or_default() += 1;
        }
        assert_eq!(counts.into_values().max(), Some(MAX_COINCIDENT));
    }
}
