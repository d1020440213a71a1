//! Vertices whose parts are known only at run time.

use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;

use super::{Layout, VertexData, VertexDeclaration, VertexElement, VertexSource};
use crate::error::{Result, ensure};

/// Buffers refer to a layout for as long as the process runs, so each is kept once.
static KEPT: Mutex<Vec<&'static Layout>> = Mutex::new(Vec::new());
const MAX_LAYOUTS: usize = 1024;

/// A vertex declaration that is made at run time, as for a file format of your own. For a Rust struct,
/// implement [`Vertex`](super::Vertex).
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
    /// `instance_frequency` is as for [`VertexDeclaration::with_instance_frequency`].
    ///
    /// # Errors
    ///
    /// - Those of a declaration in [`VertexBuffer::new`](super::VertexBuffer::new).
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) once a process has made 1,024 that differ.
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

    /// The bytes of `data` as a stream, which each draw uploads.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if they make no whole vertices.
    pub fn vertices<T: Pod>(self, data: &[T]) -> Result<VertexSource<'_>> {
        let (length, stride) = (size_of_val(data), self.0.stride_bytes);
        ensure!(
            length.is_multiple_of(stride),
            InvalidArgument,
            "{length} bytes make no whole vertices of {stride}"
        );
        let bytes = bytemuck::try_cast_slice(data).unwrap_or_default();
        Ok(VertexSource { data: VertexData::Slice(bytes), layout: self.0, offset: 0 })
    }
}
