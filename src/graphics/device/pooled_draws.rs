//! Draws of pooled meshes: many in one multi-draw, or one as a stream of a `Primitives`.

use super::GraphicsDevice;
use super::caches::ArrayKey;
use crate::descriptor::BufferUsage;
use crate::driver::{Draw, DrawCommand, Id, MultiDraw};
use crate::error::{Result, ensure};
use crate::graphics::backlog::{BufferKind, Merge};
use crate::graphics::geometry::{
    CheckedDraw, MESH_LAYOUTS, MESH_STREAM_COUNT, MESH_STREAM_INPUTS, VertexData, absent_value,
};
use crate::graphics::{
    Apply, Arena, Inputs, Layout, MeshRange, PixelCenter, PooledMesh, PrimitiveType, Vertex,
    VertexSource,
};

/// Meshes of one arena, to be drawn in order with the same state.
pub(crate) struct MeshList<'a, I> {
    pub arena: &'a Arena,
    pub primitive_type: PrimitiveType,
    /// Each mesh with its instance count. No mesh may have been uploaded since a listed one was dropped, as that
    /// could reuse its range.
    pub meshes: &'a [(MeshRange, u32)],
    pub instances: &'a [I],
}

impl GraphicsDevice {
    /// Draws the list in one draw call. The effect may read only the streams that the arena has.
    pub(crate) fn draw_meshes<I: Vertex>(
        &mut self,
        effect: &dyn Apply,
        list: MeshList<'_, I>,
        center: PixelCenter,
    ) -> Result<()> {
        let MeshList { arena, primitive_type, meshes, instances } = list;
        let (indices, layout) = (arena.index_id(self)?, Layout::of::<I>());
        let held = MESH_STREAM_INPUTS.into_iter().zip(arena.format).filter(|pair| pair.1);
        let inputs = held.fold(const { I::DECLARATION.inputs() }, |all, (some, _)| all.union(some));
        self.bind_effect(effect, inputs, primitive_type, &mut None)?;
        if instances.is_empty() || self.is_back_buffer_empty() {
            return Ok(());
        }
        self.bind_viewport_and_scissor(center)?;
        let bytes = bytemuck::cast_slice(instances);
        let (ring, first) =
            self.backlog.stream(BufferKind::Vertices(layout), bytes, instances.len())?;
        let vertices = self.buffer_array(with_stream(arena, ring))?;

        let (commands, mut next) = (&mut self.caches.commands, first);
        commands.clear();
        commands.extend(meshes.iter().map(|&(mesh, instance_count)| {
            next += instance_count;
            DrawCommand {
                index_count: mesh.index_count,
                instance_count,
                first_index: mesh.first_index,
                base_vertex: mesh.first_vertex as i32,
                first_instance: next - instance_count,
            }
        }));
        let (taken, given) = ((next - first) as usize, instances.len());
        ensure!(taken == given, InvalidArgument, "the meshes take {taken} instances of {given}");
        if let [DrawCommand { first_index, index_count, base_vertex, .. }] = commands[..] {
            let (indices, range) =
                (Some((indices, base_vertex)), first_index..first_index + index_count);
            return self
                .backlog
                .draw(Draw { vertices, indices, range, instances: first..next }, Merge::Never);
        }
        let (buffer, start) = self.backlog.stream(
            BufferKind::Commands,
            bytemuck::cast_slice(commands),
            commands.len(),
        )?;
        let range = start..start + commands.len() as u32;
        self.backlog.multi_draw(MultiDraw { vertices, indices, commands: buffer, range })
    }

    /// Returns a buffer array of a pooled mesh and the draw's other streams, the base vertex, and the first
    /// instance.
    pub(super) fn gather_pooled(
        &mut self,
        streams: &[VertexSource<'_>],
        checked: &CheckedDraw,
        (read, may_move): (Inputs, bool),
    ) -> Result<(Id, i32, u32)> {
        let (mut buffers, mut shift) = (ArrayKey::default(), 0);
        let (pooled, others) = buffers.split_at_mut(MESH_STREAM_COUNT);
        let stepping =
            streams.iter().filter(|stream| stream.layout.instance_frequency() > 0).count();
        // All streams share one base vertex and one base instance.
        let stays = may_move && stepping + 1 == streams.len();
        let mut has_constants = false;
        for stream in streams {
            let VertexData::Pooled(mesh) = stream.data else { continue };
            let (first, count) =
                (mesh.range.first_vertex + stream.offset, checked.vertices.end as usize);
            shift = if stays { first as i32 } else { 0 };
            for (number, id) in mesh.arena().stream_ids().into_iter().enumerate() {
                let kind = BufferKind::Vertices(MESH_LAYOUTS[number]);
                pooled[number] = match id {
                    Some(id) if stays || first == 0 => Some(id),
                    _ if number > 0 && !read.overlaps(MESH_STREAM_INPUTS[number]) => None,
                    Some(id) => {
                        Some(self.backlog.copy_to_start(kind, id, first as usize, count)?)
                    }
                    None => {
                        has_constants = true;
                        Some(self.absent_stream(number)?)
                    }
                };
            }
        }
        let own = streams.iter().filter(|stream| !matches!(stream.data, VertexData::Pooled(_)));
        let is_alone = may_move && stepping == 1 && !has_constants;
        let first_instance = self.locate_streams(own.zip(others), checked, is_alone)?;
        Ok((self.buffer_array(buffers)?, shift, first_instance))
    }

    fn absent_stream(&mut self, stream: usize) -> Result<Id> {
        if let Some(known) = &self.mesh_pool.absent[stream] {
            return Ok(known.id());
        }
        let mut format = MESH_LAYOUTS[stream].native()?;
        format.instance_divisor = 1 << 30;
        let id = self
            .backlog
            .unordered()
            .create_buffer(BufferUsage::Vertex(format), absent_value(stream))?;
        Ok(self.mesh_pool.absent[stream].insert(self.queue.own(id)).id())
    }
}

/// The buffer array key of an arena's streams plus one more.
pub(super) fn with_stream(arena: &Arena, stream: Id) -> ArrayKey {
    let mut key = ArrayKey::default();
    key[..MESH_STREAM_COUNT].copy_from_slice(&arena.stream_ids());
    key[MESH_STREAM_COUNT] = Some(stream);
    key
}

impl PooledMesh {
    /// Whether the mesh has every mesh stream that a program reads.
    pub(super) fn feeds(&self, read: Inputs) -> bool {
        MESH_STREAM_INPUTS
            .into_iter()
            .zip(self.arena().format)
            .all(|(some, has)| has || !read.overlaps(some))
    }
}
