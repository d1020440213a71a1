//! `AlphaTestEffect`.

use std::rc::Rc;

use glam::{Vec2, Vec3};

use super::stock::{Define, Name, Shader, Variant};
use crate::error::Result;
use crate::graphics::{
    Apply, CompareFunction, FingerprintWriter, Fingerprinted, GraphicsDevice, Inputs, Parameters,
    Placement, Program, Texture2D,
};

stock_effect! {
    /// An unlit effect that discards the pixels that fail an alpha test, for cut-outs such as foliage.
    AlphaTestEffect, AlphaTest {
        separate {
            /// The diffuse colour; white by default.
            diffuse_color: Vec3 = Vec3::ONE,
            /// The opacity, from 0 to 1; 1 by default. It multiplies the alpha that is tested.
            alpha: f32 = 1.0,
        }
        material {
            /// The texture, sampled with sampler slot 0 and texture coordinate 0; `None` by default.
            texture: Option<Texture2D> = None,
            /// Whether vertex colour 0 multiplies the result; off by default.
            vertex_color_enabled: bool = false,
            /// How a pixel's alpha must compare with `reference_alpha` to be drawn; `Greater` by default.
            alpha_function: CompareFunction = CompareFunction::Greater,
            /// The alpha that pixels are compared with, from 0 to 255; 0 by default.
            reference_alpha: u8 = 0,
        }
    }
}

impl Fingerprinted for CompareFunction {
    #[inline]
    fn write_to(&self, writer: &mut FingerprintWriter<'_>) {
        (*self as u8).write_to(writer);
    }
}

impl Apply for AlphaTestEffect {
    fn placement_alone(&self, program: &Program) -> Option<Placement> {
        self.placement_if_unchanged(program, None)
    }

    fn program(&self, device: &mut GraphicsDevice, inputs: Inputs) -> Result<Rc<Program>> {
        Variant::of(Shader::AlphaTest)
            .with(Define::TEXTURE, self.texture.is_some())
            .sampling(self.texture.as_ref())
            .with(Define::VERTEX_COLOR, self.vertex_color_enabled)
            .with(Define::FOG, self.fog.is_some())
            .placed_program(device, inputs)
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        self.apply_fields(parameters, |parameters| {
            use CompareFunction::*;
            let keeps = [
                matches!(self.alpha_function, Always | Less | LessEqual | NotEqual),
                matches!(self.alpha_function, Always | Equal | LessEqual | GreaterEqual),
                matches!(self.alpha_function, Always | Greater | GreaterEqual | NotEqual),
            ];
            let equal = (f32::from(self.reference_alpha) + Vec2::new(-0.5, 0.5)) / 255.0;
            parameters.set(Name::ReferenceAlpha, &[equal])?;
            parameters.set(Name::AlphaKeeps, &keeps.map(f32::from))
        })?;
        parameters.sample(Name::Texture, self.texture.as_ref().map(|t| &*t.0), 0)
    }
}
