//! Triangle sorting for a blended, double-sided mesh, so that its near faces are drawn over its far ones.

use std::cell::OnceCell;

use glam::{Vec3, Vec3A};

use super::cpu_mesh::CpuMesh;
use super::part::ModelMeshPart;
use crate::error::Result;
use crate::fallible::try_collect;
use crate::graphics::{GraphicsDevice, IndexBuffer, Primitives};

/// The convexity test samples this many vertices, and checks that they lie behind every triangle.
const PROBES: usize = 128;

/// How a mesh can overlap itself on screen.
pub(crate) enum Sides {
    /// Planar, so it never overlaps itself.
    Flat,
    /// Convex: back faces are drawn first, or front faces if the mesh is inside out.
    Convex { is_inside_out: bool },
    /// Concave: triangles are sorted along the axis nearest to the view direction.
    Folded {
        /// The triangles' total projected area along each axis.
        areas: Vec3,
        /// A sorted index buffer for each of the six axis directions, built on first use.
        orders: Box<[OnceCell<IndexBuffer<u32>>; 6]>,
    },
}

impl Sides {
    fn new(cpu_mesh: &CpuMesh) -> Self {
        let (indices, at) =
            (&cpu_mesh.indices, |index: u32| Vec3A::from(cpu_mesh.positions[index as usize]));
        let stride = indices.len().div_ceil(PROBES) | 1;
        let probes: Vec<Vec3A> = indices.iter().step_by(stride).map(|&index| at(index)).collect();
        let slack = 1e-4 * cpu_mesh.bounds.unskinned(&[]).size().length();
        let (mut has_front, mut has_back, mut areas) = (false, false, Vec3A::ZERO);
        for [a, b, c] in indices.as_chunks().0.iter().map(|corners| corners.map(at)) {
            let normal = (c - a).cross(b - a);
            areas += normal.abs();
            // A sliver's normal is mostly rounding error.
            let is_sliver = normal.length() < slack * (c - a).length().max((b - a).length());
            if !(is_sliver || has_front && has_back) {
                let normal = normal.normalize_or_zero();
                let heights = probes.iter().map(|&probe| normal.dot(probe - a));
                has_front |= heights.clone().any(|height| height > slack);
                has_back |= heights.clone().any(|height| height < -slack);
            }
        }
        match (has_front, has_back) {
            (false, false) => Self::Flat,
            (true, true) => Self::Folded { areas: areas.into(), orders: Box::default() },
            (is_inside_out, _) => Self::Convex { is_inside_out },
        }
    }
}

impl ModelMeshPart {
    /// Classifies the mesh. A flat mesh that can deform counts as convex, since its near side is usually its front.
    pub(crate) fn sides(&self) -> &Sides {
        self.sides.get_or_init(|| {
            let bends = self.cpu_mesh.joints.len() > 1 || !self.cpu_mesh.morphs.is_empty();
            match self.has_triangles().then(|| Sides::new(&self.cpu_mesh)) {
                Some(Sides::Flat) if bends => Sides::Convex { is_inside_out: false },
                sides => sides.unwrap_or(Sides::Flat),
            }
        })
    }

    /// The index of the triangle order for a camera in direction `to_eye`, in mesh space. `None` is the original order.
    pub(crate) fn order_for(&self, to_eye: Vec3) -> Option<usize> {
        let Sides::Folded { areas, .. } = self.sides() else { return None };
        // Stacked sheets can be sorted only along their normal, so each axis is weighted by the projected area.
        let axis = (to_eye.abs() * *areas).max_position();
        Some(2 * axis + usize::from(to_eye[axis] < 0.0))
    }

    /// The part's primitives, in a triangle order from `order_for`.
    pub(crate) fn primitives_in(
        &self,
        device: &mut GraphicsDevice,
        order: Option<usize>,
    ) -> Result<Primitives<'_>> {
        let (Some(order), Some(Sides::Folded { orders, .. })) = (order, self.sides.get()) else {
            return Ok(self.primitives());
        };
        let indices = match orders[order].get() {
            Some(known) => known,
            None => {
                let sign = if order % 2 == 0 { 1.0 } else { -1.0 };
                let along =
                    |&index: &u32| self.cpu_mesh.positions[index as usize][order / 2] * sign;
                let triangles = self.cpu_mesh.indices.as_chunks::<3>().0.iter();
                let keyed =
                    triangles.map(|corners| Ok((corners.iter().map(along).sum(), *corners)));
                let mut keyed: Vec<(f32, [u32; 3])> = try_collect(keyed)?;
                keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
                let sorted = try_collect(keyed.into_iter().map(|(_, corners)| Ok(corners)))?;
                let indices = IndexBuffer::new(device, sorted.as_flattened())?;
                orders[order].get_or_init(|| indices)
            }
        };
        Ok(self.primitives().with_indices(indices))
    }
}
