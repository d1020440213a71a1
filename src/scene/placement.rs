//! What one draw of a batch is given.

use glam::{Mat4, Vec3};

use super::surface::SurfaceShader;
use super::tone::check_opacity;
use crate::error::{Result, ensure};
use crate::model::StyledModel;
use crate::model::handle::Model;
use crate::model::style::StyledView;

const MAX_DEPTH_LAYER: u8 = 15;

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
    pub(super) opacity: f32,
    pub(super) order: i16,
    pub(super) depth_layer: u8,
    pub(super) casts_shadows: bool,
    /// `None` leaves it to each mesh.
    pub(super) takes_decals: Option<bool>,
    shader: Option<&'a SurfaceShader>,
    material_shaders: &'a [(usize, &'a SurfaceShader)],
}

impl<'a> ModelPlacement<'a> {
    /// `world` goes from the model to the world. Its last row is taken to be (0, 0, 0, 1).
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

    /// Multiplies every base colour by a linear one. Copies that differ only in this and in their
    /// place and pose are still one draw.
    pub const fn with_tint(self, tint: Vec3) -> Self {
        Self { tint, ..self }
    }

    /// Fades it, from 1, the default, to 0. Of its opaque parts only the nearest surface shows, and their
    /// shadow fades too. Copies that differ in this are still one draw if the model has one material.
    pub const fn with_opacity(self, opacity: f32) -> Self {
        Self { opacity, ..self }
    }

    /// Where its blended and fading parts come among all that is blended. A higher order is painted over
    /// a lower one, whatever their depths, and equal ones are sorted far to near. The default is 0.
    #[doc(alias("render_order", "sorting_layer"))]
    pub const fn with_order(self, order: i16) -> Self {
        Self { order, ..self }
    }

    /// For a mesh that lies in the plane of another, such as a road marking. The higher layer shows,
    /// with no flicker. The default is 0, and the most is 15.
    #[doc(alias("depth_bias", "polygon_offset", "coplanar"))]
    pub const fn with_depth_layer(self, depth_layer: u8) -> Self {
        Self { depth_layer, ..self }
    }

    /// Whether decals are painted onto it. By default they are, but for its meshes that are skinned, morphed or moved by
    /// one of the model's clips.
    pub const fn with_decals(self, takes_decals: bool) -> Self {
        Self { takes_decals: Some(takes_decals), ..self }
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
    pub(super) fn check(&self, model: StyledView<'_>) -> Result<()> {
        let Self { opacity, depth_layer, .. } = *self;
        check_opacity(opacity)?;
        ensure!(
            depth_layer <= MAX_DEPTH_LAYER,
            OutOfRange,
            "a depth layer of {depth_layer} is past the limit of {MAX_DEPTH_LAYER}"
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
