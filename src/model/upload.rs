//! Uploads `ModelData` to the device.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::check::label;
use super::data::ModelData;
use super::deformation::{Joints, MeshNode};
use super::handle::{Model, Shared};
use super::material::{Material, MaterialData, STOCK_MAP_COUNT};
use super::part::{ModelMesh, ModelMeshPart};
use super::style::Style;
use super::textures::SharedTextures;
use crate::error::Result;
use crate::graphics::GraphicsDevice;

impl Model {
    /// Validates `data` and uploads its active scene. The model keeps no reference to `data`.
    ///
    /// # Errors
    ///
    /// Each error names the node, mesh or material.
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if an index is out of range, attribute lists differ
    ///   in length, the nodes do not form a tree, or a number is not finite.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if a material uses more than 2 UV sets.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the scene or an image exceeds its limit.
    /// - [`Content`](crate::ErrorKind::Content) if the active scene was changed after loading, and uses a corrupt
    ///   part of the file.
    pub fn new(device: &mut GraphicsDevice, data: &ModelData) -> Result<Self> {
        SharedTextures::new().upload(device, data)
    }
}

impl SharedTextures {
    /// Uploads a model as [`Model::new`] does, reusing the textures in this cache.
    ///
    /// # Errors
    ///
    /// As for [`Model::new`].
    pub fn upload(&mut self, device: &mut GraphicsDevice, data: &ModelData) -> Result<Model> {
        let checked = data.check()?;
        self.forget_dropped();
        let mut materials: Vec<Material> = Vec::new();
        for (index, source) in data.materials.iter().enumerate() {
            let name = || label("material", index, &source.name);
            materials.push(match self.material(device, source).map_err(|e| e.about(name())) {
                Err(error) if !checked.uses_material[index] => {
                    log::warn!(
                        "{error}; the scene does not use this material, so the default replaces it"
                    );
                    Material::default()
                }
                material => material?,
            });
        }

        let parts = upload_meshes(device, data, checked.shown_meshes(data).map(|(_, mesh)| mesh))?;
        let mut skins: HashMap<usize, Joints> = HashMap::new();
        let mut meshes: Vec<ModelMesh> = Vec::new();
        let mut animated: Vec<bool> = vec![false; data.nodes.len()];
        let channels = checked.clips.iter().flat_map(|clip| &clip.0.channels);
        channels.for_each(|channel| animated[channel.node] |= channel.moves_node());
        checked.rig.mark_descendants(&mut animated);
        for (node, index) in checked.shown_meshes(data) {
            let (mesh, parts) = (&data.meshes[index], &parts[&index]);
            let joints =
                |skin: usize| skins.entry(skin).or_insert_with(|| data.joints(skin)).clone();
            let mesh_node = MeshNode::new(data, node, data.nodes[node].skin.map(joints));
            let (name, parts) = (mesh.name.clone(), parts.clone());
            meshes.push(ModelMesh { name, mesh_node, parts, is_animated: animated[node] });
        }
        if parts.values().flat_map(|parts| &**parts).any(|part| part.material() == materials.len())
        {
            materials.push(Material::default());
        }

        let lit = checked.shown.iter().filter_map(|&node| Some((node, data.nodes[node].light?)));
        let shared = Rc::new(Shared {
            style: Style::new(&checked.rig, data.nodes.iter().map(|node| !node.visible)),
            placed_lights: lit.collect(),
            rig: checked.rig,
            clips: checked.clips,
            meshes,
            material_digests: materials.iter().map(Material::digest).collect(),
            materials: materials.into(),
            cameras: data.cameras.clone(),
            lights: data.lights.clone(),
            variants: data.variants.clone(),
            extras: data.extras.clone(),
            workspace: Default::default(),
        });
        Ok(Model { shared })
    }
}

/// Uploads the parts of these meshes, and returns them by mesh index. One upload keeps them contiguous.
fn upload_meshes(
    device: &mut GraphicsDevice,
    data: &ModelData,
    shown: impl Iterator<Item = usize>,
) -> Result<HashMap<usize, Rc<[ModelMeshPart]>>> {
    let (mut streams, mut meshes, mut known) = (Vec::new(), Vec::new(), HashSet::new());
    for index in shown.filter(|&index| known.insert(index)) {
        let (mesh, mut parts) = (&data.meshes[index], Vec::new());
        for (number, primitive) in
            mesh.primitives.iter().enumerate().filter(|(_, p)| !p.indices.is_empty())
        {
            let materials = primitive.materials().map(|index| &data.materials[index]);
            let tangent_set = materials.clone().find_map(MaterialData::tangent_set);
            let material = primitive.material.unwrap_or(data.materials.len());
            let mut primitive = Cow::Borrowed(primitive);
            let mut prepare = || {
                if primitive.is_incomplete(tangent_set) {
                    primitive.to_mut().complete(tangent_set)?;
                }
                ModelMeshPart::prepare(device, &primitive, material, uv_sets(materials.clone()))
            };
            let (own, finish) = prepare().map_err(|e| {
                e.about(format_args!("primitive {number}")).about(label("mesh", index, &mesh.name))
            })?;
            streams.push(own);
            parts.push(finish);
        }
        meshes.push((index, parts));
    }
    let mut pooled = device.pool_meshes(streams)?.into_iter();
    let finished = meshes.into_iter().map(|(index, parts)| {
        (index, parts.into_iter().zip(&mut pooled).map(|(finish, mesh)| finish(mesh)).collect())
    });
    Ok(finished.collect())
}

/// The two UV sets that a vertex stores: 0 and 1, unless a map uses another.
fn uv_sets<'a>(materials: impl Iterator<Item = &'a MaterialData>) -> [usize; 2] {
    let mut sets: Vec<usize> = Vec::new();
    for material in materials {
        let (stock, others): (Vec<_>, Vec<_>) =
            material.used_maps().partition(|&(position, _)| position < STOCK_MAP_COUNT);
        for (_, map) in stock.into_iter().chain(others) {
            if sets.len() < 2 && !sets.contains(&map.uv_set) {
                sets.push(map.uv_set);
            }
        }
    }
    sets.extend([0, 1]);
    let (first, second) = (sets[0], *sets.iter().find(|&&set| set != sets[0]).unwrap_or(&1));
    [first.min(second), first.max(second)]
}
