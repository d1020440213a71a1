//! `DualTextureEffect`.

use std::rc::Rc;

use glam::Vec3;

use super::stock::{Define, Name, Shader, Variant};
use crate::error::Result;
use crate::graphics::{Apply, GraphicsDevice, Inputs, Parameters, Placement, Program, Texture2D};

stock_effect! {
    /// An unlit effect that multiplies two textures and doubles the colour, for light maps.
    DualTextureEffect, DualTexture {
        separate {
            /// The diffuse colour; white by default.
            diffuse_color: Vec3 = Vec3::ONE,
            /// The opacity, from 0 to 1; 1 by default. The output has premultiplied alpha.
            alpha: f32 = 1.0,
        }
        material {
            /// The base texture, sampled with sampler slot 0 and texture coordinate 0; `None` by default.
            texture: Option<Texture2D> = None,
            /// The second texture, sampled with sampler slot 1 and texture coordinate 1; `None` by default.
            texture2: Option<Texture2D> = None,
            /// Whether vertex colour 0 multiplies the result; off by default.
            vertex_color_enabled: bool = false,
        }
    }
}

impl Apply for DualTextureEffect {
    fn placement_alone(&self, program: &Program) -> Option<Placement> {
        self.placement_if_unchanged(program, None)
    }

    fn program(&self, device: &mut GraphicsDevice, inputs: Inputs) -> Result<Rc<Program>> {
        Variant::of(Shader::DualTexture)
            .with(Define::TEXTURE, self.texture.is_some())
            .sampling(self.texture.as_ref())
            .with(Define::TEXTURE2, self.texture2.is_some())
            .with(Define::VERTEX_COLOR, self.vertex_color_enabled)
            .with(Define::FOG, self.fog.is_some())
            .placed_program(device, inputs)
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        self.apply_fields(parameters, |_| Ok(()))?;
        parameters.sample(Name::Texture, self.texture.as_ref().map(|t| &*t.0), 0)?;
        parameters.sample(Name::Texture2, self.texture2.as_ref().map(|t| &*t.0), 1)
    }
}
