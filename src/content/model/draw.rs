//! Draws a model's parts: the opaque ones in the file's order, then the blended from far to near.

use glam::{Mat4, Vec3};

use super::material::MAP_COUNT;
use super::part::Part;
use super::{Model, Pose};
use crate::effects::{DirectionalLight, Fog, Lighting, PbrEffect, SkinnedPbrEffect};
use crate::error::Result;
use crate::graphics::{
    Blend, BlendState, CullMode, DepthStencilState, GraphicsDevice, RasterizerState, SamplerState,
};

/// Blends straight colours, and leaves a target premultiplied.
const BLEND: BlendState = BlendState::ALPHA_BLEND.with_color_source_blend(Blend::SourceAlpha);

/// What all the materials of a [`Model`] share in one draw.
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
pub(super) struct Scratch {
    /// The absolute transform of every node.
    pub nodes: Vec<Mat4>,
    /// The view-space z and the index of each blended part.
    blended: Vec<(f32, usize)>,
    effect: SkinnedPbrEffect,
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
        pose.check_rig(&self.rig, "the model and the pose")?;
        let Scratch { nodes, blended, effect: skinned } = &mut *self.scratch.borrow_mut();
        pose.all_absolute(nodes);

        let to_eye = effect.view * effect.world;
        let depth = |part: &Part| to_eye.row(2).dot(part.bounds(nodes).center().extend(1.0));
        let parts = self.parts.iter().enumerate();
        blended.clear();
        blended
            .extend(parts.filter(|(_, part)| part.is_blended()).map(|(i, part)| (depth(part), i)));
        blended.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

        let states = States::of(device);
        let opaque = self.parts.iter().filter(|part| !part.is_blended());
        let drawn =
            opaque.chain(blended.iter().map(|&(_, i)| &self.parts[i])).try_for_each(|part| {
                prepare(skinned, part, nodes, effect);
                states.for_part(part, &skinned.pbr).set(device)?;
                let effect: &dyn crate::graphics::Effect =
                    if part.is_skinned() { skinned } else { &skinned.pbr };
                device.draw_primitives(effect, part.mesh.primitives())
            });
        drawn.and(states.set(device))
    }
}

fn prepare(effect: &mut SkinnedPbrEffect, part: &Part, nodes: &[Mat4], shared: &ModelEffect) {
    let ModelEffect { mut world, view, projection, lighting, fog } = *shared;
    world *= part.placement(nodes);
    effect.bones.clear();
    effect.bones.extend(part.bones(nodes));
    // Winding, two-sided normals and bitangents all go by the world matrix, so a mirror in the
    // skeleton is moved there.
    if effect.bones.first().is_some_and(|bone| bone.determinant() < 0.0) {
        let mirror = Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0));
        world *= mirror;
        effect.bones.iter_mut().for_each(|bone| *bone = mirror * *bone);
    }
    let material = &part.mesh.material.effect;
    effect.pbr = PbrEffect {
        world,
        view,
        projection,
        lighting,
        fog,
        vertex_color_enabled: part.mesh.has_colors,
        // The normals that were worked out on loading hold only while the triangles keep their shape.
        flat_shading: !part.mesh.has_normals && part.mesh.is_solid() && part.is_skinned(),
        ..material.clone()
    };
    // glTF draws lines that have no normals with no lighting, as base colour plus emissive.
    if !part.mesh.has_normals && !part.mesh.is_solid() {
        effect.pbr.lighting = Lighting { ambient_color: Vec3::ONE, ..Lighting::DARK };
        effect.pbr.occlusion_strength = 0.0;
    }
}

#[derive(Clone, Copy)]
struct States {
    blend: BlendState,
    depth_stencil: DepthStencilState,
    rasterizer: RasterizerState,
    samplers: [SamplerState; MAP_COUNT],
}

impl States {
    fn of(device: &GraphicsDevice) -> Self {
        Self {
            blend: device.blend_state(),
            depth_stencil: device.depth_stencil_state(),
            rasterizer: device.rasterizer_state(),
            samplers: std::array::from_fn(|slot| device.sampler_states()[slot]),
        }
    }

    fn for_part(&self, part: &Part, effect: &PbrEffect) -> Self {
        let cull_mode =
            match (effect.double_sided, (effect.view * effect.world).determinant() < 0.0) {
                (true, _) => CullMode::None,
                (false, true) => CullMode::CullClockwiseFace,
                (false, false) => CullMode::CullCounterClockwiseFace,
            };
        let blend = if effect.opaque { BlendState::OPAQUE } else { BLEND };
        let depth_stencil = self.depth_stencil.with_depth_buffer_enable(true);
        let samplers = &part.mesh.material.samplers;
        Self {
            blend: blend.with_color_write_channels(self.blend.color_write_channels()),
            depth_stencil: depth_stencil.with_depth_buffer_write_enable(effect.opaque),
            rasterizer: self.rasterizer.with_cull_mode(cull_mode),
            samplers: std::array::from_fn(|slot| samplers[slot].unwrap_or(self.samplers[slot])),
        }
    }

    fn set(&self, device: &mut GraphicsDevice) -> Result<()> {
        device.set_blend_state(self.blend)?;
        device.set_depth_stencil_state(self.depth_stencil)?;
        device.set_rasterizer_state(self.rasterizer)?;
        (0..MAP_COUNT).try_for_each(|slot| device.set_sampler_state(slot, self.samplers[slot]))
    }
}
