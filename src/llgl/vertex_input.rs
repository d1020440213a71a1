//! Vertex input limits, and vertex buffer arrays.

use std::ops::Range;
use std::rc::Rc;

use super::context::DirtyBindings;
use super::dummy::OwnedVertexArray;
use super::object::Object;
use super::{Buffer, RenderSystem, ffi};
use crate::descriptor::{
    MAX_BUFFER_BYTES, MAX_LOCATIONS, MAX_STRIDE_BYTES, VertexAttribute, VertexFormat,
};
use crate::error::{Result, bail, ensure};

/// The limits of one or more vertex buffers, worked out once so that a draw is cheap to check.
pub(super) struct VertexInput {
    /// Bit n is set if location n is supplied, and in `integers` if as integers.
    pub locations: u32,
    pub integers: u32,
    /// The smallest vertex count among the per-vertex buffers.
    pub vertex_count: u32,
    /// The divisor and the element count of each per-instance buffer.
    instanced: Vec<(u32, u32)>,
}

impl VertexInput {
    /// OpenGL counts vertices and instances in signed integers.
    pub const UNLIMITED: u32 = i32::MAX as u32;
    const EMPTY: Self =
        Self { locations: 0, integers: 0, vertex_count: Self::UNLIMITED, instanced: Vec::new() };

    pub fn new(format: &VertexFormat, size_bytes: usize) -> Result<Self> {
        let VertexFormat { ref attributes, stride_bytes, instance_divisor } = *format;
        ensure!(!attributes.is_empty(), InvalidArgument, "a vertex buffer needs an attribute");
        ensure!(
            (1..=MAX_STRIDE_BYTES).contains(&(stride_bytes as usize)),
            OutOfRange,
            "a stride of {stride_bytes} bytes is outside the limit of 1 to {MAX_STRIDE_BYTES}"
        );
        let (mut input, mut span_bytes) = (Self::EMPTY, 0);
        for &VertexAttribute { location, format, offset_bytes } in attributes {
            ensure!(
                location < MAX_LOCATIONS,
                OutOfRange,
                "location {location} is not below the limit of {MAX_LOCATIONS}"
            );
            ensure!(
                format.is_vertex_format(),
                InvalidArgument,
                "{format:?} is not a vertex format"
            );
            ensure!(
                (offset_bytes as usize) < MAX_BUFFER_BYTES,
                OutOfRange,
                "an attribute's offset of {offset_bytes} is not below {MAX_BUFFER_BYTES}"
            );
            input.supply(1 << location, u32::from(format.is_integer()) << location)?;
            span_bytes = span_bytes.max(offset_bytes + format.size_bytes());
        }
        let spare = (size_bytes as u32).checked_sub(span_bytes);
        let count = spare.map_or(0, |spare| spare / stride_bytes + 1);
        match instance_divisor {
            0 => input.vertex_count = count,
            divisor => input.instanced.push((divisor, count)),
        }
        Ok(input)
    }

    fn supply(&mut self, locations: u32, integers: u32) -> Result<()> {
        let twice = (self.locations & locations).trailing_zeros();
        ensure!(twice == u32::BITS, InvalidArgument, "location {twice} is supplied twice");
        self.locations |= locations;
        self.integers |= integers;
        Ok(())
    }

    /// `instances` is not empty.
    #[inline]
    pub fn check_instances(&self, instances: &Range<u32>) -> Result<()> {
        for &(divisor, count) in &self.instanced {
            // OpenGL does not divide the first instance.
            let needed = match divisor {
                1 => instances.end,
                _ => instances.start + (instances.end - instances.start).div_ceil(divisor),
            };
            ensure!(
                needed <= count,
                OutOfRange,
                "instances {instances:?} need {needed} elements of a vertex buffer of {count}"
            );
        }
        Ok(())
    }
}

pub(super) fn native_attributes(format: &VertexFormat) -> Vec<ffi::Attribute> {
    let convert = |attribute: &VertexAttribute| ffi::Attribute {
        name: format!("location{}", attribute.location),
        format: attribute.format as u32,
        location: attribute.location,
        offset: attribute.offset_bytes,
        stride: format.stride_bytes,
        divisor: format.instance_divisor,
    };
    format.attributes.iter().map(convert).collect()
}

handle! {
    /// Vertex buffers that are bound together.
    BufferArray(BufferArrayData)
}

pub(super) struct BufferArrayData {
    pub vertex_array: Option<OwnedVertexArray>,
    pub object: Object<ffi::BufferArray>,
    pub input: VertexInput,
    buffers: Vec<Buffer>,
}

impl RenderSystem {
    /// Creates an array of vertex buffers, to be bound together.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `buffers` is empty, one is not a vertex buffer, or
    /// two supply the same attribute location.
    pub fn create_buffer_array(&self, buffers: &[&Buffer]) -> Result<BufferArray> {
        let context = &self.0;
        context.ready()?;
        ensure!(!buffers.is_empty(), InvalidArgument, "a buffer array needs a buffer");
        let mut input = VertexInput::EMPTY;
        for (index, buffer) in buffers.iter().enumerate() {
            let Some(part) = &buffer.0.vertices else {
                bail!(InvalidArgument, "buffer {index} of the array is not a vertex buffer");
            };
            input.supply(part.locations, part.integers)?;
            input.vertex_count = input.vertex_count.min(part.vertex_count);
            input.instanced.extend(&part.instanced);
        }
        let raw: Vec<_> = buffers.iter().map(|buffer| buffer.raw()).collect();
        context.mark_dirty(DirtyBindings::VERTICES);
        // SAFETY: these are at most 16 live vertex buffers, which the array holds; it is new.
        let object = unsafe {
            let created = ffi::create_buffer_array(context.raw(), raw.as_ptr(), raw.len() as u32);
            Object::adopt(context, created, ffi::release_buffer_array, "creating a buffer array")
        }?;
        // SAFETY: the array is alive.
        let bind = |commands| unsafe { ffi::set_vertex_buffer_array(commands, object.raw()) };
        let vertex_array = OwnedVertexArray::find(context, bind);
        let buffers = buffers.iter().copied().cloned().collect();
        Ok(BufferArray(Rc::new(BufferArrayData { vertex_array, object, input, buffers })))
    }
}

impl BufferArray {
    /// The array's vertex buffers.
    pub fn buffers(&self) -> &[Buffer] {
        &self.0.buffers
    }
}
