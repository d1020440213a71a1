//! Buffers.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use super::context::DirtyBindings;
use super::dummy::OwnedVertexArray;
use super::object::{Object, bind};
use super::vertex_input::VertexInput;
use super::{RenderSystem, RenderingCapabilities, ffi};
use crate::descriptor::{
    BufferDescriptor, BufferUsage, Format, IndexShadow, MAX_BUFFER_BYTES, VertexAttribute,
    VertexFormat, check_range, indexed_vertices,
};
use crate::error::{Result, bail, ensure};
use crate::fallible::try_zeroed;

/// `CPUAccessFlags::ReadWrite`.
const READ_WRITE: i64 = 3;

handle! {
    /// A GPU buffer, for one of the uses in [`BufferUsage`].
    Buffer(BufferData)
}

pub(super) struct BufferData {
    _vertex_array: Option<OwnedVertexArray>,
    pub object: Object<ffi::Buffer>,
    descriptor: BufferDescriptor,
    pub vertices: Option<VertexInput>,
    pub indices: Option<Indices>,
    /// Whether OpenGL knows how many vertices stream output has written to it.
    pub counted: Cell<bool>,
}

impl Drop for BufferData {
    fn drop(&mut self) {
        if self.indices.is_some() {
            self.object.context.unbind_index_buffer();
        }
    }
}

#[inline(always)]
fn prefetch(start: *const u8, bytes: usize) {
    for _line in (0..bytes + 63).step_by(64).map(|offset| start.wrapping_add(offset)) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 processor has SSE.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_line.cast());
        }
    }
}

/// A CPU shadow copy of an index buffer, for bounds checks. OpenGL would fetch whichever vertex an index refers to.
pub(super) struct Indices {
    shadow: RefCell<IndexShadow>,
    /// Incremented by every write.
    pub version: Cell<u64>,
}

impl Indices {
    fn new(format: Format, size_bytes: usize) -> Result<Self> {
        ensure!(
            matches!(format, Format::R16UInt | Format::R32UInt),
            InvalidArgument,
            "indices are R16UInt or R32UInt, not {format:?}"
        );
        let index_bytes = format.size_bytes() as usize;
        ensure!(
            size_bytes.is_multiple_of(index_bytes),
            InvalidArgument,
            "{size_bytes} bytes are not a whole number of {format:?} indices"
        );
        let shadow = RefCell::new(IndexShadow::new(size_bytes / index_bytes, index_bytes)?);
        Ok(Self { shadow, version: Cell::new(0) })
    }

    pub fn write(&self, offset_bytes: usize, data: &[u8]) {
        self.shadow.borrow_mut().write(offset_bytes, data);
        self.version.set(self.version.get() + 1);
    }

    /// Checks that `range` is in the buffer, and refers only to vertices below `vertex_count`.
    #[inline]
    pub fn check(&self, range: &Range<u32>, vertex_offset: i32, vertex_count: u32) -> Result<()> {
        let shadow = self.shadow.borrow();
        check_range("indices", range, shadow.len() as u32)?;
        let Some(bounds) = shadow.bounds(range.clone()) else { return Ok(()) };
        indexed_vertices(bounds, vertex_offset, vertex_count).map(drop)
    }
}

impl RenderSystem {
    /// Creates a buffer filled with `initial_data`, or with zeros.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the size, a stride or an attribute location is outside its
    ///   limit.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `initial_data` differs from the buffer's size,
    ///   or a format is invalid for the usage.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a usage that the device does not support.
    /// - [`OutOfMemory`](crate::ErrorKind::OutOfMemory).
    pub fn create_buffer(
        &self,
        descriptor: &BufferDescriptor,
        initial_data: Option<&[u8]>,
    ) -> Result<Buffer> {
        const ACTION: &str = "creating a buffer";
        let context = &self.0;
        let caps = &context.ready()?.caps;
        let BufferDescriptor { ref usage, size_bytes, cpu_access } = *descriptor;
        ensure!(
            (1..=MAX_BUFFER_BYTES).contains(&size_bytes),
            OutOfRange,
            "a buffer of {size_bytes} bytes is outside the limit of 1 to {MAX_BUFFER_BYTES}"
        );
        let given = initial_data.map_or(size_bytes, <[u8]>::len);
        ensure!(
            given == size_bytes,
            InvalidArgument,
            "the initial data has {given} bytes, but the buffer has {size_bytes}"
        );

        let (flags, element) = match *usage {
            BufferUsage::Vertex(_) => (bind::VERTEX_BUFFER, None),
            BufferUsage::Index(format) => (bind::INDEX_BUFFER, Some(format)),
            BufferUsage::Constant => (bind::CONSTANT_BUFFER, None),
            BufferUsage::StreamOutput(ref format) => {
                check_streamable(format, caps)?;
                (bind::STREAM_OUTPUT_BUFFER | bind::VERTEX_BUFFER, None)
            }
            _ if !caps.features.has_storage_buffers => {
                bail!(Unsupported, "the device has no storage buffers")
            }
            BufferUsage::Storage => (bind::STORAGE, None),
            BufferUsage::StorageVertex(_) => (bind::STORAGE | bind::VERTEX_BUFFER, None),
            BufferUsage::Indirect => (bind::STORAGE | bind::INDIRECT_BUFFER, None),
            BufferUsage::Texel(format) => {
                check_texels(format, size_bytes, caps)?;
                // Without direct state access, LLGL binds the buffer texture that it creates for this.
                context.mark_dirty(DirtyBindings::RESOURCES);
                (bind::STORAGE | bind::SAMPLED, Some(format))
            }
        };
        let index_format = element.filter(|_| flags == bind::INDEX_BUFFER);
        let format = usage.vertex_format();
        let vertices = format.map(|format| VertexInput::new(format, size_bytes)).transpose()?;
        let indices = index_format.map(|format| Indices::new(format, size_bytes)).transpose()?;
        let attributes = format.map_or_else(Vec::new, super::vertex_input::native_attributes);
        let zeros: Vec<u8> = try_zeroed(if initial_data.is_some() { 0 } else { size_bytes })?;
        let data = initial_data.unwrap_or(&zeros);

        context.mark_dirty(DirtyBindings::VERTICES);
        // SAFETY: the size, flags and formats have been checked, and the buffer is new.
        let object = context.checked(ACTION, || unsafe {
            let created = ffi::create_buffer(
                context.raw(),
                data,
                flags | bind::COPY,
                if cpu_access { READ_WRITE } else { 0 },
                element.map_or(0, |format| format as u32),
                &attributes,
            );
            Object::adopt(context, created, ffi::release_buffer, ACTION)
        })?;
        // SAFETY: this is called only for a vertex buffer, which is alive.
        let bind = |commands| unsafe { ffi::set_vertex_buffer(commands, object.raw()) };
        let _vertex_array = format.and_then(|_| OwnedVertexArray::find(context, bind));
        let (descriptor, counted) = (descriptor.clone(), Cell::new(false));
        let parts = BufferData { _vertex_array, object, descriptor, vertices, indices, counted };
        let buffer = Buffer(Rc::new(parts));
        buffer.note_written(0, data);
        Ok(buffer)
    }

    /// Writes `data` into a buffer at `offset_bytes`. Work that is already submitted sees the old contents.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if `data` runs past the end.
    pub fn write_buffer(&self, buffer: &Buffer, offset_bytes: usize, data: &[u8]) -> Result<()> {
        self.0.ready()?;
        buffer.check_range(offset_bytes, data.len())?;
        if !data.is_empty() {
            // SAFETY: the range is inside the buffer, which is not mapped.
            unsafe { ffi::write_buffer(self.0.raw(), buffer.raw(), offset_bytes, data) };
            buffer.note_written(offset_bytes, data);
        }
        Ok(())
    }

    /// Reads a buffer from `offset_bytes` into `data`, after waiting for submitted work.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if `data` runs past the end.
    pub fn read_buffer(&self, buffer: &Buffer, offset_bytes: usize, data: &mut [u8]) -> Result<()> {
        self.0.ready()?;
        buffer.check_range(offset_bytes, data.len())?;
        if !data.is_empty() {
            // SAFETY: the range is inside the buffer, which is not mapped.
            unsafe { ffi::read_buffer(self.0.raw(), buffer.raw(), offset_bytes, data) };
            buffer.note_touched();
        }
        Ok(())
    }

    /// Maps a byte range of a buffer for reading and writing, and passes it to `access`.
    ///
    /// Until `access` returns, every call that could touch the buffer fails.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if the buffer was created without
    ///   [`cpu_access`](BufferDescriptor::cpu_access).
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the range is empty or past the end.
    pub fn map_buffer<R>(
        &self,
        buffer: &Buffer,
        bytes: Range<usize>,
        access: impl FnOnce(&mut [u8]) -> R,
    ) -> Result<R> {
        self.0.ready()?;
        ensure!(
            buffer.descriptor().cpu_access,
            InvalidOperation,
            "a buffer created without cpu_access cannot be mapped"
        );
        ensure!(!bytes.is_empty(), OutOfRange, "the range {bytes:?} to map is empty");
        buffer.check_range(bytes.start, bytes.len())?;
        // SAFETY: the range is inside the buffer, which allows mapping and is not mapped.
        let memory =
            unsafe { ffi::map_buffer(self.0.raw(), buffer.raw(), bytes.start, bytes.len()) };
        buffer.note_touched();
        ensure!(!memory.is_null(), OutOfMemory, "LLGL could not map bytes {bytes:?} of a buffer");
        self.0.mapped.set(true);
        let mapping = Mapping { buffer, memory, bytes };
        // SAFETY: LLGL has mapped this many bytes, every buffer is initialised at creation, and `mapped` blocks all
        // other access until `mapping` is dropped.
        Ok(access(unsafe { std::slice::from_raw_parts_mut(memory, mapping.bytes.len()) }))
    }
}

/// Drawing stream output reads as many whole strides as were written.
fn check_streamable(format: &VertexFormat, caps: &RenderingCapabilities) -> Result<()> {
    ensure!(caps.features.has_stream_outputs, Unsupported, "the device has no stream output");
    let inside = |attribute: &VertexAttribute| {
        attribute.offset_bytes.saturating_add(attribute.format.size_bytes()) <= format.stride_bytes
    };
    ensure!(
        format.instance_divisor == 0 && format.attributes.iter().all(inside),
        InvalidArgument,
        "a stream-output format must be per-vertex, with every attribute inside the stride: {format:?}"
    );
    Ok(())
}

fn check_texels(format: Format, size_bytes: usize, caps: &RenderingCapabilities) -> Result<()> {
    ensure!(
        format.is_texel_format(),
        InvalidArgument,
        "a texel buffer cannot have the format {format:?}"
    );
    let (texel, limit) = (format.size_bytes() as usize, caps.limits.max_texel_buffer_size);
    ensure!(
        size_bytes.is_multiple_of(texel),
        InvalidArgument,
        "{size_bytes} bytes are not a whole number of {format:?} texels"
    );
    let count = size_bytes / texel;
    ensure!(count <= limit as usize, OutOfRange, "{count} texels exceed the limit of {limit}");
    Ok(())
}

/// Unmaps a buffer when dropped, including during a panic.
struct Mapping<'a> {
    buffer: &'a Buffer,
    memory: *mut u8,
    bytes: Range<usize>,
}

impl Drop for Mapping<'_> {
    fn drop(&mut self) {
        let context = &self.buffer.0.object.context;
        // SAFETY: the bytes are mapped until the second call, and no longer borrowed.
        unsafe {
            let data = std::slice::from_raw_parts(self.memory, self.bytes.len());
            self.buffer.note_written(self.bytes.start, data);
            ffi::unmap_buffer(context.raw(), self.buffer.raw());
        }
        context.mapped.set(false);
    }
}

impl Buffer {
    /// The minimum and maximum index in a range of an index buffer, ignoring the primitive restart index.
    ///
    /// It reads a CPU copy, so it does not stall. It is `None` if the range has no other index or runs past the
    /// end, or if this is not an index buffer.
    pub fn index_bounds(&self, indices: Range<u32>) -> Option<(u32, u32)> {
        let shadow = self.0.indices.as_ref()?.shadow.borrow();
        (indices.end as usize <= shadow.len()).then(|| shadow.bounds(indices))?
    }

    /// Prefetches the memory that binding this buffer reads, here and in LLGL.
    #[inline]
    pub(crate) fn prefetch(&self) {
        // The `Rc`'s counts precede its data. LLGL's buffer class is private, and about 192 bytes.
        prefetch(Rc::as_ptr(&self.0).cast::<u8>().wrapping_sub(16), 16 + size_of::<BufferData>());
        prefetch(self.raw().cast(), 192);
    }

    /// The descriptor that the buffer was created with.
    pub fn descriptor(&self) -> &BufferDescriptor {
        &self.0.descriptor
    }

    pub(super) fn raw(&self) -> *mut ffi::Buffer {
        self.0.object.raw()
    }

    pub(super) fn check_range(&self, offset_bytes: usize, length: usize) -> Result<()> {
        let size = self.descriptor().size_bytes;
        ensure!(
            offset_bytes <= size && length <= size - offset_bytes,
            OutOfRange,
            "{length} bytes at offset {offset_bytes} do not fit in a buffer of {size} bytes"
        );
        Ok(())
    }

    pub(super) fn note_written(&self, offset_bytes: usize, data: &[u8]) {
        if let Some(indices) = &self.0.indices {
            indices.write(offset_bytes, data);
        }
        self.note_touched();
    }

    /// Without direct state access, LLGL binds a buffer in order to access it.
    pub(super) fn note_touched(&self) {
        if self.0.indices.is_some() {
            self.0.object.context.mark_dirty(DirtyBindings::VERTICES);
        }
    }
}
