//! glTF models: loading, posing and drawing.
//!
//! `document`, `uri` and `accessor` read the file. `rig`, `clip`, `geometry` and `material` turn
//! its parts into ours, `load` puts them together, and `draw` draws them in a `pose`.

mod accessor;
mod bounds;
mod clip;
mod container;
mod document;
mod draw;
mod geometry;
mod load;
mod material;
mod part;
mod pose;
mod rig;
mod shading;
mod textures;
mod uri;
mod vertex;

use std::cell::RefCell;
use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

pub use bounds::BoundingBox;
pub use clip::AnimationClip;
pub use draw::ModelEffect;
pub use pose::Pose;
pub use rig::{ModelNode, NodeTransform};

use crate::error::{Result, error};
use crate::file;
use crate::graphics::GraphicsDevice;
use document::Document;
use part::Part;
use rig::Rig;
use uri::Files;

/// How a model is loaded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct ModelOptions {
    root: Option<PathBuf>,
}

impl ModelOptions {
    /// A model may read only the files in and below its own folder.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets the model's URIs reach every file in and below `folder` instead. For a model from
    /// bytes, which has no folder, they also start there.
    pub fn with_root(mut self, folder: impl Into<PathBuf>) -> Self {
        self.root = Some(or_current(folder.into()));
        self
    }
}

/// The default scene of a glTF 2.0 file, with its materials, skins and animations.
///
/// A model never changes; what moves is a [`Pose`]. Clones share their data.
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
    rig: Arc<Rig>,
    clips: Rc<[AnimationClip]>,
    parts: Rc<[Part]>,
    scratch: Rc<RefCell<draw::Scratch>>,
}

impl Model {
    /// Loads a `.gltf` or `.glb` file, and the files that it refers to.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes), or if a file is unreadable or over 2 GiB. The
    /// message starts with the path.
    pub fn from_file(
        device: &mut GraphicsDevice,
        path: impl AsRef<Path>,
        options: &ModelOptions,
    ) -> Result<Self> {
        let path = path.as_ref();
        let base = path.parent().map(|folder| or_current(folder.into()));
        let files = Files { base, root: options.root.clone() };
        file::read(path)
            .and_then(|bytes| load::load(device, &Document::parse(&bytes, files)?))
            .map_err(|e| e.about(path.display()))
    }

    /// Loads the contents of a `.gltf` or `.glb` file.
    ///
    /// Morph targets, cameras, lights and optional extensions that are not supported are left
    /// out.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if the file is damaged, or a URI is missing or out
    ///   of bounds; see [`ModelOptions::with_root`].
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if it requires an extension that is not
    ///   supported, a primitive is of points or uses over 72 joints, or a material uses over 2 UV
    ///   sets.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if it unpacks to over 4 GiB, or an image,
    ///   accessor or the scene is over its limit.
    pub fn from_bytes(
        device: &mut GraphicsDevice,
        bytes: &[u8],
        options: &ModelOptions,
    ) -> Result<Self> {
        let files = Files { base: None, root: options.root.clone() };
        load::load(device, &Document::parse(bytes, files)?)
    }

    /// Every node of the file.
    pub fn nodes(&self) -> &[ModelNode] {
        &self.rig.nodes
    }

    /// The index of the first node of this name.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument), with the names that there are.
    pub fn node_index(&self, name: &str) -> Result<usize> {
        find("node", name, self.nodes().iter().map(ModelNode::name))
    }

    /// Every animation of the file.
    pub fn clips(&self) -> &[AnimationClip] {
        &self.clips
    }

    /// The first animation of this name.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument), with the names that there are.
    pub fn clip(&self, name: &str) -> Result<&AnimationClip> {
        Ok(&self.clips[find("clip", name, self.clips.iter().map(AnimationClip::name))?])
    }

    /// How many triangles [`draw`](Self::draw) draws.
    pub fn triangle_count(&self) -> u64 {
        self.parts.iter().map(|part| part.mesh.triangle_count()).sum()
    }

    /// A new pose, with every node where the file puts it.
    pub fn rest_pose(&self) -> Pose {
        Pose::rest(&self.rig)
    }

    /// A box that holds the model in `pose`, in the model's space. It is somewhat larger than need
    /// be where parts are turned, and is a point at the origin if there is nothing to draw.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the pose is another model's.
    pub fn bounds(&self, pose: &Pose) -> Result<BoundingBox> {
        pose.check_rig(&self.rig, "the model and the pose")?;
        let nodes = &mut self.scratch.borrow_mut().nodes;
        pose.all_absolute(nodes);
        Ok(self
            .parts
            .iter()
            .map(|part| part.bounds(nodes))
            .reduce(BoundingBox::union)
            .unwrap_or_default())
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("nodes", &self.nodes().len())
            .field("triangles", &self.triangle_count())
            .field("clips", &self.clips)
            .finish_non_exhaustive()
    }
}

/// The folder of a bare file name is the empty path, which the system does not know.
fn or_current(folder: PathBuf) -> PathBuf {
    if folder.as_os_str().is_empty() { ".".into() } else { folder }
}

fn find<'a>(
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
