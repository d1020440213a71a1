//! The state that the meshes of one multi-draw share.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use glam::Vec3;

use super::surface::SurfaceShader;
use crate::effects::DrawValues;
use crate::graphics::digest;
use crate::model::triangle_order::Sides;
use crate::model::{AlphaMode, Material, ModelMeshPart};

/// Parts with equal keys are in one group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct GroupKey {
    /// The material's digest.
    pub material: u64,
    /// The part's `kind`, or its serial number if it needs a draw of its own.
    pub geometry: u64,
    /// The key of the shader's binding, or 0 with no shader.
    pub shader: u64,
    pub is_mirrored: bool,
    pub is_skinned: bool,
    /// Whether the opacity is below 1 and the material is not blended.
    pub is_fading: bool,
    pub takes_decals: bool,
    pub depth_layer: u8,
}

/// Few keys differ only in their flags, so the hash omits those.
impl Hash for GroupKey {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state
            .write_u64(self.material ^ self.geometry.rotate_left(21) ^ self.shader.rotate_left(42));
    }
}

/// A material and a vertex format. The first part drawn with this key represents all the others.
#[derive(Clone)]
pub(super) struct Group {
    pub key: GroupKey,
    pub parts: (Rc<[ModelMeshPart]>, usize),
    pub materials: (Rc<[Material]>, usize),
    pub shader: Option<SurfaceShader>,
    /// The shader's values at the time of the draw. The groups stored in a set have none.
    pub values: Option<Rc<DrawValues>>,
    /// Whether each instance's pose is preceded by a header, with its opacity and the start of its shader values.
    pub has_header: bool,
    /// The value of `cna_ModelLayout`, if the vertices are skinned or morphed.
    pub layout: Option<Vec3>,
    /// The number of vectors in each instance's pose.
    pub pose_length: usize,
}

impl Group {
    #[inline]
    pub fn part(&self) -> &ModelMeshPart {
        &self.parts.0[self.parts.1]
    }

    #[inline]
    pub fn material(&self) -> &Material {
        &self.materials.0[self.materials.1]
    }

    pub fn moves_vertices(&self) -> bool {
        self.shader.as_ref().is_some_and(SurfaceShader::moves_vertices)
    }

    /// How the part can overlap itself, if it is alpha-blended and double-sided.
    pub fn blended_sides(&self) -> Option<&Sides> {
        let material = self.material();
        (material.alpha_mode == AlphaMode::Blend && material.double_sided)
            .then(|| self.part().sides())
    }

    pub fn is_blended(&self) -> bool {
        self.material().alpha_mode.is_blended()
    }

    pub fn is_additive(&self) -> bool {
        self.material().alpha_mode == AlphaMode::Additive
    }

    pub fn reads_scene_depth(&self) -> bool {
        self.shader.as_ref().is_some_and(SurfaceShader::reads_scene_depth)
    }

    /// Whether the group is drawn after the opaque surfaces, sorted by depth.
    pub fn is_transparent(&self) -> bool {
        self.is_blended()
            || self.key.is_fading
            || self.is_transmissive()
            || self.reads_scene_depth()
    }

    /// Whether each instance's depth is drawn before its colour, so that only its nearest surface is visible.
    pub fn fades_as_a_whole(&self) -> bool {
        self.key.is_fading && !self.is_transmissive()
    }

    pub fn is_lit(&self) -> bool {
        !self.material().unlit && self.part().has_normals
    }

    pub fn is_transmissive(&self) -> bool {
        self.material().transmission > 0.0 && self.is_lit()
    }

    /// Whether the group can cast shadows. Glass does not, since it transmits most of the light.
    pub fn can_cast(&self) -> bool {
        self.part().has_triangles() && self.material().transmission < 0.5 && !self.is_additive()
    }

    /// Whether a depth-only pass must alpha-test the group.
    pub fn is_cut_out(&self) -> bool {
        self.material().alpha_mode != AlphaMode::Opaque
    }

    /// The surface shader, if it can affect depth or coverage.
    pub fn depth_shader(&self) -> Option<&SurfaceShader> {
        self.shader.as_ref().filter(|shader| self.is_cut_out() || shader.changes_depth())
    }

    /// Whether the group's depth depends only on its positions and world matrices.
    pub fn is_plain(&self) -> bool {
        self.layout.is_none()
            && !self.is_cut_out()
            && self.depth_shader().is_none()
            && !self.key.is_fading
    }

    /// Groups with equal digests can share a depth-only draw.
    pub fn depth_digest(&self) -> u64 {
        let GroupKey { material, geometry, shader, is_skinned, .. } = self.key;
        let (part, is_dithered) = (self.part(), self.fades_as_a_whole());
        if self.is_cut_out() || self.depth_shader().is_some() {
            digest((material, geometry, shader, is_skinned, is_dithered))
        } else if self.layout.is_some() {
            digest((geometry, is_skinned, is_dithered))
        } else {
            digest((Rc::as_ptr(part.mesh().arena()), part.primitive_type(), is_dithered))
        }
    }

    /// The revision at which the shadow's shape last changed, placement apart. A user's shader may change the shape
    /// in any frame, so with one this returns `now`.
    pub fn shadow_revision(&self, now: u64) -> u64 {
        let alpha = self.material().base_color_map.as_ref().filter(|_| self.is_cut_out());
        if self.depth_shader().is_some() {
            now
        } else {
            alpha.map_or(0, |map| map.texture.0.revision.get())
        }
    }
}
