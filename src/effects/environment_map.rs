//! `EnvironmentMapEffect`.

use std::rc::Rc;

use glam::Vec3;

use super::shared::Lighting;
use super::stock::{Define, Name, Shader, Variant};
use crate::error::Result;
use crate::graphics::{
    Apply, Capability, GraphicsDevice, Inputs, Parameters, Placement, Program, Texture2D,
    TextureCube,
};

stock_effect! {
    /// An effect with per-vertex lighting that reflects a cube map.
    ///
    /// It needs vertex normals and [`Capability::CubeSampling`].
    EnvironmentMapEffect, EnvironmentMap {
        separate {
            /// The diffuse colour; white by default.
            diffuse_color: Vec3 = Vec3::ONE,
            /// The opacity, from 0 to 1; 1 by default. The output has premultiplied alpha.
            alpha: f32 = 1.0,
            /// The lights; [`Lighting::DEFAULT`] by default. Their specular colours are not used.
            lighting: Lighting = Lighting::DEFAULT,
        }
        material {
            /// The emissive colour, which is added regardless of the lights; black by default.
            emissive_color: Vec3 = Vec3::ZERO,
            /// The texture, sampled with sampler slot 0 and texture coordinate 0; `None` by default.
            texture: Option<Texture2D> = None,
            /// The cube map to reflect, sampled with sampler slot 1. `None`, the default, reflects white.
            environment_map: Option<TextureCube> = None,
            /// How much the reflection replaces the surface colour, from 0 to 1; 1 by default.
            environment_map_amount: f32 = 1.0,
            /// A specular colour that is scaled by the cube map's alpha and added; black by default.
            environment_map_specular: Vec3 = Vec3::ZERO,
            /// The Fresnel exponent; 1 by default. Higher values limit the reflection to grazing angles, and 0
            /// makes it uniform.
            fresnel_factor: f32 = 1.0,
        }
    }
}

impl Apply for EnvironmentMapEffect {
    fn placement_alone(&self, program: &Program) -> Option<Placement> {
        self.placement_if_unchanged(program, Some(&self.lighting))
    }

    fn program(&self, device: &mut GraphicsDevice, inputs: Inputs) -> Result<Rc<Program>> {
        device.require(Capability::CubeSampling)?;
        Variant::of(Shader::EnvironmentMap)
            .with(Define::TEXTURE, self.texture.is_some())
            .sampling(self.texture.as_ref())
            .with(Define::CUBE, self.environment_map.is_some())
            .with(Define::FOG, self.fog.is_some())
            .placed_program(device, inputs)
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        self.apply_fields(parameters, |parameters| {
            parameters.set(Name::EmissiveColor, &[self.emissive_color])?;
            parameters.set(Name::EnvironmentMapAmount, &[self.environment_map_amount])?;
            parameters.set(Name::EnvironmentMapSpecular, &[self.environment_map_specular])?;
            parameters.set(Name::FresnelFactor, &[self.fresnel_factor])
        })?;
        self.lighting.apply(parameters, std::convert::identity)?;
        parameters.sample(Name::Texture, self.texture.as_ref().map(|t| &*t.0), 0)?;
        parameters.sample(Name::EnvironmentMap, self.environment_map.as_ref().map(|t| &*t.0), 1)
    }
}
