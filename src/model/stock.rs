//! Converts a material to a `PbrEffect` and the device states that it needs.

use glam::Vec3;

use super::draw::ModelEffect;
use super::material::{AlphaMode, Material, MaterialMap, STOCK_MAP_COUNT};
use super::part::ModelMeshPart;
use crate::effects::{Fog, Lighting, PbrEffect, PbrMap};
use crate::error::Result;
use crate::graphics::{
    Blend, BlendState, CullMode, DepthStencilState, GraphicsDevice, RasterizerState, SamplerState,
};

/// Alpha blending of straight-alpha colours, which leaves the target premultiplied.
pub(crate) const BLEND: BlendState =
    BlendState::ALPHA_BLEND.with_color_source_blend(Blend::SourceAlpha);
/// Additive blending of straight-alpha colours, which leaves the target's alpha unchanged.
const ADD: BlendState = BlendState::ADDITIVE.with_alpha_source_blend(Blend::Zero);

pub(crate) fn blend_state(mode: AlphaMode) -> BlendState {
    match mode {
        AlphaMode::Opaque | AlphaMode::Mask => BlendState::OPAQUE,
        AlphaMode::Blend => BLEND,
        AlphaMode::Additive => ADD,
    }
}

pub(super) fn effect(
    material: &Material,
    part: &ModelMeshPart,
    shared: &ModelEffect,
    tint: Vec3,
    is_deformed: bool,
) -> PbrEffect {
    let ModelEffect { world, view, projection, lighting, fog } = *shared;
    let map = |map: &Option<MaterialMap>| {
        map.as_ref().map_or_else(PbrMap::default, |map| {
            let MaterialMap { scale, rotation, offset, .. } = *map;
            let (texture, uv_set) = (Some(map.texture.clone()), part.uv_slot(map.uv_set));
            PbrMap { texture, uv_set, scale, rotation, offset }
        })
    };
    // The background is already fogged, so an additive surface fades to black.
    let is_additive = material.alpha_mode == AlphaMode::Additive;
    let fog = fog.map(|fog| if is_additive { Fog { color: Vec3::ZERO, ..fog } } else { fog });
    // glTF draws lines and points that have no normals with no lighting, as base colour plus emissive.
    let is_lit = part.has_normals;
    PbrEffect {
        world,
        view,
        projection,
        fog,
        lighting: if is_lit {
            lighting
        } else {
            Lighting { ambient_color: Vec3::ONE, ..Lighting::DARK }
        },
        diffuse_color: material.base_color.truncate() * tint,
        alpha: material.base_color.w,
        metallic_factor: material.metallic,
        roughness_factor: material.roughness,
        emissive_color: material.emissive * material.emissive_strength,
        normal_scale: material.normal_scale,
        occlusion_strength: if is_lit { material.occlusion_strength } else { 0.0 },
        ior: material.ior,
        specular_factor: material.specular,
        specular_color: material.specular_color,
        base_color_map: map(&material.base_color_map),
        normal_map: map(if part.has_tangents { &material.normal_map } else { &None }),
        metallic_roughness_map: map(&material.metallic_roughness_map),
        occlusion_map: map(&material.occlusion_map),
        emissive_map: map(&material.emissive_map),
        specular_map: map(&material.specular_map),
        specular_color_map: map(&material.specular_color_map),
        vertex_color_enabled: part.has_colors,
        alpha_cutoff: (material.alpha_mode == AlphaMode::Mask).then_some(material.alpha_cutoff),
        opaque: !material.alpha_mode.is_blended(),
        double_sided: material.double_sided,
        flat_shading: part.is_shaded_flat(is_deformed),
        unlit: material.unlit,
        specular_glossiness: material.specular_glossiness,
        base_color_is_srgb: true,
        emissive_is_srgb: true,
        specular_color_is_srgb: true,
        output_is_srgb: true,
    }
}

#[derive(Clone, Copy)]
pub(super) struct States {
    blend: BlendState,
    depth_stencil: DepthStencilState,
    rasterizer: RasterizerState,
    samplers: [SamplerState; STOCK_MAP_COUNT],
}

impl States {
    pub fn of(device: &GraphicsDevice) -> Self {
        Self {
            blend: device.blend_state(),
            depth_stencil: device.depth_stencil_state(),
            rasterizer: device.rasterizer_state(),
            samplers: std::array::from_fn(|slot| device.sampler_states()[slot]),
        }
    }

    pub fn for_material(&self, material: &Material, is_mirrored: bool) -> Self {
        let is_opaque = !material.alpha_mode.is_blended();
        let blend = blend_state(material.alpha_mode);
        let depth_stencil = self.depth_stencil.with_depth_buffer_enable(true);
        let cull_mode = cull_mode(CullMode::CullCounterClockwiseFace, material, is_mirrored);
        let maps = material.maps();
        Self {
            blend: blend.with_color_write_channels(self.blend.color_write_channels()),
            depth_stencil: depth_stencil.with_depth_buffer_write_enable(is_opaque),
            rasterizer: self.rasterizer.with_cull_mode(cull_mode),
            samplers: std::array::from_fn(|slot| {
                maps[slot].map_or(self.samplers[slot], |map| map.sampling(1))
            }),
        }
    }

    pub fn set(&self, device: &mut GraphicsDevice) -> Result<()> {
        device.set_blend_state(self.blend)?;
        device.set_depth_stencil_state(self.depth_stencil)?;
        device.set_rasterizer_state(self.rasterizer)?;
        (0..STOCK_MAP_COUNT)
            .try_for_each(|slot| device.set_sampler_state(slot, self.samplers[slot]))
    }
}

/// Adjusts the cull mode `usual` for a double-sided material or a mirrored transform.
pub(crate) fn cull_mode(usual: CullMode, material: &Material, is_mirrored: bool) -> CullMode {
    match (usual, is_mirrored) {
        _ if material.double_sided => CullMode::None,
        (CullMode::CullClockwiseFace, true) => CullMode::CullCounterClockwiseFace,
        (CullMode::CullCounterClockwiseFace, true) => CullMode::CullClockwiseFace,
        _ => usual,
    }
}
