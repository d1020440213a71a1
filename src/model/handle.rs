//! `Model` and its accessors.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use super::cameras_and_lights::{CameraData, LightData};
use super::clip::AnimationClip;
use super::draw_list::Workspace;
use super::material::{Material, MaterialDigest};
use super::part::ModelMesh;
use super::pose::Pose;
use super::rig::{ModelNode, Rig};
use super::style::{Style, StyledView};
use crate::error::{Result, error};

/// A 3D model on the GPU, with its materials, skins and animations. It is loaded from a glTF 2.0 file, or built
/// from [`ModelData`](crate::model::ModelData).
///
/// Needs the feature `gltf`.
///
/// A model is immutable. Animate it with a [`Pose`], and override its appearance for one character with a
/// [`StyledModel`](crate::model::StyledModel). Clones share their data.
///
/// ```
/// use cna_llgl::glam::{Vec3, camera::rh};
/// use cna_llgl::{DeviceOptions, GraphicsDevice, Model, ModelEffect, ModelOptions};
///
/// # let mut device = GraphicsDevice::hidden(DeviceOptions::new(64, 64))?;
/// # let bytes = br#"{"asset": {"version": "2.0"}, "nodes": [{"name": "hand", "mesh": 0}],
/// #   "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
/// #   "buffers": [{"byteLength": 36,
/// #     "uri": "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}],
/// #   "bufferViews": [{"buffer": 0, "byteLength": 36}],
/// #   "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
/// #     {"bufferView": 0, "byteOffset": 4, "componentType": 5126, "count": 3, "type": "SCALAR"}],
/// #   "animations": [{"name": "Run", "samplers": [{"input": 1, "output": 0}],
/// #     "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]}"#;
/// # let seconds = 2.5;
/// let model = Model::from_bytes(&mut device, bytes, &ModelOptions::new())?;
/// let mut pose = model.rest_pose();
///
/// // Each frame:
/// let run = model.clip("Run")?;
/// pose.sample(run, run.looped(seconds))?;
/// let mut effect = ModelEffect::default();
/// effect.view = rh::view::look_at_mat4(Vec3::new(0.0, 1.0, 4.0), Vec3::ZERO, Vec3::Y);
/// effect.projection = rh::proj::directx::perspective(0.8, 1.0, 0.1, 100.0);
/// model.draw(&mut device, &pose, &effect)?;
///
/// let hand = pose.absolute(model.node_index("hand")?)?;
/// # assert_eq!(hand.w_axis.truncate(), Vec3::new(1.0, 0.0, 0.0).lerp(Vec3::Y, 0.5));
/// # Ok::<(), cna_llgl::Error>(())
/// ```
#[derive(Clone)]
pub struct Model {
    pub(crate) shared: Rc<Shared>,
}

pub(crate) struct Shared {
    pub rig: Arc<Rig>,
    pub clips: Vec<AnimationClip>,
    pub meshes: Vec<ModelMesh>,
    pub materials: Rc<[Material]>,
    pub material_digests: Vec<MaterialDigest>,
    pub cameras: Vec<CameraData>,
    pub lights: Vec<LightData>,
    /// The node index and light index of each scene node that has a light.
    pub placed_lights: Vec<(usize, usize)>,
    pub variants: Vec<String>,
    pub extras: Option<String>,
    /// The default style, with the file's node visibility.
    pub style: Style,
    pub workspace: RefCell<Workspace>,
}

impl Model {
    /// Every node of the file.
    pub fn nodes(&self) -> &[ModelNode] {
        &self.shared.rig.nodes
    }

    /// The index of the first node with this name.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if there is none. The message lists the available names.
    pub fn node_index(&self, name: &str) -> Result<usize> {
        find("node", name, self.nodes().iter().map(ModelNode::name))
    }

    /// Every animation of the file.
    pub fn clips(&self) -> &[AnimationClip] {
        &self.shared.clips
    }

    /// The first animation clip with this name.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if there is none. The message lists the available names.
    pub fn clip(&self, name: &str) -> Result<&AnimationClip> {
        Ok(&self.shared.clips
            [find("clip", name, self.shared.clips.iter().map(AnimationClip::name))?])
    }

    /// The meshes to draw, one for each scene node that has a mesh. Parents come before their children.
    pub fn meshes(&self) -> &[ModelMesh] {
        &self.shared.meshes
    }

    /// Every material of the file. If a primitive has no material, glTF's default material is appended.
    pub fn materials(&self) -> &[Material] {
        &self.shared.materials
    }

    /// The index of the first material with this name.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if there is none. The message lists the available names.
    pub fn material_index(&self, name: &str) -> Result<usize> {
        find("material", name, self.materials().iter().map(|material| material.name.as_deref()))
    }

    /// The names of the material variants, for [`StyledModel::set_variant`](crate::model::StyledModel::set_variant).
    pub fn variants(&self) -> &[String] {
        &self.shared.variants
    }

    /// Every camera of the file. [`ModelNode::camera`] attaches one to a node.
    pub fn cameras(&self) -> &[CameraData] {
        &self.shared.cameras
    }

    /// Every light of the file. [`ModelNode::light`] attaches one to a node.
    /// [`ModelBatch`](crate::scene::ModelBatch) uses these lights, and [`draw`](Self::draw) ignores them.
    pub fn lights(&self) -> &[LightData] {
        &self.shared.lights
    }

    /// The file's top-level `extras`, as JSON text.
    pub fn extras(&self) -> Option<&str> {
        self.shared.extras.as_deref()
    }

    /// The number of triangles that [`draw`](Self::draw) draws.
    pub fn triangle_count(&self) -> u64 {
        let of_mesh = |(_, mesh): (usize, &ModelMesh)| {
            let solid = mesh.parts().iter().filter(|part| part.has_triangles());
            let indices: u64 = solid.map(|part| u64::from(part.index_buffer().index_count())).sum();
            indices / 3 * mesh.mesh_node.instances.len().max(1) as u64
        };
        self.view().meshes().map(of_mesh).sum()
    }

    /// A new pose with the file's default node transforms and morph weights.
    pub fn rest_pose(&self) -> Pose {
        Pose::rest(&self.shared.rig)
    }

    #[inline]
    pub(crate) fn view(&self) -> StyledView<'_> {
        StyledView { model: &self.shared, style: &self.shared.style }
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("nodes", &self.nodes().len())
            .field("triangles", &self.triangle_count())
            .field("clips", &self.clips())
            .finish_non_exhaustive()
    }
}

pub(crate) fn find<'a>(
    kind: &str,
    name: &str,
    names: impl Iterator<Item = Option<&'a str>> + Clone,
) -> Result<usize> {
    const MAX_LISTED: usize = 100;
    names.clone().position(|known| known == Some(name)).ok_or_else(|| {
        let listed: Vec<&str> = names.clone().flatten().take(MAX_LISTED).collect();
        let more = if names.flatten().count() > MAX_LISTED { " and more" } else { "" };
        error!(InvalidArgument, "the model has no {kind} named {name:?}; it has {listed:?}{more}")
    })
}
