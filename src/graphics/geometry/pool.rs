//! Large vertex and index buffers that many meshes share, so that one multi-draw can reach them all.
//!
//! An arena contains meshes that have the same streams. The meshes of one upload take one span of it, which is
//! freed when the last of them is dropped. An arena grows in steps up to a limit, and is released with its last
//! span.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::{Rc, Weak};

use range_alloc::RangeAllocator;

use super::mesh_streams::{MESH_LAYOUTS, MESH_STREAM_COUNT};
use super::{BufferStorage, index_usage};
use crate::descriptor::BufferUsage;
use crate::driver::Id;
use crate::error::{Result, ensure};
use crate::fallible::try_zeroed;
use crate::graphics::{GraphicsDevice, Handle, next_revision};

/// An arena's minimum capacity, in vertices and indices.
const MIN_CAPACITY: [u32; 2] = [1 << 12, 1 << 14];
/// An arena grows no further than this, since growing copies it. A larger upload gets its own arena.
const MAX_CAPACITY: [u32; 2] = [1 << 21, 1 << 23];
/// An upload is split into spans of at most about this size, which keeps each buffer within 1 GiB.
const MAX_SPAN: [u32; 2] = [1 << 24, 1 << 27];

/// A mesh that has yet to be uploaded.
pub(crate) struct MeshStreams {
    /// The bytes of each stream, in the order of `mesh_streams`. A missing stream is empty.
    streams: [Vec<u8>; MESH_STREAM_COUNT],
    indices: Vec<u32>,
    counts: [u32; 2],
}

impl MeshStreams {
    pub fn new(streams: [Vec<u8>; MESH_STREAM_COUNT], indices: Vec<u32>) -> Result<Self> {
        let count = streams[0].len() / MESH_LAYOUTS[0].stride_bytes;
        let widest = MESH_LAYOUTS[MESH_STREAM_COUNT - 1].stride_bytes;
        let counts = [
            BufferStorage::check_count(count, widest, "vertices")?,
            BufferStorage::check_count(indices.len(), 4, "indices")?,
        ];
        check_indices(&indices, counts[0]).map(|()| Self { streams, indices, counts })
    }

    fn format(&self) -> [bool; MESH_STREAM_COUNT] {
        self.streams.each_ref().map(|stream| !stream.is_empty())
    }
}

/// Multi-draws are not validated, so an out-of-range index must never enter an arena.
fn check_indices(indices: &[u32], vertex_count: u32) -> Result<()> {
    let highest = indices.iter().copied().max().unwrap_or(0);
    ensure!(
        highest < vertex_count,
        OutOfRange,
        "index {highest} is outside the {vertex_count} vertices"
    );
    Ok(())
}

/// A mesh's location in its arena. Its indices are relative to its first vertex.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshRange {
    pub(in crate::graphics) first_vertex: u32,
    pub vertex_count: u32,
    pub(in crate::graphics) first_index: u32,
    pub index_count: u32,
}

/// A mesh in an arena. Clones share it.
#[derive(Clone, Debug)]
pub(crate) struct PooledMesh {
    span: Rc<Span>,
    pub range: MeshRange,
    /// Unique to this mesh within the process.
    pub serial: u64,
}

#[derive(Debug)]
struct Span {
    arena: Rc<Arena>,
    ranges: [Range<u32>; 2],
}

impl Drop for Span {
    fn drop(&mut self) {
        let free = &mut *self.arena.free.borrow_mut();
        (0..2).for_each(|kind| free[kind].free_range(self.ranges[kind].clone()));
    }
}

#[derive(Debug)]
pub(crate) struct Arena {
    pub format: [bool; MESH_STREAM_COUNT],
    streams: RefCell<[Option<Handle>; MESH_STREAM_COUNT]>,
    indices: RefCell<Handle>,
    /// The allocators of vertices and of indices.
    free: RefCell<[RangeAllocator<u32>; 2]>,
}

impl Arena {
    fn new(
        device: &mut GraphicsDevice,
        format: [bool; MESH_STREAM_COUNT],
        sizes: [u32; 2],
    ) -> Result<Self> {
        Ok(Self {
            format,
            streams: vertex_buffers(device, format, sizes[0])?.into(),
            indices: index_buffer(device, &try_zeroed(4 * sizes[1] as usize)?)?.into(),
            free: sizes.map(|size| RangeAllocator::new(0..size)).into(),
        })
    }

    /// The index buffer's id, after checking that the arena belongs to `device`.
    #[inline]
    pub(in crate::graphics) fn index_id(&self, device: &GraphicsDevice) -> Result<Id> {
        device.queue.id_of(&self.indices.borrow(), "model")
    }

    #[inline]
    pub(in crate::graphics) fn stream_ids(&self) -> [Option<Id>; MESH_STREAM_COUNT] {
        self.streams.borrow().each_ref().map(|stream| stream.as_ref().map(Handle::id))
    }

    fn sizes(&self) -> [u32; 2] {
        self.free.borrow().each_ref().map(|free| free.initial_range().end)
    }

    /// Allocates vertices and indices, or reports which of the two does not fit.
    fn allocate(&self, counts: [u32; 2]) -> Result<[Range<u32>; 2], [bool; 2]> {
        let free = &mut *self.free.borrow_mut();
        match [0, 1].map(|kind| free[kind].allocate_range(counts[kind]).ok()) {
            [Some(vertices), Some(indices)] => Ok([vertices, indices]),
            taken => {
                let lacks = taken.each_ref().map(Option::is_none);
                for (free, range) in free.iter_mut().zip(taken) {
                    range.into_iter().for_each(|range| free.free_range(range));
                }
                Err(lacks)
            }
        }
    }

    /// Like `allocate`, but grows the arena if that is needed and within the limit.
    fn allocate_growing(
        &self,
        device: &mut GraphicsDevice,
        counts: [u32; 2],
    ) -> Result<Option<[Range<u32>; 2]>> {
        let lacks = match self.allocate(counts) {
            Ok(ranges) => return Ok(Some(ranges)),
            Err(lacks) => lacks,
        };
        let old = self.sizes();
        let needed = [0, 1].map(|kind| {
            let used =
                self.free.borrow()[kind].allocated_ranges().last().map_or(0, |last| last.end);
            used + counts[kind]
        });
        if (0..2).any(|kind| lacks[kind] && needed[kind] > MAX_CAPACITY[kind]) {
            return Ok(None);
        }
        let new =
            [0, 1].map(|kind| needed[kind].max(old[kind] + old[kind] / 4).min(MAX_CAPACITY[kind]));
        if lacks[0] {
            let larger = vertex_buffers(device, self.format, new[0])?;
            for ((to, from), layout) in larger.iter().zip(self.stream_ids()).zip(MESH_LAYOUTS) {
                if let Some((to, from)) = to.as_ref().zip(from) {
                    let bytes = 0..old[0] as usize * layout.stride_bytes;
                    device.backlog.flushed()?.copy_buffer(to.id(), from, bytes)?;
                }
            }
            self.streams.replace(larger);
            self.free.borrow_mut()[0].grow_to(new[0]);
        }
        if lacks[1] {
            // The drivers keep a CPU copy of each index buffer, so a GPU-side copy cannot fill one.
            let (id, mut bytes) = (self.index_id(device)?, try_zeroed::<u8>(4 * new[1] as usize)?);
            device.backlog.flushed()?.read_buffer(id, 0, &mut bytes[..4 * old[1] as usize])?;
            self.indices.replace(index_buffer(device, &bytes)?);
            self.free.borrow_mut()[1].grow_to(new[1]);
        }
        Ok(self.allocate(counts).ok())
    }
}

fn vertex_buffers(
    device: &mut GraphicsDevice,
    format: [bool; MESH_STREAM_COUNT],
    count: u32,
) -> Result<[Option<Handle>; MESH_STREAM_COUNT]> {
    let mut buffers: [Option<Handle>; MESH_STREAM_COUNT] = Default::default();
    for stream in (0..MESH_STREAM_COUNT).filter(|&stream| format[stream]) {
        let layout = MESH_LAYOUTS[stream];
        let (usage, zeros) = (
            BufferUsage::Vertex(layout.native()?),
            try_zeroed::<u8>(count as usize * layout.stride_bytes)?,
        );
        buffers[stream] = Some(device.create(|driver| driver.create_buffer(usage, &zeros))?);
    }
    Ok(buffers)
}

fn index_buffer(device: &mut GraphicsDevice, bytes: &[u8]) -> Result<Handle> {
    device.create(|driver| driver.create_buffer(index_usage(4), bytes))
}

#[derive(Default)]
pub(in crate::graphics) struct MeshPool {
    arenas: Vec<Weak<Arena>>,
    /// For each stream that a mesh may lack, the buffer of its default value.
    pub absent: [Option<Handle>; MESH_STREAM_COUNT],
    /// The revision of the last edit to a mesh after its upload.
    edited: u64,
}

impl GraphicsDevice {
    /// The revision of the last change to a pooled mesh.
    pub(crate) fn last_mesh_edit(&self) -> u64 {
        self.mesh_pool.edited
    }

    /// Uploads meshes, and returns them in the same order.
    pub(crate) fn pool_meshes(&mut self, meshes: Vec<MeshStreams>) -> Result<Vec<PooledMesh>> {
        // The format and counts of each span, and then each mesh's span and offsets.
        let mut needs: Vec<([bool; MESH_STREAM_COUNT], [u32; 2])> = Vec::new();
        let mut places: Vec<(usize, [u32; 2])> = Vec::new();
        for mesh in &meshes {
            let fits = |counts: [u32; 2]| (0..2).all(|k| counts[k] + mesh.counts[k] <= MAX_SPAN[k]);
            let span =
                needs.iter().position(|&(format, counts)| format == mesh.format() && fits(counts));
            let span = span.unwrap_or_else(|| {
                needs.push((mesh.format(), [0; 2]));
                needs.len() - 1
            });
            let offsets = needs[span].1;
            places.push((span, offsets));
            needs[span].1 = [0, 1].map(|kind| offsets[kind] + mesh.counts[kind]);
        }
        let spans = needs.into_iter().map(|(format, counts)| self.allocate_span(format, counts));
        let spans: Vec<Rc<Span>> = spans.collect::<Result<_>>()?;

        let upload = |(mesh, (span, offsets)): (MeshStreams, (usize, [u32; 2]))| {
            let (span, [vertex_count, index_count]) = (spans[span].clone(), mesh.counts);
            let [first_vertex, first_index] =
                [0, 1].map(|kind| span.ranges[kind].start + offsets[kind]);
            let range = MeshRange { first_vertex, vertex_count, first_index, index_count };
            let pooled = PooledMesh { span, range, serial: next_revision() };
            pooled.write(self, 0, &mesh.streams, (0, &mesh.indices)).map(|()| pooled)
        };
        meshes.into_iter().zip(places).map(upload).collect()
    }

    fn allocate_span(
        &mut self,
        format: [bool; MESH_STREAM_COUNT],
        counts: [u32; 2],
    ) -> Result<Rc<Span>> {
        self.mesh_pool.arenas.retain(|arena| arena.strong_count() > 0);
        let arenas = self.mesh_pool.arenas.iter().filter_map(Weak::upgrade);
        let arenas: Vec<Rc<Arena>> = arenas.filter(|arena| arena.format == format).collect();
        let span = |arena: &Rc<Arena>, ranges| Ok(Rc::new(Span { arena: arena.clone(), ranges }));
        if let Some((arena, ranges)) =
            arenas.iter().find_map(|a| Some((a, a.allocate(counts).ok()?)))
        {
            return span(arena, ranges);
        }
        for arena in &arenas {
            if let Some(ranges) = arena.allocate_growing(self, counts)? {
                return span(arena, ranges);
            }
        }
        let arena = Rc::new(Arena::new(
            self,
            format,
            [0, 1].map(|kind| counts[kind].max(MIN_CAPACITY[kind])),
        )?);
        // An oversized arena is not shared, since a small mesh would keep it alive.
        if (0..2).all(|kind| counts[kind] <= MAX_CAPACITY[kind]) {
            self.mesh_pool.arenas.push(Rc::downgrade(&arena));
        }
        span(&arena, arena.allocate(counts).expect("the arena was made to hold it"))
    }
}

impl PooledMesh {
    #[inline]
    pub fn arena(&self) -> &Rc<Arena> {
        &self.span.arena
    }

    #[inline]
    pub fn check_device(&self, device: &GraphicsDevice) -> Result<()> {
        self.arena().index_id(device).map(drop)
    }

    /// Replaces vertices from `start` on. `streams` must have each of the mesh's streams, with equal vertex counts.
    pub fn set_vertices(
        &self,
        device: &mut GraphicsDevice,
        start: u32,
        streams: &[Vec<u8>; MESH_STREAM_COUNT],
    ) -> Result<()> {
        let count = streams[0].len() / MESH_LAYOUTS[0].stride_bytes;
        check_fit("vertices", start, count, self.range.vertex_count)?;
        self.write(device, start, streams, (0, &[]))?;
        device.mesh_pool.edited = next_revision();
        Ok(())
    }

    pub fn set_indices(
        &self,
        device: &mut GraphicsDevice,
        start: u32,
        indices: &[u32],
    ) -> Result<()> {
        check_fit("indices", start, indices.len(), self.range.index_count)?;
        check_indices(indices, self.range.vertex_count)?;
        self.write(device, 0, &Default::default(), (start, indices))?;
        device.mesh_pool.edited = next_revision();
        Ok(())
    }

    fn write(
        &self,
        device: &mut GraphicsDevice,
        start_vertex: u32,
        streams: &[Vec<u8>; MESH_STREAM_COUNT],
        (start_index, indices): (u32, &[u32]),
    ) -> Result<()> {
        let (index_id, MeshRange { first_vertex, first_index, .. }) =
            (self.arena().index_id(device)?, self.range);
        let mut write = |id: Id, offset_bytes: usize, bytes: &[u8]| {
            device.frame().count_upload(bytes.len());
            device.backlog.flushed()?.write_buffer(id, offset_bytes, bytes)
        };
        for ((id, bytes), layout) in
            self.arena().stream_ids().into_iter().zip(streams).zip(MESH_LAYOUTS)
        {
            if let Some(id) = id.filter(|_| !bytes.is_empty()) {
                write(id, (first_vertex + start_vertex) as usize * layout.stride_bytes, bytes)?;
            }
        }
        if indices.is_empty() {
            return Ok(());
        }
        write(index_id, 4 * (first_index + start_index) as usize, bytemuck::cast_slice(indices))
    }

    /// Reads a stream back from the GPU. The result is empty if the mesh lacks the stream.
    pub fn stream<T: bytemuck::Pod>(
        &self,
        device: &mut GraphicsDevice,
        stream: usize,
    ) -> Result<Vec<T>> {
        self.check_device(device)?;
        let MeshRange { first_vertex, vertex_count, .. } = self.range;
        let id = self.arena().stream_ids()[stream];
        id.map_or(Ok(Vec::new()), |id| read(device, id, first_vertex, vertex_count))
    }

    pub fn indices(&self, device: &mut GraphicsDevice) -> Result<Vec<u32>> {
        read(device, self.arena().index_id(device)?, self.range.first_index, self.range.index_count)
    }
}

fn check_fit(items: &str, start: u32, count: usize, held: u32) -> Result<()> {
    let end = u64::from(start) + count as u64;
    ensure!(
        end <= held.into(),
        OutOfRange,
        "{items} {start}..{end} do not fit in the part's {held}"
    );
    Ok(())
}

fn read<T: bytemuck::Pod>(
    device: &mut GraphicsDevice,
    id: Id,
    first: u32,
    count: u32,
) -> Result<Vec<T>> {
    let (offset_bytes, mut items) =
        (first as usize * size_of::<T>(), try_zeroed::<T>(count as usize)?);
    device.backlog.flushed()?.read_buffer(
        id,
        offset_bytes,
        bytemuck::cast_slice_mut(&mut items),
    )?;
    Ok(items)
}
