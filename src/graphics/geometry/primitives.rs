//! The description of a draw call, and its bounds checks.

use std::ops::Range;

use super::buffer::checked_bounds;
use super::mesh_streams::MESH_INPUTS;
use super::{
    BufferStorage, IndexBuffer, IndexElement, Inputs, Layout, MESH_LAYOUTS, PooledMesh, Vertex,
    VertexBuffer,
};
use crate::descriptor::{PrimitiveTopology, check_range, indexed_vertices};
use crate::error::{Result, ensure};
use crate::graphics::state::translated;
use crate::graphics::{Capability, GraphicsDevice};

/// The most vertex streams in one draw.
pub(in crate::graphics) const MAX_STREAMS: usize = 4;
const MAX_INSTANCES: u32 = 1 << 24;

translated! {
    /// The primitive topology: how vertices are assembled into triangles, lines or points.
    PrimitiveType => PrimitiveTopology {
        /// Every three vertices form a triangle.
        TriangleList => TriangleList,
        /// Each vertex after the first two forms a triangle with the two before it.
        TriangleStrip => TriangleStrip,
        /// Every two vertices form a line.
        LineList => LineList,
        /// Each vertex after the first forms a line with the one before it.
        LineStrip => LineStrip,
        /// Each vertex is a point, one pixel in size unless a shader sets `gl_PointSize`.
        PointList => PointList,
    }
}

impl PrimitiveType {
    /// Whether two adjacent ranges can be drawn as one with the same result.
    pub(in crate::graphics) fn is_list(self) -> bool {
        matches!(self, Self::TriangleList | Self::LineList | Self::PointList)
    }

    fn is_whole(self, count: u32) -> bool {
        match self {
            Self::TriangleList => count.is_multiple_of(3),
            Self::LineList => count.is_multiple_of(2),
            Self::TriangleStrip => count != 1 && count != 2,
            Self::LineStrip => count != 1,
            Self::PointList => true,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::graphics) enum VertexData<'a> {
    Buffer(&'a BufferStorage, Inputs),
    Slice(&'a [u8]),
    /// All the streams of a pooled mesh, which count as one stream.
    #[cfg_attr(not(feature = "gltf"), allow(dead_code))]
    Pooled(&'a PooledMesh),
}

/// One vertex stream of a draw. Convert it from a reference to a [`VertexBuffer`], or to a slice, array or `Vec` of
/// vertices, which the draw uploads.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "VertexBufferBinding")]
pub struct VertexSource<'a> {
    pub(in crate::graphics) data: VertexData<'a>,
    pub(in crate::graphics) layout: &'static Layout,
    pub(in crate::graphics) offset: u32,
}

impl<V: Vertex> VertexBuffer<V> {
    /// The buffer as a vertex stream that starts at vertex number `vertex_offset`.
    pub fn with_offset(&self, vertex_offset: u32) -> VertexSource<'_> {
        let data = VertexData::Buffer(&self.storage, self.inputs);
        VertexSource { data, layout: Layout::of::<V>(), offset: vertex_offset }
    }
}

impl<'a, V: Vertex> From<&'a VertexBuffer<V>> for VertexSource<'a> {
    fn from(buffer: &'a VertexBuffer<V>) -> Self {
        buffer.with_offset(0)
    }
}

impl<'a, V: Vertex> From<&'a [V]> for VertexSource<'a> {
    fn from(vertices: &'a [V]) -> Self {
        let data = VertexData::Slice(bytemuck::try_cast_slice(vertices).unwrap_or_default());
        Self { data, layout: Layout::of::<V>(), offset: 0 }
    }
}

impl<'a, V: Vertex, const N: usize> From<&'a [V; N]> for VertexSource<'a> {
    fn from(vertices: &'a [V; N]) -> Self {
        vertices.as_slice().into()
    }
}

impl<'a, V: Vertex> From<&'a Vec<V>> for VertexSource<'a> {
    fn from(vertices: &'a Vec<V>) -> Self {
        vertices.as_slice().into()
    }
}

#[cfg_attr(not(feature = "gltf"), allow(dead_code))]
impl PooledMesh {
    #[inline]
    pub fn vertex_source(&self, offset: u32) -> VertexSource<'_> {
        VertexSource { data: VertexData::Pooled(self), layout: MESH_LAYOUTS[0], offset }
    }

    #[inline]
    pub fn index_source(&self) -> IndexSource<'_> {
        IndexSource(IndexData::Pooled(self))
    }
}

impl VertexSource<'_> {
    /// Returns the inputs that the stream supplies, and its vertex count from its offset.
    #[inline]
    fn check(&self, device: &GraphicsDevice) -> Result<(Inputs, u32)> {
        let (inputs, count) = match self.data {
            VertexData::Buffer(buffer, inputs) => {
                buffer.id(device).map(|_| (inputs, buffer.count))?
            }
            VertexData::Slice(bytes) => {
                let (inputs, stride) = (device.inputs_of(self.layout)?, self.layout.stride_bytes);
                BufferStorage::check_count((bytes.len() / stride).max(1), stride, "vertices")?;
                (inputs, (bytes.len() / stride) as u32)
            }
            VertexData::Pooled(mesh) => {
                mesh.check_device(device).map(|()| (MESH_INPUTS, mesh.range.vertex_count))?
            }
        };
        let offset = self.offset;
        ensure!(
            offset <= count,
            OutOfRange,
            "vertex offset {offset} exceeds the buffer's {count} vertices"
        );
        Ok((inputs, count - offset))
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::graphics) enum IndexData<'a> {
    Buffer(&'a BufferStorage),
    /// The bytes, and the size of an index.
    Slice(&'a [u8], usize),
    #[cfg_attr(not(feature = "gltf"), allow(dead_code))]
    Pooled(&'a PooledMesh),
}

/// The indices of a draw. Convert it from a reference to an [`IndexBuffer`], or to a slice, array or `Vec` of `u16`
/// or `u32`, which the draw uploads.
#[derive(Clone, Copy, Debug)]
pub struct IndexSource<'a>(IndexData<'a>);

impl<'a, I: IndexElement> From<&'a IndexBuffer<I>> for IndexSource<'a> {
    fn from(buffer: &'a IndexBuffer<I>) -> Self {
        Self(IndexData::Buffer(&buffer.0))
    }
}

impl<'a, I: IndexElement> From<&'a [I]> for IndexSource<'a> {
    fn from(indices: &'a [I]) -> Self {
        Self(IndexData::Slice(bytemuck::cast_slice(indices), size_of::<I>()))
    }
}

impl<'a, I: IndexElement, const N: usize> From<&'a [I; N]> for IndexSource<'a> {
    fn from(indices: &'a [I; N]) -> Self {
        indices.as_slice().into()
    }
}

impl<'a, I: IndexElement> From<&'a Vec<I>> for IndexSource<'a> {
    fn from(indices: &'a Vec<I>) -> Self {
        indices.as_slice().into()
    }
}

impl IndexData<'_> {
    #[inline]
    fn count(self, device: &GraphicsDevice) -> Result<u32> {
        match self {
            Self::Buffer(storage) => storage.id(device).map(|_| storage.count),
            Self::Pooled(mesh) => mesh.check_device(device).map(|()| mesh.range.index_count),
            Self::Slice([], _) => Ok(0),
            Self::Slice(bytes, size) => {
                BufferStorage::check_count(bytes.len() / size, size, "indices")
            }
        }
    }

    #[inline]
    fn bounds(self, device: &GraphicsDevice, range: Range<u32>) -> Result<(u32, u32)> {
        let items = range.start as usize..range.end as usize;
        match self {
            Self::Buffer(storage) => {
                Ok(device.backlog.index_bounds(storage.own_id(), storage.item_bytes, range))
            }
            Self::Pooled(mesh) => {
                let (id, first) = (mesh.arena().index_id(device)?, mesh.range.first_index);
                Ok(device.backlog.index_bounds(id, 4, first + range.start..first + range.end))
            }
            Self::Slice(bytes, 2) => checked_bounds::<u16>(&bytemuck::cast_slice(bytes)[items]),
            Self::Slice(bytes, _) => checked_bounds::<u32>(&bytemuck::cast_slice(bytes)[items]),
        }
    }
}

/// The geometry of one [`GraphicsDevice::draw_primitives`] call: vertex streams, indices, range and instance count.
/// It replaces the arguments of all of XNA's `Draw…Primitives` methods.
#[derive(Clone, Debug)]
#[must_use]
pub struct Primitives<'a> {
    pub(in crate::graphics) primitive_type: PrimitiveType,
    streams: [VertexSource<'a>; MAX_STREAMS],
    stream_count: usize,
    pub(in crate::graphics) indices: Option<IndexData<'a>>,
    range: Option<Range<u32>>,
    pub(in crate::graphics) base_vertex: i32,
    instances: Option<u32>,
}

/// Identifies a draw of one vertex buffer and an optional index buffer.
#[derive(PartialEq)]
pub(in crate::graphics) struct MeshKey {
    /// The buffers' addresses. An address is reused only after a release or an upload, both of which flush.
    buffers: [usize; 2],
    offsets: (u32, i32),
    range: Option<Range<u32>>,
    primitive_type: PrimitiveType,
}

/// The inputs and ranges that a validated draw reads.
pub(in crate::graphics) struct CheckedDraw {
    pub inputs: Inputs,
    /// The range of indices, or of vertices in a non-indexed draw. It may be empty.
    pub range: Range<u32>,
    /// The range of vertices read from each per-vertex stream, relative to its offset.
    pub vertices: Range<u32>,
    pub instances: u32,
}

impl<'a> Primitives<'a> {
    /// A non-indexed draw of all of `vertices`.
    #[inline]
    pub fn new(primitive_type: PrimitiveType, vertices: impl Into<VertexSource<'a>>) -> Self {
        let streams = [vertices.into(); MAX_STREAMS];
        Self {
            primitive_type,
            streams,
            stream_count: 1,
            indices: None,
            range: None,
            base_vertex: 0,
            instances: None,
        }
    }

    /// Makes the draw indexed.
    #[inline]
    pub fn with_indices(mut self, indices: impl Into<IndexSource<'a>>) -> Self {
        self.indices = Some(indices.into().0);
        self
    }

    /// Draws only this range of indices, or of vertices in a non-indexed draw. For a triangle list, XNA's start and
    /// primitive count become `start..start + 3 * count`.
    #[inline]
    pub fn with_range(mut self, range: Range<u32>) -> Self {
        self.range = Some(range);
        self
    }

    /// Adds `base_vertex` to every index.
    #[inline]
    pub fn with_base_vertex(mut self, base_vertex: i32) -> Self {
        self.base_vertex = base_vertex;
        self
    }

    /// Adds a vertex stream, up to 4 in all. It needs [`Capability::MultiStreamVertexInput`].
    #[inline]
    #[doc(alias = "SetVertexBuffers")]
    pub fn with_stream(mut self, vertices: impl Into<VertexSource<'a>>) -> Self {
        if let Some(stream) = self.streams.get_mut(self.stream_count) {
            *stream = vertices.into();
        }
        self.stream_count += 1;
        self
    }

    /// Draws `count` instances, at most 16,777,216. The default is as many as the per-instance streams cover, or 1
    /// if there are none. It needs [`Capability::Instancing`].
    #[inline]
    pub fn with_instances(mut self, count: u32) -> Self {
        self.instances = Some(count);
        self
    }

    pub(in crate::graphics) fn streams(&self) -> &[VertexSource<'a>] {
        &self.streams[..self.stream_count.min(MAX_STREAMS)]
    }

    /// The pooled mesh among the streams, if any.
    #[inline]
    pub(in crate::graphics) fn pooled(&self) -> Option<&'a PooledMesh> {
        self.streams().iter().find_map(|stream| match stream.data {
            VertexData::Pooled(mesh) => Some(mesh),
            _ => None,
        })
    }

    /// The key for automatic instancing. `None` if the draw has a slice, several streams, or an instance count.
    #[inline(always)]
    pub(in crate::graphics) fn mesh_key(&self) -> Option<MeshKey> {
        let vertices = match (self.stream_count, self.instances, self.streams[0].data) {
            (1, None, VertexData::Buffer(vertices, _)) => std::ptr::from_ref(vertices).addr(),
            (1, None, VertexData::Pooled(mesh)) => std::ptr::from_ref(mesh).addr(),
            _ => return None,
        };
        let indices = match self.indices {
            None => 0,
            Some(IndexData::Buffer(indices)) => std::ptr::from_ref(indices).addr(),
            Some(IndexData::Pooled(mesh)) => std::ptr::from_ref(mesh).addr(),
            Some(IndexData::Slice(..)) => return None,
        };
        Some(MeshKey {
            buffers: [vertices, indices],
            offsets: (self.streams[0].offset, self.base_vertex),
            range: self.range.clone(),
            primitive_type: self.primitive_type,
        })
    }

    #[inline]
    pub(in crate::graphics) fn check(&self, device: &GraphicsDevice) -> Result<CheckedDraw> {
        let (inputs, vertex_count, instances) = self.check_streams(device)?;
        let (items, count) = match self.indices {
            Some(indices) => ("indices", indices.count(device)?),
            None => ("vertices", vertex_count),
        };
        let range @ Range { start, end } = self.range.clone().unwrap_or(0..count);
        check_range(items, &range, count)?;
        let (kind, base) = (self.primitive_type, self.base_vertex);
        ensure!(
            kind.is_whole(end - start),
            InvalidArgument,
            "{} {items} make no whole {kind:?}",
            end - start
        );
        let vertices = match self.indices {
            Some(indices) if start < end => {
                let bounds @ (_, high) = match indices {
                    // A pooled mesh's indices have been checked against its vertices.
                    IndexData::Pooled(mesh)
                        if base == 0 && mesh.range.vertex_count <= vertex_count =>
                    {
                        (0, mesh.range.vertex_count - 1)
                    }
                    _ => indices.bounds(device, range.clone())?,
                };
                let vertices = indexed_vertices(bounds, base, vertex_count)?;
                // Drivers add the index to the base vertex, which includes the stream's offset, in 32 bits. This
                // keeps the sum from overflowing.
                ensure!(
                    high < 1 << 30,
                    OutOfRange,
                    "index {high} exceeds the limit of {}",
                    (1 << 30) - 1
                );
                vertices
            }
            Some(_) => 0..0,
            None => {
                ensure!(
                    base == 0,
                    InvalidArgument,
                    "base vertex {base} needs indices; use with_range"
                );
                range.clone()
            }
        };
        Ok(CheckedDraw { inputs, range, vertices, instances })
    }

    /// Returns the streams' combined inputs, the vertex count and the instance count.
    #[inline]
    fn check_streams(&self, device: &GraphicsDevice) -> Result<(Inputs, u32, u32)> {
        if self.instances.is_some()
            || self.streams().iter().any(|s| s.layout.instance_frequency() > 0)
        {
            device.require(Capability::Instancing)?;
        }
        if self.stream_count > 1 {
            device.require(Capability::MultiStreamVertexInput)?;
            let count = self.stream_count;
            ensure!(
                count <= MAX_STREAMS,
                OutOfRange,
                "{count} streams exceed the limit of {MAX_STREAMS}"
            );
        }
        let (mut inputs, mut vertices, mut held) = (Inputs::default(), None, None);
        for stream in self.streams() {
            let (fed, count) = stream.check(device)?;
            inputs = inputs.join(fed)?;
            let (least, count): (&mut Option<u32>, u32) = match stream.layout.instance_frequency() {
                0 => (&mut vertices, count),
                frequency => (&mut held, count.saturating_mul(frequency)),
            };
            *least = Some(least.map_or(count, |least| least.min(count)));
        }
        ensure!(
            vertices.is_some(),
            InvalidArgument,
            "every stream is per-instance; one must be per-vertex"
        );
        let (instances, held) = (self.instances.or(held).unwrap_or(1), held.unwrap_or(u32::MAX));
        ensure!(
            instances <= held,
            OutOfRange,
            "{instances} instances exceed the {held} that the per-instance streams cover"
        );
        ensure!(
            instances <= MAX_INSTANCES,
            OutOfRange,
            "{instances} instances exceed the limit of {MAX_INSTANCES}"
        );
        Ok((inputs, vertices.unwrap_or(0), instances))
    }
}
