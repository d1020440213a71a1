//! Translates and compiles a pair of shaders, once for all clones of an effect.

use std::cell::Cell;
use std::rc::Rc;

use cna_llgl_d3d9::{
    self as d3d9, Effect, InputType, LinkOptions, MISSING_CHANNELS_UNIFORM, REGISTER_UNIFORMS,
    Sampler, SamplerType, Semantic, Usage, VertexInput, VertexStage,
};
use foldhash::HashMap;

use super::data::convert_error;
use super::slots::black_texture;
use crate::descriptor::BuiltInDescriptor;
use crate::driver::ProgramError;
use crate::effects::stock::{Define, NAMES, Name, Shader, Variant};
use crate::error::{Result, bail, error};
use crate::graphics::{
    Attributes, GraphicsDevice, PixelCenter, Program, Texture, VertexElementFormat,
    VertexElementUsage, VertexSemantic,
};

// Indices into a program's list of uniform names. Each stage's three register sets come first, and the samplers
// last.
pub(super) const FILLS: usize = 6;
pub(super) const SPRITE_MATRIX: usize = 7;
pub(super) const PIXEL_GRID: usize = 8;
pub(super) const FIRST_SAMPLER: usize = 9;

/// The object indices of a vertex shader and a pixel shader.
pub(super) type ShaderPair = [Option<usize>; 2];

pub(super) struct Linked {
    pub program: Rc<Program>,
    /// Each sampler, with the default texture that it reads when none is set.
    pub samplers: Vec<(Sampler, Texture)>,
    /// Whether the program's `FILLS` uniform has ever been set to a non-zero value.
    pub has_fills: Cell<bool>,
}

#[derive(Default)]
pub(super) struct Programs {
    /// The last part of a key is a bit mask of the borrowed attribute locations.
    linked: HashMap<(ShaderPair, LinkOptions, u16), Rc<Linked>>,
    /// Indexed by `SamplerType`.
    black_textures: [Option<Texture>; 3],
}

pub(super) fn vertex_semantic(Semantic { usage, index }: Semantic) -> Result<VertexSemantic> {
    use VertexElementUsage::*;
    let usage = match usage {
        Usage::Position | Usage::TransformedPosition => Position,
        Usage::BlendWeight => BlendWeight,
        Usage::BlendIndices => BlendIndices,
        Usage::Normal => Normal,
        Usage::PointSize => PointSize,
        Usage::TextureCoordinate => TextureCoordinate(0),
        Usage::Tangent => Tangent,
        Usage::Binormal => Binormal,
        Usage::TessellateFactor => TessellateFactor,
        Usage::Color => Color(0),
        Usage::Fog => Fog,
        Usage::Depth => Depth,
        Usage::Sample => Sample,
    };
    VertexSemantic::of(usage, Some(index))
}

impl Programs {
    pub fn count(&self) -> usize {
        self.linked.len()
    }

    /// Finds or compiles the program for the vertex attributes `fed`. `shapes` are the texture types for
    /// samplers that declare none.
    pub fn get(
        &mut self,
        device: &mut GraphicsDevice,
        (effect, pair): (&Effect, ShaderPair),
        fed: &Attributes,
        shapes: [SamplerType; 16],
    ) -> Result<Rc<Linked>> {
        let whole_pixel_centers = device.pixel_center() == PixelCenter::Direct3D9;
        let mut options = LinkOptions { shapes, whole_pixel_centers, ..LinkOptions::default() };
        let [vertex, pixel] = pair.map(|object| effect.shader(object?));
        let (semantics, mut borrowed) = (vertex.iter().flat_map(|shader| &shader.inputs), 0);
        for (input, &semantic) in options.inputs.iter_mut().zip(semantics) {
            let Some(attribute) = fed.find(vertex_semantic(semantic)?) else {
                bail!(
                    InvalidArgument,
                    "the vertex shader reads {semantic}, which the vertices lack"
                );
            };
            let kind = match attribute.format {
                VertexElementFormat::Byte4 => InputType::Uint,
                format if format.native().is_integer() => InputType::Int,
                _ => InputType::Float,
            };
            *input = VertexInput { location: attribute.location as u8, kind };
            borrowed |= u16::from(attribute.is_borrowed) << attribute.location;
        }
        let key = (pair, options, borrowed);
        if let Some(linked) = self.linked.get(&key) {
            return Ok(linked.clone());
        }
        let source = d3d9::link(vertex, pixel, &options).map_err(convert_error)?;
        let program = compile(device, &source, borrowed)?;
        let with_default_texture = |&sampler: &Sampler| {
            // With no pixel shader, a missing texture leaves the vertex colour unchanged.
            if pixel.is_none() && sampler.slot == 0 {
                return Ok((sampler, Texture::from(device.white_texture())));
            }
            let shape = sampler.shape.unwrap_or_default();
            let black = match &mut self.black_textures[shape as usize] {
                Some(known) => known,
                missing => missing.insert(black_texture(device, shape)?),
            };
            Ok((sampler, black.clone()))
        };
        let samplers = source.samplers.iter().map(with_default_texture).collect::<Result<_>>()?;
        let linked = Rc::new(Linked { program, samplers, has_fills: Cell::new(false) });
        self.linked.insert(key, linked.clone());
        Ok(linked)
    }
}

fn compile(
    device: &mut GraphicsDevice,
    source: &d3d9::Program,
    borrowed: u16,
) -> Result<Rc<Program>> {
    let vertex = match &source.vertex {
        VertexStage::Source(text) => text.clone(),
        VertexStage::Outputs { declarations, assignments } => {
            let outputs = format!("OUTPUTS {declarations}");
            let writes = format!("WRITE_OUTPUTS(uv, tint) {assignments}");
            let is_top_left = device.pixel_center() == PixelCenter::Direct3D9;
            let variant = Variant::of(Shader::Sprite).with(Define::TOP_LEFT, is_top_left);
            variant.stage("vertex", None, &["VERTEX", &outputs, &writes])?.text
        }
    };
    let samplers = source.samplers.iter().map(|sampler| d3d9::sampler_uniform(sampler.slot));
    let (samplers, mut names): (Vec<String>, _) = (samplers.collect(), REGISTER_UNIFORMS.concat());
    names.push(MISSING_CHANNELS_UNIFORM);
    names.extend([Name::SpriteMatrix, Name::PixelGrid].map(|name| NAMES[usize::from(name)]));
    names.extend(samplers.iter().map(String::as_str));
    let built_ins =
        BuiltInDescriptor { point_size_enabled: source.writes_point_size, ..Default::default() };
    device.link_borrowing(borrowed, [&vertex, &source.fragment], &names, built_ins).map_err(
        |failure| {
            let (what, log) = match failure {
                ProgramError::Vertex(log) => ("vertex shader does not compile", log),
                ProgramError::Fragment(log) | ProgramError::Compute(log) => {
                    ("pixel shader does not compile", log)
                }
                ProgramError::Link(log) => ("shaders do not link", log),
                ProgramError::Other(error) => return error,
            };
            error!(Shader, "after translation to GLSL, its {what}: {}", log.trim())
        },
    )
}
