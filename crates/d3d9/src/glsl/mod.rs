//! Generates GLSL.
//!
//! Each shader first becomes a [`Body`]: global variables, and a function `run` that works on them. [`link`]
//! then puts declarations and a `main` around two bodies, which match their inputs and outputs by semantic. So
//! any two shader models can be paired, and MGFX's GLSL is linked in the same way as bytecode.

mod arithmetic;
mod flow;
mod link;
mod operands;
mod sampling;
mod translator;

pub use self::link::{InputType, LinkOptions, Program, VertexInput, VertexStage, link};
use crate::semantic::Semantic;

/// The names of each [`Stage`](crate::Stage)'s `vec4`, `ivec4` and `bool` uniform arrays, which take the result
/// of [`Values::registers`](crate::Values::registers).
pub const REGISTER_UNIFORMS: [[&str; 3]; 2] =
    [["vs_floats", "vs_ints", "vs_bools"], ["ps_floats", "ps_ints", "ps_bools"]];

/// The name of a `vec2` uniform with the scale, 1 or −1, and the offset that make `gl_FragCoord.y` count from
/// the top.
pub const Y_FLIP_UNIFORM: &str = "cna_Rows";

/// The name of a uniform array with a `vec4` for each texture slot, which is added to that slot's samples.
///
/// Direct3D 9 samples a colour channel that a format lacks as 1, and OpenGL as 0.
pub const MISSING_CHANNELS_UNIFORM: &str = "slot_fills";

/// The name of a texture slot's sampler uniform.
pub fn sampler_uniform(slot: usize) -> String {
    format!("slot{slot}")
}

/// A value that is passed from the vertex shader to the pixel shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Varying {
    Semantic(Semantic),
    /// An MGFX varying whose name implies no semantic, by its index in the effect.
    Other(usize),
}

/// An input or output of a body: some components of a `vec4`.
#[derive(Clone, Debug)]
pub(crate) struct Port {
    pub varying: Varying,
    pub variable: String,
    pub mask: u8,
    pub is_centroid: bool,
}

impl Port {
    pub fn whole(semantic: Semantic, variable: impl Into<String>) -> Self {
        let varying = Varying::Semantic(semantic);
        Self { varying, variable: variable.into(), mask: 15, is_centroid: false }
    }
}

/// A translated shader without its interface. A pixel shader's body can also use `vec4 pixel_position`, `rows`
/// and `vec4 colors[4]`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Body {
    pub text: String,
    pub inputs: Vec<Port>,
    /// A vertex shader's outputs, except those that go to GLSL's built-in variables.
    pub outputs: Vec<Port>,
    /// A bit for each of `colors` that is written.
    pub color_mask: u8,
    pub writes_point_size: bool,
}

/// A write mask as a swizzle.
fn components(mask: u8) -> String {
    "xyzw".chars().enumerate().filter(|(at, _)| mask >> at & 1 != 0).map(|(_, name)| name).collect()
}
