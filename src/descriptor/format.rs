//! Texel and vertex formats.

/// How the bits of a format are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    UNorm,
    SNorm,
    UInt,
    SInt,
    Float,
    Srgb,
    Alpha,
    Depth,
    DepthStencil,
    /// 4×4 texel blocks.
    Block,
}

macro_rules! formats {
    ($($name:ident = $value:literal, $encoding:ident, $components:literal, $bytes:literal;)+) => {
        llgl_enum! {
            /// The layout of a texel, an index or a vertex attribute.
            #[allow(non_camel_case_types)]
            Format { $($name = $value),+ }
        }

        impl Format {
            /// Every format that the binding offers.
            pub const ALL: &[Format] = &[$(Self::$name),+];

            const fn layout(self) -> (Encoding, u32, u32) {
                match self {
                    $(Self::$name => (Encoding::$encoding, $components, $bytes),)+
                }
            }
        }
    };
}

formats! {
    A8UNorm = 1, Alpha, 1, 1;
    R8UNorm = 2, UNorm, 1, 1;
    R8SNorm = 3, SNorm, 1, 1;
    R8UInt = 4, UInt, 1, 1;
    R8SInt = 5, SInt, 1, 1;
    R16UNorm = 6, UNorm, 1, 2;
    R16SNorm = 7, SNorm, 1, 2;
    R16UInt = 8, UInt, 1, 2;
    R16SInt = 9, SInt, 1, 2;
    R16Float = 10, Float, 1, 2;
    R32UInt = 11, UInt, 1, 4;
    R32SInt = 12, SInt, 1, 4;
    R32Float = 13, Float, 1, 4;
    RG8UNorm = 15, UNorm, 2, 2;
    RG8SNorm = 16, SNorm, 2, 2;
    RG8UInt = 17, UInt, 2, 2;
    RG8SInt = 18, SInt, 2, 2;
    RG16UNorm = 19, UNorm, 2, 4;
    RG16SNorm = 20, SNorm, 2, 4;
    RG16UInt = 21, UInt, 2, 4;
    RG16SInt = 22, SInt, 2, 4;
    RG16Float = 23, Float, 2, 4;
    RG32UInt = 24, UInt, 2, 8;
    RG32SInt = 25, SInt, 2, 8;
    RG32Float = 26, Float, 2, 8;
    RGB8UNorm = 28, UNorm, 3, 3;
    RGB8UNorm_sRGB = 29, Srgb, 3, 3;
    RGB8SNorm = 30, SNorm, 3, 3;
    RGB8UInt = 31, UInt, 3, 3;
    RGB8SInt = 32, SInt, 3, 3;
    RGB16UNorm = 33, UNorm, 3, 6;
    RGB16SNorm = 34, SNorm, 3, 6;
    RGB16UInt = 35, UInt, 3, 6;
    RGB16SInt = 36, SInt, 3, 6;
    RGB16Float = 37, Float, 3, 6;
    RGB32UInt = 38, UInt, 3, 12;
    RGB32SInt = 39, SInt, 3, 12;
    RGB32Float = 40, Float, 3, 12;
    RGBA8UNorm = 42, UNorm, 4, 4;
    RGBA8UNorm_sRGB = 43, Srgb, 4, 4;
    RGBA8SNorm = 44, SNorm, 4, 4;
    RGBA8UInt = 45, UInt, 4, 4;
    RGBA8SInt = 46, SInt, 4, 4;
    RGBA16UNorm = 47, UNorm, 4, 8;
    RGBA16SNorm = 48, SNorm, 4, 8;
    RGBA16UInt = 49, UInt, 4, 8;
    RGBA16SInt = 50, SInt, 4, 8;
    RGBA16Float = 51, Float, 4, 8;
    RGBA32UInt = 52, UInt, 4, 16;
    RGBA32SInt = 53, SInt, 4, 16;
    RGBA32Float = 54, Float, 4, 16;
    D16UNorm = 66, Depth, 1, 4;
    D24UNormS8UInt = 67, DepthStencil, 1, 4;
    D32Float = 68, Depth, 1, 4;
    D32FloatS8X24UInt = 69, DepthStencil, 1, 4;
    BC1UNorm = 70, Block, 4, 8;
    BC1UNorm_sRGB = 71, Block, 4, 8;
    BC2UNorm = 72, Block, 4, 16;
    BC2UNorm_sRGB = 73, Block, 4, 16;
    BC3UNorm = 74, Block, 4, 16;
    BC3UNorm_sRGB = 75, Block, 4, 16;
    BC4UNorm = 76, Block, 1, 8;
    BC4SNorm = 77, Block, 1, 8;
    BC5UNorm = 78, Block, 2, 16;
    BC5SNorm = 79, Block, 2, 16;
}

impl Format {
    pub(crate) const fn encoding(self) -> Encoding {
        self.layout().0
    }

    pub(crate) const fn components(self) -> u32 {
        self.layout().1
    }

    /// The size in bytes of one texel, attribute or 4×4 block in a transfer. Depth is transferred as one `f32` per
    /// texel, whatever its storage.
    pub const fn size_bytes(self) -> u32 {
        self.layout().2
    }

    /// Whether texels are stored in 4×4 blocks.
    pub const fn is_compressed(self) -> bool {
        matches!(self.encoding(), Encoding::Block)
    }

    /// Whether it is a depth or depth-stencil format.
    pub const fn is_depth(self) -> bool {
        matches!(self.encoding(), Encoding::Depth | Encoding::DepthStencil)
    }

    /// The sRGB variant of this format, or the format itself if it has none.
    pub(crate) const fn as_srgb(self) -> Self {
        match self {
            Self::RGB8UNorm => Self::RGB8UNorm_sRGB,
            Self::RGBA8UNorm => Self::RGBA8UNorm_sRGB,
            Self::BC1UNorm => Self::BC1UNorm_sRGB,
            Self::BC2UNorm => Self::BC2UNorm_sRGB,
            Self::BC3UNorm => Self::BC3UNorm_sRGB,
            other => other,
        }
    }

    #[cfg(feature = "gltf")]
    pub(crate) const fn is_srgb(self) -> bool {
        matches!(self.encoding(), Encoding::Srgb)
            || matches!(self, Self::BC1UNorm_sRGB | Self::BC2UNorm_sRGB | Self::BC3UNorm_sRGB)
    }

    pub(crate) const fn has_stencil(self) -> bool {
        matches!(self.encoding(), Encoding::DepthStencil)
    }

    /// Whether a [texel buffer](super::BufferUsage::Texel) can have the format.
    pub const fn is_texel_format(self) -> bool {
        self.is_color_renderable() || self.components() == 3 && self.size_bytes() == 12
    }

    /// Whether shaders read the format as integers.
    pub const fn is_integer(self) -> bool {
        matches!(self.encoding(), Encoding::UInt | Encoding::SInt)
    }

    /// Whether OpenGL 4.5 guarantees the format as a colour attachment.
    pub const fn is_color_renderable(self) -> bool {
        use Encoding::{Float, SInt, UInt, UNorm};
        matches!(self.encoding(), UNorm | UInt | SInt | Float) && self.components() != 3
    }

    /// Whether the format can describe a vertex attribute.
    pub const fn is_vertex_format(self) -> bool {
        use Encoding::{Float, SInt, SNorm, UInt, UNorm};
        matches!(self.encoding(), UNorm | SNorm | UInt | SInt | Float)
    }
}
