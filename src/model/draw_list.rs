//! The sorted draws of one posed model: opaque parts in file order, then blended parts from back to front.

use std::cell::RefMut;

use glam::{Mat3, Mat4, Vec3, Vec4};

use super::deformation::{Matrices, PosedPrimitive};
use super::material::Material;
use super::part::ModelMeshPart;
use super::pose::Pose;
use super::style::StyledView;
use crate::error::Result;
use crate::graphics::{DataTexture, GraphicsDevice};

/// Scratch memory, kept with a model so that a steady frame allocates nothing.
#[derive(Default)]
pub(crate) struct Workspace {
    pub matrices: Matrices,
    pub(super) positions: Vec<Vec3>,
    pub(super) draws: Vec<Draw>,
    /// The bones and morph weights of all the draws.
    pose_data: Vec<Vec4>,
    pub(super) pose_texture: DataTexture,
}

/// One instance of one part.
#[derive(Clone, Copy)]
pub(super) struct Draw {
    pub mesh: usize,
    pub part: usize,
    pub placement: Mat4,
    /// The value of `cna_ModelLayout`, if the part is skinned or morphed.
    pub pose_layout: Option<Vec3>,
    /// The view-space z of a blended part's centre. An opaque part has `None`, which sorts first.
    pub depth: Option<f32>,
    /// The sorted index buffer to use, if the part is blended and can overlap itself.
    pub triangle_order: Option<usize>,
    /// The index before sorting, to break ties.
    index: usize,
}

/// The camera that blended parts are sorted for.
#[derive(Clone, Copy)]
pub(super) struct Eye {
    pub model_to_view: Mat4,
    pub is_perspective: bool,
}

impl Eye {
    /// A draw's `depth` and `triangle_order`.
    fn sort_keys(
        self,
        (part, material): (&ModelMeshPart, &Material),
        posed: &PosedPrimitive<'_>,
        placement: Mat4,
    ) -> (Option<f32>, Option<usize>) {
        if !material.alpha_mode.is_blended() {
            return (None, None);
        }
        let to_view = self.model_to_view * placement;
        let center = to_view.transform_point3(posed.loose_bounds().center());
        if !material.double_sided {
            return (Some(center.z), None);
        }
        // The sum of the bone matrices approximates the skin's overall rotation.
        let skin = posed.bones.iter().copied().reduce(|a, b| a + b).unwrap_or(Mat4::IDENTITY);
        let view_to_mesh = (Mat3::from_mat4(to_view) * Mat3::from_mat4(skin)).inverse();
        let toward_eye = if self.is_perspective { -center } else { Vec3::Z };
        (Some(center.z), part.order_for(view_to_mesh * toward_eye))
    }
}

impl<'a> StyledView<'a> {
    /// The model's workspace, with the absolute transforms of the nodes of `pose`.
    #[inline]
    pub(crate) fn workspace_for(self, pose: &Pose) -> Result<RefMut<'a, Workspace>> {
        pose.check_rig(&self.model.rig, "the model and the pose")?;
        let mut workspace = self.model.workspace.borrow_mut();
        pose.all_absolute(&mut workspace.matrices.nodes);
        Ok(workspace)
    }

    /// The (mesh, part) indices of all visible parts.
    pub(super) fn visible_parts(self) -> impl Iterator<Item = (usize, usize)> {
        self.meshes()
            .flat_map(|(index, mesh)| (0..mesh.parts().len()).map(move |part| (index, part)))
    }

    /// Lists the draws of these parts, and uploads their poses. With no `eye`, the draws are not sorted.
    pub(super) fn list_draws(
        self,
        device: &mut GraphicsDevice,
        pose: &Pose,
        parts: impl Iterator<Item = (usize, usize)>,
        eye: Option<Eye>,
    ) -> Result<RefMut<'a, Workspace>> {
        let mut workspace = self.workspace_for(pose)?;
        let Workspace { matrices, draws, pose_data, pose_texture, .. } = &mut *workspace;
        draws.clear();
        pose_data.clear();
        for (mesh_index, part_index) in parts {
            let mesh = &self.model.meshes[mesh_index];
            let part = &mesh.parts[part_index];
            let (materials, material) = self.material(part);
            let posed = PosedPrimitive::new(&part.cpu_mesh, &mesh.mesh_node, pose, matrices);
            let pose_layout = posed.is_deformed().then(|| part.layout(&posed, pose_data.len()));
            posed.append_to(pose_data);
            for placement in posed.placements() {
                let keys =
                    eye.map(|eye| eye.sort_keys((part, &materials[material]), &posed, placement));
                let (depth, triangle_order) = keys.unwrap_or_default();
                let (mesh, part, index) = (mesh_index, part_index, draws.len());
                draws.push(Draw {
                    mesh,
                    part,
                    placement,
                    pose_layout,
                    depth,
                    triangle_order,
                    index,
                });
            }
        }
        draws.sort_unstable_by(|a, b| {
            let by_depth = match a.depth.zip(b.depth) {
                Some((a, b)) => a.total_cmp(&b),
                None => a.depth.is_some().cmp(&b.depth.is_some()),
            };
            by_depth.then(a.index.cmp(&b.index))
        });
        pose_texture.write(device, pose_data)?;
        Ok(workspace)
    }
}
