//! A part's oriented bounding box, which is thin for a flat part whatever its orientation in the mesh.

use glam::{Mat3A, Vec3A};

use super::cpu_mesh::CpuMesh;
use super::part::ModelMeshPart;

/// An oriented bounding box in mesh space, before morphing and skinning.
pub(crate) struct OrientedBounds {
    pub center: Vec3A,
    /// Orthonormal axes. The third is the surface's dominant normal.
    pub axes: Mat3A,
    pub half: Vec3A,
    /// Whether the back faces have about as much area as the front faces: true of a slab, but not of a water surface.
    pub is_closed: bool,
}

impl OrientedBounds {
    fn new(CpuMesh { positions, indices, .. }: &CpuMesh) -> Self {
        let normals = indices.as_chunks::<3>().0.iter().map(|corners| {
            let [a, b, c] = corners.map(|index| Vec3A::from(positions[index as usize]));
            (c - a).cross(b - a)
        });
        // Power iteration, starting from the largest triangle's normal. Opposite faces count equally.
        let largest =
            normals.clone().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let normal = (0..3).fold(largest.unwrap_or_default().normalize_or(Vec3A::Z), |guess, _| {
            let weighed = normals.clone().map(|own| own * own.normalize_or_zero().dot(guess));
            weighed.sum::<Vec3A>().normalize_or(guess)
        });
        let across = Vec3A::AXES[normal.abs().min_position()].cross(normal).normalize();
        let axes = Mat3A::from_cols(across, normal.cross(across), normal);
        let turned = positions.iter().map(|&position| axes.transpose_mul_vec3a(position.into()));
        let (min, max) = turned.fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(min, max), at| {
            (min.min(at), max.max(at))
        });
        let facing = normals.map(|own| own.dot(normal));
        Self {
            center: axes * min.midpoint(max),
            axes,
            half: (max - min) / 2.0,
            is_closed: facing.clone().sum::<f32>().abs() < facing.map(f32::abs).sum::<f32>() / 2.0,
        }
    }
}

impl ModelMeshPart {
    /// The oriented bounding box, computed on first use. The part must consist of triangles.
    pub(crate) fn oriented_bounds(&self) -> &OrientedBounds {
        self.oriented_bounds.get_or_init(|| Box::new(OrientedBounds::new(&self.cpu_mesh)))
    }
}
