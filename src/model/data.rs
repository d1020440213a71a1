//! A model as plain data.

use glam::{Mat4, Vec3};

use super::cameras_and_lights::{CameraData, LightData};
use super::clip_data::ClipData;
use super::cpu_mesh::CpuMesh;
use super::deformation::{Matrices, MeshNode, PosedPrimitive};
use super::material::MaterialData;
use super::pose::Pose;
use super::primitive::PrimitiveData;
use super::rig::{NodeTransform, decompose};
use crate::error::{Error, Result, error};

/// All that a model is made of, as plain data that needs no device and can go to any thread.
/// [`Model::new`](crate::Model::new) checks it and uploads it.
///
/// Its items refer to each other by their indices in these lists, which are those of the glTF file.
/// Each `extras` is the JSON text of what the file's author attached there.
///
/// ```
/// use cna_llgl::glam::{Vec3, Vec4};
/// use cna_llgl::model::{MaterialData, ModelData, PrimitiveData};
/// use cna_llgl::{DeviceOptions, GraphicsDevice, Model};
///
/// let mut data = ModelData::default();
/// let brown = MaterialData::matte(Vec4::new(0.3, 0.1, 0.0, 1.0));
/// let trunk = data.add_shape(PrimitiveData::cylinder(0.2, 2.0, 12)?, brown);
/// let green = MaterialData::matte(Vec4::new(0.1, 0.5, 0.1, 1.0));
/// let crown = data.add_shape(PrimitiveData::sphere(1.0, 16)?, green);
/// data.nodes[crown].transform.translation = Vec3::Y * 1.5;
/// data.nodes[trunk].children.push(crown);
///
/// let for_collision = data.triangles()?;
/// let mut device = GraphicsDevice::hidden(DeviceOptions::new(64, 64))?;
/// let tree = Model::new(&mut device, &data)?;
/// assert_eq!(tree.triangle_count(), for_collision.len() as u64);
/// # Ok::<(), cna_llgl::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelData {
    /// The tree of places.
    pub nodes: Vec<NodeData>,
    /// What nodes show.
    pub meshes: Vec<MeshData>,
    /// What primitives look like.
    pub materials: Vec<MaterialData>,
    /// The skeletons.
    pub skins: Vec<SkinData>,
    /// The animations.
    pub clips: Vec<ClipData>,
    /// The cameras, which nodes place.
    pub cameras: Vec<CameraData>,
    /// The lights, which nodes place.
    pub lights: Vec<LightData>,
    /// Sets of nodes to show.
    pub scenes: Vec<SceneData>,
    /// The scene that a model shows. `None` is the first, or all nodes if there are no scenes.
    pub scene: Option<usize>,
    /// The names of the sets of materials that [`PrimitiveData::variant_materials`] chooses by.
    pub variants: Vec<String>,
    /// Of the file as a whole.
    pub extras: Option<String>,
}

/// A joint, the place of a mesh, camera or light, or just a named point.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NodeData {
    /// Its name.
    pub name: Option<String>,
    /// The nodes that move with it. Each node has one parent at most.
    pub children: Vec<usize>,
    /// Its place at rest, relative to its parent.
    pub transform: NodeTransform,
    /// What it shows.
    pub mesh: Option<usize>,
    /// The joints that move its mesh. The node's own place then counts for nothing.
    pub skin: Option<usize>,
    /// A camera that looks down its −Z.
    pub camera: Option<usize>,
    /// A light that shines down its −Z.
    pub light: Option<usize>,
    /// The morph weights at rest, if they are not the mesh's own.
    pub morph_weights: Vec<f32>,
    /// Unless it is empty, the mesh is drawn once at each of these places within the node.
    pub instances: Vec<Mat4>,
    /// Whether it and all below it are drawn; true by default.
    pub visible: bool,
    /// Its own JSON.
    pub extras: Option<String>,
    /// A matrix may hold a shear or a zero scale that its transform cannot.
    pub(super) exact: Option<(NodeTransform, Mat4)>,
}

impl Default for NodeData {
    fn default() -> Self {
        Self {
            name: None,
            children: Vec::new(),
            transform: NodeTransform::IDENTITY,
            mesh: None,
            skin: None,
            camera: None,
            light: None,
            morph_weights: Vec::new(),
            instances: Vec::new(),
            visible: true,
            extras: None,
            exact: None,
        }
    }
}

impl NodeData {
    /// Its place at rest as a matrix.
    pub fn matrix(&self) -> Mat4 {
        self.exact_matrix().unwrap_or_else(|| self.transform.to_mat4())
    }

    /// Sets `transform` from a matrix. A shear in it is kept for as long as `transform` is.
    pub fn set_matrix(&mut self, matrix: Mat4) {
        self.transform = decompose(matrix);
        self.exact = Some((self.transform, matrix));
    }

    pub(super) fn exact_matrix(&self) -> Option<Mat4> {
        self.exact.filter(|(transform, _)| *transform == self.transform).map(|(_, matrix)| matrix)
    }
}

/// Primitives that are placed together.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshData {
    /// Its name.
    pub name: Option<String>,
    /// One for each material.
    pub primitives: Vec<PrimitiveData>,
    /// The weights of its morph targets at rest. Those past the end are 0.
    pub morph_weights: Vec<f32>,
    /// The names of its morph targets, as far as they have any.
    pub morph_names: Vec<String>,
    /// Its own JSON.
    pub extras: Option<String>,
    /// Why it could not be read. That is an error only once a scene shows it.
    pub(crate) fault: Option<Error>,
}

/// The joints that a primitive's vertices name.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SkinData {
    /// Its name.
    pub name: Option<String>,
    /// The node of each joint.
    pub joints: Vec<usize>,
    /// For each joint, from the mesh to the joint's space. If it is empty, all are the identity.
    pub inverse_bind_matrices: Vec<Mat4>,
    /// Its own JSON.
    pub extras: Option<String>,
    pub(crate) fault: Option<Error>,
}

/// A set of nodes to show.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneData {
    /// Its name.
    pub name: Option<String>,
    /// These are shown, with all that is below them.
    pub nodes: Vec<usize>,
    /// Its own JSON.
    pub extras: Option<String>,
}

impl ModelData {
    /// A model of one primitive.
    pub fn from_shape(primitive: PrimitiveData, material: MaterialData) -> Self {
        let mut data = Self::default();
        data.add_shape(primitive, material);
        data
    }

    /// Adds a material, a mesh of one primitive that has it, and a node of the shown scene with
    /// that mesh. Returns the node's index.
    pub fn add_shape(&mut self, primitive: PrimitiveData, material: MaterialData) -> usize {
        let mesh = Some(self.meshes.len());
        let primitives = vec![PrimitiveData { material: Some(self.materials.len()), ..primitive }];
        self.materials.push(material);
        self.meshes.push(MeshData { primitives, ..MeshData::default() });
        self.attach(NodeData { mesh, ..NodeData::default() }, None)
    }

    /// For each node at rest, from its space to the model's.
    ///
    /// # Errors
    ///
    /// As for [`Model::new`](crate::Model::new), if the data does not hold together.
    pub fn absolute_transforms(&self) -> Result<Vec<Mat4>> {
        let mut matrices: Vec<Mat4> = Vec::new();
        Pose::rest(&self.check()?.rig).all_absolute(&mut matrices);
        Ok(matrices)
    }

    /// Every triangle of the shown scene at rest, skinned and morphed, in the model's space and
    /// clockwise from the front. Invisible nodes are included, as collision meshes often are such.
    ///
    /// # Errors
    ///
    /// As for [`absolute_transforms`](Self::absolute_transforms), or
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory).
    pub fn triangles(&self) -> Result<Vec<[Vec3; 3]>> {
        let checked = self.check()?;
        let (pose, mut matrices) = (Pose::rest(&checked.rig), Matrices::default());
        pose.all_absolute(&mut matrices.nodes);
        let (mut triangles, mut positions) = (Vec::new(), Vec::new());
        for (node, mesh) in checked.shown_meshes(self) {
            let mesh_node =
                MeshNode::new(self, node, self.nodes[node].skin.map(|s| self.joints(s)));
            for primitive in self.meshes[mesh].primitives.iter().filter(|p| p.is_solid()) {
                let shape = CpuMesh::new(primitive)?;
                let posed = PosedPrimitive::new(&shape, &mesh_node, &pose, &mut matrices);
                let own = posed.positions(&mut positions);
                let count = mesh_node.instances.len().saturating_mul(shape.indices.len() / 3);
                triangles.try_reserve(count).map_err(|e| {
                    error!(OutOfMemory, "there is no memory for {count} triangles").caused_by(e)
                })?;
                for placement in posed.placements() {
                    let is_mirrored = placement.determinant() < 0.0;
                    triangles.extend(shape.indices.as_chunks().0.iter().map(|&[a, b, c]| {
                        let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
                        corners.map(|i| (placement * own[i as usize].extend(1.0)).truncate())
                    }));
                }
            }
        }
        Ok(triangles)
    }
}
