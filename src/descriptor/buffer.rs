//! Buffers and vertex attributes.

use super::Format;

/// The maximum size of a buffer.
pub(crate) const MAX_BUFFER_BYTES: usize = 1 << 30;
/// The maximum vertex stride and attribute count: the values that OpenGL 4.5 guarantees.
pub(crate) const MAX_STRIDE_BYTES: usize = 2048;
pub(crate) const MAX_LOCATIONS: u32 = 16;

/// One vertex attribute in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexAttribute {
    /// The shader's `layout(location = …)`, below 16.
    pub location: u32,
    /// The attribute's data format.
    pub format: Format,
    /// The attribute's offset within a vertex.
    pub offset_bytes: u32,
}

/// The vertex layout of a buffer, which is fixed when the buffer is created.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VertexFormat {
    /// At least one attribute, each at its own location.
    pub attributes: Vec<VertexAttribute>,
    /// The size of one vertex, at most 2048.
    pub stride_bytes: u32,
    /// 0 advances per vertex; n advances once every n instances.
    pub instance_divisor: u32,
}

/// What a buffer is used for. It replaces LLGL's bind flags and the fields that depend on them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BufferUsage {
    /// Vertices.
    Vertex(VertexFormat),
    /// Indices of [`Format::R16UInt`] or [`Format::R32UInt`]. The largest value restarts a strip.
    Index(Format),
    /// A uniform block.
    Constant,
    /// A shader storage block.
    Storage,
    /// Vertices that a compute shader writes.
    StorageVertex(VertexFormat),
    /// Vertices that stream output (transform feedback) writes. They must be per-vertex, with every attribute
    /// inside the stride.
    StreamOutput(VertexFormat),
    /// Texels for a `samplerBuffer` or an `imageBuffer`.
    Texel(Format),
    /// The arguments of indirect draws and dispatches. The buffer can also be bound as shader storage.
    Indirect,
}

impl BufferUsage {
    /// The size of one index, for an index buffer.
    pub(crate) fn index_bytes(&self) -> Option<usize> {
        if let Self::Index(format) = self { Some(format.size_bytes() as usize) } else { None }
    }

    pub(crate) fn vertex_format(&self) -> Option<&VertexFormat> {
        match self {
            Self::Vertex(format) | Self::StorageVertex(format) | Self::StreamOutput(format) => {
                Some(format)
            }
            _ => None,
        }
    }
}

/// Describes a buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BufferDescriptor {
    /// What the buffer is for.
    pub usage: BufferUsage,
    /// The size, from 1 byte to 1 GiB.
    pub size_bytes: usize,
    /// Whether the buffer can be mapped.
    pub cpu_access: bool,
}

impl BufferDescriptor {
    /// A buffer that cannot be mapped.
    pub const fn new(usage: BufferUsage, size_bytes: usize) -> Self {
        Self { usage, size_bytes, cpu_access: false }
    }
}
