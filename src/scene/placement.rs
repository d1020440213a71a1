//! What one draw of a batch is given.

use glam::{Mat4, Vec3};

use super::surface::SurfaceShader;
use crate::model::StyledModel;
use crate::model::handle::Model;
use crate::model::style::StyledView;

/// A [`Model`] or a [`StyledModel`]. It comes from a reference to either.
#[derive(Clone, Copy)]
pub struct AnyModel<'a>(pub(super) StyledView<'a>);

impl<'a> From<&'a Model> for AnyModel<'a> {
    #[inline]
    fn from(model: &'a Model) -> Self {
        Self(model.view())
    }
}

impl<'a> From<&'a StyledModel> for AnyModel<'a> {
    #[inline]
    fn from(model: &'a StyledModel) -> Self {
        Self(model.view())
    }
}

impl std::fmt::Debug for AnyModel<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AnyModel")
            .field("meshes", &self.0.model.meshes.len())
            .finish_non_exhaustive()
    }
}

/// Where and how a [`ModelBatch`](super::ModelBatch) draws a model. A world matrix alone converts to
/// one.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ModelPlacement<'a> {
    pub(super) world: Mat4,
    pub(super) tint: Vec3,
    pub(super) casts_shadows: bool,
    shader: Option<&'a SurfaceShader>,
    pub(super) material_shaders: &'a [(usize, &'a SurfaceShader)],
}

impl<'a> ModelPlacement<'a> {
    /// `world` goes from the model to the world. Its last row is taken to be (0, 0, 0, 1).
    #[inline]
    pub const fn new(world: Mat4) -> Self {
        Self { world, tint: Vec3::ONE, casts_shadows: true, shader: None, material_shaders: &[] }
    }

    /// Multiplies every base colour by a linear one. Copies that differ only in this and in their
    /// place and pose are still one draw.
    pub const fn with_tint(self, tint: Vec3) -> Self {
        Self { tint, ..self }
    }

    /// Whether it casts shadows, as it does by default. It receives them either way.
    pub const fn with_shadows(self, casts_shadows: bool) -> Self {
        Self { casts_shadows, ..self }
    }

    /// Has a shader change all of its materials.
    pub const fn with_shader(self, shader: &'a SurfaceShader) -> Self {
        Self { shader: Some(shader), ..self }
    }

    /// Has shaders change single materials, by their indices in [`Model::materials`].
    pub const fn with_material_shaders(
        self,
        material_shaders: &'a [(usize, &'a SurfaceShader)],
    ) -> Self {
        Self { material_shaders, ..self }
    }

    #[inline]
    pub(super) fn shader_for(&self, material: usize) -> Option<&'a SurfaceShader> {
        self.material_shaders
            .iter()
            .find(|pair| pair.0 == material)
            .map(|pair| pair.1)
            .or(self.shader)
    }
}

impl From<Mat4> for ModelPlacement<'_> {
    #[inline]
    fn from(world: Mat4) -> Self {
        Self::new(world)
    }
}
