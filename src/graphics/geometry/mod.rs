//! Vertices, indices, and the description of a draw.

mod buffer;
mod declaration;
mod primitives;
mod storage;
mod vertex_types;

pub(super) use buffer::{BufferStorage, index_usage};
pub use buffer::{IndexBuffer, IndexElement, VertexBuffer};
pub(crate) use declaration::{ATTRIBUTE_NAMES, Inputs, Layout};
pub use declaration::{
    Vertex, VertexDeclaration, VertexElement, VertexElementFormat, VertexElementUsage,
};
pub(super) use primitives::{CheckedDraw, IndexData, MAX_STREAMS, MeshName, VertexData};
pub use primitives::{IndexSource, PrimitiveType, Primitives, VertexSource};
pub use storage::{BufferBinding, StorageBuffer};
pub use vertex_types::*;
