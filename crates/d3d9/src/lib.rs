//! Reads compiled Direct3D 9 and MonoGame effects, and translates their shaders to GLSL.
//!
//! It needs no OpenGL. Bytes go in, and GLSL and plain data come out:
//!
//! 1. [`Effect::read`] parses `fx_2_0` bytecode or MGFX into an immutable effect.
//! 2. [`Values`] stores one set of parameter values. It copies them into a shader's registers, runs
//!    preshaders, and evaluates the states and shader choices that depend on them.
//! 3. [`link`] generates a vertex and a fragment shader in GLSL 4.50.
//!
//! No name from a bytecode file reaches the GLSL. MGFX already contains GLSL, which is passed on with its
//! declarations replaced.
//!
//! # Limits
//!
//! | Item | Limit |
//! |---|---|
//! | An effect | 16 MiB, which may expand to 4,194,304 items (numbers, characters and records) when parsed |
//! | Parameters, with their elements, members and annotations | 65,536, nested 16 deep |
//! | A shader's instructions, with its subroutines inlined | 32,768 |
//! | Branches and loops | Nested 32 deep. Nested loops stop after 65,536 iterations in total |
//! | A preshader | 4,096 registers of each kind |

#![forbid(unsafe_code)]

mod bytecode;
mod constants;
mod effect;
mod error;
mod fx;
mod glsl;
mod mgfx;
mod parameter;
mod preshader;
mod reader;
mod semantic;
mod shader;
mod state;
mod values;

pub use effect::{Effect, Object, Pass, Technique};
pub use error::{Error, ErrorKind, Result};
pub use glsl::{
    InputType, LinkOptions, MISSING_CHANNELS_UNIFORM, Program, REGISTER_UNIFORMS, VertexInput,
    VertexStage, Y_FLIP_UNIFORM, link, sampler_uniform,
};
pub use parameter::{Parameter, ParameterClass, ParameterType};
pub use semantic::{Semantic, Usage};
pub use shader::{FIRST_VERTEX_SLOT, SLOT_COUNT, Sampler, SamplerType, Shader, Stage};
pub use state::{Number, ObjectRef, RenderState, SamplerState, SlotState, StateValue};
pub use values::Values;
