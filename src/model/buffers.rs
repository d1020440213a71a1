//! A mesh part's vertices and indices, as ranges of buffers that all models share.

use std::fmt;

use super::vertex::{ModelVertex, pack, unpack};
use crate::error::{Result, ensure};
use crate::graphics::{GraphicsDevice, IndexSource, PooledMesh, VertexSource};

/// The vertices of a [`ModelMeshPart`](super::ModelMeshPart) on the GPU. A reference can be used as a vertex stream
/// of [`Primitives`](crate::Primitives), and supplies every attribute of [`ModelVertex`].
///
/// A vertex takes 36 bytes, with 16-bit normal and tangent components. A second UV set adds 8, colours 16, and a
/// skin or morph targets 32. A shader reads a missing attribute as 0, or a missing colour as white.
#[derive(Clone)]
pub struct PartVertices(pub(super) PooledMesh);

/// The indices of a [`ModelMeshPart`](super::ModelMeshPart) on the GPU. A reference can be used as the indices of
/// [`Primitives`](crate::Primitives).
#[derive(Clone)]
pub struct PartIndices(pub(super) PooledMesh);

impl PartVertices {
    /// The number of vertices.
    pub fn vertex_count(&self) -> u32 {
        self.0.range.vertex_count
    }

    /// A vertex stream that starts at vertex `vertex_offset`.
    pub fn with_offset(&self, vertex_offset: u32) -> VertexSource<'_> {
        self.0.vertex_source(vertex_offset)
    }

    /// Reads the vertices back from the GPU.
    ///
    /// # Errors
    ///
    /// [`WrongDevice`](crate::ErrorKind::WrongDevice) if another device made the model.
    pub fn data(&self, device: &mut GraphicsDevice) -> Result<Vec<ModelVertex>> {
        unpack(device, &self.0)
    }

    /// Replaces vertices from `start_vertex` on. Earlier draws keep the old data.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if `vertices` runs past the end.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if a vertex has a colour, a second UV or bones, and the
    ///   part was created without that attribute.
    pub fn set_data(
        &self,
        device: &mut GraphicsDevice,
        start_vertex: u32,
        vertices: &[ModelVertex],
    ) -> Result<()> {
        let [_, _, format @ ..] = self.0.arena().format;
        for (index, vertex) in vertices.iter().enumerate() {
            let extras =
                ["a second UV", "a colour", "bones"].into_iter().zip(vertex.extras()).zip(format);
            for ((name, is_used), is_held) in extras {
                ensure!(
                    is_held || !is_used,
                    Unsupported,
                    "vertex {index} has {name}, but the part's PrimitiveData had none"
                );
            }
        }
        self.0.set_vertices(device, start_vertex, &pack(vertices, format)?)
    }
}

impl PartIndices {
    /// The number of indices.
    pub fn index_count(&self) -> u32 {
        self.0.range.index_count
    }

    /// Reads the indices back from the GPU.
    ///
    /// # Errors
    ///
    /// [`WrongDevice`](crate::ErrorKind::WrongDevice) if another device made the model.
    pub fn data(&self, device: &mut GraphicsDevice) -> Result<Vec<u32>> {
        self.0.indices(device)
    }

    /// Replaces indices from `start_index` on. Earlier draws keep the old data.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if `indices` runs past the end, or an index is not below the
    /// vertex count.
    pub fn set_data(
        &self,
        device: &mut GraphicsDevice,
        start_index: u32,
        indices: &[u32],
    ) -> Result<()> {
        self.0.set_indices(device, start_index, indices)
    }
}

impl<'a> From<&'a PartVertices> for VertexSource<'a> {
    #[inline]
    fn from(vertices: &'a PartVertices) -> Self {
        vertices.0.vertex_source(0)
    }
}

impl<'a> From<&'a PartIndices> for IndexSource<'a> {
    #[inline]
    fn from(indices: &'a PartIndices) -> Self {
        indices.0.index_source()
    }
}

impl fmt::Debug for PartVertices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PartVertices({})", self.vertex_count())
    }
}

impl fmt::Debug for PartIndices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PartIndices({})", self.index_count())
    }
}
