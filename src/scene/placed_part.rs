//! Splits one draw of a model into instances of its parts, each with its world matrix and bounds.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat3A, Mat4, Vec3A, Vec4};

use super::frustum::Aabb;
use super::group::{Group, GroupKey};
use super::light::Light;
use super::placement::ModelPlacement;
use super::surface::{Binding, SurfaceShader};
use crate::error::{Error, Result, ensure};
use crate::graphics::{
    Vertex, VertexDeclaration, VertexElement, VertexElementFormat::Vector4,
    VertexElementUsage::TextureCoordinate,
};
use crate::model::deformation::{Matrices, PosedPrimitive};
use crate::model::pose::Pose;
use crate::model::style::StyledView;
use crate::model::{ModelMeshPart, label};

/// Small enough that a float represents any index exactly. It is about 200,000 poses of 24 joints.
const MAX_POSE_VECTORS: usize = 14 << 20;

/// The per-instance attributes of `shaders/scene/place.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Instance {
    pub rows: [Vec4; 3],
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
        let [x, y, z] = self.rows.map(Vec3A::from_vec4);
        Mat3A::from_cols(x, y, z).transpose()
    }

    /// The start of the instance's pose in the queue's vectors.
    pub fn pose_start(&self) -> usize {
        self.tint_and_pose.w as usize
    }

    pub fn with_pose_start(mut self, start: usize) -> Self {
        self.tint_and_pose.w = start as f32;
        self
    }

    /// The first of a part's two instances, which draws its back faces, or only its depth if it is fading.
    pub fn first_half(mut self) -> Self {
        self.tint_and_pose.w = -1.0 - self.tint_and_pose.w;
        self
    }
}

/// The vector that precedes a pose, in the layout of `cna_Header`.
pub(super) fn header(opacity: f32, binding: Binding) -> Vec4 {
    Vec4::new(opacity, binding.values_start as f32, 0.0, 0.0)
}

#[inline]
pub(super) fn check_pose_count(vectors: &[Vec4]) -> Result<()> {
    ensure!(
        vectors.len() <= MAX_POSE_VECTORS,
        OutOfRange,
        "the batch's poses, ribbons and shader values are over the limit of the equivalent of {} joints",
        MAX_POSE_VECTORS / 3
    );
    Ok(())
}

/// One instance of a part.
pub(super) struct PlacedPart<'a> {
    pub part: &'a ModelMeshPart,
    pub key: GroupKey,
    pub instance: Instance,
    pub aabb: Aabb,
    /// Empty unless the part is deformed.
    pub pose: &'a [Vec4],
    model: StyledView<'a>,
    parts: (&'a Rc<[ModelMeshPart]>, usize),
    material: usize,
    has_header: bool,
    shader: Option<&'a SurfaceShader>,
    posed: &'a PosedPrimitive<'a>,
}

impl PlacedPart<'_> {
    /// Validates the material, and creates a group with this part as its representative.
    #[inline(never)]
    pub fn group(&self) -> Result<Group> {
        let (list, place) = self.model.material_at(self.material);
        list[place]
            .check()
            .map_err(|e| e.about(label("material", self.material, &list[place].name)))?;
        Ok(Group {
            key: self.key,
            parts: (self.parts.0.clone(), self.parts.1),
            materials: (list.clone(), place),
            shader: self.shader.cloned(),
            values: self.shader.map(SurfaceShader::draw_values),
            has_header: self.has_header,
            layout: self.posed.is_deformed().then(|| self.part.layout(self.posed, 0)),
            pose_length: self.pose.len(),
        })
    }
}

/// A validated draw of a model.
#[derive(Clone, Copy)]
pub(super) struct PlacedModel<'a> {
    model: StyledView<'a>,
    pose: &'a Pose,
    pub placement: &'a ModelPlacement<'a>,
}

impl<'a> PlacedModel<'a> {
    /// Writes the pose's absolute transforms to `matrices`, where the other methods expect them.
    #[inline]
    pub fn new(
        model: StyledView<'a>,
        pose: &'a Pose,
        placement: &'a ModelPlacement<'a>,
        matrices: &mut Matrices,
    ) -> Result<Self> {
        pose.check_rig(&model.model.rig, "the model and the pose")?;
        placement.check(model)?;
        pose.all_absolute(&mut matrices.nodes);
        Ok(Self { model, pose, placement })
    }

    #[inline]
    pub fn for_each_light(
        self,
        matrices: &Matrices,
        mut visit: impl FnMut(Light) -> Result<()>,
    ) -> Result<()> {
        let StyledView { model, style } = self.model;
        model.placed_lights.iter().filter(|(node, _)| style.shows(*node)).try_for_each(
            |&(node, index)| {
                let data = &model.lights[index];
                visit(Light::from_data(data, self.placement.world * matrices.nodes[node]))
                    .map_err(|e: Error| e.about(label("the model's light", index, &data.name)))
            },
        )
    }

    /// Appends headers and poses to `vectors`, and also shader values if `batch` is given.
    #[inline(always)]
    pub fn for_each_part(
        self,
        matrices: &mut Matrices,
        (batch, vectors): (Option<u64>, &mut Vec<Vec4>),
        mut visit: impl FnMut(&PlacedPart<'_>) -> Result<()>,
    ) -> Result<()> {
        let Self { model, pose, placement } = self;
        if placement.opacity == 0.0 {
            return Ok(());
        }
        let tint = placement.tint * model.style.tint;
        for (_, mesh) in model.meshes() {
            for (number, part) in mesh.parts().iter().enumerate() {
                let posed = &PosedPrimitive::new(&part.cpu_mesh, &mesh.mesh_node, pose, matrices);
                let material = part.material_in(model.style.variant);
                let (digest, shader) =
                    (model.material_digest(material), placement.shader_for(material));
                let is_fading = placement.opacity < 1.0 && !digest.is_blended;
                let binding = shader.map_or_else(Binding::default, |shader| match batch {
                    Some(batch) => shader.bind(batch, vectors),
                    None => Binding { key: shader.address() as u64, values_start: 0 },
                });
                let has_header = is_fading
                    || digest.is_blended
                    || shader.is_some_and(SurfaceShader::has_instance_values);
                if has_header {
                    vectors.push(header(placement.opacity, binding));
                }
                let start = vectors.len();
                if posed.is_deformed() {
                    posed.append_to(vectors);
                }
                check_pose_count(vectors)?;
                let is_apart = posed.is_deformed() || digest.blends_both_sides;
                let takes_decals =
                    placement.takes_decals.unwrap_or(!posed.is_deformed() && !mesh.is_animated);
                let bounds = Aabb::from(posed.loose_bounds());
                for own in posed.placements() {
                    let world: Mat4 = placement.world * own;
                    let mut aabb = bounds.transformed(&world);
                    if let Some(shader) = shader {
                        aabb.half += shader.reach_for(2.0 * aabb.half.length());
                    }
                    ensure!(
                        (aabb.center + aabb.half + tint.element_sum()).is_finite(),
                        InvalidArgument,
                        "the tint {tint}, the world matrix {} or the pose of node {} is not finite",
                        placement.world,
                        mesh.node()
                    );
                    let key = GroupKey {
                        material: digest.hash,
                        geometry: if is_apart { part.mesh().serial } else { part.kind },
                        shader: binding.key,
                        is_fading,
                        takes_decals,
                        depth_layer: placement.depth_layer,
                        is_mirrored: Mat3A::from_mat4(world).determinant() < 0.0,
                        is_skinned: !posed.bones.is_empty(),
                    };
                    let Mat4 { x_axis, y_axis, z_axis, .. } = world.transpose();
                    let instance = Instance {
                        rows: [x_axis, y_axis, z_axis],
                        tint_and_pose: tint.extend(start as f32),
                    };
                    let (pose, parts) = (&vectors[start..], (&mesh.parts, number));
                    visit(&PlacedPart {
                        part,
                        key,
                        instance,
                        aabb,
                        pose,
                        model,
                        parts,
                        material,
                        has_header,
                        shader,
                        posed,
                    })?;
                }
            }
        }
        Ok(())
    }
}
