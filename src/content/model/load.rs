//! Puts a parsed file on the device.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use glam::Mat4;
use gltf::json::accessor::Type;
use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::Model;
use super::accessor::Accessor;
use super::clip::{AnimationClip, Keys};
use super::document::{Document, item, label, size};
use super::geometry::{Geometry, Needs};
use super::material::Material;
use super::part::{Mesh, Part, Skin};
use super::rig::Rig;
use super::textures::Textures;
use crate::effects::MAX_BONES;
use crate::error::{Result, ensure};
use crate::graphics::GraphicsDevice;

/// Each is a draw, and a small file can ask for very many by reusing a mesh.
const MAX_PARTS: usize = 1 << 20;
/// The corners that a model may have beyond four for each byte of its buffers.
const MAX_SPARE_CORNERS: usize = 1 << 24;

pub(super) fn load(device: &mut GraphicsDevice, document: &Document<'_>) -> Result<Model> {
    let root = &document.root;
    let rig = Arc::new(Rig::read(root)?);
    let keys = &mut Keys::default();
    let clips = (0..root.animations.len()).map(|i| AnimationClip::read(document, &rig, keys, i));
    let clips = clips.collect::<Result<_>>()?;

    let mut loader = Loader {
        device,
        document,
        textures: Textures::default(),
        materials: HashMap::new(),
        meshes: HashMap::new(),
        skins: HashMap::new(),
        parts: Vec::new(),
    };
    let nodes = rig.scene_nodes(root)?;
    check_corners(document, &nodes)?;
    for node in nodes {
        loader.add_parts(node).map_err(|e| e.about(label("node", node, &root.nodes[node].name)))?;
    }
    if root.meshes.iter().flat_map(|mesh| &mesh.primitives).any(|p| p.targets.is_some()) {
        log::warn!("the model's morph targets are not supported, and are left out");
    }
    Ok(Model { rig, clips, parts: loader.parts.into(), scratch: Rc::default() })
}

/// A small file can have every primitive name the same long list of indices. That is refused before
/// the time is spent. Variants of a mesh do share theirs, so it allows for a few dozen.
fn check_corners(document: &Document<'_>, nodes: &[usize]) -> Result<()> {
    let root = &document.root;
    let meshes: HashSet<usize> =
        nodes.iter().filter_map(|&node| Some(root.nodes[node].mesh?.value())).collect();
    let corners = |primitive: &json::mesh::Primitive| {
        let positions = primitive.attributes.get(&Checked::Valid(Semantic::Positions)).copied();
        Some(size(root.accessors.get(primitive.indices.or(positions)?.value())?.count))
    };
    let primitives =
        meshes.iter().filter_map(|&mesh| root.meshes.get(mesh)).flat_map(|mesh| &mesh.primitives);
    let total = primitives.filter_map(corners).fold(0, usize::saturating_add);
    let limit = MAX_SPARE_CORNERS + 4 * document.buffer_bytes();
    ensure!(
        total <= limit,
        OutOfRange,
        "its primitives have {total} corners, over the limit of {limit} for buffers of this size"
    );
    Ok(())
}

/// Loads what the scene uses, each thing once.
struct Loader<'a> {
    device: &'a mut GraphicsDevice,
    document: &'a Document<'a>,
    textures: Textures,
    materials: HashMap<Option<usize>, Rc<Material>>,
    /// By mesh, and by whether its node has a skin.
    meshes: HashMap<(usize, bool), Rc<[Rc<Mesh>]>>,
    skins: HashMap<usize, Rc<Skin>>,
    parts: Vec<Part>,
}

impl Loader<'_> {
    fn add_parts(&mut self, node: usize) -> Result<()> {
        let source = &self.document.root.nodes[node];
        let Some(mesh) = source.mesh else { return Ok(()) };
        let skin = source.skin.map(|skin| self.skin(skin)).transpose()?;
        for mesh in self.mesh(mesh, skin.is_some())?.iter() {
            ensure!(
                self.parts.len() < MAX_PARTS,
                OutOfRange,
                "the scene has more primitives than the limit of {MAX_PARTS}"
            );
            self.parts.push(Part::new(node, Rc::clone(mesh), skin.clone())?);
        }
        Ok(())
    }

    fn mesh(&mut self, index: Index<json::Mesh>, skinned: bool) -> Result<Rc<[Rc<Mesh>]>> {
        if let Some(meshes) = self.meshes.get(&(index.value(), skinned)) {
            return Ok(Rc::clone(meshes));
        }
        let source = item(&self.document.root.meshes, index, "mesh")?;
        let mut meshes = Vec::new();
        for (number, primitive) in source.primitives.iter().enumerate() {
            let name =
                || format!("{}, primitive {number}", label("mesh", index.value(), &source.name));
            meshes.extend(self.primitive(primitive, skinned).map_err(|e| e.about(name()))?);
        }
        Ok(Rc::clone(self.meshes.entry((index.value(), skinned)).or_insert(meshes.into())))
    }

    fn primitive(
        &mut self,
        source: &json::mesh::Primitive,
        skinned: bool,
    ) -> Result<Option<Rc<Mesh>>> {
        let material = self.material(source.material)?;
        let needs = Needs {
            uv_sets: material.uv_sets,
            normal_map_set: material.normal_map_set(),
            max_bones: skinned.then_some(MAX_BONES),
        };
        let Some(geometry) = Geometry::read(self.document, source, needs)? else { return Ok(None) };
        Ok(Some(Rc::new(Mesh::new(self.device, geometry, material)?)))
    }

    fn material(&mut self, index: Option<Index<json::Material>>) -> Result<Rc<Material>> {
        let key = index.map(|index| index.value());
        if let Some(material) = self.materials.get(&key) {
            return Ok(Rc::clone(material));
        }
        let (document, default) = (self.document, json::Material::default());
        let source =
            index.map_or(Ok(&default), |i| item(&document.root.materials, i, "material"))?;
        let material = Material::read(source, |i| self.textures.get(self.device, document, i))
            .map_err(|e| e.about(label("material", key.unwrap_or(0), &source.name)))?;
        Ok(Rc::clone(self.materials.entry(key).or_insert(Rc::new(material))))
    }

    fn skin(&mut self, index: Index<json::Skin>) -> Result<Rc<Skin>> {
        if let Some(skin) = self.skins.get(&index.value()) {
            return Ok(Rc::clone(skin));
        }
        let source = item(&self.document.root.skins, index, "skin")?;
        let skin = read_skin(self.document, source)
            .map_err(|e| e.about(label("skin", index.value(), &source.name)))?;
        Ok(Rc::clone(self.skins.entry(index.value()).or_insert(Rc::new(skin))))
    }
}

fn read_skin(document: &Document<'_>, source: &json::Skin) -> Result<Skin> {
    let open = |index| Accessor::open(document, index, &[Type::Mat4]);
    let matrices = source.inverse_bind_matrices.map(open).transpose()?;
    document.spend::<(usize, Mat4)>(source.joints.len())?;
    let joint = |(number, &node)| {
        item(&document.root.nodes, node, "node")?;
        let inverse_bind = matrices.as_ref().map(|matrices| matrices.finite(number)).transpose()?;
        Ok((node.value(), inverse_bind.as_ref().map_or(Mat4::IDENTITY, Mat4::from_cols_array)))
    };
    Ok(Skin { joints: source.joints.iter().enumerate().map(joint).collect::<Result<_>>()? })
}
