//! Vertex declarations: the layout of a vertex struct, and the shader input that each attribute supplies.

use bytemuck::Pod;

use super::usage::{Locations, VertexSemantic, locate};
use super::{Inputs, VertexElementUsage};
use crate::descriptor::{Format, MAX_STRIDE_BYTES, VertexAttribute, VertexFormat};
use crate::error::{Result, ensure};
use crate::graphics::state::translated;

/// A struct that can be used as a vertex. Implement it to declare the struct's attributes.
///
/// ```
/// use cna_llgl::{Color, Vertex, VertexDeclaration, VertexElement};
/// use cna_llgl::{VertexElementFormat as Format, VertexElementUsage as Usage, bytemuck};
///
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[bytemuck(crate = "cna_llgl::bytemuck")]
/// #[repr(C)]
/// struct Flat {
///     position: [f32; 2],
///     color: Color,
/// }
///
/// impl Vertex for Flat {
///     const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[
///         VertexElement::new(0, Format::Vector2, Usage::Position),
///         VertexElement::new(8, Format::Color, Usage::Color(0)),
///     ]);
/// }
/// ```
#[doc(alias = "IVertexType")]
pub trait Vertex: Pod {
    /// The struct's attributes. The stride is the struct's size, which must be a multiple of 4 and at most 2048.
    const DECLARATION: VertexDeclaration;
}

translated! {
    /// The data type of a vertex attribute.
    VertexElementFormat => Format {
        /// An `f32`.
        Single => R32Float,
        /// Two `f32`.
        Vector2 => RG32Float,
        /// Three `f32`.
        Vector3 => RGB32Float,
        /// Four `f32`.
        Vector4 => RGBA32Float,
        /// A [`Color`](crate::Color), normalised to 0…1.
        Color => RGBA8UNorm,
        /// Four `u8`, read as a `uvec4`.
        Byte4 => RGBA8UInt,
        /// Two `i16`, read as an `ivec2`.
        Short2 => RG16SInt,
        /// Four `i16`, read as an `ivec4`.
        Short4 => RGBA16SInt,
        /// Two `i16`, normalised to −1…1.
        NormalizedShort2 => RG16SNorm,
        /// Four `i16`, normalised to −1…1.
        NormalizedShort4 => RGBA16SNorm,
        /// Two 16-bit floats.
        HalfVector2 => RG16Float,
        /// Four 16-bit floats.
        HalfVector4 => RGBA16Float,
    }
}

/// One vertex attribute: its offset, format and usage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexElement {
    offset_bytes: usize,
    pub(super) format: VertexElementFormat,
    usage: VertexElementUsage,
    usage_index: Option<u8>,
}

impl VertexElement {
    /// Creates an attribute. `offset_bytes` must be a multiple of 4, and is best taken from
    /// [`std::mem::offset_of!`].
    pub const fn new(
        offset_bytes: usize,
        format: VertexElementFormat,
        usage: VertexElementUsage,
    ) -> Self {
        Self { offset_bytes, format, usage, usage_index: None }
    }

    /// Sets XNA's `UsageIndex`, from 0 to 15: `Position` with 1 is HLSL's `POSITION1`. It overrides the number in a
    /// `TextureCoordinate` or a `Color`.
    ///
    /// Only a `CompiledEffect` can read a usage that has no fixed attribute location. Such an element borrows a
    /// location that its declaration leaves free, and a draw fails if another of its streams needs the same one.
    #[must_use]
    #[doc(alias = "UsageIndex")]
    pub const fn with_usage_index(mut self, index: u8) -> Self {
        self.usage_index = Some(index);
        self
    }

    pub(super) fn semantic(&self) -> Result<VertexSemantic> {
        VertexSemantic::of(self.usage, self.usage_index)
    }
}

/// The attributes of a [`Vertex`]. They are validated when a buffer is created or a slice is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexDeclaration {
    elements: &'static [VertexElement],
    instance_frequency: u32,
}

impl VertexDeclaration {
    /// Creates a per-vertex declaration. It needs at least one element, and no two may have the same usage.
    pub const fn new(elements: &'static [VertexElement]) -> Self {
        Self { elements, instance_frequency: 0 }
    }

    /// Makes the stream per-instance, advancing once every `frequency` instances; 0 means per-vertex. Drawing a
    /// per-instance stream needs [`Capability::Instancing`](crate::Capability::Instancing).
    #[must_use]
    pub const fn with_instance_frequency(mut self, frequency: u32) -> Self {
        self.instance_frequency = frequency;
        self
    }

    /// The inputs that one of the library's own declarations supplies. It does not validate.
    pub(in crate::graphics) const fn inputs(&self) -> Inputs {
        let (mut inputs, mut elements) = (Inputs::floats(0), self.elements);
        while let [VertexElement { format, usage, .. }, rest @ ..] = elements {
            let location = usage.location().expect("the declaration is valid");
            inputs = inputs.union(Inputs::single(location, format.native().is_integer()));
            elements = rest;
        }
        inputs
    }
}

/// A declaration with its stride.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub stride_bytes: usize,
    declaration: VertexDeclaration,
}

impl Layout {
    pub const fn of<V: Vertex>() -> &'static Self {
        &const { Self { stride_bytes: size_of::<V>(), declaration: V::DECLARATION } }
    }

    pub(super) fn new(stride_bytes: usize, declaration: VertexDeclaration) -> Self {
        Self { stride_bytes, declaration }
    }

    pub(super) fn elements(&self) -> &'static [VertexElement] {
        self.declaration.elements
    }

    pub fn instance_frequency(&self) -> u32 {
        self.declaration.instance_frequency
    }

    pub fn check(&self) -> Result<Inputs> {
        Self::check_parts(self.stride_bytes, self.declaration.elements, self.instance_frequency())
    }

    pub(super) fn check_parts(
        stride: usize,
        elements: &[VertexElement],
        frequency: u32,
    ) -> Result<Inputs> {
        ensure!(!elements.is_empty(), InvalidArgument, "a vertex declaration has no elements");
        ensure!(
            stride <= MAX_STRIDE_BYTES && stride.is_multiple_of(4),
            OutOfRange,
            "a vertex of {stride} bytes is invalid; the stride must be a multiple of 4, at most {MAX_STRIDE_BYTES}"
        );
        let mut inputs = Inputs::default();
        for (element, (location, is_borrowed)) in
            elements.iter().zip(locations(elements, frequency)?)
        {
            let &VertexElement { offset_bytes: start, format, usage, .. } = element;
            let end = start.saturating_add(format.native().size_bytes() as usize);
            ensure!(
                end <= stride && start.is_multiple_of(4),
                OutOfRange,
                "{usage:?} at bytes {start}..{end} must start at a multiple of 4 and lie inside \
                 the vertex's {stride} bytes"
            );
            let input = Inputs::single(location, format.native().is_integer());
            inputs = inputs.join(input.borrowing(u16::from(is_borrowed) << location))?;
        }
        Ok(inputs)
    }

    pub fn native(&self) -> Result<VertexFormat> {
        let attribute = |(element, (location, _)): (&VertexElement, _)| {
            let (format, offset_bytes) = (element.format.native(), element.offset_bytes as u32);
            VertexAttribute { location, format, offset_bytes }
        };
        let locations = locations(self.elements(), self.instance_frequency())?;
        Ok(VertexFormat {
            attributes: self.elements().iter().zip(locations).map(attribute).collect(),
            stride_bytes: self.stride_bytes as u32,
            instance_divisor: self.instance_frequency(),
        })
    }
}

fn locations(elements: &[VertexElement], instance_frequency: u32) -> Result<Locations> {
    locate(elements.iter().map(VertexElement::semantic), instance_frequency > 0)
}
