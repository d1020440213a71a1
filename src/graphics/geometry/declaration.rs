//! How a vertex struct is laid out, and which shader input each part feeds.

use bytemuck::Pod;

use crate::descriptor::{Format, MAX_STRIDE_BYTES, VertexAttribute, VertexFormat};
use crate::error::{Result, ensure, error};
use crate::graphics::state::translated;

/// The name that puts a shader's input at each location.
pub(crate) const ATTRIBUTE_NAMES: [&str; 16] = [
    "cna_Position",
    "cna_TexCoord0",
    "cna_Color0",
    "cna_Normal",
    "cna_BlendWeight",
    "cna_BlendIndices",
    "cna_Tangent",
    "cna_TexCoord1",
    "cna_TexCoord2",
    "cna_TexCoord3",
    "cna_TexCoord4",
    "cna_TexCoord5",
    "cna_TexCoord6",
    "cna_TexCoord7",
    "cna_Color1",
    "cna_Binormal",
];

/// A struct that can be a vertex.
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
    /// The parts of the struct. The stride is the struct's size: a multiple of 4, at most 2048.
    const DECLARATION: VertexDeclaration;
}

translated! {
    /// The type of one part of a vertex.
    VertexElementFormat => Format {
        /// An `f32`.
        Single => R32Float,
        /// Two `f32`.
        Vector2 => RG32Float,
        /// Three `f32`.
        Vector3 => RGB32Float,
        /// Four `f32`.
        Vector4 => RGBA32Float,
        /// A [`Color`](crate::Color), read as 0…1.
        Color => RGBA8UNorm,
        /// Four `u8`, read as a `uvec4`.
        Byte4 => RGBA8UInt,
        /// Two `i16`, read as an `ivec2`.
        Short2 => RG16SInt,
        /// Four `i16`, read as an `ivec4`.
        Short4 => RGBA16SInt,
        /// Two `i16`, read as −1…1.
        NormalizedShort2 => RG16SNorm,
        /// Four `i16`, read as −1…1.
        NormalizedShort4 => RGBA16SNorm,
        /// Two 16-bit floats.
        HalfVector2 => RG16Float,
        /// Four 16-bit floats.
        HalfVector4 => RGBA16Float,
    }
}

/// What one part of a vertex means. A shader reads it by its location or by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VertexElementUsage {
    /// Location 0, `cna_Position`.
    Position,
    /// Set 0 is location 1, `cna_TexCoord0`. Sets 1 to 7 are locations 7 to 13.
    TextureCoordinate(u8),
    /// Colour 0 is location 2, `cna_Color0`. Colour 1 is location 14.
    Color(u8),
    /// Location 3, `cna_Normal`.
    Normal,
    /// Location 4, `cna_BlendWeight`.
    BlendWeight,
    /// Location 5, `cna_BlendIndices`. The stock effects read it as
    /// [`Byte4`](VertexElementFormat::Byte4).
    BlendIndices,
    /// Location 6, `cna_Tangent`.
    Tangent,
    /// Location 15, `cna_Binormal`.
    Binormal,
}

impl VertexElementUsage {
    pub(crate) const BY_LOCATION: [Self; 16] = {
        use VertexElementUsage::{TextureCoordinate as Uv, *};
        [
            Position,
            Uv(0),
            Color(0),
            Normal,
            BlendWeight,
            BlendIndices,
            Tangent,
            Uv(1),
            Uv(2),
            Uv(3),
            Uv(4),
            Uv(5),
            Uv(6),
            Uv(7),
            Color(1),
            Binormal,
        ]
    };

    const fn checked_location(self) -> Option<u32> {
        Some(match self {
            Self::Position => 0,
            Self::TextureCoordinate(0) => 1,
            Self::Color(0) => 2,
            Self::Normal => 3,
            Self::BlendWeight => 4,
            Self::BlendIndices => 5,
            Self::Tangent => 6,
            Self::TextureCoordinate(set @ 1..8) => 6 + set as u32,
            Self::Color(1) => 14,
            Self::Binormal => 15,
            _ => return None,
        })
    }

    fn location(self) -> Result<u32> {
        self.checked_location().ok_or_else(|| {
            error!(OutOfRange, "{self:?} is past the limit of 8 texture coordinates and 2 colours")
        })
    }
}

/// One part of a vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexElement {
    offset_bytes: usize,
    format: VertexElementFormat,
    usage: VertexElementUsage,
}

impl VertexElement {
    /// `offset_bytes`, a multiple of 4, is best taken from [`std::mem::offset_of!`].
    pub const fn new(
        offset_bytes: usize,
        format: VertexElementFormat,
        usage: VertexElementUsage,
    ) -> Self {
        Self { offset_bytes, format, usage }
    }
}

/// The parts of a [`Vertex`]. It is checked when a buffer is made or a slice is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexDeclaration {
    elements: &'static [VertexElement],
    instance_frequency: u32,
}

impl VertexDeclaration {
    /// At least one element, each with a usage of its own.
    pub const fn new(elements: &'static [VertexElement]) -> Self {
        Self { elements, instance_frequency: 0 }
    }

    /// Makes the stream step once every `frequency` instances; 0 steps once a vertex. Drawing
    /// such a stream needs [`Capability::Instancing`](crate::Capability::Instancing).
    #[must_use]
    pub const fn with_instance_frequency(mut self, frequency: u32) -> Self {
        self.instance_frequency = frequency;
        self
    }

    /// What one of the library's own declarations feeds.
    pub(in crate::graphics) const fn inputs(&self) -> Inputs {
        let (mut inputs, mut elements) = (Inputs::floats(0), self.elements);
        while let [VertexElement { format, usage, .. }, rest @ ..] = elements {
            let location = usage.checked_location().expect("the declaration is valid");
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

    pub fn instance_frequency(&self) -> u32 {
        self.declaration.instance_frequency
    }

    pub fn check(&self) -> Result<Inputs> {
        let (stride, elements) = (self.stride_bytes, self.declaration.elements);
        ensure!(!elements.is_empty(), InvalidArgument, "a vertex declaration has no elements");
        ensure!(
            stride <= MAX_STRIDE_BYTES && stride.is_multiple_of(4),
            OutOfRange,
            "a vertex of {stride} bytes is not a multiple of 4 up to {MAX_STRIDE_BYTES}"
        );
        let mut inputs = Inputs::default();
        for &VertexElement { offset_bytes: start, format, usage } in elements {
            let end = start.saturating_add(format.native().size_bytes() as usize);
            ensure!(
                end <= stride && start.is_multiple_of(4),
                OutOfRange,
                "{usage:?} at bytes {start}..{end} must start at a multiple of 4 and lie inside \
                 the vertex's {stride}"
            );
            inputs =
                inputs.join(Inputs::single(usage.location()?, format.native().is_integer()))?;
        }
        Ok(inputs)
    }

    pub fn native(&self) -> Result<VertexFormat> {
        let attribute = |element: &VertexElement| {
            let (format, offset_bytes) = (element.format.native(), element.offset_bytes as u32);
            Ok(VertexAttribute { location: element.usage.location()?, format, offset_bytes })
        };
        Ok(VertexFormat {
            attributes: self.declaration.elements.iter().map(attribute).collect::<Result<_>>()?,
            stride_bytes: self.stride_bytes as u32,
            instance_divisor: self.instance_frequency(),
        })
    }
}

/// A set of shader input locations, one bit each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Inputs {
    present: u16,
    integer: u16,
    /// Whether they are a model's, and are to be skinned or morphed.
    pub is_deformed: bool,
    /// Whether they then have morphs, or more than four bones.
    pub has_model_data: bool,
}

impl Inputs {
    pub const fn single(location: u32, integer: bool) -> Self {
        Self {
            present: 1 << location,
            integer: (integer as u16) << location,
            is_deformed: false,
            has_model_data: false,
        }
    }

    pub const fn floats(locations: u16) -> Self {
        Self { present: locations, integer: 0, is_deformed: false, has_model_data: false }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.present & other.present != 0
    }

    pub const fn union(self, other: Self) -> Self {
        Self {
            present: self.present | other.present,
            integer: self.integer | other.integer,
            ..self
        }
    }

    pub fn without(self, other: Self) -> Self {
        Self {
            present: self.present & !other.present,
            integer: self.integer & !other.present,
            ..self
        }
    }

    fn first_usage(bits: u16) -> VertexElementUsage {
        VertexElementUsage::BY_LOCATION[bits.trailing_zeros() as usize]
    }

    #[inline]
    pub fn join(self, other: Self) -> Result<Self> {
        let both = self.present & other.present;
        ensure!(
            both == 0,
            InvalidArgument,
            "the vertices have {:?} twice",
            Self::first_usage(both)
        );
        Ok(self.union(other))
    }

    /// Checks that these inputs are all that an effect reads, and of the right kind.
    #[inline]
    pub fn check_feeds(self, read: Self) -> Result<()> {
        let missing = read.present & !self.present;
        ensure!(
            missing == 0,
            InvalidArgument,
            "the effect reads {:?}, which the vertices lack",
            Self::first_usage(missing)
        );
        let mismatched = (read.integer ^ self.integer) & read.present;
        ensure!(
            mismatched == 0,
            InvalidArgument,
            "the effect and the vertices disagree on whether {:?} holds integers; only Byte4, \
             Short2 and Short4 do",
            Self::first_usage(mismatched)
        );
        Ok(())
    }
}
