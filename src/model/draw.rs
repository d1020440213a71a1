//! Draws a model's parts: the opaque ones in the file's order, then the blended from far to near.

use std::cell::RefMut;

use glam::{Mat3, Mat4, Vec3, Vec4};

use super::deformation::{Matrices, PosedPrimitive};
use super::handle::Model;
use super::material::{AlphaMode, STOCK_MAP_COUNT};
use super::pose::Pose;
use super::stock::{self, States, cull_mode};
use super::style::StyledView;
use super::triangle_order::Sides;
use crate::effects::{DirectionalLight, Fog, Lighting, MAX_BONES, PosedEffect, SkinnedPbrEffect};
use crate::error::{Result, ensure};
use crate::graphics::{CullMode, DataTexture, Effect, GraphicsDevice, PartPose};

/// What all the materials of a [`Model`] share in one draw.
///
/// Needs the feature `gltf`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelEffect {
    /// From the model to the world.
    pub world: Mat4,
    /// From the world to the eye, which looks down −Z.
    pub view: Mat4,
    /// From the eye to clip space, whose depth runs from 0 to 1. Take it from
    /// `glam::camera::rh::proj::directx`.
    pub projection: Mat4,
    /// In linear colour, where a light of π makes a white surface that faces it white. By default
    /// a key, a fill and a back light from XNA's directions, at strengths that suit that scale.
    pub lighting: Lighting,
    /// `None`, the default, is no fog. Its colour is sRGB, as a clear colour is.
    pub fog: Option<Fog>,
}

impl Default for ModelEffect {
    fn default() -> Self {
        let colors =
            [Vec3::new(2.6, 2.5, 2.3), Vec3::new(0.6, 0.55, 0.5), Vec3::new(0.9, 1.0, 1.2)];
        let light = |index: usize| {
            DirectionalLight::new(
                Lighting::DEFAULT.lights[index].direction,
                colors[index],
                Vec3::ZERO,
            )
        };
        Self {
            world: Mat4::IDENTITY,
            view: Mat4::IDENTITY,
            projection: Mat4::IDENTITY,
            lighting: Lighting { ambient_color: Vec3::splat(0.18), lights: [0, 1, 2].map(light) },
            fog: None,
        }
    }
}

/// Kept between draws, so that a steady frame allocates nothing.
#[derive(Default)]
pub(crate) struct Scratch {
    pub matrices: Matrices,
    pub(super) positions: Vec<Vec3>,
    draws: Vec<Draw>,
    /// The poses of the parts that take theirs from `table`.
    vectors: Vec<Vec4>,
    table: DataTexture,
    /// The bones of the parts that take theirs as `SkinnedPbrEffect` does.
    bones: Vec<Mat4>,
    effect: SkinnedPbrEffect,
}

/// One instance of one part.
#[derive(Clone, Copy)]
struct Draw {
    mesh: usize,
    part: usize,
    placement: Mat4,
    deformation: Deformation,
    /// The view-space z of a blended part's middle. An opaque one has none, and so sorts first.
    depth: Option<f32>,
    /// The order of its triangles, if they are blended and may hide each other.
    triangles: Option<usize>,
    order: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Deformation {
    None,
    /// Where its bones start, and their count. These need no upload before the draw.
    Bones(usize, usize),
    /// Its layout in the table.
    DataTexture(Vec3),
}

impl Model {
    /// Draws the model in `pose`, into a target that should have a depth buffer.
    ///
    /// Each material sets the blending, depth test, culling and samplers that it needs, and the
    /// device's states are put back afterwards. Its other states, such as fill mode, scissor,
    /// stencil and colour mask, apply as they are.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the pose is another model's.
    /// - Those of [`GraphicsDevice::draw_primitives`].
    pub fn draw(
        &self,
        device: &mut GraphicsDevice,
        pose: &Pose,
        effect: &ModelEffect,
    ) -> Result<()> {
        self.view().draw(device, pose, effect)
    }

    /// Draws every part in `pose` with one effect, as for a shadow map or an outline. The effect's
    /// own world matrix places the model, and no material is looked at but for its sides.
    ///
    /// A stock effect draws each part skinned and morphed. For a
    /// [`ShaderEffect`](crate::ShaderEffect), `cna_World` is multiplied by the part's place in the
    /// model, and `cna_PosedPosition` from `cna/model.glsl` does the rest.
    ///
    /// The device's states apply as they are, but that culling is turned round for a mirrored node,
    /// and off for a double-sided material.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw).
    pub fn draw_with(
        &self,
        device: &mut GraphicsDevice,
        pose: &Pose,
        effect: &dyn Effect,
    ) -> Result<()> {
        self.view().draw_with(device, pose, effect, None)
    }

    /// As [`draw_with`](Self::draw_with), for one part of one of [`meshes`](Self::meshes).
    ///
    /// ```
    /// # use cna_llgl::{glam::*, model::*, *};
    /// # let device = &mut GraphicsDevice::hidden(DeviceOptions::new(1, 1))?;
    /// # let data = ModelData::from_shape(PrimitiveData::cuboid(Vec3::ONE)?, MaterialData::default());
    /// # let model = Model::new(device, &data)?;
    /// # let (pose, mut effect) = (model.rest_pose(), BasicEffect::default());
    /// for (mesh_index, mesh) in model.meshes().iter().enumerate() {
    ///     for (part_index, part) in mesh.parts().iter().enumerate() {
    ///         let material = &model.materials()[part.material()];
    ///         effect.texture = material.base_color_map.as_ref().map(|map| map.texture.clone());
    ///         model.draw_part(device, &pose, mesh_index, part_index, &effect)?;
    ///     }
    /// }
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw), or [`OutOfRange`](crate::ErrorKind::OutOfRange) if there is no
    /// such mesh or part.
    pub fn draw_part(
        &self,
        device: &mut GraphicsDevice,
        pose: &Pose,
        mesh: usize,
        part: usize,
        effect: &dyn Effect,
    ) -> Result<()> {
        let count = self.meshes().len();
        ensure!(mesh < count, OutOfRange, "there is no mesh {mesh}; the model has {count}");
        let count = self.meshes()[mesh].parts().len();
        ensure!(part < count, OutOfRange, "there is no part {part}; mesh {mesh} has {count}");
        self.view().draw_with(device, pose, effect, Some((mesh, part)))
    }
}

impl<'a> StyledView<'a> {
    /// With the nodes of `pose` worked out.
    #[inline]
    pub(crate) fn scratch_for(self, pose: &Pose) -> Result<RefMut<'a, Scratch>> {
        pose.check_rig(&self.model.rig, "the model and the pose")?;
        let mut scratch = self.model.scratch.borrow_mut();
        pose.all_absolute(&mut scratch.matrices.nodes);
        Ok(scratch)
    }

    /// Lists the draws, and uploads the poses that they need. `camera` is given where the model's own
    /// materials are used.
    fn plan(
        self,
        device: &mut GraphicsDevice,
        pose: &Pose,
        only: Option<(usize, usize)>,
        camera: Option<&ModelEffect>,
    ) -> Result<RefMut<'a, Scratch>> {
        let to_eye = camera.map(|camera| camera.view * camera.world);
        let is_perspective = camera.is_some_and(|camera| camera.projection.z_axis.w != 0.0);
        let mut scratch = self.scratch_for(pose)?;
        let Scratch { matrices, draws, vectors, table, bones, .. } = &mut *scratch;
        draws.clear();
        vectors.clear();
        bones.clear();
        let parts =
            self.meshes().flat_map(|(i, mesh)| (0..mesh.parts().len()).map(move |j| (i, j)));
        for (mesh, number) in only.into_iter().chain(parts.take_while(|_| only.is_none())) {
            let mesh_node = &self.model.meshes[mesh].mesh_node;
            let part = &self.model.meshes[mesh].parts[number];
            let posed = PosedPrimitive::new(&part.cpu_mesh, mesh_node, pose, matrices);
            let is_simple = !posed.is_morphed()
                && !part.has_over_four_weights
                && posed.bones.len() <= MAX_BONES;
            let deformation = if !posed.is_deformed() {
                Deformation::None
            } else if is_simple && to_eye.is_some() {
                bones.extend(posed.bones);
                Deformation::Bones(bones.len() - posed.bones.len(), posed.bones.len())
            } else {
                let layout = part.layout(&posed, vectors.len());
                posed.append_to(vectors);
                Deformation::DataTexture(layout)
            };
            let (list, place) = self.material(part);
            let mut maps =
                list[place].used_maps().filter(|map| map.0 < STOCK_MAP_COUNT && to_eye.is_some());
            maps.try_for_each(|(_, map)| part.check_uv_set(map))?;
            let to_eye = to_eye.filter(|_| list[place].alpha_mode == AlphaMode::Blend);
            let middle = to_eye.map(|to_eye| (to_eye.row(2), posed.loose_bounds().center()));
            for placement in posed.placements() {
                let depth = middle.map(|(row, middle)| row.dot(placement * middle.extend(1.0)));
                let triangles = to_eye.filter(|_| list[place].double_sided).and_then(|to_eye| {
                    let middle =
                        (to_eye * placement).transform_point3(posed.loose_bounds().center());
                    let way = if is_perspective { -middle } else { Vec3::Z };
                    let mean_bone = posed.bones.iter().copied().reduce(|a, b| a + b);
                    let to_eye = Mat3::from_mat4(to_eye * placement)
                        * Mat3::from_mat4(mean_bone.unwrap_or_default());
                    part.order_for(to_eye.inverse() * way)
                });
                let order = draws.len();
                draws.push(Draw {
                    mesh,
                    part: number,
                    placement,
                    deformation,
                    depth,
                    triangles,
                    order,
                });
            }
        }
        draws.sort_unstable_by(|a, b| match a.depth.zip(b.depth) {
            Some((near, far)) => near.total_cmp(&far).then(a.order.cmp(&b.order)),
            None => (a.depth.is_some(), a.order).cmp(&(b.depth.is_some(), b.order)),
        });
        table.write(device, vectors)?;
        Ok(scratch)
    }

    pub(super) fn draw(
        self,
        device: &mut GraphicsDevice,
        pose: &Pose,
        shared: &ModelEffect,
    ) -> Result<()> {
        let Scratch { draws, table, bones, effect, .. } =
            &mut *self.plan(device, pose, None, Some(shared))?;
        let (states, blank) = (States::of(device), &device.white_texture().clone());
        let drawn = draws.iter().try_for_each(|draw| {
            let part = &self.model.meshes[draw.mesh].parts[draw.part];
            let (list, place) = self.material(part);
            let is_deformed = draw.deformation != Deformation::None;
            effect.pbr = stock::effect(&list[place], part, shared, self.style.tint, is_deformed);
            effect.pbr.world *= draw.placement;
            let is_mirrored = (shared.view * effect.pbr.world).determinant() < 0.0;
            let material = &list[place];
            states.for_material(material, is_mirrored).set(device)?;
            let primitives = part.primitives_in(device, draw.triangles)?;
            let mut paint = |device: &mut GraphicsDevice| match draw.deformation {
                Deformation::None => device.draw_primitives(&effect.pbr, primitives.clone()),
                Deformation::Bones(start, count) => {
                    effect.bones.clear();
                    effect.bones.extend(&bones[start..start + count]);
                    device.draw_primitives(effect, primitives.clone())
                }
                Deformation::DataTexture(layout) => {
                    let textures = [table.or(blank), part.table(blank)];
                    let pose = PartPose { placement: Mat4::IDENTITY, layout, textures };
                    device.draw_primitives(
                        &PosedEffect { effect: &effect.pbr, pose },
                        primitives.clone(),
                    )
                }
            };
            let sides = (material.double_sided && draw.depth.is_some()).then(|| part.sides());
            let Some(&Sides::Convex { is_inside_out }) = sides else { return paint(device) };
            let mut culled = [CullMode::CullClockwiseFace, CullMode::CullCounterClockwiseFace];
            culled.rotate_left(usize::from(is_mirrored != is_inside_out));
            culled.into_iter().try_for_each(|culled| {
                device.set_rasterizer_state(device.rasterizer_state().with_cull_mode(culled))?;
                paint(device)
            })
        });
        drawn.and(states.set(device))
    }

    pub(super) fn draw_with(
        self,
        device: &mut GraphicsDevice,
        pose: &Pose,
        effect: &dyn Effect,
        only: Option<(usize, usize)>,
    ) -> Result<()> {
        let Scratch { draws, table, .. } = &*self.plan(device, pose, only, None)?;
        let (usual, blank) = (device.rasterizer_state(), &device.white_texture().clone());
        let drawn =
            draws.iter().try_for_each(|&Draw { mesh, part, placement, deformation, .. }| {
                let part = &self.model.meshes[mesh].parts[part];
                let (list, place) = self.material(part);
                let cull_mode =
                    cull_mode(usual.cull_mode(), &list[place], placement.determinant() < 0.0);
                device.set_rasterizer_state(usual.with_cull_mode(cull_mode))?;
                let layout = if let Deformation::DataTexture(layout) = deformation {
                    layout
                } else {
                    Vec3::ZERO
                };
                let pose =
                    PartPose { placement, layout, textures: [table.or(blank), part.table(blank)] };
                device.draw_primitives(&PosedEffect { effect, pose }, part.primitives())
            });
        drawn.and(device.set_rasterizer_state(usual))
    }
}
