//! A thin, safe binding of [LLGL](https://github.com/LukasBanana/LLGL) 0.04b, for its OpenGL
//! module on X11 and Windows.
//! Needs the feature `llgl`.
//!
//! Names are LLGL's, so its documentation carries over. `docs/llgl.md` lists what is supported, and
//! `docs/llgl-internals.md` how each of LLGL's hazards is prevented.
//!
//! ```
//! use cna_llgl::llgl::*;
//!
//! let system = RenderSystem::load(&RenderSystemDescriptor::default())?;
//! let swap_chain = system.create_swap_chain(&Surface::hidden(Extent2D::new(64, 64), 1)?)?;
//! let commands = system.create_command_buffer(CommandBufferMode::Immediate)?;
//!
//! commands.begin()?;
//! let pass = commands.begin_render_pass(&swap_chain)?;
//! pass.clear(ClearValue { color: Some([0.0, 0.0, 1.0, 1.0]), ..ClearValue::default() })?;
//! pass.end_render_pass();
//! commands.end()?;
//! swap_chain.present()?;
//! # Ok::<(), cna_llgl::Error>(())
//! ```
//!
//! # How it works
//!
//! A C++ shim forwards each call to LLGL, and has no logic of its own. LLGL validates little, and on an error it
//! aborts, or throws and may then destroy an object twice. So its errors cannot be caught, and must be prevented:
//! the binding validates every call in Rust, in release builds too. For that, a command buffer tracks what is
//! bound, and a pipeline keeps the reflection of its linked program.
//!
//! LLGL's objects keep raw pointers to each other. Here each handle owns whatever its object points to, down to the
//! render system. What validation cannot make sound, such as a shader's access to storage, is an `unsafe` function.
//! Where an LLGL call is missing or broken, the binding calls OpenGL directly.
//!
//! # Rules
//!
//! - A process has one [`RenderSystem`] at a time. It is unloaded when the last handle to it, or to any object that
//!   it created, is dropped.
//! - The first object must be a [`SwapChain`], because that creates the OpenGL context.
//! - Handles are reference-counted. They keep alive whatever LLGL points to, so they may be dropped in any order.
//! - Arguments are validated before LLGL sees them, and a rejected call changes nothing.
//! - Pixel coordinates start at the top left of every target, and the top of clip space is row 0.
//! - LLGL's log and its debug layer go to the [`log`] crate, with the target `llgl`.
//!
//! Handles stay on their thread, where the context is current:
//!
//! ```compile_fail,E0277
//! fn send(system: cna_llgl::llgl::RenderSystem) {
//!     std::thread::spawn(move || drop(system));
//! }
//! ```
//!
//! ```compile_fail,E0277
//! fn share(texture: &cna_llgl::llgl::Texture) {
//!     std::thread::scope(|scope| drop(scope.spawn(|| texture.descriptor().format)));
//! }
//! ```

/// Declares a cloneable handle to shared data, whose field `object` owns the native object.
macro_rules! handle {
    ($(#[$meta:meta])* $name:ident($data:ty)) => {
        $(#[$meta])*
        #[derive(Clone)]
        pub struct $name(pub(super) std::rc::Rc<$data>);

        /// Handles are equal when they refer to the same object.
        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                std::rc::Rc::ptr_eq(&self.0, &other.0)
            }
        }

        impl Eq for $name {}

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.0.object.raw()).finish()
            }
        }
    };
}

mod buffer;
mod capabilities;
mod commands;
mod context;
mod direct;
mod dummy;
mod ffi;
mod fixed_state;
mod heap;
mod interface;
mod layout;
mod logging;
mod names;
mod object;
mod pipeline;
mod pipeline_cache;
mod program;
mod query;
mod queue;
mod render_pass;
mod render_target;
mod resource;
mod sampler;
mod shader;
mod stages;
mod swap_chain;
mod system;
mod texture;
mod texture_view;
mod vertex_input;

pub use buffer::Buffer;
pub use capabilities::{RendererInfo, RenderingCapabilities, RenderingFeatures, RenderingLimits};
pub use commands::{
    AttachmentClear, CommandBuffer, CommandBufferMode, DispatchIndirectArguments,
    DrawIndexedIndirectArguments, DrawIndirectArguments, PassTarget, RenderConditionMode,
    RenderPassEncoder, StencilFace,
};
pub use heap::{ResourceHeap, ResourceViewDescriptor};
pub use layout::{
    BindingDescriptor, BindingType, CombinedTextureSamplerDescriptor, PipelineLayout,
    PipelineLayoutDescriptor, StaticSamplerDescriptor, UniformDescriptor,
};
pub use pipeline::{GraphicsPipelineDescriptor, PipelineState};
pub use pipeline_cache::PipelineCache;
pub use query::{QueryHeap, QueryPipelineStatistics};
pub use queue::{CommandQueue, Fence};
pub use render_pass::{
    AttachmentFormatDescriptor, AttachmentLoadOp, RenderPass, RenderPassDescriptor,
};
pub use render_target::{AttachmentDescriptor, RenderTarget, RenderTargetDescriptor, ScreenOrigin};
pub use resource::Resource;
pub use sampler::Sampler;
pub use shader::{Shader, ShaderDescriptor, ShaderReflection, ShaderType};
pub use swap_chain::SwapChain;
pub use system::{ClippingRange, RenderSystem, RenderSystemDescriptor, RendererModule, version};
pub use texture::Texture;
pub use texture_view::{TextureSubresource, TextureSwizzle, TextureView, TextureViewDescriptor};
pub use vertex_input::BufferArray;

pub use crate::descriptor::{
    AttributeReflection, BlendArithmetic, BlendDescriptor, BlendOp, BlendTargetDescriptor,
    BlockMember, BlockReflection, BufferDescriptor, BufferUsage, BuiltInDescriptor, ClearValue,
    CompareOp, CullMode, DepthDescriptor, Extent2D, Format, GraphicsState, LogicOp, PolygonMode,
    PrimitiveTopology, ProgramReflection, QueryType, RasterizerDescriptor, SamplerAddressMode,
    SamplerDescriptor, SamplerFilter, Scissor, StencilDescriptor, StencilFaceDescriptor, StencilOp,
    StorageReflection, TextureDescriptor, TextureReflection, TextureRegion, TextureType,
    UniformReflection, UniformType, VertexAttribute, VertexFormat, Viewport,
};
pub use crate::platform::Surface;
