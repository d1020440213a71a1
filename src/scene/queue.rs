//! What has been drawn into a batch, gathered into groups that can each be one draw.

use std::ops::Range;
use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{Mat3A, Mat4, Vec3, Vec4};

use super::frustum::Aabb;
use super::placement::ModelPlacement;
use super::surface::SurfaceShader;
use crate::error::{Result, ensure};
use crate::graphics::{
    Vertex, VertexDeclaration, VertexElement, VertexElementFormat::Vector4,
    VertexElementUsage::TextureCoordinate,
};
use crate::math::bounds::BoundingBox;
use crate::model::deformation::{Matrices, PosedPrimitive};
use crate::model::pose::Pose;
use crate::model::style::StyledView;
use crate::model::triangle_order::Sides;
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

impl Instance {
    /// The world matrix without its translation.
    pub fn linear(&self) -> Mat3A {
        let [x, y, z] = self.rows.map(glam::Vec3A::from_vec4);
        Mat3A::from_cols(x, y, z).transpose()
    }

    /// Where its pose starts in the queue's vectors.
    pub fn pose_start(&self) -> usize {
        self.tint_and_pose.w as usize
    }

    /// The same, of which a shader with `CNA_HALVES` draws the back faces and not the front ones.
    pub fn back_half(mut self) -> Self {
        self.tint_and_pose.w = -1.0 - self.tint_and_pose.w;
        self
    }
}

/// One copy of a part.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub instance: Instance,
    pub aabb: Aabb,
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
    /// Its places in the queue's items, once they are gathered. Until then only the length holds.
    pub items: Range<usize>,
}

impl Group {
    pub fn moves_vertices(&self) -> bool {
        self.shader.as_ref().is_some_and(SurfaceShader::moves_vertices)
    }

    /// How its faces can hide each other, if both sides are blended.
    pub fn blended_sides(&self) -> Option<&Sides> {
        (self.is_blended() && self.material().double_sided).then(|| self.part().sides())
    }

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
    /// In the order of the draws, and once they are gathered in that of the groups.
    pub items: Vec<Item>,
    /// The group of each item, in the order of the draws.
    owners: Vec<u32>,
    spare_items: Vec<Item>,
}

impl Queue {
    pub fn clear(&mut self) {
        self.groups.clear();
        self.vectors.clear();
        self.numbers.clear();
        self.material_numbers.clear();
        self.items.clear();
        self.owners.clear();
    }

    /// The bytes that its longest lists use, and those that they have room for.
    pub fn bytes(&self) -> [usize; 2] {
        fn of<T>(list: &Vec<T>) -> [usize; 2] {
            [list.len(), list.capacity()].map(|count| count * size_of::<T>())
        }
        let lists = [of(&self.items), of(&self.groups), of(&self.vectors)];
        [0, 1].map(|kind| lists.iter().map(|bytes| bytes[kind]).sum())
    }

    /// Puts each group's items together, after the last draw.
    pub fn gather(&mut self) {
        let is_gathered = self.owners.is_sorted();
        let mut start = 0;
        for group in &mut self.groups {
            let count = group.items.len();
            group.items = start..start + if is_gathered { count } else { 0 };
            start += count;
        }
        if !is_gathered {
            self.spare_items.resize(self.items.len(), self.items[0]);
            for (item, &owner) in self.items.iter().zip(&self.owners) {
                let end = &mut self.groups[owner as usize].items.end;
                self.spare_items[*end] = *item;
                *end += 1;
            }
            std::mem::swap(&mut self.items, &mut self.spare_items);
        }
    }

    #[inline]
    pub fn items_of(&self, group: &Group) -> &[Item] {
        &self.items[group.items.clone()]
    }

    /// `matrices` has the nodes of `pose`. A refused draw adds nothing.
    #[inline]
    pub fn push(
        &mut self,
        model: StyledView<'_>,
        pose: &Pose,
        placement: &ModelPlacement<'_>,
    ) -> Result<()> {
        let (vector_count, item_count) = (self.vectors.len(), self.items.len());
        let outcome = self.push_parts(model, pose, placement);
        if outcome.is_err() {
            self.vectors.truncate(vector_count);
            self.items.truncate(item_count);
            self.owners
                .drain(item_count..)
                .for_each(|owner| self.groups[owner as usize].items.end -= 1);
        }
        outcome
    }

    #[inline]
    fn push_parts(
        &mut self,
        model: StyledView<'_>,
        pose: &Pose,
        placement: &ModelPlacement<'_>,
    ) -> Result<()> {
        let tint = placement.tint * model.style.tint;
        for (_, mesh) in model.meshes() {
            for (number, part) in mesh.parts().iter().enumerate() {
                let posed =
                    PosedPrimitive::new(&part.cpu_mesh, &mesh.mesh_node, pose, &mut self.matrices);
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
                let (bounds, is_skinned) = (posed.loose_bounds(), !posed.bones.is_empty());
                for own in posed.placements() {
                    let world: Mat4 = placement.world * own;
                    let aabb = extent_of(bounds, world, shader);
                    ensure!(
                        (aabb.center + aabb.half + tint.element_sum()).is_finite(),
                        InvalidArgument,
                        "with its pose, the tint {tint} and the world matrix {}, node {} is not finite",
                        placement.world,
                        mesh.node()
                    );
                    let rows = world.transpose();
                    let is_mirrored = Mat3A::from_mat4(world).determinant() < 0.0;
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
                                items: 0..0,
                            });
                            *self.numbers.entry(key).or_insert(self.groups.len() - 1)
                        }
                    };
                    ensure!(
                        self.items.len() < MAX_ITEMS,
                        OutOfRange,
                        "the batch's primitives are past the limit of {MAX_ITEMS}"
                    );
                    let instance =
                        Instance { rows: [rows.x_axis, rows.y_axis, rows.z_axis], tint_and_pose };
                    self.items.push(Item { instance, aabb });
                    self.owners.push(group as u32);
                    self.groups[group].items.end += 1;
                }
            }
        }
        Ok(())
    }
}

fn address<T>(value: &T) -> usize {
    std::ptr::from_ref(value).addr()
}

#[inline]
fn extent_of(bounds: BoundingBox, world: Mat4, shader: Option<&SurfaceShader>) -> Aabb {
    let bounds = bounds.transformed(world);
    let reach = shader.map_or(0.0, |shader| shader.reach_for(bounds.size().length()));
    Aabb { center: bounds.center().into(), half: (bounds.size() / 2.0 + reach).into() }
}
