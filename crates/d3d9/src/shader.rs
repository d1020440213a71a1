//! One shader of an effect, in either format.

use crate::bytecode::Bytecode;
use crate::constants::Binding;
use crate::glsl::Body;
use crate::preshader::Preshader;
use crate::semantic::Semantic;

/// The first texture slot of vertex shaders. Pixel shaders have the slots before it.
pub const FIRST_VERTEX_SLOT: usize = 16;
/// The number of texture slots of both stages together.
pub const SLOT_COUNT: usize = 20;

/// A shader stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The vertex shader.
    Vertex,
    /// The pixel shader, which GLSL calls the fragment shader.
    Pixel,
}

/// The type of texture that a sampler reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SamplerType {
    /// A 2D texture, which is also used for a 1D texture.
    #[default]
    Texture2D,
    /// A cube map.
    Cube,
    /// A volume texture.
    Volume,
}

/// A texture slot that a shader samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    /// The slot, which is below [`SLOT_COUNT`].
    pub slot: usize,
    /// The declared texture type. A ps_1_x shader may declare none, and then samples whatever is in the slot.
    pub shape: Option<SamplerType>,
    /// The index of the sampler object that contains its states, if any.
    pub object: Option<usize>,
}

/// The three kinds of constant register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RegisterSet {
    Float,
    Int,
    Bool,
}

impl RegisterSet {
    pub const ALL: [Self; 3] = [Self::Float, Self::Int, Self::Bool];

    /// The number of words in a register.
    pub fn width(self) -> usize {
        if self == Self::Bool { 1 } else { 4 }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Code {
    Bytecode(Bytecode),
    Glsl(Body),
}

/// A vertex or pixel shader, with the bindings from parameters to its constants.
#[derive(Clone, Debug)]
pub struct Shader {
    /// The shader's stage.
    pub stage: Stage,
    /// The vertex attributes that a vertex shader reads, at most 16.
    pub inputs: Vec<Semantic>,
    /// The samplers, one for each slot that the shader reads.
    pub samplers: Vec<Sampler>,
    pub(crate) code: Code,
    /// For each [`RegisterSet`], how many registers its uniform has.
    pub(crate) register_counts: [usize; 3],
    pub(crate) bindings: Vec<Binding>,
    pub(crate) preshader: Option<Preshader>,
    /// The shader's own `def` float registers, if relative addressing can reach them.
    pub(crate) definitions: Vec<(usize, [u32; 4])>,
}
