//! The pose data that an effect needs to draw one part of a model.

use glam::{Mat4, Vec3};

use super::{Parameters, SamplerState, Texture2D};
use crate::error::Result;

/// `shaders/cna/model.glsl` describes the layout and the two textures.
#[derive(Clone, Copy)]
pub(crate) struct PartPose<'a> {
    /// The transform from the skinned and morphed part to model space.
    pub placement: Mat4,
    pub layout: Vec3,
    /// The pose texture, and the mesh's data texture.
    pub textures: [&'a Texture2D; 2],
    /// Whether the data texture is in use.
    #[cfg_attr(not(feature = "gltf"), allow(dead_code))]
    pub has_model_data: bool,
}

impl PartPose<'_> {
    pub const LAYOUT: &'static str = "cna_ModelLayout";
    pub const TEXTURES: [&'static str; 2] = ["cna_ModelPose", "cna_ModelData"];

    /// Applies the pose, after a stock effect has set its own parameters.
    pub fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        if let Some(mut placement) = *parameters.placement {
            placement.world *= self.placement;
            parameters.place(placement)?;
        }
        let reflection = &parameters.program.reflection;
        if let Some(index) = reflection.uniforms.iter().position(|u| u.name == Self::LAYOUT) {
            parameters.set_uniform(index, bytemuck::cast_ref::<_, [u32; 3]>(&self.layout))?;
        }
        for (index, wanted) in reflection.textures.iter().enumerate() {
            if let Some(texture) = self.texture(&wanted.name) {
                parameters.set_texture(index, &texture.0, &SamplerState::POINT_CLAMP)?;
            }
        }
        Ok(())
    }

    pub fn texture(&self, name: &str) -> Option<&Texture2D> {
        Self::TEXTURES.iter().position(|&known| known == name).map(|index| self.textures[index])
    }
}
