//! Vertex layouts that are known only at run time.

use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;

use super::{Layout, VertexData, VertexDeclaration, VertexElement, VertexSource};
use crate::error::{Result, ensure};

/// Layouts are leaked, since buffers refer to them as `'static`, so they are interned here.
static KEPT: Mutex<Vec<&'static Layout>> = Mutex::new(Vec::new());
const MAX_LAYOUTS: usize = 1024;

/// A vertex declaration built at run time, for example from your own file format. For a Rust struct, implement
/// [`Vertex`](super::Vertex).
///
/// ```
/// use cna_llgl::{VertexElementFormat as Format, VertexElementUsage as Usage, *};
///
/// let mut device = GraphicsDevice::hidden(DeviceOptions::new(1, 1))?;
/// let layout = VertexLayout::new(8, &[VertexElement::new(0, Format::Vector2, Usage::Position)], 0)?;
/// let vertices = layout.vertices(&[0f32, 1.0, 1.0, -1.0, -1.0, -1.0])?;
/// device.draw_primitives(&BasicEffect::default(), Primitives::new(PrimitiveType::TriangleList, vertices))?;
/// assert_eq!(device.back_buffer_data()?, [Color::WHITE]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VertexLayout(&'static Layout);

impl VertexLayout {
    /// Creates a layout. `instance_frequency` is as for [`VertexDeclaration::with_instance_frequency`].
    ///
    /// # Errors
    ///
    /// - The errors of an invalid declaration, as for [`VertexBuffer::new`](super::VertexBuffer::new).
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) once the process has created 1,024 distinct layouts.
    pub fn new(
        stride_bytes: usize,
        elements: &[VertexElement],
        instance_frequency: u32,
    ) -> Result<Self> {
        Layout::check_parts(stride_bytes, elements, instance_frequency)?;
        let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        let is_same = |layout: &&&Layout| {
            (layout.stride_bytes, layout.elements(), layout.instance_frequency())
                == (stride_bytes, elements, instance_frequency)
        };
        if let Some(layout) = kept.iter().find(is_same) {
            return Ok(Self(layout));
        }
        ensure!(
            kept.len() < MAX_LAYOUTS,
            OutOfRange,
            "vertex layouts are at their limit of {MAX_LAYOUTS}"
        );
        let declaration = VertexDeclaration::new(elements.to_vec().leak())
            .with_instance_frequency(instance_frequency);
        let layout: &Layout = Box::leak(Box::new(Layout::new(stride_bytes, declaration)));
        kept.push(layout);
        Ok(Self(layout))
    }

    /// Views the bytes of `data` as a vertex stream with this layout. Each draw uploads them.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the size of `data` is not a multiple of the
    /// stride.
    pub fn vertices<T: Pod>(self, data: &[T]) -> Result<VertexSource<'_>> {
        let (length, stride) = (size_of_val(data), self.0.stride_bytes);
        ensure!(
            length.is_multiple_of(stride),
            InvalidArgument,
            "{length} bytes are not a multiple of the vertex stride of {stride}"
        );
        let bytes = bytemuck::try_cast_slice(data).unwrap_or_default();
        Ok(VertexSource { data: VertexData::Slice(bytes), layout: self.0, offset: 0 })
    }
}
