//! An XNB model as `ModelData`, for picking, poses and `ModelBatch`.

use std::collections::HashMap;

use glam::{Vec3, Vec4};

use super::xnb::effect::{EffectData, EffectKind};
use super::xnb::model::{LinkedModel, Part, Resources};
use super::xnb::{XnaVertex, Xnb, XnbReference};
use crate::error::{Error, Result};
use crate::graphics::PrimitiveType;
use crate::model::{
    AlphaMode, ImageData, MaterialData, MaterialMap, MeshData, ModelData, NodeData, PrimitiveData,
};
use crate::scene::tone::from_srgb;

impl Xnb {
    /// Converts the file's model to [`ModelData`], in which each bone is the node with the same index.
    ///
    /// `image` loads each texture that a material refers to. It may return `None` to skip the texture, as for a
    /// collision mesh.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if the file contains no model or an invalid one, and any error from
    /// `image`.
    pub fn to_model_data(
        &self,
        image: impl FnMut(&XnbReference) -> Result<Option<ImageData>>,
    ) -> Result<ModelData> {
        let data = LinkedModel::new(self)?.into_data(image)?;
        data.check().map_err(Error::in_content).map(|_| data)
    }
}

impl LinkedModel {
    /// Each mesh gets a child node of its bone's node.
    fn into_data(
        self,
        mut image: impl FnMut(&XnbReference) -> Result<Option<ImageData>>,
    ) -> Result<ModelData> {
        let mut data = ModelData::default();
        for effect in &self.effects {
            data.materials.push(material(
                effect,
                effect.texture.as_ref().map(&mut image).transpose()?.flatten(),
            ));
        }
        for bone in self.hierarchy.bones {
            let mut node = NodeData::default();
            node.set_matrix(bone.transform);
            (node.name, node.children) = (bone.name, bone.children);
            data.nodes.push(node);
        }
        for mesh in self.hierarchy.meshes {
            let (index, mut node) = (data.nodes.len(), NodeData::default());
            node.mesh = Some(data.meshes.len());
            data.nodes.push(node);
            mesh.bone.into_iter().for_each(|bone| data.nodes[bone].children.push(index));
            let primitives = mesh
                .parts
                .iter()
                .map(|part| primitive(part, &self.effects[part.resources.effect]))
                .collect();
            data.meshes.push(MeshData { name: mesh.name, primitives, ..MeshData::default() });
        }
        Ok(data)
    }
}

/// XNA's colours are sRGB, and glTF's factors linear.
fn material(effect: &EffectData, image: Option<ImageData>) -> MaterialData {
    let (alpha_mode, alpha_cutoff) = match effect.kind {
        EffectKind::AlphaTest { reference, .. } => {
            (AlphaMode::Mask, (f32::from(reference) + 0.5) / 255.0)
        }
        _ if effect.alpha < 1.0 => (AlphaMode::Blend, 0.5),
        _ => (AlphaMode::Opaque, 0.5),
    };
    // The roughness whose highlight is as wide as the Blinn-Phong highlight of this specular power.
    let roughness = (2.0 / (effect.specular_power.max(0.0) + 2.0)).powf(0.25);
    MaterialData {
        alpha_mode,
        alpha_cutoff,
        roughness: if effect.specular == Vec3::ZERO { 1.0 } else { roughness },
        emissive: from_srgb(effect.emissive),
        unlit: matches!(effect.kind, EffectKind::AlphaTest { .. } | EffectKind::DualTexture { .. }),
        base_color_map: image.map(MaterialMap::new),
        ..MaterialData::matte(from_srgb(effect.diffuse).extend(effect.alpha))
    }
}

/// Converts a part, keeping only the vertices that it uses.
fn primitive(part: &Part<Resources>, effect: &EffectData) -> PrimitiveData {
    let Resources { vertices, indices, .. } = &part.resources;
    let (mut used, mut remap): (Vec<&XnaVertex>, HashMap<u32, u32>) = Default::default();
    let renumber = |&index: &u32| {
        *remap.entry(index).or_insert_with(|| {
            used.push(&vertices.list[(part.base_vertex + index) as usize]);
            used.len() as u32 - 1
        })
    };
    let indices = indices.0[part.indices.start as usize..part.indices.end as usize]
        .iter()
        .map(renumber)
        .collect();
    let color = |color: Vec4| from_srgb(color.truncate()).extend(color.w);
    PrimitiveData {
        normals: used.iter().filter(|_| vertices.has_normals).map(|vertex| vertex.normal).collect(),
        uvs: vec![used.iter().map(|vertex| vertex.uv[0]).collect()],
        colors: used
            .iter()
            .filter(|_| effect.has_vertex_colors)
            .map(|vertex| color(vertex.color.into()))
            .collect(),
        material: Some(part.resources.effect),
        ..PrimitiveData::new(
            PrimitiveType::TriangleList,
            used.iter().map(|vertex| vertex.position).collect(),
            indices,
        )
    }
}
