//! What an id can name.

use super::compute::ComputeProgram;
use super::program::ShaderPair;
use crate::llgl::{
    Buffer, BufferArray, Fence, PipelineState, QueryHeap, RenderTarget, Sampler, Texture,
};

pub(super) enum Object {
    Buffer(Buffer),
    BufferArray(BufferArray),
    Texture(Texture),
    Sampler(Sampler),
    Program(ShaderPair),
    Pipeline(PipelineState),
    Target(RenderTarget),
    Query(QueryHeap),
    Compute(ComputeProgram),
    Fence(Fence),
}

macro_rules! accessors {
    ($($name:ident: $variant:ident($type:ty),)+) => {
        impl Object {
            $(pub fn $name(&self) -> &$type {
                match self {
                    Self::$variant(object) => object,
                    _ => unreachable!(concat!("the id does not name a ", stringify!($name))),
                }
            })+
        }
    };
}

accessors! {
    buffer: Buffer(Buffer),
    texture: Texture(Texture),
    sampler: Sampler(Sampler),
    program: Program(ShaderPair),
    pipeline: Pipeline(PipelineState),
    target: Target(RenderTarget),
    query: Query(QueryHeap),
    compute: Compute(ComputeProgram),
    fence: Fence(Fence),
}
