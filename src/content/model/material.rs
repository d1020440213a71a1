//! A glTF material as a `PbrEffect` and the samplers of its maps.

use glam::Vec3;
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::AlphaMode;
use gltf::json::{self, Index, texture::Info};

use super::document::known;
use crate::effects::{PbrEffect, PbrMap};
use crate::error::{Result, ensure, error};
use crate::graphics::{SamplerState, Texture2D};

/// How many maps a `PbrEffect` has, each on a sampler slot of its own.
pub(super) const MAP_COUNT: usize = 7;

pub(super) struct Material {
    pub effect: PbrEffect,
    /// By slot, for the maps that there are.
    pub samplers: [Option<SamplerState>; MAP_COUNT],
    /// The file's UV sets that become a vertex's two.
    pub uv_sets: [Option<u32>; 2],
}

impl Material {
    pub fn read(
        source: &json::Material,
        mut load: impl FnMut(Index<json::Texture>) -> Result<(Texture2D, SamplerState)>,
    ) -> Result<Self> {
        let mut effect = factors(source)?;
        let count = if effect.unlit { 1 } else { MAP_COUNT };
        let maps = [
            &mut effect.base_color_map,
            &mut effect.normal_map,
            &mut effect.metallic_roughness_map,
            &mut effect.occlusion_map,
            &mut effect.emissive_map,
            &mut effect.specular_map,
            &mut effect.specular_color_map,
        ];
        let (mut samplers, mut sets) = ([None; MAP_COUNT], Vec::new());
        for (slot, reference) in references(source)?.into_iter().enumerate().take(count) {
            let Some(Reference { texture, uv_set, transform }) = reference else { continue };
            let set = transform.tex_coord.unwrap_or(uv_set);
            let position = sets.iter().position(|&known| known == set).unwrap_or_else(|| {
                sets.push(set);
                sets.len() - 1
            });
            ensure!(
                position < 2,
                Unsupported,
                "it uses UV sets {sets:?}, over the limit of 2 sets"
            );
            let (offset, rotation, scale) =
                (transform.offset.0, transform.rotation.0, transform.scale.0);
            check_finite(
                "texture transform",
                &[offset[0], offset[1], rotation, scale[0], scale[1]],
            )?;

            let (texture, sampler) = load(texture)?;
            samplers[slot] = Some(sampler);
            let (texture, uv_set) = (Some(texture), position as u8);
            *maps[slot] =
                PbrMap { texture, uv_set, scale: scale.into(), rotation, offset: offset.into() };
        }
        let uv_sets = [0, 1].map(|position| sets.get(position).copied());
        Ok(Self { effect, samplers, uv_sets })
    }

    /// Which of a vertex's UV sets the normal map uses.
    pub fn normal_map_set(&self) -> Option<usize> {
        let map = &self.effect.normal_map;
        map.texture.as_ref().map(|_| map.uv_set.into())
    }
}

fn factors(source: &json::Material) -> Result<PbrEffect> {
    let (pbr, extensions) = (&source.pbr_metallic_roughness, source.extensions.as_ref());
    let specular = extensions.and_then(|e| e.specular.as_ref());
    let strength = extensions.and_then(|e| e.emissive_strength.as_ref());
    let mode = known(&source.alpha_mode, "alphaMode")?;
    let [red, green, blue, alpha] = pbr.base_color_factor.0;
    let cutoff = source.alpha_cutoff.unwrap_or_default().0;
    let effect = PbrEffect {
        diffuse_color: Vec3::new(red, green, blue),
        alpha,
        metallic_factor: pbr.metallic_factor.0,
        roughness_factor: pbr.roughness_factor.0,
        emissive_color: Vec3::from(source.emissive_factor.0)
            * strength.map_or(1.0, |s| s.emissive_strength.0),
        normal_scale: source.normal_texture.as_ref().map_or(1.0, |map| map.scale),
        occlusion_strength: source.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0),
        ior: extensions.and_then(|e| e.ior.as_ref()).map_or(1.5, |ior| ior.ior.0),
        specular_factor: specular.map_or(1.0, |s| s.specular_factor.0),
        specular_color: specular.map_or(Vec3::ONE, |s| s.specular_color_factor.0.into()),
        alpha_cutoff: (mode == AlphaMode::Mask).then_some(cutoff),
        opaque: mode != AlphaMode::Blend,
        double_sided: source.double_sided,
        unlit: extensions.is_some_and(|e| e.unlit.is_some()),
        ..PbrEffect::default()
    };
    check_finite("base colour", &pbr.base_color_factor.0)?;
    check_finite("metallic and roughness", &[effect.metallic_factor, effect.roughness_factor])?;
    check_finite("emissive colour", effect.emissive_color.as_ref())?;
    check_finite("normal scale and occlusion", &[effect.normal_scale, effect.occlusion_strength])?;
    check_finite("specular colour", effect.specular_color.extend(effect.specular_factor).as_ref())?;
    check_finite("alpha cutoff and ior", &[cutoff, effect.ior])?;
    ensure!(effect.ior >= 0.0, Content, "its ior of {} is negative", effect.ior);
    Ok(effect)
}

fn check_finite<const N: usize>(what: &str, values: &[f32; N]) -> Result<()> {
    let finite = values.iter().all(|value| value.is_finite());
    ensure!(finite, Content, "its {what} {values:?} must be finite");
    Ok(())
}

/// A material's use of a texture.
struct Reference {
    texture: Index<json::Texture>,
    uv_set: u32,
    transform: TextureTransform,
}

/// In the order of the sampler slots.
fn references(source: &json::Material) -> Result<[Option<Reference>; MAP_COUNT]> {
    const TRANSFORM: &str = "KHR_texture_transform";
    let plain = |info: Option<&Info>| {
        let info = info?;
        let transform = info.extensions.as_ref().and_then(|e| e.texture_transform.clone());
        Some(Reference {
            texture: info.index,
            uv_set: info.tex_coord,
            transform: transform.unwrap_or_default(),
        })
    };
    // The parser leaves the transforms of normal and occlusion maps as JSON.
    let unparsed = |texture, uv_set, transform: Option<&json::Value>| {
        let transform = transform.cloned().map(json::deserialize::from_value).transpose();
        let transform =
            transform.map_err(|e| error!(Content, "invalid {TRANSFORM}: {e}").caused_by(e))?;
        Ok(Reference { texture, uv_set, transform: transform.unwrap_or_default() })
    };
    let normal = source.normal_texture.as_ref().map(|map| {
        unparsed(
            map.index,
            map.tex_coord,
            map.extensions.as_ref().and_then(|e| e.others.get(TRANSFORM)),
        )
    });
    let occlusion = source.occlusion_texture.as_ref().map(|map| {
        unparsed(
            map.index,
            map.tex_coord,
            map.extensions.as_ref().and_then(|e| e.others.get(TRANSFORM)),
        )
    });
    let pbr = &source.pbr_metallic_roughness;
    let specular = source.extensions.as_ref().and_then(|e| e.specular.as_ref());
    Ok([
        plain(pbr.base_color_texture.as_ref()),
        normal.transpose()?,
        plain(pbr.metallic_roughness_texture.as_ref()),
        occlusion.transpose()?,
        plain(source.emissive_texture.as_ref()),
        plain(specular.and_then(|s| s.specular_texture.as_ref())),
        plain(specular.and_then(|s| s.specular_color_texture.as_ref())),
    ])
}
