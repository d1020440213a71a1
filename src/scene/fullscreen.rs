//! Fullscreen passes.

use std::rc::Rc;

use glam::{Vec2, Vec4, vec3};

use super::programs::{Name, link, sources, stages};
use super::tone::LINEAR;
use crate::error::Result;
use crate::graphics::{
    Apply, GraphicsDevice, Inputs, Parameters, PixelCenter, PrimitiveType, Primitives, Program,
    Rectangle, SamplerState, Texture2D, TextureCube, VertexPositionTexture,
};

/// The scene's first key among the device's stock programs.
pub(super) const FIRST_PROGRAM: u8 = 128;

/// Each is a shader define with the prefix `CNA_`. The shaders document their `values`.
#[derive(Clone, Copy, Debug)]
#[allow(non_camel_case_types, clippy::upper_case_acronyms)]
pub(super) enum FullscreenShader {
    FROM_PANORAMA,
    FROM_CUBE,
    SAMPLE_LOBE,
    SUM_LOBE,
    BRDF_LUT,
    SKY,
    BLUR,
    FINISH,
    FINISH_WITH_BLOOM,
    DEPTH,
    SAMPLED_DEPTH,
    BACKDROP,
    BLANK,
    COPY,
    DECAL_TILE,
    OCCLUSION,
    OCCLUSION_BLUR,
    FXAA,
}

pub(super) struct FullscreenPass<'a> {
    pub shader: FullscreenShader,
    pub values: [Vec4; 5],
    pub tone: Vec2,
    pub textures: [Option<&'a Texture2D>; 4],
    pub cube: Option<&'a TextureCube>,
    /// The sampler of the first texture.
    pub sampler: SamplerState,
}

impl FullscreenPass<'_> {
    pub fn new(shader: FullscreenShader, first_value: Vec4) -> Self {
        let (values, sampler) = ([first_value; 5], SamplerState::LINEAR_CLAMP);
        Self { shader, values, tone: LINEAR, textures: [None; 4], cube: None, sampler }
    }

    /// A pass that point-samples one texture. Missing `values` are 0.
    pub fn reading<'a>(
        shader: FullscreenShader,
        source: &'a Texture2D,
        values: &[Vec4],
    ) -> FullscreenPass<'a> {
        FullscreenPass {
            values: std::array::from_fn(|index| values.get(index).copied().unwrap_or_default()),
            textures: [Some(source), None, None, None],
            sampler: SamplerState::POINT_CLAMP,
            ..FullscreenPass::new(shader, Vec4::ZERO)
        }
    }

    /// Draws a fullscreen triangle at depth 1, with the device's current states.
    pub fn draw(&self, device: &mut GraphicsDevice) -> Result<()> {
        let corners = [(-1.0, -1.0), (-1.0, 3.0), (3.0, -1.0)];
        let corners = corners.map(|(x, y)| VertexPositionTexture::new(vec3(x, y, 1.0), Vec2::ZERO));
        device.draw(
            self,
            &Primitives::new(PrimitiveType::TriangleList, &corners),
            PixelCenter::OpenGl,
        )
    }
}

impl Apply for FullscreenPass<'_> {
    fn program(&self, device: &mut GraphicsDevice, _: Inputs) -> Result<Rc<Program>> {
        device.stock_program((FIRST_PROGRAM, self.shader as u32), |device| {
            let fragment = sources!(
                "color",
                "screen",
                "microfacets",
                "prefilter",
                "finish",
                "fxaa",
                "depth",
                "backdrop",
                "occlusion"
            );
            link(
                device,
                stages([sources!("screen"), fragment], &[format!("CNA_{:?}", self.shader)])?,
            )
        })
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        parameters.set(Name::Values, &self.values)?;
        parameters.set(Name::Tone, &[self.tone])?;
        let [source, second, third, fourth] =
            self.textures.map(|texture| texture.map(|texture| &texture.0));
        for (name, texture, sampler) in [
            (Name::Source, source, &self.sampler),
            (Name::Second, second, &SamplerState::LINEAR_CLAMP),
            (Name::Third, third, &SamplerState::POINT_CLAMP),
            (Name::Fourth, fourth, &SamplerState::POINT_CLAMP),
            (Name::Samples, source, &SamplerState::POINT_CLAMP),
            (Name::Cube, self.cube.map(|cube| &cube.0), &SamplerState::LINEAR_CLAMP),
        ] {
            texture.map_or(Ok(()), |texture| parameters.sample_with(name, texture, sampler))?;
        }
        Ok(())
    }
}

pub(super) fn as_vector(rectangle: Rectangle) -> Vec4 {
    (rectangle.position().as_vec2(), rectangle.size().as_vec2()).into()
}
