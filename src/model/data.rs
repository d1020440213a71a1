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

/// A model as plain data, which needs no device and can be sent to any thread. [`Model::new`](crate::Model::new)
/// validates and uploads it.
///
/// Items refer to each other by their indices in these lists, which are the same as in the glTF file. Each `extras`
/// field is the JSON text of the custom data that the file attaches to that item.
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
    /// The nodes of the transform hierarchy.
    pub nodes: Vec<NodeData>,
    /// The meshes, which nodes refer to.
    pub meshes: Vec<MeshData>,
    /// The materials, which primitives refer to.
    pub materials: Vec<MaterialData>,
    /// The skins, which nodes refer to.
    pub skins: Vec<SkinData>,
    /// The animations.
    pub clips: Vec<ClipData>,
    /// The cameras, which nodes refer to.
    pub cameras: Vec<CameraData>,
    /// The lights, which nodes refer to.
    pub lights: Vec<LightData>,
    /// The scenes, each a list of root nodes.
    pub scenes: Vec<SceneData>,
    /// The index of the active scene, which a `Model` draws. `None` is the first, or all nodes if there are no scenes.
    pub scene: Option<usize>,
    /// The names of the material variants that [`PrimitiveData::variant_materials`] refers to.
    pub variants: Vec<String>,
    /// The file's top-level `extras`, as JSON text.
    pub extras: Option<String>,
}

/// A node of the transform hierarchy: a joint, the transform of a mesh, camera or light, or an empty marker.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NodeData {
    /// The node's name.
    pub name: Option<String>,
    /// The indices of the child nodes. A node has at most one parent.
    pub children: Vec<usize>,
    /// The rest transform, relative to the parent.
    pub transform: NodeTransform,
    /// The index of the node's mesh.
    pub mesh: Option<usize>,
    /// The index of the skin that deforms the mesh. A skinned mesh ignores its own node's transform.
    pub skin: Option<usize>,
    /// The index of a camera, which looks down the node's −Z axis.
    pub camera: Option<usize>,
    /// The index of a light, which points down the node's −Z axis.
    pub light: Option<usize>,
    /// The rest morph weights. If this is empty, the mesh's are used.
    pub morph_weights: Vec<f32>,
    /// Instance transforms, relative to the node. If there are any, the mesh is drawn once for each.
    pub instances: Vec<Mat4>,
    /// Whether the node and its descendants are drawn; true by default.
    pub visible: bool,
    /// The node's glTF `extras`, as JSON text.
    pub extras: Option<String>,
    /// The matrix from `set_matrix`, which may contain a shear or a zero scale that `transform` cannot represent.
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
    /// The rest transform as a matrix.
    pub fn matrix(&self) -> Mat4 {
        self.exact_matrix().unwrap_or_else(|| self.transform.to_mat4())
    }

    /// Sets `transform` by decomposing a matrix. Any shear is preserved until `transform` is changed.
    pub fn set_matrix(&mut self, matrix: Mat4) {
        self.transform = decompose(matrix);
        self.exact = Some((self.transform, matrix));
    }

    pub(super) fn exact_matrix(&self) -> Option<Mat4> {
        self.exact.filter(|(transform, _)| *transform == self.transform).map(|(_, matrix)| matrix)
    }
}

/// A mesh: primitives that share a node's transform.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshData {
    /// The mesh's name.
    pub name: Option<String>,
    /// The primitives, each with one material.
    pub primitives: Vec<PrimitiveData>,
    /// The rest weights of the morph targets. Missing weights are 0.
    pub morph_weights: Vec<f32>,
    /// The names of the morph targets. The list may be shorter than the number of targets.
    pub morph_names: Vec<String>,
    /// The mesh's glTF `extras`, as JSON text.
    pub extras: Option<String>,
    /// The error from loading the mesh, which is reported only if the active scene uses it.
    pub(crate) fault: Option<Error>,
}

/// A skin: the joints and inverse bind matrices that deform a mesh.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SkinData {
    /// The skin's name.
    pub name: Option<String>,
    /// The node index of each joint.
    pub joints: Vec<usize>,
    /// For each joint, the transform from mesh space to joint space. If this is empty, all are the identity.
    pub inverse_bind_matrices: Vec<Mat4>,
    /// The skin's glTF `extras`, as JSON text.
    pub extras: Option<String>,
    pub(crate) fault: Option<Error>,
}

/// A glTF scene: a list of root nodes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneData {
    /// The scene's name.
    pub name: Option<String>,
    /// The indices of the root nodes, which are drawn with all their descendants.
    pub nodes: Vec<usize>,
    /// The scene's glTF `extras`, as JSON text.
    pub extras: Option<String>,
}

impl ModelData {
    /// A model of one primitive.
    pub fn from_shape(primitive: PrimitiveData, material: MaterialData) -> Self {
        let mut data = Self::default();
        data.add_shape(primitive, material);
        data
    }

    /// Adds a primitive with its material, as a new mesh on a new root node of the active scene. Returns the node's
    /// index.
    pub fn add_shape(&mut self, primitive: PrimitiveData, material: MaterialData) -> usize {
        let mesh = Some(self.meshes.len());
        let primitives = vec![PrimitiveData { material: Some(self.materials.len()), ..primitive }];
        self.materials.push(material);
        self.meshes.push(MeshData { primitives, ..MeshData::default() });
        self.attach(NodeData { mesh, ..NodeData::default() }, None)
    }

    /// Each node's transform to model space, in the rest pose.
    ///
    /// # Errors
    ///
    /// As for [`Model::new`](crate::Model::new), if the data is invalid.
    pub fn absolute_transforms(&self) -> Result<Vec<Mat4>> {
        let mut matrices: Vec<Mat4> = Vec::new();
        Pose::rest(&self.check()?.rig).all_absolute(&mut matrices);
        Ok(matrices)
    }

    /// All triangles of the active scene in the rest pose, in model space, with clockwise front faces.
    ///
    /// Skinning and morphing are applied. Invisible nodes are included, since collision meshes are often hidden.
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
            for primitive in self.meshes[mesh].primitives.iter().filter(|p| p.has_triangles()) {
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
