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
    /// The part's kind, or its serial number if it needs a draw of its own.
    pub geometry: u64,
    /// The key of the shader's binding, or 0.
    pub shader: u64,
    pub is_mirrored: bool,
    pub is_skinned: bool,
    /// Whether a material that is not blended has an opacity below 1.
    pub is_fading: bool,
    pub takes_decals: bool,
    pub depth_layer: u8,
}

/// Few keys differ in their switches alone, so those are left out.
impl Hash for GroupKey {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state
            .write_u64(self.material ^ self.geometry.rotate_left(21) ^ self.shader.rotate_left(42));
    }
}

/// A material and a kind of geometry. The first part that was drawn so stands for all the others.
#[derive(Clone)]
pub(super) struct Group {
    pub key: GroupKey,
    pub parts: (Rc<[ModelMeshPart]>, usize),
    pub materials: (Rc<[Material]>, usize),
    pub shader: Option<SurfaceShader>,
    /// The shader's values at the draw. A set's own groups have none.
    pub values: Option<Rc<DrawValues>>,
    /// Whether a vector with each copy's opacity and the start of its values comes before its pose.
    pub has_header: bool,
    /// What `cna_ModelLayout` holds, if its vertices are skinned or morphed.
    pub layout: Option<Vec3>,
    /// How many vectors each copy's pose takes.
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

    /// How its faces can hide each other, if both sides are blended.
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

    /// Whether it comes after the opaque surfaces, in the order of its depth.
    pub fn is_transparent(&self) -> bool {
        self.is_blended()
            || self.key.is_fading
            || self.is_transmissive()
            || self.reads_scene_depth()
    }

    /// Whether each copy's depth is drawn before its colour, so that only its nearest surface shows.
    pub fn fades_as_a_whole(&self) -> bool {
        self.key.is_fading && !self.is_transmissive()
    }

    pub fn is_lit(&self) -> bool {
        !self.material().unlit && self.part().has_normals
    }

    pub fn is_transmissive(&self) -> bool {
        self.material().transmission > 0.0 && self.is_lit()
    }

    /// Glass lets most of the light through.
    pub fn can_cast(&self) -> bool {
        self.part().is_solid() && self.material().transmission < 0.5 && !self.is_additive()
    }

    /// Whether its alpha decides where it has depth.
    pub fn is_cut_out(&self) -> bool {
        self.material().alpha_mode != AlphaMode::Opaque
    }

    /// Its shader, if that can change where it has depth.
    pub fn depth_shader(&self) -> Option<&SurfaceShader> {
        self.shader.as_ref().filter(|shader| self.is_cut_out() || shader.changes_depth())
    }

    /// Whether its depth follows from its positions and its matrices alone.
    pub fn is_plain(&self) -> bool {
        self.layout.is_none()
            && !self.is_cut_out()
            && self.depth_shader().is_none()
            && !self.key.is_fading
    }

    /// Groups that share this can share a draw of depth alone.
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

    /// When the shape of its shadow last changed, other than by its placement. A user's shader may change
    /// that in any frame, so for one this is `now`.
    pub fn shadow_revision(&self, now: u64) -> u64 {
        let alpha = self.material().base_color_map.as_ref().filter(|_| self.is_cut_out());
        if self.depth_shader().is_some() {
            now
        } else {
            alpha.map_or(0, |map| map.texture.0.revision.get())
        }
    }
}
