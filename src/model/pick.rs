//! Bounds and ray casts of a posed model.

use glam::{Mat4, Vec3};

use super::deformation::PosedPrimitive;
use super::draw_list::Workspace;
use super::handle::Model;
use super::part::ModelMeshPart;
use super::pose::Pose;
use super::style::StyledView;
use crate::error::{Result, ensure};
use crate::math::Ray;
use crate::math::bounds::BoundingBox;

/// Triangles are tested against a ray in runs of this many, each with a bounding box.
const RUN: usize = 64;

/// The result of a ray cast against a model, from [`Model::intersect`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelHit {
    /// The index of the node whose mesh was hit.
    pub node: usize,
    /// The index of the mesh in [`Model::meshes`].
    pub mesh: usize,
    /// The index of the part in that mesh.
    pub part: usize,
    /// The index of the node's instance; 0 if the node has no instances.
    pub instance: usize,
    /// The index of the triangle. Its vertices are the part's three indices from `3 * triangle` on.
    pub triangle: usize,
    /// The distance along the ray.
    pub distance: f32,
    /// The hit position, in world space.
    pub position: Vec3,
    /// The triangle's unit normal, in world space. It points out of the front face, whichever side was hit.
    pub normal: Vec3,
}

impl Model {
    /// A conservative bounding box of the model in `pose`, in model space, tight enough for culling. It is a point
    /// at the origin if there is nothing to draw.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the pose is another model's.
    pub fn bounds(&self, pose: &Pose) -> Result<BoundingBox> {
        self.view().bounds(pose)
    }

    /// Casts a ray against the model in `pose`, transformed by `world`, and returns the nearest hit.
    ///
    /// Both sides of a triangle can be hit. Lines and points are never hit, and a material's alpha is ignored.
    ///
    /// ```
    /// use cna_llgl::glam::{Mat4, Vec3};
    /// use cna_llgl::model::{MaterialData, ModelData, PrimitiveData};
    /// use cna_llgl::{DeviceOptions, GraphicsDevice, Model, math::Ray};
    ///
    /// # let device = &mut GraphicsDevice::hidden(DeviceOptions::new(1, 1))?;
    /// let data = ModelData::from_shape(PrimitiveData::cuboid(Vec3::ONE)?, MaterialData::default());
    /// let cube = Model::new(device, &data)?;
    /// let down = Ray::new(Vec3::Y * 3.0, Vec3::NEG_Y);
    /// let hit = cube.intersect(&cube.rest_pose(), Mat4::IDENTITY, down)?.unwrap();
    /// assert_eq!((hit.distance, hit.normal), (2.5, Vec3::Y));
    /// # Ok::<(), cna_llgl::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the pose is another model's,
    /// `world` or the ray is not finite, or the ray has no direction.
    #[doc(alias("raycast", "pick"))]
    pub fn intersect(&self, pose: &Pose, world: Mat4, ray: Ray) -> Result<Option<ModelHit>> {
        self.view().intersect(pose, world, ray)
    }
}

impl StyledView<'_> {
    pub(crate) fn bounds(self, pose: &Pose) -> Result<BoundingBox> {
        let matrices = &mut self.workspace_for(pose)?.matrices;
        let mut all: Option<BoundingBox> = None;
        for (_, mesh) in self.meshes() {
            for part in mesh.parts() {
                let posed = PosedPrimitive::new(&part.cpu_mesh, &mesh.mesh_node, pose, matrices);
                let own = posed.tight_bounds();
                let boxes = posed.placements().map(|placement| own.transformed(placement));
                all = all.into_iter().chain(boxes).reduce(BoundingBox::union);
            }
        }
        Ok(all.unwrap_or_default())
    }

    pub(super) fn intersect(self, pose: &Pose, world: Mat4, ray: Ray) -> Result<Option<ModelHit>> {
        let Ray { position, direction } = ray;
        ensure!(
            position.is_finite() && direction.is_finite() && direction != Vec3::ZERO,
            InvalidArgument,
            "a ray from {position} along {direction} is not finite, or has no direction"
        );
        ensure!(world.is_finite(), InvalidArgument, "the world matrix {world} is not finite");
        let Workspace { matrices, positions: buffer, .. } = &mut *self.workspace_for(pose)?;
        let mut nearest: Option<ModelHit> = None;
        for (mesh_index, mesh) in self.meshes() {
            for (part_index, part) in
                mesh.parts().iter().enumerate().filter(|(_, p)| p.has_triangles())
            {
                let posed = PosedPrimitive::new(&part.cpu_mesh, &mesh.mesh_node, pose, matrices);
                let (bounds, runs) = (posed.loose_bounds(), (!posed.is_deformed()).then_some(part));
                let mut placements =
                    (posed.placements().map(|placement| world * placement).enumerate())
                        .filter(|&(_, to_world)| may_hit(ray, bounds, to_world, f32::INFINITY))
                        .peekable();
                if placements.peek().is_none() {
                    continue;
                }
                let positions = posed.positions(buffer);
                for (instance, to_world) in placements {
                    let limit = nearest.map_or(f32::INFINITY, |hit| hit.distance);
                    let met =
                        nearest_hit(ray, limit, to_world, positions, &part.cpu_mesh.indices, runs);
                    let Some((triangle, distance, normal)) = met else { continue };
                    nearest = Some(ModelHit {
                        node: mesh.node(),
                        mesh: mesh_index,
                        part: part_index,
                        instance,
                        triangle,
                        distance,
                        position: ray.at(distance),
                        normal,
                    });
                }
            }
        }
        Ok(nearest)
    }
}

/// A conservative ray-box test: the box is padded by more than the rounding error of a vertex.
fn may_hit(ray: Ray, bounds: BoundingBox, to_world: Mat4, limit: f32) -> bool {
    let BoundingBox { min, max } = bounds.transformed(to_world);
    let slack = min.abs().max(max.abs()).max(ray.position.abs()).max_element() * 1e-5;
    let wider = BoundingBox { min: min - slack, max: max + slack };
    ray.intersect_box(wider).is_some_and(|distance| distance < limit)
}

/// The nearest triangle's index, distance and normal. `rigid` is the part, if `positions` are undeformed.
fn nearest_hit(
    ray: Ray,
    mut limit: f32,
    to_world: Mat4,
    positions: &[Vec3],
    indices: &[u32],
    rigid: Option<&ModelMeshPart>,
) -> Option<(usize, f32, Vec3)> {
    let bounds_of = |run: &[u32]| {
        BoundingBox::from_points(run.iter().map(|&i| positions[i as usize])).unwrap_or_default()
    };
    let known = rigid
        .map(|part| part.runs.get_or_init(|| indices.chunks(RUN * 3).map(bounds_of).collect()));
    let mut met: Option<(usize, [Vec3; 3])> = None;
    for (number, run) in indices.chunks(RUN * 3).enumerate() {
        if !may_hit(
            ray,
            known.map_or_else(|| bounds_of(run), |known| known[number]),
            to_world,
            limit,
        ) {
            continue;
        }
        for (offset, triangle) in run.as_chunks::<3>().0.iter().enumerate() {
            let corners =
                triangle.map(|i| (to_world * positions[i as usize].extend(1.0)).truncate());
            if let Some(distance) = ray.intersect_triangle(corners).filter(|&d| d < limit) {
                (limit, met) = (distance, Some((number * RUN + offset, corners)));
            }
        }
    }
    let (triangle, corners) = met?;
    let [a, b, c] = corners.map(Vec3::as_dvec3);
    let normal =
        (c - a).cross(b - a).normalize_or_zero() * to_world.as_dmat4().determinant().signum();
    Some((triangle, limit, normal.as_vec3()))
}
