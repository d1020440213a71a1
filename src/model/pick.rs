//! Where a posed model is: its bounds, and what a ray meets.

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

/// The triangles of a rigid part are skipped this many at a time.
const RUN: usize = 64;

/// Where a ray has met a model.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelHit {
    /// The index of the node whose mesh it is.
    pub node: usize,
    /// The index in [`Model::meshes`].
    pub mesh: usize,
    /// The index in that mesh's parts.
    pub part: usize,
    /// Which of the node's instances it is; 0 if it has none.
    pub instance: usize,
    /// The triangle's number. Its corners are the part's three indices from three times that on.
    pub triangle: usize,
    /// How far along the ray it lies.
    pub distance: f32,
    /// The point, in the world.
    pub position: Vec3,
    /// The triangle's unit normal in the world. It points out of the front, whichever side was met.
    pub normal: Vec3,
}

impl Model {
    /// A box that holds the model in `pose`, in the model's space, and is close enough to cull by.
    /// It is a point at the origin if there is nothing to draw.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the pose is another model's.
    pub fn bounds(&self, pose: &Pose) -> Result<BoundingBox> {
        self.view().bounds(pose)
    }

    /// The first triangle that a ray meets, from either side, of the model in `pose` as `world`
    /// places it. Lines and points are never met, and a material's alpha makes no holes.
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
            for (part_index, part) in mesh.parts().iter().enumerate().filter(|(_, p)| p.is_solid())
            {
                let posed = PosedPrimitive::new(&part.cpu_mesh, &mesh.mesh_node, pose, matrices);
                let (bounds, runs) = (posed.loose_bounds(), (!posed.is_deformed()).then_some(part));
                let mut placements =
                    (posed.placements().map(|placement| world * placement).enumerate())
                        .filter(|&(_, to_world)| may_meet(ray, bounds, to_world, f32::INFINITY))
                        .peekable();
                if placements.peek().is_none() {
                    continue;
                }
                let positions = posed.positions(buffer);
                for (instance, to_world) in placements {
                    let limit = nearest.map_or(f32::INFINITY, |hit| hit.distance);
                    let met =
                        first_met(ray, limit, to_world, positions, &part.cpu_mesh.indices, runs);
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

/// The box is widened by more than rounding can move a corner.
fn may_meet(ray: Ray, bounds: BoundingBox, to_world: Mat4, limit: f32) -> bool {
    let BoundingBox { min, max } = bounds.transformed(to_world);
    let slack = min.abs().max(max.abs()).max(ray.position.abs()).max_element() * 1e-5;
    let wider = BoundingBox { min: min - slack, max: max + slack };
    ray.intersect_box(wider).is_some_and(|distance| distance < limit)
}

/// The triangle, its distance and its normal. `rigid` is the part, if `positions` are its own.
fn first_met(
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
        if !may_meet(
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
