//! One shader of an effect, in either format.

use crate::bytecode::Bytecode;
use crate::constants::Binding;
use crate::glsl::Body;
use crate::preshader::Preshader;
use crate::semantic::Semantic;

/// Pixel shaders have the texture slots before this, and vertex shaders the rest.
pub const FIRST_VERTEX_SLOT: usize = 16;
/// The texture slots of both stages.
pub const SLOT_COUNT: usize = 20;

/// The kind of a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It runs for each vertex.
    Vertex,
    /// It runs for each pixel.
    Pixel,
}

/// What a sampler reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum TextureShape {
    /// A 2D texture, which also stands for a 1D one.
    #[default]
    Plane,
    /// A cube map.
    Cube,
    /// A volume texture.
    Volume,
}

/// A texture slot that a shader reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    /// Below [`SLOT_COUNT`].
    pub slot: usize,
    /// A pixel shader of model 1 need not say. It reads whatever is in the slot.
    pub shape: Option<TextureShape>,
    /// The sampler object that has its states.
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

    /// The words in a register.
    pub fn width(self) -> usize {
        if self == Self::Bool { 1 } else { 4 }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Code {
    Bytecode(Bytecode),
    Glsl(Body),
}

/// A vertex or a pixel shader, and how its constants follow from the parameters.
#[derive(Clone, Debug)]
pub struct Shader {
    /// Its kind.
    pub stage: Stage,
    /// What a vertex shader reads of a vertex. There are at most 16.
    pub inputs: Vec<Semantic>,
    /// Each slot comes once.
    pub samplers: Vec<Sampler>,
    pub(crate) code: Code,
    /// For each [`RegisterSet`], how many registers its uniform has.
    pub(crate) register_counts: [usize; 3],
    pub(crate) bindings: Vec<Binding>,
    pub(crate) preshader: Option<Preshader>,
    /// Float registers that the shader defines itself, if it may reach them by a subscript.
    pub(crate) definitions: Vec<(usize, [u32; 4])>,
}
