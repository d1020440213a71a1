//! The per-draw arguments of a batch.

use glam::{Mat4, Vec3};

use super::surface::SurfaceShader;
use super::tone::check_opacity;
use crate::error::{Result, ensure};
use crate::model::StyledModel;
use crate::model::handle::Model;
use crate::model::style::StyledView;

const MAX_DEPTH_LAYER: u8 = 15;

/// A reference to a [`Model`] or a [`StyledModel`]. Both convert to it with `Into`.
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

/// The world matrix and per-draw options of a model in a [`ModelBatch`](super::ModelBatch). A `Mat4` converts to
/// one with the default options.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ModelPlacement<'a> {
    pub(super) world: Mat4,
    pub(super) tint: Vec3,
    pub(super) opacity: f32,
    pub(super) order: i16,
    pub(super) depth_layer: u8,
    pub(super) casts_shadows: bool,
    /// `None` decides for each mesh.
    pub(super) takes_decals: Option<bool>,
    shader: Option<&'a SurfaceShader>,
    material_shaders: &'a [(usize, &'a SurfaceShader)],
}

impl<'a> ModelPlacement<'a> {
    /// A placement with this world matrix, whose last row is assumed to be (0, 0, 0, 1).
    #[inline]
    pub const fn new(world: Mat4) -> Self {
        Self {
            world,
            tint: Vec3::ONE,
            opacity: 1.0,
            order: 0,
            depth_layer: 0,
            casts_shadows: true,
            takes_decals: None,
            shader: None,
            material_shaders: &[],
        }
    }

    /// A linear colour that multiplies every base colour; white by default. Draws that differ only in tint, world
    /// matrix and pose are instances of one draw call.
    pub const fn with_tint(self, tint: Vec3) -> Self {
        Self { tint, ..self }
    }

    /// Fades the model, from 0 (invisible) to 1, the default.
    ///
    /// Only the nearest surface of its opaque parts is visible, and their shadow fades too. Draws that differ in
    /// opacity are still one draw call if the model has one material.
    pub const fn with_opacity(self, opacity: f32) -> Self {
        Self { opacity, ..self }
    }

    /// The sort order of the model's blended and fading parts; 0 by default. A higher order is drawn over a lower
    /// one, whatever their depths, and equal orders are sorted from back to front.
    #[doc(alias("render_order", "sorting_layer"))]
    pub const fn with_order(self, order: i16) -> Self {
        Self { order, ..self }
    }

    /// A depth offset for a coplanar mesh, such as a road marking, from 0 to 15; 0 by default. The higher layer is
    /// visible, with no z-fighting.
    #[doc(alias("depth_bias", "polygon_offset", "coplanar"))]
    pub const fn with_depth_layer(self, depth_layer: u8) -> Self {
        Self { depth_layer, ..self }
    }

    /// Whether the model receives decals. By default each mesh does, unless it is skinned, morphed or animated by
    /// one of the model's clips.
    pub const fn with_decals(self, takes_decals: bool) -> Self {
        Self { takes_decals: Some(takes_decals), ..self }
    }

    /// Whether the model casts shadows; true by default. It receives them either way.
    pub const fn with_shadows(self, casts_shadows: bool) -> Self {
        Self { casts_shadows, ..self }
    }

    /// Applies a surface shader to all of the model's materials.
    pub const fn with_shader(self, shader: &'a SurfaceShader) -> Self {
        Self { shader: Some(shader), ..self }
    }

    /// Applies surface shaders to individual materials, by their indices in [`Model::materials`]. These take
    /// precedence over [`with_shader`](Self::with_shader).
    pub const fn with_material_shaders(
        self,
        material_shaders: &'a [(usize, &'a SurfaceShader)],
    ) -> Self {
        Self { material_shaders, ..self }
    }

    #[inline]
    pub(super) fn check(&self, model: StyledView<'_>) -> Result<()> {
        let Self { opacity, depth_layer, .. } = *self;
        check_opacity(opacity)?;
        ensure!(
            depth_layer <= MAX_DEPTH_LAYER,
            OutOfRange,
            "a depth layer of {depth_layer} is over the limit of {MAX_DEPTH_LAYER}"
        );
        for &(index, _) in self.material_shaders {
            let material_count = model.model.materials.len();
            ensure!(
                index < material_count,
                OutOfRange,
                "there is no material {index}; the model has {material_count}"
            );
        }
        Ok(())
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
