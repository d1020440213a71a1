//! Converts a parsed glTF file to `ModelData`.

use std::collections::HashSet;

use super::container::DRACO;
use super::document::Document;
use super::fields::Fields;
use super::texture::Textures;
use super::{animation, material, mesh, node};
use crate::error::{Error, Result, ensure};
use crate::model::{MaterialData, MeshData, ModelData, SceneData, label};

/// The number of indices that a model may have beyond its allowance for each byte of its buffers.
const MAX_SPARE_INDICES: usize = 1 << 24;
pub(super) const VARIANTS: &str = "KHR_materials_variants";

pub(super) fn read(document: &Document<'_>) -> Result<ModelData> {
    let top = document.top();
    check_index_count(document)?;
    let scene = |scene: Fields<'_>| {
        Ok(SceneData {
            name: scene.name()?,
            nodes: scene.indices("nodes")?,
            extras: scene.extras(),
        })
    };
    let keys = &mut animation::Keys::new();
    let mut data = ModelData {
        nodes: each(top, "nodes", "node", |source| node::node(document, source))?,
        meshes: Vec::new(),
        materials: materials(document)?,
        skins: each(top, "skins", "skin", |source| node::skin(document, source))?,
        clips: each(top, "animations", "animation", |source| {
            animation::read(document, keys, source)
        })?,
        cameras: each(top, "cameras", "camera", node::camera)?,
        lights: each(top.extension(node::LIGHTS), "lights", "light", node::light)?,
        scenes: each(top, "scenes", "scene", scene)?,
        scene: top.index("scene")?,
        variants: each(top.extension(VARIANTS), "variants", "variant", |v| {
            Ok(v.name()?.unwrap_or_default())
        })?,
        extras: top.extras(),
    };
    let skinned: HashSet<usize> =
        data.nodes.iter().filter_map(|node| node.skin.and(node.mesh)).collect();
    for (index, source) in top.list("meshes")?.enumerate() {
        let mesh = mesh::read(document, source, &data.materials, skinned.contains(&index));
        let mesh =
            mesh.unwrap_or_else(|fault| MeshData { fault: Some(fault), ..MeshData::default() });
        data.meshes.push(MeshData { name: source.name()?, ..mesh });
    }
    Ok(data)
}

fn each<T>(
    owner: Fields<'_>,
    list: &str,
    kind: &str,
    mut read: impl FnMut(Fields<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items: Vec<T> = Vec::new();
    for (index, item) in owner.list(list)?.enumerate() {
        let about =
            |error: Error| error.about(label(kind, index, &item.name().unwrap_or_default()));
        items.push(read(item).map_err(about)?);
    }
    Ok(items)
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

/// Limits the total index count before any is read, since a small file can make every primitive refer to the same
/// long index list. Variants of a mesh do share their indices, so the limit allows for a few dozen uses. Draco gets
/// a higher limit, as it can compress an index to a fraction of a bit.
fn check_index_count(document: &Document<'_>) -> Result<()> {
    // An invalid primitive is not counted here; it is rejected when it is read.
    let index_count = |primitive: Fields<'_>| {
        let positions = primitive.object("attributes").index("POSITION").ok()?;
        let accessor = document.accessor(primitive.index("indices").ok()?.or(positions)?).ok()?;
        accessor.index("count").ok()?
    };
    let primitives = document.top().list("meshes")?.filter_map(|mesh| mesh.list("primitives").ok());
    let total = primitives.flatten().filter_map(index_count).fold(0, usize::saturating_add);
    let per_byte = if document.uses(DRACO) { 64 } else { 4 };
    let limit = MAX_SPARE_INDICES + per_byte * document.buffer_bytes();
    ensure!(
        total <= limit,
        OutOfRange,
        "its primitives have {total} indices, over the limit of {limit} for buffers of this size"
    );
    Ok(())
}
