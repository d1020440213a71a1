//! Puts a parsed file together as a model's data.

use std::collections::HashSet;

use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::container::DRACO;
use super::document::{Document, size};
use super::fields::Fields;
use super::texture::Textures;
use super::{animation, material, mesh, node};
use crate::error::{Result, ensure};
use crate::model::{MaterialData, MeshData, ModelData, SceneData, label};

/// The corners that a model may have beyond four for each byte of its buffers.
const MAX_SPARE_CORNERS: usize = 1 << 24;
pub(super) const VARIANTS: &str = "KHR_materials_variants";

pub(super) fn read(document: &Document<'_>) -> Result<ModelData> {
    let (root, top) = (&document.root, document.top());
    check_corners(document)?;
    let node = |index: usize| {
        node::node(document, index)
            .map_err(|e| e.about(label("node", index, &root.nodes[index].name)))
    };
    let scene = |(index, scene): (usize, &json::Scene)| SceneData {
        name: scene.name.clone(),
        nodes: scene.nodes.iter().map(Index::value).collect(),
        extras: document.fields("scenes", index).extras(),
    };
    let keys = &mut animation::Keys::new();
    let mut data = ModelData {
        nodes: (0..root.nodes.len()).map(node).collect::<Result<_>>()?,
        meshes: Vec::new(),
        materials: materials(document)?,
        skins: (0..root.skins.len()).map(|index| node::skin(document, index)).collect(),
        clips: (0..root.animations.len())
            .map(|i| animation::read(document, keys, i))
            .collect::<Result<_>>()?,
        cameras: each(top, "cameras", "camera", node::camera)?,
        lights: each(top.extension(node::LIGHTS), "lights", "light", node::light)?,
        scenes: root.scenes.iter().enumerate().map(scene).collect(),
        scene: root.scene.map(|scene| scene.value()),
        variants: each(top.extension(VARIANTS), "variants", "variant", |v| {
            Ok(v.name()?.unwrap_or_default())
        })?,
        extras: top.extras(),
    };
    let skinned: HashSet<usize> =
        data.nodes.iter().filter_map(|node| node.skin.and(node.mesh)).collect();
    for (index, source) in root.meshes.iter().enumerate() {
        let mesh = mesh::read(document, index, &data.materials, skinned.contains(&index));
        let mesh =
            mesh.unwrap_or_else(|fault| MeshData { fault: Some(fault), ..MeshData::default() });
        data.meshes.push(MeshData { name: source.name.clone(), ..mesh });
    }
    Ok(data)
}

fn each<T>(
    owner: Fields<'_>,
    list: &str,
    kind: &str,
    read: impl Fn(Fields<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let items = owner.list(list)?.enumerate();
    items
        .map(|(index, item)| read(item).map_err(|e| e.about(format_args!("{kind} {index}"))))
        .collect()
}

fn materials(document: &Document<'_>) -> Result<Vec<MaterialData>> {
    let textures = &mut Textures::new(document);
    let read = |source: Fields<'_>| {
        let material = material::read(source, textures)
            .unwrap_or_else(|fault| MaterialData { fault: Some(fault), ..MaterialData::default() });
        Ok(MaterialData { name: source.name()?, extras: source.extras(), ..material })
    };
    document.top().list("materials")?.map(read).collect()
}

/// A small file can have every primitive name the same long list of indices. That is refused before
/// the time is spent. Variants of a mesh do share theirs, so it allows for a few dozen. Draco can
/// pack a corner into a fraction of a bit.
fn check_corners(document: &Document<'_>) -> Result<()> {
    let root = &document.root;
    let corners = |primitive: &json::mesh::Primitive| {
        let positions = primitive.attributes.get(&Checked::Valid(Semantic::Positions)).copied();
        Some(size(root.accessors.get(primitive.indices.or(positions)?.value())?.count))
    };
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let total = primitives.filter_map(corners).fold(0, usize::saturating_add);
    let per_byte = if root.extensions_used.iter().any(|name| name == DRACO) { 64 } else { 4 };
    let limit = MAX_SPARE_CORNERS + per_byte * document.buffer_bytes();
    ensure!(
        total <= limit,
        OutOfRange,
        "its primitives have {total} corners, over the limit of {limit} for buffers of this size"
    );
    Ok(())
}
