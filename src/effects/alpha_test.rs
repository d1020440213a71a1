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
    /// An unlit effect that draws only the pixels whose alpha passes a test.
    AlphaTestEffect, AlphaTest {
        separate {
            /// White by default.
            diffuse_color: Vec3 = Vec3::ONE,
            /// Opacity; 1 by default. It counts in the test.
            alpha: f32 = 1.0,
        }
        material {
            /// Read through sampler slot 0 and texture coordinate 0.
            texture: Option<Texture2D> = None,
            /// Whether the vertices' colour 0 multiplies the result.
            vertex_color_enabled: bool = false,
            /// Compares a pixel's alpha with the reference; `Greater` by default.
            alpha_function: CompareFunction = CompareFunction::Greater,
            /// 0 by default.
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
        self.placement_if_held(program, None)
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
