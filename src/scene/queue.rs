//! What has been drawn into a batch, gathered into groups that can each be one draw.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{Mat4, Vec3, Vec4};

use super::camera::Extent;
use super::placement::ModelPlacement;
use super::surface::SurfaceShader;
use crate::error::{Result, ensure};
use crate::graphics::{
    Vertex, VertexDeclaration, VertexElement, VertexElementFormat::Vector4,
    VertexElementUsage::TextureCoordinate,
};
use crate::math::bounds::BoundingBox;
use crate::model::pose::Pose;
use crate::model::posing::{Matrices, Posed};
use crate::model::style::View;
use crate::model::{AlphaMode, Material, ModelMeshPart, label};

/// A float holds the number of any of them exactly. That is some 200,000 poses of 24 joints.
const MAX_POSE_VECTORS: usize = 14 << 20;
const MAX_ITEMS: usize = 1 << 22;

/// The inputs of `shaders/scene/place.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Instance {
    rows: [Vec4; 3],
    tint_and_pose: Vec4,
}

impl Vertex for Instance {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[
        VertexElement::new(0, Vector4, TextureCoordinate(4)),
        VertexElement::new(16, Vector4, TextureCoordinate(5)),
        VertexElement::new(32, Vector4, TextureCoordinate(6)),
        VertexElement::new(48, Vector4, TextureCoordinate(7)),
    ])
    .with_instance_frequency(1);
}

/// One copy of a part.
pub(super) struct Item {
    pub instance: Instance,
    pub extent: Extent,
}

/// The copies that share a part and all its state.
pub(super) struct Group {
    parts: (Rc<[ModelMeshPart]>, usize),
    materials: (Rc<[Material]>, usize),
    pub shader: Option<SurfaceShader>,
    pub is_mirrored: bool,
    pub casts_shadows: bool,
    /// What `cna_ModelLayout` holds, if its vertices are skinned or morphed.
    pub layout: Option<Vec3>,
    /// Counts the materials in the order in which they were first seen.
    pub material_number: usize,
    pub items: Vec<Item>,
}

impl Group {
    pub fn part(&self) -> &ModelMeshPart {
        &self.parts.0[self.parts.1]
    }

    pub fn material(&self) -> &Material {
        &self.materials.0[self.materials.1]
    }

    pub fn is_blended(&self) -> bool {
        self.material().alpha_mode == AlphaMode::Blend
    }

    pub fn is_lit(&self) -> bool {
        !self.material().unlit && self.part().has_normals
    }

    pub fn is_transmissive(&self) -> bool {
        self.material().transmission > 0.0 && self.is_lit()
    }
}

/// The addresses of a part, a material and a shader, and then a group's three switches. Each group
/// holds what its addresses point at.
type Key = ([usize; 3], [bool; 3]);

#[derive(Default)]
pub(super) struct Queue {
    pub groups: Vec<Group>,
    /// The poses, and after them what the lights add.
    pub vectors: Vec<Vec4>,
    pub matrices: Matrices,
    numbers: HashMap<Key, usize>,
    material_numbers: HashMap<usize, usize>,
    /// The groups that the draw under way has added to, once for each item.
    added: Vec<usize>,
    item_count: usize,
    spare_items: Vec<Vec<Item>>,
}

impl Queue {
    pub fn clear(&mut self) {
        // The next frame's first group gets the room that this one's had.
        for Group { mut items, .. } in self.groups.drain(..).rev() {
            items.clear();
            self.spare_items.push(items);
        }
        self.vectors.clear();
        self.numbers.clear();
        self.material_numbers.clear();
        self.item_count = 0;
    }

    /// `matrices` has the nodes of `pose`. A refused draw adds nothing.
    #[inline]
    pub fn push(
        &mut self,
        model: View<'_>,
        pose: &Pose,
        placement: &ModelPlacement<'_>,
    ) -> Result<()> {
        let vector_count = self.vectors.len();
        self.added.clear();
        let outcome = self.push_parts(model, pose, placement);
        if outcome.is_ok() {
            self.item_count += self.added.len();
        } else {
            self.vectors.truncate(vector_count);
            self.added.iter().for_each(|&group| _ = self.groups[group].items.pop());
        }
        outcome
    }

    #[inline]
    fn push_parts(
        &mut self,
        model: View<'_>,
        pose: &Pose,
        placement: &ModelPlacement<'_>,
    ) -> Result<()> {
        let tint = placement.tint * model.style.tint;
        for (_, mesh) in model.meshes() {
            for (number, part) in mesh.parts().iter().enumerate() {
                let posed = Posed::new(&part.shape, &mesh.anchor, pose, &mut self.matrices);
                let tint_and_pose = tint.extend(self.vectors.len() as f32);
                posed.append_to(&mut self.vectors);
                ensure!(
                    self.vectors.len() <= MAX_POSE_VECTORS,
                    OutOfRange,
                    "the batch's poses are past the limit of {} joints",
                    MAX_POSE_VECTORS / 3
                );
                let index = part.material_in(model.style.variant);
                let ((list, place), shader) = (model.material(part), placement.shader_for(index));
                let (bounds, is_skinned) = (posed.rough_bounds(), !posed.bones.is_empty());
                for own in posed.placements() {
                    let world: Mat4 = placement.world * own;
                    let extent = extent_of(bounds, world, shader);
                    ensure!(
                        (extent.center + extent.half + tint.element_sum()).is_finite(),
                        InvalidArgument,
                        "with its pose, the tint {tint} and the world matrix {}, node {} is not finite",
                        placement.world,
                        mesh.node()
                    );
                    let rows = world.transpose();
                    let is_mirrored = glam::Mat3A::from_mat4(world).determinant() < 0.0;
                    let addresses = [
                        address(part),
                        address(&list[place]),
                        shader.map_or(0, SurfaceShader::address),
                    ];
                    let key: Key = (addresses, [is_mirrored, is_skinned, placement.casts_shadows]);
                    let group = match self.numbers.get(&key) {
                        Some(&group) => group,
                        None => {
                            let (material, next) = (&list[place], self.material_numbers.len());
                            material
                                .check()
                                .map_err(|e| e.about(label("material", index, &material.name)))?;
                            self.groups.push(Group {
                                parts: (mesh.parts.clone(), number),
                                materials: (list.clone(), place),
                                shader: shader.cloned(),
                                is_mirrored,
                                // Glass lets most of the light through.
                                casts_shadows: placement.casts_shadows
                                    && part.is_solid()
                                    && material.transmission < 0.5,
                                layout: posed.is_deformed().then(|| part.layout(&posed, 0)),
                                material_number: *self
                                    .material_numbers
                                    .entry(addresses[1])
                                    .or_insert(next),
                                items: self.spare_items.pop().unwrap_or_default(),
                            });
                            *self.numbers.entry(key).or_insert(self.groups.len() - 1)
                        }
                    };
                    let has_room = self.item_count + self.added.len() < MAX_ITEMS;
                    ensure!(
                        has_room,
                        OutOfRange,
                        "the batch's primitives are past the limit of {MAX_ITEMS}"
                    );
                    let instance =
                        Instance { rows: [rows.x_axis, rows.y_axis, rows.z_axis], tint_and_pose };
                    self.groups[group].items.push(Item { instance, extent });
                    self.added.push(group);
                }
            }
        }
        Ok(())
    }

    /// Around all that casts a shadow.
    pub fn casters(&self) -> BoundingBox {
        let items =
            self.groups.iter().filter(|group| group.casts_shadows).flat_map(|group| &group.items);
        let corners = items
            .map(|Item { extent, .. }| (extent.center - extent.half, extent.center + extent.half));
        let all = corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        all.map(|(min, max)| BoundingBox { min: min.into(), max: max.into() }).unwrap_or_default()
    }
}

fn address<T>(value: &T) -> usize {
    std::ptr::from_ref(value).addr()
}

#[inline]
fn extent_of(bounds: BoundingBox, world: Mat4, shader: Option<&SurfaceShader>) -> Extent {
    let bounds = bounds.transformed(world);
    let reach = shader.map_or(0.0, |shader| shader.reach_for(bounds.size().length()));
    Extent { center: bounds.center().into(), half: (bounds.size() / 2.0 + reach).into() }
}
