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
    /// A lit effect that reflects a cube. It reads normals, lights each vertex, and needs
    /// [`Capability::CubeSampling`].
    EnvironmentMapEffect, EnvironmentMap {
        separate {
            /// White by default.
            diffuse_color: Vec3 = Vec3::ONE,
            /// Opacity; 1 by default. The result is premultiplied.
            alpha: f32 = 1.0,
            /// [`Lighting::DEFAULT`] by default. Specular colours are not used.
            lighting: Lighting = Lighting::DEFAULT,
        }
        material {
            /// Added whatever the light; black by default.
            emissive_color: Vec3 = Vec3::ZERO,
            /// Read through sampler slot 0 and texture coordinate 0.
            texture: Option<Texture2D> = None,
            /// Read through sampler slot 1. `None` is white.
            environment_map: Option<TextureCube> = None,
            /// How much of the colour the reflection replaces; 1 by default.
            environment_map_amount: f32 = 1.0,
            /// Added where the cube's alpha is 1; black by default.
            environment_map_specular: Vec3 = Vec3::ZERO,
            /// Higher keeps the reflection to grazing angles, and 0 spreads it evenly; 1 by default.
            fresnel_factor: f32 = 1.0,
        }
    }
}

impl Apply for EnvironmentMapEffect {
    fn placement_alone(&self, program: &Program) -> Option<Placement> {
        self.placement_if_held(program, Some(&self.lighting))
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
