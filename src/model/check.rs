//! Validation of `ModelData`. Meshes, skins and materials that the active scene does not use are skipped.

use std::sync::Arc;

use super::clip::{AnimationClip, Keys};
use super::data::{MeshData, ModelData, NodeData, SkinData};
use super::material::STOCK_MAP_COUNT;
use super::primitive::PrimitiveData;
use super::rig::Rig;
use crate::error::{Result, ensure, error};

/// Each part is a draw, and a small file can request a huge number by reusing a mesh.
const MAX_PARTS: usize = 1 << 20;

pub(crate) struct Checked {
    pub rig: Arc<Rig>,
    pub clips: Vec<AnimationClip>,
    /// The scene's nodes, each after its parent.
    pub shown: Vec<usize>,
    /// For each material, whether the scene uses it.
    pub uses_material: Vec<bool>,
}

impl Checked {
    /// The node index and mesh index of each scene node that has a mesh.
    pub fn shown_meshes(&self, data: &ModelData) -> impl Iterator<Item = (usize, usize)> {
        self.shown.iter().filter_map(|&node| Some((node, data.nodes[node].mesh?)))
    }
}

impl ModelData {
    pub(crate) fn check(&self) -> Result<Checked> {
        let rig = Arc::new(Rig::new(self)?);
        let keys = &mut Keys::default();
        let clips =
            self.clips.iter().zip(0..).map(|(clip, i)| AnimationClip::new(clip, i, &rig, keys));
        let clips = clips.collect::<Result<_>>()?;

        let shown = self.scene_nodes(&rig)?;
        let mut checker = Checker {
            data: self,
            joints_needed: vec![None; self.meshes.len()],
            is_skin_checked: vec![false; self.skins.len()],
            uses_material: vec![false; self.materials.len()],
            parts: 0,
        };
        for &index in &shown {
            let node = &self.nodes[index];
            checker.node(node).map_err(|e| e.about(label("node", index, &node.name)))?;
        }
        Ok(Checked { rig, clips, shown, uses_material: checker.uses_material })
    }

    fn scene_nodes(&self, rig: &Rig) -> Result<Vec<usize>> {
        let scene = self.scene.map(|index| item(&self.scenes, index, "scene")).transpose()?;
        let Some(scene) = scene.or(self.scenes.first()) else { return Ok(rig.order.clone()) };
        let mut shown = vec![false; self.nodes.len()];
        for &index in &scene.nodes {
            item(&self.nodes, index, "node").map_err(|e| e.about("the scene"))?;
            shown[index] = true;
        }
        rig.mark_descendants(&mut shown);
        Ok(rig.order.iter().copied().filter(|&index| shown[index]).collect())
    }
}

/// Validates each mesh, skin and material once, however many nodes use it.
struct Checker<'a> {
    data: &'a ModelData,
    /// For each validated mesh, the number of joints that its skin must have.
    joints_needed: Vec<Option<usize>>,
    is_skin_checked: Vec<bool>,
    uses_material: Vec<bool>,
    parts: usize,
}

impl Checker<'_> {
    fn node(&mut self, node: &NodeData) -> Result<()> {
        let Some(index) = node.mesh else { return Ok(()) };
        let mesh = item(&self.data.meshes, index, "mesh")?;
        let needed = match self.joints_needed[index] {
            Some(needed) => needed,
            None => self.mesh(mesh).map_err(|e| e.about(label("mesh", index, &mesh.name)))?,
        };
        self.joints_needed[index] = Some(needed);
        if let Some(index) = node.skin {
            let skin = item(&self.data.skins, index, "skin")?;
            if !std::mem::replace(&mut self.is_skin_checked[index], true) {
                self.skin(skin).map_err(|e| e.about(label("skin", index, &skin.name)))?;
            }
            let count = skin.joints.len();
            ensure!(
                needed <= count,
                InvalidArgument,
                "its mesh uses joint {}, but its skin has only {count} joints",
                needed - 1
            );
        }
        self.parts += mesh.primitives.len() * node.instances.len().max(1);
        ensure!(
            self.parts <= MAX_PARTS,
            OutOfRange,
            "the scene has more primitives than the limit of {MAX_PARTS}"
        );
        let bad = node.instances.iter().position(|instance| !instance.is_finite());
        bad.map_or(Ok(()), |index| Err(error!(InvalidArgument, "instance {index} is not finite")))
    }

    fn mesh(&mut self, mesh: &MeshData) -> Result<usize> {
        mesh.fault.clone().map_or(Ok(()), Err)?;
        let mut needed = 0;
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            self.primitive(primitive).map_err(|e| e.about(format_args!("primitive {number}")))?;
            let pairs = primitive.joints.iter().flatten().zip(primitive.weights.iter().flatten());
            let last = pairs.map(|(&joint, &weight)| if weight > 0.0 { joint } else { 0 }).max();
            needed = needed.max(last.map_or(0, |joint| usize::from(joint) + 1));
        }
        Ok(needed)
    }

    fn primitive(&mut self, primitive: &PrimitiveData) -> Result<()> {
        primitive.check()?;
        for &(variant, _) in &primitive.variant_materials {
            item(&self.data.variants, variant, "variant")?;
        }
        for index in primitive.materials() {
            let material = item(&self.data.materials, index, "material")?;
            if std::mem::replace(&mut self.uses_material[index], true) {
                continue;
            }
            let check = || {
                let maps = material.used_maps().filter(|&(position, _)| position < STOCK_MAP_COUNT);
                let mut sets: Vec<usize> = maps.map(|(_, map)| map.uv_set).collect();
                sets.sort_unstable();
                sets.dedup();
                ensure!(
                    sets.len() <= 2,
                    Unsupported,
                    "it uses UV sets {sets:?}, over the limit of 2 sets"
                );
                material.check()
            };
            check().map_err(|e| e.about(label("material", index, &material.name)))?;
        }
        Ok(())
    }

    fn skin(&self, skin: &SkinData) -> Result<()> {
        skin.fault.clone().map_or(Ok(()), Err)?;
        skin.joints.iter().try_for_each(|&node| item(&self.data.nodes, node, "node").map(drop))?;
        let (joints, matrices) = (skin.joints.len(), &skin.inverse_bind_matrices);
        let count = matrices.len();
        ensure!(
            count == 0 || count >= joints,
            InvalidArgument,
            "it has {count} inverse bind matrices for {joints} joints"
        );
        let bad = matrices.iter().position(|matrix| !matrix.is_finite());
        bad.map_or(Ok(()), |i| {
            Err(error!(InvalidArgument, "inverse bind matrix {i} is not finite"))
        })
    }
}

/// Looks up `items[index]`, with an error that names `kind` if the index is out of range.
pub(super) fn item<'a, T>(items: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    let count = items.len();
    (items.get(index))
        .ok_or_else(|| error!(InvalidArgument, "there is no {kind} {index}; the model has {count}"))
}

/// Names a node, mesh or other item of a model in an error message.
pub(crate) fn label(kind: &str, index: usize, name: &Option<String>) -> String {
    match name {
        Some(name) => format!("{kind} {index} ({name:?})"),
        None => format!("{kind} {index}"),
    }
}
