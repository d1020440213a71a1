//! Vertices, indices, and the description of a draw.

#[cfg(feature = "content")]
mod attributes;
mod buffer;
mod declaration;
mod inputs;
#[cfg_attr(not(feature = "gltf"), allow(dead_code))]
pub(crate) mod mesh_streams;
#[cfg_attr(not(feature = "gltf"), allow(dead_code))]
mod pool;
mod primitives;
mod runtime_layout;
mod storage;
mod usage;
mod vertex_types;

#[cfg(feature = "content")]
pub(crate) use attributes::{AttributeKey, Attributes};
pub(super) use buffer::{BufferStorage, index_usage};
pub use buffer::{IndexBuffer, IndexElement, VertexBuffer};
pub(crate) use declaration::Layout;
pub use declaration::{Vertex, VertexDeclaration, VertexElement, VertexElementFormat};
pub(crate) use inputs::Inputs;
pub(super) use mesh_streams::{MESH_LAYOUTS, MESH_STREAM_COUNT, MESH_STREAM_INPUTS, absent_value};
pub(super) use pool::MeshPool;
#[cfg(feature = "gltf")]
pub(crate) use pool::MeshStreams;
pub(crate) use pool::{Arena, MeshRange, PooledMesh};
pub(super) use primitives::{CheckedDraw, IndexData, MAX_STREAMS, MeshKey, VertexData};
pub use primitives::{IndexSource, PrimitiveType, Primitives, VertexSource};
pub use runtime_layout::VertexLayout;
pub use storage::{BufferBinding, StorageBuffer};
pub(crate) use usage::ATTRIBUTE_NAMES;
pub use usage::VertexElementUsage;
#[cfg(feature = "content")]
pub(crate) use usage::VertexSemantic;
pub use vertex_types::*;
