//! Uploads a parsed XNB model as an `XnaModel`.

use std::collections::HashMap;
use std::sync::Arc;

use super::xna_model::{XnaEffect, XnaMesh, XnaMeshPart, XnaModel};
use super::xnb::effect::{EffectData, EffectKind};
use super::xnb::model::{LinkedModel, Mesh, Part, Resources};
use super::xnb::{XnbObject, XnbReference};
use crate::effects::{
    AlphaTestEffect, BasicEffect, CompiledEffect, DualTextureEffect, EnvironmentMapEffect,
    SkinnedEffect, StockEffect,
};
use crate::error::Result;
use crate::graphics::{GraphicsDevice, IndexBuffer, Texture2D, TextureCube, VertexBuffer};

/// Loads the textures and the effects that a model names.
pub(super) trait Textures {
    /// Loads a compiled effect, and sets a material's values on it.
    fn compiled(
        &mut self,
        device: &mut GraphicsDevice,
        name: &str,
        values: &HashMap<String, XnbObject>,
    ) -> Result<CompiledEffect>;
    fn texture_2d(&mut self, device: &mut GraphicsDevice, name: &XnbReference)
    -> Result<Texture2D>;
    fn cube(&mut self, device: &mut GraphicsDevice, name: &XnbReference) -> Result<TextureCube>;
}

impl LinkedModel {
    pub(super) fn upload(
        self,
        device: &mut GraphicsDevice,
        textures: &mut impl Textures,
    ) -> Result<XnaModel> {
        let effects = self.effects.into_iter().map(|data| effect(device, data, textures));
        let effects: Vec<XnaEffect> = effects.collect::<Result<_>>()?;
        let loaded = effects.iter().map(|effect| match effect {
            XnaEffect::Compiled { name, parameters } => {
                Some((name.clone(), textures.compiled(device, name, parameters)))
            }
            _ => None,
        });
        let loaded = loaded.collect();
        // The buffers are keyed by their data's address. The maps keep the data alive, so no address is reused.
        let (mut vertex_buffers, mut index_buffers) = (HashMap::new(), HashMap::new());
        let mut part = |part: Part<Resources>| {
            let Part { base_vertex, indices, tag, resources } = part;
            Ok(XnaMeshPart {
                vertex_buffer: upload_once(&mut vertex_buffers, resources.vertices.list, |list| {
                    VertexBuffer::new(device, list)
                })?,
                index_buffer: upload_once(&mut index_buffers, resources.indices.0, |list| {
                    IndexBuffer::new(device, list)
                })?,
                base_vertex: base_vertex as i32,
                indices,
                effect: resources.effect,
                tag,
            })
        };
        let mesh = |Mesh { name, bone, bounds, tag, parts }| {
            let parts = parts.into_iter().map(&mut part).collect::<Result<_>>()?;
            Ok(XnaMesh { name, bone, bounding_sphere: bounds, parts, tag })
        };
        let hierarchy = self.hierarchy;
        let meshes = hierarchy.meshes.into_iter().map(mesh).collect::<Result<_>>()?;
        Ok(XnaModel {
            bones: hierarchy.bones,
            root: hierarchy.root,
            meshes,
            effects,
            tag: hierarchy.tag,
            loaded,
        })
    }
}

fn upload_once<T, B: Clone>(
    made: &mut HashMap<*const T, (Arc<T>, B)>,
    list: Arc<T>,
    make: impl FnOnce(&T) -> Result<B>,
) -> Result<B> {
    if let Some((_, buffer)) = made.get(&Arc::as_ptr(&list)) {
        return Ok(buffer.clone());
    }
    let buffer = make(&list)?;
    made.insert(Arc::as_ptr(&list), (list, buffer.clone()));
    Ok(buffer)
}

fn effect(
    device: &mut GraphicsDevice,
    data: EffectData,
    textures: &mut impl Textures,
) -> Result<XnaEffect> {
    let EffectData {
        diffuse: diffuse_color,
        emissive: emissive_color,
        specular: specular_color,
        has_vertex_colors: vertex_color_enabled,
        specular_power,
        alpha,
        ..
    } = data;
    let texture = data.texture.map(|name| textures.texture_2d(device, &name)).transpose()?;
    Ok(XnaEffect::Stock(match data.kind {
        EffectKind::Basic => StockEffect::Basic(BasicEffect {
            texture,
            diffuse_color,
            emissive_color,
            specular_color,
            specular_power,
            alpha,
            vertex_color_enabled,
            ..Default::default()
        }),
        EffectKind::AlphaTest { function, reference } => StockEffect::AlphaTest(AlphaTestEffect {
            texture,
            diffuse_color,
            alpha,
            vertex_color_enabled,
            alpha_function: function,
            reference_alpha: reference,
            ..Default::default()
        }),
        EffectKind::DualTexture { second } => StockEffect::DualTexture(DualTextureEffect {
            texture,
            diffuse_color,
            alpha,
            vertex_color_enabled,
            texture2: second.map(|name| textures.texture_2d(device, &name)).transpose()?,
            ..Default::default()
        }),
        EffectKind::EnvironmentMap { map, amount, fresnel } => {
            StockEffect::EnvironmentMap(EnvironmentMapEffect {
                texture,
                diffuse_color,
                emissive_color,
                alpha,
                environment_map: map.map(|name| textures.cube(device, &name)).transpose()?,
                environment_map_amount: amount,
                environment_map_specular: specular_color,
                fresnel_factor: fresnel,
                ..Default::default()
            })
        }
        EffectKind::Skinned(weights_per_vertex) => StockEffect::Skinned(SkinnedEffect {
            texture,
            diffuse_color,
            emissive_color,
            specular_color,
            specular_power,
            alpha,
            weights_per_vertex,
            ..Default::default()
        }),
        EffectKind::Compiled { name, parameters } => {
            return Ok(XnaEffect::Compiled { name, parameters });
        }
    }))
}
