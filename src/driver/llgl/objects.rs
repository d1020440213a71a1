//! The objects that an `Id` can refer to.

use super::compute::ComputeProgram;
use super::program::ShaderPair;
use crate::driver::Id;
use crate::llgl::{
    Buffer, BufferArray, Fence, PipelineState, QueryHeap, RenderTarget, Resource, Sampler, Texture,
    TextureView,
};

pub(super) enum Object {
    Buffer(Buffer),
    BufferArray(BufferArray),
    Texture(Texture),
    /// Sampling uses the view, and everything else uses its texture.
    View(TextureView),
    SrgbView(TextureView),
    Sampler(Sampler),
    Program(ShaderPair),
    /// A pipeline, and the id of its program.
    Pipeline((PipelineState, Id)),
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
    buffer_array: BufferArray(BufferArray),
    sampler: Sampler(Sampler),
    program: Program(ShaderPair),
    pipeline: Pipeline((PipelineState, Id)),
    target: Target(RenderTarget),
    query: Query(QueryHeap),
    compute: Compute(ComputeProgram),
    fence: Fence(Fence),
}

impl Object {
    pub fn texture(&self) -> &Texture {
        match self {
            Self::Texture(texture) => texture,
            Self::View(view) => view.texture(),
            _ => unreachable!("the id does not name a texture"),
        }
    }

    pub fn sampled(&self) -> Resource {
        if let Self::View(view) | Self::SrgbView(view) = self {
            view.into()
        } else {
            self.texture().into()
        }
    }
}
