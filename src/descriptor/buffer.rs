//! Buffers and vertex attributes.

use super::Format;

/// The most bytes that one buffer may hold.
pub(crate) const MAX_BUFFER_BYTES: usize = 1 << 30;
/// The longest vertex, and the number of shader input locations: the least that OpenGL 4.5 offers.
pub(crate) const MAX_STRIDE_BYTES: usize = 2048;
pub(crate) const MAX_LOCATIONS: u32 = 16;

/// One input of a vertex shader, as a buffer supplies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexAttribute {
    /// The shader's `layout(location = …)`, below 16.
    pub location: u32,
    /// The layout of one value.
    pub format: Format,
    /// Where the value starts within a vertex.
    pub offset_bytes: u32,
}

/// How a buffer is cut into vertices. It is fixed when the buffer is made.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VertexFormat {
    /// At least one attribute, each at its own location.
    pub attributes: Vec<VertexAttribute>,
    /// The size of one vertex, at most 2048.
    pub stride_bytes: u32,
    /// 0 steps once a vertex; n steps once every n instances.
    pub instance_divisor: u32,
}

/// What a buffer is for. It stands for LLGL's bind flags and the fields that they bring in.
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
    /// Vertices that stream output writes. They step by vertex, and lie inside their stride.
    StreamOutput(VertexFormat),
    /// Texels for a `samplerBuffer` or an `imageBuffer`.
    Texel(Format),
    /// The arguments of indirect draws and dispatches. It is also shader storage.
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
    /// From 1 byte to 1 GiB.
    pub size_bytes: usize,
    /// Allows mapping.
    pub cpu_access: bool,
}

impl BufferDescriptor {
    /// A buffer that cannot be mapped.
    pub const fn new(usage: BufferUsage, size_bytes: usize) -> Self {
        Self { usage, size_bytes, cpu_access: false }
    }
}
