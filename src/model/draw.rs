//! `Model::draw` and `draw_with`: drawing without a `ModelBatch`, with the model's materials or a user's effect.

use glam::{Mat4, Vec3};

use super::draw_list::{Draw, Eye, Workspace};
use super::handle::Model;
use super::material::{Material, STOCK_MAP_COUNT};
use super::part::ModelMeshPart;
use super::pose::Pose;
use super::stock::{self, States, cull_mode};
use super::style::StyledView;
use super::triangle_order::Sides;
use crate::effects::{DirectionalLight, Fog, Lighting, PosedEffect};
use crate::error::{Result, ensure};
use crate::graphics::{CullMode, Effect, GraphicsDevice, PartPose};

/// The matrices, lights and fog for [`Model::draw`], which all of the model's materials share.
///
/// Needs the feature `gltf`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelEffect {
    /// The world matrix, from model space to world space.
    pub world: Mat4,
    /// The view matrix, from world space to view space, where the camera looks down −Z.
    pub view: Mat4,
    /// The projection matrix, with clip-space depth from 0 to 1. Use `glam::camera::rh::proj::directx`.
    pub projection: Mat4,
    /// The lights, in linear colour: a light of π makes a white surface that faces it white. The default is a key,
    /// a fill and a back light from XNA's default directions, scaled to those units.
    pub lighting: Lighting,
    /// The fog; `None` by default. Its colour is sRGB, like a clear colour.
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

impl Model {
    /// Draws the model in `pose`, into a target that should have a depth buffer.
    ///
    /// Each material sets the blend, depth, cull and sampler states that it needs, and the device's states are
    /// restored afterwards. Other states, such as fill mode, scissor, stencil and colour mask, apply unchanged.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the pose belongs to another model.
    /// - The errors of [`GraphicsDevice::draw_primitives`].
    pub fn draw(
        &self,
        device: &mut GraphicsDevice,
        pose: &Pose,
        effect: &ModelEffect,
    ) -> Result<()> {
        self.view().draw(device, pose, effect)
    }

    /// Draws every part in `pose` with one effect, as for a shadow map or an outline. The effect's world matrix
    /// positions the model, and materials are ignored except for `double_sided`.
    ///
    /// A stock effect skins and morphs each part. For a [`ShaderEffect`](crate::ShaderEffect), `cna_World` is
    /// multiplied by the part's transform in the model, and `cna_PosedPosition` from `cna/model.glsl` does the
    /// skinning and morphing.
    ///
    /// The device's states apply unchanged, except that the cull mode is reversed for a mirrored node, and culling
    /// is off for a double-sided material.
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

    /// Draws one part of one of the [`meshes`](Self::meshes), as [`draw_with`](Self::draw_with) does.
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
    fn part_of(self, draw: &Draw) -> (&'a ModelMeshPart, &'a Material) {
        let part = &self.model.meshes[draw.mesh].parts[draw.part];
        let (materials, index) = self.material(part);
        (part, &materials[index])
    }

    pub(super) fn draw(
        self,
        device: &mut GraphicsDevice,
        pose: &Pose,
        shared: &ModelEffect,
    ) -> Result<()> {
        let is_perspective = shared.projection.z_axis.w != 0.0;
        let eye = Eye { model_to_view: shared.view * shared.world, is_perspective };
        let Workspace { draws, pose_texture, .. } =
            &*self.list_draws(device, pose, self.visible_parts(), Some(eye))?;
        for (part, material) in draws.iter().map(|draw| self.part_of(draw)) {
            let mut maps = material.used_maps().filter(|&(slot, _)| slot < STOCK_MAP_COUNT);
            maps.try_for_each(|(_, map)| part.check_uv_set(map))?;
        }
        let blank = &device.white_texture().clone();
        let states = States::of(device);
        let drawn = draws.iter().try_for_each(|draw| {
            let (part, material) = self.part_of(draw);
            let is_deformed = draw.pose_layout.is_some();
            let mut pbr = stock::effect(material, part, shared, self.style.tint, is_deformed);
            pbr.world *= draw.placement;
            let is_mirrored = (shared.view * pbr.world).determinant() < 0.0;
            states.for_material(material, is_mirrored).set(device)?;

            let textures = [pose_texture.or(blank), part.table(blank)];
            let pose = draw.pose_layout.map(|layout| PartPose {
                placement: Mat4::IDENTITY,
                layout,
                textures,
                has_model_data: part.has_model_data,
            });
            match pose {
                Some(pose) => draw_sides(
                    device,
                    &PosedEffect { effect: &pbr, pose },
                    draw,
                    (part, material),
                    is_mirrored,
                ),
                None => draw_sides(device, &pbr, draw, (part, material), is_mirrored),
            }
        });
        drawn.and(states.set(device))
    }

    /// `only` restricts the draw to one (mesh, part).
    pub(super) fn draw_with(
        self,
        device: &mut GraphicsDevice,
        pose: &Pose,
        effect: &dyn Effect,
        only: Option<(usize, usize)>,
    ) -> Result<()> {
        let Workspace { draws, pose_texture, .. } = &*match only {
            Some(part) => self.list_draws(device, pose, std::iter::once(part), None)?,
            None => self.list_draws(device, pose, self.visible_parts(), None)?,
        };
        let blank = &device.white_texture().clone();
        let usual = device.rasterizer_state();
        let drawn = draws.iter().try_for_each(|draw| {
            let (part, material) = self.part_of(draw);
            let is_mirrored = draw.placement.determinant() < 0.0;
            device.set_rasterizer_state(usual.with_cull_mode(cull_mode(
                usual.cull_mode(),
                material,
                is_mirrored,
            )))?;
            let pose = PartPose {
                placement: draw.placement,
                layout: draw.pose_layout.unwrap_or(Vec3::ZERO),
                textures: [pose_texture.or(blank), part.table(blank)],
                has_model_data: part.has_model_data,
            };
            device.draw_primitives(&PosedEffect { effect, pose }, part.primitives())
        });
        drawn.and(device.set_rasterizer_state(usual))
    }
}

/// Draws a part. A blended, double-sided, convex part is drawn twice: far faces first, then near faces.
fn draw_sides(
    device: &mut GraphicsDevice,
    effect: &dyn Effect,
    draw: &Draw,
    (part, material): (&ModelMeshPart, &Material),
    is_mirrored: bool,
) -> Result<()> {
    let primitives = part.primitives_in(device, draw.triangle_order)?;
    let sides = (material.double_sided && draw.depth.is_some()).then(|| part.sides());
    let Some(&Sides::Convex { is_inside_out }) = sides else {
        return device.draw_primitives(effect, primitives);
    };
    let mut cull_modes = [CullMode::CullClockwiseFace, CullMode::CullCounterClockwiseFace];
    if is_mirrored != is_inside_out {
        cull_modes.reverse();
    }
    cull_modes.into_iter().try_for_each(|cull_mode| {
        device.set_rasterizer_state(device.rasterizer_state().with_cull_mode(cull_mode))?;
        device.draw_primitives(effect, primitives.clone())
    })
}
